//! The fast paths: whole short lines, and the digits of any line.

use std::hint::select_unpredictable as select;

use fearless_simd::{dispatch, prelude::*, u8x64};

use super::System;
use super::gray::{BLOCK, Digits, Spelled, convert_number};
use super::model::Conversion;
use crate::stream::region::{Region, line_end, starts_with_crlf_line};
use crate::stream::{Chunk, Output, Place};

/// A line that starts before this has its digits start within the region.
const LAST_START: usize = Region::LEN - "a 1".len();

/// Room for the answers to the short lines that start in a region.
const ROOM: usize = 2 * Region::LEN;

/// The blocks that are read before any is converted, so that one vector converts several.
const GROUP: usize = 32;

/// Answers up to `most` lines from `offset` on that are like `a 101`, with up to 64 digits.
#[inline(never)]
pub(super) fn convert_short_lines<const COMPACT: bool>(
    chunk: &Chunk,
    offset: usize,
    most: u64,
    output: &mut Output,
) -> Place {
    let most = most.try_into().unwrap_or(usize::MAX);
    dispatch!(chunk.vectors.0, simd => if starts_with_crlf_line(&chunk.text()[offset..]) {
        short_lines::<_, COMPACT, 2>(simd, chunk, offset, most, output)
    } else {
        short_lines::<_, COMPACT, 1>(simd, chunk, offset, most, output)
    })
}

/// `EOL` is the length of a line end.
#[inline(always)]
fn short_lines<S: Simd, const COMPACT: bool, const EOL: usize>(
    simd: S,
    chunk: &Chunk,
    start: usize,
    most: usize,
    output: &mut Output,
) -> Place {
    let mut done = Place::default();
    loop {
        let region = chunk.region(start + done.bytes);
        let (room, mut written) = (output.room_array::<{ ROOM + 4 * BLOCK }>(), 0);
        let mut offset = region.start;
        while offset < LAST_START
            && done.lines < most
            && let Some((from, digits)) = short_number::<S, EOL>(simd, region, offset)
        {
            let leading_zeros = (digits.bits | 1 << (digits.len - 1)).trailing_zeros() as usize;
            let answer = &mut room[written % ROOM..];
            answer[..2].copy_from_slice(&[from.other().letter(), b' ']);
            let head = 1 + usize::from(COMPACT);
            let spelled = answer[head..].first_chunk_mut().unwrap();
            let converted = convert_number(from, digits.skip(leading_zeros));
            let end = head + converted.spell::<S, COMPACT>(simd, spelled);
            answer[end] = b'\n';
            written += end + 1;
            offset += 2 + digits.len + EOL;
            done.lines += 1;
        }
        output.commit(written);
        done.bytes += offset - region.start;
        if offset < LAST_START {
            output.cases += done.lines as u64;
            return done;
        }
    }
}

#[inline(always)]
fn short_number<S: Simd, const EOL: usize>(
    simd: S,
    region: Region,
    offset: usize,
) -> Option<(System, Digits)> {
    let line = region.window(offset);
    // With CRLF the search starts a byte later, so that it too gives the number of digits.
    let len = region.line_feeds::<S, 1>(simd, offset + 1 + EOL).trailing_zeros() as usize;
    let head = u16::from_le_bytes([line[0], line[1]]).wrapping_sub(u16::from_le_bytes(*b"a "));
    let digits = Digits::leading(u8x64::from_slice(simd, &line[2..][..BLOCK]));
    let is_valid = head <= 1
        && len.wrapping_sub(1) < digits.len
        && line[2 + len..].starts_with(line_end::<EOL>());
    is_valid
        .then_some((select(head == 0, System::Ancient, System::Binary), Digits { len, ..digits }))
}

/// Converts the digits and blanks that the padded `text` starts with, and returns their length.
#[inline(always)]
pub(super) fn convert_digits<S: Simd, const COMPACT: bool>(
    simd: S,
    conversion: &mut Conversion,
    text: &[u8],
    output: &mut Output,
) -> usize {
    let mut read = 0;
    loop {
        let block = u8x64::from_slice(simd, &text[read..][..BLOCK]);
        let (digits, run) = Digits::among_blanks(block);
        let len = conversion.push_block(digits).spell::<S, COMPACT>(simd, output.room_array());
        output.commit(len);
        read += run;
        if run < BLOCK {
            return read;
        }
        // Past the leading zeros, whole blocks of digits are all there is to a long number.
        if conversion.has_one && digits.len == BLOCK {
            read += whole_blocks::<S, COMPACT>(simd, conversion, &text[read..], output);
        }
    }
}

/// Converts the blocks of nothing but digits that `text` starts with, and returns their length.
#[inline(always)]
fn whole_blocks<S: Simd, const COMPACT: bool>(
    simd: S,
    conversion: &mut Conversion,
    text: &[u8],
    output: &mut Output,
) -> usize {
    let width = if COMPACT { BLOCK } else { 2 * BLOCK };
    let mut read = 0;
    for group in text.as_chunks::<BLOCK>().0.chunks(GROUP) {
        let (mut words, mut count) = ([0; GROUP], 0);
        for (word, block) in words.iter_mut().zip(group) {
            let Some(bits) = Digits::whole(u8x64::load_array_ref(simd, block)) else { break };
            *word = bits;
            count += 1;
        }
        conversion.push_words(&mut words, count);
        let room = output.room_array::<{ GROUP * size_of::<Spelled>() }>();
        for (at, &bits) in words[..count].iter().enumerate() {
            let spelled = room[at * width..].first_chunk_mut().unwrap();
            Digits { bits, len: BLOCK }.spell::<S, COMPACT>(simd, spelled);
        }
        output.commit(count * width);
        read += count * BLOCK;
        if count < GROUP {
            break;
        }
    }
    read
}
