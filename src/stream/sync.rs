//! What `window.rs` waits with. Its model-checking test puts another module in the place of this.

pub(super) use std::sync::atomic::{AtomicU64, Ordering};
pub(super) use std::sync::{Condvar, Mutex, MutexGuard};
use std::time::{Duration, Instant};

/// A turn usually comes within the time that one read takes, which is less than it costs to put a
/// thread to sleep and wake it.
const SPIN: Duration = Duration::from_micros(20);

pub(super) fn spin_briefly_until(is_over: impl Fn() -> bool) {
    let since = Instant::now();
    while !is_over() && since.elapsed() < SPIN {
        std::hint::spin_loop();
    }
}
