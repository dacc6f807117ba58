//! Memory and threads, as Linux reports and limits them.
#![cfg(target_os = "linux")]

use std::io::{self, Read};
use std::process::{Child, Stdio};

use crate::shell::{JOBS, Shell};

const MIB: u64 = 1 << 20;

/// The most memory that a running process has held for data, in bytes. Code is left out, since the tests'
/// build has far more of it than users run. `.ci/release` measures the whole of a release build.
fn peak_memory(child: &Child) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
    let bytes_of = |key: &str| {
        let value = status.lines().find_map(|line| line.strip_prefix(key)).unwrap();
        value.trim_end_matches("kB").trim().parse::<u64>().unwrap() << 10
    };
    bytes_of("VmHWM:") - bytes_of("RssFile:")
}

/// The peak memory of a job once it has written `len` bytes, to a reader that starts late.
/// The reader then closes the pipe, and the job must end with `status`.
fn peak_after(job: &str, workload: &str, len: u64, status: i32) -> u64 {
    let shell = Shell::new();
    let mut generate = shell.tristream(&format!("gen {workload} --bytes 100G"));
    let mut generator = generate.stdout(Stdio::piped()).spawn().unwrap();
    let input = generator.stdout.take().unwrap();
    let mut child = shell
        .tristream(&format!("{job} -j 2"))
        .stdin(input)
        .stderr(Stdio::null())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    std::thread::sleep(std::time::Duration::from_millis(100));
    let mut answers = child.stdout.take().unwrap().take(len);
    assert_eq!(io::copy(&mut answers, &mut io::sink()).unwrap(), len);
    let peak = peak_memory(&child);
    drop(answers);
    assert_eq!(child.wait().unwrap().code(), Some(status), "{job}");
    assert_eq!(generator.wait().unwrap().code(), Some(0), "{workload}");
    peak
}

#[test]
fn memory_is_flat() {
    for (job, workload, len, status) in [
        ("jg", "jg", 100 * MIB, 0),
        ("calc", "calc-few", 100 * MIB, 0),
        ("ancient", "ancient-short", 100 * MIB, 0),
        ("ancient", "ancient-giant", 100 * MIB, 0),
        // Every case is a fault.
        ("jg --keep-going --show-faults all", "calc-few", 5 * MIB, 1),
    ] {
        let peak = peak_after(job, workload, len, status);
        assert!(peak < 16 * MIB, "{job} on {workload}: {peak}");
    }
}

#[test]
#[ignore = "slow"]
fn every_button_set_fits_in_memory() {
    // Over a million cases, which leaves no set out.
    let peak = peak_after("calc", "calc-many", 20 * MIB, 0);
    assert!(peak < 100 * MIB, "{peak}");
}

#[test]
fn endless_junk_is_refused_under_a_memory_cap() {
    let shell = Shell::new();
    for job in JOBS {
        for command in
            ["{} /dev/zero", "check {} /dev/zero /dev/null", "check {} data/{}.in /dev/zero"]
        {
            let script = format!("ulimit -v 2000000; tristream {}", command.replace("{}", job));
            let outcome = shell.run(&script);
            assert!(outcome.status == 1 && outcome.stderr.contains("\\x00"), "{outcome:?}");
        }
    }
}

#[test]
fn a_run_goes_on_with_the_threads_that_start() {
    let shell = Shell::new();
    shell.ok("tristream gen jg --bytes 20M >in; tristream jg in >expected");
    // With stacks of these sizes the cap has room for a few threads, and for none.
    for stack in [400 * MIB, 4000 * MIB] {
        let limits = format!("ulimit -v 2000000; export RUST_MIN_STACK={stack}");
        shell.ok(&format!("{limits}; tristream jg -j 16 in | cmp - expected"));
    }
    shell.ok("ulimit -v 2000000; tristream jg -j 100000 in | cmp - expected");
}

fn finishes_under_a_memory_cap(job: &str, workload: &str) {
    Shell::new().ok(&format!(
        "tristream gen {workload} --bytes 10M >in
         ulimit -v 1000000; tristream {job} -j 32 in | tristream check {job} -j 256 in"
    ));
}

#[test]
fn any_number_of_threads_finishes_under_a_memory_cap() {
    for (job, workload) in [("jg", "jg"), ("calc", "calc-few"), ("ancient", "ancient-giant")] {
        finishes_under_a_memory_cap(job, workload);
    }
}

#[test]
#[ignore = "slow"]
fn any_number_of_threads_finishes_every_button_set_under_a_memory_cap() {
    finishes_under_a_memory_cap("calc", "calc-many");
}

/// An archive of so many frames, each with this text, and a seek table.
fn seekable_zstd(text: &str, frames: u32) -> Vec<u8> {
    let frame = zstd::bulk::compress(text.as_bytes(), 1).unwrap();
    let entries = [frame.len() as u32, text.len() as u32].repeat(frames as usize);
    let table = [&[0x184D_2A5E, 8 * frames + 9], &entries[..], &[frames]].concat();
    let table = Vec::from_iter(table.into_iter().flat_map(u32::to_le_bytes));
    [&frame.repeat(frames as usize)[..], &table, b"\0\xB1\xEA\x92\x8F"].concat()
}

#[test]
#[ignore = "slow"]
fn a_lack_of_memory_is_named() {
    let shell = Shell::new();
    shell.ok(
        "tristream gen calc-many --bytes 2M >many; tristream gen ancient-giant --bytes 20M >giant
         seq 400 >words; for _ in {1..9}; do seq -s ' ' 120; done >rows",
    );
    shell.write("large-frames.zst", seekable_zstd(&"b 101\n".repeat(350_000), 4));
    shell.fails("ulimit -v 64000; tristream calc many", 2, "many: not enough memory");
    // From where the program can be loaded at all.
    let loads = |cap: &u32| {
        shell.run(&format!("ulimit -v {cap}; tristream --version || exit 1")).status == 0
    };
    for cap in (10_000..100_000).step_by(1500).filter(loads).skip(1).take(14) {
        for arguments in [
            "ancient giant",
            "ancient large-frames.zst",
            "calc many",
            "calc -e '2s 42'",
            "gen calc-many --reachable",
            "gen jg --bytes 100K -o out.gz --level 12",
            "check jg data/jg.in data/jg.out",
            "gray encode --from dec --to bin --width 65535 words",
            "gray encode --from dec --to bin --width 65535 --field - rows",
        ] {
            let outcome = shell.run(&format!("ulimit -v {cap}; tristream {arguments} >/dev/null"));
            assert!(
                outcome.status == 0 || outcome.status == 2 && outcome.stderr.contains(" memory"),
                "{cap}, {arguments}: {outcome:?}"
            );
        }
    }
}

#[test]
fn a_small_input_needs_little_address_space() {
    let shell = Shell::new();
    for flag in ["", "--shortest"] {
        let answers =
            shell.ok(&format!("ulimit -v 64000; tristream calc -j 2 {flag} data/calc.in"));
        assert_eq!(answers.lines().count(), 3);
    }
}

/// Linux before 6.4 tells the page size only through `/proc` or the C library.
#[test]
fn many_button_sets_need_no_proc() {
    let without_proc = |command| {
        let strace = "strace -f -o trace -e trace=prctl -e inject=prctl:error=EINVAL";
        format!("unshare --mount bash -ec 'mount -t tmpfs none /proc; {strace} {command}'")
    };
    let Some(shell) = Shell::that_can(&without_proc("true")) else { return };
    shell.ok("tristream gen calc-many --cases 400 >in");
    assert_eq!(shell.ok(&without_proc("tristream calc in")), shell.ok("tristream calc in"));
}
