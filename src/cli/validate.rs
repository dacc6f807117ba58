//! The subcommand `validate`.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use tristream::{Input, Job, Runner};

use super::failure::{Failure, count};
use super::input;
use super::output::print_verdict;
use super::values::{self, Caller, Protocol};

#[derive(clap::Args)]
pub(super) struct Options {
    /// The problem
    #[arg(value_parser = values::job())]
    job: Job,
    /// Files of cases, each with a verdict of its own [default: standard input]
    #[arg(value_name = "INPUT", default_value = "-", hide_default_value = true)]
    inputs: Vec<PathBuf>,
    /// Threads to use [default: one for each core]
    #[arg(short = 'j', long, value_name = "N", value_parser = values::positive)]
    threads: Option<NonZeroUsize>,
    #[command(flatten)]
    caller: Caller,
    /// Ignored, as are --testCaseFileName, --testMarkupFileName and --testOverviewLogFileName
    #[arg(long = "testCase", value_name = "VALUE", help_heading = "Contest systems")]
    #[arg(aliases = ["testCaseFileName", "testMarkupFileName", "testOverviewLogFileName"])]
    #[arg(requires = "protocol", allow_hyphen_values = true)]
    test_case: Vec<OsString>,
}

/// Returns the exit status, which is the worst of the inputs'.
pub(super) fn run(options: &Options) -> u8 {
    if options.caller.protocol.is_some() && options.inputs.len() > 1 {
        return status(Err(Failure::Usage("--protocol takes one INPUT".into())), options);
    }
    let statuses = options.inputs.iter().map(|path| status(validate(path, options), options));
    statuses.max().unwrap_or(0)
}

/// Reports a failure, and returns the status that the caller expects for `result`.
fn status(result: Result<(), Failure>, options: &Options) -> u8 {
    let is_invalid = matches!(result, Err(Failure::Content(_)));
    match (result.map_err(Failure::report), options.caller.protocol) {
        (Ok(()), Some(Protocol::Kattis)) => values::KATTIS_ACCEPTED,
        (Ok(()), _) => 0,
        (Err(_), Some(Protocol::Kattis)) if is_invalid => values::KATTIS_REJECTED,
        (Err(_), Some(Protocol::Testlib)) => values::TESTLIB_FAILURE,
        (Err(status), _) => status,
    }
}

fn validate(path: &Path, options: &Options) -> Result<(), Failure> {
    let name = input::name(path);
    let mut runner = values::configure(Runner::new(options.job), options.threads)?;
    // A solution gets these very bytes, so they are not decompressed.
    let cases = Input::file(input::open_file(path)?).map_err(input::unreadable(path))?;
    let summary = runner.validate(cases).map_err(|error| Failure::of_run(error, &name, &name))?;
    if options.caller.protocol.is_some() {
        return Ok(());
    }
    let place = if options.inputs.len() > 1 { format!("{name}: ") } else { String::new() };
    print_verdict(format_args!("{place}{}, all valid", count(summary.cases, "case")))
}
