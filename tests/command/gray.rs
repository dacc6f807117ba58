//! `gray`, and the messages that lead to it and to `--lines`.

use crate::shell::Shell;

#[test]
fn widths_and_radixes_follow_the_options() {
    let shell = Shell::new();
    for (arguments, answer) in [
        ("encode -e 0101", "0111"),
        ("decode --to dec -e 0111", "5"),
        ("encode --from dec -e 10", "15"),
        ("encode --from dec --to bin -e 10", "1111"),
        ("encode --from dec --to bin --width 6 -e 10", "001111"),
        ("encode --from dec --to hex --width 9 -e 0", "000"),
        ("decode --from hex -e 0x00_FF", "00aa"),
        ("decode --from hex --to bin -e 0F", "00001010"),
        ("decode --from hex --with-input -e 0x00_FF", "00ff\t00aa"),
    ] {
        assert_eq!(shell.ok(&format!("tristream gray {arguments}")), format!("{answer}\n"));
    }
}

#[test]
fn it_has_the_archives_and_shards_of_the_jobs() {
    Shell::new().ok("seq 200000 >plain; tristream gray encode --from dec --to hex plain -o code.zst
        for k in 1 2 3; do tristream gray decode --from hex --to dec --shard $k/3 code.zst; done | cmp - plain");
}

#[test]
fn a_malformed_word_is_named_with_its_line() {
    let shell = Shell::new();
    for (line, options, cause) in [
        ("12", "", "expected one word of bin digits, found '12'; it is valid with --from dec"),
        ("0x1F", "", "expected one word of bin digits, found '0x1F'; it is valid with --from hex"),
        ("-1", "--from dec", "expected one word of dec digits, found '-1'"),
        ("1.5", "--from dec", "expected one word of dec digits, found '1.5'"),
        (
            "1 0",
            "",
            "expected one word of bin digits, found '1 0'; for words among other text, use --field",
        ),
        ("1_", "", "expected one word of bin digits, found '1_'"),
        ("100", "--width 2", "the value of '100' needs more than the 2 bits of --width"),
    ] {
        let script = format!("printf '%s\\n' 0 '{line}' | tristream gray encode {options}");
        assert_eq!(shell.fails(&script, 1, &format!("<stdin>:2: {cause}")).lines().count(), 1);
    }
}

#[test]
fn a_message_points_to_what_would_read_the_input() {
    let shell = Shell::new();
    for (script, status, remedy) in [
        (r"printf '0011\n0110\n' | tristream ancient", 1, "use 'tristream gray'"),
        (r"printf '0011\n0110\n' | tristream ancient --lines", 1, "use 'tristream gray'"),
        ("echo 0110 | tristream ancient", 1, "use 'tristream gray'"),
        ("echo 0110 | tristream ancient --lines", 0, "use 'tristream gray'"),
        ("echo 0x1f | tristream ancient", 1, "use 'tristream gray'"),
        ("printf %05000d 1 | tristream gray decode", 1, "use 'tristream ancient'"),
        ("echo ADD R1,R2 | tristream jg", 1, "use --lines"),
        ("echo 2s 42 | tristream calc", 1, "use --lines"),
        (r"printf '2s 42\n12 21\n' | tristream calc", 1, "use --lines"),
    ] {
        let outcome = shell.run(script);
        assert_eq!((outcome.status, &*outcome.stdout), (status, ""), "{script}");
        assert!(outcome.stderr.ends_with(&format!("{remedy}\n")), "{script}: {}", outcome.stderr);
    }
    assert_eq!(
        shell.ok(
            r"echo 25 | tristream ancient --lines; printf '1\nb 1' | tristream ancient --lines"
        ),
        "a 1\n"
    );
}

#[test]
fn fields_are_converted_where_they_stand() {
    let shell = Shell::new();
    for (flags, input, output) in [
        ("--field 2", "12.5   0111  ok", "12.5   0101  ok"),
        ("--field 2 -d , --to dec", r#"12.5, 0111,"a,b""#, r#"12.5, 5,"a,b""#),
        ("--field 3 -d ';'", r#""a;b";;"0111""#, r#""a;b";;"0101""#),
        ("--field - --from hex", "@10 03 0F // row 2\n@20", "@10 02 0a // row 2\n@20"),
        ("--field 2 -d _", "1_0111_0", "1_0101_0"),
        ("--field -2,4-", "11 11 11 11 11", "10 10 11 10 10"),
        (r"--field 3 -d '\t'", "\t#1\t0111\t", "\t#1\t0101\t"),
        ("--field 2 --delimiter ,", "http://a/*,11\n # 1,11", "http://a/*,10\n # 1,11"),
        ("--field 2", "5\" 11\n// 11\n#1 11", "5\" 10\n// 11\n#1 11"),
        ("--header", "\n \n 11 \r\n11", " 11 \n10"),
        ("--header=2 --with-input", "A\n\nB\n11", "A\nB\n11\t10"),
    ] {
        shell.write("in", input);
        assert_eq!(shell.ok(&format!("tristream gray decode {flags} in")), format!("{output}\n"));
    }
}

#[test]
fn a_spreadsheet_gives_the_same_table_however_it_is_saved() {
    let shell = Shell::new();
    let text = "\u{FEFF}Zeit;Lage µ\r\n\"1\u{A0}000,5\";\"0111\"\r\n;0110\r\n";
    shell.write("utf8.csv", text);
    shell.write("utf16.csv", Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes)));
    let expected = "Zeit;Lage µ\n\"1\u{A0}000,5\";\"5\"\n;4\n";
    let output = shell.ok("gzip -k utf8.csv
        tristream gray decode --field 2 -d ';' --header --to dec utf8.csv utf16.csv utf8.csv.gz");
    assert_eq!(output, expected.repeat(3));
}

#[test]
fn a_malformed_line_is_named_with_its_field_and_keeps_its_place() {
    let shell = Shell::new();
    let no_word = "field 2: expected one word of bin digits, found";
    for (flags, line, answer, cause) in [
        ("--field 2 -d ,", "1,,ok", "1,invalid,ok", &*format!("{no_word} nothing")),
        ("--field 2- -d ,", r#"1, "x" ,11"#, r#"1, "invalid" ,10"#, &format!("{no_word} 'x'")),
        ("--field 2", r#""a 1" 1"#, r#""a invalid 1"#, &format!(r#"{no_word} '1\"'"#)),
        (
            "--field 2 --width 2",
            "a 100",
            "a invalid",
            "field 2: the value of '100' needs more than the 2 bits of --width",
        ),
        ("--field 2-3", "1 1", "invalid", "no field 3, as the line has 2"),
        ("--field 3-", "1 1 // 1", "invalid", "no field 3, as the line has 2"),
        (
            "--field 1",
            "@10",
            "invalid",
            "no field 1, as the line has only an address; --field - copies such a line",
        ),
        ("--field 1 -d ,", r#"1,"a"#, "invalid", "field 2: a double quote is left open"),
        ("--field 1", "1 /* 1 */", "invalid", "/* */ comments are not supported"),
        ("--field 2 -d ,", "/* 1,1", "invalid", "/* */ comments are not supported"),
        (
            "--field 1",
            "1 a\rb",
            "invalid",
            "a lone carriage return (CR); lines must end in LF or CRLF",
        ),
    ] {
        let first = if flags.contains("-d") { "00,00,00\n" } else { "00 00 00\n" };
        shell.write("in", format!("{first}{line}\n{first}"));
        let script = format!("tristream gray decode {flags} in");
        assert_eq!(shell.fails(&script, 1, &format!("in:2: {cause}")), first);
        let outcome = shell.run(&format!("{script} --keep-going"));
        assert_eq!((outcome.status, outcome.stdout), (1, format!("{first}{answer}\n{first}")));
    }
}

#[test]
fn a_refused_line_names_the_flag_that_would_read_it() {
    let shell = Shell::new();
    for (flags, input, advice) in [
        ("", "0\n12.5 0111", "found '12.5 0111'; for words among other text, use --field"),
        ("", "0\n0,5;0111", "for words among other text, use --field and -d ';'"),
        ("", "0\n# note", "for words among other text, use --field"),
        ("", "0\n@10", "for words among other text, use --field"),
        ("", "0\n/* note */", "in:2: /* */ comments are not supported"),
        (
            "",
            "\nposition\n0",
            "in:2: expected one word of bin digits, found 'position'; if it is a heading, use --header",
        ),
        ("", "0\nposition", "found 'position'"),
        ("", "12", "it is valid with --from dec"),
        ("--header", "title\nposition", "if it is a heading, use --header=2"),
        ("--field 2", "# note\ntime position", "if it is a heading, use --header=2"),
        ("--field 2", "0 0\n0,0", "it is valid with -d ','"),
        ("--field 2 -d , --header", "time;code\n1.5;0", "it is valid with -d ';'"),
        ("--field 3", "0 0 0\n0\t\t0", r"it is valid with -d '\t'"),
        ("--field 2 -d ,", "0,0\n0 0", "it is valid without -d"),
        (r"--field 2 -d '\t'", "0\t0\n0\t\t0", "found nothing"),
    ] {
        shell.write("in", input);
        let outcome = shell.run(&format!("tristream gray decode {flags} in"));
        assert_eq!(outcome.status, 1, "{input:?}");
        assert!(outcome.stderr.ends_with(&format!("{advice}\n")), "{input:?}: {}", outcome.stderr);
    }
}

#[test]
fn flags_that_make_no_sense_are_wrong_usage() {
    let shell = Shell::new();
    let lists =
        ["0", "''", "1,", "3-2", "1-2-3", "x", "+1", "4097"].map(|it| format!("--field {it}"));
    let delimiters = ["''", "ab", "é", "1", "'\"'"].map(|it| format!("--field 1 -d {it}"));
    let others = ["-d ,", "--field 1 --with-input", "--header=x"].map(String::from);
    for flags in lists.iter().chain(&delimiters).chain(&others) {
        let outcome = shell.run(&format!("tristream gray decode {flags} -e 1"));
        assert_eq!((outcome.status, &*outcome.stdout), (2, ""), "{flags}");
    }
}

#[test]
fn lines_is_accepted_but_not_offered() {
    let shell = Shell::new();
    assert_eq!(shell.ok("echo 11 | tristream gray encode --lines"), "10\n");
    assert!(!shell.ok("tristream gray encode --help").contains("--lines"));
}

#[test]
fn icarus_verilog_loads_a_converted_memory_file_and_agrees_with_it() {
    let Some(shell) = Shell::that_can("command -v iverilog vvp") else { return };
    // The rows come last first, so the addresses matter.
    let row = |row: u32| {
        let word = |at: u32| format!("{:06X}", (4 * row + at).wrapping_mul(0x9E37_79B9) >> 8);
        format!("@{:x} {} {}\t{}\n  {} // row {row}\n", 4 * row, word(0), word(1), word(2), word(3))
    };
    let rows: String = (0..64).rev().map(row).collect();
    shell.write("binary.mem", format!("// 256 words of 24 bits\n{rows}"));
    shell.write(
        "compare.v",
        r#"module compare;
            reg [23:0] binary [0:255], gray [0:255];
            integer at, agreed = 0;
            initial begin
                $readmemh("binary.mem", binary);
                $readmemh("gray.mem", gray);
                for (at = 0; at < 256; at = at + 1)
                    if (gray[at] == (binary[at] ^ binary[at] >> 1)) agreed = agreed + 1;
                $display("%0d words agree", agreed);
            end
        endmodule"#,
    );
    let report = shell.ok("tristream gray encode --from hex --field - binary.mem -o gray.mem
        iverilog -o compare compare.v; vvp -n compare");
    assert_eq!(report, "256 words agree\n");
}
