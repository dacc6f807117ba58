//! The basic kernel, which answers a case with a few table lookups.
//!
//! The plain algorithm finds the word of a case, and looks up its other spelling. The two types come
//! in random order, so a branch on the type would often be mispredicted. Instead every line is read
//! both ways, and one result is selected. A line is valid exactly when it is the spelling of its word.
//!
//! ```text
//! line        MOVE·R12,R3         0000010000100010
//! as digits   (any word)          0x0422
//! as text     0x1583              (any word)
//! text        MOVE·R12,R3  ✓      ADD·R1,R2           ← answer
//! digits      0001010110000011    0000010000100010  ✓
//!             ↑ answer
//! ```

use std::hint::select_unpredictable as select;

use super::Word;
use super::tables::{self, Decoded, WORD_LEN};
use crate::lines::{BATCH, Batch, Layout};
use crate::stream::Output;

/// The bytes of each case before its last line: a type and a line end, or none.
#[inline(always)]
pub(super) fn type_line_len(batch: &Batch) -> u8 {
    if batch.layout == Layout::OneLine { 0 } else { 1 + batch.line_end }
}

/// Answers cases from the start of `batch` until it refuses one, and returns how many.
pub(super) fn answer(batch: &Batch, with_input: bool, output: &mut Output) -> usize {
    let skip = type_line_len(batch);

    // Finding all words first keeps the lookups of one case from waiting for each other.
    let mut words = [Word::new(0); BATCH];
    let mut types = [0; BATCH];
    for at in 0..batch.count.min(BATCH) {
        let line = batch.bytes(batch.starts[at], skip);
        // If the type line has any more on it, its end is in `line`, which then matches nothing.
        types[at] = match batch.layout {
            Layout::TwoLines => batch.bytes::<1>(batch.starts[at], 0)[0] ^ b'0',
            Layout::OneLine => u8::from(batch.line_len(at, 0) != WORD_LEN),
        };
        let last_two = batch.starts[at + 1].wrapping_sub(2 + u16::from(batch.line_end));
        let of_text = tables::guess_word(line, *batch.bytes(last_two, 0));
        words[at] = select(types[at] == 1, of_text, word_of_digits(line));
    }

    let answer = |at: usize, room: &mut [u8; WORD_LEN + 1]| {
        let line = u128::from_le_bytes(*batch.bytes(batch.starts[at], skip));
        let len = batch.line_len(at, skip);
        let (decoded, digits) = (Decoded::of(words[at]), tables::digits(words[at]));
        let is_instruction = (types[at] == 1) & decoded.is_instruction(line, len);
        let is_word = (types[at] == 0) & (line == digits) & (len == WORD_LEN);

        let answer = select(is_instruction, digits, decoded.padded());
        room[..WORD_LEN].copy_from_slice(&answer.to_le_bytes());
        room[WORD_LEN] = b'\n';
        (is_instruction | is_word).then_some(select(is_instruction, WORD_LEN + 1, decoded.len()))
    };
    batch.answer_each(0..batch.count, skip, with_input, output, answer)
}

/// The word of 16 binary digits. For any other bytes it is an arbitrary word.
#[inline(always)]
fn word_of_digits(line: &[u8; WORD_LEN]) -> Word {
    const LOWEST_BITS: u64 = u64::from_ne_bytes([1; 8]);
    // Multiplying by this shifts the lowest bit of the n-th byte to the n-th highest place.
    const GATHER: u64 = 0x8040_2010_0804_0201;

    let byte = |half: usize| {
        let digits = u64::from_le_bytes(line.as_chunks().0[half]);
        ((digits & LOWEST_BITS).wrapping_mul(GATHER) >> 56) as u8
    };
    Word::new(u16::from_be_bytes([byte(0), byte(1)]))
}
