//! Runs a [`LineJob`] on the engine.
//!
//! To get past a chunk quickly, the engine needs to know where its last case starts, without parsing
//! the lines before. A shard needs the same to begin in the middle of a file. Both look back for a line
//! that passes [`LineFormat::starts_case`]. Where a format's lines take turns and none passes, they are counted.

use bstr::ByteSlice;
use fearless_simd::dispatch;

use super::reader::with_clean_line;
use super::{
    BadLine, FastPath, Layout, Line, LineFormat, LineJob, LineReader, MAX_LINE, MAX_ROW, Options,
    Parsed, count_non_blank_lines,
};
use crate::stream::{Chunk, Converter, Output, Position};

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

    /// Where a new reader can start and still be in the right state at the end of the chunk, given that
    /// each line that `starts_case` accepts does so.
    fn last_sure_start(&self, chunk: &Chunk, starts_case: fn(&[u8]) -> bool) -> Option<Position> {
        if self.options.layout == Layout::OneLine {
            return (chunk.line_count() > 0).then_some(chunk.tail_start);
        }
        // Right after a first line, the state can depend on a fault that this line revealed in the
        // case before. One line later it no longer does, so the very last line is passed over.
        let mut candidates = non_blank_lines_backward(chunk).skip(1);
        candidates.find(|(_, line)| passes(line, starts_case)).map(|(start, _)| start)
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

    fn survey(&self, chunk: &Chunk) -> Option<Survey> {
        let sure = |start| Survey { if_between_cases: start, if_inside_case: start };
        if self.options.layout == Layout::OneLine || !J::Format::TAKES_TURNS {
            return self.last_sure_start(chunk, J::Format::starts_case).map(sure);
        }
        // After a line that starts a case, the lines that are not blank take turns as first and second.
        // So their number shows whether the last of them starts a case, or the tail does. In such a format
        // a fault leaves no trace in the state after a line that starts a case, so even the last may be that line.
        let backward = || non_blank_lines_backward(chunk);
        let (last, _) = backward().next()?;
        let start_after = |lines: usize| if lines % 2 == 1 { last } else { chunk.tail_start };
        if has_pair(chunk, J::Format::may_start_case)
            && let Some(later) = backward().position(|it| passes(it.1, J::Format::starts_case))
        {
            return Some(sure(start_after(1 + later)));
        }
        // As a signed number, every byte that a blank line can start with is at most a space.
        let may_start_blank = |previous, byte| (previous == b'\n') & (byte as i8 <= b' ' as i8);
        let lines = if has_pair(chunk, may_start_blank) {
            count_non_blank_lines(chunk, u8::MIN..=u8::MAX).unwrap_or_else(|| backward().count())
        } else {
            // No line is blank. So the inner ones are as many as the line feeds before the last of them.
            last.lines
        };
        Some(Survey {
            if_between_cases: start_after(lines),
            if_inside_case: start_after(lines + 1),
        })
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
        // A long preamble may last right up to the shard, and only reading on shows that.
        if !self.skip_head(&mut self.start(), first) {
            return None;
        }
        // A run that stops at faults may take the input to have none. If there is one, the shard that
        // holds it fails, and the later ones do not count.
        let may_guess = !self.options.keep_going;
        let start = self.last_sure_start(before, J::Format::starts_case).or_else(|| {
            self.last_sure_start(before, J::Format::starts_valid_case).filter(|_| may_guess)
        });
        Some(self.state_after(before, start?))
    }

    fn longest_chunk(&self) -> usize {
        self.job.longest_chunk()
    }
}

/// Whether any two neighbouring bytes of a chunk pass `test`.
fn has_pair(chunk: &Chunk, test: impl Fn(u8, u8) -> bool) -> bool {
    /// So many pairs are tested with no branch, which the compiler does in vectors.
    const PIECE: usize = 2048;

    let (text, nexts) = (chunk.text(), chunk.text().get(1..).unwrap_or_default());
    dispatch!(chunk.vectors.0, _ => {
        for (piece, nexts) in text.chunks(PIECE).zip(nexts.chunks(PIECE)) {
            if piece.iter().zip(nexts).fold(false, |any, (&byte, &next)| any | test(byte, next)) {
                return true;
            }
        }
        false
    })
}

/// Whether `line` passes `test` once it is cleaned.
fn passes(line: &[u8], test: fn(&[u8]) -> bool) -> bool {
    with_clean_line(line, MAX_LINE, |line| line.is_ok_and(test))
}

/// The lines that lie wholly inside a chunk and are not blank, last first.
fn non_blank_lines_backward(chunk: &Chunk) -> impl Iterator<Item = (Position, &[u8])> {
    let is_non_blank = |line: &[u8]| with_clean_line(line, MAX_LINE, |line| line != Ok(&[]));
    chunk.inner_lines_backward().filter(move |(_, line)| is_non_blank(line))
}
