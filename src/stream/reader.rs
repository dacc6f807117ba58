//! Input that can only be read in order: waiting, peeking, byte order marks and a final Ctrl-Z.
//!
//! The engine must not wait for input while it holds answers, as whoever writes the input may be
//! waiting for those. Only the innermost reader can tell whether a read would wait, since a decoder
//! may need any number of bytes for its next text. So the layers are:
//!
//! ```text
//! Stream        sets `may_wait` for each chunk, and holds the bytes that were only peeked at
//! decoders      gzip, zstd or UTF-16, if any; they pass `WouldBlock` up, and go on at the next read
//! WaitGate      fails with `WouldBlock` if the read would wait and `may_wait` is not set
//! reader        a pipe, or anything else
//! ```

use std::borrow::Borrow;
use std::cell::Cell;
use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, BufReader, ErrorKind, Read, Write};
use std::mem;
use std::rc::Rc;

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::chunk::CTRL_Z;
use super::{Chunk, Pipe, platform};

/// The most that one read takes from a reader that cannot be polled. It is cut into several chunks.
const UNPOLLED_READ: usize = 1 << 20;

/// What one read takes for a look at the next bytes.
const PEEK: usize = 8 << 10;

/// What one read takes of UTF-16, which gives at least half as much text.
const UTF16_BUFFER: usize = 256 << 10;

/// A reader, behind any number of decoders.
pub(super) struct Stream<'a> {
    /// The outermost decoder, or else the [`WaitGate`].
    reader: Box<dyn Read + 'a>,
    /// Bytes that have left `reader`, and are the next to be read from the stream.
    peeked: VecDeque<u8>,
    /// Shared with the [`WaitGate`].
    may_wait: Rc<Cell<bool>>,
    /// Whether `decode_with` added a decoder, whose checksum may yet show that the text is damaged.
    is_unverified: bool,
    is_from_utf16: bool,
    /// Whether the last chunk has been filled, or a read has failed.
    pub is_over: bool,
    /// A copy of the error of a read that failed. The error itself takes the place of a chunk, which
    /// a run does not get to if it stops at an earlier fault.
    failure: Option<io::Error>,
}

/// Fails with `WouldBlock` in place of a wait that is not allowed.
struct WaitGate<R> {
    reader: R,
    is_ready: fn(&R) -> bool,
    may_wait: Rc<Cell<bool>>,
}

impl<R: Read> Read for WaitGate<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.may_wait.get() || (self.is_ready)(&self.reader) {
            self.reader.read(buffer)
        } else {
            Err(ErrorKind::WouldBlock.into())
        }
    }
}

/// An empty stream, which is what a run leaves of one that it has taken.
impl Default for Stream<'_> {
    fn default() -> Self {
        Self::new(io::empty(), |_| true)
    }
}

impl<'a> Stream<'a> {
    /// `is_ready` tells whether a read would return at once.
    pub fn new<R: Read + 'a>(reader: R, is_ready: fn(&R) -> bool) -> Self {
        let may_wait = Rc::new(Cell::new(true));
        let guarded = WaitGate { reader, is_ready, may_wait: may_wait.clone() };
        // A terminal that is read again after its end of input waits for more. A chain never goes
        // back to a reader that has ended.
        let reader = Box::new(guarded.chain(io::empty()));
        Self {
            reader,
            peeked: VecDeque::new(),
            may_wait,
            is_unverified: false,
            is_from_utf16: false,
            is_over: false,
            failure: None,
        }
    }

    /// A reader that cannot say whether it has input. Only what is left of its last read is ready.
    pub fn unpolled(reader: impl Read + 'a) -> Self {
        let reader = BufReader::with_capacity(UNPOLLED_READ, reader);
        Self::new(reader, |reader| !reader.buffer().is_empty())
    }

    pub fn pipe(file: impl Borrow<File> + 'a) -> Self {
        let pipe = Pipe::new(file);
        if platform::CAN_POLL { Self::new(pipe, Pipe::is_readable) } else { Self::unpolled(pipe) }
    }

    /// Puts a decoder in front, for [`Input::decode_with`](super::Input::decode_with).
    pub fn decode_with<R: Read + 'a>(
        mut self,
        decoder: impl FnOnce(Box<dyn Read + 'a>) -> io::Result<R>,
    ) -> io::Result<Self> {
        self.reader = Box::new(decoder(self.take_unread())?);
        Ok(Self { is_unverified: true, ..self })
    }

    /// Takes out all that is still to be read, for a decoder that is to become the new `reader`.
    fn take_unread(&mut self) -> Box<dyn Read + 'a> {
        let reader = mem::replace(&mut self.reader, Box::new(io::empty()));
        Box::new(mem::take(&mut self.peeked).chain(reader))
    }

    /// Returns the first bytes without taking them, for [`Input::peek`](super::Input::peek).
    pub fn peek(&mut self, len: usize, goes_on: impl Fn(usize, u8) -> bool) -> io::Result<Vec<u8>> {
        for at in 0..len {
            let has_byte = at < self.peeked.len() || self.peek_more()?;
            if !has_byte || !goes_on(at, self.peeked[at]) {
                break;
            }
        }
        Ok(self.peeked.iter().copied().take(len).collect())
    }

    /// Adds one read to the peeked bytes, and returns `false` at the end of the input.
    ///
    /// It asks for a whole buffer, since a file in `/proc/sys` ends after its first read, however short.
    fn peek_more(&mut self) -> io::Result<bool> {
        let mut buffer = [0; PEEK];
        loop {
            match self.reader.read(&mut buffer) {
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                len => return self.peeked.write(&buffer[..len?]).map(|len| len > 0),
            }
        }
    }

    /// Goes on in UTF-8, past any byte order mark.
    pub fn follow_byte_order_mark(&mut self) -> io::Result<()> {
        // Asking for three bytes outright would keep a short first line from being answered.
        for mark in [&b"\xEF\xBB\xBF"[..], b"\xFF\xFE", b"\xFE\xFF"] {
            self.peek(mark.len(), |at, byte| byte == mark[at])?;
        }
        match Encoding::for_bom(self.peeked.make_contiguous()) {
            Some((encoding, len)) if encoding == UTF_8 => drop(self.peeked.drain(..len)),
            Some((encoding, _)) => {
                let mut builder = DecodeReaderBytesBuilder::new();
                let (reader, buffer) = (self.take_unread(), vec![0; UTF16_BUFFER]);
                let decoder = builder.encoding(Some(encoding)).build_with_buffer(reader, buffer)?;
                // The decoder would cut its last character short for a read of under four bytes.
                self.reader = Box::new(BufReader::new(decoder));
                self.is_from_utf16 = true;
            }
            None => {}
        }
        Ok(())
    }

    /// Gives `chunk` what one read of up to `len` bytes returns, so that live input flows. Returns
    /// `false` if there is no input yet, and waiting for some is not allowed.
    pub fn fill(&mut self, chunk: &mut Chunk, len: usize, may_wait: bool) -> io::Result<bool> {
        self.may_wait.set(may_wait);
        chunk.is_from_utf16 = self.is_from_utf16;
        match self.read(chunk.room(len)) {
            Ok(len) => {
                self.is_over = len == 0;
                chunk.keep(len, self.is_over);
                chunk.had_ctrl_z |= self.is_over && self.peeked == [CTRL_Z];
                Ok(true)
            }
            Err(error) if error.kind() == ErrorKind::WouldBlock && !may_wait => Ok(false),
            Err(error) => {
                self.is_over = true;
                self.failure = Some(io::Error::new(error.kind(), error.to_string()));
                Err(error)
            }
        }
    }

    /// Reads the rest of a decoder's input. A fault in the text stands only if that finds no damage.
    pub fn verify(&mut self) -> io::Result<()> {
        if !self.is_unverified {
            return Ok(());
        }
        if let Some(failure) = self.failure.take() {
            return Err(failure);
        }
        self.may_wait.set(true);
        io::copy(&mut self.reader, &mut io::sink()).map(drop)
    }
}

/// A Ctrl-Z that ends the input is dropped. So one that ends a read is put back among the peeked
/// bytes, and is passed on only once another byte has followed it.
impl Read for Stream<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            if self.peeked == [CTRL_Z] && !self.peek_more()? {
                return Ok(0);
            }
            let len = match (&mut self.peeked).chain(&mut self.reader).read(buffer) {
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                result => result?,
            };
            let may_be_final = buffer[..len].ends_with(&[CTRL_Z]) && self.peeked.is_empty();
            if !may_be_final {
                return Ok(len);
            }
            self.peeked.push_back(CTRL_Z);
            // Returning no bytes would mean the end of the input, so then it reads again.
            if len > 1 {
                return Ok(len - 1);
            }
        }
    }
}
