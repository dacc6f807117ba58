//! Gives each distinct answer a two-byte number, so that all button sets fit in 64 MB.
//!
//! Most sets share most of their answers: the 32,767,000 pairs of a set and a target have about a
//! million distinct ones. Each target has a list of its answers, and a hash table that leads into
//! that list. Both only grow, so a reader needs no lock.

use std::sync::Mutex;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU16, AtomicU64};

use fearless_simd::Simd;

use super::answers::{PackedKeys, TARGETS};
use crate::simd::prefetch;

/// The room in each list. No target has more than 1,511 answers, and a test fills in all of them.
const MAX_ANSWERS: usize = 1536;

/// The slots of each hash table.
const SLOTS: usize = 2048;

pub(super) struct AnswerPool {
    /// The lists, indexed by number and then by target. Common answers come early and get low
    /// numbers, so this keeps them together in the cache. Number 0 is `impossible`.
    answers: Box<[[AtomicU64; TARGETS]; MAX_ANSWERS]>,
    /// The hash tables, with linear probing. A slot holds a number, or 0 if it is free.
    slots: Box<[[AtomicU16; SLOTS]; TARGETS]>,
    /// For each target, the last number given out. It is locked while an answer is added.
    last_numbers: Box<[Mutex<u16>]>,
}

impl AnswerPool {
    /// About how much [`new`](Self::new) allocates.
    pub const BYTES: usize = TARGETS * (8 * MAX_ANSWERS + 2 * SLOTS);

    pub fn new() -> Self {
        let last_numbers = (0..TARGETS).map(|_| Mutex::new(0)).collect();
        Self { answers: bytemuck::zeroed_box(), slots: bytemuck::zeroed_box(), last_numbers }
    }

    #[inline(always)]
    pub fn get(&self, target: usize, number: u16) -> &AtomicU64 {
        &self.answers[usize::from(number)][target]
    }

    /// The number of each target's answer. New answers are added.
    #[inline(always)]
    pub fn intern<S: Simd>(&self, simd: S, answers: &[PackedKeys; TARGETS]) -> [u16; TARGETS] {
        let mut numbers = [0; TARGETS];
        let mut targets: [u16; TARGETS] = std::array::from_fn(|target| target as u16);
        let mut left = TARGETS;
        // Each round probes one slot for every target that is left, so that cache misses overlap.
        for round in 0.. {
            // This keeps the targets whose number is wrong, without a branch to mispredict.
            for at in 0..std::mem::take(&mut left) {
                let target = usize::from(targets[at]);
                targets[left] = targets[at];
                left += usize::from(
                    PackedKeys::load(self.get(target, numbers[target])) != answers[target],
                );
            }
            if left == 0 {
                break;
            }
            let targets = targets[..left].iter().map(|&target| usize::from(target));
            let slot = |target: usize| &self.slots[target][(hash(answers[target]) + round) % SLOTS];
            for target in targets.clone() {
                prefetch(simd, slot(target));
            }
            for target in targets {
                numbers[target] = match slot(target).load(Acquire) {
                    0 => self.fill(slot(target), target, answers[target]),
                    number => number,
                };
                prefetch(simd, self.get(target, numbers[target]));
            }
        }
        numbers
    }

    /// Adds an answer in `slot`, unless another thread has just filled it. Returns what it now holds.
    #[cold]
    fn fill(&self, slot: &AtomicU16, target: usize, answer: PackedKeys) -> u16 {
        let mut last = self.last_numbers[target].lock().expect("the list has room");
        if slot.load(Relaxed) == 0 {
            *last += 1;
            self.get(target, *last).store(answer.0, Relaxed);
            slot.store(*last, Release);
        }
        slot.load(Relaxed)
    }
}

/// Fibonacci hashing: the top bits of a product with 2⁶⁴ over the golden ratio.
fn hash(answer: PackedKeys) -> usize {
    (answer.0.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (u64::BITS - SLOTS.ilog2())) as usize
}
