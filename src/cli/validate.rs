//! The subcommand `validate`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use tristream::{Input, Job, Runner};

use super::failure::{Failure, count};
use super::output::print;
use super::protocol::{self, KATTIS_ACCEPTED, KATTIS_REJECTED, Protocol, TESTLIB_FAILURE};
use super::{input, values};

#[derive(clap::Args)]
pub(super) struct Options {
    /// The problem
    #[arg(value_parser = values::job())]
    job: Job,
    /// The cases [default: standard input]
    #[arg(default_value = "-", hide_default_value = true, value_hint = clap::ValueHint::FilePath)]
    input: PathBuf,
    /// Threads to use [default: one for each core]
    #[arg(short = 'j', long, value_name = "N", value_parser = values::positive)]
    threads: Option<NonZeroUsize>,
    #[command(flatten)]
    caller: protocol::Options,
}

/// Returns the exit status.
pub(super) fn run(options: &Options) -> u8 {
    let result = validate(options);
    let is_invalid = matches!(result, Err(Failure::Content(_)));
    match (result.map_err(Failure::report), options.caller.protocol) {
        (Ok(()), Some(Protocol::Kattis)) => KATTIS_ACCEPTED,
        (Ok(()), _) => 0,
        (Err(_), Some(Protocol::Kattis)) if is_invalid => KATTIS_REJECTED,
        (Err(_), Some(Protocol::Testlib)) => TESTLIB_FAILURE,
        (Err(status), _) => status,
    }
}

fn validate(options: &Options) -> Result<(), Failure> {
    let name = input::name(&options.input);
    let mut runner = values::configure(Runner::new(options.job), options.threads)?;
    // A solution gets these very bytes, so they are not decompressed.
    let cases = Input::file(input::open_file(&options.input)?);
    let cases = cases.map_err(input::unreadable(&options.input))?;
    let summary = runner.validate(cases).map_err(|error| Failure::of_run(error, &name, &name))?;
    if options.caller.protocol.is_some() {
        return Ok(());
    }
    print(format!("{}, all valid\n", count(summary.cases, "case")))
        .or_else(Failure::unless_closed_pipe)
}
