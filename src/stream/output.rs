//! The answers to one chunk, and the faults found in it.

use std::fmt::Display;

use super::Fault;

/// A reusable buffer of answers.
///
/// A converter always carries on after a fault. Whether the run does is decided in input order.
#[derive(Default)]
pub(crate) struct Output {
    /// Initialised past `len`, so that a fast path can store whole vectors and keep only part.
    buffer: Vec<u8>,
    len: usize,
    /// Lines completed here: one for each case, malformed or not.
    pub cases: u64,
    /// Answers that are valid but lack a proof that was asked for.
    pub unproved: u64,
    /// How many cases, and digits of numbers, the plain parser took. Tests hold the kernels to these.
    pub plain_cases: u64,
    pub plain_digits: u64,
    /// Whether a case went unanswered for lack of memory.
    pub lacks_memory: bool,
    /// Something that is allowed, but probably not what the user meant.
    pub warning: Option<Fault>,
    pub(super) bytes_read: usize,
    /// The first `described` faults.
    pub(super) faults: Vec<Fault>,
    described: usize,
    pub(super) fault_count: u64,
    /// How much had been written before the first fault, in case that stops the run.
    before_fault: Option<Checkpoint>,
    /// The length of the leading bytes that belong to a rejected case. Its answer may have begun
    /// in an earlier chunk, so only the sink can tell whether it can still be taken back.
    pub(super) rejected_head: Option<usize>,
}

struct Checkpoint {
    len: usize,
    cases: u64,
    unproved: u64,
}

impl Output {
    /// Drops all from the first fault on, and returns that fault.
    pub fn stop_at_fault(&mut self) -> Option<Fault> {
        let before = self.before_fault.take()?;
        self.len = before.len;
        self.cases = before.cases;
        self.unproved = before.unproved;
        self.fault_count = 0;
        self.faults.drain(..).next()
    }

    pub(super) fn clear(&mut self, described: usize) {
        *self = Self { buffer: std::mem::take(&mut self.buffer), described, ..Self::default() };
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

    /// Counts a case that the plain parser took, once its answer is written.
    #[inline]
    pub fn count_plain_case(&mut self) {
        self.cases += 1;
        self.plain_cases += 1;
    }

    /// Records a fault that lies between two cases.
    pub fn report(&mut self, line: u64, cause: impl Display) {
        self.before_fault.get_or_insert(Checkpoint {
            len: self.len,
            cases: self.cases,
            unproved: self.unproved,
        });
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
        self.write(if with_input { b"\tinvalid\n" } else { b"invalid\n" });
        self.count_plain_case();
    }
}

impl AsMut<Self> for Output {
    fn as_mut(&mut self) -> &mut Self {
        self
    }
}
