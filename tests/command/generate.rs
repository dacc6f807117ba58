//! `gen`.

use crate::shell::Shell;

const WORKLOADS: [(&str, &str); 10] = [
    ("jg", "jg"),
    ("jg-all", "jg"),
    ("ancient-short", "ancient"),
    ("ancient-long", "ancient"),
    ("ancient-giant", "ancient"),
    ("ancient-edges", "ancient"),
    ("calc-few", "calc"),
    ("calc-many", "calc"),
    ("calc-all", "calc"),
    ("calc-edges", "calc"),
];

#[test]
fn every_workload_is_valid_in_both_forms() {
    let shell = Shell::new();
    for ((workload, job), flag) in WORKLOADS.into_iter().flat_map(|it| [(it, ""), (it, "--lines")])
    {
        shell.ok(&format!("tristream gen {workload} --bytes 100K {flag} -o in"));
        let verdict =
            shell.ok(&format!("tristream {job} in {flag} | tristream check {job} in {flag}"));
        assert!(verdict.ends_with("all answers right\n"));
    }
    assert_ne!(shell.ok("tristream gen jg --seed 1"), shell.ok("tristream gen jg --seed 2"));
    assert!(
        shell.ok("tristream gen calc; tristream gen ancient")
            == shell.ok("tristream gen calc-few; tristream gen ancient-short")
    );
}

#[test]
fn threads_do_not_change_the_bytes() {
    let shell = Shell::new();
    for (workload, _) in WORKLOADS {
        let checksum = |threads| {
            shell.ok(&format!("tristream gen {workload} --bytes 20M -j {threads} | cksum"))
        };
        assert_eq!(checksum(1), checksum(64), "{workload}");
    }
}

#[test]
fn cases_can_be_shaped() {
    let shell = Shell::new();
    let lens = shell
        .ok("tristream gen ancient --digits 5..7 --lines | awk '{ print length($2) }' | sort -u");
    assert_eq!(lens, "5\n6\n7\n");
    assert_eq!(
        shell
            .ok("tristream gen ancient-long --digits 1..5M --cases 3 | tristream ancient | wc -l")
            .trim(),
        "3"
    );
    for workload in ["calc-few", "calc-many", "calc-all"] {
        let script =
            format!("tristream gen {workload} --buttons -2 --reachable --cases 300 --lines");
        let cases = shell.ok(&script);
        assert!(cases.lines().all(|case| ["2- ", "-2 "].contains(&&case[..3])
            && case.ends_with(['0', '2', '4', '6', '8'])));
        assert_eq!(cases.lines().count(), 300);
    }
    for misfit in [
        "jg --digits 1..2",
        "ancient-giant --digits 1..2",
        "ancient --digits 3..2",
        "ancient --digits 0..2",
        "ancient --buttons 1",
        "calc-edges --buttons 1",
        "calc --buttons ''",
        "calc --buttons 0+ --reachable",
    ] {
        let outcome = shell.run(&format!("tristream gen {misfit}"));
        assert_eq!((outcome.status, &*outcome.stdout), (2, ""), "{misfit}");
    }
}

#[test]
fn sizes_and_case_counts_are_met() {
    let shell = Shell::new();
    for (size, bytes) in [("2M", 2_000_000), ("2MiB", 2 << 20), ("1500", 1500)] {
        let len = shell.ok(&format!("tristream gen jg --bytes {size}")).len();
        assert!((bytes..bytes + 19).contains(&len), "{size}: {len}");
    }
    for (workload, job) in WORKLOADS.into_iter().filter(|row| row.0 != "ancient-giant") {
        for cases in [0, 1, 234] {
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
    shell.fails(
        "tristream gen jg --reachable",
        2,
        "only the calc workloads have reachable targets",
    );
}

#[test]
fn the_giant_numbers_are_in_both_systems() {
    let letters =
        "tristream gen ancient-giant --bytes 100 --lines --seed $seed | cut -c1 | paste -s -d ' '";
    let orders = Shell::new().ok(&format!("for seed in $(seq 20); do {letters}; done | sort -u"));
    assert_eq!(orders, "a b\nb a\n");
}
