//! The answers to one chunk, and the faults found in it.

use std::fmt::Display;

use super::Fault;

/// A reusable buffer of answers.
///
/// A converter always carries on after a fault. Whether the run does is the sink's decision.
#[derive(Default)]
pub(crate) struct Output {
    /// Initialised past `len`, so that a fast path can store whole vectors and keep only part.
    buffer: Vec<u8>,
    len: usize,
    /// Lines completed here: one for each case, malformed or not.
    pub cases: u64,
    /// Answers that are valid but lack a proof that was asked for.
    pub unproved: u64,
    /// The first [`Fault::DESCRIBED`] faults.
    pub(super) faults: Vec<Fault>,
    pub(super) fault_count: u64,
    /// What is left if the first fault stops the run.
    before_fault: Option<Extent>,
    /// The length of the leading bytes that belong to a rejected case. Its answer may have begun
    /// in an earlier chunk, so only the sink can tell whether it can still be taken back.
    pub(super) rejected_head: Option<usize>,
}

struct Extent {
    len: usize,
    cases: u64,
    unproved: u64,
}

impl Output {
    /// Drops all from the first fault on, and returns that fault.
    pub(super) fn stop_at_fault(&mut self) -> Option<Fault> {
        Extent { len: self.len, cases: self.cases, unproved: self.unproved } =
            self.before_fault.take()?;
        self.fault_count = 0;
        self.faults.drain(..).next()
    }

    pub(super) fn clear(&mut self) {
        *self = Self { buffer: std::mem::take(&mut self.buffer), ..Self::default() };
    }

    pub fn has_fault(&self) -> bool {
        self.fault_count > 0
    }

    pub fn bytes(&self) -> &[u8] {
        &self.buffer[..self.len]
    }

    /// At least `len` bytes to write into. [`commit`](Self::commit) says how many to keep.
    #[inline]
    pub fn room(&mut self, len: usize) -> &mut [u8] {
        if self.buffer.len() < self.len + len {
            self.buffer.resize(self.len + len, 0);
        }
        &mut self.buffer[self.len..]
    }

    /// The same with a length that the compiler knows.
    #[inline]
    pub fn room_array<const LEN: usize>(&mut self) -> &mut [u8; LEN] {
        self.room(LEN).first_chunk_mut().expect("room was made")
    }

    #[inline]
    pub fn commit(&mut self, len: usize) {
        self.len += len;
    }

    #[inline]
    pub fn write(&mut self, bytes: &[u8]) {
        self.room(bytes.len())[..bytes.len()].copy_from_slice(bytes);
        self.commit(bytes.len());
    }

    /// Writes the end of a case's answer, line feed included.
    #[inline]
    pub fn answer(&mut self, bytes: &[u8]) {
        self.write(bytes);
        self.cases += 1;
    }

    /// Records a fault that lies between two cases.
    pub fn report(&mut self, line: u64, cause: impl Display) {
        self.before_fault.get_or_insert(Extent {
            len: self.len,
            cases: self.cases,
            unproved: self.unproved,
        });
        self.fault_count += 1;
        if self.faults.len() < Fault::DESCRIBED {
            self.faults.push(Fault::new(line, cause));
        }
    }

    /// Records a malformed case, and puts `invalid` in place of what was written of its answer.
    pub fn reject(&mut self, line: u64, cause: impl Display) {
        match memchr::memrchr(b'\n', self.bytes()) {
            Some(line_feed) => self.len = line_feed + 1,
            None => self.rejected_head = Some(self.len),
        }
        self.report(line, cause);
        self.answer(b"invalid\n");
    }
}
