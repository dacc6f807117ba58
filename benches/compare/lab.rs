//! A scratch folder in which scripts are timed, and the Markdown tables of their times.

use std::num::NonZeroUsize;
use std::os::unix::fs::symlink;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, io};

use tempfile::TempDir;

use crate::bench::timing::{Figure, Rounds, Runs, Sample, take_turns};
use crate::bench::units;

pub const SHORT_CASES: [&str; 3] = ["jg", "calc-few", "ancient-short"];
pub const LONG_CASES: [&str; 2] = ["ancient-long", "ancient-giant"];

const USUAL_ROUNDS: Rounds = Rounds { count: 9..=301, enough: Duration::from_secs(4) };

/// The working folder has `./tristream`, `./line-by-line` and perhaps `./other`.
pub struct Lab {
    _folder: TempDir,
    /// The size of the largest inputs.
    pub bytes: u64,
    rounds: Rounds,
    has_other: bool,
}

/// The runs of a script of ours, and of those that took turns with it.
pub struct Comparison {
    pub ours: Runs,
    pub peers: Vec<Runs>,
    /// The runs of our script with the other build, if there is one and it can run the script.
    other: Option<Runs>,
}

impl Lab {
    pub fn new(bytes: u64, runs: Option<NonZeroUsize>, other: Option<&Path>) -> io::Result<Self> {
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
        env::set_current_dir(&folder)?;
        symlink(env!("CARGO_BIN_EXE_tristream"), "tristream")?;
        symlink(env::current_exe()?, "line-by-line")?;
        if let Some(other) = other {
            symlink(other, "other")?;
        }
        let count = runs.map_or(USUAL_ROUNDS.count, |runs| runs.get()..=runs.get());
        let rounds = Rounds { count, ..USUAL_ROUNDS };
        Ok(Self { _folder: folder, bytes, rounds, has_other: other.is_some() })
    }

    /// Runs a script that makes files. Without the `sync`, the kernel would be writing them out
    /// during the measurements.
    pub fn prepare(&self, script: &str) {
        run(&format!("{script}; sync -f .")).unwrap();
    }

    /// Writes this much of a workload, which may have flags, to the file `in`.
    pub fn generate(&self, workload: &str, bytes: u64) {
        self.prepare(&format!("./tristream gen {workload} --bytes {bytes} >in"));
    }

    /// The seconds of each script after the first, over those of the first.
    pub fn ratios(&self, scripts: &[String]) -> Vec<Figure> {
        let outcomes = take_turns(scripts, &self.rounds, |script, _| run(script));
        let times: Vec<_> = outcomes.into_iter().map(|runs| runs.unwrap().seconds()).collect();
        times[1..].iter().map(|time| time.over(&times[0])).collect()
    }

    pub fn compare(&self, ours: &str, peers: &[&str]) -> Comparison {
        self.compare_after(None, ours, peers)
    }

    /// Like [`compare`](Self::compare), with a script that is run before each of the others and not timed.
    pub fn compare_after(&self, reset: Option<&str>, ours: &str, peers: &[&str]) -> Comparison {
        let reset_and_run = |script: &&str, _| reset.map(run).transpose().and_then(|_| run(script));
        let other = self.with_other_build(ours);
        let scripts = [&[ours], peers, other.as_deref().as_slice()].concat();
        let mut outcomes = take_turns(&scripts, &self.rounds, reset_and_run).into_iter();
        Comparison {
            ours: outcomes.next().unwrap().unwrap(),
            peers: outcomes.by_ref().take(peers.len()).map(Result::unwrap).collect(),
            other: outcomes.next().and_then(Result::ok),
        }
    }

    /// `script` as the other build would run it, if there is one.
    pub fn with_other_build(&self, script: &str) -> Option<String> {
        self.has_other.then(|| script.replace("./tristream", "./other"))
    }

    /// Starts a table of comparisons. `columns` has a name for each peer, and then for each of
    /// the further cells that [`row`](Self::row) will be given.
    pub fn heading(&self, first: &str, columns: &[&str]) {
        let mut names = [&[first, "time", "memory"], columns].concat();
        if self.has_other {
            names.extend(["× the other build", "its memory"]);
        }
        print_heading(&names);
    }

    pub fn row(&self, name: &str, comparison: &Comparison, further: &[String]) {
        let Comparison { ours, peers, other } = comparison;
        let ratio = |base: &Runs| ours.seconds().over(&base.seconds()).show(units::number);
        let memory = |runs: &Runs| units::memory(runs.peak_bytes().unwrap() as f64);
        let mut cells = vec![ours.seconds().show(units::time), memory(ours)];
        cells.extend(peers.iter().map(ratio));
        cells.extend_from_slice(further);
        if self.has_other {
            cells
                .extend(other.as_ref().map_or_else(Default::default, |it| [ratio(it), memory(it)]));
        }
        print_row(name, &cells);
    }
}

/// A shell is started only for a script that needs one.
fn run(script: &str) -> Result<Sample, String> {
    let arguments = if script.contains(['|', '>', ';', '*']) {
        vec!["bash", "-o", "pipefail", "-ec", script]
    } else {
        script.split_whitespace().collect()
    };
    let mut command = Command::new(arguments[0]);
    command.args(&arguments[1..]).stdout(Stdio::null());
    if script.contains("./other") {
        // It may lack a subcommand, which only leaves its cells empty.
        command.stderr(Stdio::null());
    }
    // This makes the standard library use `fork`. With `vfork`, the child's peak memory would
    // start at ours.
    command.gid(rustix::process::getegid().as_raw());
    let started = Instant::now();
    match command.spawn().and_then(|child| Sample::of_child(child, started)) {
        Ok((sample, status)) if status.success() => Ok(sample),
        Ok((_, status)) => Err(format!("{script}: {status}")),
        Err(error) => Err(format!("{script}: {error}")),
    }
}

pub fn print_heading(names: &[&str]) {
    println!("\n| {} |\n|---|{}", names.join(" | "), "--:|".repeat(names.len() - 1));
}

pub fn print_row(name: &str, cells: &[String]) {
    println!("| {name} | {} |", cells.join(" | "));
}

/// The job of a workload, which may have flags.
pub fn job_of(workload: &str) -> &str {
    workload.split(['-', ' ']).next().unwrap()
}

pub fn size_of_file(name: &str) -> f64 {
    fs::metadata(name).unwrap().len() as f64
}
