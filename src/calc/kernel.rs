//! The fast path: it reads a batch of cases, looks up their answers, and spells them.
//!
//! The plain algorithm has the same stages, for one case at a time. Here the whole batch is read
//! first, which lets a vector read many cases at once. Then each answer is looked up well before it
//! is spelled, so that the memo's cache misses overlap with the spelling of earlier ones.
//!
//! ```text
//! lines     s2 and 42
//! buttons   0x4004       the OR of each letter's bit, with one case in each lane of a vector
//! target    42           from its first four bytes, by two multiplications
//! answer    2 s ms mr 2  from the memo, packed in a word
//! ```

use std::ops::Range;
use std::sync::atomic::AtomicU64;

use fearless_simd::prelude::*;

use super::answers::{PLACEHOLDER, PackedKeys};
use super::memo::{Memo, MemoView};
use super::spell::{self, LONGEST_CASE, LONGEST_LINE, LineRoom};
use super::{BUTTON_LETTERS, Buttons, Case, Key, Target};
use crate::lines::{BATCH, Batch, Layout};
use crate::simd::{Column, Vectors, has_byte_shuffle, look_up, prefetch};
use crate::stream::Output;

/// The output of a batch is shorter than this. So `% ROOM` never changes an offset, and only spares
/// a bounds check.
const ROOM: usize = (BATCH * (LONGEST_CASE + LONGEST_LINE)).next_power_of_two();

/// How many cases ahead of the one being spelled an answer is prefetched.
const AHEAD: usize = 32;

/// What is known so far of each case in a batch.
#[repr(C, align(64))]
pub(super) struct CalcKernel<'a> {
    /// Where the memo has each answer. The surplus lets the last cases look ahead too.
    answer_cells: [&'a AtomicU64; BATCH + AHEAD],
    /// Zero if the target is not a number, and past the last valid case. [`MemoView::find`]
    /// prefetches a further `AHEAD` cases on, hence twice the surplus.
    targets: [u16; BATCH + 2 * AHEAD],
    /// The bits of a [`Buttons`].
    buttons: [u16; BATCH + 2 * AHEAD],
    /// Where the target starts within its case, and its length.
    target_starts: [u8; BATCH],
    target_lens: [u8; BATCH],
    memo: &'a Memo,
    with_input: bool,
}

impl<'a> CalcKernel<'a> {
    pub fn new(memo: &'a Memo, with_input: bool) -> Self {
        Self {
            answer_cells: [&PLACEHOLDER; _],
            targets: [0; _],
            buttons: [0; _],
            target_starts: [0; _],
            target_lens: [0; _],
            memo,
            with_input,
        }
    }

    /// Answers cases from the start of `batch` until it refuses one, and returns how many.
    #[inline(always)]
    pub fn answer<S: Simd>(&mut self, simd: S, batch: &Batch, output: &mut Output) -> usize {
        for first in (0..batch.count).step_by(Column::<S>::LEN) {
            self.read_buttons(simd, batch, first);
        }
        let count = self.read_targets::<S>(batch).min(batch.count);
        // The last cases look ahead too, and need targets there that are in range.
        self.targets[count..][..2 * AHEAD].fill(0);
        let memo = self.memo.view();
        for at in 0..AHEAD {
            self.find_answer(simd, memo, at);
        }
        let mut next = 0;
        loop {
            next = if self.with_input {
                self.spell::<S, true>(simd, next..count, output)
            } else {
                self.spell::<S, false>(simd, next..count, output)
            };
            if next == count {
                return count;
            }
            // Its set may have been searched since it was looked up.
            self.find_answer(simd, self.memo.view(), next);
            if PackedKeys::load(self.answer_cells[next]).fits_in_word() {
                continue;
            }
            // This answer is too long for a word, or its set has not been searched yet.
            let case = self.case(next);
            let Some(keys) = self.memo.keys(case, Vectors(simd.level())) else { return next };
            if self.with_input {
                spell::write_case(case, output);
                output.write(b"\t");
            }
            spell::write_line(&keys, output);
            next += 1;
        }
    }

    /// Reads the buttons of one vector of cases from `first` on, and finds their targets. The
    /// buttons end at the first byte that is not one.
    #[inline(always)]
    fn read_buttons<S: Simd>(&mut self, simd: S, batch: &Batch, first: usize) {
        let lanes = first..first + Column::<S>::LEN;
        let mut len = Column::<S>::splat(simd, 0);
        if has_byte_shuffle(simd) {
            let (mut low, mut high) = (len, len);
            let mut is_button = len.simd_eq(0);
            for &byte in &batch.columns(simd, first, 0)[..BUTTON_LETTERS.len()] {
                let slot = byte.min(LAST_SLOT) & 15;
                is_button &= look_up::<S>(SLOTS.letters, slot).simd_eq(byte);
                // A true lane is all ones, which is -1.
                let mask = is_button.to_vector().cast_unsigned();
                len -= mask;
                low |= look_up::<S>(SLOTS.bits[0], slot) & mask;
                high |= look_up::<S>(SLOTS.bits[1], slot) & mask;
            }
            for (lane, buttons) in self.buttons[lanes.clone()].iter_mut().enumerate() {
                *buttons = u16::from_le_bytes([low.as_slice()[lane], high.as_slice()[lane]]);
            }
        } else {
            for (at, len) in lanes.clone().zip(len.as_mut_slice()) {
                let line: &[u8; BUTTON_LETTERS.len()] = batch.bytes(batch.starts[at], 0);
                let keys = line.iter().map_while(|&letter| Key::named(&[letter]));
                self.buttons[at] =
                    keys.inspect(|_| *len += 1).fold(0, |bits, key| bits | 1 << key as u16);
            }
        }
        let start = len + if batch.layout == Layout::OneLine { 1 } else { batch.line_end };
        start.store_slice(&mut self.target_starts[lanes.clone()]);
        (batch.lens(simd, first) - start - batch.line_end)
            .store_slice(&mut self.target_lens[lanes]);
    }

    /// Reads the targets, and returns the number of valid cases before the first invalid one.
    #[inline(always)]
    fn read_targets<S: Simd>(&mut self, batch: &Batch) -> usize {
        // Each step is a loop of its own with no branch, so that the compiler vectorizes it.
        let offsets: [u16; BATCH] =
            std::array::from_fn(|at| batch.starts[at].wrapping_add(self.target_starts[at].into()));
        let mut digits = [[0; 4]; BATCH];
        batch.gather(&mut digits, |at| offsets[at]);

        let targets = &mut self.targets[..batch.count.next_multiple_of(Column::<S>::LEN)];
        for ((target, &digits), &len) in targets.iter_mut().zip(&digits).zip(&self.target_lens) {
            *target = parse_digits(u32::from_le_bytes(digits), len);
        }

        let mut is_valid = [0; BATCH];
        for (at, is_valid) in is_valid.iter_mut().enumerate() {
            let is_in_range = self.targets[at].wrapping_sub(1) < Target::MAX as u16;
            *is_valid = u8::from((self.buttons[at] != 0) & is_in_range);
        }
        let first_invalid = memchr::memchr(0, &is_valid).unwrap_or(BATCH);

        // On one line, the byte before the target has to be a space. On two, it is the line end.
        let has_space =
            |&at: &usize| batch.bytes(batch.starts[at], self.target_starts[at] - 1) == b" ";
        match batch.layout {
            Layout::TwoLines => first_invalid,
            Layout::OneLine => (0..first_invalid.min(batch.count)).take_while(has_space).count(),
        }
    }

    /// Writes the lines of `cases` until an answer does not fit in a word, and returns its index.
    #[inline(always)]
    fn spell<S: Simd, const WITH_INPUT: bool>(
        &mut self,
        simd: S,
        cases: Range<usize>,
        output: &mut Output,
    ) -> usize {
        let room = output.room_array::<{ ROOM + 2 * size_of::<LineRoom>() }>();
        let memo = self.memo.view();
        let mut len = 0;
        // The `min` changes nothing, and only spares bounds checks.
        for at in cases.start..cases.end.min(BATCH) {
            self.find_answer(simd, memo, at + AHEAD);
            let answer = PackedKeys::load(self.answer_cells[at]);
            debug_assert!(len < ROOM);
            let mut line = &mut room[len % ROOM..];
            let mut case_len = 0;
            if WITH_INPUT {
                case_len = 1 + spell::spell_case(self.case(at), line.first_chunk_mut().unwrap());
                line[case_len - 1] = b'\t';
                line = &mut line[case_len..];
            }
            let line = line.first_chunk_mut().unwrap();
            if has_byte_shuffle(simd) && answer.is_buttons_only() {
                len += case_len + spell::spell_by_shuffle(simd, answer, line);
                continue;
            }
            std::hint::cold_path();
            if !answer.fits_in_word() {
                output.commit(len);
                return at;
            }
            len += case_len + spell::spell_by_table(simd, answer, line);
        }
        output.commit(len);
        cases.end
    }

    /// Finds where the answer of a case is, and prefetches it.
    #[inline(always)]
    fn find_answer<S: Simd>(&mut self, simd: S, memo: MemoView<'a>, at: usize) {
        let case = |at: usize| (Buttons::from_bits(self.buttons[at]), self.targets[at].into());
        self.answer_cells[at] = memo.find(simd, case(at), || case(at + AHEAD));
        prefetch(simd, self.answer_cells[at]);
    }

    #[inline(always)]
    fn case(&self, at: usize) -> Case {
        let target = Target::new(self.targets[at]).expect("it was checked");
        Case { buttons: Buttons::from_bits(self.buttons[at]), target }
    }
}

/// A letter's slot is its low four bits. `s` would share the slot of `3`, so it counts as this byte.
const LAST_SLOT: u8 = 0x6F;

/// For each slot, its letter, and the low and the high byte of that button's bit.
struct Slots {
    letters: [u8; 16],
    bits: [[u8; 16]; 2],
}

const SLOTS: Slots = {
    let mut slots = Slots { letters: [0; _], bits: [[0; _]; _] };
    let mut button = 0;
    while button < BUTTON_LETTERS.len() {
        let letter = BUTTON_LETTERS[button];
        let slot = if letter < LAST_SLOT { letter } else { LAST_SLOT } as usize % 16;
        assert!(slots.letters[slot] == 0, "two letters share a slot");
        slots.letters[slot] = letter;
        slots.bits[button / 8][slot] = 1 << (button % 8);
        button += 1;
    }
    slots
};

/// The value of the first `len` of four bytes. It is zero unless they are one to four digits.
#[inline(always)]
fn parse_digits(bytes: u32, len: u8) -> u16 {
    const EACH_BYTE: u32 = 0x0101_0101;
    // With the digits moved to the top, the bytes below them count as leading zeros.
    let digits = (bytes ^ (EACH_BYTE * u32::from(b'0')))
        .unbounded_shl(32_u32.wrapping_sub(8 * u32::from(len)));
    let over_nine = (digits | digits.wrapping_add(EACH_BYTE * (0x80 - 10))) & (EACH_BYTE * 0x80);
    // One multiplication joins neighbouring digits into pairs, and another joins the two pairs.
    let pairs = digits.wrapping_mul(10 << 8 | 1) >> 8 & 0x00FF_00FF;
    (if over_nine == 0 { pairs.wrapping_mul(100 << 16 | 1) >> 16 } else { 0 }) as u16
}
