//! The plain parser. It defines what is accepted, and words the errors.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use super::{Buttons, Key, Target};
use crate::lines::{
    BadLine, Gaps, Grammar, Layout, Parsed, Quote, Shortcut, Spelling, count_filled_lines, decimal,
    is_blank, with_clean_line, with_plain_blanks,
};
use crate::stream::Chunk;

/// Why some text is not a key, a set of buttons or a target.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(transparent)]
pub struct ParseError(#[from] Cause);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Cause {
    #[error(transparent)]
    Line(#[from] BadLine),
    #[error("no button '{0}' in '{1}' (buttons are 0123456789+-*ns)")]
    Button(Quote, Quote),
    #[error("no key '{0}' (keys are 0 to 9, +, -, *, n, s, ms, mr and ac)")]
    Key(Quote),
    #[error("expected a target from 1 to 1000, found '{0}'")]
    Target(Quote),
    #[error("expected a target after these buttons, found the end of the input")]
    CutOff,
    #[error("expected buttons, a blank and a target, found '{0}'")]
    OneWord(Quote),
    #[error("'impossible' must be alone on its line")]
    NotAlone,
}

impl FromStr for Key {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        Ok(with_plain_blanks(text.as_bytes(), key)?)
    }
}

impl FromStr for Buttons {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        Ok(with_plain_blanks(text.as_bytes(), buttons)?)
    }
}

impl FromStr for Target {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        Ok(with_plain_blanks(text.as_bytes(), target)?)
    }
}

pub(crate) fn key(name: &[u8]) -> Result<Key, Cause> {
    Key::named(name).ok_or_else(|| Cause::Key(Quote::new(name)))
}

fn buttons(text: &[u8]) -> Result<Buttons, Cause> {
    let button = |at| {
        Key::named(&text[at..=at])
            .ok_or_else(|| Cause::Button(Quote::first_char(&text[at..]), Quote::new(text)))
    };
    (0..text.len()).filter(|&at| !is_blank(text[at])).map(button).collect()
}

fn target(text: &[u8]) -> Result<Target, Cause> {
    let target = decimal(text).and_then(|value| Target::new(value.try_into().ok()?));
    target.ok_or_else(|| Cause::Target(Quote::new(text)))
}

fn one_line_case(text: &[u8]) -> Result<Case, Cause> {
    let blank = text.iter().rposition(|&byte| is_blank(byte));
    let blank = blank.ok_or_else(|| Cause::OneWord(Quote::new(text)))?;
    Ok(Case { buttons: buttons(&text[..blank])?, target: target(&text[blank + 1..])? })
}

/// It prints in its standard one-line spelling.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Case {
    pub buttons: Buttons,
    pub target: Target,
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.buttons, self.target)
    }
}

/// Which line of a case comes next. Only counting lines can tell, since `12` could be either.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Parser {
    /// The only one.
    OneLine,
    Buttons,
    /// The second, after buttons on the line with this number.
    Target(Buttons, u64),
    /// The second, of a case that has already been rejected.
    Rejected,
}

impl Grammar for Parser {
    type Case = Case;
    type Error = Cause;

    /// No line that starts so is blank.
    const USUAL_INITIALS: Option<RangeInclusive<u8>> = Some(b'!'..=b'~');

    fn start(is_one_line: bool) -> Self {
        if is_one_line { Self::OneLine } else { Self::Buttons }
    }

    #[inline]
    fn read(&mut self, number: u64, line: Result<&[u8], BadLine>) -> Option<Parsed<Self>> {
        let line = line.map_err(Cause::from);
        let parsed;
        (*self, parsed) = match *self {
            Self::OneLine => (Self::OneLine, Some(line.and_then(one_line_case))),
            Self::Buttons => match line.and_then(buttons) {
                Ok(buttons) => (Self::Target(buttons, number), None),
                Err(cause) => (Self::Rejected, Some(Err(cause))),
            },
            Self::Target(buttons, _) => {
                (Self::Buttons, Some(line.and_then(target).map(|target| Case { buttons, target })))
            }
            Self::Rejected => (Self::Buttons, None),
        };
        Some(parsed?.map_err(|cause| (number, cause)))
    }

    fn cut_off(&self) -> Option<(u64, Cause)> {
        let Self::Target(_, number) = *self else { return None };
        Some((number, Cause::CutOff))
    }

    fn standard_form(self) -> (Layout, Spelling) {
        let (layout, gaps) = match self {
            Self::OneLine => (Layout::OneLine, Gaps::BeforeDigits),
            _ => (Layout::TwoLines, Gaps::InSecondLines),
        };
        (layout, Spelling { is_assembly: false, gaps })
    }

    fn shortcut(chunk: &Chunk) -> Shortcut {
        let is_filled = |line: &[u8]| with_clean_line(line, |line| line != Ok(&[]));
        let mut filled = chunk.inner_lines_backward().filter(|(_, line)| is_filled(line));
        let Some((last, _)) = filled.next() else { return Shortcut::None };
        let count = if chunk.has_usual_initials() {
            last.lines
        } else {
            count_filled_lines(chunk, u8::MIN..=u8::MAX).unwrap_or_else(|| 1 + filled.count())
        };
        Shortcut::Alternating { count, last }
    }

    /// Up to the first fault, a line that cannot be a target is buttons.
    fn starts_case(line: &[u8], keep_going: bool) -> bool {
        !keep_going && !line.is_empty() && target(line).is_err()
    }
}
