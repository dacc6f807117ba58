//! Takes the chunks of one input through the window.
//!
//! One thread reads a chunk of a file, surveys it and converts it, so that its bytes stay in one
//! core's cache.

use std::io;
use std::ops::Range;

use super::medium::RandomAccess;
use super::memory::check_headroom;
use super::window::{Claim, Load, Window};
use super::{Chunk, Converter, Error, Fault, Feed, Input, Output, Settings, Workers};

/// Chunks start short, since a small input is over before large buffers have repaid their page
/// faults. They stay short if every fault is described, which can take fifty times their bytes.
const SHORT_CHUNK: usize = 32 << 10;
const LONG_CHUNK: usize = 256 << 10;
const SMALL_INPUT: u64 = 2 << 20;

/// The most that a medium may ask to have in one chunk.
pub(super) const LONGEST_CHUNK: usize = 2 << 20;

/// A chunk and its output. The buffers of both are reused.
pub(crate) struct Slot<C: Converter> {
    pub chunk: Chunk,
    pub output: Output,
    /// The state before the chunk.
    pub before: C::State,
    /// The part of a medium to read into the chunk. `None` if a stream has filled it already.
    range: Option<Range<u64>>,
    /// Whether the chunk lies in the shard. One that comes before it is only advanced past.
    is_answered: bool,
}

/// A read error goes through the window in its chunk's place, so that earlier answers come first.
type Task<C> = io::Result<Box<Slot<C>>>;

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
        check_headroom().map_err(failed)?;
        let mut feed = Feed::open(input, read_error).map_err(failed)?;
        let window = Window::new(feed.skip_to_shard(converter).map_err(failed)?);
        Ok((Self { converter, settings, described, text: feed.text, window }, feed))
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
            Some(slot) => self.window.recycle(Ok(slot)),
            None => {}
        }
        let new_task = |load| self.new_task(feed, load, workers.threads).transpose();
        let Some(task) = self.window.next(workers, new_task) else { return Ok(None) };
        let mut slot = task.map_err(|error| feed.failed(error))?;
        feed.returned += slot.chunk.input_len() as u64;
        for fault in &mut slot.output.faults {
            fault.line += feed.skipped_lines()?;
        }
        if slot.output.lacks_memory { Err(Error::OutOfMemory) } else { Ok(Some(slot)) }
    }

    /// A slot for the next chunk. `None` if there is no more, or none for now.
    fn new_task(
        &self,
        feed: &mut Feed,
        load: Load,
        threads: usize,
    ) -> io::Result<Option<Box<Slot<C>>>> {
        let len = self.chunk_len(feed);
        if let Some(text) = feed.text {
            match feed.next_range(text, len) {
                Ok(None) => return Ok(None),
                Ok(Some(range)) => {
                    let mut slot = self.empty_slot()?;
                    slot.is_answered = range.start >= feed.answered.start;
                    slot.range = Some(range);
                    return Ok(Some(slot));
                }
                Err(error) if error.kind() != io::ErrorKind::NotSeekable => return Err(error),
                // The rest can only be decoded in order, which starts once the window is empty.
                Err(_) if load.in_flight > 0 => return Ok(None),
                Err(_) => feed.go_on_in_order(text)?,
            }
        }

        // With a chunk waiting for each thread, more would only push their text out of the cache.
        if feed.stream.is_over || load.unclaimed >= threads {
            return Ok(None);
        }
        // Whoever feeds the stream may be waiting for the answers that are still in the window.
        let may_wait = load.in_flight == 0;
        let mut slot = self.empty_slot()?;
        if !feed.stream.fill(&mut slot.chunk, len, may_wait)? {
            self.window.recycle(Ok(slot));
            return Ok(None);
        }
        feed.offset += slot.chunk.input_len() as u64;
        Ok(Some(slot))
    }

    fn chunk_len(&self, feed: &Feed) -> usize {
        let len = match feed.text.and_then(|text| text.chunk_len(feed.offset)) {
            _ if self.described > Fault::DESCRIBED => SHORT_CHUNK,
            Some(best_for_medium) => best_for_medium,
            None if feed.offset < SMALL_INPUT => SHORT_CHUNK,
            None => LONG_CHUNK,
        };
        self.settings.chunk_len.unwrap_or(len.min(self.converter.longest_chunk()))
    }

    fn empty_slot(&self) -> Task<C> {
        if let Some(spare) = self.window.spare() {
            return spare;
        }
        check_headroom()?;
        let (chunk, output) = (Chunk::new(self.settings.vectors), Output::default());
        let before = self.converter.start();
        Ok(Box::new(Slot { chunk, output, before, range: None, is_answered: true }))
    }

    /// Converts the oldest unclaimed chunk, and returns whether there was one.
    pub fn convert_one(&self) -> bool {
        self.window.work_on_one(|task, claim| {
            if let Ok(slot) = task
                && let (Some(text), Some(range)) = (self.text, slot.range.take())
                && let Err(error) = text.fill(&mut slot.chunk, range)
            {
                *task = Err(error);
            }
            match task {
                Ok(slot) => self.convert(slot, claim),
                // Later chunks wait for this one's turn, so it has to take it.
                Err(_) => claim.take_turn(|_| ()),
            }
        })
    }

    /// `None` if the window is closed.
    fn convert(&self, slot: &mut Slot<C>, claim: &Claim<Task<C>, Baton<C>>) -> Option<()> {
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
        Some(())
    }
}
