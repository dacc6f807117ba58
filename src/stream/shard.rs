//! One of several parts of a file.

use std::io::{self, BufRead, Read};
use std::num::NonZeroU64;
use std::ops::Range;

use super::Converter;
use super::source::FileText;

/// As an offset: wherever the input ends.
pub(super) const END_OF_INPUT: u64 = u64::MAX;

/// How far before a shard to look for a [`Converter::fresh_start`].
const LOOK_BACK: u64 = 16 << 10;

/// The `index`-th of `count` parts of a file, counted from 0.
///
/// The parts are cut at line ends. A case belongs to the part that holds its last line.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shard {
    pub index: u64,
    pub count: NonZeroU64,
}

/// The offsets in the text that a run covers.
#[derive(Clone, Debug)]
pub(super) struct Span {
    /// Where reading starts. Up to `answered`, the text is read only for the state that it leaves.
    pub read_from: u64,
    pub answered: Range<u64>,
}

impl Span {
    pub const WHOLE: Self = Self { read_from: 0, answered: 0..END_OF_INPUT };

    /// The longest chunk at `offset` that crosses neither end of `answered`.
    pub fn room(&self, offset: u64) -> usize {
        let Range { start, end } = self.answered;
        let edge = if offset < start { start } else { end };
        usize::try_from(edge - offset).unwrap_or(usize::MAX)
    }
}

impl Shard {
    pub const WHOLE: Self = Self { index: 0, count: NonZeroU64::MIN };

    pub(super) fn span(self, text: FileText, converter: &impl Converter) -> io::Result<Span> {
        let answered = self.edge(self.index, text)?..self.edge(self.index + 1, text)?;
        let mut read_from = 0;
        if answered.start > LOOK_BACK && !answered.is_empty() && text.is_seekable() {
            let mut before = [0; LOOK_BACK as usize];
            let len = text.read_at(answered.start - LOOK_BACK, &mut before)?;
            if let Some(start) = converter.fresh_start(&before[..len]) {
                read_from = answered.start - LOOK_BACK + start as u64;
            }
        }
        Ok(Span { read_from, answered })
    }

    /// Where the part with this index starts.
    fn edge(self, index: u64, text: FileText) -> io::Result<u64> {
        if index == 0 {
            return Ok(0);
        }
        if index == self.count.get() {
            return Ok(END_OF_INPUT);
        }
        let even =
            (u128::from(text.len()) * u128::from(index) / u128::from(self.count.get())) as u64;
        let mut reader = text.reader_from(even)?;
        let rest_of_line = reader.skip_until(b'\n')?;
        let is_at_end = reader.fill_buf()?.is_empty();
        Ok(if is_at_end { END_OF_INPUT } else { even + rest_of_line as u64 })
    }
}

/// The number of lines that end in the first `len` bytes of the text.
pub(super) fn count_lines(text: FileText, len: u64) -> io::Result<u64> {
    let mut reader = text.reader_from(0)?.take(len);
    let mut lines = 0;
    loop {
        let bytes = reader.fill_buf()?;
        if bytes.is_empty() {
            return Ok(lines);
        }
        lines += memchr::memchr_iter(b'\n', bytes).count() as u64;
        let len = bytes.len();
        reader.consume(len);
    }
}
