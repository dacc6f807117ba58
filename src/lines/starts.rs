//! Finds where the cases of a batch start, which is just past every first or second line end.
//!
//! ```text
//! for each line end:
//!     if it is the last of a case:  the next case starts after it
//! ```
//!
//! That loop mispredicts a branch on most lines. This one has no branch that depends on their lengths:
//!
//! 1. Each 32 bytes of text become a mask of their line ends, in one lane of a vector.
//! 2. For two-line cases, only every second line end is kept. Those are where the prefix XOR is 0.
//! 3. Four starts are written for every lane, whether it has that many or not. The starts of the
//!    next lane overwrite the surplus.
//!
//! ```text
//! text          1␊ADD·R1,R2␊0␊0000010000100010␊1
//! line ends     01000000000101000000000000000010
//! every second  00000000000100000000000000000010
//! starts        12, 31, and two of surplus
//! ```
//!
//! AVX-512 needs none of that, as it lists the positions of a mask's bits in one instruction. On lines
//! of five bytes that is four times as fast.

use fearless_simd::{f32x8, prelude::*, u8x32, u8x64, u16x16, u16x32, u32x8};

use super::BATCH;
use crate::simd::BLOCK;
use crate::stream::{PaddedRegion, REGION};

/// The two kinds of line end, by their length.
pub(super) const LF: u8 = 1;
pub(super) const CRLF: u8 = 2;

/// The lanes of a vector, the bytes of text that one lane covers, and those that all cover.
const LANES: usize = 8;
const LANE_BYTES: usize = 32;
const GROUP_BYTES: usize = LANES * LANE_BYTES;

/// The starts that are written for each lane.
const STARTS_PER_LANE: usize = 4;

/// The search stops after the group that fills a batch, so it finds fewer cases than this.
const MOST_CASES: usize = (BATCH + GROUP_BYTES).next_power_of_two();

/// The offset of each case in the region. The first is always 0, and surplus may follow the last.
pub(super) type Starts = [u16; 1 + MOST_CASES + STARTS_PER_LANE];

/// The line ends in [`GROUP_BYTES`] of text.
#[derive(Clone, Copy, Default)]
struct LineEnds {
    /// For each lane, a bit for each byte that begins a line end.
    ends: [u32; LANES],
    /// For each lane, the line ends in the region before it.
    lines_before: [u32; LANES],
}

/// Finds up to a batch of whole cases, of `LINES` lines that each end in `END`, in the first `len`
/// bytes of `region`. Returns how many. Case `n` then reaches from `starts[n]` to `starts[n + 1]`.
#[inline(always)]
pub(super) fn find_starts<S: Simd, const LINES: usize, const END: u8>(
    simd: S,
    region: &PaddedRegion,
    len: usize,
    starts: &mut Starts,
) -> usize {
    if S::u8s::LEN == BLOCK {
        return find_starts_by_compress::<S, LINES, END>(simd, region, len, starts);
    }

    // All masks are made first, as loading a vector that was only just stored in pieces is slow.
    let mut groups = [LineEnds::default(); REGION / GROUP_BYTES];
    let (mut group_count, mut lines) = (0, 0);
    while group_count < len.min(REGION).div_ceil(GROUP_BYTES) && lines < (LINES * BATCH) as u32 {
        for lane in 0..LANES {
            let text = &region[group_count * GROUP_BYTES + lane * LANE_BYTES..];
            let ends = line_ends::<S, u8x32<S>, END>(simd, text).to_bitmask() as u32;
            groups[group_count].ends[lane] = ends;
            groups[group_count].lines_before[lane] = lines;
            lines += ends.count_ones();
        }
        group_count += 1;
    }

    // For each lane, where a case would start if a line end began at the lane's first byte.
    let mut bases = u32x8::from_fn(simd, |lane| (lane * LANE_BYTES + usize::from(END)) as u32);
    for group in &groups[..group_count] {
        let mut ends = u32x8::load_array_ref(simd, &group.ends);
        if LINES == 2 {
            let mut parity = ends ^ (u32x8::load_array_ref(simd, &group.lines_before) & 1);
            for shift in [1, 2, 4, 8, 16] {
                parity ^= parity << shift;
            }
            ends &= !parity;
        }
        let (found, ends_left) = first_four_starts(ends, bases);
        if ends_left.simd_eq(0).all_true() {
            let (lanes, _) = found.as_flattened().as_chunks::<STARTS_PER_LANE>();
            for (lane, &lines_before) in lanes.iter().zip(&group.lines_before) {
                let cases_before = lines_before as usize / LINES;
                // The remainder below changes nothing, and only spares a bounds check.
                debug_assert!(cases_before < MOST_CASES);
                starts[1 + cases_before % MOST_CASES..][..STARTS_PER_LANE].copy_from_slice(lane);
            }
        } else {
            let cases_before = group.lines_before[0] as usize / LINES;
            list_plainly(ends.to_array(), bases.to_array(), &mut starts[1 + cases_before..]);
        }
        bases += GROUP_BYTES as u32;
    }
    BATCH.min(lines as usize / LINES)
}

/// The same with AVX-512, whose `compress` packs the positions of a block's line ends into bytes.
#[inline(always)]
fn find_starts_by_compress<S: Simd, const LINES: usize, const END: u8>(
    simd: S,
    region: &PaddedRegion,
    len: usize,
    starts: &mut Starts,
) -> usize {
    let (mut offset, mut lines) = (0, 0);
    let mut base = u16x32::splat(simd, END.into());
    while offset < len.min(REGION) && lines < LINES * BATCH {
        let ends = line_ends::<S, u8x64<S>, END>(simd, &region[offset..]);
        let count = ends.to_bitmask().count_ones() as usize;
        let positions = u8x64::from_fn(simd, |position| position as u8).compress(ends);
        let room = &mut starts[1 + lines / LINES..];
        if LINES == 2 {
            // Every second position is one half of a `u16`: the high half after an even count.
            let pairs: u16x32<S> = positions.bitcast();
            let seconds = (pairs >> u16x32::splat(simd, 8 * (!lines % 2) as u16)) & 0xFF;
            (seconds + base).store_slice(&mut room[..BLOCK / 2]);
        } else {
            let (low, high) = positions.widen();
            (low + base).store_slice(&mut room[..BLOCK / 2]);
            if count > BLOCK / 2 {
                (high + base).store_slice(&mut room[BLOCK / 2..BLOCK]);
            }
        }
        lines += count;
        offset += BLOCK;
        base += BLOCK as u16;
    }
    BATCH.min(lines / LINES)
}

/// The bytes that begin a line end, among as many of `text` as fit in a vector.
#[inline(always)]
fn line_ends<S: Simd, V: SimdBase<S, Element = u8>, const END: u8>(
    simd: S,
    text: &[u8],
) -> V::Mask {
    let is = |skip: usize, byte| {
        V::from_slice(simd, &text[skip..][..V::LEN]).simd_eq(V::splat(simd, byte))
    };
    if END == CRLF { is(0, b'\r') & is(1, b'\n') } else { is(0, b'\n') }
}

/// The starts that the lowest four bits of each lane stand for, lane after lane, and the bits that
/// are left.
///
/// Vectors cannot count trailing zeros. But the lowest bit alone is a power of two, and turning
/// that into a float puts the bit's position in the exponent.
#[inline(always)]
fn first_four_starts<S: Simd>(mut ends: u32x8<S>, bases: u32x8<S>) -> ([[u16; 16]; 2], u32x8<S>) {
    const MANTISSA_BITS: u32 = f32::MANTISSA_DIGITS - 1;
    const EXPONENT_OF_ONE: u32 = 1_f32.to_bits() >> MANTISSA_BITS;

    let mut exponents = [ends; STARTS_PER_LANE];
    for exponent in &mut exponents {
        let lowest = ends & (u32x8::splat(ends.simd, 0) - ends);
        ends ^= lowest;
        *exponent = lowest.cast_signed().to_float::<f32x8<S>>().to_bits() >> MANTISSA_BITS;
    }

    // From here on, each lane holds two starts of 16 bits, the first at the lower address.
    let (first, second) = if cfg!(target_endian = "little") { (0, 1) } else { (1, 0) };
    let offsets = (bases - EXPONENT_OF_ONE) & 0xFFFF;
    let offsets: u16x16<S> = (offsets | offsets << 16).bitcast();
    let mut pairs = [ends; 2];
    for (pair, exponents) in pairs.iter_mut().zip(exponents.as_chunks::<2>().0) {
        let both: u16x16<S> = (exponents[first] | exponents[second] << 16).bitcast();
        // The mask drops the float's sign, which is set for a lane's top bit.
        *pair = ((both & 0xFF) + offsets).bitcast();
    }
    let (low, high) = pairs[0].interleave(pairs[1]);
    ([low.bitcast::<u16x16<S>>().to_array(), high.bitcast::<u16x16<S>>().to_array()], ends)
}

/// Takes the bits one by one. It is for cases so short that a lane has more than four.
#[inline(always)]
fn list_plainly(ends: [u32; LANES], bases: [u32; LANES], starts: &mut [u16]) {
    let mut len = 0;
    for (mut ends, base) in ends.into_iter().zip(bases) {
        while ends != 0 {
            starts[len] = (base + ends.trailing_zeros()) as u16;
            ends &= ends - 1;
            len += 1;
        }
    }
}
