//! The tasks in flight, and the whole protocol between the threads of a run.
//!
//! A task is a chunk to convert, a piece to generate or a frame to compress, with its buffers. It can also be
//! a whole input, which one thread answers in a window of its own.
//!
//! 1. Only the calling thread pushes tasks and pops them, in order. It keeps their number bounded, so
//!    a slow writer slows the run and takes no more memory.
//! 2. Any thread may claim a task, but always the oldest that is unclaimed. It then does nothing
//!    else until that task is finished: no rayon call, and no wait for the caller's input or output.
//! 3. A claimed task takes one turn at the baton, after all older tasks have had theirs. The baton is
//!    the small state that passes from task to task, such as the line number.
//! 4. The calling thread sleeps only when no task is unclaimed, and then until the oldest is
//!    finished. It waits for input only when the window is empty.
//! 5. A claim that is dropped unfinished, as by a panic, closes the window and wakes everyone.
//!
//! It cannot deadlock, because every wait is for a claimed task. By rule 2 each of those has a
//! running thread, and by rule 3 the oldest that is unfinished waits for nothing. No task waits for
//! a worker that rayon has only queued, so it does not matter how busy or how small the pool is.
//!
//! Only at its very end does a run wait for queued workers, because they borrow from it. In the run's
//! own pool nothing holds those up, and `threads.rs` keeps other work off the waiting thread. For
//! a pool that the caller gives, `Runner::pool` states the condition.

use std::collections::VecDeque;
use std::sync::PoisonError;

use super::sync::{AtomicU64, Condvar, Mutex, MutexGuard, Ordering, spin_briefly_until};

/// The ways in which the calling thread can get tasks done.
pub(crate) struct Workers<'a> {
    /// How many threads the run has, the calling one included.
    pub threads: usize,
    /// Starts a worker, which works on tasks until none is unclaimed, unless all are running.
    pub(super) spawn_worker: &'a dyn Fn(),
    /// Works on a task on this thread, and returns whether there was one.
    pub(super) work_on_one: &'a dyn Fn() -> bool,
}

impl<'a> Workers<'a> {
    /// The calling thread alone.
    pub fn none(work_on_one: &'a dyn Fn() -> bool) -> Self {
        Self { threads: 1, spawn_worker: &|| (), work_on_one }
    }
}

/// The bound of rule 1. Each thread has a second task to work on while another thread is held up for
/// a moment, and more measure no faster. A lone thread keeps just one set of buffers in its cache.
pub(super) fn most_in_flight(threads: usize) -> usize {
    if threads == 1 { 1 } else { 2 * threads }
}

/// A thread has panicked, so the window hands out no more turns or tasks. The pool raises that panic again
/// on the calling thread.
#[derive(Debug)]
pub(crate) struct Closed;

/// What the source of the tasks has for a window that has room.
pub(super) enum Offer<Task> {
    Task(Task),
    /// There may be another once a task in flight has come out.
    NotYet,
    End,
}

/// Tasks go in, any thread works on them, and they come out in the same order.
pub(super) struct Window<Task, Baton> {
    queue: Mutex<Queue<Task>>,
    changed: Condvar,
    /// The index of the task whose turn it is.
    turn: AtomicU64,
    baton: Mutex<Baton>,
}

struct Queue<Task> {
    /// How many tasks have been popped, which is the index of the first that is `claimed`.
    popped: u64,
    /// A claimed task is `None` here until it is finished.
    claimed: VecDeque<Option<Task>>,
    unclaimed: VecDeque<Task>,
    /// Tasks that have been used, and are kept for their buffers.
    spares: Vec<Task>,
    sleepers: usize,
    is_closed: bool,
}

/// How full a window is.
#[derive(Clone, Copy)]
pub(super) struct Load {
    pub in_flight: usize,
    pub unclaimed: usize,
}

impl<Task, Baton> Window<Task, Baton> {
    pub fn new(baton: Baton) -> Self {
        let queue = Mutex::new(Queue {
            popped: 0,
            claimed: VecDeque::new(),
            unclaimed: VecDeque::new(),
            spares: Vec::new(),
            sleepers: 0,
            is_closed: false,
        });
        Self { queue, changed: Condvar::new(), turn: AtomicU64::new(0), baton: Mutex::new(baton) }
    }

    /// The loop of the calling thread. It keeps the window full with what `new_task` gives, and helps
    /// with the work, until it can return the oldest task.
    ///
    /// `None` means that the tasks have ended, and the last has come out.
    pub fn next(
        &self,
        workers: &Workers,
        mut new_task: impl FnMut(Load) -> Offer<Task>,
    ) -> Result<Option<Task>, Closed> {
        loop {
            let load = self.load();
            let has_room = load.in_flight < most_in_flight(workers.threads);
            match if has_room { new_task(load) } else { Offer::NotYet } {
                Offer::Task(task) => {
                    self.push(task);
                    (workers.spawn_worker)();
                }
                Offer::End if load.in_flight == 0 => return Ok(None),
                _ if let Some(task) = self.pop() => return Ok(Some(task)),
                _ if (workers.work_on_one)() => {}
                _ => self.sleep_until(|queue| matches!(queue.claimed.front(), Some(Some(_))))?,
            }
        }
    }

    /// Calls `work` on the oldest unclaimed task, and returns whether there was one. What `work` returns
    /// comes out in the task's place. If it fails, as it does when it gets no turn, nothing ever does.
    pub fn work_on_one(
        &self,
        work: impl FnOnce(Task, &Claim<Task, Baton>) -> Result<Task, Closed>,
    ) -> bool {
        let mut queue = self.lock();
        let Some(task) = queue.unclaimed.pop_front() else { return false };
        let index = queue.popped + queue.claimed.len() as u64;
        queue.claimed.push_back(None);
        drop(queue);

        let mut claim = Claim { window: self, index, finished: None };
        claim.finished = work(task, &claim).ok();
        true
    }

    pub fn load(&self) -> Load {
        let queue = self.lock();
        Load {
            in_flight: queue.claimed.len() + queue.unclaimed.len(),
            unclaimed: queue.unclaimed.len(),
        }
    }

    pub fn push(&self, task: Task) {
        self.lock().unclaimed.push_back(task);
    }

    /// Keeps a used task for its buffers.
    pub fn recycle(&self, task: Task) {
        self.lock().spares.push(task);
    }

    /// The last recycled task that `is_preferred`, or else any once two lie idle, which bounds memory.
    pub fn spare(&self, is_preferred: impl Fn(&Task) -> bool) -> Option<Task> {
        let spares = &mut self.lock().spares;
        let index = spares.iter().rposition(is_preferred).or((spares.len() >= 2).then_some(0))?;
        Some(spares.remove(index))
    }

    /// The oldest task, if it is finished.
    pub fn pop(&self) -> Option<Task> {
        let mut queue = self.lock();
        let task = queue.claimed.pop_front_if(|task| task.is_some())?;
        queue.popped += 1;
        task
    }

    fn sleep_until(&self, is_over: impl Fn(&Queue<Task>) -> bool) -> Result<(), Closed> {
        let mut queue = self.lock();
        queue.sleepers += 1;
        while !queue.is_closed && !is_over(&queue) {
            queue = self.changed.wait(queue).unwrap_or_else(PoisonError::into_inner);
        }
        queue.sleepers -= 1;
        if queue.is_closed { Err(Closed) } else { Ok(()) }
    }

    /// Makes a change that a sleeping thread may be waiting for.
    fn announce(&self, change: impl FnOnce(&mut Queue<Task>)) {
        let mut queue = self.lock();
        change(&mut queue);
        // Notifying is a system call even when nobody waits.
        if queue.sleepers > 0 {
            drop(queue);
            self.changed.notify_all();
        }
    }

    fn lock(&self) -> MutexGuard<'_, Queue<Task>> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// One thread's hold on a task. Dropping it hands the task back.
pub(crate) struct Claim<'a, Task, Baton> {
    window: &'a Window<Task, Baton>,
    index: u64,
    finished: Option<Task>,
}

impl<Task, Baton> Claim<'_, Task, Baton> {
    /// Calls `step` once all older tasks have had their turn, which is why it should be quick.
    pub fn take_turn<R>(&self, step: impl FnOnce(&mut Baton) -> R) -> Result<R, Closed> {
        let Self { window, index, .. } = *self;
        let has_come = || window.turn.load(Ordering::Relaxed) == index;
        spin_briefly_until(has_come);
        window.sleep_until(|_| has_come())?;
        let result = step(&mut *window.baton.lock().or(Err(Closed))?);
        window.announce(|_| window.turn.store(index + 1, Ordering::Relaxed));
        Ok(result)
    }
}

impl<Task, Baton> Drop for Claim<'_, Task, Baton> {
    fn drop(&mut self) {
        self.window.announce(|queue| match self.finished.take() {
            None => queue.is_closed = true,
            task => queue.claimed[(self.index - queue.popped) as usize] = task,
        });
    }
}
