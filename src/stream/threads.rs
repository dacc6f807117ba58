//! A run's settings and threads: how rayon's workers share the calling thread's tasks.
//!
//! [`map_in_order`] puts them to work that has no input.

use std::cell::Cell;
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex, OnceLock, mpsc};
use std::time::{Duration, Instant};
use std::{iter, thread};

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::window::{Claim, Closed, Offer, Window};
use super::{Chunk, Workers, memory};
use crate::simd::Vectors;

/// More threads than this would only wait for the one that writes.
const MAX_THREADS: usize = 256;

/// How a run is carried out. None of it changes the answers. A clone shares the same threads and buffers.
#[derive(Clone, Debug)]
pub(crate) struct Settings {
    /// The most threads to use, the calling one included.
    threads: Option<NonZeroUsize>,
    /// A panic in a task leaves its pool sound.
    pool: Arc<AssertUnwindSafe<Pool>>,
    /// Whether the pool is the caller's, which may have other work too.
    is_pool_given: bool,
    pub vectors: Vectors,
    /// The least time that the calling thread works alone, so that a small input never pays for workers.
    /// With zero they start at once, however small the input.
    pub solo: Duration,
    /// What earlier runs have read. Many small inputs in a row are then treated as one large one.
    pub earlier_bytes: u64,
    /// What earlier runs have left, each as a chunk and the buffer of its output.
    pub(super) spare_buffers: Arc<Mutex<Vec<Buffers>>>,
    /// The length of every chunk, for tests.
    pub chunk_len: Option<usize>,
}

type Buffers = (Chunk, Vec<u8>);

/// Unless the caller gives a pool, one is started when a run first needs it, and is kept for later
/// runs. It is `None` if there is to be no other thread, or the system allows none.
type Pool = OnceLock<Option<Arc<ThreadPool>>>;

impl Default for Settings {
    fn default() -> Self {
        Self {
            threads: None,
            pool: Arc::default(),
            is_pool_given: false,
            vectors: Vectors::best(),
            solo: Duration::from_millis(1),
            earlier_bytes: 0,
            spare_buffers: Arc::default(),
            chunk_len: None,
        }
    }
}

impl Settings {
    pub fn set_threads(&mut self, threads: NonZeroUsize) {
        if self.threads.replace(threads) != Some(threads) && !self.is_pool_given {
            self.pool = Arc::default();
        }
    }

    pub fn set_pool(&mut self, pool: Arc<ThreadPool>) {
        self.pool = Arc::new(AssertUnwindSafe(OnceLock::from(Some(pool))));
        self.is_pool_given = true;
    }

    /// The pool, and how many of its threads may work for the calling thread.
    pub fn choose_pool(&self) -> Option<(&ThreadPool, usize)> {
        let pool = self.pool.get_or_init(|| self.start_largest_pool().map(Arc::new)).as_ref()?;
        let is_inside = pool.current_thread_index().is_some();
        let others = pool.current_num_threads() - usize::from(is_inside);
        let threads = self.threads.map_or(MAX_THREADS, NonZeroUsize::get);
        Some((pool, others.min(threads.min(MAX_THREADS) - 1)))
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

/// How a run stands after a round of [`schedule`].
#[derive(PartialEq)]
pub(super) enum Round {
    /// Less than a chunk of input has come.
    TooSmallToShare,
    WorthSharing,
    Done,
}

/// Repeats `round`, which consumes one finished task, on the calling thread until it fails or is done.
///
/// That thread starts alone, so that a small input costs no threads. Once the input is worth sharing, and
/// the thread has spent `solo` in `work_on_one`, workers join in and call that too. The time alone
/// would not do, since on a busy machine even the smallest task can take that long.
pub(super) fn schedule<E>(
    settings: &Settings,
    solo: Duration,
    work_on_one: &(dyn Fn() -> bool + Sync),
    mut round: impl FnMut(&Workers) -> Result<Round, E>,
) -> Result<(), E> {
    let worked = Cell::new(Duration::ZERO);
    let work_and_time = || {
        let start = Instant::now();
        let has_worked = work_on_one();
        worked.update(|worked| worked + start.elapsed());
        has_worked
    };
    let mut is_alone = !solo.is_zero();
    while is_alone {
        match round(&Workers::none(&work_and_time))? {
            Round::TooSmallToShare => {}
            Round::WorthSharing => is_alone = worked.get() < solo,
            Round::Done => return Ok(()),
        }
    }
    with_workers(settings, work_on_one, |workers| {
        while round(workers)? != Round::Done {}
        Ok(())
    })
}

/// Calls `run` on the calling thread, with the means to start workers that call `work_on_one`.
///
/// A worker is a rayon job that ends when no task is unclaimed, so it never idles on a pool's thread.
/// For a new task the calling thread spawns another, or does that task itself.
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
    let is_called_from_rayon = rayon::current_thread_index().is_some();
    if is_called_from_rayon && !settings.is_pool_given {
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

/// A task's one chance to use the state that is handed from each task to the next.
pub(crate) struct Turn<'a, Task, Product, State>(&'a Claim<'a, (Option<Task>, Product), State>);

impl<Task, Product, State> Turn<'_, Task, Product, State> {
    /// Returns the state as the earlier tasks left it, and leaves `next` of it for the later ones.
    /// It waits for the earlier tasks and holds up the later ones, so `next` should be quick.
    pub fn replace(self, next: impl FnOnce(&State) -> State) -> Result<State, Closed> {
        self.0.take_turn(|state| std::mem::replace(state, next(state)))
    }
}

/// Calls `work` for each task on any thread, and `consume` for each product on the calling thread,
/// in the order of the tasks, until they run out or it breaks. This is the engine for work that has no
/// input to read.
///
/// Only a few tasks for each thread are taken ahead, so `tasks` may be endless. Products are reused:
/// `work` gets either a default one or one as `consume` left it.
///
/// Either every task takes its [`Turn`] at `state`, or none does. `work` must pass on the error of a turn, so
/// that its unfinished product is not consumed.
pub(crate) fn map_in_order<Task: Send, Product: Default + Send, State: Send, Stop>(
    settings: &Settings,
    tasks: impl Iterator<Item = Task>,
    state: State,
    work: impl Fn(Task, &mut Product, Turn<Task, Product, State>) -> Result<(), Closed> + Sync,
    mut consume: impl FnMut(&mut Product) -> ControlFlow<Stop>,
) -> ControlFlow<Stop> {
    let window = Window::<(Option<Task>, Product), State>::new(state);
    let work_on_one = || {
        window.work_on_one(|(task, new), claim| {
            // A task takes a spare product when the work on it starts, and not when it is pushed. So
            // fewer products circulate, and this one is more often in the core's cache.
            let mut product = window.spare(|_| true).map_or(new, |(_, spare)| spare);
            work(task.expect("a task is claimed once"), &mut product, Turn(claim))?;
            Ok((None, product))
        })
    };
    let mut tasks = tasks.fuse();
    let mut new_task =
        |_| tasks.next().map_or(Offer::End, |task| Offer::Task((Some(task), Product::default())));
    let result = schedule(settings, settings.solo, &work_on_one, |workers| {
        let Ok(Some((_, mut product))) = window.next(workers, &mut new_task) else {
            return Ok(Round::Done);
        };
        let outcome = consume(&mut product);
        window.recycle((None, product));
        // There is no input that could be too small to share out.
        outcome.break_value().map_or(Ok(Round::WorthSharing), Err)
    });
    result.map_or_else(ControlFlow::Break, ControlFlow::Continue)
}
