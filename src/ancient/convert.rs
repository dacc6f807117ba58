//! The job on the stream engine.

use fearless_simd::{Simd, dispatch};

use super::gray::Stretch;
use super::{Cause, Listener, Parser, System, fast};
use crate::stream::{Chunk, Converter, Output, Place};

/// Writes `a 111` if `COMPACT`, and `a 1 1 1` if not.
pub(crate) struct Ancient<const COMPACT: bool>;

pub(crate) struct Survey {
    /// Whether each line inside the chunk is a case, so that none is blank or a count.
    only_cases: bool,
    /// The length of the tail up to and with its first digit.
    tail_lead: usize,
    /// The rest of the tail, which in a giant number is nearly the whole chunk.
    tail_stretch: Option<Stretch>,
}

impl<const COMPACT: bool> Converter for Ancient<COMPACT> {
    type State = Parser;
    type Survey = Survey;

    fn survey(&self, chunk: &Chunk) -> Survey {
        let (_, tail) = chunk.tail();
        let tail_lead = memchr::memchr2(b'0', b'1', tail).map_or(tail.len(), |at| at + 1);
        let tail_stretch =
            dispatch!(chunk.vectors.0, simd => Stretch::of(simd, &tail[tail_lead..]));
        Survey { only_cases: chunk.lines_start_from(b'A'), tail_lead, tail_stretch }
    }

    fn advance(&self, parser: &mut Parser, chunk: &Chunk, survey: Survey) {
        let lines = chunk.line_count();
        let unknown = if survey.only_cases { lines.min(1) } else { lines };
        for (number, line) in chunk.lines(Place::default()).take(unknown) {
            for &byte in line {
                if parser.is_in_case() {
                    break;
                }
                parser.push(byte, number, &mut ());
            }
            parser.push(b'\n', number, &mut ());
        }
        parser.tally.add(lines - unknown);

        let (number, tail) = chunk.tail();
        let (lead, rest) = tail.split_at(survey.tail_lead);
        lead.iter().for_each(|&byte| parser.push(byte, number, &mut ()));
        match (parser.conversion(), survey.tail_stretch) {
            (Some(conversion), Some(stretch)) => conversion.skip(stretch),
            _ => rest.iter().for_each(|&byte| parser.push(byte, number, &mut ())),
        }
    }

    fn convert(&self, parser: &mut Parser, chunk: &Chunk, output: &mut Output) {
        let mut writer = Writer::<COMPACT>(output);
        dispatch!(chunk.vectors.0, simd => writer.convert_chunk(simd, parser, chunk));
    }

    fn finish(&self, parser: &Parser, output: &mut Output) {
        if let Some((line, cause)) = parser.cut_off() {
            output.report(line, cause);
        }
    }
}

struct Writer<'a, const COMPACT: bool>(&'a mut Output);

impl<const COMPACT: bool> Writer<'_, COMPACT> {
    /// Gives short lines and runs of digits to the fast paths, and every other byte to the parser.
    #[inline(always)]
    fn convert_chunk<S: Simd>(&mut self, simd: S, parser: &mut Parser, chunk: &Chunk) {
        let (text, padded) = (chunk.text(), chunk.padded());
        let mut place = Place::default();
        loop {
            if let Some(conversion) = parser.conversion() {
                let rest = &padded[place.bytes..];
                place.bytes += fast::convert_digits::<S, COMPACT>(simd, conversion, rest, self.0);
            } else if parser.is_rejecting() {
                let rest = &text[place.bytes..];
                place.bytes += memchr::memchr(b'\n', rest).unwrap_or(rest.len());
            }
            let Some(&byte) = text.get(place.bytes) else { return };
            parser.push(byte, chunk.line_number(place), self);
            place.bytes += 1;
            if byte == b'\n' {
                place.lines += 1;
                let most = parser.tally.room();
                let short = fast::convert_short_lines::<COMPACT>(chunk, place.bytes, most, self.0);
                parser.tally.add(short.lines);
                place += short;
            }
        }
    }
}

impl<const COMPACT: bool> Listener for Writer<'_, COMPACT> {
    fn start(&mut self, system: System) {
        self.0.write(&[system.letter(), b' '][..1 + usize::from(COMPACT)]);
    }

    fn digit(&mut self, digit: bool) {
        self.0.write(&[b' ', b'0' + u8::from(digit)][usize::from(COMPACT)..]);
    }

    fn end(&mut self) {
        self.0.answer(b"\n");
    }

    fn reject(&mut self, line: u64, cause: Cause) {
        self.0.reject(line, cause);
    }

    fn report(&mut self, line: u64, cause: Cause) {
        self.0.report(line, cause);
    }
}
