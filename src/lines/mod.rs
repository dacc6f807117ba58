//! What the jobs share in reading text: blanks, quoting, cases made of short lines, and the stages
//! ahead of the kernels.

mod batch;
mod by_line;
mod fast_path;
mod quote;
mod reader;
mod spacing;
mod starts;
mod tidy;

pub(crate) use batch::{BATCH, Batch, Kernel, Layout, run_batches};
pub(crate) use by_line::{Answerer, ByLine};
pub(crate) use fast_path::FastPath;
pub(crate) use quote::Quote;
pub(crate) use reader::{BadLine, Grammar, LineReader, Parsed, Shortcut, with_clean_line};
pub(crate) use spacing::{Spacing, count_filled_lines};
pub(crate) use tidy::{Gaps, Spelling};

pub(crate) const NO_BREAK_SPACE: &[u8] = "\u{A0}".as_bytes();
pub(crate) const BYTE_ORDER_MARK: &[u8] = "\u{FEFF}".as_bytes();

pub(crate) fn is_blank(byte: u8) -> bool {
    byte == b' ' || byte == b'\t'
}

/// `text` without the spaces and tabs around it.
pub(crate) fn trim(text: &[u8]) -> &[u8] {
    let start = text.iter().position(|&byte| !is_blank(byte)).unwrap_or(text.len());
    let end = text.iter().rposition(|&byte| !is_blank(byte)).map_or(start, |last| last + 1);
    &text[start..end]
}

/// Calls `read` with `text` trimmed, its no-break spaces made plain, and no byte order mark in front.
pub(crate) fn with_plain_blanks<T>(text: &[u8], read: impl FnOnce(&[u8]) -> T) -> T {
    if text.is_ascii() {
        return read(trim(text));
    }
    thread_local!(static PLAIN: std::cell::Cell<Vec<u8>> = const { std::cell::Cell::new(Vec::new()) });
    let mut plain = PLAIN.take();
    plain.clear();
    bstr::ByteSlice::replace_into(text, NO_BREAK_SPACE, " ", &mut plain);
    let mut text = trim(&plain);
    while let Some(rest) = text.strip_prefix(BYTE_ORDER_MARK) {
        text = trim(rest);
    }
    let result = read(text);
    PLAIN.set(plain);
    result
}

/// The value of one or more decimal digits. It saturates, so a huge number never wraps into range.
pub(crate) fn decimal(digits: &[u8]) -> Option<u32> {
    let append = |value: u32, &byte: &u8| {
        Some(value.saturating_mul(10).saturating_add(char::from(byte).to_digit(10)?))
    };
    digits.iter().try_fold(0, append).filter(|_| !digits.is_empty())
}
