//! The kernels: one from binary to binary, one for any word of up to 64 bits, and one for such words
//! among other text.

use fearless_simd::{mask8x64, prelude::*, u8x16, u8x64};

use super::fields::{Splitter, word_in};
use super::{Codec, Radix, decode, encode};
use crate::lines::{BATCH, BYTE_ORDER_MARK, Layout, MAX_LINE, Options, for_each_batch, trim};
use crate::simd::{
    BLOCK, Digits, RunFinder, Spelled, binary_digits, low_bits, prefix_xor, scalar_prefix_xor,
};
use crate::stream::{Output, Position, Text};

/// Tidying can drop two blocks of blanks from either end of a line. So a longer word may come from a
/// line that is too long, and is left to the plain parser.
const LONGEST_WORD: usize = MAX_LINE - 4 * BLOCK;

const LOWER_CASE_BIT: u8 = b'a' ^ b'A';

/// Converts binary words to binary words.
///
/// The plain algorithm XORs each digit with the binary digit before it in its word. An answer is as
/// long as its word, so here the lines are never taken apart. Each block is copied, with those digits
/// flipped that follow a binary 1.
///
/// ```text
/// Gray code          0 1 1 ␊ 1 0 ␊ 1 1
/// prefix XOR         0 1 0 0 1 1 1 0 1
/// at the last ␊      0 0 0 0 0 0 1 1 1    what earlier words have left in it
/// their XOR, binary  0 1 0   1 1   1 0
/// ```
#[inline(always)]
pub(super) fn flip_digits<S: Simd>(
    simd: S,
    text: Text,
    decodes: bool,
    output: &mut Output,
) -> Position {
    let room = output.room(text.bytes().len() + BLOCK).as_chunks_mut::<BLOCK>().0;
    let mut done = Position::default();
    let mut odd_words = RunFinder::default();
    // Each is carried over from the block before, as the last bit of the mask of that name.
    let (mut last_parity, mut last_binary, mut last_line_feed) = (0_u64, 0, 1);
    for (index, (block, room)) in text.padded.as_chunks().0.iter().zip(room).enumerate() {
        let block = u8x64::load_array_ref(simd, block);
        let digits = binary_digits(block).to_bitmask();
        let line_feeds = block.simd_eq(b'\n').to_bitmask();
        let mut binary = block.simd_eq(b'1').to_bitmask();
        if decodes {
            let parities = scalar_prefix_xor(simd, binary) ^ last_parity.wrapping_neg();
            binary = (parities ^ odd_words.after(line_feeds & parities, digits)) & digits;
            last_parity = parities >> (BLOCK - 1);
        }
        let flips = mask8x64::from_bitmask(simd, (binary << 1 | last_binary) & digits);
        flips.select(block ^ 1, block).store_slice(room);
        last_binary = binary >> (BLOCK - 1);

        let empty_lines = line_feeds & (line_feeds << 1 | last_line_feed);
        let refused = !(digits | line_feeds) | empty_lines;
        let line_ends = line_feeds & low_bits(refused.trailing_zeros() as usize);
        last_line_feed = line_feeds >> (BLOCK - 1);
        let block_end = (index + 1) * BLOCK;
        if block_end - done.bytes > LONGEST_WORD {
            break;
        }
        let last_end = block_end - line_ends.leading_zeros() as usize;
        done.bytes = std::hint::select_unpredictable(line_ends == 0, done.bytes, last_end);
        done.lines += line_ends.count_ones() as usize;
        if refused != 0 {
            break;
        }
    }
    output.commit(done.bytes);
    done
}

/// Reads each word into a `u64`, converts that, and spells it. All the digits of a word are read
/// and written at once, so nothing branches on its length.
#[inline(always)]
pub(super) fn answer_words<S: Simd>(
    simd: S,
    text: Text,
    codec: &Codec,
    options: Options,
    output: &mut Output,
) -> Position {
    // The first line decides whether they all have a prefix.
    let prefix = codec.from.prefix().first_chunk::<2>().filter(|it| text.bytes().starts_with(*it));
    let skip = if prefix.is_some() { 2 } else { 0 };
    let largest = low_bits(codec.most_bits());
    let mut answers = [0; BATCH];
    for_each_batch(
        simd,
        text,
        Layout::OneLine,
        text.line_end_len(),
        #[inline(always)]
        |batch| {
            // Reading and writing are each a long chain of steps. In a loop of its own, the chains
            // of several words overlap.
            let mut count = 0;
            for (answer, &start) in answers.iter_mut().zip(&batch.starts).take(batch.count) {
                let (word, digits) = (batch.bytes(start, skip), batch.line_len(count, skip));
                // The word is shown as it stands, so it must then be in lower case.
                let value = read(simd, word, digits, codec.from, !options.with_input);
                let has_prefix = prefix.is_none_or(|prefix| prefix == batch.bytes(start, 0));
                let Some(value) = value.filter(|&value| has_prefix && value <= largest) else {
                    break;
                };
                *answer = value;
                count += 1;
            }
            for answer in &mut answers[..count] {
                *answer = if codec.decodes { decode(*answer) } else { encode(*answer) };
            }
            batch.answer_each(
                0..count,
                skip,
                options.with_input,
                output,
                #[inline(always)]
                |at, room| {
                    let width = codec.answer_width(batch.line_len(at, skip));
                    let len = write(simd, answers[at], width, codec.answer_radix(), room)?;
                    room[len] = b'\n';
                    Some(len + 1)
                },
            )
        },
    )
}

/// Converts the chosen words of each line where they stand.
///
/// ```text
/// for each line:
///     for each field:
///         if it is chosen: copy the text before its word, and write the answer
///     copy the rest
/// ```
///
/// The ends of the fields are found a block at a time, as a mask, so a field that is not chosen
/// costs one bit. Text is copied in whole blocks, and what is written next overwrites the surplus.
#[inline(always)]
pub(super) fn answer_fields<S: Simd>(
    simd: S,
    text: Text,
    codec: &Codec,
    splitter: Splitter,
    output: &mut Output,
) -> Position {
    for_each_batch(
        simd,
        text,
        Layout::OneLine,
        1,
        #[inline(always)]
        |batch| {
            for at in 0..batch.count {
                let line = batch.case(at);
                let len = line.len() - if line.ends_with(b"\r\n") { 2 } else { 1 };
                let padded = &batch.region[batch.starts[at].into()..];
                // Every second byte may be a word, and its answer may fill a block.
                let room = output.room((len / 2 + 1) * (BLOCK + 1) + size_of::<Spelled>());
                let Some(written) = answer_line(simd, padded, len, codec, splitter, room) else {
                    return at;
                };
                output.commit(written);
            }
            batch.count
        },
    )
}

/// Answers the line that is the first `len` bytes of `text`, and returns the length of the answer.
#[inline(always)]
fn answer_line<S: Simd>(
    simd: S,
    text: &[u8],
    len: usize,
    codec: &Codec,
    splitter: Splitter,
    room: &mut [u8],
) -> Option<usize> {
    let opening = trim(&text[..len]);
    if matches!(opening, [] | [b'#', ..] | [b'/', b'/' | b'*', ..])
        || text.starts_with(BYTE_ORDER_MARK)
    {
        return None;
    }
    let mut finder = FieldFinder { delimiter: splitter.delimiter, last_blank: 1, in_quotes: 0 };
    let (mut number, mut start) = (0, 0);
    let (mut copied, mut written) = (0, 0);
    for offset in (0..len + 1).step_by(BLOCK) {
        let mut ends = finder.field_ends(simd, &text[offset..], len - offset)?;
        while ends != 0 {
            let end = offset + ends.trailing_zeros() as usize;
            ends &= ends - 1;
            number += 1;
            if splitter.fields.contains(number) {
                let word = word_in(text, start..end);
                written += copy(&text[copied..], word.start - copied, &mut room[written..]);
                written += answer_word(
                    simd,
                    &text[word.start..],
                    word.len(),
                    codec,
                    &mut room[written..],
                )?;
                copied = word.end;
            }
            start = end + 1;
        }
    }
    written += copy(&text[copied..], len - copied, &mut room[written..]);
    room[written] = b'\n';
    (number >= splitter.fields.last_named && finder.in_quotes == 0).then_some(written + 1)
}

/// Finds where the fields of one line end, with what it carries from one block to the next.
struct FieldFinder {
    delimiter: Option<u8>,
    /// 1 if a blank or the start of the line comes just before the block, and else 0.
    last_blank: u64,
    /// All ones if the block starts between double quotes, and else 0.
    in_quotes: u64,
}

impl FieldFinder {
    /// The bytes of the next block that come just after a field, given that the line has `len` more.
    /// `None` if the block has a lone CR, or may have a comment or an address.
    #[inline(always)]
    fn field_ends<S: Simd>(&mut self, simd: S, text: &[u8], len: usize) -> Option<u64> {
        let (block, inside) = (u8x64::from_slice(simd, &text[..BLOCK]), low_bits(len));
        let mut refused = block.simd_eq(b'\r').to_bitmask();
        let ends = if let Some(delimiter) = self.delimiter {
            let quotes = block.simd_eq(b'"').to_bitmask() & inside;
            let quoted = if quotes == 0 { 0 } else { prefix_xor(quotes) } ^ self.in_quotes;
            self.in_quotes = (quoted >> (BLOCK - 1)).wrapping_neg();
            let line_end = low_bits(len + 1) & !inside;
            block.simd_eq(delimiter).to_bitmask() & inside & !quoted | line_end
        } else {
            let blanks = (block.simd_eq(b' ') | block.simd_eq(b'\t')).to_bitmask() | !inside;
            let after_blanks = blanks << 1 | self.last_blank;
            self.last_blank = blanks >> (BLOCK - 1);
            let next = u8x64::from_slice(simd, &text[1..][..BLOCK]);
            refused |=
                (block.simd_eq(b'/') & (next.simd_eq(b'/') | next.simd_eq(b'*'))).to_bitmask();
            refused |= block.simd_eq(b'@').to_bitmask() & after_blanks;
            blanks & !after_blanks
        };
        (refused & inside == 0).then_some(ends)
    }
}

/// Copies at least the first `len` bytes of `text`, in whole blocks, and returns `len`.
#[inline(always)]
fn copy(text: &[u8], len: usize, room: &mut [u8]) -> usize {
    room[..BLOCK].copy_from_slice(&text[..BLOCK]);
    if len > BLOCK {
        room[..len].copy_from_slice(&text[..len]);
    }
    len
}

/// Answers the word that is the first `len` bytes of `text`, and returns the length of the answer.
#[inline(always)]
fn answer_word<S: Simd>(
    simd: S,
    text: &[u8],
    len: usize,
    codec: &Codec,
    room: &mut [u8],
) -> Option<usize> {
    let has_prefix =
        codec.from.prefix().first_chunk() == Some(&[text[0], text[1] | LOWER_CASE_BIT]);
    let skip = if has_prefix { 2 } else { 0 };
    let digits = len.checked_sub(skip)?;
    let value = read(simd, text[skip..].first_chunk()?, digits, codec.from, true)?;
    if value > low_bits(codec.most_bits()) {
        return None;
    }
    let answer = if codec.decodes { decode(value) } else { encode(value) };
    write(simd, answer, codec.answer_width(digits), codec.answer_radix(), room.first_chunk_mut()?)
}

/// The value of the first `len` bytes of `text`, if they are digits and it fits.
#[inline(always)]
fn read<S: Simd>(
    simd: S,
    text: &[u8; BLOCK],
    len: usize,
    radix: Radix,
    any_case: bool,
) -> Option<u64> {
    match radix {
        Radix::Binary => read_binary(simd, text, len),
        Radix::Decimal => read_digits::<S, 10>(simd, text, len, any_case),
        Radix::Hexadecimal => read_digits::<S, 16>(simd, text, len, any_case),
    }
}

/// The value of the first `len` bytes, if they are 1 to 64 binary digits.
#[inline(always)]
fn read_binary<S: Simd>(simd: S, text: &[u8; BLOCK], len: usize) -> Option<u64> {
    let digits = binary_digits(u8x64::load_array_ref(simd, text)).to_bitmask();
    let is_word = (1..=digits.trailing_ones() as usize).contains(&len);
    is_word.then(|| Digits::read(simd, text).bits.reverse_bits() >> (BLOCK - len))
}

/// The value of the first `len` bytes, if they are digits and not too many.
#[inline(always)]
fn read_digits<S: Simd, const BASE: u8>(
    simd: S,
    text: &[u8; BLOCK],
    len: usize,
    any_case: bool,
) -> Option<u64> {
    /// The digits that one vector takes. Any 16 fit in a `u64`.
    const LANES: usize = 16;

    let base = u64::from(BASE);
    let bytes = u8x16::from_slice(simd, &text[..LANES]);
    let letters = (bytes | if any_case { LOWER_CASE_BIT } else { 0 }) - b'a';
    let is_letter = letters.simd_lt(BASE - 10);
    let digits = ((bytes - b'0').simd_lt(10) | is_letter).to_bitmask();
    let head_len = len.min(LANES);
    if !(1..=digits.trailing_ones() as usize).contains(&head_len) || len > BLOCK {
        return None;
    }
    // With the digits moved to the end, zeros come before them. Neighbours are then joined into
    // pairs, fours and eights, one multiplication for each.
    let values = is_letter.select(letters + 10, bytes - b'0').to_array();
    let values = u128::from_le_bytes(values) << (8 * (LANES - head_len));
    let [high, low] = [values as u64, (values >> 64) as u64].map(|eight| {
        let pairs = eight.wrapping_mul(base << 8 | 1) >> 8 & 0x00FF_00FF_00FF_00FF;
        let fours = pairs.wrapping_mul(base.pow(2) << 16 | 1) >> 16 & 0x0000_FFFF_0000_FFFF;
        fours.wrapping_mul(base.pow(4) << 32 | 1) >> 32
    });
    // Only the largest decimals, and words with leading zeros, have more digits.
    text[head_len..len].iter().try_fold(high * base.pow(8) + low, |value, &byte| {
        let digit = Some(u64::from(byte.wrapping_sub(b'0'))).filter(|&digit| digit < 10)?;
        value.checked_mul(base)?.checked_add(digit)
    })
}

/// Spells `value`, padded to `width` bits unless it is decimal, and returns its length. `None` if
/// that is over 64 bits.
#[inline(always)]
fn write<S: Simd>(
    simd: S,
    value: u64,
    width: usize,
    radix: Radix,
    room: &mut Spelled,
) -> Option<usize> {
    let width = width.max(BLOCK - value.leading_zeros() as usize);
    match radix {
        Radix::Decimal => {
            let mut buffer = itoa::Buffer::new();
            let digits = buffer.format(value).as_bytes();
            // Two copies of a fixed size, which overlap, cost less than a call to `memcpy`.
            if let (Some(first), Some(last), ..=16) =
                (digits.first_chunk::<8>(), digits.last_chunk::<8>(), digits.len())
            {
                room[..8].copy_from_slice(first);
                room[digits.len() - 8..][..8].copy_from_slice(last);
            } else {
                room[..digits.len()].copy_from_slice(digits);
            }
            Some(digits.len())
        }
        _ if width > BLOCK => None,
        Radix::Binary => {
            let digits = Digits { bits: value.reverse_bits() >> (BLOCK - width), len: width };
            Some(digits.spell::<S, true>(simd, room))
        }
        Radix::Hexadecimal => {
            let len = width.div_ceil(4);
            let bytes = u128::from((value << (BLOCK - 4 * len)).swap_bytes()).to_le_bytes();
            let bytes = u8x16::load_array(simd, bytes);
            let nibbles = (bytes >> 4).interleave(bytes & 15).0;
            let digits = nibbles.simd_lt(10).select(nibbles + b'0', nibbles + (b'a' - 10));
            digits.store_slice(&mut room[..16]);
            Some(len)
        }
    }
}
