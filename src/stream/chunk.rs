//! A piece of the input, and where its lines start.

use fearless_simd::{dispatch, prelude::*, u8x16, u8x64};

use super::Vectors;

/// Bytes in a vector block, and in a cache line.
const BLOCK: usize = 64;

/// Readable bytes after the text, so that a vector load near its end needs no tail loop.
const PADDING: usize = 3 * BLOCK;

/// A reusable buffer of input text, cut at any byte.
///
/// It holds [`line_count`](Self::line_count) lines that end here, of which line 0 may have begun in
/// an earlier chunk, and then a [`tail`](Self::tail) that ends in a later one.
pub(crate) struct Chunk {
    buffer: Vec<u8>,
    /// Where the text begins in `buffer`: on a cache line.
    begin: usize,
    len: usize,
    /// Zero, then the offset after each line feed. Entries past `line_count` are scratch.
    starts: Vec<u32>,
    line_count: usize,
    /// The number in the input of line 0.
    pub(super) first_line: u64,
    pub vectors: Vectors,
}

impl Chunk {
    pub(super) fn new(vectors: Vectors) -> Self {
        let (buffer, starts) = (Vec::new(), Vec::new());
        Self { buffer, begin: 0, len: 0, starts, line_count: 0, first_line: 1, vectors }
    }

    /// Makes the text `len` bytes long, for the caller to fill.
    pub(super) fn resize(&mut self, len: usize) -> &mut [u8] {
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

    /// Finds the lines. Call it once the text is in place.
    pub(super) fn index(&mut self) {
        let end = self.begin + self.len;
        let padded_end = self.begin + self.len.next_multiple_of(BLOCK);
        self.buffer[end..padded_end].fill(0);
        let (blocks, _) = self.buffer[self.begin..padded_end].as_chunks();
        let starts = &mut self.starts;
        self.line_count = dispatch!(self.vectors.0, simd => find_starts(simd, blocks, starts));
    }

    pub fn text(&self) -> &[u8] {
        &self.padded()[..self.len]
    }

    /// The text, followed by bytes of no meaning.
    pub fn padded(&self) -> &[u8] {
        &self.buffer[self.begin..]
    }

    pub fn line_count(&self) -> usize {
        self.line_count
    }

    /// The offset of each line, and last that of the tail.
    pub fn starts(&self) -> &[u32] {
        &self.starts[..=self.line_count]
    }

    /// A line without its line feed.
    pub fn line(&self, index: usize) -> &[u8] {
        &self.text()[self.starts[index] as usize..self.starts[index + 1] as usize - 1]
    }

    /// What follows the last line feed.
    pub fn tail(&self) -> &[u8] {
        &self.text()[self.starts[self.line_count] as usize..]
    }

    /// The number in the input of a line, or of the tail.
    pub fn line_number(&self, index: usize) -> u64 {
        self.first_line + index as u64
    }

    /// Whether the line ends in CRLF.
    pub fn is_crlf(&self, index: usize) -> bool {
        self.line(index).ends_with(b"\r")
    }

    /// Whether each line that both starts and ends here starts with `lowest` or a later byte.
    pub fn lines_start_from(&self, lowest: u8) -> bool {
        let (text, starts) = (self.text(), self.starts.get(1..self.line_count).unwrap_or_default());
        starts.iter().all(|&start| text[start as usize] >= lowest)
    }
}

/// Fills `starts` and returns the number of line feeds.
#[inline(always)]
fn find_starts<S: Simd>(simd: S, blocks: &[[u8; BLOCK]], starts: &mut Vec<u32>) -> usize {
    /// Blocks between two checks for room in `starts`.
    const GROUP: usize = 32;

    let mut count = 0;
    let mut offset = 0;
    starts.resize(starts.len().max(1), 0);
    for group in blocks.chunks(GROUP) {
        starts.resize(starts.len().max(1 + count + GROUP * BLOCK), 0);
        let starts = &mut starts[1..];
        for block in group {
            let line_feeds = u8x64::load_array_ref(simd, block).simd_eq(b'\n');
            let bits = line_feeds.to_bitmask();
            if bits != 0 {
                let found = bits.count_ones() as usize;
                let slots = starts[count..].first_chunk_mut::<BLOCK>().expect("room was made");
                // Either way a fixed number of slots is written, whatever the lines' lengths,
                // which spares the branch predictor. The next block overwrites the excess.
                if S::u8s::LEN == BLOCK {
                    let ends = u8x64::from_fn(simd, |at| at as u8 + 1).compress(line_feeds);
                    let (ends, _) = ends.as_array().as_chunks::<16>();
                    for (slots, ends) in
                        slots.as_chunks_mut::<16>().0.iter_mut().zip(ends).take(found.div_ceil(16))
                    {
                        let ends = u8x16::load_array_ref(simd, ends);
                        *slots = std::array::from_fn(|at| offset + u32::from(ends[at]));
                    }
                } else {
                    let mut bits = bits;
                    for slots in slots.as_chunks_mut::<4>().0.iter_mut().take(found.div_ceil(4)) {
                        for slot in slots {
                            *slot = offset + bits.trailing_zeros() + 1;
                            bits &= bits.wrapping_sub(1);
                        }
                    }
                }
                count += found;
            }
            offset += BLOCK as u32;
        }
    }
    count
}
