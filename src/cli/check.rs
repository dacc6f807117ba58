//! The subcommand `check`.

use std::path::PathBuf;

use super::descriptor::Blocking;
use super::failure::{Failure, count};
use super::input::{Input, dash};
use super::output::print;
use super::progress::Progress;
use crate::judge::{self, Rejection};
use crate::stream::decode;

#[derive(clap::Args)]
pub(super) struct Options {
    /// The problem
    job: Problem,
    /// The cases
    input: PathBuf,
    /// The answers [default: standard input]
    #[arg(default_value = "-", hide_default_value = true)]
    output: PathBuf,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Problem {
    Jg,
    Calc,
    Ancient,
}

pub(super) fn run(options: &Options) -> Result<(), Failure> {
    if options.input == dash() && options.output == dash() {
        return Err(Failure::Usage("INPUT and OUTPUT cannot both be standard input".into()));
    }
    let (input, answers) = (Input::open(&options.input)?, Input::open(&options.output)?);
    // Answers from a pipe come from a program that may have a bar of its own.
    let progress = Progress::start(answers.len().is_some(), || input.len());
    let mut cases = decode(progress.wrap().wrap_read(Blocking(&input.file)));
    let verdict = match options.job {
        Problem::Jg => judge::jg(&mut cases, answers.text()),
        Problem::Calc => judge::calc(&mut cases, answers.text()),
        Problem::Ancient => judge::ancient(&mut cases, answers.text()),
    };
    drop(progress);

    let cases = verdict.map_err(|rejection| match rejection {
        Rejection::Wrong { case, line, reason } => Failure::Content(format!(
            "{}:{line}: wrong answer to case {case}: {reason}",
            input.name
        )),
        Rejection::Extra { cases } => Failure::Content(format!(
            "{}: more answers than the input's {}",
            answers.name,
            count(cases, "case")
        )),
        Rejection::Malformed(fault) => Failure::malformed(&input.name, &fault),
        Rejection::ReadInput(error) => input.failed(error),
        Rejection::ReadAnswers(error) => answers.failed(error),
    })?;
    print(format!("{}, all answers right\n", count(cases, "case")))
}
