//! Has rayon tasks help the calling thread to convert chunks.

use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};
use std::{cell::Cell, iter, thread};

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::{Error, memory};
use crate::simd::Vectors;

/// More threads than this would only wait for the one that writes.
const MAX_THREADS: usize = 256;

/// How a run is carried out. None of it changes the answers.
pub(crate) struct Settings {
    /// The most threads to use, the calling one included.
    pub threads: Option<NonZeroUsize>,
    /// A panic in a task leaves its pool sound.
    pub pool: AssertUnwindSafe<Option<Arc<ThreadPool>>>,
    pub vectors: Vectors,
    /// How long the calling thread converts alone, so that a small input never pays for helpers.
    pub solo: Duration,
    /// The length of every chunk, for tests.
    pub chunk_len: Option<usize>,
}

impl Default for Settings {
    fn default() -> Self {
        let (pool, solo) = (AssertUnwindSafe(None), Duration::from_millis(1));
        Self { threads: None, pool, vectors: Vectors::best(), solo, chunk_len: None }
    }
}

/// What the calling thread can ask for when chunks are unclaimed.
pub(crate) struct Helpers<'a> {
    /// How many threads the run has, the calling one included.
    pub threads: usize,
    /// Spawns a task that converts chunks until none is unclaimed, unless each helper has one.
    pub(super) spawn_worker: &'a dyn Fn(),
    /// Converts a chunk on this thread, if one is unclaimed.
    pub(super) convert_one: &'a dyn Fn() -> bool,
}

/// Repeats `step` on the calling thread until it breaks or fails, while helpers call `convert_one`.
pub(crate) fn schedule(
    settings: &Settings,
    convert_one: &(dyn Fn() -> bool + Sync),
    step: &mut dyn FnMut(&Helpers) -> Result<ControlFlow<()>, Error>,
) -> Result<(), Error> {
    let worked = Cell::new(Duration::ZERO);
    let timed = || {
        let (since, has_converted) = (Instant::now(), convert_one());
        worked.update(|worked| worked + since.elapsed());
        has_converted
    };
    let alone = Helpers { threads: 1, spawn_worker: &|| (), convert_one: &timed };
    while worked.get() < settings.solo {
        if step(&alone)?.is_break() {
            return Ok(());
        }
    }

    let mut finish = |helpers: &Helpers| {
        while step(helpers)?.is_continue() {}
        Ok(())
    };
    let Some((pool, helpers)) = choose_pool(settings) else { return finish(&alone) };
    let (idle, is_over) = (AtomicUsize::new(helpers), AtomicBool::new(false));
    pool.in_place_scope(|scope| {
        let spawn_worker = || {
            if idle.try_update(Relaxed, Relaxed, |idle| idle.checked_sub(1)).is_ok() {
                scope.spawn(|_| {
                    while convert_one() {
                        if is_over.load(Relaxed) {
                            break;
                        }
                    }
                    idle.fetch_add(1, Relaxed);
                });
            }
        };
        let threads = 1 + helpers;
        let result = finish(&Helpers { threads, spawn_worker: &spawn_worker, convert_one });
        is_over.store(true, Relaxed);
        result
    })
}

/// The caller's pool or a new one, and how many of its threads may help.
fn choose_pool(settings: &Settings) -> Option<(Arc<ThreadPool>, usize)> {
    let most = |threads: Option<NonZeroUsize>, default| {
        threads.map_or(default, NonZeroUsize::get).min(MAX_THREADS) - 1
    };
    if let Some(pool) = &*settings.pool {
        let others =
            pool.current_num_threads() - usize::from(pool.current_thread_index().is_some());
        return Some((pool.clone(), others.min(most(settings.threads, MAX_THREADS))));
    }
    let wanted = most(settings.threads.or_else(|| thread::available_parallelism().ok()), 1);
    // If the system refuses some threads, halving leaves room for the buffers of the others.
    iter::successors(Some(wanted.min(memory::most_helpers())), |helpers| Some(helpers / 2))
        .take_while(|&helpers| helpers > 0)
        .find_map(|helpers| Some((start_pool(helpers)?.into(), helpers)))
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
