//! The answers of every button set met so far, shared by all threads.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicU64};

use super::answers::Entry;
use super::{Buttons, Case, Key, Target, search};
use crate::stream::{Output, Vectors};

/// The entries of one set, by target.
const ROW: usize = Target::MAX + 1;

/// Sets in a page of [`Memo::searched`] or [`Memo::long`].
const PAGE: usize = 64;

/// A cell for each set, allocated a page at a time.
struct Cells<T>(Box<[OnceLock<Page<T>>; Buttons::SETS / PAGE]>);

type Page<T> = Box<[OnceLock<T>; PAGE]>;

impl<T> Cells<T> {
    fn new() -> Self {
        Self(Box::new([const { OnceLock::new() }; _]))
    }

    fn at(&self, index: usize) -> &OnceLock<T> {
        &self.0[index / PAGE].get_or_init(|| Box::new([const { OnceLock::new() }; _]))[index % PAGE]
    }
}

/// Only the part in use takes up memory, so a small input sets up next to nothing.
pub(super) struct Memo {
    /// A row for each set, in the order they were met. The first row is left empty.
    entries: Box<[AtomicU64]>,
    rows_used: AtomicU32,
    /// By set, where its row starts, or zero before its search.
    rows: Box<[AtomicU32; Buttons::SETS]>,
    /// By set. Filling a cell is what makes each search happen once.
    searched: Cells<u32>,
    /// By row, the answers that are too long for an entry.
    long: Cells<Box<[Key]>>,
}

impl Memo {
    pub fn new() -> Self {
        Self {
            entries: reserve((1 + Buttons::SETS) * ROW),
            rows_used: AtomicU32::new(0),
            rows: Box::new([const { AtomicU32::new(0) }; _]),
            searched: Cells::new(),
            long: Cells::new(),
        }
    }

    /// Where the answer to a case is. Reading it is left to the caller, as it may be a cache miss.
    #[inline(always)]
    pub fn cell(&self, buttons: Buttons, target: usize, vectors: Vectors) -> Cell<'_> {
        let row = match self.rows[buttons.index() % Buttons::SETS].load(Acquire) {
            0 => self.search(buttons, vectors),
            row => row,
        };
        Cell(&self.entries[row as usize + target])
    }

    /// Writes the line that answers a case.
    pub fn write(&self, Case { buttons, target }: Case, vectors: Vectors, output: &mut Output) {
        self.write_cell(self.cell(buttons, target.index(), vectors), output);
        output.cases += 1;
    }

    #[inline]
    pub fn write_cell(&self, cell: Cell, output: &mut Output) {
        let long = || {
            let index = self.entries.element_offset(cell.0).expect("the cell is from this memo");
            &**self.long.at(index / ROW - 1).wait()
        };
        cell.get().write(long, output);
    }

    /// Returns where the set's row starts. Other threads that want the same set wait for one search.
    #[cold]
    fn search(&self, buttons: Buttons, vectors: Vectors) -> u32 {
        *self.searched.at(buttons.index()).get_or_init(|| {
            let answers = search::search(buttons, vectors);
            let index = self.rows_used.fetch_add(1, Relaxed);
            let row = (1 + index) * ROW as u32;
            for (cell, entry) in self.entries[row as usize..].iter().zip(&answers.entries) {
                cell.store(entry.0, Relaxed);
            }
            self.long.at(index as usize).get_or_init(|| answers.long.into());
            self.rows[buttons.index()].store(row, Release);
            row
        })
    }
}

#[derive(Clone, Copy)]
pub(super) struct Cell<'a>(&'a AtomicU64);

impl Cell<'_> {
    pub const NONE: Self = {
        static IMPOSSIBLE: AtomicU64 = AtomicU64::new(Entry::IMPOSSIBLE.0);
        Self(&IMPOSSIBLE)
    };

    /// Starts to bring the entry into the cache.
    #[inline(always)]
    pub fn prefetch(self) {
        #[cfg(target_arch = "x86_64")]
        #[expect(unsafe_code)]
        // SAFETY: every x86-64 CPU has SSE, and a prefetch changes nothing that a program can see.
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(
                self.0.as_ptr().cast(),
            );
        }
    }

    #[inline(always)]
    pub fn get(self) -> Entry {
        Entry(self.0.load(Relaxed))
    }
}

/// Zeros that the system supplies only as they are touched.
#[expect(unsafe_code)]
fn reserve(len: usize) -> Box<[AtomicU64]> {
    // SAFETY: zero bytes are a valid `AtomicU64`.
    let entries = unsafe { Box::<[AtomicU64]>::new_zeroed_slice(len).assume_init() };
    // Lookups all over the table miss the TLB with small pages. Its start keeps them, so that an
    // input with a few sets does not wait for a huge page to be cleared.
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;
        let range = entries[len.min(100 * ROW)..].as_ptr_range();
        let start = range.start.map_addr(|address| address.next_multiple_of(HUGE_PAGE));
        let len = range.end.addr().saturating_sub(start.addr()) / HUGE_PAGE * HUGE_PAGE;
        // SAFETY: the range lies within `entries`, and this advice leaves its contents as they are.
        let _ = unsafe {
            rustix::mm::madvise(start.cast_mut().cast(), len, rustix::mm::Advice::LinuxHugepage)
        };
    }
    entries
}
