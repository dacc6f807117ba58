//! The subcommands `jg`, `calc`, `ancient` and `gray`.

use std::fs;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::time::Instant;

use tristream::{Input, Runner, Shard};

use super::failure::{Failure, count, status_of, warn};
use super::input::{self, dash};
use super::many_files::ManyFiles;
use super::output::Target;
use super::output_dir::OutputDir;
use super::progress::{Progress, Watch, When};
use super::session::Session;
use super::totals::{State, StatsFormat, Totals};
use super::values::{self, Running};

#[derive(clap::Args)]
pub(super) struct Options {
    /// Input files, which may be gzip or zstd, each answered separately; - is standard input
    #[arg(value_name = "FILE", default_value = "-", hide_default_value = true)]
    files: Vec<PathBuf>,

    /// Answer this one-line case instead of a FILE; it can be repeated
    #[arg(short = 'e', value_name = "CASE", help_heading = "Input", allow_hyphen_values = true)]
    #[arg(value_parser = one_case, conflicts_with_all = ["files", "shard"])]
    cases: Vec<String>,
    /// Read cases of one line each, with no count
    #[arg(long, help_heading = "Input")]
    lines: bool,
    /// Answer only the K-th of N parts of one file; the N outputs, joined, are the whole output
    #[arg(long, value_name = "K/N", help_heading = "Input")]
    shard: Option<Shard>,

    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    output_dir: OutputDir,
    /// Write the case, a tab and then the answer
    #[arg(long, help_heading = "Output")]
    with_input: bool,

    /// Answer a malformed case with the line "invalid", and go on; with --output-dir, also past a file that cannot be read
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

fn one_case(text: &str) -> Result<String, &'static str> {
    let case = text.trim_end_matches(['\r', '\n']);
    if case.contains('\n') { Err("expected one case on one line") } else { Ok(case.into()) }
}

/// Returns the exit status. `has_fields` is whether the job converts words among other text.
pub(super) fn run(runner: Runner, options: &Options, has_fields: bool) -> u8 {
    let started = Instant::now();
    // With `-e`, the default FILE is not read.
    let files = if options.cases.is_empty() { &options.files[..] } else { &[] };
    let mut totals = Totals::new(files.len(), has_fields);
    let result = answer_all(runner, options, files, &mut totals);
    let (is_finished, is_refused) = (result.is_ok(), matches!(result, Err(Failure::Usage(_))));
    if totals.unproved > 0 {
        let answers = count(totals.unproved, "answer");
        warn(format!("{answers} valid but not proved shortest; a larger --budget may prove more"));
    }
    let mut status = status_of(result);
    let [failed, left] = [State::Failed, State::NotReached].map(|it| totals.files_that_are(it));
    if status != 0 && failed > 0 && left > 0 {
        warn(format_args!("{} not reached", count(left, "more file")));
    }
    // Faults that `--keep-going` has passed over decide the status, even if the reader has closed the pipe.
    if status == 0 && totals.faults > 0 {
        status = Failure::Content(format!("{} in all", count(totals.faults, "fault"))).report();
    } else if is_finished && totals.has_doubtful_text && totals.words == Some(0) {
        // With the wrong radix, field or delimiter, the run would only have copied its input.
        let advice = "no word was converted; check --field, -d, --from and --comments";
        status = Failure::Content(advice.into()).report();
    }
    if totals.unreadable > 0 {
        let files = count(totals.unreadable, "file");
        status = Failure::System(format!("{files} could not be read")).report();
    }
    if !is_refused && let (Some(format), Ok(vectors)) = (options.stats, values::vectors()) {
        totals.print(format, files, started.elapsed(), vectors, status);
    }
    status
}

fn answer_all(
    runner: Runner,
    options: &Options,
    files: &[PathBuf],
    totals: &mut Totals,
) -> Result<(), Failure> {
    let Options { cases, shard, running, keep_going, .. } = options;
    if shard.is_some() && files.len() > 1 {
        return Err(Failure::Usage("--shard takes one file".into()));
    }
    let runner = values::configure(runner, running.threads)?;
    if options.output_dir.folder.is_none() {
        refuse_case_as_file(files, &runner)?;
    }
    let runner = runner
        .keep_going(*keep_going)
        .lines(options.lines)
        .every_line(!cases.is_empty())
        .with_input(options.with_input);
    // Such a run writes messages while it reads, so it could read them back. Any other has stopped
    // reading by then.
    if *keep_going || running.progress == When::Always {
        files.iter().try_for_each(|path| input::refuse_if_stderr(path))?;
    }
    let start_session = |answers_go_to_terminal: bool| {
        let is_typed_in = files.iter().any(|path| path == dash()) && io::stdin().is_terminal();
        let progress = Progress::start(running.progress, !answers_go_to_terminal && !is_typed_in);
        Session { runner, totals, watch: Watch::new(progress, options.show_faults) }
    };

    let level = options.target.level;
    if let Some(tasks) = options.output_dir.prepare(files, level)? {
        // `--update` would take an output that a power cut has left short for a finished one.
        let must_sync = options.output_dir.update;
        let many = ManyFiles { tasks, level, must_sync, keep_going: *keep_going };
        return many.answer(&mut start_session(false));
    }

    let output = options.target.open()?;
    files.iter().try_for_each(|path| output.refuse_as_input(path))?;
    let replaces_input = files.iter().any(|path| output.replaces(path));
    if replaces_input && shard.is_some_and(|shard| shard.count() > 1) {
        return Err(Failure::refusal(
            output.name,
            "one shard's answers may not replace all the input",
        ));
    }
    let mut session = start_session(output.file().is_terminal());
    let archive = output.compression.map(|it| session.runner.archive_writer(output.pipe(), it));
    output.fill(archive, |writer| {
        if !cases.is_empty() {
            let text = cases.join("\n") + "\n";
            return session.answer(0, Input::bytes(&text), "-e", writer, &output.name);
        }
        files.iter().enumerate().try_for_each(|(index, path)| {
            session.record_outcome(index, |session| {
                let input = input::open(path, *shard)?;
                session.answer(index, input, &input::name(path), writer, &output.name)
            })
        })
    })?;
    if replaces_input && session.totals.faults > 0 {
        let reason = "not replaced, as it is also an input and its malformed cases would be lost";
        session.watch.warn(format_args!("{}: {reason}", output.name));
        return Ok(());
    }
    // After a power cut, a short part would pass for a finished shard, and a replaced input would be lost.
    // Any other output can be made again, and is not worth the wait.
    output.finish(shard.is_some() || replaces_input)?.commit()
}

/// Refuses arguments that are no file, but would be a valid case, as in `tristream calc 2s 42`.
fn refuse_case_as_file(files: &[PathBuf], runner: &Runner) -> Result<(), Failure> {
    let Some(Err(error)) = files.first().filter(|&it| it != dash()).map(fs::metadata) else {
        return Ok(());
    };
    let arguments: Vec<_> = files.iter().map(|path| path.to_string_lossy()).collect();
    // This is how `-e` reads a case.
    let mut runner = runner.clone().every_line(true);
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
