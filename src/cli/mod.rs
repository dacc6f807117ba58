//! The command: arguments, files, messages and progress. It is not part of the library's API.

mod args;
mod bench;
mod check;
mod convert;
mod descriptor;
mod failure;
mod generate;
mod input;
mod manual;
mod output;
mod progress;
mod replace;
mod stats;
mod trace;

use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use clap::Parser;

use self::args::Command;
use self::failure::Failure;
use crate::{Job, Runner};

/// Runs the command on the process's arguments.
pub fn main() -> ExitCode {
    run().map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}

fn run() -> Result<(), Failure> {
    let command = match Command::try_parse() {
        Ok(command) => command,
        Err(usage) if usage.use_stderr() => return Err(Failure::Arguments(usage)),
        Err(help) => return help.print().map_err(output::stdout_failed),
    };
    // A file size limit then gives a write error that names the file.
    ignore_signal(signal_hook::consts::SIGXFSZ);
    match command {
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
        Command::Gen(options) => generate::run(&options),
        Command::Check(options) => check::run(&options),
        Command::Trace(options) => trace::run(&options),
        Command::Bench(options) => bench::run(&options),
        Command::Completions { shell } => manual::completions(shell),
        Command::Man => manual::page(),
    }
}

fn ignore_signal(signal: std::ffi::c_int) {
    // It fails only for signals that cannot be caught.
    let _ = signal_hook::flag::register(signal, Arc::new(AtomicBool::new(false)));
}
