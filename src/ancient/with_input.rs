//! The job with each case beside its answer. The case comes first, so a number is held whole.

use fearless_simd::{Simd, dispatch};

use super::convert::WholeLines;
use super::gray::{Conversion, Digits, Stretch};
use super::kernel::Style;
use super::number::Bits;
use super::{Bulk, Carry, Cause, Listener, Numbers, Parser, System, Tally, read_chunk};
use crate::simd::{BLOCK, Vectors};
use crate::stream::{Chunk, Output, Position, Text};

const MAX_DIGITS: usize = 1_000_000;

const TOO_LONG: &str = "a number of over 1,000,000 digits is too long to write beside its answer";

pub(crate) struct AncientWithInput {
    pub is_compact: bool,
}

impl Numbers for AncientWithInput {
    type Carry = Held;
    type Product = Output;

    fn read(&self, (parser, held): &mut (Parser, Held), chunk: &Chunk, output: &mut Output) {
        let lines = WholeLines::new(Style { is_compact: self.is_compact, with_input: true });
        read_chunk(parser, chunk, &mut Writer { held, lines, vectors: chunk.vectors, output });
    }
}

/// The case so far.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Held {
    /// Its system and its line.
    start: Option<(System, u64)>,
    digits: Bits,
    /// If so, it has been refused, and has no digits.
    is_too_long: bool,
}

impl Held {
    #[inline(always)]
    fn push(&mut self, digits: Digits) {
        self.is_too_long |= self.digits.len + digits.len > MAX_DIGITS;
        if self.is_too_long { self.digits.clear() } else { self.digits.push(digits) }
    }

    fn push_run(&mut self, text: Text) -> usize {
        let mut read = 0;
        dispatch!(text.vectors.0, simd => loop {
            let (digits, run) = Digits::among_blanks(simd, text, read);
            self.push(digits);
            read += run;
            if run < BLOCK {
                return read;
            }
        })
    }

    fn clear(&mut self) {
        (self.start, self.is_too_long) = (None, false);
        self.digits.clear();
    }
}

impl Listener for Held {
    fn start(&mut self, system: System, line: u64) {
        self.start = Some((system, line));
    }

    fn digit(&mut self, digit: bool) {
        self.push(digit.into());
    }

    fn reject(&mut self, _line: u64, _cause: Cause) {
        self.clear();
    }
}

impl Carry for Held {
    fn skip(&mut self, _stretch: Stretch, text: Text) {
        self.push_run(text);
    }
}

struct Writer<'a> {
    held: &'a mut Held,
    lines: WholeLines,
    vectors: Vectors,
    output: &'a mut Output,
}

impl Writer<'_> {
    /// Refuses the number as soon as it is too long, since it may never end.
    fn hold<T>(&mut self, push: impl FnOnce(&mut Held) -> T) -> T {
        let (was_too_long, result) = (self.held.is_too_long, push(self.held));
        if let Some((_, line)) = self.held.start.filter(|_| self.held.is_too_long && !was_too_long)
        {
            self.output.reject(line, TOO_LONG, true);
        }
        result
    }
}

impl Listener for Writer<'_> {
    fn start(&mut self, system: System, line: u64) {
        self.held.start(system, line);
    }

    fn digit(&mut self, digit: bool) {
        self.hold(|held| held.digit(digit));
    }

    fn end(&mut self) {
        let Self { held, lines, vectors, output } = self;
        if let Some((system, _)) = held.start.filter(|_| !held.is_too_long) {
            let mut conversion = Conversion::new(system);
            let answer = held.digits.words().map(|digits| conversion.push(digits));
            dispatch!(vectors.0, simd => {
                write::<_, true>(simd, system, held.digits.words(), output);
                output.write(b"\t");
                if lines.style.is_compact {
                    write::<_, true>(simd, system.other(), answer, output);
                } else {
                    write::<_, false>(simd, system.other(), answer, output);
                }
            });
            output.answer(b"\n");
        }
        held.clear();
    }

    fn reject(&mut self, line: u64, cause: Cause) {
        if !self.held.is_too_long {
            self.output.reject(line, cause, true);
        }
        self.held.clear();
    }

    fn report(&mut self, line: u64, cause: Cause) {
        self.output.report(line, cause);
    }
}

impl Bulk for Writer<'_> {
    fn take_lines(&mut self, chunk: &Chunk, place: &mut Position, tally: &mut Tally) {
        self.lines.take(chunk, place, tally, self.output);
    }

    fn take_digits(&mut self, text: Text) -> usize {
        self.hold(|held| held.push_run(text))
    }
}

#[inline(always)]
fn write<S: Simd, const COMPACT: bool>(
    simd: S,
    system: System,
    words: impl Iterator<Item = Digits>,
    output: &mut Output,
) {
    output.write(&[system.letter(), b' '][..1 + usize::from(COMPACT)]);
    for digits in words {
        let len = digits.spell::<S, COMPACT>(simd, output.room_array());
        output.commit(len);
    }
}
