//! Reads answers that are one line each, into a record for each. Nothing limits a line's length.

use std::fmt::Debug;
use std::marker::PhantomData;

use super::by_line::{INVALID, Rules};
use super::lexicon::{BLANK, Lexicon, Record};
use crate::lines::{Layout, Quote};
use crate::stream::{Chunk, Converter, Output, Position};

/// What a job's judge keeps track of along a line.
pub(super) trait Reading: Clone + Default + PartialEq + Debug + Send {
    /// Takes the next byte. The last is the line feed.
    fn push(&mut self, _byte: u8) {}

    /// Whether a line that is already too long to quote can still be right.
    fn has_hope(&self) -> bool {
        false
    }
}

impl Reading for () {}

/// An answer as far as it has been read.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Line<R> {
    pub reading: R,
    /// From its first byte that is not white space.
    head: Quote,
    /// Whether more than white space follows that.
    is_long: bool,
}

impl<R: Reading> Line<R> {
    /// Its start, or all of it without the white space around it.
    pub fn text(&self) -> &[u8] {
        if self.is_long { self.head.bytes() } else { self.head.bytes().trim_ascii_end() }
    }

    /// Takes a piece of a line, with its line feed if it ends. Calls `judge` when a line that is
    /// not blank ends or turns hopeless, since it may never end.
    fn read<T>(&mut self, piece: &[u8], judge: impl FnOnce(&Self) -> T) -> Option<T> {
        let (was_hopeless, ends) = (self.is_hopeless(), piece.ends_with(b"\n"));
        let mut bytes = piece.iter();
        while let Some(&byte) = bytes.next().filter(|_| !self.is_hopeless()) {
            let is_space = byte.is_ascii_whitespace();
            self.is_long |= self.head.is_cut() && !is_space;
            if !is_space || !self.head.bytes().is_empty() {
                self.head.push(byte);
            }
            self.reading.push(byte);
        }
        let is_due = !was_hopeless && (ends || self.is_hopeless()) && !self.text().is_empty();
        let judged = is_due.then(|| judge(self));
        if ends {
            *self = Self::default();
        }
        judged
    }

    fn is_hopeless(&self) -> bool {
        self.is_long && !self.reading.has_hope()
    }

    /// The answer with this index among those judged in a chunk that starts from here, and its line.
    pub fn nth_in(&self, chunk: &Chunk, index: usize) -> (u64, Self) {
        let (mut line, pieces) =
            (self.clone(), chunk.text().split_inclusive(|&byte| byte == b'\n'));
        let numbered = (chunk.line_number(Position::default())..).zip(pieces);
        let mut answers =
            numbered.filter_map(|(number, piece)| Some((number, line.read(piece, Self::clone)?)));
        answers.nth(index).expect("each record comes of an answer")
    }
}

pub(super) struct AnswerLines<R> {
    rules: PhantomData<R>,
    lexicon: Lexicon,
}

impl<R: Rules> AnswerLines<R> {
    pub fn new() -> Self {
        Self { rules: PhantomData, lexicon: Lexicon::default() }
    }

    fn record(&self, line: &mut Line<R::Reading>, piece: &[u8]) -> Option<Record> {
        line.read(
            piece,
            |line| if line.text() == b"invalid" { INVALID } else { R::answer_record(line) },
        )
    }
}

impl<R: Rules> Converter for AnswerLines<R> {
    type State = Line<R::Reading>;
    type Survey = ();
    type Product = Output;

    fn start(&self) -> Self::State {
        Line::default()
    }

    fn survey(&self, _chunk: &Chunk) {}

    fn advance(&self, line: &mut Self::State, chunk: &Chunk, (): ()) {
        if chunk.line_count() > 0 {
            *line = Line::default();
        }
        line.read(chunk.tail().1, |_| ());
    }

    fn convert(&self, line: &mut Self::State, chunk: &Chunk, output: &mut Output) {
        let meaning = |text: &[u8]| Some(self.record(&mut Line::default(), text).unwrap_or(BLANK));
        let mut read_plainly = |piece, output: &mut Output| {
            if let Some(record) = self.record(line, piece) {
                output.write(&record.to_ne_bytes());
            }
        };
        let mut rest = chunk.text();
        while let Some(end) = memchr::memchr(b'\n', rest) {
            read_plainly(&rest[..=end], output);
            let text = chunk.text_from(chunk.text().len() - rest.len() + end + 1);
            rest =
                &text.bytes()[self.lexicon.read(text, Layout::OneLine, &meaning, output).bytes..];
        }
        read_plainly(rest, output);
    }
}
