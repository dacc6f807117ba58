//! The kernel for the digits of a line that is longer than a region, or that a chunk cuts.
//!
//! The plain algorithm turns each block's digits into bits, converts those and spells them. After a
//! block that has no blank, two tricks apply for as long as the next have none either. Their digits
//! need no counting. And binary needs no bits at all, as each Gray digit is the XOR of two
//! neighbouring bytes of the text.

use fearless_simd::{dispatch, prelude::*, u8x64};

use super::conversion::Conversion;
use super::{DigitRun, System};
use crate::simd::{BLOCK, Digits, Spelled, put_digits};
use crate::stream::{Output, Text};

/// The blocks that room is made for at once.
const GROUP: usize = 64;

/// Each block's conversion waits for the one before. Spelling follows this many blocks behind, so
/// that the CPU has other work meanwhile.
const LAG: usize = 4;

/// A digit that has been converted, and a group of blocks after it.
type GroupText = [u8; 1 + GROUP * BLOCK];
type GroupRoom = [u8; GROUP * size_of::<Spelled>()];

/// Converts the digits and blanks that `text` starts with, and returns their length.
#[inline(never)]
pub(super) fn convert_digits<const COMPACT: bool>(
    conversion: &mut Conversion,
    text: Text,
    output: &mut Output,
) -> usize {
    dispatch!(text.vectors.0, simd => {
        let mut run = DigitRun::new(text);
        while let Some(digits) = run.next(simd) {
            let converted = conversion.push_with(simd, digits);
            let len = converted.spell::<_, COMPACT>(simd, output.room_array());
            output.commit(len);

            let mut has_no_blanks = digits.len == BLOCK;
            while has_no_blanks {
                let group = text.padded[run.len - 1..].first_chunk().expect("the text is padded");
                let room = output.room_array();
                let blocks = match conversion.from {
                    System::Binary => encode_group::<_, COMPACT>(simd, conversion, group, room),
                    System::Ancient => decode_group::<_, COMPACT>(simd, conversion, group, room),
                };
                output.commit(blocks * spelled_len::<COMPACT>());
                run.len += blocks * BLOCK;
                has_no_blanks = blocks == GROUP;
            }
        }
        run.len
    })
}

/// Converts binary to Gray code while the blocks are nothing but digits, and returns how many were.
#[inline(always)]
fn encode_group<S: Simd, const COMPACT: bool>(
    simd: S,
    conversion: &mut Conversion,
    text: &GroupText,
    room: &mut GroupRoom,
) -> usize {
    let mut count = 0;
    while let Some(values) = digit_values(simd, text, count) {
        let digits_before = u8x64::from_slice(simd, &text[count * BLOCK..][..BLOCK]);
        put_digits::<S, COMPACT>(values ^ digits_before, room_of::<COMPACT>(room, count));
        count += 1;
    }
    conversion.push(Digits::from(text[count * BLOCK] == b'1'));
    count
}

/// The same from Gray code to binary.
#[inline(always)]
fn decode_group<S: Simd, const COMPACT: bool>(
    simd: S,
    conversion: &mut Conversion,
    text: &GroupText,
    room: &mut GroupRoom,
) -> usize {
    // A copy stays in a register.
    let mut running = *conversion;
    let mut words = [0; GROUP];
    let mut count = 0;
    while let Some(values) = digit_values(simd, text, count) {
        words[count] = running.push_with(simd, Digits::whole(values.simd_eq(1).to_bitmask())).bits;
        if let Some(at) = count.checked_sub(LAG) {
            Digits::whole(words[at]).spell::<S, COMPACT>(simd, room_of::<COMPACT>(room, at));
        }
        count += 1;
    }
    for (at, &word) in words[..count].iter().enumerate().skip(count.saturating_sub(LAG)) {
        Digits::whole(word).spell::<S, COMPACT>(simd, room_of::<COMPACT>(room, at));
    }
    *conversion = running;
    count
}

/// The value of each digit in a block of the group, if there is such a block and it is all digits.
#[inline(always)]
fn digit_values<S: Simd>(simd: S, text: &GroupText, block: usize) -> Option<u8x64<S>> {
    if block >= GROUP {
        return None;
    }
    let values = u8x64::from_slice(simd, &text[1 + block * BLOCK..][..BLOCK]) ^ b'0';
    // Folded into one native vector, the block takes only one test.
    let mut union = S::u8s::splat(simd, 0);
    for part in values.as_slice().chunks_exact(S::u8s::LEN) {
        union |= S::u8s::from_slice(simd, part);
    }
    (union & !1).simd_eq(0).all_true().then_some(values)
}

#[inline(always)]
fn room_of<const COMPACT: bool>(room: &mut GroupRoom, block: usize) -> &mut Spelled {
    room[block * spelled_len::<COMPACT>()..].first_chunk_mut().expect("the block is in the group")
}

/// The length of a block's digits when they are written.
const fn spelled_len<const COMPACT: bool>() -> usize {
    if COMPACT { BLOCK } else { 2 * BLOCK }
}
