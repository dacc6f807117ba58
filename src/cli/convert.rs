//! The subcommands `jg`, `calc`, `ancient` and `gray`.

use std::fs;
use std::io::{self, IsTerminal, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Instant;

use tristream::{Error, Input, Runner, Shard};

use super::failure::{Failure, count, name_of, status_of, warn};
use super::input::{self, dash};
use super::output::OutputFile;
use super::progress::{Progress, When};
use super::stats::{StatsFormat, Totals};
use super::watch::{self, Watch};
use super::{output_dir, values};

#[derive(clap::Args)]
pub(super) struct Options {
    /// Input files, plain, gzip or zstd, each answered separately; - is standard input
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

    /// Write here, compressed if it ends in .gz or .zst; a file is replaced only when the run has finished
    #[arg(short, long, value_name = "FILE", help_heading = "Output")]
    output: Option<PathBuf>,
    /// The compression level of -o: 1 to 12 for .gz [default: 2], 1 to 22 for .zst [default: 3]
    #[arg(long, value_name = "N", conflicts_with = "output_dir", help_heading = "Output")]
    level: Option<u8>,
    /// Write the answers to x/a.in in DIR/a.out
    #[arg(long, value_name = "DIR", conflicts_with_all = ["output", "shard"], help_heading = "Output")]
    output_dir: Option<PathBuf>,
    /// Write the case, a tab and then the answer
    #[arg(long, help_heading = "Output")]
    with_input: bool,

    /// Answer a malformed case with the line "invalid", and go on
    #[arg(long, help_heading = "Malformed input")]
    keep_going: bool,
    /// With --keep-going, describe this many faults, or all
    #[arg(long, value_name = "N", default_value = "20", value_parser = watch::faults_wanted)]
    #[arg(help_heading = "Malformed input")]
    show_faults: u64,

    /// Threads to use [default: one for each core]
    #[arg(short = 'j', long, value_name = "N", value_parser = values::positive, help_heading = "Running")]
    threads: Option<NonZeroUsize>,
    /// Report cases, bytes, time and throughput as the last line on standard error
    #[arg(long, value_name = "FORMAT", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "text", help_heading = "Running")]
    stats: Option<StatsFormat>,
    /// When to show progress on standard error
    #[arg(long, value_name = "WHEN", default_value = "auto", help_heading = "Running")]
    progress: When,
}

fn one_case(text: &str) -> Result<String, &'static str> {
    let case = text.trim_end_matches(['\r', '\n']);
    if case.contains('\n') { Err("expected one case on one line") } else { Ok(case.into()) }
}

/// Returns the exit status.
pub(super) fn run(runner: Runner, options: &Options) -> u8 {
    let started = Instant::now();
    let mut totals = Totals::default();
    let result = answer_all(runner, options, &mut totals);
    let is_refused = matches!(result, Err(Failure::Usage(_)));
    if totals.unproved > 0 {
        let answers = count(totals.unproved, "answer");
        warn(format_args!(
            "{answers} valid but not proved shortest; a larger --budget may prove more"
        ));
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
    let Options { files, cases, shard, .. } = options;
    if shard.is_some() && files.len() > 1 {
        return Err(Failure::Usage("--shard takes one file".into()));
    }
    let runner = values::configure(runner, options.threads)?
        .keep_going(options.keep_going)
        .lines(options.lines || !cases.is_empty())
        .with_input(options.with_input);
    let files = if cases.is_empty() { &files[..] } else { &[] };
    // Such a run writes messages while it reads, so it could read them back. Any other has stopped
    // reading by then.
    if options.keep_going || options.progress == When::Always {
        files.iter().try_for_each(|path| input::refuse_if_stderr(path))?;
    }
    let start_session = |answers_go_to_terminal: bool| {
        let is_typed_in = files.iter().any(|path| path == dash()) && io::stdin().is_terminal();
        let progress = Progress::start(options.progress, !answers_go_to_terminal && !is_typed_in);
        totals.files_left = files.len() as u64;
        Session { runner, totals, watch: Watch::new(progress, options.show_faults), shard: *shard }
    };

    if let Some(folder) = &options.output_dir {
        let outputs = output_dir::outputs_in(folder, files)?;
        fs::create_dir_all(folder).map_err(|error| Failure::Write(name_of(folder), error))?;
        let mut session = start_session(false);
        return files.iter().zip(outputs).try_for_each(|(path, output)| {
            session.totals.files_left -= 1;
            OutputFile::open(&output)?.write(|writer, name| session.answer_file(path, writer, name))
        });
    }
    let output =
        OutputFile::with_level(options.output.as_deref().unwrap_or(dash()), options.level)?;
    files.iter().try_for_each(|path| output.refuse_as_input(path))?;
    let mut session = start_session(output.is_terminal());
    let mut writer =
        output.writer(|file, compression| session.runner.archive_writer(file, compression));
    files.iter().try_for_each(|path| {
        session.totals.files_left -= 1;
        session.answer_file(path, &mut writer, &output.name)
    })?;
    if !cases.is_empty() {
        session.answer_cases(cases, &mut writer, &output.name)?;
    }
    let finished = writer.finish();
    output.commit(finished)
}

/// The state that all the inputs of one command share.
struct Session<'a> {
    runner: Runner,
    watch: Watch,
    totals: &'a mut Totals,
    shard: Option<Shard>,
}

impl Session<'_> {
    fn answer_file(
        &mut self,
        path: &Path,
        writer: &mut dyn Write,
        output_name: &str,
    ) -> Result<(), Failure> {
        self.answer(input::open(path, self.shard)?, &input::name(path), writer, output_name)
    }

    /// Answers the K-th case as line K of an input named `-e`.
    fn answer_cases(
        &mut self,
        cases: &[String],
        writer: &mut dyn Write,
        output_name: &str,
    ) -> Result<(), Failure> {
        // Each `-e` must get a line, but a job skips some text, such as a blank line or a count.
        // In brackets, that text is a malformed case like any other.
        let bracket_if_skipped = |case: &String| match self.runner.run(case.as_bytes(), io::sink())
        {
            Ok(summary) if summary.cases == 0 => format!("({})", case.trim()),
            _ => case.clone(),
        };
        let lines: Vec<_> = cases.iter().map(bracket_if_skipped).collect();
        self.answer(Input::bytes(&lines.join("\n")), "-e", writer, output_name)
    }

    fn answer(
        &mut self,
        input: Input,
        input_name: &str,
        writer: &mut dyn Write,
        output_name: &str,
    ) -> Result<(), Failure> {
        let watch = self.watch.start_input(input_name, &input, self.totals.files_left);
        let result = self.runner.run_watched(input, writer, watch);
        self.totals.add_last_run(&self.runner);
        self.totals.faults += u64::from(matches!(result, Err(Error::Malformed(_))));
        result.map(drop).map_err(|error| Failure::of_run(error, input_name, output_name))
    }
}
