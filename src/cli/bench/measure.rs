//! Puts one input in a temporary file, and times everything on it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, Read, Write};
use std::num::NonZeroUsize;
use std::path::Path;
use std::time::{Duration, Instant};
use std::{env, thread};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use tristream::{Generator, Input, Runner, Vectors};

use super::supervisor::{self, PROGRAM_VARIABLE, rewound};
use super::timing::{Figure, Rounds, Runs, Sample, take_turns};
use super::{Options, Source, units};
use crate::cli::failure::{Failure, count, name_of, warn};
use crate::cli::{input, platform};

/// A slow input gets the fewest rounds, and a quick one as many as fit in the time.
const USUAL_ROUNDS: Rounds = Rounds { count: 5..=25, enough: Duration::from_secs(2) };

/// What GNU `cat` takes in one read.
const READ_SIZE: usize = 128 << 10;

/// All the times on one input. The figures are in seconds.
pub(super) struct Measurement {
    /// The name of the workload, or for the user's file that of its job.
    pub workload: &'static str,
    /// The name of the workload, or of the user's file.
    pub name: String,
    /// The command that makes the same cases. The user's file has none.
    pub gen_command: Option<String>,
    pub bytes: u64,
    pub cases: u64,
    /// Reading the file, and nothing more.
    pub read: Figure,
    /// The job inside this process, on one thread.
    pub one_thread: Figure,
    /// The same on one thread for each core.
    pub all_threads: Figure,
    /// The same on each number of threads that is to be shown.
    pub scaling: Vec<(NonZeroUsize, Figure)>,
    /// The command line with which this program does the job.
    pub our_name: String,
    /// Each command's runs, or why it got no time. If there are any, this program is the first.
    pub commands: Vec<(String, io::Result<Runs>)>,
}

impl Measurement {
    /// Whether any command got no time.
    pub fn has_failure(&self) -> bool {
        self.commands.iter().any(|(_, outcome)| outcome.is_err())
    }
}

/// One of the things that take turns.
enum Contender<'a> {
    /// Reading the file, and nothing more.
    Read,
    /// The job inside this process, on this many threads.
    Library(NonZeroUsize),
    /// A script for the shell.
    Command { name: &'a str, script: &'a str },
}

/// Times reading the cases, the job on each number of threads, and each command.
pub(super) fn measure(
    source: Source,
    options: &Options,
    vectors: Vectors,
) -> Result<Measurement, Failure> {
    let job = source.workload.job();
    let (workload, name, gen_command) = match &options.input {
        Some(path) => (job.name(), input::name(path), None),
        None => (source.workload.name(), source.workload.to_string(), Some(source.gen_command)),
    };
    let progress = spinner().with_message(format!("{name}: preparing the input"));
    let file = &write_cases(options.input.as_deref(), &source.generator)?;
    // From here on a signal waits until the solution has been ended and the results are written.
    // It could not wait for the line above, which may be reading `--input -` from a terminal.
    platform::postpone_signals();
    // A new runner each time, so that every round pays for the calculator's searches.
    let runner = || options.runner(job).vectors(vectors);
    // This first run is not timed. It refuses a malformed input before any command is blamed for it.
    let summary = runner().run_file(rewound(file).map_err(disk_failed)?, Interruptible(io::sink()));
    let cases = summary.map_err(|error| Failure::of_run(error, &name, ""))?.cases;
    let bytes = file.metadata().map_err(disk_failed)?.len();

    // One thread and all cores are always timed, since the JSON has keys for them.
    let cores = thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
    let usual = BTreeSet::from([NonZeroUsize::MIN, cores]);
    let thread_counts: BTreeSet<_> = usual.iter().chain(&options.threads).copied().collect();
    let mut contenders = vec![Contender::Read];
    contenders.extend(thread_counts.into_iter().map(Contender::Library));

    // This program goes through the shell like the others, so that all pay the same for starting.
    let arguments = options.job_arguments(job).join(" ");
    let our_name = format!("tristream {arguments}");
    let program = platform::shell_variable(PROGRAM_VARIABLE);
    let our_script = format!("{program} {arguments} --progress=never");
    if !options.commands.is_empty() {
        contenders.push(Contender::Command { name: &our_name, script: &our_script });
    }
    for script in &options.commands {
        contenders.push(Contender::Command { name: script, script });
    }

    let allowed = options.runs.map_or(USUAL_ROUNDS.count, |runs| runs.get()..=runs.get());
    let rounds = Rounds { count: allowed, ..USUAL_ROUNDS };
    let size = units::size(bytes as f64);
    let outcomes = take_turns(&contenders, &rounds, |contender, round| {
        stop_if_interrupted()?;
        let place = format!("{name}, {size}, round {round}");
        let planned = round.max(*rounds.count.start());
        let show = |what: &str| progress.set_message(format!("{place} of {planned}: {what}"));
        match *contender {
            Contender::Read => time_reading(file),
            Contender::Library(threads) => {
                show(&count(threads.get() as u64, "thread"));
                time_library(runner().threads(threads), file)
            }
            Contender::Command { name, script } => {
                let name = name_of(Path::new(name));
                show(&name);
                let errors = tempfile::tempfile()?;
                let sample = supervisor::run(script, job, options, file, &errors);
                if let Some(text) = supervisor::end_of(&errors)? {
                    let message = format!("standard error of '{name}' ({place}):\n{text}");
                    progress.suspend(|| warn(message));
                }
                sample.map_err(|error| io::Error::other(format!("round {round}: {error}")))
            }
        }
    });

    let (mut read, mut on_threads, mut commands) = (None, BTreeMap::new(), Vec::new());
    for (contender, outcome) in contenders.into_iter().zip(outcomes) {
        match (contender, outcome) {
            (Contender::Command { name, .. }, outcome) => commands.push((name.into(), outcome)),
            (_, Err(error)) => return Err(Failure::Read(name, error)),
            (Contender::Read, Ok(runs)) => read = Some(runs.seconds()),
            (Contender::Library(threads), Ok(runs)) => _ = on_threads.insert(threads, runs),
        }
    }
    let mut shown = options.threads.clone();
    if shown.is_empty() {
        shown.extend(usual);
    }
    shown.dedup();
    Ok(Measurement {
        workload,
        name,
        gen_command,
        bytes,
        cases,
        read: read.expect("reading is always timed"),
        one_thread: on_threads[&NonZeroUsize::MIN].seconds(),
        all_threads: on_threads[&cores].seconds(),
        scaling: shown.iter().map(|threads| (*threads, on_threads[threads].seconds())).collect(),
        our_name,
        commands,
    })
}

/// A line on standard error, if that is a terminal. It is wiped when it is dropped.
fn spinner() -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {elapsed} {wide_msg}");
    let spinner = ProgressBar::new_spinner().with_style(style.expect("the template is valid"));
    spinner.enable_steady_tick(Duration::from_millis(250));
    spinner.with_finish(ProgressFinish::AndClear)
}

/// A nameless, uncompressed file with the text of the user's file, or else with generated cases.
fn write_cases(given: Option<&Path>, generator: &Generator) -> Result<File, Failure> {
    let mut file = tempfile::tempfile().map_err(disk_failed)?;
    if let Some(path) = given {
        // `io::copy` would not say which of the two files had failed.
        let mut text = input::open(path, None)?.into_text().map_err(input::unreadable(path))?;
        let mut buffer = vec![0; READ_SIZE];
        while let len @ 1.. = text.read(&mut buffer).map_err(input::unreadable(path))? {
            file.write_all(&buffer[..len]).map_err(disk_failed)?;
        }
    } else {
        generator.write_to(Interruptible(&file)).map_err(disk_failed)?;
    }
    // Otherwise the system would be writing it to disk during the measurements.
    file.sync_data().map_err(disk_failed)?;
    Ok(file)
}

fn disk_failed(error: io::Error) -> Failure {
    Failure::Write(name_of(&env::temp_dir()), error)
}

fn time_reading(file: &File) -> io::Result<Sample> {
    let mut file = rewound(file)?;
    let started = Instant::now();
    let mut buffer = vec![0; READ_SIZE];
    while file.read(&mut buffer)? > 0 {
        stop_if_interrupted()?;
    }
    Ok(Sample::since(started))
}

fn time_library(mut runner: Runner, file: &File) -> io::Result<Sample> {
    let input = Input::file(rewound(file)?)?;
    let started = Instant::now();
    runner.run_input(input, Interruptible(io::sink())).map_err(io::Error::other)?;
    Ok(Sample::since(started))
}

fn stop_if_interrupted() -> io::Result<()> {
    if platform::is_interrupted() { Err(io::Error::other("interrupted")) } else { Ok(()) }
}

/// A writer that fails after an interrupt, and so stops whatever long work is writing to it.
struct Interruptible<W>(W);

impl<W: Write> Write for Interruptible<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        stop_if_interrupted()?;
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
