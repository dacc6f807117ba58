//! Finds the flags that would read a refused line, by trying them on it.

use std::fmt::{self, Display};

use super::row::Findings;
use super::{Codec, Comments};
use crate::lines::Line;

/// A way to split a line that is tried on a refused one.
#[derive(Clone, Copy)]
struct Split {
    /// `None` splits at blanks.
    delimiter: Option<u8>,
}

impl Codec {
    /// `cause`, and then any flags that would read `line`. They are looked for only if it is shown.
    pub(super) fn with_advice(&self, cause: impl Display, line: Line) -> impl Display {
        fmt::from_fn(move |f| {
            write!(f, "{cause}")?;
            let text = line.text();
            let split = self.better_split(text);
            let delimiter = split.map_or(self.delimiter, |split| split.delimiter);
            match (self.fields.is_some(), delimiter.map(u8::escape_ascii)) {
                (false, _) if split.is_none() => {}
                (true, _) if split.is_none() => f.write_str(self.other_advice(text))?,
                (false, None) => write!(f, "; for words among other text, use --field")?,
                (false, Some(it)) => {
                    write!(f, "; for words among other text, use --field and -d '{it}'")?
                }
                (true, None) => write!(f, "; it is valid without -d")?,
                (true, Some(it)) => write!(f, "; it is valid with -d '{it}'")?,
            }
            // A sample that is taken for a heading would be copied unconverted, with no message.
            match line.preamble.filter(|_| !self.may_have_number(text, delimiter)) {
                None => Ok(()),
                Some(0) => write!(f, "; if it is a heading, use --header"),
                Some(copied) => write!(f, "; if it is a heading, use --header={}", copied + 1),
            }
        })
    }

    /// Another way to split `text`, with which it would be valid.
    fn better_split(&self, text: &[u8]) -> Option<Split> {
        // If the line has the chosen delimiter, another could only pick the wrong field.
        if self.delimiter.is_some_and(|chosen| text.contains(&chosen)) {
            return None;
        }
        // The comma comes last, since it is also in the numbers of files that use another.
        let delimiters = b";\t|,".iter().filter(|it| text.contains(it) && !self.is_comment(text));
        let mut splits =
            delimiters.copied().map(Some).chain([None]).map(|delimiter| Split { delimiter });
        splits.find(|&Split { delimiter }| {
            let trial = Self { delimiter, ignores_invalid: false, ..*self };
            // If no fields are chosen yet, it is enough that some could be.
            let has_word = || trial.inspect(text).is_ok_and(|findings| findings.words > 0);
            trial.accepts(text) || self.fields.is_none() && has_word()
        })
    }

    /// The advice for a row that no other delimiter would read.
    fn other_advice(&self, text: &[u8]) -> &'static str {
        if self.comments(Comments::Never).accepts(text) {
            "; it is valid with --comments=never"
        } else if self.comments(Comments::Always).accepts(text) {
            "; it is valid with --comments=always"
        } else if self.ignore_invalid(true).accepts(text) {
            "; --invalid=ignore leaves such text as it is"
        } else {
            ""
        }
    }

    /// Whether `text` is a comment or a valid row.
    fn accepts(&self, text: &[u8]) -> bool {
        self.is_comment(text) || matches!(self.inspect(text), Ok(Findings { first_bad: None, .. }))
    }

    /// Whether any field of `text` starts as a number does, or may, since a quote is left open.
    fn may_have_number(&self, text: &[u8], delimiter: Option<u8>) -> bool {
        let trial = Self { fields: None, delimiter, comments: Comments::Never, ..*self };
        let mut has_number = false;
        let split = trial.for_each_word(text, |_, place| {
            let first = text[place].iter().find(|byte| !b"+-.\"".contains(byte));
            has_number |= first.is_some_and(u8::is_ascii_digit);
        });
        has_number || split.is_err()
    }
}
