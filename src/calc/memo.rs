//! The answers of every button set met so far, shared by all threads.
//!
//! Each search fills in the next row, which has an answer for every target.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU16, AtomicU64};

use fearless_simd::{Simd, dispatch};

use super::answers::{KeyList, LongAnswers, PLACEHOLDER, PackedKeys, TARGETS};
use super::pool::AnswerPool;
use super::{Buttons, Case, PerSet, search, shortest};
use crate::simd::{Vectors, prefetch};
use crate::stream::check_room_for;

/// The first rows hold their answers at eight bytes each, which is quickest to fill and to read.
/// Later ones take two bytes, so only an input of many sets pays for the [`AnswerPool`].
const DIRECT_ROWS: usize = 256;

type DirectRows = [[AtomicU64; TARGETS]; DIRECT_ROWS];

/// The row of a set that has not been searched.
const UNSEARCHED_ROW: u16 = 0;

pub(crate) struct Memo {
    /// The row of each set. Sets that differ only in a useless button share one.
    rows: PerSet<AtomicU16>,
    last_row: AtomicU16,
    /// The system zeroes each page on first use, so a row costs nothing until it is filled.
    direct: Box<DirectRows>,
    pool: OnceLock<AnswerPool>,
    /// The thread that sets these for a set also fills in its row, while others wait.
    long: PerSet<OnceLock<Box<LongAnswers>>>,
    is_shortest: bool,
}

impl Memo {
    pub fn new(is_shortest: bool) -> Self {
        Self {
            rows: PerSet::default(),
            last_row: UNSEARCHED_ROW.into(),
            direct: bytemuck::zeroed_box(),
            pool: OnceLock::new(),
            long: PerSet::default(),
            is_shortest,
        }
    }

    /// Whether so many sets have been searched that most answers are in the pool.
    #[inline(always)]
    pub(super) fn has_pool(&self) -> bool {
        self.pool.get().is_some()
    }

    /// Prefetches the pool's number for a case, so that [`find`](Self::find) need not wait for it.
    #[inline(always)]
    pub(super) fn prefetch_number<S: Simd>(&self, simd: S, buttons: Buttons, target: usize) {
        if let Some(pool) = self.pool.get() {
            prefetch(simd, pool.number_cell(self.rows[buttons].load(Relaxed), target));
        }
    }

    /// Where the packed answer of a case is, without reading it yet. It searches the set if that is
    /// new. The [`PLACEHOLDER`] means that only [`keys`](Self::keys) can tell the answer.
    #[inline(always)]
    pub(super) fn find(&self, buttons: Buttons, target: usize, vectors: Vectors) -> &AtomicU64 {
        let mut row = self.rows[buttons].load(Acquire);
        if row == UNSEARCHED_ROW {
            let Some(new_row) = self.fill(buttons, vectors) else { return &PLACEHOLDER };
            row = new_row;
        }
        match self.direct.get(usize::from(row)) {
            Some(answers) => &answers[target],
            None => self.pool.wait().find(row, target),
        }
    }

    /// The answer of a case. It searches the set if that is new, and gives `None` if there is no
    /// memory for the search.
    pub(super) fn keys(&self, Case { buttons, target }: Case, vectors: Vectors) -> Option<KeyList> {
        let row = match self.rows[buttons].load(Acquire) {
            UNSEARCHED_ROW => self.fill(buttons, vectors)?,
            row => row,
        };
        let packed = match self.direct.get(usize::from(row)) {
            Some(answers) => PackedKeys::load(&answers[target.index()]),
            None => self.pool.get()?.answer(row, target.index()),
        };
        Some(self.long[self.searched_for(buttons)].wait().unpack(packed))
    }

    /// The set whose search answers this one.
    fn searched_for(&self, buttons: Buttons) -> Buttons {
        let useful = buttons.useful();
        // Unlike the default search, a shortest answer can have a use for any button.
        let may_differ =
            self.is_shortest && [buttons, useful].into_iter().any(shortest::has_improvements);
        if may_differ { buttons } else { useful }
    }

    /// Gives a set its row, and returns that. If memory is short it stores nothing, so a later call
    /// tries again.
    #[cold]
    fn fill(&self, buttons: Buttons, vectors: Vectors) -> Option<u16> {
        let starts_pool = usize::from(self.last_row.load(Relaxed)) + 1 >= DIRECT_ROWS
            && self.pool.get().is_none();
        check_room_for(if starts_pool { AnswerPool::BYTES } else { 0 }).ok()?;
        let searched = self.searched_for(buttons);
        self.long[searched].get_or_init(|| self.search(searched, vectors).into());
        let row = self.rows[searched].load(Acquire);
        self.rows[buttons].store(row, Release);
        Some(row)
    }

    /// Fills in the next row for `buttons`, and returns the answers that do not fit in it.
    fn search(&self, buttons: Buttons, vectors: Vectors) -> LongAnswers {
        let row = self.last_row.fetch_add(1, Relaxed) + 1;
        let mut answers = search::search(buttons, vectors);
        if self.is_shortest {
            shortest::improve(buttons, &mut answers);
        }
        if let Some(cells) = self.direct.get(usize::from(row)) {
            cells
                .iter()
                .zip(&answers.packed)
                .for_each(|(cell, answer)| cell.store(answer.0, Relaxed));
        } else {
            let pool = self.pool.get_or_init(AnswerPool::new);
            dispatch!(vectors.0, simd => pool.fill_row(simd, row, &answers.packed));
        }
        self.rows[buttons].store(row, Release);
        answers.long
    }
}
