//! The subcommands `jg`, `calc`, `ancient` and `gray`.

use std::fs;
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use indicatif::{DecimalBytes, HumanCount};
use tristream::{Error, Input, Runner, Shard, Vectors};

use super::failure::{Failure, count, status_of, warn, write_stderr};
use super::input::{self, dash};
use super::output::{OutputFile, Target};
use super::output_dir;
use super::progress::{Progress, Watch, When};
use super::values::{self, Running};

#[derive(clap::Args)]
pub(super) struct Options {
    /// Input files, which may be gzip or zstd, each answered separately; - is standard input
    #[arg(value_name = "FILE", default_value = "-", hide_default_value = true)]
    files: Vec<PathBuf>,

    /// Answer this one-line case instead of a FILE; it can be repeated
    #[arg(short = 'e', value_name = "CASE", help_heading = "Input", allow_hyphen_values = true)]
    #[arg(value_parser = one_case, conflicts_with_all = ["files", "shard", "output_dir"])]
    cases: Vec<String>,
    /// Read cases of one line each, with no count
    #[arg(long, help_heading = "Input")]
    lines: bool,
    /// Answer only the K-th of N parts of one file; the N outputs, joined, are the whole output
    #[arg(long, value_name = "K/N", help_heading = "Input")]
    shard: Option<Shard>,

    #[command(flatten)]
    target: Target,
    /// Write the answers to x/a.in in DIR/a.out
    #[arg(long, value_name = "DIR", help_heading = "Output")]
    #[arg(conflicts_with_all = ["output", "level", "shard"])]
    output_dir: Option<PathBuf>,
    /// Write the case, a tab and then the answer
    #[arg(long, help_heading = "Output")]
    with_input: bool,

    /// Answer a malformed case with the line "invalid", and go on
    #[arg(long, help_heading = "Malformed input")]
    keep_going: bool,
    /// With --keep-going, describe this many faults, or all
    #[arg(long, value_name = "N", default_value = "20", value_parser = values::faults_wanted)]
    #[arg(help_heading = "Malformed input")]
    show_faults: u64,

    #[command(flatten)]
    running: Running,
    /// Report cases, bytes, time and throughput as the last line on standard error
    #[arg(long, value_name = "FORMAT", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "text", help_heading = "Running")]
    stats: Option<StatsFormat>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum StatsFormat {
    Text,
    Json,
}

fn one_case(text: &str) -> Result<String, &'static str> {
    let case = text.trim_end_matches(['\r', '\n']);
    if case.contains('\n') { Err("expected one case on one line") } else { Ok(case.into()) }
}

/// Returns the exit status.
pub(super) fn run(runner: Runner, options: &Options) -> u8 {
    let started = Instant::now();
    let mut totals = Totals::default();
    let mut result = answer_all(runner, options, &mut totals);
    // With the wrong radix, field or delimiter, `--invalid=ignore` would only copy the input.
    if result.is_ok()
        && totals.faults == 0
        && totals.has_ignored_fields
        && totals.converted_words == 0
    {
        let advice = "no word was converted, as every chosen field was ignored; check --field, -d and --from";
        result = Err(Failure::Content(advice.into()));
    }
    let is_refused = matches!(result, Err(Failure::Usage(_)));
    if totals.unproved > 0 {
        let answers = count(totals.unproved, "answer");
        warn(format!("{answers} valid but not proved shortest; a larger --budget may prove more"));
    }
    let mut status = status_of(result);
    if status != 0 && totals.files_left > 0 {
        warn(format_args!("{} not reached", count(totals.files_left, "more file")));
    }
    // Faults that have been reported decide the status, even if the reader has closed the pipe.
    if status == 0 && totals.faults > 0 {
        status = Failure::Content(format!("{} in all", count(totals.faults, "fault"))).report();
    }
    if !is_refused && let (Some(format), Ok(vectors)) = (options.stats, values::vectors()) {
        totals.print(format, started.elapsed(), vectors, status);
    }
    status
}

fn answer_all(runner: Runner, options: &Options, totals: &mut Totals) -> Result<(), Failure> {
    let Options { files, cases, shard, running, .. } = options;
    if shard.is_some() && files.len() > 1 {
        return Err(Failure::Usage("--shard takes one file".into()));
    }
    let mut runner = values::configure(runner, running.threads)?.every_line(true);
    refuse_case_as_file(files, &mut runner)?;
    let runner = runner
        .keep_going(options.keep_going)
        .lines(options.lines)
        .every_line(!cases.is_empty())
        .with_input(options.with_input);
    // With `-e`, the default FILE is not read.
    let files = if cases.is_empty() { &files[..] } else { &[] };
    // Such a run writes messages while it reads, so it could read them back. Any other has stopped
    // reading by then.
    if options.keep_going || running.progress == When::Always {
        files.iter().try_for_each(|path| input::refuse_if_stderr(path))?;
    }
    let start_session = |answers_go_to_terminal: bool| {
        let is_typed_in = files.iter().any(|path| path == dash()) && io::stdin().is_terminal();
        let progress = Progress::start(running.progress, !answers_go_to_terminal && !is_typed_in);
        totals.files_left = files.len() as u64;
        Session { runner, totals, watch: Watch::new(progress, options.show_faults) }
    };

    if let Some(folder) = &options.output_dir {
        let outputs = output_dir::prepare(folder, files)?;
        let mut session = start_session(false);
        for (path, output) in files.iter().zip(outputs) {
            session.totals.files_left -= 1;
            OutputFile::open(&output, None)?.write(|writer, name| {
                session.answer(input::open(path, None)?, &input::name(path), writer, name)
            })?;
        }
        return Ok(());
    }

    let output = options.target.open()?;
    files.iter().try_for_each(|path| output.refuse_as_input(path))?;
    let mut session = start_session(output.file().is_terminal());
    let archive = output.compression.map(|it| session.runner.archive_writer(output.pipe(), it));
    output.fill(archive, |writer| {
        if !cases.is_empty() {
            let text = cases.join("\n") + "\n";
            return session.answer(Input::bytes(&text), "-e", writer, &output.name);
        }
        files.iter().try_for_each(|path| {
            session.totals.files_left -= 1;
            session.answer(input::open(path, *shard)?, &input::name(path), writer, &output.name)
        })
    })?;
    // After a power cut, a short part would pass for a finished shard, and a replaced input would be lost.
    // Any other output can be made again, and is not worth the wait.
    let must_sync = shard.is_some() || files.iter().any(|path| output.replaces(path));
    if must_sync { output.commit_durably() } else { output.commit() }
}

/// Refuses arguments that are no file, but would be a valid case, as in `tristream calc 2s 42`.
fn refuse_case_as_file(files: &[PathBuf], runner: &mut Runner) -> Result<(), Failure> {
    let Some(Err(error)) = files.first().filter(|&it| it != dash()).map(fs::metadata) else {
        return Ok(());
    };
    let arguments: Vec<_> = files.iter().map(|path| path.to_string_lossy()).collect();
    let is_case = |text: &str| {
        let mut answer = Vec::new();
        // `gray` can copy any text, which shows nothing.
        runner.run(text.as_bytes(), &mut answer).is_ok() && answer.trim_ascii() != text.as_bytes()
    };
    if [&arguments.join(" "), &*arguments[0]].into_iter().any(is_case) {
        let error = format!("{error}; to give a case and not a file, use -e 'CASE'");
        return Err(input::unreadable(&files[0])(io::Error::other(error)));
    }
    Ok(())
}

/// The state that all the inputs of one command share.
struct Session<'a> {
    runner: Runner,
    watch: Watch,
    totals: &'a mut Totals,
}

impl Session<'_> {
    /// Runs the job on one input, and adds what it did to the totals, also if it fails.
    fn answer(
        &mut self,
        input: Input,
        input_name: &str,
        writer: &mut dyn Write,
        output_name: &str,
    ) -> Result<(), Failure> {
        let Self { runner, watch, totals } = self;
        watch.start_input(input_name, &input, totals.files_left);
        let result = runner.run_watched(input, writer, watch);
        let summary = runner.summary();
        totals.cases += summary.cases;
        // A summary does not count the fault that stops a run.
        totals.faults +=
            summary.fault_count + u64::from(matches!(result, Err(Error::Malformed(_))));
        totals.unproved += summary.unproved;
        totals.converted_words += summary.converted_words;
        totals.has_ignored_fields |= summary.has_ignored_fields;
        totals.bytes_read += summary.bytes_read;
        totals.bytes_written += summary.bytes_written;
        totals.threads = totals.threads.max(runner.threads_used());
        result.map(drop).map_err(|error| Failure::of_run(error, input_name, output_name))
    }
}

/// What the runs of one command have done.
#[derive(Default)]
struct Totals {
    cases: u64,
    faults: u64,
    unproved: u64,
    converted_words: u64,
    has_ignored_fields: bool,
    /// The files that have not been started.
    files_left: u64,
    bytes_read: u64,
    bytes_written: u64,
    threads: usize,
}

impl Totals {
    /// Writes the line of `--stats`.
    fn print(&self, format: StatsFormat, elapsed: Duration, vectors: Vectors, status: u8) {
        let seconds = elapsed.as_secs_f64();
        let byte_rate = self.bytes_read as f64 / seconds;
        let case_rate = self.cases as f64 / seconds;
        let threads = self.threads.max(1);
        let vectors = vectors.name();
        match format {
            StatsFormat::Text => warn(format_args!(
                "{}, {} in, {} out, {seconds:.3} s, {}/s, {} cases/s, {}, vectors {vectors}",
                count(self.cases, "case"),
                DecimalBytes(self.bytes_read),
                DecimalBytes(self.bytes_written),
                DecimalBytes(byte_rate as u64),
                HumanCount(case_rate as u64),
                count(threads as u64, "thread"),
            )),
            StatsFormat::Json => {
                let stats = serde_json::json!({
                    "cases": self.cases,
                    "faults": self.faults,
                    "unproved": self.unproved,
                    "bytes_read": self.bytes_read,
                    "bytes_written": self.bytes_written,
                    "seconds": seconds,
                    "bytes_per_second": byte_rate.round(),
                    "cases_per_second": case_rate.round(),
                    "threads": threads,
                    "vectors": vectors,
                    "status": status,
                });
                write_stderr(&format!("{stats}\n"));
            }
        }
    }
}
