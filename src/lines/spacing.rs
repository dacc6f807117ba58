//! Blanks and line ends, a block at a time. Each `u64` has a bit for each byte, the first lowest.

use std::ops::RangeInclusive;

use fearless_simd::{dispatch, mask8x64, prelude::*, u8x64};

use crate::simd::BLOCK;
use crate::simd::{RunFinder, low_bits};
use crate::stream::{Chunk, Position, Text};

/// What a block has besides its words.
#[derive(Clone, Copy)]
pub(crate) struct Spacing<S: Simd> {
    pub bytes: u8x64<S>,
    pub line_feeds: u64,
    /// Spaces, tabs, both bytes of a no-break space, and a CR before a line feed.
    pub blanks: u64,
    pub blank_lanes: mask8x64<S>,
    /// What only a plain parser can judge: any other CR, any other byte past ASCII, and so the
    /// padding. The other fields hold only up to the first of these.
    pub irregular: u64,
}

impl<S: Simd> Spacing<S> {
    /// The block at `offset`.
    #[inline(always)]
    pub fn at(simd: S, text: Text, offset: usize) -> Self {
        let window = &text.padded[offset..][..=BLOCK];
        let bytes = u8x64::from_slice(simd, &window[..BLOCK]);
        let next = u8x64::from_slice(simd, &window[1..]);
        let (returns, high) = (bytes.simd_eq(b'\r'), bytes.cast_signed().simd_lt(0));
        let blank_lanes = bytes.simd_eq(b' ') | bytes.simd_eq(b'\t') | returns | high;
        let mut irregular = (high | returns & !next.simd_eq(b'\n')).to_bitmask();
        if irregular != 0 {
            let firsts = (bytes.simd_eq(0xC2) & next.simd_eq(0xA0)).to_bitmask();
            let is_second = window[0] == 0xA0 && text.padded[..offset].ends_with(&[0xC2]);
            irregular &= !(firsts | firsts << 1 | u64::from(is_second));
        }
        let (line_feeds, blanks) = (bytes.simd_eq(b'\n').to_bitmask(), blank_lanes.to_bitmask());
        Self { bytes, line_feeds, blanks, blank_lanes, irregular }
    }
}

/// How many of the lines that lie wholly inside a chunk are not blank. `None` if one is irregular,
/// has a whole block of blanks, or starts with a byte whose lower case is not among `initials`.
pub(crate) fn count_filled_lines(chunk: &Chunk, initials: RangeInclusive<u8>) -> Option<usize> {
    let mut start = Position::default();
    chunk.next_line(&mut start);
    let (text, len) = (chunk.text_from(start.bytes), chunk.tail_start().bytes - start.bytes);
    let (lowest, highest) = initials.into_inner();
    dispatch!(text.vectors.0, simd => {
        let (mut count, mut line_start) = (0, RunFinder(true));
        for offset in (0..len).step_by(BLOCK) {
            let Spacing { bytes, line_feeds, blanks, irregular, .. } = Spacing::at(simd, text, offset);
            let initials = (bytes | 0x20).max(lowest).min(highest).simd_eq(bytes | 0x20).to_bitmask();
            let live = low_bits(len - offset);
            let firsts = line_start.after(line_feeds, blanks) & !(blanks | line_feeds) & live;
            if firsts & !initials | irregular & live != 0 || blanks & live == u64::MAX {
                return None;
            }
            count += firsts.count_ones() as usize;
        }
        Some(count)
    })
}
