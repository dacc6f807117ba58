//! Turns lines into cases: the accepted spellings, batches for the kernels, and where a case starts.
//!
//! A job of short lines has a [`LineFormat`] and implements [`LineJob`], and [`ByLine`] runs it on the
//! engine. Each line of a chunk then takes the first of these ways that accepts it:
//!
//! ```text
//! as it is ────────────▶ batch ──▶ the job's kernel
//! tidied   ────────────▶ batch ──▶ the job's kernel
//! as it is ──▶ reader ──▶ the job's plain parser, which also explains a fault
//! ```

mod batch;
mod blanks;
mod by_line;
mod quote;
mod reader;
mod tidy;

use std::fmt::{Debug, Display};

pub(crate) use self::batch::{BATCH, Batch, Layout, for_each_batch};
pub(crate) use self::blanks::{
    BYTE_ORDER_MARK, NO_BREAK_SPACE, Spacing, count_non_blank_lines, is_blank, trim,
    with_ascii_blanks,
};
pub(crate) use self::by_line::ByLine;
pub(crate) use self::quote::Quote;
pub(crate) use self::reader::{BadLine, Line, LineReader, MAX_LINE, MAX_ROW};
pub(crate) use self::tidy::{FastPath, Gaps, LetterCase, Spelling};
use crate::stream::{Notes, Output, Position, Text};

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
    /// Skip no line: a blank line or a count is a malformed case. The layout is then one line.
    pub every_line: bool,
}

/// How the cases of a job are written, on lines of limited length. The job and its judge share it.
///
/// A value is the state of the plain parser for cases of two lines, and the default is the state
/// before a case. A format that has no two-line form needs only the methods that have no body.
pub(crate) trait LineFormat: Copy + Default + PartialEq + Debug + Send + Sync {
    type Case;
    type Error: Display + From<BadLine>;

    /// Whether a valid case can have no line that passes [`starts_case`](Self::starts_case). The lines
    /// that do not pass must then take strict turns as first and second, whatever is in them.
    const TAKES_TURNS: bool = false;

    /// The spelling that a kernel wants. Lines that it refuses are tidied to this, and tried again.
    fn spelling(layout: Layout) -> Spelling;

    /// Parses a case that is on one line, which is trimmed and not blank.
    fn parse(line: &[u8]) -> Parsed<Self>;

    /// Whether a trimmed line starts a case wherever it stands, even after a fault.
    fn starts_case(_line: &[u8]) -> bool {
        true
    }

    /// Whether a byte, after the one before it, may show that its line passes [`starts_case`](Self::starts_case).
    /// Each line that passes has such a byte. This is asked of whole chunks, so it must have no branch.
    fn may_start_case(_previous: u8, _byte: u8) -> bool {
        true
    }

    /// Whether a trimmed line starts a case in an input that has no fault.
    fn starts_valid_case(line: &[u8]) -> bool {
        Self::starts_case(line)
    }

    /// Takes the line with this number, which is trimmed and not blank. Returns the case that it
    /// completes, or the fault that it shows.
    fn read(&mut self, _number: u64, line: Result<&[u8], Self::Error>) -> Option<Parsed<Self>> {
        Some(line.and_then(Self::parse))
    }

    /// The fault if the input ends here, with the number of its line.
    fn cut_off(&self) -> Option<(u64, Self::Error)> {
        None
    }
}

/// A case, or why it is malformed.
pub(crate) type Parsed<F> = Result<<F as LineFormat>::Case, <F as LineFormat>::Error>;

/// A job whose cases have a [`LineFormat`], and whose answers are one line each.
///
/// [`ByLine`] takes care of blank lines, line ends, lines that a chunk cuts, and shards.
pub(crate) trait LineJob: Sync {
    type Format: LineFormat;

    /// What the job counts in a chunk.
    type Notes: Notes;

    /// Whether any of the input may be copied to the output. The job is then told the
    /// [`Line::preamble`], and its cases must be one line each.
    const MAY_COPY: bool = false;

    /// The kernel. It answers cases from the start of `text` for as long as it can, and returns how
    /// far it got. It may refuse any case, which then goes to the plain parser.
    fn answer_quickly(
        &self,
        text: Text,
        options: Options,
        output: &mut Output<Self::Notes>,
    ) -> Position;

    /// Answers or rejects a case that the kernel did not take, and that ends on `line`.
    fn answer(
        &self,
        line: Line,
        case: Parsed<Self::Format>,
        options: Options,
        output: &mut Output<Self::Notes>,
    );

    /// Whether `line` is no case but text to copy, such as a heading. The preamble is all such lines
    /// at the start of the input.
    fn copies(&self, _line: Line) -> bool {
        false
    }

    /// Whether each answer keeps text of its line. Lines are then never tidied, may be as long as
    /// [`MAX_ROW`], and are passed to [`answer`](Self::answer) even if they are blank.
    fn keeps_text(&self) -> bool {
        false
    }

    /// The most bytes worth taking as one chunk.
    fn longest_chunk(&self) -> usize {
        usize::MAX
    }
}

/// The value of one or more decimal digits. It saturates, so a huge number never wraps into range.
pub(crate) fn decimal(digits: &[u8]) -> Option<u32> {
    let append = |value: u32, &byte: &u8| {
        Some(value.saturating_mul(10).saturating_add(char::from(byte).to_digit(10)?))
    };
    if digits.is_empty() { None } else { digits.iter().try_fold(0, append) }
}
