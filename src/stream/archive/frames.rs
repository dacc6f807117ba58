//! The text of an archive whose frames are known, as a [`Medium`] that any thread can read.
//!
//! It decodes a [`Group`] at a time, which is one large frame or several small ones.

use std::io;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use super::index::{Group, Index};
use super::{Format, gzip, zstd};
use crate::stream::medium::Medium;
use crate::stream::memory::try_resize;
use crate::stream::pipeline::LONGEST_CHUNK;

pub(super) struct Frames<'a> {
    archive: Box<dyn Medium + 'a>,
    format: Format,
    index: Index,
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
    pub fn new(archive: Box<dyn Medium + 'a>, format: Format, index: Index) -> io::Result<Self> {
        let frames = Self { archive, format, index, idle: Mutex::default() };
        // No read will touch a group that claims to be empty, so that claim is checked now.
        let mut decoder = Decoder::default();
        for group in frames.index.0.iter().filter(|group| group.text.is_empty()) {
            frames.decode(&mut decoder, group, &mut [])?;
        }
        Ok(frames)
    }

    /// Fills `text`, which is as long as the group claims to be.
    fn decode(&self, decoder: &mut Decoder, group: &Group, text: &mut [u8]) -> io::Result<()> {
        try_resize(
            &mut decoder.compressed,
            (group.compressed.end - group.compressed.start) as usize,
        )?;
        let compressed = self.archive.fill(group.compressed.start, &mut decoder.compressed)?;
        let len = match self.format {
            Format::Gzip => decoder.gzip.get_or_insert_default().decode(compressed, text)?,
            Format::Zstd => decoder.zstd.get_or_insert_default().decode(compressed, text)?,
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
        self.index.text_len()
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let Some(group) = self.index.find(offset) else { return Ok(0) };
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
        self.index.find(offset).filter(fits).map(|group| group.text.end)
    }

    fn leave(&self, is_consumed: bool) -> io::Result<()> {
        self.archive.leave(is_consumed)
    }
}
