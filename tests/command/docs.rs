//! Runs the examples in the docs and the help.
//!
//! An example is a line that starts with `$ `, and then what it prints, up to a blank line or the
//! end of the code block. `...` there stands for the rest of the line, and alone for all the rest.

use std::fs;

use crate::shell::{Shell, project};

/// The commands in `text`, each with the lines that follow it.
fn examples(text: &str) -> Vec<(&str, Vec<&str>)> {
    let mut lines = text.lines().map(str::trim).peekable();
    let mut examples = Vec::new();
    while let Some(command) = lines.find_map(|line| line.strip_prefix("$ ")) {
        let is_output =
            |line: &&str| !(line.is_empty() || *line == "```" || line.starts_with("$ "));
        examples.push((command, std::iter::from_fn(|| lines.next_if(is_output)).collect()));
    }
    examples
}

fn matches(expected: &[&str], printed: &[&str]) -> bool {
    match (expected, printed) {
        ([], []) | (["..."], _) => true,
        ([pattern, expected @ ..], [line, printed @ ..]) => {
            pattern.strip_suffix("...").map_or(line == pattern, |start| line.starts_with(start))
                && matches(expected, printed)
        }
        _ => false,
    }
}

#[test]
fn every_example_prints_what_it_shows() {
    let pages =
        ["docs", "src/cli/help"].map(|folder| fs::read_dir(project().join(folder)).unwrap());
    let pages = pages.into_iter().flatten().map(|entry| entry.unwrap().path());
    let mut count = 0;
    for page in pages.chain([project().join("README.md")]) {
        let (shell, text) = (Shell::new(), fs::read_to_string(&page).unwrap());
        for (command, expected) in examples(&text) {
            let outcome = shell.run(&format!("exec 2>&1; {command}"));
            let printed: Vec<_> = outcome.stdout.lines().map(str::trim).collect();
            assert!(matches(&expected, &printed), "{page:?}: {command}\n{}", outcome.stdout);
            let shows_failure = expected.iter().any(|line| line.starts_with("tristream: "));
            assert!(outcome.status == 0 || shows_failure, "{page:?}: {command}");
            count += 1;
        }
    }
    assert!(count >= 20, "{count}");
}
