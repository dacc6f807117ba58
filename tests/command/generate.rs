//! `gen`.

use crate::shell::Shell;

/// Each workload, its job, and the `cksum` of its first 300 kB with seed 7.
const WORKLOADS: [(&str, &str, &str); 8] = [
    ("jg", "jg", "3909540050 300012"),
    ("jg-all", "jg", "1642010984 300012"),
    ("ancient-short", "ancient", "4093379833 300015"),
    ("ancient-long", "ancient", "765433171 303402"),
    ("ancient-giant", "ancient", "1198275677 300008"),
    ("calc-few", "calc", "3284517623 300008"),
    ("calc-many", "calc", "1701355342 300003"),
    ("calc-all", "calc", "1910550855 300004"),
];

#[test]
fn a_seed_always_gives_the_same_valid_bytes() {
    let shell = Shell::new();
    for (workload, job, checksum) in WORKLOADS {
        shell.ok(&format!("tristream gen {workload} --bytes 300K --seed 7 >in"));
        assert_eq!(shell.ok("cksum <in").trim(), checksum, "{workload}");
        let verdict = shell.ok(&format!("tristream {job} in | tristream check {job} in"));
        assert!(verdict.ends_with("all answers right\n"));
    }
    assert_ne!(shell.ok("tristream gen jg --seed 1"), shell.ok("tristream gen jg --seed 2"));
}

#[test]
fn sizes_and_case_counts_are_met() {
    let shell = Shell::new();
    for (size, bytes) in [("2M", 2_000_000), ("2MiB", 2 << 20), ("1500", 1500)] {
        let len = shell.ok(&format!("tristream gen jg --bytes {size}")).len();
        assert!((bytes..bytes + 19).contains(&len), "{size}: {len}");
    }
    for (workload, job, _) in WORKLOADS.into_iter().filter(|row| row.0 != "ancient-giant") {
        for cases in [0, 1, 1234] {
            let script = format!("tristream gen {workload} --cases {cases} | tristream {job}");
            assert_eq!(shell.ok(&script).lines().count(), cases, "{workload}");
        }
    }
}

#[test]
fn jg_all_has_every_word_and_instruction() {
    let answers = Shell::new().ok("tristream gen jg-all | tristream jg");
    assert_eq!(answers.lines().count(), 65_536 + 4836);
    assert_eq!(answers.matches("Error!").count(), 65_536 - 4836);
}

#[test]
fn reachable_targets_all_have_an_answer() {
    let shell = Shell::new();
    for workload in ["calc-few", "calc-many", "calc-all"] {
        let answers = |flag| {
            shell.ok(&format!("tristream gen {workload} --cases 3000 {flag} | tristream calc"))
        };
        assert!(answers("").contains("impossible"), "{workload}");
        assert!(!answers("--reachable").contains("impossible"), "{workload}");
    }
    shell.fails("tristream gen jg --reachable", 2, "--reachable is for the calc workloads");
}
