//! What a fast path reads a batch of short cases from. `EOL` is the length of a line end: 1 for LF,
//! and 2 for CRLF.

use fearless_simd::{prelude::*, u8x64};

/// The bytes that are searched for line ends at once.
pub(crate) const WINDOW: usize = 64;

/// Part of a padded chunk, with a bit for each byte that is a line feed.
///
/// Its length is a power of two, so that offsets wrap around instead of being checked.
#[derive(Clone, Copy)]
pub(crate) struct Region<'a> {
    text: &'a [u8; Region::READABLE],
    line_feeds: &'a [u8; Region::READABLE / 8],
    /// Where the first case is.
    pub start: usize,
}

impl<'a> Region<'a> {
    /// How many windows a batch can go through, each starting within the one before.
    pub const WINDOWS: usize = 32;

    pub const LEN: usize = Self::WINDOWS * WINDOW;

    pub(super) const READABLE: usize = Self::LEN + 2 * WINDOW;

    pub(super) fn new(padded: &'a [u8], line_feeds: &'a [u8], offset: usize) -> Self {
        Self {
            text: padded[offset / 8 * 8..].first_chunk().expect("the text is padded"),
            line_feeds: line_feeds[offset / 8..].first_chunk().expect("so are its bits"),
            start: offset % 8,
        }
    }

    /// The window at `offset`, and as much again for loads that begin near its end.
    #[inline(always)]
    pub fn window(self, offset: usize) -> &'a [u8; 2 * WINDOW] {
        self.text[offset % Self::LEN..].first_chunk().expect("it is readable past its length")
    }

    /// A bit for each line feed in the window at `offset`. For CRLF there are none if a CR or LF
    /// there is not part of one.
    ///
    /// The next window starts where these say, so taking them from the text would put a vector load
    /// and compare into every step of that chain.
    #[inline(always)]
    pub fn line_feeds<S: Simd, const EOL: usize>(self, simd: S, offset: usize) -> u64 {
        let bits = &self.line_feeds[offset % Self::LEN / 8..];
        let bits =
            u128::from_le_bytes(*bits.first_chunk().expect("it is readable past its length"));
        let line_feeds = (bits >> (offset % 8)) as u64;
        let returns = u8x64::from_slice(simd, &self.window(offset)[..WINDOW]).simd_eq(b'\r');
        if EOL == 1 || line_feeds == returns.to_bitmask() << 1 { line_feeds } else { 0 }
    }
}

/// Whether the first line of `text` is short and ends in CRLF.
#[inline]
pub(crate) fn starts_with_crlf_line(text: &[u8]) -> bool {
    let head = &text[..text.len().min(2 * WINDOW)];
    memchr::memchr2(b'\r', b'\n', head).is_some_and(|at| head[at] == b'\r')
}

pub(crate) const fn line_end<const EOL: usize>() -> &'static [u8] {
    b"\r\n".split_at(2 - EOL).1
}
