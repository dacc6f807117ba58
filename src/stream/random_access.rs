//! Input that any thread can read at any offset: a slice or a regular file.
//!
//! A memory map would be quicker still, but truncating a mapped file kills the process.

use std::borrow::Borrow;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;

use encoding_rs::{Encoding, UTF_8, UTF_16LE};

use super::{Chunk, platform};

/// What one read takes while looking for line feeds.
const SCAN: usize = 64 << 10;

enum Medium<'a> {
    Slice(&'a [u8]),
    /// With its position when it was opened.
    File(Box<dyn Borrow<File> + Sync + 'a>, u64),
}

/// Offsets in it count code units, which are bytes unless it is UTF-16.
pub(super) struct RandomAccess<'a> {
    medium: Medium<'a>,
    /// Where the text is in the medium, as of opening it.
    bytes: Range<u64>,
    encoding: &'static Encoding,
}

impl<'a> RandomAccess<'a> {
    pub fn slice(bytes: &'a [u8]) -> Self {
        Self { medium: Medium::Slice(bytes), bytes: 0..bytes.len() as u64, encoding: UTF_8 }
    }

    /// A regular file of `len` bytes, from its present position.
    pub fn file(file: impl Borrow<File> + Sync + 'a, len: u64) -> io::Result<Self> {
        let start = file.borrow().stream_position()?;
        Ok(Self { medium: Medium::File(Box::new(file), start), bytes: start..len, encoding: UTF_8 })
    }

    pub fn len(&self) -> u64 {
        self.bytes.end.saturating_sub(self.bytes.start) / self.width() as u64
    }

    /// Its length in units, before any byte order mark has been followed.
    pub fn expected_len(&self) -> u64 {
        let mark = self.read(0, &mut [0; 3]).ok().and_then(Encoding::for_bom);
        self.len() >> u32::from(mark.is_some_and(|(encoding, _)| encoding != UTF_8))
    }

    pub fn starts_with(&self, prefix: &[u8]) -> io::Result<bool> {
        Ok(self.read(0, &mut vec![0; prefix.len()])? == prefix)
    }

    pub fn follow_byte_order_mark(&mut self) -> io::Result<()> {
        if let Some((encoding, len)) = Encoding::for_bom(self.read(0, &mut [0; 3])?) {
            self.encoding = encoding;
            self.bytes.start += len as u64;
        }
        Ok(())
    }

    /// Gives `chunk` the `len` units from `offset`, as UTF-8.
    pub fn fill(&self, chunk: &mut Chunk, offset: u64, len: usize) -> io::Result<()> {
        // One unit more shows whether the input ends here.
        if self.encoding == UTF_8 {
            let read = self.read(offset, chunk.room(len + 1))?.len();
            chunk.keep(read.min(len), read <= len);
            return Ok(());
        }
        self.fill_from_utf16(chunk, offset, len)
    }

    /// A surrogate pair belongs to the chunk that has its first unit, so this also reads the unit
    /// on either side.
    fn fill_from_utf16(&self, chunk: &mut Chunk, offset: u64, len: usize) -> io::Result<()> {
        let before = offset.min(1) as usize;
        let (start, end) = (2 * before, 2 * (before + len));
        // The units are read in behind the most text that they can make.
        let most_text = 3 * (len + 2);
        let (text, units) = chunk.room(most_text + end + 2).split_at_mut(most_text);
        let units = self.read(offset - before as u64, units)?;

        let high_byte = |at: usize| units.get(at + usize::from(self.encoding == UTF_16LE));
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
            count += match self.width() {
                1 => memchr::memchr_iter(b'\n', units).count(),
                _ => self.line_feeds(units).count(),
            } as u64;
            true
        })?;
        Ok(count)
    }

    /// Leaves a file's position where reading it through would, or else where it was.
    pub fn leave(&self, is_consumed: bool) -> io::Result<()> {
        let Medium::File(file, start) = &self.medium else { return Ok(()) };
        let mut file: &File = (**file).borrow();
        file.seek(if is_consumed { SeekFrom::End(0) } else { SeekFrom::Start(*start) }).map(drop)
    }

    /// Its bytes, in order.
    pub fn into_reader(self) -> impl Read + 'a {
        Cursor { text: self, offset: 0 }
    }

    /// Bytes in a unit.
    fn width(&self) -> usize {
        if self.encoding == UTF_8 { 1 } else { 2 }
    }

    fn line_feeds(&self, units: &[u8]) -> impl Iterator<Item = usize> {
        let width = self.width();
        let line_feed =
            &[0, b'\n', 0][usize::from(width == 1 || self.encoding == UTF_16LE)..][..width];
        let found = memchr::memchr_iter(b'\n', units).map(move |at| at / width);
        found.filter(move |at| units[at * width..].starts_with(line_feed))
    }

    /// Passes on the pieces of `range` with their offsets, while `visit` wants more.
    fn scan(&self, range: Range<u64>, mut visit: impl FnMut(u64, &[u8]) -> bool) -> io::Result<()> {
        let mut buffer = vec![0; SCAN * self.width()];
        for offset in range.clone().step_by(SCAN) {
            let len = (range.end - offset).min(SCAN as u64) as usize * self.width();
            if !visit(offset, self.read(offset, &mut buffer[..len])?) {
                break;
            }
        }
        Ok(())
    }

    /// Fills `buffer` from `offset`, as far as the input goes.
    fn read<'b>(&self, offset: u64, buffer: &'b mut [u8]) -> io::Result<&'b [u8]> {
        let start = self.bytes.start + offset * self.width() as u64;
        let mut len = 0;
        while len < buffer.len() {
            match self.read_once(start + len as u64, &mut buffer[len..]) {
                Ok(0) => break,
                Ok(read) => len += read,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(&buffer[..len])
    }

    fn read_once(&self, position: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let end = self.bytes.end;
        let file: &File = match &self.medium {
            Medium::Slice(bytes) => return (&bytes[position.min(end) as usize..]).read(buffer),
            Medium::File(file, _) => (**file).borrow(),
        };
        let len = platform::read_at(file, buffer, position)?;
        // Half of a line can look like a whole one, so an early end must not pass for the real one.
        if len == 0 && position < end && file.metadata()?.len() < end {
            return Err(io::Error::other("the file shrank while it was being read"));
        }
        Ok(len)
    }
}

struct Cursor<'a> {
    text: RandomAccess<'a>,
    offset: u64,
}

impl Read for Cursor<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.text.read_once(self.text.bytes.start + self.offset, buffer)?;
        self.offset += len as u64;
        if len == 0 {
            self.text.leave(true)?;
        }
        Ok(len)
    }
}
