//! One of several parts of a file.

use std::ops::Range;
use std::str::FromStr;
use std::{fmt, io};

use super::medium::RandomAccess;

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

    pub(super) fn is_first(self) -> bool {
        self.number == 1
    }

    /// Its part of `len` bytes, before that is moved to line ends.
    pub(super) fn share_of(self, len: u64) -> Range<u64> {
        let edge = |number| (u128::from(len) * u128::from(number) / u128::from(self.count)) as u64;
        edge(self.number - 1)..edge(self.number)
    }

    /// Its whole lines.
    pub(super) fn lines_in(self, text: RandomAccess) -> io::Result<Range<u64>> {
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
