//! zstd, and its seekable format: frames, and then a seek table that describes each.
//!
//! ```text
//! header   a signature that makes zstd skip the table, and the length of the rest
//! entries  for each frame: its length, the length of its text, and perhaps a checksum of the text
//! footer   the number of entries, a byte that says whether they have checksums, and a signature
//! ```
//!
//! Every number in the table is a little-endian `u32`.

use std::io::{self, BufRead, BufReader, Read};
use std::{iter, mem};

use xxhash_rust::xxh64::{Xxh64, xxh64};
use zstd::zstd_safe::zstd_sys::ZSTD_ErrorCode;
use zstd::zstd_safe::{self, DCtx, ErrorCode, InBuffer, OutBuffer};

use super::Format::Zstd;
use super::extent::{Extent, LARGEST_FRAME};
use super::{Encoder, IN_ORDER_BUFFER};
use crate::stream::medium::{ListError, Medium};
use crate::stream::memory::{try_reserve, try_resize};

pub(super) const SIGNATURE: &[u8] = b"\x28\xB5\x2F\xFD";

/// The bit, in the byte after the signature, that says whether a frame ends with a checksum.
const HAS_CHECKSUM: u8 = 0x04;

/// The text in each frame that we write, but for the last. A file that is cut between two frames is
/// still valid zstd. Such an end is recognised by this odd length, at the price of refusing another
/// program's archive whose last frame happens to have it.
pub(super) const FRAME_LEN: usize = (512 << 10) - 1031;

/// Makes an encoder whose frames have checksums.
pub(super) fn encoder(level: u8) -> io::Result<Encoder> {
    let mut compressor = zstd::bulk::Compressor::new(level.into())?;
    compressor.include_checksum(true)?;
    Ok(Box::new(move |text, compressed| {
        try_reserve(compressed, zstd_safe::compress_bound(text.len()))?;
        compressor.compress_to_buffer(text, compressed).map(drop)
    }))
}

/// The groups of a seekable archive. The error is [`ListError::InOrderOnly`] unless its seek tables
/// account for every byte.
///
/// `cat` leaves a table after each of the archives that it joins. Only its end shows where a table
/// starts, so they are read from the last to the first.
pub(super) fn list_groups(file: &dyn Medium) -> Result<Vec<Extent>, ListError> {
    let mut groups: Vec<Extent> = Vec::new();
    let mut end = file.len();
    while end > 0 {
        let table = read_table_before(file, end)?;
        let frames = parse_table(&table).ok_or(ListError::InOrderOnly)?;
        // A decoder skips the table, so it can count as a frame. One group can then hold many tiny archives.
        let mut frames = frames.rev().peekable();
        let checksum = frames.peek().and_then(|frame| frame.checksum).map(|_| 0);
        let table = Extent { compressed_len: table.len() as u64, text_len: 0, checksum };
        for frame in iter::once(table).chain(frames) {
            let is_too_large = frame != table && frame.size() > LARGEST_FRAME;
            if is_too_large || frame.compressed_len > end {
                return Err(ListError::InOrderOnly);
            }
            end -= frame.compressed_len;
            // Frames that have checksums join only a group whose last frames have them too, since those
            // may have their table in a later group. `decode` finds the table of any other frame.
            let has_room = |group: &mut Extent| {
                !group.is_full() && (group.checksum.is_some() || frame.checksum.is_none())
            };
            let mut group = groups.pop_if(has_room).unwrap_or_default();
            group.add(frame);
            groups.push(group);
        }
    }
    groups.reverse();
    Ok(groups)
}

/// Decodes whole frames into `text`, and returns its length. `checksum` is as in [`Extent`].
pub(super) fn decode(
    decoder: &mut DCtx,
    mut compressed: &[u8],
    checksum: Option<u32>,
    text: &mut [u8],
) -> io::Result<usize> {
    let (mut len, mut sum, mut sum_at_last_table) = (0, 0_u32, 0);
    while !compressed.is_empty() {
        let frame_len = zstd_safe::find_frame_compressed_size(compressed).map_err(explain)?;
        let (frame, rest) = compressed.split_at(frame_len);
        let text_len = decoder.decompress(&mut text[len..], frame).map_err(explain)?;
        if checksum.is_some() && text_len > 0 {
            sum = sum.wrapping_add(xxh64(&text[len..][..text_len], 0) as u32);
        }
        if frame.starts_with(HEADER_SIGNATURE)
            && let Some(mut listed) = parse_table(frame)
        {
            // A table without checksums has added nothing to the claim for its frames.
            if listed.any(|frame| frame.checksum.is_none()) {
                sum = sum_at_last_table;
            }
            sum_at_last_table = sum;
        }
        len += text_len;
        compressed = rest;
    }
    if checksum.is_some_and(|claimed| claimed != sum) { Err(wrong_checksum()) } else { Ok(len) }
}

/// Decodes any zstd frames in order. A read that would block can be tried again.
pub(super) fn decoder(input: impl Read) -> io::Result<impl Read> {
    Ok(StreamDecoder {
        input: BufReader::with_capacity(IN_ORDER_BUFFER, input),
        decoder: DCtx::try_create().ok_or(io::ErrorKind::OutOfMemory)?,
        may_have_text: false,
        frame: Frame::default(),
        last_text_len: 0,
        unverified: Extent::default(),
        frame_start: 0,
        last_table_end: 0,
    })
}

struct StreamDecoder<R> {
    input: R,
    decoder: DCtx<'static>,
    /// Whether the decoder may have more text without more input, because the last buffer was full.
    may_have_text: bool,
    frame: Frame,
    last_text_len: u64,
    /// The frames that only a seek table can vouch for: those since the last table, or since the last
    /// frame with a checksum of its own.
    unverified: Extent,
    /// Where in the input the present frame starts, and where the last seek table ended.
    frame_start: u64,
    last_table_end: u64,
}

/// What a [`StreamDecoder`] has seen of the frame that it is in.
#[derive(Default)]
struct Frame {
    /// The signature of the frame and the byte after that, or the whole frame if it is a seek table. This is empty between frames.
    start: Vec<u8>,
    compressed_len: u64,
    text_len: u64,
    hasher: Xxh64,
}

impl Frame {
    fn has_own_checksum(&self) -> bool {
        matches!(self.start.strip_prefix(SIGNATURE), Some([flags, ..]) if flags & HAS_CHECKSUM != 0)
    }

    fn add(&mut self, compressed: &[u8], text: &[u8]) {
        let signature = self.start.iter().chain(compressed).take(SIGNATURE.len());
        let is_table = signature.eq(HEADER_SIGNATURE);
        let kept = if is_table { LONGEST_TABLE } else { SIGNATURE.len() + 1 };
        self.start.extend(compressed.iter().take(kept - self.start.len()));
        self.compressed_len += compressed.len() as u64;
        self.text_len += text.len() as u64;
        if !self.has_own_checksum() {
            self.hasher.update(text);
        }
    }
}

impl<R: BufRead> StreamDecoder<R> {
    fn end_frame(&mut self) -> io::Result<()> {
        let frame = mem::take(&mut self.frame);
        let Frame { compressed_len, text_len, .. } = frame;
        self.last_text_len = text_len;
        let start = self.frame_start;
        self.frame_start += compressed_len;
        if let Some(frames) = parse_table(&frame.start) {
            let (found, mut claimed) = (mem::take(&mut self.unverified), Extent::default());
            frames.for_each(|frame| claimed.add(frame));
            // A table lists the frames since the last one, or else all that come before it.
            let unlisted = start - mem::replace(&mut self.last_table_end, self.frame_start);
            if claimed.compressed_len > unlisted && claimed.compressed_len != start {
                return Err(Zstd.damaged("it lacks frames that its seek table lists"));
            }
            let is_for_those = claimed.compressed_len == found.compressed_len;
            if is_for_those && claimed.checksum.is_some() && claimed != found {
                return Err(wrong_checksum());
            }
        } else if frame.has_own_checksum() {
            self.unverified = Extent::default();
        } else {
            let checksum = if text_len == 0 { 0 } else { frame.hasher.digest() as u32 };
            self.unverified.add(Extent { compressed_len, text_len, checksum: Some(checksum) });
        }
        Ok(())
    }

    fn end_of_input(&self) -> io::Result<usize> {
        if !self.frame.start.is_empty() {
            Err(Zstd.damaged("it ends inside a frame"))
        } else if self.last_text_len == FRAME_LEN as u64 {
            Err(Zstd.damaged(
                "it ends before its seek table; if it never had one, pipe it through 'zstd -dc'",
            ))
        } else {
            Ok(0)
        }
    }
}

impl<R: BufRead> Read for StreamDecoder<R> {
    fn read(&mut self, text: &mut [u8]) -> io::Result<usize> {
        while !text.is_empty() {
            // The decoder gives up after a few calls that make no progress, so it gets no idle call.
            let compressed = if self.may_have_text { &[][..] } else { self.input.fill_buf()? };
            if compressed.is_empty() && !self.may_have_text {
                return self.end_of_input();
            }
            let (mut from, mut to) = (InBuffer::around(compressed), OutBuffer::around(text));
            let wanted = self.decoder.decompress_stream(&mut to, &mut from).map_err(explain)?;
            let (read, written) = (from.pos(), to.pos());
            self.frame.add(&compressed[..read], &text[..written]);
            self.input.consume(read);
            let has_frame_ended = wanted == 0;
            self.may_have_text = written == text.len() && !has_frame_ended;
            if has_frame_ended {
                self.end_frame()?;
            }
            if written > 0 {
                return Ok(written);
            }
        }
        Ok(0)
    }
}

/// The error for a code from the zstd library, which is the negative of a `ZSTD_ErrorCode`.
fn explain(code: ErrorCode) -> io::Error {
    let is = |known: ZSTD_ErrorCode| code.wrapping_neg() == known as usize;
    let (need, flag) = if is(ZSTD_ErrorCode::ZSTD_error_memory_allocation) {
        return io::ErrorKind::OutOfMemory.into();
    } else if is(ZSTD_ErrorCode::ZSTD_error_dictionary_wrong) {
        ("a dictionary", "-D DICTIONARY")
    } else if is(ZSTD_ErrorCode::ZSTD_error_frameParameter_windowTooLarge) {
        // That is the library's own limit, which `zstd -d` has too.
        ("a window of over 128 MiB", "--long=31")
    } else {
        return Zstd.damaged(zstd_safe::get_error_name(code));
    };
    io::Error::other(format!("the zstd data needs {need}; pipe it through 'zstd -dc {flag}'"))
}

fn wrong_checksum() -> io::Error {
    Zstd.damaged("a checksum in the seek table does not match")
}

const HEADER_SIGNATURE: &[u8] = b"\x5E\x2A\x4D\x18";
const FOOTER_SIGNATURE: &[u8] = b"\xB1\xEA\x92\x8F";
const HEADER_LEN: usize = 8;
const FOOTER_LEN: usize = 9;
const HAS_CHECKSUMS: u8 = 0x80;

/// A seek table is read whole. One of this size describes over a terabyte of our frames.
const LONGEST_TABLE: usize = 32 << 20;

/// The table for frames of these lengths, each as `[compressed, text]`. It has no checksums, because
/// the frames that we write have their own.
pub(super) fn seek_table(frames: &[[u32; 2]]) -> io::Result<Vec<u8>> {
    let len = u32::try_from(size_of_val(frames) + FOOTER_LEN).map_err(io::Error::other)?;
    let mut table = [HEADER_SIGNATURE, &len.to_le_bytes()].concat();
    table.extend(frames.as_flattened().iter().flat_map(|len| len.to_le_bytes()));
    table.extend((frames.len() as u32).to_le_bytes());
    table.push(0);
    table.extend(FOOTER_SIGNATURE);
    Ok(table)
}

/// The frames that `table` describes, unless it is no seek table.
fn parse_table(table: &[u8]) -> Option<impl DoubleEndedIterator<Item = Extent>> {
    let (len, entry_len) = parse_footer(table.last_chunk()?)?;
    let header = [HEADER_SIGNATURE, &((len - HEADER_LEN) as u32).to_le_bytes()].concat();
    if table.len() != len || !table.starts_with(&header) {
        return None;
    }
    Some(table[HEADER_LEN..len - FOOTER_LEN].chunks(entry_len).map(|entry| {
        let mut numbers = entry.as_chunks().0.iter().copied().map(u32::from_le_bytes);
        let compressed_len = numbers.next().unwrap_or(0).into();
        let text_len = numbers.next().unwrap_or(0).into();
        // Encoders disagree on the checksum of a frame that has no text.
        let checksum = numbers.next().map(|checksum| if text_len == 0 { 0 } else { checksum });
        Extent { compressed_len, text_len, checksum }
    }))
}

/// The bytes of the table that ends at `end`, as far as its footer tells. Without one there are none.
fn read_table_before(file: &dyn Medium, end: u64) -> io::Result<Vec<u8>> {
    let (mut footer, mut table) = ([0; FOOTER_LEN], Vec::new());
    file.fill(end.saturating_sub(FOOTER_LEN as u64), &mut footer)?;
    if let Some((len, _)) = parse_footer(&footer)
        && let Some(start) = end.checked_sub(len as u64)
    {
        try_resize(&mut table, len)?;
        file.fill(start, &mut table)?;
    }
    Ok(table)
}

/// The length of the whole table, and that of each entry.
fn parse_footer(footer: &[u8; FOOTER_LEN]) -> Option<(usize, usize)> {
    let [a, b, c, d, flags, signature @ ..] = *footer;
    let count = u32::from_le_bytes([a, b, c, d]) as usize;
    let entry_len = if flags & HAS_CHECKSUMS == 0 { 8 } else { 12 };
    let len = count.checked_mul(entry_len)?.checked_add(HEADER_LEN + FOOTER_LEN)?;
    (signature == FOOTER_SIGNATURE && len <= LONGEST_TABLE).then_some((len, entry_len))
}
