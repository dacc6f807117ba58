//! Ancient numbers: the reflected Gray code, to and from binary.
//!
//! ```
//! use tristream::ancient::{Number, System};
//!
//! let five: Number = "b 101".parse()?;
//! assert_eq!(five.convert().to_string(), "a 1 1 1");
//! assert_eq!(five.convert().system(), System::Ancient);
//! assert_eq!(five.convert().convert(), five);
//! # Ok::<(), tristream::ancient::ParseError>(())
//! ```

mod kernel;
mod model;
mod parse;
mod reader;

use std::ops::RangeInclusive;

use fearless_simd::{Simd, dispatch};

use self::kernel::{convert_digits, read_run};
use self::model::Conversion;
pub use self::model::{Number, System, TooLarge};
pub use self::parse::ParseError;
pub(crate) use self::parse::{Event, Parser, Tally};
pub(crate) use self::reader::{LETTERS, NumberSink, Survey};
use crate::lines::{BadLine, FastPath, Gaps, LetterCase, Options, Spelling};
use crate::simd::{BLOCK, COMPACT, Digits, SPACED, Vectors};
use crate::stream::{Chunk, Converter, Output, Position, Text};

/// The spelling that the kernel wants.
const SPELLING: Spelling =
    Spelling { letters: LetterCase::Lower, gaps: Gaps::None, drop_zeros_after: None };

/// The most digits that are held, which keeps memory flat.
const MAX_HELD: usize = 1_000_000;

#[cfg(test)]
thread_local! {
    /// How many digits this thread has converted without a kernel. Only speed would show that all are.
    pub(crate) static PLAIN_DIGITS: std::cell::Cell<u64> = const { std::cell::Cell::new(0) };
}

/// The `ancient` job.
pub(crate) struct Ancient {
    pub options: Options,
    /// `a 111` instead of `a 1 1 1`.
    pub is_compact: bool,
}

/// What a chunk needs to know of those before it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Carry {
    parser: Parser,
    /// The number that the last chunk cut.
    open: OpenNumber,
}

impl Converter for Ancient {
    type State = Carry;
    type Survey = Survey;
    type Notes = ();

    fn start(&self) -> Carry {
        Carry { parser: Parser::new(self.options), open: OpenNumber::None }
    }

    fn usual_initials(&self) -> Option<RangeInclusive<u8>> {
        Some(LETTERS)
    }

    fn survey(&self, chunk: &Chunk) -> Survey {
        Survey::of(chunk)
    }

    fn advance(&self, Carry { parser, open }: &mut Carry, chunk: &Chunk, survey: Survey) {
        if chunk.line_count() > 0 {
            *open = OpenNumber::None;
        }
        let mut follow = |event| open.follow(&event, self.options.with_input);
        if let Some((run, has_odd_ones)) = parser.skip_chunk(chunk, survey, &mut follow) {
            open.skip_run(run, has_odd_ones);
        }
    }

    fn convert(&self, Carry { parser, open }: &mut Carry, chunk: &Chunk, output: &mut Output) {
        // Tidying would drop the blank lines.
        let fast_path = FastPath::new((!self.options.every_line).then_some(SPELLING));
        let line = chunk.line_number(Position::default());
        let mut writer =
            Writer { job: self, vectors: chunk.vectors, fast_path, open, line, output };
        parser.read_chunk(chunk, &mut writer);
    }

    fn finish(&self, Carry { parser, .. }: &Carry, output: &mut Output) {
        if let Some((line, cause)) = parser.cut_off() {
            output.report(line, cause);
        }
        output.warning = parser.tally.warning();
    }

    fn resume(&self, first: &Chunk, _before: &Chunk) -> Option<Carry> {
        Some(Carry { parser: self.start().parser.resume(first)?, open: OpenNumber::None })
    }
}

/// What is kept of a number between its letter and the end of its line.
#[derive(Clone, Debug, PartialEq)]
enum OpenNumber {
    /// There is no such number.
    None,
    /// The answer is written as the digits arrive.
    Converting(Conversion),
    /// The case has to be written before its answer, so the digits are held until the line ends.
    Held(Number),
    /// The number was held, and has been rejected for having more than [`MAX_HELD`] digits.
    TooLong,
}

impl OpenNumber {
    /// Moves past what the parser has found.
    #[inline]
    fn follow(&mut self, event: &Event, with_input: bool) {
        match (event, &mut *self) {
            (&Event::Start(system), _) if with_input => *self = Self::Held(Number::start(system)),
            (&Event::Start(system), _) => *self = Self::Converting(Conversion::new(system)),
            (&Event::Digit(digit), Self::Converting(conversion)) => {
                _ = conversion.push(digit.into())
            }
            (&Event::Digit(digit), _) => self.hold(digit.into()),
            (Event::End | Event::Malformed(_), _) => *self = Self::None,
            (Event::Miscount(_), _) => {}
        }
    }

    /// Moves past a `run` of digits and blanks that ends a chunk. Only a held number reads them all.
    fn skip_run(&mut self, run: Text, has_odd_ones: bool) {
        match self {
            Self::Converting(Conversion { from: System::Ancient, last_binary }) => {
                *last_binary ^= has_odd_ones
            }
            Self::Converting(Conversion { from: System::Binary, last_binary }) => {
                let last_digit = memchr::memrchr2(b'0', b'1', run.bytes());
                *last_binary = last_digit.map_or(*last_binary, |at| run.bytes()[at] == b'1')
            }
            Self::Held(_) => _ = self.hold_run(run),
            Self::None | Self::TooLong => {}
        }
    }

    /// Holds the digits and blanks that `text` starts with, and returns their length.
    fn hold_run(&mut self, text: Text) -> usize {
        let mut read = 0;
        dispatch!(text.vectors.0, simd => loop {
            let (digits, len) = read_run(simd, &text.padded[read..]);
            self.hold(digits);
            if len < BLOCK {
                return read + len;
            }
            read += BLOCK;
        })
    }

    /// Adds to a held number, unless that would make it too long.
    #[inline(always)]
    fn hold(&mut self, digits: Digits) {
        match self {
            Self::Held(held) if held.len + digits.len > MAX_HELD => *self = Self::TooLong,
            Self::Held(held) => held.push(digits),
            _ => {}
        }
    }
}

/// Writes the answers to the numbers of one chunk.
struct Writer<'a> {
    job: &'a Ancient,
    vectors: Vectors,
    fast_path: FastPath,
    open: &'a mut OpenNumber,
    /// The number of the line that the next digits are on.
    line: u64,
    output: &'a mut Output,
}

impl Writer<'_> {
    /// Applies `change` to the open number, and rejects that if it has now become too long. That
    /// cannot wait for the end of its line, which may never come.
    #[inline]
    fn change_open<T>(&mut self, change: impl FnOnce(&mut OpenNumber) -> T) -> T {
        let was_too_long = matches!(self.open, OpenNumber::TooLong);
        let result = change(self.open);
        if matches!(self.open, OpenNumber::TooLong) && !was_too_long {
            const { assert!(MAX_HELD == 1_000_000) };
            let cause = "a number of over 1,000,000 digits is too long to write beside its answer";
            self.output.reject(self.line, cause, true);
        }
        result
    }
}

impl NumberSink for Writer<'_> {
    fn take_event(&mut self, line: u64, event: Event) {
        let (is_compact, with_input) = (self.job.is_compact, self.job.options.with_input);
        let output = &mut *self.output;
        match (&event, &*self.open) {
            (Event::Start(system), _) if !with_input => {
                write_letter(system.other(), is_compact, output)
            }
            (&Event::Digit(digit), &OpenNumber::Converting(mut conversion)) => {
                let spaced = [b' ', b'0' + conversion.push(digit.into()).ones() as u8];
                output.write(if is_compact { &spaced[1..] } else { &spaced });
                #[cfg(test)]
                PLAIN_DIGITS.set(PLAIN_DIGITS.get() + 1);
            }
            // A held number is written when it ends.
            (Event::Start(_) | Event::Digit(_), _) => {}
            // A number that is too long already has `invalid` for its answer.
            (Event::End | Event::Malformed(_), OpenNumber::TooLong) => {}
            (Event::End, open) => {
                if let OpenNumber::Held(held) = open {
                    dispatch!(self.vectors.0, simd => write_held(simd, held, is_compact, output));
                }
                output.end_plain_case();
            }
            (Event::Malformed(cause), _) => output.reject(line, cause, with_input),
            (Event::Miscount(cause), _) => output.report(line, cause),
        }
        self.line = line;
        self.change_open(|open| open.follow(&event, with_input));
    }

    fn take_blank_line(&mut self, line: u64) {
        if self.job.options.every_line {
            self.output.reject(line, BadLine::Blank, self.job.options.with_input);
        }
    }

    fn take_lines(&mut self, chunk: &Chunk, position: &mut Position, tally: &mut Tally) {
        self.fast_path.take_lines(chunk, position, &mut |text| {
            let answered = kernel::answer(text, self.job, tally.room(), self.output);
            tally.add(answered.lines);
            self.output.cases += answered.lines as u64;
            answered
        });
    }

    fn take_digits(&mut self, text: Text) -> usize {
        match self.open {
            OpenNumber::Converting(conversion) if self.job.is_compact => {
                convert_digits::<COMPACT>(conversion, text, self.output)
            }
            OpenNumber::Converting(conversion) => {
                convert_digits::<SPACED>(conversion, text, self.output)
            }
            _ => self.change_open(|open| open.hold_run(text)),
        }
    }
}

/// In the spaced form, each digit brings the space before it.
fn write_letter(system: System, is_compact: bool, output: &mut Output) {
    let spaced = [system.letter(), b' '];
    output.write(if is_compact { &spaced } else { &spaced[..1] });
}

/// Writes a held number, a tab, and its answer.
#[inline(always)]
fn write_held<S: Simd>(simd: S, held: &Number, is_compact: bool, output: &mut Output) {
    write_letter(held.system(), COMPACT, output);
    for digits in held.limbs() {
        let len = digits.spell::<S, COMPACT>(simd, output.room_array());
        output.commit(len);
    }
    output.write(b"\t");
    write_letter(held.system().other(), is_compact, output);
    let mut conversion = Conversion::new(held.system());
    for digits in held.limbs() {
        let (answer, room) = (conversion.push_with(simd, digits), output.room_array());
        let len = match is_compact {
            true => answer.spell::<S, COMPACT>(simd, room),
            false => answer.spell::<S, SPACED>(simd, room),
        };
        output.commit(len);
    }
}
