//! Cuts an input, or one shard of it, into chunks, and takes those through the window.
//!
//! Of a medium the calling thread only hands out ranges. One thread then reads a chunk, surveys it and
//! converts it, so that its bytes stay in one core's cache. A stream is read by the calling thread, so
//! a reader need not be `Send`, and no worker is stuck in a read when the run ends.

use std::io::{self, Read};
use std::ops::Range;
use std::thread::{self, ThreadId};
use std::time::Duration;
use std::{iter, mem};

use super::input::{END_OF_INPUT, Source};
use super::medium::{ListError, RandomAccess, in_order};
use super::memory::{check_at_start, check_headroom, check_room_for};
use super::reader::Stream;
use super::window::{Claim, Closed, Load, Offer, Window};
use super::{Chunk, Converter, Error, Fault, Input, Output, Settings, Shard, Workers, lock};

/// Chunks start short, since a small input is over before large buffers have repaid their page
/// faults. They stay short if every fault is described, which can take fifty times their bytes.
pub(super) const SHORT_CHUNK: usize = 32 << 10;
const LONG_CHUNK: usize = 256 << 10;
const SMALL_INPUT: u64 = 2 << 20;

/// The most that a medium may ask to have in one chunk.
pub(super) const LONGEST_CHUNK: usize = 2 << 20;

/// A chunk and its output. The buffers of both are reused.
pub(crate) struct Slot<C: Converter> {
    pub chunk: Chunk,
    pub output: Output<C::Notes>,
    /// The state before the chunk.
    pub before: C::State,
    /// The thread that last filled the buffers, and so has them in its cache.
    owner: ThreadId,
    /// Whether the chunk lies in the shard. One that comes before it is only advanced past.
    is_answered: bool,
}

/// A chunk on its way through the window.
enum Task<C: Converter> {
    /// A part of a medium, which the thread that claims it reads into a slot of its own.
    Unread(Range<u64>),
    /// A chunk whose text is in its slot, and is still to be converted.
    Unconverted(Box<Slot<C>>),
    Converted(Box<Slot<C>>),
    /// A read error goes through the window in its chunk's place, so that earlier answers come first.
    Failed(io::Error),
    /// A slot that is kept only for its buffers.
    Spare(Box<Slot<C>>),
}

/// What each chunk hands to the next: the converter's state, and the number of the next line.
type Baton<C> = (<C as Converter>::State, u64);

/// The half of a run that all its threads share. The other half is its [`Feed`].
pub(crate) struct Pipeline<'a, C: Converter> {
    converter: &'a C,
    settings: &'a Settings,
    /// How many faults of each chunk to describe.
    described: usize,
    /// The text of the input, if that is a medium.
    text: Option<RandomAccess<'a>>,
    /// Where the shard starts in that text.
    shard_start: u64,
    window: Window<Task<C>, Baton<C>>,
}

impl<'a, C: Converter> Pipeline<'a, C> {
    /// `read_error` is what a failure to read `input` becomes.
    pub fn open(
        converter: &'a C,
        input: &'a mut Input,
        settings: &'a Settings,
        described: usize,
        read_error: fn(io::Error) -> Error,
    ) -> Result<(Self, Feed<'a>), Error> {
        let failed = |error| Error::of_io(error, read_error);
        check_at_start().map_err(failed)?;
        let mut feed = Feed::open(input, read_error).map_err(failed)?;
        let window = Window::new(feed.skip_to_shard(converter).map_err(failed)?);
        let (text, shard_start) = (feed.text(), feed.answered.start);
        Ok((Self { converter, settings, described, text, shard_start, window }, feed))
    }

    /// The least time that the calling thread is to work alone. Once earlier runs have read much, the
    /// workers have repaid their start, and join in on any medium that has a chunk for them.
    pub(super) fn solo(&self) -> Duration {
        let has_two_chunks = self.text.is_some_and(|text| text.len() > LONG_CHUNK as u64);
        let is_shared = has_two_chunks && self.settings.earlier_bytes >= SMALL_INPUT;
        if is_shared { Duration::ZERO } else { self.settings.solo }
    }

    /// The next chunk in order, or `None` after the last. `used` is the one before.
    pub fn next(
        &self,
        feed: &mut Feed,
        used: Option<Box<Slot<C>>>,
        workers: &Workers,
    ) -> Result<Option<Box<Slot<C>>>, Error> {
        match used {
            Some(slot) if slot.chunk.is_last => return Ok(None),
            Some(slot) => self.window.recycle(Task::Spare(slot)),
            None => {}
        }
        let failed = |error| Offer::Task(Task::Failed(error));
        let new_task = |load| self.new_task(feed, load, workers.threads).unwrap_or_else(failed);
        let mut slot = match self.window.next(workers, new_task) {
            Ok(Some(Task::Converted(slot))) => slot,
            Ok(Some(Task::Failed(error))) => return Err(feed.failed(error)),
            // A closed window ends the run too, and the panic that closed it then reaches the caller.
            _ => return Ok(None),
        };
        feed.returned += slot.chunk.input_len() as u64;
        for fault in &mut slot.output.faults {
            fault.line += feed.skipped_lines()?;
        }
        if slot.output.lacks_memory { Err(Error::OutOfMemory) } else { Ok(Some(slot)) }
    }

    /// The task of the next chunk, if there can be one now.
    fn new_task(&self, feed: &mut Feed, load: Load, threads: usize) -> io::Result<Offer<Task<C>>> {
        let len = self.chunk_len(feed);
        let stream = match feed.supply {
            Supply::Stream(ref mut stream) => stream,
            Supply::Medium(text) => {
                return match feed.next_range(text, len) {
                    Ok(range) if range.is_empty() => Ok(Offer::End),
                    Ok(range) => Ok(Offer::Task(Task::Unread(range))),
                    Err(ListError::Read(error)) => Err(error),
                    // The window drains first, and then the rest is read as a stream.
                    Err(ListError::InOrderOnly) if load.in_flight > 0 => Ok(Offer::NotYet),
                    Err(ListError::InOrderOnly) => feed
                        .switch_to_stream(text)
                        .and_then(|()| self.new_task(feed, load, threads)),
                };
            }
        };
        if stream.is_over {
            return Ok(Offer::End);
        }
        // With a chunk waiting for each thread, more would only push their text out of the cache.
        if load.unclaimed >= threads {
            return Ok(Offer::NotYet);
        }
        // Whoever feeds the stream may be waiting for the answers that are still in the window.
        let may_wait = load.in_flight == 0;
        let mut slot = self.empty_slot()?;
        if !stream.fill(&mut slot.chunk, len, may_wait)? {
            self.window.recycle(Task::Spare(slot));
            return Ok(Offer::NotYet);
        }
        feed.offset += slot.chunk.input_len() as u64;
        Ok(Offer::Task(Task::Unconverted(slot)))
    }

    fn chunk_len(&self, feed: &Feed) -> usize {
        let len = match feed.text().and_then(|text| text.chunk_len(feed.offset)) {
            _ if self.described > Fault::DESCRIBED => SHORT_CHUNK,
            // The usual headroom has no room for a chunk of a large frame. With its answers, or as UTF-16,
            // that takes up to about eight times its length.
            Some(best) if best <= LONG_CHUNK || check_room_for(8 * best).is_ok() => best,
            _ if self.settings.earlier_bytes + feed.offset < SMALL_INPUT => SHORT_CHUNK,
            _ => LONG_CHUNK,
        };
        self.settings.chunk_len.unwrap_or(len.min(self.converter.longest_chunk()))
    }

    /// A slot that this thread has filled before, if one is spare. With any slot, `ancient` takes up to
    /// 1.2 times as long on a Zen 5, probably while the two cores share no cache.
    fn empty_slot(&self) -> io::Result<Box<Slot<C>>> {
        let owner = thread::current().id();
        let is_own = |task: &_| matches!(task, Task::Spare(slot) if slot.owner == owner);
        if let Some(Task::Spare(mut slot)) = self.window.spare(is_own) {
            slot.owner = owner;
            return Ok(slot);
        }
        check_headroom()?;
        let (mut chunk, buffer) = lock(&self.settings.spare_buffers).pop().unwrap_or_default();
        chunk.vectors = self.settings.vectors;
        let (output, before) = (Output::with_buffer(buffer), self.converter.start());
        Ok(Box::new(Slot { chunk, output, before, owner, is_answered: true }))
    }

    /// Leaves the buffers of the `last` slot, and of those in the window, to the next run. New ones would
    /// cost a file of 1 MB as much in page faults as converting it does.
    pub(super) fn leave_buffers(&self, last: Option<Box<Slot<C>>>) {
        let tasks = iter::from_fn(|| self.window.pop().or_else(|| self.window.spare(|_| true)));
        for task in tasks.chain(last.map(Task::Spare)) {
            if let Task::Spare(slot) | Task::Converted(slot) = task {
                lock(&self.settings.spare_buffers).push((slot.chunk, slot.output.buffer));
            }
        }
    }

    /// Converts the oldest unclaimed chunk, and returns whether there was one.
    pub fn convert_one(&self) -> bool {
        self.window.work_on_one(|task, claim| {
            let task = match (task, self.text) {
                (Task::Unread(range), Some(text)) => {
                    self.read(text, range).map_or_else(Task::Failed, Task::Unconverted)
                }
                (task, _) => task,
            };
            match task {
                Task::Unconverted(mut slot) => {
                    self.convert(&mut slot, claim).map(|()| Task::Converted(slot))
                }
                // Later chunks wait for this one's turn, so it has to take it.
                failed => claim.take_turn(|_| failed),
            }
        })
    }

    fn read(&self, text: RandomAccess, range: Range<u64>) -> io::Result<Box<Slot<C>>> {
        let mut slot = self.empty_slot()?;
        slot.is_answered = range.start >= self.shard_start;
        text.fill(&mut slot.chunk, range).map(|()| slot)
    }

    fn convert(&self, slot: &mut Slot<C>, claim: &Claim<Task<C>, Baton<C>>) -> Result<(), Closed> {
        let Slot { chunk, output, before, is_answered, .. } = slot;
        chunk.seal(self.converter.usual_initials());
        let survey = self.converter.survey(chunk);
        let advanced = claim.take_turn(|(state, line)| {
            before.clone_from(state);
            chunk.first_line = *line;
            *line += chunk.line_count() as u64;
            self.converter.advance(state, chunk, survey);
            cfg!(debug_assertions).then(|| state.clone())
        })?;

        output.clear(self.described);
        if *is_answered {
            let mut state = before.clone();
            self.converter.convert(&mut state, chunk, output);
            debug_assert_eq!(Some(&state), advanced.as_ref(), "`advance` and `convert` disagree");
            if chunk.is_last {
                self.converter.finish(&state, output);
            }
            output.bytes_read = chunk.input_len();
        }
        Ok(())
    }
}

/// How much to show [`Converter::resume`], at the first try and at the second.
const LOOK_BACK: [u64; 2] = [16 << 10, 512 << 10];

/// The half of a run that only the calling thread has: how far it has got in its input.
pub(crate) struct Feed<'a> {
    supply: Supply<'a>,
    /// Where the next chunk starts.
    offset: u64,
    /// The bytes of the chunks that have come out of the window, as UTF-8.
    pub(super) returned: u64,
    /// The lines of the shard. Text before them is read only for the state that it leaves.
    answered: Range<u64>,
    is_whole: bool,
    /// What was passed over on the way to the shard, until a fault needs its lines counted.
    skipped: Option<Range<u64>>,
    skipped_lines: u64,
    /// What a read error becomes, which tells the cases of a check from its answers.
    read_error: fn(io::Error) -> Error,
}

/// Where the chunks of a run come from.
enum Supply<'a> {
    Medium(RandomAccess<'a>),
    Stream(Stream<'a>),
}

impl<'a> Feed<'a> {
    fn open(input: &'a mut Input, read_error: fn(io::Error) -> Error) -> io::Result<Self> {
        let (supply, answered, is_whole) = match &mut input.0 {
            Source::Medium(medium, shard) => {
                let text = RandomAccess::open(&**medium)?;
                (Supply::Medium(text), shard.lines_in(text)?, *shard == Shard::WHOLE)
            }
            Source::Stream { stream, .. } => {
                stream.follow_byte_order_mark()?;
                (Supply::Stream(mem::take(stream)), 0..END_OF_INPUT, true)
            }
        };
        Ok(Self {
            supply,
            offset: 0,
            returned: 0,
            answered,
            is_whole,
            skipped: None,
            skipped_lines: 0,
            read_error,
        })
    }

    /// The text of the input, unless that is read as a stream.
    fn text(&self) -> Option<RandomAccess<'a>> {
        if let Supply::Medium(text) = self.supply { Some(text) } else { None }
    }

    /// Jumps to the start of the shard, if the text just before it shows the state there. Returns the
    /// state and the line number that the next chunk starts with.
    fn skip_to_shard<C: Converter>(&mut self, converter: &C) -> io::Result<(C::State, u64)> {
        let start = self.answered.start;
        for len in LOOK_BACK.into_iter().filter(|&len| len < start) {
            let Some(text) = self.text() else { break };
            let (first, before) = (text.chunk(0..len)?, text.chunk(start - len..start)?);
            if let Some(state) = converter.resume(&first, &before) {
                self.offset = start;
                self.skipped = Some(0..start - len);
                return Ok((state, before.tail().0));
            }
        }
        Ok((converter.start(), 1))
    }

    /// The range of a medium's next chunk, which has at most `len` units and crosses neither edge of
    /// the shard. It is empty at the end of the shard.
    fn next_range(&mut self, text: RandomAccess, len: usize) -> Result<Range<u64>, ListError> {
        let Range { start, end } = self.answered;
        let edge = if self.offset < start { start } else { end };
        let range = self.offset..edge.min(self.offset + len as u64);
        text.list_to(range.end)?;
        self.offset = range.end;
        Ok(range)
    }

    /// Reads the rest of a medium as a stream. All its chunks so far must have been returned.
    ///
    /// This is rare, so it simply decodes the text from the start again, and drops what it has had.
    fn switch_to_stream(&mut self, text: RandomAccess<'a>) -> io::Result<()> {
        let mut stream = in_order(text.medium)?;
        stream.follow_byte_order_mark()?;
        io::copy(&mut (&mut stream).take(self.returned), &mut io::sink())?;
        self.supply = Supply::Stream(stream);
        Ok(())
    }

    /// What to add to a chunk's line numbers, since a shard does not read all that comes before it.
    pub fn skipped_lines(&mut self) -> Result<u64, Error> {
        if let (Some(text), Some(skipped)) = (self.text(), self.skipped.take()) {
            self.skipped_lines = text.count_line_feeds(skipped).map_err(|it| self.failed(it))?;
        }
        Ok(self.skipped_lines)
    }

    /// Ends a run with `result`, unless closing the input fails.
    pub fn close(mut self, result: Result<(), Error>) -> Result<(), Error> {
        let closed = match (&mut self.supply, &result) {
            // Other shards may share the file's position, so only a whole run moves it.
            (Supply::Medium(text), Ok(())) => text.medium.leave(self.is_whole),
            (Supply::Stream(stream), Ok(()) | Err(Error::Malformed(_))) => stream.verify(),
            _ => Ok(()),
        };
        closed.map_err(|error| self.failed(error)).and(result)
    }

    fn failed(&self, error: io::Error) -> Error {
        Error::of_io(error, self.read_error)
    }
}
