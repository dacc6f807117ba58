//! Where the text comes from, and which part of it to answer.

use std::borrow::Borrow;
use std::fmt;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::ops::Range;
use std::path::Path;
use std::str::FromStr;

use super::medium::{ListError, Medium, RandomAccess, RegularFile, in_order};
use super::platform;
use super::reader::Stream;

/// What each kind of archive starts with, where `?` stands for any byte. Only gzip and zstd can be decoded.
const SIGNATURES: [(&str, &[u8]); 7] = [
    ("gzip", b"\x1F\x8B"),
    ("zstd", b"\x28\xB5\x2F\xFD"),
    ("xz", b"\xFD7zXZ\0"),
    // The size of the blocks is followed by the mark of a first block, or of the end.
    ("bzip2", b"BZh?1AY&SY"),
    ("bzip2", b"BZh?\x17\x72\x45\x38\x50\x90"),
    ("lz4", b"\x04\x22\x4D\x18"),
    ("zip", b"PK\x03\x04"),
];

/// An input that ends inside one of the first so many signatures is an archive that is cut off.
const KNOWN_WHEN_CUT: usize = 2;

/// A tar file starts with a file name, and has its signature at this offset.
const TAR_SIGNATURE: (usize, &[u8]) = (257, b"ustar");
const SIGNATURES_END: usize = TAR_SIGNATURE.0 + TAR_SIGNATURE.1.len();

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
pub struct Input<'a>(pub(super) Source<'a>);

pub(super) enum Source<'a> {
    /// Bytes that any thread can read at any offset, and the part of them to answer.
    Medium(Box<dyn Medium + 'a>, Shard),
    /// Bytes that can only be read in order. Even a regular file is read so if it cannot seek, or shows no
    /// length, as those in `/proc` do.
    Stream { stream: Stream<'a>, is_regular_file: bool },
}

impl<'a> Input<'a> {
    /// Text in memory.
    pub fn bytes(text: &'a (impl AsRef<[u8]> + ?Sized)) -> Self {
        Self::of_medium(text.as_ref())
    }

    /// The file at `path`, which may be of any kind.
    ///
    /// # Errors
    ///
    /// If the file cannot be opened. The error has the system's kind, and its message names the path.
    pub fn open(path: impl AsRef<Path>) -> io::Result<Self> {
        let path = path.as_ref();
        let with_path =
            |error: io::Error| io::Error::new(error.kind(), format!("{}: {error}", path.display()));
        Self::file(File::open(path).map_err(with_path)?)
    }

    /// A file of any kind, owned or borrowed, from its present position. A run that finishes leaves
    /// the position at the end, unless it is of one shard among several.
    ///
    /// # Errors
    ///
    /// None at present: a file that cannot seek is read as a stream.
    pub fn file(file: impl Borrow<File> + Sync + 'a) -> io::Result<Self> {
        let len = platform::regular_len(file.borrow());
        let position = len.map(|_| file.borrow().stream_position());
        Ok(match (len, position) {
            (Some(end @ 1..), Some(Ok(start))) => Self::of_medium(RegularFile { file, start, end }),
            _ => {
                Self(Source::Stream { stream: Stream::pipe(file), is_regular_file: len.is_some() })
            }
        })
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
        Self::of_stream(Stream::pipe(File::from(pipe.into())))
    }

    /// Any reader. Nothing tells whether a read would wait, so the threads share out what one read
    /// gives, up to 1 MiB, and all of that is answered before the next.
    pub fn reader(reader: impl Read + 'a) -> Self {
        Self::of_stream(Stream::unpolled(reader))
    }

    /// Narrows the input to one part. A fault still names its line in the whole input.
    ///
    /// # Errors
    ///
    /// Of the kind `NotSeekable`, unless the input is a slice or a regular file, and is not decoded
    /// in order. A BGZF file is read through, to find the length of its text, and that can fail too.
    pub fn shard(self, shard: Shard) -> io::Result<Self> {
        match self.0 {
            Source::Medium(medium, _) => {
                medium.list_to(u64::MAX)?;
                Ok(Self(Source::Medium(medium, shard)))
            }
            Source::Stream { is_regular_file: false, .. } => Err(ListError::InOrderOnly.into()),
            // With no length to divide, the whole file falls to the first shard.
            Source::Stream { .. } => Ok(if shard.number() == 1 { self } else { Self::bytes("") }),
        }
    }

    /// About how many bytes a run will count as read, if that is known. A BGZF file is read through
    /// to find that out.
    pub fn size(&self) -> Option<u64> {
        self.medium()?.0.list_to(u64::MAX).ok()?;
        self.size_hint()
    }

    /// Like [`size`](Self::size), but returns at once, as a progress bar needs. For a large BGZF
    /// file that is not sharded the result is an estimate, which a run may exceed.
    pub fn size_hint(&self) -> Option<u64> {
        let (medium, shard) = self.medium()?;
        let share = shard.share_of(RandomAccess::open(medium).ok()?.len());
        Some(share.end - share.start)
    }

    /// Whether the bytes start with `prefix`, such as the signature of a compressed format. It
    /// takes none of them, and waits for no more than it needs to tell.
    ///
    /// # Errors
    ///
    /// If reading fails, or the input is one [shard](Self::shard) among several.
    pub fn starts_with(&mut self, prefix: &[u8]) -> io::Result<bool> {
        Ok(self.peek(prefix.len(), |at, byte| byte == prefix[at])? == prefix)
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
    /// If `decoder` fails, or the input is one [shard](Self::shard) among several.
    pub fn decode_with<R: Read + 'a>(
        self,
        decoder: impl FnOnce(Box<dyn Read + 'a>) -> io::Result<R>,
    ) -> io::Result<Self> {
        self.into_stream()?.decode_with(decoder).map(Self::of_stream)
    }

    /// The whole input as a job sees it: in UTF-8, with no byte order mark and no final Ctrl-Z.
    ///
    /// # Errors
    ///
    /// If reading its first bytes fails, or the input is one [shard](Self::shard) among several.
    pub fn into_text(self) -> io::Result<impl Read + 'a> {
        let mut stream = self.into_stream()?;
        stream.follow_byte_order_mark().map(|()| stream)
    }

    /// The name of the kind of archive that this is, if it is one.
    pub(crate) fn archive_kind(&mut self) -> io::Result<Option<&'static str>> {
        // A file is read once for all the signatures. A stream may wait only for the bytes that each one needs.
        match self.0 {
            Source::Medium(..) => {
                Input::bytes(&self.peek(SIGNATURES_END, |_, _| true)?).find_signature()
            }
            Source::Stream { .. } => self.find_signature(),
        }
    }

    fn find_signature(&mut self) -> io::Result<Option<&'static str>> {
        for (index, (name, signature)) in SIGNATURES.into_iter().enumerate() {
            let fits = |at, byte| byte == signature[at] || signature[at] == b'?';
            let head = self.peek(signature.len(), fits)?;
            let needed = if index < KNOWN_WHEN_CUT { 1 } else { signature.len() };
            if head.len() >= needed && (0..head.len()).all(|at| fits(at, head[at])) {
                return Ok(Some(name));
            }
        }
        // No answer comes before a line feed, so waiting for one does not hold up live input.
        let mut head = |len| self.peek(len, |_, byte| byte != b'\n');
        // zstd may start with a frame that is to be skipped, as `pzstd` writes it.
        if let [0x50..=0x5F, 0x2A, 0x4D, 0x18] = head(4)?[..] {
            return Ok(Some("zstd"));
        }
        let (offset, signature) = TAR_SIGNATURE;
        let head = head(offset + signature.len())?;
        let is_tar = head.get(offset..) == Some(signature) && head.contains(&0);
        Ok(is_tar.then_some("tar"))
    }

    /// Up to `len` of the first bytes, which stay to be read. A stream waits for another only while
    /// `goes_on` accepts the last, which it gets with its offset.
    fn peek(&mut self, len: usize, goes_on: impl Fn(usize, u8) -> bool) -> io::Result<Vec<u8>> {
        self.refuse_shard()?;
        match &mut self.0 {
            Source::Medium(medium, _) => medium.fill(0, &mut vec![0; len]).map(Vec::from),
            Source::Stream { stream, .. } => stream.peek(len, goes_on),
        }
    }

    pub(super) fn of_medium(medium: impl Medium + 'a) -> Self {
        Self(Source::Medium(Box::new(medium), Shard::WHOLE))
    }

    fn medium(&self) -> Option<(&dyn Medium, Shard)> {
        if let Source::Medium(medium, shard) = &self.0 { Some((&**medium, *shard)) } else { None }
    }

    fn of_stream(stream: Stream<'a>) -> Self {
        Self(Source::Stream { stream, is_regular_file: false })
    }

    fn into_stream(self) -> io::Result<Stream<'a>> {
        self.refuse_shard()?;
        match self.0 {
            Source::Medium(medium, _) => in_order(medium),
            Source::Stream { stream, .. } => Ok(stream),
        }
    }

    /// Where a shard starts and ends depends on the job's cases, so it has no bytes of its own.
    fn refuse_shard(&self) -> io::Result<()> {
        if self.medium().is_some_and(|(_, shard)| shard != Shard::WHOLE) {
            return Err(io::Error::new(io::ErrorKind::Unsupported, "only a run can read a shard"));
        }
        Ok(())
    }
}

impl fmt::Debug for Input<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Input").finish_non_exhaustive()
    }
}

/// As an offset: wherever the input ends.
pub(super) const END_OF_INPUT: u64 = u64::MAX;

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

    /// Which of the parts this shard is, counted from 1.
    pub const fn number(self) -> u64 {
        self.number
    }

    /// How many parts there are.
    pub const fn count(self) -> u64 {
        self.count
    }

    /// The shard's part of `len` bytes, before its edges are moved to line ends.
    fn share_of(self, len: u64) -> Range<u64> {
        let edge = |number| (u128::from(len) * u128::from(number) / u128::from(self.count)) as u64;
        edge(self.number - 1)..edge(self.number)
    }

    /// The range of the whole lines that belong to the shard.
    pub(super) fn lines_in(self, text: RandomAccess) -> io::Result<Range<u64>> {
        let next_line = |range| -> io::Result<_> {
            Ok(text.find_line_feed(range)?.map(|at| at + 1).filter(|&start| start < text.len()))
        };
        let share = self.share_of(text.len());
        // With no line end in its share, a shard is empty, however far off the next one is.
        let start = if self.number == 1 { Some(0) } else { next_line(share.clone())? };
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
