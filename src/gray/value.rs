//! The value of a word of any length that a line can hold.

use std::cell::Cell;

use super::{Radix, decode, encode};
use crate::stream::Output;

const LIMB_BITS: usize = u64::BITS as usize;

// One value leaves its buffer to the next, so that no word needs an allocation. An array with room
// for a whole line would have to be copied at every move.
thread_local!(static SPARE_LIMBS: Cell<Vec<u64>> = const { Cell::new(Vec::new()) });

/// An unsigned integer as 64-bit limbs, the lowest first.
pub(super) struct Value(Vec<u64>);

impl Drop for Value {
    fn drop(&mut self) {
        SPARE_LIMBS.set(std::mem::take(&mut self.0));
    }
}

impl Value {
    /// The value of these digits, of which the first is the highest. `None` if they are decimal and
    /// need over 128 bits.
    pub fn read(mut digits: impl DoubleEndedIterator<Item = u32>, radix: Radix) -> Option<Self> {
        let mut limbs = SPARE_LIMBS.take();
        limbs.clear();
        let Some(digit_bits) = radix.digit_bits() else {
            let append = |value: u128, digit: u32| value.checked_mul(10)?.checked_add(digit.into());
            let value = digits.try_fold(0, append)?;
            limbs.extend([value as u64, (value >> LIMB_BITS) as u64]);
            return Some(Self(limbs));
        };
        let (mut limb, mut filled) = (0, 0);
        for digit in digits.rev() {
            if filled == LIMB_BITS {
                limbs.push(limb);
                (limb, filled) = (0, 0);
            }
            limb |= u64::from(digit) << filled;
            filled += digit_bits;
        }
        limbs.push(limb);
        Some(Self(limbs))
    }

    /// How many bits it has without leading zeros.
    pub fn bit_len(&self) -> usize {
        let highest = self.0.iter().rposition(|&limb| limb != 0);
        highest.map_or(0, |at| LIMB_BITS * (at + 1) - self.0[at].leading_zeros() as usize)
    }

    /// Converts it to Gray code or back. A limb needs only the binary digit just above it.
    pub fn convert(&mut self, decodes: bool) {
        let mut bit_above = 0_u64;
        for limb in self.0.iter_mut().rev() {
            let binary = if decodes { decode(*limb) ^ bit_above.wrapping_neg() } else { *limb };
            *limb = if decodes { binary } else { encode(binary) ^ bit_above << (LIMB_BITS - 1) };
            bit_above = binary & 1;
        }
    }

    /// Writes it with leading zeros up to `fewest_digits`. In decimal it must fit in 128 bits.
    pub fn write(&self, radix: Radix, fewest_digits: usize, output: &mut Output) {
        let limb = |at: usize| self.0.get(at).copied().unwrap_or(0);
        let Some(digit_bits) = radix.digit_bits() else {
            let mut buffer = itoa::Buffer::new();
            let digits = buffer.format(u128::from(limb(1)) << LIMB_BITS | u128::from(limb(0)));
            (digits.len()..fewest_digits).for_each(|_| output.write(b"0"));
            return output.write(digits.as_bytes());
        };
        let len = self.bit_len().div_ceil(digit_bits).max(fewest_digits);
        for (place, digit) in output.room(len)[..len].iter_mut().rev().enumerate() {
            let bit = place * digit_bits;
            let value = limb(bit / LIMB_BITS) >> (bit % LIMB_BITS) & ((1 << digit_bits) - 1);
            *digit = b"0123456789abcdef"[value as usize];
        }
        output.commit(len);
    }
}
