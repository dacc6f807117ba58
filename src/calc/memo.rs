//! The answers of every button set met so far, shared by all threads.
//!
//! Each search fills in the next row, which has an answer for every target. A row is either
//! *direct*, and holds its packed answers, or is in the *catalog*, and holds a number for each:
//!
//! ```text
//! row    = rows[buttons]
//! answer = direct[row][target]                              in the first rows
//!          catalog.answers[catalog.numbers[row][target]][target]  in the others
//! ```
//!
//! A row never changes once it is filled in, and the catalog only grows. So a reader needs no lock.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU64};
use std::sync::{Mutex, OnceLock};

use fearless_simd::{Simd, dispatch};

use super::answers::{KeyList, LongAnswers, PLACEHOLDER, PackedKeys, TARGETS};
use super::{Buttons, Case, PerSet, Target, search, shortest};
use crate::simd::{Vectors, prefetch};
use crate::stream::{advise_huge_pages, check_room_for};

/// The first rows hold their answers at eight bytes each, which is quickest to fill and to read.
/// Later ones take two bytes, so only an input of many sets pays for the [`Catalog`].
const DIRECT_ROWS: usize = 1 << u8::BITS;

/// The answer for each target. Its length is a power of two, so that a mask can replace a bounds check.
type DirectRow = [AtomicU64; DIRECT_ROW_LEN];
const DIRECT_ROW_LEN: usize = TARGETS.next_power_of_two();

/// The row of a set that has not been searched. It is full of placeholders.
const UNSEARCHED_ROW: u16 = 0;

pub(crate) struct Memo {
    /// The row of each set. Sets that differ only in a useless button share one.
    rows: PerSet<AtomicU16>,
    /// Like `rows`, but only for sets whose row is direct. Every other set maps to [`UNSEARCHED_ROW`].
    /// As an index, a byte needs no bounds check.
    direct_rows: PerSet<AtomicU8>,
    last_row: AtomicU16,
    /// The system zeroes each page on first use, so a row costs nothing until it is filled.
    direct: Box<[DirectRow; DIRECT_ROWS]>,
    catalog: OnceLock<Catalog>,
    /// The answers that are too long for the set's row. The thread that initializes them also fills
    /// in that row, while any other thread that needs the set waits.
    long: PerSet<OnceLock<Box<LongAnswers>>>,
    is_shortest: bool,
    /// What searches use.
    vectors: Vectors,
}

impl Memo {
    pub fn new(is_shortest: bool, vectors: Vectors) -> Self {
        let mut direct: Box<[DirectRow; DIRECT_ROWS]> = bytemuck::zeroed_box();
        direct[usize::from(UNSEARCHED_ROW)].fill_with(|| PLACEHOLDER.load(Relaxed).into());
        Self {
            rows: PerSet::default(),
            direct_rows: PerSet::default(),
            last_row: UNSEARCHED_ROW.into(),
            direct,
            catalog: OnceLock::new(),
            long: PerSet::default(),
            is_shortest,
            vectors,
        }
    }

    /// Whether the direct rows have run out.
    #[inline(always)]
    pub(super) fn has_catalog(&self) -> bool {
        self.catalog.get().is_some()
    }

    /// Prefetches the number that the catalog has for a case. That spares
    /// [`find`](Self::find) a wait.
    #[inline(always)]
    pub(super) fn prefetch_number<S: Simd>(&self, simd: S, case: Case) {
        if let Some(catalog) = self.catalog.get() {
            prefetch(simd, catalog.number_cell(self.rows[case.buttons].load(Relaxed), case.target));
        }
    }

    /// The cell that holds the packed answer of a case. It searches the set if that is new.
    ///
    /// If what the cell holds is not complete, only [`keys`](Self::keys) can tell the answer.
    #[inline(always)]
    pub(super) fn find(&self, case: Case) -> &AtomicU64 {
        let Some(row) = self.row(case.buttons) else { return &PLACEHOLDER };
        match self.direct.get(usize::from(row)) {
            Some(answers) => &answers[case.target.index()],
            None => self.catalog.get().expect("it has this row").answer_cell(row, case.target),
        }
    }

    /// A quicker form of [`find`](Self::find) for the kernel's inner loop, which takes buttons and the
    /// value of a target. It never searches: a set that is new or in the catalog gets a placeholder.
    #[inline(always)]
    pub(super) fn direct_finder<'a>(&'a self) -> impl Fn(Buttons, u16) -> &'a AtomicU64 {
        // The loop can keep these in registers.
        let (rows, direct) = (&*self.direct_rows.0, &*self.direct);
        move |buttons, target| {
            let row = rows[buttons.index()].load(Acquire);
            &direct[usize::from(row)][usize::from(target) % DIRECT_ROW_LEN]
        }
    }

    /// The answer of a case. It searches the set if that is new, and gives `None` if there is no
    /// memory for the search.
    pub(super) fn keys(&self, Case { buttons, target }: Case) -> Option<KeyList> {
        let row = self.row(buttons)?;
        let packed = match self.direct.get(usize::from(row)) {
            Some(answers) => PackedKeys::load(&answers[target.index()]),
            None => self.catalog.get().expect("it has this row").answer(row, target),
        };
        Some(self.long[self.searched_for(buttons)].wait().unpack(packed))
    }

    /// The row of a set, which is searched if it is new. `None` if there is no memory for that.
    #[inline(always)]
    fn row(&self, buttons: Buttons) -> Option<u16> {
        let row = self.rows[buttons].load(Acquire);
        if row == UNSEARCHED_ROW { self.fill(buttons) } else { Some(row) }
    }

    /// The set whose search answers this one.
    fn searched_for(&self, buttons: Buttons) -> Buttons {
        let useful = buttons.useful();
        // Unlike the default search, a shortest answer can have a use for any button.
        let may_differ =
            self.is_shortest && [buttons, useful].into_iter().any(shortest::has_improvements);
        if may_differ { buttons } else { useful }
    }

    /// Gives a new set its row, and returns that. If memory is short it stores nothing, so a later
    /// call tries again.
    #[cold]
    fn fill(&self, buttons: Buttons) -> Option<u16> {
        let starts_catalog = usize::from(self.last_row.load(Relaxed)) + 1 >= DIRECT_ROWS
            && self.catalog.get().is_none();
        check_room_for(if starts_catalog { Catalog::BYTES } else { 0 }).ok()?;
        let searched = self.searched_for(buttons);
        self.long[searched].get_or_init(|| self.search(searched).into());
        let row = self.rows[searched].load(Acquire);
        self.set_row(buttons, row);
        Some(row)
    }

    /// Lets all threads read a row, which has been filled in.
    fn set_row(&self, buttons: Buttons, row: u16) {
        self.direct_rows[buttons].store(row.try_into().unwrap_or(UNSEARCHED_ROW as u8), Release);
        self.rows[buttons].store(row, Release);
    }

    /// Fills in the next row for `buttons`, and returns the answers that do not fit in it.
    fn search(&self, buttons: Buttons) -> LongAnswers {
        let row = self.last_row.fetch_add(1, Relaxed) + 1;
        let mut answers = search::search(buttons, self.vectors);
        if self.is_shortest {
            shortest::improve(buttons, &mut answers);
        }
        if let Some(cells) = self.direct.get(usize::from(row)) {
            for (cell, answer) in cells.iter().zip(&answers.packed) {
                cell.store(answer.0, Relaxed);
            }
        } else {
            let catalog = self.catalog.get_or_init(Catalog::new);
            dispatch!(self.vectors.0, simd => catalog.fill_row(simd, row, &answers.packed));
        }
        self.set_row(buttons, row);
        answers.long
    }
}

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
struct Catalog {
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

impl Catalog {
    /// About how much [`new`](Self::new) allocates. A page, of up to 2 MiB, takes memory only once it is used.
    const BYTES: usize = TARGETS * (2 * Buttons::SETS + 8 * MAX_ANSWERS + 2 * SLOTS);

    fn new() -> Self {
        Self {
            numbers: zeroed_on_huge_pages(),
            answers: zeroed_on_huge_pages(),
            slots: zeroed_on_huge_pages(),
            last_numbers: (0..TARGETS).map(|_| Mutex::new(0)).collect(),
        }
    }

    #[inline(always)]
    fn number_cell(&self, row: u16, target: Target) -> &AtomicU16 {
        &self.numbers[usize::from(row)][target.index()]
    }

    /// Where an answer is, without reading it yet. A long one gets the [`PLACEHOLDER`].
    #[inline(always)]
    fn answer_cell(&self, row: u16, target: Target) -> &AtomicU64 {
        let number = usize::from(self.number_cell(row, target).load(Relaxed));
        self.answers.get(number).map_or(&PLACEHOLDER, |answers| &answers[target.index()])
    }

    fn answer(&self, row: u16, target: Target) -> PackedKeys {
        match self.number_cell(row, target).load(Relaxed) {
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
    #[inline(always)]
    fn fill_row<S: Simd>(&self, simd: S, row: u16, answers: &[PackedKeys; TARGETS]) {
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
