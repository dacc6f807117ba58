//! Takes the plain parser through a chunk without giving it every byte.
//!
//! These are the engine's steps for numbers of any length. The job and the judge both use them.

use std::ops::RangeInclusive;

use fearless_simd::dispatch;

use super::parse::Phase;
use super::{Event, Parser, Tally};
use crate::lines::{count_non_blank_lines, is_blank};
use crate::stream::{Chunk, Position, Text};

/// What the line of a case starts with.
pub(crate) const LETTERS: RangeInclusive<u8> = b'a'..=b'b';

/// Receives the numbers of a chunk: in bulk where it can, and else from the parser.
pub(crate) trait NumberSink {
    /// Takes what the parser has found on the line with this number.
    fn take_event(&mut self, line: u64, event: Event);

    /// Takes the number of a blank line that [`take_lines`](Self::take_lines) has left.
    fn take_blank_line(&mut self, _line: u64) {}

    /// Takes as many whole lines from `position` on as it likes and `tally` has room for. It moves
    /// `position` past them, and adds their cases to `tally`.
    fn take_lines(&mut self, chunk: &Chunk, position: &mut Position, tally: &mut Tally);

    /// Takes the digits and blanks that `text` starts with, and returns their length.
    fn take_digits(&mut self, text: Text) -> usize;
}

/// What spares [`Parser::skip_chunk`] from reading a whole chunk.
pub(crate) struct Survey {
    /// How many cases lie between the head and the tail. `None` unless each line there is a case or blank.
    inner_cases: Option<usize>,
    /// The length of the tail through its first 1, or 0 if it has none. The letter and any leading
    /// zeros are in there.
    through_first_one: usize,
    /// Whether the rest of the tail has an odd number of ones, if it is only digits and blanks. In a
    /// giant number that rest is nearly all the chunk.
    rest_is_odd: Option<bool>,
}

impl Survey {
    pub fn of(chunk: &Chunk) -> Self {
        let inner_cases = if chunk.has_usual_initials {
            Some(chunk.line_count().saturating_sub(1))
        } else {
            count_non_blank_lines(chunk, LETTERS)
        };
        let (_, tail) = chunk.tail();
        let through_first_one = memchr::memchr(b'1', tail).map_or(0, |at| at + 1);
        let rest = &tail[through_first_one..];
        let rest_is_odd = dispatch!(chunk.vectors.0, _ => has_odd_ones(rest));
        Self { inner_cases, through_first_one, rest_is_odd }
    }
}

/// Whether `text` has an odd number of ones. `None` if it holds anything but digits and blanks.
///
/// The lowest bit of the XOR of all digits is the parity. XOR with `0` leaves nothing of a digit but its
/// value, so the OR of those values is above 1 if any byte is no digit. The compiler does both in vectors.
#[inline(always)]
fn has_odd_ones(text: &[u8]) -> Option<bool> {
    let combine = |(parity, union): (u8, u8), byte: &u8| (parity ^ byte, union | (byte ^ b'0'));
    // Most numbers have no blanks, and it is quicker not to look for any.
    let (mut parity, mut union) = text.iter().fold((0, 0), combine);
    if union > 1 {
        let blanks_as_zeros = text.iter().map(|&byte| if is_blank(byte) { b'0' } else { byte });
        (parity, union) = blanks_as_zeros.fold((0, 0), |both, byte| combine(both, &byte));
    }
    (union <= 1).then_some(parity & 1 == 1)
}

impl Parser {
    /// Gives whole lines and runs of digits straight to `sink`, and parses every other byte.
    pub fn read_chunk(&mut self, chunk: &Chunk, sink: &mut impl NumberSink) {
        let text = chunk.text();
        let mut position = Position::default();
        loop {
            let rest = &text[position.bytes..];
            // In these phases, a run of bytes leaves the parser as it is.
            position.bytes += match self.settled_phase() {
                Some(Phase::Digits) => sink.take_digits(chunk.text_from(position.bytes)),
                Some(Phase::Zeros) => rest.iter().take_while(|byte| b"0 ".contains(byte)).count(),
                Some(Phase::Rejected) => memchr::memchr(b'\n', rest).unwrap_or(rest.len()),
                _ => 0,
            };
            let Some(&byte) = text.get(position.bytes) else { return };
            let line = chunk.line_number(position);
            if byte == b'\n' && self.is_line_blank() && !chunk.is_added_line(line) {
                sink.take_blank_line(line);
            }
            self.push(byte, line, &mut |event| sink.take_event(line, event));
            position.bytes += 1;
            if byte == b'\n' {
                position.lines += 1;
                sink.take_lines(chunk, &mut position, &mut self.tally);
            }
        }
    }

    /// Ends in the same state as [`read_chunk`](Self::read_chunk), but reads as little as it can,
    /// because only one thread at a time can do this.
    ///
    /// Each part of the chunk is read only as far as later chunks depend on it:
    ///
    /// ```text
    /// 0110␊   a 101␊b 11␊   a 001   0110100
    /// head    inner lines   └──── tail ────┘
    /// ```
    ///
    /// | part | what later chunks need | how much is read |
    /// |---|---|---|
    /// | the head, which may have begun earlier | whether it is a case or a count | only until that is known |
    /// | the inner lines | how many cases they are | none, if the survey has counted them |
    /// | the tail through its first 1 | the letter, and that leading zeros are over | all, with its events emitted |
    /// | the rest of the tail | the parity of its ones, and its last digit | none, if it is a run of digits and blanks |
    ///
    /// A chunk with no line feed, as inside a giant number, is all tail.
    ///
    /// The function returns such a run, and whether that has an odd number of ones, in place of an event for each digit.
    pub fn skip_chunk<'a>(
        &mut self,
        chunk: &'a Chunk,
        survey: Survey,
        emit: &mut impl FnMut(Event),
    ) -> Option<(Text<'a>, bool)> {
        // The survey cannot count inner lines if any is irregular, such as a count. They are then read too.
        let ended = chunk.line_count();
        let lines_to_read = if survey.inner_cases.is_some() { ended.min(1) } else { ended };
        for (number, line) in chunk.lines(Position::default()).take(lines_to_read) {
            self.tally_line(number, line);
        }
        self.tally.add(survey.inner_cases.unwrap_or(0));

        // After the first 1 of the tail, the phase shows whether the rest can be skipped.
        let (number, tail) = chunk.tail();
        let (start, rest) = tail.split_at(survey.through_first_one);
        start.iter().for_each(|&byte| self.push(byte, number, emit));
        match (self.settled_phase(), survey.rest_is_odd) {
            (Some(Phase::Digits), Some(is_odd)) => {
                let run_start = chunk.text().len() - rest.len();
                return Some((chunk.text_from(run_start), is_odd));
            }
            // The tail has no 1, so it is only more leading zeros.
            (Some(Phase::Zeros), Some(_)) if start.is_empty() => {}
            // The rest of a malformed line means nothing.
            (Some(Phase::Rejected), _) => {}
            // Anything else, such as a CR or a stray byte, is for the parser to judge.
            _ => rest.iter().for_each(|&byte| self.push(byte, number, emit)),
        }
        None
    }

    /// The parser at the start of any later line, if the `first` chunk of the input shows that there
    /// is no count. Lines then know nothing of each other.
    pub fn resume(mut self, first: &Chunk) -> Option<Self> {
        let mut bytes = first.text().iter();
        while self.tally.is_undecided() {
            self.push(*bytes.next()?, 1, &mut drop);
        }
        (self.tally == Tally::Uncounted).then(|| Self::after(self.tally))
    }

    /// Reads only as much of a line that ends here as the tally needs, and its line feed.
    fn tally_line(&mut self, number: u64, line: &[u8]) {
        for &byte in line {
            if self.is_in_case() {
                return self.push(b'\n', number, &mut drop);
            }
            self.push(byte, number, &mut drop);
        }
    }
}
