//! The plain parser. It defines what is accepted, and words the errors.
//!
//! A line can be of any length, so it takes one byte at a time and passes the digits on.

use std::str::FromStr;

use super::count::{Miscount, Tally};
use super::{Number, System};
use crate::lines::{BYTE_ORDER_MARK, BadLine, NO_BREAK_SPACE, Quote, is_blank};

/// Why some text is not a number.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(transparent)]
pub struct ParseError(#[from] Cause);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Cause {
    #[error(transparent)]
    Line(#[from] BadLine),
    #[error(transparent)]
    Miscount(#[from] Miscount),
    #[error("expected a letter, a or b, found '{0}'")]
    Letter(Quote),
    #[error("expected a binary digit, 0 or 1, found '{0}'")]
    Digit(Quote),
    #[error("expected binary digits after the letter, found the end of the line")]
    NoDigits,
    #[error("expected a count alone on its line, or a letter before the digits, found '{0}'")]
    Count(Quote),
    #[error("expected a count below 2^64, or a letter before the digits")]
    HugeCount,
    #[error("expected one number")]
    NotOne,
}

/// Hears the cases that a [`Parser`] finds. What it does not override, it ignores.
pub(crate) trait Listener {
    /// A case in this system starts on this line.
    fn start(&mut self, _system: System, _line: u64) {}
    /// Its next digit. There are no leading zeros, but for the one digit of zero itself.
    fn digit(&mut self, _digit: bool) {}
    fn end(&mut self) {}
    /// The case on this line is malformed, whether or not it has started.
    fn reject(&mut self, _line: u64, _cause: Cause) {}
    /// There is a fault between two cases.
    fn report(&mut self, _line: u64, _cause: Cause) {}
}

impl Listener for () {}

/// The parser's state between any two bytes.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Parser {
    phase: Phase,
    after_cr: bool,
    /// Bytes that do not fit the phase. They are a blank in the making, or else what a fault quotes.
    odd: Quote,
    pub tally: Tally,
}

/// Where in its line the parser is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Phase {
    Start,
    Count(u64),
    AfterCount(u64),
    AfterLetter,
    Zeros,
    /// After the first 1.
    Digits,
    Rejected,
}

impl Parser {
    pub fn new(is_one_line: bool) -> Self {
        Self::after(Tally::Start { is_checked: !is_one_line })
    }

    pub(super) fn after(tally: Tally) -> Self {
        Self { phase: Phase::Start, after_cr: false, odd: Quote::default(), tally }
    }

    /// Takes the next byte, which is on the line with this number.
    #[inline]
    pub fn push(&mut self, byte: u8, line: u64, listener: &mut impl Listener) {
        let has_odd = !self.odd.bytes().is_empty();
        if has_odd && matches!(byte, b'\r' | b'\n') {
            self.reject_odd(line, listener);
        }
        match byte {
            b'\n' => self.end_line(line, listener),
            _ if self.phase == Phase::Rejected => {}
            b'\r' => self.after_cr = true,
            _ if self.after_cr => self.reject(line, BadLine::LoneCr.into(), listener),
            _ if !has_odd && self.accept(byte, line, listener) => {}
            _ => self.push_odd(byte, line, listener),
        }
    }

    /// The fault if the input ends here, after a line feed.
    pub fn cut_off(&self) -> Option<(u64, Cause)> {
        self.tally.cut_off().map(|(line, miscount)| (line, miscount.into()))
    }

    /// Whether the line has been tallied, so that no more of it can change the batch.
    pub fn is_in_case(&self) -> bool {
        !matches!(self.phase, Phase::Start | Phase::Count(_) | Phase::AfterCount(_))
    }

    /// Whether a case has started, and has neither ended nor been rejected.
    pub fn has_open_case(&self) -> bool {
        self.is_in_case() && self.phase != Phase::Rejected
    }

    /// The phase, unless the next byte is also bound by the last.
    pub(super) fn settled_phase(&self) -> Option<Phase> {
        (!self.after_cr && self.odd.bytes().is_empty()).then_some(self.phase)
    }

    /// Returns whether the byte fits.
    #[inline]
    fn accept(&mut self, byte: u8, line: u64, listener: &mut impl Listener) -> bool {
        self.phase = match (self.phase, byte) {
            (Phase::Count(count), _) if is_blank(byte) => Phase::AfterCount(count),
            (phase, _) if is_blank(byte) => phase,
            (Phase::Start, b'0'..=b'9') if self.tally != Tally::Uncounted => {
                Phase::Count((byte - b'0').into())
            }
            (Phase::Start, _) if let Some(system) = System::from_letter(byte) => {
                if let Err(miscount) = self.tally.start_case() {
                    listener.report(line, miscount.into());
                }
                listener.start(system, line);
                Phase::AfterLetter
            }
            (Phase::Count(count), b'0'..=b'9') => {
                match count.checked_mul(10).and_then(|tens| tens.checked_add((byte - b'0').into()))
                {
                    Some(count) => Phase::Count(count),
                    None => {
                        self.reject(line, Cause::HugeCount, listener);
                        Phase::Rejected
                    }
                }
            }
            (Phase::AfterLetter | Phase::Zeros, b'0') => Phase::Zeros,
            (Phase::AfterLetter | Phase::Zeros | Phase::Digits, b'0' | b'1') => {
                listener.digit(byte == b'1');
                Phase::Digits
            }
            _ => return false,
        };
        true
    }

    #[cold]
    fn push_odd(&mut self, byte: u8, line: u64, listener: &mut impl Listener) {
        self.odd.push(byte);
        let odd = self.odd.bytes();
        let has_whole_char = odd[0].is_ascii() || odd.len() == char::MAX_LEN_UTF8;
        if odd == NO_BREAK_SPACE || odd == BYTE_ORDER_MARK && self.phase == Phase::Start {
            self.odd.clear();
            self.accept(b' ', line, listener);
        } else if self.odd.is_cut() || has_whole_char && self.is_in_case() {
            self.reject_odd(line, listener);
        }
    }

    #[cold]
    fn reject_odd(&mut self, line: u64, listener: &mut impl Listener) {
        let odd = std::mem::take(&mut self.odd);
        let cause = match self.phase {
            Phase::Start => Cause::Letter(odd),
            Phase::Count(_) | Phase::AfterCount(_) => Cause::Count(odd),
            _ => Cause::Digit(Quote::first_char(odd.bytes())),
        };
        self.reject(line, cause, listener);
    }

    #[cold]
    fn reject(&mut self, line: u64, cause: Cause, listener: &mut impl Listener) {
        if !self.is_in_case() {
            self.tally.add_doubtful();
        }
        (self.phase, self.after_cr) = (Phase::Rejected, false);
        listener.reject(line, cause);
    }

    fn end_line(&mut self, line: u64, listener: &mut impl Listener) {
        self.after_cr = false;
        match std::mem::replace(&mut self.phase, Phase::Start) {
            Phase::Start | Phase::Rejected => {}
            Phase::Count(count) | Phase::AfterCount(count) => {
                if let Err(miscount) = self.tally.start_batch(line, count) {
                    listener.report(line, miscount.into());
                }
            }
            Phase::AfterLetter => listener.reject(line, Cause::NoDigits),
            Phase::Zeros => {
                listener.digit(false);
                listener.end();
            }
            Phase::Digits => listener.end(),
        }
    }
}

impl FromStr for Number {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        #[derive(Default)]
        struct Cases {
            systems: Vec<System>,
            digits: Vec<bool>,
            fault: Option<Cause>,
        }

        impl Listener for Cases {
            fn start(&mut self, system: System, _line: u64) {
                self.systems.push(system);
            }

            fn digit(&mut self, digit: bool) {
                self.digits.push(digit);
            }

            fn reject(&mut self, _line: u64, cause: Cause) {
                self.fault.get_or_insert(cause);
            }
        }

        let (mut parser, mut cases) = (Parser::after(Tally::Uncounted), Cases::default());
        text.bytes().chain([b'\n']).for_each(|byte| parser.push(byte, 1, &mut cases));
        match (cases.fault, &cases.systems[..]) {
            (Some(cause), _) => Err(cause.into()),
            (None, &[system]) => Ok(Self::new(system, cases.digits)),
            (None, _) => Err(Cause::NotOne.into()),
        }
    }
}
