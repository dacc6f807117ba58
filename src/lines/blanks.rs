//! The white space that people leave around and between the parts of a line. The plain parsers look
//! for it a byte at a time, and the vector code a block at a time.

use std::cell::Cell;
use std::ops::RangeInclusive;

use bstr::ByteSlice;
use fearless_simd::{dispatch, mask8x64, prelude::*, u8x64};

use super::LOWER_CASE_BIT;
use crate::simd::{BLOCK, RunFinder, low_bits};
use crate::stream::{Chunk, Position, Text};

pub(crate) const NO_BREAK_SPACE: &[u8] = "\u{A0}".as_bytes();
pub(crate) const BYTE_ORDER_MARK: &[u8] = "\u{FEFF}".as_bytes();

/// Whether `byte` is a space or a tab.
pub(crate) fn is_blank(byte: u8) -> bool {
    byte == b' ' || byte == b'\t'
}

/// `text` without the spaces and tabs around it.
pub(crate) fn trim(text: &[u8]) -> &[u8] {
    // `bstr` would decode characters, which makes the plain parsers a fifth slower.
    let start = text.iter().take_while(|&&byte| is_blank(byte)).count();
    let len = text[start..].iter().rposition(|&byte| !is_blank(byte)).map_or(0, |last| last + 1);
    &text[start..][..len]
}

/// Calls `read` with `text` trimmed, an ASCII space for each no-break space, and no byte order mark
/// in front.
#[inline]
pub(crate) fn with_ascii_blanks<T>(text: &[u8], read: impl FnOnce(&[u8]) -> T) -> T {
    // The buffer is reused, so that no line needs an allocation.
    thread_local!(static BUFFER: Cell<Vec<u8>> = const { Cell::new(Vec::new()) });

    if text.is_ascii() {
        return read(trim(text));
    }
    let mut buffer = BUFFER.take();
    buffer.clear();
    text.replace_into(NO_BREAK_SPACE, " ", &mut buffer);
    let mut text = trim(&buffer);
    while let Some(rest) = text.strip_prefix(BYTE_ORDER_MARK) {
        text = trim(rest);
    }
    let result = read(text);
    BUFFER.set(buffer);
    result
}

/// A block of text, and masks of where its white space is.
#[derive(Clone, Copy)]
pub(crate) struct Spacing<S: Simd> {
    pub bytes: u8x64<S>,
    /// The byte after each of `bytes`.
    pub next: u8x64<S>,
    pub line_feeds: u64,
    /// Spaces, tabs, both bytes of a no-break space, and a CR before a line feed.
    pub blanks: u64,
    /// The same as a vector mask.
    pub blank_lanes: mask8x64<S>,
    /// What only a plain parser can judge: any other CR, and any other byte past ASCII, which
    /// includes the padding. The other masks are right only up to the first of these.
    pub irregular: u64,
}

impl<S: Simd> Spacing<S> {
    /// The block at `offset`.
    #[inline(always)]
    pub fn at(simd: S, text: Text, offset: usize) -> Self {
        let with_next = &text.padded[offset..][..=BLOCK];
        let bytes = u8x64::from_slice(simd, &with_next[..BLOCK]);
        let next = u8x64::from_slice(simd, &with_next[1..]);
        let returns = bytes.simd_eq(b'\r');
        let non_ascii = bytes.cast_signed().simd_lt(0);
        let blank_lanes = bytes.simd_eq(b' ') | bytes.simd_eq(b'\t') | returns | non_ascii;
        let mut irregular = (non_ascii | returns & !next.simd_eq(b'\n')).to_bitmask();
        if irregular != 0 {
            // A no-break space is regular, also if its first byte is in the block before.
            let (first, second) = (NO_BREAK_SPACE[0], NO_BREAK_SPACE[1]);
            let firsts = (bytes.simd_eq(first) & next.simd_eq(second)).to_bitmask();
            let is_split = with_next[0] == second && text.padded[..offset].ends_with(&[first]);
            irregular &= !(firsts | firsts << 1 | u64::from(is_split));
        }
        let line_feeds = bytes.simd_eq(b'\n').to_bitmask();
        Self { bytes, next, line_feeds, blanks: blank_lanes.to_bitmask(), blank_lanes, irregular }
    }

    /// The bytes that are not white space.
    #[inline(always)]
    pub fn visible(self) -> u64 {
        !(self.blanks | self.line_feeds)
    }
}

/// How many of the lines that lie wholly inside a chunk are not blank.
///
/// ```text
/// for each line:  skip its blanks, and count it if a byte is left
/// ```
///
/// It leaves the count to the caller if a line is irregular, if it has a whole block of blanks and so
/// may be too long, or if its first visible byte, in lower case, is not among `initials`.
pub(crate) fn count_non_blank_lines(chunk: &Chunk, initials: RangeInclusive<u8>) -> Option<usize> {
    let mut start = Position::default();
    chunk.next_line(&mut start);
    let text = chunk.text_from(start.bytes);
    let len = chunk.tail_start.bytes.saturating_sub(start.bytes);
    let (lowest, highest) = initials.into_inner();
    dispatch!(text.vectors.0, simd => {
        let mut count = 0;
        let mut indents = RunFinder::at_start();
        for offset in (0..len).step_by(BLOCK) {
            let block = Spacing::at(simd, text, offset);
            let inside = low_bits(len - offset);
            let lower = block.bytes | LOWER_CASE_BIT;
            let allowed = lower.max(lowest).min(highest).simd_eq(lower).to_bitmask();
            let firsts = indents.after(block.line_feeds, block.blanks) & block.visible() & inside;
            let unexpected = (firsts & !allowed) | (block.irregular & inside);
            if unexpected != 0 || block.blanks & inside == u64::MAX {
                return None;
            }
            count += firsts.count_ones() as usize;
        }
        Some(count)
    })
}
