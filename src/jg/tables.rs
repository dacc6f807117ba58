//! Lookup tables for both directions, made at compile time so that a run pays only for the pages
//! it touches.

use super::model::MNEMONICS;
use super::{Instruction, Register, Word};

/// A word with its bits in the order they are written, the first digit lowest. That is the order
/// in which a vector comparison gives them.
#[derive(Clone, Copy)]
pub(super) struct Written(pub u16);

impl Written {
    pub const fn of(word: Word) -> Self {
        Self(word.bits().reverse_bits())
    }

    /// The word's instruction as text, or `Error!`.
    #[inline(always)]
    pub fn text(self) -> Text {
        Text::at(self.slot())
    }

    /// Where its text is.
    #[inline(always)]
    pub fn slot(self) -> u16 {
        // Any of the first three digits makes the operation too large, as zero is too small.
        if self.0.is_multiple_of(8) { self.0 } else { 0 }
    }

    /// The word of the standard text with these first eight and last two bytes. For any other
    /// text it is an arbitrary word, so the caller compares that word's text with its own.
    #[inline(always)]
    pub fn guess(head: [u8; 8], last: [u8; 2]) -> Self {
        Self(HEADS[head_slot(head)] ^ SOURCES[source_slot(last)])
    }

    /// The word as a line of 16 digits.
    pub fn line(self) -> [u8; 17] {
        std::array::from_fn(|at| if at < 16 { b'0' + (self.0 >> at & 1) as u8 } else { b'\n' })
    }
}

/// A line of text in one vector: the text, a line feed, zeros, and a length in the last byte.
#[derive(Clone, Copy)]
pub(super) struct Text([u8; 16]);

impl Text {
    /// It is left out of the length, which keeps that below a line feed like the zeros before it.
    const SHORTEST: u8 = "SET R1\n".len() as u8;

    const ERROR: Self = Self(*b"Error!\n\0\0\0\0\0\0\0\0\0");

    /// Where a text is that is as long as a line of digits. No word has this slot.
    pub const DIGITS_SLOT: u16 = u16::MAX;

    #[inline(always)]
    pub const fn at(slot: u16) -> Self {
        // The factor is one that an x86 address can apply, and every `u16` is within bounds.
        Self(*TEXTS.0.as_flattened().split_at(2 * slot as usize).1.first_chunk().unwrap())
    }

    pub fn bytes(self) -> [u8; 16] {
        self.0
    }

    /// Its length with the line feed.
    #[inline(always)]
    pub const fn len(self) -> usize {
        self.0[15] as usize + Self::SHORTEST as usize
    }

    pub fn line(&self) -> &[u8] {
        &self.0[..self.len()]
    }

    const fn of(instruction: Instruction) -> Self {
        let (operation, destination, source) = instruction.parts();
        let mut text = Self([0; 16]);
        text.push(MNEMONICS[operation - 1].as_bytes());
        text.push(b" ");
        text.push_register(destination);
        if let Some(source) = source {
            text.push(b",");
            text.push_register(source);
        }
        text.push(b"\n");
        text.0[15] -= Self::SHORTEST;
        text
    }

    const fn push_register(&mut self, register: Register) {
        match (register.number() / 10, register.number() % 10) {
            (0, units) => self.push(&[b'R', b'0' + units]),
            (tens, units) => self.push(&[b'R', b'0' + tens, b'0' + units]),
        }
    }

    const fn push(&mut self, bytes: &[u8]) {
        let len = self.0[15] as usize;
        let (_, free) = self.0.split_at_mut(len);
        free.split_at_mut(bytes.len()).0.copy_from_slice(bytes);
        self.0[15] += bytes.len() as u8;
    }
}

/// The words whose first three digits are zero.
const WORDS: usize = 1 << 13;

#[repr(align(64))]
struct Texts([[u8; 16]; WORDS + 1]);

/// By the last 13 digits of the word, and then the end of the text at [`Text::DIGITS_SLOT`].
static TEXTS: Texts = {
    let mut texts = [Text::ERROR.0; WORDS + 1];
    let mut index = 0;
    while index < WORDS {
        if let Some(instruction) = Word::new(((index as u16) << 3).reverse_bits()).decode() {
            texts[index] = Text::of(instruction).0;
        }
        index += 1;
    }
    texts.as_flattened_mut()[2 * Text::DIGITS_SLOT as usize + 15] = 17 - Text::SHORTEST;
    Texts(texts)
};

const HEAD_BITS: u32 = 10;

/// Found by trial to give each head a slot of its own, which building [`HEADS`] asserts.
const HEAD_MULTIPLIER: u64 = 0x9BC6_DC60_CAEE_B689;

const fn head_slot(head: [u8; 8]) -> usize {
    (u64::from_le_bytes(head).wrapping_mul(HEAD_MULTIPLIER) >> (u64::BITS - HEAD_BITS)) as usize
}

const fn source_slot(last: [u8; 2]) -> usize {
    u16::from_le_bytes(last) as usize
}

/// The source field, by the last two bytes of the text: `R1` to `R9`, then `10` to `31`.
static SOURCES: [u16; 1 << 16] = {
    let mut sources = [0; 1 << 16];
    let mut number = 1;
    while number <= 31 {
        let first = if number < 10 { b'R' } else { b'0' + number / 10 };
        sources[source_slot([first, b'0' + number % 10])] = Written::of(Word::new(number as u16)).0;
        number += 1;
    }
    sources
};

/// The operation and destination fields, by the first eight bytes from the start of the text.
static HEADS: [u16; 1 << HEAD_BITS] = {
    // `SET R1` is shorter than that, so its line end and the next case's type are part of its head.
    const FOLLOWERS: [&[u8]; 3] = [b"\n0", b"\n1", b"\r\n"];

    let mut heads = [0; 1 << HEAD_BITS];
    let mut index = 0;
    while index < WORDS * FOLLOWERS.len() {
        let (word, follower) = (index / FOLLOWERS.len(), FOLLOWERS[index % FOLLOWERS.len()]);
        index += 1;
        let mut text = Text(TEXTS.0[word]);
        let len = text.len() - 1;
        if text.0[0] == Text::ERROR.0[0] {
            continue;
        }
        (text.0[len], text.0[len + 1]) = (follower[0], follower[1]);
        // `SET` ends with its destination, which this cancels out of the source field.
        let fields = (word as u16) << 3 ^ SOURCES[source_slot([text.0[len - 2], text.0[len - 1]])];
        let slot = &mut heads[head_slot(*text.0.first_chunk().unwrap())];
        assert!(*slot == 0 || *slot == fields, "two heads share a slot");
        *slot = fields;
    }
    heads
};
