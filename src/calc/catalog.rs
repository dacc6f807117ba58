//! The part of the memo that holds the answers of many button sets, in two bytes each.

use std::sync::Mutex;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU16, AtomicU64};

use fearless_simd::{Simd, dispatch};

use super::answers::{PLACEHOLDER, PackedKeys, ROW_LEN, TARGETS};
use super::{Buttons, PerSet, Target};
use crate::simd::{Vectors, prefetch};
use crate::stream::advise_huge_pages;

/// The room in each list. No target has more than 1,511 answers, and a test fills in all of them.
const MAX_ANSWERS: usize = 1536;

/// The slots of each hash table. Probing ends because some always stay free.
const SLOTS: usize = 2048;
const _: () = assert!(MAX_ANSWERS < SLOTS && SLOTS.is_power_of_two());

/// A long answer is in no list. Its number is this plus its start among its set's long answers.
const FIRST_LONG: u16 = MAX_ANSWERS as u16;

/// Gives each distinct answer a two-byte number, so that a row takes 2 kB and not 8 kB.
///
/// Most sets share most of their answers: the 32,767,000 pairs of a set and a target have about a
/// million distinct ones. Each target has a list of its answers, and a hash table that leads into
/// that list.
pub(super) struct Catalog {
    /// The row of each set, or 0 if the set has not joined the catalog.
    rows: PerSet<AtomicU16>,
    /// For each row of the memo, the number of each target's answer. Row 0 has only [`FIRST_LONG`]. There are
    /// fewer searches than sets, so the other rows are enough.
    numbers: Box<[[AtomicU16; ROW_LEN]; Buttons::SETS]>,
    /// The lists, indexed by number and then by target. Common answers come early and get low
    /// numbers, so this keeps them together in the cache. Number 0 is `impossible`, and [`FIRST_LONG`] is the
    /// [`PLACEHOLDER`].
    answers: Box<[[AtomicU64; ROW_LEN]; MAX_ANSWERS + 1]>,
    /// The hash tables, with linear probing. A slot holds a number, or 0 if it is free.
    slots: Box<[[AtomicU16; SLOTS]; TARGETS]>,
    /// For each target, the last number given out. Each is locked while its target gains an answer.
    last_numbers: Box<[Mutex<u16>]>,
}

impl Catalog {
    /// About how much [`new`](Self::new) allocates. A page, of up to 2 MiB, takes memory only once it is used.
    pub const BYTES: usize = ROW_LEN * (2 * Buttons::SETS + 8 * MAX_ANSWERS + 2 * SLOTS);

    pub fn new() -> Self {
        let mut catalog = Self {
            rows: PerSet::default(),
            numbers: zeroed_on_huge_pages(),
            answers: zeroed_on_huge_pages(),
            slots: zeroed_on_huge_pages(),
            last_numbers: (0..TARGETS).map(|_| Mutex::new(0)).collect(),
        };
        catalog.numbers[0].fill_with(|| FIRST_LONG.into());
        catalog.answers[usize::from(FIRST_LONG)].fill_with(|| PLACEHOLDER.load(Relaxed).into());
        catalog
    }

    /// Whether a set has joined the catalog.
    pub fn has(&self, buttons: Buttons) -> bool {
        self.rows[buttons].load(Acquire) != 0
    }

    /// Lets all threads find a set in a row that has been filled in.
    pub fn set_row(&self, buttons: Buttons, row: u16) {
        self.rows[buttons].store(row, Release);
    }

    /// Returns a function from buttons and the value of a target to the cell of their answer's number.
    #[inline(always)]
    pub fn number_finder<'a>(&'a self) -> impl Fn(Buttons, u16) -> &'a AtomicU16 {
        // The kernel's loop can keep these in registers. The remainders spare it bounds checks.
        let (rows, numbers) = (&*self.rows.0, &*self.numbers);
        move |buttons, target| {
            let row = rows[buttons.index()].load(Acquire);
            &numbers[usize::from(row) % Buttons::SETS][usize::from(target) % ROW_LEN]
        }
    }

    /// Returns a function from such a cell and the value of its target to the cell of the answer.
    #[inline(always)]
    pub fn answer_finder<'a>(&'a self) -> impl Fn(&AtomicU16, u16) -> &'a AtomicU64 {
        let answers = &*self.answers;
        move |number, target| {
            let number = number.load(Relaxed).min(FIRST_LONG);
            &answers[usize::from(number)][usize::from(target) % ROW_LEN]
        }
    }

    /// The answer in a row. Unlike the finders, it tells where a long one starts.
    pub fn answer(&self, row: u16, target: Target) -> PackedKeys {
        match self.numbers[usize::from(row)][target.index()].load(Relaxed) {
            number @ FIRST_LONG.. => PackedKeys::long((number - FIRST_LONG).into()),
            number => PackedKeys::load(self.listed(target.index(), number)),
        }
    }

    /// Stores the number of each target's answer in a row. New answers are added to the lists.
    ///
    /// The plain algorithm probes the hash table of one target after another, and waits for two
    /// cache misses at each probe. This one works in rounds. A round probes one slot for every target
    /// that is still pending, so the misses overlap. Without the rounds, an input that is mostly
    /// searches takes 1.2 times as long on a Zen 4.
    pub fn fill_row(&self, vectors: Vectors, row: u16, answers: &[PackedKeys; TARGETS]) {
        dispatch!(vectors.0, simd => self.fill_row_in_rounds(simd, row, answers));
    }

    #[inline(always)]
    fn fill_row_in_rounds<S: Simd>(&self, simd: S, row: u16, answers: &[PackedKeys; TARGETS]) {
        let mut numbers = [0; TARGETS];
        // These are the targets whose number is not known yet. Every target is written to the list,
        // but only a pending one lengthens it, which spares a branch.
        let mut pending = [0; TARGETS];
        let mut pending_len = 0;
        for (target, &answer) in answers.iter().enumerate() {
            if let Some(start) = answer.long_start() {
                let number = usize::from(FIRST_LONG) + start;
                numbers[target] = number.try_into().expect("a test fills in every row");
            } else {
                pending[pending_len] = target as u16;
                pending_len += usize::from(answer != PackedKeys::EMPTY);
            }
        }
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
            // A target stays pending if its slot belongs to another answer.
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
            assert!(*last < FIRST_LONG, "a test fills in every row");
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

/// A table of zeros, on huge pages where Linux has them.
///
/// The catalog is read at random, and is far larger than the CPU's cache of page addresses (the TLB) covers.
/// Without huge pages, `calc-many` takes 1.07 to 1.16 times as long on an Ice Lake.
fn zeroed_on_huge_pages<T: bytemuck::Zeroable>() -> Box<T> {
    let table: Box<T> = bytemuck::zeroed_box();
    advise_huge_pages(&*table);
    table
}
