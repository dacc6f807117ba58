//! A run that lacks memory fails cleanly, and leaves its runner fit for the next.
#![cfg(target_os = "linux")]

use std::num::NonZeroUsize;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tristream::calc::Buttons;
use tristream::{Job, Runner};

/// The only test here, since the limit covers the whole process.
#[test]
#[ignore = "slow"]
fn calc_tries_again_once_there_is_memory() {
    let cases: String = Buttons::sets().skip(1).map(|buttons| format!("{buttons}\n7\n")).collect();
    let mut runner = Runner::new(Job::Calc).threads(NonZeroUsize::MIN);
    let mut run = || runner.run(cases.as_bytes(), std::io::sink()).map_err(|it| it.to_string());

    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let size = status.split_whitespace().skip_while(|&word| word != "VmSize:").nth(1).unwrap();
    let in_use = size.parse::<u64>().unwrap() << 10;
    let before = getrlimit(Resource::As);
    setrlimit(Resource::As, Rlimit { current: Some(in_use + (8 << 20)), ..before }).unwrap();
    let limited = run();
    setrlimit(Resource::As, before).unwrap();

    assert!(limited.unwrap_err().contains("memory"));
    run().unwrap();
}
