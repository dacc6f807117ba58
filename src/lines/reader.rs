//! Gives whole, clean lines to a job's plain parser, however the chunks cut them.

use smallvec::SmallVec;

use super::{BYTE_ORDER_MARK, Layout, LineFormat, Parsed, Quote, with_ascii_blanks};

/// The longest line, its line end not counted, unless the job [keeps text](super::LineJob::keeps_text).
pub(crate) const MAX_LINE: usize = 4096;

/// The longest line of a job that keeps text, such as a row of a wide table.
pub(crate) const MAX_ROW: usize = 65_536;

/// So many bytes past the limit show that a line is too long, even if a CR ends it.
const OVERHANG: usize = 2;

/// A line that is malformed in any format.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum BadLine {
    #[error("expected a line of at most {0} bytes, found a longer one: '{1}'")]
    TooLong(usize, Quote),
    #[error("a lone carriage return (CR); lines must end in LF or CRLF")]
    LoneCr,
    #[error("expected a case, found a blank line")]
    Blank,
    #[error("the UTF-16 is cut off or damaged here, or has a replacement character (U+FFFD)")]
    BrokenUtf16,
}

/// A line as it stands in the input.
#[derive(Clone, Copy, Default)]
pub(crate) struct Line<'a> {
    pub number: u64,
    pub(super) bytes: &'a [u8],
    /// As the plain parser gets it: trimmed, with only ASCII blanks. It is empty for a [`BadLine`].
    pub clean: &'a [u8],
    pub is_blank: bool,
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
    /// The start of a line that the last chunk cut. Once this is [`OVERHANG`] past the limit, the line
    /// has been refused as too long, and the rest of it is skipped. Only a long row takes an allocation.
    partial: SmallVec<[u8; MAX_LINE]>,
    /// The most bytes that a line may have.
    pub(super) longest: usize,
    /// Whether a blank line is passed on as [`BadLine::Blank`], and not skipped.
    pub(super) reports_blanks: bool,
    /// The [`Line::preamble`] of the next line.
    pub(super) preamble: Option<u64>,
}

impl<F: LineFormat> LineReader<F> {
    /// A reader at the start of a case.
    pub fn new(layout: Layout) -> Self {
        let two_lines = (layout == Layout::TwoLines).then(F::default);
        Self {
            two_lines,
            partial: SmallVec::new(),
            longest: MAX_LINE,
            reports_blanks: false,
            preamble: None,
        }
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
        let Self { ref mut two_lines, ref mut partial, longest, reports_blanks, preamble } = *self;
        let parse = |bytes: &[u8]| {
            with_clean_line(bytes, longest, |clean| {
                let text = clean.as_ref().copied().unwrap_or_default();
                let is_blank = matches!(clean, Ok([]));
                let line = Line { number, bytes, clean: text, is_blank, preamble };
                let parsed = match (clean.map_err(F::Error::from), two_lines) {
                    (Ok([]), _) => reports_blanks.then(|| Err(BadLine::Blank.into()))?,
                    (clean, Some(state)) => state.read(number, clean)?,
                    (clean, None) => clean.and_then(F::parse),
                };
                Some(take(line, parsed))
            })
        };
        let ends_line = part.ends_with(b"\n");
        let part = &part[..part.len() - usize::from(ends_line)];
        if ends_line && partial.is_empty() {
            return parse(part);
        }
        let room = longest + OVERHANG - partial.len();
        // A line may never end, so it is refused as soon as it is too long.
        let is_ready = room > 0 && (ends_line || part.len() >= room);
        partial.extend_from_slice(&part[..part.len().min(room)]);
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
pub(super) fn with_clean_line<T>(
    line: &[u8],
    longest: usize,
    read: impl FnOnce(Result<&[u8], BadLine>) -> T,
) -> T {
    // A line that a chunk cuts is judged by this much, and every other must be judged the same.
    let line = &line[..line.len().min(longest + OVERHANG)];
    let text = without_returns(line);
    if text.contains(&b'\r') {
        read(Err(BadLine::LoneCr))
    } else if text.len() > longest || line.len() == longest + OVERHANG {
        read(Err(BadLine::TooLong(longest, Quote::new(line))))
    } else {
        with_ascii_blanks(text, |text| read(Ok(text)))
    }
}

/// `line` without the CRs at its end.
fn without_returns(line: &[u8]) -> &[u8] {
    &line[..line.iter().rposition(|&byte| byte != b'\r').map_or(0, |last| last + 1)]
}
