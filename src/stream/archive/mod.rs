//! gzip and zstd, as a kind of input and output.
//!
//! Both formats allow a file to be many frames, each compressed on its own. BGZF and seekable zstd
//! also say where the frames are. So any thread can compress or decode any frame of those, and a
//! shard can start in the middle.
//!
//! | file | job |
//! |---|---|
//! | `writer.rs` | cuts output into frames, which the threads compress |
//! | `frames.rs` | reads the text of such a file at any offset |
//! | `gzip.rs`, `zstd.rs` | all that differs between the formats, and decoding in order |
//! | `extent.rs` | the sizes of frames, which the formats find and `frames.rs` lists |

mod extent;
mod frames;
mod gzip;
mod writer;
mod zstd;

use std::fmt::Display;
use std::io;
use std::ops::RangeInclusive;

use self::frames::Frames;
pub use self::writer::ArchiveWriter;
use super::input::Source;
use super::medium::{ListError, Medium};
use super::{Input, Shard, lock};

/// So much text is listed when an archive is opened. That covers any look at its first bytes, and
/// gives an estimate of its length.
const FIRST_LISTED: u64 = 1 << 20;

/// What one read takes of an archive that is decoded in order.
const IN_ORDER_BUFFER: usize = 128 << 10;

/// Compresses a text into an empty buffer, as whole frames.
type Encoder = Box<dyn FnMut(&[u8], &mut Vec<u8>) -> io::Result<()> + Send>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Format {
    Gzip,
    Zstd,
}

impl Format {
    fn name(self) -> &'static str {
        match self {
            Self::Gzip => "gzip",
            Self::Zstd => "zstd",
        }
    }

    fn levels(self) -> RangeInclusive<u8> {
        match self {
            Self::Gzip => 1..=12,
            Self::Zstd => 1..=22,
        }
    }

    /// The error for data that a decoder refuses.
    fn damaged(self, cause: impl Display) -> io::Error {
        let name = self.name();
        io::Error::other(format!(
            "cannot decode the {name} data, which may be cut off or damaged: {cause}"
        ))
    }
}

/// The format of an archive to be written, and how hard to compress it.
///
/// ```
/// use tristream::Compression;
///
/// assert!(Compression::ZSTD.with_level(19).is_ok());
/// assert!(Compression::GZIP.with_level(19).is_err());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Compression {
    format: Format,
    level: u8,
}

/// A format has no such level of compression.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the levels of {} are {} to {}", .0.name(), .0.levels().start(), .0.levels().end())]
pub struct LevelError(Format);

impl Compression {
    /// BGZF, which any gzip decoder reads, at level 2 of 12.
    pub const GZIP: Self = Self { format: Format::Gzip, level: 2 };

    /// The Zstandard seekable format, which any zstd decoder reads, at level 3 of 22.
    pub const ZSTD: Self = Self { format: Format::Zstd, level: 3 };

    /// The same format at another level. A higher level is slower, and makes a smaller archive.
    ///
    /// # Errors
    ///
    /// Unless it is from 1 to 12 for gzip, or from 1 to 22 for zstd.
    pub fn with_level(self, level: u8) -> Result<Self, LevelError> {
        if self.format.levels().contains(&level) {
            Ok(Self { level, ..self })
        } else {
            Err(LevelError(self.format))
        }
    }
}

impl<'a> Input<'a> {
    /// The text in this input if it is gzip or zstd, and else the input as it is.
    ///
    /// A slice or a regular file in BGZF or the Zstandard seekable format is decoded by all threads,
    /// and can then be [sharded](Self::shard). Any other is decoded by the calling thread.
    ///
    /// # Errors
    ///
    /// If reading fails, the input is already a shard, or it is an archive of another kind.
    pub fn decompress(mut self) -> io::Result<Self> {
        let mut kind = self.archive_kind()?;
        if let Some(format) =
            [Format::Gzip, Format::Zstd].into_iter().find(|it| kind == Some(it.name()))
        {
            self = self.decode(format)?;
            // What it holds may be an archive too, such as tar.
            kind = self.archive_kind()?;
        }
        let (kind, unpacker) = match kind {
            None | Some("gzip" | "zstd") => return Ok(self),
            Some("tar") => ("tar", "tar -xOf -".into()),
            Some("zip") => ("zip", "funzip".into()),
            Some(kind) => (kind, format!("{kind} -dc")),
        };
        Err(io::Error::other(format!("{kind} is not supported; pipe it through '{unpacker}'")))
    }

    fn decode(mut self, format: Format) -> io::Result<Self> {
        if let Source::Medium(archive, _) = self.0 {
            let frames = Frames::new(archive, format);
            match frames.list_to(FIRST_LISTED) {
                Ok(()) => return Ok(Self::of_medium(frames)),
                Err(ListError::InOrderOnly) => {
                    self.0 = Source::Medium(frames.archive, Shard::WHOLE)
                }
                Err(ListError::Read(error)) => return Err(error),
            }
        }
        match format {
            Format::Gzip => self.decode_with(|compressed| Ok(gzip::decoder(compressed))),
            Format::Zstd => self.decode_with(zstd::decoder),
        }
    }
}
