//! Presses Tab in real shells.

use crate::shell::Shell;

/// What is typed before the Tab, and the word that it completes to.
const FILES: [(&str, &str); 10] = [
    ("check jg ca", "cases.in"),
    ("check --lines calc cases.in an", "answers here"),
    ("jg cases.in an", "answers here"),
    (r"jg answers\ h", "answers here"),
    ("jg -o an", "answers here"),
    ("jg --stats t", "told"),
    ("gray decode --header t", "told"),
    ("jg fo", "folder/"),
    ("jg --output-dir fo", "folder/"),
    ("calc folder/", "folder/inner"),
];
const WORDS: [(&str, &str); 11] = [
    ("bench --csv --warm", "--warmup"),
    ("ch", "check"),
    ("jg --keep", "--keep-going"),
    ("gray decode --header --keep", "--keep-going"),
    ("jg cases.in --keep", "--keep-going"),
    ("jg --progress al", "always"),
    ("jg --progress=al", "--progress=always"),
    ("jg --stats=j", "--stats=json"),
    ("jg --output=to", "--output=told"),
    ("check jg --protocol=k", "--protocol=kattis"),
    ("gray decode --from=h", "--from=hex"),
];

fn shell_with(probe: &str) -> Option<Shell> {
    let shell = Shell::that_can(probe)?;
    shell.ok("mkdir folder; touch cases.in 'answers here' told folder/inner");
    Some(shell)
}

#[test]
fn bash_completes_each_argument() {
    let Some(shell) = shell_with("setsid -w bash --norc -ic 'bind -l'") else { return };
    let positional = [
        ("check ca", "calc"),
        ("bench --json calc-f", "calc-few"),
        ("bench jg calc-f", "calc-few"),
    ];
    for (typed, word) in FILES.into_iter().chain(WORDS).chain(positional) {
        // The function takes the command's place, and prints its last argument.
        let setup = r#"source <(tristream completions bash); tristream() { echo "${@: -1}"; }"#;
        shell.write("keys", format!("{setup}\ntristream {typed}\t\n"));
        let printed = shell.ok("INPUTRC=/dev/null setsid -w bash --norc -i <keys 2>/dev/null");
        assert_eq!(printed.trim_end(), word, "{typed}");
    }
}

#[test]
fn bash_offers_every_value_right_after_an_equals_sign() {
    let Some(shell) = shell_with("setsid -w bash --norc -ic 'bind -l'") else { return };
    for (flag, values) in [("--progress", "always auto never"), ("--stats", "json text")] {
        // Escape and `*` insert all that is offered.
        let setup = r#"source <(tristream completions bash); tristream() { echo "$@"; }"#;
        shell.write("keys", format!("{setup}\ntristream jg {flag}=\x1b*\n"));
        let printed = shell.ok("INPUTRC=/dev/null setsid -w bash --norc -i <keys 2>/dev/null");
        assert_eq!(printed.trim_end(), format!("jg {flag}={values}"));
    }
}

#[test]
fn fish_completes_each_argument() {
    let Some(shell) = shell_with("fish --version") else { return };
    for (typed, word) in FILES.into_iter().chain(WORDS) {
        shell.write(
            "keys",
            format!("tristream completions fish | source; complete -C 'tristream {typed}'"),
        );
        let offers = shell.ok("fish --no-config keys | cut -f1");
        assert_eq!(offers.lines().next(), Some(word), "{typed}");
    }
}

#[test]
fn zsh_completes_each_argument() {
    let Some(shell) = shell_with("zsh -fc 'zmodload zsh/zpty'") else { return };
    let cases = FILES.into_iter().chain(WORDS);
    let keys: String = cases.clone().map(|(typed, _)| format!("tristream {typed}\t\n")).collect();
    shell.write("keys", keys + "exit\n");
    shell.write(
        ".zshrc",
        r#"fpath=(~ $fpath); autoload compinit; compinit -u -D; unsetopt auto_remove_slash
           tristream() { echo $@[-1] >>words }; PS1=ready"#,
    );
    // Keys that arrive while a command runs would miss the line editor, so each waits for a prompt.
    shell.ok(r#"tristream completions zsh >_tristream; ZDOTDIR=~ timeout 60 zsh -fc '
        zmodload zsh/zpty; zpty z zsh -d
        while IFS= read -r line; do zpty -r z screen "*ready*"; zpty -w z $line; done <keys
        zpty -r z >/dev/null'"#);
    assert_eq!(
        shell.read("words").lines().collect::<Vec<_>>(),
        cases.map(|it| it.1).collect::<Vec<_>>()
    );
}
