//! gzip, whose frames are called members, and BGZF: members of at most 64 KiB, each with its length
//! in its header.

use std::io::{self, BufRead, BufReader, ErrorKind, Read};

use flate2::bufread::GzDecoder;
use libdeflater::{CompressionLvl, Compressor, Decompressor};

use super::Format::Gzip;
use super::extent::{Extent, LARGEST_FRAME};
use super::{Encoder, IN_ORDER_BUFFER};
use crate::stream::medium::{ListError, Medium};
use crate::stream::memory::{check_room_for, try_resize};

/// The text in a full member, as `bgzip` has it. That fits in 64 KiB even if it does not compress.
const MEMBER_TEXT: usize = 0xFF00;

/// The text to compress as one task: four full members.
pub(super) const TASK_LEN: usize = 4 * MEMBER_TEXT;

/// What the extra field of a BGZF member's header starts with. The member's length follows.
const BGZF_MARK: &[u8] = b"BC\x02\0";
pub(super) const HEADER_LEN: usize = 18;

/// With the footer, which is the checksum and the length of the text.
const FRAMING_LEN: usize = HEADER_LEN + 8;

/// The empty member that ends an archive, and so shows that it has not been cut. BGZF fixes its bytes.
pub(super) const END_MARKER: &[u8; 28] =
    b"\x1F\x8B\x08\x04\0\0\0\0\0\xFF\x06\0BC\x02\0\x1B\0\x03\0\0\0\0\0\0\0\0\0";

pub(super) fn encoder(level: u8) -> io::Result<Encoder> {
    // The library panics if it cannot have its tables, which are this large from level 10 up.
    check_room_for(if level >= 10 { 9 << 20 } else { 0 })?;
    let mut compressor =
        Compressor::new(CompressionLvl::new(level.into()).expect("it was checked"));
    // Every member has the header of the end marker, but for its length and gzip's flag for the highest level.
    let mut member = vec![0; 64 << 10];
    member[..HEADER_LEN].copy_from_slice(&END_MARKER[..HEADER_LEN]);
    member[8] = if level == *Gzip.levels().end() { 2 } else { 0 };
    Ok(Box::new(move |text, compressed| {
        for text in text.chunks(MEMBER_TEXT) {
            let deflated = compressor.deflate_compress(text, &mut member[HEADER_LEN..]);
            let deflated_len = deflated.map_err(io::Error::other)?;
            let last_offset = (FRAMING_LEN + deflated_len - 1) as u16;
            member[HEADER_LEN - 2..HEADER_LEN].copy_from_slice(&last_offset.to_le_bytes());
            compressed.extend_from_slice(&member[..HEADER_LEN + deflated_len]);
            compressed.extend(libdeflater::crc32(text).to_le_bytes());
            compressed.extend((text.len() as u32).to_le_bytes());
        }
        Ok(())
    }))
}

/// The length of the member that `bytes` start with, if they start with a BGZF header.
fn member_len(bytes: &[u8]) -> Option<usize> {
    let header: &[u8; HEADER_LEN] = bytes.first_chunk()?;
    // Deflate, with an extra field and no other option. That field has six bytes.
    let is_bgzf = header.starts_with(b"\x1F\x8B\x08\x04") && header[10..12] == [6, 0];
    let len = usize::from(u16::from_le_bytes([header[16], header[17]])) + 1;
    (is_bgzf && header[12..].starts_with(BGZF_MARK) && len > FRAMING_LEN).then_some(len)
}

/// Reads into `bytes` the BGZF members from `start` on that are enough for a group, or that end the
/// file. Returns their extent, and whether they end it.
///
/// The error is [`ListError::InOrderOnly`] at anything but a BGZF member, and if the file does not end
/// with an empty one.
pub(super) fn read_group(
    file: &dyn Medium,
    start: u64,
    bytes: &mut Vec<u8>,
) -> Result<(Extent, bool), ListError> {
    // A file that is cut off nearly always fails this test, and need not be listed to find that out.
    if start == 0 && file.fill(file.len().saturating_sub(4), &mut [0; 4])? != [0; 4] {
        return Err(ListError::InOrderOnly);
    }
    // Each read starts where the last one ended, so that the system reads ahead.
    let read_more = |bytes: &mut Vec<u8>, len: usize| {
        let old_len = bytes.len();
        try_resize(bytes, old_len + len)?;
        let read = file.fill(start + old_len as u64, &mut bytes[old_len..])?.len();
        bytes.truncate(old_len + read);
        io::Result::Ok(())
    };
    let mut extent = Extent::default();
    bytes.clear();
    read_more(bytes, HEADER_LEN)?;
    loop {
        let member_start = extent.compressed_len as usize;
        let len = member_len(&bytes[member_start..]).ok_or(ListError::InOrderOnly)?;
        // That is the rest of this member, and the header of the next.
        read_more(bytes, len)?;
        let end = member_start + len;
        // A member ends with the length of its text.
        let text_len =
            bytes.get(..end).and_then(<[u8]>::last_chunk).ok_or(ListError::InOrderOnly)?;
        let text_len = u32::from_le_bytes(*text_len).into();
        let is_last = bytes.len() == end;
        if text_len > LARGEST_FRAME || is_last && text_len > 0 {
            return Err(ListError::InOrderOnly);
        }
        extent.add(Extent { compressed_len: len as u64, text_len, checksum: None });
        if is_last || extent.is_full() {
            bytes.truncate(end);
            return Ok((extent, is_last));
        }
    }
}

/// Decodes whole BGZF members into `text`, and returns its length.
pub(super) fn decode(
    inflater: &mut Decompressor,
    mut compressed: &[u8],
    text: &mut [u8],
) -> io::Result<usize> {
    let mut len = 0;
    while !compressed.is_empty() {
        let member = member_len(compressed).and_then(|len| compressed.split_off(..len));
        let member = member.ok_or_else(|| Gzip.damaged("a member has changed"))?;
        let (deflated, footer) = member[HEADER_LEN..].split_at(member.len() - FRAMING_LEN);
        let text = &mut text[len..];
        let text_len =
            inflater.deflate_decompress(deflated, text).map_err(|it| Gzip.damaged(it))?;
        if !footer.starts_with(&libdeflater::crc32(&text[..text_len]).to_le_bytes()) {
            return Err(Gzip.damaged("a checksum does not match"));
        }
        len += text_len;
    }
    Ok(len)
}

/// Decodes any gzip members in order. A read that would block can be tried again.
pub(super) fn decoder<'a>(input: Box<dyn Read + 'a>) -> Box<dyn Read + 'a> {
    let member = Some(GzDecoder::new(BufReader::with_capacity(IN_ORDER_BUFFER, input)));
    Box::new(StreamDecoder { member, has_text: false, is_in_padding: false })
}

struct StreamDecoder<R> {
    /// `None` only for a moment, while one member's input is handed to the next.
    member: Option<GzDecoder<R>>,
    /// Whether the present member has given any text.
    has_text: bool,
    /// Whether zeros have followed a member, as tapes and block devices leave them.
    is_in_padding: bool,
}

impl<R: BufRead> Read for StreamDecoder<R> {
    fn read(&mut self, text: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = self.member.as_mut().filter(|_| !text.is_empty()) {
            let len = member.read(text).map_err(|error| match error.kind() {
                ErrorKind::InvalidInput | ErrorKind::UnexpectedEof => Gzip.damaged(error),
                _ => error,
            })?;
            if len > 0 {
                self.has_text = true;
                return Ok(len);
            }
            // The member has ended. A BGZF file goes on until one that is empty.
            let extra = member.header().and_then(|header| header.extra());
            let must_go_on = self.has_text && extra.is_some_and(|it| it.starts_with(BGZF_MARK));
            let next = member.get_mut().fill_buf()?;
            let zeros = next.iter().take_while(|&&byte| byte == 0).count();
            if next.is_empty() && must_go_on {
                return Err(Gzip.damaged("the member that ends a BGZF file is missing"));
            } else if next.is_empty() {
                break;
            } else if zeros > 0 {
                member.get_mut().consume(zeros);
                self.is_in_padding = true;
            } else if self.is_in_padding {
                return Err(Gzip.damaged("more data follows padding"));
            } else {
                self.member = self.member.take().map(|it| GzDecoder::new(it.into_inner()));
                self.has_text = false;
            }
        }
        Ok(0)
    }
}
