//! How a run is carried out, and the threads that it runs on.

use std::num::NonZeroUsize;
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use std::{iter, thread};

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::memory;
use crate::simd::Vectors;

/// More threads than this would only wait for the one that writes.
const MAX_THREADS: usize = 256;

/// How a run is carried out. None of it changes the answers. A clone shares the same threads.
#[derive(Clone, Debug)]
pub(crate) struct Settings {
    /// The most threads to use, the calling one included.
    threads: Option<NonZeroUsize>,
    /// A panic in a task leaves its pool sound.
    pool: Arc<AssertUnwindSafe<Pool>>,
    pub vectors: Vectors,
    /// How long the calling thread works alone, so that a small input never pays for workers.
    pub solo: Duration,
    /// The length of every chunk, for tests.
    pub chunk_len: Option<usize>,
}

#[derive(Debug)]
enum Pool {
    /// The caller's, which may have other work too.
    Given(Arc<ThreadPool>),
    /// Started when a run first needs it, and kept for later runs. `None` if there is to be no
    /// other thread, or the system allows none.
    Own(OnceLock<Option<ThreadPool>>),
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            threads: None,
            pool: Arc::new(AssertUnwindSafe(Pool::Own(OnceLock::new()))),
            vectors: Vectors::best(),
            solo: Duration::from_millis(1),
            chunk_len: None,
        }
    }
}

impl Settings {
    pub fn set_threads(&mut self, threads: NonZeroUsize) {
        if self.threads.replace(threads) != Some(threads) && self.owns_pool() {
            self.pool = Self::default().pool;
        }
    }

    pub fn set_pool(&mut self, pool: Arc<ThreadPool>) {
        self.pool = Arc::new(AssertUnwindSafe(Pool::Given(pool)));
    }

    pub(super) fn owns_pool(&self) -> bool {
        matches!(self.pool.0, Pool::Own(_))
    }

    /// The pool, and how many of its threads may work for the calling thread.
    pub(super) fn choose_pool(&self) -> Option<(&ThreadPool, usize)> {
        match &self.pool.0 {
            Pool::Given(pool) => {
                let is_inside = pool.current_thread_index().is_some();
                let others = pool.current_num_threads() - usize::from(is_inside);
                let threads = self.threads.map_or(MAX_THREADS, NonZeroUsize::get);
                Some((pool, others.min(threads.min(MAX_THREADS) - 1)))
            }
            Pool::Own(pool) => {
                let pool = pool.get_or_init(|| self.start_largest_pool()).as_ref()?;
                Some((pool, pool.current_num_threads()))
            }
        }
    }

    fn start_largest_pool(&self) -> Option<ThreadPool> {
        let threads = self.threads.or_else(|| thread::available_parallelism().ok())?;
        let wanted = (threads.get().min(MAX_THREADS) - 1).min(memory::most_workers());
        // If the system refuses some threads, halving leaves room for the buffers of the others.
        iter::successors(Some(wanted), |workers| Some(workers / 2))
            .take_while(|&workers| workers > 0)
            .find_map(start_pool)
    }
}

fn start_pool(threads: usize) -> Option<ThreadPool> {
    let mut started = Vec::new();
    let builder = ThreadPoolBuilder::new().num_threads(threads).spawn_handler(|worker| {
        thread::Builder::new().spawn(|| worker.run()).map(|thread| started.push(thread))
    });
    let pool = builder.build().ok();
    if pool.is_none() {
        // Those that did start count against the limit until they are gone.
        started.into_iter().for_each(|thread| drop(thread.join()));
    }
    pool
}
