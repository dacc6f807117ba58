//! The answers of every button set met so far, shared by all threads.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use arrayvec::ArrayVec;
use fearless_simd::{Simd, dispatch};

use super::answers::{KeyList, LongAnswers, PackedKeys, TARGETS};
use super::pool::AnswerPool;
use super::{Buttons, Case, PerSet, search, shortest};
use crate::simd::{Vectors, prefetch};
use crate::stream::has_room_for;

/// The first sets keep their answers at eight bytes each, which is quickest to fill and to read.
/// Later ones take two bytes, so only an input of many sets pays for the [`AnswerPool`].
const DIRECT_SETS: usize = 256;

pub(crate) struct Memo {
    sets: PerSet<OnceLock<MemoEntry>>,
    pool: OnceLock<AnswerPool>,
    searches: AtomicUsize,
    is_shortest: bool,
}

/// The answers of one set. Sets that differ only in a useless button share them.
#[derive(Clone)]
enum MemoEntry {
    Direct(Arc<StoredAnswers<AtomicU64>>),
    /// It has the number of each answer in the pool.
    Pooled(Arc<StoredAnswers<u16>>),
}

struct StoredAnswers<T> {
    by_target: [T; TARGETS],
    long: LongAnswers,
}

impl Memo {
    pub fn new(is_shortest: bool) -> Self {
        Self { sets: PerSet::default(), pool: OnceLock::new(), searches: 0.into(), is_shortest }
    }

    /// Finds where the packed answer of each case is, given its buttons and its target. All are
    /// prefetched, so that their cache misses overlap. Returns how many there was memory for.
    #[inline(always)]
    pub(super) fn find_all<'a, S: Simd, const N: usize>(
        &'a self,
        simd: S,
        cases: impl Iterator<Item = (Buttons, usize)>,
        cells: &mut [&'a AtomicU64; N],
    ) -> usize {
        let mut pooled = ArrayVec::<_, N>::new();
        let mut count = 0;
        for (cell, (buttons, target)) in cells.iter_mut().zip(cases) {
            match self.entry(buttons, Vectors(simd.level())) {
                Some(MemoEntry::Direct(answers)) => {
                    *cell = &answers.by_target[target];
                    prefetch(simd, *cell);
                }
                Some(MemoEntry::Pooled(answers)) => {
                    prefetch(simd, &answers.by_target[target]);
                    pooled.push((cell, target, &answers.by_target[target]));
                }
                None => break,
            }
            count += 1;
        }
        if let Some(pool) = self.pool.get() {
            for (cell, target, number) in &mut pooled {
                **cell = pool.get(*target, **number);
                prefetch(simd, **cell);
            }
        }
        count
    }

    /// The whole answer. `None` if there is no memory for the search.
    pub(super) fn keys(&self, Case { buttons, target }: Case, vectors: Vectors) -> Option<KeyList> {
        let at = target.index();
        let (cell, long) = match self.entry(buttons, vectors)? {
            MemoEntry::Direct(answers) => (&answers.by_target[at], &answers.long),
            MemoEntry::Pooled(answers) => {
                (self.pool.get()?.get(at, answers.by_target[at]), &answers.long)
            }
        };
        Some(long.unpack(PackedKeys::load(cell), target))
    }

    #[inline(always)]
    fn entry(&self, buttons: Buttons, vectors: Vectors) -> Option<&MemoEntry> {
        self.sets[buttons].get().or_else(|| self.fill(buttons, vectors))
    }

    /// Runs the search for a set, while other threads that want the same set wait. If memory is
    /// short it stores nothing, so a later call tries again.
    #[cold]
    fn fill(&self, buttons: Buttons, vectors: Vectors) -> Option<&MemoEntry> {
        let useful = buttons.useful();
        // Unlike the default search, a shortest answer can have a use for any button.
        let may_differ =
            self.is_shortest && [buttons, useful].into_iter().any(shortest::has_improvements);
        if useful != buttons && !may_differ {
            let shared = self.entry(useful, vectors)?;
            return Some(self.sets[buttons].get_or_init(|| shared.clone()));
        }
        let is_direct = self.searches.load(Ordering::Relaxed) < DIRECT_SETS;
        let has_pool = is_direct || self.pool.get().is_some();
        has_room_for(if has_pool { 0 } else { AnswerPool::BYTES }).ok()?;
        Some(self.sets[buttons].get_or_init(|| {
            self.searches.fetch_add(1, Ordering::Relaxed);
            let mut answers = search::search(buttons, vectors);
            if self.is_shortest {
                shortest::improve(buttons, &mut answers);
            }
            if is_direct {
                let by_target = answers.packed.map(|answer| answer.0.into());
                return MemoEntry::Direct(Arc::new(StoredAnswers {
                    by_target,
                    long: answers.long,
                }));
            }
            let pool = self.pool.get_or_init(AnswerPool::new);
            let by_target = dispatch!(vectors.0, simd => pool.intern(simd, &answers.packed));
            MemoEntry::Pooled(Arc::new(StoredAnswers { by_target, long: answers.long }))
        }))
    }
}
