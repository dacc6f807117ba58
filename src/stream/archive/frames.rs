//! The text of an archive whose frames are known, as a [`Medium`] that any thread can read.
//!
//! It decodes a [`Group`] at a time, which is one large frame or several small ones.
//!
//! The groups of a zstd archive are listed at once, from its seek tables. BGZF has no table, and only
//! the header of one member leads to the next. So its groups are listed as a run comes to them, by
//! reading them whole and in order, and those bytes are kept for the thread that decodes them.

use std::ops::Range;
use std::sync::Mutex;
use std::{io, mem};

use super::extent::Extent;
use super::{Format, gzip, lock, zstd};
use crate::stream::medium::{InOrderDecoder, ListError, Medium};
use crate::stream::memory::try_resize;
use crate::stream::pipeline::LONGEST_CHUNK;

/// Only so many of the last groups keep the bytes that listing has read. Any other is read again.
const KEPT_GROUPS: usize = 32;

/// Neighbouring frames that are decoded together.
#[derive(Clone)]
struct Group {
    /// Where the frames are in the archive.
    compressed: Range<u64>,
    /// Where their text is in the whole text.
    text: Range<u64>,
    checksum: Option<u32>,
    /// The compressed bytes themselves, if listing has left them here.
    bytes: Vec<u8>,
}

/// The groups that are known so far, in order.
#[derive(Default)]
struct Listing {
    groups: Vec<Group>,
    compressed_len: u64,
    text_len: u64,
    is_complete: bool,
}

impl Listing {
    /// The group that has the byte of text at `offset`.
    fn find(&mut self, offset: u64) -> Option<&mut Group> {
        let index = self.groups.partition_point(|group| group.text.end <= offset);
        self.groups.get_mut(index)
    }
}

pub(super) struct Frames<'a> {
    pub archive: Box<dyn Medium + 'a>,
    format: Format,
    listing: Mutex<Listing>,
    /// The decoders that no thread is using.
    idle: Mutex<Vec<Decoder>>,
    /// Used buffers for compressed groups. A new one is made only when none is spare, so there are
    /// about [`KEPT_GROUPS`] in all, and one more for each thread.
    spare_buffers: Mutex<Vec<Vec<u8>>>,
}

/// One thread's state for decoding.
#[derive(Default)]
struct Decoder {
    gzip: Option<libdeflater::Decompressor>,
    zstd: Option<::zstd::zstd_safe::DCtx<'static>>,
    compressed: Vec<u8>,
    /// The last group of which only a part was asked for, since the next part is likely to follow.
    cached: Vec<u8>,
    cached_range: Range<u64>,
}

impl<'a> Frames<'a> {
    pub fn new(archive: Box<dyn Medium + 'a>, format: Format) -> Self {
        let (listing, idle, spare_buffers) = Default::default();
        Self { archive, format, listing, idle, spare_buffers }
    }

    /// Keeps the buffer of a group's compressed bytes, if it has one, for a group that is listed later.
    /// A new buffer would have to grow member by member, with page faults and system calls.
    fn recycle(&self, bytes: Vec<u8>) {
        if bytes.capacity() > 0 {
            lock(&self.spare_buffers).push(bytes);
        }
    }

    /// Lists the next group, whose `bytes` may be empty.
    fn add_group(&self, listing: &mut Listing, extent: Extent, bytes: Vec<u8>) -> io::Result<()> {
        let group = Group {
            compressed: listing.compressed_len..listing.compressed_len + extent.compressed_len,
            text: listing.text_len..listing.text_len + extent.text_len,
            checksum: extent.checksum,
            bytes,
        };
        // No read will touch a group that claims to be empty, so that claim is checked now.
        if group.text.is_empty() {
            self.decode(&mut Decoder::default(), &group, &mut [])?;
        }
        listing.compressed_len = group.compressed.end;
        listing.text_len = group.text.end;
        listing.groups.push(group);
        if let Some(old) = listing.groups.iter_mut().nth_back(KEPT_GROUPS) {
            self.recycle(mem::take(&mut old.bytes));
        }
        Ok(())
    }

    /// Fills `text`, which is as long as the group claims to be.
    fn decode(&self, decoder: &mut Decoder, group: &Group, text: &mut [u8]) -> io::Result<()> {
        let mut compressed = &group.bytes[..];
        if compressed.is_empty() {
            let len = (group.compressed.end - group.compressed.start) as usize;
            try_resize(&mut decoder.compressed, len)?;
            compressed = self.archive.fill(group.compressed.start, &mut decoder.compressed)?;
        }
        let len = match self.format {
            Format::Gzip => gzip::decode(decoder.gzip.get_or_insert_default(), compressed, text)?,
            Format::Zstd => {
                let context = decoder.zstd.get_or_insert_default();
                zstd::decode(context, compressed, group.checksum, text)?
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
            if skipped == 0 && buffer.len() >= group_len {
                self.decode(decoder, group, &mut buffer[..group_len])?;
                return Ok(group_len);
            }
            let mut text = mem::take(&mut decoder.cached);
            try_resize(&mut text, group_len)?;
            self.decode(decoder, group, &mut text)?;
            decoder.cached = text;
            decoder.cached_range = group.text.clone();
        }
        io::Read::read(&mut &decoder.cached[skipped..], buffer)
    }
}

impl Medium for Frames<'_> {
    /// What is not listed yet is taken to be compressed as well as what is.
    fn len(&self) -> u64 {
        let Listing { compressed_len, text_len, is_complete, .. } = *lock(&self.listing);
        let unlisted =
            if is_complete { 0 } else { self.archive.len().saturating_sub(compressed_len) };
        text_len + (unlisted as f64 * text_len as f64 / compressed_len as f64) as u64
    }

    fn list_to(&self, offset: u64) -> Result<(), ListError> {
        let listing = &mut *lock(&self.listing);
        while !listing.is_complete && listing.text_len <= offset {
            match self.format {
                Format::Gzip => {
                    let start = listing.compressed_len;
                    let mut bytes = lock(&self.spare_buffers).pop().unwrap_or_default();
                    let (extent, is_last) = gzip::read_group(&*self.archive, start, &mut bytes)?;
                    self.add_group(listing, extent, bytes)?;
                    listing.is_complete = is_last;
                }
                Format::Zstd => {
                    for extent in zstd::list_groups(&*self.archive)? {
                        self.add_group(listing, extent, Vec::new())?;
                    }
                    listing.is_complete = true;
                }
            }
        }
        Ok(())
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        self.list_to(offset)?;
        let group = match lock(&self.listing).find(offset) {
            Some(group) => Group { bytes: mem::take(&mut group.bytes), ..group.clone() },
            None => return Ok(0),
        };
        let has_group = |decoder: &mut Decoder| decoder.cached_range == group.text;
        let holder = lock(&self.idle).extract_if(.., has_group).next();
        let mut decoder = holder.or_else(|| lock(&self.idle).pop()).unwrap_or_default();
        let len = self.read(&mut decoder, &group, offset, buffer)?;
        lock(&self.idle).push(decoder);
        self.recycle(group.bytes);
        Ok(len)
    }

    /// A chunk that ends with a group lets one thread decode that group, straight into the chunk.
    fn chunk_end(&self, offset: u64) -> Option<u64> {
        let Range { start, end } = lock(&self.listing).find(offset)?.text;
        (end - start <= LONGEST_CHUNK as u64).then_some(end)
    }

    fn unlisted_archive(&self) -> Option<(&dyn Medium, InOrderDecoder)> {
        (self.format == Format::Gzip).then_some((&*self.archive, gzip::decoder))
    }

    fn leave(&self, is_consumed: bool) -> io::Result<()> {
        self.archive.leave(is_consumed)
    }
}
