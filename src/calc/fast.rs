//! The fast path: cases in lower case, without blanks or repeated buttons.
//!
//! A batch of cases is read before any is answered, which lets their cache misses overlap.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::{__m128i, _SIDD_CMP_EQUAL_ANY, _mm_cmpistrm, _mm_cvtsi128_si32};

use fearless_simd::{dispatch, prelude::*, u8x16, u8x32, u16x16, u64x4};

use super::answers::{Entry, IMPOSSIBLE};
use super::memo::{Cell, Memo};
use super::{BUTTON_LETTERS, Buttons, Target};
use crate::stream::text::{WINDOW, line_feeds, starts_with_crlf_line};
use crate::stream::{Output, Place, Vectors};

const BATCH: usize = 48;

/// The longest answer without memory keys that an entry holds, rounded up to a vector.
const SPELLED: usize = 32;

/// Answers the cases that `text` starts with, until one is spelled otherwise.
pub(super) fn convert(memo: &Memo, vectors: Vectors, text: &[u8], output: &mut Output) -> Place {
    let is_crlf = starts_with_crlf_line(text);
    let mut batch = Batch { memo, vectors, cells: [Cell::NONE; BATCH] };
    let mut done = Place::default();
    dispatch!(vectors.0, simd => loop {
        let rest = &text[done.bytes..];
        let read = if is_crlf { batch.read::<_, 2>(simd, rest) } else { batch.read::<_, 1>(simd, rest) };
        batch.write(simd, read.lines / 2, output);
        done += read;
        if read.lines < 2 * BATCH {
            break done;
        }
    })
}

struct Batch<'a> {
    memo: &'a Memo,
    vectors: Vectors,
    cells: [Cell<'a>; BATCH],
}

impl Batch<'_> {
    /// Finds where the answers to the next cases are. `EOL` is the length of a line end.
    #[inline(always)]
    fn read<S: Simd, const EOL: usize>(&mut self, simd: S, text: &[u8]) -> Place {
        // Finding a case's end is slow to start but quick to continue, so do as many as surely fit.
        let in_window = WINDOW / (BUTTON_LETTERS.len() + "1000".len() + 2 * EOL);
        let mut done = Place::default();
        for cells in self.cells.chunks_exact_mut(in_window) {
            let window: &[u8; 2 * WINDOW] = text[done.bytes..].first_chunk().expect("it is padded");
            let mut ends = line_feeds::<S, EOL>(simd, window);
            let mut start = 0;
            for cell in cells {
                let middle = ends.trailing_zeros() as usize + 1;
                ends &= ends.wrapping_sub(1);
                let end = ends.trailing_zeros() as usize + 1;
                ends &= ends.wrapping_sub(1);
                let Some((buttons, target)) = case::<S, EOL>(simd, window, [start, middle, end])
                else {
                    return Place { bytes: done.bytes + start, ..done };
                };
                *cell = self.memo.cell(buttons, target, self.vectors);
                cell.prefetch();
                done.lines += 2;
                start = end;
            }
            done.bytes += start;
        }
        done
    }

    #[inline(always)]
    fn write<S: Simd>(&self, simd: S, count: usize, output: &mut Output) {
        // A power of two, so that a mask takes the place of a bounds check.
        const ROOM: usize = (BATCH * SPELLED).next_power_of_two();

        let mut cells = self.cells[..count].iter();
        loop {
            let (room, mut len) = (output.room_array::<{ ROOM + SPELLED }>(), 0);
            let mut other = None;
            for &cell in &mut cells {
                let entry = cell.get();
                let Some(line_len) = entry.simple_len() else {
                    other = Some(cell);
                    break;
                };
                spell(simd, entry, line_len).store_slice(&mut room[len % ROOM..][..SPELLED]);
                len += line_len;
            }
            output.commit(len);
            let Some(cell) = other else { break };
            self.memo.write_cell(cell, output);
        }
        output.cases += count as u64;
    }
}

/// The case whose lines start at `start` and `middle`, and end before `end`.
#[inline(always)]
fn case<S: Simd, const EOL: usize>(
    simd: S,
    window: &[u8; 2 * WINDOW],
    [start, middle, end]: [usize; 3],
) -> Option<(Buttons, usize)> {
    let (letters, digits) = ((middle - start).wrapping_sub(EOL), (end - middle).wrapping_sub(EOL));
    if !(1..16).contains(&letters) || !(1..=4).contains(&digits) || end > WINDOW {
        return None;
    }
    let buttons = buttons_among(simd, u8x16::from_slice(simd, &window[start..][..16]), letters);
    // An unknown or repeated letter leaves the set short of a button.
    if buttons.index().count_ones() as usize != letters {
        return None;
    }
    Some((buttons, target(*window[middle..].first_chunk().unwrap(), digits)?))
}

/// The buttons that are named among the first `len` bytes of `line`.
#[inline(always)]
fn buttons_among<S: Simd>(simd: S, line: u8x16<S>, len: usize) -> Buttons {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse) = simd.level().as_sse4_2() {
        const KEPT: [[u8; 16]; 2] = [[!0; 16], [0; 16]];
        let line = line & u8x16::from_slice(simd, &KEPT.as_flattened()[16 - len..][..16]);
        let letters = u8x16::from_fn(simd, |at| *BUTTON_LETTERS.get(at).unwrap_or(&0));
        return Buttons::from_bits(letters_present(
            sse,
            u8x16::load_array(sse, line.to_array()).into(),
            u8x16::load_array(sse, letters.to_array()).into(),
        ));
    }
    Buttons::from_bits(
        line.as_array()[..len].iter().fold(0, |bits, &byte| bits | BITS[usize::from(byte)]),
    )
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    /// A bit for each of `letters` that is in `line`. Both end at a zero byte.
    #[inline(always)]
    fn letters_present(_sse: Sse4_2, line: __m128i, letters: __m128i) -> u16 {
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

/// The value of the first `len` bytes, from one to four, if they are a target.
#[inline(always)]
fn target(bytes: [u8; 4], len: usize) -> Option<usize> {
    // With the digits moved to the top, the bytes below them count as leading zeros.
    let digits = (u32::from_le_bytes(bytes) ^ 0x3030_3030) << (32 - 8 * len);
    let pairs = digits.wrapping_mul(10 << 8 | 1) >> 8 & 0x00FF_00FF;
    let value = (pairs.wrapping_mul(100 << 16 | 1) >> 16) as usize;
    (DIGITS[value % DIGITS.len()] == digits).then_some(value)
}

/// By target, its four digits. The other entries hold those of a different number.
static DIGITS: [u32; 1024] = {
    let mut digits = [1 << 24; 1024];
    let mut value = 1;
    while value <= Target::MAX as u32 {
        let places = [value / 1000, value / 100 % 10, value / 10 % 10, value % 10];
        digits[value as usize] = places[0] | places[1] << 8 | places[2] << 16 | places[3] << 24;
        value += 1;
    }
    digits
};

/// The line of an entry that has no memory keys.
#[inline(always)]
fn spell<S: Simd>(simd: S, entry: Entry, line_len: usize) -> u8x32<S> {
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
