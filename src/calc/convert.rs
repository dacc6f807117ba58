//! The job on the stream engine.

use super::memo::Memo;
use super::{Case, Parser, fast};
use crate::stream::text::{Grammar, LineReader, clean};
use crate::stream::{Chunk, Converter, Output, Place};

#[derive(Default)]
pub(crate) struct Calc(Memo);

pub(super) type Reader = LineReader<Parser>;

impl Converter for Calc {
    type State = Reader;
    type Survey = Option<Filled>;

    fn survey(&self, chunk: &Chunk) -> Option<Filled> {
        Filled::of(chunk)
    }

    fn advance(&self, reader: &mut Reader, chunk: &Chunk, survey: Option<Filled>) {
        reader.advance(chunk, survey);
    }

    fn convert(&self, reader: &mut Reader, chunk: &Chunk, output: &mut Output) {
        let fast = |offset, output: &mut Output| fast::convert(&self.0, chunk, offset, output);
        reader.convert(chunk, output, fast, |Case { buttons, target }, output| {
            self.0.answers(buttons, chunk.vectors).write(target, output);
        });
    }

    fn finish(&self, reader: &Reader, output: &mut Output) {
        reader.finish(output);
    }
}

/// The lines that lie wholly inside a chunk and are not blank.
pub(crate) struct Filled {
    count: usize,
    last: Place,
}

impl Filled {
    pub(super) fn of(chunk: &Chunk) -> Option<Self> {
        let mut filled = chunk.inner_lines_backward().filter(|(_, line)| clean(line) != Ok(&[]));
        let (last, _) = filled.next()?;
        let has_no_blanks = chunk.lines_start_from(b'!');
        Some(Self { count: if has_no_blanks { last.lines } else { 1 + filled.count() }, last })
    }
}

impl Reader {
    /// Moves past a chunk. Of the lines inside it, only their number and the last one matter.
    pub(super) fn advance(&mut self, chunk: &Chunk, filled: Option<Filled>) {
        let mut start = Place::default();
        if let Some(Filled { count, last }) = filled
            && let Some((number, first)) = chunk.next_line(&mut start)
        {
            self.read_line(number, first);
            let ends_with_buttons = self.grammar.is_between_cases() == (count % 2 == 1);
            self.restart();
            start = if ends_with_buttons { last } else { chunk.tail_start() };
        }
        self.skim(chunk, start);
    }
}
