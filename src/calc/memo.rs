//! The answers of every button set met so far, shared by all threads.
//!
//! Each search fills in the next row, which has an answer for every target.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU16, AtomicU64};

use arrayvec::ArrayVec;
use fearless_simd::{Simd, dispatch};

use super::answers::{KeyList, LongAnswers, PackedKeys, TARGETS};
use super::pool::AnswerPool;
use super::{Buttons, Case, PerSet, search, shortest};
use crate::simd::{Vectors, prefetch};
use crate::stream::check_room_for;

/// The first rows hold their answers at eight bytes each, which is quickest to fill and to read.
/// Later ones take two bytes, so only an input of many sets pays for the [`AnswerPool`].
const DIRECT_ROWS: usize = 256;

/// Rows are counted from 1, so that a table of zeros is one with no set searched.
const NO_ROW: u16 = 0;

pub(crate) struct Memo {
    /// The row of each set. Sets that differ only in a useless button share one.
    rows: PerSet<AtomicU16>,
    last_row: AtomicU16,
    /// The system zeroes each page on first use, so a row costs nothing until it is filled.
    direct: Box<[[AtomicU64; TARGETS]; DIRECT_ROWS]>,
    pool: OnceLock<AnswerPool>,
    /// The thread that sets these for a set also fills in its row, while others wait.
    long: PerSet<OnceLock<Box<LongAnswers>>>,
    is_shortest: bool,
}

impl Memo {
    pub fn new(is_shortest: bool) -> Self {
        Self {
            rows: PerSet::default(),
            last_row: NO_ROW.into(),
            direct: bytemuck::zeroed_box(),
            pool: OnceLock::new(),
            long: PerSet::default(),
            is_shortest,
        }
    }

    /// Finds where the packed answer of each case is, given its buttons and its target. Returns how
    /// many there was memory for.
    #[inline(always)]
    pub(super) fn find_all<'a, S: Simd, const N: usize>(
        &'a self,
        simd: S,
        cases: impl Iterator<Item = (Buttons, usize)>,
        cells: &mut [&'a AtomicU64; N],
    ) -> usize {
        let (rows, direct) = (self.rows.as_array(), &*self.direct);
        let mut pooled = ArrayVec::<_, N>::new();
        let mut count = 0;
        for (cell, (buttons, target)) in cells.iter_mut().zip(cases) {
            let row = match rows[buttons.index()].load(Acquire) {
                NO_ROW if let Some(row) = self.fill(buttons, Vectors(simd.level())) => row,
                NO_ROW => break,
                row => row,
            };
            match direct.get(usize::from(row)) {
                Some(answers) => *cell = &answers[target],
                None => pooled.push((cell, row, target as u16)),
            }
            count += 1;
        }
        if let Some(pool) = self.pool.get() {
            // Nearly every number is a cache miss. The tighter this loop, the more of them overlap.
            for &(_, row, target) in &pooled {
                prefetch(simd, pool.number(row, target.into()));
            }
            for (cell, row, target) in &mut pooled {
                **cell = pool.find(*row, usize::from(*target));
            }
        }
        count
    }

    /// The whole answer. `None` if there is no memory for the search.
    pub(super) fn keys(&self, Case { buttons, target }: Case, vectors: Vectors) -> Option<KeyList> {
        let row = match self.rows[buttons].load(Acquire) {
            NO_ROW => self.fill(buttons, vectors)?,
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
