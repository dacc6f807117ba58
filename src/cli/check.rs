//! The subcommand `check`.

use std::fs;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tristream::calc::Budget;
use tristream::{Error, Flaw, Job, Runner, Verdict, WrongAnswer};

use super::failure::{Failure, count, message, name_of, write_stderr};
use super::input::{self, dash};
use super::output::print;
use super::progress::{Progress, When};
use super::values;
use super::watch::{self, Watch};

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

    /// Read one case to a line
    #[arg(long, help_heading = "Judging")]
    lines: bool,
    /// Refuse calc keys that are not the fewest
    #[arg(long, help_heading = "Judging")]
    shortest: bool,
    /// Count every wrong answer, and take "invalid" for a malformed case
    #[arg(long, help_heading = "Judging")]
    keep_going: bool,

    /// Write the verdict as JSON
    #[arg(long, help_heading = "Reporting")]
    json: bool,
    /// Take the arguments, and give the statuses, of a contest system
    #[arg(long, help_heading = "Reporting")]
    protocol: Option<Protocol>,
    /// Describe this many of the faults that are passed over, or all
    #[arg(long, value_name = "N", default_value = "20", value_parser = watch::faults_wanted)]
    #[arg(help_heading = "Reporting")]
    show_faults: u64,

    /// Threads to use [default: one for each core]
    #[arg(short = 'j', long, value_name = "N", value_parser = values::threads, help_heading = "Running")]
    threads: Option<NonZeroUsize>,
    /// When to show progress on standard error
    #[arg(long, value_name = "WHEN", default_value = "auto", help_heading = "Running")]
    progress: When,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Protocol {
    /// INPUT OUTPUT ANSWER [REPORT]; 0 if right, 1 if wrong, 3 if it cannot judge
    Testlib,
    /// INPUT ANSWER FEEDBACK_DIR, with the output on standard input; 42 if right, 43 if wrong
    Kattis,
}

/// Returns the exit status.
pub(super) fn run(options: &Options) -> u8 {
    let outcome = files(options).and_then(|(answers, report)| judge(options, answers, report));
    match (outcome.map_err(Failure::report), options.protocol) {
        (Ok(is_right), Some(Protocol::Kattis)) => 43 - u8::from(is_right),
        (Ok(is_right), _) => u8::from(!is_right),
        (Err(_), Some(Protocol::Testlib)) => 3,
        (Err(status), _) => status,
    }
}

/// The status for arguments that cannot be parsed. To testlib's callers, 2 blames the contestant.
pub(super) fn usage_status(usual: u8) -> u8 {
    let is_testlib = std::env::args_os().any(|it| it == "testlib" || it == "--protocol=testlib");
    if is_testlib { 3 } else { usual }
}

/// Where the answers are, and where a contest system wants the verdict.
fn files(options: &Options) -> Result<(&Path, Option<PathBuf>), Failure> {
    let usage = |text: &str| Err(Failure::Usage(text.into()));
    let (answers, report) = match (options.protocol, &options.rest[..]) {
        (None, []) => (dash(), None),
        (None, [output] | [output, _]) | (Some(Protocol::Testlib), [output, _]) => {
            (&**output, None)
        }
        (Some(Protocol::Testlib), [output, _, report]) => (&**output, Some(report.clone())),
        // A problem's own flags for its validator may follow.
        (Some(Protocol::Kattis), [_, folder, ..]) => {
            (dash(), Some(folder.join("judgemessage.txt")))
        }
        (None, _) => return usage("check takes INPUT [OUTPUT [ANSWER]]"),
        (Some(Protocol::Testlib), _) => return usage("testlib takes INPUT OUTPUT ANSWER [REPORT]"),
        (Some(Protocol::Kattis), _) => return usage("kattis takes INPUT ANSWER FEEDBACK_DIR"),
    };
    if options.input == dash() && answers == dash() {
        return usage("INPUT and OUTPUT cannot both be standard input");
    }
    if options.shortest && options.job != Job::Calc {
        return usage("--shortest is for calc");
    }
    Ok((answers, report))
}

/// Returns whether the answers are right.
fn judge(options: &Options, answers: &Path, report: Option<PathBuf>) -> Result<bool, Failure> {
    let runner = Runner::new(options.job).lines(options.lines).keep_going(options.keep_going);
    let runner = if options.shortest { runner.shortest(Budget::default()) } else { runner };
    let mut runner = values::configure(runner, options.threads)?;
    let (input_name, answers_name) = (input::name(&options.input), input::name(answers));
    // Both are opened before either is read, as one program may be waiting to write to both.
    let (cases, raw_answers) = (input::open_raw(&options.input)?, input::open_raw(answers)?);
    let cases = input::unpack(cases, &options.input, None)?;
    // Whatever a contestant writes is an answer, and must not make the judge fail.
    let answers = if options.protocol.is_some() {
        raw_answers
    } else {
        input::unpack(raw_answers, answers, None)?
    };

    // Answers from a pipe come from a program that may have a bar of its own.
    let progress = Progress::start(options.progress, answers.size().is_some(), || cases.size());
    let mut watch = Watch::new(progress, options.show_faults);
    let result = runner.check_watched(cases, answers, watch.start_input(&input_name));
    drop(watch);
    if let (Err(Error::Malformed(fault)), true) = (&result, options.json) {
        let mut verdict = Verdict::default();
        (verdict.cases, verdict.fault_count) = (runner.summary().cases, 1);
        verdict.faults.push(fault.clone());
        print(format!("{}\n", to_json(&verdict))).or_else(Failure::unless_closed_pipe)?;
    }
    let verdict = result.map_err(|error| Failure::of_run(error, &input_name, &answers_name))?;

    let mut lines: Vec<_> =
        verdict.wrong_answers.iter().map(|it| describe(it, &input_name, &answers_name)).collect();
    let cases = count(verdict.cases, "case");
    if verdict.is_right() {
        lines.push(format!("{cases}, all answers right"));
    } else if options.keep_going {
        lines.push(format!("{cases}, {}", count(verdict.wrong, "wrong answer")));
    }
    if let Some(path) = report {
        fs::write(&path, lines.join("\n") + "\n")
            .map_err(|error| Failure::Write(name_of(&path), error))?;
    }
    // A testlib checker says all that it has to say on standard error.
    let is_news = verdict.is_right() && options.protocol != Some(Protocol::Testlib);
    if !is_news {
        write_stderr(&lines.iter().map(message).collect::<String>());
    }
    let news = if options.json {
        Some(to_json(&verdict).to_string())
    } else {
        lines.pop().filter(|_| is_news)
    };
    news.map_or(Ok(()), |line| print(line + "\n")).or_else(Failure::unless_closed_pipe)?;
    match verdict.fault_count {
        0 => Ok(verdict.is_right()),
        faults => Err(Failure::Content(format!("{input_name}: {} in all", count(faults, "fault")))),
    }
}

pub(super) fn describe(wrong: &WrongAnswer, input: &str, answers: &str) -> String {
    let place = wrong.answer_line.map_or(answers.into(), |line| format!("{answers}:{line}"));
    let Some(line) = wrong.case_line else { return format!("{place}: {}", wrong.reason) };
    let text = wrong.case_text.as_ref().map_or(String::new(), |text| format!(", '{text}'"));
    format!("{input}:{line}: wrong answer to case {}{text}: {place}: {}", wrong.case, wrong.reason)
}

fn to_json(verdict: &Verdict) -> Value {
    let wrong_answers = verdict.wrong_answers.iter().map(|wrong| {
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
    });
    let wrong_answers: Vec<_> = wrong_answers.collect();
    json!({
        "cases": verdict.cases,
        "wrong": verdict.wrong,
        "first_wrong": wrong_answers.first(),
        "wrong_answers": wrong_answers,
        "faults": verdict.fault_count,
        "first_fault": verdict.faults.first().map(|it| json!({ "input_line": it.line, "reason": it.cause })),
    })
}
