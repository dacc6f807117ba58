//! Compares cases with their answers, 64 symbols at a time.
//!
//! Checking is the easy direction, and converts nothing. A right answer has a symbol for each of
//! its case, and the two differ exactly at the letter and after each 1 of whichever is binary:
//!
//! ```text
//! cases     b 1 0 1 1 a 1 1 0
//! answers   a 1 1 1 0 b 1 0 0
//! binary      1 0 1 1   1 0 0
//! differ    1 0 1 0 1 1 0 1 0
//! ```

use super::symbols::{GROUP, Masks, Rest};
use crate::ancient::System;
use crate::simd::{RunFinder, low_bits};

/// How many symbols from here on belong to whole cases with right answers.
///
/// A case only counts if the next letter and digit agree too, which shows that its answer has ended.
pub(super) fn right_cases(cases: Rest, answers: Rest) -> usize {
    let mut after_b = RunFinder::default();
    let agreeing = count_agreeing(cases, answers, false, |case| {
        (after_b.after(case.letters & !case.bits, !case.letters), 0)
    });
    // The last letter that has an agreeing symbol after it.
    let end = agreeing.saturating_sub(1);
    let last_letter = (0..end).step_by(GROUP).rev().find_map(|offset| {
        let letters = cases.masks(offset).letters & low_bits(end - offset);
        Some(offset + letters.checked_ilog2()? as usize)
    });
    last_letter.unwrap_or(0)
}

/// How many digits of one case from here on have the right digits in the answer. `last_binary` is
/// the binary digit before them, and becomes the last of them.
pub(super) fn right_digits(
    case: Rest,
    answer: Rest,
    system: System,
    last_binary: &mut bool,
) -> usize {
    let is_binary = system == System::Binary;
    let in_binary = if is_binary { u64::MAX } else { 0 };
    let count = count_agreeing(case, answer, *last_binary, |case| (in_binary, case.letters));
    if let Some(last) = count.checked_sub(1) {
        *last_binary = if is_binary { case } else { answer }.masks(last).low_bit();
    }
    count
}

/// How many symbols agree. For each group of the cases, `classify` returns a mask of the digits
/// that are binary, and one of the symbols to stop at.
#[inline(always)]
fn count_agreeing(
    cases: Rest,
    answers: Rest,
    last_binary: bool,
    mut classify: impl FnMut(Masks) -> (u64, u64),
) -> usize {
    let len = cases.len().min(answers.len());
    let mut carry = u64::from(last_binary);
    for offset in (0..len).step_by(GROUP) {
        let (case, answer) = (cases.masks(offset), answers.masks(offset));
        let (in_binary, stops) = classify(case);
        let binary = (case.bits & in_binary | answer.bits & !in_binary) & !case.letters;
        let must_differ = case.letters | binary << 1 | carry;
        let wrong = (case.bits ^ answer.bits ^ must_differ)
            | (case.letters ^ answer.letters)
            | (case.faults | answer.faults | stops);
        if wrong != 0 {
            return len.min(offset + wrong.trailing_zeros() as usize);
        }
        carry = binary >> (GROUP - 1);
    }
    len
}
