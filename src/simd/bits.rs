//! Operations on masks, which have one bit for each byte of a block, the first byte lowest.

use fearless_simd::Simd;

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

/// [`prefix_xor`] of one word at a time, for a loop that the compiler cannot vectorize.
/// Multiplying by all ones without carries gives the same result in one instruction, where the CPU
/// has it.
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
    // A bit moves down by the number of gaps below it, one binary digit of that number at a time.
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
