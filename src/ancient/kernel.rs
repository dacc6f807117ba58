//! The kernels: [`answer`] for whole lines, and [`convert_digits`] for long numbers.
//!
//! The plain algorithm for whole lines is:
//!
//! ```text
//! for each line:
//!     check that it is a letter, a space and digits, and drop its leading zeros
//!     for each 64 digits:
//!         bits = a bit for each digit
//!         bits = if the letter is `a` { prefix XOR of bits } else { bits XOR bits << 1 }
//!         spell the bits
//! ```
//!
//! The tricks are all against branches that cannot be predicted, and work for each byte:
//!
//! - Each stage is done for a whole batch before the next. So one vector converts several numbers,
//!   in both directions, and nothing branches on a number's system.
//! - The first 64 bytes after the letter are always read, converted and spelled, however few of them
//!   are the number's. So nothing branches on a length up to 64.
//!
//!   ```text
//!   line        b·1011␊
//!   digits      1 0 1 1 ...    a comparison gives 64 bits, of which four count
//!   converted   1 1 1 0 ...
//!   spelled     a·1·1·1·0␊     all 64 are written, and the next answer overwrites the excess
//!   ```
//! - No line is searched for a stray byte. A batch has none exactly when its letters, spaces and
//!   line ends account for all the bytes in it that are not digits, and those are quick to count.
//! - Loops over a batch run on to a multiple of the vector length, so they need no scalar tail.

use std::hint::select_unpredictable;

use fearless_simd::{dispatch, prelude::*, u8x64};

use super::Ancient;
use super::model::{Conversion, System};
use crate::lines::{BATCH, Batch, Layout, for_each_batch};
use crate::simd::{
    BLOCK, COMPACT, Digits, SPACED, Spelled, binary_digits, extract_bits, low_bits, prefix_xor,
    put_digits,
};
use crate::stream::{Output, Position, REGION, Text};

/// Room for the answers to a batch. `% ROOM` changes no offset, and only spares a bounds check.
const ROOM: usize = 4 * REGION;

// A digit takes up to three bytes: one in the case, and two in the answer. So does a letter or a
// line end, and each line adds a space and a tab.
const _: () = assert!(3 * REGION + 2 * BATCH < ROOM);

/// Answers up to `most` lines like `a 101`, or else like `a101`, and returns how far it got.
#[inline(never)]
pub(super) fn answer(text: Text, job: &Ancient, mut most: usize, output: &mut Output) -> Position {
    let mut numbers = Numbers { bits: [0; _], starts: [0; _], lens: [0; _], heads: [0; _] };
    dispatch!(text.vectors.0, simd => {
        for_each_batch(simd, text, Layout::OneLine, text.line_end_len(), #[inline(always)] |batch| {
            let count = numbers.read(simd, batch, batch.count.min(most).min(BATCH));
            numbers.convert(simd, count);
            if job.is_compact {
                numbers.spell::<_, COMPACT>(simd, batch, count, job.options.with_input, output);
            } else {
                numbers.spell::<_, SPACED>(simd, batch, count, job.options.with_input, output);
            }
            most -= count;
            count
        })
    })
}

/// The numbers of a batch, with an array for each thing that is known of them.
#[repr(C, align(64))]
struct Numbers {
    /// The first 64 digits, and later their conversion.
    bits: [u64; BATCH],
    /// Where the digits start after any leading zeros, and how many they are.
    starts: [u16; BATCH],
    lens: [u16; BATCH],
    /// The first two bytes of each line, with the letter in the low byte.
    heads: [u16; BATCH],
}

impl Numbers {
    /// Reads `count` lines, and returns how many come before the first that is not valid.
    #[inline(always)]
    fn read<S: Simd>(&mut self, simd: S, batch: &Batch, count: usize) -> usize {
        // The first line decides whether a space follows every letter.
        let (head_len, head_mask) = if batch.region[1] == b' ' { (2, 0xFFFF) } else { (1, 0xFF) };
        let non_digits = head_len + u16::from(batch.line_end);
        let after_heads: &[u8; (1 << u16::BITS) + BLOCK] = batch.bytes(0, head_len as u8);
        for at in 0..count {
            self.heads[at] = u16::from_le_bytes(*batch.bytes(batch.starts[at], 0));
            let digits = after_heads[batch.starts[at].into()..].first_chunk();
            self.bits[at] = Digits::read(simd, digits.expect("any offset fits")).bits;
        }

        // `b` follows `a`, so a valid head is this or one more.
        let head_of_a = u16::from_le_bytes(*b"a ") & head_mask;
        let mut is_valid = [0; BATCH];
        let rounded_count = count.next_multiple_of(S::u8s::LEN);
        for (at, is_valid) in is_valid[..rounded_count].iter_mut().enumerate() {
            let line_len = batch.starts[at + 1].wrapping_sub(batch.starts[at]);
            self.starts[at] = batch.starts[at].wrapping_add(head_len);
            self.lens[at] = line_len.saturating_sub(non_digits);
            let is_a_or_b = (self.heads[at] & head_mask).wrapping_sub(head_of_a) <= 1;
            *is_valid = u8::from(is_a_or_b & (self.lens[at] > 0));
        }
        let mut valid = memchr::memchr(0, &is_valid[..count]).unwrap_or(count);

        // Only if there is a stray byte somewhere are the lines searched for it.
        let found = count_non_digits(simd, batch, batch.starts[valid].into());
        if found != usize::from(non_digits) * valid {
            let is_digits = |&at: &usize| self.digits(batch, at).iter().all(|it| it | 1 == b'1');
            valid = (0..valid).take_while(is_digits).count();
        }
        let all_start_with_one = self.bits[..valid].iter().fold(1, |all, bits| all & bits) == 1;
        if !all_start_with_one {
            self.drop_leading_zeros(simd, batch, valid);
        }
        valid
    }

    #[inline(always)]
    fn drop_leading_zeros<S: Simd>(&mut self, simd: S, batch: &Batch, count: usize) {
        for at in 0..count {
            let digits = self.digits(batch, at);
            let zeros = digits.iter().position(|&digit| digit == b'1').unwrap_or(digits.len() - 1);
            self.starts[at] += zeros as u16;
            self.lens[at] -= zeros as u16;
            self.bits[at] = Digits::read(simd, batch.bytes(self.starts[at], 0)).bits;
        }
    }

    #[inline(always)]
    fn digits<'a>(&self, batch: &Batch<'a>, at: usize) -> &'a [u8] {
        &batch.region[self.starts[at].into()..][..self.lens[at].into()]
    }

    /// Converts the first 64 digits of each number, in a loop that the compiler does in vectors.
    #[inline(always)]
    fn convert<S: Simd>(&mut self, _simd: S, count: usize) {
        let rounded_count = count.next_multiple_of(S::u8s::LEN);
        for (bits, head) in self.bits[..rounded_count].iter_mut().zip(&self.heads) {
            // Of the two letters, only `a` is odd.
            *bits = select_unpredictable(head & 1 == 1, prefix_xor(*bits), *bits ^ *bits << 1);
        }
    }

    /// Writes the answers. Any digits past the first 64 of a number are converted on the way.
    #[inline(always)]
    fn spell<S: Simd, const IS_COMPACT: bool>(
        &self,
        simd: S,
        batch: &Batch,
        count: usize,
        with_input: bool,
        output: &mut Output,
    ) {
        // In the spaced form, each digit brings the space before it.
        let (head_len, digit_width) = if IS_COMPACT { (2, 1) } else { (1, 2) };
        // Any offset below `ROOM` has room for the longest line after it.
        let room = output.room_array::<{ ROOM + 4 * REGION }>();
        let mut written = 0;
        for at in 0..count.min(BATCH) {
            let letter = self.heads[at] as u8;
            // The remainders in this loop change nothing, and only spare bounds checks.
            let len = usize::from(self.lens[at]) % REGION;
            debug_assert_eq!(len, usize::from(self.lens[at]));
            let block = |done: usize| batch.bytes::<BLOCK>(self.starts[at] + done as u16, 0);

            if with_input {
                let case = &mut room[written % ROOM..];
                case[..2].copy_from_slice(&[letter, b' ']);
                for done in (0..len).step_by(BLOCK) {
                    case[2 + done..][..BLOCK].copy_from_slice(block(done));
                }
                case[2 + len] = b'\t';
                written += 2 + len + 1;
            }

            let answer = &mut room[written % ROOM..];
            answer[0] = letter ^ b'a' ^ b'b';
            if IS_COMPACT {
                answer[1] = b' ';
            }
            let spelled = &mut answer[head_len..];
            let first_room = spelled.first_chunk_mut().expect("there is room");
            Digits::whole(self.bits[at]).spell::<S, IS_COMPACT>(simd, first_room);
            if len > BLOCK {
                let system = if letter == b'a' { System::Ancient } else { System::Binary };
                let mut conversion = Conversion::new(system);
                conversion.push_with(simd, Digits::read(simd, block(0)));
                for done in (BLOCK..len).step_by(BLOCK) {
                    let digits = conversion.push_with(simd, Digits::read(simd, block(done)));
                    debug_assert!(done < REGION);
                    let room = spelled[digit_width * (done % REGION)..].first_chunk_mut();
                    digits.spell::<S, IS_COMPACT>(simd, room.expect("there is room"));
                }
            }
            spelled[digit_width * len] = b'\n';
            written += head_len + digit_width * len + 1;
        }
        output.commit(written);
    }
}

/// How many of a batch's first `len` bytes are not digits.
#[inline(always)]
fn count_non_digits<S: Simd>(simd: S, batch: &Batch, len: usize) -> usize {
    // Each lane has a byte for its count, and gains at most one from a block.
    const { assert!(REGION / BLOCK < u8::MAX as usize) };

    let blocks = batch.region.as_chunks::<BLOCK>().0;
    let mut counts = u8x64::splat(simd, 0);
    for block in &blocks[..len / BLOCK] {
        counts -= binary_digits(u8x64::load_array_ref(simd, block)).to_vector().cast_unsigned();
    }
    let in_whole_blocks: u32 = counts.as_slice().iter().map(|&count| u32::from(count)).sum();
    let last = binary_digits(u8x64::load_array_ref(simd, &blocks[len / BLOCK])).to_bitmask();
    len - (in_whole_blocks + (last & low_bits(len % BLOCK)).count_ones()) as usize
}

/// Reads the digits and blanks that a block starts with. Returns the digits, and the length of that
/// run. If it is the whole block, the run may go on.
#[inline(always)]
pub(super) fn read_run<S: Simd>(simd: S, text: &[u8]) -> (Digits, usize) {
    let block = u8x64::from_slice(simd, &text[..BLOCK]);
    let digits = binary_digits(block).to_bitmask();
    let blanks = (block.simd_eq(b' ') | block.simd_eq(b'\t')).to_bitmask();
    let len = (digits | blanks).trailing_ones() as usize;
    let bits = extract_bits(simd, block.simd_eq(b'1').to_bitmask(), digits);
    // Most blocks of a long number are whole, and this branch spares those the mask.
    if len == BLOCK {
        return (Digits { bits, len: digits.count_ones() as usize }, BLOCK);
    }
    std::hint::cold_path();
    (Digits { bits, len: (digits & low_bits(len)).count_ones() as usize }, len)
}

/// Converts the digits and blanks that `text` starts with, and returns their length. This is for a
/// line that is longer than a region, or that a chunk cuts.
///
/// The plain algorithm is:
///
/// ```text
/// for each block of the text:
///     bits = a bit for each digit in the block, without the blanks
///     convert the bits, given the last binary digit before them
///     spell them
/// ```
///
/// Most long numbers have no blanks. So after a block that has none, a quicker loop takes over for
/// as long as the next have none either:
///
/// - Each block has 64 digits, so none are counted or moved, and room is made once for them all.
/// - Binary needs no bits at all, as each Gray digit is the XOR of two neighbouring bytes.
/// - Gray code goes a group of blocks at a time: all are read, then converted, then spelled. So one
///   vector does the prefix XOR of several blocks, and no step waits for the one just before it.
///
/// This kernel makes long numbers 1.29 times as fast, on a Zen 4.
#[inline(never)]
pub(super) fn convert_digits<const IS_COMPACT: bool>(
    conversion: &mut Conversion,
    text: Text,
    output: &mut Output,
) -> usize {
    dispatch!(text.vectors.0, simd => {
        let mut read = 0;
        loop {
            let (digits, len) = read_run(simd, &text.padded[read..]);
            let converted = conversion.push_with(simd, digits);
            let written = converted.spell::<_, IS_COMPACT>(simd, output.room_array());
            output.commit(written);
            if len < BLOCK {
                return read + len;
            }
            read += BLOCK;
            if digits.len == BLOCK {
                let rest = &text.bytes()[read - 1..];
                read += convert_unspaced::<_, IS_COMPACT>(simd, conversion, rest, output);
            }
        }
    })
}

/// The blocks that go through each stage of [`convert_unspaced`] together. Half as many
/// take 1.06 times as long on a Zen 3, and more gain nothing.
const GROUP: usize = 16;

/// Converts blocks for as long as they are nothing but digits, and returns their length. `text`
/// starts one byte earlier, with the last digit that has been converted.
#[inline(always)]
fn convert_unspaced<S: Simd, const IS_COMPACT: bool>(
    simd: S,
    conversion: &mut Conversion,
    text: &[u8],
    output: &mut Output,
) -> usize {
    let digit_width = if IS_COMPACT { 1 } else { 2 };
    let room = output.room(digit_width * text.len() + size_of::<Spelled>());
    let blocks = text[1..].as_chunks().0;
    let mut len = 0;
    if conversion.from == System::Binary {
        for (block, digits_before) in blocks.iter().zip(text.as_chunks().0) {
            let Some(values) = digit_values(simd, block) else { break };
            let room = room[digit_width * len..].first_chunk_mut().expect("room was made");
            put_digits::<S, IS_COMPACT>(values ^ u8x64::load_array_ref(simd, digits_before), room);
            len += BLOCK;
        }
        // Reading this byte inside the loop would make the compiler load each block in pieces.
        conversion.last_binary = text[len] == b'1';
    } else {
        // This is all ones after a binary 1, which flips every digit of the next block.
        let mut flips = u64::from(conversion.last_binary).wrapping_neg();
        let mut masks = [0; GROUP];
        for group in blocks.chunks(GROUP) {
            let mut count = 0;
            for (block, mask) in group.iter().zip(&mut masks) {
                let Some(values) = digit_values(simd, block) else { break };
                *mask = values.simd_eq(1).to_bitmask();
                count += 1;
            }
            masks.iter_mut().for_each(|mask| *mask = prefix_xor(*mask));
            for mask in &mut masks[..count] {
                *mask ^= flips;
                flips = (*mask >> (BLOCK - 1)).wrapping_neg();
            }
            for &mask in &masks[..count] {
                let room = room[digit_width * len..].first_chunk_mut().expect("room was made");
                Digits::whole(mask).spell::<S, IS_COMPACT>(simd, room);
                len += BLOCK;
            }
            if count < GROUP {
                break;
            }
        }
        conversion.last_binary = flips != 0;
    }
    output.commit(digit_width * len);
    len
}

/// The value of each digit of `block`, unless it has any other byte.
#[inline(always)]
fn digit_values<S: Simd>(simd: S, block: &[u8; BLOCK]) -> Option<u8x64<S>> {
    let values = u8x64::load_array_ref(simd, block) ^ b'0';
    (values & !1).simd_eq(0).all_true().then_some(values)
}
