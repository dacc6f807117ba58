//! JG instructions: 16-bit words and their text.
//!
//! ```
//! use tristream::jg::{Instruction, Word};
//!
//! let add: Instruction = "add r1, r2".parse()?;
//! assert_eq!(add.encode().to_string(), "0000010000100010");
//! assert_eq!(add.to_string(), "ADD R1,R2");
//! assert_eq!(Word::new(0xFFFF).decode(), None);
//! # Ok::<(), tristream::jg::ParseError>(())
//! ```

mod kernel;
mod lookup;
mod model;
mod parse;

use fearless_simd::dispatch;

use self::kernel::ColumnKernel;
use self::lookup::Decoded;
pub use self::model::{Instruction, Register, Word};
use self::parse::Cause;
pub use self::parse::ParseError;
pub(crate) use self::parse::{Case, Parser};
use crate::lines::{Batch, Line, LineJob, Options, for_each_batch};
use crate::simd::has_byte_shuffle;
use crate::stream::{Output, Position, Text};

/// The `jg` job.
pub(crate) struct Jg;

impl LineJob for Jg {
    type Format = Parser;
    type Notes = ();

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
                let answers = &mut [[0; _]; _];
                let answer = |batch: &Batch| lookup::answer(batch, answers, with_input, output);
                return for_each_batch(simd, text, layout, line_end, answer);
            }
            let mut kernel = ColumnKernel::new();
            for_each_batch(simd, text, layout, line_end, #[inline(always)] |batch| {
                kernel.answer(simd, batch, with_input, output)
            })
        })
    }
}
