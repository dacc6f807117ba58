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
        ("1 0", "", "expected one word of bin digits, found '1 0'"),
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
