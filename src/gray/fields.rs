//! The plain parser for words among other text. It splits a line into fields, and finds the word in
//! each one that is chosen.

use std::ops::Range;
use std::str::FromStr;

use bstr::ByteSlice;

use super::Codec;
use super::parse::{Cause, Word};
use crate::lines::{MAX_LINE, decimal, is_blank};

/// A line of nothing but delimiters has one field more than it has bytes. This is rounded up, so that
/// a range with no end sets every bit of [`Fields`] that is left.
const MOST_FIELDS: usize = (MAX_LINE + 1).next_multiple_of(64);

/// The fields of a line that hold words, counted from 1.
///
/// Its text is a list as `cut -f` takes it, such as `2`, `2,4`, `2-4` or `3-`, and `-` is all fields.
/// A line must have every field whose number is written in the list.
///
/// ```
/// use tristream::gray::Fields;
///
/// assert_eq!("2-4".parse::<Fields>(), "4,3,2".parse());
/// assert_eq!("-".parse(), Ok(Fields::ALL));
/// assert!("0".parse::<Fields>().is_err());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fields {
    /// A bit for each field that is chosen, the first field lowest.
    chosen: [u64; MOST_FIELDS / 64],
    /// The highest number in the list, or 0 if it has none.
    pub(super) last_named: usize,
}

/// Some text is not a list of [`Fields`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected fields from 1 to {MAX_LINE}, such as 2, 2,4, 2-4 or 3-, or - for all")]
#[non_exhaustive]
pub struct ParseFieldsError;

impl Fields {
    /// As many fields as each line has.
    pub const ALL: Self = Self { chosen: [u64::MAX; _], last_named: 0 };

    #[inline(always)]
    pub(super) fn contains(&self, number: usize) -> bool {
        self.chosen[(number - 1) / 64] >> ((number - 1) % 64) & 1 == 1
    }
}

impl FromStr for Fields {
    type Err = ParseFieldsError;

    fn from_str(list: &str) -> Result<Self, ParseFieldsError> {
        let bound = |text: &str| match decimal(text.as_bytes()).map(|number| number as usize) {
            None if text.is_empty() => Ok(None),
            Some(number @ 1..=MAX_LINE) => Ok(Some(number)),
            _ => Err(ParseFieldsError),
        };
        let mut fields = Self { chosen: [0; _], last_named: 0 };
        for item in list.split([',', ' ', '\t']) {
            let (first, last) = item.split_once('-').unwrap_or((item, item));
            let (first, last) = (bound(first)?, bound(last)?);
            let bits = first.unwrap_or(1) - 1..last.unwrap_or(MOST_FIELDS);
            if item.is_empty() || bits.is_empty() {
                return Err(ParseFieldsError);
            }
            bits.for_each(|bit| fields.chosen[bit / 64] |= 1 << (bit % 64));
            fields.last_named = fields.last_named.max(last.or(first).unwrap_or(0));
        }
        Ok(fields)
    }
}

impl Codec {
    /// The chosen fields. Without `--field` they are all, which lets `would_read` try out a refused line.
    pub(super) fn chosen_fields(&self) -> &Fields {
        self.fields.as_ref().unwrap_or(&Fields::ALL)
    }

    /// Whether the whole of `line` is a comment.
    pub(super) fn is_comment(&self, line: &[u8]) -> bool {
        matches!(self.unindented(line), [b'#', ..] | [b'/', b'/', ..])
    }

    /// Calls `visit` with the number of each chosen field, and where in `line` its word should be.
    pub(super) fn for_each_word(
        &self,
        line: &[u8],
        mut visit: impl FnMut(usize, Range<usize>),
    ) -> Result<(), Cause> {
        // Between delimiters a field may hold any text, so only a whole line is a comment there.
        let by_blanks = self.delimiter.is_none();
        let comment_start = if by_blanks { line.find("//") } else { None };
        let text = &line[..comment_start.unwrap_or(line.len())];
        if self.unindented(text).starts_with(b"/*") || by_blanks && text.contains_str("/*") {
            return Err(Cause::BlockComment);
        }

        let mut is_in_quotes = false;
        let separates = |&byte: &u8| {
            let Some(delimiter) = self.delimiter else { return is_blank(byte) };
            is_in_quotes ^= byte == b'"';
            byte == delimiter && !is_in_quotes
        };
        let (mut found, mut start) = (0, 0);
        for field in text.split(separates) {
            let is_counted = !by_blanks || !(field.is_empty() || is_address(field));
            found += usize::from(is_counted);
            if is_counted && self.chosen_fields().contains(found) {
                visit(found, word_in(line, start..start + field.len()));
            }
            start += field.len() + 1;
        }

        let wanted = self.chosen_fields().last_named;
        match found {
            _ if is_in_quotes => Err(Cause::OpenQuote(found)),
            _ if found >= wanted => Ok(()),
            0 => Err(Cause::OnlyAddress(wanted)),
            _ => Err(Cause::NoField { wanted, found }),
        }
    }

    /// The first chosen field of `line` that is no valid word, with its number and the reason. It is
    /// an error if the line cannot be split.
    pub(super) fn first_bad_word(&self, line: &[u8]) -> Result<Option<(usize, Cause)>, Cause> {
        let mut first = None;
        self.for_each_word(line, |number, word| {
            if first.is_none() {
                first = Word::parse(&line[word], self).err().map(|cause| (number, cause));
            }
        })?;
        Ok(first)
    }

    /// `line` without the blanks in front. One that is the delimiter ends an empty field, and stays.
    fn unindented<'a>(&self, line: &'a [u8]) -> &'a [u8] {
        let is_indent = |&&byte: &&u8| is_blank(byte) && Some(byte) != self.delimiter;
        &line[line.iter().take_while(is_indent).count()..]
    }
}

/// Whether `field` says where in a memory the next words go, as `@1F` does in Verilog.
fn is_address(field: &[u8]) -> bool {
    matches!(field, [b'@', digits @ ..] if !digits.is_empty() && digits.iter().all(u8::is_ascii_hexdigit))
}

/// What is left of a `field` of `text` without the blanks and the pair of double quotes around it,
/// and without the CR that may end its line.
#[inline(always)]
pub(super) fn word_in(text: &[u8], field: Range<usize>) -> Range<usize> {
    let Range { mut start, mut end } = field;
    let mut had_quotes = false;
    loop {
        match text[start..end] {
            [b' ' | b'\t', ..] => start += 1,
            [.., b' ' | b'\t' | b'\r'] => end -= 1,
            // These two bytes are a no-break space.
            [0xC2, 0xA0, ..] => start += 2,
            [.., 0xC2, 0xA0] => end -= 2,
            [b'"', .., b'"'] if !had_quotes => {
                (start, end, had_quotes) = (start + 1, end - 1, true)
            }
            _ => return start..end,
        }
    }
}
