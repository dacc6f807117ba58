//! Reads cases that are made of short lines, however chunks cut those lines.

use std::fmt::Display;

use arrayvec::ArrayVec;
use bstr::ByteSlice;

use super::{Quote, trim};
use crate::stream::{Chunk, Output, Place};

/// The longest line, its line end not counted.
const MAX_LINE: usize = 4096;

/// Enough of a line to tell that it is too long even if a CR ends it.
const KEPT: usize = MAX_LINE + 2;

/// A line that is malformed in any format.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum BadLine {
    #[error("expected a line of at most {MAX_LINE} bytes, found a longer one: '{0}'")]
    TooLong(Quote),
    #[error("a lone carriage return (CR); lines must end in LF or CRLF")]
    LoneCr,
}

/// A case, or the number of the line where it is malformed and why.
pub(crate) type Parsed<G> = Result<<G as Grammar>::Case, (u64, <G as Grammar>::Error)>;

/// A plain parser's state between two lines.
pub(crate) trait Grammar: Clone + Default {
    type Case;
    type Error: Display;

    /// Takes a line, trimmed and not blank. Returns the case that it completes or spoils.
    fn read(&mut self, number: u64, line: Result<&[u8], BadLine>) -> Option<Parsed<Self>>;

    fn is_between_cases(&self) -> bool;

    /// The fault if the input ends here.
    fn cut_off(&self) -> Option<(u64, Self::Error)>;
}

/// A [`Grammar`], and the start of a line that the last chunk cut.
#[derive(Clone, Default)]
pub(crate) struct LineReader<G> {
    pub grammar: G,
    /// When it is full the line has been refused, and the rest of it is passed over.
    partial: ArrayVec<u8, KEPT>,
}

impl<G: Grammar> LineReader<G> {
    /// Takes a piece of a line that goes on.
    pub fn read_piece(&mut self, number: u64, piece: &[u8]) -> Option<Parsed<G>> {
        let room = self.partial.remaining_capacity();
        self.partial.extend(piece.iter().copied().take(room));
        let has_filled = room > 0 && self.partial.is_full();
        has_filled.then(|| self.grammar.read(number, clean(&self.partial)))?
    }

    /// Takes a line, or its last piece, without the line feed.
    pub fn read_line(&mut self, number: u64, piece: &[u8]) -> Option<Parsed<G>> {
        let read = |grammar: &mut G, line| match clean(line) {
            Ok([]) => None,
            line => grammar.read(number, line),
        };
        if self.partial.is_empty() {
            return read(&mut self.grammar, piece);
        }
        let refused = self.read_piece(number, piece);
        let parsed =
            if self.partial.is_full() { refused } else { read(&mut self.grammar, &self.partial) };
        self.partial.clear();
        parsed
    }

    /// Reads the chunk from `place` to its end, for the state alone.
    pub fn skim(&mut self, chunk: &Chunk, place: Place) {
        for (number, line) in chunk.lines(place) {
            self.read_line(number, line);
        }
        let (number, tail) = chunk.tail();
        self.read_piece(number, tail);
    }

    /// Forgets all that was read, to go on from the start of a case.
    pub fn restart(&mut self) {
        self.grammar = G::default();
        self.partial.clear();
    }

    /// Answers the chunk.
    ///
    /// `fast` answers as many cases as it likes from an offset in the chunk, and returns how
    /// far that took it. `plain` answers the cases that it leaves.
    pub fn convert(
        &mut self,
        chunk: &Chunk,
        output: &mut Output,
        mut fast: impl FnMut(usize, &mut Output) -> Place,
        mut plain: impl FnMut(G::Case, &mut Output),
    ) {
        let mut answer = |parsed, output: &mut Output| match parsed {
            Some(Ok(case)) => plain(case, output),
            Some(Err((line, cause))) => output.reject(line, cause),
            None => {}
        };
        let (mut place, mut pacer) = (Place::default(), Pacer::default());
        loop {
            if self.partial.is_empty() && self.grammar.is_between_cases() {
                place += pacer.attempt(|| fast(place.bytes, output));
            }
            let Some((number, line)) = chunk.next_line(&mut place) else { break };
            answer(self.read_line(number, line), output);
        }
        let (number, tail) = chunk.tail();
        answer(self.read_piece(number, tail), output);
    }

    pub fn finish(&self, output: &mut Output) {
        if let Some((line, cause)) = self.grammar.cut_off() {
            output.reject(line, cause);
        }
    }
}

/// Holds back a fast path that keeps stopping early, as an attempt can cost a whole batch.
#[derive(Default)]
struct Pacer {
    pause: usize,
    waited: usize,
}

impl Pacer {
    fn attempt(&mut self, fast: impl FnOnce() -> Place) -> Place {
        if self.waited < self.pause {
            self.waited += 1;
            return Place::default();
        }
        let done = fast();
        self.pause = if done.lines < 8 { (2 * self.pause + 1).min(127) } else { 0 };
        self.waited = 0;
        done
    }
}

/// A line without its CRs and the blanks around it.
pub(crate) fn clean(line: &[u8]) -> Result<&[u8], BadLine> {
    let line = &line[..line.len().min(KEPT)];
    let text = line.trim_end_with(|char| char == '\r');
    if text.contains(&b'\r') {
        Err(BadLine::LoneCr)
    } else if text.len() > MAX_LINE || line.len() == KEPT {
        Err(BadLine::TooLong(Quote::new(line)))
    } else {
        Ok(trim(text))
    }
}
