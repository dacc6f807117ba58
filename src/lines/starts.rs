//! Finds where cases start.
//!
//! The plain algorithm is to walk from one line end to the next. Here the line ends of each 32
//! bytes are a mask, in one lane of a vector, and four cases are taken from every lane whether it
//! has that many or not. Those of the next lane overwrite the surplus. So no branch depends on the
//! lengths of the lines.
//!
//! ```text
//! text          1␊ADD·R1,R2␊0␊0000010000100010␊1
//! line ends     01000000000101000000000000000010
//! every second  00000000000100000000000000000010    where their prefix XOR is 0
//! starts        12, 31, and two of surplus
//! ```
//!
//! Vectors cannot count trailing zeros. But the lowest bit alone is a power of two, and turning
//! that into a float puts its place in the exponent.
//!
//! AVX-512 needs none of that, as it packs the places of a mask's bits in one instruction.

use fearless_simd::{f32x8, prelude::*, u8x32, u8x64, u16x16, u16x32, u32x8};

use super::BATCH;
use crate::simd::BLOCK;
use crate::stream::{REGION, Region};

/// The bytes of a lane, and of a vector of lanes.
const SPAN: usize = 32;
const STEP: usize = 8 * SPAN;

/// Where each case starts, with room for one step too many. Places in it wrap around.
pub(super) type Starts = [u16; 1 + 2 * BATCH + 4];

/// Lists the ends of the cases of `LINES` lines in the first `len` bytes, from the second place of
/// `starts` on, until there is a batch of them. Returns how many.
#[inline(always)]
pub(super) fn find_starts<S: Simd, const LINES: usize, const CRLF: bool>(
    simd: S,
    region: &Region,
    len: usize,
    starts: &mut Starts,
) -> usize {
    if S::u8s::LEN == BLOCK {
        return pack_starts::<S, LINES, CRLF>(simd, region, len, starts);
    }
    // All masks come first, as a vector load of what has only just been stored in pieces is slow.
    let (mut steps, mut count, mut lines) = ([Step::default(); REGION / STEP], 0, 0);
    while count < len.min(REGION).div_ceil(STEP) && lines < (LINES * BATCH) as u32 {
        for lane in 0..8 {
            let text = &region[count * STEP + lane * SPAN..];
            let ends = line_ends::<S, u8x32<S>, CRLF>(simd, text).to_bitmask() as u32;
            (steps[count].ends[lane], steps[count].lines_before[lane]) = (ends, lines);
            lines += ends.count_ones();
        }
        count += 1;
    }
    let mut firsts = u32x8::from_fn(simd, |lane| (lane * SPAN + 1 + usize::from(CRLF)) as u32);
    for step in &steps[..count] {
        let mut ends = u32x8::load_array_ref(simd, &step.ends);
        if LINES == 2 {
            let mut parity = ends ^ (u32x8::load_array_ref(simd, &step.lines_before) & 1);
            for shift in [1, 2, 4, 8, 16] {
                parity ^= parity << shift;
            }
            ends &= !parity;
        }
        let (fours, rest) = lowest_four(ends, firsts);
        if rest.simd_eq(0).all_true() {
            for (four, lines) in
                fours.as_flattened().as_chunks::<4>().0.iter().zip(&step.lines_before)
            {
                starts[1 + *lines as usize / LINES % (2 * BATCH)..][..4].copy_from_slice(four);
            }
        } else {
            list_plainly(
                ends.to_array(),
                firsts.to_array(),
                &mut starts[1 + step.lines_before[0] as usize / LINES..],
            );
        }
        firsts += STEP as u32;
    }
    BATCH.min(lines as usize / LINES)
}

/// Packs the places of a block's line ends into bytes. Every second one is then half of a `u16`.
#[inline(always)]
fn pack_starts<S: Simd, const LINES: usize, const CRLF: bool>(
    simd: S,
    region: &Region,
    len: usize,
    starts: &mut Starts,
) -> usize {
    let (mut offset, mut lines) = (0, 0);
    let mut first = u16x32::splat(simd, 1 + u16::from(CRLF));
    while offset < len.min(REGION) && lines < LINES * BATCH {
        let ends = line_ends::<S, u8x64<S>, CRLF>(simd, &region[offset..]);
        let count = ends.to_bitmask().count_ones() as usize;
        let places = u8x64::from_fn(simd, |place| place as u8).compress(ends);
        let room = &mut starts[1 + lines / LINES..];
        if LINES == 2 {
            let pairs: u16x32<S> = places.bitcast();
            let seconds = (pairs >> u16x32::splat(simd, 8 * (!lines % 2) as u16)) & 0xFF;
            (seconds + first).store_slice(&mut room[..BLOCK / 2]);
        } else {
            let (low, high) = places.widen();
            (low + first).store_slice(&mut room[..BLOCK / 2]);
            if count > BLOCK / 2 {
                (high + first).store_slice(&mut room[BLOCK / 2..BLOCK]);
            }
        }
        lines += count;
        (offset, first) = (offset + BLOCK, first + BLOCK as u16);
    }
    BATCH.min(lines / LINES)
}

/// Where a line end begins, in the first vector of `text`.
#[inline(always)]
fn line_ends<S: Simd, V: SimdBase<S, Element = u8>, const CRLF: bool>(
    simd: S,
    text: &[u8],
) -> V::Mask {
    let is = |skip: usize, byte| {
        V::from_slice(simd, &text[skip..][..V::LEN]).simd_eq(V::splat(simd, byte))
    };
    if CRLF { is(0, b'\r') & is(1, b'\n') } else { is(0, b'\n') }
}

/// The lanes of a vector.
#[derive(Clone, Copy, Default)]
struct Step {
    ends: [u32; 8],
    lines_before: [u32; 8],
}

/// The places of the lowest four bits of each lane, counted from its `firsts`, and the other bits.
#[inline(always)]
fn lowest_four<S: Simd>(mut ends: u32x8<S>, firsts: u32x8<S>) -> ([[u16; 16]; 2], u32x8<S>) {
    const EXPONENT_OF_ONE: u32 = 127;

    let mut exponents = [ends; 4];
    for exponent in &mut exponents {
        let lowest = ends & (u32x8::splat(ends.simd, 0) - ends);
        ends ^= lowest;
        *exponent = lowest.cast_signed().to_float::<f32x8<S>>().to_bits() >> 23;
    }
    let offsets = (firsts - EXPONENT_OF_ONE) & 0xFFFF;
    let offsets: u16x16<S> = (offsets | offsets << 16).bitcast();
    // Two places share a lane, the first at the lower address.
    let (first, second) = if cfg!(target_endian = "little") { (0, 1) } else { (1, 0) };
    let mut pairs = [ends; 2];
    for (pair, exponents) in pairs.iter_mut().zip(exponents.as_chunks::<2>().0) {
        let both: u16x16<S> = (exponents[first] | exponents[second] << 16).bitcast();
        *pair = ((both & 0xFF) + offsets).bitcast();
    }
    let (low, high) = pairs[0].interleave(pairs[1]);
    ([low.bitcast::<u16x16<S>>().to_array(), high.bitcast::<u16x16<S>>().to_array()], ends)
}

/// For cases so short that a lane has more than four.
#[inline(always)]
fn list_plainly(ends: [u32; 8], firsts: [u32; 8], starts: &mut [u16]) {
    let mut len = 0;
    for (mut ends, first) in ends.into_iter().zip(firsts) {
        while ends != 0 {
            starts[len] = (first + ends.trailing_zeros()) as u16;
            (ends, len) = (ends & (ends - 1), len + 1);
        }
    }
}
