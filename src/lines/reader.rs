//! Gives whole, clean lines to a job's plain parser, however the chunks cut them.

use std::fmt;

use arrayvec::ArrayVec;
use bstr::ByteSlice;

use super::{BYTE_ORDER_MARK, Layout, LineJob, Quote, TwoLineParser, with_ascii_blanks};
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

/// A line that is not blank, as it stands in the input.
#[derive(Clone, Copy)]
pub(crate) struct Line<'a> {
    pub number: u64,
    bytes: &'a [u8],
    /// How many lines come before it, blank ones aside, if the job has [copied](LineJob::copies)
    /// them all. It is `None` from the second case on.
    pub preamble: Option<u64>,
}

impl<'a> Line<'a> {
    /// All its bytes but for byte order marks in front, and the line end.
    pub fn text(self) -> &'a [u8] {
        let mut text = without_returns(self.bytes);
        while let Some(rest) = text.strip_prefix(BYTE_ORDER_MARK) {
            text = rest;
        }
        text
    }
}

/// A job's plain parser, with all that it must remember of the text so far.
pub(crate) struct LineReader<'a, J: LineJob> {
    job: &'a J,
    /// `None` if a case is one line.
    two_lines: Option<J::TwoLines>,
    /// The start of a line that the last chunk cut. When this is full, the line has been refused as
    /// too long, and the rest of it is skipped.
    partial: ArrayVec<u8, KEPT>,
    /// The [`Line::preamble`] of the next line.
    preamble: Option<u64>,
}

impl<'a, J: LineJob> LineReader<'a, J> {
    /// A reader at the start of a case.
    pub fn new(job: &'a J, layout: Layout) -> Self {
        let two_lines = J::TwoLines::START.filter(|_| layout == Layout::TwoLines);
        Self { job, two_lines, partial: ArrayVec::new(), preamble: J::HAS_PREAMBLE.then_some(0) }
    }

    /// Whether the next byte is the first of a case.
    pub fn is_between_cases(&self) -> bool {
        let is_at_first_line = self.two_lines.is_none() || self.two_lines == J::TwoLines::START;
        is_at_first_line && self.partial.is_empty() && !self.is_in_preamble()
    }

    /// Whether the job has copied every line so far, so that it may copy the next for its position.
    pub fn is_in_preamble(&self) -> bool {
        self.preamble.is_some()
    }

    /// Takes the line with this number, or the last piece of it, without the line feed.
    #[inline]
    pub fn read_line(&mut self, number: u64, piece: &[u8]) -> Option<Parsed<J>> {
        self.read(number, piece, Ending::LineFeed, |_, parsed| parsed)
    }

    /// Takes a piece of a line that goes on.
    pub fn read_piece(&mut self, number: u64, piece: &[u8]) -> Option<Parsed<J>> {
        self.read(number, piece, Ending::Cut, |_, parsed| parsed)
    }

    /// Takes a piece of the line with this number. If that completes a case or shows a fault, it
    /// calls `take` with the whole line and what the parser made of it.
    #[inline]
    pub(super) fn read<T>(
        &mut self,
        number: u64,
        piece: &[u8],
        ending: Ending,
        take: impl FnOnce(Line, Parsed<J>) -> T,
    ) -> Option<T> {
        let Self { job, two_lines, partial, preamble } = self;
        let parse = |bytes: &[u8]| {
            let parsed =
                with_clean_line(bytes, |line| match (line.map_err(J::Error::from), two_lines) {
                    (Ok([]), _) => None,
                    (line, Some(parser)) => parser.read(number, line),
                    (line, None) => Some(line.and_then(|line| job.parse(line))),
                })?;
            let line = Line { number, bytes, preamble: *preamble };
            if let Some(lines) = *preamble {
                *preamble = job.copies(line).then_some(lines + 1);
            }
            Some(take(line, parsed))
        };
        let ends_line = ending == Ending::LineFeed;
        if ends_line && partial.is_empty() {
            return parse(&piece[..piece.len().min(KEPT)]);
        }
        // A line may never end, so it is refused as soon as it is too long.
        let was_refused = partial.is_full();
        partial.extend(piece.iter().copied().take(partial.remaining_capacity()));
        let is_ready = !was_refused && (ends_line || partial.is_full());
        let taken = if is_ready { parse(partial) } else { None };
        if ends_line {
            partial.clear();
        }
        taken
    }

    /// Reads from the start of `chunk` for as long as the preamble lasts.
    pub(super) fn skip_preamble(&mut self, chunk: &Chunk) {
        let mut position = Position::default();
        while self.is_in_preamble()
            && let Some((number, line)) = chunk.next_line(&mut position)
        {
            self.read_line(number, line);
        }
    }

    /// Reads from `start` to the end of `chunk`, only for the state that this leaves.
    pub(super) fn skip_rest(&mut self, chunk: &Chunk, start: Position) {
        for (number, line) in chunk.lines(start) {
            self.read_line(number, line);
        }
        let (number, tail) = chunk.tail();
        self.read_piece(number, tail);
    }

    /// Forgets the case that it is in, and reads the rest of `chunk` from the `start` of another.
    pub(super) fn restart(&mut self, chunk: &Chunk, start: Position) {
        self.two_lines = self.two_lines.and(J::TwoLines::START);
        self.partial.clear();
        self.skip_rest(chunk, start);
    }

    /// The fault if the input ends here, with the number of its line.
    pub fn cut_off(&self) -> Option<(u64, J::Error)> {
        self.two_lines?.cut_off()
    }
}

/// What comes after a piece of a line.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ending {
    LineFeed,
    /// The end of the chunk, so that the line goes on in the next.
    Cut,
}

// Deriving these would demand them of the job, which is no part of the state.

impl<J: LineJob> Clone for LineReader<'_, J> {
    fn clone(&self) -> Self {
        Self { partial: self.partial.clone(), ..*self }
    }
}

impl<J: LineJob> PartialEq for LineReader<'_, J> {
    fn eq(&self, other: &Self) -> bool {
        self.two_lines == other.two_lines
            && self.partial == other.partial
            && self.preamble == other.preamble
    }
}

impl<J: LineJob> fmt::Debug for LineReader<'_, J> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        (self.two_lines, self.partial.as_bstr(), self.preamble).fmt(f)
    }
}

/// Calls `read` with a line that has no CRs, only ASCII blanks, and none of those around it.
pub(super) fn with_clean_line<T>(line: &[u8], read: impl FnOnce(Result<&[u8], BadLine>) -> T) -> T {
    // A line that a chunk cuts is judged by this much, and every other must be judged the same.
    let line = &line[..line.len().min(KEPT)];
    let text = without_returns(line);
    if text.contains(&b'\r') {
        read(Err(BadLine::LoneCr))
    } else if text.len() > MAX_LINE || line.len() == KEPT {
        read(Err(BadLine::TooLong(Quote::new(line))))
    } else {
        with_ascii_blanks(text, |text| read(Ok(text)))
    }
}

/// `line` without the CRs at its end.
fn without_returns(line: &[u8]) -> &[u8] {
    &line[..line.iter().rposition(|&byte| byte != b'\r').map_or(0, |last| last + 1)]
}
