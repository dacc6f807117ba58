//! Input as a message shows it.

use std::fmt;

use arrayvec::ArrayVec;

const SHOWN: usize = 32;

/// A piece of input, shortened and escaped so that it cannot flood or steer a terminal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Quote {
    head: ArrayVec<u8, SHOWN>,
    is_cut: bool,
}

impl Quote {
    pub fn new(text: &[u8]) -> Self {
        Self { head: text.iter().copied().take(SHOWN).collect(), is_cut: text.len() > SHOWN }
    }
}

impl fmt::Display for Quote {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", self.head.escape_ascii(), if self.is_cut { "..." } else { "" })
    }
}
