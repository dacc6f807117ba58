//! The fast path: cases in lower case, without blanks or repeated buttons.
//!
//! It works in batches, so that the cache misses of looking answers up overlap.

use std::hint::select_unpredictable as select;

use fearless_simd::{dispatch, prelude::*, u8x16, u64x2};

use super::answers::Entry;
use super::memo::Memo;
use super::{BUTTON_LETTERS, Buttons, Case, Target};
use crate::stream::{Chunk, Output};

const BATCH: usize = 128;

/// Room for an answer of buttons alone, and for `impossible` after it.
const SPELLED: usize = 48;

/// Answers cases from line `first` until one is spelled otherwise. Returns the lines that they took.
pub(super) fn convert(memo: &Memo, chunk: &Chunk, first: usize, output: &mut Output) -> usize {
    2 * dispatch!(chunk.vectors.0, simd => if chunk.is_crlf(first) {
        convert_cases::<_, 2>(simd, memo, chunk, first, output)
    } else {
        convert_cases::<_, 1>(simd, memo, chunk, first, output)
    })
}

/// Returns the number of cases. `EOL` is a line end's length.
#[inline(always)]
fn convert_cases<S: Simd, const EOL: usize>(
    simd: S,
    memo: &Memo,
    chunk: &Chunk,
    first: usize,
    output: &mut Output,
) -> usize {
    let (text, starts) = (chunk.padded(), &chunk.starts()[first..]);
    let mut start = starts[0] as usize;
    let mut done = 0;
    let mut cases = [Case { buttons: Buttons::ALL, target: Target::new(1).unwrap() }; BATCH];
    let mut entries = [Entry::default(); BATCH];
    for batch in starts[1..].as_chunks::<2>().0.chunks(BATCH) {
        let mut count = 0;
        for (&[middle, end], slot) in batch.iter().zip(&mut cases) {
            let case = text[start..start + 64].try_into().expect("a slice of that length");
            let Some(case) =
                parse::<S, EOL>(simd, case, middle as usize - start, (end - middle) as usize)
            else {
                break;
            };
            *slot = case;
            count += 1;
            start = end as usize;
        }
        let cases = &cases[..count];
        for (case, entry) in cases.iter().zip(&mut entries) {
            *entry = memo.answers(case.buttons, chunk.vectors).entries[case.target.index()];
        }
        let mut at = 0;
        while at < count {
            let (spelled, len) =
                spell_all(simd, &entries[at..count], output.room((count - at) * SPELLED));
            output.commit(len);
            output.cases += spelled as u64;
            at += spelled;
            if let Some(case) = cases.get(at) {
                memo.answers(case.buttons, chunk.vectors).write(case.target, output);
                at += 1;
            }
        }
        done += count;
        if count < batch.len() {
            break;
        }
    }
    done
}

/// The low nibble tells the buttons' letters apart, once `s` is moved off `3`.
const fn slot(letter: u8) -> usize {
    (if letter < b'o' { letter } else { b'o' } & 15) as usize
}

/// By [`slot`]: the letter, and the low and high byte of its bit in a set.
const BY_SLOT: [[u8; 16]; 3] = {
    let mut tables = [[b'0'; 16], [0; 16], [0; 16]];
    let mut index = 0;
    while index < BUTTON_LETTERS.len() {
        let (letter, bit) = (BUTTON_LETTERS[index], 1_u16 << index);
        tables[0][slot(letter)] = letter;
        [tables[1][slot(letter)], tables[2][slot(letter)]] = bit.to_le_bytes();
        index += 1;
    }
    tables
};

/// Reads the case at the start of `case`, given the lengths of its lines with their line ends.
#[inline(always)]
fn parse<S: Simd, const EOL: usize>(
    simd: S,
    case: &[u8; 64],
    first_len: usize,
    second_len: usize,
) -> Option<Case> {
    let (letters, digits) = (first_len.wrapping_sub(EOL), second_len.wrapping_sub(EOL));
    if !(1..=15).contains(&letters) || !(1..=4).contains(&digits) {
        return None;
    }
    let second = &case[letters + EOL..];
    if EOL == 2 && (case[letters] != b'\r' || second[digits] != b'\r') {
        return None;
    }

    let line = u8x16::from_slice(simd, &case[..16]);
    let slots = line.min(b'o') & 15;
    let [known, low, high] = BY_SLOT.map(|table| u8x16::load_array(simd, table).swizzle_dyn(slots));
    let in_line = u8x16::from_fn(simd, |at| at as u8).simd_lt(letters as u8);
    let kept = (line.simd_eq(known) & in_line).to_vector().to_bytes();
    let (front, back) = (low & kept).interleave(high & kept);
    let bits = fold_or(front | back);

    let typed = (u32::from_le_bytes(*second.first_chunk()?) ^ 0x3030_3030) << (8 * (4 - digits));
    let are_digits = (typed | typed.wrapping_add(0x0606_0606)) & 0xF0F0_F0F0 == 0;
    let pairs = typed.wrapping_mul(10 << 8 | 1) >> 8 & 0x00FF_00FF;
    let value = (pairs.wrapping_mul(100 << 16 | 1) >> 16) as u16;

    // An unknown or repeated letter leaves the set short of a button.
    if bits.count_ones() as usize != letters || !are_digits {
        return None;
    }
    Some(Case { buttons: Buttons::from_bits(bits), target: Target::new(value)? })
}

/// The OR of the eight 16-bit lanes.
#[inline(always)]
fn fold_or<S: Simd>(lanes: u8x16<S>) -> u16 {
    let lanes = lanes | lanes.shift_elements_left::<8>(0);
    let lanes = lanes | lanes.shift_elements_left::<4>(0);
    let lanes = lanes | lanes.shift_elements_left::<2>(0);
    u16::from_le_bytes([lanes[0], lanes[1]])
}

/// Writes answers until one has memory keys or is long. Returns how many, and their length.
#[inline(always)]
fn spell_all<S: Simd>(simd: S, entries: &[Entry], room: &mut [u8]) -> (usize, usize) {
    let letters = u8x16::from_fn(simd, |at| BUTTON_LETTERS[at % 15]);
    let spaces = u8x16::splat(simd, b' ');
    let mut len = 0;
    for (index, entry) in entries.iter().enumerate() {
        let Some((nibbles, keys)) = entry.buttons() else { return (index, len) };
        let line = &mut room[len..len + SPELLED];
        let bytes = u64x2::splat(simd, nibbles.to_be()).to_bytes();
        let (front, back) =
            letters.swizzle_dyn((bytes >> 4).zip_low(bytes) & 15).interleave(spaces);
        front.store_slice(&mut line[..16]);
        back.store_slice(&mut line[16..32]);
        line[(2 * keys).wrapping_sub(1) % 32] = b'\n';
        // Always written, to spare a branch, but past the answer unless it is the answer.
        line[select(keys == 0, 0, 32)..][..16].copy_from_slice(b"impossible\n     ");
        len += select(keys == 0, "impossible\n".len(), 2 * keys);
    }
    (entries.len(), len)
}
