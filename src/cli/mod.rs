//! Arguments, files, messages and progress. This is the only code that knows a terminal.

mod args;
mod bench;
mod check;
mod compression;
mod convert;
mod destination;
mod failure;
mod generate;
mod gray;
mod input;
mod manual;
mod output;
mod output_dir;
mod platform;
mod progress;
mod protocol;
mod stats;
mod trace;
mod validate;
mod values;
mod watch;

use std::process::ExitCode;

use clap::Parser;
use tristream::{Job, Runner};

use self::args::Command;
use self::failure::{Failure, status_of};

/// Runs the command on the process's arguments.
pub fn main() -> ExitCode {
    let command = match Command::try_parse_from(args::own_arguments()) {
        Ok(command) => command,
        Err(usage) if usage.use_stderr() => {
            return args::usage_status(Failure::Arguments(usage).report()).into();
        }
        Err(help) => return status_of(help.print().map_err(output::stdout_failed)).into(),
    };
    platform::prepare_process();
    let status = match command {
        Command::Jg(options) => convert::run(Runner::new(Job::Jg), &options),
        Command::Calc { options, shortest: false, .. } => {
            convert::run(Runner::new(Job::Calc), &options)
        }
        Command::Calc { options, budget, .. } => {
            convert::run(Runner::new(Job::Calc).shortest(budget.unwrap_or_default()), &options)
        }
        Command::Ancient { options, compact } => {
            convert::run(Runner::new(Job::Ancient).compact(compact), &options)
        }
        Command::Gray(direction) => gray::run(&direction),
        Command::Check(options) => check::run(&options),
        Command::Validate(options) => validate::run(&options),
        Command::Gen(options) => status_of(generate::run(&options)),
        Command::Trace(options) => status_of(trace::run(&options)),
        Command::Bench(options) => status_of(bench::run(&options)),
        Command::Completions { shell } => status_of(manual::completions(shell)),
        Command::Man => status_of(manual::page()),
    };
    status.into()
}
