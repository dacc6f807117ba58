//! Reduces the answers to symbols, and finds a symbol in the text again when its line matters.

use fearless_simd::{dispatch, prelude::*, u8x16, u8x64};
use memchr::{memchr, memchr_iter};

use super::symbols::{Masks, Rest, Symbols, digits, letters, lowest_bits};
use crate::judge::excerpt::Excerpt;
use crate::judge::sides::Side;
use crate::lines::Quote;
use crate::simd::{BLOCK, low_bits};
use crate::stream::{Chunk, Converter, Error, Helpers, Position, Slot};

/// Each byte of ASCII white space, at the index of its low four bits.
const WHITE_SPACE: [u8; 16] = *b" \0\0\0\0\0\0\0\0\t\n\0\x0C\r\0\0";

pub(super) struct AnswerReader {
    /// Whether a symbol that touches the one before it is a fault.
    pub is_strict: bool,
}

impl Converter for AnswerReader {
    /// Whether the last byte was a symbol.
    type State = bool;
    type Survey = ();
    type Product = Symbols;

    fn start(&self) -> bool {
        false
    }

    fn survey(&self, _chunk: &Chunk) {}

    fn advance(&self, after_symbol: &mut bool, chunk: &Chunk, (): ()) {
        if let Some(last) = chunk.text().last() {
            *after_symbol = !last.is_ascii_whitespace();
        }
    }

    fn convert(&self, after_symbol: &mut bool, chunk: &Chunk, symbols: &mut Symbols) {
        symbols.clear(chunk);
        let (text, len) = (chunk.text_from(0), chunk.text().len());
        let mut before_block = std::mem::take(&mut symbols.before_block);
        before_block.resize(len.div_ceil(BLOCK), 0);
        let mut carry = u64::from(*after_symbol);
        dispatch!(text.vectors.0, simd => {
            let table = u8x64::block_splat(u8x16::load_array(simd, WHITE_SPACE));
            let blocks = (0..len).step_by(BLOCK).zip(text.padded.as_chunks().0);
            for ((offset, block), before) in blocks.zip(&mut before_block) {
                let block = u8x64::load_array_ref(simd, block);
                let is_space = table.swizzle_dyn_within_blocks(block & 15).simd_eq(block);
                let picked = !is_space.to_bitmask() & low_bits(len - offset);
                let letters = letters(block);
                let mut faults = picked & !(letters | digits(block));
                if self.is_strict {
                    faults |= picked & (picked << 1 | carry);
                    carry = picked >> (BLOCK - 1);
                }
                *before = symbols.len as u32;
                symbols.push_block(simd, Masks { letters, bits: lowest_bits(block), faults }, picked);
            }
        });
        symbols.before_block = before_block;
        self.advance(after_symbol, chunk, ());
    }
}

/// What is kept of the chunks before the current one.
#[derive(Default)]
pub(super) struct AnswerTrail {
    /// How many symbols they had, and the line of the last.
    symbols: u64,
    last_line: u64,
    /// How many symbols come before the current answer, and its line if it started in them.
    answer_start: u64,
    answer_line: u64,
}

/// A position between two symbols of the answers.
pub(super) struct AnswerCursor<'a, 's> {
    pub side: &'a mut Side<'s, AnswerReader>,
    pub trail: &'a mut AnswerTrail,
    pub helpers: &'a Helpers<'a>,
}

impl AnswerCursor<'_, '_> {
    /// Reads on until there is a next symbol, and returns whether there is.
    pub fn has_more(&mut self) -> Result<bool, Error> {
        while self.side.slot.is_none() || self.rest().len() == 0 {
            if !self.next_chunk()? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The byte of the next symbol.
    pub fn peek(&mut self) -> Result<Option<u8>, Error> {
        Ok(self.has_more()?.then(|| self.text()[self.offset_of(self.side.judged)]))
    }

    pub fn rest(&self) -> Rest<'_> {
        Rest { symbols: &self.slot().product, start: self.side.judged }
    }

    pub fn advance(&mut self, symbols: usize) {
        self.side.judged += symbols;
    }

    /// Notes that an answer starts with the next symbol, and returns that.
    pub fn start_answer(&mut self) -> Result<Option<u8>, Error> {
        let first = self.peek()?;
        self.trail.answer_start = self.trail.symbols + self.side.judged as u64;
        Ok(first)
    }

    /// How many symbols of the current answer have been passed.
    pub fn answer_len(&self) -> u64 {
        self.trail.symbols + self.side.judged as u64 - self.trail.answer_start
    }

    /// Whether those symbols are on more than one line.
    pub fn is_wrapped(&self) -> bool {
        self.last_line() > self.first_line()
    }

    /// The line where the current answer starts.
    pub fn first_line(&self) -> u64 {
        let index = self.trail.answer_start.checked_sub(self.trail.symbols);
        index.map_or(self.trail.answer_line, |index| self.line_of(index as usize))
    }

    /// The line of the last symbol passed.
    pub fn last_line(&self) -> u64 {
        self.side.judged.checked_sub(1).map_or(self.trail.last_line, |index| self.line_of(index))
    }

    /// The line of the next symbol.
    pub fn line(&self) -> u64 {
        self.line_of(self.side.judged)
    }

    /// Whether there is a next symbol, and it is the first on its line.
    pub fn starts_line(&self) -> bool {
        if self.side.judged == 0 {
            return self.side.slot.is_some() && self.line() > self.trail.last_line;
        }
        let before = &self.text()[..self.offset_of(self.side.judged)];
        before[before.trim_ascii_end().len()..].contains(&b'\n')
    }

    /// Passes the word `invalid`, if it comes next. It may follow a part of an answer on its line,
    /// as a job cannot take back the start of a giant number.
    pub fn take_invalid(&mut self) -> Result<bool, Error> {
        let may_be = self.peek()? == Some(b'i') && (self.answer_len() == 0 || !self.starts_line());
        Ok(may_be && self.quote_line(true)?.bytes() == b"invalid")
    }

    /// Quotes the rest of the line. Unless told to pass all of it, it reads no more than the quote
    /// needs, since the line may never end.
    pub fn quote_line(&mut self, passes_all: bool) -> Result<Quote, Error> {
        let mut excerpt = Excerpt::default();
        self.pass_line(|piece| {
            excerpt.push(piece);
            passes_all || !excerpt.is_cut()
        })?;
        Ok(excerpt.quote())
    }

    pub fn skip_line(&mut self) -> Result<(), Error> {
        self.pass_line(|_| true)
    }

    /// Passes the line of the next symbol, a chunk's piece at a time, while `wants_more` says so.
    fn pass_line(&mut self, mut wants_more: impl FnMut(&[u8]) -> bool) -> Result<(), Error> {
        let mut start = self.offset_of(self.side.judged);
        loop {
            let line_end = memchr(b'\n', &self.text()[start..]).map(|len| start + len);
            let goes_on = wants_more(&self.text()[start..line_end.unwrap_or(self.text().len())]);
            self.side.judged = line_end.map_or(self.slot().product.len, |end| self.index_at(end));
            if line_end.is_some() || !goes_on || !self.next_chunk()? {
                return Ok(());
            }
            start = 0;
        }
    }

    fn next_chunk(&mut self) -> Result<bool, Error> {
        if let Some(slot) = &self.side.slot {
            let symbols = self.trail.symbols + slot.product.len as u64;
            self.trail.last_line = self.last_line();
            if self.trail.answer_start < symbols {
                self.trail.answer_line = self.first_line();
            }
            self.trail.symbols = symbols;
        }
        self.side.next_chunk(self.helpers)
    }

    fn slot(&self) -> &Slot<AnswerReader> {
        self.side.slot.as_ref().expect("`has_more` has found a symbol")
    }

    fn text(&self) -> &[u8] {
        self.slot().chunk.text()
    }

    /// Where the symbol with this index is in the chunk's text.
    fn offset_of(&self, index: usize) -> usize {
        let (before_block, text) = (&self.slot().product.before_block, self.text());
        let block = before_block.partition_point(|&before| before as usize <= index) - 1;
        let mut offsets = (block * BLOCK..text.len()).filter(|&at| !text[at].is_ascii_whitespace());
        offsets.nth(index - before_block[block] as usize).expect("the chunk has that symbol")
    }

    /// How many symbols come before this offset in the chunk's text.
    fn index_at(&self, offset: usize) -> usize {
        let bytes = self.text()[offset - offset % BLOCK..offset].iter();
        let in_block = bytes.filter(|byte| !byte.is_ascii_whitespace()).count();
        self.slot().product.before_block[offset / BLOCK] as usize + in_block
    }

    /// The line of the symbol with this index. It counts from the nearer end of the chunk.
    fn line_of(&self, index: usize) -> u64 {
        let (chunk, offset) = (&self.slot().chunk, self.offset_of(index));
        let whole_lines = &chunk.text()[..chunk.tail_start().bytes];
        let (before, after) = whole_lines.split_at(offset.min(whole_lines.len()));
        let count = |text| memchr_iter(b'\n', text).count();
        let lines = if before.len() < after.len() {
            count(before)
        } else {
            chunk.line_count() - count(after)
        };
        chunk.line_number(Position { bytes: offset, lines })
    }
}
