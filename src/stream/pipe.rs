//! Pipes, sockets and terminals as other programs hand them over.

use std::borrow::Borrow;
use std::fs::File;
use std::io::{self, Read, Write};

use super::platform::{self, Readiness};

/// Smaller reads and writes come from a conversation, however long it goes on.
const BULK: usize = 16 << 10;

/// A user's pipes share one quota, so only a pipe that has moved this much in bulk takes more of it.
const WIDEN_AFTER: usize = 4 << 20;

/// A wider pipe measures no faster.
const WIDE: usize = 512 << 10;

/// An unbuffered reader or writer for a file that may be a pipe.
///
/// A `Pipe` waits where another process has set the file not to block. On Linux it widens a pipe that
/// proves to carry bulk data. [`Input`](crate::Input) reads through one, and the command writes
/// through one.
#[derive(Debug)]
pub struct Pipe<F = File> {
    file: F,
    moved_in_bulk: usize,
}

impl<F: Borrow<File>> Pipe<F> {
    /// Wraps a file of any kind, owned or borrowed.
    pub fn new(file: F) -> Self {
        Self { file, moved_in_bulk: 0 }
    }

    pub(super) fn is_readable(&self) -> bool {
        platform::is_readable(self.file.borrow())
    }

    fn transfer(
        &mut self,
        direction: Readiness,
        mut call: impl FnMut(&File) -> io::Result<usize>,
    ) -> io::Result<usize> {
        let file = self.file.borrow();
        let len = loop {
            match call(file) {
                // The setting is shared with other processes, so it is left as it is.
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                    platform::wait(file, direction)?;
                }
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                result => break result?,
            }
        };
        if len >= BULK && self.moved_in_bulk < WIDEN_AFTER {
            self.moved_in_bulk += len;
            if self.moved_in_bulk >= WIDEN_AFTER {
                platform::widen_pipe(file, WIDE);
            }
        }
        Ok(len)
    }
}

impl<F: Borrow<File>> Read for Pipe<F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.transfer(Readiness::Read, |mut file| file.read(buffer))
    }
}

impl<F: Borrow<File>> Write for Pipe<F> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.transfer(Readiness::Write, |mut file| file.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
