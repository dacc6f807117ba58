//! The symbols of a chunk, which are its bytes without the white space, and how they are compared.
//!
//! Checking is the easy direction, and converts nothing. The plain algorithm is:
//!
//! ```text
//! for each symbol of the cases, and the one in the same place in the answers:
//!     if the case has a letter:
//!         the answer must have the other letter; last_binary = 0
//!     else:
//!         the two digits must differ exactly if last_binary is 1
//!         last_binary = the digit of whichever side is in binary
//! ```
//!
//! That is done for a block at a time, on masks. `a` and `b` differ in their lowest bit, as `0` and
//! `1` do. So the lowest bits must differ exactly at each letter, and after each binary 1:
//!
//! ```text
//! cases     b 1 0 1 1 a 1 1 0
//! answers   a 1 1 1 0 b 1 0 0
//! binary      1 0 1 1   1 0 0
//! differ    1 0 1 0 1 1 0 1 0
//! ```

use fearless_simd::{dispatch, mask8x64, prelude::*, u8x64};

use crate::ancient::System;
use crate::judge::sides::Side;
use crate::simd::{BLOCK, RunFinder, binary_digits, low_bits};
use crate::stream::Converter;

/// The room past a chunk's length that its symbols need, as they are written and read in whole blocks.
pub(super) const SPARE_ROOM: usize = 3 * BLOCK;

/// Where a comparison starts, which also says how far it may go.
#[derive(Clone, Copy)]
pub(super) enum Start {
    /// At the letter of a case. It goes on through later cases.
    Letter,
    /// Among the digits of a case in this system. It stops at the end of that case.
    Digit { system: System, last_binary: bool },
}

/// The symbols that are right, up to the first that is not or the end of either chunk.
pub(super) struct RightRun {
    pub len: usize,
    /// How many of them are letters.
    pub letters: usize,
}

/// Compares the symbols that come next on both sides.
pub(super) fn compare(
    cases: &Side<impl Converter>,
    answers: &Side<impl Converter>,
    start: Start,
) -> RightRun {
    let len = cases.rest().len().min(answers.rest().len());
    let case_blocks = cases.current().output.padded_bytes()[cases.index..].as_chunks().0;
    let answer_blocks = answers.current().output.padded_bytes()[answers.index..].as_chunks().0;
    dispatch!(cases.current().chunk.vectors.0, simd => {
        // The digits that follow a `b` are those of a binary case. `stops` is for the letters.
        let (mut after_b, mut last_binary, stops) = match start {
            Start::Letter => (RunFinder::default(), false, 0),
            Start::Digit { system: System::Ancient, last_binary } => (RunFinder::default(), last_binary, u64::MAX),
            Start::Digit { system: System::Binary, last_binary } => (RunFinder::at_start(), last_binary, u64::MAX),
        };
        let mut run = RightRun { len: 0, letters: 0 };
        for (case, answer) in case_blocks.iter().zip(answer_blocks) {
            let (case, answer) = (u8x64::load_array_ref(simd, case), u8x64::load_array_ref(simd, answer));
            let both_letters = (letters(case) & letters(answer)).to_bitmask();
            let both_digits = (binary_digits(case) & binary_digits(answer)).to_bitmask();
            let (case_bits, answer_bits) = (lowest_bits(case), lowest_bits(answer));

            let in_binary_case = after_b.after(both_letters & !case_bits, both_digits);
            let binary = (case_bits & in_binary_case | answer_bits & !in_binary_case) & both_digits;
            let must_differ = both_letters | binary << 1 | u64::from(last_binary);
            let wrong = (case_bits ^ answer_bits ^ must_differ) | !(both_digits | both_letters & !stops);
            if wrong != 0 || len - run.len <= BLOCK {
                let right = (wrong.trailing_zeros() as usize).min(len - run.len);
                run.len += right;
                run.letters += (both_letters & low_bits(right)).count_ones() as usize;
                break;
            }
            run.len += BLOCK;
            run.letters += both_letters.count_ones() as usize;
            last_binary = binary >> (BLOCK - 1) == 1;
        }
        run
    })
}

pub(super) fn is_letter(byte: u8) -> bool {
    matches!(byte, b'a' | b'b')
}

pub(super) fn is_digit(byte: u8) -> bool {
    matches!(byte, b'0' | b'1')
}

/// How many binary digits `symbols` starts with.
pub(super) fn count_digits(symbols: &[u8]) -> usize {
    crate::judge::count_passing(symbols, symbols, |symbol, _| is_digit(symbol))
}

/// Where the block has `a` or `b`. Adding 1 makes those `b` and `c`, which differ only in their
/// lowest bit, so one comparison finds both.
#[inline(always)]
pub(super) fn letters<S: Simd>(block: u8x64<S>) -> mask8x64<S> {
    ((block + 1) | 1).simd_eq(b'c')
}

/// The lowest bit of each byte, which is set in `1` and in `a`. A shift makes it the sign.
#[inline(always)]
fn lowest_bits<S: Simd>(block: u8x64<S>) -> u64 {
    (block << 7).cast_signed().simd_lt(0).to_bitmask()
}
