//! `calc --shortest`.

use crate::shell::Shell;

#[test]
fn the_answers_are_valid_no_longer_and_the_same_on_any_threads() {
    let shell = Shell::new();
    shell.ok("tristream gen calc-many --cases 60 >in; printf '1-\\n89\\n' >>in");
    let shortest = shell.ok("tristream calc --shortest -j 1 in | tee out");
    assert_eq!(shell.ok("tristream check calc in out"), "61 cases, all answers right\n");
    assert_eq!(shell.ok("tristream calc --shortest -j 4 in"), shortest);
    assert_eq!(shell.ok("tristream calc --shortest in in"), shortest.repeat(2));

    let keys = |line: &str| line.split(' ').count();
    let default = shell.ok("tristream calc in");
    assert!(shortest.lines().zip(default.lines()).all(|(new, old)| keys(new) <= keys(old)));
    assert_eq!(shortest.lines().last().map(keys), Some(9));
}

#[test]
fn unproved_answers_are_counted_and_still_valid() {
    let shell = Shell::new();
    shell.write("in", "1-\n1\n1-\n567\n1-\n678\n");
    let message = "2 answers valid but not proved shortest; a larger --budget may prove more";
    shell.fails("tristream calc --shortest --budget 1000 in >out", 0, message);
    assert_eq!(shell.ok("tristream check calc in out"), "3 cases, all answers right\n");
}
