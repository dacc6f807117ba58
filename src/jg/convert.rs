//! The job on the stream engine.

use bstr::ByteSlice;

use super::parse::Type;
use super::tables::Written;
use super::{Case, Parser, fast};
use crate::stream::text::{LineReader, clean};
use crate::stream::{Chunk, Converter, Output, Place};

pub(crate) struct Jg;

impl Converter for Jg {
    type State = LineReader<Parser>;
    /// The last line that starts a case whatever came before.
    type Survey = Option<Place>;

    fn survey(&self, chunk: &Chunk) -> Option<Place> {
        chunk.inner_lines_backward().find_map(|(place, line)| starts_case(line).then_some(place))
    }

    fn advance(&self, reader: &mut Self::State, chunk: &Chunk, last_case: Option<Place>) {
        if last_case.is_some() {
            reader.restart();
        }
        reader.skim(chunk, last_case.unwrap_or_default());
    }

    fn convert(&self, reader: &mut Self::State, chunk: &Chunk, output: &mut Output) {
        let fast = |offset, output: &mut Output| fast::convert(chunk, offset, output);
        reader.convert(chunk, output, fast, |case, output| match case {
            Case::Decode(word) => output.answer(Written::of(word).text().line()),
            Case::Encode(instruction) => output.answer(&Written::of(instruction.encode()).line()),
        });
    }

    fn finish(&self, reader: &Self::State, output: &mut Output) {
        reader.finish(output);
    }

    fn fresh_start(&self, text: &[u8]) -> Option<usize> {
        let line_feeds = || text.find_iter("\n");
        let mut lines = line_feeds().zip(line_feeds().skip(1));
        lines
            .find(|&(before, end)| starts_case(&text[before + 1..end]))
            .map(|(before, _)| before + 1)
    }
}

fn starts_case(line: &[u8]) -> bool {
    clean(line).is_ok_and(|line| Type::bare(line).is_some())
}
