//! `--shard`.

use crate::shell::{Shell, WORKLOADS};

fn shards(job: &str, count: usize) -> String {
    format!("for k in $(seq {count}); do tristream {job} in --shard $k/{count}; done")
}

#[test]
fn the_shards_joined_are_the_whole() {
    let shell = Shell::new();
    let long = [("ancient", "ancient-long"), ("ancient", "ancient-giant")];
    for (job, workload) in WORKLOADS.into_iter().chain(long) {
        for (bytes, count) in [("300K", 1), ("2M", 7), ("40", 60)] {
            shell.ok(&format!("tristream gen {workload} --bytes {bytes} >in"));
            shell.ok(&format!("{} | cmp - <(tristream {job} in)", shards(job, count)));
        }
    }
}

#[test]
fn a_fault_has_its_true_line_and_falls_to_one_shard() {
    let shell = Shell::new();
    for (job, workload, line) in
        [("jg", "jg", 150_000), ("calc", "calc-few", 150_000), ("ancient", "ancient-short", 75_000)]
    {
        shell.ok(&format!("tristream gen {workload} --cases 100K | sed {line}s/^/x/ >in"));
        let whole = shell.run(&format!("tristream {job} in"));
        assert!(whole.stderr.starts_with(&format!("tristream: in:{line}: ")), "{}", whole.stderr);
        assert_eq!(shell.run(&shards(job, 5)).stderr, whole.stderr);
    }
}

#[test]
fn shards_can_share_one_standard_input() {
    let shell = Shell::new();
    shell.ok("tristream gen jg >in; for k in 1 2 3; do tristream jg --shard $k/3; done <in | cmp - <(tristream jg in)");
}

#[test]
#[cfg(target_os = "linux")]
fn a_shard_reads_little_more_than_its_part() {
    let shell = Shell::new();
    for (generate, job) in [
        ("jg", "jg"),
        ("calc", "calc"),
        ("calc --lines", "calc --lines --keep-going"),
        ("ancient --lines", "ancient"),
        ("ancient", "ancient --lines"),
        ("ancient-giant --lines", "ancient"),
    ] {
        shell.ok(&format!("tristream gen {generate} --bytes 20M -o in"));
        // A shell's counts include those of its children that have ended.
        let counts = shell
            .ok(&format!("tristream {job} in --shard 90/100 >out; grep rchar /proc/$$/io; true"));
        let bytes: u64 = counts.trim_start_matches("rchar:").trim().parse().unwrap();
        assert!((200_000..700_000).contains(&bytes), "{job}: {bytes}");
    }
}

#[test]
fn a_shard_needs_one_regular_file_and_a_part_that_exists() {
    let shell = Shell::new();
    shell.fails("true | tristream jg --shard 1/2", 2, "<stdin>: --shard needs a regular file");
    shell.fails("mkfifo p; tristream jg --shard 1/2 p", 2, "p: --shard needs a regular file");
    shell.fails("tristream jg --shard 1/2 data/jg.in{,}", 2, "--shard takes one file");
    for part in ["0/2", "3/2", "1/0", "1"] {
        let outcome = shell.run(&format!("tristream jg data/jg.in --shard {part}"));
        assert!(outcome.status == 2 && outcome.stderr.contains("K from 1 to N"), "{outcome:?}");
    }
}
