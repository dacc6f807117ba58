//! Where the text comes from: a file that every thread reads, or a stream that one does.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::Shard;

/// The most that one read takes from a stream. All threads share out what it returns.
const STREAM_BUFFER: usize = 1 << 20;

/// The text in `reader` as UTF-8, without a byte order mark.
pub(crate) fn decode<'a>(reader: impl Read + 'a) -> BufReader<Box<dyn Read + 'a>> {
    // A terminal can be read past its end of input, and would wait for another. A chain cannot.
    let reader = reader.chain(io::empty());
    let decoder = DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build_with_buffer(reader, vec![0; STREAM_BUFFER])
        .expect("the buffer is larger than one character");
    BufReader::with_capacity(STREAM_BUFFER, Box::new(decoder))
}

/// The input of a run.
pub(crate) enum Source<'a> {
    File(FileText<'a>, Shard),
    Stream(Stream<'a>),
}

impl<'a> Source<'a> {
    pub fn stream(reader: impl Read + 'a) -> Self {
        Self::Stream(Stream::new(reader))
    }

    /// The text of `file` from its present position. Any but a regular file is read by `reader`.
    pub fn open(file: &'a File, reader: impl Read + 'a) -> io::Result<Self> {
        let metadata = file.metadata()?;
        // Files that the kernel makes up as they are read claim to be empty.
        if !metadata.is_file() || metadata.len() == 0 {
            return Ok(Self::stream(reader));
        }
        let start = { file }.stream_position()?;
        let mut text = FileText { file, start, file_len: metadata.len(), is_utf16: false };
        let mut head = [0; 3];
        let len = text.read_at(0, &mut head)?;
        match Encoding::for_bom(&head[..len]) {
            Some((encoding, mark_len)) if encoding == UTF_8 => text.start += mark_len as u64,
            Some(_) => text.is_utf16 = true,
            None => {}
        }
        Ok(Self::File(text, Shard::WHOLE))
    }
}

/// A reader, and what is known of whether it would block.
pub(crate) struct Stream<'a> {
    reader: BufReader<Box<dyn Read + 'a>>,
    /// Whether a read would return at once. Without it, only what is in the buffer is sure to.
    is_ready: Option<&'a dyn Fn() -> bool>,
}

impl<'a> Stream<'a> {
    fn new(reader: impl Read + 'a) -> Self {
        Self { reader: decode(reader), is_ready: None }
    }

    #[cfg(feature = "cli")]
    pub fn watched(self, is_ready: &'a dyn Fn() -> bool) -> Self {
        Self { is_ready: Some(is_ready), ..self }
    }

    pub(super) fn may_block(&self) -> bool {
        self.reader.buffer().is_empty() && !self.is_ready.is_some_and(|is_ready| is_ready())
    }

    /// Reads once, and gives nothing at the end. It never waits for more, so live input flows.
    pub(super) fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // The buffer costs a copy. It is there to find work for all threads in one read.
        let reader: &mut dyn Read =
            if self.is_ready.is_some() { self.reader.get_mut() } else { &mut self.reader };
        loop {
            match reader.read(buffer) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                result => return result,
            }
        }
    }
}

/// The text of a regular file, read by position. A memory map would be quicker still, but
/// truncating a mapped file kills the process.
#[derive(Clone, Copy)]
pub(crate) struct FileText<'a> {
    file: &'a File,
    /// Where the text starts in the file.
    start: u64,
    /// The file's length when the run began.
    file_len: u64,
    /// Offsets in the text then differ from those in the file, so it can only be streamed.
    is_utf16: bool,
}

impl<'a> FileText<'a> {
    /// The length of the text. For UTF-16 it is exact only if the text is ASCII.
    pub fn len(self) -> u64 {
        self.file_len.saturating_sub(self.start) >> u32::from(self.is_utf16)
    }

    pub(super) fn is_seekable(self) -> bool {
        !self.is_utf16
    }

    /// The text as a stream, if it cannot be read by position.
    pub(super) fn as_stream(self) -> Option<Stream<'a>> {
        self.is_utf16.then(|| Stream::new(self.cursor(0)))
    }

    /// The text from `offset` on.
    pub(super) fn reader_from(self, offset: u64) -> io::Result<Box<dyn BufRead + 'a>> {
        if !self.is_utf16 {
            return Ok(Box::new(BufReader::with_capacity(64 << 10, self.cursor(offset))));
        }
        let mut reader = decode(self.cursor(0));
        io::copy(&mut reader.by_ref().take(offset), &mut io::sink())?;
        Ok(Box::new(reader))
    }

    /// Fills `buffer` from `offset`, as far as the file goes.
    pub(super) fn read_at(self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let mut cursor = self.cursor(offset);
        let mut len = 0;
        while len < buffer.len() {
            match cursor.read(&mut buffer[len..]) {
                Ok(0) => break,
                Ok(read) => len += read,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(len)
    }

    /// Leaves the file's position where reading it through would, for whoever shares it.
    pub(super) fn consume(mut self) -> io::Result<()> {
        self.file.seek(SeekFrom::End(0)).map(drop)
    }

    fn cursor(self, offset: u64) -> Cursor<'a> {
        Cursor { text: self, position: self.start + offset }
    }
}

struct Cursor<'a> {
    text: FileText<'a>,
    position: u64,
}

impl Read for Cursor<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let FileText { file, file_len, .. } = self.text;
        #[cfg(unix)]
        let len = std::os::unix::fs::FileExt::read_at(file, buffer, self.position)?;
        #[cfg(windows)]
        let len = std::os::windows::fs::FileExt::seek_read(file, buffer, self.position)?;
        // Half of a line can look like a whole one, so an early end must not pass for the real one.
        if len == 0 && self.position < file_len && file.metadata()?.len() < file_len {
            return Err(io::Error::other("the file shrank while it was being read"));
        }
        self.position += len as u64;
        Ok(len)
    }
}
