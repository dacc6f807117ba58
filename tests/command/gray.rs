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
        ("--field 2 --delimiter ,", "http://a/*,11\n # a,b", "http://a/*,10\n # a,b"),
        ("--field 1,3 --invalid=ignore", "0011 http://a 0011", "0010 http://a 0010"),
        ("--field 2", "file:///a 11 // 11\na://*.b 11//:11", "file:///a 10 // 11\na://*.b 10//:11"),
        ("--field 2 --comments=always", "5\" 11\n// 11\n#1 11", "5\" 10\n// 11\n#1 11"),
        ("--field 2 --comments=always", "@100 0011 0110", "@100 0011 0100"),
        ("--field 2 --comments=never", "@100 0011 /* 0110", "@100 0010 /* 0110"),
        ("--field 3 --comments=never", "# 20 0111", "# 20 0101"),
        ("--field 2 -d , --comments=never", "#ff0000,0110", "#ff0000,0100"),
        ("--field 2 -d , --from dec", r#"7" a,6,9" b,40"#, r#"7" a,4,9" b,40"#),
        (r"--field 2 -d '\t'", "7\" dial\t0111", "7\" dial\t0101"),
        ("--field 2 -d ,", r#" "a"",1",11"#, r#" "a"",1",10"#),
        ("--field - --from hex", "0x03, 0X0F;", "0x02, 0x0a;"),
        ("--field - -d , --from hex", "0x18, 0x19", "0x10, 0x11"),
        ("--field 1 --from hex --to bin", "0x3", "0b0010"),
        ("--field 1 --to dec", "0b11", "2"),
        ("--field -", r#""0011", "0110";"#, r#""0010", "0100";"#),
        ("--field 1 -d , --header", "\nh\n11\n\n \n11", "\nh\n10\n\n \n10"),
        ("--field 2 -d ,", "a,11,\n,,\n , ,", "a,10,\n,,\n , ,"),
        ("--field 2", "\u{A0} 11 11", "\u{A0} 11 10"),
        ("--field 2,3 --invalid=ignore", "WARN slip 11\nend\n1 11", "WARN slip 10\nend\n1 10"),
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
    let ignore = "; --invalid=ignore leaves such text as it is";
    for (flags, line, answer, cause) in [
        ("--field 2 -d ,", "1,,ok", "1,invalid,ok", &*format!("{no_word} nothing{ignore}")),
        ("--field 2- -d ,", r#"1, "x" ,11"#, r#"1, "invalid" ,10"#, &format!("{no_word} 'x'")),
        ("--field 2", r#""a 1" 1"#, r#""a invalid 1"#, &format!(r#"{no_word} '1\"'"#)),
        (
            "--field 2 --width 2",
            "a 100",
            "a invalid",
            "field 2: the value of '100' needs more than the 2 bits of --width",
        ),
        ("--field 3", "RADIX=HEX;", "invalid", "no field 3, as the line has 1"),
        ("--field 2", "int x[] = {", "int invalid = {", &format!("{no_word} 'x[]'")),
        ("--field 2", "boot mode=safe", "boot invalid", &format!("{no_word} 'mode=safe'{ignore}")),
        ("--field 2-3", "1 1", "invalid", "no field 3, as the line has 2"),
        ("--field 3", "1 1", "invalid", &format!("no field 3, as the line has 2{ignore}")),
        (
            "--field 1 --comments=always",
            "@10 // 1",
            "invalid",
            &format!("no field 1, as the line has 0 before its // comment{ignore}"),
        ),
        (
            "--field 3",
            "# 20 0111 /* 1 */",
            "invalid",
            "this may be a comment or a row; --comments=always copies it",
        ),
        (
            "--field 2",
            "@100 0011 // /* 1 */",
            "invalid",
            "'@100' may be an address or a field; --comments=always skips it",
        ),
        (
            "--field 3-",
            "1 1 // 1",
            "invalid",
            "no field 3, as the line has 2 before its // comment",
        ),
        (
            "--field 3",
            "# 20 0111",
            "invalid",
            "this may be a comment or a row; --comments=always copies it, and --comments=never converts it",
        ),
        (
            "--field 2",
            "@100 0011 0110",
            "invalid",
            "'@100' may be an address or a field; --comments=always skips it, and --comments=never counts it",
        ),
        (
            "--field 2 --width 2 --invalid=ignore",
            "a 100",
            "a invalid",
            "field 2: the value of '100' needs more than the 2 bits of --width",
        ),
        (
            "--field 1 --comments=always",
            "@10",
            "invalid",
            &format!(
                "no field 1, as the line has only an address; --field - copies such a line{ignore}"
            ),
        ),
        (
            "--field 1 -d ,",
            r#"1,"a"#,
            "invalid",
            "field 2: a quoted field goes on past the end of its line, which is not supported",
        ),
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
        ("", "0\n# a; b", "for words among other text, use --field"),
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
        (
            r"--field 2 -d '\t'",
            "0\t0\n0\t\t0",
            "found nothing; --invalid=ignore leaves such text as it is",
        ),
        ("--field 2", "a//b 0", "before its // comment; it is valid with --comments=never"),
        ("--field 2 -d ,", "Time [s],Channel", "if it is a heading, use --header"),
        ("--field 2 -d ,", "time,D0", "if it is a heading, use --header"),
        // None of these may be taken for a heading.
        ("--field 2 -d ,", "Time [s],Channel 0", "found 'Channel 0'"),
        ("--field 2 -d ,", "12.5,0121", "it is valid with --from dec"),
        ("--field 2 -d ,", "ok,\"0121\"", "it is valid with --from dec"),
        ("--field 2 -d :", "ok:0121", "it is valid with --from dec"),
        ("--field 2 -d ,", "-1.5,x", "--invalid=ignore leaves such text as it is"),
        ("--field - --from hex", "vector=02,03;", "found 'vector=02,03'"),
        ("--field - --from hex", "{0x02}", "found '{0x02}'"),
        ("--field -", "x|1?", "found 'x|1?'"),
        ("--field -", "x\u{A0}1", r"found 'x\u{a0}1'"),
        ("--field 2 -d ,", "\"7 dial,11", "which is not supported"),
        ("--field 2", "ok,0110", "it is valid with -d ','"),
        // Ignoring these would pass over a damaged sample, or convert other text.
        ("--field 2", "0 0\n0 01?1", "found '01?1'"),
        ("--field 2,3", "0 0 0\n0 11 x", "found 'x'"),
        ("--field 2-", "0 0\n0 x", "found 'x'"),
        ("--field - --from hex", "0\nint c = a + b;", "found 'int'"),
        ("--field -2", "0 0\nx y", "--invalid=ignore leaves such text as it is"),
        // No flag is named that would find words in a comment, or take rows for comments.
        ("--field 2 --from hex", "0 0\n/* a table */", "comments are not supported"),
        ("--field 2 --from hex", "0 0\nx /* a, b, c */", "comments are not supported"),
        ("--field 2", "0 0\na//b 0 /* 1 */", "before its // comment"),
        ("--field 2 --width 2 --invalid=ignore", "0 0\n0 100//", "bits of --width"),
        ("--field 2 --comments=never", "# 0\n# end", "--invalid=ignore leaves such text as it is"),
    ] {
        shell.write("in", input);
        let outcome = shell.run(&format!("tristream gray decode {flags} in"));
        assert_eq!(outcome.status, 1, "{input:?}");
        assert!(outcome.stderr.ends_with(&format!("{advice}\n")), "{input:?}: {}", outcome.stderr);
    }
}

#[test]
fn a_run_that_converts_no_word_fails() {
    let shell = Shell::new();
    let decode = "tristream gray decode --field 2 --invalid=ignore";
    shell.ok("echo a,11 >commas; echo a 11 >blanks; echo '# only a comment' >comment");
    let outcome = shell.run(&format!("{decode} commas comment"));
    assert_eq!((outcome.status, &*outcome.stdout), (1, "a,11\n# only a comment\n"));
    assert!(outcome.stderr.starts_with("tristream: no word was converted"), "{}", outcome.stderr);
    assert_eq!(shell.ok(&format!("{decode} commas blanks")), "a,11\na 10\n");
    let outcome = shell.run("printf '# 12 0111\\n' | tristream gray decode --field 2");
    assert_eq!((outcome.status, &*outcome.stdout), (1, "# 12 0111\n"));
    assert!(outcome.stderr.starts_with("tristream: no word was converted"), "{}", outcome.stderr);
    // A run that its reader cuts short may not have come to the first word.
    shell.ok("{ yes WARN x | head -500000 || :; echo a 11; } >late");
    assert_eq!(shell.ok(&format!("{decode} late | head -1")), "WARN x\n");
    assert_eq!(shell.ok(&format!("{decode} --comments=always comment")), "# only a comment\n");
}

#[test]
fn a_line_whose_answer_would_be_huge_is_malformed() {
    let shell = Shell::new();
    let encode = |words| {
        format!(
            "yes 1 | head -{words} | paste -sd ' ' >in || :; tristream gray encode --field - --width 65535 in"
        )
    };
    assert_eq!(shell.ok(&encode(128)).len(), 8 << 20);
    shell.fails(&encode(129), 1, "in:1: the answer to this line would have over 8 MiB");
}

#[test]
fn flags_that_make_no_sense_are_wrong_usage() {
    let shell = Shell::new();
    let lists =
        ["0", "''", "1,", "3-2", "1-2-3", "x", "+1", "65537"].map(|it| format!("--field {it}"));
    let delimiters = ["''", "ab", "é", "1", "'\"'"].map(|it| format!("--field 1 -d {it}"));
    let others = [
        "-d ,",
        "--comments=never",
        "--invalid=ignore",
        "--field 1 --invalid=warn",
        "--field 1 --with-input",
        "--header=x",
    ]
    .map(String::from);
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

#[test]
fn the_stats_count_the_words_among_other_text() {
    let shell = Shell::new();
    let stats =
        |flags| shell.run(&format!("printf '1 0\\n11\\n' | tristream gray decode {flags}")).stderr;
    assert!(stats("--field - --stats").starts_with("tristream: 2 cases, 3 words, 7 B in"));
    assert!(stats("--field - --stats=json").contains(r#""words":3"#));
    assert!(!stats("--header --stats=json").contains("words"));
}

#[test]
fn a_line_of_hexadecimal_words_is_not_called_a_heading() {
    let shell = Shell::new();
    let message = |line| {
        shell.run(&format!("echo {line} | tristream gray decode --field - --from hex")).stderr
    };
    assert!(message("time position").contains("--header"));
    assert!(message("ff fe xx").contains("'xx'") && !message("ff fe xx").contains("--header"));
}
