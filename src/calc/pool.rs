//! Gives each distinct answer a two-byte number, so that a row of the memo takes 2 kB and not 8 kB.
//!
//! Most sets share most of their answers: the 32,767,000 pairs of a set and a target have about a
//! million distinct ones. Each target has a list of its answers, and a hash table that leads into
//! that list. Both only grow, so a reader needs no lock.

use std::sync::Mutex;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU16, AtomicU64};

use fearless_simd::Simd;

use super::Buttons;
use super::answers::{PLACEHOLDER, PackedKeys, TARGETS};
use crate::simd::prefetch;

/// The room in each list. No target has more than 1,511 answers, and a test fills in all of them.
const MAX_ANSWERS: usize = 1536;

/// The slots of each hash table. Probing ends because some always stay free.
const SLOTS: usize = 2048;
const _: () = assert!(MAX_ANSWERS < SLOTS && SLOTS.is_power_of_two());

/// A long answer is in no list. Its number is this plus its start among its set's long answers.
const FIRST_LONG: u16 = MAX_ANSWERS as u16;

pub(super) struct AnswerPool {
    /// For each row of the memo, the number of each target's answer.
    numbers: Box<[[AtomicU16; TARGETS]; Buttons::SETS + 1]>,
    /// The lists, indexed by number and then by target. Common answers come early and get low
    /// numbers, so this keeps them together in the cache. Number 0 is `impossible`.
    answers: Box<[[AtomicU64; TARGETS]; MAX_ANSWERS]>,
    /// The hash tables, with linear probing. A slot holds a number, or 0 if it is free.
    slots: Box<[[AtomicU16; SLOTS]; TARGETS]>,
    /// For each target, the last number given out. Each is locked while its target gains an answer.
    last_numbers: Box<[Mutex<u16>]>,
}

impl AnswerPool {
    /// About how much [`new`](Self::new) allocates. A page takes memory only once it is used.
    pub const BYTES: usize = TARGETS * (2 * Buttons::SETS + 8 * MAX_ANSWERS + 2 * SLOTS);

    pub fn new() -> Self {
        Self {
            numbers: bytemuck::zeroed_box(),
            answers: bytemuck::zeroed_box(),
            slots: bytemuck::zeroed_box(),
            last_numbers: (0..TARGETS).map(|_| Mutex::new(0)).collect(),
        }
    }

    #[inline(always)]
    pub fn number_cell(&self, row: u16, target: usize) -> &AtomicU16 {
        &self.numbers[usize::from(row)][target]
    }

    /// Where an answer is, without reading it yet. A long one gets the [`PLACEHOLDER`].
    #[inline(always)]
    pub fn find(&self, row: u16, target: usize) -> &AtomicU64 {
        let number = self.number_cell(row, target).load(Relaxed);
        self.answers.get(usize::from(number)).map_or(&PLACEHOLDER, |answers| &answers[target])
    }

    pub fn answer(&self, row: u16, target: usize) -> PackedKeys {
        match self.number_cell(row, target).load(Relaxed) {
            number @ FIRST_LONG.. => PackedKeys::long((number - FIRST_LONG).into()),
            number => PackedKeys::load(self.listed(target, number)),
        }
    }

    /// Stores the number of each target's answer in a row. New answers are added to the lists.
    #[inline(always)]
    pub fn fill_row<S: Simd>(&self, simd: S, row: u16, answers: &[PackedKeys; TARGETS]) {
        let mut numbers = [0; TARGETS];
        // The targets whose number is not known yet. Each is written here, and then counted or
        // not, which spares a branch.
        let mut pending = [0; TARGETS];
        let mut pending_len = 0;
        for (target, &answer) in answers.iter().enumerate() {
            if let Some(start) = answer.long_start() {
                numbers[target] = (usize::from(FIRST_LONG) + start)
                    .try_into()
                    .expect("a test fills in every row");
            } else {
                pending[pending_len] = target as u16;
                pending_len += usize::from(answer != PackedKeys::EMPTY);
            }
        }
        // Each round probes one slot for every pending target, so that the cache misses overlap.
        let mut round = 0;
        while pending_len > 0 {
            let targets = pending[..pending_len].iter().map(|&target| usize::from(target));
            let slot = |target: usize| &self.slots[target][(hash(answers[target]) + round) % SLOTS];
            for target in targets.clone() {
                prefetch(simd, slot(target));
            }
            for target in targets {
                numbers[target] = match slot(target).load(Acquire) {
                    0 => self.add(slot(target), target, answers[target]),
                    number => number,
                };
                prefetch(simd, self.listed(target, numbers[target]));
            }
            let probed = std::mem::take(&mut pending_len);
            for at in 0..probed {
                let target = usize::from(pending[at]);
                let found = PackedKeys::load(self.listed(target, numbers[target]));
                pending[pending_len] = pending[at];
                pending_len += usize::from(found != answers[target]);
            }
            round += 1;
        }
        for (cell, number) in self.numbers[usize::from(row)].iter().zip(numbers) {
            cell.store(number, Relaxed);
        }
    }

    #[inline(always)]
    fn listed(&self, target: usize, number: u16) -> &AtomicU64 {
        &self.answers[usize::from(number)][target]
    }

    /// Adds an answer in `slot`, unless another thread has just filled it. Returns what it now holds.
    #[cold]
    fn add(&self, slot: &AtomicU16, target: usize, answer: PackedKeys) -> u16 {
        let mut last = self.last_numbers[target].lock().expect("no thread panics while it adds");
        if slot.load(Relaxed) == 0 {
            *last += 1;
            self.listed(target, *last).store(answer.0, Relaxed);
            slot.store(*last, Release);
        }
        slot.load(Relaxed)
    }
}

/// Fibonacci hashing: the top bits of a product with 2⁶⁴ over the golden ratio.
fn hash(answer: PackedKeys) -> usize {
    (answer.0.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (u64::BITS - SLOTS.ilog2())) as usize
}
