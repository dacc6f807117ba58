//! The `jg` workloads.

use std::hint::select_unpredictable as select;
use std::io;

use super::pieces::{Padded, PieceBuffer, PieceWriter};
use super::random::{Dice, Random};
use crate::jg::Word;

/// Operations are numbered from 1, and the last is `SET`.
const OPERATIONS: usize = 6;
const REGISTERS: usize = 31;

/// No word from this one up is an instruction.
const INSTRUCTIONS_END: usize = word_of(OPERATIONS + 1, 0, 0).bits() as usize;

/// One in this many words to decode is random bits, and so seldom an instruction.
const NOISE_ODDS: usize = 5;

/// Every case, in tables that are small enough to stay in the cache.
struct CaseTables {
    /// For each word up to the last instruction, the case that asks to encode that instruction.
    /// Its length is fixed, so that the loop over the cases need not load it for a bounds check.
    instructions: Box<[Padded<16>; INSTRUCTIONS_END]>,
    /// A case that asks to decode a word is the text of its high byte, then that of its low byte.
    high_bytes: [Padded<16>; 256],
    low_bytes: [Padded<16>; 256],
    nothing: Padded<16>,
}

impl CaseTables {
    fn new(is_one_line: bool) -> Self {
        let (decode, encode) = if is_one_line { ("", "") } else { ("0\n", "1\n") };
        let instruction = |bits| match Word::new(bits).decode() {
            Some(instruction) => Padded::new(format!("{encode}{instruction}\n").bytes()),
            None => Padded::new([]),
        };
        let digits = |byte: usize| (0..8).rev().map(move |bit| b'0' + (byte >> bit & 1) as u8);
        let instructions: Box<[_]> = (0..INSTRUCTIONS_END as u16).map(instruction).collect();
        Self {
            instructions: instructions.try_into().ok().expect("the lengths are equal"),
            high_bytes: std::array::from_fn(|byte| Padded::new(decode.bytes().chain(digits(byte)))),
            low_bytes: std::array::from_fn(|byte| Padded::new(digits(byte).chain([b'\n']))),
            nothing: Padded::new([]),
        }
    }

    /// Spells the case that encodes to `word`, or else the one that decodes it. The choice is
    /// random, so a branch would often be mispredicted.
    #[inline(always)]
    fn spell(&self, word: Word, is_encoding: bool, text: &mut PieceBuffer) {
        let bits = usize::from(word.bits());
        let instruction = &self.instructions[select(is_encoding, bits, 0)];
        text.push(select(is_encoding, instruction, &self.high_bytes[bits >> 8]));
        text.push(select(is_encoding, &self.nothing, &self.low_bytes[bits & 0xff]));
    }
}

#[inline(always)]
const fn word_of(operation: usize, destination: usize, source: usize) -> Word {
    Word::new((operation << 10 | destination << 5 | source) as u16)
}

pub(super) fn all(out: &mut PieceWriter) -> io::Result<()> {
    let tables = CaseTables::new(out.is_one_line);
    let cases_of = |word: Word| {
        let encoding = word.decode().map(|_| (word, true));
        [(word, false)].into_iter().chain(encoding)
    };
    out.write_list((0..=u16::MAX).map(Word::new).map(cases_of), |cases, text| {
        cases.iter().for_each(|&(word, is_encoding)| tables.spell(word, is_encoding, text));
    })
}

/// Writes random cases. Each takes one draw, which is split into all of its choices.
pub(super) fn random(out: &mut PieceWriter, mut random: Random) -> io::Result<()> {
    let tables = CaseTables::new(out.is_one_line);
    let tasks = out.case_counts().map(|count| (count, random.split_off(count as u64)));
    out.write(tasks, |(count, mut random), text| {
        for _ in 0..count {
            let mut dice = Dice(random.draw());
            let operation = 1 + dice.roll(OPERATIONS);
            let destination = 1 + dice.roll(REGISTERS);
            let source = select(operation == OPERATIONS, 0, 1 + dice.roll(REGISTERS));
            let is_encoding = dice.roll(2) == 1;
            let is_noise = !is_encoding & (dice.roll(NOISE_ODDS) == 0);
            let noise = Word::new(dice.roll(1 << 16) as u16);
            let word = select(is_noise, noise, word_of(operation, destination, source));
            tables.spell(word, is_encoding, text);
        }
    })
}
