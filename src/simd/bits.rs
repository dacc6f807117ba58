//! Operations on masks, which have one bit for each byte of a block, the first byte lowest.

use fearless_simd::{mask8x64, prelude::*, u8x16, u8x64, u64x2};

use super::BLOCK;

/// A mask of the lowest `count` bits.
#[inline(always)]
pub(crate) fn low_bits(count: usize) -> u64 {
    if count < 64 { !(u64::MAX << count) } else { u64::MAX }
}

/// Each bit becomes the XOR of itself and all lower bits.
#[inline(always)]
pub(crate) fn prefix_xor(mut bits: u64) -> u64 {
    for shift in [1, 2, 4, 8, 16, 32] {
        bits ^= bits << shift;
    }
    bits
}

/// [`prefix_xor`] of one mask at a time, for a loop that the compiler cannot vectorize.
/// Multiplying by all ones without carries gives the same result in one instruction, where the CPU
/// has it. Without that, decoding binary words takes 1.04 times as long on a Zen 5.
#[inline(always)]
pub(crate) fn scalar_prefix_xor<S: Simd>(_simd: S, bits: u64) -> u64 {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx512) = _simd.level().as_avx512() {
        use std::arch::x86_64::*;
        fearless_simd::kernel!(
            #[inline(always)]
            fn times_ones(_avx512: Avx512, bits: i64) -> i64 {
                let ones = _mm_set1_epi8(-1);
                _mm_cvtsi128_si64(_mm_clmulepi64_si128::<0>(_mm_cvtsi64_si128(bits), ones))
            }
        );
        return times_ones(avx512, bits.cast_signed()).cast_unsigned();
    }
    prefix_xor(bits)
}

/// The bits of `bits` that `mask` picks, moved together at the low end.
#[inline(always)]
pub(crate) fn extract_bits<S: Simd>(_simd: S, mut bits: u64, mut mask: u64) -> u64 {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = _simd.level().as_avx2()
        && (_simd.level().as_avx512().is_some() || !*IS_PEXT_MICROCODED)
    {
        fearless_simd::kernel!(
            #[inline(always)]
            fn pext(_avx2: Avx2, bits: u64, mask: u64) -> u64 {
                std::arch::x86_64::_pext_u64(bits, mask)
            }
        );
        return pext(avx2, bits, mask);
    }
    // Each picked bit must move down by the number of gaps below it. Each round moves the bits for
    // which that number has a 1 in the next binary place. The prefix XOR shows which those are.
    bits &= mask;
    let mut gaps = !mask << 1;
    for shift in [1, 2, 4, 8, 16, 32] {
        let odd = prefix_xor(gaps);
        let moving = odd & mask;
        mask = mask & !moving | moving >> shift;
        bits = bits & !moving | (bits & moving) >> shift;
        gaps &= !odd;
    }
    bits
}

/// Before Zen 3, AMD's `pext` takes hundreds of cycles. Only AMD's designs have SSE4a, and Zen 3 was
/// the first of them with VAES.
#[cfg(target_arch = "x86_64")]
static IS_PEXT_MICROCODED: std::sync::LazyLock<bool> = std::sync::LazyLock::new(|| {
    is_x86_feature_detected!("sse4a") && !is_x86_feature_detected!("vaes")
});

/// Finds the runs of one kind of byte that follow another kind, also from one block into the next.
///
/// Adding a bit to the lowest of a run of ones carries it to just past the run:
///
/// ```text
/// text           a · · 1 0 ␊ · b
/// runs           0 1 1 0 0 0 1 0    the blanks
/// markers << 1   0 1 0 0 0 0 1 0    after the `a` and the line feed
/// their sum      0 0 0 1 0 0 0 1
/// sum XOR runs   0 1 1 1 0 0 1 1    the result
/// ```
#[derive(Default)]
pub(crate) struct RunFinder {
    /// Whether the last block ended in a marker, or in the run after one.
    carry: bool,
}

impl RunFinder {
    /// A finder for which a marker comes just before the text, as a line feed does before a line.
    pub fn at_start() -> Self {
        Self { carry: true }
    }

    /// For each of `markers` in the next block, the bytes of `runs` that directly follow it, if any,
    /// and the one byte after those.
    #[inline(always)]
    pub fn after(&mut self, markers: u64, runs: u64) -> u64 {
        let (sum, overflows) = runs.overflowing_add(markers << 1 | u64::from(self.carry));
        self.carry = overflows | (markers >> 63 == 1);
        sum ^ runs
    }
}

/// Writes the bytes that have a bit in `kept`, and returns how many they are.
///
/// The plain algorithm copies them one by one, and AVX-512 has an instruction for it. Otherwise a table
/// gives the shuffle for each group of eight bytes. All eight are stored, and the next group overwrites
/// those that were not kept. So `room` must have 16 bytes more than a block.
#[inline(always)]
pub(crate) fn compress<S: Simd>(bytes: u8x64<S>, kept: u64, room: &mut [u8]) -> usize {
    let simd = bytes.simd;
    let room: &mut [u8; BLOCK + 16] = room.first_chunk_mut().expect("there is room for a block");
    if S::u8s::LEN == BLOCK {
        let packed = bytes.compress_merge(mask8x64::from_bitmask(simd, kept), bytes);
        packed.store_slice(&mut room[..BLOCK]);
        return kept.count_ones() as usize;
    } else if kept == u64::MAX {
        bytes.store_slice(&mut room[..BLOCK]);
        return BLOCK;
    }
    let (low, high) = bytes.split();
    let ((first, second), (third, fourth)) = (low.split(), high.split());
    // One shuffle serves the two groups of a segment, so the indexes of the second start at 8.
    let group_starts = u8x16::from_fn(simd, |lane| lane as u8 & 8);
    let mut len = 0;
    for (at, segment) in [first, second, third, fourth].into_iter().enumerate() {
        let masks = [(kept >> (16 * at)) as u8, (kept >> (16 * at + 8)) as u8];
        let shuffle = |group: usize| SHUFFLES[usize::from(masks[group])].to_le();
        let indexes = u64x2::from_fn(simd, shuffle).to_bytes() | group_starts;
        let groups = segment.swizzle_dyn_within_blocks(indexes).to_array();
        for (group, mask) in groups.as_chunks::<8>().0.iter().zip(masks) {
            room[len..][..8].copy_from_slice(group);
            len += mask.count_ones() as usize;
        }
    }
    len
}

/// For each mask of eight bits, the indexes of those that are set, one to a byte from the lowest up.
static SHUFFLES: [u64; 256] = {
    let mut shuffles = [0; 256];
    let mut mask = 1;
    while mask < shuffles.len() {
        // The index of the lowest bit comes first. The rest are those of the mask without that bit.
        shuffles[mask] = mask.trailing_zeros() as u64 | shuffles[mask & (mask - 1)] << 8;
        mask += 1;
    }
    shuffles
};
