//! Finds blanks and line ends a block at a time. Each mask has a bit for each byte, the first lowest.

use std::ops::RangeInclusive;

use fearless_simd::{dispatch, mask8x64, prelude::*, u8x64};

use super::{LOWER_CASE_BIT, NO_BREAK_SPACE};
use crate::simd::{BLOCK, RunFinder, low_bits};
use crate::stream::{Chunk, Position, Text};

/// A block of text, and where its white space is.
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
        let window = &text.padded[offset..][..=BLOCK];
        let bytes = u8x64::from_slice(simd, &window[..BLOCK]);
        let next = u8x64::from_slice(simd, &window[1..]);
        let returns = bytes.simd_eq(b'\r');
        let non_ascii = bytes.cast_signed().simd_lt(0);
        let blank_lanes = bytes.simd_eq(b' ') | bytes.simd_eq(b'\t') | returns | non_ascii;
        let mut irregular = (non_ascii | returns & !next.simd_eq(b'\n')).to_bitmask();
        if irregular != 0 {
            // A no-break space is regular, also if its first byte is in the block before.
            let (first, second) = (NO_BREAK_SPACE[0], NO_BREAK_SPACE[1]);
            let firsts = (bytes.simd_eq(first) & next.simd_eq(second)).to_bitmask();
            let is_split = window[0] == second && text.padded[..offset].ends_with(&[first]);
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
/// It gives up if a line is irregular, has a whole block of blanks and so may be too long, or has a
/// first visible byte whose lower case is not among `initials`.
pub(crate) fn count_non_blank_lines(chunk: &Chunk, initials: RangeInclusive<u8>) -> Option<usize> {
    let mut start = Position::default();
    chunk.next_line(&mut start);
    let text = chunk.text_from(start.bytes);
    let len = chunk.tail_start().bytes - start.bytes;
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
            let unexpected = firsts & !allowed | block.irregular & inside;
            if unexpected != 0 || block.blanks & inside == u64::MAX {
                return None;
            }
            count += firsts.count_ones() as usize;
        }
        Some(count)
    })
}
