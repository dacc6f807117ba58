//! The ordered parallel run.
//!
//! Every thread reads a chunk of a file, converts it and files the answers on the board, so the
//! bytes stay in one core's cache. The calling thread, the leader, does that too, and is the only
//! one to touch the reader and the writer. They therefore need not be `Send`, and no helper can be
//! stuck in a read when the run ends.

use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use super::board::{Board, End, LEADER, State, Task};
use super::relay::Relay;
use super::shard::{self, Span};
use super::source::{FileText, Stream};
use super::{Converter, Error, Sink, Source, Vectors, start_pool};

/// More threads than this would only wait for the one that writes.
const MAX_THREADS: usize = 256;

/// How a run is carried out. None of it changes the answers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Settings {
    /// The most threads to use, the leader included. `None` is one for each core.
    pub threads: Option<NonZeroUsize>,
    pub vectors: Vectors,
    /// How much work the leader does alone before it starts the helpers.
    pub solo: Duration,
    /// Replaces [`Converter::chunk_len`].
    pub chunk_len: Option<usize>,
}

impl Default for Settings {
    fn default() -> Self {
        let solo = Duration::from_millis(1);
        Self { threads: None, vectors: Vectors::best(), solo, chunk_len: None }
    }
}

impl Settings {
    /// Counting the cores takes several system calls, so a small run never asks.
    pub fn threads(self) -> usize {
        let threads = self.threads.or_else(|| std::thread::available_parallelism().ok());
        threads.map_or(1, |threads| threads.get().min(MAX_THREADS))
    }
}

/// Answers the text of `source` into `sink`.
pub(crate) fn run<C: Converter>(
    converter: &C,
    source: Source,
    sink: Sink,
    settings: Settings,
) -> Result<(), Error> {
    let lead = |file, stream, span| {
        let work = Work::new(converter, file, span, settings);
        Leader { work: &work, stream, sink, worked: Duration::ZERO, skipped_lines: None }.lead()
    };
    let (text, span) = match source {
        Source::Stream(stream) => return lead(None, Some(stream), Span::WHOLE),
        Source::File(text, shard) => (text, shard.span(text, converter).map_err(Error::Read)?),
    };
    match text.as_stream() {
        _ if span.answered.is_empty() => {}
        Some(stream) => lead(None, Some(stream), span)?,
        None => lead(Some(text), None, span)?,
    }
    text.consume().map_err(Error::Read)
}

/// What the threads of a run share.
struct Work<'a, C: Converter> {
    converter: &'a C,
    /// `None` when the leader reads a stream for everyone.
    file: Option<FileText<'a>>,
    span: Span,
    settings: Settings,
    board: Board,
    relay: Relay<Baton<C::State>>,
}

/// What each chunk hands to the next.
struct Baton<S> {
    state: S,
    line: u64,
}

impl<'a, C: Converter> Work<'a, C> {
    fn new(converter: &'a C, file: Option<FileText<'a>>, span: Span, settings: Settings) -> Self {
        let board = Board::new(span.read_from, settings.vectors);
        let relay = Relay::new(Baton { state: C::State::default(), line: 1 });
        Self { converter, file, span, settings, board, relay }
    }

    fn help(&self, thread: usize) {
        let _closer = Closer(self);
        while let Some(task) = self.board.wait_for(thread, |board| self.claim(board, thread)) {
            self.convert(task);
        }
    }

    /// Takes the next chunk of the file, or one that the leader has read.
    fn claim(&self, board: &mut State, thread: usize) -> Option<Box<Task>> {
        if self.file.is_none() {
            return board.queued.pop_front();
        }
        let task = self.open_task(board, thread)?;
        board.offset += task.len as u64;
        Some(task)
    }

    fn open_task(&self, board: &mut State, thread: usize) -> Option<Box<Task>> {
        let mut task = board.open_task(thread)?;
        let len = self.settings.chunk_len.unwrap_or_else(|| self.converter.chunk_len(task.offset));
        task.len = len.min(self.span.room(task.offset));
        task.end = (task.len == 0).then_some(End::Shard);
        Some(task)
    }

    fn convert(&self, mut task: Box<Task>) {
        if let Some(file) = self.file {
            match file.read_at(task.offset, task.chunk.resize(task.len)) {
                Ok(len) if len < task.len => task.end_input(len),
                Ok(_) => {}
                Err(error) => task.fail(error),
            }
        }
        let Task { index, offset, chunk, output, end, .. } = &mut *task;
        chunk.seal();
        let survey = self.converter.survey(chunk);
        let Some(mut state) = self.relay.take_turn(*index, |baton| {
            let state = baton.state.clone();
            chunk.first_line = baton.line;
            self.converter.advance(&mut baton.state, chunk, survey);
            baton.line += chunk.line_count() as u64;
            state
        }) else {
            return;
        };

        output.clear();
        if self.span.answered.contains(offset) {
            self.converter.convert(&mut state, chunk, output);
            if let Some(End::Input) = end {
                self.converter.finish(&state, output);
            }
        }
        self.board.complete(task);
    }
}

/// Releases the other threads when one leaves the run, even by a panic.
struct Closer<'a, 'b, C: Converter>(&'a Work<'b, C>);

impl<C: Converter> Drop for Closer<'_, '_, C> {
    fn drop(&mut self) {
        self.0.board.close();
        self.0.relay.abandon();
    }
}

struct Leader<'a, 'b, 'c, 'd, C: Converter> {
    work: &'a Work<'b, C>,
    /// `None` for a file, and once a stream has ended.
    stream: Option<Stream<'c>>,
    sink: Sink<'d>,
    /// The time that it has spent converting.
    worked: Duration,
    /// The lines before [`Span::read_from`], counted only when a fault needs them.
    skipped_lines: Option<u64>,
}

enum Duty {
    Write(Box<Task>),
    Read(Box<Task>),
    Convert(Box<Task>),
}

impl<C: Converter> Leader<'_, '_, '_, '_, C> {
    fn lead(&mut self) -> Result<(), Error> {
        let (work, settings) = (self.work, self.work.settings);
        while self.worked < settings.solo {
            if self.step()?.is_break() {
                return Ok(());
            }
        }
        let Some(pool) = start_pool(settings.threads() - 1) else { return self.finish() };
        work.board.admit(pool.current_num_threads());
        pool.in_place_scope(|scope| {
            let _closer = Closer(work);
            scope.spawn_broadcast(|_, helper| work.help(helper.index() + 1));
            self.finish()
        })
    }

    fn finish(&mut self) -> Result<(), Error> {
        while self.step()?.is_continue() {}
        Ok(())
    }

    /// Does the most pressing duty.
    fn step(&mut self) -> Result<ControlFlow<()>, Error> {
        match self.work.board.wait_for(LEADER, |board| self.next_duty(board)) {
            Some(Duty::Write(task)) => return self.write(task),
            Some(Duty::Read(task)) => self.read(task),
            Some(Duty::Convert(task)) => {
                let since = Instant::now();
                self.work.convert(task);
                self.worked += since.elapsed();
            }
            // A helper panicked, and the pool's scope passes that on.
            None => return Ok(ControlFlow::Break(())),
        }
        Ok(ControlFlow::Continue(()))
    }

    fn next_duty(&self, board: &mut State) -> Option<Duty> {
        if let Some(task) = board.take_done() {
            return Some(Duty::Write(task));
        }
        // Whoever feeds the stream may be waiting for the answers so far.
        let can_read = |stream: &Stream| board.is_drained() || !stream.may_block();
        if board.queued.len() < board.threads
            && self.stream.as_ref().is_some_and(can_read)
            && let Some(task) = self.work.open_task(board, LEADER)
        {
            return Some(Duty::Read(task));
        }
        self.work.claim(board, LEADER).map(Duty::Convert)
    }

    fn read(&mut self, mut task: Box<Task>) {
        let stream = self.stream.as_mut().expect("only a stream is read by the leader");
        match stream.read(task.chunk.resize(task.len)) {
            Ok(0) if task.len > 0 => task.end_input(0),
            Ok(len) => task.len = task.chunk.resize(len).len(),
            Err(error) => task.fail(error),
        }
        if task.end.is_some() {
            self.stream = None;
        }
        self.work.board.post(task);
    }

    fn write(&mut self, mut task: Box<Task>) -> Result<ControlFlow<()>, Error> {
        let Work { span, board, .. } = self.work;
        if span.answered.contains(&task.offset) {
            self.renumber_faults(&mut task)?;
            self.sink.accept(&mut task.output, task.len)?;
        }
        match task.end.take() {
            Some(End::Input | End::Shard) => return Ok(ControlFlow::Break(())),
            Some(End::Failed(error)) => return Err(Error::Read(error)),
            None => board.recycle(task),
        }
        Ok(ControlFlow::Continue(()))
    }

    fn renumber_faults(&mut self, task: &mut Task) -> Result<(), Error> {
        let Work { file: Some(file), span, .. } = self.work else { return Ok(()) };
        for fault in &mut task.output.faults {
            fault.line += match self.skipped_lines {
                Some(lines) => lines,
                None => {
                    let lines = shard::count_lines(*file, span.read_from).map_err(Error::Read)?;
                    *self.skipped_lines.insert(lines)
                }
            };
        }
        Ok(())
    }
}
