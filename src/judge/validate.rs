//! Accepts only the inputs that a contest's statement promises a solution.
//!
//! Such an input has no blank lines, so the number of a line says what must be on it. A validator
//! is a job with no answers, which stops at its first fault.
//!
//! - A case of `jg` or `calc` is two short lines. Each is parsed, and must print as its own bytes.
//!   The cache remembers the cases that have passed.
//! - A line of `ancient` can be of any length. But after the count, each byte says all about which
//!   may come next. So it needs no parser, only a test of each pair of neighbours.

use std::fmt::Display;
use std::str::FromStr;

use bstr::ByteSlice;

use super::cache::{BLANK, RecordCache};
use super::reach::Reachable;
use super::{count_passing, parse_standard};
use crate::calc::{Buttons, Target};
use crate::jg::{Instruction, Word};
use crate::job::Job;
use crate::lines::{Layout, Quote};
use crate::stream::{
    self, Chunk, Converter, Error, Fault, Input, Output, Position, Report, Settings,
};

const CARRIAGE_RETURN: &str = "a carriage return (CR); lines must end in LF alone";
const BLANK_LINE: &str = "a blank line";

/// Fails with the first line of `input` that departs from the statement of `job`.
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
    if job == Job::Gray {
        return Err(Error::NoJudge);
    }
    if let Some(kind) = input.archive_kind().map_err(Error::reading)? {
        let cause = format!("an archive ({kind}); the input must be uncompressed ASCII");
        return Err(Fault::new(1, cause).into());
    }
    let validator =
        Validator { job, valid_cases: RecordCache::new()?, reachable: Reachable::default() };
    stream::run(&validator, input, &mut std::io::sink(), settings, report)
}

struct Validator {
    job: Job,
    valid_cases: RecordCache,
    reachable: Reachable,
}

/// Enough bytes for two lines that fit in a quote. A longer line of `jg` or `calc` is a fault, so
/// nothing after it matters.
const REMEMBERED: usize = 80;

/// What is remembered of the input so far.
#[derive(Clone, Debug, PartialEq)]
struct Seen {
    /// For `ancient`, this is the count.
    first_line: Quote,
    /// Line feeds stand in for any that would come before the input.
    last_bytes: [u8; REMEMBERED],
}

impl Converter for Validator {
    type State = Seen;
    type Survey = ();
    type Notes = ();

    fn start(&self) -> Seen {
        Seen { first_line: Quote::default(), last_bytes: [b'\n'; _] }
    }

    fn survey(&self, _chunk: &Chunk) {}

    fn advance(&self, seen: &mut Seen, chunk: &Chunk, (): ()) {
        let text = &chunk.text()[..chunk.input_len()];
        if chunk.line_number(Position::default()) == 1 {
            extend(&mut seen.first_line, text);
        }
        let new = text.len().min(REMEMBERED);
        seen.last_bytes.rotate_left(new);
        seen.last_bytes[REMEMBERED - new..].copy_from_slice(&text[text.len() - new..]);
    }

    fn convert(&self, seen: &mut Seen, chunk: &Chunk, output: &mut Output) {
        let before = seen.last_bytes;
        self.advance(seen, chunk, ());
        let result = match self.job {
            Job::Ancient => check_numbers(chunk, before[REMEMBERED - 1], &seen.first_line, output),
            _ => self.check_two_line_cases(chunk, &before, output),
        };
        if let Err(fault) = result.and_then(|()| self.check_end(chunk, seen)) {
            output.report(fault.line, fault.cause);
        }
    }
}

impl Validator {
    /// Checks a chunk of `jg` or `calc`, which comes after the bytes `before`.
    fn check_two_line_cases(
        &self,
        chunk: &Chunk,
        before: &[u8],
        output: &mut Output,
    ) -> Result<(), Fault> {
        let mut earlier_lines = before.rsplit_str("\n").map(Quote::new);
        let mut current = earlier_lines.next().unwrap_or_default();
        let mut previous = earlier_lines.next().unwrap_or_default();
        let mut position = Position::default();
        while let Some((number, part)) = chunk.next_line(&mut position) {
            extend(&mut current, part);
            // A line that may never end is refused as soon as it is too long.
            if number == unended_line(chunk) && !current.is_cut() {
                break;
            }
            let first = is_second(number).then(|| previous.bytes().to_str().unwrap_or_default());
            let result = short_line(&current).and_then(|line| match current.is_cut() {
                true => Err(expected("a shorter line", line)),
                false => self.check_line(first, line),
            });
            result.map_err(|cause| Fault::new(number, cause))?;
            previous = std::mem::take(&mut current);
            if is_second(number) {
                let skipped = self.skip_valid_cases(chunk, position, output);
                output.cases += 1 + skipped.lines as u64 / 2;
                position += skipped;
            }
        }
        Ok(())
    }

    /// Passes the valid cases from `position` on through the cache, and returns how far it got.
    fn skip_valid_cases(&self, chunk: &Chunk, position: Position, output: &mut Output) -> Position {
        // The line feed that the last chunk gains would pass for one that the input lacks.
        if chunk.is_last {
            return Position::default();
        }
        let work_out = |case: &[u8]| {
            let (first, second) =
                str::from_utf8(case).ok()?.strip_suffix('\n')?.split_once('\n')?;
            self.check_line(None, first).ok()?;
            self.check_line(Some(first), second).ok()?;
            // A blank record leaves no output.
            Some(BLANK)
        };
        let text = chunk.text_from(position.bytes);
        self.valid_cases.write_records(text, Layout::TwoLines, &work_out, output)
    }

    /// Checks a line. For the second of a case, it is also given the `first`, which has passed.
    fn check_line(&self, first: Option<&str>, line: &str) -> Result<(), String> {
        match (self.job, first) {
            (Job::Jg, None) if matches!(line, "0" | "1") => Ok(()),
            (Job::Jg, None) => Err(expected("a type, 0 or 1", line)),
            (Job::Jg, Some("0")) => standard::<Word>(line).map(drop),
            (Job::Jg, Some(_)) => standard::<Instruction>(line).map(drop),
            (_, None) => {
                // Any order is standard, so they cannot be compared with the set written back.
                let is_each_once = parse::<Buttons>(line)?.iter().count() == line.len();
                if !is_each_once || line.bytes().any(|byte| byte.is_ascii_uppercase()) {
                    let what = "each button once, in lower case and with no blanks";
                    return Err(expected(what, line));
                }
                Ok(())
            }
            (_, Some(first)) => {
                let (buttons, target): (Buttons, Target) = (parse(first)?, standard(line)?);
                if !self.reachable.contains(buttons, target) {
                    let remedy = "'gen --reachable' leaves such targets out";
                    return Err(format!("the buttons '{buttons}' cannot reach {target}; {remedy}"));
                }
                Ok(())
            }
        }
    }

    /// Checks that the input may end after `chunk`, if it does. All that it has so far is valid.
    fn check_end(&self, chunk: &Chunk, seen: &Seen) -> Result<(), Fault> {
        let line = unended_line(chunk);
        let fault = |line, cause: &str| Err(Fault::new(line, cause));
        match self.job {
            _ if !chunk.is_last => Ok(()),
            _ if chunk.had_ctrl_z => fault(line, "a Ctrl-Z at the end of the input"),
            _ if !seen.last_bytes.ends_with(b"\n") => fault(line, "the last line has no line feed"),
            Job::Ancient if line > 1 => {
                let (count, cases) = (parse_count(&seen.first_line)?, line - 2);
                if cases < count {
                    return fault(1, &format!("the count is {count}, but the input has {cases}"));
                }
                Ok(())
            }
            Job::Ancient => fault(1, "expected the number of cases, found an empty input"),
            _ if line == 1 => fault(1, "expected at least one case, found an empty input"),
            _ if is_second(line) => fault(line - 1, "the input ends inside this case"),
            _ => Ok(()),
        }
    }
}

fn is_second(line_number: u64) -> bool {
    line_number.is_multiple_of(2)
}

/// Checks a chunk of `ancient`. `first_line` is that of the input, as far as this chunk shows it.
fn check_numbers(
    chunk: &Chunk,
    byte_before: u8,
    first_line: &Quote,
    output: &mut Output,
) -> Result<(), Fault> {
    if unended_line(chunk) == 1 && !first_line.is_cut() {
        return Ok(());
    }
    let count = parse_count(first_line)?;

    // The pairs are tested from the end of the count on, and fit up to `end`, which is on `line`.
    let text = &chunk.text()[..chunk.input_len()];
    let start_line = chunk.line_number(Position::default());
    let before = |at: usize| *text[..at].last().unwrap_or(&byte_before);
    let start = if start_line == 1 { text.find_byte(b'\n').map_or(0, |at| at + 1) } else { 0 };
    let end = start + count_fitting(before(start), &text[start..]);
    let line = unended_line(chunk) - memchr::memchr_iter(b'\n', &text[end..]).count() as u64;
    let misfit = text.get(end);

    // The cases are on the lines from 2 up to this one, where the input must end.
    let end_line = count.saturating_add(2);
    output.cases = line.min(end_line).saturating_sub(start_line.max(2));
    let has_line_begun = misfit.is_some() || before(end) != b'\n';
    if line > end_line || line == end_line && has_line_begun {
        return Err(Fault::new(end_line, format!("the count is {count}, but the input goes on")));
    }
    misfit.map_or(Ok(()), |&byte| Err(Fault::new(line, explain(before(end), byte))))
}

/// The number of cases that the first line of `ancient` promises.
fn parse_count(first_line: &Quote) -> Result<u64, Fault> {
    let line = short_line(first_line).map_err(|cause| Fault::new(1, cause))?;
    let what = "the number of cases, with no leading zero or blank";
    parse_standard(line).ok_or_else(|| Fault::new(1, expected(what, line)))
}

/// How many bytes come before the first that may not follow the one before it.
fn count_fitting(byte_before: u8, text: &[u8]) -> usize {
    if text.first().is_some_and(|&first| may_follow(byte_before, first)) {
        1 + count_passing(text, &text[1..], may_follow)
    } else {
        0
    }
}

/// This has no branches, so that the compiler can test many pairs at once in vectors.
#[inline(always)]
fn may_follow(before: u8, byte: u8) -> bool {
    let is_letter = |byte| (byte == b'a') | (byte == b'b');
    let is_digit = |byte| byte | 1 == b'1';
    (before == b'\n') & is_letter(byte)
        | is_letter(before) & (byte == b' ')
        | (before == b' ') & is_digit(byte)
        | is_digit(before) & (is_digit(byte) | (byte == b'\n'))
}

/// Why `byte` may not follow the one before it.
fn explain(before: u8, byte: u8) -> String {
    match (before, byte) {
        (_, b'\r') => CARRIAGE_RETURN.into(),
        (b'\n', b'\n') => BLANK_LINE.into(),
        (b'\n', _) => expected("a letter, a or b", [byte]),
        (b'a' | b'b', _) => expected("a space after the letter", [byte]),
        _ => expected("a binary digit, 0 or 1", [byte]),
    }
}

fn parse<T: FromStr<Err: Display>>(line: &str) -> Result<T, String> {
    line.parse().map_err(|error: T::Err| error.to_string())
}

/// The value of a line that is in the standard spelling.
fn standard<T: FromStr<Err: Display> + Display>(line: &str) -> Result<T, String> {
    match parse_standard(line) {
        Some(value) => Ok(value),
        None => Err(expected(format_args!("'{}'", parse::<T>(line)?), line)),
    }
}

fn expected(what: impl Display, line: impl AsRef<[u8]>) -> String {
    format!("expected {what}, found '{}'", Quote::new(line.as_ref()))
}

/// The text of a line that should be short, unless it is wrong in a way that is the same for every job.
fn short_line(line: &Quote) -> Result<&str, String> {
    let line = line.bytes();
    match str::from_utf8(line) {
        _ if line.contains(&b'\r') => Err(CARRIAGE_RETURN.into()),
        _ if line.trim_ascii().is_empty() => Err(BLANK_LINE.into()),
        Ok(text) if text.is_ascii() => Ok(text),
        _ => Err(expected("ASCII", line)),
    }
}

/// Adds `text` to a line, up to a line feed. A line that fills the quote is too long to be valid.
fn extend(line: &mut Quote, text: &[u8]) {
    line.extend(text.iter().copied().take_while(|&byte| byte != b'\n'));
}

/// The number of the line that the input leaves open after this chunk. It may have no byte yet.
fn unended_line(chunk: &Chunk) -> u64 {
    chunk.tail().0 - u64::from(chunk.is_last)
}
