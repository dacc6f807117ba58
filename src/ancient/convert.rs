//! The job on the stream engine.

use std::ops::RangeInclusive;

use super::kernel::Style;
use super::open_number::OpenNumber;
use super::writer::Writer;
use super::{Event, LETTERS, Parser, Survey};
use crate::lines::{Layout, Options};
use crate::stream::{Chunk, Converter, Output};

/// The `ancient` job.
pub(crate) struct Ancient {
    pub options: Options,
    pub is_compact: bool,
}

/// What a chunk needs to know of those before it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Carry {
    parser: Parser,
    /// The number that the last chunk cut.
    open: Option<OpenNumber>,
}

impl Converter for Ancient {
    type State = Carry;
    type Survey = Survey;
    type Product = Output;

    fn start(&self) -> Carry {
        Carry { parser: Parser::new(self.options.layout == Layout::OneLine), open: None }
    }

    fn usual_initials(&self) -> Option<RangeInclusive<u8>> {
        Some(LETTERS)
    }

    fn survey(&self, chunk: &Chunk) -> Survey {
        Survey::of(chunk)
    }

    fn advance(&self, Carry { parser, open }: &mut Carry, chunk: &Chunk, survey: Survey) {
        if chunk.line_count() > 0 {
            *open = None;
        }
        let last_run = parser.skip_chunk(chunk, survey, &mut |event| match (event, &mut *open) {
            (Event::Start(system), _) => {
                *open = Some(OpenNumber::new(system, self.options.with_input));
            }
            (Event::Digit(digit), Some(number)) => number.skip_digit(digit),
            (Event::End | Event::Malformed(_), _) => *open = None,
            _ => {}
        });
        if let (Some(number), Some((summary, text))) = (open, last_run) {
            number.skip_run(summary, text);
        }
    }

    fn convert(&self, Carry { parser, open }: &mut Carry, chunk: &Chunk, output: &mut Output) {
        let style = Style { is_compact: self.is_compact, with_input: self.options.with_input };
        parser.read_chunk(chunk, &mut Writer::new(style, chunk, open, output));
    }

    fn finish(&self, Carry { parser, .. }: &Carry, output: &mut Output) {
        if let Some((line, cause)) = parser.cut_off() {
            output.report(line, cause);
        }
        output.warning = parser.tally.warning();
    }

    fn resume(&self, first: &Chunk, _before: &Chunk) -> Option<Carry> {
        Some(Carry { parser: self.start().parser.resume(first)?, open: None })
    }
}
