//! The engine's protocol under a model checker, which tries many interleavings of its threads.

use shuttle::sync::Arc;
use shuttle::thread;

#[path = "../src/stream/window.rs"]
#[allow(dead_code, reason = "the tests choose their own bounds")]
mod window;

/// In the place of `src/stream/sync.rs`.
mod sync {
    pub use shuttle::sync::atomic::{AtomicU64, Ordering};
    pub use shuttle::sync::{Condvar, Mutex, MutexGuard};

    pub fn spin_briefly_until(is_over: impl Fn() -> bool) {
        is_over();
    }
}

/// A chunk is its index. It comes out with the number of turns that were taken before its own.
type Window = window::Window<u64, (u64, u64), u64>;

const CHUNKS: u64 = 5;
const BOUND: usize = 3;

/// Where a chunk's thread gives up. Unwinding from a panic drops the claim just so.
#[derive(Clone, Copy, PartialEq)]
enum Failure {
    Never,
    BeforeTurn(u64),
    AfterTurn(u64),
}

fn convert_one(window: &Window, failure: Failure) -> bool {
    let Some((claim, chunk)) = window.claim() else { return false };
    if failure != Failure::BeforeTurn(chunk)
        && let Some(turns) = claim.take_turn(|turns| std::mem::replace(turns, *turns + 1))
        && failure != Failure::AfterTurn(chunk)
    {
        claim.finish((chunk, turns));
    }
    true
}

/// The calling thread. Returns how many chunks came out.
fn run(workers: usize, failure: Failure) -> u64 {
    let (window, mut tasks) = (Arc::new(Window::new(0)), Vec::new());
    let (mut pushed, mut popped) = (0, 0);
    while popped < CHUNKS {
        while pushed < CHUNKS && window.load().0 < BOUND {
            window.push(pushed);
            pushed += 1;
            if tasks.len() < workers {
                let window = window.clone();
                tasks.push(thread::spawn(move || while convert_one(&window, failure) {}));
            }
        }
        if let Some(done) = window.pop() {
            assert_eq!(done, (popped, popped));
            popped += 1;
        } else if !convert_one(&window, failure) && window.wait_for_oldest().is_none() {
            break;
        }
    }
    tasks.into_iter().for_each(|task| task.join().unwrap());
    popped
}

fn explore(test: impl Fn() + Send + Sync + Clone + 'static) {
    shuttle::check_random_with_seed(test.clone(), 2016, 2000);
    let scheduler = shuttle::scheduler::PctScheduler::new_from_seed(2016, 4, 2000);
    shuttle::Runner::new(scheduler, shuttle::Config::default()).run(test);
}

#[test]
fn chunks_take_their_turns_and_come_out_in_order() {
    for workers in [1, 2, 4] {
        explore(move || assert_eq!(run(workers, Failure::Never), CHUNKS));
    }
}

#[test]
fn the_caller_needs_no_help() {
    shuttle::check_dfs(|| assert_eq!(run(0, Failure::Never), CHUNKS), None);
}

#[test]
fn a_thread_that_gives_up_releases_all_the_others() {
    for chunk in [0, 2, CHUNKS - 1] {
        for failure in [Failure::BeforeTurn(chunk), Failure::AfterTurn(chunk)] {
            explore(move || assert!(run(3, failure) <= chunk));
        }
    }
}
