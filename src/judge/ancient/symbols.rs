//! A chunk without its white space, as three bits for each byte that is left.

use fearless_simd::{prelude::*, u8x64};

use crate::judge::sides::Side;
use crate::simd::{extract_bits, low_bits};
use crate::stream::{Chunk, Converter, Output};

/// How many symbols [`Masks`] has bits for.
pub(super) const GROUP: usize = u64::BITS as usize;

/// A group of symbols, the first in the lowest bits.
#[derive(Clone, Copy, Default)]
pub(super) struct Masks {
    pub letters: u64,
    /// The lowest bit of each symbol's byte, which is set in `1` and in `a`.
    pub bits: u64,
    /// In the answers, a byte that no right answer has there. In the cases, the end of a malformed
    /// one, which also counts as its letter if it had none.
    pub faults: u64,
}

impl Masks {
    /// Whether the first symbol is a binary digit.
    pub fn is_digit(self) -> bool {
        (self.letters | self.faults) & 1 == 0
    }

    pub fn is_letter(self) -> bool {
        self.letters & 1 == 1
    }

    pub fn is_fault(self) -> bool {
        self.faults & 1 == 1
    }

    pub fn low_bit(self) -> bool {
        self.bits & 1 == 1
    }

    #[inline(always)]
    fn zip(self, other: Self, join: impl Fn(u64, u64) -> u64) -> Self {
        Self {
            letters: join(self.letters, other.letters),
            bits: join(self.bits, other.bits),
            faults: join(self.faults, other.faults),
        }
    }
}

/// The symbols of a chunk.
#[derive(Default)]
pub(super) struct Symbols {
    groups: Vec<Masks>,
    pub len: usize,
    /// In the cases, whether the last one cannot go on in the next chunk.
    pub is_last_case_whole: bool,
    /// In the answers, how many symbols and line feeds come before each block of the text.
    pub before_block: Vec<(u32, u32)>,
    pub output: Output,
}

impl AsMut<Output> for Symbols {
    fn as_mut(&mut self) -> &mut Output {
        &mut self.output
    }
}

impl Symbols {
    /// Starts again, with room for all of `chunk`.
    pub fn clear(&mut self, chunk: &Chunk) {
        // Whole groups are read and written past the last symbol.
        const SPARE: usize = 4;

        let groups = self.groups.len().max(chunk.text().len() / GROUP + SPARE);
        self.groups.resize(groups, Masks::default());
        self.truncate(0);
    }

    /// The symbols from this index on.
    pub fn rest_from(&self, start: usize) -> Rest<'_> {
        Rest { symbols: self, start }
    }

    pub fn truncate(&mut self, len: usize) {
        let last = &mut self.groups[len / GROUP];
        *last = last.zip(*last, |bits, _| bits & low_bits(len % GROUP));
        self.len = len;
    }

    /// Adds the bytes of a block that `picked` has a bit for.
    #[inline(always)]
    pub fn push_block<S: Simd>(&mut self, simd: S, block: Masks, picked: u64) {
        let masks = Masks {
            letters: extract_bits(simd, block.letters, picked),
            bits: extract_bits(simd, block.bits, picked),
            faults: if block.faults == 0 { 0 } else { extract_bits(simd, block.faults, picked) },
        };
        self.push(masks, picked.count_ones() as usize);
    }

    #[inline(always)]
    pub fn push(&mut self, masks: Masks, len: usize) {
        let (groups, used) = (&mut self.groups[self.len / GROUP..][..2], self.len % GROUP);
        groups[0] = groups[0].zip(masks, |old, new| old | new << used);
        // In two steps, as a shift by all 64 bits would overflow.
        groups[1] = masks.zip(masks, |new, _| new >> 1 >> (GROUP - 1 - used));
        self.len += len;
    }
}

/// The symbols of a chunk from `start` on.
#[derive(Clone, Copy)]
pub(super) struct Rest<'a> {
    symbols: &'a Symbols,
    start: usize,
}

impl<C: Converter> Side<'_, C> {
    pub(super) fn rest(&self) -> Rest<'_>
    where
        C: Converter<Product = Symbols>,
    {
        self.current().product.rest_from(self.index)
    }
}

impl Rest<'_> {
    pub fn len(self) -> usize {
        self.symbols.len - self.start
    }

    /// The group that starts at `offset`. Past the last symbol, its bits mean nothing.
    #[inline(always)]
    pub fn masks(self, offset: usize) -> Masks {
        let groups = &self.symbols.groups[(self.start + offset) / GROUP..][..2];
        groups[0].zip(groups[1], |low, high| {
            ((u128::from(high) << GROUP | u128::from(low)) >> ((self.start + offset) % GROUP))
                as u64
        })
    }

    pub fn first(self) -> Masks {
        self.masks(0)
    }

    /// How many letters its first `len` symbols have.
    pub fn count_letters(self, len: usize) -> usize {
        let letters = |offset| self.masks(offset).letters & low_bits(len - offset);
        (0..len).step_by(GROUP).map(|offset| letters(offset).count_ones() as usize).sum()
    }

    /// How many binary digits it starts with.
    pub fn count_digits(self) -> usize {
        let end = (0..self.len()).step_by(GROUP).find_map(|offset| {
            let Masks { letters, faults, .. } = self.masks(offset);
            (letters | faults != 0).then(|| offset + (letters | faults).trailing_zeros() as usize)
        });
        end.map_or(self.len(), |end| end.min(self.len()))
    }
}

#[inline(always)]
pub(super) fn lowest_bits<S: Simd>(block: u8x64<S>) -> u64 {
    (block & 1).simd_eq(1).to_bitmask()
}

/// Where the block has `0` or `1`.
#[inline(always)]
pub(super) fn digits<S: Simd>(block: u8x64<S>) -> u64 {
    (block | 1).simd_eq(b'1').to_bitmask()
}

/// Where the block has `a` or `b`. Adding 1 makes those `b` and `c`, which differ only in
/// their lowest bit, so one comparison finds both.
#[inline(always)]
pub(super) fn letters<S: Simd>(block: u8x64<S>) -> u64 {
    ((block + 1) | 1).simd_eq(b'c').to_bitmask()
}
