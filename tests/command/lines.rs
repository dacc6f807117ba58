//! `--lines`, `--with-input` and `-e`.

use crate::shell::{JOBS, Shell, WORKLOADS};

#[test]
fn one_line_cases_have_the_same_answers_and_survive_line_tools() {
    let shell = Shell::new();
    for (job, workload) in
        WORKLOADS.into_iter().chain([("calc", "calc-many"), ("ancient", "ancient-edges")])
    {
        let generate = format!("tristream gen {workload} --cases 1000");
        shell.ok(&format!("{generate} --lines >lines; {generate} | tristream {job} >out"));
        shell.ok(&format!(
            "tristream {job} --lines lines | cmp - out; tristream check {job} --lines lines out"
        ));
        shell.ok(&format!(
            "{generate} | tristream {job} --with-input >both; cut -f2 both | cmp - out"
        ));
        shell.ok(&format!("sort both >sorted; cut -f1 sorted | tristream {job} --lines --with-input | cmp - sorted"));
    }
}

#[test]
fn instructions_make_a_round_trip() {
    let script = "tristream gen jg-all --lines | grep R >in; tristream jg --lines in | tristream jg --lines | cmp - in";
    Shell::new().ok(script);
}

#[test]
fn a_case_is_shown_in_standard_spelling_and_a_malformed_one_not_at_all() {
    let shell = Shell::new();
    for (job, input, output) in [
        ("jg", "1\nadd r01, r2\n1\nNOP\n", "ADD R1,R2\t0000010000100010\n\tinvalid\n"),
        ("calc", "S 22\n042\n2\n0\n", "2s 42\t2 s ms mr 2\n\tinvalid\n"),
        ("ancient", "2\n\nB 00 101\nb 12\n", "b 101\ta 1 1 1\n\tinvalid\n"),
    ] {
        shell.write("in", input);
        assert_eq!(
            shell.run(&format!("tristream {job} in --with-input --keep-going")).stdout,
            output
        );
    }
    let message =
        "<stdin>:2: a number of over 1,000,000 digits is too long to write beside its answer";
    shell.fails(
        "tristream gen ancient-giant --bytes 1T | tristream ancient --with-input",
        1,
        message,
    );
}

#[test]
fn only_a_count_on_the_first_line_is_passed_over() {
    let shell = Shell::new();
    assert_eq!(shell.ok("printf '7\\nb 101\\n' | tristream ancient --lines"), "a 1 1 1\n");
    let message = "<stdin>:3: expected a letter, a or b, found digits; \
        the number before may be wrapped over several lines, and its answer is then wrong";
    shell.fails("printf '1\\nb 1\\n1\\nb 1\\n' | tristream ancient --lines", 1, message);
}

#[test]
fn cases_can_be_arguments() {
    let shell = Shell::new();
    assert_eq!(shell.ok("tristream calc -e '-1 11' -e '2s 42'"), "1 1\n2 s ms mr 2\n");
    assert_eq!(
        shell.ok("tristream jg -e 0000010000100010; tristream ancient -e b101"),
        "ADD R1,R2\na 1 1 1\n"
    );
    shell.fails(
        "tristream calc -e '1 1' -e 2s",
        1,
        "-e:2: expected buttons, a blank and a target, found '2s'",
    );
    for case in ["101", "''", "0000010000100010"] {
        assert_eq!(shell.run(&format!("tristream ancient -e {case}")).status, 1, "{case}");
    }
    assert_eq!(shell.run("tristream jg -e 'SET R1' data/jg.in").status, 2);
}

#[test]
fn each_argument_gets_one_line_even_if_a_file_would_skip_it() {
    let shell = Shell::new();
    for skipped in ["5", "", " ", "\u{FEFF}", "\u{FEFF} 5", "\u{A0}", "\x1A"] {
        let script = format!(
            "tristream ancient --keep-going -e '{skipped}' -e 'b 1' -e '{skipped}' -e 'b 11' -e '{skipped}'"
        );
        let outcome = shell.run(&script);
        let expected = "invalid\na 1\ninvalid\na 1 0\ninvalid\n";
        assert_eq!((outcome.status, &*outcome.stdout), (1, expected), "{skipped:?}");
        assert!(outcome.stderr.contains("\ntristream: -e:3: "), "{outcome:?}");
    }
    for job in JOBS {
        let outcome =
            shell.run(&format!("tristream {job} --keep-going --with-input -e '\u{FEFF}'"));
        assert_eq!((outcome.status, &*outcome.stdout), (1, "\tinvalid\n"), "{job}");
    }
    let outcome = shell.run("tristream ancient -e 'b 1' -e 5 -e 'b 11'");
    assert_eq!((outcome.status, &*outcome.stdout), (1, "a 1\n"));
}

#[test]
fn a_message_shows_an_argument_as_it_was_written() {
    let shell = Shell::new();
    let blank = "-e:1: expected a case, found a blank line";
    for job in ["jg", "calc", "ancient", "gray encode", "gray encode --header"] {
        assert_eq!(shell.fails(&format!("tristream {job} -e ''"), 1, blank), "");
    }
    let count = "-e:1: expected a letter, a or b, found '5'; for bare words with no letter, use 'tristream gray'";
    shell.fails("tristream ancient -e 5", 1, count);
    assert_eq!(shell.ok("tristream gray encode --field 1 -e '' -e 11 -e ''"), "\n10\n\n");
}

#[test]
fn a_case_in_the_place_of_a_file_points_to_e() {
    let shell = Shell::new();
    let missing = "No such file or directory (os error 2)";
    for (job, case) in
        [("calc", "94s-n 101"), ("jg", "ADD R1,R2"), ("ancient", "b 101"), ("gray decode", "11 10")]
    {
        let first = case.split(' ').next().unwrap();
        let message = format!("{first}: {missing}; to give a case and not a file, use -e 'CASE'");
        shell.fails(&format!("tristream {job} {case}"), 2, &message);
    }
    for job in ["calc", "ancient", "gray decode --header", "gray decode --field 1 --invalid=ignore"]
    {
        shell.fails(&format!("tristream {job} 5"), 2, &format!("5: {missing}"));
    }
}
