//! The plain parser. It defines what is accepted, and words the errors.

use std::str::FromStr;

use super::keys::BUTTON_LETTERS;
use super::{Buttons, Key, Target};
use crate::stream::text::{BadLine, Grammar, Parsed, Quote, decimal, is_blank, trim};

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
}

impl FromStr for Key {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        Ok(key(trim(text.as_bytes()))?)
    }
}

impl FromStr for Buttons {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        Ok(buttons(text.as_bytes())?)
    }
}

impl FromStr for Target {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        Ok(target(trim(text.as_bytes()))?)
    }
}

pub(crate) fn key(name: &[u8]) -> Result<Key, Cause> {
    Key::named(name).ok_or_else(|| Cause::Key(Quote::new(name)))
}

fn buttons(text: &[u8]) -> Result<Buttons, Cause> {
    let button = |&letter: &u8| match memchr::memchr(letter.to_ascii_lowercase(), &BUTTON_LETTERS) {
        Some(index) => Ok(Key::ALL[index]),
        None => Err(Cause::Button(Quote::new(&[letter]), Quote::new(text))),
    };
    text.iter().filter(|&&byte| !is_blank(byte)).map(button).collect()
}

fn target(text: &[u8]) -> Result<Target, Cause> {
    let target = decimal(text).and_then(|value| Target::new(value.try_into().ok()?));
    target.ok_or_else(|| Cause::Target(Quote::new(text)))
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Case {
    pub buttons: Buttons,
    pub target: Target,
}

/// Which line of a case comes next. Only counting lines can tell, since `12` could be either.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Parser {
    #[default]
    Buttons,
    /// The second, after buttons on the line with this number.
    Target(Buttons, u64),
    /// The second, of a case that has already been rejected.
    Rejected,
}

impl Grammar for Parser {
    type Case = Case;
    type Error = Cause;

    fn read(&mut self, number: u64, line: Result<&[u8], BadLine>) -> Option<Parsed<Self>> {
        let line = line.map_err(Cause::from);
        let parsed = match std::mem::take(self) {
            Self::Buttons => match line.and_then(buttons) {
                Ok(buttons) => {
                    *self = Self::Target(buttons, number);
                    return None;
                }
                Err(cause) => {
                    *self = Self::Rejected;
                    Err(cause)
                }
            },
            Self::Target(buttons, _) => {
                line.and_then(target).map(|target| Case { buttons, target })
            }
            Self::Rejected => return None,
        };
        Some(parsed.map_err(|cause| (number, cause)))
    }

    fn is_between_cases(&self) -> bool {
        matches!(self, Self::Buttons)
    }

    fn cut_off(&self) -> Option<(u64, Cause)> {
        let Self::Target(_, number) = *self else { return None };
        Some((number, Cause::CutOff))
    }
}
