//! Gives a kernel all the lines of a chunk that it can take, as they are or tidied.

use std::cell::RefCell;

use super::Spelling;
use super::tidy::{Scratch, new_scratch, tidy};
use crate::stream::{Chunk, Position, REGION, Text};

/// Tidying starts with few lines and doubles, so that little is wasted if the kernel refuses one.
/// Every count is even, which keeps two-line cases whole.
const FEWEST_TIDIED: usize = 16;
const MOST_TIDIED: usize = 1024;

/// An attempt that takes fewer lines has not paid for itself.
const WORTH_IT: usize = 8;

/// The way to the kernel, for one chunk.
pub(crate) struct FastPath {
    spelling: Spelling,
    /// How many chances to pass up after a poor attempt, and how many have been.
    pause: usize,
    waited: usize,
}

impl FastPath {
    pub fn new(spelling: Spelling) -> Self {
        Self { spelling, pause: 0, waited: 0 }
    }

    /// Moves `place`, which is at the start of a case, past the cases that `kernel` takes. That
    /// returns how much of a text it has answered.
    #[inline]
    pub fn take_lines(
        &mut self,
        chunk: &Chunk,
        place: &mut Position,
        kernel: &mut dyn FnMut(Text) -> Position,
    ) {
        if self.waited < self.pause {
            self.waited += 1;
            return;
        }
        let start = *place;
        if starts_short_line(chunk, start) {
            *place += kernel(chunk.text_from(place.bytes));
        }
        let mut most = FEWEST_TIDIED;
        while starts_short_line(chunk, *place) && self.take_tidied(chunk, place, most, kernel) {
            most = MOST_TIDIED.min(2 * most);
        }
        let is_poor = place.lines - start.lines < WORTH_IT;
        (self.pause, self.waited) = (if is_poor { (2 * self.pause + 1).min(127) } else { 0 }, 0);
    }

    /// Returns whether the kernel took all that was tidied.
    fn take_tidied(
        &mut self,
        chunk: &Chunk,
        place: &mut Position,
        most: usize,
        kernel: &mut dyn FnMut(Text) -> Position,
    ) -> bool {
        thread_local!(static SCRATCH: RefCell<Box<Scratch>> = RefCell::new(new_scratch()));
        SCRATCH.with_borrow_mut(|scratch| {
            let raw = chunk.text_from(place.bytes);
            let (tidied, distance) = tidy(raw, self.spelling, most, scratch);
            let taken = kernel(tidied);
            let is_all = taken.bytes == tidied.bytes().len();
            // Where the kernel stopped is where tidying that many lines ends.
            *place +=
                if is_all { distance } else { tidy(raw, self.spelling, taken.lines, scratch).1 };
            is_all && distance.lines > 0
        })
    }
}

/// No kernel takes a line that is longer than a region, or is cut.
fn starts_short_line(chunk: &Chunk, place: Position) -> bool {
    let rest = &chunk.text()[place.bytes..];
    memchr::memchr(b'\n', &rest[..rest.len().min(REGION)]).is_some()
}
