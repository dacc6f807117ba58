//! Bytes that any thread can read at any offset, and the text in them.
//!
//! A memory map would be quicker than reading a file, but truncating a mapped file kills the process.

use std::borrow::Borrow;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::{Deref, Range};

use encoding_rs::mem::convert_utf16_to_utf8;
use encoding_rs::{Encoding, UTF_8, UTF_16LE};
use memchr::memmem::find_iter;

use super::reader::Stream;
use super::{Chunk, platform};
use crate::simd::Vectors;

/// How many units one read takes while looking for line feeds.
const SCAN: usize = 64 << 10;

/// Puts a decoder in front of a reader.
pub(super) type InOrderDecoder = for<'a> fn(Box<dyn Read + 'a>) -> Box<dyn Read + 'a>;

/// Why the frames of an archive could not be listed.
#[derive(Debug, thiserror::Error)]
pub(super) enum ListError {
    /// The rest can only be decoded in order, as when `cat` has joined BGZF and ordinary gzip.
    #[error("a shard needs a regular file that is uncompressed, BGZF or seekable zstd")]
    InOrderOnly,
    #[error(transparent)]
    Read(#[from] io::Error),
}

/// This is for a caller that cannot go on in order.
impl From<ListError> for io::Error {
    fn from(error: ListError) -> Self {
        match error {
            ListError::InOrderOnly => Self::new(io::ErrorKind::NotSeekable, error),
            ListError::Read(error) => error,
        }
    }
}

/// A slice, a regular file, or the text in an archive of independent frames.
pub(super) trait Medium: Sync {
    /// The length of the medium when it was opened. A file may have grown since. For an archive this is only an
    /// estimate, until all its frames are [listed](Self::list_to).
    fn len(&self) -> u64;

    /// Finds the frames of an archive, up to the one that has the byte at `offset`.
    fn list_to(&self, _offset: u64) -> Result<(), ListError> {
        Ok(())
    }

    /// Returns the archive and what decodes it in order, if listing may yet end in [`ListError::InOrderOnly`].
    fn unlisted_archive(&self) -> Option<(&dyn Medium, InOrderDecoder)> {
        None
    }

    /// Reads from `offset`, as [`Read::read`] does.
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize>;

    /// Returns the end of the group of frames that holds `offset`, so that one thread decodes the group.
    /// A plain file has none.
    fn chunk_end(&self, _offset: u64) -> Option<u64> {
        None
    }

    /// Leaves a file's position at the end if it `is_consumed`, and else where it was.
    fn leave(&self, _is_consumed: bool) -> io::Result<()> {
        Ok(())
    }

    /// Fills `buffer` from `offset`, as far as the bytes go, and returns the filled part.
    fn fill<'b>(&self, offset: u64, buffer: &'b mut [u8]) -> io::Result<&'b [u8]> {
        let mut len = 0;
        while len < buffer.len() {
            match self.read_at(offset + len as u64, &mut buffer[len..]) {
                Ok(0) => break,
                Ok(read) => len += read,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(&buffer[..len])
    }
}

impl Medium for &[u8] {
    fn len(&self) -> u64 {
        <[u8]>::len(self) as u64
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        (&self[offset.min(Medium::len(self)) as usize..]).read(buffer)
    }
}

/// The bytes of a regular file from `start` on. It ended at `end` when it was opened.
pub(super) struct RegularFile<F> {
    pub file: F,
    pub start: u64,
    pub end: u64,
}

impl<F: Borrow<File> + Sync> Medium for RegularFile<F> {
    fn len(&self) -> u64 {
        self.end.saturating_sub(self.start)
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let file = self.file.borrow();
        let len = platform::read_at(file, buffer, self.start + offset)?;
        // Half of a line can look like a whole one, so an early end must not pass for the real one.
        if len == 0 && offset < self.len() && file.metadata()?.len() < self.end {
            return Err(io::Error::other("the file shrank while it was being read"));
        }
        Ok(len)
    }

    fn leave(&self, is_consumed: bool) -> io::Result<()> {
        let position = if is_consumed { SeekFrom::End(0) } else { SeekFrom::Start(self.start) };
        self.file.borrow().seek(position).map(drop)
    }
}

/// All of a medium, owned or borrowed, as a stream.
pub(super) fn in_order<'a>(
    medium: impl Deref<Target = dyn Medium + 'a> + 'a,
) -> io::Result<Stream<'a>> {
    let decoder = medium.unlisted_archive().map(|(_, decoder)| decoder);
    let stream = Stream::new(InOrder { medium, offset: 0 }, |_| true);
    match decoder {
        Some(decoder) => stream.decode_with(|archive| Ok(decoder(archive))),
        None => Ok(stream),
    }
}

/// Reads a medium from start to end, or its [archive](Medium::unlisted_archive) if it has one.
struct InOrder<M> {
    medium: M,
    offset: u64,
}

impl<'a, M: Deref<Target = dyn Medium + 'a>> Read for InOrder<M> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let archive = self.medium.unlisted_archive().map(|(archive, _)| archive);
        let len = archive.unwrap_or(&*self.medium).read_at(self.offset, buffer)?;
        self.offset += len as u64;
        if len == 0 {
            self.medium.leave(true)?;
        }
        Ok(len)
    }
}

/// The text in a [`Medium`], which can be read at any offset as UTF-8.
///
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

    /// Lists the frames that filling a chunk up to `end` needs. That looks at one unit more.
    pub fn list_to(&self, end: u64) -> Result<(), ListError> {
        self.medium.list_to(self.byte_offset(end + 1))
    }

    /// The best length for a chunk that starts at `offset`, if the medium has one.
    pub fn chunk_len(&self, offset: u64) -> Option<usize> {
        let start = self.byte_offset(offset);
        Some(((self.medium.chunk_end(start)? - start) as usize).div_ceil(self.unit_len()))
    }

    /// Gives `chunk` the units in `range`, as UTF-8.
    pub fn fill(&self, chunk: &mut Chunk, range: Range<u64>) -> io::Result<()> {
        let (offset, len) = (range.start, (range.end - range.start) as usize);
        chunk.is_from_utf16 = self.encoding != UTF_8;
        if chunk.is_from_utf16 {
            return self.fill_from_utf16(chunk, offset, len);
        }
        // Where the input is expected to end, asking for one byte more shows whether it does.
        let asked = len + usize::from(range.end >= self.len());
        let read = self.read(offset, chunk.room(asked))?.len();
        chunk.keep(read.min(len), read < asked);
        Ok(())
    }

    /// A surrogate pair belongs to the chunk that has its first unit, so this also reads the unit
    /// on either side.
    fn fill_from_utf16(&self, chunk: &mut Chunk, offset: u64, len: usize) -> io::Result<()> {
        let start = offset.min(1) as usize;
        let end = start + len;
        // The units are read in behind the most text that they can make, at three bytes each.
        let most_text = (3 * (len + 2)).next_multiple_of(align_of::<u16>());
        let (text, bytes) = chunk.room(most_text + 2 * (end + 1)).split_at_mut(most_text);
        let bytes_read = self.read(offset - start as u64, bytes)?.len();
        let units = self.make_native_units(bytes, bytes_read);

        let past_pair = |at: usize| match units.get(at.saturating_sub(1)..=at) {
            Some([0xD800..=0xDBFF, 0xDC00..=0xDFFF]) => at + 1,
            _ => at.min(units.len()),
        };
        // This is vectorized, where a `Decoder` takes one unit at a time.
        let decoded = convert_utf16_to_utf8(&units[past_pair(start)..past_pair(end)], text);
        chunk.keep(decoded, bytes_read <= 2 * end);
        Ok(())
    }

    /// Turns the UTF-16 at the start of `bytes` into units in this machine's byte order. `bytes` must be
    /// aligned for a `u16`, and of an even length.
    fn make_native_units<'b>(&self, bytes: &'b mut [u8], bytes_read: usize) -> &'b [u16] {
        let units: &mut [u16] = &mut bytemuck::cast_slice_mut(bytes)[..bytes_read.div_ceil(2)];
        if (self.encoding == UTF_16LE) != cfg!(target_endian = "little") {
            units.iter_mut().for_each(|unit| *unit = unit.swap_bytes());
        }
        // An input that ends inside a unit gets one replacement character, as it does in a stream.
        let is_cut = !bytes_read.is_multiple_of(2);
        if is_cut {
            let whole_units = bytes_read / 2;
            // If the cut unit would end a pair, the unpaired one before it becomes that character.
            if let [.., 0xD800..=0xDBFF] = units[..whole_units] {
                return &units[..whole_units];
            }
            units[whole_units] = char::REPLACEMENT_CHARACTER as u16;
        }
        units
    }

    /// The units in `range` as a chunk of their own, whose lines count from 1.
    pub fn chunk(&self, range: Range<u64>) -> io::Result<Chunk> {
        let mut chunk = Chunk::new(Vectors::best());
        self.fill(&mut chunk, range)?;
        chunk.seal(None);
        Ok(chunk)
    }

    /// The offset of the first line feed in `range`.
    pub fn find_line_feed(&self, range: Range<u64>) -> io::Result<Option<u64>> {
        let line_feed: &[u8] = match self.unit_len() {
            1 => b"\n",
            _ if self.encoding == UTF_16LE => b"\n\0",
            _ => b"\0\n",
        };
        let mut buffer = vec![0; SCAN * self.unit_len()];
        for part in parts(range) {
            let len = (part.end - part.start) as usize * self.unit_len();
            let units = self.read(part.start, &mut buffer[..len])?;
            // In UTF-16, the same two bytes can also be the halves of two units.
            if let Some(at) = find_iter(units, line_feed).find(|at| at % self.unit_len() == 0) {
                return Ok(Some(part.start + (at / self.unit_len()) as u64));
            }
        }
        Ok(None)
    }

    /// Counts the line feeds in `range`, which must end before the text does.
    pub fn count_line_feeds(&self, range: Range<u64>) -> io::Result<u64> {
        parts(range).map(|part| Ok(self.chunk(part)?.line_count() as u64)).sum()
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
}

/// Cuts `range` into parts that one read takes.
fn parts(Range { start, end }: Range<u64>) -> impl Iterator<Item = Range<u64>> {
    (start..end).step_by(SCAN).map(move |start| start..end.min(start + SCAN as u64))
}
