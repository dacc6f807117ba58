//! The job on the stream engine.

use super::memo::Memo;
use super::{Parser, fast};
use crate::stream::text::{Grammar, LineReader, clean};
use crate::stream::{Chunk, Converter, Output};

pub(crate) struct Calc(Memo);

impl Calc {
    pub fn new() -> Self {
        Self(Memo::new())
    }
}

impl Converter for Calc {
    type State = LineReader<Parser>;
    type Survey = Survey;

    fn survey(&self, chunk: &Chunk) -> Survey {
        let is_filled = |&index: &usize| clean(chunk.line(index)) != Ok(&[]);
        let inner = 1..chunk.line_count().max(1);
        let last = inner.clone().rfind(is_filled);
        let has_no_blanks = chunk.lines_start_from(b'!');
        let count = if has_no_blanks { inner.len() } else { inner.filter(is_filled).count() };
        Survey { count, last }
    }

    fn advance(&self, reader: &mut Self::State, chunk: &Chunk, survey: Survey) {
        let Some(last) = survey.last else { return reader.skim(chunk, 0) };
        reader.read_line(chunk.line_number(0), chunk.line(0));
        let ends_with_buttons = reader.grammar.is_between_cases() == (survey.count % 2 == 1);
        reader.restart();
        reader.skim(chunk, if ends_with_buttons { last } else { chunk.line_count() });
    }

    fn convert(&self, reader: &mut Self::State, chunk: &Chunk, output: &mut Output) {
        let fast = |first, output: &mut Output| fast::convert(&self.0, chunk, first, output);
        reader.convert(chunk, output, fast, |case, output| {
            self.0.answers(case.buttons, chunk.vectors).write(case.target, output);
        });
    }

    fn finish(&self, reader: &Self::State, output: &mut Output) {
        reader.finish(output);
    }
}

/// The lines that lie wholly inside a chunk and are not blank.
pub(crate) struct Survey {
    count: usize,
    /// The index of the last one.
    last: Option<usize>,
}
