//! Gray code 64 digits at a time, as the bits of a word with the first digit lowest.
//!
//! A Gray digit is the XOR of the binary digit in its place and the one before. So a binary digit
//! is the XOR of all Gray digits up to its place, and the last binary digit is all the history that
//! either way needs.
//!
//! ```text
//! binary            1 0 1 1
//! binary << 1       0 1 0 1
//! their XOR, Gray   1 1 1 0
//! its prefix XOR    1 0 1 1
//! ```

use fearless_simd::{Fallback, mask8x64, prelude::*, u8x64, u64x8};

use super::System;
use crate::simd::{BLOCK, extract_bits, low_bits, prefix_xor};
use crate::stream::Text;

/// Room for the digits of a word, each after a space.
pub(super) type Spelled = [u8; 2 * BLOCK];

/// Up to 64 digits.
#[derive(Clone, Copy)]
pub(super) struct Digits {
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
    #[inline(always)]
    pub fn whole(bits: u64) -> Self {
        Self { bits, len: BLOCK }
    }

    /// The digits among the digits and blanks at `offset`, and the length of that run in the block.
    #[inline(always)]
    pub fn among_blanks<S: Simd>(simd: S, text: Text, offset: usize) -> (Self, usize) {
        let block = u8x64::from_slice(simd, &text.padded[offset..][..BLOCK]);
        let digits = (block | 1).simd_eq(b'1').to_bitmask();
        let blanks = (block.simd_eq(b' ') | block.simd_eq(b'\t')).to_bitmask();
        let run = (digits | blanks).trailing_ones() as usize;
        let bits = extract_bits(simd, block.simd_eq(b'1').to_bitmask(), digits);
        (Self { bits, len: (digits & low_bits(run)).count_ones() as usize }, run)
    }

    /// The bits that are digits.
    #[inline(always)]
    pub fn ones(self) -> u64 {
        self.bits & low_bits(self.len)
    }

    /// Writes the digits, each after a space unless `COMPACT`, and returns their length.
    #[inline(always)]
    pub fn spell<S: Simd, const COMPACT: bool>(self, simd: S, room: &mut Spelled) -> usize {
        let width = if COMPACT { 1 } else { 2 };
        if S::u8s::LEN == BLOCK {
            // With AVX-512 a word is a mask as it stands.
            let digit = |digit| u8x64::splat(simd, digit);
            let digits = mask8x64::from_bitmask(simd, self.bits).select(digit(b'1'), digit(b'0'));
            put_digits::<S, COMPACT>(digits, room);
            return width * self.len;
        }
        let bytes = u64x8::splat(simd, self.bits.to_le()).to_bytes();
        for (part, room) in room.chunks_exact_mut(BLOCK).take(width).enumerate() {
            // Each lane picks out the bit of its digit. That of a space picks none, and so counts as set.
            let digit = |lane: usize| (part * BLOCK + lane) / width;
            let is_digit = |lane: usize| u8::from(lane % width == width - 1);
            let byte = u8x64::from_fn(simd, |lane| (digit(lane) / 8) as u8);
            let bit = u8x64::from_fn(simd, |lane| is_digit(lane) << (digit(lane) % 8));
            let zeros = u8x64::from_fn(simd, |lane| b" 1"[usize::from(is_digit(lane))] - 1);
            let is_one = (bytes.swizzle_dyn_within_blocks(byte) & bit).simd_eq(bit);
            (zeros - is_one.to_vector().cast_unsigned()).store_slice(room);
        }
        width * self.len
    }
}

/// Writes a block of digits, each after a space unless `COMPACT`.
#[inline(always)]
pub(super) fn put_digits<S: Simd, const COMPACT: bool>(digits: u8x64<S>, room: &mut Spelled) {
    if COMPACT {
        digits.store_slice(&mut room[..BLOCK]);
    } else {
        let (first, second) = u8x64::splat(digits.simd, b' ').interleave(digits);
        first.store_slice(&mut room[..BLOCK]);
        second.store_slice(&mut room[BLOCK..]);
    }
}

/// A conversion part way through a number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Conversion {
    pub(super) from: System,
    last_binary: bool,
}

impl Default for Conversion {
    fn default() -> Self {
        Self::new(System::Binary)
    }
}

impl Conversion {
    pub(super) fn new(from: System) -> Self {
        Self { from, last_binary: false }
    }

    /// Converts the next digits.
    #[inline(always)]
    pub(super) fn push(&mut self, digits: Digits) -> Digits {
        self.push_with(Fallback::new(), digits)
    }

    /// The same inside a kernel.
    #[inline(always)]
    pub(super) fn push_with<S: Simd>(&mut self, simd: S, Digits { bits, len }: Digits) -> Digits {
        let last = u64::from(self.last_binary);
        let (binary, converted) = match self.from {
            System::Ancient => {
                let binary = lone_prefix_xor(simd, bits) ^ last.wrapping_neg();
                (binary, binary)
            }
            System::Binary => (bits, bits ^ (bits << 1 | last)),
        };
        if len > 0 {
            self.last_binary = binary >> (len - 1) & 1 == 1;
        }
        Digits { bits: converted, len }
    }

    /// Moves past a stretch of the number without converting it.
    pub(super) fn skip(&mut self, stretch: Stretch) {
        self.last_binary = match self.from {
            System::Ancient => self.last_binary ^ stretch.has_odd_ones,
            System::Binary => stretch.last.unwrap_or(self.last_binary),
        };
    }
}

/// [`prefix_xor`] of a word that shares no vector with others. It is the word times all ones, if
/// nothing is carried.
#[inline(always)]
fn lone_prefix_xor<S: Simd>(_simd: S, bits: u64) -> u64 {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx512) = _simd.level().as_avx512() {
        use std::arch::x86_64::*;
        fearless_simd::kernel!(
            #[inline(always)]
            fn times_ones(_avx512: Avx512, bits: i64) -> i64 {
                _mm_cvtsi128_si64(_mm_clmulepi64_si128::<0>(
                    _mm_cvtsi64_si128(bits),
                    _mm_set1_epi8(-1),
                ))
            }
        );
        return times_ones(avx512, bits.cast_signed()).cast_unsigned();
    }
    prefix_xor(bits)
}

/// All that a stretch of digits and blanks does to a [`Conversion`].
#[derive(Clone, Copy)]
pub(crate) struct Stretch {
    has_odd_ones: bool,
    last: Option<bool>,
}

impl Stretch {
    /// `None` if `text` holds anything but digits and blanks.
    #[inline(always)]
    pub(super) fn of<S: Simd>(simd: S, text: &[u8]) -> Option<Self> {
        let (blocks, rest) = text.as_chunks::<BLOCK>();
        let mut padded_rest = [b' '; BLOCK];
        padded_rest[..rest.len()].copy_from_slice(rest);

        // XOR with `0` leaves nothing of a digit but its value.
        let zero = u8x64::splat(simd, 0);
        let (mut parity, mut any) = (zero, zero);
        for block in blocks {
            let values = u8x64::load_array_ref(simd, block) ^ b'0';
            (parity, any) = (parity ^ values, any | values);
        }
        let unsure = if (any & !1).simd_eq(0).all_true() { &[] } else { blocks };
        parity = if unsure.is_empty() { parity } else { zero };
        any = zero;
        for block in unsure.iter().chain([&padded_rest]) {
            let block = u8x64::load_array_ref(simd, block);
            let values = (block.simd_eq(b' ') | block.simd_eq(b'\t')).select(zero, block ^ b'0');
            (parity, any) = (parity ^ values, any | values);
        }
        let has_odd_ones = parity.simd_eq(1).to_bitmask().count_ones() % 2 == 1;
        let last = || memchr::memrchr2(b'0', b'1', text).map(|at| text[at] == b'1');
        (any & !1).simd_eq(0).all_true().then(|| Self { has_odd_ones, last: last() })
    }
}
