//! The reflected Gray code as it occurs outside the contest: on integers, and on words in text.
//!
//! ```
//! use tristream::gray::{self, Codec, Radix};
//! use tristream::Runner;
//!
//! assert_eq!(gray::encode(5_u8), 7);
//! assert_eq!(gray::decode(7_u128), 5);
//!
//! let mut positions = Vec::new();
//! let mut runner = Runner::gray(Codec::DECODE.to(Radix::Decimal));
//! runner.run("0111\n0101\n".as_bytes(), &mut positions)?;
//! assert_eq!(positions, b"5\n6\n");
//! # Ok::<(), tristream::Error>(())
//! ```

mod advice;
mod fields;
mod kernel;
mod model;
mod parse;
mod row;
mod words;

use std::mem;

use fearless_simd::dispatch;

pub use self::fields::{Fields, ParseFieldsError};
pub use self::model::{Codec, Comments, ParseRadixError, Radix, Unsigned, decode, encode};
use self::parse::{Cause, Word};
use crate::lines::{
    Gaps, Layout, LetterCase, Line, LineFormat, LineJob, Options, Spelling, is_blank,
};
use crate::stream::{self, Notes, Position, Summary, Text};

/// The most that the answers to the words of one chunk may take, however wide they are padded.
const MOST_OUTPUT: usize = 4 << 20;

/// What became of the chosen fields and the comments in one chunk.
#[derive(Default)]
pub(crate) struct FieldCounts {
    converted: u64,
    has_ignored: bool,
    has_guessed_comments: bool,
}

impl Notes for FieldCounts {
    fn move_to(&mut self, summary: &mut Summary) {
        summary.converted_words += mem::take(&mut self.converted);
        summary.has_ignored_fields |= mem::take(&mut self.has_ignored);
        summary.has_guessed_comments |= mem::take(&mut self.has_guessed_comments);
    }
}

type Output = stream::Output<FieldCounts>;

/// Any line is a case. Only a [`Codec`] can tell whether it is a word, has fields or is to be copied.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct AnyLine;

impl LineFormat for AnyLine {
    type Case = ();
    type Error = Cause;

    fn spelling(_layout: Layout) -> Spelling {
        Spelling { letters: LetterCase::Lower, gaps: Gaps::BetweenTokens, drop_zeros_after: None }
    }

    fn parse(_line: &[u8]) -> Result<(), Cause> {
        Ok(())
    }
}

impl LineJob for Codec {
    type Format = AnyLine;
    type Notes = FieldCounts;

    const MAY_COPY: bool = true;

    fn copies(&self, line: Line) -> bool {
        let is_empty_row =
            || line.clean.iter().all(|&it| is_blank(it) || Some(it) == self.delimiter);
        self.is_heading(line)
            || self.keeps_text() && (self.is_comment(line.text()) || is_empty_row())
    }

    fn answer(&self, line: Line, case: Result<(), Cause>, options: Options, output: &mut Output) {
        let with_input = options.with_input && !self.keeps_text();
        match case {
            Err(_) if line.is_blank && self.keeps_text() => self.copy(line, output),
            Err(cause) => output.reject(line.number, cause, with_input),
            Ok(()) if self.copies(line) => self.copy(line, output),
            Ok(()) if self.keeps_text() => self.answer_row(line, options.keep_going, output),
            Ok(()) => self.answer_word(line, with_input, output),
        }
    }

    fn keeps_text(&self) -> bool {
        self.fields.is_some()
    }

    fn answer_quickly(&self, text: Text, options: Options, output: &mut Output) -> Position {
        let is_binary = [self.from, self.answer_radix()] == [Radix::Binary; 2];
        let has_prefix = text.bytes().starts_with(self.from.prefix());
        if output.has_fault() && !options.keep_going {
            // The run stops at that fault, so no word after it may count as converted.
            Position::default()
        } else if self.fields.is_some() {
            dispatch!(text.vectors.0, simd => kernel::answer_fields(simd, text, self, output))
        } else if is_binary && self.width.is_none() && !options.with_input && !has_prefix {
            dispatch!(text.vectors.0, simd => kernel::flip_digits(simd, text, self.decodes, output))
        } else {
            kernel::answer_words(text, self, options.with_input, output)
        }
    }

    fn longest_chunk(&self) -> usize {
        // A word takes at least two bytes, with what ends it.
        self.width.map_or(usize::MAX, |width| 2 * MOST_OUTPUT / (usize::from(width.get()) + 1))
    }
}

impl Codec {
    fn is_heading(&self, line: Line) -> bool {
        line.preamble.is_some_and(|lines| lines < self.header)
    }

    /// The digits that the answer to `word` is padded to.
    fn fewest_digits(&self, word: &Word) -> usize {
        let width = self.width_of_answer()(word.digits);
        self.answer_radix().digit_bits().map_or(1, |bits| width.div_ceil(bits))
    }

    /// What the answer to a `word` among other text starts with. Without a prefix, a program that
    /// reads the text would take `0x18` for a decimal.
    fn prefix_for(&self, word: &Word) -> &'static [u8] {
        if word.has_prefix { self.answer_radix().prefix() } else { b"" }
    }

    fn write_converted(&self, mut word: Word, output: &mut Output) {
        word.convert(self.decodes);
        word.write(self.answer_radix(), self.fewest_digits(&word), output);
    }

    /// Answers a line that should be one word.
    fn answer_word(&self, line: Line, with_input: bool, output: &mut Output) {
        let word = match Word::parse(line.clean, self, self.comments) {
            Ok(word) => word,
            Err(cause) => {
                return output.reject(line.number, self.with_advice(cause, line), with_input);
            }
        };
        if with_input {
            word.write(self.from, word.digits, output);
            output.write(b"\t");
        }
        self.write_converted(word, output);
        output.end_plain_case();
    }

    /// Copies a heading, a comment or an empty row. It refuses a comment that can be read as a row too,
    /// unless an option says which is meant.
    fn copy(&self, line: Line, output: &mut Output) {
        let text = line.text();
        let is_guess =
            self.comments == Comments::Auto && self.is_comment(text) && !self.is_heading(line);
        if is_guess && self.is_also_row(text) {
            return output.reject(line.number, self.with_advice(Cause::CommentOrRow, line), false);
        }
        output.notes.has_guessed_comments |= is_guess;
        output.write(text);
        output.end_plain_case();
    }

    /// Writes `line` with each chosen word converted. A chosen field that cannot be is ignored, or
    /// becomes `invalid`.
    fn answer_row(&self, line: Line, keep_going: bool, output: &mut Output) {
        // A run that stops at a fault keeps all that was written before its report. So the whole
        // line is checked before any of it is written.
        let text = line.text();
        let findings = match self.inspect(text, self.comments) {
            Ok(findings) => findings,
            Err(cause) => return output.reject(line.number, self.with_advice(cause, line), false),
        };
        if let Some((field, cause)) = findings.first_bad {
            let cause = self.with_advice(cause, line);
            output.report(line.number, format_args!("field {field}: {cause}"));
            if !keep_going {
                return;
            }
        }
        let (fields, comment) = text.split_at(findings.fields_len);
        output.notes.converted += findings.words;
        output.notes.has_ignored |= findings.has_ignored;
        output.notes.has_guessed_comments |= self.comments == Comments::Auto && !comment.is_empty();

        let mut copied = 0;
        // `inspect` has split the same text, so this cannot fail.
        let _ = self.for_each_word(fields, self.comments, |_, place| {
            output.write(&text[copied..place.start]);
            copied = place.end;
            match Word::parse(&text[place.clone()], self, self.comments) {
                Ok(word) => {
                    output.write(self.prefix_for(&word));
                    self.write_converted(word, output);
                }
                Err(cause) if self.ignores(&cause) => output.write(&text[place]),
                Err(_) => output.write(b"invalid"),
            }
        });
        output.write(&text[copied..]);
        output.end_plain_case();
    }
}
