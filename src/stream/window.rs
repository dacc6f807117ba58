//! The chunks in flight, and the whole protocol between the threads of a run.
//!
//! 1. Only the calling thread pushes chunks and pops them, in input order. It keeps their number
//!    bounded, so a slow writer slows the run and takes no more memory.
//! 2. Any thread may claim a chunk, but always the oldest that is unclaimed. It then does nothing
//!    else until that chunk is finished: no rayon call, no stream, no callback.
//! 3. A claimed chunk takes one turn at the baton, after all older chunks have had theirs. The
//!    baton is the small state that passes from chunk to chunk, such as the line number.
//! 4. The calling thread sleeps only when no chunk is unclaimed, and then until the oldest is
//!    finished. It waits for input only when the window is empty.
//! 5. A claim that is dropped unfinished, as by a panic, closes the window and wakes everyone.
//!
//! It cannot deadlock, because every wait is for a claimed chunk. By rule 2 each of those has a
//! running thread, and by rule 3 the oldest that is unfinished waits for nothing. No chunk waits
//! for a task that is only queued, so it does not matter how busy or how small the pool is.
//!
//! Only at its very end does a run wait for queued tasks, because they borrow from it. In the run's
//! own pool nothing holds those up, and `schedule.rs` keeps other work off the waiting thread. For
//! a pool that the caller gives, `Runner::pool` states the condition.

use std::collections::VecDeque;
use std::sync::PoisonError;

use super::sync::{AtomicU64, Condvar, Mutex, MutexGuard, Ordering, spin_briefly_until};

/// The bound of rule 1. A thread has a second chunk to work on while another thread is held up for
/// a moment. More measure no faster.
pub(super) const CHUNKS_PER_THREAD: usize = 2;

/// Chunks go in as `Todo` and come out as `Done`. The `Baton` is what each hands to the next.
pub(super) struct Window<Todo, Done, Baton> {
    state: Mutex<Queue<Todo, Done>>,
    changed: Condvar,
    /// The index of the chunk whose turn it is.
    turn: AtomicU64,
    baton: Mutex<Baton>,
}

struct Queue<Todo, Done> {
    /// How many chunks have been popped, which is the index of the first that is `claimed`.
    popped: u64,
    /// Each is `None` until it is finished.
    claimed: VecDeque<Option<Done>>,
    unclaimed: VecDeque<Todo>,
    sleepers: usize,
    is_closed: bool,
}

impl<Todo, Done, Baton> Window<Todo, Done, Baton> {
    pub fn new(baton: Baton) -> Self {
        Self {
            state: Mutex::new(Queue {
                popped: 0,
                claimed: VecDeque::new(),
                unclaimed: VecDeque::new(),
                sleepers: 0,
                is_closed: false,
            }),
            changed: Condvar::new(),
            turn: AtomicU64::new(0),
            baton: Mutex::new(baton),
        }
    }

    /// How many chunks are in flight, and how many of those are unclaimed.
    pub fn load(&self) -> (usize, usize) {
        let state = self.lock();
        (state.claimed.len() + state.unclaimed.len(), state.unclaimed.len())
    }

    pub fn push(&self, chunk: Todo) {
        self.lock().unclaimed.push_back(chunk);
    }

    pub fn claim(&self) -> Option<(Claim<'_, Todo, Done, Baton>, Todo)> {
        let mut state = self.lock();
        let chunk = state.unclaimed.pop_front()?;
        let index = state.popped + state.claimed.len() as u64;
        state.claimed.push_back(None);
        Some((Claim { window: self, index, done: None }, chunk))
    }

    /// The oldest chunk, if it is finished.
    pub fn pop(&self) -> Option<Done> {
        let mut state = self.lock();
        let done = state.claimed.pop_front_if(|done| done.is_some())?;
        state.popped += 1;
        done
    }

    /// Sleeps until [`pop`](Self::pop) has a chunk. `None` if the window is closed.
    pub fn wait_for_oldest(&self) -> Option<()> {
        self.sleep_until(|state| matches!(state.claimed.front(), Some(Some(_))))
    }

    fn sleep_until(&self, is_over: impl Fn(&Queue<Todo, Done>) -> bool) -> Option<()> {
        let mut state = self.lock();
        state.sleepers += 1;
        while !state.is_closed && !is_over(&state) {
            state = self.changed.wait(state).unwrap_or_else(PoisonError::into_inner);
        }
        state.sleepers -= 1;
        (!state.is_closed).then_some(())
    }

    /// Makes a change that a sleeping thread may be waiting for.
    fn announce(&self, change: impl FnOnce(&mut Queue<Todo, Done>)) {
        let mut state = self.lock();
        change(&mut state);
        // Notifying is a system call even when nobody waits.
        if state.sleepers > 0 {
            drop(state);
            self.changed.notify_all();
        }
    }

    fn lock(&self) -> MutexGuard<'_, Queue<Todo, Done>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// One thread's hold on a chunk.
pub(super) struct Claim<'a, Todo, Done, Baton> {
    window: &'a Window<Todo, Done, Baton>,
    index: u64,
    done: Option<Done>,
}

impl<Todo, Done, Baton> Claim<'_, Todo, Done, Baton> {
    /// Calls `step` once all older chunks have had their turn. `None` if the window is closed.
    pub fn take_turn<R>(&self, step: impl FnOnce(&mut Baton) -> R) -> Option<R> {
        let Self { window, index, .. } = *self;
        let has_come = || window.turn.load(Ordering::Relaxed) == index;
        spin_briefly_until(has_come);
        window.sleep_until(|_| has_come())?;
        let result = step(&mut *window.baton.lock().ok()?);
        window.announce(|_| window.turn.store(index + 1, Ordering::Relaxed));
        Some(result)
    }

    pub fn finish(mut self, done: Done) {
        self.done = Some(done);
    }
}

impl<Todo, Done, Baton> Drop for Claim<'_, Todo, Done, Baton> {
    fn drop(&mut self) {
        self.window.announce(|state| match self.done.take() {
            None => state.is_closed = true,
            done => state.claimed[(self.index - state.popped) as usize] = done,
        });
    }
}
