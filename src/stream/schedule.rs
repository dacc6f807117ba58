//! Has rayon tasks share the calling thread's work.

use std::cell::Cell;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{panic, thread};

use rayon::ThreadPool;

use super::{Error, Settings};

/// What the calling thread can do about chunks that no thread has claimed.
pub(crate) struct Workers<'a> {
    /// How many threads the run has, the calling one included.
    pub threads: usize,
    /// Spawns a task that converts chunks until none is unclaimed, unless each worker has one.
    pub(super) spawn_worker: &'a dyn Fn(),
    /// Converts a chunk on this thread, and returns whether there was one.
    pub(super) convert_one: &'a dyn Fn() -> bool,
}

impl<'a> Workers<'a> {
    fn none(convert_one: &'a dyn Fn() -> bool) -> Self {
        Self { threads: 1, spawn_worker: &|| (), convert_one }
    }
}

/// One round of the calling thread's work, which breaks when the run is complete.
type Round<'a> = dyn FnMut(&Workers) -> Result<ControlFlow<()>, Error> + 'a;

/// Repeats `round` on the calling thread until it breaks or fails.
///
/// That thread starts alone, so that a small input costs no threads. Once it has spent
/// `settings.solo` on converting, workers join in and call `convert_one` too.
pub(crate) fn schedule(
    settings: &Settings,
    convert_one: &(dyn Fn() -> bool + Sync),
    round: &mut Round,
) -> Result<(), Error> {
    let worked = Cell::new(Duration::ZERO);
    let convert_timed = || {
        let start = Instant::now();
        let has_converted = convert_one();
        worked.update(|worked| worked + start.elapsed());
        has_converted
    };
    while worked.get() < settings.solo {
        if round(&Workers::none(&convert_timed))?.is_break() {
            return Ok(());
        }
    }
    schedule_with_workers(settings, convert_one, round)
}

/// Like [`schedule`], but the workers are there from the first round.
pub(crate) fn schedule_with_workers(
    settings: &Settings,
    convert_one: &(dyn Fn() -> bool + Sync),
    round: &mut Round,
) -> Result<(), Error> {
    let mut finish = |workers: &Workers| {
        while round(workers)?.is_continue() {}
        Ok(())
    };
    let Some((pool, workers)) = settings.choose_pool() else {
        return finish(&Workers::none(convert_one));
    };
    let idle = AtomicUsize::new(workers);
    let is_over = AtomicBool::new(false);
    let task = || {
        while !is_over.load(Relaxed) {
            if !convert_one() {
                break;
            }
        }
        idle.fetch_add(1, Relaxed);
    };
    let mut run = |spawn_task: &dyn Fn()| {
        let spawn_worker = || {
            if idle.try_update(Relaxed, Relaxed, |idle| idle.checked_sub(1)).is_ok() {
                spawn_task();
            }
        };
        let result =
            finish(&Workers { threads: 1 + workers, spawn_worker: &spawn_worker, convert_one });
        is_over.store(true, Relaxed);
        result
    };
    if settings.owns_pool() && rayon::current_thread_index().is_some() {
        scope_on_new_thread(pool, &task, run)
    } else {
        pool.in_place_scope(|scope| run(&|| scope.spawn(|_| task())))
    }
}

/// Calls `run` with a function that spawns `task`, and then waits until those tasks have ended.
///
/// A rayon thread that waits for a scope runs other tasks of its own pool meanwhile. One of those
/// could wait for a lock that our caller holds, further up the same stack. So an ordinary thread
/// holds the scope, and the calling thread only joins that.
fn scope_on_new_thread<T>(
    pool: &ThreadPool,
    task: &(dyn Fn() + Sync),
    run: impl FnOnce(&dyn Fn()) -> T,
) -> T {
    thread::scope(|threads| {
        let (requests, received) = mpsc::channel();
        let holder = thread::Builder::new().spawn_scoped(threads, || {
            pool.in_place_scope(|scope| {
                received.into_iter().for_each(|()| scope.spawn(|_| task()))
            });
        });
        // If the system refused the thread, the requests fail and the calling thread does all the work.
        let result = run(&|| _ = requests.send(()));
        drop(requests);
        if let Ok(Err(payload)) = holder.map(|holder| holder.join()) {
            panic::resume_unwind(payload);
        }
        result
    })
}
