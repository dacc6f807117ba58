//! The Gray code kernels: 64 digits at a time, as the bits of a word with the first digit lowest.

use std::hint::select_unpredictable as select;

use fearless_simd::{mask8x64, mask16x32, prelude::*, u8x64, u16x32};

use super::System;
use super::model::Conversion;

/// Digits in a word, and bytes in a block of input.
pub(super) const BLOCK: usize = 64;

/// Room for the digits of a block, each after a space.
pub(super) type Spelled = [u8; 2 * BLOCK];

/// Up to 64 digits.
#[derive(Clone, Copy)]
pub(super) struct Digits {
    /// The bits from `len` up mean nothing.
    pub bits: u64,
    pub len: usize,
}

impl Digits {
    /// The digits that `block` starts with.
    #[inline(always)]
    pub fn leading<S: Simd>(block: u8x64<S>) -> Self {
        let len = (block | 1).simd_eq(b'1').to_bitmask().trailing_ones() as usize;
        Self { bits: block.simd_eq(b'1').to_bitmask(), len }
    }

    /// The digits among the digits and blanks that `block` starts with, and the length of that run,
    /// up to `limit`.
    #[inline(always)]
    pub fn among_blanks<S: Simd>(block: u8x64<S>, limit: usize) -> (Self, usize) {
        let leading = Self::leading(block);
        if leading.len >= limit {
            return (Self { len: limit, ..leading }, limit);
        }
        let digits = (block | 1).simd_eq(b'1');
        let run =
            (digits | block.simd_eq(b' ') | block.simd_eq(b'\t')).to_bitmask().trailing_ones();
        let run = limit.min(run as usize);
        let len = (digits.to_bitmask() & low_bits(run)).count_ones() as usize;
        (Self { bits: block.compress(digits).simd_eq(b'1').to_bitmask(), len }, run)
    }

    /// The bits that are digits.
    #[inline(always)]
    pub fn ones(self) -> u64 {
        self.bits & low_bits(self.len)
    }

    /// Without the first `count`, which is below 64.
    #[inline(always)]
    pub fn skip(self, count: usize) -> Self {
        Self { bits: self.bits >> count, len: self.len - count }
    }

    /// Writes the digits, each after a space unless `COMPACT`, and returns their length.
    #[inline(always)]
    pub fn spell<S: Simd, const COMPACT: bool>(self, simd: S, room: &mut Spelled) -> usize {
        let (first, second) = room.split_at_mut(BLOCK);
        if COMPACT {
            let (one, zero) = (u8x64::splat(simd, b'1'), u8x64::splat(simd, b'0'));
            mask8x64::from_bitmask(simd, self.bits).select(one, zero).store_slice(first);
            return self.len;
        }
        let one = u16x32::splat(simd, u16::from_ne_bytes(*b" 1"));
        let zero = u16x32::splat(simd, u16::from_ne_bytes(*b" 0"));
        for (half, bits) in [(first, self.bits), (second, self.bits >> 32)] {
            mask16x32::from_bitmask(simd, bits).select(one, zero).to_bytes().store_slice(half);
        }
        2 * self.len
    }
}

#[inline(always)]
fn low_bits(count: usize) -> u64 {
    !u64::MAX.unbounded_shl(count as u32)
}

/// Each bit becomes the XOR of itself and all lower bits: Gray code to binary.
#[inline(always)]
fn prefix_xor(bits: u64) -> u64 {
    [1, 2, 4, 8, 16, 32].iter().fold(bits, |bits, shift| bits ^ bits << shift)
}

/// Converts a whole number, with no branch on its system.
#[inline(always)]
pub(super) fn convert_number(from: System, digits: Digits) -> Digits {
    let Digits { bits, len } = digits;
    Digits { bits: select(from == System::Ancient, prefix_xor(bits), bits ^ bits << 1), len }
}

impl Conversion {
    /// Converts the next digits. Leading zeros give nothing.
    #[inline(always)]
    pub(super) fn push_block(&mut self, mut digits: Digits) -> Digits {
        if !self.has_one {
            self.has_one = digits.ones() != 0;
            let none = Digits { bits: 0, len: 0 };
            digits = if self.has_one {
                digits.skip(digits.bits.trailing_zeros() as usize)
            } else {
                none
            };
        }
        let Digits { bits, len } = digits;
        let last = u64::from(self.last_binary);
        let (binary, converted) = match self.from {
            System::Ancient => {
                let binary = prefix_xor(bits) ^ last.wrapping_neg();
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
        self.has_one |= stretch.has_one;
        self.last_binary = match self.from {
            System::Ancient => self.last_binary ^ stretch.has_odd_ones,
            System::Binary => stretch.last.unwrap_or(self.last_binary),
        };
    }
}

/// All that a stretch of digits and blanks does to a [`Conversion`].
#[derive(Clone, Copy)]
pub(crate) struct Stretch {
    has_one: bool,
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

        let (mut any, mut parity) = (0, 0);
        for blocks in [blocks, &[padded_rest]] {
            for block in blocks {
                let block = u8x64::load_array_ref(simd, block);
                let digits = (block | 1).simd_eq(b'1');
                if !digits.all_true()
                    && !(digits | block.simd_eq(b' ') | block.simd_eq(b'\t')).all_true()
                {
                    return None;
                }
                let ones = block.simd_eq(b'1').to_bitmask();
                any |= ones;
                parity ^= ones;
            }
        }
        let last = memchr::memrchr2(b'0', b'1', text).map(|at| text[at] == b'1');
        Some(Self { has_one: any != 0, has_odd_ones: parity.count_ones() % 2 == 1, last })
    }
}
