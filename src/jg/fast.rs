//! The fast path: cases in standard spelling.
//!
//! The two types come in random order, so no branch depends on the type. Each case is worked in
//! both directions, and one result is selected.

use std::hint::select_unpredictable as select;

use fearless_simd::{dispatch, mask8x16, prelude::*, u8x16};

use super::tables::Written;
use crate::stream::{Chunk, Output};

/// The longest answer: a word and its line feed.
const MAX_ANSWER: usize = 17;

/// Answers cases from line `first` until one is spelled otherwise. Returns the lines that they took.
pub(super) fn convert(chunk: &Chunk, first: usize, output: &mut Output) -> usize {
    let (text, starts) = (chunk.padded(), &chunk.starts()[first..]);
    let room = output.room(starts.len() / 2 * MAX_ANSWER);
    let (cases, len) = dispatch!(chunk.vectors.0, simd => if chunk.is_crlf(first) {
        convert_cases::<_, 2>(simd, text, starts, room)
    } else {
        convert_cases::<_, 1>(simd, text, starts, room)
    });
    output.commit(len);
    output.cases += cases as u64;
    2 * cases
}

/// Returns the number of cases and the length of their answers. `EOL` is a line end's length.
#[inline(always)]
fn convert_cases<S: Simd, const EOL: usize>(
    simd: S,
    text: &[u8],
    starts: &[u32],
    room: &mut [u8],
) -> (usize, usize) {
    let (mut start, (ends, _)) = (starts[0] as usize, starts[1..].as_chunks::<2>());
    let mut len = 0;
    for (index, &[_, end]) in ends.iter().enumerate() {
        let case = text[start..start + 64].try_into().expect("a slice of that length");
        let answer = (&mut room[len..len + MAX_ANSWER]).try_into().expect("a slice of that length");
        match convert_case::<S, EOL>(simd, case, end as usize - start, answer) {
            Some(answer_len) => len += answer_len,
            None => return (index, len),
        }
        start = end as usize;
    }
    (ends.len(), len)
}

/// Answers the case in the first `case_len` bytes of `case`, and returns the answer's length.
#[inline(always)]
fn convert_case<S: Simd, const EOL: usize>(
    simd: S,
    case: &[u8; 64],
    case_len: usize,
    answer: &mut [u8; MAX_ANSWER],
) -> Option<usize> {
    let kind =
        u16::from_le_bytes([case[0], case[1]]) ^ u16::from_le_bytes([b'0', b"\n\r"[EOL - 1]]);
    let is_instruction = kind != 0;
    let body = &case[1 + EOL..];
    let body_len = case_len.wrapping_sub(1 + 2 * EOL);
    let body_end = &case[EOL - 1 + body_len % 32..];
    let line = u8x16::from_slice(simd, &body[..16]);

    let read = Written(line.simd_eq(b'1').to_bitmask() as u16);
    let guessed = Written::guess(*body.first_chunk()?, *body_end.first_chunk()?);
    let word = select(is_instruction, guessed, read);
    let text = word.text();
    let as_text = u8x16::load_array_ref(simd, &text.0);
    let as_digits = mask8x16::from_bitmask(simd, word.0.into())
        .select(u8x16::splat(simd, b'1'), u8x16::splat(simd, b'0'));

    // The case is valid exactly when writing its word out again gives back its line.
    let expected = u8x16::splat(simd, case[0]).simd_eq(b'1').select(as_text, as_digits);
    let matching = line.simd_eq(expected).to_bitmask().trailing_ones() as usize;
    let expected_len = select(is_instruction, text.instruction_len(), 16);
    let has_line_ends = EOL == 1 || (case[2] == b'\n' && body_end[2] == b'\r');
    if kind > 1 || body_len != expected_len || matching < expected_len || !has_line_ends {
        return None;
    }
    (as_text ^ as_digits ^ expected).store_slice(&mut answer[..16]);
    answer[16] = b'\n';
    Some(select(is_instruction, MAX_ANSWER, text.line_len()))
}
