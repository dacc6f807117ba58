//! Runs a job, and writes each chunk's answers in order.
//!
//! Output is not `vmsplice`d, because a reader that splices it on would see the buffers reused.

use std::io::Write;
use std::ops::ControlFlow;

use super::memory::try_reserve;
use super::pipeline::LONGEST_CHUNK;
use super::{Converter, Error, Input, Output, Pipeline, Report, Settings, Workers, schedule};

/// An unfinished answer is held back up to this length, so that a fault later in its case leaves
/// no trace of it.
const HOLD_LIMIT: usize = 4 << 20;

// An answer that lies in one chunk can always be taken back. It is within the limit, at two bytes
// for a digit, so the length of the chunks never shows.
const _: () = assert!(2 * LONGEST_CHUNK <= HOLD_LIMIT);

/// Answers `input` into `writer`.
pub(crate) fn run<C: Converter<Product = Output>>(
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
    // Returns whether the run goes on.
    let mut write_next_chunk = |workers: &Workers| {
        sink.report.stats.workers = workers.threads - 1;
        slot = pipeline.next(&mut feed, slot.take(), workers)?;
        let Some(slot) = &mut slot else { return Ok(false) };
        sink.accept(&mut slot.product)?;
        Ok(!slot.chunk.is_last())
    };
    let result =
        schedule(settings, &|| pipeline.convert_one(), |workers| match write_next_chunk(workers) {
            Ok(true) => ControlFlow::Continue(()),
            end => ControlFlow::Break(end.map(drop)),
        });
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
    fn accept(&mut self, output: &mut Output) -> Result<(), Error> {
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
        if self.open_len > HOLD_LIMIT as u64 && self.report.keeps_going() {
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
