//! Gives whole, clean lines to a job's plain parser, however the chunks cut them.

use std::fmt;

use arrayvec::ArrayVec;
use bstr::ByteSlice;

use super::{Layout, LineJob, Quote, TwoLineParser, with_plain_blanks};
use crate::stream::{Chunk, Position};

/// The longest line, its line end not counted.
pub(crate) const MAX_LINE: usize = 4096;

/// Enough of a line to tell that it is too long, even if a CR ends it.
const KEPT: usize = MAX_LINE + 2;

/// A line that is malformed in any format.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum BadLine {
    #[error("expected a line of at most {MAX_LINE} bytes, found a longer one: '{0}'")]
    TooLong(Quote),
    #[error("a lone carriage return (CR); lines must end in LF or CRLF")]
    LoneCr,
}

/// A case, or why it is malformed.
pub(super) type Parsed<J> = Result<<J as LineJob>::Case, <J as LineJob>::Error>;

/// A job's plain parser, with all that it must remember of the text so far.
pub(crate) struct LineReader<'a, J: LineJob> {
    job: &'a J,
    /// `None` if a case is one line.
    two_lines: Option<J::TwoLines>,
    /// The start of a line that the last chunk cut. When this is full, the line has been refused as
    /// too long, and the rest of it is skipped.
    partial: ArrayVec<u8, KEPT>,
}

impl<'a, J: LineJob> LineReader<'a, J> {
    /// A reader at the start of a case.
    pub fn new(job: &'a J, layout: Layout) -> Self {
        let two_lines = J::TwoLines::START.filter(|_| layout == Layout::TwoLines);
        Self { job, two_lines, partial: ArrayVec::new() }
    }

    /// Whether the next byte is the first of a case.
    pub fn is_between_cases(&self) -> bool {
        self.partial.is_empty() && [None, J::TwoLines::START].contains(&self.two_lines)
    }

    /// Takes the line with this number, or the last piece of it, without the line feed.
    #[inline]
    pub fn read_line(&mut self, number: u64, piece: &[u8]) -> Option<Parsed<J>> {
        if self.partial.is_empty() {
            return Self::parse(self.job, &mut self.two_lines, number, piece);
        }
        let mut parsed = self.read_piece(number, piece);
        if !self.partial.is_full() {
            parsed = Self::parse(self.job, &mut self.two_lines, number, &self.partial);
        }
        self.partial.clear();
        parsed
    }

    /// Takes a piece of a line that goes on. The line may never end, so it is refused as soon as it
    /// is too long.
    pub fn read_piece(&mut self, number: u64, piece: &[u8]) -> Option<Parsed<J>> {
        let room = self.partial.remaining_capacity();
        self.partial.extend(piece.iter().copied().take(room));
        let has_filled = room > 0 && self.partial.is_full();
        has_filled.then(|| Self::parse(self.job, &mut self.two_lines, number, &self.partial))?
    }

    /// The cases from `start` to the end of the chunk, each with the number of its last line.
    pub fn read_chunk(
        &mut self,
        chunk: &Chunk,
        start: Position,
    ) -> impl Iterator<Item = (u64, Parsed<J>)> {
        let pieces = chunk.lines(start).map(|line| (line, true)).chain([(chunk.tail(), false)]);
        pieces.filter_map(|((number, piece), ends_line)| {
            let read = if ends_line { Self::read_line } else { Self::read_piece };
            Some((number, read(self, number, piece)?))
        })
    }

    /// The fault if the input ends here, with the number of its line.
    pub fn cut_off(&self) -> Option<(u64, J::Error)> {
        self.two_lines?.cut_off()
    }

    #[inline]
    fn parse(
        job: &J,
        two_lines: &mut Option<J::TwoLines>,
        number: u64,
        line: &[u8],
    ) -> Option<Parsed<J>> {
        with_clean_line(line, |line| match (line.map_err(J::Error::from), two_lines) {
            (Ok([]), _) => None,
            (line, Some(parser)) => parser.read(number, line),
            (line, None) => Some(line.and_then(|line| job.parse(line))),
        })
    }
}

// Deriving these would demand them of the job, which is no part of the state.

impl<J: LineJob> Clone for LineReader<'_, J> {
    fn clone(&self) -> Self {
        Self { partial: self.partial.clone(), ..*self }
    }
}

impl<J: LineJob> PartialEq for LineReader<'_, J> {
    fn eq(&self, other: &Self) -> bool {
        self.two_lines == other.two_lines && self.partial == other.partial
    }
}

impl<J: LineJob> fmt::Debug for LineReader<'_, J> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        (self.two_lines, self.partial.as_bstr()).fmt(f)
    }
}

/// Calls `read` with a line that has no CRs, only plain blanks, and none of those around it.
pub(super) fn with_clean_line<T>(line: &[u8], read: impl FnOnce(Result<&[u8], BadLine>) -> T) -> T {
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
