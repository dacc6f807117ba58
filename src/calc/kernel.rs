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
/// Three arrays have [`AHEAD`] items to spare, so that [`prefetch_direct`](Self::prefetch_direct) can
/// look past the last case with no test.
#[repr(C, align(64))]
pub(super) struct CalcKernel<'a> {
    /// Where the memo has each answer.
    answer_cells: [&'a AtomicU64; BATCH + AHEAD],
    /// Zero if the target is not a number.
    targets: [u16; BATCH + AHEAD],
    /// The bits of a [`Buttons`].
    buttons: [u16; BATCH + AHEAD],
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
        let has_catalog = self.memo.has_catalog();
        // Each call gets a loop of its own, which need not test a flag that is a constant here.
        match (has_catalog, self.with_input) {
            (false, false) => self.write_lines(simd, count, false, false, output),
            (false, true) => self.write_lines(simd, count, false, true, output),
            (true, with_input) => self.write_lines(simd, count, true, with_input, output),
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

    /// Writes the lines of the first `count` cases. `has_catalog` is whether the memo has begun its catalog.
    #[inline(always)]
    fn write_lines<S: Simd>(
        &mut self,
        simd: S,
        count: usize,
        has_catalog: bool,
        with_input: bool,
        output: &mut Output,
    ) {
        // Each `min` with `BATCH` changes nothing, and only spares bounds checks.
        let count = count.min(BATCH);
        let memo = self.memo;
        let find_direct = memo.direct_finder();
        // Only the first answers are prefetched now, and the others while earlier ones are spelled.
        if has_catalog {
            for at in 0..count.min(AHEAD) {
                memo.prefetch_number(simd, self.case(at));
            }
        }
        for at in 0..AHEAD {
            if has_catalog {
                self.prefetch_from_catalog(simd, at, count);
            } else {
                self.prefetch_direct(simd, &find_direct, at);
            }
        }

        let room = output.room_array::<{ ROOM + LONGEST_LINE }>();
        let (mut len, mut lacks_memory) = (0, false);
        for at in 0..count {
            if has_catalog {
                self.prefetch_from_catalog(simd, at + AHEAD, count);
            } else {
                self.prefetch_direct(simd, &find_direct, at + AHEAD);
            }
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
            } else if let Some(keys) = memo.keys(self.case(at)) {
                len += spell::spell_keys(&keys, line);
            } else {
                // The run fails, and none of this chunk's output is written.
                lacks_memory = true;
            }
        }
        output.commit(len);
        output.lacks_memory |= lacks_memory;
    }

    /// Prefetches an answer from the memo's direct rows. The case need not be valid.
    #[inline(always)]
    fn prefetch_direct<S: Simd>(
        &mut self,
        simd: S,
        find: impl Fn(Buttons, u16) -> &'a AtomicU64,
        at: usize,
    ) {
        self.answer_cells[at] = find(Buttons::from_bits(self.buttons[at]), self.targets[at]);
        prefetch(simd, self.answer_cells[at]);
    }

    /// Finds and prefetches the answer of case `at`, and searches its set if that is new. It also
    /// prefetches the number of a later case. Cases from `count` on may be invalid, so they are skipped.
    #[inline(always)]
    fn prefetch_from_catalog<S: Simd>(&mut self, simd: S, at: usize, count: usize) {
        if at + AHEAD < count {
            self.memo.prefetch_number(simd, self.case(at + AHEAD));
        }
        if at < count {
            self.answer_cells[at] = self.memo.find(self.case(at));
            prefetch(simd, self.answer_cells[at]);
        }
    }

    #[inline(always)]
    fn case(&self, at: usize) -> Case {
        let target = Target::new(self.targets[at]).expect("it was checked");
        Case { buttons: Buttons::from_bits(self.buttons[at]), target }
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
