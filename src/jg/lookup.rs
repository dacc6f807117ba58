//! The lookup kernel, which answers a case with a few table lookups.
//!
//! The plain algorithm finds the word of a case, and looks up its other spelling. The two types come
//! in random order, so a branch on the type would often be mispredicted. Instead the cases of a
//! batch are sorted by type, each type is answered in a loop of its own, and the answers are then
//! written in the order of the input.

use super::Word;
use super::tables::{self, Decoded, WORD_LEN};
use crate::lines::{BATCH, Batch, Layout};
use crate::stream::Output;

/// The bytes of each case before its last line: a type and a line end, or none.
#[inline(always)]
pub(super) fn type_line_len(batch: &Batch) -> u8 {
    if batch.layout == Layout::OneLine { 0 } else { 1 + batch.line_end }
}

/// Room for what is known of a batch, which is kept so that it is not cleared each time.
pub(super) struct LookupKernel {
    /// For each instruction, the word that it has if it is valid.
    guesses: [Word; BATCH],
    /// A text has its line feed. Sixteen digits fill the entry, so theirs is added on output.
    answers: [[u8; WORD_LEN]; BATCH],
}

impl LookupKernel {
    pub fn new() -> Self {
        Self { guesses: [Word::new(0); _], answers: [[0; _]; _] }
    }

    /// Answers cases from the start of `batch` until it refuses one, and returns how many.
    pub fn answer(&mut self, batch: &Batch, with_input: bool, output: &mut Output) -> usize {
        let Self { guesses, answers } = self;
        let skip = type_line_len(batch);
        let (mut words, mut instructions) = (Indexes::new(), Indexes::new());
        for at in 0..batch.count.min(BATCH) {
            let case_type = match batch.layout {
                // The end of a longer type line falls into the second line, which is then refused.
                Layout::TwoLines => batch.bytes::<1>(batch.starts[at], 0)[0],
                Layout::OneLine => b'0' + u8::from(batch.line_len(at, 0) != WORD_LEN),
            };
            words.push_if(case_type == b'0', at);
            instructions.push_if(case_type == b'1', at);
        }

        // The length of each answer, with its line feed. It stays zero for a case that is refused.
        let mut lens = [0; BATCH];
        for at in words.iter() {
            let word = word_of_digits(batch.bytes(batch.starts[at], skip));
            if let (Some(word), WORD_LEN) = (word, batch.line_len(at, skip)) {
                let decoded = Decoded::of(word);
                answers[at].copy_from_slice(decoded.padded());
                lens[at] = decoded.len();
            }
        }
        // With the guesses made first, the next loop is short, and so its cache misses overlap.
        for (at, guess) in instructions.iter().zip(&mut *guesses) {
            let last_two = batch.starts[at + 1].wrapping_sub(2 + u16::from(batch.line_end));
            *guess =
                tables::guess_word(batch.bytes(batch.starts[at], skip), *batch.bytes(last_two, 0));
        }
        for (at, &word) in instructions.iter().zip(&*guesses) {
            let line = batch.bytes(batch.starts[at], skip);
            if Decoded::of(word).matches(line, batch.line_len(at, skip)) {
                answers[at] = tables::digits(word).to_le_bytes();
                lens[at] = WORD_LEN as u8 + 1;
            }
        }

        let copy = |at: usize, room: &mut [u8; WORD_LEN + 1]| {
            room[..WORD_LEN].copy_from_slice(&answers[at]);
            room[WORD_LEN] = b'\n';
            (lens[at] != 0).then_some(lens[at].into())
        };
        batch.answer_each(0..batch.count, skip, with_input, output, copy)
    }
}

/// The indexes of some cases of a batch.
struct Indexes {
    indexes: [u8; BATCH],
    len: usize,
}

impl Indexes {
    fn new() -> Self {
        const { assert!(BATCH - 1 <= u8::MAX as usize) };
        Self { indexes: [0; _], len: 0 }
    }

    /// This has no branch: it always stores the index, and counts it only if it is wanted.
    #[inline(always)]
    fn push_if(&mut self, is_wanted: bool, index: usize) {
        // The remainder changes nothing, and only spares a bounds check.
        debug_assert!(self.len < BATCH);
        self.indexes[self.len % BATCH] = index as u8;
        self.len += usize::from(is_wanted);
    }

    #[inline(always)]
    fn iter(&self) -> impl Iterator<Item = usize> {
        self.indexes[..self.len].iter().map(|&index| index.into())
    }
}

/// The word of 16 binary digits, if that is what the bytes are.
#[inline(always)]
fn word_of_digits(line: &[u8; WORD_LEN]) -> Option<Word> {
    const LOWEST_BITS: u64 = u64::from_ne_bytes([1; 8]);
    const ZEROS: u64 = u64::from_ne_bytes([b'0'; 8]);
    // Multiplying by this shifts the lowest bit of the n-th byte to the n-th highest place.
    const GATHER: u64 = 0x8040_2010_0804_0201;

    let halves = [0, 1].map(|half| u64::from_le_bytes(line.as_chunks().0[half]) ^ ZEROS);
    let bytes = halves.map(|bits| (bits.wrapping_mul(GATHER) >> 56) as u8);
    ((halves[0] | halves[1]) & !LOWEST_BITS == 0).then(|| Word::new(u16::from_be_bytes(bytes)))
}
