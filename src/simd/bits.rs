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

/// The bits of `bits` that `mask` picks, moved together at the low end.
#[inline(always)]
pub(crate) fn extract_bits<S: Simd>(_simd: S, mut bits: u64, mut mask: u64) -> u64 {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = _simd.level().as_avx2() {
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

/// Finds what follows some bytes once a run of others is passed over, from block to block.
///
/// Adding a bit to the lowest of a run of ones carries it to just past the run:
///
/// ```text
/// text          a · · 1 0 ␊ · b
/// passed        0 1 1 0 0 0 1 0    blanks
/// starts << 1   0 1 0 0 0 0 1 0    after the `a` and the line feed
/// their sum     0 0 0 1 0 0 0 1
/// ```
pub(crate) struct RunFinder(pub bool);

impl RunFinder {
    /// The bytes of each run that is passed over, and the byte that ends it.
    #[inline(always)]
    pub fn after(&mut self, starts: u64, passed: u64) -> u64 {
        let (sum, is_carried) = passed.overflowing_add(starts << 1 | u64::from(self.0));
        self.0 = is_carried | (starts >> 63 == 1);
        sum ^ passed
    }
}
