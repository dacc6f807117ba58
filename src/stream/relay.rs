//! Hands a value from each chunk to the next, across threads.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Condvar, Mutex};
use std::time::{Duration, Instant};

/// A turn usually comes within the time that one read takes, which is less than it costs to put a
/// thread to sleep and wake it. A longer wait is spent asleep.
const SPIN: Duration = Duration::from_micros(20);

const ABANDONED: u64 = u64::MAX;

/// A value that chunks take turns at, in input order.
pub(super) struct Relay<T> {
    /// The index of the chunk whose turn it is. It changes only under the lock.
    turn: AtomicU64,
    shared: Mutex<Shared<T>>,
    turn_passed: Condvar,
}

struct Shared<T> {
    baton: T,
    sleepers: usize,
}

impl<T> Relay<T> {
    pub fn new(baton: T) -> Self {
        let shared = Mutex::new(Shared { baton, sleepers: 0 });
        Self { turn: AtomicU64::new(0), shared, turn_passed: Condvar::new() }
    }

    /// Calls `step` once all chunks before `index` have had their turn. `None` if the run is over.
    pub fn take_turn<R>(&self, index: u64, step: impl FnOnce(&mut T) -> R) -> Option<R> {
        let is_early = || self.turn.load(Ordering::Relaxed) < index;
        if is_early() {
            let since = Instant::now();
            while is_early() && since.elapsed() < SPIN {
                std::hint::spin_loop();
            }
        }
        let mut shared = self.shared.lock().ok()?;
        shared.sleepers += 1;
        shared = self.turn_passed.wait_while(shared, |_| is_early()).ok()?;
        shared.sleepers -= 1;
        if self.turn.load(Ordering::Relaxed) == ABANDONED {
            return None;
        }
        let result = step(&mut shared.baton);
        self.turn.store(index + 1, Ordering::Relaxed);
        if shared.sleepers > 0 {
            self.turn_passed.notify_all();
        }
        Some(result)
    }

    /// Releases everyone who waits for a turn, now or later.
    pub fn abandon(&self) {
        let _lock = self.shared.lock();
        self.turn.store(ABANDONED, Ordering::Relaxed);
        self.turn_passed.notify_all();
    }
}
