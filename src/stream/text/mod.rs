//! What the jobs' plain parsers share: blanks, numbers, quoting, and cases made of short lines.

mod lines;
mod quote;

use bstr::ByteSlice;

pub(crate) use lines::{BadLine, Grammar, LineReader, Parsed, clean};
pub(crate) use quote::Quote;

pub(crate) fn is_blank(byte: u8) -> bool {
    byte == b' ' || byte == b'\t'
}

/// `text` without the spaces and tabs around it.
pub(crate) fn trim(text: &[u8]) -> &[u8] {
    text.trim_with(|char| char == ' ' || char == '\t')
}

/// The value of one or more decimal digits. It saturates, so a huge number never wraps into range.
pub(crate) fn decimal(digits: &[u8]) -> Option<u32> {
    let append = |value: u32, &byte: &u8| {
        Some(value.saturating_mul(10).saturating_add(char::from(byte).to_digit(10)?))
    };
    digits.iter().try_fold(0, append).filter(|_| !digits.is_empty())
}
