//! The job on the line layer.

use fearless_simd::{dispatch, prelude::*};

use super::kernel::ColumnKernel;
use super::lookup::{self, Decoded};
use super::parse::{Case, Cause, Parser};
use crate::lines::{Batch, Gaps, Layout, LetterCase, LineJob, Options, Spelling, for_each_batch};
use crate::simd::has_byte_shuffle;
use crate::stream::{Output, Position, Text};

/// The `jg` job.
pub(crate) struct Jg;

impl LineJob for Jg {
    type Case = Case;
    type Error = Cause;
    type TwoLines = Parser;

    fn parse(&self, line: &[u8]) -> Result<Case, Cause> {
        Case::parse(line)
    }

    fn write_case(&self, case: &Case, output: &mut Output) {
        match *case {
            Case::Decode(word) => output.write(&lookup::digits(word).to_le_bytes()),
            Case::Encode(it) => output.write(Decoded::of(it.encode()).line().trim_ascii_end()),
        }
    }

    fn write_answer(&self, case: Case, output: &mut Output) {
        match case {
            Case::Decode(word) => output.write(Decoded::of(word).line()),
            Case::Encode(instruction) => {
                output.write(&lookup::digits(instruction.encode()).to_le_bytes());
                output.write(b"\n");
            }
        }
    }

    fn spelling(&self, _layout: Layout) -> Spelling {
        Spelling {
            letters: LetterCase::Upper,
            gaps: Gaps::BetweenTokens,
            drop_zeros_after: Some(b'R'),
        }
    }

    fn answer_quickly(&self, text: Text, options: Options, output: &mut Output) -> Position {
        dispatch!(text.vectors.0, simd => answer_batches(simd, text, options, output))
    }
}

#[inline(always)]
fn answer_batches<S: Simd>(simd: S, text: Text, options: Options, output: &mut Output) -> Position {
    let Options { layout, with_input, .. } = options;
    // Without a shuffle, the column kernel measures slower than the lookup kernel.
    if !has_byte_shuffle(simd) {
        let answer = |batch: &Batch| lookup::answer(batch, with_input, output);
        return for_each_batch(simd, text, layout, text.line_end_len(), answer);
    }
    let mut kernel = ColumnKernel::new();
    for_each_batch(
        simd,
        text,
        layout,
        text.line_end_len(),
        #[inline(always)]
        |batch| kernel.answer(simd, batch, with_input, output),
    )
}
