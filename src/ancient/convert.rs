//! The job on the stream engine. An answer is written as its digits arrive.

use super::gray::{Conversion, Stretch};
use super::kernel::{AncientKernel, Style};
use super::long;
use super::{Bulk, Carry, Cause, Listener, Numbers, Parser, System, Tally, read_chunk};
use crate::lines::{FastPath, Gaps, Layout, Spelling, run_batches};
use crate::stream::{Chunk, Output, Position, Text};

pub(crate) struct Ancient {
    pub is_compact: bool,
}

impl Numbers for Ancient {
    type Carry = Conversion;
    type Product = Output;

    fn read(
        &self,
        (parser, conversion): &mut (Parser, Conversion),
        chunk: &Chunk,
        output: &mut Output,
    ) {
        let lines = WholeLines::new(Style { is_compact: self.is_compact, with_input: false });
        read_chunk(parser, chunk, &mut Writer { conversion, lines, output });
    }
}

impl Listener for Conversion {
    fn start(&mut self, system: System, _line: u64) {
        *self = Self::new(system);
    }

    fn digit(&mut self, digit: bool) {
        self.push(digit.into());
    }

    fn reject(&mut self, _line: u64, _cause: Cause) {
        *self = Self::default();
    }
}

impl Carry for Conversion {
    fn skip(&mut self, stretch: Stretch, _text: Text) {
        Self::skip(self, stretch);
    }
}

/// The way to the kernel for whole lines.
pub(super) struct WholeLines {
    pub style: Style,
    fast_path: FastPath,
}

impl WholeLines {
    pub fn new(style: Style) -> Self {
        Self { style, fast_path: FastPath::new(Spelling { is_assembly: false, gaps: Gaps::None }) }
    }

    pub fn take(
        &mut self,
        chunk: &Chunk,
        place: &mut Position,
        tally: &mut Tally,
        output: &mut Output,
    ) {
        self.fast_path.take_lines(chunk, place, &mut |text| {
            let kernel = &mut AncientKernel::new(self.style, tally.room());
            let taken = run_batches(text, Layout::OneLine, kernel, output);
            tally.add(taken.lines);
            taken
        });
    }
}

struct Writer<'a> {
    conversion: &'a mut Conversion,
    lines: WholeLines,
    output: &'a mut Output,
}

impl Listener for Writer<'_> {
    fn start(&mut self, system: System, line: u64) {
        self.conversion.start(system, line);
        let head = [system.other().letter(), b' '];
        self.output.write(&head[..1 + usize::from(self.lines.style.is_compact)]);
    }

    fn digit(&mut self, digit: bool) {
        self.output.plain_digits += 1;
        let digit = [b' ', b'0' + self.conversion.push(digit.into()).ones() as u8];
        self.output.write(&digit[usize::from(self.lines.style.is_compact)..]);
    }

    fn end(&mut self) {
        *self.conversion = Conversion::default();
        self.output.answer(b"\n");
    }

    fn reject(&mut self, line: u64, cause: Cause) {
        *self.conversion = Conversion::default();
        self.output.reject(line, cause, false);
    }

    fn report(&mut self, line: u64, cause: Cause) {
        self.output.report(line, cause);
    }
}

impl Bulk for Writer<'_> {
    fn take_lines(&mut self, chunk: &Chunk, place: &mut Position, tally: &mut Tally) {
        self.lines.take(chunk, place, tally, self.output);
    }

    fn take_digits(&mut self, text: Text) -> usize {
        if self.lines.style.is_compact {
            long::convert_digits::<true>(self.conversion, text, self.output)
        } else {
            long::convert_digits::<false>(self.conversion, text, self.output)
        }
    }
}
