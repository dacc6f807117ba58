//! Cuts an input, or one shard of it, into chunks on the calling thread.
//!
//! Of a medium it only hands out ranges, which any thread can then read. A stream it reads itself, so
//! a reader need not be `Send`, and no worker is stuck in a read when the run ends.

use std::io::{self, Read};
use std::ops::Range;
use std::str::FromStr;
use std::{fmt, mem};

use super::medium::{RandomAccess, in_order};
use super::reader::Stream;
use super::{Converter, Error, Input};

/// How much to show [`Converter::resume`], at the first try and at the second.
const LOOK_BACK: [u64; 2] = [16 << 10, 512 << 10];

/// How far a run has got in its input.
pub(crate) struct Feed<'a> {
    /// The text of a medium. Without one, it is in `stream`.
    pub(super) text: Option<RandomAccess<'a>>,
    pub(super) stream: Stream<'a>,
    /// Where the next chunk starts.
    pub(super) offset: u64,
    /// The bytes of the chunks that have come out of the window, as UTF-8.
    pub(super) returned: u64,
    /// The lines of the shard. Text before them is read only for the state that it leaves.
    pub(super) answered: Range<u64>,
    is_whole: bool,
    /// What was passed over on the way to the shard, until a fault needs its lines counted.
    skipped: Option<Range<u64>>,
    skipped_lines: u64,
    /// What a read error becomes, which tells the cases of a check from its answers.
    read_error: fn(io::Error) -> Error,
}

impl<'a> Feed<'a> {
    pub(super) fn open(
        input: &'a mut Input,
        read_error: fn(io::Error) -> Error,
    ) -> io::Result<Self> {
        let mut stream = mem::take(&mut input.stream);
        stream.follow_byte_order_mark()?;
        let text = input.medium.as_deref().map(RandomAccess::open).transpose()?;
        let answered = match text {
            Some(text) => input.shard.lines_in(text)?,
            None => 0..END_OF_INPUT,
        };
        Ok(Self {
            text,
            stream,
            offset: 0,
            returned: 0,
            answered,
            is_whole: input.shard == Shard::WHOLE,
            skipped: None,
            skipped_lines: 0,
            read_error,
        })
    }

    /// Jumps to the start of the shard, if the text just before it shows the state there. Returns the
    /// state and the line number that the next chunk starts with.
    pub(super) fn skip_to_shard<C: Converter>(
        &mut self,
        converter: &C,
    ) -> io::Result<(C::State, u64)> {
        let start = self.answered.start;
        for len in LOOK_BACK.into_iter().filter(|&len| len < start) {
            let Some(text) = self.text else { break };
            let (first, before) = (text.chunk(0..len)?, text.chunk(start - len..start)?);
            if let Some(state) = converter.resume(&first, &before) {
                self.offset = start;
                self.skipped = Some(0..start - len);
                return Ok((state, before.tail().0));
            }
        }
        Ok((converter.start(), 1))
    }

    /// The range of a medium's next chunk, which has at most `len` units and crosses neither edge of
    /// the shard. `None` at the end of the shard.
    ///
    /// The error is that of [`Medium::list_to`](super::medium::Medium::list_to).
    pub(super) fn next_range(
        &mut self,
        text: RandomAccess,
        len: usize,
    ) -> io::Result<Option<Range<u64>>> {
        let Range { start, end } = self.answered;
        let edge = if self.offset < start { start } else { end };
        let range = self.offset..edge.min(self.offset + len as u64);
        text.list_to(range.end)?;
        self.offset = range.end;
        Ok(if range.is_empty() { None } else { Some(range) })
    }

    /// Reads the rest of a medium as a stream. All its chunks so far must have been returned.
    ///
    /// This is rare, so it simply decodes the text from the start again, and drops what it has had.
    pub(super) fn go_on_in_order(&mut self, text: RandomAccess<'a>) -> io::Result<()> {
        self.text = None;
        self.stream = in_order(text.medium)?;
        self.stream.follow_byte_order_mark()?;
        io::copy(&mut (&mut self.stream).take(self.returned), &mut io::sink()).map(drop)
    }

    /// What to add to a chunk's line numbers, since a shard does not read all that comes before it.
    pub fn skipped_lines(&mut self) -> Result<u64, Error> {
        if let (Some(text), Some(skipped)) = (self.text, self.skipped.take()) {
            self.skipped_lines = text.count_line_feeds(skipped).map_err(|it| self.failed(it))?;
        }
        Ok(self.skipped_lines)
    }

    /// Ends a run with `result`, unless closing the input fails.
    pub fn close(mut self, result: Result<(), Error>) -> Result<(), Error> {
        let closed = match (self.text, &result) {
            // Other shards may share the file's position, so only a whole run moves it.
            (Some(text), Ok(())) => text.medium.leave(self.is_whole),
            (None, Ok(()) | Err(Error::Malformed(_))) => self.stream.verify(),
            _ => Ok(()),
        };
        closed.map_err(|error| self.failed(error)).and(result)
    }

    pub(super) fn failed(&self, error: io::Error) -> Error {
        Error::of_io(error, self.read_error)
    }
}

/// As an offset: wherever the input ends.
const END_OF_INPUT: u64 = u64::MAX;

/// The K-th of N parts of an input. Their outputs, joined in order, are the whole output.
///
/// The parts are about equal in bytes and are cut at line ends. A case belongs to the part that
/// holds its last line.
///
/// ```
/// use tristream::Shard;
///
/// assert_eq!("2/8".parse().ok(), Shard::new(2, 8));
/// assert_eq!(Shard::new(2, 8).map(|shard| (shard.number(), shard.count())), Some((2, 8)));
/// assert_eq!(Shard::new(0, 8), None);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shard {
    number: u64,
    count: u64,
}

/// Why some text is not a [`Shard`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected K/N with K from 1 to N, such as 2/8")]
#[non_exhaustive]
pub struct ParseShardError;

impl Shard {
    pub(super) const WHOLE: Self = Self { number: 1, count: 1 };

    /// The part with this number, if that is from 1 to `count`.
    pub fn new(number: u64, count: u64) -> Option<Self> {
        (1..=count).contains(&number).then_some(Self { number, count })
    }

    /// Which part it is, counted from 1.
    pub const fn number(self) -> u64 {
        self.number
    }

    /// How many parts there are.
    pub const fn count(self) -> u64 {
        self.count
    }

    /// Its part of `len` bytes, before that is moved to line ends.
    pub(super) fn share_of(self, len: u64) -> Range<u64> {
        let edge = |number| (u128::from(len) * u128::from(number) / u128::from(self.count)) as u64;
        edge(self.number - 1)..edge(self.number)
    }

    /// Its whole lines.
    fn lines_in(self, text: RandomAccess) -> io::Result<Range<u64>> {
        let next_line = |range| -> io::Result<_> {
            Ok(text.find_line_feed(range)?.map(|at| at + 1).filter(|&start| start < text.len()))
        };
        let share = self.share_of(text.len());
        // With no line end in its share, a shard is empty, however far off the next one is.
        let start = if self.number == 1 { Some(0) } else { next_line(share.clone())? };
        let Some(start) = start else { return Ok(0..0) };
        Ok(start..next_line(share.end..text.len())?.unwrap_or(END_OF_INPUT))
    }
}

impl FromStr for Shard {
    type Err = ParseShardError;

    fn from_str(text: &str) -> Result<Self, ParseShardError> {
        let shard =
            |(number, count): (&str, &str)| Self::new(number.parse().ok()?, count.parse().ok()?);
        text.split_once('/').and_then(shard).ok_or(ParseShardError)
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}
