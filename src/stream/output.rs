//! The way out for answers: each chunk's go into an [`Output`], and [`run`] writes those in order.
//!
//! They are not `vmsplice`d, because a reader that splices them on would see the buffers reused.

use std::fmt::Display;
use std::io::Write;

use super::memory::try_reserve;
use super::pipeline::{LONGEST_CHUNK, SHORT_CHUNK};
use super::threads::{Round, schedule};
use super::{Converter, Error, Fault, Input, Pipeline, Report, Settings, Summary};

/// What a converter records about a chunk besides its output. The engine only carries it.
pub(crate) trait Notes: Default + Send {
    /// Moves what belongs in the totals of a run to `summary`. Chunks come to this in input order.
    fn move_to(&mut self, _summary: &mut Summary) {}
}

impl Notes for () {}

/// What a chunk is turned into: its answers, or what a judge compares. The buffers are reused.
///
/// A converter always carries on after a fault. Whether the run does is decided in input order.
#[derive(Default)]
pub(crate) struct Output<N = ()> {
    /// Initialised past `len`, so that a fast path can store whole vectors and keep only part.
    pub(super) buffer: Vec<u8>,
    len: usize,
    /// Lines completed here: one for each case, malformed or not.
    pub cases: u64,
    /// How many of those the plain parser took. Tests use it to see that the kernels take the rest.
    pub plain_cases: u64,
    /// The converter's own record of the chunk. It starts as an earlier chunk left it.
    pub notes: N,
    /// Whether a case went unanswered for lack of memory.
    pub lacks_memory: bool,
    /// Something that is allowed, but probably not what the user meant.
    pub warning: Option<Fault>,
    /// Whether the output has been cut short at a fault that stops the run.
    pub is_stopped: bool,
    pub(super) bytes_read: usize,
    /// The first `described` faults.
    pub(super) faults: Vec<Fault>,
    described: usize,
    pub(super) fault_count: u64,
    /// What `len` and `cases` were before the first fault, in case that stops the run.
    before_fault: Option<(usize, u64)>,
    /// The length of the leading bytes that belong to a rejected case. Its answer may have begun
    /// in an earlier chunk, so only the sink can tell whether it can still be taken back.
    rejected_head: Option<usize>,
}

impl<N: Notes> Output<N> {
    pub(super) fn with_buffer(buffer: Vec<u8>) -> Self {
        Self { buffer, ..Self::default() }
    }

    /// Drops all from the first fault on, and returns that fault.
    pub fn stop_at_fault(&mut self) -> Option<Fault> {
        (self.len, self.cases) = self.before_fault.take()?;
        self.fault_count = 0;
        self.is_stopped = true;
        self.faults.drain(..).next()
    }

    pub(super) fn clear(&mut self, described: usize) {
        let Self { buffer, notes, .. } = std::mem::take(self);
        *self = Self { buffer, notes, described, ..Self::default() };
    }

    pub fn has_fault(&self) -> bool {
        self.fault_count > 0
    }

    pub fn bytes(&self) -> &[u8] {
        &self.buffer[..self.len]
    }

    /// The bytes, and then whatever [`room`](Self::room) was made after them.
    pub fn padded_bytes(&self) -> &[u8] {
        &self.buffer
    }

    /// At least `len` bytes to write into. [`commit`](Self::commit) says how many to keep.
    #[inline]
    pub fn room(&mut self, len: usize) -> &mut [u8] {
        if self.buffer.len() < self.len + len {
            self.grow(len);
        }
        &mut self.buffer[self.len..]
    }

    #[cold]
    fn grow(&mut self, len: usize) {
        let more = self.len + len - self.buffer.len();
        if self.lacks_memory || try_reserve(&mut self.buffer, more).is_err() {
            // The run will fail and write none of this chunk, so the rest of it can overwrite the start.
            (self.lacks_memory, self.len) = (true, 0);
        }
        self.buffer.resize(self.buffer.len().max(self.len + len), 0);
    }

    /// Like [`room`](Self::room), with a length that the compiler knows.
    #[inline]
    pub fn room_array<const LEN: usize>(&mut self) -> &mut [u8; LEN] {
        self.room(LEN).first_chunk_mut().expect("room was made")
    }

    pub fn commit(&mut self, len: usize) {
        self.len += len;
    }

    #[inline]
    pub fn write(&mut self, bytes: &[u8]) {
        self.room(bytes.len())[..bytes.len()].copy_from_slice(bytes);
        self.commit(bytes.len());
    }

    /// Counts a case that the plain parser took, once its answer is written.
    pub fn count_plain_case(&mut self) {
        self.cases += 1;
        self.plain_cases += 1;
    }

    /// Ends the answer to such a case with a line feed, and counts it.
    #[inline]
    pub fn end_plain_case(&mut self) {
        self.write(b"\n");
        self.count_plain_case();
    }

    /// Records a fault that lies between two cases.
    pub fn report(&mut self, line: u64, cause: impl Display) {
        self.before_fault.get_or_insert((self.len, self.cases));
        self.fault_count += 1;
        if self.faults.len() < self.described {
            self.faults.push(Fault::new(line, cause));
        }
    }

    /// Records a malformed case, and puts `invalid` in place of what was written of its answer.
    /// If `with_input` is set, a tab comes first, which leaves the column of the case empty.
    pub fn reject(&mut self, line: u64, cause: impl Display, with_input: bool) {
        match memchr::memrchr(b'\n', self.bytes()) {
            Some(line_feed) => self.len = line_feed + 1,
            None => self.rejected_head = Some(self.len),
        }
        self.report(line, cause);
        self.write(if with_input { b"\tinvalid" } else { b"invalid" });
        self.end_plain_case();
    }
}

/// An unfinished answer is held back up to this length, so that a fault later in its case leaves
/// no trace of it.
const HOLD_LIMIT: usize = 4 << 20;

// An answer that lies in one chunk can always be taken back. It is within the limit, at two bytes
// for a digit, so the length of the chunks never shows.
const _: () = assert!(2 * LONGEST_CHUNK <= HOLD_LIMIT);

/// Answers `input` into `writer`.
pub(crate) fn run<C: Converter>(
    converter: &C,
    mut input: Input,
    writer: &mut dyn Write,
    settings: &Settings,
    report: Report,
) -> Result<(), Error> {
    let described = report.described();
    let (pipeline, mut feed) =
        Pipeline::open(converter, &mut input, settings, described, Error::Read)?;
    let mut sink = Sink { writer, report, open_len: 0, held: Vec::new() };
    let mut slot = None;
    let full_chunk = SHORT_CHUNK.min(converter.longest_chunk()) as u64;
    let result = schedule(settings, pipeline.solo(), &|| pipeline.convert_one(), |workers| {
        sink.report.stats.workers = workers.threads - 1;
        slot = pipeline.next(&mut feed, slot.take(), workers)?;
        let Some(slot) = &mut slot else { return Ok(Round::Done) };
        sink.accept(&mut slot.output)?;
        Ok(match slot.chunk.is_last {
            true => Round::Done,
            // This counts the chunks on the way to a shard too, since those can be most of the work.
            false if feed.returned < full_chunk => Round::TooSmallToShare,
            false => Round::WorthSharing,
        })
    });
    pipeline.leave_buffers(slot);
    feed.close(result)
}

struct Sink<'a, 'r> {
    writer: &'a mut dyn Write,
    report: Report<'r>,
    /// The length so far of the answer that the last chunk left unfinished.
    open_len: u64,
    /// That answer, while it is within [`HOLD_LIMIT`].
    held: Vec<u8>,
}

impl Sink<'_, '_> {
    /// Takes the answers to the next chunk.
    fn accept(&mut self, output: &mut Output<impl Notes>) -> Result<(), Error> {
        let stop = self.report.stopping_fault(output);
        let mut bytes = output.bytes();
        if let Some((head, rest)) = output.rejected_head.and_then(|at| bytes.split_at_checked(at)) {
            self.reject_open_answer(head)?;
            bytes = rest;
        }
        // The middle of a giant number is not worth a search for a line feed.
        let line_feed = if output.cases == 0 { None } else { memchr::memrchr(b'\n', bytes) };
        let (finished, open) = bytes.split_at(line_feed.map_or(0, |at| at + 1));
        if !finished.is_empty() {
            self.write_finished(finished)?;
            self.open_len = 0;
        }
        self.extend_open_answer(open)?;
        self.writer.flush().map_err(Error::Write)?;

        let watched = self.report.add(output);
        stop.map_or(watched, |fault| Err(fault.into()))
    }

    fn extend_open_answer(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.open_len += bytes.len() as u64;
        if self.open_len > HOLD_LIMIT as u64 {
            return self.release(bytes);
        }
        self.hold(bytes)
    }

    /// Writes lines, of which the first completes the held answer. That answer goes out in one write,
    /// so that it is not torn where several programs write to one file.
    fn write_finished(&mut self, lines: &[u8]) -> Result<(), Error> {
        let first_end = if self.held.is_empty() { None } else { memchr::memchr(b'\n', lines) };
        let (first, rest) = lines.split_at(first_end.map_or(0, |at| at + 1));
        self.hold(first)?;
        self.release(rest)
    }

    fn hold(&mut self, bytes: &[u8]) -> Result<(), Error> {
        try_reserve(&mut self.held, bytes.len()).map_err(Error::reading)?;
        self.held.extend_from_slice(bytes);
        Ok(())
    }

    /// Drops the unfinished answer, which ends with `last_bytes`, unless it is too long for that.
    fn reject_open_answer(&mut self, last_bytes: &[u8]) -> Result<(), Error> {
        self.extend_open_answer(last_bytes)?;
        if self.open_len > HOLD_LIMIT as u64 && self.report.keep_going {
            // The word `invalid` follows on the same line.
            self.release(b" ")?;
        }
        self.held.clear();
        self.open_len = 0;
        Ok(())
    }

    /// Writes what is held, then `bytes`.
    fn release(&mut self, bytes: &[u8]) -> Result<(), Error> {
        for part in [&self.held, bytes] {
            self.writer.write_all(part).map_err(Error::Write)?;
            self.report.stats.summary.bytes_written += part.len() as u64;
        }
        self.held.clear();
        Ok(())
    }
}
