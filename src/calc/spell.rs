//! Turns answers and cases into text.
//!
//! Each function writes at the start of `room` and returns the length to keep. It may store more
//! than that, to spare itself branches, and the next line overwrites the excess. So `room` must have
//! [`LONGEST_LINE`] bytes for an answer, and [`LONGEST_CASE`] for a case.

use fearless_simd::{prelude::*, u8x32, u16x16, u64x4};

use super::answers::{CAPACITY, ESCAPE, MOST_KEYS, PackedKeys};
use super::{BUTTON_LETTERS, Case, Key};
use crate::simd::has_byte_shuffle;

const IMPOSSIBLE: &[u8] = b"impossible\n";

/// A key has at most two letters and a space, and one byte of excess may follow the last.
pub(super) const LONGEST_LINE: usize = 3 * MOST_KEYS + 1;

/// The longest case, with its tab.
pub(super) const LONGEST_CASE: usize = BUTTON_LETTERS.len() + " 1000\t".len();

/// Spells any answer a key at a time, and returns the length of its line.
#[inline]
pub(super) fn spell_keys(keys: &[Key], room: &mut [u8]) -> usize {
    if keys.is_empty() {
        room[..IMPOSSIBLE.len()].copy_from_slice(IMPOSSIBLE);
        return IMPOSSIBLE.len();
    }
    let len =
        keys.iter().fold(0, |len, &key| len + put_key(PackedKeys::code(key), &mut room[len..]));
    room[len - 1] = b'\n';
    len
}

/// Spells a complete answer a nibble at a time, and returns the length of its line.
#[inline(always)]
pub(super) fn spell_by_table<S: Simd>(simd: S, answer: PackedKeys, room: &mut [u8]) -> usize {
    /// Nineteen answers in twenty have at most this many nibbles.
    const USUAL_NIBBLES: usize = 9;

    // With a known length, the steps below need no bounds checks.
    let room = &mut room[..size_of::<KeyText>() * CAPACITY];
    if answer == PackedKeys::EMPTY {
        return spell_keys(&[], room);
    }
    // The number of steps is fixed, since the end of a loop of varying length is mispredicted.
    // With a shuffle only the answers with a memory key come here, and those are often longer.
    let is_short = !has_byte_shuffle(simd) && answer.nibble_count() <= USUAL_NIBBLES;
    let nibbles = answer.0 << (4 * (CAPACITY - answer.nibble_count()));
    let mut end = 0;
    for at in 0..CAPACITY {
        if at == USUAL_NIBBLES && is_short {
            break;
        }
        end += put_key((nibbles >> (60 - 4 * at)) as u8, &mut room[end..]);
    }
    // A key has as many letters as nibbles, and one byte after them.
    let len = answer.nibble_count() + answer.key_count();
    room[len - 1] = b'\n';
    len
}

/// Writes the key that ends in the lower of two nibbles, and a space. Returns their length.
#[inline(always)]
fn put_key(nibbles: u8, room: &mut [u8]) -> usize {
    let text = KEY_TEXTS[usize::from(nibbles)];
    room[..text.len()].copy_from_slice(&text);
    usize::from(text[3] & 3)
}

/// A key's name and a space, with their length in the last byte.
type KeyText = [u8; 4];

/// Indexed by a nibble and the one before it. An escape has no text of its own.
static KEY_TEXTS: [KeyText; 256] = {
    let mut texts = [[0; 4]; 256];
    let mut nibbles = 0;
    while nibbles < texts.len() {
        let (previous, last) = ((nibbles / 16) as u8, (nibbles % 16) as u8);
        let key = if previous == ESCAPE { ESCAPE + last } else { last } as usize;
        if last != ESCAPE && key < Key::ALL.len() {
            texts[nibbles] = match *Key::ALL[key].name().as_bytes() {
                [first, second] => [first, second, b' ', 3],
                _ => [BUTTON_LETTERS[key], b' ', 0, 2],
            };
        }
        nibbles += 1;
    }
    texts
};

/// Spells an answer that has only buttons, all keys at once, and returns the length of its line.
#[inline(always)]
pub(super) fn spell_by_shuffle<S: Simd>(simd: S, answer: PackedKeys, room: &mut [u8]) -> usize {
    let format = &LINE_FORMATS[answer.0 as u8 as usize];
    // Each key gets a 16-bit lane with the byte that holds its nibble. The multiplication moves that
    // nibble to the top of the lane, and the shift leaves it alone at the bottom.
    let bytes = u64x4::splat(simd, answer.0.to_le()).to_bytes();
    let lanes: u16x16<S> =
        bytes.swizzle_dyn_within_blocks(u8x32::load_array_ref(simd, &format.sources)).bitcast();
    let nibbles = (lanes * u16x16::load_array_ref(simd, &format.multipliers)) >> 12;
    let indexes = if cfg!(target_endian = "little") { nibbles } else { nibbles << 8 };
    let letters = u8x32::from_fn(simd, |at| *BUTTON_LETTERS.get(at % 16).unwrap_or(&0));
    let text = letters.swizzle_dyn_within_blocks(indexes.to_bytes());
    (text ^ u8x32::load_array_ref(simd, &format.fixes)).store_slice(&mut room[..32]);
    format.len
}

/// The constants with which [`spell_by_shuffle`] spells one number of keys.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct LineFormat {
    /// For each byte of the line, the byte of the answer that holds its key.
    sources: [u8; 32],
    /// For each key, 16 if it is the low nibble of that byte, and else 1.
    multipliers: [u16; 16],
    /// The shuffle spells the keys `5 3` as `5030`, and no keys as `000...`. An XOR with these bytes
    /// turns those zeros into spaces and a line feed, or into `impossible`.
    fixes: [u8; 32],
    len: usize,
}

static LINE_FORMATS: [LineFormat; CAPACITY + 1] = {
    let mut formats =
        [LineFormat { sources: [0; _], multipliers: [0; _], fixes: [0; _], len: 0 }; _];
    // For each number of keys, this goes through the 32 bytes of the line.
    let mut index = 0;
    while index < (CAPACITY + 1) * 32 {
        let (keys, at) = (index / 32, index % 32);
        let format: &mut LineFormat = &mut formats[keys];
        if keys == 0 && at < IMPOSSIBLE.len() {
            format.fixes[at] = b'0' ^ IMPOSSIBLE[at];
            format.len += 1;
        } else if at < 2 * keys {
            // The header takes nibbles 0 and 1, and the last key nibble 2.
            let nibble = keys + 1 - at / 2;
            format.sources[at] = nibble as u8 / 2;
            format.multipliers[at / 2] = if nibble % 2 == 0 { 16 } else { 1 };
            format.len += 1;
            if at % 2 == 1 {
                format.fixes[at] = b'0' ^ if format.len == 2 * keys { b'\n' } else { b' ' };
            }
        }
        index += 1;
    }
    formats
};

/// Writes the standard spelling of a case, and returns its length.
#[inline(always)]
pub(super) fn spell_case(Case { buttons, target }: Case, room: &mut [u8]) -> usize {
    // With a known length, the steps below need no bounds checks.
    let room = &mut room[..LONGEST_CASE];
    let mut len = 0;
    for (letters, bits) in LETTERS.iter().zip(buttons.index().to_le_bytes()) {
        room[len..][..8].copy_from_slice(&letters[usize::from(bits)]);
        len += bits.count_ones() as usize;
    }
    // `itoa` and a copy of varying length would make `--with-input` a fifth slower.
    let digits = [1000, 100, 10, 1].map(|unit| (u32::from(target.get()) / unit % 10) as u8);
    let zeros = u32::from_be_bytes(digits).leading_zeros() / 8;
    let text = (u32::from_le_bytes(digits) | u32::from_le_bytes(*b"0000")) >> (8 * zeros);
    room[len] = b' ';
    room[len + 1..][..4].copy_from_slice(&text.to_le_bytes());
    len + " 1000".len() - zeros as usize
}

/// For the low and the high byte of a set of buttons, and for each value of it, the letters.
static LETTERS: [[[u8; 8]; 256]; 2] = {
    let mut letters = [[[0; 8]; 256]; 2];
    let mut at = 0;
    while at < 256 * BUTTON_LETTERS.len() {
        let (button, bits) = (at / 256, at % 256);
        let before = (bits & ((1 << (button % 8)) - 1)).count_ones() as usize;
        letters[button / 8][bits][before] = BUTTON_LETTERS[button];
        at += 1;
    }
    letters
};
