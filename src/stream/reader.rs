//! Input that can only be read in order, and that may keep its reader waiting.

use std::borrow::Borrow;
use std::cell::Cell;
use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::rc::Rc;

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::chunk::CTRL_Z;
use super::{Chunk, Pipe, platform};

/// The most that one read takes from a reader that cannot be polled. All threads share it out.
const UNPOLLED_READ: usize = 1 << 20;

/// What one read takes of UTF-16, which gives at least half as much text.
const UTF16_BUFFER: usize = 256 << 10;

/// A reader, behind any number of decoders.
pub(super) struct Stream<'a> {
    reader: Box<dyn Read + 'a>,
    /// What was read but not taken.
    ahead: VecDeque<u8>,
    /// Shared with the [`NonBlocking`] behind the decoders.
    may_wait: Rc<Cell<bool>>,
    /// Whether there is a decoder, whose checksum may yet show that the text so far is damaged.
    is_unverified: bool,
    is_over: bool,
    /// The message of a read that failed. A run can stop at a fault before it gets to that chunk.
    failure: Option<String>,
}

/// Fails with `WouldBlock` in place of a wait that is not allowed.
///
/// A decoder may need more bytes than are ready, so readiness can only be judged behind it. It
/// passes the error on, and takes up again at the next read.
struct NonBlocking<R> {
    reader: R,
    is_ready: fn(&R) -> bool,
    may_wait: Rc<Cell<bool>>,
}

impl<R: Read> Read for NonBlocking<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.may_wait.get() || (self.is_ready)(&self.reader) {
            self.reader.read(buffer)
        } else {
            Err(io::ErrorKind::WouldBlock.into())
        }
    }
}

impl<'a> Stream<'a> {
    /// `is_ready` tells whether a read would return at once.
    pub fn new<R: Read + 'a>(reader: R, is_ready: fn(&R) -> bool) -> Self {
        let may_wait = Rc::new(Cell::new(true));
        let guarded = NonBlocking { reader, is_ready, may_wait: may_wait.clone() };
        // A terminal can be read past its end of input, and would wait for another. A chain cannot.
        let reader = Box::new(guarded.chain(io::empty()));
        Self {
            reader,
            ahead: VecDeque::new(),
            may_wait,
            is_unverified: false,
            is_over: false,
            failure: None,
        }
    }

    pub fn unpolled(reader: impl Read + 'a) -> Self {
        let reader = BufReader::with_capacity(UNPOLLED_READ, reader);
        Self::new(reader, |reader| !reader.buffer().is_empty())
    }

    pub fn pipe(file: impl Borrow<File> + 'a) -> Self {
        let pipe = Pipe::new(file);
        if platform::CAN_POLL { Self::new(pipe, Pipe::is_readable) } else { Self::unpolled(pipe) }
    }

    /// Takes the reader out, with all that is still to be read.
    pub fn take_reader(&mut self) -> Box<dyn Read + 'a> {
        let reader = std::mem::replace(&mut self.reader, Box::new(io::empty()));
        Box::new(std::mem::take(&mut self.ahead).chain(reader))
    }

    /// Puts a decoder for [`take_reader`](Self::take_reader) in its place.
    pub fn set_decoder(&mut self, decoder: impl Read + 'a) {
        self.reader = Box::new(decoder);
        self.is_unverified = true;
    }

    /// As [`Input::peek`](super::Input::peek).
    pub fn peek(&mut self, len: usize, goes_on: impl Fn(usize, u8) -> bool) -> io::Result<Vec<u8>> {
        for at in 0..len {
            if at == self.ahead.len() {
                self.ahead.extend(next_byte(&mut self.reader)?);
            }
            if !self.ahead.get(at).is_some_and(|&byte| goes_on(at, byte)) {
                break;
            }
        }
        Ok(self.ahead.iter().copied().take(len).collect())
    }

    /// Goes on in UTF-8, past any byte order mark.
    pub fn follow_byte_order_mark(&mut self) -> io::Result<()> {
        for mark in [&b"\xEF\xBB\xBF"[..], b"\xFF\xFE", b"\xFE\xFF"] {
            self.peek(mark.len(), |at, byte| byte == mark[at])?;
        }
        match Encoding::for_bom(self.ahead.make_contiguous()) {
            Some((encoding, len)) if encoding == UTF_8 => drop(self.ahead.drain(..len)),
            Some((encoding, _)) => {
                let mut builder = DecodeReaderBytesBuilder::new();
                let (reader, buffer) = (self.take_reader(), vec![0; UTF16_BUFFER]);
                let decoder = builder.encoding(Some(encoding)).build_with_buffer(reader, buffer)?;
                // The decoder would cut its last character short for a read of under four bytes.
                self.reader = Box::new(BufReader::new(decoder));
            }
            None => {}
        }
        Ok(())
    }

    /// Whether the last chunk has been filled, or a read has failed.
    pub fn is_over(&self) -> bool {
        self.is_over
    }

    /// Reads up to `len` bytes, and never waits for more than one, so that live input flows.
    /// Returns `false` if there is none yet.
    pub fn fill(&mut self, chunk: &mut Chunk, len: usize, may_wait: bool) -> io::Result<bool> {
        self.may_wait.set(may_wait);
        let result = self.read(chunk.room(len));
        if !may_wait && result.as_ref().is_err_and(|it| it.kind() == io::ErrorKind::WouldBlock) {
            return Ok(false);
        }
        self.is_over = !matches!(result, Ok(1..));
        self.failure = result.as_ref().err().map(ToString::to_string);
        chunk.keep(result?, self.is_over);
        chunk.had_ctrl_z |= self.is_over && self.ahead == [CTRL_Z];
        Ok(true)
    }

    /// Reads the rest of a decoder's input. A fault in the text stands only if that finds no damage.
    pub fn verify(&mut self) -> io::Result<()> {
        self.may_wait.set(true);
        match self.failure.take() {
            _ if !self.is_unverified => Ok(()),
            Some(failure) => Err(io::Error::other(failure)),
            None => io::copy(&mut self.reader, &mut io::sink()).map(drop),
        }
    }
}

/// It holds a Ctrl-Z back until another byte follows, and so drops one that ends the input.
impl Read for Stream<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            if self.ahead == [CTRL_Z] {
                let Some(byte) = next_byte(&mut self.reader)? else { return Ok(0) };
                self.ahead.push_back(byte);
            }
            let len = match (&mut self.ahead).chain(&mut self.reader).read(buffer) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                result => result?,
            };
            if !self.ahead.is_empty() || buffer[..len].last() != Some(&CTRL_Z) {
                return Ok(len);
            }
            self.ahead.push_back(CTRL_Z);
            if len > 1 {
                return Ok(len - 1);
            }
        }
    }
}

#[expect(clippy::unbuffered_bytes, reason = "only a few bytes of an input are read this way")]
fn next_byte(reader: impl Read) -> io::Result<Option<u8>> {
    reader.bytes().next().transpose()
}
