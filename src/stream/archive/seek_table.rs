//! The seek table, which ends a zstd archive in the seekable format and describes each of its frames.
//!
//! ```text
//! header   a signature that makes zstd skip the table, and the length of the rest
//! entries  for each frame: its length, the length of its text, and perhaps a checksum of the text
//! footer   the number of entries, a byte that says whether they have checksums, and a signature
//! ```
//!
//! Every number is a little-endian `u32`.

use std::io;

use super::frames::Extent;
use crate::stream::medium::Medium;
use crate::stream::memory::try_resize;

pub(super) const HEADER_SIGNATURE: &[u8] = b"\x5E\x2A\x4D\x18";
const FOOTER_SIGNATURE: &[u8] = b"\xB1\xEA\x92\x8F";
const HEADER_LEN: usize = 8;
const FOOTER_LEN: usize = 9;
const HAS_CHECKSUMS: u8 = 0x80;

/// A seek table is read whole. One of this size describes over a terabyte of our frames.
pub(super) const LONGEST_TABLE: usize = 32 << 20;

/// The table for frames of these lengths, each as `[compressed, text]`. It has no checksums, because
/// the frames that we write have their own.
pub(super) fn write(frames: &[[u32; 2]]) -> io::Result<Vec<u8>> {
    let len = u32::try_from(size_of_val(frames) + FOOTER_LEN).map_err(io::Error::other)?;
    let mut table = [HEADER_SIGNATURE, &len.to_le_bytes()].concat();
    table.extend(frames.as_flattened().iter().flat_map(|len| len.to_le_bytes()));
    table.extend((frames.len() as u32).to_le_bytes());
    table.push(0);
    table.extend(FOOTER_SIGNATURE);
    Ok(table)
}

/// The frames that `table` describes, unless it is no seek table.
pub(super) fn parse(table: &[u8]) -> Option<impl DoubleEndedIterator<Item = Extent>> {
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
pub(super) fn read_before(file: &dyn Medium, end: u64) -> io::Result<Vec<u8>> {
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
