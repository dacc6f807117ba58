//! `--output-dir` on many files: side by side, compressed, and run again.

use serde_json::{Value, json};

use crate::shell::{Outcome, Shell};

/// A shell whose folder `in` has the files `01.in` to `40.in`, each with 1,000 cases of `jg`.
fn with_inputs(shell: Shell) -> Shell {
    shell.ok(
        "mkdir in; for n in {01..40}; do tristream gen jg --cases 1K --seed $n >in/$n.in; done",
    );
    shell
}

/// Runs `script` on one thread, which `$j` is the flag for, and then on more. All that can be seen of
/// the runs must be the same. Each starts with no folder `out`.
#[track_caller]
fn same_on_any_threads(shell: &Shell, script: &str) -> Outcome {
    let run = |threads| {
        let outcome = shell.run(&format!("rm -rf out; j=-j{threads}; {script}"));
        (outcome, shell.ok("find out -type f | sort | xargs -r cksum"))
    };
    let expected = run(1);
    for threads in [2, 3, 33] {
        assert_eq!(run(threads), expected, "{script} on {threads} threads");
    }
    expected.0
}

/// The JSON of `--stats=json`, which is the last line of standard error.
fn stats(outcome: &Outcome) -> Value {
    serde_json::from_str(outcome.stderr.lines().last().unwrap()).unwrap()
}

/// The state of each file, as its first letter.
fn states(outcome: &Outcome) -> String {
    let files = stats(outcome)["files"].as_array().unwrap().clone();
    files.iter().map(|file| &file["state"].as_str().unwrap()[..1]).collect()
}

const ALL_RIGHT: &str = "cat out/*.out | cmp - <(tristream jg in/*)";

#[test]
fn each_output_has_the_answers_of_its_own_input() {
    let shell = with_inputs(Shell::new());
    shell.ok("gzip in/0?.in; : >in/17.in; tristream gen jg --bytes 3M >in/20.in");
    let script = format!("tristream jg $j in/* --output-dir out && {ALL_RIGHT}");
    assert_eq!(same_on_any_threads(&shell, &script).status, 0);
}

#[test]
fn small_files_and_a_large_one_all_get_every_thread() {
    let shell = with_inputs(Shell::new());
    shell.ok("tristream gen jg --bytes 40M >large");
    for inputs in ["in/*", "large", "in/01.in large in/02.in"] {
        let outcome =
            shell.run(&format!("tristream jg -j 5 {inputs} --output-dir out --stats=json"));
        assert_eq!(stats(&outcome)["threads"], 5, "{inputs}");
    }
}

#[test]
fn no_output_after_a_failure_gets_its_name() {
    let shell = with_inputs(Shell::new());
    shell.ok("echo x >>in/04.in; echo x >in/05.in");
    let outcome = same_on_any_threads(&shell, "tristream jg $j in/* --output-dir out");
    let messages = "tristream: in/04.in:2001: expected a type, 0 or 1, found 'x'\n\
                    tristream: 36 more files not reached\n";
    assert_eq!((outcome.status, &*outcome.stderr), (1, messages));
    assert_eq!(shell.ok("ls -A out"), "01.out\n02.out\n03.out\n");
}

#[test]
fn messages_are_those_of_one_file_after_another() {
    let shell = with_inputs(Shell::new());
    shell
        .ok("for n in 03 04 09 10 11 30; do yes $'1\\nx' | head -n ${n}0 >>in/$n.in || true; done");
    for shown in ["0", "20", "33", "100", "all"] {
        let run = format!("tristream jg $j in/* --keep-going --show-faults {shown}");
        let outcome = same_on_any_threads(&shell, &format!("{run} --output-dir out"));
        assert_eq!((outcome.status, outcome.stderr), (1, shell.run(&run).stderr));
    }
    let script = "echo 0101 | tee a b >c; tristream ancient $j --lines a b c --output-dir out";
    assert_eq!(same_on_any_threads(&shell, script).stderr.matches("taken for a count").count(), 3);
}

#[test]
fn keeping_going_passes_an_input_that_cannot_be_read() {
    let shell = Shell::new();
    shell.ok("cp data/jg.in a; gzip <a | head -c 30 >cut.gz; mkdir folder; echo x >bad; cp a z");
    let run = "tristream jg a cut.gz gone folder bad z --output-dir out --keep-going";
    let outcome = same_on_any_threads(&shell, &format!("{run} $j"));
    let lines = outcome.stderr.lines().map(|line| line.split(':').nth(1).unwrap().trim());
    let expected =
        ["cut.gz", "gone", "folder", "bad", "1 fault in all", "3 files could not be read"];
    assert_eq!((outcome.status, Vec::from_iter(lines)), (2, expected.into()));
    assert_eq!(shell.ok("ls -A out"), "a.out\nbad.out\nz.out\n");

    let outcome = shell.run(&format!("{run} --stats=json"));
    assert_eq!((&*states(&outcome), &stats(&outcome)["status"]), ("dfffdd", &json!(2)));
    let bad = json!({ "name": "bad", "cases": 1, "faults": 1, "state": "done" });
    assert_eq!(stats(&outcome)["files"][4], bad);

    // A missing file whose name would be a valid case is no different.
    let script = "echo 11 >word; tristream gray decode 101 word --output-dir words --keep-going";
    assert_eq!((shell.run(script).status, &*shell.read("words/word.out")), (2, "10\n"));

    // A failed write still ends the run.
    let outcome = shell.run(&format!("rm out/*; mkdir out/bad.out; {run} --stats=json"));
    assert_eq!((outcome.status, &*states(&outcome)), (2, "dffffn"));
}

#[test]
fn the_files_of_one_output_have_figures_too() {
    let shell = Shell::new();
    let outcome =
        shell.run("printf '1\\nSET R1\\nx\\n' >bad; tristream jg data/jg.in bad - --stats=json");
    let expected = json!([
        { "name": "data/jg.in", "cases": 3, "faults": 0, "state": "done" },
        { "name": "bad", "cases": 1, "faults": 1, "state": "failed" },
        { "name": "-", "cases": 0, "faults": 0, "state": "not reached" },
    ]);
    assert_eq!(stats(&outcome)["files"], expected);
    assert_eq!(stats(&shell.run("tristream jg -e 'SET R1' --stats=json"))["files"], json!([]));
}

#[test]
fn a_suffix_names_and_compresses_as_an_output_does() {
    let shell = with_inputs(Shell::new());
    for (suffix, level) in [(".ans", ""), ("", ""), (".out.gz", "--level 9"), ("_a.zst", "")] {
        let script = format!(
            "tristream jg $j in/0* --output-dir out --suffix '{suffix}' {level} &&
             tristream jg in/07.in -o one{suffix} {level} && cmp one{suffix} out/07{suffix}"
        );
        assert_eq!(same_on_any_threads(&shell, &script).status, 0, "{suffix}");
    }
    for flags in [
        "--output-dir new --suffix /a",
        "--output-dir new --suffix .xz",
        "--output-dir new --level 3",
        "--output-dir new --suffix .gz --level 13",
        "--output-dir in --suffix .in",
        "--suffix .a",
        "--suffix .a -o new",
        "--update",
        "--update -o new",
        "--update --shard 1/2",
    ] {
        assert_eq!(shell.run(&format!("tristream jg in/01.in {flags}")).status, 2, "{flags}");
        assert!(!shell.path("new").exists(), "{flags}");
    }
}

#[test]
fn an_update_answers_only_what_has_no_output_or_an_older_one() {
    let shell = with_inputs(Shell::new());
    let update = || shell.run("tristream jg -j 5 -u in/0[1-6].in --output-dir out --stats=json");
    assert_eq!(states(&update()), "dddddd");
    assert_eq!(states(&update()), "ssssss");
    shell.ok("rm out/02.out; echo old | tee out/0{3,5}.out; touch -t 200001010000 out/0[35].out
              touch -r out/04.out in/04.in");
    assert_eq!(states(&update()), "sddsds");
    shell.ok("cat out/* | cmp - <(tristream jg in/0[1-6].in)");
}

#[test]
fn only_an_update_syncs_each_output_before_it_gets_its_name() {
    let strace = "strace -f -o trace -e trace=fdatasync,linkat,rename";
    let Some(shell) = Shell::that_can(&format!("{strace} true")) else { return };
    let shell = with_inputs(shell);
    let calls = |flags| {
        shell
            .ok(&format!("rm -rf out; {strace} tristream jg in/0[12].in --output-dir out {flags}"));
        let trace = shell.read("trace");
        let calls = trace.lines().filter(|line| line.contains('('));
        String::from_iter(calls.map(|call| if call.contains("sync") { "sync " } else { "name " }))
    };
    assert_eq!([calls("-j 1 -u"), calls("-j 1")], ["sync name sync name ", "name name "]);
}

#[test]
fn a_named_pipe_is_opened_in_its_turn_and_never_skipped() {
    let shell = with_inputs(Shell::new());
    // Opening the other end returns only once tristream has opened its own.
    let script = "mkfifo pipe; mkdir out; echo old >out/pipe.out; mkfifo out/25.out
        tristream gen jg --bytes 2M >in/25.in
        tristream jg -j 9 -u in/[01]* pipe in/[234]* --output-dir out &
        exec 3>pipe; ls out | wc -l; cat data/jg.in >&3; exec 3>&-
        exec 3<out/25.out; ls out | wc -l; cmp - <(tristream jg in/25.in) <&3
        wait $!; cmp out/pipe.out data/jg.out";
    assert_eq!(Vec::from_iter(shell.ok(script).split_whitespace()), ["21", "26"]);
}

#[test]
fn few_descriptors_are_enough_for_any_number_of_threads() {
    let shell = with_inputs(Shell::new());
    // The second run replaces the outputs, which takes more descriptors.
    let run = "(ulimit -n 16; tristream jg $j in/* --output-dir out)";
    let outcome = same_on_any_threads(&shell, &format!("{run} && {run} && {ALL_RIGHT}"));
    assert_eq!((outcome.status, &*outcome.stderr), (0, ""));
}

#[test]
fn a_full_disk_stops_any_number_of_threads_at_the_same_file() {
    let mount = "mkdir -p out; mount -t tmpfs -o size=100k none out";
    let Some(shell) = Shell::that_can(&format!("unshare --mount bash -ec '{mount}'")) else {
        return;
    };
    let run = "tristream jg $j in/* --output-dir out --keep-going; echo $?; cksum out/*";
    let script = format!("export j; unshare --mount bash -c '{mount}; {run}'");
    let outcome = same_on_any_threads(&with_inputs(shell), &script);
    assert!(outcome.stdout.starts_with("2\n") && outcome.stdout.contains("out/01.out"));
    assert!(outcome.stderr.contains(".out: No space left"), "{outcome:?}");
}

#[test]
fn a_killed_run_leaves_whole_outputs_and_an_update_finishes_it() {
    let shell = Shell::new();
    shell.ok("mkdir in; tristream gen jg --bytes 500K >cases; tristream jg cases >answers
              for n in {100..199}; do ln cases in/$n.in; done");
    for signal in ["TERM", "KILL"] {
        // The pipe keeps the run from ending before the signal, however quick it is.
        let script = format!(
            "rm -rf out never; mkfifo never; tristream jg -j 9 -u in/* never --output-dir out &
             until [ -e out/110.out ]; do :; done; kill -{signal} $!; wait $! 2>/dev/null || true
             for file in out/*; do cmp $file answers; done
             tristream jg -j 9 -u in/* --output-dir out; {ALL_RIGHT}"
        );
        shell.ok(&script);
    }
}

#[test]
fn a_reader_that_closes_one_output_does_not_end_the_others() {
    let shell = with_inputs(Shell::new());
    let script = "tristream gen jg --bytes 2M >in/02.in; mkdir out; mkfifo out/02.out
                  head -c 1 out/02.out >/dev/null & tristream jg in/0[1-3].in --output-dir out; ls out";
    assert_eq!(shell.ok(script), "01.out\n02.out\n03.out\n");
}
