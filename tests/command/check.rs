//! `check`.

use crate::shell::{JOBS, Shell};

#[test]
fn the_contests_own_answers_are_right() {
    let shell = Shell::new();
    for job in JOBS {
        let verdict = shell.ok(&format!("tristream check {job} data/{job}.in data/{job}.out"));
        assert!(verdict.ends_with(" cases, all answers right\n"));
    }
}

#[test]
fn any_valid_answer_in_any_spacing_is_right() {
    let shell = Shell::new();
    for (job, case, answer) in [
        ("jg", "0\n0001100101000000\n", "\u{FEFF}SET R10 \r\n\r\n"),
        ("calc", "94s-n\n101\n", "9-4s MS\t94  -mr-\r\n"),
        ("calc", "12+\n3\n", "2 2 ac 1 + 1 + 1 +"),
        ("calc", "2s\n43\n", "impossible\n"),
        ("ancient", "1\na 1111\n", "b 1 0\n10\n"),
    ] {
        shell.write("in", case);
        shell.write("out", answer);
        assert_eq!(
            shell.ok(&format!("tristream check {job} in <out")),
            "1 case, all answers right\n"
        );
    }
}

#[test]
fn a_wrong_answer_is_named_with_the_reason() {
    let shell = Shell::new();
    for (job, case, answer, reason) in [
        ("jg", "1\nSET R1\n", "Error!", "expected '0001100000100000', found 'Error!'"),
        ("jg", "1\nSET R1\n", "", "the answer is missing"),
        ("calc", "035\n53\n", "0 5 3", "53 with 035: the screen shows 053"),
        ("calc", "5\n53\n", "5 3", "53 with 5: at key 2, the button '3' is broken"),
        (
            "calc",
            "9s\n9\n",
            "9 s s s s ac 9",
            "9 with 9s: at key 5, the screen overflows its 8 digits",
        ),
        (
            "calc",
            "2s\n42\n",
            "impossible",
            "42 with 2s: the answer is 'impossible', but the target can be reached",
        ),
        ("ancient", "1\nb 101\n", "a 0 1 1 1", "the answer has a leading zero"),
        ("ancient", "1\nb 101\n", "b 1 1 1", "expected the letter 'a', found 'b'"),
        ("ancient", "1\nb 101\n", "a 1 0 1", "expected 1 as digit 2, found '0'"),
        ("ancient", "1\nb 101\n", "a 1 1", "the answer ends before digit 3"),
        ("ancient", "1\nb 101\n", "a 1 1 1\n1", "the answer goes on after digit 3, its last"),
    ] {
        shell.write("in", case);
        shell.write("out", answer);
        let message = format!("in:2: wrong answer to case 1: {reason}");
        shell.fails(&format!("tristream check {job} in out"), 1, &message);
    }
}

#[test]
fn an_extra_answer_is_wrong() {
    let shell = Shell::new();
    for (job, cases) in [("jg", 3), ("calc", 3), ("ancient", 4)] {
        let script =
            format!("cat data/{job}.out{{,}} >out; tristream check {job} data/{job}.in out");
        shell.fails(&script, 1, &format!("out: more answers than the input's {cases} cases"));
    }
}

#[test]
fn malformed_cases_are_not_blamed_on_the_answers() {
    let shell = Shell::new();
    shell.write("in", "12\n0\n");
    let message = "in:2: expected a target from 1 to 1000, found '0'";
    shell.fails("tristream check calc in /dev/null", 1, message);
}
