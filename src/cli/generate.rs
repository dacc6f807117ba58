//! The subcommand `gen`.

use super::args;
use super::failure::Failure;
use super::output::Output;
use super::progress::Progress;
use crate::Job;
use crate::workload::{Amount, Recipe, Workload};

const DEFAULT_BYTES: u64 = 1_000_000;

#[derive(clap::Args)]
pub(super) struct Options {
    /// What to write
    workload: Workload,
    /// Stop after the case that reaches this size, such as 500M or 2GiB
    #[arg(long, value_name = "SIZE", value_parser = args::size)]
    bytes: Option<u64>,
    /// Stop after this many cases
    #[arg(long, value_name = "N", value_parser = args::size, conflicts_with = "bytes")]
    cases: Option<u64>,
    /// Where the random choices start
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Choose only calc targets that have an answer
    #[arg(long)]
    reachable: bool,
}

pub(super) fn run(options: &Options) -> Result<(), Failure> {
    let &Options { workload, bytes, cases, seed, reachable } = options;
    if reachable && workload.job() != Job::Calc {
        return Err(Failure::Usage("--reachable is for the calc workloads".into()));
    }
    let amount = match (bytes, cases) {
        (_, Some(_)) if workload == Workload::AncientGiant => {
            return Err(Failure::Usage(
                "ancient-giant is always two cases; give its size with --bytes".into(),
            ));
        }
        (_, Some(cases)) => Amount::Cases(cases),
        (None, None) if workload.is_exhaustive() => Amount::ALL,
        (bytes, None) => Amount::Bytes(bytes.unwrap_or(DEFAULT_BYTES)),
    };
    let output = Output::stdout()?;
    // Into a pipe, the bar is left to the program that reads it. Two would fight over the line.
    let progress = Progress::start(output.is_regular_file(), || bytes);
    let mut writer = progress.wrap().wrap_write(output.writer());
    Recipe { workload, amount, seed, reachable }
        .write(&mut writer)
        .map_err(|error| output.failed(error))
}
