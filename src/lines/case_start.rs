//! Finds the last start of a two-line case in a chunk, without parsing all the lines before it.
//!
//! The engine needs that to get past a chunk quickly, and a shard needs it to begin in the middle
//! of a file. Both go by [`last_sure_start`], so they cannot disagree.

use std::ops::RangeInclusive;

use super::count_non_blank_lines;
use super::reader::with_clean_line;
use crate::stream::{Chunk, Position};

/// No line that starts with one of these is blank.
pub(super) const VISIBLE: RangeInclusive<u8> = b'!'..=b'~';

/// Where a new parser can start and still be in the right state at the end of the chunk.
///
/// That is the last line that passes `is_first_line` and has another non-blank line after it. The
/// state right after a first line can depend on the fault that it revealed in the case before.
/// One non-blank line later it no longer does.
pub(super) fn last_sure_start(chunk: &Chunk, is_first_line: fn(&[u8]) -> bool) -> Option<Position> {
    let starts_case = |line| with_clean_line(line, |line| line.is_ok_and(is_first_line));
    let mut candidates = non_blank_lines_backward(chunk).skip(1);
    candidates.find(|(_, line)| starts_case(line)).map(|(start, _)| start)
}

/// The lines that lie wholly inside a chunk and are not blank. Where those take strict turns as the
/// first and second line of a case, their number shows which the last one is.
#[derive(Clone, Copy)]
pub(crate) struct NonBlankLines {
    count: usize,
    last: Position,
}

impl NonBlankLines {
    /// `None` if there are none.
    pub(super) fn of(chunk: &Chunk) -> Option<Self> {
        let mut lines = non_blank_lines_backward(chunk);
        let (last, _) = lines.next()?;
        let count = if chunk.has_usual_initials() {
            // No line is blank, and the chunk's first is not among the inner ones.
            last.lines
        } else {
            count_non_blank_lines(chunk, u8::MIN..=u8::MAX).unwrap_or_else(|| 1 + lines.count())
        };
        Some(Self { count, last })
    }

    /// Where the chunk's last case starts, given whether the first of these lines starts one.
    pub(super) fn last_start(self, chunk: &Chunk, first_starts_case: bool) -> Position {
        let last_starts_case = first_starts_case == (self.count % 2 == 1);
        if last_starts_case { self.last } else { chunk.tail_start() }
    }
}

fn non_blank_lines_backward(chunk: &Chunk) -> impl Iterator<Item = (Position, &[u8])> {
    let is_non_blank = |line: &[u8]| with_clean_line(line, |line| line != Ok(&[]));
    chunk.inner_lines_backward().filter(move |(_, line)| is_non_blank(line))
}
