//! Reduces the cases to symbols, without counts and leading zeros, and names a case when asked.

use std::ops::RangeInclusive;

use fearless_simd::{dispatch, prelude::*, u8x64};

use super::symbols::{Masks, Rest, Symbols, digits, letters, lowest_bits};
use crate::ancient::{Cause, Event, LETTERS, NumberSink, Parser, Survey, System, Tally};
use crate::judge::sides::Side;
use crate::judge::verdict::CaseLabel;
use crate::lines::{Layout, Options, Quote, Spacing};
use crate::simd::{BLOCK, RunFinder, low_bits};
use crate::stream::{Chunk, Converter, Error, Helpers, Position, Slot, Text};

pub(super) struct CaseReader {
    pub options: Options,
}

impl Converter for CaseReader {
    type State = Parser;
    type Survey = Survey;
    type Product = Symbols;

    fn start(&self) -> Parser {
        Parser::new(self.options.layout == Layout::OneLine)
    }

    fn usual_initials(&self) -> Option<RangeInclusive<u8>> {
        Some(LETTERS)
    }

    fn survey(&self, chunk: &Chunk) -> Survey {
        Survey::of(chunk)
    }

    fn advance(&self, parser: &mut Parser, chunk: &Chunk, survey: Survey) {
        parser.skip_chunk(chunk, survey, &mut drop);
    }

    fn convert(&self, parser: &mut Parser, chunk: &Chunk, symbols: &mut Symbols) {
        symbols.clear(chunk);
        let mut sink =
            SymbolSink { symbols, has_letter: parser.has_open_case(), first_fault: None };
        parser.read_chunk(chunk, &mut sink);
        let stop = sink.first_fault.filter(|_| !self.options.keep_going);
        symbols.is_last_case_whole = !parser.is_in_case() || stop.is_some();
        symbols.len = stop.unwrap_or(symbols.len);
    }

    fn finish(&self, parser: &Parser, symbols: &mut Symbols) {
        if let Some((line, cause)) = parser.cut_off() {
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

/// What it takes to find the current case in the text.
#[derive(Default)]
pub(super) struct CaseTrail {
    /// How many cases have started in the current chunk.
    started: usize,
    /// What earlier chunks had of its first line.
    cut_line: Quote,
}

/// A position between two symbols of the cases.
pub(super) struct CaseCursor<'a, 's> {
    pub side: &'a mut Side<'s, CaseReader>,
    pub trail: &'a mut CaseTrail,
    pub helpers: &'a Helpers<'a>,
}

impl CaseCursor<'_, '_> {
    /// The next symbol, unless the chunk has no more.
    pub fn peek(&self) -> Option<Masks> {
        (self.side.slot.is_some() && self.rest().len() > 0).then(|| self.rest().first())
    }

    /// Reads on until there is a next symbol, and returns whether there is.
    pub fn has_more(&mut self) -> Result<bool, Error> {
        while self.peek().is_none() && self.next_chunk()? {}
        Ok(self.peek().is_some())
    }

    pub fn rest(&self) -> Rest<'_> {
        Rest { symbols: &self.slot().product, start: self.side.judged }
    }

    pub fn advance(&mut self, symbols: usize) {
        self.side.judged += symbols;
    }

    pub fn skip_cases(&mut self, cases: usize, symbols: usize) {
        self.trail.started += cases;
        self.advance(symbols);
    }

    /// Passes the letter of the next case, and returns its system. A case with no letter has none.
    pub fn start_case(&mut self) -> Option<System> {
        let letter = self.rest().first();
        self.skip_cases(1, 1);
        let system = if letter.low_bit() { System::Ancient } else { System::Binary };
        (!letter.is_fault()).then_some(system)
    }

    /// Whether the current case has no more digits in the next chunk.
    pub fn ends_with_chunk(&self) -> bool {
        self.slot().product.is_last_case_whole
    }

    /// Names the case that has just ended. Its symbols have no lines and no leading zeros, so this
    /// goes back to the text.
    pub fn label(&mut self, number: u64, is_valid: bool) -> CaseLabel {
        let chunk = &self.side.slot.as_ref().expect("the case ends in a chunk").chunk;
        let first_line = chunk.line_number(Position::default());
        let cut_line = &self.trail.cut_line;
        let label = |line, piece: &[u8]| {
            let before = if line == first_line { cut_line.clone() } else { Quote::default() };
            CaseLabel {
                number,
                line: Some(line),
                text: is_valid.then(|| spell(before, piece).to_string()),
            }
        };
        let Some(index) = self.trail.started.checked_sub(1) else {
            return label(first_line, chunk.text());
        };
        let found = self.side.reread(index, |parser, line, piece| {
            let was_in_case = parser.is_in_case();
            let mut starts_case = false;
            for &byte in piece {
                parser.push(byte, line, &mut |event| {
                    starts_case |= matches!(event, Event::Start(_) | Event::Malformed(_));
                });
            }
            (starts_case && !was_in_case).then(|| label(line, piece))
        });
        found.expect("the parser finds the cases that it found before")
    }

    pub fn next_chunk(&mut self) -> Result<bool, Error> {
        if let Some(slot) = &self.side.slot {
            let before = std::mem::take(&mut self.trail.cut_line);
            let before = if slot.chunk.line_count() == 0 { before } else { Quote::default() };
            self.trail.cut_line = spell(before, slot.chunk.tail().1);
        }
        self.trail.started = 0;
        self.side.next_chunk(self.helpers)
    }

    fn slot(&self) -> &Slot<CaseReader> {
        self.side.slot.as_ref().expect("`peek` has found a symbol")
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
