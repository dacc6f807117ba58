//! Has rayon's threads share the calling thread's work.

use std::cell::Cell;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{panic, thread};

use rayon::ThreadPool;

use super::{Settings, Workers};

/// Repeats `round` on the calling thread until it breaks.
///
/// That thread starts alone, so that a small input costs no threads. Once it has spent
/// `settings.solo` in `work_on_one`, workers join in and call that too.
pub(crate) fn schedule<T>(
    settings: &Settings,
    work_on_one: &(dyn Fn() -> bool + Sync),
    mut round: impl FnMut(&Workers) -> ControlFlow<T>,
) -> T {
    let worked = Cell::new(Duration::ZERO);
    let work_and_time = || {
        let start = Instant::now();
        let has_worked = work_on_one();
        worked.update(|worked| worked + start.elapsed());
        has_worked
    };
    while worked.get() < settings.solo {
        if let ControlFlow::Break(result) = round(&Workers::none(&work_and_time)) {
            return result;
        }
    }
    with_workers(settings, work_on_one, |workers| {
        loop {
            if let ControlFlow::Break(result) = round(workers) {
                return result;
            }
        }
    })
}

/// Calls `run` on the calling thread, with the means to start workers that call `work_on_one`.
///
/// A worker is a rayon job that ends as soon as it finds nothing to do. So it never sleeps on a
/// pool's thread, and the calling thread starts it again when there is a new task.
pub(crate) fn with_workers<T>(
    settings: &Settings,
    work_on_one: &(dyn Fn() -> bool + Sync),
    run: impl FnOnce(&Workers) -> T,
) -> T {
    let Some((pool, most_workers)) = settings.choose_pool() else {
        return run(&Workers::none(work_on_one));
    };
    let running = AtomicUsize::new(0);
    let has_run_ended = AtomicBool::new(false);
    let worker = || {
        let mut has_worked = true;
        while has_worked && !has_run_ended.load(Relaxed) {
            has_worked = work_on_one();
        }
        running.fetch_sub(1, Relaxed);
    };
    // The two kinds of scope below differ only in the `spawn` that they pass to this.
    let run_in_scope = |spawn: &dyn Fn()| {
        let spawn_worker = || {
            // Only this thread raises the count, so it cannot pass the limit between these lines.
            if running.load(Relaxed) < most_workers {
                running.fetch_add(1, Relaxed);
                spawn();
            }
        };
        let threads = 1 + most_workers;
        let result = run(&Workers { threads, spawn_worker: &spawn_worker, work_on_one });
        has_run_ended.store(true, Relaxed);
        result
    };
    let is_called_from_other_pool = settings.owns_pool() && rayon::current_thread_index().is_some();
    if is_called_from_other_pool {
        scope_on_new_thread(pool, &worker, run_in_scope)
    } else {
        pool.in_place_scope(|scope| run_in_scope(&|| scope.spawn(|_| worker())))
    }
}

/// Calls `run` with a function that spawns `worker` in `pool`, and then waits until those have ended.
///
/// A rayon thread that waits for a scope runs other jobs of its own pool meanwhile. One of those
/// could wait for a lock that our caller holds, further up the same stack. So an ordinary thread
/// holds the scope, and the calling thread only joins that.
fn scope_on_new_thread<T>(
    pool: &ThreadPool,
    worker: &(dyn Fn() + Sync),
    run: impl FnOnce(&dyn Fn()) -> T,
) -> T {
    thread::scope(|threads| {
        let (requests, received) = mpsc::channel();
        let holder = thread::Builder::new().spawn_scoped(threads, || {
            pool.in_place_scope(|scope| {
                for () in received {
                    scope.spawn(|_| worker());
                }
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
