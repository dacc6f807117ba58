//! Many files, many faults, progress and `--stats`.

use serde_json::Value;

use crate::shell::Shell;

#[test]
fn each_input_gets_an_output_of_its_own() {
    let shell = Shell::new();
    shell.ok("mkdir x; cp data/jg.in x/a.in; cp data/jg.in b; gzip <b >c.v2.in.gz; cp b a.txt");
    let listing = shell
        .ok("tristream jg x/a.in b c.v2.in.gz --output-dir new/out; ls new/out; cat new/out/*");
    assert_eq!(
        listing,
        "a.out\nb.out\nc.v2.out\n".to_owned() + &shell.read("data/jg.out").repeat(3)
    );

    let message = "x/a.in and a.txt would both be answered in other/a.out";
    shell.fails("tristream jg b x/a.in a.txt --output-dir other", 2, message);
    shell.fails(
        "tristream jg --output-dir other",
        2,
        "<stdin>: --output-dir needs inputs that have a name",
    );
    shell.fails(
        "cp b b.out; tristream jg b.out --output-dir .",
        2,
        "./b.out: --output-dir would replace this input",
    );
    assert_eq!(shell.run("tristream jg b --output-dir other --shard 1/2").status, 2);
    assert!(!shell.path("other").exists());
}

#[test]
fn an_output_keeps_the_number_of_its_input_and_no_ending_of_an_archive() {
    let shell = Shell::new();
    for (input, output) in [
        ("cases.001.gz", "cases.001.out"),
        ("cases.002", "cases.002.out"),
        ("cases.003.in", "cases.003.out"),
        ("cases.1a", "cases.out"),
        ("7.in.bgz", "7.out"),
        ("a.in.GZ", "a.out"),
        ("a.in.gzip", "a.out"),
        ("a.in.Zstd", "a.out"),
        ("a.", "a.out"),
    ] {
        let script =
            format!("cp data/jg.in {input}; tristream jg {input} --output-dir d; ls d; rm -r d");
        assert_eq!(shell.ok(&script), format!("{output}\n"));
    }
}

#[test]
fn a_file_that_fails_is_followed_by_the_number_not_reached() {
    let shell = Shell::new();
    shell.ok("echo b 1 | tee a b >c; echo b 2 >bad; mkdir -p d/b.out");
    let fault = "bad:1: expected a binary digit, 0 or 1, found '2'";
    for (arguments, status, cause, left) in [
        ("a bad b c", 1, fault, "2 more files"),
        ("a bad c --output-dir d", 1, fault, "1 more file"),
        ("a b c --output-dir d", 2, "d/b.out: Is a directory (os error 21)", "1 more file"),
    ] {
        let messages = format!("{cause}\ntristream: {left} not reached");
        shell.fails(&format!("tristream ancient {arguments}"), status, &messages);
    }
    assert_eq!(shell.ok("ls d"), "a.out\nb.out\n");
}

#[test]
fn no_spelling_of_the_output_folder_replaces_an_input() {
    let shell = Shell::new();
    shell.ok("mkdir -p d/inner; echo b 1 >d/a.out; ln -s d/inner link; ln -s d/a.out a.in");
    for folder in ["d/new/..", "new/../d", "./new/./../link/..", "link/new/../..", "d/"] {
        for input in ["d/a.out", "a.in"] {
            let output = format!("{}/a.out", folder.trim_end_matches('/'));
            let message = format!("{output}: --output-dir would replace this input");
            shell.fails(&format!("tristream ancient {input} --output-dir {folder}"), 2, &message);
        }
    }
    assert_eq!(shell.ok("cat d/a.out; find . -name new"), "b 1\n");
}

#[test]
fn outputs_may_be_links_to_one_device_but_not_to_one_file() {
    let shell = Shell::new();
    shell.ok("echo b 1 | tee a.in >b.in; mkdir d; ln -s a.out d/b.out");
    let script = "tristream ancient a.in b.in --output-dir d";
    for setup in ["true", "touch d/a.out", "ln -sf ../elsewhere d/a.out"] {
        shell.ok(setup);
        shell.fails(script, 2, "a.in and b.in would both be answered in d/b.out");
    }
    shell.ok(&format!("ln -sf /dev/null d/a.out; {script}"));
    let message = "d/a.out: Too many levels of symbolic links (os error ";
    assert!(
        shell
            .run(&format!("ln -sf a.out d/a.out; {}", script.replace(" b.in", "")))
            .stderr
            .contains(message)
    );
}

#[test]
fn any_number_of_faults_can_be_shown() {
    let shell = Shell::new();
    shell.write("in", "b 2\n".repeat(30_000));
    for (flag, shown) in [("0", 0), ("30001", 30_001), ("all", 60_000)] {
        let messages =
            shell.run(&format!("tristream ancient in in --keep-going --show-faults {flag}")).stderr;
        let lines = (0..shown).map(|at| {
            format!(
                "tristream: in:{}: expected a binary digit, 0 or 1, found '2'\n",
                at % 30_000 + 1
            )
        });
        assert!(messages == lines.collect::<String>() + "tristream: 60000 faults in all\n");
    }
}

#[test]
fn stats_are_the_last_line_on_standard_error() {
    let shell = Shell::new();
    shell.ok("tristream gen jg --bytes 10M >big; echo 7 >bad");
    let stats = |arguments: &str| -> Value {
        let outcome = shell.run(&format!(
            "TRISTREAM_VECTORS=portable tristream jg -j 3 --stats=json {arguments} >out"
        ));
        serde_json::from_str(outcome.stderr.lines().last().unwrap()).unwrap()
    };
    let small = stats("data/jg.in{,}");
    let counts = ["cases", "bytes_read", "bytes_written", "threads"].map(|key| small[key].as_u64());
    assert_eq!((counts, small["vectors"].as_str()), ([6, 100, 68, 1].map(Some), Some("portable")));
    assert_eq!(stats("big --progress always")["threads"], 3);
    for flag in ["", "--keep-going"] {
        assert_eq!(stats(&format!("data/jg.in bad {flag}"))["faults"], 1);
    }
    assert_eq!(stats("data/jg.in gone")["cases"], 3);
    for (files, status) in [("data/jg.in", 0), ("bad", 1), ("bad --keep-going", 1), ("gone bad", 2)]
    {
        assert_eq!(stats(files)["status"], status, "{files}");
    }

    let text = shell.run("tristream jg --stats data/jg.in").stderr;
    assert!(text.starts_with("tristream: 3 cases, 50 B in, 34 B out, "), "{text}");
}

#[test]
fn progress_is_plain_lines_where_there_is_no_terminal() {
    let shell = Shell::new();
    for arguments in ["gen jg --bytes 2M -o in", "jg in -o out", "check jg in out"] {
        shell.ok(&format!("tristream {arguments} --progress never; tristream {arguments}"));
        let lines = shell.run(&format!("tristream {arguments} --progress always")).stderr;
        assert!(
            lines.lines().last().unwrap().starts_with("tristream: 2.00 MB of 2.00 MB, "),
            "{lines}"
        );
    }
}

#[test]
fn progress_counts_on_over_files_that_are_opened_one_at_a_time() {
    let shell = Shell::new();
    shell.ok("for name in {1..100}; do cp data/jg.in $name.in; done");
    for (files, start, end) in [
        ("*.in", "5.00 kB of 5.00 kB, ", "/s"),
        ("1.in gone 2.in", "50 B of 50 B, ", ", then 2 more files"),
    ] {
        let lines =
            shell.run(&format!("ulimit -n 20; tristream jg {files} --progress always")).stderr;
        let last = lines.lines().rfind(|line| line.contains("B/s")).unwrap();
        assert!(last.starts_with(&format!("tristream: {start}")) && last.ends_with(end), "{lines}");
    }
}

#[test]
fn progress_is_a_bar_only_on_a_terminal_that_can_draw_one() {
    let Some(shell) = Shell::that_can("script -qec true /dev/null") else { return };
    for (terminal, is_plain) in [("dumb", true), ("xterm", false)] {
        let command = "tristream jg data/jg.in -o out --progress always";
        let screen = shell.ok(&format!("TERM={terminal} script -qec '{command}' /dev/null"));
        assert_eq!(screen.contains("tristream: 50 B of 50 B, "), is_plain, "{screen:?}");
    }
}
