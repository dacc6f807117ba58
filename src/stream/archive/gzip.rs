//! gzip, and BGZF: gzip members of at most 64 KiB, called blocks, each with its length in its header.

use std::io::{self, BufRead, Read};

use bgzf::{BGZF_BLOCK_SIZE, CompressionLevel, Compressor};
use flate2::bufread::GzDecoder;

use super::Encoder;
use super::Format::Gzip;
use super::frames::{Extent, LARGEST_FRAME};
use crate::stream::medium::Medium;

pub(super) const SIGNATURE: &[u8] = b"\x1F\x8B";

/// The text to compress as one task: four full blocks.
pub(super) const TASK_LEN: usize = 4 * BGZF_BLOCK_SIZE;

/// What the extra field of a block's header starts with. The block's length follows.
const BLOCK_MARK: &[u8] = b"BC\x02\0";
pub(super) const HEADER_LEN: usize = 18;

/// With the footer, which is the checksum and the length of the text.
const FRAMING_LEN: usize = HEADER_LEN + 8;

pub(super) fn encoder(level: u8) -> io::Result<Encoder> {
    let mut compressor = Compressor::new(CompressionLevel::new(level).map_err(io::Error::other)?);
    let mut member = Vec::new();
    Ok(Box::new(move |text, compressed| {
        for text in text.chunks(BGZF_BLOCK_SIZE) {
            compressor.compress(text, &mut member).map_err(io::Error::other)?;
            compressed.extend_from_slice(&member);
        }
        Ok(())
    }))
}

/// The empty block that ends an archive, and so shows that it has not been cut.
pub(super) fn end_marker() -> Vec<u8> {
    let mut marker = Vec::new();
    Compressor::append_eof(&mut marker);
    marker
}

/// The length of the block that `bytes` start with, if they start with the header of one.
fn block_len(bytes: &[u8]) -> Option<usize> {
    let header: &[u8; HEADER_LEN] = bytes.first_chunk()?;
    // Deflate, with an extra field and no other option. That field has six bytes.
    let is_block = header.starts_with(b"\x1F\x8B\x08\x04") && header[10..12] == [6, 0];
    let len = usize::from(u16::from_le_bytes([header[16], header[17]])) + 1;
    (is_block && header[12..].starts_with(BLOCK_MARK) && len > FRAMING_LEN).then_some(len)
}

/// Walks from block to block. `None` unless the file is nothing but blocks, and the last is empty.
pub(super) fn list(file: &dyn Medium) -> io::Result<Option<Vec<Extent>>> {
    let mut groups = Vec::new();
    let mut start = 0;
    let mut next_len = block_len(file.fill(0, &mut [0; HEADER_LEN])?);
    while let Some(len) = next_len {
        // A block ends with the length of its text. The same read gets the next header.
        let end = start + len as u64;
        let mut buffer = [0; size_of::<u32>() + HEADER_LEN];
        let bytes = file.fill(end - size_of::<u32>() as u64, &mut buffer)?;
        let Some((&text_len, header)) = bytes.split_first_chunk() else { break };
        let text_len = u32::from_le_bytes(text_len).into();
        if text_len > LARGEST_FRAME {
            break;
        }
        let mut group = groups.pop_if(|last: &mut Extent| !last.is_full()).unwrap_or_default();
        group.add(Extent { compressed_len: len as u64, text_len, checksum: None });
        groups.push(group);
        if header.is_empty() && text_len == 0 {
            return Ok(Some(groups));
        }
        start = end;
        next_len = block_len(header);
    }
    Ok(None)
}

/// Decodes whole blocks.
#[derive(Default)]
pub(super) struct BlockDecoder(libdeflater::Decompressor);

impl BlockDecoder {
    /// Returns the length of the text.
    pub fn decode(&mut self, mut compressed: &[u8], text: &mut [u8]) -> io::Result<usize> {
        let mut len = 0;
        while !compressed.is_empty() {
            let block = block_len(compressed).and_then(|len| compressed.split_off(..len));
            let block = block.ok_or_else(|| Gzip.damaged("a block has changed"))?;
            let (deflated, footer) = block[HEADER_LEN..].split_at(block.len() - FRAMING_LEN);
            let text = &mut text[len..];
            let text_len =
                self.0.deflate_decompress(deflated, text).map_err(|it| Gzip.damaged(it))?;
            if !footer.starts_with(&libdeflater::crc32(&text[..text_len]).to_le_bytes()) {
                return Err(Gzip.damaged("a checksum does not match"));
            }
            len += text_len;
        }
        Ok(len)
    }
}

/// Decodes any gzip members in order. A read that would block can be tried again.
pub(super) struct StreamDecoder<R> {
    /// `None` only for a moment, while one member's input is handed to the next.
    member: Option<GzDecoder<R>>,
    has_text: bool,
    /// Whether zeros have followed a member, as tapes and block devices leave them.
    is_in_padding: bool,
}

impl<R: BufRead> StreamDecoder<R> {
    pub fn new(input: R) -> Self {
        Self { member: Some(GzDecoder::new(input)), has_text: false, is_in_padding: false }
    }
}

impl<R: BufRead> Read for StreamDecoder<R> {
    fn read(&mut self, text: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = self.member.as_mut().filter(|_| !text.is_empty()) {
            let len = member.read(text).map_err(|error| match error.kind() {
                io::ErrorKind::InvalidInput | io::ErrorKind::UnexpectedEof => Gzip.damaged(error),
                _ => error,
            })?;
            if len > 0 {
                self.has_text = true;
                return Ok(len);
            }
            let extra = member.header().and_then(|header| header.extra());
            let must_go_on = self.has_text && extra.is_some_and(|it| it.starts_with(BLOCK_MARK));
            let next = member.get_mut().fill_buf()?;
            match next.iter().take_while(|&&byte| byte == 0).count() {
                0 if next.is_empty() && must_go_on => {
                    return Err(Gzip.damaged("the block that ends a BGZF file is missing"));
                }
                0 if next.is_empty() => break,
                0 if self.is_in_padding => return Err(Gzip.damaged("more data follows padding")),
                0 => {
                    self.member = self.member.take().map(|it| GzDecoder::new(it.into_inner()));
                    self.has_text = false;
                }
                zeros => {
                    member.get_mut().consume(zeros);
                    self.is_in_padding = true;
                }
            }
        }
        Ok(0)
    }
}
