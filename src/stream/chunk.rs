//! A piece of the input, and the lines in it.

use std::ops::{AddAssign, RangeInclusive};

use bstr::ByteSlice;
use fearless_simd::{dispatch, prelude::*, u8x64};
use memchr::memrchr;

use crate::simd::{BLOCK, Vectors};

/// The most text that a kernel takes at once.
pub(crate) const REGION: usize = 4096;

/// The text from the start of a region on. It is long enough that no `u16` offset needs a bounds check.
pub(crate) type PaddedRegion = [u8; PADDING];

/// Readable bytes after a text, so that a kernel needs no tail loop: any `u16` offset, and the few
/// blocks that a kernel reads from there. Few are ever touched.
pub(crate) const PADDING: usize = (1 << u16::BITS) + 8 * BLOCK;

/// How many of those are [`PAD`]: the four blocks of a step in finding line ends, and one more.
/// The others hold anything.
pub(crate) const PAD_LEN: usize = 5 * BLOCK;

/// No format has this byte, so a kernel stops at the end of the text without checking for it.
pub(crate) const PAD: u8 = u8::MAX;

/// What DOS tools end a file with.
pub(super) const CTRL_Z: u8 = 0x1A;

/// A position in a text, as the bytes and the line feeds before it. It also serves as a distance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Position {
    pub bytes: usize,
    pub lines: usize,
}

impl AddAssign for Position {
    fn add_assign(&mut self, distance: Self) {
        self.bytes += distance.bytes;
        self.lines += distance.lines;
    }
}

/// Text for a kernel. [`PADDING`] follows it.
#[derive(Clone, Copy)]
pub(crate) struct Text<'a> {
    pub padded: &'a [u8],
    pub vectors: Vectors,
}

impl<'a> Text<'a> {
    pub fn bytes(self) -> &'a [u8] {
        &self.padded[..self.padded.len() - PADDING]
    }

    #[inline(always)]
    pub fn region(self, offset: usize) -> &'a PaddedRegion {
        self.padded[offset..].first_chunk().expect("the text is padded")
    }

    /// The length of the first line's end: 2 for CRLF, and else 1.
    pub fn line_end_len(self) -> u8 {
        let first = self.bytes();
        1 + u8::from(memchr::memchr2(b'\r', b'\n', first).is_some_and(|at| first[at] == b'\r'))
    }
}

/// A reusable buffer of input text, cut at any byte.
///
/// It holds some lines that end here, of which the first may have begun in an earlier chunk, and
/// then a [`tail`](Self::tail) that ends in a later one.
#[derive(Debug, Default)]
pub(crate) struct Chunk {
    buffer: Vec<u8>,
    /// Where the text begins in `buffer`: on a cache line.
    begin: usize,
    len: usize,
    pub is_last: bool,
    /// Whether it is the last, and a Ctrl-Z was dropped from the end of the input.
    pub had_ctrl_z: bool,
    pub is_from_utf16: bool,
    pub tail_start: Position,
    /// Whether each line that both starts and ends here starts with one of the
    /// [`usual_initials`](super::Converter::usual_initials).
    pub has_usual_initials: bool,
    /// The number in the input of the first line.
    pub(super) first_line: u64,
    pub vectors: Vectors,
}

impl Chunk {
    pub(super) fn new(vectors: Vectors) -> Self {
        Self { first_line: 1, vectors, ..Self::default() }
    }

    /// `len` bytes for the caller to fill, aligned to a block. They keep their contents, unless the
    /// buffer has to grow.
    pub(super) fn room(&mut self, len: usize) -> &mut [u8] {
        // A block more leaves room to align the text, and for the last chunk's line feed.
        if self.buffer.len() < BLOCK + len + PADDING {
            self.buffer = vec![0; BLOCK + len + PADDING];
            self.begin = self.buffer.as_ptr().addr().wrapping_neg() % BLOCK;
        }
        &mut self.buffer[self.begin..][..len]
    }

    /// Keeps `len` bytes of the room. The last chunk gains a line feed, which the input may lack.
    pub(super) fn keep(&mut self, len: usize, is_last: bool) {
        self.len = len;
        self.is_last = is_last;
        self.had_ctrl_z = is_last && self.text().last() == Some(&CTRL_Z);
        if is_last {
            self.len -= usize::from(self.had_ctrl_z);
            self.buffer[self.begin + self.len] = b'\n';
            self.len += 1;
        }
    }

    /// Pads the text and counts its lines.
    pub(super) fn seal(&mut self, initials: Option<RangeInclusive<u8>>) {
        self.buffer[self.begin + self.len..][..PAD_LEN].fill(PAD);
        let bytes = last_line_start(self.text());
        let inner = &self.text()[..bytes];
        let (lines, is_usual) = dispatch!(self.vectors.0, simd => match initials {
            Some(initials) => scan_lines::<_, true>(simd, inner, initials),
            None => scan_lines::<_, false>(simd, inner, 0..=0),
        });
        // The scan leaves out the last line feed, since the tail after it is no whole line.
        self.tail_start = Position { bytes, lines: lines + usize::from(bytes > 0) };
        self.has_usual_initials = is_usual;
    }

    /// How many of its bytes come from the input. That leaves out the line feed that the last chunk gains.
    pub fn input_len(&self) -> usize {
        self.len - usize::from(self.is_last)
    }

    pub fn text(&self) -> &[u8] {
        &self.buffer[self.begin..][..self.len]
    }

    pub fn text_from(&self, offset: usize) -> Text<'_> {
        let padded = &self.buffer[self.begin..][offset..self.len + PADDING];
        Text { padded, vectors: self.vectors }
    }

    /// The number of lines that end here.
    pub fn line_count(&self) -> usize {
        self.tail_start.lines
    }

    /// The number in the input of the line at `position`.
    pub fn line_number(&self, position: Position) -> u64 {
        self.first_line + position.lines as u64
    }

    /// Whether the line with this number ends in the line feed that the last chunk gains. If nothing
    /// else is on it, the input has no such line.
    pub fn is_added_line(&self, number: u64) -> bool {
        self.is_last && number + 1 == self.line_number(self.tail_start)
    }

    /// The line at `position`, numbered and with its line feed, or else the tail if that is not empty.
    /// It moves `position` past that.
    #[inline]
    pub fn next_line(&self, position: &mut Position) -> Option<(u64, &[u8])> {
        let (number, rest) = (self.line_number(*position), &self.text()[position.bytes..]);
        let line = rest.lines_with_terminator().next()?;
        *position += Position { bytes: line.len(), lines: line.ends_with(b"\n").into() };
        Some((number, line))
    }

    /// The lines from `position` on, and then the tail.
    pub fn lines(&self, mut position: Position) -> impl Iterator<Item = (u64, &[u8])> {
        std::iter::from_fn(move || self.next_line(&mut position))
    }

    /// The lines that both start and end here, last first.
    pub fn inner_lines_backward(&self) -> impl Iterator<Item = (Position, &[u8])> {
        let mut end = self.tail_start.bytes;
        (1..self.tail_start.lines).rev().map(move |lines| {
            let text = &self.text()[..end - 1];
            end = last_line_start(text);
            (Position { bytes: end, lines }, &text[end..])
        })
    }

    /// What follows the last line feed, and the number of that line.
    pub fn tail(&self) -> (u64, &[u8]) {
        (self.line_number(self.tail_start), &self.text()[self.tail_start.bytes..])
    }
}

/// Where the text after the last line feed starts, which is also the length of the whole lines.
pub(crate) fn last_line_start(text: &[u8]) -> usize {
    memrchr(b'\n', text).map_or(0, |at| at + 1)
}

/// Counts the line feeds that have a byte after them. If `CHECKS`, it also tells whether all those
/// bytes are among `initials`.
///
/// Each lane keeps its own count, and they are added up only now and then. `excess` gains a bit
/// wherever the byte after a line feed lies outside the range.
#[inline(always)]
fn scan_lines<S: Simd, const CHECKS: bool>(
    simd: S,
    text: &[u8],
    initials: RangeInclusive<u8>,
) -> (usize, bool) {
    const BLOCKS_PER_STEP: usize = 4;
    const STEP: usize = BLOCKS_PER_STEP * BLOCK;
    /// A lane counts in one byte, and gains at most one from each block.
    const STEPS_PER_SUM: usize = u8::MAX as usize / BLOCKS_PER_STEP;

    let (nexts, rest) = text.get(1..).unwrap_or_default().as_chunks::<STEP>();
    let (lowest, span) = (*initials.start(), initials.end() - initials.start());
    let zero = u8x64::splat(simd, 0);
    let (mut count, mut excess) = (0, zero);
    for (texts, nexts) in
        text.as_chunks::<STEP>().0.chunks(STEPS_PER_SUM).zip(nexts.chunks(STEPS_PER_SUM))
    {
        let mut counts = zero;
        for (text, next) in texts.iter().zip(nexts) {
            let mut found = zero;
            for block in text.as_chunks().0 {
                found -= line_feeds(simd, block);
            }
            counts += found;
            if CHECKS && found.simd_ne(0).any_true() {
                for (block, next) in text.as_chunks().0.iter().zip(next.as_chunks().0) {
                    let next = u8x64::load_array_ref(simd, next) - lowest;
                    excess |= next.saturating_sub(span).min(line_feeds(simd, block));
                }
            }
        }
        count += counts.as_slice().iter().map(|&count| u32::from(count)).sum::<u32>() as usize;
    }
    let mut is_usual = CHECKS && excess.simd_eq(0).all_true();
    for at in memchr::memchr_iter(b'\n', &text[nexts.len() * STEP..][..rest.len()]) {
        count += 1;
        is_usual &= initials.contains(&rest[at]);
    }
    (count, is_usual)
}

/// All ones at each line feed.
#[inline(always)]
fn line_feeds<S: Simd>(simd: S, block: &[u8; BLOCK]) -> u8x64<S> {
    u8x64::load_array_ref(simd, block).simd_eq(b'\n').to_vector().cast_unsigned()
}
