//! A fault names its file, line and cause, and spares the answers before it.

use crate::shell::{Shell, WORKLOADS};

/// A job, a malformed case, the line of the fault within it, and the cause.
const FAULTS: &[(&str, &str, usize, &str)] = &[
    ("jg", "2\nADD R1,R2\n", 1, "expected a type, 0 or 1, found '2'"),
    ("jg", "18446744073709551617\n", 1, "expected a type, 0 or 1, found '18446744073709551617'"),
    (
        "jg",
        "1\nXOR R1,R2\n",
        2,
        "no operation 'XOR' (operations are ADD, SUB, DIV, MUL, MOVE and SET)",
    ),
    ("jg", "1\nADD R0,R2\n", 2, "no register R0 (registers are R1 to R31)"),
    ("jg", "1\nADD R1,R32\n", 2, "no register R32 (registers are R1 to R31)"),
    ("jg", "1\nSET R257\n", 2, "no register R257 (registers are R1 to R31)"),
    ("jg", "1\nSET R4294967297\n", 2, "no register R4294967297 (registers are R1 to R31)"),
    ("jg", "1\nSET R1,R2\n", 2, "expected one register, as in 'SET R1', found 'SET R1,R2'"),
    ("jg", "1\nADD R1 R2\n", 2, "expected two registers, as in 'ADD R1,R2', found 'ADD R1 R2'"),
    ("jg", "1\nADD R1\n", 2, "expected two registers, as in 'ADD R1,R2', found 'ADD R1'"),
    (
        "jg",
        "0\n000001000010001\n",
        2,
        "expected a word of 16 binary digits, found '000001000010001'",
    ),
    ("jg", "0\nError!\n", 2, "expected a word of 16 binary digits, found 'Error!'"),
    ("jg", "0\n\x1b[2J\n", 2, "expected a word of 16 binary digits, found '\\x1b[2J'"),
    ("jg", "1\n", 1, "expected an instruction after this type line, found the end of the input"),
    ("calc", "12/\n5\n", 1, "no button '/' in '12/' (buttons are 0123456789+-*ns)"),
    ("calc", "12\n0\n", 2, "expected a target from 1 to 1000, found '0'"),
    ("calc", "12\n1001\n", 2, "expected a target from 1 to 1000, found '1001'"),
    ("calc", "12\n65537\n", 2, "expected a target from 1 to 1000, found '65537'"),
    ("calc", "12\n-5\n", 2, "expected a target from 1 to 1000, found '-5'"),
    ("calc", "12\n", 1, "expected a target after these buttons, found the end of the input"),
    ("ancient", "c 101\n", 1, "expected a letter, a or b, found 'c 101'"),
    ("ancient", "a 1¹\n", 1, "expected a binary digit, 0 or 1, found '¹'"),
    ("ancient", "a\u{FEFF}1\n", 1, "expected a binary digit, 0 or 1, found '\\u{feff}'"),
    ("ancient", "a 1\x1A\n", 1, "expected a binary digit, 0 or 1, found '\\x1a'"),
    ("calc", "1−2\n5\n", 1, "no button '−' in '1−2' (buttons are 0123456789+-*ns)"),
    (
        "jg",
        "0\n0",
        2,
        "expected a word of 16 binary digits, found '0': the word may be cut off, or missing",
    ),
    ("jg", "1\nSET R1 2\n", 2, "expected a register, R1 to R31, found 'R1 2'"),
    (
        "calc",
        "12\n1 2\n",
        2,
        "expected a target from 1 to 1000, found '1 2'; for one case to a line, use --lines",
    ),
    ("ancient", "a 1021\n", 1, "expected a binary digit, 0 or 1, found '2'"),
    ("ancient", "a\n", 1, "expected binary digits after the letter, found the end of the line"),
];

#[test]
fn each_kind_is_named_with_its_true_line() {
    let shell = Shell::new();
    for (job, workload) in WORKLOADS {
        let generate = format!("tristream gen {workload} --cases 150K");
        // Without its count, an `ancient` input can take one more case.
        let skip = if job == "ancient" { "| grep ' '" } else { "" };
        let before = shell.ok(&format!("{generate} {skip} | tee clean"));
        let answers = shell.ok(&format!("tristream {job} clean"));
        for &(_, case, line, cause) in FAULTS.iter().filter(|fault| fault.0 == job) {
            shell.write("in", before.clone() + case);
            let message = format!("in:{}: {cause}", before.lines().count() + line);
            assert!(shell.fails(&format!("tristream {job} -j 5 in"), 1, &message) == answers);
        }
    }
}

#[test]
fn no_answer_follows_a_fault() {
    let shell = Shell::new();
    shell.ok("tristream gen jg >clean; { cat data/jg.in; echo 7; cat clean; } >in");
    let message = "in:7: expected a type, 0 or 1, found '7'\ntristream: 1 more file not reached";
    let answers = shell.fails("tristream jg data/jg.in in clean", 1, message);
    assert_eq!(answers, shell.read("data/jg.out").repeat(2));
}

#[test]
fn a_line_may_have_4096_bytes() {
    let shell = Shell::new();
    for (job, first, second) in [("jg", "1", "SET R1"), ("calc", "12", "21")] {
        shell.write("in", format!("{first}\n{second:>4096}\r\n{first}\n{second:<4097}\n"));
        let outcome = shell.run(&format!("tristream {job} in"));
        assert_eq!((outcome.status, outcome.stdout.lines().count()), (1, 1));
        assert!(outcome.stderr.contains("in:4: expected a line of at most 4096 bytes"));
        assert!(outcome.stderr.len() < 200, "{outcome:?}");
    }
}

#[test]
fn a_wrong_count_gives_both_numbers() {
    let shell = Shell::new();
    for (text, message) in [
        ("3\na 1\nb 1\n", "in:1: the count is 3, but the input ends after 2 cases"),
        ("2\na 1\nb 1\na 1\n", "in:4: the count on line 1 is 2, but this is case 3"),
        (
            "3\na 1\nb 1\n2\na 1\n",
            "in:4: the count on line 1 is 3, but this new count comes after 2 cases",
        ),
    ] {
        shell.write("in", text);
        assert_eq!(shell.fails("tristream ancient in", 1, message), "b 1\na 1\n");
    }
    let message = "<stdin>:1: expected a count below 2^64, or a letter before the digits; \
        for bare words with no letter, use 'tristream gray'";
    shell.fails("printf '18446744073709551617\\na 1\\n' | tristream ancient", 1, message);
}

#[test]
fn a_wrapped_number_is_refused_and_named() {
    let shell = Shell::new();
    let wrapped =
        "; the number before may be wrapped over several lines, and its answer is then wrong\n";
    for rest in ["  0", "00", "0 0", "1", "10", "1 0 1", "10\n11", &"10".repeat(40)] {
        for (count, after) in [("1\n", ""), ("2\n", "b 1\n"), ("", "")] {
            shell.write("in", format!("{count}a 1 0 0\n{rest}\n{after}"));
            let outcome = shell.run("tristream ancient in");
            assert_eq!((outcome.status, &*outcome.stdout), (1, "b 1 1 1\n"), "{count}{rest}");
            assert!(outcome.stderr.ends_with(wrapped), "{count}{rest}: {}", outcome.stderr);
        }
    }
    // With no case before it, a count of zero is an empty batch.
    assert_eq!(shell.ok(r"printf '0\n0\n1\nb 1\n' | tristream ancient"), "a 1\n");
}

#[test]
fn a_remark_among_counted_cases_is_one_fault_that_quotes_it() {
    let shell = Shell::new();
    for line in 1..=4 {
        let mut lines = vec!["2", "a 1", "b 1"];
        lines.insert(line - 1, "# note");
        shell.write("in", lines.join("\n"));
        let fault = format!("tristream: in:{line}: expected a letter, a or b, found '# note'\n");
        assert_eq!(shell.run("tristream ancient in").stderr, fault);
        assert_eq!(
            shell.run("tristream ancient in --keep-going").stderr,
            fault + "tristream: 1 fault in all\n"
        );
    }
}

#[test]
fn a_fault_deep_in_a_number_leaves_none_of_it_unless_it_is_too_long_to_hold() {
    let shell = Shell::new();
    for (digits, is_held) in [(1_000_000, true), (5_000_000, false)] {
        shell.write("in", format!("a 1\nb {}x\n", "1".repeat(digits)));
        let message = "in:2: expected a binary digit, 0 or 1, found 'x'";
        let answers = shell.fails("tristream ancient in", 1, message);
        assert!(answers.starts_with("b 1\n"));
        assert_eq!(answers == "b 1\n", is_held);
    }
}

#[test]
fn keep_going_reports_twenty_faults_and_a_total() {
    let shell = Shell::new();
    shell.write("in", "12\n0\n12\n21\n".repeat(15));
    let outcome = shell.run("tristream calc --keep-going in in");
    assert_eq!((outcome.status, outcome.stdout), (1, "invalid\n2 1\n".repeat(30)));
    let faults = (0..20).map(|case| {
        format!(
            "tristream: in:{}: expected a target from 1 to 1000, found '0'\n",
            case % 15 * 4 + 2
        )
    });
    assert_eq!(outcome.stderr, faults.collect::<String>() + "tristream: 30 faults in all\n");
}

#[test]
fn jg_picks_up_again_after_a_lost_line() {
    let shell = Shell::new();
    for lost in [3, 4] {
        let outcome = shell.run(&format!("sed {lost}d data/jg.in | tristream jg --keep-going"));
        assert_eq!((outcome.status, &*outcome.stdout), (1, "0000010000100010\ninvalid\nError!\n"));
    }
}

#[test]
fn reported_faults_decide_the_status_even_if_the_pipe_closes() {
    let script = "{ echo 7; tristream gen jg --cases 1P; } | tristream jg --keep-going | head -1";
    let outcome = Shell::new().run(script);
    assert_eq!((outcome.status, &*outcome.stdout), (1, "invalid\n"));
    assert!(outcome.stderr.ends_with("tristream: 1 fault in all\n"), "{outcome:?}");
}

#[test]
fn a_lost_line_of_calc_spoils_only_its_own_answer() {
    let shell = Shell::new();
    shell.ok("tristream gen calc-few --cases 100K >whole; tristream calc whole >right");
    // A target is lost from case 5, and the buttons from case 90,001.
    let outcome = shell.run("sed '10d;180001d' whole >in; tristream calc --keep-going in >out");
    assert!(outcome.status == 1 && outcome.stderr.ends_with(": 2 faults in all\n"), "{outcome:?}");
    shell.ok("sed '5s/.*/invalid/;90001s/.*/invalid/' right | cmp - out");
    let shards =
        "for k in {1..7}; do tristream calc --keep-going --shard $k/7 in; done | cmp - out";
    assert_eq!(shell.run(&format!("set +o pipefail; {shards}")).status, 0);
    let verdict = shell.run("tristream check calc --keep-going in out").stdout;
    assert_eq!(verdict, "100000 cases, all answers right\n");
}
