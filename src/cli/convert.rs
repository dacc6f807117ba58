//! The subcommands `jg`, `calc` and `ancient`.

use std::io::{self, IsTerminal};
use std::num::{NonZeroU64, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::time::Instant;

use super::descriptor::{Blocking, is_readable};
use super::failure::{Failure, count, describe, warn};
use super::input::{Input, dash};
use super::output::Output;
use super::progress::Progress;
use super::{args, stats};
use crate::stream::{Shard, Source};
use crate::{Error, Fault, Runner, Summary};

#[derive(clap::Args)]
pub(super) struct Options {
    /// Inputs, each answered on its own; - is standard input
    #[arg(value_name = "FILE", default_value = "-", hide_default_value = true)]
    files: Vec<PathBuf>,
    /// Write here; a regular file is replaced only when the run has finished
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Threads to use [default: one for each core]
    #[arg(short = 'j', long, value_name = "N", value_parser = threads)]
    threads: Option<NonZeroUsize>,
    /// Answer a malformed case with the line "invalid", and go on
    #[arg(long)]
    keep_going: bool,
    /// Report cases, bytes, time and throughput on standard error
    #[arg(long, value_name = "FORMAT", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "text")]
    stats: Option<stats::Format>,
    /// Answer only the K-th of N parts of one file; the N outputs, joined, are the whole
    #[arg(long, value_name = "K/N", value_parser = shard)]
    shard: Option<Shard>,
}

fn threads(text: &str) -> Result<NonZeroUsize, &'static str> {
    text.parse().or(Err("expected a whole number, 1 or more"))
}

fn shard(text: &str) -> Result<Shard, &'static str> {
    let numbers = text.split_once('/').map(|(k, n)| (k.parse::<NonZeroU64>(), n.parse()));
    match numbers {
        Some((Ok(number), Ok(count))) if number <= count => {
            Ok(Shard { index: number.get() - 1, count })
        }
        _ => Err("expected K/N with K from 1 to N, such as 2/8"),
    }
}

pub(super) fn run(runner: Runner, options: &Options) -> Result<(), Failure> {
    let started = Instant::now();
    if options.shard.is_some() && options.files.len() > 1 {
        return Err(Failure::Usage("--shard takes one file".into()));
    }
    let mut runner = runner.keep_going(options.keep_going);
    runner.settings.threads = options.threads;
    runner.settings.vectors = args::vectors()?;
    let output = Output::open(options.output.as_deref().unwrap_or(dash()))?;
    options.files.iter().try_for_each(|path| output.check_apart_from(path))?;

    let is_typed = options.files.iter().any(|path| path == dash()) && io::stdin().is_terminal();
    let progress = Progress::start(!output.is_terminal() && !is_typed, || expected_bytes(options));
    let mut session = Session { runner, output, progress, total: Summary::default() };
    let result = options.files.iter().try_for_each(|path| session.convert(path, options.shard));
    let Session { runner, output, progress, total } = session;
    drop(progress);

    if total.unproved > 0 {
        warn(format_args!(
            "{} valid but not proved shortest; a larger --budget may prove more",
            count(total.unproved, "answer")
        ));
    }
    match result {
        // Faults that have been reported still decide the status.
        Err(failure) if failure.is_closed_pipe() => {}
        result => result.and_then(|()| output.finish())?,
    }
    if let Some(format) = options.stats {
        stats::print(format, &total, started.elapsed(), runner.settings);
    }
    match total.fault_count {
        0 => Ok(()),
        faults => Err(Failure::Content(format!("{} in all", count(faults, "fault")))),
    }
}

fn expected_bytes(options: &Options) -> Option<u64> {
    let len = |path: &PathBuf| {
        Input::metadata(path).ok().filter(|file| file.is_file()).map(|file| file.len())
    };
    Some(
        options.files.iter().map(len).sum::<Option<u64>>()?
            / options.shard.unwrap_or(Shard::WHOLE).count,
    )
}

/// What lasts from one input to the next.
struct Session {
    runner: Runner,
    output: Output,
    progress: Progress,
    /// Its list of faults stays empty, as they are reported when they are found.
    total: Summary,
}

impl Session {
    fn convert(&mut self, path: &Path, shard: Option<Shard>) -> Result<(), Failure> {
        if shard.is_some() && Input::metadata(path).is_ok_and(|file| !file.is_file()) {
            let name = Input::name(path);
            return Err(Failure::Usage(format!("{name}: --shard needs a regular file")));
        }
        let input = Input::open(path)?;
        let is_ready = || is_readable(&input.file);
        let source = Source::open(&input.file, Blocking(&input.file))
            .map_err(|error| input.failed(error))?;
        let source = match (source, shard.unwrap_or(Shard::WHOLE)) {
            (Source::File(text, _), shard) => Source::File(text, shard),
            // A regular file with no length to divide falls to the first shard.
            (_, Shard { index: 1.., .. }) => Source::stream(io::empty()),
            (Source::Stream(stream), _) => Source::Stream(stream.watched(&is_ready)),
        };

        let (before, total, progress) = (self.total.clone(), &mut self.total, &self.progress);
        let mut watch = |now: &Summary| {
            let reported = total.fault_count - before.fault_count;
            let wanted = (Fault::DESCRIBED as u64).saturating_sub(total.fault_count);
            for fault in now.faults.iter().skip(reported as usize).take(wanted as usize) {
                progress.suspend(|| warn(describe(&input.name, fault)));
            }
            *total = sum(&before, now);
            progress.set(total.bytes_read);
        };
        match self.runner.run_source(source, &mut self.output.writer(), &mut watch) {
            Ok(_) => Ok(()),
            Err(Error::Malformed(fault)) => Err(Failure::malformed(&input.name, &fault)),
            Err(Error::Read(error)) => Err(input.failed(error)),
            Err(Error::Write(error)) => Err(self.output.failed(error)),
        }
    }
}

fn sum(a: &Summary, b: &Summary) -> Summary {
    Summary {
        cases: a.cases + b.cases,
        bytes_read: a.bytes_read + b.bytes_read,
        bytes_written: a.bytes_written + b.bytes_written,
        fault_count: a.fault_count + b.fault_count,
        unproved: a.unproved + b.unproved,
        faults: Vec::new(),
    }
}
