//! `validate`.

use crate::shell::{JOBS, Shell};

#[test]
fn the_samples_and_generated_inputs_are_valid() {
    let shell = Shell::new();
    for job in JOBS {
        assert!(
            shell.ok(&format!("tristream validate {job} data/{job}.in")).ends_with(" all valid\n")
        );
    }
    for (job, workload) in [("jg", "jg"), ("calc", "calc-many --reachable"), ("ancient", "ancient")]
    {
        let script =
            format!("tristream gen {workload} --cases 100K | tristream validate {job} -j 5");
        assert_eq!(shell.ok(&script), "100000 cases, all valid\n");
    }
    shell.ok("tristream gen ancient-edges | tristream validate ancient");
    shell.ok("tristream gen ancient-giant --bytes 3M | tristream validate ancient");
}

#[test]
fn the_first_departure_is_named() {
    let shell = Shell::new();
    for (job, input, message) in [
        ("jg", "", "1: expected at least one case, found an empty input"),
        ("jg", "\u{FEFF}1\nSET R1\n", "1: a byte order mark; the input must be ASCII"),
        ("jg", "1\r\nSET R1\r\n", "1: a carriage return (CR); lines must end in LF alone"),
        ("jg", "01\nSET R1\n", "1: expected a type, 0 or 1, found '01'"),
        ("jg", "1\nSET R01 \n", "2: expected 'SET R1', found 'SET R01 '"),
        ("jg", "1\nSET R32\n", "2: no register R32 (registers are R1 to R31)"),
        ("jg", "1\nSET R1", "2: the last line has no line feed"),
        ("jg", "1\nSET R1\n\n", "3: a blank line"),
        ("jg", "1\nSET R1\n\x1A", "3: a Ctrl-Z at the end of the input"),
        ("jg", "1\nSET R1\n0\n", "3: the input ends inside this case"),
        (
            "calc",
            "121\n1\n",
            "1: expected each button once, in lower case and with no blanks, found '121'",
        ),
        ("calc", "21\n012\n", "2: expected '12', found '012'"),
        (
            "calc",
            "s2\n43\n",
            "2: the buttons '2s' cannot reach 43; 'gen --reachable' leaves such targets out",
        ),
        (
            "ancient",
            "b 1\n",
            "1: expected the number of cases, with no leading zero or blank, found 'b 1'",
        ),
        ("ancient", "2\nb 1\n", "1: the count is 2, but the input has 1"),
        ("ancient", "1\nb 1\n1\nb 1\n", "3: the count is 1, but the input goes on"),
        ("ancient", "1\nB 1\n", "2: expected a letter, a or b, found 'B'"),
        ("ancient", "1\nb1\n", "2: expected a space after the letter, found '1'"),
        ("ancient", "1\nb 1 0\n", "2: expected a binary digit, 0 or 1, found ' '"),
    ] {
        shell.write("in", input);
        shell.fails(&format!("tristream validate {job} in"), 1, &format!("in:{message}"));
        shell.fails(
            &format!("cat in | tristream validate {job}"),
            1,
            &format!("<stdin>:{message}"),
        );
    }
    for job in JOBS {
        assert_eq!(shell.run(&format!("tristream validate {job} /dev/zero")).status, 1);
    }
}

#[test]
fn each_protocol_has_its_statuses() {
    let shell = Shell::new();
    shell.ok("gzip <data/jg.in >packed");
    for (input, statuses) in [
        ("<data/jg.in", [0, 0, 42]),
        ("<data/calc.in", [1, 3, 43]),
        ("packed", [1, 3, 43]),
        ("gone", [2, 3, 2]),
        ("--bogus", [2, 3, 2]),
    ] {
        let protocols = ["", "--protocol testlib --testset tests --group ''", "--protocol kattis"];
        let status =
            |protocol| shell.run(&format!("tristream validate jg {protocol} {input}")).status;
        assert_eq!(protocols.map(status), statuses, "{input}");
    }
}

#[test]
fn the_flags_of_a_testlib_validator_are_ignored() {
    let shell = Shell::new();
    let command = "tristream validate jg --protocol testlib --testset tests --group -1 \
                   --testOverviewLogFileName log --testMarkupFileName markup \
                   --testCase 2 --testCaseFileName case";
    assert_eq!(shell.ok(&format!("{command} <data/jg.in; {command} data/jg.in; ls")), "data\n");
    assert_eq!(shell.run(&format!("{command} <data/calc.in")).status, 3);
    assert_eq!(shell.run("tristream validate jg --testCase 2 <data/jg.in").status, 2);
}

#[test]
fn each_of_several_inputs_has_a_verdict_and_the_worst_is_the_status() {
    let shell = Shell::new();
    shell.ok("cp data/jg.in a; head -2 a >b; echo 7 >bad");
    let verdicts = "a: 3 cases, all valid\nb: 1 case, all valid\n";
    let fault = "bad:1: expected a type, 0 or 1, found '7'";
    assert_eq!(shell.ok("tristream validate jg a b"), verdicts);
    assert_eq!(shell.fails("tristream validate jg a bad b", 1, fault), verdicts);
    let messages = format!("gone: No such file or directory (os error 2)\ntristream: {fault}");
    assert_eq!(shell.fails("tristream validate jg gone a bad b", 2, &messages), verdicts);
    for (protocol, status) in [("testlib", 3), ("kattis", 2)] {
        let script = format!("tristream validate jg --protocol {protocol} a b");
        shell.fails(&script, status, "--protocol takes one INPUT");
    }
}

#[test]
fn compression_is_named_as_the_cause() {
    let shell = Shell::new();
    for (writing, format) in [
        ("gzip <data/jg.in >in", "gzip"),
        ("tristream gen jg --cases 9 -o in.zst; mv in.zst in", "zstd"),
        (r"printf 'P*M\x18\4\0\0\0' >in", "zstd"),
        (r"printf '\xFD7zXZ\0' >in", "xz"),
        ("printf 'BZh91AY&SY' >in", "bzip2"),
        (r#"printf '\4"M\x18' >in"#, "lz4"),
        (r"printf 'PK\3\4' >in", "zip"),
    ] {
        shell.ok(writing);
        let cause = format!("an archive ({format}); the input must be uncompressed ASCII");
        shell.fails("tristream validate jg in", 1, &format!("in:1: {cause}"));
        shell.fails("cat in | tristream validate ancient", 1, &format!("<stdin>:1: {cause}"));
    }
}
