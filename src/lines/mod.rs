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
mod case_start;
mod fast_path;
mod job;
mod quote;
mod reader;
mod spacing;
mod starts;
mod tidy;

pub(crate) use batch::{BATCH, Batch, Layout, for_each_batch};
pub(crate) use blanks::{BYTE_ORDER_MARK, NO_BREAK_SPACE, is_blank, trim, with_plain_blanks};
pub(crate) use by_line::ByLine;
pub(crate) use fast_path::FastPath;
pub(crate) use job::{LineJob, OneLineOnly, Options, TwoLineParser};
pub(crate) use quote::Quote;
pub(crate) use reader::{BadLine, Line, LineReader, MAX_LINE};
pub(crate) use spacing::{Spacing, count_non_blank_lines};
pub(crate) use tidy::{Gaps, LetterCase, Spelling};

/// The end of a message about a two-line case, where the line would be a whole case by itself.
pub(crate) const TRY_LINES: &str = "for one case to a line, use --lines";

/// The bit that makes an ASCII letter lower case. Every digit has it already.
pub(crate) const LOWER_CASE_BIT: u8 = b'a' ^ b'A';

/// The value of one or more decimal digits. It saturates, so a huge number never wraps into range.
pub(crate) fn decimal(digits: &[u8]) -> Option<u32> {
    let append = |value: u32, &byte: &u8| {
        Some(value.saturating_mul(10).saturating_add(char::from(byte).to_digit(10)?))
    };
    digits.iter().try_fold(0, append).filter(|_| !digits.is_empty())
}
