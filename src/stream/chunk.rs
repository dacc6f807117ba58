//! A piece of the input, and the lines in it.

use fearless_simd::{dispatch, prelude::*, u8x64};
use memchr::{memchr, memrchr};

use super::Vectors;
use super::region::Region;

/// Bytes in a vector block, and in a cache line.
const BLOCK: usize = 64;

/// Readable bytes after the text, so that a vector load near its end needs no tail loop.
const PADDING: usize = Region::READABLE;

/// No format has this byte, so a fast path stops at the end of the text without checking for it.
const PAD: u8 = u8::MAX;

/// A reusable buffer of input text, cut at any byte.
///
/// It holds some lines that end here, of which the first may have begun in an earlier chunk, and
/// then a [`tail`](Self::tail) that ends in a later one.
pub(crate) struct Chunk {
    buffer: Vec<u8>,
    /// Where the text begins in `buffer`: on a cache line.
    begin: usize,
    len: usize,
    /// A bit for each byte of the padded text, set at a line feed.
    line_feeds: Vec<[u8; BLOCK / 8]>,
    tail: Place,
    /// The lowest byte that follows a line feed.
    lowest_initial: u8,
    /// The number in the input of the first line.
    pub(super) first_line: u64,
    pub vectors: Vectors,
}

/// A place in a chunk, as the bytes and the line feeds before it. It also serves as a distance.
#[derive(Clone, Copy, Default)]
pub(crate) struct Place {
    pub bytes: usize,
    pub lines: usize,
}

impl std::ops::AddAssign for Place {
    fn add_assign(&mut self, distance: Self) {
        self.bytes += distance.bytes;
        self.lines += distance.lines;
    }
}

impl Chunk {
    pub(super) fn new(vectors: Vectors) -> Self {
        let (buffer, line_feeds, tail) = Default::default();
        Self {
            buffer,
            begin: 0,
            len: 0,
            line_feeds,
            tail,
            lowest_initial: 0,
            first_line: 1,
            vectors,
        }
    }

    /// Makes the text `len` bytes long, for the caller to fill. A shorter text keeps its bytes.
    pub(super) fn resize(&mut self, len: usize) -> &mut [u8] {
        // A block more leaves room to align the text, and for the line feed of `end_input`.
        if self.buffer.len() < BLOCK + len + PADDING {
            self.buffer = vec![0; BLOCK + len + PADDING];
            self.begin = self.buffer.as_ptr().addr().wrapping_neg() % BLOCK;
        }
        self.len = len;
        &mut self.buffer[self.begin..][..len]
    }

    /// Cuts the text to `len` bytes and adds a line feed, since a file's last line may lack one.
    pub(super) fn end_input(&mut self, len: usize) {
        self.buffer[self.begin + len] = b'\n';
        self.len = len + 1;
    }

    /// Pads the text and counts its lines. Call it once the text is in place.
    pub(super) fn seal(&mut self) {
        self.buffer[self.begin + self.len..][..PADDING].fill(PAD);
        let blocks = self.len.div_ceil(BLOCK);
        self.line_feeds.resize(blocks + PADDING / BLOCK, [0; _]);
        let (bits, padding) = self.line_feeds.split_at_mut(blocks);
        padding.fill([0; _]);
        let text = &self.buffer[self.begin..];
        let (lines, lowest) = dispatch!(self.vectors.0, simd => scan_lines(simd, text, bits));
        let bytes = if lines == 0 { 0 } else { last_line_start(self.text()) };
        (self.tail, self.lowest_initial) = (Place { bytes, lines }, lowest);
    }

    pub fn text(&self) -> &[u8] {
        &self.padded()[..self.len]
    }

    /// The text, followed by bytes that nothing accepts.
    pub fn padded(&self) -> &[u8] {
        &self.buffer[self.begin..][..self.len + PADDING]
    }

    /// The region that has its first case at `offset`.
    #[inline]
    pub fn region(&self, offset: usize) -> Region<'_> {
        Region::new(self.padded(), self.line_feeds.as_flattened(), offset)
    }

    /// The number of lines that end here.
    pub fn line_count(&self) -> usize {
        self.tail.lines
    }

    /// The number in the input of the line at `place`.
    pub fn line_number(&self, place: Place) -> u64 {
        self.first_line + place.lines as u64
    }

    /// The line at `place`, numbered and without its line feed, unless that is the tail. It moves
    /// `place` on to the next.
    #[inline]
    pub fn next_line(&self, place: &mut Place) -> Option<(u64, &[u8])> {
        let (number, rest) = (self.line_number(*place), &self.text()[place.bytes..self.tail.bytes]);
        let len = memchr(b'\n', rest)?;
        *place += Place { bytes: len + 1, lines: 1 };
        Some((number, &rest[..len]))
    }

    /// The lines from `place` up to the tail.
    pub fn lines(&self, mut place: Place) -> impl Iterator<Item = (u64, &[u8])> {
        std::iter::from_fn(move || self.next_line(&mut place))
    }

    /// The lines that both start and end here, last first.
    pub fn inner_lines_backward(&self) -> impl Iterator<Item = (Place, &[u8])> {
        let mut end = self.tail.bytes;
        (1..self.tail.lines).rev().map(move |lines| {
            let text = &self.text()[..end - 1];
            end = last_line_start(text);
            (Place { bytes: end, lines }, &text[end..])
        })
    }

    pub fn tail_start(&self) -> Place {
        self.tail
    }

    /// What follows the last line feed, and the number of that line.
    pub fn tail(&self) -> (u64, &[u8]) {
        (self.line_number(self.tail), &self.text()[self.tail.bytes..])
    }

    /// Whether each line but the first, and the tail, starts with `lowest` or a later byte.
    pub fn lines_start_from(&self, lowest: u8) -> bool {
        self.lowest_initial >= lowest
    }
}

fn last_line_start(text: &[u8]) -> usize {
    memrchr(b'\n', text).map_or(0, |at| at + 1)
}

/// Fills `marks` with a bit for each line feed in `text`, which is longer than they cover. Returns
/// how many there are, and the lowest byte that follows one.
#[inline(always)]
fn scan_lines<S: Simd>(simd: S, text: &[u8], marks: &mut [[u8; BLOCK / 8]]) -> (usize, u8) {
    let mut count = 0;
    let mut lowest = u8x64::splat(simd, PAD);
    let blocks = text.as_chunks::<BLOCK>().0.iter().zip(text[1..].as_chunks().0);
    for (marks, (block, following)) in marks.iter_mut().zip(blocks) {
        let line_feeds = u8x64::load_array_ref(simd, block).simd_eq(b'\n');
        let bits = line_feeds.to_bitmask();
        *marks = bits.to_le_bytes();
        if bits != 0 {
            count += bits.count_ones() as usize;
            lowest = line_feeds.select(lowest.min(u8x64::load_array_ref(simd, following)), lowest);
        }
    }
    (count, lowest.reduce_min())
}
