//! Accepts only the inputs that a contest's statement promises a solution.
//!
//! Such an input has no blank lines, so the number of a line says what must be on it. A validator
//! is a job with no answers, which stops at its first fault.

mod numbers;
mod two_lines;

use std::fmt::Display;
use std::io;
use std::str::FromStr;

use self::numbers::NumberValidator;
use self::two_lines::TwoLineValidator;
use super::cache::RecordCache;
use super::reach::Reachable;
use super::standard::{Departure, parse_standard};
use crate::calc::{Buttons, Target};
use crate::jg::{Instruction, Word};
use crate::job::Job;
use crate::lines::Quote;
use crate::stream::{self, Chunk, Error, Fault, Input, Report, Settings};

const CARRIAGE_RETURN: &str = "a carriage return (CR); lines must end in LF alone";
const BLANK_LINE: &str = "a blank line";

pub(crate) fn validate(
    job: Job,
    mut input: Input,
    settings: &Settings,
    report: Report,
) -> Result<(), Error> {
    // The engine would take these off, and decode what follows.
    for mark in [&b"\xEF\xBB\xBF"[..], b"\xFF\xFE", b"\xFE\xFF"] {
        if input.starts_with(mark).map_err(Error::reading)? {
            return Err(Fault::new(1, "a byte order mark; the input must be ASCII").into());
        }
    }
    let reachable;
    let check_line: two_lines::CheckLine = match job {
        Job::Ancient => {
            return stream::run(&NumberValidator, input, &mut io::sink(), settings, report);
        }
        Job::Gray => return Err(Error::NoJudge),
        Job::Jg => &check_jg,
        Job::Calc => {
            reachable = Reachable::default();
            &|first, line| check_calc(first, line, &reachable)
        }
    };
    let validator = TwoLineValidator { check_line, cache: RecordCache::new()? };
    stream::run(&validator, input, &mut io::sink(), settings, report)
}

fn check_jg(first: Option<&str>, line: &str) -> Result<(), String> {
    match first {
        None if matches!(line, "0" | "1") => Ok(()),
        None => Err(expected("a type, 0 or 1", line)),
        Some("0") => standard::<Word>(line).map(drop),
        Some(_) => standard::<Instruction>(line).map(drop),
    }
}

fn check_calc(first: Option<&str>, line: &str, reachable: &Reachable) -> Result<(), String> {
    let buttons = first.unwrap_or(line).parse::<Buttons>().map_err(|error| error.to_string())?;
    if first.is_some() {
        let target: Target = standard(line)?;
        if !reachable.contains(buttons, target) {
            let remedy = "'gen --reachable' leaves such targets out";
            return Err(format!("the buttons '{buttons}' cannot reach {target}; {remedy}"));
        }
    // Any order is standard, so they cannot be compared with the set written back.
    } else if line.len() != buttons.iter().count() || line.bytes().any(|it| it.is_ascii_uppercase())
    {
        return Err(expected("each button once, in lower case and with no blanks", line));
    }
    Ok(())
}

/// The value of a line that is in the standard spelling.
fn standard<T: FromStr<Err: Display> + Display>(line: &str) -> Result<T, String> {
    parse_standard(line).map_err(|departure: Departure<T>| match departure {
        Departure::Malformed(error) => error.to_string(),
        Departure::Respelled(value) => expected(format_args!("'{value}'"), line),
    })
}

fn expected(what: impl Display, line: impl AsRef<[u8]>) -> String {
    format!("expected {what}, found '{}'", Quote::new(line.as_ref()))
}

/// The text of a line that should be short, unless it is wrong in a way that is the same for every job.
fn short_line(line: &[u8]) -> Result<&str, String> {
    match str::from_utf8(line) {
        _ if line.contains(&b'\r') => Err(CARRIAGE_RETURN.into()),
        _ if line.trim_ascii().is_empty() => Err(BLANK_LINE.into()),
        Ok(text) if text.is_ascii() => Ok(text),
        _ => Err(expected("ASCII", line)),
    }
}

/// Adds a piece to a line. A line that fills the quote is too long to be valid.
fn extend(line: &mut Quote, piece: &[u8]) {
    for &byte in piece {
        if line.is_cut() {
            break;
        }
        line.push(byte);
    }
}

/// The text of a chunk, without the line feed that the engine adds at the end of the input.
fn input_text(chunk: &Chunk) -> &[u8] {
    &chunk.text()[..chunk.text().len() - usize::from(chunk.is_last())]
}

/// Checks that the input stops right after a line feed, in its last chunk. `line` is the next line.
fn check_last_byte(chunk: &Chunk, line: u64, is_at_line_start: bool) -> Result<(), Fault> {
    if chunk.had_ctrl_z {
        Err(Fault::new(line, "a Ctrl-Z at the end of the input"))
    } else if is_at_line_start {
        Ok(())
    } else {
        Err(Fault::new(line, "the last line has no line feed"))
    }
}
