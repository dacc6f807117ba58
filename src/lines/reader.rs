//! Reads cases that are made of short lines, however chunks cut those lines.

use std::fmt::{Debug, Display};
use std::ops::RangeInclusive;

use arrayvec::ArrayVec;

use super::{Layout, Quote, Spelling, with_plain_blanks};
use crate::stream::{Chunk, Position};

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
pub(crate) trait Grammar: Copy + PartialEq + Debug + Send + Sync {
    type Case: Display;
    type Error: Display;

    /// What [`shortcut`](Self::shortcut) would like the lines of a chunk to start with.
    const USUAL_INITIALS: Option<RangeInclusive<u8>> = None;

    /// The state before a case, which is on one line or on two.
    fn start(is_one_line: bool) -> Self;

    /// Takes a line, trimmed and not blank. Returns the case that it completes or spoils.
    fn read(&mut self, number: u64, line: Result<&[u8], BadLine>) -> Option<Parsed<Self>>;

    /// The fault if the input ends here.
    fn cut_off(&self) -> Option<(u64, Self::Error)>;

    /// How a kernel wants the cases that follow this starting state.
    fn standard_form(self) -> (Layout, Spelling);

    /// How to get past a chunk of two-line cases without reading it all.
    fn shortcut(chunk: &Chunk) -> Shortcut;

    /// Whether a clean line starts a two-line case whatever came before. Only a run that keeps
    /// going needs that to be true after a fault.
    fn starts_case(line: &[u8], keep_going: bool) -> bool;
}

/// What is enough to know of the lines that lie wholly inside a chunk.
pub(crate) enum Shortcut {
    None,
    /// A case starts here.
    From(Position),
    /// How many are not blank, and the last of those. They take turns at starting a case.
    Alternating {
        count: usize,
        last: Position,
    },
}

/// A [`Grammar`], and the start of a line that the last chunk cut.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct LineReader<G> {
    pub grammar: G,
    /// When it is full the line has been refused, and the rest of it is passed over.
    partial: ArrayVec<u8, KEPT>,
}

impl<G: Grammar> LineReader<G> {
    pub fn new(grammar: G) -> Self {
        Self { grammar, partial: ArrayVec::new() }
    }

    /// Whether it is in the state `start`, and at the start of a line.
    pub fn is_at(&self, start: G) -> bool {
        self.partial.is_empty() && self.grammar == start
    }

    /// Takes a piece of a line that goes on.
    pub fn read_piece(&mut self, number: u64, piece: &[u8]) -> Option<Parsed<G>> {
        let room = self.partial.remaining_capacity();
        self.partial.extend(piece.iter().copied().take(room));
        let has_filled = room > 0 && self.partial.is_full();
        has_filled.then(|| Self::read_whole(&mut self.grammar, number, &self.partial))?
    }

    /// Takes a line, or its last piece, without the line feed.
    pub fn read_line(&mut self, number: u64, piece: &[u8]) -> Option<Parsed<G>> {
        if self.partial.is_empty() {
            return Self::read_whole(&mut self.grammar, number, piece);
        }
        let mut parsed = self.read_piece(number, piece);
        if !self.partial.is_full() {
            parsed = Self::read_whole(&mut self.grammar, number, &self.partial);
        }
        self.partial.clear();
        parsed
    }

    /// Gives `grammar` a line that no chunk has cut.
    #[inline]
    pub fn read_whole(grammar: &mut G, number: u64, line: &[u8]) -> Option<Parsed<G>> {
        with_clean_line(
            line,
            |line| if line == Ok(&[]) { None } else { grammar.read(number, line) },
        )
    }

    /// The cases from `place` to the end of the chunk, each with the number of its last line.
    pub fn read_chunk(
        &mut self,
        chunk: &Chunk,
        place: Position,
    ) -> impl Iterator<Item = (u64, Parsed<G>)> {
        let pieces = chunk.lines(place).map(|line| (line, true)).chain([(chunk.tail(), false)]);
        pieces.filter_map(|((number, piece), ends)| {
            let read = if ends { Self::read_line } else { Self::read_piece };
            Some((number, read(self, number, piece)?))
        })
    }
}

/// Calls `read` with a line that has no CRs, only plain blanks, and none of those around it.
pub(crate) fn with_clean_line<T>(line: &[u8], read: impl FnOnce(Result<&[u8], BadLine>) -> T) -> T {
    let line = &line[..line.len().min(KEPT)];
    let text = &line[..line.iter().rposition(|&byte| byte != b'\r').map_or(0, |last| last + 1)];
    if text.contains(&b'\r') {
        read(Err(BadLine::LoneCr))
    } else if text.len() > MAX_LINE || line.len() == KEPT {
        read(Err(BadLine::TooLong(Quote::new(line))))
    } else {
        with_plain_blanks(text, |text| read(Ok(text)))
    }
}
