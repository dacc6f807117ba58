//! zstd, and its seekable format: frames, and then a seek table that has the lengths of each.

use std::io::{self, BufRead, Read};

use zeekstd::{BytesWrapper, SeekTable};
use zstd::stream::raw::{self, Operation};
use zstd::zstd_safe::{self, DCtx};

use super::Format::Zstd;
use super::index::Index;
use crate::stream::medium::Medium;
use crate::stream::memory::{try_reserve, try_resize};

/// Only the start of the four bytes, so that even an archive that is cut there is known for one.
pub(super) const SIGNATURE: &[u8] = b"\x28\xB5";

/// The text in each frame that we write, but for the last. A file that is cut between two frames is
/// still valid zstd. Such an end is recognised by this odd length, at the price of refusing another
/// program's archive whose last frame happens to have it.
pub(super) const FRAME_LEN: usize = (512 << 10) - 1031;

/// A seek table is read whole. One of this size describes over a terabyte of our frames.
const LARGEST_SEEK_TABLE: u64 = 32 << 20;

/// The largest window that a frame may ask for, which is also the limit of `zstd -d`.
const LARGEST_WINDOW: u64 = 128 << 20;

/// Compresses text into frames with checksums.
pub(super) struct FrameEncoder(zstd::bulk::Compressor<'static>);

impl FrameEncoder {
    pub fn new(level: u8) -> io::Result<Self> {
        let mut compressor = zstd::bulk::Compressor::new(level.into())?;
        compressor.include_checksum(true)?;
        Ok(Self(compressor))
    }

    pub fn encode(&mut self, text: &[u8], compressed: &mut Vec<u8>) -> io::Result<()> {
        try_reserve(compressed, zstd_safe::compress_bound(text.len()))?;
        self.0.compress_to_buffer(text, compressed).map(drop)
    }
}

/// Reads the seek tables from the end back, as `cat` leaves one after each of the archives that it
/// joins. `None` unless they account for every byte of the file.
pub(super) fn index(file: &dyn Medium) -> io::Result<Option<Index>> {
    let mut parts = Vec::new();
    let mut end = file.len();
    while end > 0 {
        let Some((table, table_start)) = seek_table_before(file, end)? else { return Ok(None) };
        let Some(start) = table_start.checked_sub(table.size_comp()) else { return Ok(None) };
        parts.push((start, table));
        end = start;
    }
    let mut index = Index::default();
    let complete = parts.iter().rev().try_for_each(|(start, table)| {
        (0..table.num_frames()).try_for_each(|frame| {
            let compressed =
                table.frame_start_comp(frame).ok()?..table.frame_end_comp(frame).ok()?;
            index.push(
                start + compressed.start..start + compressed.end,
                table.frame_size_decomp(frame).ok()?,
            )
        })
    });
    Ok(complete.map(|()| index))
}

/// The seek table that ends at `end`, and where it starts.
fn seek_table_before(file: &dyn Medium, end: u64) -> io::Result<Option<(SeekTable, u64)>> {
    const HEADER_LEN: u64 = 8;
    const FOOTER_LEN: usize = 9;
    const HAS_CHECKSUMS: u8 = 0x80;

    // The library would allocate for as many frames as the footer claims, so that is checked first.
    let mut footer = [0; FOOTER_LEN];
    file.fill(end.saturating_sub(FOOTER_LEN as u64), &mut footer)?;
    let [a, b, c, d, flags, magic @ ..] = footer;
    let entry_len = if flags & HAS_CHECKSUMS == 0 { 8 } else { 12 };
    let len =
        HEADER_LEN + u64::from(u32::from_le_bytes([a, b, c, d])) * entry_len + FOOTER_LEN as u64;
    if magic != zeekstd::SEEKABLE_MAGIC_NUMBER.to_le_bytes() || len > end.min(LARGEST_SEEK_TABLE) {
        return Ok(None);
    }
    let mut buffer = Vec::new();
    try_resize(&mut buffer, len as usize)?;
    let table =
        SeekTable::from_seekable(&mut BytesWrapper::new(file.fill(end - len, &mut buffer)?));
    Ok(table.ok().map(|table| (table, end - len)))
}

/// Decodes whole frames.
#[derive(Default)]
pub(super) struct FrameDecoder(DCtx<'static>);

impl FrameDecoder {
    /// Returns the length of the text.
    pub fn decode(&mut self, compressed: &[u8], text: &mut [u8]) -> io::Result<usize> {
        self.0
            .decompress(text, compressed)
            .map_err(|code| Zstd.damaged(zstd_safe::get_error_name(code)))
    }
}

/// Decodes any zstd frames in order. A read that would block can be tried again.
pub(super) struct StreamDecoder<R> {
    input: R,
    decoder: raw::Decoder<'static>,
    /// Whether the decoder may have more text without more input, because the last buffer was full.
    may_have_text: bool,
    /// The first bytes of the present frame, which is empty between frames.
    header: Vec<u8>,
    /// How much text the present frame has given, or between frames the last one.
    frame_len: u64,
}

impl<R: BufRead> StreamDecoder<R> {
    pub fn new(input: R) -> io::Result<Self> {
        let decoder = raw::Decoder::new()?;
        Ok(Self { input, decoder, may_have_text: false, header: Vec::new(), frame_len: 0 })
    }

    fn end_of_input(&self) -> io::Result<usize> {
        match (self.header.is_empty(), self.frame_len == FRAME_LEN as u64) {
            (false, _) => Err(Zstd.damaged("it ends inside a frame")),
            (true, true) => Err(Zstd.damaged(
                "it ends before its seek table; if it never had one, pipe it through 'zstd -dc'",
            )),
            (true, false) => Ok(0),
        }
    }
}

impl<R: BufRead> Read for StreamDecoder<R> {
    fn read(&mut self, text: &mut [u8]) -> io::Result<usize> {
        const LONGEST_HEADER: usize = 18;

        while !text.is_empty() {
            // The decoder gives up after a few calls that make no progress, so it gets no idle call.
            let compressed = if self.may_have_text { &[][..] } else { self.input.fill_buf()? };
            if compressed.is_empty() && !self.may_have_text {
                return self.end_of_input();
            }
            if self.header.is_empty() {
                self.frame_len = 0;
            }
            self.header.extend(compressed.iter().take(LONGEST_HEADER - self.header.len()));
            let status = self.decoder.run_on_buffers(compressed, text).map_err(|error| {
                window_too_large(&self.header).unwrap_or_else(|| Zstd.damaged(error))
            })?;
            self.input.consume(status.bytes_read);
            self.frame_len += status.bytes_written as u64;
            let has_frame_ended = status.remaining == 0;
            self.may_have_text = status.bytes_written == text.len() && !has_frame_ended;
            if has_frame_ended {
                self.header.clear();
            }
            if status.bytes_written > 0 {
                return Ok(status.bytes_written);
            }
        }
        Ok(0)
    }
}

/// The error for a frame with this header, if it asks for too large a window.
fn window_too_large(header: &[u8]) -> Option<io::Error> {
    const SINGLE_SEGMENT: u8 = 0x20;

    let &[flags, descriptor, ..] = header.strip_prefix(&zstd_safe::MAGICNUMBER.to_le_bytes())?
    else {
        return None;
    };
    let window = if flags & SINGLE_SEGMENT == 0 {
        // A power of two from 1 KiB up, and so many eighths of it more.
        (128 << (descriptor >> 3)) * u64::from(8 + (descriptor & 7))
    } else {
        zstd_safe::get_frame_content_size(header).ok()??
    };
    (window > LARGEST_WINDOW).then(|| {
        io::Error::other(format!(
            "the zstd data needs a window of {} MiB, and the limit is {} MiB; \
             pipe it through 'zstd -dc --long=31'",
            window.div_ceil(1 << 20),
            LARGEST_WINDOW >> 20,
        ))
    })
}
