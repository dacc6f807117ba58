//! Tells an archive by its first bytes, and chooses how to read it.

use std::io;

use super::frames::Frames;
use super::{Format, gzip, zstd};
use crate::stream::Input;
use crate::stream::medium::Medium;

/// So much text is listed when an archive is opened. That covers any look at its first bytes, and
/// gives an estimate of its length.
const FIRST_LISTED: u64 = 1 << 20;

/// Other formats: the signature, the name, and a command that unpacks it.
const UNSUPPORTED: [(&[u8], &str, &str); 4] = [
    (b"\xFD7zXZ", "xz", "xz -dc"),
    (b"BZh", "bzip2", "bzip2 -dc"),
    (b"\x04\x22\x4D\x18", "lz4", "lz4 -dc"),
    (b"PK\x03\x04", "zip", "funzip"),
];

/// A tar file starts with a file name, and has this signature further on.
const TAR_SIGNATURE: (usize, &[u8]) = (257, b"ustar");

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
        let mut input = match self.format()? {
            Some(format) => self.decode(format)?,
            None => self,
        };
        let unsupported = |name, command| {
            Err(io::Error::other(format!("{name} is not supported; pipe it through '{command}'")))
        };
        for (signature, name, command) in UNSUPPORTED {
            if input.starts_with(signature)? {
                return unsupported(name, command);
            }
        }
        // No answer comes before a line feed, so waiting for one does not hold up live input.
        let (offset, signature) = TAR_SIGNATURE;
        let head = input.peek(offset + signature.len(), |_, byte| byte != b'\n')?;
        if head.get(offset..) == Some(signature) && head.contains(&0) {
            return unsupported("tar", "tar -xOf -");
        }
        Ok(input)
    }

    fn format(&mut self) -> io::Result<Option<Format>> {
        if self.starts_with(gzip::SIGNATURE)? {
            return Ok(Some(Format::Gzip));
        }
        // Half of the signature is enough, so that even an archive that is cut there is known for one.
        let mut is_zstd = self.starts_with(&zstd::SIGNATURE[..2])?;
        // zstd may start with a frame that is to be skipped, as `pzstd` writes it.
        for first in 0x50..=0x5F {
            is_zstd = is_zstd || self.starts_with(&[first, 0x2A, 0x4D, 0x18])?;
        }
        Ok(is_zstd.then_some(Format::Zstd))
    }

    fn decode(mut self, format: Format) -> io::Result<Self> {
        if let Some(archive) = self.medium.take() {
            let frames = Frames::new(archive, format);
            match frames.list_to(FIRST_LISTED) {
                Ok(()) => return Ok(Self::of_medium(frames)),
                Err(error) if error.kind() == io::ErrorKind::NotSeekable => {
                    self.medium = Some(frames.archive);
                }
                Err(error) => return Err(error),
            }
        }
        match format {
            Format::Gzip => self.decode_with(|compressed| Ok(gzip::decoder(compressed))),
            Format::Zstd => self.decode_with(zstd::decoder),
        }
    }
}
