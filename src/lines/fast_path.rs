//! Gives a kernel all the lines of a chunk that it can take, as they are or tidied.

use std::cell::RefCell;

use super::Spelling;
use super::tidy::{Scratch, new_scratch, tidy};
use crate::stream::{Chunk, Position, REGION, Text};

/// Tidying starts with few lines and doubles, so that little is wasted if the kernel refuses one.
/// Every count is even, which keeps two-line cases whole.
const FEWEST_TIDIED: usize = 16;
const MOST_TIDIED: usize = 1024;

/// An attempt that takes fewer lines than this costs more than the plain parser would have.
const WORTHWHILE_LINES: usize = 8;

/// The most attempts to skip in a row, so that the kernel is soon back when the text improves.
const LONGEST_BACKOFF: usize = 127;

/// Answers cases from the start of a text, and returns how far it got.
type Kernel<'a> = dyn FnMut(Text) -> Position + 'a;

/// Offers the lines of one chunk to a kernel, and backs off while it keeps refusing them.
pub(crate) struct FastPath {
    /// What to tidy lines to, unless they must stay as they are.
    spelling: Option<Spelling>,
    /// How many attempts to skip after the last one, and how many of those have been skipped.
    backoff: usize,
    skipped: usize,
}

impl FastPath {
    pub fn new(spelling: impl Into<Option<Spelling>>) -> Self {
        Self { spelling: spelling.into(), backoff: 0, skipped: 0 }
    }

    /// Moves `position`, which is at the start of a case, past the cases that `kernel` answers.
    #[inline]
    pub fn take_lines(&mut self, chunk: &Chunk, position: &mut Position, kernel: &mut Kernel) {
        if self.skipped < self.backoff {
            self.skipped += 1;
            return;
        }
        let start = *position;
        if starts_short_line(chunk, start) {
            *position += kernel(chunk.text_from(start.bytes));
        }
        let mut lines = FEWEST_TIDIED;
        while starts_short_line(chunk, *position)
            && self.take_tidied(chunk, position, lines, kernel)
        {
            lines = MOST_TIDIED.min(2 * lines);
        }
        let was_worthwhile = position.lines - start.lines >= WORTHWHILE_LINES;
        self.backoff = if was_worthwhile { 0 } else { LONGEST_BACKOFF.min(2 * self.backoff + 1) };
        self.skipped = 0;
    }

    /// Tidies up to `lines` lines for the kernel, and returns whether it answered them all.
    fn take_tidied(
        &self,
        chunk: &Chunk,
        position: &mut Position,
        lines: usize,
        kernel: &mut Kernel,
    ) -> bool {
        thread_local!(static SCRATCH: RefCell<Box<Scratch>> = RefCell::new(new_scratch()));
        let Some(spelling) = self.spelling else { return false };
        SCRATCH.with_borrow_mut(|scratch| {
            let raw = chunk.text_from(position.bytes);
            let (tidied, raw_end) = tidy(raw, spelling, lines, scratch);
            let answered = kernel(tidied);
            if answered.bytes == tidied.bytes().len() {
                *position += raw_end;
                return raw_end.lines > 0;
            }
            // Tidying just the answered lines again shows where they end in the raw text.
            *position += tidy(raw, spelling, answered.lines, scratch).1;
            false
        })
    }
}

/// No kernel takes a line that is longer than a region, or that the chunk cuts.
fn starts_short_line(chunk: &Chunk, position: Position) -> bool {
    let rest = &chunk.text()[position.bytes..];
    memchr::memchr(b'\n', &rest[..rest.len().min(REGION)]).is_some()
}
