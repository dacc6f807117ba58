//! Times everything on one input, in turns.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroUsize;
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use tristream::{Job, Summary, Vectors};

use super::cases::{Cases, disk_failed};
use super::results::{Measurement, Row, SinkRows, printable};
use super::sink::{self, Sink, stop_if_interrupted};
use super::solutions::Solutions;
use super::supervisor::{self, Outcome, PROGRAM_VARIABLE};
use super::timing::{Rounds, Runs, take_turns};
use super::{Options, Source, units};
use crate::cli::failure::{Failure, count, warn};
use crate::cli::{input, platform};

/// A slow input gets the fewest rounds, and a quick one as many as fit in the time.
const USUAL_ROUNDS: Rounds = Rounds { count: 5..=25, enough: Duration::from_secs(2) };

/// One of the things that take turns.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Contender {
    /// Moving as many bytes to this sink as the job does, with no conversion.
    Baseline(Sink),
    /// The job inside this process, on this many threads.
    Library(Sink, NonZeroUsize),
    /// The command with this number in [`Solutions`].
    Command(usize),
}

impl Contender {
    fn name(self, solutions: &Solutions) -> String {
        match self {
            Self::Baseline(Sink::Null) => "read".into(),
            Self::Baseline(_) => "copy".into(),
            Self::Library(_, threads) => count(threads.get() as u64, "thread"),
            Self::Command(number) => solutions.names[number].clone(),
        }
    }
}

/// Times each sink's baseline, the job on each number of `threads`, and each command. With no numbers
/// given, the job is shown on one thread and on all cores.
pub(super) fn measure(
    source: Source,
    options: &Options,
    solutions: &Solutions,
    threads: &[NonZeroUsize],
    vectors: Vectors,
) -> Result<Measurement, Failure> {
    let job = source.workload.job();
    let (workload, name, gen_command) = match &options.input {
        Some(path) => (job.name(), input::name(path), None),
        None => (source.workload.name(), source.workload.to_string(), Some(source.gen_command)),
    };
    let progress = spinner().with_message(format!("{name}: preparing the input"));
    let mut cases = Cases::new(name, options.input.as_deref(), &source.generator)?;
    // From here on a signal waits until the solution has been ended and the results are written.
    // It could not wait for the line above, which may be reading `--input -` from a terminal.
    platform::postpone_signals();

    // A first run is not timed. It finds a malformed input, or a lack of room for the answers,
    // before any command is blamed for it.
    let has_commands = !options.commands.is_empty();
    if has_commands {
        cases.copy().map_err(disk_failed)?;
    }
    let sinks = BTreeSet::from_iter(options.sinks.iter().copied());
    let sink = if has_commands || sinks.contains(&Sink::File) { Sink::File } else { Sink::Null };
    // Each run gets a new runner, so that every round pays for the calculator's searches.
    let runner = || options.runner(job).vectors(vectors);
    let mut summary = Summary::default();
    cases.time(sink, |file, output| runner().run_file(file, output).map(|it| summary = it))?;

    // Reading, one thread and all cores are always timed, since the JSON has keys for them.
    let usual = [NonZeroUsize::MIN, thread::available_parallelism().unwrap_or(NonZeroUsize::MIN)];
    let mut contenders = BTreeSet::from([Contender::Baseline(Sink::Null)]);
    for &sink in &sinks {
        contenders.insert(Contender::Baseline(sink));
        let counts = usual.iter().chain(threads);
        contenders.extend(counts.map(|&threads| Contender::Library(sink, threads)));
    }
    let commands = if has_commands { 0..solutions.names.len() } else { 0..0 };
    contenders.extend(commands.clone().map(Contender::Command));
    let contenders = Vec::from_iter(contenders);

    // This program goes through the shell like the others, so that all pay the same for starting.
    let arguments = options.job_arguments(job).join(" ");
    let program = platform::shell_variable(PROGRAM_VARIABLE);
    let ours = format!("{program} {arguments} --progress=never");
    let scripts = [&[ours], &options.commands[..]].concat();

    let allowed = options.runs.map_or(USUAL_ROUNDS.count, |runs| runs.get()..=runs.get());
    let rounds = Rounds { count: allowed, ..USUAL_ROUNDS };
    let outcomes = take_turns(&contenders, &rounds, |&contender, round| {
        stop_if_interrupted().map_err(disk_failed)?;
        let place = format!("{}, {}, round {round}", cases.name, units::size(cases.bytes as f64));
        let name = printable(&contender.name(solutions));
        progress.set_message(format!("{place} of {}: {name}", round.max(*rounds.count.start())));
        match contender {
            Contender::Baseline(sink) => cases.time(sink, |file, output| {
                sink::copy(file, cases.bytes, output, summary.bytes_written)
            }),
            Contender::Library(sink, threads) => {
                let mut runner = runner().threads(threads);
                cases.time(sink, |file, output| runner.run_file(file, output).map(drop))
            }
            Contender::Command(number) => {
                let (outcome, errors) = run_command(&scripts[number], job, options, &mut cases)?;
                if let Some(text) = errors {
                    let message = format!("standard error of '{name}' ({place}):\n{text}");
                    progress.suspend(|| warn(message));
                }
                outcome.map_err(|reason| Failure::Content(format!("round {round}: {reason}")))
            }
        }
    });
    progress.finish_and_clear();

    let mut rows = BTreeMap::new();
    for (contender, outcome) in contenders.into_iter().zip(outcomes) {
        let (sink, threads, script) = match contender {
            Contender::Baseline(sink) => (sink, None, None),
            Contender::Library(sink, threads) => (sink, Some(threads), None),
            Contender::Command(0) => (Sink::File, None, None),
            Contender::Command(number) => (Sink::File, None, Some(scripts[number].clone())),
        };
        // A command's own failure goes into its row. Any other failure ends the measuring.
        let runs = match outcome {
            Err(Failure::Content(reason)) => Err(reason),
            outcome => Ok(outcome?),
        };
        let row = Row {
            name: contender.name(solutions),
            command: script.unwrap_or_else(|| format!("tristream {arguments}")),
            sink,
            threads,
            bytes: cases.bytes,
            cases: summary.cases,
            cpu_seconds: runs.as_ref().ok().and_then(Runs::cpu_seconds),
            peak_bytes: runs.as_ref().ok().and_then(Runs::peak_bytes),
            time: runs.map(|runs| runs.seconds()),
            ratio: None,
            verdict: None,
            speed_up: None,
        };
        rows.insert(contender, row);
    }

    let mut shown = if threads.is_empty() { usual.into() } else { threads.to_vec() };
    shown.dedup();
    let sink_rows = |sink| {
        let job = |&threads| &rows[&Contender::Library(sink, threads)];
        let scaling: Vec<_> = shown.iter().map(job).collect();
        SinkRows::new(&rows[&Contender::Baseline(sink)], usual.each_ref().map(job), &scaling)
    };
    let command = |number| &rows[&Contender::Command(number)];
    Ok(Measurement {
        workload,
        name: cases.name,
        gen_command,
        read: rows[&Contender::Baseline(Sink::Null)].clone(),
        sinks: sinks.into_iter().map(sink_rows).collect(),
        commands: commands.map(|it| command(it).against(command(solutions.reference))).collect(),
        reference: solutions.names[solutions.reference].clone(),
    })
}

/// Runs `script` once, and returns the outcome and the end of what it wrote to standard error.
fn run_command(
    script: &str,
    job: Job,
    options: &Options,
    cases: &mut Cases,
) -> Result<(Outcome, Option<String>), Failure> {
    let errors = tempfile::tempfile().map_err(disk_failed)?;
    let outcome =
        supervisor::run(script, job, options, cases.copy().map_err(disk_failed)?, &errors)
            .map_err(|error| Failure::System(format!("cannot run a command: {error}")))?;
    Ok((cases.unless_changed(outcome), supervisor::end_of(&errors).map_err(disk_failed)?))
}

/// A line on standard error, if that is a terminal. It is wiped when it is dropped.
fn spinner() -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {elapsed} {wide_msg}");
    let spinner = ProgressBar::new_spinner().with_style(style.expect("the template is valid"));
    // The ticker of `indicatif` panics if its thread cannot start. If this one cannot, the line is
    // still drawn whenever its message changes.
    let weak = spinner.downgrade();
    let _ = thread::Builder::new().spawn(move || {
        while weak.upgrade().inspect(ProgressBar::tick).is_some() {
            thread::sleep(Duration::from_millis(250));
        }
    });
    spinner.with_finish(ProgressFinish::AndClear)
}
