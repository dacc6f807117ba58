//! Cuts an input into chunks, on the calling thread.
//!
//! Of a medium it only hands out ranges, which any thread can then read. A stream it reads itself, so
//! a reader need not be `Send`, and no worker is stuck in a read when the run ends.

use std::io::{self, Read};
use std::mem;
use std::ops::Range;

use super::medium::{RandomAccess, in_order};
use super::reader::Stream;
use super::{Chunk, Converter, Error, Input, Shard};
use crate::simd::Vectors;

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
            None => 0..u64::MAX,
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
            let read = |range| {
                let mut chunk = Chunk::new(Vectors::best());
                text.fill(&mut chunk, range)?;
                chunk.seal(None);
                io::Result::Ok(chunk)
            };
            let (first, before) = (read(0..len)?, read(start - len..start)?);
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
