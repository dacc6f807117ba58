//! The job on the stream engine.

use super::memo::Memo;
use super::{Parser, fast};
use crate::stream::text::{Grammar, LineReader, clean};
use crate::stream::{Chunk, Converter, Output, Place};

pub(crate) struct Calc(Memo);

impl Calc {
    pub fn new() -> Self {
        Self(Memo::new())
    }
}

impl Converter for Calc {
    type State = LineReader<Parser>;
    type Survey = Option<Filled>;

    fn survey(&self, chunk: &Chunk) -> Option<Filled> {
        let mut filled = chunk.inner_lines_backward().filter(|(_, line)| clean(line) != Ok(&[]));
        let (last, _) = filled.next()?;
        let has_no_blanks = chunk.lines_start_from(b'!');
        Some(Filled { count: if has_no_blanks { last.lines } else { 1 + filled.count() }, last })
    }

    fn advance(&self, reader: &mut Self::State, chunk: &Chunk, survey: Option<Filled>) {
        let mut start = Place::default();
        if let Some(Filled { count, last }) = survey
            && let Some((number, first)) = chunk.next_line(&mut start)
        {
            reader.read_line(number, first);
            let ends_with_buttons = reader.grammar.is_between_cases() == (count % 2 == 1);
            reader.restart();
            start = if ends_with_buttons { last } else { chunk.tail_start() };
        }
        reader.skim(chunk, start);
    }

    fn convert(&self, reader: &mut Self::State, chunk: &Chunk, output: &mut Output) {
        let fast = |offset, output: &mut Output| fast::convert(&self.0, chunk, offset, output);
        reader.convert(chunk, output, fast, |case, output| {
            self.0.write(case, chunk.vectors, output);
        });
    }

    fn finish(&self, reader: &Self::State, output: &mut Output) {
        reader.finish(output);
    }
}

/// The lines that lie wholly inside a chunk and are not blank.
pub(crate) struct Filled {
    count: usize,
    last: Place,
}
