//! Finds the flags that would read a refused line, by trying them on it.

use std::fmt::{self, Display};

use super::row::Findings;
use super::{Codec, Comments};
use crate::lines::Line;

impl Codec {
    /// `cause`, and then any flags that would read `line`. They are looked for only if it is shown.
    pub(super) fn with_advice(&self, cause: impl Display, line: Line) -> impl Display {
        fmt::from_fn(move |f| {
            write!(f, "{cause}")?;
            let text = line.text();
            let delimiter = self.better_delimiter(text);
            let advice = match (self.fields.is_some(), delimiter.map(|it| it.map(u8::escape_ascii)))
            {
                (false, Some(None)) => "; for words among other text, use --field",
                (false, Some(Some(it))) => {
                    &format!("; for words among other text, use --field and -d '{it}'")
                }
                (false, None) => "",
                (true, Some(None)) => "; it is valid without -d",
                (true, Some(Some(it))) => &format!("; it is valid with -d '{it}'"),
                (true, None) => self.other_advice(text),
            };
            f.write_str(advice)?;
            // A sample that is taken for a heading would be copied unconverted, with no message.
            let is_sample = self.has_number(text, delimiter.unwrap_or(self.delimiter));
            match line.preamble.filter(|_| !is_sample) {
                None => Ok(()),
                Some(0) => write!(f, "; if it is a heading, use --header"),
                Some(copied) => write!(f, "; if it is a heading, use --header={}", copied + 1),
            }
        })
    }

    /// Another delimiter, or none at all, with which `text` would be valid.
    fn better_delimiter(&self, text: &[u8]) -> Option<Option<u8>> {
        // If the line has the chosen delimiter, another could only pick the wrong field.
        if self.delimiter.is_some_and(|chosen| text.contains(&chosen)) {
            return None;
        }
        // The comma comes last, since it is also in the numbers of files that use another.
        let delimiters = b";\t|,".iter().copied().filter(|byte| text.contains(byte));
        delimiters.map(Some).chain([None]).find(|&delimiter| {
            let trial = Self { delimiter, ignores_invalid: false, ..*self };
            // If no fields are chosen yet, it is enough that some could be.
            let has_word = || trial.inspect(text).is_ok_and(|findings| findings.words > 0);
            trial.reads(text) || self.fields.is_none() && has_word()
        })
    }

    /// The advice for a row that no other delimiter would read.
    fn other_advice(&self, text: &[u8]) -> &'static str {
        if self.comments(Comments::Never).reads(text) {
            "; it is valid with --comments=never"
        } else if self.comments(Comments::Always).reads(text) {
            "; it is valid with --comments=always"
        } else if self.ignore_invalid(true).reads(text) {
            "; --invalid=ignore leaves such text as it is"
        } else {
            ""
        }
    }

    /// Whether `text` is a comment or a valid row.
    fn reads(&self, text: &[u8]) -> bool {
        self.is_comment(text) || matches!(self.inspect(text), Ok(Findings { first_bad: None, .. }))
    }

    /// Whether any field of `text` starts as a number does.
    fn has_number(&self, text: &[u8], delimiter: Option<u8>) -> bool {
        let trial = Self { fields: None, delimiter, comments: Comments::Never, ..*self };
        let mut has_number = false;
        // A line that cannot be split is judged by the fields before its fault.
        let _ = trial.for_each_word(text, |_, place| {
            let first = text[place].iter().find(|byte| !b"+-.\"".contains(byte));
            has_number |= first.is_some_and(u8::is_ascii_digit);
        });
        has_number
    }
}
