//! Rewrites lines in the standard spelling, so that a kernel can take them.
//!
//! The plain algorithm: fold the letter case, drop empty lines, and drop each run of blanks unless
//! dropping it could change what the line means. Such a gap becomes one space.
//!
//! ```text
//! raw      ·1␍␊␊add··r01,·r2·␊
//! kept      ^ ^ ^^^ ^^ ^^ ^^ ^
//! tidied   1␊ADD·R1,R2␊
//! ```
//!
//! It makes no malformed line valid: `R1 2` keeps its gap, so the kernel refuses it and the plain
//! parser words the fault from the raw line. Each choice is a mask over a block, and a table of
//! shuffles moves the kept bytes together, eight at a time.

use fearless_simd::{dispatch, prelude::*, u8x16, u8x64, u64x2};

use super::Spacing;
use crate::simd::{BLOCK, RunFinder, low_bits, prefix_xor};
use crate::stream::{PAD, PADDED, PADDING, Position, Text};

/// The most text to write at once, so that it stays in the first-level cache.
const CAPACITY: usize = 12 << 10;

pub(super) type Scratch = [u8; CAPACITY + BLOCK + PADDING];

pub(super) fn new_scratch() -> Box<Scratch> {
    vec![0; size_of::<Scratch>()].try_into().expect("that is its length")
}

/// What a job's standard spelling is.
#[derive(Clone, Copy)]
pub(crate) struct Spelling {
    /// Capital letters, and no zeros after an `R`. Otherwise it has small letters.
    pub is_assembly: bool,
    pub gaps: Gaps,
}

/// Which runs of blanks mean something.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Gaps {
    None,
    /// Those between two letters or digits.
    InWords,
    /// The same, on every second line that is not blank.
    InSecondLines,
    /// Those after anything and before a digit.
    BeforeDigits,
}

/// Tidies up to `most` lines that are not blank, and stops before one that is irregular. Returns
/// them, and how much of `raw` they were.
pub(super) fn tidy<'a>(
    raw: Text,
    spelling: Spelling,
    most: usize,
    scratch: &'a mut Scratch,
) -> (Text<'a>, Position) {
    let (written, read) = dispatch!(raw.vectors.0, simd => {
        tidy_blocks(simd, raw, spelling, most, scratch)
    });
    let whole_lines = |text| memchr::memrchr(b'\n', text).map_or(0, |last| last + 1);
    let len = whole_lines(&scratch[..written]);
    let distance = Position { bytes: whole_lines(&raw.padded[..read.bytes]), lines: read.lines };
    scratch[len..][..PADDED].fill(PAD);
    (Text { padded: &scratch[..len + PADDING], vectors: raw.vectors }, distance)
}

/// Returns how much it wrote and read, which may both end inside a line.
#[inline(always)]
fn tidy_blocks<S: Simd>(
    simd: S,
    raw: Text,
    Spelling { is_assembly, gaps }: Spelling,
    mut most: usize,
    scratch: &mut Scratch,
) -> (usize, Position) {
    let (mut line_start, mut word_end, mut register) =
        (RunFinder(true), RunFinder(false), RunFinder(false));
    let (mut written, mut read, mut is_second_line) = (0, Position::default(), 0_u64);
    while written <= CAPACITY && most > 0 {
        let Spacing { bytes, line_feeds, blanks, blank_lanes, irregular } =
            Spacing::at(simd, raw, read.bytes);
        let folded = blank_lanes.select(u8x64::splat(simd, b' '), fold(bytes, is_assembly));
        let line_ends = line_feeds & !line_start.after(line_feeds, blanks);
        let mut kept = !(blanks | line_feeds) | line_ends;

        if gaps != Gaps::None {
            let next =
                u8x64::from_slice(simd, &raw.padded[read.bytes + 1..][..BLOCK]).cast_signed();
            let mut before = next.simd_gt(b'/' as i8);
            let mut after = !(blanks | line_feeds);
            if gaps == Gaps::BeforeDigits {
                before &= next.simd_lt(b':' as i8);
            } else {
                after = bytes.cast_signed().simd_gt(b'/' as i8).to_bitmask();
            }
            let mut found = word_end.after(after, blanks) & blanks & before.to_bitmask();
            if gaps == Gaps::InSecondLines {
                let second_lines = prefix_xor(line_ends) ^ is_second_line.wrapping_neg();
                (found, is_second_line) = (found & second_lines, second_lines >> 63);
            }
            kept |= found;
        }
        if is_assembly {
            let zeros = bytes.simd_eq(b'0').to_bitmask();
            kept &= !(register.after(folded.simd_eq(b'R').to_bitmask(), zeros) & zeros);
        }

        // A block that leaves nothing may be part of a line that is too long.
        let mut len = if kept | line_feeds == 0 { 0 } else { irregular.trailing_zeros() as usize };
        if line_ends.count_ones() as usize >= most {
            let last = (1..most).fold(line_ends, |ends, _| ends & (ends - 1));
            len = len.min(last.trailing_zeros() as usize + 1);
        }
        let room = scratch[written..].first_chunk_mut().expect("it has a block to spare");
        if len < BLOCK {
            read +=
                Position { bytes: len, lines: (line_feeds & low_bits(len)).count_ones() as usize };
            return (written + compress(folded, kept & low_bits(len), room), read);
        }
        written += compress(folded, kept, room);
        read += Position { bytes: BLOCK, lines: line_feeds.count_ones() as usize };
        most -= line_ends.count_ones() as usize;
    }
    (written, read)
}

/// This also changes some punctuation, but only into other punctuation that nothing accepts.
#[inline(always)]
fn fold<S: Simd>(bytes: u8x64<S>, to_capitals: bool) -> u8x64<S> {
    let (first, step) = if to_capitals { (b'a', 0xE0) } else { (b'A', 0x20) };
    let is_other_case = (bytes + (0x80 - first)).cast_signed().simd_lt(i8::MIN + 26);
    bytes + (is_other_case.to_vector().cast_unsigned() & step)
}

/// Writes the `kept` bytes, and returns how many they are.
#[inline(always)]
fn compress<S: Simd>(bytes: u8x64<S>, kept: u64, room: &mut [u8; BLOCK + 16]) -> usize {
    let (simd, mut len) = (bytes.simd, 0);
    let (low, high) = bytes.split();
    let ((first, second), (third, fourth)) = (low.split(), high.split());
    let second_half = u8x16::from_fn(simd, |lane| lane as u8 & 8);
    for (at, bytes) in [first, second, third, fourth].into_iter().enumerate() {
        let masks = [(kept >> (16 * at)) as u8, (kept >> (16 * at + 8)) as u8];
        let orders =
            u64x2::from_fn(simd, |half| u64::from_ne_bytes(ORDERS[usize::from(masks[half])]));
        let halves = bytes.swizzle_dyn_within_blocks(orders.to_bytes() | second_half).to_array();
        for (half, mask) in halves.as_chunks::<8>().0.iter().zip(masks) {
            room[len..][..8].copy_from_slice(half);
            len += mask.count_ones() as usize;
        }
    }
    len
}

/// By a mask of eight bits, the places of those that are set.
static ORDERS: [[u8; 8]; 256] = {
    let mut orders = [[0; 8]; 256];
    let mut mask = 0;
    while mask < orders.len() {
        let (mut rest, mut at) = (mask, 0);
        while rest != 0 {
            orders[mask][at] = rest.trailing_zeros() as u8;
            (rest, at) = (rest & (rest - 1), at + 1);
        }
        mask += 1;
    }
    orders
};
