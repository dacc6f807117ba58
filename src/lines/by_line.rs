//! Runs a [`LineJob`] on the engine.

use std::ops::RangeInclusive;

use super::case_start::{NonBlankLines, VISIBLE, last_sure_start};
use super::reader::Ending;
use super::{FastPath, Layout, LineJob, LineReader, Options, TwoLineParser};
use crate::stream::{Chunk, Converter, Output, Position, Text};

/// The [`Converter`] for a [`LineJob`].
pub(crate) struct ByLine<'a, J> {
    job: &'a J,
    options: Options,
}

/// What a thread finds out about a chunk on its own, so that `advance` need only parse its last case.
pub(crate) enum Survey {
    /// A case starts here, whatever came before the chunk.
    Start(Position),
    /// Only counting lines shows where a case starts.
    Count(NonBlankLines),
}

impl<'a, J: LineJob> ByLine<'a, J> {
    pub fn new(job: &'a J, mut options: Options) -> Self {
        if J::TwoLines::START.is_none() {
            options.layout = Layout::OneLine;
        }
        Self { job, options }
    }

    /// Whether a case's first line can only be told from its second by counting the lines before.
    fn must_count_lines(&self) -> bool {
        self.options.layout == Layout::TwoLines && !J::TwoLines::RESYNCHRONIZES
    }

    fn last_sure_start(&self, chunk: &Chunk) -> Option<Position> {
        match self.options.layout {
            Layout::OneLine => (chunk.line_count() > 0).then(|| chunk.tail_start()),
            Layout::TwoLines => last_sure_start(chunk, J::TwoLines::is_first_line),
        }
    }

    fn answer_quickly(&self, text: Text, output: &mut Output) -> Position {
        let answered = self.job.answer_quickly(text, self.options, output);
        output.cases += (answered.lines / self.options.layout.lines()) as u64;
        answered
    }
}

impl<'a, J: LineJob> Converter for ByLine<'a, J> {
    type State = LineReader<'a, J>;
    type Survey = Option<Survey>;
    type Product = Output;

    fn start(&self) -> Self::State {
        LineReader::new(self.job, self.options.layout)
    }

    fn usual_initials(&self) -> Option<RangeInclusive<u8>> {
        // If every line starts with one of these, none is blank, and counting line feeds is enough.
        self.must_count_lines().then_some(VISIBLE)
    }

    fn survey(&self, chunk: &Chunk) -> Option<Survey> {
        if self.must_count_lines() {
            NonBlankLines::of(chunk).map(Survey::Count)
        } else {
            self.last_sure_start(chunk).map(Survey::Start)
        }
    }

    fn advance(&self, reader: &mut Self::State, chunk: &Chunk, survey: Option<Survey>) {
        let start = match survey {
            None => return reader.skip_rest(chunk, Position::default()),
            Some(Survey::Start(start)) => {
                reader.skip_preamble(chunk);
                start
            }
            Some(Survey::Count(lines)) => {
                // The count leaves out the first line, which may have begun in an earlier chunk.
                if let Some((number, line)) = chunk.next_line(&mut Position::default()) {
                    reader.read_line(number, line);
                }
                lines.last_start(chunk, reader.is_between_cases())
            }
        };
        reader.restart(chunk, start);
    }

    fn convert(&self, reader: &mut Self::State, chunk: &Chunk, output: &mut Output) {
        let Self { job, options } = *self;
        let mut fast_path = FastPath::new(job.may_tidy().then(|| job.spelling(options.layout)));
        let mut position = Position::default();
        loop {
            if reader.is_between_cases() {
                let mut kernel = |text: Text| self.answer_quickly(text, output);
                fast_path.take_lines(chunk, &mut position, &mut kernel);
            }
            let ((number, piece), ending) = match chunk.next_line(&mut position) {
                Some(line) => (line, Ending::LineFeed),
                None => (chunk.tail(), Ending::Cut),
            };
            reader.read(number, piece, ending, |line, parsed| {
                job.answer(line, parsed, options, output)
            });
            if ending == Ending::Cut {
                return;
            }
        }
    }

    fn finish(&self, reader: &Self::State, output: &mut Output) {
        if let Some((number, cause)) = reader.cut_off() {
            self.job.reject(number, cause, self.options, output);
        }
    }

    fn resume(&self, first: &Chunk, before: &Chunk) -> Option<Self::State> {
        // Where lines take strict turns, a fault can put a first line in second place, and only
        // reading from the start shows that. A run that stops at faults need not know: the shard with
        // that fault fails, and the later ones do not count.
        if self.must_count_lines() && self.options.keep_going {
            return None;
        }
        let mut reader = self.start();
        reader.skip_preamble(first);
        if reader.is_in_preamble() {
            // It may last right up to the shard, and only reading on shows that.
            return None;
        }
        reader.restart(before, self.last_sure_start(before)?);
        Some(reader)
    }

    fn longest_chunk(&self) -> usize {
        self.job.longest_chunk()
    }
}
