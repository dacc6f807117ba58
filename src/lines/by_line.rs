//! Puts cases of short lines on the engine.

use std::ops::RangeInclusive;

use super::{FastPath, Grammar, Layout, LineReader, Parsed, Shortcut, with_clean_line};
use crate::stream::{Chunk, Converter, Output, Position, Text};

/// What is made of the cases of a [`Grammar`].
pub(crate) trait Answerer<G: Grammar>: Sync {
    /// Answers as many cases as it likes from the start of `text`, and returns how far it got.
    fn answer_quickly(&self, text: Text, layout: Layout, output: &mut Output) -> Position;

    /// Answers a case that the plain parser has read.
    fn answer(&self, case: G::Case, output: &mut Output);

    fn reject(&self, line: u64, cause: G::Error, output: &mut Output);

    /// As [`Converter::longest_chunk`].
    fn longest_chunk(&self) -> usize {
        usize::MAX
    }
}

pub(crate) struct ByLine<G, A> {
    /// The state between two cases.
    start: G,
    keep_going: bool,
    pub answerer: A,
}

impl<G: Grammar, A: Answerer<G>> ByLine<G, A> {
    pub fn new(is_one_line: bool, keep_going: bool, answerer: A) -> Self {
        Self { start: G::start(is_one_line), keep_going, answerer }
    }

    fn is_one_line(&self) -> bool {
        self.start == G::start(true)
    }

    fn answer(&self, parsed: Option<Parsed<G>>, output: &mut Output) {
        match parsed {
            // After a fault that stops the run, a slow answer would only delay the message.
            Some(Ok(_)) if !self.keep_going && output.has_fault() => {}
            Some(Ok(case)) => self.answerer.answer(case, output),
            Some(Err((line, cause))) => self.answerer.reject(line, cause, output),
            None => {}
        }
    }
}

impl<G: Grammar, A: Answerer<G>> Converter for ByLine<G, A> {
    type State = LineReader<G>;
    type Survey = Shortcut;
    type Product = Output;

    fn start(&self) -> LineReader<G> {
        LineReader::new(self.start)
    }

    fn usual_initials(&self) -> Option<RangeInclusive<u8>> {
        G::USUAL_INITIALS.filter(|_| !self.is_one_line())
    }

    fn survey(&self, chunk: &Chunk) -> Shortcut {
        match chunk.line_count() {
            0 => Shortcut::None,
            _ if self.is_one_line() => Shortcut::From(chunk.tail_start()),
            _ => G::shortcut(chunk),
        }
    }

    fn advance(&self, reader: &mut LineReader<G>, chunk: &Chunk, shortcut: Shortcut) {
        let restart = match shortcut {
            Shortcut::None => None,
            Shortcut::From(place) => Some(place),
            Shortcut::Alternating { count, last } => {
                for (number, first) in chunk.lines(Position::default()).take(1) {
                    reader.read_line(number, first);
                }
                let last_starts_case = reader.is_at(self.start) == (count % 2 == 1);
                Some(if last_starts_case { last } else { chunk.tail_start() })
            }
        };
        if restart.is_some() {
            *reader = self.start();
        }
        reader.read_chunk(chunk, restart.unwrap_or_default()).for_each(drop);
    }

    fn convert(&self, reader: &mut LineReader<G>, chunk: &Chunk, output: &mut Output) {
        let (layout, spelling) = self.start.standard_form();
        let (mut place, mut fast_path) = (Position::default(), FastPath::new(spelling));
        loop {
            if reader.is_at(self.start) {
                let mut kernel = |text: Text| self.answerer.answer_quickly(text, layout, output);
                fast_path.take_lines(chunk, &mut place, &mut kernel);
            }
            let Some((number, line)) = chunk.next_line(&mut place) else { break };
            self.answer(reader.read_line(number, line), output);
        }
        let (number, tail) = chunk.tail();
        self.answer(reader.read_piece(number, tail), output);
    }

    fn finish(&self, reader: &LineReader<G>, output: &mut Output) {
        self.answer(reader.grammar.cut_off().map(Err), output);
    }

    fn resume(&self, _first: &[u8], before: &[u8]) -> Option<LineReader<G>> {
        let mut reader = self.start();
        if self.is_one_line() {
            return Some(reader);
        }
        let starts_case = |line: &[u8]| {
            with_clean_line(line, |line| {
                line.is_ok_and(|line| G::starts_case(line, self.keep_going))
            })
        };
        // The first line is not whole.
        let lines = (1..).zip(before.strip_suffix(b"\n")?.split(|&byte| byte == b'\n')).skip(1);
        let lines = lines.skip_while(|(_, line)| !starts_case(line));
        lines.map(|(number, line)| reader.read_line(number, line)).last()?;
        Some(reader)
    }

    fn longest_chunk(&self) -> usize {
        self.answerer.longest_chunk()
    }
}
