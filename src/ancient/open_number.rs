//! What is kept of a number between its letter and the end of its line.

use fearless_simd::dispatch;

use super::conversion::Conversion;
use super::digit_run::RunSummary;
use super::number::Bits;
use super::{DigitRun, System};
use crate::simd::Digits;
use crate::stream::Text;

/// The most digits that are held, which keeps memory flat.
pub(super) const MAX_HELD: usize = 1_000_000;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum OpenNumber {
    /// Its answer is written as the digits arrive.
    Converting(Conversion),
    /// The case has to be written before its answer, so the digits are held until the line ends.
    Held(System, Bits),
    /// It was held, and has been rejected for having more than [`MAX_HELD`] digits.
    TooLong,
}

impl OpenNumber {
    pub fn new(system: System, with_input: bool) -> Self {
        if with_input {
            Self::Held(system, Bits::default())
        } else {
            Self::Converting(Conversion::new(system))
        }
    }

    /// Takes the next digit, and writes nothing.
    pub fn skip_digit(&mut self, digit: bool) {
        match self {
            Self::Converting(conversion) => _ = conversion.push(digit.into()),
            _ => self.hold(digit.into()),
        }
    }

    /// Takes the run of digits that `text` starts with, and writes nothing.
    pub fn skip_run(&mut self, summary: RunSummary, text: Text) {
        match self {
            Self::Converting(conversion) => conversion.skip(summary),
            Self::Held(..) => _ = self.hold_run(text),
            Self::TooLong => {}
        }
    }

    /// Holds the digits and blanks that `text` starts with, and returns their length.
    pub fn hold_run(&mut self, text: Text) -> usize {
        let mut run = DigitRun::new(text);
        dispatch!(text.vectors.0, simd => while let Some(digits) = run.next(simd) {
            self.hold(digits);
        });
        run.len
    }

    #[inline(always)]
    pub fn hold(&mut self, digits: Digits) {
        match self {
            Self::Held(_, held) if held.len + digits.len > MAX_HELD => *self = Self::TooLong,
            Self::Held(_, held) => held.push(digits),
            _ => {}
        }
    }
}
