//! The chunks in flight. One bounded structure gives both order and back-pressure.

use std::collections::VecDeque;
use std::io;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use super::{Chunk, Output, Vectors};

/// Enough for a thread to work on while another is held up for a moment.
const TASKS_PER_THREAD: usize = 4;

/// The thread that called the run. It alone reads a stream and writes.
pub(super) const LEADER: usize = 0;

/// A chunk on its way from the source to the sink, with the buffers that it travels in.
pub(super) struct Task {
    /// Its place in the order of chunks.
    pub index: u64,
    /// Where it starts in the text.
    pub offset: u64,
    /// Its length: as asked for, until it has been read.
    pub len: usize,
    pub end: Option<End>,
    pub chunk: Chunk,
    pub output: Output,
    /// The thread in whose cache the buffers are.
    owner: usize,
}

impl Task {
    /// Marks the chunk as the last, with `len` bytes of input in it.
    pub fn end_input(&mut self, len: usize) {
        self.len = len;
        self.chunk.end_input(len);
        self.end = Some(End::Input);
    }

    pub fn fail(&mut self, error: io::Error) {
        self.len = 0;
        self.chunk.resize(0);
        self.end = Some(End::Failed(error));
    }
}

/// Why no chunk follows.
pub(super) enum End {
    Input,
    Shard,
    Failed(io::Error),
}

pub(super) struct Board {
    state: Mutex<State>,
    work_posted: Condvar,
    next_done: Condvar,
}

pub(super) struct State {
    vectors: Vectors,
    /// Where the next chunk starts.
    pub offset: u64,
    /// The index of the next chunk to write.
    written: u64,
    /// A slot for each chunk in flight, in order. It is filled when the chunk has been converted.
    in_flight: VecDeque<Option<Box<Task>>>,
    pub threads: usize,
    /// Chunks read from a stream that no thread has taken yet.
    pub queued: VecDeque<Box<Task>>,
    #[expect(clippy::vec_box, reason = "tasks move between the queues as one pointer")]
    spare: Vec<Box<Task>>,
    idle_helpers: usize,
    leader_is_idle: bool,
    is_closed: bool,
}

impl State {
    pub fn is_drained(&self) -> bool {
        self.in_flight.is_empty()
    }

    /// Buffers for the next chunk, unless too many are in flight. The caller moves `offset` on.
    pub fn open_task(&mut self, thread: usize) -> Option<Box<Task>> {
        let limit = self.threads * TASKS_PER_THREAD;
        if self.in_flight.len() == limit {
            return None;
        }
        let own = self.spare.iter().rposition(|task| task.owner == thread);
        let may_allocate = self.in_flight.len() + self.spare.len() < limit;
        let mut task = match own.or((!may_allocate).then_some(0)) {
            Some(at) => self.spare.remove(at),
            None => {
                let (chunk, output) = (Chunk::new(self.vectors), Output::default());
                Box::new(Task { index: 0, offset: 0, len: 0, end: None, chunk, output, owner: 0 })
            }
        };
        task.index = self.written + self.in_flight.len() as u64;
        task.offset = self.offset;
        task.owner = thread;
        self.in_flight.push_back(None);
        Some(task)
    }

    /// The next chunk in order, if it has been converted. [`Board::recycle`] must follow.
    pub fn take_done(&mut self) -> Option<Box<Task>> {
        self.in_flight.front_mut()?.take()
    }
}

impl Board {
    pub fn new(offset: u64, vectors: Vectors) -> Self {
        let state = State {
            vectors,
            offset,
            written: 0,
            in_flight: VecDeque::new(),
            threads: 1,
            queued: VecDeque::new(),
            spare: Vec::new(),
            idle_helpers: 0,
            leader_is_idle: false,
            is_closed: false,
        };
        Self { state: Mutex::new(state), work_posted: Condvar::new(), next_done: Condvar::new() }
    }

    /// Makes room for the helpers' chunks.
    pub fn admit(&self, helpers: usize) {
        self.lock().threads += helpers;
    }

    /// Sleeps until `pick` finds something for `thread` to do. `None` if the run is over.
    pub fn wait_for<T>(
        &self,
        thread: usize,
        mut pick: impl FnMut(&mut State) -> Option<T>,
    ) -> Option<T> {
        let mut state = self.lock();
        while !state.is_closed {
            if let Some(picked) = pick(&mut state) {
                return Some(picked);
            }
            if thread == LEADER {
                state.leader_is_idle = true;
                state = self.next_done.wait(state).ok()?;
                state.leader_is_idle = false;
            } else {
                state.idle_helpers += 1;
                state = self.work_posted.wait(state).ok()?;
                state.idle_helpers -= 1;
            }
        }
        None
    }

    /// Offers a chunk that was read from a stream.
    pub fn post(&self, task: Box<Task>) {
        let mut state = self.lock();
        state.offset += task.len as u64;
        state.queued.push_back(task);
        self.wake_helper(state);
    }

    /// Files a converted chunk.
    pub fn complete(&self, task: Box<Task>) {
        let mut state = self.lock();
        let slot = (task.index - state.written) as usize;
        state.in_flight[slot] = Some(task);
        if slot == 0 && state.leader_is_idle {
            drop(state);
            self.next_done.notify_one();
        }
    }

    /// Takes back the buffers of a chunk that has been written.
    pub fn recycle(&self, task: Box<Task>) {
        let mut state = self.lock();
        state.in_flight.pop_front();
        state.written += 1;
        state.spare.push(task);
        self.wake_helper(state);
    }

    /// Ends the run for every thread.
    pub fn close(&self) {
        self.lock().is_closed = true;
        self.work_posted.notify_all();
        self.next_done.notify_all();
    }

    fn wake_helper(&self, state: MutexGuard<State>) {
        // Notifying is a system call even when nobody waits.
        if state.idle_helpers > 0 {
            drop(state);
            self.work_posted.notify_one();
        }
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
