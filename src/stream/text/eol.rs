//! Finds line ends for the fast paths. `EOL` is the length of one: 1 for LF, and 2 for CRLF.

use fearless_simd::{prelude::*, u8x64};

/// The bytes that are searched for line ends at once.
pub(crate) const WINDOW: usize = 64;

/// Whether the first line of `text` is short and ends in CRLF.
#[inline]
pub(crate) fn starts_with_crlf_line(text: &[u8]) -> bool {
    let head = &text[..text.len().min(2 * WINDOW)];
    memchr::memchr2(b'\r', b'\n', head).is_some_and(|at| head[at] == b'\r')
}

pub(crate) const fn line_end<const EOL: usize>() -> &'static [u8] {
    b"\r\n".split_at(2 - EOL).1
}

/// A bit for each line feed in the first [`WINDOW`] bytes. For CRLF, they stop at the first CR or
/// LF that is not part of one.
#[inline(always)]
pub(crate) fn line_feeds<S: Simd, const EOL: usize>(simd: S, text: &[u8]) -> u64 {
    let window = u8x64::from_slice(simd, &text[..WINDOW]);
    let line_feeds = window.simd_eq(b'\n').to_bitmask();
    if EOL == 1 {
        return line_feeds;
    }
    let lone = line_feeds ^ window.simd_eq(b'\r').to_bitmask() << 1;
    line_feeds & !lone & lone.wrapping_sub(1)
}
