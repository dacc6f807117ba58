//! The plain parser for words among other text. It splits a row into fields, and finds the word in
//! each one that is chosen.
//!
//! This table is the whole rule for delimiters, comments and addresses. Under [`Comments::Never`] only
//! its first two rows apply, and all else is text.
//!
//! | | without a delimiter | with one |
//! |---|---|---|
//! | a field ends at | a run of blanks | each delimiter outside a quoted field |
//! | `"` at the start of a field | text | opens a quoted field |
//! | `#` or `//` at the start of a line | a comment | a comment |
//! | `/*` at the start of a line | a fault | a fault |
//! | `://`, as in a URL | text | text |
//! | any other `//` | a comment, to the end of the line | text |
//! | any other `/*` | a fault | a fault in a chosen field, and else text |
//! | a field like `@1F` | an address, as in Verilog | text |
//!
//! Blanks may come before the start of a line or a field. Comments and addresses are copied, and an
//! address is not counted as a field.
//!
//! [`Comments::Auto`] refuses two kinds of line, which could be read in two ways:
//!
//! - A comment line that, under `Never`, would have a word converted and no fault.
//! - A line with an address, if the list of fields has a number. Whether the address is counted decides
//!   which word is field 2, but not which words `-` chooses.
//!
//! Some methods take the [`Comments`] as an argument. That lets a comment be tried as a row with no copy
//! of the [`Codec`], which has 8 kB.

use std::ops::Range;

use bstr::ByteSlice;

use super::parse::{Cause, Word};
use super::{Codec, Comments, Fields};
use crate::lines::{NO_BREAK_SPACE, Quote, is_blank};

/// The longest answer to one row. Only a wide `--width` on many words can pass it.
const LONGEST_ANSWER: usize = 8 << 20;

/// What is in the chosen fields of a row.
#[derive(Default)]
pub(super) struct Findings {
    /// The length of the row without any comment at its end.
    pub fields_len: usize,
    /// How many of the fields are valid words.
    pub words: u64,
    /// Whether `--invalid=ignore` passes over any field, present or missing.
    pub has_ignored: bool,
    /// The first field that is neither a valid word nor ignored, as its number and the reason.
    pub first_bad: Option<(usize, Cause)>,
}

impl Codec {
    /// The chosen fields. Without `--field` they are all, which lets advice try out a refused line.
    pub(super) fn chosen_fields(&self) -> &Fields {
        self.fields.as_ref().unwrap_or(&Fields::ALL)
    }

    /// Whether the whole of `line` is a comment.
    pub(super) fn is_comment(&self, line: &[u8]) -> bool {
        self.comments != Comments::Never
            && matches!(self.unindented(line), [b'#', ..] | [b'/', b'/', ..])
    }

    /// Whether a comment would have words converted, and no fault, if its mark were ordinary text.
    pub(super) fn is_also_row(&self, comment: &[u8]) -> bool {
        let findings = self.inspect(comment, Comments::Never);
        matches!(findings, Ok(Findings { words: 1.., first_bad: None, .. }))
    }

    /// Whether a chosen field that is no valid word for this reason is left as it is.
    pub(super) fn ignores(&self, cause: &Cause) -> bool {
        self.ignores_invalid
            && matches!(cause, Cause::Empty(_) | Cause::NoWord(..) | Cause::OtherRadix(..))
    }

    /// Looks at each chosen field of `line`. An error is a fault of the line as a whole.
    pub(super) fn inspect(&self, line: &[u8], comments: Comments) -> Result<Findings, Cause> {
        let fields_len = self.len_before_comment(line, comments)?;
        let mut findings = Findings { fields_len, ..Findings::default() };
        let mut answer_len = line.len();
        let found = self.for_each_word(&line[..fields_len], comments, |number, place| {
            match Word::parse(&line[place.clone()], self, comments) {
                Ok(word) => {
                    findings.words += 1;
                    if self.width.is_some() {
                        answer_len += self.prefix_for(&word).len() + self.fewest_digits(&word);
                        answer_len -= place.len();
                    }
                }
                Err(cause) if self.ignores(&cause) => findings.has_ignored = true,
                Err(cause) => _ = findings.first_bad.get_or_insert((number, cause)),
            }
        })?;
        let (wanted, is_cut) = (self.chosen_fields().last_named, fields_len < line.len());
        match found {
            _ if found >= wanted => {}
            _ if self.ignores_invalid => findings.has_ignored = true,
            0 if !is_cut => return Err(Cause::OnlyAddress(wanted)),
            _ => return Err(Cause::NoField { wanted, found, is_cut }),
        }
        if answer_len > LONGEST_ANSWER { Err(Cause::HugeAnswer) } else { Ok(findings) }
    }

    /// Calls `visit` with the number of each chosen field, and where in `text` its word should be.
    /// Returns how many fields there are. The caller cuts off any comment first.
    pub(super) fn for_each_word(
        &self,
        text: &[u8],
        comments: Comments,
        mut visit: impl FnMut(usize, Range<usize>),
    ) -> Result<usize, Cause> {
        let (mut found, mut start) = (0, 0);
        while let Some(rest) = text.get(start..) {
            let end = start + self.field_len(rest).ok_or(Cause::OpenQuote(found + 1))?;
            let field = trimmed(text, start..end);
            if self.is_counted(&text[field.clone()], comments)? {
                found += 1;
                if self.chosen_fields().contains(found) {
                    visit(found, word_in(text, field));
                }
            }
            start = end + 1;
        }
        Ok(found)
    }

    /// The length of `line` without any comment at its end.
    fn len_before_comment(&self, line: &[u8], comments: Comments) -> Result<usize, Cause> {
        let mut len = 0;
        match (comments, self.delimiter) {
            (Comments::Never, _) => Ok(line.len()),
            (_, Some(_)) if self.unindented(line).starts_with(b"/*") => Err(Cause::BlockComment),
            (_, Some(_)) => Ok(line.len()),
            (_, None) => loop {
                match line[len..] {
                    // Both slashes are passed over, so that `file:///` has no comment either.
                    [b':', b'/', b'/', ..] => len += 3,
                    [b'/', b'*', ..] => return Err(Cause::BlockComment),
                    [b'/', b'/', ..] | [] => return Ok(len),
                    _ => len += 1,
                }
            },
        }
    }

    /// The length of the field that `text` starts with. `None` if it is quoted, and does not end.
    #[inline]
    fn field_len(&self, text: &[u8]) -> Option<usize> {
        let Some(delimiter) = self.delimiter else {
            return Some(text.iter().take_while(|&&byte| !is_blank(byte)).count());
        };
        // The `""` that stands for one quote is read as the end of a quoted part and the start of another.
        let mut unquoted = self.unindented(text);
        while let [b'"', quoted @ ..] = unquoted {
            unquoted = &quoted[quoted.find_byte(b'"')? + 1..];
        }
        let before_delimiter = unquoted.iter().take_while(|&&byte| byte != delimiter).count();
        Some(text.len() - unquoted.len() + before_delimiter)
    }

    /// Whether some trimmed text between two separators gets a number as a field.
    #[inline]
    fn is_counted(&self, field: &[u8], comments: Comments) -> Result<bool, Cause> {
        let is_address = matches!(field, [b'@', digits @ ..] if !digits.is_empty() && digits.iter().all(u8::is_ascii_hexdigit));
        match comments {
            _ if self.delimiter.is_some() => Ok(true),
            Comments::Auto if is_address && self.chosen_fields().last_named > 0 => {
                Err(Cause::AddressOrField(Quote::new(field)))
            }
            Comments::Auto | Comments::Always if is_address => Ok(false),
            _ => Ok(!field.is_empty()),
        }
    }

    /// `text` without the blanks and no-break spaces in front. A blank that is the delimiter ends an
    /// empty field, and stays.
    fn unindented<'a>(&self, mut text: &'a [u8]) -> &'a [u8] {
        loop {
            text = match text {
                [byte, rest @ ..] if is_blank(*byte) && Some(*byte) != self.delimiter => rest,
                _ if let Some(rest) = text.strip_prefix(NO_BREAK_SPACE) => rest,
                _ => return text,
            };
        }
    }
}

/// Where the word is in a `field` of `text`. Around it may be blanks and a pair of double quotes, and
/// after it one `,` or `;`, as in `0x3,` or `"0011";`.
#[inline(always)]
pub(super) fn word_in(text: &[u8], field: Range<usize>) -> Range<usize> {
    // Most words stand bare, or right between quotes. All that may be around one is `;`, lies below `0`, or is not ASCII.
    let is_plain = |byte: u8| byte.cast_signed() >= b'0'.cast_signed() && byte != b';';
    match text[field.clone()] {
        [first, .., last] if is_plain(first) && is_plain(last) => return field,
        [b'"', first, .., last, b'"'] if is_plain(first) && is_plain(last) => {
            return field.start + 1..field.end - 1;
        }
        _ => {}
    }
    let Range { mut start, mut end } = trimmed(text, field);
    let is_punctuated = |word: &[u8]| matches!(word, [.., b',' | b';']);
    let has_punctuation = is_punctuated(&text[start..end]);
    end -= usize::from(has_punctuation);
    if let [b'"', .., b'"'] = text[start..end] {
        Range { start, end } = trimmed(text, start + 1..end - 1);
        end -= usize::from(!has_punctuation && is_punctuated(&text[start..end]));
    }
    start..end
}

/// A `part` of `text` without the blanks and no-break spaces around it, and without the CR that may
/// end its line.
#[inline(always)]
fn trimmed(text: &[u8], part: Range<usize>) -> Range<usize> {
    let Range { mut start, mut end } = part;
    loop {
        match text[start..end] {
            [b' ' | b'\t', ..] => start += 1,
            [.., b' ' | b'\t' | b'\r'] => end -= 1,
            // These two bytes are a no-break space.
            [0xC2, 0xA0, ..] => start += 2,
            [.., 0xC2, 0xA0] => end -= 2,
            _ => return start..end,
        }
    }
}
