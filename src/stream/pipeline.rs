//! Takes the chunks of one input through the window.
//!
//! One thread reads a chunk of a file, surveys it and converts it, so that its bytes stay in one
//! core's cache. Only the calling thread reads a stream, so a reader need not be `Send`, and no
//! worker is stuck in a read when the run ends.

use std::io;
use std::sync::{Mutex, PoisonError};
use std::thread::{self, ThreadId};

use super::input::Origin;
use super::memory::check_headroom;
use super::random_access::RandomAccess;
use super::reader::Stream;
use super::shard::Part;
use super::window::{CHUNKS_PER_THREAD, Window};
use super::{Chunk, Converter, Error, Fault, Input, Settings, Workers};

/// Chunks start short, since a small input is over before large buffers have repaid their page
/// faults. They stay short if every fault is described, which can take fifty times their bytes.
const SHORT_CHUNK: usize = 32 << 10;
const LONG_CHUNK: usize = 256 << 10;
const SMALL_INPUT: u64 = 2 << 20;

/// The most that a medium may ask to have in one chunk.
pub(super) const LONGEST_CHUNK: usize = 2 << 20;

/// A chunk and its product. The buffers of both are reused.
pub(crate) struct Slot<C: Converter> {
    pub chunk: Chunk,
    pub product: C::Product,
    /// The state before the chunk.
    pub before: C::State,
    /// The thread in whose cache the buffers are.
    owner: ThreadId,
}

/// A chunk as it goes into the window.
enum Todo<'a, C: Converter> {
    /// Any thread can read it. If it lies before the shard, it is not answered but only advanced past.
    RandomAccess { text: RandomAccess<'a>, offset: u64, len: usize, is_answered: bool },
    /// The calling thread has read it from a stream.
    Read(Done<C>),
}

/// A chunk as it comes out of the window.
type Done<C> = io::Result<Box<Slot<C>>>;

/// The half of a run that all its threads share.
pub(crate) struct Pipeline<'a, C: Converter> {
    converter: &'a C,
    settings: &'a Settings,
    /// How many faults of each chunk to describe.
    described: usize,
    /// Each chunk hands the next the converter's state, and the number of the next line.
    window: Window<Todo<'a, C>, Done<C>, (C::State, u64)>,
    spares: Mutex<Vec<Box<Slot<C>>>>,
}

/// The half of a run that stays on the calling thread.
pub(crate) struct Feed<'a, 'i> {
    source: Source<'a, 'i>,
    /// How much has been pushed.
    offset: u64,
}

enum Source<'a, 'i> {
    RandomAccess(Part<'a>),
    Stream(&'a mut Stream<'i>),
}

impl<'a, C: Converter> Pipeline<'a, C> {
    pub fn open<'i>(
        converter: &'a C,
        input: &'a mut Input<'i>,
        settings: &'a Settings,
        described: usize,
    ) -> io::Result<(Self, Feed<'a, 'i>)> {
        check_headroom()?;
        let mut baton = (converter.start(), 1);
        let source = match &mut input.origin {
            Origin::Medium(medium, shard) => {
                let text = RandomAccess::open(&**medium)?;
                Source::RandomAccess(shard.locate(text, converter, &mut baton)?)
            }
            Origin::Stream(stream) => {
                stream.follow_byte_order_mark()?;
                Source::Stream(stream)
            }
        };
        let (window, spares) = (Window::new(baton), Mutex::default());
        Ok((Self { converter, settings, described, window, spares }, Feed { source, offset: 0 }))
    }

    /// The next chunk in order, or `None` after the last. `used` is the one before.
    pub fn next(
        &self,
        feed: &mut Feed<'a, '_>,
        used: Option<Box<Slot<C>>>,
        workers: &Workers,
    ) -> io::Result<Option<Box<Slot<C>>>> {
        if used.as_ref().is_some_and(|slot| slot.chunk.is_last()) {
            return Ok(None);
        }
        self.recycle(used);
        loop {
            let has_read_stream = self.push(feed, workers);
            if let Some(slot) = self.window.pop() {
                return feed.complete(slot?).map(Some);
            }
            if self.window.load().0 == 0 {
                return Ok(None);
            }
            if !has_read_stream && !(workers.convert_one)() {
                // The pool's scope raises the panic itself, so nobody sees this error.
                self.window.wait_for_oldest().ok_or_else(|| io::Error::other("a task panicked"))?;
            }
        }
    }

    /// Fills the window from a file, or reads a stream once. Returns whether it read a stream, which
    /// may have more at once.
    fn push(&self, feed: &mut Feed<'a, '_>, workers: &Workers) -> bool {
        let (in_flight, unclaimed) = self.window.load();
        for _ in in_flight..workers.threads * CHUNKS_PER_THREAD {
            let len = self.settings.chunk_len.unwrap_or_else(|| self.chunk_len(feed));
            let (todo, len) = match &mut feed.source {
                Source::RandomAccess(part) => {
                    let Some((offset, len, is_answered)) = part.take(len) else { break };
                    (Todo::RandomAccess { text: part.text, offset, len, is_answered }, len)
                }
                // Reading further ahead would only push the text out of the cache.
                Source::Stream(stream) if stream.is_over() || unclaimed >= workers.threads => break,
                Source::Stream(stream) => {
                    // Whoever feeds the stream may be waiting for the answers so far.
                    let Some(slot) = self.read(stream, len, in_flight == 0) else { break };
                    let len = slot.as_ref().map_or(0, |slot| slot.chunk.input_len());
                    (Todo::Read(slot), len)
                }
            };
            feed.offset += len as u64;
            self.window.push(todo);
            (workers.spawn_worker)();
            if let Source::Stream(_) = feed.source {
                return true;
            }
        }
        false
    }

    fn chunk_len(&self, feed: &Feed) -> usize {
        let len = match &feed.source {
            _ if self.described > Fault::DESCRIBED => SHORT_CHUNK,
            Source::RandomAccess(part) if let Some(len) = part.chunk_len() => len,
            _ if feed.offset < SMALL_INPUT => SHORT_CHUNK,
            _ => LONG_CHUNK,
        };
        len.min(self.converter.longest_chunk())
    }

    /// `None` if the stream has nothing yet.
    fn read(&self, stream: &mut Stream, len: usize, may_wait: bool) -> Option<Done<C>> {
        let read = |mut slot: Box<Slot<C>>| match stream.fill(&mut slot.chunk, len, may_wait) {
            Ok(false) => {
                self.recycle(Some(slot));
                Ok(None)
            }
            result => result.map(|_| Some(slot)),
        };
        self.take_slot().and_then(read).transpose()
    }

    /// Converts the oldest unclaimed chunk, if there is one.
    pub fn convert_one(&self) -> bool {
        let Some((claim, todo)) = self.window.claim() else { return false };
        let is_answered = !matches!(todo, Todo::RandomAccess { is_answered: false, .. });
        let slot = match todo {
            Todo::Read(slot) => slot,
            Todo::RandomAccess { text, offset, len, .. } => self
                .take_slot()
                .and_then(|mut slot| text.fill(&mut slot.chunk, offset, len).map(|()| slot)),
        };
        let Ok(mut slot) = slot else {
            claim.take_turn(|_| ());
            claim.finish(slot);
            return true;
        };

        let Slot { chunk, product, before, .. } = &mut *slot;
        chunk.seal(self.converter.usual_initials());
        let survey = self.converter.survey(chunk);
        let Some(advanced) = claim.take_turn(|(state, line)| {
            before.clone_from(state);
            chunk.first_line = *line;
            *line += chunk.line_count() as u64;
            self.converter.advance(state, chunk, survey);
            cfg!(debug_assertions).then(|| state.clone())
        }) else {
            return false;
        };

        product.as_mut().clear(self.described);
        if is_answered {
            let mut state = before.clone();
            self.converter.convert(&mut state, chunk, product);
            debug_assert_eq!(Some(&state), advanced.as_ref(), "`advance` and `convert` disagree");
            if chunk.is_last() {
                self.converter.finish(&state, product);
            }
            product.as_mut().bytes_read = chunk.input_len();
        }
        claim.finish(Ok(slot));
        true
    }

    /// Buffers that this thread has used before, or else new ones while few lie idle.
    fn take_slot(&self) -> Done<C> {
        let owner = thread::current().id();
        let mut spares = self.spares.lock().unwrap_or_else(PoisonError::into_inner);
        let own = spares.iter().rposition(|slot| slot.owner == owner);
        if let Some(at) = own.or((spares.len() >= CHUNKS_PER_THREAD).then_some(0)) {
            spares[at].owner = owner;
            return Ok(spares.remove(at));
        }
        check_headroom()?;
        let (chunk, before) = (Chunk::new(self.settings.vectors), self.converter.start());
        Ok(Box::new(Slot { chunk, product: C::Product::default(), before, owner }))
    }

    fn recycle(&self, slot: Option<Box<Slot<C>>>) {
        self.spares.lock().unwrap_or_else(PoisonError::into_inner).extend(slot);
    }
}

impl Feed<'_, '_> {
    /// What to add to a chunk's line numbers, since a shard does not read all that comes before it.
    pub fn skipped_lines(&mut self) -> io::Result<u64> {
        match &mut self.source {
            Source::RandomAccess(part) => part.skipped_lines(),
            Source::Stream(_) => Ok(0),
        }
    }

    /// Gives a chunk's faults their lines in the whole file.
    fn complete<C: Converter>(&mut self, mut slot: Box<Slot<C>>) -> Done<C> {
        let output = slot.product.as_mut();
        for fault in &mut output.faults {
            fault.line += self.skipped_lines()?;
        }
        if output.lacks_memory { Err(io::ErrorKind::OutOfMemory.into()) } else { Ok(slot) }
    }

    /// Ends a run with `result`, unless closing the input fails. `failed` makes the error for that.
    pub fn close<T>(
        self,
        result: Result<T, Error>,
        failed: fn(io::Error) -> Error,
    ) -> Result<T, Error> {
        match (self.source, &result) {
            (Source::RandomAccess(part), Ok(_)) => part.leave(),
            (Source::Stream(stream), Ok(_) | Err(Error::Malformed(_))) => stream.verify(),
            _ => Ok(()),
        }
        .map_err(failed)
        .and(result)
    }
}
