//! The engine's protocol under a model checker, which tries many interleavings of its threads.

use std::cell::RefCell;

use shuttle::sync::Arc;
use shuttle::thread;

use self::window::{Closed, Load, Offer, Workers, most_in_flight};

#[path = "../src/stream/window.rs"]
#[allow(dead_code, reason = "only the engine uses every part")]
mod window;

/// In the place of `stream::sync`.
mod sync {
    pub use shuttle::sync::atomic::{AtomicU64, Ordering};
    pub use shuttle::sync::{Condvar, Mutex, MutexGuard};

    pub fn spin_briefly_until(is_over: impl Fn() -> bool) {
        is_over();
    }
}

/// A task is its index. It comes out with the number of turns that were taken before its own.
type Window = window::Window<(u64, Option<u64>), u64>;

const TASKS: u64 = 5;

/// Where a task's thread gives up. Unwinding from a panic drops the claim just so.
#[derive(Clone, Copy, PartialEq)]
enum Failure {
    Never,
    BeforeTurn(u64),
    AfterTurn(u64),
}

fn work_on_one(window: &Window, failure: Failure) -> bool {
    window.work_on_one(|(index, _), claim| {
        if failure == Failure::BeforeTurn(index) {
            return Err(Closed);
        }
        let turns_before = claim.take_turn(|turns| std::mem::replace(turns, *turns + 1))?;
        if failure == Failure::AfterTurn(index) {
            Err(Closed)
        } else {
            Ok((index, Some(turns_before)))
        }
    })
}

/// The calling thread. Returns how many tasks came out.
fn run(most_workers: usize, failure: Failure) -> u64 {
    let (window, threads) = (Arc::new(Window::new(0)), RefCell::new(Vec::new()));
    let spawn_worker = || {
        if threads.borrow().len() < most_workers {
            let window = window.clone();
            let thread = thread::spawn(move || while work_on_one(&window, failure) {});
            threads.borrow_mut().push(thread);
        }
    };
    let work_on_one = || work_on_one(&window, failure);
    // With the bound for two threads, the window fills before the tasks run out.
    let workers = Workers { threads: 2, spawn_worker: &spawn_worker, work_on_one: &work_on_one };
    let (mut indexes, mut popped) = (0..TASKS, 0);
    let mut new_task = |load: Load| {
        assert!(load.in_flight < most_in_flight(2));
        indexes.next().map_or(Offer::End, |index| Offer::Task((index, None)))
    };
    while let Ok(Some(task)) = window.next(&workers, &mut new_task) {
        assert_eq!(task, (popped, Some(popped)));
        popped += 1;
    }
    threads.take().into_iter().for_each(|thread| thread.join().unwrap());
    popped
}

fn explore(test: impl Fn() + Send + Sync + Clone + 'static) {
    shuttle::check_random_with_seed(test.clone(), 2016, 2000);
    let scheduler = shuttle::scheduler::PctScheduler::new_from_seed(2016, 4, 2000);
    shuttle::Runner::new(scheduler, shuttle::Config::default()).run(test);
}

#[test]
fn tasks_take_their_turns_and_come_out_in_order() {
    for workers in [1, 2, 4] {
        explore(move || assert_eq!(run(workers, Failure::Never), TASKS));
    }
}

#[test]
fn the_caller_needs_no_help() {
    shuttle::check_dfs(|| assert_eq!(run(0, Failure::Never), TASKS), None);
}

#[test]
fn a_thread_that_gives_up_releases_all_the_others() {
    for task in [0, 2, TASKS - 1] {
        for failure in [Failure::BeforeTurn(task), Failure::AfterTurn(task)] {
            explore(move || assert!(run(3, failure) <= task));
        }
    }
}
