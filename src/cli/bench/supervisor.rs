//! Runs anybody's solution once, and judges it.
//!
//! `bench` does not start the solution itself. It starts this program again, as a *supervisor*:
//!
//! ```text
//! bench ── the cases ──▶ supervisor ── the cases ──▶ sh -c SCRIPT ──▶ a temporary file
//!       ◀── a report ───
//! ```
//!
//! A process's peak memory starts from that of its parent, and the supervisor is still small
//! when it starts the solution. It also has no other children, so it can end all that it finds.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{env, thread};

use tristream::{Input, Job, Runner};

use super::timing::Sample;
use super::{Options, units};
use crate::cli::{check, platform};

/// The variable that gives a solution the path of this program.
pub(super) const PROGRAM_VARIABLE: &str = "TRISTREAM_PROGRAM";

/// A solution is stopped when it has written this much for each byte of cases, and [`SPARE_OUTPUT`]
/// more. That keeps a runaway from filling the disk, and leaves room for 50,000 `calc` answers that
/// count up to their targets one by one.
const MOST_OUTPUT_PER_BYTE: u64 = 50;
const SPARE_OUTPUT: u64 = 200_000_000;

/// How many bytes are shown from the end of what a run wrote to standard error.
const SHOWN_ERRORS: u64 = 10_000;

/// How often the supervisor looks for a reason to stop the solution.
const TICK: Duration = Duration::from_millis(20);

/// What the supervisor writes, as JSON: the fields of a [`Sample`], or why there is none.
type SupervisorReport = Result<(f64, Option<f64>, Option<u64>), String>;

/// What one run of a solution cost, or why the solution gets no time.
pub(super) type Outcome = Result<Sample, String>;

/// The command that starts a supervisor for one run of `script`.
pub(super) fn command(script: &str, job: Job, options: &Options) -> io::Result<Command> {
    let mut command = Command::new(env::current_exe()?);
    command.arg("bench").args(options.job_arguments(job).split(' '));
    command.arg(format!("--timeout={}", options.timeout.as_secs_f64()));
    command.arg(format!("--supervise={script}"));
    Ok(command)
}

/// Runs a supervisor's [`command`] on `cases`, with `errors` as its standard error. An `io::Error`
/// is not the solution's fault.
pub(super) fn run(mut command: Command, cases: &File, errors: &File) -> io::Result<Outcome> {
    command.stdin(rewound(cases)?.try_clone()?).stdout(Stdio::piped()).stderr(errors.try_clone()?);
    let mut child = command.spawn()?;
    // The supervisor writes an empty line at each tick, and stops once the pipe is closed.
    let bytes = BufReader::new(child.stdout.take().expect("it is piped")).bytes();
    let report: io::Result<Vec<_>> = bytes.take_while(|_| !platform::is_interrupted()).collect();
    let status = child.wait()?;
    if !status.success() {
        return Ok(Err(format!("its supervisor ended with {status}")));
    }
    let report: SupervisorReport = serde_json::from_slice(&report?)?;
    Ok(report.map(|(seconds, cpu_seconds, peak_bytes)| Sample { seconds, cpu_seconds, peak_bytes }))
}

/// The last [`SHOWN_ERRORS`] bytes of `errors`, with a mark if there is more before them. An empty
/// file gives `None`.
pub(super) fn end_of(mut errors: &File) -> io::Result<Option<String>> {
    let start = errors.metadata()?.len().saturating_sub(SHOWN_ERRORS);
    let mut text = if start > 0 { b"...".to_vec() } else { Vec::new() };
    errors.seek(SeekFrom::Start(start))?;
    let len = errors.take(SHOWN_ERRORS).read_to_end(&mut text)?;
    Ok((len > 0).then(|| String::from_utf8_lossy(&text).trim_end().into()))
}

/// The supervisor's own work. It times `script` on the cases of standard input, has `judge` check
/// the answers, and returns the report.
pub(super) fn supervise(script: &str, timeout: Duration, mut judge: Runner) -> String {
    let mut time_and_judge = || {
        let (cases, answers) = (platform::stdin()?, tempfile::tempfile()?);
        let mut command = platform::shell(script);
        command.env("TRISTREAM_JOB", judge.job().name()).env(PROGRAM_VARIABLE, env::current_exe()?);
        command.stdout(answers.try_clone()?);
        let most_output = cases.metadata()?.len() * MOST_OUTPUT_PER_BYTE + SPARE_OUTPUT;
        // A solution can write to its standard input too.
        let outputs = [&answers, &platform::stderr()?, &cases];
        let has_too_much = |file: &File| file.metadata().is_ok_and(|it| it.len() > most_output);
        let reason_to_stop = |elapsed| {
            if platform::is_interrupted() || writeln!(io::stdout()).is_err() {
                Some("it was interrupted".into())
            } else if elapsed > timeout {
                Some(format!("it timed out after {timeout:?}"))
            } else if outputs.into_iter().any(has_too_much) {
                Some(format!("it wrote far too much: over {}", units::size(most_output as f64)))
            } else {
                None
            }
        };
        let sample = platform::uninterrupted(|_| time(command, &reason_to_stop))?;

        let verdict = judge.check(Input::file(rewound(&cases)?)?, Input::file(rewound(&answers)?)?);
        match verdict.map_err(io::Error::other)?.wrong_answers.first() {
            Some(wrong) => Err(io::Error::other(check::describe(wrong, "<stdin>", "<stdout>"))),
            None => Ok((sample.seconds, sample.cpu_seconds, sample.peak_bytes)),
        }
    };
    let report: SupervisorReport = time_and_judge().map_err(|error| error.to_string());
    serde_json::json!(report).to_string()
}

/// Runs and times `command`. At each tick it asks for a `reason_to_stop`, given the time so far.
///
/// Nothing that the command started is left running afterwards, even if it succeeds.
fn time(
    mut command: Command,
    reason_to_stop: &dyn Fn(Duration) -> Option<String>,
) -> io::Result<Sample> {
    platform::adopt_orphans();
    let started = Instant::now();
    let child = command.spawn()?;
    let id = child.id();
    // A thread of its own waits for the child, so the time is exact and not rounded up to a tick.
    let (sender, ended) = mpsc::channel();
    let wait = move || sender.send(Sample::of_child(child, started));
    let waiter = thread::Builder::new().spawn(wait).inspect_err(|_| platform::kill_group(id));
    let waited = waiter.and_then(|_| {
        loop {
            if let Ok(waited) = ended.recv_timeout(TICK) {
                return waited;
            } else if let Some(reason) = reason_to_stop(started.elapsed()) {
                platform::kill_group(id);
                // The other thread collects the child, before this one looks for what is left.
                let _ = ended.recv();
                return Err(io::Error::other(reason));
            }
        }
    });
    platform::kill_leftovers(id);
    let (sample, status) = waited?;
    // `ExitStatus` names a signal that ended the shell, but not one that ended a program in it.
    match status.code().and_then(platform::signal_in_exit_code) {
        _ if status.success() => Ok(sample),
        Some(signal) => Err(io::Error::other(format!("it failed with {status} ({signal})"))),
        None => Err(io::Error::other(format!("it failed with {status}"))),
    }
}

/// `file`, with its position moved to the start. A child that inherits it shares that position.
pub(super) fn rewound(mut file: &File) -> io::Result<&File> {
    file.rewind().map(|()| file)
}
