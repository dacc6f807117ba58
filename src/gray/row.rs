//! The plain parser for words among other text. It splits a row into fields, and finds the word in
//! each one that is chosen.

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
        let findings = self.comments(Comments::Never).inspect(comment);
        matches!(findings, Ok(Findings { words: 1.., first_bad: None, .. }))
    }

    /// Whether a chosen field that is no valid word for this reason is left as it is.
    pub(super) fn ignores(&self, cause: &Cause) -> bool {
        self.ignores_invalid && cause.is_lack_of_word()
    }

    /// Looks at each chosen field of `line`. An error is a fault of the line as a whole.
    pub(super) fn inspect(&self, line: &[u8]) -> Result<Findings, Cause> {
        let (mut findings, mut answer_len) = (Findings::default(), line.len());
        let split = self.for_each_word(line, |number, place| {
            match Word::parse(&line[place.clone()], self) {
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
        });
        match split {
            Err(cause) if self.ignores(&cause) => findings.has_ignored = true,
            split => split?,
        }
        if answer_len > LONGEST_ANSWER { Err(Cause::HugeAnswer) } else { Ok(findings) }
    }

    /// Calls `visit` with the number of each chosen field, and where in `line` its word should be.
    pub(super) fn for_each_word(
        &self,
        line: &[u8],
        mut visit: impl FnMut(usize, Range<usize>),
    ) -> Result<(), Cause> {
        let text = self.before_comment(line)?;
        let wanted = self.chosen_fields().last_named;
        let (mut found, mut start) = (0, 0);
        while let Some(rest) = text.get(start..) {
            let end = start + self.field_len(rest).ok_or(Cause::OpenQuote(found + 1))?;
            let field = trimmed(line, start..end);
            if self.is_counted(&line[field.clone()])? {
                found += 1;
                if self.chosen_fields().contains(found) {
                    visit(found, word_in(line, field));
                }
            }
            start = end + 1;
        }
        match found {
            _ if found >= wanted => Ok(()),
            0 => Err(Cause::OnlyAddress(wanted)),
            _ => Err(Cause::NoField { wanted, found, is_cut: text.len() < line.len() }),
        }
    }

    /// `line` without any comment at its end.
    fn before_comment<'a>(&self, line: &'a [u8]) -> Result<&'a [u8], Cause> {
        match (self.comments, self.delimiter) {
            (Comments::Never, _) => Ok(line),
            // Between delimiters a field may hold any text, so only a whole line is a comment there.
            (_, Some(_)) if self.unindented(line).starts_with(b"/*") => Err(Cause::BlockComment),
            (_, Some(_)) => Ok(line),
            (_, None) => match line.windows(2).position(|pair| matches!(pair, b"//" | b"/*")) {
                Some(at) if line[at + 1] == b'*' => Err(Cause::BlockComment),
                start => Ok(&line[..start.unwrap_or(line.len())]),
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
    fn is_counted(&self, field: &[u8]) -> Result<bool, Cause> {
        // In Verilog, `@1F` says where in a memory the next words go.
        let is_address = matches!(field, [b'@', digits @ ..] if !digits.is_empty() && digits.iter().all(u8::is_ascii_hexdigit));
        match self.comments {
            _ if self.delimiter.is_some() => Ok(true),
            // Whether the address is counted decides which word is field 2, but not which words `-` chooses.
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
