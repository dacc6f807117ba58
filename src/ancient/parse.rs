//! The plain parser. It defines what is accepted, and words the errors.
//!
//! A line can be of any length, so it takes one byte at a time and converts as it goes.

use std::str::FromStr;

use super::count::{Miscount, Tally};
use super::model::Conversion;
use super::{Number, System};
use crate::stream::text::{BadLine, Quote, is_blank};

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
    #[error("expected a space after the letter, found '{0}'")]
    Space(Quote),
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

/// Hears the answers that a [`Parser`] finds. What it does not override, it ignores.
pub(crate) trait Listener {
    /// An answer in this system starts.
    fn start(&mut self, _system: System) {}
    fn digit(&mut self, _digit: bool) {}
    fn end(&mut self) {}
    /// The case on this line is malformed, whether or not its answer has started.
    fn reject(&mut self, _line: u64, _cause: Cause) {}
    /// There is a fault between two cases.
    fn report(&mut self, _line: u64, _cause: Cause) {}
}

impl Listener for () {}

/// The parser's state between any two bytes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Parser {
    phase: Phase,
    after_cr: bool,
    pub(super) tally: Tally,
}

/// Where in its line the parser is.
#[derive(Clone, Copy, Debug, Default)]
enum Phase {
    #[default]
    Start,
    Count(u64),
    AfterCount(u64),
    AfterLetter(System),
    BeforeDigits(System),
    Digits(Conversion),
    Rejected,
}

impl Parser {
    /// Takes the next byte, which is on the line with this number.
    #[inline]
    pub fn push(&mut self, byte: u8, line: u64, listener: &mut impl Listener) {
        let after_cr = std::mem::replace(&mut self.after_cr, byte == b'\r');
        let next = match byte {
            b'\r' => return,
            b'\n' => return self.end_line(line, listener),
            _ if matches!(self.phase, Phase::Rejected) => return,
            _ if after_cr => Err(BadLine::LoneCr.into()),
            _ => self.next_phase(byte, line, listener),
        };
        self.phase = next.unwrap_or_else(|cause| {
            if !self.is_in_case() {
                self.start_case(line, listener);
            }
            listener.reject(line, cause);
            Phase::Rejected
        });
    }

    /// The fault if the input ends here, after a line feed.
    pub fn cut_off(&self) -> Option<(u64, Cause)> {
        self.tally.cut_off().map(|(line, miscount)| (line, miscount.into()))
    }

    /// Whether the line has been counted as a case, so that no more of it can change the batch.
    pub(super) fn is_in_case(&self) -> bool {
        !matches!(self.phase, Phase::Start | Phase::Count(_) | Phase::AfterCount(_))
    }

    pub(super) fn is_rejecting(&self) -> bool {
        matches!(self.phase, Phase::Rejected)
    }

    /// The conversion under way, if digits and blanks would simply carry it on.
    pub(super) fn conversion(&mut self) -> Option<&mut Conversion> {
        match &mut self.phase {
            Phase::Digits(conversion) if !self.after_cr => Some(conversion),
            _ => None,
        }
    }

    #[inline]
    fn next_phase(
        &mut self,
        byte: u8,
        line: u64,
        listener: &mut impl Listener,
    ) -> Result<Phase, Cause> {
        let found = || Quote::new(&[byte]);
        let mut convert = |mut conversion: Conversion| {
            if !matches!(byte, b'0' | b'1') {
                return Err(Cause::Digit(found()));
            }
            if let Some(digit) = conversion.push(byte == b'1') {
                listener.digit(digit);
            }
            Ok(Phase::Digits(conversion))
        };
        match self.phase {
            Phase::Count(count) if is_blank(byte) => Ok(Phase::AfterCount(count)),
            Phase::AfterLetter(from) if is_blank(byte) => Ok(Phase::BeforeDigits(from)),
            phase if is_blank(byte) => Ok(phase),
            Phase::Start if byte.is_ascii_digit() && self.tally.allows_count() => {
                Ok(Phase::Count((byte - b'0').into()))
            }
            Phase::Start => {
                let from = System::from_letter(byte).ok_or_else(|| Cause::Letter(found()))?;
                self.start_case(line, listener);
                listener.start(from.other());
                Ok(Phase::AfterLetter(from))
            }
            Phase::Count(count) if byte.is_ascii_digit() => {
                let longer =
                    count.checked_mul(10).and_then(|tens| tens.checked_add((byte - b'0').into()));
                longer.map(Phase::Count).ok_or(Cause::HugeCount)
            }
            Phase::Count(_) | Phase::AfterCount(_) => Err(Cause::Count(found())),
            Phase::AfterLetter(_) => Err(Cause::Space(found())),
            Phase::BeforeDigits(from) => convert(Conversion::new(from)),
            Phase::Digits(conversion) => convert(conversion),
            Phase::Rejected => Ok(Phase::Rejected),
        }
    }

    fn start_case(&mut self, line: u64, listener: &mut impl Listener) {
        if let Err(miscount) = self.tally.start_case() {
            listener.report(line, miscount.into());
        }
    }

    fn end_line(&mut self, line: u64, listener: &mut impl Listener) {
        match std::mem::take(&mut self.phase) {
            Phase::Start | Phase::Rejected => {}
            Phase::Count(count) | Phase::AfterCount(count) => {
                if let Err(miscount) = self.tally.start_batch(line, count) {
                    listener.report(line, miscount.into());
                }
            }
            Phase::AfterLetter(_) | Phase::BeforeDigits(_) => {
                listener.reject(line, Cause::NoDigits)
            }
            Phase::Digits(conversion) => {
                if !conversion.has_one {
                    listener.digit(false);
                }
                listener.end();
            }
        }
    }
}

impl FromStr for Number {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        #[derive(Default)]
        struct Answers {
            systems: Vec<System>,
            digits: Vec<bool>,
            fault: Option<Cause>,
        }

        impl Listener for Answers {
            fn start(&mut self, system: System) {
                self.systems.push(system);
            }

            fn digit(&mut self, digit: bool) {
                self.digits.push(digit);
            }

            fn reject(&mut self, _line: u64, cause: Cause) {
                self.fault.get_or_insert(cause);
            }
        }

        let (mut parser, mut answers) = (Parser::default(), Answers::default());
        // As if among uncounted cases, where a count is refused.
        parser.tally.add(1);
        text.bytes().chain([b'\n']).for_each(|byte| parser.push(byte, 1, &mut answers));
        match (answers.fault, &answers.systems[..]) {
            (Some(cause), _) => Err(cause.into()),
            // The parser has converted the number, so convert it back.
            (None, &[system]) => Ok(Self::new(system, answers.digits).convert()),
            (None, _) => Err(Cause::NotOne.into()),
        }
    }
}
