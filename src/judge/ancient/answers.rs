//! Reduces the answers to symbols, and finds a symbol in the text again when its line matters.

use fearless_simd::{dispatch, prelude::*, u8x16, u8x64};

use super::symbols::{Masks, Symbols, digits, letters, lowest_bits};
use crate::judge::excerpt::Excerpt;
use crate::judge::sides::Side;
use crate::lines::Quote;
use crate::simd::{BLOCK, low_bits};
use crate::stream::{Chunk, Converter, Error, Position, Slot};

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
        before_block.resize(len.div_ceil(BLOCK), (0, 0));
        dispatch!(text.vectors.0, simd => {
            // Declared inside the closure, these stay in registers.
            let (is_strict, mut carry, mut lines) = (self.is_strict, u64::from(*after_symbol), 0);
            let mut left = len;
            let table = u8x64::block_splat(u8x16::load_array(simd, WHITE_SPACE));
            for (block, before) in text.padded.as_chunks().0.iter().zip(before_block.iter_mut()) {
                let block = u8x64::load_array_ref(simd, block);
                let is_space = table.swizzle_dyn_within_blocks(block & 15).simd_eq(block);
                let picked = !is_space.to_bitmask() & low_bits(left);
                left = left.saturating_sub(BLOCK);
                let letters = letters(block);
                let mut faults = picked & !(letters | digits(block));
                if is_strict {
                    faults |= picked & (picked << 1 | carry);
                    carry = picked >> (BLOCK - 1);
                }
                *before = (symbols.len as u32, lines);
                lines += block.simd_eq(b'\n').to_bitmask().count_ones();
                symbols.push_block(simd, Masks { letters, bits: lowest_bits(block), faults }, picked);
            }
        });
        symbols.before_block = before_block;
        self.advance(after_symbol, chunk, ());
    }
}

impl Side<'_, AnswerReader> {
    /// The byte of the next symbol, and its line.
    pub(super) fn peek(&mut self) -> Result<Option<(u8, u64)>, Error> {
        Ok(self.has_more()?.then(|| {
            let (chunk, position) = (&self.current().chunk, self.locate(self.index));
            (chunk.text()[position.bytes], chunk.line_number(position))
        }))
    }

    /// Passes the rest of the next symbol's line, and returns a quote of it and how many symbols it
    /// has. Unless `passes_all`, it reads no more than the quote needs, as the line may never end.
    pub(super) fn take_line(&mut self, passes_all: bool) -> Result<(Quote, u64), Error> {
        let (mut excerpt, mut symbols) = (Excerpt::default(), 0);
        let mut start = self.locate(self.index).bytes;
        loop {
            let text = &self.current().chunk.text()[start..];
            let line_end = memchr::memchr(b'\n', text);
            let piece = &text[..line_end.unwrap_or(text.len())];
            excerpt.push(piece);
            let count = piece.iter().filter(|byte| !byte.is_ascii_whitespace()).count();
            self.index += count;
            symbols += count as u64;
            if line_end.is_some() || excerpt.is_cut() && !passes_all || !self.next_chunk()? {
                return Ok((excerpt.quote(), symbols));
            }
            start = 0;
        }
    }

    /// The line of the symbol before the next. There must be one in the chunk.
    pub(super) fn last_line(&self) -> u64 {
        self.current().chunk.line_number(self.locate(self.index - 1))
    }

    /// Where the symbol with this index is in the chunk's text.
    fn locate(&self, index: usize) -> Position {
        let Slot { chunk, product: Symbols { before_block, .. }, .. } = self.current();
        let block = before_block.partition_point(|&(symbols, _)| symbols as usize <= index) - 1;
        let (symbols, lines) = before_block[block];
        let text = &chunk.text()[block * BLOCK..];
        let mut offsets = (0..text.len()).filter(|&at| !text[at].is_ascii_whitespace());
        let offset = offsets.nth(index - symbols as usize).expect("the block has that symbol");
        let line_feeds = text[..offset].iter().filter(|&&byte| byte == b'\n').count();
        Position { bytes: block * BLOCK + offset, lines: lines as usize + line_feeds }
    }
}
