//! The answers of every button set met so far, shared by all threads.
//!
//! With all sets it is 230 MB that is read at random. The rows lie in slabs of one size, so that
//! finding one takes only four bytes for each set, which stay in the cache. Huge pages under the
//! slabs measure at most 5% faster, which is not worth `unsafe`.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize};

use super::answers::Entry;
use super::{Buttons, Case, Key, PerSet, Target, search, shortest};
use crate::simd::Vectors;
use crate::stream::{Output, has_headroom};

/// The entries of one set, by target.
const ROW: usize = Target::MAX + 1;

/// The entries of a slab. An address counts entries through all slabs.
const SLAB: usize = 1 << 17;
const SLABS: usize = (1 + Buttons::SETS.div_ceil(SLAB / ROW)).next_power_of_two();

type Slab = [AtomicU64; SLAB];

/// Stands in for slab 0, and for any that a [`View`] has not seen. So a lookup needs no check: it
/// just finds [`Entry::UNKNOWN`].
static EMPTY: Slab = [const { AtomicU64::new(Entry::UNKNOWN.0) }; _];

pub(crate) struct Memo {
    /// Where each set's row is, or 0 while it has none.
    addresses: Box<[AtomicU32; Buttons::SETS]>,
    slabs: [OnceLock<Box<Slab>>; SLABS],
    rows_taken: AtomicUsize,
    /// The keys that do not fit in a row. Whoever sets them fills the row, while others wait.
    /// `None` if there was no memory for it.
    long_keys: PerSet<OnceLock<Option<Box<LongKeys>>>>,
    is_shortest: bool,
}

/// Boxed, it takes one word of the table that every run has to make.
struct LongKeys(Vec<Key>);

/// One thread's way into a [`Memo`]. It remembers the slabs that it has seen.
pub(super) struct View<'a> {
    pub memo: &'a Memo,
    addresses: &'a [AtomicU32; Buttons::SETS],
    slabs: [&'a Slab; SLABS],
    vectors: Vectors,
}

/// An [`Entry`] that has not been read yet.
#[derive(Clone, Copy)]
pub(super) struct Cell<'a>(pub &'a AtomicU64);

impl Cell<'_> {
    pub const UNKNOWN: Self = Self(&EMPTY[0]);

    #[inline(always)]
    pub fn get(self) -> Entry {
        Entry(self.0.load(Relaxed))
    }
}

impl<'a> View<'a> {
    /// It may be unknown until the view has had to [`learn`](Self::learn) of the set.
    #[inline(always)]
    pub fn find(&self, buttons: Buttons, target: u32) -> Cell<'a> {
        let address =
            (self.addresses[buttons.index() % Buttons::SETS].load(Acquire) + target) as usize;
        Cell(&self.slabs[address / SLAB % SLABS][address % SLAB])
    }

    /// `None` if there is no memory for the set's row.
    #[cold]
    pub fn learn(&mut self, buttons: Buttons) -> Option<()> {
        let slab = self.memo.address(buttons, self.vectors)? / SLAB;
        self.slabs[slab] = self.memo.slab(slab);
        Some(())
    }
}

impl Memo {
    pub fn new(is_shortest: bool) -> Self {
        let (addresses, slabs) = (bytemuck::zeroed_box(), [const { OnceLock::new() }; _]);
        let (rows_taken, long_keys) = Default::default();
        Self { addresses, slabs, rows_taken, long_keys, is_shortest }
    }

    pub(super) fn view(&self, vectors: Vectors) -> View<'_> {
        let slabs = std::array::from_fn(|number| self.slab(number));
        View { memo: self, addresses: &self.addresses, slabs, vectors }
    }

    /// Writes the line that answers `case`. `None` if there is no memory for that.
    pub(super) fn write(
        &self,
        Case { buttons, target }: Case,
        vectors: Vectors,
        output: &mut Output,
    ) -> Option<()> {
        let address = self.address(buttons, vectors)? + target.index();
        Cell(&self.slab(address / SLAB)[address % SLAB])
            .get()
            .write(self.long_keys(buttons), output);
        Some(())
    }

    /// What the long entries of a set refer to.
    pub(super) fn long_keys(&self, buttons: Buttons) -> &[Key] {
        self.long_keys[self.owner(buttons)].wait().as_ref().map_or(&[], |keys| &keys.0)
    }

    /// The set whose row serves this one. Some shortest answers have a use for any button.
    fn owner(&self, buttons: Buttons) -> Buttons {
        let useful = buttons.useful();
        let may_differ =
            self.is_shortest && [buttons, useful].into_iter().any(shortest::has_improvements);
        if may_differ { buttons } else { useful }
    }

    fn slab(&self, number: usize) -> &Slab {
        self.slabs[number].get().map_or(&EMPTY, |slab| slab)
    }

    /// Where the row of a set is. The first call for it, or for one that has the same answers, runs
    /// the search.
    fn address(&self, buttons: Buttons, vectors: Vectors) -> Option<usize> {
        let owner = self.owner(buttons);
        self.long_keys[owner].get_or_init(|| self.fill(owner, vectors)).as_ref()?;
        let address = self.addresses[owner.index()].load(Acquire);
        if self.addresses[buttons.index()].load(Relaxed) != address {
            self.addresses[buttons.index()].store(address, Release);
        }
        Some(address as usize)
    }

    /// Gives a set its row, and returns its long keys.
    fn fill(&self, buttons: Buttons, vectors: Vectors) -> Option<Box<LongKeys>> {
        let row = self.rows_taken.fetch_add(1, Relaxed);
        let (slab, place) = (1 + row / (SLAB / ROW), row % (SLAB / ROW) * ROW);
        has_headroom().ok()?;
        // Zeroed memory costs nothing until it is touched.
        let entries = self.slabs[slab].get_or_init(bytemuck::zeroed_box);

        let mut answers = search::search(buttons, vectors);
        if self.is_shortest {
            shortest::improve(buttons, &mut answers);
        }
        entries[place..]
            .iter()
            .zip(&answers.entries)
            .for_each(|(cell, entry)| cell.store(entry.0, Relaxed));
        self.addresses[buttons.index()].store((slab * SLAB + place) as u32, Release);
        Some(LongKeys(answers.long).into())
    }
}
