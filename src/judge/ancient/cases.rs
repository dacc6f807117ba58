//! Reduces the cases to symbols, without counts and leading zeros, and names a case when asked.

use std::ops::RangeInclusive;

use fearless_simd::{dispatch, prelude::*, u8x64};

use super::symbols::{Masks, Symbols, digits, letters, lowest_bits};
use crate::ancient::{Cause, Event, LETTERS, NumberSink, Parser, Survey, System, Tally};
use crate::judge::sides::Side;
use crate::lines::{Layout, Options, Quote, Spacing};
use crate::simd::{BLOCK, RunFinder, low_bits};
use crate::stream::{Chunk, Converter, Error, Position, Slot, Text};

pub(super) struct CaseReader {
    pub options: Options,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct CaseState {
    parser: Parser,
    /// The start of the case on a line that has not ended, for a message.
    line_so_far: Quote,
}

impl CaseState {
    fn note_tail(&mut self, chunk: &Chunk) {
        let before =
            if chunk.line_count() == 0 { self.line_so_far.clone() } else { Quote::default() };
        self.line_so_far = spell(before, chunk.tail().1);
    }
}

impl Converter for CaseReader {
    type State = CaseState;
    type Survey = Survey;
    type Product = Symbols;

    fn start(&self) -> CaseState {
        let parser = Parser::new(self.options.layout == Layout::OneLine);
        CaseState { parser, line_so_far: Quote::default() }
    }

    fn usual_initials(&self) -> Option<RangeInclusive<u8>> {
        Some(LETTERS)
    }

    fn survey(&self, chunk: &Chunk) -> Survey {
        Survey::of(chunk)
    }

    fn advance(&self, state: &mut CaseState, chunk: &Chunk, survey: Survey) {
        state.note_tail(chunk);
        state.parser.skip_chunk(chunk, survey, &mut drop);
    }

    fn convert(&self, state: &mut CaseState, chunk: &Chunk, symbols: &mut Symbols) {
        state.note_tail(chunk);
        let parser = &mut state.parser;
        symbols.clear(chunk);
        let mut sink =
            SymbolSink { symbols, has_letter: parser.has_open_case(), first_fault: None };
        parser.read_chunk(chunk, &mut sink);
        let stop = sink.first_fault.filter(|_| !self.options.keep_going);
        symbols.is_last_case_whole = !parser.is_in_case() || stop.is_some();
        symbols.len = stop.unwrap_or(symbols.len);
    }

    fn finish(&self, state: &CaseState, symbols: &mut Symbols) {
        if let Some((line, cause)) = state.parser.cut_off() {
            symbols.output.report(line, cause);
        }
    }
}

struct SymbolSink<'a> {
    symbols: &'a mut Symbols,
    /// Whether a case has started and not ended.
    has_letter: bool,
    /// How many symbols there were at the first fault.
    first_fault: Option<usize>,
}

impl SymbolSink<'_> {
    fn end_case(&mut self) {
        self.has_letter = false;
        self.symbols.output.count_plain_case();
    }

    fn report(&mut self, line: u64, cause: Cause) {
        self.first_fault.get_or_insert(self.symbols.len);
        self.symbols.output.report(line, cause);
    }
}

impl NumberSink for SymbolSink<'_> {
    fn take_event(&mut self, line: u64, event: Event) {
        let symbol = |is_letter: bool, bit: bool, is_fault: bool| Masks {
            letters: is_letter.into(),
            bits: bit.into(),
            faults: is_fault.into(),
        };
        match event {
            Event::Start(system) => {
                self.has_letter = true;
                self.symbols.push(symbol(true, system == System::Ancient, false), 1);
            }
            Event::Digit(digit) => self.symbols.push(symbol(false, digit, false), 1),
            Event::End => self.end_case(),
            Event::Malformed(cause) => {
                self.symbols.push(symbol(!self.has_letter, false, true), 1);
                self.report(line, cause);
                self.end_case();
            }
            Event::Miscount(cause) => self.report(line, cause),
        }
    }

    /// Takes lines that are blank, or a letter, a 1 and any digits, in any spacing.
    fn take_lines(&mut self, chunk: &Chunk, position: &mut Position, tally: &mut Tally) {
        const LOWER_CASE: u8 = b'a' - b'A';

        let text = chunk.text_from(position.bytes);
        let len = chunk.tail_start().bytes - position.bytes;
        let (symbols, most_cases) = (&mut *self.symbols, tally.room());
        // Blocks are pushed whole. These say how much of that is in lines that have ended well.
        let mut taken = Position::default();
        let mut taken_cases = 0;
        let mut taken_symbols = symbols.len;
        dispatch!(text.vectors.0, simd => {
            let (mut line_start, mut after_letter) = (RunFinder::at_start(), RunFinder::default());
            let mut cases = 0;
            for offset in (0..len).step_by(BLOCK) {
                let Spacing { bytes, line_feeds, blanks, irregular, .. } = Spacing::at(simd, text, offset);
                let (letters, digits, bits) = (letters(bytes | LOWER_CASE), digits(bytes), lowest_bits(bytes));
                let picked = !(blanks | line_feeds);
                let unknown = picked & !(letters | digits);
                let misplaced_letters = (line_start.after(line_feeds, blanks) & picked) ^ letters;
                let no_leading_one = after_letter.after(letters, blanks) & !blanks & !(digits & bits);
                let refused = irregular | unknown | misplaced_letters | no_leading_one;
                if cases + letters.count_ones() as usize > most_cases {
                    break;
                }
                let line_feeds = line_feeds & low_bits(refused.trailing_zeros() as usize);
                if line_feeds != 0 {
                    let end = BLOCK - line_feeds.leading_zeros() as usize;
                    let count = |bits: u64| (bits & low_bits(end)).count_ones() as usize;
                    taken = Position { bytes: offset + end, lines: taken.lines + count(line_feeds) };
                    taken_cases = cases + count(letters);
                    taken_symbols = symbols.len + count(picked);
                }
                symbols.push_block(simd, Masks { letters, bits, faults: 0 }, picked);
                cases += letters.count_ones() as usize;
                if refused != 0 {
                    break;
                }
            }
        });
        *position += taken;
        tally.add(taken_cases);
        symbols.output.cases += taken_cases as u64;
        symbols.truncate(taken_symbols);
    }

    fn take_digits(&mut self, text: Text) -> usize {
        let mut read = 0;
        dispatch!(text.vectors.0, simd => loop {
            let block = u8x64::from_slice(simd, &text.padded[read..][..BLOCK]);
            let (digits, blanks) = (digits(block), block.simd_eq(b' ').to_bitmask());
            let run = (digits | blanks).trailing_ones() as usize;
            let masks = Masks { letters: 0, bits: lowest_bits(block), faults: 0 };
            self.symbols.push_block(simd, masks, digits & low_bits(run));
            if run < BLOCK {
                return read + run;
            }
            read += BLOCK;
        })
    }
}

impl Side<'_, CaseReader> {
    /// Passes the letter of the next case, and returns its system. A case with no letter has none.
    pub(super) fn take_letter(&mut self) -> Option<System> {
        let letter = self.rest().first();
        self.index += 1;
        let system = if letter.low_bit() { System::Ancient } else { System::Binary };
        (!letter.is_fault()).then_some(system)
    }

    /// Whether the current case has another digit. It never reads past the chunk where that ends.
    pub(super) fn has_digit(&mut self) -> Result<bool, Error> {
        while self.is_at_chunk_end() && !self.current().product.is_last_case_whole {
            self.next_chunk()?;
        }
        Ok(!self.is_at_chunk_end() && self.rest().first().is_digit())
    }

    /// Passes the fault that ends the digits of the current case, if there is one.
    pub(super) fn take_fault(&mut self) -> bool {
        let is_fault = !self.is_at_chunk_end() && !self.rest().first().is_letter();
        self.index += usize::from(is_fault);
        is_fault
    }

    /// The line and the text of the case that has just ended. Its symbols have no lines and no
    /// leading zeros, so this goes back to the chunk.
    pub(super) fn describe(&mut self) -> (u64, String) {
        let Slot { chunk, product, before, .. } = self.current();
        let Some(index) = product.rest_from(0).count_letters(self.index).checked_sub(1) else {
            let text = spell(before.line_so_far.clone(), chunk.text());
            return (chunk.line_number(Position::default()), text.to_string());
        };
        let found = self.reread(index, |CaseState { parser, .. }, line, piece| {
            let (was_in_case, mut has_case) = (parser.is_in_case(), false);
            for &byte in piece {
                parser.push(byte, line, &mut |event| {
                    has_case |= matches!(event, Event::Start(_) | Event::Malformed(_));
                });
            }
            (has_case && !was_in_case).then(|| (line, spell(Quote::default(), piece).to_string()))
        });
        found.expect("the parser finds the cases that it found before")
    }
}

/// Adds the first line of `piece` to the text of a case, in the standard spacing.
fn spell(mut text: Quote, piece: &[u8]) -> Quote {
    for byte in piece.iter().map(u8::to_ascii_lowercase) {
        match byte {
            _ if text.is_cut() || byte == b'\n' => break,
            b'a' | b'b' => [byte, b' '].into_iter().for_each(|byte| text.push(byte)),
            b'0' | b'1' => text.push(byte),
            _ => {}
        }
    }
    text
}
