//! The fast paths: whole short lines, and the digits of any line.

use fearless_simd::{prelude::*, u8x64};

use super::System;
use super::gray::{BLOCK, Digits, Spelled, convert_number};
use super::model::Conversion;
use crate::stream::Output;

/// Room for a short line's answer: a letter, perhaps a space, the digits and a line feed.
const SHORT_ANSWER: usize = 2 + size_of::<Spelled>() + 1;

/// Answers lines such as `a 101`, of up to 64 digits, until one is spelled otherwise. Returns how
/// many. `starts` bounds the lines in `text`, which is padded.
#[inline(always)]
pub(super) fn convert_short_lines<S: Simd, const COMPACT: bool>(
    simd: S,
    text: &[u8],
    starts: &[u32],
    output: &mut Output,
) -> usize {
    // An answer is at most twice as long as its line.
    let room = output.room(2 * (starts[starts.len() - 1] - starts[0]) as usize + SHORT_ANSWER);
    let (mut lines, mut len) = (0, 0);
    for &[start, end] in starts.array_windows() {
        let (start, end) = (start as usize, end as usize);
        let line = text[start..start + 2 * BLOCK].try_into().expect("a slice of that length");
        let answer =
            (&mut room[len..len + SHORT_ANSWER]).try_into().expect("a slice of that length");
        let Some(answer_len) = convert_short_line::<S, COMPACT>(simd, line, end - start, answer)
        else {
            break;
        };
        len += answer_len;
        lines += 1;
    }
    output.commit(len);
    output.cases += lines as u64;
    lines
}

/// Answers the line in the first `line_len` bytes of `line`, and returns the answer's length.
#[inline(always)]
fn convert_short_line<S: Simd, const COMPACT: bool>(
    simd: S,
    line: &[u8; 2 * BLOCK],
    line_len: usize,
    answer: &mut [u8; SHORT_ANSWER],
) -> Option<usize> {
    let head = u16::from_le_bytes([line[0], line[1]]).wrapping_sub(u16::from_le_bytes(*b"a "));
    let digits = Digits::leading(u8x64::from_slice(simd, &line[2..2 + BLOCK]));
    let line_end_len = 1 + usize::from(line[2 + digits.len] == b'\r');
    if head > 1 || digits.len == 0 || line_len != 2 + digits.len + line_end_len {
        return None;
    }
    let from = if head == 0 { System::Ancient } else { System::Binary };
    let leading_zeros = (digits.bits.trailing_zeros() as usize).min(digits.len - 1);
    let converted = convert_number(from, digits.skip(leading_zeros));

    answer[..2].copy_from_slice(&[from.other().letter(), b' ']);
    let at = 1 + usize::from(COMPACT);
    let len = at + converted.spell::<S, COMPACT>(simd, answer[at..].first_chunk_mut()?);
    answer[len] = b'\n';
    Some(len + 1)
}

/// Converts the digits and blanks that `text[..len]` starts with, and returns the length of that
/// run. `text` is padded.
#[inline(always)]
pub(super) fn convert_digits<S: Simd, const COMPACT: bool>(
    simd: S,
    conversion: &mut Conversion,
    text: &[u8],
    len: usize,
    output: &mut Output,
) -> usize {
    let room = output.room(2 * len + size_of::<Spelled>());
    let (mut read, mut written) = (0, 0);
    let mut state = *conversion;
    loop {
        // Past the leading zeros, whole blocks of digits are all there is to a long number.
        if state.has_one {
            let spelled_len = if COMPACT { BLOCK } else { 2 * BLOCK };
            for block in text[read..len].as_chunks::<BLOCK>().0 {
                let digits = Digits::leading(u8x64::load_array_ref(simd, block));
                if digits.len < BLOCK {
                    break;
                }
                let spelled = room[written..].first_chunk_mut().expect("room was made");
                state
                    .push_block(Digits { len: BLOCK, ..digits })
                    .spell::<S, COMPACT>(simd, spelled);
                read += BLOCK;
                written += spelled_len;
            }
        }
        let block = u8x64::from_slice(simd, &text[read..read + BLOCK]);
        let (digits, run) = Digits::among_blanks(block, BLOCK.min(len - read));
        let spelled = room[written..].first_chunk_mut().expect("room was made");
        written += state.push_block(digits).spell::<S, COMPACT>(simd, spelled);
        read += run;
        if run < BLOCK {
            break;
        }
    }
    *conversion = state;
    output.commit(written);
    read
}
