//! One of several parts of a file.

use std::ops::Range;
use std::str::FromStr;
use std::{fmt, io};

use super::random_access::RandomAccess;
use super::{Chunk, Converter};
use crate::simd::Vectors;

/// As an offset: wherever the input ends.
const END_OF_INPUT: u64 = u64::MAX;

/// How much to show [`Converter::resume`], at the first try and at the second.
const LOOK_BACK: [usize; 2] = [16 << 10, 512 << 10];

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

    pub(super) fn is_first(self) -> bool {
        self.number == 1
    }

    /// Its part of `len` bytes, before that is moved to line ends.
    pub(super) fn share_of(self, len: u64) -> Range<u64> {
        let edge = |number| (u128::from(len) * u128::from(number) / u128::from(self.count)) as u64;
        edge(self.number - 1)..edge(self.number)
    }

    /// Finds the part in `text`. If the text just before it is enough to go on from, this also sets
    /// `start` to the state and the line number there.
    pub(super) fn locate<'a, C: Converter>(
        self,
        text: RandomAccess<'a>,
        converter: &C,
        start: &mut (C::State, u64),
    ) -> io::Result<Part<'a>> {
        let answered = self.lines_in(text)?;
        let is_whole = self == Self::WHOLE;
        let mut part = Part { text, offset: 0, answered, is_whole, unread: None, skipped_lines: 0 };
        let edge = part.answered.start;
        for len in LOOK_BACK.into_iter().filter(|&len| edge > len as u64) {
            let read = |offset| {
                let mut chunk = Chunk::new(Vectors::best());
                text.fill(&mut chunk, offset, len)?;
                chunk.seal(None);
                io::Result::Ok(chunk)
            };
            let (first, before) = (read(0)?, read(edge - len as u64)?);
            if let Some(state) = converter.resume(&first, &before) {
                *start = (state, before.tail().0);
                part.offset = edge;
                part.unread = Some(0..edge - len as u64);
                break;
            }
        }
        Ok(part)
    }

    /// Its whole lines.
    fn lines_in(self, text: RandomAccess) -> io::Result<Range<u64>> {
        let next_line = |range| -> io::Result<_> {
            Ok(text.find_line_feed(range)?.map(|at| at + 1).filter(|&start| start < text.len()))
        };
        let share = self.share_of(text.len());
        // With no line end in its share, a shard is empty, however far off the next one is.
        let start = if self.is_first() { Some(0) } else { next_line(share.clone())? };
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

/// What a run reads of a text with random access.
pub(super) struct Part<'a> {
    pub text: RandomAccess<'a>,
    /// Where the next chunk starts. Up to `answered`, text is read only for the state that it leaves.
    offset: u64,
    answered: Range<u64>,
    is_whole: bool,
    /// What was passed over, until a fault needs its lines counted.
    unread: Option<Range<u64>>,
    skipped_lines: u64,
}

impl Part<'_> {
    /// The best length for the next chunk, if the medium has one.
    pub fn chunk_len(&self) -> Option<usize> {
        self.text.chunk_len(self.offset)
    }

    /// The offset and length of the next chunk, which has at most `len` units and crosses neither
    /// edge of the shard, and whether it lies inside.
    pub fn take(&mut self, len: usize) -> Option<(u64, usize, bool)> {
        let (offset, Range { start, end }) = (self.offset, self.answered.clone());
        let len = (if offset < start { start } else { end } - offset).min(len as u64);
        self.offset += len;
        (len > 0).then_some((offset, len as usize, offset >= start))
    }

    /// What to add to the run's line numbers.
    pub fn skipped_lines(&mut self) -> io::Result<u64> {
        if let Some(unread) = self.unread.take() {
            self.skipped_lines = self.text.count_line_feeds(unread)?;
        }
        Ok(self.skipped_lines)
    }

    /// Other shards may share the file's position, so only a whole run moves it.
    pub fn leave(self) -> io::Result<()> {
        self.text.medium.leave(self.is_whole)
    }
}
