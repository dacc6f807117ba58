//! Times the command beside `cat` and a line-by-line solution. It prints the tables of
//! `docs/performance.md`, and draws the chart there.

mod baseline;
mod chart;

use std::os::unix::fs::symlink;
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, fs, io};

const CHART: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/performance.svg");

const WORKLOADS: [&str; 7] =
    ["ancient-long", "ancient-giant", "ancient-short", "jg", "calc-few", "calc-many", "calc-all"];

const ROUNDS: usize = 15;
/// For runs that take many seconds.
const FEW_ROUNDS: usize = 3;
/// For runs that take a millisecond.
const MANY_ROUNDS: usize = 501;

fn main() -> io::Result<()> {
    if let [_, mode, job, path] = &env::args().collect::<Vec<_>>()[..]
        && mode == "--job"
    {
        return baseline::run(job, path);
    }
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
    env::set_current_dir(&folder)?;
    symlink(env!("CARGO_BIN_EXE_tristream"), "tristream")?;
    symlink(env::current_exe()?, "baseline")?;
    fs::write(CHART, chart::draw(&workloads()))?;
    situations();
    Ok(())
}

/// Prints a row for each workload, and returns the speeds.
fn workloads() -> Vec<(&'static str, [f64; 3])> {
    println!("| workload | `cat` | tristream | × `cat` | line by line | × tristream |");
    println!("|---|--:|--:|--:|--:|--:|");
    let row = |workload: &'static str| {
        let job = workload.split('-').next().unwrap();
        let (ours, plain) = (format!("./tristream {job} in"), format!("./baseline --job {job} in"));
        run(&format!(
            "./tristream gen {workload} --bytes 3M >in; {ours} >out; {plain} | cmp - out"
        ));

        generate(&format!("{workload} --bytes 1G"));
        let [cat, ours] = medians(["cat in", &ours], ROUNDS);
        let [plain] = medians([&plain], FEW_ROUNDS);
        let (to_cat, to_ours) = (ours / cat, plain / ours);
        let [cat_ms, ours_ms, plain_ms] = [cat, ours, plain].map(milliseconds);
        println!(
            "| `{workload}` | {cat_ms} | {ours_ms} | {to_cat:.2} | {plain_ms} | {to_ours:.1} |"
        );
        let gigabytes = fs::metadata("in").unwrap().len() as f64 / 1e9;
        (workload, [cat, ours, plain].map(|seconds| gigabytes / seconds))
    };
    WORKLOADS.map(row).into()
}

fn situations() {
    println!("\n| run | time | beside | time | ratio |\n|---|--:|---|--:|--:|");
    generate("jg --cases 50K");
    compare("`jg`, 50,000 cases", "./tristream jg in", "`cat`", "cat in", MANY_ROUNDS);
    generate("calc-many --cases 10 --reachable");
    compare("`calc`, 10 cases", "./tristream calc in", "`cat`", "cat in", MANY_ROUNDS);

    for (workload, job, flag) in [
        ("jg", "jg", ""),
        ("ancient-short", "ancient", "--compact"),
        ("ancient-long", "ancient", "--compact"),
        ("calc-few", "calc", ""),
    ] {
        generate(&format!("{workload} --bytes 1G"));
        let row = |what: &str, script: &str, other: &str, other_script: &str| {
            compare(&format!("`{workload}`, {what}"), script, other, other_script, ROUNDS);
        };
        let (ours, piped) = (format!("./tristream {job} in"), format!("./tristream {job} {flag}"));
        row(
            "between pipes",
            &format!("cat in | {piped} | cat"),
            "`cat` there",
            "cat in | cat | cat",
        );
        row("two threads", &format!("{ours} -j 2"), "one thread", &format!("{ours} -j 1"));
        run(r#"awk '{ print $0 "\r" }' in >crlf; sync"#);
        row("CRLF", &format!("./tristream {job} crlf"), "LF", &ours);
        row("to a file", &format!("{piped} in >out; rm out"), "`cp`", "cp in out; rm out");
        row("`gen`", &format!("./tristream gen {workload} --bytes 1G"), "`cat`", "cat in");
    }
}

fn compare(name: &str, script: &str, other: &str, other_script: &str, rounds: usize) {
    let times = medians([script, other_script], rounds);
    let [time, other_time] = times.map(milliseconds);
    println!("| {name} | {time} | {other} | {other_time} | {:.2} |", times[0] / times[1]);
}

fn milliseconds(seconds: f64) -> String {
    format!("{:.*} ms", if seconds < 0.01 { 2 } else { 0 }, seconds * 1e3)
}

/// Without the `sync`, the kernel would be writing the file out during the measurements.
fn generate(arguments: &str) {
    run(&format!("rm -f in crlf out; ./tristream gen {arguments} >in; sync"));
}

/// The median seconds that each script takes, when they are run in turn.
fn medians<const N: usize>(scripts: [&str; N], rounds: usize) -> [f64; N] {
    let mut times: Vec<_> = (0..rounds).map(|_| scripts.map(run)).collect();
    std::array::from_fn(|script| {
        times.sort_by(|a, b| a[script].total_cmp(&b[script]));
        times[rounds / 2][script]
    })
}

/// Returns the seconds that it took. A shell is started only for a script that needs one.
fn run(script: &str) -> f64 {
    let words = if script.contains(['|', '>', ';']) {
        vec!["sh", "-ec", script]
    } else {
        script.split_whitespace().collect()
    };
    let mut command = Command::new(words[0]);
    command.args(&words[1..]);
    let started = Instant::now();
    assert!(command.stdout(Stdio::null()).status().unwrap().success(), "{script}");
    started.elapsed().as_secs_f64()
}
