//! The last stage: writes each chunk's answers in order and keeps the totals.

use std::io::Write;

use super::{Error, Fault, Output};

/// An unfinished answer is held back up to this length, so that a fault later in its case leaves
/// no trace of it. It exceeds what one chunk can produce, so the chunk size never shows.
const HOLD_LIMIT: usize = 4 << 20;

/// What a run did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// Cases answered, those answered `invalid` included.
    pub cases: u64,
    /// Bytes of input, counted as UTF-8 without a byte order mark.
    pub bytes_read: u64,
    /// Bytes of output.
    pub bytes_written: u64,
    /// How many faults a run that keeps going passed over.
    pub fault_count: u64,
    /// The first 20 of those faults.
    pub faults: Vec<Fault>,
    /// Answers of a search for the fewest keys that are valid, but not proved shortest.
    pub unproved: u64,
}

/// Where the answers go.
pub(crate) struct Sink<'a> {
    writer: &'a mut dyn Write,
    keep_going: bool,
    /// Told the totals after each chunk.
    watcher: &'a mut dyn FnMut(&Summary),
    summary: &'a mut Summary,
    /// The length so far of the answer that the last chunk left unfinished.
    open_len: u64,
    /// That answer, while it is within [`HOLD_LIMIT`].
    held: Vec<u8>,
}

impl<'a> Sink<'a> {
    pub fn new(
        writer: &'a mut dyn Write,
        keep_going: bool,
        summary: &'a mut Summary,
        watcher: &'a mut dyn FnMut(&Summary),
    ) -> Self {
        Self { writer, keep_going, watcher, summary, open_len: 0, held: Vec::new() }
    }

    /// Writes the answers to the next `bytes_read` bytes of input.
    pub(super) fn accept(&mut self, output: &mut Output, bytes_read: usize) -> Result<(), Error> {
        let stop = if self.keep_going { None } else { output.stop_at_fault() };
        let mut bytes = output.bytes();
        if let Some((head, rest)) = output.rejected_head.and_then(|at| bytes.split_at_checked(at)) {
            self.reject_open_answer(head)?;
            bytes = rest;
        }
        // The middle of a giant number is not worth a search for a line feed.
        let line_feed = if output.cases == 0 { None } else { memchr::memrchr(b'\n', bytes) };
        let (finished, open) = bytes.split_at(line_feed.map_or(0, |at| at + 1));
        if !finished.is_empty() {
            self.release(finished)?;
            self.open_len = 0;
        }
        self.extend_open_answer(open)?;
        self.writer.flush().map_err(Error::Write)?;

        let summary = &mut *self.summary;
        summary.cases += output.cases;
        summary.bytes_read += bytes_read as u64;
        summary.unproved += output.unproved;
        summary.fault_count += output.fault_count;
        let wanted = Fault::DESCRIBED - summary.faults.len();
        summary.faults.extend(output.faults.drain(..).take(wanted));
        (self.watcher)(summary);
        stop.map_or(Ok(()), |fault| Err(fault.into()))
    }

    fn extend_open_answer(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.open_len += bytes.len() as u64;
        if self.open_len > HOLD_LIMIT as u64 {
            return self.release(bytes);
        }
        self.held.extend_from_slice(bytes);
        Ok(())
    }

    /// Drops the unfinished answer, which ends with `last_bytes`, unless it is too long for that.
    fn reject_open_answer(&mut self, last_bytes: &[u8]) -> Result<(), Error> {
        self.extend_open_answer(last_bytes)?;
        if self.open_len > HOLD_LIMIT as u64 && self.keep_going {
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
            self.summary.bytes_written += part.len() as u64;
        }
        self.held.clear();
        Ok(())
    }
}
