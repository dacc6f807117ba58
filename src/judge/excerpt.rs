//! The start of a line of the answers, which may be of any length.

use crate::lines::Quote;

/// A line without the white space around it, as far as a message would quote it.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Excerpt {
    start: Quote,
    is_cut: bool,
}

impl Excerpt {
    /// Takes the next piece of the line.
    pub fn push(&mut self, piece: &[u8]) {
        let piece = if self.start.bytes().is_empty() { piece.trim_ascii_start() } else { piece };
        let mut bytes = piece.iter();
        while !self.start.is_cut()
            && let Some(&byte) = bytes.next()
        {
            self.start.push(byte);
        }
        self.is_cut |= bytes.any(|byte| !byte.is_ascii_whitespace());
    }

    /// Whether the line has more than white space after [`text`](Self::text).
    pub fn is_cut(&self) -> bool {
        self.is_cut
    }

    pub fn text(&self) -> &[u8] {
        if self.is_cut { self.start.bytes() } else { self.start.bytes().trim_ascii_end() }
    }

    pub fn quote(&self) -> Quote {
        Quote::new(self.text())
    }
}
