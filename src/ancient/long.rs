//! The kernel for the digits of a line that is longer than a region, or that a chunk cuts.
//!
//! The plain algorithm turns a block's digits into bits, converts those and spells them. Past the
//! first block that has no blank there are two shortcuts. Whole blocks need no counting, and binary
//! needs no bits at all, as each Gray digit is the XOR of two bytes of the text.

use fearless_simd::{dispatch, prelude::*, u8x64};

use super::System;
use super::gray::{Conversion, Digits, Spelled, put_digits};
use crate::simd::BLOCK;
use crate::stream::{Output, Text};

/// The blocks that room is made for at once.
const GROUP: usize = 64;

/// Converting is scalar work with a long chain, so spelling follows this many blocks behind it.
const LAG: usize = 4;

/// Converts the digits and blanks that `text` starts with, and returns their length.
#[inline(never)]
pub(super) fn convert_digits<const COMPACT: bool>(
    conversion: &mut Conversion,
    text: Text,
    output: &mut Output,
) -> usize {
    let mut read = 0;
    dispatch!(text.vectors.0, simd => loop {
        let (digits, run) = Digits::among_blanks(simd, text, read);
        let len = conversion.push_with(simd, digits).spell::<_, COMPACT>(simd, output.room_array());
        output.commit(len);
        read += run;
        if run < BLOCK {
            return read;
        }
        let mut blocks = if digits.len == BLOCK { GROUP } else { 0 };
        while blocks == GROUP {
            let text = text.padded[read - 1..].first_chunk().expect("the text is padded");
            blocks = whole_blocks::<_, COMPACT>(simd, conversion, text, output.room_array());
            output.commit(blocks * BLOCK * if COMPACT { 1 } else { 2 });
            read += blocks * BLOCK;
        }
    })
}

/// Converts the blocks of nothing but digits that follow the digit that `text` starts with, and
/// returns how many they are.
#[inline(always)]
fn whole_blocks<S: Simd, const COMPACT: bool>(
    simd: S,
    conversion: &mut Conversion,
    text: &[u8; 1 + GROUP * BLOCK],
    room: &mut [u8; GROUP * size_of::<Spelled>()],
) -> usize {
    let (mut count, mut running) = (0, *conversion);
    let width = if COMPACT { BLOCK } else { 2 * BLOCK };
    if conversion.from == System::Binary {
        while count < GROUP
            && let Some(values) = values(simd, &text[1 + count * BLOCK..])
        {
            let digits = values ^ u8x64::from_slice(simd, &text[count * BLOCK..][..BLOCK]);
            put_digits::<S, COMPACT>(digits, room[count * width..].first_chunk_mut().unwrap());
            count += 1;
        }
        running.push(Digits::from(text[count * BLOCK] == b'1'));
    } else {
        let mut words = [0; GROUP];
        while count < GROUP
            && let Some(values) = values(simd, &text[1 + count * BLOCK..])
        {
            words[count] =
                running.push_with(simd, Digits::whole(values.simd_eq(1).to_bitmask())).bits;
            if let Some(at) = count.checked_sub(LAG) {
                Digits::whole(words[at])
                    .spell::<S, COMPACT>(simd, room[at * width..].first_chunk_mut().unwrap());
            }
            count += 1;
        }
        for at in count.saturating_sub(LAG)..count {
            Digits::whole(words[at])
                .spell::<S, COMPACT>(simd, room[at * width..].first_chunk_mut().unwrap());
        }
    }
    *conversion = running;
    count
}

/// The value of each digit, if `text` starts with a block of them.
#[inline(always)]
fn values<S: Simd>(simd: S, text: &[u8]) -> Option<u8x64<S>> {
    let values = u8x64::from_slice(simd, &text[..BLOCK]) ^ b'0';
    // One native vector takes only one test.
    let mut any = S::u8s::splat(simd, 0);
    for part in values.as_slice().chunks_exact(S::u8s::LEN) {
        any |= S::u8s::from_slice(simd, part);
    }
    (any & !1).simd_eq(0).all_true().then_some(values)
}
