//! The text of an archive whose frames are known, as a [`Medium`] that any thread can read.
//!
//! It decodes a [`Group`] at a time, which is one large frame or several small ones.

use std::io;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use super::{Format, gzip, zstd};
use crate::stream::medium::Medium;
use crate::stream::memory::try_resize;
use crate::stream::pipeline::LONGEST_CHUNK;

/// Small frames are grouped until they hold about a chunk of text, which keeps their list short.
/// Four full BGZF members reach this, and still fit in a chunk of 256 KiB.
const FULL_GROUP: u64 = 250 << 10;

/// The most that a frame may take, compressed or not, since each thread holds one whole. An archive
/// with a larger one is decoded in order, so a false length costs no memory. It leaves room for
/// frames of 8 MiB that do not compress.
pub(super) const LARGEST_FRAME: u64 = 9 << 20;

/// What an archive claims of one frame, or of several in a row. Decoding them checks it.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Extent {
    pub compressed_len: u64,
    pub text_len: u64,
    /// The sum of the frames' checksums, if a seek table has them.
    pub checksum: Option<u32>,
}

impl Extent {
    /// The larger of its two lengths.
    pub fn size(self) -> u64 {
        self.compressed_len.max(self.text_len)
    }

    /// Whether it is enough for a group.
    pub fn is_full(self) -> bool {
        self.size() >= FULL_GROUP
    }

    pub fn add(&mut self, frame: Self) {
        self.compressed_len += frame.compressed_len;
        self.text_len += frame.text_len;
        self.checksum = frame.checksum.map(|sum| sum.wrapping_add(self.checksum.unwrap_or(0)));
    }
}

/// Neighbouring frames that are decoded together.
struct Group {
    /// Their bytes in the archive.
    compressed: Range<u64>,
    /// Their bytes in the text.
    text: Range<u64>,
    checksum: Option<u32>,
}

pub(super) struct Frames<'a> {
    archive: Box<dyn Medium + 'a>,
    format: Format,
    groups: Vec<Group>,
    /// The decoders that no thread is using.
    idle: Mutex<Vec<Decoder>>,
}

/// One thread's state for decoding.
#[derive(Default)]
struct Decoder {
    gzip: Option<gzip::BlockDecoder>,
    zstd: Option<zstd::FrameDecoder>,
    compressed: Vec<u8>,
    /// The last group of which only a part was asked for, since the next part is likely to follow.
    cached: Vec<u8>,
    cached_range: Range<u64>,
}

impl<'a> Frames<'a> {
    /// `extents` are the groups of `archive`, in order.
    pub fn new(
        archive: Box<dyn Medium + 'a>,
        format: Format,
        extents: Vec<Extent>,
    ) -> io::Result<Self> {
        let mut frames = Self { archive, format, groups: Vec::new(), idle: Mutex::default() };
        let mut decoder = Decoder::default();
        for Extent { compressed_len, text_len, checksum } in extents {
            let ends = frames.groups.last().map(|last| (last.compressed.end, last.text.end));
            let (compressed_start, text_start) = ends.unwrap_or((0, 0));
            let compressed = compressed_start..compressed_start + compressed_len;
            let group = Group { compressed, text: text_start..text_start + text_len, checksum };
            // No read will touch a group that claims to be empty, so that claim is checked now.
            if text_len == 0 {
                frames.decode(&mut decoder, &group, &mut [])?;
            }
            frames.groups.push(group);
        }
        Ok(frames)
    }

    /// The group that has the byte of text at `offset`.
    fn find(&self, offset: u64) -> Option<&Group> {
        self.groups.get(self.groups.partition_point(|group| group.text.end <= offset))
    }

    /// Fills `text`, which is as long as the group claims to be.
    fn decode(&self, decoder: &mut Decoder, group: &Group, text: &mut [u8]) -> io::Result<()> {
        let compressed_len = (group.compressed.end - group.compressed.start) as usize;
        try_resize(&mut decoder.compressed, compressed_len)?;
        let compressed = self.archive.fill(group.compressed.start, &mut decoder.compressed)?;
        let len = match self.format {
            Format::Gzip => decoder.gzip.get_or_insert_default().decode(compressed, text)?,
            Format::Zstd => {
                decoder.zstd.get_or_insert_default().decode(compressed, group.checksum, text)?
            }
        };
        if len == text.len() { Ok(()) } else { Err(self.format.damaged("a frame is too short")) }
    }

    /// Reads from `offset` up to the end of `group`.
    fn read(
        &self,
        decoder: &mut Decoder,
        group: &Group,
        offset: u64,
        buffer: &mut [u8],
    ) -> io::Result<usize> {
        let group_len = (group.text.end - group.text.start) as usize;
        let skipped = (offset - group.text.start) as usize;
        if decoder.cached_range != group.text {
            if let Some(whole) = buffer.get_mut(..group_len).filter(|_| skipped == 0) {
                return self.decode(decoder, group, whole).map(|()| group_len);
            }
            let mut text = std::mem::take(&mut decoder.cached);
            try_resize(&mut text, group_len)?;
            self.decode(decoder, group, &mut text)?;
            decoder.cached = text;
            decoder.cached_range = group.text.clone();
        }
        io::Read::read(&mut &decoder.cached[skipped..], buffer)
    }
}

impl Medium for Frames<'_> {
    fn len(&self) -> u64 {
        self.groups.last().map_or(0, |last| last.text.end)
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let Some(group) = self.find(offset) else { return Ok(0) };
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let has_group = |decoder: &mut Decoder| decoder.cached_range == group.text;
        let holder = idle().extract_if(.., has_group).next();
        let mut decoder = holder.or_else(|| idle().pop()).unwrap_or_default();
        let len = self.read(&mut decoder, group, offset, buffer)?;
        idle().push(decoder);
        Ok(len)
    }

    /// A chunk that ends with a group lets one thread decode that group, straight into the chunk.
    fn chunk_end(&self, offset: u64) -> Option<u64> {
        let fits = |group: &&Group| group.text.end - group.text.start <= LONGEST_CHUNK as u64;
        self.find(offset).filter(fits).map(|group| group.text.end)
    }

    fn leave(&self, is_consumed: bool) -> io::Result<()> {
        self.archive.leave(is_consumed)
    }
}
