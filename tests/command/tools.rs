//! `trace`, and what describes the command.

use crate::shell::Shell;

const SUBCOMMANDS: [&str; 11] = [
    "jg",
    "calc",
    "ancient",
    "gray",
    "gen",
    "check",
    "validate",
    "trace",
    "bench",
    "completions",
    "man",
];

#[test]
fn trace_shows_the_screen_after_each_key() {
    let shell = Shell::new();
    let table = shell.ok("tristream trace 9 - 4 s ms 9 4 - mr -");
    let screens: Vec<_> = table.lines().filter_map(|row| row.split(' ').next_back()).collect();
    assert_eq!(screens.join(" "), "screen 9 9 4 -7 -7 9 94 94 -7 101");
    assert_eq!(shell.ok("tristream trace -- '- 5 n'"), shell.ok("tristream trace - 5 n"));
    assert_eq!(shell.ok("tail -1 data/calc.out | tristream trace"), table);
    assert_eq!(shell.ok("tristream calc data/calc.in | tristream trace").matches("key").count(), 3);
}

#[test]
fn trace_names_a_key_that_cannot_be_pressed() {
    let shell = Shell::new();
    let table =
        shell.fails("tristream trace --buttons -1 1 2", 1, "key 2: the button '2' is broken");
    assert_eq!(table.lines().count(), 2);
    shell.fails("tristream trace 9 s s s s", 1, "key 5: the screen overflows its 8 digits");
    for keys in ["impossible 1 2", "impossible impossible"] {
        let table = shell.fails(
            &format!("tristream trace {keys}"),
            1,
            "key 1: 'impossible' must be alone on its line",
        );
        assert_eq!(table, "");
    }
}

#[test]
fn help_the_manual_and_completions_cover_every_subcommand() {
    let shell = Shell::new();
    let (page, completions) = (shell.ok("tristream man"), shell.ok("tristream completions bash"));
    for name in SUBCOMMANDS {
        let help = shell.ok(&format!("tristream {name} --help"));
        assert!(help.contains("\nFormat:\n") && help.contains("\nExample:\n"), "{name}");
        assert!(page.contains(&format!("TRISTREAM {}", name.to_uppercase())), "{name}");
        assert!(completions.contains(&format!("tristream,{name})")), "{name}");
    }
    assert!(page.split_once("TRISTREAM GRAY DECODE").unwrap().1.contains(r"\-\-from"));
}

/// A doc comment on a shared struct of flags would take the place of these lines.
#[test]
fn each_subcommand_describes_itself_as_the_list_does() {
    let shell = Shell::new();
    let list = shell.ok("tristream --help");
    for name in SUBCOMMANDS {
        let listed = list.lines().find_map(|line| line.strip_prefix(&format!("  {name} ")));
        let help = shell.ok(&format!("tristream {name} --help"));
        assert_eq!(help.lines().next(), listed.map(str::trim), "{name}");
    }
}

#[test]
fn wrong_usage_gives_status_2() {
    let shell = Shell::new();
    for arguments in [
        "",
        "sort",
        "jg --compact",
        "jg -j 0",
        "calc --budget 9",
        "gen jg --bytes x",
        "gen jg --cases 1B",
        "calc --shortest --budget 4b",
        "check jg --shortest data/jg.in",
    ] {
        let outcome = shell.run(&format!("tristream {arguments}"));
        assert_eq!((outcome.status, &*outcome.stdout), (2, ""), "{arguments}");
    }
}
