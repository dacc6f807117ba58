//! The job on the line layer.

use fearless_simd::dispatch;

use super::kernel::ColumnKernel;
use super::lookup::{self, Decoded};
use super::parse::{Case, Cause, Parser};
use crate::lines::{Batch, Line, LineJob, Options, for_each_batch};
use crate::simd::has_byte_shuffle;
use crate::stream::{Output, Position, Text};

/// The `jg` job.
pub(crate) struct Jg;

impl LineJob for Jg {
    type Format = Parser;

    fn answer(&self, line: Line, case: Result<Case, Cause>, options: Options, output: &mut Output) {
        let word = match case {
            Ok(Case::Decode(word)) => word,
            Ok(Case::Encode(instruction)) => instruction.encode(),
            Err(cause) => return output.reject(line.number, cause, options.with_input),
        };
        let digits = lookup::digits(word).to_le_bytes();
        let (digits, text) = (&digits[..], Decoded::of(word).text());
        let (case, answer) =
            if let Ok(Case::Decode(_)) = case { (digits, text) } else { (text, digits) };
        if options.with_input {
            output.write(case);
            output.write(b"\t");
        }
        output.write(answer);
        output.end_plain_case();
    }

    fn answer_quickly(&self, text: Text, options: Options, output: &mut Output) -> Position {
        let (Options { layout, with_input, .. }, line_end) = (options, text.line_end_len());
        dispatch!(text.vectors.0, simd => {
            // Without a shuffle, the column kernel measures slower than the lookup kernel.
            if !has_byte_shuffle(simd) {
                let answer = |batch: &Batch| lookup::answer(batch, with_input, output);
                return for_each_batch(simd, text, layout, line_end, answer);
            }
            let mut kernel = ColumnKernel::new();
            for_each_batch(simd, text, layout, line_end, #[inline(always)] |batch| {
                kernel.answer(simd, batch, with_input, output)
            })
        })
    }
}
