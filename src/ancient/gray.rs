//! The Gray code kernels: 64 digits at a time, as the bits of a word with the first digit lowest.

use std::hint::select_unpredictable as select;

use fearless_simd::{prelude::*, u8x64, u64x8};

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

    /// The bits of a block of nothing but digits.
    #[inline(always)]
    pub fn whole<S: Simd>(block: u8x64<S>) -> Option<u64> {
        (block | 1).simd_eq(b'1').all_true().then_some(block.simd_eq(b'1').to_bitmask())
    }

    /// The digits among the digits and blanks that `block` starts with, and the length of that run.
    #[inline(always)]
    pub fn among_blanks<S: Simd>(block: u8x64<S>) -> (Self, usize) {
        let (leading, digits) = (Self::leading(block), (block | 1).simd_eq(b'1'));
        let allowed = digits | block.simd_eq(b' ') | block.simd_eq(b'\t');
        let run = allowed.to_bitmask().trailing_ones() as usize;
        if run == leading.len {
            return (leading, run);
        }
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
        let width = if COMPACT { 1 } else { 2 };
        let bytes = u64x8::splat(simd, self.bits.to_le()).to_bytes();
        for (part, room) in room.chunks_exact_mut(BLOCK).take(width).enumerate() {
            // Each lane picks out the bit of its digit. That of a space picks none, and so counts as set.
            let digit = |lane: usize| (part * BLOCK + lane) / width;
            let is_digit = |lane: usize| u8::from(lane % width == width - 1);
            let byte = u8x64::from_fn(simd, |lane| (digit(lane) / 8) as u8);
            let bit = u8x64::from_fn(simd, |lane| is_digit(lane) << (digit(lane) % 8));
            let ones = u8x64::from_fn(simd, |lane| b" 1"[usize::from(is_digit(lane))]);
            let is_one = (bytes.swizzle_dyn_within_blocks(byte) & bit).simd_eq(bit);
            is_one.select(ones, ones - 1).store_slice(room);
        }
        width * self.len
    }
}

#[inline(always)]
fn low_bits(count: usize) -> u64 {
    !u64::MAX.unbounded_shl(count as u32)
}

/// Each bit becomes the XOR of itself and all lower bits: Gray code to binary.
#[inline(always)]
fn prefix_xor(mut bits: u64) -> u64 {
    for shift in [1, 2, 4, 8, 16, 32] {
        bits ^= bits << shift;
    }
    bits
}

/// Converts a whole number, with no branch on its system.
#[inline(always)]
pub(super) fn convert_number(from: System, Digits { bits, len }: Digits) -> Digits {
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

    /// Converts the first `count` of `words`, which are whole and come after the leading zeros.
    #[inline(always)]
    pub(super) fn push_words<const N: usize>(&mut self, words: &mut [u64; N], count: usize) {
        let mut last = u64::from(self.last_binary);
        match self.from {
            System::Ancient => {
                // On its own and of a fixed length, this loop is done in vectors.
                words.iter_mut().for_each(|word| *word = prefix_xor(*word));
                for word in &mut words[..count] {
                    (*word, last) = (*word ^ last.wrapping_neg(), last ^ *word >> 63);
                }
            }
            System::Binary => {
                for word in &mut words[..count] {
                    (*word, last) = (*word ^ (*word << 1 | last), *word >> 63);
                }
            }
        }
        self.last_binary = last == 1;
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
