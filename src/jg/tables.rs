//! Lookup tables for both directions. They are built from the model at compile time, so a run pays
//! only for the pages that it touches.

use super::model::MNEMONICS;
use super::{Instruction, Register, Word};

/// The bytes of a word's digits, and of an entry in the table of texts.
pub(super) const WORD_LEN: usize = 16;

/// The operations that differ from the others: one has four letters, and one has no source.
pub(super) const MOVE: u8 = 5;
pub(super) const SET: u8 = 6;

/// Every valid operation is below this. They are numbered from 1.
const OPERATION_LIMIT: usize = 8;
const _: () = assert!(MNEMONICS.len() < OPERATION_LIMIT);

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

    /// The text with its line feed.
    #[inline(always)]
    pub fn line(&self) -> &[u8] {
        &self.0[..self.len().into()]
    }

    #[inline(always)]
    pub fn len(&self) -> u8 {
        self.0[LINE_LEN]
    }

    /// The line and whatever follows it.
    #[inline(always)]
    pub fn padded(&self) -> &[u8; WORD_LEN] {
        &self.0
    }

    /// Whether it is an instruction that the first `len` of these bytes spell.
    #[inline(always)]
    pub fn matches(&self, bytes: &[u8; WORD_LEN], len: usize) -> bool {
        let entry = u128::from_le_bytes(self.0);
        let own_len = (entry >> (8 * INSTRUCTION_LEN)) as u8;
        let differences = u128::from_le_bytes(*bytes) ^ entry;
        len < WORD_LEN && len == own_len.into() && differences & LOW_BYTES[len] == 0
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

/// The digits of a word, the first in the lowest byte.
#[inline(always)]
pub(super) fn digits(word: Word) -> u128 {
    let [first, second] = word.bits().to_be_bytes().map(|half| DIGITS[usize::from(half)]);
    u128::from(first) | u128::from(second) << 64
}

/// The word of an instruction in standard text, which starts with `line` and ends with `last_two`.
/// For any other text it is an arbitrary word, so check it with [`Decoded::matches`].
#[inline(always)]
pub(super) fn guess_word(line: &[u8; WORD_LEN], last_two: [u8; 2]) -> Word {
    let register = |bytes| u16::from(REGISTERS[usize::from(u16::from_le_bytes(bytes))]);
    let operation = OPERATIONS[usize::from(line[1].wrapping_add(line[2])) % OPERATIONS.len()];
    // The remainder changes nothing, and only spares bounds checks.
    let operation = operation % OPERATION_LIMIT as u8;
    let at = "ADD R".len() + usize::from(operation == MOVE);
    let destination = register([line[at], line[at + 1]]);
    let source = register(last_two) & SOURCE_MASKS[usize::from(operation)];
    Word::new(u16::from(operation) << 10 | destination << 5 | source)
}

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

/// By byte, its eight binary digits.
static DIGITS: [u64; 256] = {
    let mut table = [0; 256];
    let mut byte = 0;
    while byte < table.len() {
        let mut digits = [0; 8];
        let mut at = 0;
        while at < 8 {
            digits[at] = b'0' + (byte >> (7 - at) & 1) as u8;
            at += 1;
        }
        table[byte] = u64::from_le_bytes(digits);
        byte += 1;
    }
    table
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

/// By operation, a mask that drops the source of `SET` without a branch.
static SOURCE_MASKS: [u16; OPERATION_LIMIT] = {
    let mut masks = [u16::MAX; _];
    masks[SET as usize] = 0;
    masks
};

/// By two bytes that include all the digits of a register, its number. A single digit comes with
/// the `R` before it, or with the comma or line end after it.
static REGISTERS: [u8; 1 << 16] = {
    const fn slot(first: u8, second: u8) -> usize {
        u16::from_le_bytes([first, second]) as usize
    }

    let mut registers = [0; 1 << 16];
    let mut number = 1;
    while Register::new(number).is_some() {
        let units = b'0' + number % 10;
        if number < 10 {
            registers[slot(b'R', units)] = number;
            registers[slot(units, b',')] = number;
            registers[slot(units, b'\r')] = number;
            registers[slot(units, b'\n')] = number;
        } else {
            registers[slot(b'0' + number / 10, units)] = number;
        }
        number += 1;
    }
    registers
};

/// By a number of bytes, a mask of that many.
static LOW_BYTES: [u128; WORD_LEN] = {
    let mut masks = [0; WORD_LEN];
    let mut len = 0;
    while len < masks.len() {
        masks[len] = (1 << (8 * len)) - 1;
        len += 1;
    }
    masks
};
