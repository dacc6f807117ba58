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

mod fields;
mod kernel;
mod model;
mod parse;
mod words;

use std::fmt::{self, Display};

use fearless_simd::dispatch;

pub use self::fields::{Fields, ParseFieldsError};
pub use self::model::{Codec, ParseRadixError, Radix, Unsigned, decode, encode};
use self::parse::{Cause, Word, body};
use crate::lines::{Gaps, Layout, LetterCase, Line, LineFormat, LineJob, Options, Spelling};
use crate::stream::{Output, Position, Text};

/// The most that the answers to one chunk may take, however wide they are padded.
const MOST_OUTPUT: usize = 8 << 20;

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
    type Notes = ();

    const HAS_PREAMBLE: bool = true;

    fn copies(&self, line: Line) -> bool {
        let is_heading = line.preamble.is_some_and(|lines| lines < self.header);
        is_heading || (self.fields.is_some() && self.is_comment(line.text()))
    }

    fn answer(&self, line: Line, case: Result<(), Cause>, options: Options, output: &mut Output) {
        if let Err(cause) = case {
            output.reject(line.number, cause, options.with_input && self.fields.is_none());
        } else if self.copies(line) {
            output.write(line.text());
            output.end_plain_case();
        } else if self.fields.is_some() {
            self.answer_fields(line, output);
        } else {
            self.answer_word(line, options.with_input, output);
        }
    }

    fn may_tidy(&self) -> bool {
        self.fields.is_none()
    }

    fn answer_quickly(&self, text: Text, options: Options, output: &mut Output) -> Position {
        let is_binary = [self.from, self.answer_radix()] == [Radix::Binary; 2];
        let has_prefix = text.bytes().starts_with(self.from.prefix());
        if self.fields.is_some() {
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
    fn write_converted(&self, mut word: Word, output: &mut Output) {
        let radix = self.answer_radix();
        let width_of = self.width_of_answer();
        let fewest_digits =
            radix.digit_bits().map_or(1, |bits| width_of(word.digits).div_ceil(bits));
        word.convert(self.decodes);
        word.write(radix, fewest_digits, output);
    }

    /// Answers a line that should be one word.
    fn answer_word(&self, line: Line, with_input: bool, output: &mut Output) {
        let word = match Word::parse(line.clean, self) {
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

    /// Writes `line` with each chosen word converted, or with `invalid` in its place.
    fn answer_fields(&self, line: Line, output: &mut Output) {
        // A run that stops at a fault keeps all that was written before its report. So the whole
        // line is checked before any of it is written.
        let text = line.text();
        match self.first_bad_word(text) {
            Err(cause) => return output.reject(line.number, self.with_advice(cause, line), false),
            Ok(Some((field, cause))) => {
                let cause = format_args!("field {field}: {cause}");
                output.report(line.number, self.with_advice(cause, line));
            }
            Ok(None) => {}
        }
        let mut copied = 0;
        let split = self.for_each_word(text, |_, word| {
            output.write(&text[copied..word.start]);
            copied = word.end;
            match Word::parse(&text[word], self) {
                Ok(word) => self.write_converted(word, output),
                Err(_) => output.write(b"invalid"),
            }
        });
        debug_assert!(split.is_ok());
        output.write(&text[copied..]);
        output.end_plain_case();
    }

    /// `cause`, and then any flags that would read `line`. They are looked for only if it is shown.
    fn with_advice(&self, cause: impl Display, line: Line) -> impl Display {
        fmt::from_fn(move |f| {
            write!(f, "{cause}")?;
            let text = line.text();
            let field_advice = self.field_advice(text);
            if let Some(advice) = &field_advice {
                write!(f, "; {advice}")?;
            }
            // Data that is taken for a heading would be copied unconverted, with no message.
            let is_readable = field_advice.is_some() || body(text, Radix::Hexadecimal).is_some();
            let looks_like_data = is_readable && text.first().is_some_and(u8::is_ascii_digit);
            match line.preamble.filter(|_| !looks_like_data) {
                None => Ok(()),
                Some(0) => write!(f, "; if it is a heading, use --header"),
                Some(copied) => write!(f, "; if it is a heading, use --header={}", copied + 1),
            }
        })
    }

    fn field_advice(&self, text: &[u8]) -> Option<String> {
        // The comma comes last, since it is also in the numbers of files that use another.
        let delimiters = b";\t|,".iter().copied().filter(|byte| text.contains(byte));
        let delimiter = delimiters.map(Some).chain([None]).find(|&it| self.would_read(text, it))?;
        Some(match (self.fields.is_some(), delimiter.map(std::ascii::escape_default)) {
            (false, None) => "for words among other text, use --field".into(),
            (false, Some(it)) => format!("for words among other text, use --field and -d '{it}'"),
            (true, None) => "it is valid without -d".into(),
            (true, Some(it)) => format!("it is valid with -d '{it}'"),
        })
    }

    /// Whether a refused line would be valid with this delimiter, and with the right fields if none
    /// are chosen yet.
    fn would_read(&self, text: &[u8], delimiter: Option<u8>) -> bool {
        let trial = Self { delimiter, ..*self };
        let is_valid = matches!(trial.first_bad_word(text), Ok(None));
        if self.fields.is_some() {
            // If the line has the chosen delimiter, another could only pick the wrong field.
            return is_valid && self.delimiter.is_none_or(|chosen| !text.contains(&chosen));
        }
        let mut has_word = false;
        let split = trial.for_each_word(text, |_, word| {
            has_word |= Word::parse(&text[word], self).is_ok();
        });
        is_valid || trial.is_comment(text) || split.is_ok() && has_word
    }
}
