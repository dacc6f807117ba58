//! The answers of every button set met so far, shared by all threads.
//!
//! Each search fills in the next row, which has an answer for every target. The first rows are *direct*, and
//! hold their packed answers. Once those have run out, rows are in the *catalog*, and hold a number for each:
//!
//! ```text
//! answer = direct[direct_rows[buttons]][target]                    until the catalog starts
//!
//! number = catalog.numbers[catalog.rows[buttons]][target]          from then on
//! answer = catalog.answers[number][target]
//! ```
//!
//! Neither lookup has a branch. A set that a table does not have yet maps to row 0, which leads to the
//! [`PLACEHOLDER`], as every long answer does. The kernel then asks [`Memo::keys`], which searches a new set,
//! or copies a direct row into the catalog.
//!
//! A row never changes once it is filled in, and the catalog only grows. So a reader needs no lock.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU64};

use super::answers::{KeyList, LongAnswers, PLACEHOLDER, PackedKeys, ROW_LEN};
use super::catalog::Catalog;
use super::{Buttons, Case, PerSet, search, shortest};
use crate::simd::Vectors;
use crate::stream::check_room_for;

/// The first rows hold their answers at eight bytes each, which is quickest to fill and to read.
/// Later ones take two bytes, so only an input of many sets pays for the [`Catalog`].
const DIRECT_ROWS: usize = 1 << u8::BITS;

/// How many sets get their places among the searches together.
const GROUP: usize = 256;

pub(crate) struct Memo {
    /// The thread that initializes a search also fills in its row, while any other thread that needs the
    /// set waits. Sets that differ only in a useless button share one.
    ///
    /// A search is held in place, which spares each long answer a cache miss. So that a small input need not
    /// set up all those places, they are made a group at a time.
    searches: [OnceLock<Box<[OnceLock<Searched>; GROUP]>>; Buttons::SETS / GROUP],
    last_row: AtomicU16,
    /// The direct row of each set, or 0. As an index, a byte needs no bounds check.
    direct_rows: PerSet<AtomicU8>,
    /// The system zeroes each page on first use, so a row costs nothing until it is filled.
    direct: Box<[[AtomicU64; ROW_LEN]; DIRECT_ROWS]>,
    catalog: OnceLock<Catalog>,
    is_shortest: bool,
    /// What searches use.
    vectors: Vectors,
}

/// Where a search has left its answers.
struct Searched {
    row: u16,
    /// The answers that are too long for the row.
    long: LongAnswers,
}

impl Memo {
    pub fn new(is_shortest: bool, vectors: Vectors) -> Self {
        let mut direct: Box<[[AtomicU64; ROW_LEN]; DIRECT_ROWS]> = bytemuck::zeroed_box();
        direct[0].fill_with(|| PLACEHOLDER.load(Relaxed).into());
        Self {
            searches: [const { OnceLock::new() }; _],
            last_row: AtomicU16::new(0),
            direct_rows: PerSet::default(),
            direct,
            catalog: OnceLock::new(),
            is_shortest,
            vectors,
        }
    }

    /// The catalog, once the direct rows have run out.
    #[inline(always)]
    pub(super) fn catalog(&self) -> Option<&Catalog> {
        self.catalog.get()
    }

    /// Returns a function from buttons and the value of a target to the cell of their answer in the direct rows.
    #[inline(always)]
    pub(super) fn direct_finder<'a>(&'a self) -> impl Fn(Buttons, u16) -> &'a AtomicU64 {
        // The kernel's loop can keep these in registers.
        let (rows, direct) = (&*self.direct_rows.0, &*self.direct);
        move |buttons, target| {
            let row = rows[buttons.index()].load(Acquire);
            &direct[usize::from(row)][usize::from(target) % ROW_LEN]
        }
    }

    /// The answer of a case. It searches the set if that is new, and lets the kernel find the set from now
    /// on. `None` if there is no memory for the search, and then a later call tries again.
    pub(super) fn keys(&self, Case { buttons, target }: Case) -> Option<KeyList> {
        let searched = self.searched_for(buttons);
        let Searched { row, long } = match self.place_of(searched).get() {
            Some(search) => search,
            None => self.search_once(searched)?,
        };
        let packed = if let Some(catalog) = self.catalog.get() {
            if !catalog.has(buttons) {
                self.add_to_catalog(catalog, buttons, *row);
            }
            catalog.answer(*row, target)
        } else {
            // A store that changes nothing would still take the cache line from the other threads.
            if self.direct_rows[buttons].load(Relaxed) == 0 {
                self.direct_rows[buttons].store(*row as u8, Release);
            }
            PackedKeys::load(&self.direct[usize::from(*row)][target.index()])
        };
        Some(long.unpack(packed))
    }

    /// Adds a set to the catalog, which has its row already unless that is direct. Threads that meet
    /// here all store the same numbers.
    #[cold]
    #[inline(never)]
    fn add_to_catalog(&self, catalog: &Catalog, buttons: Buttons, row: u16) {
        if let Some(cells) = self.direct.get(usize::from(row)) {
            let answers = std::array::from_fn(|at| PackedKeys::load(&cells[at]));
            catalog.fill_row(self.vectors, row, &answers);
        }
        catalog.set_row(buttons, row);
    }

    fn place_of(&self, buttons: Buttons) -> &OnceLock<Searched> {
        let group = &self.searches[buttons.index() / GROUP];
        &group.get_or_init(|| Box::new([const { OnceLock::new() }; _]))[buttons.index() % GROUP]
    }

    /// The set whose search answers this one.
    fn searched_for(&self, buttons: Buttons) -> Buttons {
        let useful = buttons.useful();
        // Unlike the default search, a shortest answer can have a use for any button.
        let may_differ =
            self.is_shortest && [buttons, useful].into_iter().any(shortest::has_improvements);
        if may_differ { buttons } else { useful }
    }

    /// Searches a set, unless another thread does so first. `None` if there is no memory for that.
    #[cold]
    fn search_once(&self, buttons: Buttons) -> Option<&Searched> {
        let starts_catalog = usize::from(self.last_row.load(Relaxed)) + 1 >= DIRECT_ROWS
            && self.catalog.get().is_none();
        check_room_for(if starts_catalog { Catalog::BYTES } else { 0 }).ok()?;
        Some(self.place_of(buttons).get_or_init(|| self.search(buttons)))
    }

    /// Fills in the next row for `buttons`.
    fn search(&self, buttons: Buttons) -> Searched {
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
            self.catalog.get_or_init(Catalog::new).fill_row(self.vectors, row, &answers.packed);
        }
        Searched { row, long: answers.long }
    }
}
