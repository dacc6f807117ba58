//! The plain parser. It defines what is accepted, and explains each fault.
//!
//! A line can be of any length, so it takes one byte at a time and emits each digit.
//! A [`Tally`] holds the cases to the count that came before them.

use std::str::FromStr;

use super::{Number, System};
use crate::lines::{BYTE_ORDER_MARK, BadLine, Layout, NO_BREAK_SPACE, Options, Quote, is_blank};
use crate::stream::Fault;

/// Why some text is not a number.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(transparent)]
pub struct ParseError(#[from] Cause);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Cause {
    #[error(transparent)]
    Line(#[from] BadLine),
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
    #[error("expected a letter, a or b, found digits; {MAY_BE_WRAPPED}")]
    OnlyDigits,
    #[error("expected one number")]
    NotOne,
    #[error("the count on line {} is {}, but this is case {}", .0.line, .0.promised, .0.promised + 1)]
    OverCount(Count),
    #[error("the count on line {} is {}, but this new count comes after {}", .0.line, .0.promised, too_few(*.1, .0.may_be_wrapped))]
    Interrupted(Count, u64),
    #[error("the count is {}, but the input ends after {}", .0.promised, too_few(*.1, .0.may_be_wrapped))]
    CutOff(Count, u64),
}

/// What a [`Parser`] finds.
pub(crate) enum Event {
    /// A case in this system starts.
    Start(System),
    /// The next digit of the case. There are no leading zeros, but for the one digit of zero itself.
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
    /// A parser at the start of the input.
    pub fn new(options: Options) -> Self {
        let start = Tally::Start { is_checked: options.layout == Layout::TwoLines };
        Self::after(if options.every_line { Tally::NO_COUNT } else { start })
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

    /// The fault if the input ends here, after a line feed, and the line of the count that it breaks.
    pub fn cut_off(&self) -> Option<(u64, Cause)> {
        self.tally.unmet().map(|(count, cases)| (count.line, Cause::CutOff(count, cases)))
    }

    /// Whether the line has been tallied, so that no more of it can change the tally.
    pub fn is_in_case(&self) -> bool {
        !matches!(self.phase, Phase::Start | Phase::Count(_) | Phase::AfterCount(_))
    }

    /// Whether the line has had nothing but white space so far.
    pub(super) fn is_line_blank(&self) -> bool {
        self.phase == Phase::Start && self.unexpected.bytes().is_empty()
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
                if let Some(count) = self.tally.just_met() {
                    emit(Event::Miscount(Cause::OverCount(count)));
                }
                self.tally.add(1);
                emit(Event::Start(system));
                Phase::AfterLetter
            }
            (Phase::Count(count), b'0'..=b'9') => {
                let Ok(count) = u64::try_from(10 * u128::from(count) + u128::from(byte - b'0'))
                else {
                    let is_wrapped = self.may_be_wrapped(&[byte]);
                    let cause = if is_wrapped { Cause::OnlyDigits } else { Cause::HugeCount };
                    self.reject(cause, emit);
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
            _ if self.may_be_wrapped(unexpected.bytes()) => Cause::OnlyDigits,
            Phase::Start if could_be_word(unexpected.bytes()) => Cause::BareWord(unexpected),
            Phase::Start => Cause::Letter(unexpected),
            Phase::Count(_) | Phase::AfterCount(_) => Cause::Count(unexpected),
            _ => Cause::Digit(Quote::first_char(unexpected.bytes())),
        };
        self.reject(cause, emit);
    }

    /// Whether the line follows a case, and has only binary digits and blanks so far and in `more`. It
    /// may then be the rest of that case's number.
    fn may_be_wrapped(&self, more: &[u8]) -> bool {
        let is_binary_so_far = match self.phase {
            Phase::Count(count) | Phase::AfterCount(count) => has_binary_digits(count),
            phase => phase == Phase::Start,
        };
        let is_binary = more.iter().all(|&byte| byte | 1 == b'1' || is_blank(byte));
        self.tally.has_case() && is_binary_so_far && is_binary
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
        match self.phase {
            Phase::Start | Phase::Rejected => {}
            // No missing case would show that these zeros are really the last digits of a number.
            Phase::Count(0) | Phase::AfterCount(0) if self.tally.has_case() => {
                self.reject(Cause::OnlyDigits, emit);
            }
            Phase::Count(promised) | Phase::AfterCount(promised) => {
                let may_be_wrapped = self.may_be_wrapped(&[]);
                if let Some((mut count, cases)) = self.tally.unmet() {
                    // The fault may lie with either count.
                    count.may_be_wrapped |= may_be_wrapped;
                    emit(Event::Miscount(Cause::Interrupted(count, cases)));
                }
                self.tally.start_count(Count { line, promised, may_be_wrapped });
            }
            Phase::AfterLetter => emit(Event::Malformed(Cause::NoDigits)),
            Phase::Zeros => {
                emit(Event::Digit(false));
                emit(Event::End);
            }
            Phase::Digits => emit(Event::End),
        }
        self.phase = Phase::Start;
    }
}

/// Whether `count` is written with only zeros and ones.
fn has_binary_digits(count: u64) -> bool {
    itoa::Buffer::new().format(count).bytes().all(|digit| digit <= b'1')
}

/// Whether a line that has no letter looks like one word in some radix.
fn could_be_word(line: &[u8]) -> bool {
    line.iter().any(u8::is_ascii_digit) && !line.contains(&b' ')
        || line.iter().all(u8::is_ascii_hexdigit)
}

impl FromStr for Number {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let mut parser = Parser::after(Tally::NO_COUNT);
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

/// The end of a message about what may be a word of Gray code with no letter.
const TRY_GRAY: &str = "for bare words with no letter, use 'tristream gray'";

/// The end of a message about a line of binary digits that follows a case.
const MAY_BE_WRAPPED: &str =
    "the number before may be wrapped over several lines, and its answer is then wrong";

/// What the lines so far allow next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Tally {
    /// There has been no case yet, so a count may come. Unless it `is_checked`, it is skipped.
    Start { is_checked: bool },
    /// There has been no case yet, and no count may come. If the only line so far was a count of zeros
    /// and ones, and was skipped, this has its number.
    BeforeCases { skipped_word: Option<u64> },
    /// There have been cases, and they have no count. A line of digits is then more likely a case that lost its letter.
    Uncounted,
    /// There have been so many `cases` since the count, and so many `doubtful` lines, which have no
    /// letter. Those are faults of their own, and may or may not be meant as cases. So they help to
    /// reach the count, but never exceed it.
    Counted { count: Count, cases: u64, doubtful: u64 },
}

/// A count, and the line that it is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Count {
    line: u64,
    promised: u64,
    /// Whether it could also be the last digits of the case before it.
    may_be_wrapped: bool,
}

fn too_few(cases: u64, may_be_wrapped: bool) -> String {
    let plural = if cases == 1 { "" } else { "s" };
    match cases {
        _ if may_be_wrapped => format!("{cases} case{plural}; {MAY_BE_WRAPPED}"),
        0 => format!("0 cases; {TRY_GRAY}"),
        _ => format!("{cases} case{plural}"),
    }
}

impl Tally {
    /// The start of an input that may have no count.
    const NO_COUNT: Self = Self::BeforeCases { skipped_word: None };

    /// Whether there has been a case since the last count, or since the start.
    fn has_case(self) -> bool {
        matches!(self, Self::Uncounted | Self::Counted { cases: 1.., .. })
    }

    /// How many more cases can start without a fault to report.
    pub fn room(self) -> usize {
        let Self::Counted { count, cases, .. } = self else { return usize::MAX };
        // Only the first case past the count is a fault, so after it there is no limit.
        let room = count.promised.checked_sub(cases).and_then(|room| room.try_into().ok());
        room.unwrap_or(usize::MAX)
    }

    /// Whether a line of digits would be a count.
    fn allows_count(self) -> bool {
        matches!(self, Self::Start { .. } | Self::Counted { .. })
    }

    /// Whether there has been neither a case nor a count that is checked.
    pub(super) fn is_undecided(self) -> bool {
        matches!(self, Self::Start { .. } | Self::BeforeCases { .. })
    }

    /// Counts cases, whether or not they fit.
    pub fn add(&mut self, more: usize) {
        match self {
            Self::Counted { cases, .. } => *cases += more as u64,
            _ if more > 0 => *self = Self::Uncounted,
            _ => {}
        }
    }

    /// Counts a malformed line that has no letter.
    fn add_doubtful(&mut self) {
        match self {
            Self::Counted { doubtful, .. } => *doubtful += 1,
            Self::Start { is_checked: false } | Self::BeforeCases { .. } => *self = Self::NO_COUNT,
            _ => {}
        }
    }

    /// Takes a count in place of any before it.
    fn start_count(&mut self, count: Count) {
        let skipped_word = has_binary_digits(count.promised).then_some(count.line);
        *self = match self {
            Self::Start { is_checked: false } => Self::BeforeCases { skipped_word },
            _ => Self::Counted { count, cases: 0, doubtful: 0 },
        };
    }

    /// What to tell the user if the input ends here, though it is no fault.
    pub(super) fn warning(self) -> Option<Fault> {
        let Self::BeforeCases { skipped_word: Some(line) } = self else { return None };
        let cause = format!("this was taken for a count, and no case follows; {TRY_GRAY}");
        Some(Fault::new(line, cause))
    }

    /// The count, if the next case would be the first too many. Only that one is a fault.
    fn just_met(self) -> Option<Count> {
        let Self::Counted { count, cases, .. } = self else { return None };
        (cases == count.promised).then_some(count)
    }

    /// The count that has not been reached, and how many cases there are.
    fn unmet(self) -> Option<(Count, u64)> {
        let Self::Counted { count, cases, doubtful } = self else { return None };
        (cases + doubtful < count.promised).then_some((count, cases + doubtful))
    }
}
