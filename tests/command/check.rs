//! `check`.

use serde_json::{Value, json};

use crate::shell::{JOBS, Shell, WORKLOADS};

#[test]
fn the_contests_own_answers_are_right() {
    let shell = Shell::new();
    for job in JOBS {
        let command = format!("tristream check {job} data/{job}.in data/{job}.out");
        let verdict = shell.ok(&command);
        assert!(verdict.ends_with(" cases, all answers right\n"));
        // The jury's answers, as `oj` passes them, are not needed.
        let note = "bob.out: taken as the jury's answers, and not read";
        assert_eq!(shell.fails(&format!("{command} bob.out"), 0, note), verdict);
        let judged = shell.run(&format!("{command} bob.out --protocol testlib"));
        assert_eq!(judged.stderr, format!("tristream: {verdict}"));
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
        ("calc --lines", "2s 43\n", "IMPOSSIBLE\n\x1A"),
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
fn a_wrong_answer_is_named_with_its_case_both_lines_and_the_reason() {
    let shell = Shell::new();
    for (job, case, answer, message) in [
        (
            "jg",
            "1\nSET R1\n",
            "\nError!",
            "'SET R1': out:2: expected '0001100000100000', found 'Error!'",
        ),
        ("jg", "1\nSET R1\n", "", "'SET R1': out: the answer is missing"),
        ("calc", "035\n53\n", "0 5 3", "'035 53': out:1: the screen shows 053"),
        ("calc", "5\n53\n", "5 3", "'5 53': out:1: at key 2, the button '3' is broken"),
        (
            "calc",
            "9s\n9\n",
            "9 s s s s ac 9",
            "'9s 9': out:1: at key 5, the screen overflows its 8 digits",
        ),
        (
            "calc",
            "2s\n42\n",
            "impossible",
            "'2s 42': out:1: the answer is 'impossible', but the target can be reached",
        ),
        (
            "calc --shortest",
            "1-\n89\n",
            "111-11-11-",
            "'1- 89': out:1: it has 10 keys, but 9 can do it",
        ),
        (
            "calc --strict",
            "35\n53\n",
            "53",
            "'35 53': out:1: expected lower case, with blanks between the keys, found '53'",
        ),
        (
            "ancient --strict",
            "1\nb 101\n",
            "a 1 11",
            "'b 101': out:1: expected white space before '1'",
        ),
        (
            "ancient",
            "1\nB0 00\n",
            "a 0 0 0",
            "'b 000': out:1: the answer goes on after digit 1, its last",
        ),
        ("ancient", "2\nb 1\nb 1\n", "a 1 ok\na 1", "'b 1': out:1: text after the answer: 'ok'"),
        (
            "ancient",
            "1\nb 101\n",
            "a 0 1 1 1",
            "'b 101': out:1: expected 1 as digit 1, found a leading zero",
        ),
        ("ancient", "1\nb 101\n", "b 1 1 1", "'b 101': out:1: expected the letter 'a', found 'b'"),
        ("ancient", "1\nb 101\n", "a 1\n0 1", "'b 101': out:2: expected 1 as digit 2, found '0'"),
        ("ancient", "1\nb 101\n", "a 1 1\n\nb 1", "'b 101': out:1: the answer ends before digit 3"),
        (
            "ancient",
            "1\nb 101\n",
            "a 1 1 1\n1",
            "'b 101': out:2: the answer goes on after digit 3, its last",
        ),
    ] {
        shell.write("in", case);
        shell.write("out", answer);
        shell.fails(
            &format!("tristream check {job} in out"),
            1,
            &format!("in:2: wrong answer to case 1, {message}"),
        );
    }
}

#[test]
fn text_after_the_last_answer_is_quoted_with_its_line() {
    let shell = Shell::new();
    for (job, line) in [("jg", 5), ("calc", 5), ("ancient", 6)] {
        let script = format!(
            "printf '\\n took 3 ms\\r\\n' | cat data/{job}.out - >out; tristream check {job} data/{job}.in out"
        );
        shell.fails(&script, 1, &format!("out:{line}: text after the last answer: 'took 3 ms'"));
    }
}

#[test]
fn malformed_cases_are_not_blamed_on_the_answers() {
    let shell = Shell::new();
    shell.write("in", "12\n0\n12\n21\n");
    let message = "in:2: expected a target from 1 to 1000, found '0'";
    shell.fails("tristream check calc in /dev/null", 1, message);

    let outcome = shell.run("printf 'invalid\\n2 1' | tristream check calc in --keep-going");
    assert_eq!((outcome.status, &*outcome.stdout), (1, "2 cases, all answers right\n"));
    assert_eq!(outcome.stderr, format!("tristream: {message}\ntristream: in: 1 fault in all\n"));
}

#[test]
fn keep_going_counts_every_wrong_answer_and_describes_twenty() {
    let shell = Shell::new();
    for (job, workload) in WORKLOADS {
        shell.ok(&format!("tristream gen {workload} --cases 100K >in; tristream {job} in | sed '0~1000s/.*/?/' >out"));
        let outcome =
            shell.run(&format!("cat out | tristream check {job} in --keep-going --json -j 3"));
        let verdict: Value = serde_json::from_str(&outcome.stdout).unwrap();
        let found = [&verdict["cases"], &verdict["wrong"], &verdict["first_wrong"]["output_line"]];
        assert_eq!((outcome.status, found), (1, [&json!(100_000), &json!(100), &json!(1000)]));
        assert_eq!(outcome.stderr.matches("wrong answer to case").count(), 20);
        assert!(outcome.stderr.ends_with("tristream: 100000 cases, 100 wrong answers\n"));
    }
}

#[test]
fn each_protocol_has_its_arguments_and_statuses() {
    let shell = Shell::new();
    shell.ok("mkdir feedback; touch jury; echo 7 >bad; cp data/jg.in in; cp data/jg.out right; echo x >wrong");
    for (input, output, statuses) in [
        ("in", "right", [0, 0, 42]),
        ("in", "wrong", [1, 1, 43]),
        ("bad", "right", [1, 3, 1]),
        ("gone", "right", [2, 3, 2]),
        ("gone", "gone", [2, 3, 1]),
        ("in", "gone", [2, 2, 1]),
    ] {
        let forms = [
            format!("{input} {output} jury"),
            format!("--protocol testlib --testset tests --group '' {input} {output} jury"),
            format!("--protocol kattis {input} jury feedback/ min -1 -h --json <{output}"),
        ];
        assert_eq!(
            forms.map(|form| shell.run(&format!("tristream check jg {form}")).status),
            statuses
        );
    }
    assert_eq!(
        shell.run("tristream check jg --protocol testlib in right jury report -appes").status,
        3
    );
    assert_eq!(shell.run("echo BZh | tristream check jg --protocol kattis in jury .").status, 43);
    for (arguments, status) in [
        ("jg --bogus testlib", 2),
        ("check jg --bogus testlib", 2),
        ("check jg --bogus --protocol=testlib", 3),
        ("check jg in jury . --protocol kattis --protocol testlib <right", 42),
    ] {
        assert_eq!(shell.run(&format!("tristream {arguments}")).status, status, "{arguments}");
    }
}

#[test]
fn every_verdict_replaces_the_last_in_the_report() {
    let shell = Shell::new();
    shell.ok("echo 7 >bad; cp data/jg.in in; cp data/jg.out right; echo x >wrong");
    for (input, output, verdict) in [
        ("in", "right", "3 cases, all answers right\n"),
        ("bad", "right", "bad:1: expected a type"),
        ("in", "wrong", "in:2: wrong answer to case 1"),
        ("gone", "right", "gone: "),
    ] {
        shell.run(&format!("tristream check jg --protocol testlib {input} {output} jury report"));
        shell.run(&format!("tristream check jg --protocol kattis {input} jury . <{output}"));
        for report in ["report", "judgemessage.txt"] {
            assert!(shell.read(report).starts_with(verdict), "{}", shell.read(report));
        }
    }
}

#[test]
fn show_faults_limits_the_wrong_answers_in_the_text_the_json_and_the_saved_cases() {
    let shell = Shell::new();
    for (job, workload) in WORKLOADS {
        shell.ok(&format!("tristream gen {workload} --cases 5K >in; tristream {job} in >right"));
        shell.ok("sed '0~100s/.*/?/' right >out");
        for (limit, shown) in [("0", 0), ("3", 3), ("all", 50)] {
            let flags = format!("--keep-going --json --show-faults {limit} --save-wrong saved");
            let outcome = shell.run(&format!("tristream check {job} in out {flags}"));
            let verdict: Value = serde_json::from_str(&outcome.stdout).unwrap();
            assert_eq!(verdict["wrong_answers"].as_array().unwrap().len(), shown);
            assert_eq!(
                (&verdict["wrong"], &verdict["first_wrong"]["case"]),
                (&json!(50), &json!(100))
            );
            assert_eq!(outcome.stderr.matches("wrong answer to case").count(), shown);
            let expected = shell.ok(&format!("sed -n '0~100p' right | sed -n '1,{shown}p'"));
            assert_eq!(
                shell.ok(&format!("tristream {job} saved")),
                if shown == 0 { "" } else { &expected }
            );
        }
    }
}

#[test]
fn saving_never_replaces_the_cases_or_the_answers() {
    let shell = Shell::new();
    shell.ok("echo 'b 1' >in; echo 'a 0' >out; ln -s in link");
    for (files, saved) in [
        ("in out", "in"),
        ("in out", "./out"),
        ("in out", "link"),
        ("- out <in", "in"),
        ("in <out", "out"),
    ] {
        let script = format!("tristream check ancient {files} --save-wrong {saved}");
        let reason = "--save-wrong would replace a file that is being checked";
        shell.fails(&script, 2, &format!("{saved}: {reason}"));
        assert_eq!(shell.ok("cat in out"), "b 1\na 0\n");
    }
}

#[test]
fn saved_cases_are_whole_and_as_written_from_any_kind_of_input() {
    let shell = Shell::new();
    let long = format!("b 00{}\n", "10".repeat(100_000));
    for (job, input, answers, saved) in [
        ("ancient", format!("3\nb 1\n{long}a 0"), "a 1\na 1\nb 1\n", format!("1\n{long}")),
        ("ancient --keep-going", "b 2\nb 000\na 1".into(), "?\n?\n?\n", "2\nb 000\na 1\n".into()),
        ("ancient --lines", "b 1\nb 0\n".into(), "a 1\n", "b 0\n".into()),
        ("calc", "1\n1\n\ns+21\r\n\u{A0}\n03\r\n".into(), "1\n1\n", "s+21\r\n03\r\n".into()),
        ("calc --lines", "1 1\n21 3\n".into(), "1\n1\n", "21 3\n".into()),
        ("jg", "1\nSET R1\n".into(), "0001100000100000\n", String::new()),
    ] {
        shell.write("in", input);
        shell.write("out", answers);
        shell.ok("gzip <in >in.gz");
        for cases in ["in", "in.gz", "- <in", "<(cat in.gz)"] {
            shell.write("saved", "stale");
            shell.run(&format!("tristream check {job} {cases} out --save-wrong saved"));
            assert!(shell.read("saved") == saved, "{job} {cases}");
        }
    }
}

#[test]
fn the_examples_in_the_ancient_judge_show_its_real_verdicts() {
    let shell = Shell::new();
    shell.write("in", "b 10\nb 11\n");
    let source =
        std::fs::read_to_string(crate::shell::project().join("src/judge/ancient/mod.rs")).unwrap();
    let rows: Vec<_> = source.lines().filter_map(|line| line.strip_prefix("//! | `")).collect();
    assert!(rows.len() > 10);
    for row in rows {
        let (answers, rest) = row.split_once("` | ").unwrap();
        shell.write("out", answers.replace('/', "\n"));
        let messages = shell.run("tristream check ancient --keep-going in out").stderr;
        let signs =
            [("first", "to case 1"), ("second", "to case 2"), ("extra text", "after the last")];
        let wrong = signs.iter().filter(|(_, sign)| messages.contains(sign)).map(|(name, _)| *name);
        let wrong = Vec::from_iter(wrong).join(", ");
        let shown = if wrong.is_empty() { "none" } else { &wrong };
        assert!(rest.starts_with(&format!("{shown} |")), "{row}\n{messages}");
    }
}
