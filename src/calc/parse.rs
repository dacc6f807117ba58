//! The plain parser. It defines what is accepted, and words the errors.

use std::fmt;
use std::str::FromStr;

use bstr::ByteSlice;

use super::{Buttons, Key, Target};
use crate::lines::{
    BadLine, Quote, TRY_LINES, TwoLineParser, decimal, is_blank, with_ascii_blanks,
};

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
    #[error("expected a target from 1 to 1000, found '{0}'; {TRY_LINES}")]
    CaseForTarget(Quote),
    #[error("expected a target after these buttons, found the end of the input; {TRY_LINES}")]
    CaseForButtons,
    #[error("expected buttons, a blank and a target, found '{0}'")]
    OneWord(Quote),
    #[error("'impossible' must be alone on its line")]
    NotAlone,
}

impl FromStr for Key {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        Ok(with_ascii_blanks(text.as_bytes(), key)?)
    }
}

impl FromStr for Buttons {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        Ok(with_ascii_blanks(text.as_bytes(), buttons)?)
    }
}

impl FromStr for Target {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        Ok(with_ascii_blanks(text.as_bytes(), target)?)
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

/// It prints in its standard one-line spelling.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Case {
    pub buttons: Buttons,
    pub target: Target,
}

impl Case {
    /// Parses a case that is on one line.
    pub fn parse(line: &[u8]) -> Result<Self, Cause> {
        let blank = line.rfind_byteset(b" \t").ok_or_else(|| Cause::OneWord(Quote::new(line)))?;
        Ok(Self { buttons: buttons(&line[..blank])?, target: target(&line[blank + 1..])? })
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.buttons, self.target)
    }
}

/// Which line of a case comes next. Only counting lines can tell, since `12` could be either.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Parser {
    /// The first.
    Buttons,
    /// The second, after buttons on this line. Blanks may stand among buttons, so that line can
    /// also have been meant as a whole case.
    Target { buttons: Buttons, line: u64, could_be_case: bool },
    /// The second, of a case that has already been rejected.
    Rejected,
}

impl TwoLineParser<Case, Cause> for Parser {
    const START: Option<Self> = Some(Self::Buttons);
    const RESYNCHRONIZES: bool = false;

    fn is_first_line(line: &[u8]) -> bool {
        target(line).is_err()
    }

    #[inline]
    fn read(&mut self, number: u64, line: Result<&[u8], Cause>) -> Option<Result<Case, Cause>> {
        let is_case =
            |line: &[u8]| line.iter().any(|&it| is_blank(it)) && Case::parse(line).is_ok();
        match std::mem::replace(self, Self::Buttons) {
            Self::Buttons => match line.and_then(|line| Ok((buttons(line)?, is_case(line)))) {
                Ok((buttons, could_be_case)) => {
                    *self = Self::Target { buttons, line: number, could_be_case };
                    None
                }
                Err(cause) => {
                    *self = Self::Rejected;
                    Some(Err(cause))
                }
            },
            Self::Target { buttons, .. } => Some(line.and_then(|line| match target(line) {
                Ok(target) => Ok(Case { buttons, target }),
                Err(_) if is_case(line) => Err(Cause::CaseForTarget(Quote::new(line))),
                Err(cause) => Err(cause),
            })),
            Self::Rejected => None,
        }
    }

    fn cut_off(&self) -> Option<(u64, Cause)> {
        let Self::Target { line, could_be_case, .. } = *self else { return None };
        Some((line, if could_be_case { Cause::CaseForButtons } else { Cause::CutOff }))
    }
}
