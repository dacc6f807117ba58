//! Walks the answers a symbol at a time, and finds each in the text when that is needed.

use super::symbols::Answers;
use crate::judge::sides::Side;
use crate::lines::Quote;
use crate::stream::{Error, Helpers, Position};

/// How far the text of the present chunk has been walked. It lags behind while answers are right.
#[derive(Default)]
pub(super) struct Trail {
    place: Position,
    symbols: usize,
    /// The line of the last symbol passed.
    last_line: u64,
}

pub(super) struct Cursor<'a, 'b> {
    pub side: &'a mut Side<'b, Answers>,
    pub trail: &'a mut Trail,
    pub helpers: &'a Helpers<'a>,
}

impl Cursor<'_, '_> {
    /// Reads on until there is a symbol, and returns whether there is.
    pub fn has_more(&mut self) -> Result<bool, Error> {
        while self.side.slot.as_ref().is_none_or(|slot| self.side.at == slot.product.len) {
            if !self.next_chunk()? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The byte of the next symbol.
    pub fn peek(&mut self) -> Result<Option<u8>, Error> {
        if !self.has_more()? {
            return Ok(None);
        }
        let word = self.side.current().product.word(self.side.at);
        let bit = word.bits as u8 & 1;
        Ok(Some(match (word.odd & 1, word.starts & 1) {
            (0, 0) => b'0' + bit,
            (0, _) => b'b' - bit,
            _ => {
                self.catch_up();
                self.side.current().chunk.text()[self.trail.place.bytes]
            }
        }))
    }

    /// The line of the next symbol, or of the last if there is no more.
    pub fn line(&mut self) -> u64 {
        self.catch_up();
        self.side
            .slot
            .as_ref()
            .map_or(self.trail.last_line, |slot| slot.chunk.line_number(self.trail.place))
    }

    pub fn last_line(&mut self) -> u64 {
        self.catch_up();
        self.trail.last_line
    }

    /// Moves to the end of the line, or only until it has a full quote, and returns that.
    pub fn take_line(&mut self, is_for_quote: bool) -> Result<Quote, Error> {
        self.catch_up();
        let (mut quote, mut is_long) = (Quote::default(), false);
        while let Some(slot) = self.side.slot.as_ref().filter(|_| !(is_for_quote && is_long)) {
            match slot.chunk.text().get(self.trail.place.bytes) {
                None => drop(self.next_chunk()?),
                Some(b'\n') => break,
                Some(&byte) => {
                    is_long |= quote.is_cut() && !byte.is_ascii_whitespace();
                    quote.push(byte);
                    self.trail.pass(byte, slot.chunk.line_number(self.trail.place));
                    self.side.at = self.trail.symbols;
                }
            }
        }
        Ok(if is_long { quote } else { Quote::new(quote.bytes().trim_ascii_end()) })
    }

    /// Moves past the rest of a wrong answer: to a letter, or to any other text that starts a line.
    pub fn skip_rest(&mut self) -> Result<(), Error> {
        loop {
            match self.peek()? {
                Some(b'0' | b'1') => {
                    self.side.at += self.side.current().product.count_digits(self.side.at)
                }
                None | Some(b'a' | b'b') => return Ok(()),
                Some(_) if self.starts_line() => return Ok(()),
                Some(_) => drop(self.take_line(false)?),
            }
        }
    }

    pub fn starts_line(&mut self) -> bool {
        self.line() > self.last_line()
    }

    fn catch_up(&mut self) {
        let Some(slot) = &self.side.slot else { return };
        for &byte in &slot.chunk.text()[self.trail.place.bytes..] {
            if self.trail.symbols == self.side.at && !byte.is_ascii_whitespace() {
                break;
            }
            self.trail.pass(byte, slot.chunk.line_number(self.trail.place));
        }
    }

    fn next_chunk(&mut self) -> Result<bool, Error> {
        if let Some(slot) = self.side.slot.as_ref().filter(|slot| slot.product.len > 0) {
            let spaces =
                slot.chunk.text().iter().rev().take_while(|byte| byte.is_ascii_whitespace());
            let line_feeds = spaces.filter(|&&byte| byte == b'\n').count() as u64;
            self.trail.last_line = slot.chunk.tail().0 - line_feeds;
        }
        (self.trail.place, self.trail.symbols) = Default::default();
        self.side.next_chunk(self.helpers)
    }
}

impl Trail {
    fn pass(&mut self, byte: u8, line: u64) {
        self.place += Position { bytes: 1, lines: usize::from(byte == b'\n') };
        if !byte.is_ascii_whitespace() {
            (self.symbols, self.last_line) = (self.symbols + 1, line);
        }
    }
}
