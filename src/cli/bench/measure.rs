//! Times everything on one input, in turns.

use std::collections::BTreeSet;
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use tristream::{Summary, Workload};

use super::cases::{Cases, disk_failed};
use super::results::{Measurement, Row, Work, printable};
use super::sink::{self, Sink, stop_if_interrupted};
use super::solutions::{OWN_NAME, Solution};
use super::supervisor::{self, PROGRAM_VARIABLE};
use super::timing::{Rounds, Sample, take_turns};
use super::{Setup, Source};
use crate::cli::failure::{Failure, count, warn};
use crate::cli::platform;

/// A slow input gets the fewest rounds, and a quick one as many as fit in the time.
const USUAL_ROUNDS: Rounds = Rounds { count: 5..=25, enough: Duration::from_secs(2) };

/// Times each sink's baseline, the job on each number of threads, and each command.
pub(super) fn measure(source: Source, setup: &Setup) -> Result<Measurement, Failure> {
    let options = setup.options;
    let mut timer = Timer::new(&source, setup)?;
    let mut rows = timer.rows(source.workload);
    let allowed = options.runs.map_or(USUAL_ROUNDS.count, |runs| runs.get()..=runs.get());
    let rounds = Rounds { count: allowed, ..USUAL_ROUNDS };
    let outcomes = take_turns(&rows, &rounds, |row, round| {
        if round == 1 && row.is_command() {
            for number in 1..=options.warmup {
                timer.run(row, &format!("warm-up {number}"), options.warmup)?;
            }
        }
        timer.run(row, &format!("round {round}"), round.max(*rounds.count.start()))
    });
    for (row, outcome) in rows.iter_mut().zip(outcomes) {
        // A command's own failure goes into its row. Any other failure ends the measuring.
        row.runs = match outcome {
            Err(Failure::Content(reason)) => Err(reason),
            outcome => Ok(outcome?),
        };
    }
    let (before_timing, reference) = (timer.cases.before_timing, options.reference.clone());
    Ok(Measurement { source, before_timing, rows, reference })
}

/// Runs the work of each row on one input, and shows which is running.
struct Timer<'a> {
    setup: &'a Setup<'a>,
    cases: Cases,
    /// What the job reads and writes in one run.
    summary: Summary,
    progress: ProgressBar,
}

impl<'a> Timer<'a> {
    /// Stores the cases, and answers them once without timing that. This finds a malformed input,
    /// or a lack of room for the answers, before any command is blamed for it.
    fn new(source: &Source, setup: &'a Setup) -> Result<Self, Failure> {
        let progress = spinner().with_message(format!("{}: preparing the input", source.name));
        let mut cases = Cases::new(source, setup.options.input.as_deref())?;
        // From here on a signal waits until the solution has been ended and the results are written.
        // It could not wait for the line above, which may be reading `--input -` from a terminal.
        platform::postpone_signals();

        if setup.has_commands() {
            cases.copy().map_err(disk_failed)?;
        }
        let writes_a_file = setup.has_commands() || setup.options.sinks.contains(&Sink::File);
        let sink = if writes_a_file { Sink::File } else { Sink::Null };
        let mut summary = Summary::default();
        let mut runner = setup.options.runner(source.workload.job()).vectors(setup.vectors);
        cases.time(sink, |file, output| runner.run_file(file, output).map(|it| summary = it))?;
        Ok(Self { setup, cases, summary, progress })
    }

    /// The rows of the report, in order and as yet with no times. Nothing else is timed.
    fn rows(&self, workload: Workload) -> Vec<Row> {
        let arguments = self.setup.options.job_arguments(workload.job());
        let (bytes, cases) = (self.cases.bytes, self.summary.cases);
        let row = |name: &str, sink, work| {
            let (command, runs) = (format!("tristream {arguments}"), Err("it has not run".into()));
            Row { name: name.into(), sink, work, command, workload, bytes, cases, runs }
        };
        let mut rows = Vec::new();
        for &sink in BTreeSet::from_iter(&self.setup.options.sinks) {
            rows.push(row(if sink == Sink::Null { "read" } else { "copy" }, sink, Work::Baseline));
            for &threads in &self.setup.threads {
                rows.push(row(&count(threads.get() as u64, "thread"), sink, Work::Job(threads)));
            }
        }
        if self.setup.has_commands() {
            // This program goes through the shell like the others, so that all pay the same to start.
            let program = platform::shell_variable(PROGRAM_VARIABLE);
            let script = format!("{program} {arguments} --progress=never");
            rows.push(row(OWN_NAME, Sink::File, Work::Command(script)));
        }
        for Solution { name, script } in &self.setup.solutions {
            let work = Work::Command(script.clone());
            rows.push(Row { command: script.clone(), ..row(name, Sink::File, work) });
        }
        rows
    }

    /// Does the work of `row` once. `turn` is a name such as `round 2`, out of an expected `turns`.
    fn run(&mut self, row: &Row, turn: &str, turns: usize) -> Result<Sample, Failure> {
        stop_if_interrupted().map_err(disk_failed)?;
        let Self { setup: Setup { options, vectors, .. }, cases, summary, progress } = self;
        let (job, name) = (row.workload.job(), printable(&row.name));
        let place = format!("{}, {}, {turn}", cases.name, row.size());
        progress.set_message(format!("{place} of {turns}: {name}"));
        match &row.work {
            Work::Baseline => cases.time(row.sink, |file, output| {
                sink::copy(file, cases.bytes, output, summary.bytes_written)
            }),
            &Work::Job(threads) => {
                // Each run gets a new runner, so that every round pays for the calculator's searches.
                let mut runner = options.runner(job).vectors(*vectors).threads(threads);
                cases.time(row.sink, |file, output| runner.run_file(file, output).map(drop))
            }
            Work::Command(script) => {
                let errors = tempfile::tempfile().map_err(disk_failed)?;
                let copy = cases.copy().map_err(disk_failed)?;
                let outcome = supervisor::command(script, job, options)
                    .and_then(|command| supervisor::run(command, copy, &errors))
                    .map_err(|error| Failure::System(format!("cannot run a command: {error}")))?;
                if let Some(text) = supervisor::end_of(&errors).map_err(disk_failed)? {
                    let message = format!("standard error of '{name}' ({place}):\n{text}");
                    progress.suspend(|| warn(message));
                }
                let outcome = cases.unless_changed(outcome);
                outcome.map_err(|reason| Failure::Content(format!("{turn}: {reason}")))
            }
        }
    }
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
