//! The plain parsers of cases and of answers. They define what is accepted, and describe the faults.

use std::fmt;
use std::str::FromStr;

use bstr::ByteSlice;

use super::{Buttons, Key, Target};
use crate::lines::{
    BadLine, Gaps, LOWER_CASE_BIT, Layout, LetterCase, LineFormat, Quote, Spelling, TRY_LINES,
    decimal, is_blank, with_ascii_blanks,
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
    #[error("expected a target from 1 to 1000, found the buttons '{0}'; a line may be missing")]
    ButtonsForTarget(Quote),
    #[error("expected a target after these buttons, found the end of the input")]
    CutOff,
    #[error("expected a target from 1 to 1000, found '{0}'; {TRY_LINES}")]
    CaseForTarget(Quote),
    #[error("expected a target after these buttons, found the end of the input; {TRY_LINES}")]
    CaseForButtons,
    #[error("expected buttons, a blank and a target, found '{0}'")]
    NoBlank(Quote),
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

fn key(name: &[u8]) -> Result<Key, Cause> {
    Key::named(name).ok_or_else(|| Cause::Key(Quote::new(name)))
}

fn buttons(text: &[u8]) -> Result<Buttons, Cause> {
    let mut bits = 0;
    for (at, &letter) in text.iter().enumerate() {
        match Key::named(&[letter]) {
            Some(key) => bits |= 1 << key as u16,
            None if is_blank(letter) => {}
            None => return Err(Cause::Button(Quote::first_char(&text[at..]), Quote::new(text))),
        }
    }
    Ok(Buttons::from_bits(bits))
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

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.buttons, self.target)
    }
}

/// Which line of a case comes next. A line such as `12` could be either, so only its turn tells.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Parser {
    /// The first.
    #[default]
    Buttons,
    /// The second, after buttons on this line. Blanks may stand among buttons, so that line can
    /// also have been meant as a whole case.
    Target { buttons: Buttons, line: u64, could_be_case: bool },
    /// The second, of a case that has already been rejected.
    Rejected,
}

impl LineFormat for Parser {
    type Case = Case;
    type Error = Cause;

    const TAKES_TURNS: bool = true;

    fn spelling(layout: Layout) -> Spelling {
        let gaps = match layout {
            Layout::OneLine => Gaps::BeforeDigits,
            Layout::TwoLines => Gaps::BetweenTokensOfSecondLines,
        };
        Spelling { letters: LetterCase::Lower, gaps, drop_zeros_after: None }
    }

    fn parse(line: &[u8]) -> Result<Case, Cause> {
        let blank = line.rfind_byteset(b" \t").ok_or_else(|| Cause::NoBlank(Quote::new(line)))?;
        Ok(Case { buttons: buttons(&line[..blank])?, target: target(&line[blank + 1..])? })
    }

    fn starts_case(line: &[u8]) -> bool {
        let mut pairs = [&b'\n'].into_iter().chain(line).zip(line);
        pairs.any(|(&previous, &byte)| Self::may_start_case(previous, byte))
            && buttons(line).is_ok()
    }

    /// Not even a mistaken target such as `-5` has `*`, `n` or `s`, or a sign that does not come first.
    #[inline(always)]
    fn may_start_case(previous: u8, byte: u8) -> bool {
        let is_sign = (byte == b'+') | (byte == b'-');
        let is_letter = (byte | LOWER_CASE_BIT == b'n') | (byte | LOWER_CASE_BIT == b's');
        is_letter | (byte == b'*') | is_sign & (previous != b'\n')
    }

    fn starts_valid_case(line: &[u8]) -> bool {
        target(line).is_err()
    }

    #[inline]
    fn read(&mut self, number: u64, line: Result<&[u8], Cause>) -> Option<Result<Case, Cause>> {
        let is_case =
            |line: &[u8]| line.iter().any(|&it| is_blank(it)) && Self::parse(line).is_ok();
        // This is the state after `line`, if that is the first of a case.
        let after_buttons = |line: &[u8]| {
            Ok(Self::Target { buttons: buttons(line)?, line: number, could_be_case: is_case(line) })
        };
        match (std::mem::take(self), line) {
            (Self::Buttons, line) => {
                let state = line.and_then(after_buttons);
                *self = *state.as_ref().unwrap_or(&Self::Rejected);
                state.err().map(Err)
            }
            (Self::Target { buttons, .. }, Ok(line)) if let Ok(target) = target(line) => {
                Some(Ok(Case { buttons, target }))
            }
            (before, line) => {
                if let Ok(line) = line
                    && Self::starts_case(line)
                {
                    *self = after_buttons(line).unwrap_or_default();
                }
                // A case that has been rejected is not reported again.
                (before != Self::Rejected).then_some(Err(match line {
                    Ok(line) if is_case(line) => Cause::CaseForTarget(Quote::new(line)),
                    Ok(line) if *self != Self::Buttons => Cause::ButtonsForTarget(Quote::new(line)),
                    Ok(line) => Cause::Target(Quote::new(line)),
                    Err(cause) => cause,
                }))
            }
        }
    }

    fn cut_off(&self) -> Option<(u64, Cause)> {
        let Self::Target { line, could_be_case, .. } = *self else { return None };
        Some((line, if could_be_case { Cause::CaseForButtons } else { Cause::CutOff }))
    }
}

/// A part of an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Token {
    /// A key to press.
    Key(Key),
    /// `impossible`, alone on its line.
    Impossible,
}

/// The tokens of an answer, up to its line feed. Keys may be in either case, and need no blanks
/// between them.
///
/// ```
/// use tristream::calc::{Key, Token, tokens};
///
/// let keys: Result<Vec<_>, _> = tokens("2s MS".bytes()).collect();
/// assert_eq!(keys?, [Key::Two, Key::Square, Key::Store].map(Token::Key));
/// assert!(tokens("impossible 1".bytes()).any(|token| token.is_err()));
/// # Ok::<(), tristream::calc::ParseError>(())
/// ```
pub fn tokens(
    line: impl IntoIterator<Item = u8>,
) -> impl Iterator<Item = Result<Token, ParseError>> {
    let mut tokenizer = Tokenizer::default();
    let bytes = line.into_iter().take_while(|&byte| byte != b'\n').chain([b'\n']);
    bytes.filter_map(move |byte| Some(tokenizer.push(byte)?.map_err(ParseError::from)))
}

/// Reads one line a byte at a time, so that it can be of any length. Each line needs a new tokenizer.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Tokenizer {
    /// The bytes since the last token, which are not a key so far.
    pending: Quote,
    last_token: Option<Token>,
}

impl Tokenizer {
    /// Takes the next byte, and returns any token that it completes. Results after an error mean nothing.
    ///
    /// `impossible` must be alone on its line. So it is held back until the line feed.
    #[inline]
    pub fn push(&mut self, byte: u8) -> Option<Result<Token, Cause>> {
        match self.scan_byte(byte) {
            Some(Ok(token)) => {
                let previous = self.last_token.replace(token);
                if previous.is_some_and(|previous| [previous, token].contains(&Token::Impossible)) {
                    return Some(Err(Cause::NotAlone));
                } else if token != Token::Impossible {
                    return Some(Ok(token));
                }
            }
            Some(Err(cause)) => return Some(Err(cause)),
            None => {}
        }
        (byte == b'\n' && self.last_token == Some(Token::Impossible))
            .then_some(Ok(Token::Impossible))
    }

    /// Keeps `byte`, or returns the token that it ends. A key ends with its last letter. Any other text
    /// ends at white space, or once it is longer than a message would show.
    #[inline]
    fn scan_byte(&mut self, byte: u8) -> Option<Result<Token, Cause>> {
        let is_space = byte.is_ascii_whitespace();
        let token = match self.pending.bytes() {
            [] if is_space => return None,
            [] if let Some(key) = Key::named(&[byte]) => Ok(Token::Key(key)),
            &[first] if let Some(key) = Key::named(&[first, byte]) => Ok(Token::Key(key)),
            _ if !is_space && !self.pending.is_cut() => {
                self.pending.push(byte);
                return None;
            }
            text if text.eq_ignore_ascii_case(b"impossible") => Ok(Token::Impossible),
            text => Err(Cause::Key(Quote::new(text))),
        };
        self.pending.clear();
        Some(token)
    }
}
