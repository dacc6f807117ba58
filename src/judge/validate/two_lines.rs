//! Validates the cases of `jg` and `calc`, which are two short lines each.

use bstr::ByteSlice;

use super::{check_last_byte, expected, extend, input_text, short_line};
use crate::judge::cache::{BLANK, RecordCache};
use crate::lines::{Layout, Quote};
use crate::stream::{Chunk, Converter, Fault, Output, Position};

/// Checks a line. For the second of a case, it is also given the first, which has passed.
pub(super) type CheckLine<'a> = &'a (dyn Fn(Option<&str>, &str) -> Result<(), String> + Sync);

pub(super) struct TwoLineValidator<'a> {
    pub check_line: CheckLine<'a>,
    /// The cases that are known to be valid.
    pub cache: RecordCache,
}

/// The last whole line, and what there has been of the next.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct LastLines {
    previous: Quote,
    current: Quote,
}

impl LastLines {
    /// Takes a piece of a line, and returns whether it ends with a line feed.
    fn push(&mut self, piece: &[u8]) -> bool {
        let line = piece.strip_suffix(b"\n");
        extend(&mut self.current, line.unwrap_or(piece));
        line.is_some()
    }

    fn end_line(&mut self) {
        self.previous = std::mem::take(&mut self.current);
    }
}

impl TwoLineValidator<'_> {
    fn check_chunk(
        &self,
        mut lines: LastLines,
        chunk: &Chunk,
        output: &mut Output,
    ) -> Result<(), Fault> {
        let mut position = Position::default();
        while let Some(piece) = input_text(chunk)[position.bytes..].lines_with_terminator().next() {
            let number = chunk.line_number(position);
            let ends = lines.push(piece);
            if ends || lines.current.is_cut() {
                self.check(&lines, number)?;
            }
            if !ends {
                break;
            }
            lines.end_line();
            position += Position { bytes: piece.len(), lines: 1 };
            if is_second(number) {
                let skipped = self.skip_valid_cases(chunk, position, output);
                output.cases += 1 + skipped.lines as u64 / 2;
                position += skipped;
            }
        }
        if !chunk.is_last() {
            return Ok(());
        }
        let number = chunk.line_number(position);
        check_last_byte(chunk, number, lines.current.bytes().is_empty())?;
        match number {
            1 => Err(Fault::new(1, "expected at least one case, found an empty input")),
            _ if is_second(number) => {
                Err(Fault::new(number - 1, "the input ends inside this case"))
            }
            _ => Ok(()),
        }
    }

    /// Checks the current line, which has this number.
    fn check(&self, LastLines { previous, current }: &LastLines, number: u64) -> Result<(), Fault> {
        let first = is_second(number).then(|| str::from_utf8(previous.bytes()).unwrap_or_default());
        let result = short_line(current.bytes()).and_then(|line| match current.is_cut() {
            true => Err(expected("a shorter line", line)),
            false => (self.check_line)(first, line),
        });
        result.map_err(|cause| Fault::new(number, cause))
    }

    fn skip_valid_cases(&self, chunk: &Chunk, position: Position, output: &mut Output) -> Position {
        // The line feed that the last chunk gains would pass for one that the input lacks.
        if chunk.is_last() {
            return Position::default();
        }
        // A blank record leaves no output.
        let work_out = |case: &[u8]| {
            let (first, second) =
                str::from_utf8(case).ok()?.strip_suffix('\n')?.split_once('\n')?;
            (self.check_line)(None, first).ok()?;
            (self.check_line)(Some(first), second).ok().map(|()| BLANK)
        };
        let text = chunk.text_from(position.bytes);
        self.cache.write_records(text, Layout::TwoLines, &work_out, output)
    }
}

impl Converter for TwoLineValidator<'_> {
    type State = LastLines;
    type Survey = ();
    type Product = Output;

    fn start(&self) -> LastLines {
        LastLines::default()
    }

    fn survey(&self, _chunk: &Chunk) {}

    fn advance(&self, lines: &mut LastLines, chunk: &Chunk, (): ()) {
        // Only what follows the last line feed but one is remembered.
        let start = memchr::memrchr_iter(b'\n', chunk.text()).nth(1).unwrap_or(0);
        for piece in chunk.text()[start..].lines_with_terminator() {
            if lines.push(piece) {
                lines.end_line();
            }
        }
    }

    fn convert(&self, lines: &mut LastLines, chunk: &Chunk, output: &mut Output) {
        if let Err(fault) = self.check_chunk(lines.clone(), chunk, output) {
            output.report(fault.line, fault.cause);
        }
        self.advance(lines, chunk, ());
    }
}

fn is_second(line_number: u64) -> bool {
    line_number.is_multiple_of(2)
}
