//! A terminal, `--progress`, `--stats` and `--save-wrong` only observe a run, and never change it.

use std::fs;

use crate::shell::Shell;

const TERMINAL: &str = "script -qec true /dev/null";

/// Each kind of file, with the end of a `gen` command that writes it as `in.KIND`.
const KINDS: [(&str, &str); 5] = [
    ("text", ">in.text"),
    ("gzip", "| gzip -1 >in.gzip"),
    ("zstd", "| zstd -1 >in.zstd"),
    ("bgz", "-o in.bgz"),
    ("zst", "-o in.zst"),
];

/// The ways to give the file `in` to a command: what goes before it, and its INPUT.
const WAYS: [(&str, &str); 3] = [("", "in"), ("<in", "-"), ("cat in |", "-")];

#[derive(Clone, Copy, Debug, PartialEq)]
enum State {
    /// Several frames in each kind of archive.
    Whole,
    Tiny,
    Cut,
    Damaged,
}

/// Runs all `commands` in one pseudo-terminal, and returns the output and the status of each.
fn run_in_terminal(shell: &Shell, commands: &[String]) -> Vec<(String, i32)> {
    let lines = commands.iter().enumerate();
    let lines = lines.map(|(at, command)| format!("{command} >out.{at}; echo $? >status.{at}\n"));
    shell.write("commands", lines.collect::<String>());
    shell.ok("TERM=xterm script -qec 'bash commands' /dev/null");
    let outcome = |at| {
        let output = fs::read(shell.path(&format!("out.{at}"))).unwrap();
        let status = shell.read(&format!("status.{at}")).trim().parse().unwrap();
        (String::from_utf8(output).unwrap(), status)
    };
    (0..commands.len()).map(outcome).collect()
}

/// Holds a job and a check on each kind of file in this `state`, given in each way, against the same
/// command with no observer.
fn assert_unchanged_by_observers(state: State) {
    let Some(shell) = Shell::that_can(&format!("{TERMINAL}; zstd --version")) else { return };
    let size = if state == State::Tiny { "--cases 1" } else { "--bytes 600K" };
    let generate = format!("tristream gen jg {size}");
    let answers = shell.ok(&format!("{generate} | tristream jg | tee right"));
    let last_case = shell.ok(&format!("sed '$s/.*/?/' right >wrong; {generate} | tail -2"));

    for (kind, writing) in KINDS {
        shell.ok(&format!("{generate} {writing}; rm -f saved.*"));
        let mut bytes = fs::read(shell.path(&format!("in.{kind}"))).unwrap();
        let middle = bytes.len() / 2;
        match state {
            State::Whole | State::Tiny => {}
            State::Cut => bytes.truncate(middle),
            State::Damaged => bytes[middle] ^= 0x40,
        }
        shell.write("in", bytes);

        // Messages go to the terminal unless they are redirected.
        let mut commands = Vec::new();
        for (way, (before, input)) in WAYS.into_iter().enumerate() {
            let check = format!("check jg {input} wrong --json");
            let save = format!("--save-wrong saved.{way}");
            for (run, flag) in [(format!("jg {input}"), "--stats"), (check, &save)] {
                let command = format!("{before} tristream {run}");
                commands.extend([
                    format!("{command} 2>/dev/null"),
                    format!("{command} --progress always 2>/dev/null"),
                    format!("{command} {flag} 2>/dev/null"),
                    format!("{command} --progress always {flag}"),
                    command,
                ]);
            }
        }
        let outcomes = run_in_terminal(&shell, &commands);

        let is_intact = matches!(state, State::Whole | State::Tiny);
        for (at, (command, (output, status))) in commands.iter().zip(&outcomes).enumerate() {
            let context = format!("{state:?} {kind}: {command}");
            let is_job = !command.contains("check");
            let expected_status = match (is_intact, kind) {
                (true, _) if is_job => 0,
                (true, _) | (false, "text") => 1,
                (false, _) => 2,
            };
            assert_eq!(*status, expected_status, "{context}");
            // How much a decoder gives before it meets damage depends on how a pipe cuts its input.
            let may_vary = is_job && expected_status == 2 && command.starts_with("cat");
            let (unobserved, _) = &outcomes[at - at % 5];
            assert!(may_vary || output == unobserved, "{context}");
            assert!(!(is_intact && is_job) || *output == answers, "{context}");
        }
        for way in 0..WAYS.len() {
            let saved = fs::read_to_string(shell.path(&format!("saved.{way}"))).ok();
            assert_eq!(saved.as_ref(), is_intact.then_some(&last_case), "{state:?} {kind} {way}");
        }
    }
}

#[test]
fn observers_change_nothing_on_a_whole_input() {
    assert_unchanged_by_observers(State::Whole);
}

#[test]
fn observers_change_nothing_on_a_tiny_input() {
    assert_unchanged_by_observers(State::Tiny);
}

#[test]
fn observers_change_nothing_on_a_cut_input() {
    assert_unchanged_by_observers(State::Cut);
}

#[test]
fn observers_change_nothing_on_a_damaged_input() {
    assert_unchanged_by_observers(State::Damaged);
}

#[test]
fn progress_takes_nothing_from_an_archive_that_ends_within_its_first_line() {
    let shell = Shell::new();
    let outcome = shell.run("printf 'b 101' | gzip >in; tristream ancient --progress always <in");
    assert_eq!((outcome.status, &*outcome.stdout), (0, "a 1 1 1\n"));
}

#[test]
fn a_cut_archive_replaces_no_file_on_a_terminal() {
    let Some(shell) = Shell::that_can(TERMINAL) else { return };
    shell.ok("tristream gen jg -o whole.zst; head -c 1000 whole.zst >cut.zst; echo old >out");
    let outcome = shell.run("TERM=xterm script -qec 'tristream jg -o out <cut.zst' /dev/null");
    assert_eq!((outcome.status, &*shell.read("out")), (2, "old\n"));
}

#[test]
fn saving_takes_no_mark_off_the_cases_twice() {
    let shell = Shell::new();
    shell.write("out", "a 1\n");
    for cases in [&b"b 1\n\x1A\x1A"[..], b"\xEF\xBB\xBF\xFF\xFEb\x001\x00"] {
        shell.write("in", cases);
        for (before, input) in WAYS {
            let command = format!("{before} tristream check ancient {input} out");
            let outcome = shell.run(&command);
            assert_eq!(outcome.status, 1, "{command}");
            assert_eq!(shell.run(&format!("{command} --save-wrong saved")), outcome);
        }
    }
}

#[test]
fn saving_reads_standard_input_from_where_the_shell_left_it_to_its_end() {
    let shell = Shell::new();
    shell.write("in", "heading\nb 1\nb 10\nb 11\n");
    shell.write("out", "a 1\n?\n");
    let check = "tristream check ancient - out --save-wrong saved";
    assert_eq!(shell.run(&format!("{{ read; {check}; cat; }} <in")).stdout, "");
    assert_eq!(shell.read("saved"), "1\nb 10\n");
}

#[test]
fn saving_ends_at_a_wrong_answer_to_endless_cases() {
    let shell = Shell::new();
    let check = "tristream check ancient - <(echo a 0) --save-wrong saved";
    assert_eq!(shell.run(&format!("ulimit -f 100000; {check} < <(yes b 1)")).status, 1);
    assert_eq!(shell.read("saved"), "1\nb 1\n");
}

#[test]
fn saving_meets_no_damage_that_the_check_stopped_short_of() {
    let shell = Shell::new();
    shell.write("out", "?\n");
    for name in ["in.gz", "in.zst"] {
        shell.ok(&format!("tristream gen jg --bytes 4M -o {name}"));
        let mut bytes = fs::read(shell.path(name)).unwrap();
        let late = bytes.len() * 9 / 10;
        bytes[late] ^= 0x40;
        shell.write("in", bytes);
        for (before, input) in WAYS {
            let command = format!("{before} tristream check jg {input} out");
            assert_eq!(shell.run(&format!("{command} --save-wrong saved")), shell.run(&command));
        }
    }
}
