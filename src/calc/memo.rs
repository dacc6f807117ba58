//! The answers of every button set met so far, shared by all threads.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicU64};

use super::answers::Entry;
use super::{Buttons, Case, Key, Target, search};
use crate::stream::{Output, Vectors};

/// The entries of one set, by target.
const ROW: usize = Target::MAX + 1;

/// A power of two, so that a mask takes the place of a bounds check.
const ENTRIES: usize = ((1 + Buttons::SETS) * ROW).next_power_of_two();

/// Sets in a page of [`Memo::searched`].
const PAGE: usize = 64;

type Page = Box<[OnceLock<Searched>; PAGE]>;

/// Only the part in use takes up memory, so a small input sets up next to nothing.
pub(super) struct Memo {
    /// A row for each set, in the order they were met. The first row is left empty.
    entries: Box<[AtomicU64; ENTRIES]>,
    rows_used: AtomicU32,
    /// By set, where its row starts, or zero before its search. It is a compact copy of `searched`.
    rows: Box<[AtomicU32; Buttons::SETS]>,
    /// By set. Filling a cell is what makes each search happen once.
    searched: Box<[OnceLock<Page>; Buttons::SETS / PAGE]>,
}

struct Searched {
    row: u32,
    /// The answers that are too long for an entry.
    long: Box<[Key]>,
}

impl Memo {
    pub fn new() -> Self {
        Self {
            entries: reserve(),
            rows_used: AtomicU32::new(0),
            rows: Box::new([const { AtomicU32::new(0) }; _]),
            searched: Box::new([const { OnceLock::new() }; _]),
        }
    }

    pub fn table(&self, vectors: Vectors) -> Table<'_> {
        Table { memo: self, entries: &self.entries, rows: &self.rows, vectors }
    }

    /// The long answers of a set that has been looked up.
    pub fn long(&self, buttons: Buttons) -> &[Key] {
        &self.cell(buttons).wait().long
    }

    /// Writes the line that answers a case.
    pub fn write(&self, Case { buttons, target }: Case, vectors: Vectors, output: &mut Output) {
        self.table(vectors).entry(buttons, target.index()).write(|| self.long(buttons), output);
        output.cases += 1;
    }

    fn cell(&self, buttons: Buttons) -> &OnceLock<Searched> {
        let page = &self.searched[buttons.index() / PAGE];
        &page.get_or_init(|| Box::new([const { OnceLock::new() }; _]))[buttons.index() % PAGE]
    }

    /// Returns where the set's row starts. Other threads that want the same set wait for one search.
    #[cold]
    fn search(&self, buttons: Buttons, vectors: Vectors) -> u32 {
        let searched = self.cell(buttons).get_or_init(|| {
            let answers = search::search(buttons, vectors);
            let row = (1 + self.rows_used.fetch_add(1, Relaxed)) * ROW as u32;
            for (cell, entry) in self.entries[row as usize..].iter().zip(&answers.entries) {
                cell.store(entry.0, Relaxed);
            }
            self.rows[buttons.index()].store(row, Release);
            Searched { row, long: answers.long.into() }
        });
        searched.row
    }
}

/// The memo with its addresses at hand, which a loop would otherwise load again after each atomic.
#[derive(Clone, Copy)]
pub(super) struct Table<'a> {
    memo: &'a Memo,
    entries: &'a [AtomicU64; ENTRIES],
    rows: &'a [AtomicU32; Buttons::SETS],
    vectors: Vectors,
}

impl Table<'_> {
    /// The answer to a case. The first one with these buttons runs their search.
    #[inline(always)]
    pub fn entry(self, buttons: Buttons, target: usize) -> Entry {
        let row = match self.rows[buttons.index() % Buttons::SETS].load(Acquire) {
            0 => self.memo.search(buttons, self.vectors),
            row => row,
        };
        Entry(self.entries[(row as usize + target) % ENTRIES].load(Relaxed))
    }
}

/// Zeros that the system supplies only as they are touched.
#[expect(unsafe_code)]
fn reserve() -> Box<[AtomicU64; ENTRIES]> {
    // SAFETY: zero bytes are a valid `AtomicU64`.
    let entries = unsafe { Box::<[AtomicU64; ENTRIES]>::new_zeroed().assume_init() };
    // Lookups all over the table miss the TLB with small pages. Its start keeps them, so that an
    // input with a few sets does not wait for a huge page to be cleared.
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;
        let range = entries[100 * ROW..].as_ptr_range();
        let start = range.start.map_addr(|address| address.next_multiple_of(HUGE_PAGE));
        let len = (range.end.addr() - start.addr()) / HUGE_PAGE * HUGE_PAGE;
        // SAFETY: the range lies within `entries`, and this advice leaves its contents as they are.
        let _ = unsafe {
            rustix::mm::madvise(start.cast_mut().cast(), len, rustix::mm::Advice::LinuxHugepage)
        };
    }
    entries
}
