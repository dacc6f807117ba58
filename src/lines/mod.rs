//! Turns lines into cases: the accepted spellings, batches for the kernels, and where a case starts.
//!
//! A job of short lines implements [`LineJob`], and [`ByLine`] runs it on the engine. Each line of
//! a chunk then takes the first of these ways that accepts it:
//!
//! ```text
//! as it is ────────────▶ batch ──▶ the job's kernel
//! tidied   ────────────▶ batch ──▶ the job's kernel
//! as it is ──▶ reader ──▶ the job's plain parser, which also words the fault
//! ```

mod batch;
mod blanks;
mod by_line;
mod quote;
mod reader;
mod starts;
mod tidy;

use std::fmt::{Debug, Display};

pub(crate) use self::batch::{BATCH, Batch, Layout, for_each_batch};
pub(crate) use self::blanks::{
    BYTE_ORDER_MARK, NO_BREAK_SPACE, Spacing, count_non_blank_lines, is_blank, trim,
    with_ascii_blanks,
};
pub(crate) use self::by_line::ByLine;
pub(crate) use self::quote::Quote;
use self::reader::Parsed;
pub(crate) use self::reader::{BadLine, Line, LineReader, MAX_LINE};
pub(crate) use self::tidy::{FastPath, Gaps, LetterCase, Spelling};
use crate::stream::{Output, Position, Text};

/// The end of a message about a two-line case, where the line would be a whole case by itself.
pub(crate) const TRY_LINES: &str = "for one case to a line, use --lines";

/// The bit that makes an ASCII letter lower case. Every digit has it already.
pub(crate) const LOWER_CASE_BIT: u8 = b'a' ^ b'A';

/// The options that every job has.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Options {
    /// One line for a case, or two where the job has such a form.
    pub layout: Layout,
    /// Answer a malformed case with `invalid`, and go on.
    pub keep_going: bool,
    /// Write each case and a tab before its answer.
    pub with_input: bool,
}

/// A job whose cases are lines of limited length, and whose answers are one line each.
///
/// The job parses and answers single cases. Blank lines, line ends, lines that a chunk cuts, shards
/// and the [`Options`] are taken care of by [`ByLine`].
pub(crate) trait LineJob: Sync {
    type Case;
    type Error: Display + From<BadLine>;

    /// The parser for the same cases on two lines, or [`OneLineOnly`].
    type TwoLines: TwoLineParser<Self::Case, Self::Error>;

    /// Whether the job wants to know the [`Line::preamble`]. Its cases must then be one line each.
    const HAS_PREAMBLE: bool = false;

    /// Whether `line` is no case but text to copy, such as a heading. The preamble is all such lines
    /// at the start of the input.
    fn copies(&self, _line: Line) -> bool {
        false
    }

    /// Parses a case that is on one line, which is trimmed and not blank.
    fn parse(&self, line: &[u8]) -> Result<Self::Case, Self::Error>;

    /// Writes a case in its standard one-line spelling, with no line feed.
    fn write_case(&self, case: &Self::Case, output: &mut Output);

    /// Writes the answer to a case, with its line feed.
    fn write_answer(&self, case: Self::Case, output: &mut Output);

    /// Reports a malformed case, and writes what stands in for its answer.
    fn reject(&self, line: u64, cause: Self::Error, options: Options, output: &mut Output) {
        output.reject(line, cause, options.with_input);
    }

    /// Answers a line that the kernel did not take, given what the plain parser made of it.
    #[inline]
    fn answer(&self, line: Line, parsed: Parsed<Self>, options: Options, output: &mut Output) {
        match parsed {
            Err(cause) => self.reject(line.number, cause, options, output),
            // After a fault that stops the run, a slow answer would only delay the message.
            Ok(_) if output.has_fault() && !options.keep_going => {}
            Ok(case) => self.accept(case, options, output),
        }
    }

    /// Writes the whole line of output for a valid case.
    #[inline]
    fn accept(&self, case: Self::Case, options: Options, output: &mut Output) {
        if options.with_input {
            self.write_case(&case, output);
            output.write(b"\t");
        }
        self.write_answer(case, output);
        output.count_plain_case();
    }

    /// Whether lines may be tidied. They may not if the answers keep any of their text.
    fn may_tidy(&self) -> bool {
        true
    }

    /// The spelling that the kernel wants. Lines that it refuses are tidied to this, and tried again.
    fn spelling(&self, layout: Layout) -> Spelling;

    /// The kernel. It answers cases from the start of `text` for as long as it can, and returns how
    /// far it got. It may refuse any case, which then goes to the plain parser.
    fn answer_quickly(&self, text: Text, options: Options, output: &mut Output) -> Position;

    /// As [`Converter::longest_chunk`](crate::stream::Converter::longest_chunk).
    fn longest_chunk(&self) -> usize {
        usize::MAX
    }
}

/// The state of a plain parser for cases of two lines, between one line and the next.
pub(crate) trait TwoLineParser<Case, Error>: Copy + PartialEq + Debug + Send + Sync {
    /// The state before a case, or `None` if the job has no two-line form.
    const START: Option<Self>;

    /// Whether a line that passes [`is_first_line`](Self::is_first_line) starts a case even after a
    /// fault. If not, lines must take strict turns as first and second, whatever is in them.
    const RESYNCHRONIZES: bool;

    /// Whether a trimmed line cannot be the second of a valid case.
    fn is_first_line(line: &[u8]) -> bool;

    /// Takes the line with this number, which is trimmed and not blank. Returns the case that it
    /// completes, or the fault that it shows.
    fn read(&mut self, number: u64, line: Result<&[u8], Error>) -> Option<Result<Case, Error>>;

    /// The fault if the input ends here, with the number of its line.
    fn cut_off(&self) -> Option<(u64, Error)>;
}

/// The [`TwoLineParser`] of a job that has no two-line form. It has no values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum OneLineOnly {}

impl<Case, Error> TwoLineParser<Case, Error> for OneLineOnly {
    const START: Option<Self> = None;
    const RESYNCHRONIZES: bool = true;

    fn is_first_line(_line: &[u8]) -> bool {
        true
    }

    fn read(&mut self, _number: u64, _line: Result<&[u8], Error>) -> Option<Result<Case, Error>> {
        match *self {}
    }

    fn cut_off(&self) -> Option<(u64, Error)> {
        match *self {}
    }
}

/// The value of one or more decimal digits. It saturates, so a huge number never wraps into range.
pub(crate) fn decimal(digits: &[u8]) -> Option<u32> {
    let append = |value: u32, &byte: &u8| {
        Some(value.saturating_mul(10).saturating_add(char::from(byte).to_digit(10)?))
    };
    if digits.is_empty() { None } else { digits.iter().try_fold(0, append) }
}
