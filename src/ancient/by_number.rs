//! Puts numbers of any length on the engine.

use std::fmt::Debug;
use std::ops::RangeInclusive;

use fearless_simd::dispatch;

use super::gray::Stretch;
use super::parse::Phase;
use super::{Listener, Parser, Tally};
use crate::lines::count_filled_lines;
use crate::stream::{Chunk, Converter, Output, Position, Text};

const LETTERS: RangeInclusive<u8> = b'a'..=b'b';

/// What is made of numbers.
pub(crate) trait Numbers: Sync {
    type Carry: Carry;
    type Product: AsMut<Output> + Default + Send;

    /// Gives [`read_chunk`] its listener.
    fn read(&self, state: &mut (Parser, Self::Carry), chunk: &Chunk, product: &mut Self::Product);
}

/// What a chunk hands on of the number that it cuts. Between numbers it is the default.
pub(crate) trait Carry: Listener + Clone + Default + PartialEq + Debug + Send {
    /// Hears all of `text`, which is digits and blanks.
    fn skip(&mut self, _stretch: Stretch, _text: Text) {}
}

impl Carry for () {}

/// A listener that can take text without the parser.
pub(crate) trait Bulk: Listener {
    /// Takes any whole lines from `place` on that `tally` has room for, and adds them to both.
    fn take_lines(&mut self, chunk: &Chunk, place: &mut Position, tally: &mut Tally);

    /// Takes the digits and blanks that `text` starts with, and returns their length.
    fn take_digits(&mut self, text: Text) -> usize;
}

/// Gives whole lines and runs of digits to `listener`, and every other byte to the parser.
pub(crate) fn read_chunk(parser: &mut Parser, chunk: &Chunk, listener: &mut impl Bulk) {
    let (text, mut place) = (chunk.text(), Position::default());
    loop {
        let rest = &text[place.bytes..];
        place.bytes += match parser.settled_phase() {
            Some(Phase::Digits) => listener.take_digits(chunk.text_from(place.bytes)),
            Some(Phase::Zeros) => {
                rest.iter().take_while(|&&byte| matches!(byte, b'0' | b' ')).count()
            }
            Some(Phase::Rejected) => memchr::memchr(b'\n', rest).unwrap_or(rest.len()),
            _ => 0,
        };
        let Some(&byte) = text.get(place.bytes) else { return };
        parser.push(byte, chunk.line_number(place), listener);
        place.bytes += 1;
        if byte == b'\n' {
            place.lines += 1;
            listener.take_lines(chunk, &mut place, &mut parser.tally);
        }
    }
}

pub(crate) struct ByNumber<N> {
    pub is_one_line: bool,
    pub numbers: N,
}

pub(crate) struct Survey {
    /// How many cases lie wholly inside the chunk, if all its other such lines are blank.
    inner_cases: Option<usize>,
    /// The length of the tail up to and with its first 1.
    tail_lead: usize,
    /// The rest of the tail, which in a giant number is nearly the whole chunk.
    tail_stretch: Option<Stretch>,
}

impl<N: Numbers> Converter for ByNumber<N> {
    type State = (Parser, N::Carry);
    type Survey = Survey;
    type Product = N::Product;

    fn start(&self) -> Self::State {
        (Parser::new(self.is_one_line), N::Carry::default())
    }

    fn usual_initials(&self) -> Option<RangeInclusive<u8>> {
        Some(LETTERS)
    }

    fn survey(&self, chunk: &Chunk) -> Survey {
        let inner_cases = if chunk.has_usual_initials() {
            Some(chunk.line_count().saturating_sub(1))
        } else {
            count_filled_lines(chunk, LETTERS)
        };
        let (_, tail) = chunk.tail();
        let tail_lead = memchr::memchr(b'1', tail).map_or(0, |at| at + 1);
        let tail_stretch =
            dispatch!(chunk.vectors.0, simd => Stretch::of(simd, &tail[tail_lead..]));
        Survey { inner_cases, tail_lead, tail_stretch }
    }

    fn advance(&self, (parser, carry): &mut Self::State, chunk: &Chunk, survey: Survey) {
        let unknown = if survey.inner_cases.is_some() { 1 } else { usize::MAX };
        for (number, line) in chunk.lines(Position::default()).take(unknown) {
            tally_line(parser, number, line);
            *carry = N::Carry::default();
        }
        parser.tally.add(survey.inner_cases.unwrap_or(0));

        let (number, tail) = chunk.tail();
        let (lead, rest) = tail.split_at(survey.tail_lead);
        lead.iter().for_each(|&byte| parser.push(byte, number, carry));
        match (parser.settled_phase(), survey.tail_stretch) {
            (Some(Phase::Digits), Some(stretch)) => {
                carry.skip(stretch, chunk.text_from(chunk.text().len() - rest.len()));
            }
            (Some(Phase::Zeros), Some(_)) if lead.is_empty() => {}
            (Some(Phase::Rejected), _) => {}
            _ => rest.iter().for_each(|&byte| parser.push(byte, number, carry)),
        }
    }

    fn convert(&self, state: &mut Self::State, chunk: &Chunk, product: &mut N::Product) {
        self.numbers.read(state, chunk, product);
    }

    fn finish(&self, (parser, _): &Self::State, product: &mut N::Product) {
        if let Some((line, cause)) = parser.cut_off() {
            product.as_mut().report(line, cause);
        }
    }

    /// With no count to hold them to, lines know nothing of each other.
    fn resume(&self, first: &[u8], _before: &[u8]) -> Option<Self::State> {
        let (mut parser, carry) = self.start();
        let mut bytes = first.iter();
        while let Tally::Start { .. } = parser.tally {
            parser.push(*bytes.next()?, 1, &mut ());
        }
        (parser.tally == Tally::Uncounted).then(|| (Parser::after(parser.tally), carry))
    }
}

/// Reads only as much of a line as the count needs.
fn tally_line(parser: &mut Parser, number: u64, line: &[u8]) {
    let mut bytes = line.iter();
    while let Some(&byte) = bytes.next().filter(|_| !parser.is_in_case()) {
        parser.push(byte, number, &mut ());
    }
    parser.push(b'\n', number, &mut ());
}
