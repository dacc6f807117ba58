//! The plain parser. It defines what is accepted, and explains each fault.
//!
//! A line can be of any length, so it takes one byte at a time and emits each digit.

use std::str::FromStr;

use super::count::{Miscount, TRY_GRAY, Tally};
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
    #[error("expected a letter, a or b, found '{0}'; {TRY_GRAY}")]
    BareWord(Quote),
    #[error("expected a binary digit, 0 or 1, found '{0}'")]
    Digit(Quote),
    #[error("expected binary digits after the letter, found the end of the line")]
    NoDigits,
    #[error(
        "expected a count alone on its line, or a letter before the digits, found '{0}'; {TRY_GRAY}"
    )]
    Count(Quote),
    #[error("expected a count below 2^64, or a letter before the digits; {TRY_GRAY}")]
    HugeCount,
    #[error("expected one number")]
    NotOne,
}

/// What a [`Parser`] finds.
pub(crate) enum Event {
    /// A case in this system starts.
    Start(System),
    /// Its next digit. There are no leading zeros, but for the one digit of zero itself.
    Digit(bool),
    /// The case is complete.
    End,
    /// The case on this line is malformed, whether or not it has started.
    Malformed(Cause),
    /// There is a fault between two cases.
    Miscount(Cause),
}

/// The parser's state between any two bytes.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Parser {
    phase: Phase,
    /// Whether the last byte was a CR, which only more of them or a line feed may follow.
    after_cr: bool,
    /// Bytes that do not fit the phase. They are the start of a no-break space or a byte order mark,
    /// or else what a fault will quote.
    unexpected: Quote,
    pub tally: Tally,
}

/// Where in its line the parser is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Phase {
    /// Before anything but blanks.
    Start,
    /// Among the digits of a count, with its value so far.
    Count(u64),
    /// In the blanks after a count.
    AfterCount(u64),
    /// Between a letter and its first digit.
    AfterLetter,
    /// Among leading zeros.
    Zeros,
    /// After the first 1.
    Digits,
    /// After a fault. The rest of the line is skipped.
    Rejected,
}

impl Parser {
    /// A parser at the start of the input. With `is_one_line`, a count is not checked.
    pub fn new(is_one_line: bool) -> Self {
        Self::after(Tally::Start { is_checked: !is_one_line })
    }

    /// A parser at the start of a line.
    pub(super) fn after(tally: Tally) -> Self {
        Self { phase: Phase::Start, after_cr: false, unexpected: Quote::default(), tally }
    }

    /// Takes the next byte, which is on the line with this number.
    #[inline]
    pub fn push(&mut self, byte: u8, line: u64, emit: &mut impl FnMut(Event)) {
        let has_unexpected = !self.unexpected.bytes().is_empty();
        // The end of the line shows that these bytes will not become a blank.
        if has_unexpected && matches!(byte, b'\r' | b'\n') {
            self.reject_unexpected(emit);
        }
        match byte {
            b'\n' => self.end_line(line, emit),
            _ if self.phase == Phase::Rejected => {}
            b'\r' => self.after_cr = true,
            _ if self.after_cr => self.reject(BadLine::LoneCr.into(), emit),
            _ => {
                if has_unexpected || !self.accept(byte, emit) {
                    self.push_unexpected(byte, emit);
                }
            }
        }
    }

    /// The fault if the input ends here, after a line feed.
    pub fn cut_off(&self) -> Option<(u64, Cause)> {
        self.tally.cut_off().map(|(line, miscount)| (line, miscount.into()))
    }

    /// Whether the line has been tallied, so that no more of it can change the tally.
    pub fn is_in_case(&self) -> bool {
        !matches!(self.phase, Phase::Start | Phase::Count(_) | Phase::AfterCount(_))
    }

    /// Whether a case has started, and has neither ended nor been rejected.
    pub fn has_open_case(&self) -> bool {
        self.is_in_case() && self.phase != Phase::Rejected
    }

    /// The phase, unless a CR or some unexpected bytes are still waiting for the next byte.
    pub(super) fn settled_phase(&self) -> Option<Phase> {
        (!self.after_cr && self.unexpected.bytes().is_empty()).then_some(self.phase)
    }

    /// Takes a byte that the phase expects. Returns `false`, and changes nothing, for any other.
    #[inline]
    fn accept(&mut self, byte: u8, emit: &mut impl FnMut(Event)) -> bool {
        self.phase = match (self.phase, byte) {
            (Phase::Count(count), _) if is_blank(byte) => Phase::AfterCount(count),
            (phase, _) if is_blank(byte) => phase,
            (Phase::Start, b'0'..=b'9') if self.tally.allows_count() => {
                Phase::Count((byte - b'0').into())
            }
            (Phase::Start, _) if let Some(system) = System::from_letter(byte) => {
                if let Err(miscount) = self.tally.start_case() {
                    emit(Event::Miscount(miscount.into()));
                }
                emit(Event::Start(system));
                Phase::AfterLetter
            }
            (Phase::Count(count), b'0'..=b'9') => {
                let Ok(count) = u64::try_from(10 * u128::from(count) + u128::from(byte - b'0'))
                else {
                    self.reject(Cause::HugeCount, emit);
                    return true;
                };
                Phase::Count(count)
            }
            (Phase::AfterLetter | Phase::Zeros, b'0') => Phase::Zeros,
            (Phase::AfterLetter | Phase::Zeros | Phase::Digits, b'0' | b'1') => {
                emit(Event::Digit(byte == b'1'));
                Phase::Digits
            }
            _ => return false,
        };
        true
    }

    /// Collects unexpected bytes until they make a blank, or enough for the fault to quote. Among
    /// digits that is one character, and otherwise as much of the line as a quote shows.
    #[cold]
    fn push_unexpected(&mut self, byte: u8, emit: &mut impl FnMut(Event)) {
        self.unexpected.push(byte);
        let unexpected = self.unexpected.bytes();
        let has_whole_char = unexpected[0].is_ascii() || unexpected.len() == char::MAX_LEN_UTF8;
        let is_leading_mark = unexpected == BYTE_ORDER_MARK && self.phase == Phase::Start;
        if unexpected == NO_BREAK_SPACE || is_leading_mark {
            self.unexpected.clear();
            self.accept(b' ', emit);
        } else if self.unexpected.is_cut() || has_whole_char && self.is_in_case() {
            self.reject_unexpected(emit);
        }
    }

    #[cold]
    fn reject_unexpected(&mut self, emit: &mut impl FnMut(Event)) {
        let unexpected = std::mem::take(&mut self.unexpected);
        let cause = match self.phase {
            Phase::Start if could_be_word(unexpected.bytes()) => Cause::BareWord(unexpected),
            Phase::Start => Cause::Letter(unexpected),
            Phase::Count(_) | Phase::AfterCount(_) => Cause::Count(unexpected),
            _ => Cause::Digit(Quote::first_char(unexpected.bytes())),
        };
        self.reject(cause, emit);
    }

    #[cold]
    fn reject(&mut self, cause: Cause, emit: &mut impl FnMut(Event)) {
        if !self.is_in_case() {
            self.tally.add_doubtful();
        }
        self.phase = Phase::Rejected;
        self.after_cr = false;
        emit(Event::Malformed(cause));
    }

    fn end_line(&mut self, line: u64, emit: &mut impl FnMut(Event)) {
        self.after_cr = false;
        match std::mem::replace(&mut self.phase, Phase::Start) {
            Phase::Start | Phase::Rejected => {}
            Phase::Count(count) | Phase::AfterCount(count) => {
                if let Err(miscount) = self.tally.start_count(line, count) {
                    emit(Event::Miscount(miscount.into()));
                }
            }
            Phase::AfterLetter => emit(Event::Malformed(Cause::NoDigits)),
            Phase::Zeros => {
                emit(Event::Digit(false));
                emit(Event::End);
            }
            Phase::Digits => emit(Event::End),
        }
    }
}

/// Whether a line that has no letter looks like one word in some radix.
fn could_be_word(line: &[u8]) -> bool {
    line.iter().any(u8::is_ascii_digit) && !line.contains(&b' ')
        || line.iter().all(u8::is_ascii_hexdigit)
}

impl FromStr for Number {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let mut parser = Parser::after(Tally::Uncounted);
        let (mut systems, mut digits, mut fault) = (Vec::new(), Vec::new(), None);
        for byte in text.bytes().chain([b'\n']) {
            parser.push(byte, 1, &mut |event| match event {
                Event::Start(system) => systems.push(system),
                Event::Digit(digit) => digits.push(digit),
                Event::End => {}
                Event::Malformed(cause) | Event::Miscount(cause) => _ = fault.get_or_insert(cause),
            });
        }
        match (fault, &systems[..]) {
            (Some(cause), _) => Err(cause.into()),
            (None, &[system]) => Ok(Self::new(system, digits)),
            (None, _) => Err(Cause::NotOne.into()),
        }
    }
}
