//! The lookup kernel, which answers a case from tables. The plain algorithm is:
//!
//! ```text
//! for each case:
//!     if it is a word:
//!         write DECODED[word]
//!     else:
//!         guess its word from a few of its bytes, and check that DECODED[word] is its line
//!         write the word's digits
//! ```
//!
//! The two types come in random order, so a branch on the type would often be mispredicted. Instead
//! the cases of a batch are sorted by type, each type is answered in a loop of its own, and the
//! answers are then written in the order of the input.
//!
//! The tables are built from the model at compile time, so a run pays only for the pages that it
//! touches. The answers to the plain parser's cases come from them too.

use std::hint::select_unpredictable;

use super::model::MNEMONICS;
use super::{Instruction, Register, Word};
use crate::lines::{BATCH, Batch, Layout};
use crate::stream::Output;

/// The bytes of a word's digits, and of an entry in the table of texts.
pub(super) const WORD_LEN: usize = 16;

/// The operations that differ from the others: one has four letters, and one has no source.
pub(super) const MOVE: u8 = 5;
pub(super) const SET: u8 = 6;

/// Every valid operation is below this. They are numbered from 1.
const OPERATION_LIMIT: usize = 8;
const _: () = assert!(MNEMONICS.len() < OPERATION_LIMIT);

/// The bytes of each case before its last line: a type and a line end, or none.
#[inline(always)]
pub(super) fn type_line_len(batch: &Batch) -> u8 {
    if batch.layout == Layout::OneLine { 0 } else { 1 + batch.line_end }
}

/// Answers cases from the start of `batch` until it refuses one, and returns how many. `answers` is
/// room to work in, which the caller keeps so that it need not be cleared for each batch.
pub(super) fn answer(
    batch: &Batch,
    answers: &mut [[u8; WORD_LEN]; BATCH],
    with_input: bool,
    output: &mut Output,
) -> usize {
    let skip = type_line_len(batch);
    let count = batch.count.min(BATCH);
    let line = |at: usize| batch.bytes::<WORD_LEN>(batch.starts[at], skip);
    // The end of a longer type line falls into the second line, which is then refused.
    let has_type = |at: usize, digit: u8| skip == 0 || batch.bytes(batch.starts[at], 0) == &[digit];

    // Each index is stored in both lists, and counted in only one. No instruction is as long as a word.
    // An index is a byte, so that it needs no bounds check. Each `% BATCH` changes nothing, and
    // only spares a bounds check.
    const { assert!(BATCH == 1 << u8::BITS) };
    let (mut words, mut instructions, mut word_count) = ([0; BATCH], [0; BATCH], 0);
    for at in 0..count {
        (words[word_count % BATCH], instructions[(at - word_count) % BATCH]) = (at as u8, at as u8);
        word_count += usize::from(batch.line_len(at, skip) == WORD_LEN);
    }
    let instructions = instructions[..count - word_count].iter().map(|&at| usize::from(at));

    // A length includes the line feed, and stays zero for a case that is refused.
    let mut lens = [0; BATCH];
    for at in words[..word_count].iter().map(|&at| usize::from(at)) {
        if let Some(word) = word_of_digits(line(at))
            && has_type(at, b'0')
        {
            answers[at].copy_from_slice(&Decoded::of(word).0);
            lens[at] = Decoded::of(word).0[LINE_LEN];
        }
    }
    // With the guesses made first, the loop that checks them is short, and its cache misses overlap.
    let mut guesses = [Word::new(0); BATCH];
    for at in instructions.clone() {
        let last_two = batch.starts[at + 1].wrapping_sub(2 + u16::from(batch.line_end));
        guesses[at] = guess_word(line(at), *batch.bytes(last_two, 0));
    }
    for at in instructions {
        let decoded = Decoded::of(guesses[at]);
        if decoded.matches(line(at), batch.line_len(at, skip)) && has_type(at, b'1') {
            answers[at] = digits(guesses[at]).to_le_bytes();
            lens[at] = WORD_LEN as u8 + 1;
        }
    }

    // A text has its line feed already, but sixteen digits leave no room for one.
    let copy = |at: usize, room: &mut [u8; WORD_LEN + 1]| {
        room[..WORD_LEN].copy_from_slice(&answers[at]);
        room[WORD_LEN] = b'\n';
        (lens[at] != 0).then_some(lens[at].into())
    };
    batch.answer_each(0..count, skip, with_input, output, copy)
}

/// Eight bytes of 1, and of the character `0`.
const LOWEST_BITS: u64 = u64::from_ne_bytes([1; 8]);
const ZEROS: u64 = u64::from_ne_bytes([b'0'; 8]);

/// Multiplying by this adds up eight copies of a number, each nine bits above the last. That takes the
/// lowest bits of eight bytes to the top byte, or the bits of one byte to the top of each of eight.
const NINE_APART: u64 = 0x8040_2010_0804_0201;

/// The word of 16 binary digits, if that is what the bytes are.
#[inline(always)]
fn word_of_digits(line: &[u8; WORD_LEN]) -> Option<Word> {
    let halves = [0, 1].map(|half| u64::from_le_bytes(line.as_chunks().0[half]) ^ ZEROS);
    let bytes = halves.map(|bits| (bits.wrapping_mul(NINE_APART) >> 56) as u8);
    ((halves[0] | halves[1]) & !LOWEST_BITS == 0).then(|| Word::new(u16::from_be_bytes(bytes)))
}

/// The digits of a word, the first in the lowest byte.
#[inline(always)]
pub(super) fn digits(word: Word) -> u128 {
    let [first, second] = word.bits().to_be_bytes().map(|byte| DIGITS[usize::from(byte)]);
    u128::from(first) | u128::from(second) << 64
}

/// What a word decodes to: its instruction in standard text, or `Error!`.
#[derive(Clone, Copy)]
#[repr(align(16))]
pub(super) struct Decoded(
    /// The text, a line feed and zeros, and then the two lengths.
    [u8; WORD_LEN],
);

/// Where a [`Decoded`] has the length of its instruction. `Error!` has 255, which never matches.
const INSTRUCTION_LEN: usize = WORD_LEN - 2;
/// Where it has the length of its text with the line feed.
const LINE_LEN: usize = WORD_LEN - 1;

impl Decoded {
    const ERROR: Self = Self(*b"Error!\n\0\0\0\0\0\0\0\xFF\x07");

    #[inline(always)]
    pub fn of(word: Word) -> &'static Self {
        // Words past the table come at random, and a comparison would be compiled to a branch. So
        // their top three bits choose a mask that turns them into word 0.
        static MASKS: [u16; 8] = [u16::MAX, 0, 0, 0, 0, 0, 0, 0];
        let mask = MASKS[usize::from(word.bits()) / DECODED.len()];
        &DECODED[usize::from(word.bits() & mask) % DECODED.len()]
    }

    pub fn text(&self) -> &[u8] {
        &self.0[..usize::from(self.0[LINE_LEN]) - 1]
    }

    /// Whether it is an instruction that the first `len` of these bytes spell.
    #[inline(always)]
    fn matches(&self, bytes: &[u8; WORD_LEN], len: usize) -> bool {
        // The length comes from `entry` and not from `self.0`, so that the compiler loads the entry whole.
        let entry = u128::from_le_bytes(self.0);
        let own_len = (entry >> (8 * INSTRUCTION_LEN)) as u8;
        let differences = u128::from_le_bytes(*bytes) ^ entry;
        len == own_len.into() && differences & LOW_BYTES[len % WORD_LEN] == 0
    }

    const fn spell(instruction: Instruction) -> Self {
        let (operation, destination, source) = instruction.parts();
        let mut decoded = Self([0; _]);
        let mut mnemonic = MNEMONICS[operation - 1].as_bytes();
        while let [letter, rest @ ..] = mnemonic {
            decoded.push(*letter);
            mnemonic = rest;
        }
        decoded.push(b' ');
        decoded.push_register(destination);
        if let Some(source) = source {
            decoded.push(b',');
            decoded.push_register(source);
        }
        decoded.0[INSTRUCTION_LEN] = decoded.0[LINE_LEN];
        decoded.push(b'\n');
        decoded
    }

    const fn push_register(&mut self, register: Register) {
        let number = register.number();
        self.push(b'R');
        if number >= 10 {
            self.push(b'0' + number / 10);
        }
        self.push(b'0' + number % 10);
    }

    const fn push(&mut self, byte: u8) {
        self.0[self.0[LINE_LEN] as usize] = byte;
        self.0[LINE_LEN] += 1;
    }
}

/// The word of an instruction in standard text, which starts with `line` and ends with `last_two`.
/// For any other text it is an arbitrary word, so check it with [`Decoded::matches`].
#[inline(always)]
fn guess_word(line: &[u8; WORD_LEN], last_two: [u8; 2]) -> Word {
    let register = |bytes| u16::from(REGISTERS[usize::from(u16::from_le_bytes(bytes))]);
    let operation = OPERATIONS[usize::from(line[1].wrapping_add(line[2])) % OPERATIONS.len()];
    let first_digit = "ADD R".len() + usize::from(operation == MOVE);
    let destination = register([line[first_digit], line[first_digit + 1]]);
    let source = select_unpredictable(operation == SET, 0, register(last_two));
    Word::new(u16::from(operation) << 10 | destination << 5 | source)
}

/// A table with the value of `$entry` at each `$index`, made at compile time.
macro_rules! table {
    ($len:expr, $index:ident => $entry:expr) => {{
        let mut table = [0; $len];
        let mut $index = 0;
        while $index < $len {
            table[$index] = $entry;
            $index += 1;
        }
        table
    }};
}

/// The eight digits of each byte, the first in the lowest byte.
static DIGITS: [u64; 256] =
    table!(256, byte => (byte as u64).wrapping_mul(NINE_APART) >> 7 & LOWEST_BITS | ZEROS);

/// For each number of bytes, a mask of that many.
static LOW_BYTES: [u128; WORD_LEN] = table!(WORD_LEN, len => (1 << (8 * len)) - 1);

/// The number of a register, by two bytes that hold all its digits. A single digit has an `R` before it,
/// or a comma or line end after it.
static REGISTERS: [u8; 1 << 16] = table!(1 << 16, bytes => match (bytes as u16).to_le_bytes() {
    [tens @ b'1'..=b'3', units @ b'0'..=b'9'] => 10 * (tens - b'0') + (units - b'0'),
    [units @ b'1'..=b'9', _] | [_, units @ b'1'..=b'9'] => units - b'0',
    _ => 0,
});

/// Indexed by word. It ends with operation 7. The words of any higher operation are `Error!`, like
/// word 0.
static DECODED: [Decoded; OPERATION_LIMIT << 10] = {
    let mut decoded = [Decoded::ERROR; OPERATION_LIMIT << 10];
    let mut bits = 0;
    while bits < decoded.len() {
        if let Some(instruction) = Word::new(bits as u16).decode() {
            decoded[bits] = Decoded::spell(instruction);
        }
        bits += 1;
    }
    decoded
};

/// By the low four bits of the sum of a mnemonic's second and third letters, its operation.
pub(super) const OPERATIONS: [u8; 16] = {
    let mut operations = [0; 16];
    let mut index = 0;
    while index < MNEMONICS.len() {
        let name = MNEMONICS[index].as_bytes();
        let slot = &mut operations[(name[1] + name[2]) as usize % 16];
        assert!(*slot == 0, "two mnemonics share a slot");
        *slot = index as u8 + 1;
        index += 1;
    }
    operations
};
