//! Bytes that any thread can read at any offset.
//!
//! A memory map would be quicker than reading a file, but truncating a mapped file kills the process.

use std::borrow::Borrow;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

use super::platform;

/// A slice, a regular file, or the text in an archive of independent frames.
pub(super) trait Medium: Sync {
    /// Its length when it was opened. A file may have grown since.
    fn len(&self) -> u64;

    /// As [`Read::read`], from `offset`.
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize>;

    /// Where a chunk that starts at `offset` had best end, if some places are better than others.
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

/// Reads a medium in order.
pub(super) struct InOrder<'a> {
    pub medium: Box<dyn Medium + 'a>,
    pub offset: u64,
}

impl Read for InOrder<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.medium.read_at(self.offset, buffer)?;
        self.offset += len as u64;
        if len == 0 {
            self.medium.leave(true)?;
        }
        Ok(len)
    }
}
