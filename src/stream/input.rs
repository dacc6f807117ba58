//! Where the text comes from.

use std::borrow::Borrow;
use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::random_access::RandomAccess;
use super::reader::Stream;
use super::{Shard, platform};

/// The text for one run: UTF-8, or UTF-16 with a byte order mark.
///
/// | from | how it is read |
/// |---|---|
/// | [`bytes`](Self::bytes), or a regular [`file`](Self::file) | by all threads at once |
/// | a [`pipe`](Self::pipe) | by the calling thread, while the others convert |
/// | any [`reader`](Self::reader) | by the calling thread, in turn with converting |
///
/// However it is read, no answer to a whole case waits for more input.
///
/// ```
/// use tristream::{Input, Job, Runner};
///
/// let second_half = Input::bytes(b"b 10\nb 11\nb 1\n").shard("2/2".parse()?)?;
/// let mut output = Vec::new();
/// Runner::new(Job::Ancient).run_input(second_half, &mut output)?;
/// assert_eq!(output, b"a 1\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Input<'a> {
    origin: Origin<'a>,
    /// Whether it is a regular file that the kernel makes up as it is read, and has no length.
    is_made_up: bool,
}

pub(super) enum Origin<'a> {
    RandomAccess(RandomAccess<'a>, Shard),
    Stream(Stream<'a>),
}

impl<'a> Input<'a> {
    /// Text in memory.
    pub fn bytes(text: &'a (impl AsRef<[u8]> + ?Sized)) -> Self {
        Self::new(Origin::RandomAccess(RandomAccess::slice(text.as_ref()), Shard::WHOLE))
    }

    /// The file at `path`, which may be of any kind.
    ///
    /// # Errors
    ///
    /// If it cannot be opened.
    pub fn open(path: impl AsRef<Path>) -> io::Result<Self> {
        Self::file(File::open(path)?)
    }

    /// A file of any kind, owned or borrowed, from its present position. A run that finishes leaves
    /// the position at the end, unless it is of one shard among several.
    ///
    /// # Errors
    ///
    /// If the position of a regular file cannot be had.
    pub fn file(file: impl Borrow<File> + Sync + 'a) -> io::Result<Self> {
        let len = platform::regular_len(file.borrow());
        let origin = match len {
            Some(len @ 1..) => Origin::RandomAccess(RandomAccess::file(file, len)?, Shard::WHOLE),
            _ => Origin::Stream(Stream::pipe(file)),
        };
        Ok(Self { origin, is_made_up: len == Some(0) })
    }

    /// Standard input, as a [`file`](Self::file). It passes over what [`io::stdin`] has buffered.
    ///
    /// # Errors
    ///
    /// If standard input is closed.
    pub fn stdin() -> io::Result<Self> {
        Self::file(File::from(platform::stdin()?))
    }

    /// A pipe, such as a [`ChildStdout`](std::process::ChildStdout) or an [`io::PipeReader`].
    pub fn pipe(pipe: impl Into<platform::Handle>) -> Self {
        Self::new(Origin::Stream(Stream::pipe(File::from(pipe.into()))))
    }

    /// Any reader. Nothing tells whether a read would wait, so the threads share out what one read
    /// gives, up to 1 MiB, and all of that is answered before the next.
    pub fn reader(reader: impl Read + 'a) -> Self {
        Self::new(Origin::Stream(Stream::unpolled(reader)))
    }

    /// Only one part of the input. A fault still has its line in the whole.
    ///
    /// # Errors
    ///
    /// Of the kind `NotSeekable`, unless the input is a slice or a regular file, with no decoder.
    pub fn shard(self, shard: Shard) -> io::Result<Self> {
        match self.origin {
            Origin::RandomAccess(text, _) => Ok(Self::new(Origin::RandomAccess(text, shard))),
            // With no length to divide, it all falls to the first shard.
            _ if self.is_made_up => Ok(if shard.is_first() { self } else { Self::bytes("") }),
            _ => Err(io::Error::new(io::ErrorKind::NotSeekable, "a shard needs a regular file")),
        }
    }

    /// About how many bytes a run will count as read, if that is known.
    pub fn size(&self) -> Option<u64> {
        let Origin::RandomAccess(text, shard) = &self.origin else { return None };
        let share = shard.share_of(text.expected_len());
        Some(share.end - share.start)
    }

    /// Whether the bytes start with `prefix`, such as the signature of a compressed format. It
    /// takes none of them, and waits for no more than it needs to tell.
    ///
    /// # Errors
    ///
    /// If reading fails.
    pub fn starts_with(&mut self, prefix: &[u8]) -> io::Result<bool> {
        match &mut self.origin {
            Origin::RandomAccess(text, _) => text.starts_with(prefix),
            Origin::Stream(stream) => stream.starts_with(prefix),
        }
    }

    /// The whole input through a decoder, such as a decompressor, which runs while other threads
    /// convert.
    ///
    /// The decoder must pass on an error of the kind `WouldBlock`, and go on at the next read. If a
    /// run stops for what it finds in the text, the rest is still decoded, so that damage is
    /// reported as the read error that it is.
    ///
    /// # Errors
    ///
    /// Those of `decoder`.
    pub fn decode_with<R: Read + 'a>(
        self,
        decoder: impl FnOnce(Box<dyn Read + 'a>) -> io::Result<R>,
    ) -> io::Result<Self> {
        let mut stream = self.into_stream();
        let decoder = decoder(stream.take_reader())?;
        stream.set_decoder(decoder);
        Ok(Self::new(Origin::Stream(stream)))
    }

    /// The whole input as a job sees it: in UTF-8, with no byte order mark and no final Ctrl-Z.
    ///
    /// # Errors
    ///
    /// If reading its first bytes fails.
    pub fn into_text(self) -> io::Result<impl Read + 'a> {
        let mut stream = self.into_stream();
        stream.follow_byte_order_mark().map(|()| stream)
    }

    pub(super) fn start(&mut self) -> io::Result<&mut Origin<'a>> {
        match &mut self.origin {
            Origin::RandomAccess(text, _) => text.follow_byte_order_mark(),
            Origin::Stream(stream) => stream.follow_byte_order_mark(),
        }?;
        Ok(&mut self.origin)
    }

    fn new(origin: Origin<'a>) -> Self {
        Self { origin, is_made_up: false }
    }

    fn into_stream(self) -> Stream<'a> {
        match self.origin {
            Origin::RandomAccess(text, _) => Stream::new(text.into_reader(), |_| true),
            Origin::Stream(stream) => stream,
        }
    }
}

impl fmt::Debug for Input<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Input").finish_non_exhaustive()
    }
}
