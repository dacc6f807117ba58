//! The kernel: read a batch of cases, and then look up and spell their answers.
//!
//! It is the plain algorithm taken one stage at a time, which lets a vector read several cases. An
//! entry is asked for well before it is spelled, so that the memo's cache misses overlap.
//!
//! ```text
//! lines     s2 and 42
//! buttons   0x4004       the OR of each letter's bit, for many cases at a time as columns
//! target    42           two multiplications of the four bytes at its start
//! entry     2 s ms mr 2  in nibbles, which one shuffle turns into letters
//! ```

use std::ops::Range;

use fearless_simd::prelude::*;

use super::answers::{Entry, LONGEST_LINE};
use super::memo::{Cell, View};
use super::spell::{SPELLED, Speller};
use super::{BUTTON_LETTERS, Buttons, Case, Target};
use crate::lines::{BATCH, Batch, Layout};
use crate::simd::{Column, look_up, prefetch};
use crate::stream::Output;

/// How many cases ahead of the one being spelled an entry is asked for.
const AHEAD: usize = 32;

/// For the answers to a batch. It is a power of two, so that a mask takes the place of a bounds check.
const ROOM: usize = BATCH * 2 * SPELLED;

#[repr(C, align(64))]
pub(super) struct CalcKernel<'a> {
    /// Zero if it is not valid.
    targets: [u16; BATCH + AHEAD],
    /// As [`Buttons`], and zero if they are not valid.
    buttons: [u16; BATCH + AHEAD],
    /// Where in its case each target starts, and its length.
    target_starts: [u8; BATCH],
    target_lens: [u8; BATCH],
    cells: [Cell<'a>; BATCH + AHEAD],
    view: View<'a>,
    with_input: bool,
}

impl CalcKernel<'_> {
    /// Answers cases from the start of `batch` until it refuses one, and returns how many.
    #[inline(always)]
    pub fn answer<S: Simd>(&mut self, simd: S, batch: &Batch, output: &mut Output) -> usize {
        for first in (0..batch.count).step_by(Column::<S>::LEN) {
            self.read_buttons(simd, batch, first);
        }
        let count = self.read_targets::<S>(batch).min(batch.count);
        if self.with_input {
            self.write::<S, true>(simd, count, output)
        } else {
            self.write::<S, false>(simd, count, output)
        }
    }
}

impl<'a> CalcKernel<'a> {
    pub fn new(view: View<'a>, with_input: bool) -> Self {
        let (target_starts, target_lens, cells) = ([0; _], [0; _], [Cell::UNKNOWN; _]);
        Self {
            targets: [0; _],
            buttons: [0; _],
            target_starts,
            target_lens,
            cells,
            view,
            with_input,
        }
    }

    #[inline(always)]
    fn read_buttons<S: Simd>(&mut self, simd: S, batch: &Batch, first: usize) {
        let zero = Column::<S>::splat(simd, 0);
        let (mut low, mut high, mut len) = (zero, zero, zero);
        let (line, mut goes_on) = (batch.columns(simd, first, 0), zero.simd_eq(0));
        for &byte in &line[..BUTTON_LETTERS.len()] {
            // The buttons end at the first byte that is not one.
            let slot = byte.min(LAST_SLOT) & 15;
            goes_on &= look_up::<S>(SLOTS[0], slot).simd_eq(byte);
            let mask = goes_on.to_vector().cast_unsigned();
            len -= mask;
            low |= look_up::<S>(SLOTS[1], slot) & mask;
            high |= look_up::<S>(SLOTS[2], slot) & mask;
        }
        let start = len + if batch.layout == Layout::OneLine { 1 } else { batch.line_end };
        start.store_slice(&mut self.target_starts[first..][..Column::<S>::LEN]);
        (batch.lens(simd, first) - start - batch.line_end)
            .store_slice(&mut self.target_lens[first..][..Column::<S>::LEN]);

        let (low, high) = (low.as_slice(), high.as_slice());
        for (at, buttons) in self.buttons[first..][..Column::<S>::LEN].iter_mut().enumerate() {
            *buttons = u16::from_le_bytes([low[at], high[at]]);
        }
    }

    /// Returns how many cases are valid before one is not.
    #[inline(always)]
    fn read_targets<S: Simd>(&mut self, batch: &Batch) -> usize {
        let mut digits = [[0; 4]; BATCH];
        let offsets: [u16; BATCH] =
            std::array::from_fn(|at| batch.starts[at].wrapping_add(self.target_starts[at].into()));
        batch.gather(&mut digits, |at| offsets[at]);
        let mut is_right = [0; BATCH];
        let targets = &mut self.targets[..batch.count.next_multiple_of(Column::<S>::LEN)];
        for ((target, &digits), &len) in targets.iter_mut().zip(&digits).zip(&self.target_lens) {
            *target = value(u32::from_le_bytes(digits), len);
        }
        for (at, is_right) in is_right.iter_mut().enumerate() {
            *is_right = u8::from(
                (self.buttons[at] != 0) & (self.targets[at].wrapping_sub(1) < Target::MAX as u16),
            );
        }
        let first_wrong = memchr::memchr(0, &is_right).unwrap_or(BATCH);
        // Between two lines, what is neither buttons nor target can only be the line end.
        let has_space =
            |&at: &usize| batch.bytes(batch.starts[at], self.target_starts[at] - 1) == b" ";
        match batch.layout {
            Layout::TwoLines => first_wrong,
            Layout::OneLine => (0..first_wrong.min(batch.count)).take_while(has_space).count(),
        }
    }

    /// Returns how many of `count` cases there was memory for.
    #[inline(always)]
    fn write<S: Simd, const WITH_INPUT: bool>(
        &mut self,
        simd: S,
        count: usize,
        output: &mut Output,
    ) -> usize {
        for at in 0..AHEAD {
            self.ask_for(simd, at);
        }
        let mut at = 0;
        loop {
            let (stop, len) = self.spell::<S, WITH_INPUT>(simd, at..count, output.room_array());
            output.commit(len);
            at = stop;
            if at == count {
                return at;
            }
            let (case, entry) = (self.case(at), self.cells[at].get());
            if entry != Entry::UNKNOWN {
                if WITH_INPUT {
                    output.print(format_args!("{case}\t"));
                }
                entry.write(self.view.memo.long_keys(case.buttons), output);
                at += 1;
            } else if self.view.learn(case.buttons).is_some() {
                self.ask_for(simd, at);
            } else {
                return at;
            }
        }
    }

    /// Stops at an entry that is unknown or long. Returns where it stopped, and the length written.
    #[inline(always)]
    fn spell<S: Simd, const WITH_INPUT: bool>(
        &mut self,
        simd: S,
        cases: Range<usize>,
        room: &mut [u8; ROOM + 2 * LONGEST_LINE],
    ) -> (usize, usize) {
        let (speller, mut len) = (Speller::new(simd), 0);
        for at in cases.start..cases.end.min(BATCH) {
            self.ask_for(simd, at + AHEAD);
            let (entry, room) = (self.cells[at].get(), &mut room[len % ROOM..]);
            let case =
                if WITH_INPUT { self.case(at).spell(room.first_chunk_mut().unwrap()) } else { 0 };
            if let Some(line_len) = entry.simple_len() {
                speller.spell(entry, line_len).store_slice(&mut room[case..][..SPELLED]);
                len += case + line_len;
                continue;
            }
            std::hint::cold_path();
            match entry.spell_escaped(room[case..].first_chunk_mut().unwrap()) {
                Some(line_len) => len += case + line_len,
                None => return (at, len),
            }
        }
        (cases.end, len)
    }

    #[inline(always)]
    fn ask_for<S: Simd>(&mut self, simd: S, at: usize) {
        self.cells[at] =
            self.view.find(Buttons::from_bits(self.buttons[at]), self.targets[at].into());
        prefetch(simd, self.cells[at].0);
    }

    #[inline(always)]
    fn case(&self, at: usize) -> Case {
        let target = Target::new(self.targets[at]).expect("it was checked");
        Case { buttons: Buttons::from_bits(self.buttons[at]), target }
    }
}

/// The letters differ in their low four bits, once `s` is lowered to this.
const LAST_SLOT: u8 = 0x6F;

/// By those four bits: the letter, and the low and the high byte of its button's bit.
const SLOTS: [[u8; 16]; 3] = {
    let (mut slots, mut button) = ([[0; 16]; 3], 0);
    while button < BUTTON_LETTERS.len() {
        let letter = BUTTON_LETTERS[button];
        let slot = if letter < LAST_SLOT { letter } else { LAST_SLOT } as usize % 16;
        assert!(slots[0][slot] == 0, "two letters share a slot");
        slots[0][slot] = letter;
        slots[1 + button / 8][slot] = 1 << (button % 8);
        button += 1;
    }
    slots
};

/// The value of the first `len` of four bytes. It is zero unless they are one to four digits.
#[inline(always)]
fn value(bytes: u32, len: u8) -> u16 {
    // With the digits moved to the top, the bytes below them count as leading zeros.
    let digits = (bytes ^ 0x3030_3030).unbounded_shl(32_u32.wrapping_sub(8 * u32::from(len)));
    let over_nine = (digits | digits.wrapping_add(0x7676_7676)) & 0x8080_8080;
    let pairs = digits.wrapping_mul(10 << 8 | 1) >> 8 & 0x00FF_00FF;
    (if over_nine == 0 { pairs.wrapping_mul(100 << 16 | 1) >> 16 } else { 0 }) as u16
}
