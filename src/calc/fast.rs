//! The fast path: cases in lower case, without blanks or repeated buttons.
//!
//! A batch goes through one short stage at a time, which lets a vector take several cases and the
//! memo's cache misses overlap.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::{
    __m128i, _SIDD_CMP_EQUAL_ANY, _mm_cmpistrm, _mm_cvtsi128_si32, _mm_set1_epi8, _mm_subs_epu8,
};

use fearless_simd::{dispatch, prelude::*, u8x16, u8x32, u16x16, u64x4};

use super::answers::{Entry, IMPOSSIBLE};
use super::memo::Memo;
use super::{BUTTON_LETTERS, Buttons, Target};
use crate::stream::region::{Region, WINDOW, starts_with_crlf_line};
use crate::stream::{Chunk, Output, Place, Vectors};

/// The longest case, line ends not counted.
const CASE: usize = BUTTON_LETTERS.len() + "1000".len();

/// The cases that are taken from a window. With CRLF, three of the very longest overrun it.
const IN_WINDOW: usize = WINDOW / (CASE + 2);

const BATCH: usize = Region::WINDOWS * IN_WINDOW;

/// The longest answer without memory keys that an entry holds, rounded up to a vector.
const SPELLED: usize = 32;

/// Answers the cases from `offset` on, until one is spelled otherwise.
pub(super) fn convert(memo: &Memo, chunk: &Chunk, offset: usize, output: &mut Output) -> Place {
    dispatch!(chunk.vectors.0, simd => if starts_with_crlf_line(&chunk.text()[offset..]) {
        convert_batches::<_, 2>(simd, memo, chunk, offset, output)
    } else {
        convert_batches::<_, 1>(simd, memo, chunk, offset, output)
    })
}

#[inline(always)]
fn convert_batches<S: Simd, const EOL: usize>(
    simd: S,
    memo: &Memo,
    chunk: &Chunk,
    offset: usize,
    output: &mut Output,
) -> Place {
    let (mut batch, mut done) = (Batch::<EOL>::new(), Place::default());
    loop {
        let count = batch.read(simd, chunk.region(offset + done.bytes));
        let count = batch.count_valid().min(count);
        batch.look_up(simd, count, memo);
        batch.answer(simd, count, memo, output);
        done += Place { bytes: (batch.starts[count] - batch.starts[0]).into(), lines: 2 * count };
        if count < BATCH {
            return done;
        }
    }
}

/// Cases whose lines end in `EOL` bytes, with an array for each thing that is known of them.
#[repr(C, align(64))]
struct Batch<const EOL: usize> {
    entries: [Entry; BATCH],
    /// The four bytes from the start of each second line, and later its target.
    targets: [u32; BATCH],
    /// As [`Buttons`].
    buttons: [u16; BATCH],
    /// The length of each first line, with its line end.
    first_lens: [u16; BATCH],
    starts: [u16; BATCH + 1],
}

impl<const EOL: usize> Batch<EOL> {
    fn new() -> Self {
        let (entries, zeros) = ([Entry::IMPOSSIBLE; BATCH], [0; BATCH]);
        Self { entries, targets: [0; _], buttons: zeros, first_lens: zeros, starts: [0; _] }
    }

    /// Takes each two lines for a case, unchecked, and returns how many.
    #[inline(always)]
    fn read<S: Simd>(&mut self, simd: S, region: Region) -> usize {
        let mut offset = region.start;
        self.starts[0] = offset as u16;
        for first in (0..BATCH).step_by(IN_WINDOW) {
            let (window, mut ends) =
                (region.window(offset), region.line_feeds::<S, EOL>(simd, offset));
            let mut start = 0;
            for at in first..first + IN_WINDOW {
                let middle = ends.trailing_zeros() as usize + 1;
                ends &= ends.wrapping_sub(1);
                if ends == 0 {
                    return at;
                }
                self.buttons[at] = buttons_in(simd, window[start..].first_chunk().unwrap());
                self.targets[at] = u32::from_le_bytes(*window[middle..].first_chunk().unwrap());
                self.first_lens[at] = (middle - start) as u16;
                start = ends.trailing_zeros() as usize + 1;
                ends &= ends - 1;
                self.starts[at + 1] = (offset + start) as u16;
            }
            offset += start;
        }
        BATCH
    }

    /// Works out the targets, and returns how many cases are valid before one is not.
    #[inline(always)]
    fn count_valid(&mut self) -> usize {
        let mut first_wrong = BATCH as u16;
        for at in 0..BATCH {
            let letters = self.first_lens[at].wrapping_sub(EOL as u16);
            let len = self.starts[at + 1].wrapping_sub(self.starts[at]);
            let digits = len.wrapping_sub(letters).wrapping_sub(2 * EOL as u16);
            let target = value(self.targets[at], digits);
            // An unknown or repeated letter leaves the set short of a button.
            let has_buttons = (self.buttons[at].count_ones() as u16 == letters) & (letters > 0);
            let is_right = has_buttons & (1..=Target::MAX as u32).contains(&target);
            first_wrong = first_wrong.min(if is_right { BATCH } else { at } as u16);
            self.targets[at] = target;
        }
        first_wrong.into()
    }

    #[inline(always)]
    fn look_up<S: Simd>(&mut self, simd: S, count: usize, memo: &Memo) {
        let vectors = Vectors(simd.level());
        for at in 0..count.min(BATCH) {
            let answers = memo.answers(Buttons::from_bits(self.buttons[at]), vectors);
            self.entries[at] = answers.entries[self.targets[at] as usize];
        }
    }

    #[inline(always)]
    fn answer<S: Simd>(&self, simd: S, count: usize, memo: &Memo, output: &mut Output) {
        // A power of two, so that a mask takes the place of a bounds check.
        const ROOM: usize = (BATCH * SPELLED).next_power_of_two();

        let mut entries = self.entries[..count].iter();
        loop {
            let (room, mut len) = (output.room_array::<{ ROOM + SPELLED }>(), 0);
            let other = entries.find(|entry| {
                let Some(line_len) = entry.simple_len() else { return true };
                spell(simd, entry, line_len).store_slice(&mut room[len % ROOM..][..SPELLED]);
                len += line_len;
                false
            });
            output.commit(len);
            let Some(&other) = other else { break };
            let buttons = Buttons::from_bits(self.buttons[count - 1 - entries.len()]);
            other.write(|| &memo.answers(buttons, Vectors(simd.level())).long, output);
        }
        output.cases += count as u64;
    }
}

/// A bit for each button that `line` names before its first line end, or any byte below one.
#[inline(always)]
fn buttons_in<S: Simd>(simd: S, line: &[u8; 16]) -> u16 {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse) = simd.level().as_sse4_2() {
        let letters = u8x16::from_fn(sse, |at| *BUTTON_LETTERS.get(at).unwrap_or(&0));
        return letters_present(sse, u8x16::load_array_ref(sse, line).into(), letters.into());
    }
    let letters = line.iter().take_while(|&&byte| byte > b'\r');
    letters.fold(0, |bits, &byte| bits | BITS[usize::from(byte)])
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    /// A bit for each of `letters` that is in `line`.
    #[inline(always)]
    fn letters_present(_sse: Sse4_2, line: __m128i, letters: __m128i) -> u16 {
        // The comparison stops at a zero byte, which this makes of a line end.
        let shift = _mm_set1_epi8(b'\r' as i8);
        let (line, letters) = (_mm_subs_epu8(line, shift), _mm_subs_epu8(letters, shift));
        _mm_cvtsi128_si32(_mm_cmpistrm::<_SIDD_CMP_EQUAL_ANY>(line, letters)) as u16
    }
);

/// By letter, its button's bit.
static BITS: [u16; 256] = {
    let mut bits = [0; 256];
    let mut index = 0;
    while index < BUTTON_LETTERS.len() {
        bits[BUTTON_LETTERS[index] as usize] = 1 << index;
        index += 1;
    }
    bits
};

/// The value of the first `len` of four bytes. It is zero unless they are one to four digits.
#[inline(always)]
fn value(bytes: u32, len: u16) -> u32 {
    // With the digits moved to the top, the bytes below them count as leading zeros.
    let digits = (bytes ^ 0x3030_3030).unbounded_shl(32_u32.wrapping_sub(8 * u32::from(len)));
    let over_nine = (digits | digits.wrapping_add(0x7676_7676)) & 0x8080_8080;
    let pairs = digits.wrapping_mul(10 << 8 | 1) >> 8 & 0x00FF_00FF;
    if over_nine == 0 { pairs.wrapping_mul(100 << 16 | 1) >> 16 } else { 0 }
}

/// The line of an entry that has no memory keys.
#[inline(always)]
fn spell<S: Simd>(simd: S, entry: &Entry, line_len: usize) -> u8x32<S> {
    // Each key gets two bytes: its nibble, and 15 for a space.
    let bytes = u64x4::splat(simd, entry.0.to_le()).to_bytes();
    let pairs: u16x16<S> =
        bytes.swizzle_dyn_within_blocks(u8x32::from_fn(simd, |at| 7 - at as u8 / 4)).bitcast();
    let nibbles = (pairs * u16x16::from_fn(simd, |key| [1, 16][key % 2])) >> 12;
    let indexes = (nibbles | u16::from_ne_bytes([0, 15])).to_bytes();
    let letters = u8x32::from_fn(simd, |at| *BUTTON_LETTERS.get(at % 16).unwrap_or(&b' '));
    letters.swizzle_dyn_within_blocks(indexes) ^ u8x32::load_array_ref(simd, &ENDINGS[line_len])
}

/// By line length, what to XOR the keys with. It turns the last space into a line feed, or the
/// zeros of an impossible target into the word.
static ENDINGS: [[u8; SPELLED]; SPELLED] = {
    let mut endings = [[0; SPELLED]; SPELLED];
    let mut at = 0;
    while at + 1 < SPELLED {
        if at % 2 == 1 {
            endings[at + 1][at] = b' ' ^ b'\n';
        }
        if at < IMPOSSIBLE.len() {
            endings[IMPOSSIBLE.len()][at] = b"0 "[at % 2] ^ IMPOSSIBLE[at];
        }
        at += 1;
    }
    endings
};
