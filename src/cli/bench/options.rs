//! The arguments of `bench`, and the inputs that they ask for.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, io};

use tristream::calc::Budget;
use tristream::{Amount, Generator, Job, Runner, Workload};

use super::timer::Rounds;
use crate::cli::failure::Failure;
use crate::cli::generate::Recipe;
use crate::cli::values;

/// A slow input gets the fewest rounds, and a quick one as many as fit in the time.
const USUAL_ROUNDS: Rounds = Rounds { count: 5..=25, enough: Duration::from_secs(2) };

#[derive(clap::Args)]
#[group(id = "bench")]
pub(in crate::cli) struct Options {
    /// What to measure [default: all that suit the options, but the edges]
    #[arg(value_name = "WORKLOAD", value_parser = values::workload())]
    pub(super) workloads: Vec<Workload>,

    /// Stop each workload after the case that reaches this size; several sizes show growth
    #[arg(long, value_name = "SIZE,...", value_delimiter = ',', value_parser = values::size)]
    #[arg(default_value = "250M", help_heading = "Size")]
    bytes: Vec<u64>,
    /// Stop after this many cases instead
    #[arg(long, value_name = "N,...", value_delimiter = ',', value_parser = values::quantity)]
    #[arg(conflicts_with = "bytes", help_heading = "Size")]
    cases: Vec<u64>,

    /// Measure this file, plain or compressed; WORKLOAD then names its job
    #[arg(long, value_name = "FILE", help_heading = "Cases")]
    #[arg(conflicts_with_all = ["bytes", "cases", "seed", "reachable", "buttons", "digits"])]
    input: Option<PathBuf>,
    #[command(flatten)]
    recipe: Recipe,

    /// Also judge and time this shell command; it can be repeated
    #[arg(long = "command", value_name = "CMD", help_heading = "Your own solution")]
    pub(super) commands: Vec<String>,
    /// How long one run of a command may take
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    #[arg(help_heading = "Your own solution")]
    pub(super) timeout: Duration,
    /// Find the fewest calc keys, and demand them of each command
    #[arg(long, help_heading = "Your own solution")]
    shortest: bool,

    /// How often to run each [default: 5, or up to 25 while 2 seconds last]
    #[arg(long, value_name = "N", value_parser = values::positive, help_heading = "Running")]
    runs: Option<NonZeroUsize>,
    /// The numbers of threads to show [default: 1, and one for each core]
    #[arg(short = 'j', long, value_name = "N,...", value_delimiter = ',')]
    #[arg(value_parser = values::positive, help_heading = "Running")]
    pub(super) threads: Vec<NonZeroUsize>,

    /// Write JSON instead of a table
    #[arg(long, help_heading = "Reporting")]
    pub(super) json: bool,
    /// Also draw the times in this SVG file
    #[arg(long, value_name = "FILE", help_heading = "Reporting")]
    pub(super) plot: Option<PathBuf>,

    /// Act as the supervisor of one run of this script, for another `bench`
    #[arg(long, hide = true)]
    pub(super) supervise: Option<String>,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero()).ok_or("expected a number of seconds above 0")
}

/// Where the cases of one measurement come from.
pub(super) enum CaseSource<'a> {
    Generated(Workload, Generator, Remake),
    File(Job, &'a Path),
}

/// How a user can make a generated input again.
#[derive(Clone)]
pub(super) struct Remake {
    pub seed: u64,
    pub command: String,
}

impl Options {
    /// The inputs to measure: each workload in turn, from its smallest size up.
    pub(super) fn sources(&self) -> Result<Vec<CaseSource<'_>>, Failure> {
        if self.bytes.contains(&0) || self.cases.contains(&0) {
            return Err(Failure::Usage("--bytes and --cases must be at least 1".into()));
        }
        if self.input.is_some() && self.workloads.len() != 1 {
            let refusal = "--input needs the name of one job, as in 'bench jg --input FILE'";
            return Err(Failure::Usage(refusal.into()));
        }
        let mut workloads = self.workloads.clone();
        if workloads.is_empty() {
            workloads.extend(Workload::ALL.iter().filter(|&&workload| {
                !workload.name().ends_with("-edges") && self.sources_of(workload).is_ok()
            }));
        }
        if workloads.is_empty() {
            return Err(Failure::Usage("no workload suits all of these options".into()));
        }
        let mut sources = Vec::new();
        for workload in workloads {
            sources.extend(self.sources_of(workload).map_err(Failure::Usage)?);
        }
        Ok(sources)
    }

    fn sources_of(&self, workload: Workload) -> Result<Vec<CaseSource<'_>>, String> {
        if self.shortest && workload.job() != Job::Calc {
            return Err("--shortest is for calc".into());
        }
        if let Some(path) = &self.input {
            return Ok(vec![CaseSource::File(workload.job(), path)]);
        }
        let is_in_bytes = self.cases.is_empty();
        let mut sizes = if is_in_bytes { self.bytes.clone() } else { self.cases.clone() };
        sizes.sort_unstable();
        sizes.dedup();
        let source = |size| {
            let (amount, flag) = if is_in_bytes {
                (Amount::Bytes(size), "--bytes")
            } else {
                (Amount::Cases(size), "--cases")
            };
            let command = format!("tristream gen {workload} {flag} {size} {}", self.recipe.flags());
            let remake = Remake { seed: self.recipe.seed, command };
            match self.recipe.generator(workload, Some(amount)) {
                Ok(generator) => Ok(CaseSource::Generated(workload, generator, remake)),
                Err(unsuitable) => Err(unsuitable.to_string()),
            }
        };
        sizes.into_iter().map(source).collect()
    }

    pub(super) fn rounds(&self) -> Rounds {
        match self.runs {
            Some(runs) => Rounds { count: runs.get()..=runs.get(), ..USUAL_ROUNDS },
            None => USUAL_ROUNDS,
        }
    }

    /// A runner that answers, or judges, as the options ask.
    pub(super) fn runner(&self, job: Job) -> Runner {
        let runner = Runner::new(job).lines(self.recipe.lines);
        if self.shortest { runner.shortest(Budget::default()) } else { runner }
    }

    /// The arguments that make this program do the same as [`runner`](Self::runner).
    pub(super) fn job_arguments(&self, job: Job) -> Vec<&'static str> {
        let lines = self.recipe.lines.then_some("--lines");
        let shortest = self.shortest.then_some("--shortest");
        [Some(job.name()), lines, shortest].into_iter().flatten().collect()
    }

    /// This program, set to supervise one run of `script`.
    pub(super) fn supervisor(&self, job: Job, script: &str) -> io::Result<Command> {
        let mut command = Command::new(env::current_exe()?);
        command.arg("bench").args(self.job_arguments(job));
        command.arg(format!("--timeout={}", self.timeout.as_secs_f64()));
        command.arg(format!("--supervise={script}"));
        Ok(command)
    }
}
