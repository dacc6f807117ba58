//! Reduces the answers to symbols, and finds a symbol in the text again when its line matters.

use fearless_simd::{dispatch, mask8x64, prelude::*, u8x16, u8x64};

use super::symbols::SPARE_ROOM;
use crate::judge::answer_lines::Excerpt;
use crate::judge::sides::Side;
use crate::lines::Quote;
use crate::simd::{BLOCK, compress};
use crate::stream::{Chunk, Converter, Error, Output, Position, Slot};

/// Each byte of ASCII white space, at the index of its low four bits.
const WHITE_SPACE: [u8; 16] = *b" \0\0\0\0\0\0\0\0\t\n\0\x0C\r\0\0";

/// Stands for a symbol that touches the one before it, in a strict check. No right answer has it.
const TOUCHING: u8 = b'#';

/// Turns the chunks of the answers into symbols.
pub(super) struct AnswerReader {
    /// Whether each symbol must have white space before it.
    pub is_strict: bool,
}

impl Converter for AnswerReader {
    /// Whether the last byte was a symbol.
    type State = bool;
    type Survey = ();

    fn start(&self) -> bool {
        false
    }

    fn survey(&self, _chunk: &Chunk) {}

    fn advance(&self, after_symbol: &mut bool, chunk: &Chunk, (): ()) {
        if let Some(last) = chunk.text().last() {
            *after_symbol = !last.is_ascii_whitespace();
        }
    }

    fn convert(&self, after_symbol: &mut bool, chunk: &Chunk, output: &mut Output) {
        let block_count = chunk.text().len().div_ceil(BLOCK);
        let blocks = chunk.text_from(0).padded.as_chunks().0;
        let mut before_block = std::mem::take(&mut output.before_block);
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
        output.before_block = before_block;
        self.advance(after_symbol, chunk, ());
    }
}

/// A symbol of the answers as it stands in the text.
#[derive(Clone, Copy)]
pub(super) struct Symbol {
    pub byte: u8,
    pub line: u64,
}

impl Side<'_, AnswerReader> {
    /// The next symbol, unless the answers have ended.
    pub(super) fn peek(&mut self) -> Result<Option<Symbol>, Error> {
        Ok(self.has_more()?.then(|| self.symbol(self.index)))
    }

    /// The symbol with this index in the current chunk.
    pub(super) fn symbol(&self, index: usize) -> Symbol {
        let (chunk, position) = (&self.current().chunk, self.locate(index));
        Symbol { byte: chunk.text()[position.bytes], line: chunk.line_number(position) }
    }

    /// Passes the rest of the next symbol's line, and returns a quote of it and how many symbols it
    /// has. Unless `passes_all`, it reads no more than the quote needs, as the line may never end.
    pub(super) fn take_line(&mut self, passes_all: bool) -> Result<(Quote, u64), Error> {
        let (mut excerpt, mut symbols) = (Excerpt::default(), 0);
        let mut start = self.locate(self.index).bytes;
        loop {
            let text = &self.current().chunk.text()[start..];
            let line_end = memchr::memchr(b'\n', text);
            let part = &text[..line_end.unwrap_or(text.len())];
            excerpt.push(part);
            let count = part.iter().filter(|byte| !byte.is_ascii_whitespace()).count();
            self.index += count;
            symbols += count as u64;
            let has_enough = line_end.is_some() || excerpt.is_cut() && !passes_all;
            if has_enough || !self.next_chunk()? {
                return Ok((excerpt.quote(), symbols));
            }
            start = 0;
        }
    }

    /// Where the symbol with this index is in the chunk's text.
    fn locate(&self, index: usize) -> Position {
        let Slot { chunk, output: Output { before_block, .. }, .. } = self.current();
        let block = before_block.partition_point(|&(symbols, _)| symbols as usize <= index) - 1;
        let (symbols, lines) = before_block[block];
        let text = &chunk.text()[block * BLOCK..];
        let mut offsets = (0..text.len()).filter(|&at| !text[at].is_ascii_whitespace());
        let offset = offsets.nth(index - symbols as usize).expect("the block has that symbol");
        let line_feeds = text[..offset].iter().filter(|&&byte| byte == b'\n').count();
        Position { bytes: block * BLOCK + offset, lines: lines as usize + line_feeds }
    }
}
