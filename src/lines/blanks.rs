//! The characters that people leave around and between the parts of a line.

use std::cell::Cell;

use bstr::ByteSlice;

pub(crate) const NO_BREAK_SPACE: &[u8] = "\u{A0}".as_bytes();
pub(crate) const BYTE_ORDER_MARK: &[u8] = "\u{FEFF}".as_bytes();

/// Whether `byte` is a space or a tab.
pub(crate) fn is_blank(byte: u8) -> bool {
    byte == b' ' || byte == b'\t'
}

/// `text` without the spaces and tabs around it.
pub(crate) fn trim(text: &[u8]) -> &[u8] {
    // `bstr` would decode characters, which makes the plain parsers a fifth slower.
    let start = text.iter().take_while(|&&byte| is_blank(byte)).count();
    let len = text[start..].iter().rposition(|&byte| !is_blank(byte)).map_or(0, |last| last + 1);
    &text[start..][..len]
}

/// Calls `read` with `text` trimmed, its no-break spaces made plain, and no byte order mark in front.
pub(crate) fn with_plain_blanks<T>(text: &[u8], read: impl FnOnce(&[u8]) -> T) -> T {
    // The buffer is reused, so that no line needs an allocation.
    thread_local!(static BUFFER: Cell<Vec<u8>> = const { Cell::new(Vec::new()) });

    if text.is_ascii() {
        return read(trim(text));
    }
    let mut buffer = BUFFER.take();
    buffer.clear();
    text.replace_into(NO_BREAK_SPACE, " ", &mut buffer);
    let mut text = trim(&buffer);
    while let Some(rest) = text.strip_prefix(BYTE_ORDER_MARK) {
        text = trim(rest);
    }
    let result = read(text);
    BUFFER.set(buffer);
    result
}
