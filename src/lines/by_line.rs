//! Runs a [`LineJob`] on the engine.
//!
//! To get past a chunk quickly, the engine needs to know where its last case starts, without parsing
//! the lines before. A shard needs the same to begin in the middle of a file. Both go by
//! [`ByLine::last_sure_start`], so they cannot disagree.

use std::ops::RangeInclusive;

use super::reader::{Ending, with_clean_line};
use super::{FastPath, Layout, LineJob, LineReader, Options, TwoLineParser, count_non_blank_lines};
use crate::stream::{Chunk, Converter, Output, Position, Text};

/// No line that starts with one of these is blank.
const VISIBLE: RangeInclusive<u8> = b'!'..=b'~';

/// The [`Converter`] for a [`LineJob`].
pub(crate) struct ByLine<'a, J> {
    job: &'a J,
    options: Options,
}

/// What a thread finds out about a chunk on its own, so that `advance` need only parse its last case.
pub(crate) enum Survey {
    /// A case starts here, whatever came before the chunk.
    Start(Position),
    /// The lines that are not blank take strict turns as the first and second of a case, so their
    /// number shows which the `last` of them is. Only those that lie wholly inside the chunk count.
    Count { lines: usize, last: Position },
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

    /// Where a new reader can start and still be in the right state at the end of the chunk.
    fn last_sure_start(&self, chunk: &Chunk) -> Option<Position> {
        if self.options.layout == Layout::OneLine {
            return (chunk.line_count() > 0).then(|| chunk.tail_start());
        }
        // Right after a first line, the state can depend on a fault that this line revealed in the
        // case before. One line later it no longer does, so the very last line is passed over.
        let is_first_line =
            |line| with_clean_line(line, |line| line.is_ok_and(J::TwoLines::is_first_line));
        let mut candidates = non_blank_lines_backward(chunk).skip(1);
        candidates.find(|(_, line)| is_first_line(line)).map(|(start, _)| start)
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
        if !self.must_count_lines() {
            return self.last_sure_start(chunk).map(Survey::Start);
        }
        let mut backward = non_blank_lines_backward(chunk);
        let (last, _) = backward.next()?;
        let lines = if chunk.has_usual_initials() {
            // No line is blank, and the chunk's first is not among the inner ones.
            last.lines
        } else {
            count_non_blank_lines(chunk, u8::MIN..=u8::MAX).unwrap_or_else(|| 1 + backward.count())
        };
        Some(Survey::Count { lines, last })
    }

    fn advance(&self, reader: &mut Self::State, chunk: &Chunk, survey: Option<Survey>) {
        let start = match survey {
            None => return reader.skip_rest(chunk, Position::default()),
            Some(Survey::Start(start)) => {
                reader.skip_preamble(chunk);
                start
            }
            Some(Survey::Count { lines, last }) => {
                // The count leaves out the first line, which may have begun in an earlier chunk.
                if let Some((number, line)) = chunk.next_line(&mut Position::default()) {
                    reader.read_line(number, line);
                }
                let last_starts_case = reader.is_between_cases() == (lines % 2 == 1);
                if last_starts_case { last } else { chunk.tail_start() }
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

/// The lines that lie wholly inside a chunk and are not blank, last first.
fn non_blank_lines_backward(chunk: &Chunk) -> impl Iterator<Item = (Position, &[u8])> {
    let is_non_blank = |line: &[u8]| with_clean_line(line, |line| line != Ok(&[]));
    chunk.inner_lines_backward().filter(move |(_, line)| is_non_blank(line))
}
