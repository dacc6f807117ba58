//! The kernel, which reads a batch of cases, looks up their answers, and spells them.
//!
//! The plain algorithm is:
//!
//! ```text
//! for each case:                                  s2 and 42
//!     buttons = the OR of each letter's bit       0x4004
//!     target  = the value of the digits           42
//!     answer  = memo[buttons][target]             2 s ms mr 2, packed in a u64
//!     write each key of the answer, and a space
//! ```
//!
//! The kernel does the same with these tricks:
//!
//! - The whole batch is read first, with a case in each lane of a vector. Byte shuffles look up the
//!   letters, and two multiplications give the value of a target.
//! - An answer is prefetched [`AHEAD`] cases before it is spelled, so that the wait for the cache
//!   overlaps with the spelling. Without that, `calc-few` takes 1.2 times as long on a Zen 5.
//! - Once there are many button sets, an answer takes two reads that both miss the cache: its
//!   number in the memo's catalog, and then the answer with that number. So the number is prefetched
//!   a further [`AHEAD`] cases earlier. While case 0 is spelled, the answer of case 32 and the number
//!   of case 64 are on their way.
//! - Nineteen answers in twenty have no memory key, and two shuffles spell all their keys at once.

use std::sync::atomic::AtomicU64;

use fearless_simd::prelude::*;

use super::answers::{PLACEHOLDER, PackedKeys};
use super::memo::Memo;
use super::spell::{self, LONGEST_CASE, LONGEST_LINE};
use super::{BUTTON_LETTERS, Buttons, Case, Key, Output, Target};
use crate::lines::{BATCH, Batch, Layout};
use crate::simd::{Column, has_byte_shuffle, look_up, prefetch};

/// The output of a batch is shorter than this. So `% ROOM` never changes an offset, and only spares
/// a bounds check.
const ROOM: usize = (BATCH * (LONGEST_CASE + LONGEST_LINE)).next_power_of_two();

/// How many cases ahead of the one being spelled an answer is prefetched.
const AHEAD: usize = 32;

/// What is known so far of each case in a batch.
///
/// Three arrays have items to spare, so that prefetching can look past the last case with no test.
#[repr(C, align(64))]
pub(super) struct CalcKernel<'a> {
    /// Where the memo has each answer.
    answer_cells: [&'a AtomicU64; BATCH + AHEAD],
    /// Zero if the target is not a number.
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
        // Each call gets a loop of its own, which has only its own lookup and need not test `with_input`.
        if let Some(catalog) = self.memo.catalog() {
            let (find_number, find_answer) = (catalog.number_finder(), catalog.answer_finder());
            let number = |kernel: &Self, at| find_number(kernel.buttons(at), kernel.targets[at]);
            (0..AHEAD).for_each(|at| prefetch(simd, number(self, at)));
            let find = |kernel: &Self, at| {
                prefetch(simd, number(kernel, at + AHEAD));
                find_answer(number(kernel, at), kernel.targets[at])
            };
            self.write_lines(simd, count, find, self.with_input, output);
        } else {
            let find_answer = self.memo.direct_finder();
            let find = |kernel: &Self, at| find_answer(kernel.buttons(at), kernel.targets[at]);
            match self.with_input {
                false => self.write_lines(simd, count, find, false, output),
                true => self.write_lines(simd, count, find, true, output),
            }
        }
        count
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
                let ones = is_button.to_vector().cast_unsigned();
                len -= ones;
                low |= look_up::<S>(SLOTS.bits[0], slot) & ones;
                high |= look_up::<S>(SLOTS.bits[1], slot) & ones;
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

    /// Writes the lines of the first `count` cases. `find` gives the cell of the answer of any case,
    /// valid or not.
    #[inline(always)]
    fn write_lines<S: Simd>(
        &mut self,
        simd: S,
        count: usize,
        find: impl Fn(&Self, usize) -> &'a AtomicU64,
        with_input: bool,
        output: &mut Output,
    ) {
        // Only the first answers are prefetched now, and the others while earlier ones are spelled.
        for at in 0..AHEAD {
            self.answer_cells[at] = find(self, at);
            prefetch(simd, self.answer_cells[at]);
        }
        let room = output.room_array::<{ ROOM + LONGEST_LINE }>();
        let (mut len, mut lacks_memory) = (0, false);
        // The `min` changes nothing, and only spares bounds checks.
        for at in 0..count.min(BATCH) {
            self.answer_cells[at + AHEAD] = find(self, at + AHEAD);
            prefetch(simd, self.answer_cells[at + AHEAD]);
            debug_assert!(len + LONGEST_CASE < ROOM);
            if with_input {
                len += spell::spell_case(self.case(at), &mut room[len % ROOM..]) + 1;
                room[(len - 1) % ROOM] = b'\t';
            }
            let (answer, line) = (PackedKeys::load(self.answer_cells[at]), &mut room[len % ROOM..]);
            if has_byte_shuffle(simd) && answer.is_buttons_only() {
                len += spell::spell_by_shuffle(simd, answer, line);
                continue;
            }
            std::hint::cold_path();
            if answer.is_complete() {
                len += spell::spell_by_table(simd, answer, line);
            } else if let Some(keys) = self.memo.keys(self.case(at)) {
                len += spell::spell_keys(&keys, line);
            } else {
                // The run fails, and none of this chunk's output is written.
                lacks_memory = true;
            }
        }
        output.commit(len);
        output.lacks_memory |= lacks_memory;
    }

    #[inline(always)]
    fn buttons(&self, at: usize) -> Buttons {
        Buttons::from_bits(self.buttons[at])
    }

    #[inline(always)]
    fn case(&self, at: usize) -> Case {
        let target = Target::new(self.targets[at]).expect("it was checked");
        Case { buttons: self.buttons(at), target }
    }
}

/// A shuffle looks a byte up in 16 slots, by its low four bits. Those differ for all the letters but
/// `s` and `3`. So any byte above this one counts as this one, which gives `s` a free slot.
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
