//! Input as a message shows it.

use std::fmt;

use arrayvec::ArrayVec;
use bstr::ByteSlice;

/// The most bytes that a message shows. One more is kept, to tell whether there were more.
const SHOWN: usize = 32;

/// Some input, shortened and escaped so that it cannot fill or control a terminal.
#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) struct Quote(ArrayVec<u8, { SHOWN + 1 }>);

impl Quote {
    pub fn new(text: &[u8]) -> Self {
        Self(text.iter().copied().take(SHOWN + 1).collect())
    }

    /// The whole of the first character, or the first bytes if they are not one.
    pub fn first_char(text: &[u8]) -> Self {
        Self::new(&text[..bstr::decode_utf8(text).1])
    }

    /// Appends a byte, unless it is already cut.
    pub fn push(&mut self, byte: u8) {
        let _ = self.0.try_push(byte);
    }

    /// Appends bytes until it is cut, and takes no more of them than that.
    pub fn extend(&mut self, bytes: impl Iterator<Item = u8>) {
        self.0.extend(bytes.take(self.0.remaining_capacity()));
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    /// Whether it has more than it shows, so that no further byte changes it.
    pub fn is_cut(&self) -> bool {
        self.0.is_full()
    }
}

impl fmt::Display for Quote {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (start, end, char) in self.0.char_indices().take_while(|&(_, end, _)| end <= SHOWN) {
            match &self.0[start..end] {
                bytes if bytes.is_ascii() || !bytes.is_utf8() => bytes.escape_ascii().fmt(f)?,
                _ => char.escape_debug().fmt(f)?,
            }
        }
        f.write_str(if self.is_cut() { "..." } else { "" })
    }
}

impl fmt::Debug for Quote {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "\"{self}\"")
    }
}
