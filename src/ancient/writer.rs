//! Writes the answers to the numbers of one chunk.

use fearless_simd::{Simd, dispatch};

use super::conversion::Conversion;
use super::kernel::{self, Style};
use super::number::Bits;
use super::open_number::{MAX_HELD, OpenNumber};
use super::{Event, NumberSink, System, Tally, long};
use crate::lines::{FastPath, Gaps, LetterCase, Spelling};
use crate::simd::{Digits, Vectors};
use crate::stream::{Chunk, Output, Position, Text};

const SPELLING: Spelling =
    Spelling { letters: LetterCase::Lower, gaps: Gaps::None, drop_zeros_after: None };

pub(super) struct Writer<'a> {
    style: Style,
    vectors: Vectors,
    fast_path: FastPath,
    open: &'a mut Option<OpenNumber>,
    /// The number of the line that the next digits are on.
    line: u64,
    output: &'a mut Output,
}

impl<'a> Writer<'a> {
    pub fn new(
        style: Style,
        chunk: &Chunk,
        open: &'a mut Option<OpenNumber>,
        output: &'a mut Output,
    ) -> Self {
        let line = chunk.line_number(Position::default());
        Self {
            style,
            vectors: chunk.vectors,
            fast_path: FastPath::new(SPELLING),
            open,
            line,
            output,
        }
    }

    fn write_digit(&mut self, digit: bool) {
        let Some(OpenNumber::Converting(conversion)) = self.open else {
            return self.hold(|number| number.hold(digit.into()));
        };
        let spaced = [b' ', b'0' + conversion.push(digit.into()).ones() as u8];
        self.output.write(if self.style.is_compact { &spaced[1..] } else { &spaced });
        self.output.plain_digits += 1;
    }

    /// Has `add` give more digits to a held number. The line may never end, so the number is
    /// rejected as soon as it is too long.
    fn hold<T>(&mut self, add: impl FnOnce(&mut OpenNumber) -> T) -> T {
        let number = self.open.as_mut().expect("digits come after a letter");
        let was_too_long = matches!(number, OpenNumber::TooLong);
        let result = add(number);
        if matches!(number, OpenNumber::TooLong) && !was_too_long {
            const { assert!(MAX_HELD == 1_000_000) };
            let cause = "a number of over 1,000,000 digits is too long to write beside its answer";
            self.output.reject(self.line, cause, true);
        }
        result
    }

    /// Writes a held number, a tab, and its answer.
    fn write_held(&mut self, system: System, digits: &Bits) {
        let mut conversion = Conversion::new(system);
        let answer = digits.words().map(|word| conversion.push(word));
        dispatch!(self.vectors.0, simd => {
            write_number(simd, system, digits.words(), true, self.output);
            self.output.write(b"\t");
            write_number(simd, system.other(), answer, self.style.is_compact, self.output);
        });
    }
}

impl NumberSink for Writer<'_> {
    fn take_event(&mut self, line: u64, event: Event) {
        self.line = line;
        match event {
            Event::Start(system) => {
                *self.open = Some(OpenNumber::new(system, self.style.with_input));
                if !self.style.with_input {
                    write_letter(system.other(), self.style.is_compact, self.output);
                }
            }
            Event::Digit(digit) => self.write_digit(digit),
            // A number that is too long already has `invalid` for its answer.
            Event::End | Event::Malformed(_) if *self.open == Some(OpenNumber::TooLong) => {
                *self.open = None;
            }
            Event::End => {
                if let Some(OpenNumber::Held(system, digits)) = self.open.take() {
                    self.write_held(system, &digits);
                }
                self.output.write(b"\n");
                self.output.count_plain_case();
            }
            Event::Malformed(cause) => {
                *self.open = None;
                self.output.reject(line, cause, self.style.with_input);
            }
            Event::Miscount(cause) => self.output.report(line, cause),
        }
    }

    fn take_lines(&mut self, chunk: &Chunk, position: &mut Position, tally: &mut Tally) {
        self.fast_path.take_lines(chunk, position, &mut |text| {
            let answered = kernel::answer(text, self.style, tally.room(), self.output);
            tally.add(answered.lines);
            self.output.cases += answered.lines as u64;
            answered
        });
    }

    fn take_digits(&mut self, text: Text) -> usize {
        match self.open {
            Some(OpenNumber::Converting(conversion)) if self.style.is_compact => {
                long::convert_digits::<true>(conversion, text, self.output)
            }
            Some(OpenNumber::Converting(conversion)) => {
                long::convert_digits::<false>(conversion, text, self.output)
            }
            _ => self.hold(|number| number.hold_run(text)),
        }
    }
}

/// In the spaced form, each digit brings the space before it.
fn write_letter(system: System, is_compact: bool, output: &mut Output) {
    let spaced = [system.letter(), b' '];
    output.write(if is_compact { &spaced } else { &spaced[..1] });
}

#[inline(always)]
fn write_number<S: Simd>(
    simd: S,
    system: System,
    words: impl Iterator<Item = Digits>,
    is_compact: bool,
    output: &mut Output,
) {
    write_letter(system, is_compact, output);
    for digits in words {
        let room = output.room_array();
        let len = if is_compact {
            digits.spell::<S, true>(simd, room)
        } else {
            digits.spell::<S, false>(simd, room)
        };
        output.commit(len);
    }
}
