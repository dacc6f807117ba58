//! Binary digits as bytes and as the bits of a `u64`, 64 at a time.

use fearless_simd::{mask8x64, prelude::*, u8x64, u64x8};

use super::{BLOCK, low_bits};

/// The values of an `IS_COMPACT` parameter, which gives `111` and ` 1 1 1` each a loop of its own.
pub(crate) const COMPACT: bool = true;
pub(crate) const SPACED: bool = false;

/// Room for 64 digits, each after a space.
pub(crate) type Spelled = [u8; 2 * BLOCK];

/// Up to 64 binary digits, the first in the lowest bit.
#[derive(Clone, Copy)]
pub(crate) struct Digits {
    /// The bits from `len` up mean nothing.
    pub bits: u64,
    pub len: usize,
}

impl From<bool> for Digits {
    fn from(digit: bool) -> Self {
        Self { bits: digit.into(), len: 1 }
    }
}

impl Digits {
    /// Exactly 64 digits.
    #[inline(always)]
    pub fn whole(bits: u64) -> Self {
        Self { bits, len: BLOCK }
    }

    /// The 64 digits in `block`. Any byte but `1` counts as 0.
    #[inline(always)]
    pub fn read<S: Simd>(simd: S, block: &[u8; BLOCK]) -> Self {
        Self::whole(u8x64::load_array_ref(simd, block).simd_eq(b'1').to_bitmask())
    }

    /// The bits, with those from `len` up cleared.
    #[inline(always)]
    pub fn ones(self) -> u64 {
        self.bits & low_bits(self.len)
    }

    /// Writes the digits, each after a space unless `IS_COMPACT`, and returns their length.
    #[inline(always)]
    pub fn spell<S: Simd, const IS_COMPACT: bool>(self, simd: S, room: &mut Spelled) -> usize {
        let width = if IS_COMPACT { 1 } else { 2 };
        if S::u8s::LEN == BLOCK {
            // With AVX-512, the bits serve as a vector mask as they are.
            let digit = |digit| u8x64::splat(simd, digit);
            let digits = mask8x64::from_bitmask(simd, self.bits).select(digit(b'1'), digit(b'0'));
            put_digits::<S, IS_COMPACT>(digits, room);
            return width * self.len;
        }
        // Each lane fetches the byte that has its digit, tests the bit, and adds 1 if that is set.
        // The lane of a space tests no bit, which always passes, so it starts 1 below a space.
        let bytes = u64x8::splat(simd, self.bits.to_le()).to_bytes();
        for (part, room) in room.chunks_exact_mut(BLOCK).take(width).enumerate() {
            let digit = |lane: usize| (part * BLOCK + lane) / width;
            let is_digit = |lane: usize| lane % width == width - 1;
            let byte = u8x64::from_fn(simd, |lane| (digit(lane) / 8) as u8);
            let bit = u8x64::from_fn(simd, |lane| u8::from(is_digit(lane)) << (digit(lane) % 8));
            let base = u8x64::from_fn(simd, |lane| if is_digit(lane) { b'0' } else { b' ' - 1 });
            let is_set = (bytes.swizzle_dyn_within_blocks(byte) & bit).simd_eq(bit);
            // A true lane is all ones, which is -1.
            (base - is_set.to_vector().cast_unsigned()).store_slice(room);
        }
        width * self.len
    }
}

/// Which bytes are `0` or `1`.
#[inline(always)]
pub(crate) fn binary_digits<S: Simd>(block: u8x64<S>) -> mask8x64<S> {
    (block | 1).simd_eq(b'1')
}

/// Writes a block of digits, each after a space unless `IS_COMPACT`.
#[inline(always)]
pub(crate) fn put_digits<S: Simd, const IS_COMPACT: bool>(digits: u8x64<S>, room: &mut Spelled) {
    if IS_COMPACT {
        digits.store_slice(&mut room[..BLOCK]);
    } else {
        let (first, second) = u8x64::splat(digits.simd, b' ').interleave(digits);
        first.store_slice(&mut room[..BLOCK]);
        second.store_slice(&mut room[BLOCK..]);
    }
}
