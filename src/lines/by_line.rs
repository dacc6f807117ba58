//! Runs a [`LineJob`] on the engine.
//!
//! To get past a chunk quickly, the engine needs to know where its last case starts, without parsing
//! the lines before. A shard needs the same to begin in the middle of a file. Both go by
//! [`ByLine::last_sure_start`], so they cannot disagree.

use std::ops::RangeInclusive;

use bstr::ByteSlice;

use super::reader::with_clean_line;
use super::{
    BadLine, FastPath, Layout, Line, LineFormat, LineJob, LineReader, MAX_LINE, MAX_ROW, Options,
    Parsed, count_non_blank_lines,
};
use crate::stream::{Chunk, Converter, Output, Position};

/// No line that starts with one of these is blank.
const VISIBLE: RangeInclusive<u8> = b'!'..=b'~';

/// What UTF-16 is decoded to where it is cut off, or has half of a surrogate pair.
const REPLACEMENT: &str = "\u{FFFD}";

/// The [`Converter`] for a [`LineJob`].
pub(crate) struct ByLine<'a, J> {
    pub job: &'a J,
    pub options: Options,
}

/// Where a case starts near the end of a chunk, so that `advance` need only parse from there.
///
/// That can depend on whether the chunk's first line leaves the reader between two cases or inside one.
/// A thread cannot know that on its own, so it finds the position for both.
pub(crate) struct Survey {
    if_between_cases: Position,
    if_inside_case: Position,
}

impl<J: LineJob> ByLine<'_, J> {
    /// Whether the job is given the blank lines too.
    fn reports_blanks(&self) -> bool {
        self.job.keeps_text() || self.options.every_line
    }

    /// A reader at the start of a case, past any preamble.
    fn new_reader(&self) -> LineReader<J::Format> {
        let mut reader = LineReader::new(self.options.layout);
        reader.longest = if self.job.keeps_text() { MAX_ROW } else { MAX_LINE };
        reader.reports_blanks = self.reports_blanks();
        reader
    }

    /// Whether a case's first line can only be told from its second by counting the lines before.
    fn must_count_lines(&self) -> bool {
        self.options.layout == Layout::TwoLines && !J::Format::RESYNCHRONIZES
    }

    /// Where a new reader can start and still be in the right state at the end of the chunk.
    fn last_sure_start(&self, chunk: &Chunk) -> Option<Position> {
        if self.options.layout == Layout::OneLine {
            return (chunk.line_count() > 0).then_some(chunk.tail_start);
        }
        // Right after a first line, the state can depend on a fault that this line revealed in the
        // case before. One line later it no longer does, so the very last line is passed over.
        let is_first_line =
            |line| with_clean_line(line, MAX_LINE, |line| line.is_ok_and(J::Format::is_first_line));
        let mut candidates = non_blank_lines_backward(chunk).skip(1);
        candidates.find(|(_, line)| is_first_line(line)).map(|(start, _)| start)
    }

    /// Gives `reader` a numbered part of a line, and `take` any case that this completes.
    #[inline]
    fn read(
        &self,
        reader: &mut LineReader<J::Format>,
        (number, part): (u64, &[u8]),
        take: impl FnOnce(Line, Parsed<J::Format>),
    ) {
        let next_preamble = reader.read(number, part, |line, case| {
            take(line, case);
            let lines = line.preamble.filter(|_| line.is_blank || self.job.copies(line))?;
            Some(lines + u64::from(!line.is_blank))
        });
        reader.preamble = next_preamble.unwrap_or(reader.preamble);
    }

    /// Reads `chunk` from `start` on, only for the state that this leaves.
    fn skip(&self, reader: &mut LineReader<J::Format>, chunk: &Chunk, start: Position) {
        chunk.lines(start).for_each(|part| self.read(reader, part, |_, _| ()));
    }

    /// The state at the end of `chunk`, given that a case starts at `start`.
    fn state_after(&self, chunk: &Chunk, start: Position) -> LineReader<J::Format> {
        let mut reader = self.new_reader();
        self.skip(&mut reader, chunk, start);
        reader
    }

    /// Reads the first line of `chunk`, and then on until any preamble ends. Returns `false` if that
    /// takes the reader through the whole chunk, and the preamble still goes on.
    fn skip_head(&self, reader: &mut LineReader<J::Format>, chunk: &Chunk) -> bool {
        chunk.lines(Position::default()).any(|part| {
            self.read(reader, part, |_, _| ());
            reader.preamble.is_none()
        })
    }
}

impl<J: LineJob> Converter for ByLine<'_, J> {
    type State = LineReader<J::Format>;
    type Survey = Option<Survey>;
    type Notes = J::Notes;

    fn start(&self) -> Self::State {
        let mut reader = self.new_reader();
        reader.preamble = J::MAY_COPY.then_some(0);
        reader
    }

    fn usual_initials(&self) -> Option<RangeInclusive<u8>> {
        // If every line starts with one of these, none is blank, and counting line feeds is enough.
        self.must_count_lines().then_some(VISIBLE)
    }

    fn survey(&self, chunk: &Chunk) -> Option<Survey> {
        if !self.must_count_lines() {
            let start = self.last_sure_start(chunk)?;
            return Some(Survey { if_between_cases: start, if_inside_case: start });
        }
        // The lines that are not blank take strict turns as the first and second of a case. So the number
        // of those wholly inside the chunk shows whether the last starts a case, or the tail does.
        let mut backward = non_blank_lines_backward(chunk);
        let (last, _) = backward.next()?;
        let lines = if chunk.has_usual_initials {
            // No line is blank, and the chunk's first is not among the inner ones.
            last.lines
        } else {
            count_non_blank_lines(chunk, u8::MIN..=u8::MAX).unwrap_or_else(|| 1 + backward.count())
        };
        let (if_between_cases, if_inside_case) =
            if lines % 2 == 1 { (last, chunk.tail_start) } else { (chunk.tail_start, last) };
        Some(Survey { if_between_cases, if_inside_case })
    }

    fn advance(&self, reader: &mut Self::State, chunk: &Chunk, survey: Option<Survey>) {
        let Some(Survey { if_between_cases, if_inside_case }) = survey else {
            return self.skip(reader, chunk, Position::default());
        };
        if self.skip_head(reader, chunk) {
            let start = if reader.is_between_cases() { if_between_cases } else { if_inside_case };
            *reader = self.state_after(chunk, start);
        }
    }

    fn convert(&self, reader: &mut Self::State, chunk: &Chunk, output: &mut Output<J::Notes>) {
        let Self { job, options } = *self;
        let spelling = (!self.reports_blanks()).then(|| J::Format::spelling(options.layout));
        // A copy would pass the damage on in silence. A job that copies nothing refuses it anyway.
        let is_broken =
            |text: &[u8]| J::MAY_COPY && chunk.is_from_utf16 && text.contains_str(REPLACEMENT);
        let may_use_kernel = !is_broken(chunk.text());
        let (mut fast_path, mut position) = (FastPath::new(spelling), Position::default());
        loop {
            if may_use_kernel && reader.is_between_cases() {
                fast_path.take_lines(chunk, &mut position, &mut |text| {
                    let answered = job.answer_quickly(text, options, output);
                    output.cases += (answered.lines / options.layout.lines()) as u64;
                    answered
                });
            }
            let Some(part) = chunk.next_line(&mut position) else { return };
            self.read(reader, part, |line, case| {
                let is_no_line = chunk.is_added_line(line.number) && line.text().is_empty();
                // After a fault that stops the run, a slow answer would only delay the message.
                if !is_no_line && (options.keep_going || !output.has_fault()) {
                    let case = if is_broken(line.text()) {
                        Err(BadLine::BrokenUtf16.into())
                    } else {
                        case
                    };
                    job.answer(line, case, options, output);
                }
            });
        }
    }

    fn finish(&self, reader: &Self::State, output: &mut Output<J::Notes>) {
        if let Some((number, cause)) = reader.cut_off() {
            self.job.answer(Line { number, ..Line::default() }, Err(cause), self.options, output);
        }
    }

    fn resume(&self, first: &Chunk, before: &Chunk) -> Option<Self::State> {
        // Where lines take strict turns, a fault can put a first line in second place, and only
        // reading from the start shows that. A run that stops at faults need not know: the shard with
        // that fault fails, and the later ones do not count.
        if self.must_count_lines() && self.options.keep_going {
            return None;
        }
        // A long preamble may last right up to the shard, and only reading on shows that.
        if !self.skip_head(&mut self.start(), first) {
            return None;
        }
        Some(self.state_after(before, self.last_sure_start(before)?))
    }

    fn longest_chunk(&self) -> usize {
        self.job.longest_chunk()
    }
}

/// The lines that lie wholly inside a chunk and are not blank, last first.
fn non_blank_lines_backward(chunk: &Chunk) -> impl Iterator<Item = (Position, &[u8])> {
    let is_non_blank = |line: &[u8]| with_clean_line(line, MAX_LINE, |line| line != Ok(&[]));
    chunk.inner_lines_backward().filter(move |(_, line)| is_non_blank(line))
}
