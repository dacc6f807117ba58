//! Reduces each side to symbols, and goes back to its text when a message needs more than those.
//!
//! The symbols of the cases leave out counts and leading zeros.

use std::ops::RangeInclusive;

use fearless_simd::{dispatch, mask8x64, prelude::*, u8x16, u8x64};

use super::symbols::{SPARE_ROOM, is_digit, is_letter, letters};
use crate::ancient::{Event, LETTERS, NumberSink, Parser, Survey, System, Tally};
use crate::judge::WrongAnswer;
use crate::judge::by_line::Excerpt;
use crate::judge::sides::Side;
use crate::lines::{LOWER_CASE_BIT, Options, Quote, Spacing};
use crate::simd::{BLOCK, RunFinder, binary_digits, compress, low_bits};
use crate::stream::{Chunk, Converter, Error, Notes, Output, Position, Slot, Text};

/// The one symbol of a malformed case that has no letter.
const NO_LETTER: u8 = b'?';

/// The last symbol of a malformed case that has a letter.
const BAD_END: u8 = b'!';

/// Turns the chunks of the cases into symbols.
pub(super) struct CaseReader {
    pub options: Options,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct CaseState {
    parser: Parser,
    /// The first letters and digits of a line that has not ended, for a message.
    line_so_far: Quote,
}

impl CaseState {
    /// Moves `line_so_far` to the end of `chunk`.
    fn note_tail(&mut self, chunk: &Chunk) {
        if chunk.line_count() > 0 {
            self.line_so_far.clear();
        }
        self.note(chunk.tail().1);
    }

    /// Adds a part of the current line to `line_so_far`.
    fn note(&mut self, part: &[u8]) {
        let bytes = part.iter().map(u8::to_ascii_lowercase);
        self.line_so_far.extend(bytes.filter(|&byte| is_letter(byte) || is_digit(byte)));
    }
}

#[derive(Default)]
pub(super) struct CaseNotes {
    /// Whether a case has started and not ended, so that it goes on in the next chunk.
    has_open_case: bool,
}

impl Notes for CaseNotes {}

impl Converter for CaseReader {
    type State = CaseState;
    type Survey = Survey;
    type Notes = CaseNotes;

    fn start(&self) -> CaseState {
        CaseState { parser: Parser::new(self.options), line_so_far: Quote::default() }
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

    fn convert(&self, state: &mut CaseState, chunk: &Chunk, output: &mut Output<CaseNotes>) {
        state.note_tail(chunk);
        output.room(chunk.text().len() + SPARE_ROOM);
        output.notes.has_open_case = state.parser.has_open_case();
        state.parser.read_chunk(chunk, output);
    }

    fn finish(&self, state: &CaseState, output: &mut Output<CaseNotes>) {
        if let Some((line, cause)) = state.parser.cut_off() {
            output.report(line, cause);
        }
    }
}

/// Writes the symbols of the cases that it is given, and keeps its notes up to date.
impl NumberSink for Output<CaseNotes> {
    fn take_event(&mut self, line: u64, event: Event) {
        match event {
            Event::Start(system) => self.write(&[system.letter()]),
            Event::Digit(digit) => self.write(&[b'0' + u8::from(digit)]),
            Event::Malformed(_) if self.notes.has_open_case => self.write(&[BAD_END]),
            Event::Malformed(_) => self.write(&[NO_LETTER]),
            Event::End | Event::Miscount(_) => {}
        }
        self.notes.has_open_case = matches!(event, Event::Start(_) | Event::Digit(_));
        if let Event::Malformed(cause) | Event::Miscount(cause) = &event {
            self.report(line, cause);
        }
        if matches!(event, Event::End | Event::Malformed(_)) {
            self.count_plain_case();
        }
    }

    /// Takes lines that are blank, or a letter, a 1 and any digits, in any spacing.
    ///
    /// It works on blocks and not on lines. Masks show the first byte of a block that does not fit,
    /// and the lines that end before that byte are taken.
    fn take_lines(&mut self, chunk: &Chunk, position: &mut Position, tally: &mut Tally) {
        let text = chunk.text_from(position.bytes);
        let len = chunk.tail_start.bytes - position.bytes;
        let (room, most_cases) = (self.room(len + SPARE_ROOM), tally.room());
        let (taken, taken_cases, taken_symbols) = dispatch!(text.vectors.0, simd => {
            let (mut line_start, mut after_letter) = (RunFinder::at_start(), RunFinder::default());
            let (room, mut cases, mut written) = (room, 0, 0);
            // Blocks are written whole. These say how much of that is in lines that have ended well.
            let (mut taken, mut taken_cases, mut taken_symbols) = (Position::default(), 0, 0);
            for offset in (0..len).step_by(BLOCK) {
                let Spacing { bytes, line_feeds, blanks, irregular, .. } = Spacing::at(simd, text, offset);
                let (letters, digits) = (letters(bytes | LOWER_CASE_BIT).to_bitmask(), binary_digits(bytes).to_bitmask());
                let picked = !(blanks | line_feeds);
                let unknown = picked & !(letters | digits);
                // A letter must be the first symbol of its line, and nothing else may be.
                let misplaced_letters = (line_start.after(line_feeds, blanks) & picked) ^ letters;
                // Leading zeros are left to the parser, which drops them.
                let no_leading_one = after_letter.after(letters, blanks) & !blanks & !bytes.simd_eq(b'1').to_bitmask();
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
                    taken_symbols = written + count(picked);
                }
                // The digits have that bit already.
                written += compress(bytes | LOWER_CASE_BIT, picked, &mut room[written..]);
                cases += letters.count_ones() as usize;
                if refused != 0 {
                    break;
                }
            }
            (taken, taken_cases, taken_symbols)
        });
        *position += taken;
        tally.add(taken_cases);
        self.cases += taken_cases as u64;
        self.commit(taken_symbols);
    }

    fn take_digits(&mut self, text: Text) -> usize {
        let room = self.room(text.bytes().len() + SPARE_ROOM);
        let (read, written) = dispatch!(text.vectors.0, simd => {
            let (room, mut read, mut written) = (room, 0, 0);
            loop {
                let block = u8x64::from_slice(simd, &text.padded[read..][..BLOCK]);
                let (digits, blanks) = (binary_digits(block).to_bitmask(), block.simd_eq(b' ').to_bitmask());
                let run = (digits | blanks).trailing_ones() as usize;
                written += compress(block, digits & low_bits(run), &mut room[written..]);
                if run < BLOCK {
                    return (read + run, written);
                }
                read += BLOCK;
            }
        });
        self.commit(written);
        read
    }
}

impl Side<'_, CaseReader> {
    /// Passes the first symbol of the next case, and returns its system if that is a letter.
    pub(super) fn take_letter(&mut self) -> Option<System> {
        let system = System::from_letter(self.rest()[0]);
        self.index += 1;
        system
    }

    /// Whether the current case has another digit. It never reads past the chunk where that ends.
    pub(super) fn has_digit(&mut self) -> Result<bool, Error> {
        // A fault that stops the check has taken the open case with it.
        let goes_on = |output: &Output<CaseNotes>| output.notes.has_open_case && !output.is_stopped;
        while self.is_at_chunk_end() && goes_on(&self.current().output) {
            self.next_chunk()?;
        }
        Ok(self.rest().first().is_some_and(|&symbol| is_digit(symbol)))
    }

    /// Passes the fault that ends the digits of the current case, and returns whether there is one.
    pub(super) fn take_fault(&mut self) -> bool {
        let is_fault = self.rest().starts_with(&[BAD_END]);
        self.index += usize::from(is_fault);
        is_fault
    }

    /// Adds the case that has just ended, which has this number, to `wrong`. Its symbols have no
    /// lines and no leading zeros, so this goes back to the text.
    pub(super) fn name_case(&mut self, number: u64, wrong: WrongAnswer) -> WrongAnswer {
        let index = (number - self.earlier_cases - 1) as usize;
        let found = self.reread(index, |state, line, part| {
            let mut last_event = None;
            for &byte in part {
                state.parser.push(byte, line, &mut |event| last_event = Some(event));
            }
            state.note(part);
            let text = std::mem::take(&mut state.line_so_far);
            match last_event? {
                Event::End => Some((line, Some(text))),
                Event::Malformed(_) => Some((line, None)),
                _ => None,
            }
        });
        let (line, text) = found.expect("the parser finds the cases that it found before");
        // The standard spelling has a space after the letter.
        let spell = |text: &[u8]| Quote::new(&[&text[..1], b" ", &text[1..]].concat()).to_string();
        wrong.with_case(number, Some(line), text.map(|text| spell(text.bytes())))
    }
}

/// Each byte of ASCII white space, at the index of its low four bits.
const WHITE_SPACE: [u8; 16] = *b" \0\0\0\0\0\0\0\0\t\n\0\x0C\r\0\0";

/// Stands for a symbol that touches the one before it, in a strict check. No right answer has it.
const TOUCHING: u8 = b'#';

/// Turns the chunks of the answers into symbols.
pub(super) struct AnswerReader {
    /// Whether each symbol must have white space before it.
    pub is_strict: bool,
}

/// For each block of a chunk, how many symbols and how many line feeds come before it. That leads from
/// a symbol back to its place in the text.
type BeforeBlocks = Vec<(u32, u32)>;

impl Notes for BeforeBlocks {}

impl Converter for AnswerReader {
    /// Whether the last byte was a symbol.
    type State = bool;
    type Survey = ();
    type Notes = BeforeBlocks;

    fn start(&self) -> bool {
        false
    }

    fn survey(&self, _chunk: &Chunk) {}

    fn advance(&self, after_symbol: &mut bool, chunk: &Chunk, (): ()) {
        if let Some(last) = chunk.text().last() {
            *after_symbol = !last.is_ascii_whitespace();
        }
    }

    fn convert(&self, after_symbol: &mut bool, chunk: &Chunk, output: &mut Output<BeforeBlocks>) {
        let block_count = chunk.text().len().div_ceil(BLOCK);
        let blocks = chunk.text_from(0).padded.as_chunks().0;
        let mut before_block = std::mem::take(&mut output.notes);
        before_block.resize(block_count, (0, 0));
        let written = dispatch!(chunk.vectors.0, simd => {
            // Declared inside the closure, these stay in registers.
            let (room, is_strict) = (output.room(chunk.text().len() + SPARE_ROOM), self.is_strict);
            let (mut written, mut lines, mut carry) = (0, 0, u64::from(*after_symbol));
            let table = u8x64::block_splat(u8x16::load_array(simd, WHITE_SPACE));
            for (block, before) in blocks.iter().zip(&mut before_block) {
                let mut block = u8x64::load_array_ref(simd, block);
                *before = (written as u32, lines);
                lines += block.simd_eq(b'\n').to_bitmask().count_ones();
                let picked = !table.swizzle_dyn_within_blocks(block & 15).simd_eq(block).to_bitmask();
                if is_strict {
                    let touching = picked & (picked << 1 | carry);
                    carry = picked >> (BLOCK - 1);
                    if touching != 0 {
                        block = mask8x64::from_bitmask(simd, touching).select(u8x64::splat(simd, TOUCHING), block);
                    }
                }
                written += compress(block, picked, &mut room[written..]);
            }
            written
        });
        // The padding in the last block is no white space, so all of it was picked.
        output.commit(written - (block_count * BLOCK - chunk.text().len()));
        output.notes = before_block;
        self.advance(after_symbol, chunk, ());
    }
}

/// A symbol of the answers as it stands in the text.
#[derive(Clone, Copy)]
pub(super) struct Symbol {
    pub byte: u8,
    pub line: u64,
    /// Where it is in the text of its chunk.
    offset: usize,
}

impl Side<'_, AnswerReader> {
    /// The next symbol, unless the answers have ended.
    pub(super) fn peek(&mut self) -> Result<Option<Symbol>, Error> {
        Ok(self.has_more()?.then(|| self.symbol(self.index)))
    }

    /// The symbol with this index in the current chunk.
    pub(super) fn symbol(&self, index: usize) -> Symbol {
        let Slot { chunk, output: Output { notes: before_block, .. }, .. } = self.current();
        let block = before_block.partition_point(|&(symbols, _)| symbols as usize <= index) - 1;
        let (symbols, lines) = before_block[block];
        let (text, start) = (chunk.text(), block * BLOCK);
        let mut offsets = (start..text.len()).filter(|&at| !text[at].is_ascii_whitespace());
        let offset = offsets.nth(index - symbols as usize).expect("the block has that symbol");
        let line_feeds = text[start..offset].iter().filter(|&&byte| byte == b'\n').count();
        let position = Position { bytes: offset, lines: lines as usize + line_feeds };
        Symbol { byte: text[offset], line: chunk.line_number(position), offset }
    }

    /// Passes the rest of the next symbol's line, and returns a quote of it and how many symbols it
    /// has. Unless `passes_all`, it reads no more than the quote needs, as the line may never end.
    pub(super) fn take_line(&mut self, passes_all: bool) -> Result<(Quote, u64), Error> {
        let (mut excerpt, mut symbols) = (Excerpt::default(), 0);
        let mut start = self.symbol(self.index).offset;
        loop {
            let text = &self.current().chunk.text()[start..];
            let line_end = memchr::memchr(b'\n', text);
            let part = &text[..line_end.unwrap_or(text.len())];
            excerpt.push(part);
            let count = part.iter().filter(|byte| !byte.is_ascii_whitespace()).count();
            self.index += count;
            symbols += count as u64;
            let has_enough = line_end.is_some() || excerpt.is_cut && !passes_all;
            if has_enough || !self.next_chunk()? {
                return Ok((excerpt.quote(), symbols));
            }
            start = 0;
        }
    }
}
