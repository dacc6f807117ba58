//! The job on the line layer.

use fearless_simd::dispatch;

use super::parse::{Case, Cause};
use super::{Codec, Radix, kernel};
use crate::lines::{Gaps, Layout, LetterCase, LineJob, OneLineOnly, Options, Spelling};
use crate::stream::{Output, Position, Text};

/// The most that the answers to one chunk may take, however wide they are padded.
const MOST_OUTPUT: usize = 8 << 20;

impl LineJob for Codec {
    type Case = Case;
    type Error = Cause;
    type TwoLines = OneLineOnly;

    fn parse(&self, line: &[u8]) -> Result<Case, Cause> {
        Case::parse(line, *self)
    }

    fn write_case(&self, case: &Case, output: &mut Output) {
        case.value.write(self.from, case.digits, output);
    }

    fn write_answer(&self, mut case: Case, output: &mut Output) {
        let radix = self.answer_radix();
        let padded_digits = |digit_bits| self.answer_width(case.digits).div_ceil(digit_bits);
        let fewest_digits = radix.digit_bits().map_or(1, padded_digits);
        case.value.convert(self.decodes);
        case.value.write(radix, fewest_digits, output);
        output.write(b"\n");
    }

    fn spelling(&self, _layout: Layout) -> Spelling {
        Spelling { letters: LetterCase::Lower, gaps: Gaps::All, drop_zeros_after: None }
    }

    fn answer_quickly(&self, text: Text, options: Options, output: &mut Output) -> Position {
        let is_binary = [self.from, self.answer_radix()] == [Radix::Binary; 2];
        let has_prefix = text.bytes().starts_with(self.from.prefix());
        if is_binary && self.width.is_none() && !options.with_input && !has_prefix {
            dispatch!(text.vectors.0, simd => kernel::flip_digits(simd, text, self.decodes, output))
        } else {
            dispatch!(text.vectors.0, simd => kernel::answer_words(simd, text, *self, options, output))
        }
    }

    fn longest_chunk(&self) -> usize {
        // The shortest line has two bytes.
        self.width.map_or(usize::MAX, |width| 2 * MOST_OUTPUT / (usize::from(width.get()) + 1))
    }
}
