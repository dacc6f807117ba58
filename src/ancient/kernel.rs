//! The kernel for whole lines: read the first 64 digits of each, convert them all, and spell them.
//!
//! It is the plain algorithm taken one stage at a time, so that a vector converts several numbers,
//! both ways, and nothing branches on a number's system or on a length up to 64.
//!
//! ```text
//! line        b·1011␊
//! digits      1 0 1 1 ...    a comparison gives 64 bits, of which four count
//! converted   1 1 1 0 ...
//! spelled     a·1·1·1·0␊     all 64 are written, and the next answer overwrites the rest
//! ```
//!
//! Nor is each line searched for a stray byte. A batch has none exactly when its letters, spaces
//! and line ends are all the bytes in it that are not digits.

use std::hint::select_unpredictable as select;

use fearless_simd::{prelude::*, u8x64};

use super::System;
use super::gray::{Conversion, Digits};
use crate::lines::{BATCH, Batch, Kernel};
use crate::simd::{BLOCK, low_bits, prefix_xor};
use crate::stream::{Output, REGION};

/// Room for the answers to a region, beside their cases.
const ROOM: usize = 4 * REGION;

/// How answers are written.
#[derive(Clone, Copy)]
pub(super) struct Style {
    pub is_compact: bool,
    pub with_input: bool,
}

/// Takes lines like `a 101`, or else like `a101`.
#[repr(C, align(64))]
pub(super) struct AncientKernel {
    /// The first 64 digits, and later their conversion.
    bits: [u64; BATCH],
    /// Where the digits start after any leading zeros, and how many they are.
    firsts: [u16; BATCH],
    lens: [u16; BATCH],
    /// The first two bytes of each line.
    heads: [u16; BATCH],
    /// How many more lines the count has room for.
    most: usize,
    style: Style,
}

impl Kernel for AncientKernel {
    #[inline(always)]
    fn answer<S: Simd>(&mut self, simd: S, batch: &Batch, output: &mut Output) -> usize {
        let count = self.read(simd, batch, batch.count.min(self.most).min(BATCH));
        for (bits, head) in
            self.bits[..count.next_multiple_of(S::u8s::LEN)].iter_mut().zip(&self.heads)
        {
            *bits = select(head & 1 == 1, prefix_xor(*bits), *bits ^ *bits << 1);
        }
        let has_long =
            self.lens[..count].iter().fold(0, |longest, &len| len.max(longest)) > BLOCK as u16;
        match (self.style.is_compact, self.style.with_input, has_long) {
            (false, false, false) => {
                self.write::<S, false, false, false>(simd, batch, count, output)
            }
            (false, false, true) => self.write::<S, false, false, true>(simd, batch, count, output),
            (false, true, _) => self.write::<S, false, true, true>(simd, batch, count, output),
            (true, false, _) => self.write::<S, true, false, true>(simd, batch, count, output),
            (true, true, _) => self.write::<S, true, true, true>(simd, batch, count, output),
        }
        self.most -= count;
        count
    }
}

impl AncientKernel {
    pub fn new(style: Style, most: usize) -> Self {
        Self { bits: [0; _], firsts: [0; _], lens: [0; _], heads: [0; _], most, style }
    }

    /// Returns how many of `count` lines are valid before one is not.
    #[inline(always)]
    fn read<S: Simd>(&mut self, simd: S, batch: &Batch, count: usize) -> usize {
        let (lead, head_mask) = if batch.region[1] == b' ' { (2, 0xFFFF) } else { (1, 0xFF) };
        let frame = lead + u16::from(batch.line_end);
        let digits: &[u8; (1 << u16::BITS) + BLOCK] = batch.bytes(0, lead as u8);
        for at in 0..count {
            self.heads[at] = u16::from_le_bytes(*batch.bytes(batch.starts[at], 0));
            self.bits[at] = ones(simd, digits[batch.starts[at].into()..].first_chunk().unwrap());
        }
        let mut is_valid = [0; BATCH];
        for (at, is_valid) in is_valid[..count.next_multiple_of(S::u8s::LEN)].iter_mut().enumerate()
        {
            self.firsts[at] = batch.starts[at].wrapping_add(lead);
            self.lens[at] =
                batch.starts[at + 1].wrapping_sub(batch.starts[at]).saturating_sub(frame);
            let system =
                (self.heads[at] & head_mask).wrapping_sub(u16::from_le_bytes(*b"a ") & head_mask);
            *is_valid = u8::from((system <= 1) & (self.lens[at] > 0));
        }
        let mut valid = memchr::memchr(0, &is_valid[..count]).unwrap_or(count);
        if count_others(simd, batch, batch.starts[valid].into()) != usize::from(frame) * valid {
            let is_digits =
                |&at: &usize| self.digits(batch, at).iter().all(|digit| digit | 1 == b'1');
            valid = (0..valid).take_while(is_digits).count();
        }
        if self.bits[..valid].iter().fold(1, |all, bits| all & bits) == 0 {
            for at in 0..valid {
                let digits = self.digits(batch, at);
                let zeros =
                    digits.iter().position(|&digit| digit == b'1').unwrap_or(digits.len() - 1)
                        as u16;
                (self.firsts[at], self.lens[at]) = (self.firsts[at] + zeros, self.lens[at] - zeros);
                self.bits[at] = ones(simd, batch.bytes(self.firsts[at], 0));
            }
        }
        valid
    }

    #[inline(always)]
    fn digits<'a>(&self, batch: &Batch<'a>, at: usize) -> &'a [u8] {
        &batch.region[self.firsts[at].into()..][..self.lens[at].into()]
    }

    #[inline(always)]
    fn write<S: Simd, const COMPACT: bool, const WITH_INPUT: bool, const HAS_LONG: bool>(
        &self,
        simd: S,
        batch: &Batch,
        count: usize,
        output: &mut Output,
    ) {
        let (width, head) = if COMPACT { (1, 3) } else { (2, 2) };
        let (room, mut written) = (output.room_array::<{ ROOM + 4 * REGION }>(), 0);
        for at in 0..count.min(BATCH) {
            let (letter, len) = (self.heads[at] as u8, self.lens[at]);
            let len = if HAS_LONG { usize::from(len) % REGION } else { usize::from(len as u8) };
            if WITH_INPUT {
                let case = &mut room[written % ROOM..];
                case[..2].copy_from_slice(&[letter, b' ']);
                for done in (0..len).step_by(BLOCK) {
                    case[2 + done..][..BLOCK]
                        .copy_from_slice(batch.bytes::<BLOCK>(self.firsts[at] + done as u16, 0));
                }
                case[2 + len] = b'\t';
                written += len + 3;
            }
            let answer = &mut room[written % ROOM..];
            answer[0] = letter ^ b'a' ^ b'b';
            if COMPACT {
                answer[1] = b' ';
            }
            let spelled = &mut answer[head - 1..];
            Digits::whole(self.bits[at])
                .spell::<S, COMPACT>(simd, spelled.first_chunk_mut().unwrap());
            if HAS_LONG && len > BLOCK {
                let mut conversion =
                    Conversion::new(if letter == b'a' { System::Ancient } else { System::Binary });
                conversion
                    .push_with(simd, Digits::whole(ones(simd, batch.bytes(self.firsts[at], 0))));
                for done in (BLOCK..len).step_by(BLOCK) {
                    let digits =
                        Digits::whole(ones(simd, batch.bytes(self.firsts[at] + done as u16, 0)));
                    let room = spelled[width * (done % REGION)..].first_chunk_mut().unwrap();
                    conversion.push_with(simd, digits).spell::<S, COMPACT>(simd, room);
                }
            }
            spelled[width * len] = b'\n';
            written += head + width * len;
        }
        output.commit(written);
    }
}

#[inline(always)]
fn ones<S: Simd>(simd: S, block: &[u8; BLOCK]) -> u64 {
    u8x64::load_array_ref(simd, block).simd_eq(b'1').to_bitmask()
}

/// How many of a batch's first `len` bytes are not digits.
#[inline(always)]
fn count_others<S: Simd>(simd: S, batch: &Batch, len: usize) -> usize {
    let blocks = batch.region.as_chunks::<BLOCK>().0;
    let mut counts = u8x64::splat(simd, 0);
    for block in &blocks[..len / BLOCK] {
        counts -=
            (u8x64::load_array_ref(simd, block) | 1).simd_eq(b'1').to_vector().cast_unsigned();
    }
    let last = (u8x64::load_array_ref(simd, &blocks[len / BLOCK]) | 1).simd_eq(b'1').to_bitmask();
    let digits = counts.as_slice().iter().map(|&count| u32::from(count)).sum::<u32>();
    len - (digits + (last & low_bits(len % BLOCK)).count_ones()) as usize
}
