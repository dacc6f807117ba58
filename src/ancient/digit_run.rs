//! Reads a run of binary digits, with any blanks among them, a block at a time.

use fearless_simd::{mask8x64, prelude::*, u8x64};

use crate::simd::{BLOCK, Digits, binary_digits, extract_bits, low_bits};
use crate::stream::Text;

/// A cursor over the digits and blanks that a text starts with.
pub(crate) struct DigitRun<'a> {
    text: Text<'a>,
    /// How many bytes have been read.
    pub len: usize,
    is_over: bool,
}

impl<'a> DigitRun<'a> {
    pub fn new(text: Text<'a>) -> Self {
        Self { text, len: 0, is_over: false }
    }

    /// The digits in the next block, or `None` after the end of the run.
    #[inline(always)]
    pub fn next<S: Simd>(&mut self, simd: S) -> Option<Digits> {
        if self.is_over {
            return None;
        }
        let block = u8x64::from_slice(simd, &self.text.padded[self.len..][..BLOCK]);
        let digits = binary_digits(block).to_bitmask();
        let len = (digits | blanks(block).to_bitmask()).trailing_ones() as usize;
        let bits = extract_bits(simd, block.simd_eq(b'1').to_bitmask(), digits);
        // With a branch here, the next load need not wait for `len`.
        if len == BLOCK {
            self.len += BLOCK;
            return Some(Digits { bits, len: digits.count_ones() as usize });
        }
        std::hint::cold_path();
        self.len += len;
        self.is_over = true;
        Some(Digits { bits, len: (digits & low_bits(len)).count_ones() as usize })
    }
}

/// All that the digits after a run need to know of it.
#[derive(Clone, Copy)]
pub(crate) struct RunSummary {
    pub(super) has_odd_ones: bool,
    pub(super) last_digit: Option<bool>,
}

impl RunSummary {
    /// `None` if `text` holds anything but digits and blanks.
    ///
    /// XOR with `0` leaves nothing of a digit but its value. So the XOR of all blocks has the parity
    /// of each lane, and their OR has a higher bit set if any byte was not a digit.
    #[inline(always)]
    pub(super) fn of<S: Simd>(simd: S, text: &[u8]) -> Option<Self> {
        let (mut blocks, rest) = text.as_chunks::<BLOCK>();
        let mut last_block = [b' '; BLOCK];
        last_block[..rest.len()].copy_from_slice(rest);
        let zero = u8x64::splat(simd, 0);

        // Most numbers have no blanks, and it is quicker not to look for any.
        let (mut parities, mut union) = (zero, zero);
        for block in blocks {
            let values = u8x64::load_array_ref(simd, block) ^ b'0';
            parities ^= values;
            union |= values;
        }
        if (union & !1).simd_eq(0).all_true() {
            blocks = &[];
        } else {
            (parities, union) = (zero, zero);
        }
        for block in blocks.iter().chain([&last_block]) {
            let block = u8x64::load_array_ref(simd, block);
            let values = blanks(block).select(zero, block ^ b'0');
            parities ^= values;
            union |= values;
        }
        if (union & !1).simd_ne(0).any_true() {
            return None;
        }
        Some(Self {
            has_odd_ones: parities.simd_eq(1).to_bitmask().count_ones() % 2 == 1,
            last_digit: memchr::memrchr2(b'0', b'1', text).map(|at| text[at] == b'1'),
        })
    }
}

#[inline(always)]
fn blanks<S: Simd>(block: u8x64<S>) -> mask8x64<S> {
    block.simd_eq(b' ') | block.simd_eq(b'\t')
}
