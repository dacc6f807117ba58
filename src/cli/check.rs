//! The subcommand `check`.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::{env, mem};

use serde_json::{Value, json};
use tristream::calc::Budget;
use tristream::{Error, Fault, Flaw, Input, Job, Pipe, Runner, Verdict, WrongAnswer};

use super::failure::{Failure, count, message, name_of, warn, write_stderr};
use super::input::{self, dash};
use super::output::{OutputFile, print_verdict};
use super::platform;
use super::progress::{Progress, Watch, When};
use super::values::{self, Caller, Protocol, Running};

#[derive(clap::Args)]
pub(super) struct Options {
    /// The problem
    #[arg(value_parser = values::job())]
    job: Job,
    /// The cases
    input: PathBuf,
    /// The answers [default: standard input], then the jury's answers, which are not read
    #[arg(value_name = "OUTPUT [ANSWER]")]
    rest: Vec<PathBuf>,

    /// Read cases of one line each, with no count
    #[arg(long, help_heading = "Judging")]
    lines: bool,
    /// Demand calc keys in lower case, and blanks between keys and between ancient digits
    #[arg(long, help_heading = "Judging")]
    strict: bool,
    /// Refuse calc keys that are not the fewest
    #[arg(long, help_heading = "Judging")]
    shortest: bool,
    /// Count every wrong answer, and take "invalid" for a malformed case
    #[arg(long, help_heading = "Judging")]
    keep_going: bool,

    /// Write the verdict as JSON
    #[arg(long, help_heading = "Reporting")]
    json: bool,
    /// With --keep-going, describe this many wrong answers and as many faults, or all
    #[arg(long, value_name = "N", default_value = "20", value_parser = values::faults_wanted)]
    #[arg(help_heading = "Reporting")]
    show_faults: u64,
    /// Write the cases of the wrong answers that are described, whole, as an input for the job
    #[arg(long, value_name = "FILE", help_heading = "Reporting")]
    save_wrong: Option<PathBuf>,

    #[command(flatten)]
    caller: Caller,
    #[command(flatten)]
    running: Running,
}

impl Options {
    /// Whether the arguments reach Kattis's FEEDBACK_DIR, after which come a problem's own flags.
    pub fn has_feedback_dir(&self) -> bool {
        self.caller.protocol == Some(Protocol::Kattis) && self.rest.len() >= 2
    }

    /// The file to judge, which each protocol has in another place among the arguments.
    fn answers_path(&self) -> Result<&Path, Failure> {
        let usage = |text: &str| Err(Failure::Usage(text.into()));
        match (self.caller.protocol, &self.rest[..]) {
            (None, []) | (Some(Protocol::Kattis), [_, _, ..]) => Ok(dash()),
            (None, [output] | [output, _]) => Ok(output),
            (Some(Protocol::Testlib), [output, _] | [output, _, _]) => Ok(output),
            (None, _) => usage("check takes INPUT [OUTPUT [ANSWER]]"),
            (Some(Protocol::Testlib), _) => usage("testlib takes INPUT OUTPUT ANSWER [REPORT]"),
            (Some(Protocol::Kattis), _) => usage("kattis takes INPUT ANSWER FEEDBACK_DIR"),
        }
    }

    /// Where a contest system wants the verdict.
    fn report_path(&self) -> Option<PathBuf> {
        match (self.caller.protocol?, &self.rest[..]) {
            (Protocol::Testlib, [_, _, report]) => Some(report.clone()),
            (Protocol::Kattis, [_, folder, ..]) => Some(folder.join("judgemessage.txt")),
            _ => None,
        }
    }

    /// How many wrong answers to describe. The one that stops a check always is.
    fn most_shown(&self) -> usize {
        if self.keep_going { self.show_faults.try_into().unwrap_or(usize::MAX) } else { 1 }
    }

    fn runner(&self) -> Result<Runner, Failure> {
        let runner = Runner::new(self.job).lines(self.lines).keep_going(self.keep_going);
        // The JSON has the first wrong answer even if none is to be listed.
        let runner = runner.strict(self.strict).describe_wrong_answers(self.most_shown().max(1));
        let runner = match (self.shortest, self.job) {
            (false, _) => runner,
            (true, Job::Calc) => runner.shortest(Budget::default()),
            (true, _) => return Err(Failure::Usage("--shortest is for calc".into())),
        };
        values::configure(runner, self.running.threads)
    }
}

/// Returns the exit status.
pub(super) fn run(options: &Options) -> u8 {
    let mut report = Vec::new();
    let mut result = check(options, &mut report);
    if let Some(path) = options.report_path() {
        report.extend(result.as_ref().err().map(Failure::to_string));
        // If the check has failed too, that failure is the one to report.
        if let Err(error) = fs::write(&path, report.join("\n") + "\n")
            && !platform::is_closed_pipe(&error)
        {
            result = result.and(Err(Failure::Write(name_of(&path), error)));
        }
    }
    // To testlib, answers that do not exist are the contestant's fault and not the judge's.
    let is_output_missing = matches!(&result, Err(Failure::Read(name, error))
        if error.kind() == io::ErrorKind::NotFound && *name != input::name(&options.input));
    match (result.map_err(Failure::report), options.caller.protocol) {
        (Ok(true), Some(Protocol::Kattis)) => values::KATTIS_ACCEPTED,
        (Ok(false), Some(Protocol::Kattis)) => values::KATTIS_REJECTED,
        (Ok(is_right), _) => u8::from(!is_right),
        (Err(_), Some(Protocol::Testlib)) if !is_output_missing => values::TESTLIB_FAILURE,
        (Err(status), _) => status,
    }
}

/// Returns whether the answers are right. The lines of the verdict also go to `report`.
fn check(options: &Options, report: &mut Vec<String>) -> Result<bool, Failure> {
    let input_name = input::name(&options.input);
    let answers_name = input::name(options.answers_path()?);
    // The caller may have meant it as a second set of answers to judge.
    if let (None, [_, jury]) = (options.caller.protocol, &options.rest[..]) {
        warn(format_args!("{}: taken as the jury's answers, and not read", name_of(jury)));
    }
    let (verdict, saver) = judge(options)?;

    let shown = &verdict.wrong_answers[..verdict.wrong_answers.len().min(options.most_shown())];
    report.extend(shown.iter().map(|wrong| describe(wrong, &input_name, &answers_name)));
    let cases = count(verdict.cases, "case");
    if verdict.is_right() {
        report.push(format!("{cases}, all answers right"));
    } else if options.keep_going {
        report.push(format!("{cases}, {}", count(verdict.wrong, "wrong answer")));
    }

    // A testlib checker says all that it has to say on standard error.
    if !verdict.is_right() || options.caller.protocol == Some(Protocol::Testlib) {
        write_stderr(&report.iter().map(message).collect::<String>());
    } else if !options.json {
        print_verdict(report.concat())?;
    }
    if options.json {
        print_verdict(to_json(&verdict, shown))?;
    }
    if let Some(saver) = saver {
        saver.save(shown).or_else(Failure::unless_closed_pipe)?;
    }
    match verdict.fault_count {
        0 => Ok(verdict.is_right()),
        faults => Err(Failure::Content(format!("{input_name}: {} in all", count(faults, "fault")))),
    }
}

/// Opens the files, and runs the check.
fn judge(options: &Options) -> Result<(Verdict, Option<Saver<'_>>), Failure> {
    let answers_path = options.answers_path()?;
    if options.input == dash() && answers_path == dash() {
        return Err(Failure::Usage("INPUT and OUTPUT cannot both be standard input".into()));
    }
    // Such a check writes messages while it reads, so it could read them back.
    if options.keep_going || options.running.progress == When::Always {
        [&options.input, answers_path].into_iter().try_for_each(input::refuse_if_stderr)?;
    }
    let mut runner = options.runner()?;
    // Both are opened before either is read, as one program may be waiting to write to both.
    let (cases, answers) = (input::open_file(&options.input)?, input::open_file(answers_path)?);
    // Answers from a pipe come from a program that may have a bar of its own.
    let is_terminal_free = platform::is_regular(&answers);
    let saver = options.save_wrong.as_ref().map(|path| Saver::new(path, options, &cases));
    let saver = saver.transpose()?;
    let cases = match &saver {
        Some(saver) => saver.first_reading(cases),
        None => Input::file(cases),
    };
    let cases = input::decompress(&options.input, cases)?;
    // Under a protocol, whatever a contestant writes is an answer, and must not make the judge fail.
    let answers = match options.caller.protocol {
        Some(_) => Input::file(answers).map_err(input::unreadable(answers_path))?,
        None => input::decompress(answers_path, Input::file(answers))?,
    };

    let progress = Progress::start(options.running.progress, is_terminal_free);
    let mut watch = Watch::new(progress, options.show_faults);
    let input_name = input::name(&options.input);
    watch.start_input(&input_name, &cases, 0);
    let result = runner.check_watched(cases, answers, &mut watch);
    // This clears the bar before anything is printed.
    drop(watch);
    if options.json
        && let Err(Error::Malformed(fault)) = &result
    {
        let mut verdict = Verdict::default();
        verdict.cases = runner.summary().cases;
        verdict.fault_count = 1;
        verdict.faults.push(fault.clone());
        print_verdict(to_json(&verdict, &[]))?;
    }
    let failed = |error| Failure::of_run(error, &input_name, &input::name(answers_path));
    Ok((result.map_err(failed)?, saver))
}

/// The message about a wrong answer, given the names of both files.
pub(super) fn describe(wrong: &WrongAnswer, input: &str, answers: &str) -> String {
    let place = wrong.answer_line.map_or(answers.into(), |line| format!("{answers}:{line}"));
    let Some(line) = wrong.case_line else { return format!("{place}: {}", wrong.reason) };
    let text = wrong.case_text.as_ref().map_or(String::new(), |text| format!(", '{text}'"));
    format!("{input}:{line}: wrong answer to case {}{text}: {place}: {}", wrong.case, wrong.reason)
}

/// `shown` are the wrong answers to list.
fn to_json(verdict: &Verdict, shown: &[WrongAnswer]) -> Value {
    let wrong_answer = |wrong: &WrongAnswer| {
        let flaw = match wrong.flaw {
            Flaw::Missing => "missing",
            Flaw::Extra => "extra",
            Flaw::NotShortest => "not_shortest",
            _ => "incorrect",
        };
        json!({
            "case": wrong.case,
            "input_line": wrong.case_line,
            "output_line": wrong.answer_line,
            "input": wrong.case_text,
            "flaw": flaw,
            "reason": wrong.reason,
        })
    };
    let fault = |fault: &Fault| json!({ "input_line": fault.line, "reason": fault.cause });
    json!({
        "cases": verdict.cases,
        "wrong": verdict.wrong,
        "first_wrong": verdict.wrong_answers.first().map(wrong_answer),
        "wrong_answers": shown.iter().map(wrong_answer).collect::<Value>(),
        "faults": verdict.fault_count,
        "first_fault": verdict.faults.first().map(fault),
    })
}

/// Copies the wrongly answered cases out of the input, for `--save-wrong`.
///
/// A case can be too long to keep in memory, and it is only known to be wanted once it has been
/// read. So the input's bytes are read a second time. Those of a pipe are copied as they come, before
/// they are decompressed or decoded, so the check sees exactly what it would see without the flag.
struct Saver<'a> {
    output: OutputFile,
    options: &'a Options,
    /// The file for the second reading: the input itself, or a temporary copy.
    file: File,
    /// Where the input starts, if it is a file that can be read again.
    start: Option<u64>,
}

impl<'a> Saver<'a> {
    /// `cases` is the open input, which has not been read yet.
    fn new(path: &Path, options: &'a Options, mut cases: &File) -> Result<Self, Failure> {
        let output = OutputFile::open(path, None)?;
        let is_output = |judged| output.replaces(judged) || input::is_file(judged, output.file());
        if is_output(&options.input) || is_output(options.answers_path()?) {
            let reason = "--save-wrong would replace a file that is being checked";
            return Err(Failure::refusal(name_of(path), reason));
        }
        let start = if platform::is_regular(cases) { cases.stream_position().ok() } else { None };
        let file = match start {
            Some(_) => cases.try_clone().map_err(input::unreadable(&options.input))?,
            None => tempfile::tempfile()
                .map_err(|error| Failure::Write(name_of(&env::temp_dir()), error))?,
        };
        Ok(Self { output, options, file, start })
    }

    /// The bytes of `cases`, for the check.
    fn first_reading(&self, cases: File) -> io::Result<Input<'static>> {
        match self.start {
            Some(_) => Input::file(cases),
            None => Ok(Input::reader(Tee { pipe: Pipe::new(cases), copy: self.file.try_clone()? })),
        }
    }

    /// Writes the cases of `wrong_answers` as they stand in the input. Malformed ones are left out.
    fn save(mut self, wrong_answers: &[WrongAnswer]) -> Result<(), Failure> {
        let well_formed = wrong_answers.iter().filter(|wrong| wrong.case_text.is_some());
        let last_lines: Vec<u64> = well_formed.filter_map(|wrong| wrong.case_line).collect();

        let unreadable = input::unreadable(&self.options.input);
        self.file.seek(SeekFrom::Start(self.start.unwrap_or(0))).map_err(&unreadable)?;
        // An archive from a pipe is decoded in order again, so that both readings agree on it.
        let bytes = match self.start {
            Some(_) => Input::file(&self.file),
            None => Ok(Input::reader(&self.file)),
        };
        let text = bytes.and_then(Input::decompress).and_then(Input::into_text);
        let text = BufReader::new(text.map_err(&unreadable)?);
        self.output.write(|writer, name| {
            copy_cases(text, &last_lines, self.options, writer)
                .map_err(|error| Failure::of_run(error, &input::name(&self.options.input), name))
        })?;
        // Standard input is left where the check left it.
        self.file.seek(SeekFrom::End(0)).map(drop).map_err(unreadable)
    }
}

/// Copies the cases that end on `last_lines`, which ascend. A count comes first if the job wants one.
fn copy_cases(
    mut text: impl BufRead,
    last_lines: &[u64],
    options: &Options,
    writer: &mut dyn Write,
) -> Result<(), Error> {
    /// A longer line is copied in parts. The lines of a valid two-line case are shorter.
    const LONGEST: u64 = 64 << 10;

    if options.job == Job::Ancient && !options.lines && !last_lines.is_empty() {
        writeln!(writer, "{}", last_lines.len()).map_err(Error::Write)?;
    }
    let has_two_lines = options.job != Job::Ancient && !options.lines;
    let mut part = Vec::new();
    // The last line that is not blank. Before the second line of a case, that is its first.
    let mut first_line = Vec::new();
    let mut number = 1;
    for &last_line in last_lines {
        while number <= last_line {
            part.clear();
            if text.by_ref().take(LONGEST).read_until(b'\n', &mut part).map_err(Error::Read)? == 0 {
                // The last line of the input may have no line feed.
                part.push(b'\n');
            }
            if number == last_line {
                writer.write_all(&mem::take(&mut first_line)).map_err(Error::Write)?;
                writer.write_all(&part).map_err(Error::Write)?;
            } else if has_two_lines && part.iter().any(u8::is_ascii_graphic) {
                first_line.clone_from(&part);
            }
            number += u64::from(part.ends_with(b"\n"));
        }
    }
    Ok(())
}

/// A reader that keeps a copy of all that it gives.
struct Tee {
    pipe: Pipe,
    copy: File,
}

impl Read for Tee {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.pipe.read(buffer)?;
        let failed =
            |error| io::Error::other(format!("no copy can be kept for --save-wrong: {error}"));
        self.copy.write_all(&buffer[..len]).map_err(failed)?;
        Ok(len)
    }
}
