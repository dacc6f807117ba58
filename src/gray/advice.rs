//! Finds the flags that would read a refused line, by trying them on it.
//!
//! A flag is not named if it could leave a number unconverted, or convert other text. Whoever
//! followed that advice would get a wrong answer with no message.

use std::fmt::{self, Display};

use bstr::ByteSlice;

use super::parse::Cause;
use super::{Codec, Comments, Radix};
use crate::lines::{Line, is_blank};

impl Codec {
    /// `cause`, and then any flags that would read `line`. They are looked for only if it is shown.
    pub(super) fn with_advice(&self, cause: Cause, line: Line) -> impl Display {
        fmt::from_fn(move |f| {
            write!(f, "{cause}")?;
            let text = line.text();
            // `--comments=never` would convert any words inside a `/* */` comment.
            let has_c_comment = text.contains_str("/*");
            match cause {
                Cause::CommentOrRow | Cause::AddressOrField(_) if has_c_comment => return Ok(()),
                Cause::CommentOrRow => return write!(f, ", and --comments=never converts it"),
                Cause::AddressOrField(_) => return write!(f, ", and --comments=never counts it"),
                // Another delimiter could find words inside the comment too.
                Cause::BlockComment => {}
                _ if let Some(better) = self.with_better_delimiter(text) => better.recommend(f)?,
                _ if self.fields.is_some() => f.write_str(self.other_advice(text))?,
                _ => {}
            }
            // A sample that is taken for a heading would be copied unconverted.
            match line.preamble.filter(|_| !self.has_number(line)) {
                None => Ok(()),
                Some(0) => write!(f, "; if it is a heading, use --header"),
                Some(copied) => write!(f, "; if it is a heading, use --header={}", copied + 1),
            }
        })
    }

    /// Names the flags that split a line as this codec does.
    fn recommend(&self, f: &mut fmt::Formatter) -> fmt::Result {
        const USE_FIELD: &str = "for words among other text, use --field";
        match (self.fields.is_some(), self.delimiter.map(u8::escape_ascii)) {
            (false, None) => write!(f, "; {USE_FIELD}"),
            (false, Some(it)) => write!(f, "; {USE_FIELD} and -d '{it}'"),
            (true, None) => write!(f, "; it is valid without -d"),
            (true, Some(it)) => write!(f, "; it is valid with -d '{it}'"),
        }
    }

    /// This codec with another delimiter, or with none, if `text` would then be valid.
    fn with_better_delimiter(&self, text: &[u8]) -> Option<Self> {
        // If the line has the chosen delimiter, another could only pick the wrong field.
        if self.delimiter.is_some_and(|chosen| text.contains(&chosen)) {
            return None;
        }
        // The comma comes last, since it is also in the numbers of files that use another.
        let delimiters = b";\t|,".iter().filter(|it| text.contains(it) && !self.is_comment(text));
        let trial = |delimiter| Self { delimiter, ignores_invalid: false, ..*self };
        delimiters.copied().map(Some).chain([None]).map(trial).find(|trial| {
            // If no fields are chosen yet, it is enough that some could be.
            let has_word = || trial.inspect(text, self.comments).is_ok_and(|it| it.words > 0);
            trial.accepts(text) || self.fields.is_none() && has_word()
        })
    }

    /// The advice for a row that no other delimiter would read.
    ///
    /// It is never `--comments=always`. Whoever chose `never` may have rows that start with `#`, and
    /// `always` would copy those.
    fn other_advice(&self, text: &[u8]) -> &'static str {
        let as_text = self.comments(Comments::Never).ignore_invalid(false);
        // With an open range, `--invalid=ignore` would convert any text that looks like a word. And a
        // chosen field with a digit may be a damaged sample.
        let may_ignore = !self.chosen_fields().has_open_range() && !self.has_chosen_digit(text);
        // Around a line like `RADIX = HEX;` there are other settings, whose values it would convert.
        let is_assignment = text.contains(&b'=') && matches!(text.trim_ascii(), [.., b';' | b'{']);
        if !text.contains_str("/*") && as_text.accepts(text) {
            "; it is valid with --comments=never"
        } else if may_ignore && !is_assignment && self.ignore_invalid(true).accepts(text) {
            "; --invalid=ignore leaves such text as it is"
        } else {
            ""
        }
    }

    /// Whether `text` is a comment or a valid row.
    fn accepts(&self, text: &[u8]) -> bool {
        self.is_comment(text)
            || self.inspect(text, self.comments).is_ok_and(|it| it.first_bad.is_none())
    }

    /// Whether a chosen field of `text` has a decimal digit. A `//` counts as text here, since it may
    /// be part of the damage.
    fn has_chosen_digit(&self, text: &[u8]) -> bool {
        let mut has_digit = false;
        let split = self.for_each_word(text, self.comments, |_, place| {
            has_digit |= text[place].iter().any(u8::is_ascii_digit);
        });
        has_digit || split.is_err()
    }

    /// Whether any part of `line` starts with a digit, after any sign, quote or bracket. In `hex`, a
    /// part like `ff` is a number too.
    fn has_number(&self, line: Line) -> bool {
        let ends_part =
            |&it: &u8| is_blank(it) || b",;|=".contains(&it) || Some(it) == self.delimiter;
        let first = |part: &[u8]| part.iter().copied().find(|it| !it.is_ascii_punctuation());
        let is_word = |part: &[u8]| {
            self.from == Radix::Hexadecimal
                && !part.is_empty()
                && part.iter().all(u8::is_ascii_hexdigit)
        };
        line.clean
            .split(ends_part)
            .any(|it| is_word(it) || first(it).is_some_and(|it| it.is_ascii_digit()))
    }
}
