//! The text in a [`Medium`], which any thread can read at any offset as UTF-8.

use std::io;
use std::ops::Range;

use encoding_rs::{Encoding, UTF_8, UTF_16LE};

use super::Chunk;
use super::medium::Medium;

/// How many units one read takes while looking for line feeds.
const SCAN: usize = 64 << 10;

/// Offsets in it count code units, which are bytes unless it is UTF-16.
#[derive(Clone, Copy)]
pub(super) struct RandomAccess<'a> {
    pub medium: &'a dyn Medium,
    encoding: &'static Encoding,
    /// The length of the byte order mark, which is no part of the text.
    mark_len: u64,
}

impl<'a> RandomAccess<'a> {
    pub fn open(medium: &'a dyn Medium) -> io::Result<Self> {
        let mark = Encoding::for_bom(medium.fill(0, &mut [0; 3])?);
        let (encoding, mark_len) = mark.unwrap_or((UTF_8, 0));
        Ok(Self { medium, encoding, mark_len: mark_len as u64 })
    }

    pub fn len(&self) -> u64 {
        self.medium.len().saturating_sub(self.mark_len) / self.unit_len() as u64
    }

    /// The best length for a chunk that starts at `offset`, if the medium has one.
    pub fn chunk_len(&self, offset: u64) -> Option<usize> {
        let start = self.byte_offset(offset);
        Some(((self.medium.chunk_end(start)? - start) as usize).div_ceil(self.unit_len()))
    }

    /// Gives `chunk` the `len` units from `offset`, as UTF-8.
    pub fn fill(&self, chunk: &mut Chunk, offset: u64, len: usize) -> io::Result<()> {
        if self.encoding != UTF_8 {
            return self.fill_from_utf16(chunk, offset, len);
        }
        // Where the input is expected to end, asking for one byte more shows whether it does.
        let asked = len + usize::from(offset + len as u64 >= self.len());
        let read = self.read(offset, chunk.room(asked))?.len();
        chunk.keep(read.min(len), read < asked);
        Ok(())
    }

    /// A surrogate pair belongs to the chunk that has its first unit, so this also reads the unit
    /// on either side.
    fn fill_from_utf16(&self, chunk: &mut Chunk, offset: u64, len: usize) -> io::Result<()> {
        let units_before = offset.min(1) as usize;
        let start = 2 * units_before;
        let end = 2 * (units_before + len);
        // The units are read in behind the most text that they can make, at three bytes each.
        let most_text = 3 * (len + 2);
        let (text, units) = chunk.room(most_text + end + 2).split_at_mut(most_text);
        let units = self.read(offset - units_before as u64, units)?;

        let high = usize::from(self.encoding == UTF_16LE);
        // `None` if the input ends inside the unit, which then counts as the second of a cut pair.
        let high_byte = |at: usize| units.get(at..at + 2).map(|unit| unit[high]);
        let past_pair = |at: usize| {
            let follows_first = at >= 2 && matches!(high_byte(at - 2), Some(0xD8..=0xDB));
            let is_second = follows_first && matches!(high_byte(at), None | Some(0xDC..=0xDF));
            units.len().min(if is_second { at + 2 } else { at })
        };
        let mut decoder = self.encoding.new_decoder_without_bom_handling();
        let (_, _, decoded, _) =
            decoder.decode_to_utf8(&units[past_pair(start)..past_pair(end)], text, true);
        let is_last = units.len() <= end;
        chunk.keep(decoded, is_last);
        Ok(())
    }

    /// The offset of the first line feed in `range`.
    pub fn find_line_feed(&self, range: Range<u64>) -> io::Result<Option<u64>> {
        let mut found = None;
        self.scan(range, |offset, units| {
            found = self.line_feeds(units).next().map(|at| offset + at as u64);
            found.is_none()
        })?;
        Ok(found)
    }

    pub fn count_line_feeds(&self, range: Range<u64>) -> io::Result<u64> {
        let mut count = 0;
        self.scan(range, |_, units| {
            count += match self.unit_len() {
                1 => memchr::memchr_iter(b'\n', units).count(),
                _ => self.line_feeds(units).count(),
            } as u64;
            true
        })?;
        Ok(count)
    }

    fn unit_len(&self) -> usize {
        if self.encoding == UTF_8 { 1 } else { 2 }
    }

    fn byte_offset(&self, offset: u64) -> u64 {
        self.mark_len + offset * self.unit_len() as u64
    }

    fn read<'b>(&self, offset: u64, buffer: &'b mut [u8]) -> io::Result<&'b [u8]> {
        self.medium.fill(self.byte_offset(offset), buffer)
    }

    /// Which of `units` are line feeds.
    fn line_feeds(&self, units: &[u8]) -> impl Iterator<Item = usize> {
        let line_feed: &[u8] = match self.unit_len() {
            1 => b"\n",
            _ if self.encoding == UTF_16LE => b"\n\0",
            _ => b"\0\n",
        };
        let candidates = memchr::memchr_iter(b'\n', units).map(|at| at / line_feed.len());
        candidates.filter(|at| units[at * line_feed.len()..].starts_with(line_feed))
    }

    /// Passes on the pieces of `range` with their offsets, while `visit` wants more.
    fn scan(&self, range: Range<u64>, mut visit: impl FnMut(u64, &[u8]) -> bool) -> io::Result<()> {
        let mut buffer = vec![0; SCAN * self.unit_len()];
        for offset in range.clone().step_by(SCAN) {
            let len = (range.end - offset).min(SCAN as u64) as usize * self.unit_len();
            if !visit(offset, self.read(offset, &mut buffer[..len])?) {
                break;
            }
        }
        Ok(())
    }
}
