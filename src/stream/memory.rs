//! Keeps a run within a limit on address space, such as `ulimit -v` sets.
//!
//! An allocation that fails aborts the process. So under a limit, a large one is first tried in a
//! way that can fail, with some more for the small ones that will follow.

use std::io;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::platform;

/// Enough for the buffers of a chunk, and for all the small allocations until the next check.
const HEADROOM: usize = 4 << 20;

/// What glibc's allocator reserves for each thread that uses it, with a stack and buffers.
const PER_WORKER: u64 = 80 << 20;

/// What a run can need besides its workers, with room to spare. Most is for the calculator.
const KEPT_FREE: u64 = 400 << 20;

/// Whether the process may have a limit. Remembering that it has none spares each check two system calls.
static MAY_HAVE_LIMIT: AtomicBool = AtomicBool::new(true);

/// Looks for a limit, which may have changed since the last run, and then checks the headroom.
pub(super) fn check_at_start() -> io::Result<()> {
    MAY_HAVE_LIMIT.store(platform::address_space().is_some(), Relaxed);
    check_headroom()
}

pub(super) fn check_headroom() -> io::Result<()> {
    check_room_for(0)
}

/// Fails if a limit on address space leaves no room for `bytes` and the headroom.
pub(crate) fn check_room_for(bytes: usize) -> io::Result<()> {
    if !MAY_HAVE_LIMIT.load(Relaxed) || platform::address_space().is_none() {
        return Ok(());
    }
    // Probes take turns, or one could fail for the room that another holds.
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock();
    let mut probe = Vec::<u8>::new();
    let result = probe.try_reserve_exact(bytes + HEADROOM);
    std::hint::black_box(&probe);
    // Once glibc has freed so large a block, it keeps later ones mapped after they are freed too, and the
    // stack cannot grow into that room. Shrinking the block first avoids that.
    probe.shrink_to(1);
    Ok(result?)
}

/// Like [`Vec::reserve`], but returns an error where that would abort.
pub(super) fn try_reserve(buffer: &mut Vec<u8>, more: usize) -> io::Result<()> {
    let capacity = buffer.capacity();
    buffer.try_reserve(more)?;
    if buffer.capacity() > capacity { check_headroom() } else { Ok(()) }
}

/// Like [`Vec::resize`] with zeros, but returns an error where that would abort.
#[cfg(feature = "archive")]
pub(super) fn try_resize(buffer: &mut Vec<u8>, len: usize) -> io::Result<()> {
    try_reserve(buffer, len.saturating_sub(buffer.len())).map(|()| buffer.resize(len, 0))
}

/// How many threads fit beside the calling one.
pub(super) fn most_workers() -> usize {
    let workers = |limit: u64| (limit.saturating_sub(KEPT_FREE) / PER_WORKER).try_into().ok();
    platform::address_space().and_then(workers).unwrap_or(usize::MAX)
}
