//! Puts one input in a temporary file, and times everything on it.

use std::fs::File;
use std::io::{self, Read, Write};
use std::num::NonZeroUsize;
use std::path::Path;
use std::time::{Duration, Instant};
use std::{env, thread};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use tristream::{Input, Runner, Vectors};

use super::options::{CaseSource, Options};
use super::results::Measurement;
use super::timer::{Runs, Sample, take_turns};
use super::trial::{self, PROGRAM_VARIABLE, rewound};
use super::units;
use crate::cli::failure::{Failure, count, name_of, warn};
use crate::cli::{input, platform};

/// What GNU `cat` takes in one read.
const READ_SIZE: usize = 128 << 10;

/// One of the things that take turns.
enum Contender {
    /// Reading the file, and nothing more.
    Read,
    /// The job inside this process, on this many threads.
    Library(NonZeroUsize),
    Command {
        name: String,
        script: String,
    },
}

pub(super) fn measure(
    source: &CaseSource,
    options: &Options,
    vectors: Vectors,
) -> Result<Measurement, Failure> {
    let (job, workload, name, remake) = match source {
        CaseSource::Generated(workload, _, remake) => {
            (workload.job(), workload.name(), workload.to_string(), Some(remake.clone()))
        }
        CaseSource::File(job, path) => (*job, job.name(), input::name(path), None),
    };
    let progress = spinner().with_message(format!("{name}: preparing the input"));
    let file = &write_cases(source)?;
    // From here on a signal waits until the solution has been ended and the results are written.
    // It could not wait for the line above, which may be reading `--input -` from a terminal.
    platform::postpone_signals();
    // A new runner each time, so that every round pays for the calculator's searches.
    let runner = || options.runner(job).vectors(vectors);
    // This first run is not timed. It refuses a malformed input before any command is blamed for it.
    let summary = runner().run_file(rewound(file).map_err(disk_failed)?, Interruptible(io::sink()));
    let cases = summary.map_err(|error| Failure::of_run(error, &name, ""))?.cases;
    let bytes = file.metadata().map_err(disk_failed)?.len();

    let cores = thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
    let always_timed = [NonZeroUsize::MIN, cores];
    let mut thread_counts = [&options.threads[..], &always_timed].concat();
    thread_counts.sort_unstable();
    thread_counts.dedup();
    let mut contenders = vec![Contender::Read];
    contenders.extend(thread_counts.iter().copied().map(Contender::Library));
    let arguments = options.job_arguments(job).join(" ");
    let our_name = format!("tristream {arguments}");
    if !options.commands.is_empty() {
        // It goes through the shell like the others, so that all pay the same for starting.
        let program = platform::shell_variable(PROGRAM_VARIABLE);
        let script = format!("{program} {arguments} --progress=never");
        contenders.push(Contender::Command { name: our_name.clone(), script });
    }
    for script in &options.commands {
        contenders.push(Contender::Command { name: script.clone(), script: script.clone() });
    }

    let (rounds, size) = (options.rounds(), units::size(bytes as f64));
    let outcomes = take_turns(&contenders, &rounds, |contender, round| {
        stop_if_interrupted()?;
        let planned = round.max(*rounds.count.start());
        let show = |what: &str| {
            progress.set_message(format!("{name}, {size}, round {round} of {planned}: {what}"));
        };
        match contender {
            Contender::Read => time_reading(file),
            Contender::Library(threads) => {
                show(&count(threads.get() as u64, "thread"));
                time_library(runner().threads(*threads), file)
            }
            Contender::Command { name: command, script } => {
                let command = name_of(Path::new(command));
                show(&command);
                let show_errors = |text: &str| {
                    let heading =
                        format!("standard error of '{command}' ({name}, {size}, round {round})");
                    progress.suspend(|| warn(format!("{heading}:\n{text}")));
                };
                let sample = trial::run(options.supervisor(job, script)?, file, show_errors);
                sample.map_err(|error| io::Error::other(format!("round {round}: {error}")))
            }
        }
    });

    let mut in_process = Vec::new();
    let mut commands = Vec::new();
    for (contender, outcome) in contenders.into_iter().zip(outcomes) {
        if let Contender::Command { name, .. } = contender {
            commands.push((name, outcome.map_err(|error| error.to_string())));
        } else {
            let runs: Runs = outcome.map_err(|error| Failure::Read(name.clone(), error))?;
            in_process.push(runs.seconds());
        }
    }
    let read = in_process.remove(0);
    let on = |threads| in_process[thread_counts.partition_point(|&count| count < threads)].clone();
    let mut shown = options.threads.clone();
    if shown.is_empty() {
        shown.extend(always_timed);
    }
    shown.dedup();
    Ok(Measurement {
        workload,
        name,
        remake,
        bytes,
        cases,
        read,
        one_thread: on(NonZeroUsize::MIN),
        all_threads: on(cores),
        scaling: shown.into_iter().map(|threads| (threads, on(threads))).collect(),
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

/// A nameless file with the cases as plain text.
fn write_cases(source: &CaseSource) -> Result<File, Failure> {
    let mut file = tempfile::tempfile().map_err(disk_failed)?;
    match source {
        CaseSource::Generated(_, generator, _) => {
            generator.write_to(Interruptible(&file)).map_err(disk_failed)?
        }
        CaseSource::File(_, path) => {
            // `io::copy` would not say which of the two files had failed.
            let unreadable = |error| Failure::Read(input::name(path), error);
            let mut text = input::open(path, None)?.into_text().map_err(unreadable)?;
            let mut buffer = vec![0; READ_SIZE];
            while let len @ 1.. = text.read(&mut buffer).map_err(unreadable)? {
                file.write_all(&buffer[..len]).map_err(disk_failed)?;
            }
        }
    }
    // Otherwise the kernel would be writing it out during the measurements.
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
