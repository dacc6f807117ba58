//! Gives whole, clean lines to a job's plain parser, however the chunks cut them.

use arrayvec::ArrayVec;

use super::{BYTE_ORDER_MARK, Layout, LineFormat, Parsed, Quote, with_ascii_blanks};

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

/// A line that is not blank, as it stands in the input.
#[derive(Clone, Copy, Default)]
pub(crate) struct Line<'a> {
    pub number: u64,
    pub(super) bytes: &'a [u8],
    /// As the plain parser gets it: trimmed, with only ASCII blanks. It is empty for a [`BadLine`].
    pub clean: &'a [u8],
    /// How many lines come before it, blank ones aside, if the job has [copied](super::LineJob::copies)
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

/// A format's plain parser, with all that it must remember of the text so far.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct LineReader<F> {
    /// `None` if a case is one line.
    two_lines: Option<F>,
    /// The start of a line that the last chunk cut. When this is full, the line has been refused as
    /// too long, and the rest of it is skipped.
    partial: ArrayVec<u8, KEPT>,
    /// The [`Line::preamble`] of the next line.
    pub(super) preamble: Option<u64>,
}

impl<F: LineFormat> LineReader<F> {
    /// A reader at the start of a case.
    pub fn new(layout: Layout) -> Self {
        let two_lines = (layout == Layout::TwoLines).then(F::default);
        Self { two_lines, partial: ArrayVec::new(), preamble: None }
    }

    /// Whether the next byte is the first of a case.
    pub fn is_between_cases(&self) -> bool {
        let is_at_first_line = self.two_lines.is_none_or(|state| state == F::default());
        is_at_first_line && self.partial.is_empty() && self.preamble.is_none()
    }

    /// Takes a part of the line with this number, with its line feed if it ends there. If that completes
    /// a case or shows a fault, it calls `take` with the whole line and what the parser made of it.
    #[inline]
    pub fn read<T>(
        &mut self,
        number: u64,
        part: &[u8],
        take: impl FnOnce(Line, Parsed<F>) -> T,
    ) -> Option<T> {
        let Self { two_lines, partial, preamble } = self;
        let parse = |bytes: &[u8]| {
            with_clean_line(bytes, |clean| {
                let text = clean.as_ref().copied().unwrap_or_default();
                let line = Line { number, bytes, clean: text, preamble: *preamble };
                let parsed = match (clean.map_err(F::Error::from), two_lines) {
                    (Ok([]), _) => return None,
                    (clean, Some(state)) => state.read(number, clean)?,
                    (clean, None) => clean.and_then(F::parse),
                };
                Some(take(line, parsed))
            })
        };
        let ends_line = part.ends_with(b"\n");
        let part = &part[..part.len() - usize::from(ends_line)];
        if ends_line && partial.is_empty() {
            return parse(&part[..part.len().min(KEPT)]);
        }
        // A line may never end, so it is refused as soon as it is too long.
        let was_refused = partial.is_full();
        partial.extend(part.iter().copied().take(partial.remaining_capacity()));
        let is_ready = !was_refused && (ends_line || partial.is_full());
        let taken = if is_ready { parse(partial) } else { None };
        if ends_line {
            partial.clear();
        }
        taken
    }

    /// The fault if the input ends here, with the number of its line.
    pub fn cut_off(&self) -> Option<(u64, F::Error)> {
        self.two_lines?.cut_off()
    }
}

/// Calls `read` with a line that has no CRs, only ASCII blanks, and none of those around it.
#[inline]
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
