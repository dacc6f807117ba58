//! Writes a workload in pieces that any thread can spell, and ends it at the right case.

use std::io::{self, Write};
use std::ops::ControlFlow;

use crate::stream::{Closed, Settings, Turn, map_in_order};

/// About how long a piece is. It fits in a core's cache, and is worth a system call.
const PIECE_LEN: usize = 256 << 10;

/// Tests ask for tiny pieces, but a number is only cut after a multiple of 64 digits.
const SHORTEST_PIECE: usize = 128;

/// Roughly the length of a `jg` or `calc` case. None is twice as long.
const CASE_LEN: usize = 16;

/// Where a workload stops, if it has not run out by then.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Amount {
    /// After the case that reaches this size.
    Bytes(u64),
    /// After this many cases.
    Cases(u64),
}

/// Where the text of a workload goes, and how much of it is still wanted.
pub(super) struct PieceWriter<'a> {
    pub writer: &'a mut dyn Write,
    pub settings: &'a Settings,
    pub amount: Amount,
    /// Whether a case is one line, as with `--lines`. Otherwise a `jg` or `calc` case is two.
    pub is_one_line: bool,
}

impl PieceWriter<'_> {
    /// How many bytes of text a task should stand for.
    pub fn piece_len(&self) -> usize {
        self.settings.chunk_len.unwrap_or(PIECE_LEN).max(SHORTEST_PIECE)
    }

    /// How many `jg` or `calc` cases go into each piece. For a size in bytes that adds up to more than
    /// enough, and writing stops at the size.
    pub fn case_counts(&self) -> impl Iterator<Item = usize> + use<> {
        let (Amount::Cases(total) | Amount::Bytes(total)) = self.amount;
        let most = self.piece_len() / CASE_LEN;
        (0..total).step_by(most).map(move |done| (total - done).min(most as u64) as usize)
    }

    /// Writes `jg` or `calc` cases that are listed on the calling thread and spelled on any.
    ///
    /// The cases come in groups, since a loop over one group is much quicker than a flattened iterator.
    /// A group may have any length, and does not affect where a piece ends.
    pub fn write_list<Case: Send>(
        &mut self,
        mut groups: impl Iterator<Item: IntoIterator<Item = Case>>,
        spell: impl Fn(&[Case], &mut PieceBuffer) + Sync,
    ) -> io::Result<()> {
        let mut listed = Vec::new();
        let tasks = self.case_counts().map(|count| {
            while listed.len() < count
                && let Some(group) = groups.next()
            {
                listed.extend(group);
            }
            listed.drain(..count.min(listed.len())).collect::<Vec<_>>()
        });
        self.write(tasks.take_while(|cases| !cases.is_empty()), |cases, text| spell(&cases, text))
    }

    /// Spells each task as one piece, on any thread, and writes the pieces in order.
    pub fn write<Task: Send>(
        &mut self,
        tasks: impl Iterator<Item = Task>,
        spell: impl Fn(Task, &mut PieceBuffer) + Sync,
    ) -> io::Result<()> {
        self.write_in_turns(tasks, (), |task, text, _| {
            spell(task, text);
            Ok(())
        })
    }

    /// Like [`write`](Self::write), but for pieces that depend on a `state` that the piece before leaves.
    /// Each must take its [`Turn`] at that state.
    pub fn write_in_turns<Task: Send, State: Send>(
        &mut self,
        tasks: impl Iterator<Item = Task>,
        state: State,
        spell: impl Fn(Task, &mut PieceBuffer, Turn<Task, PieceBuffer, State>) -> Result<(), Closed>
        + Sync,
    ) -> io::Result<()> {
        // A piece can come out longer than intended, but not twice as long.
        let capacity = 2 * self.piece_len();
        let work = |task, text: &mut PieceBuffer, turn: Turn<_, _, _>| {
            text.reset(capacity);
            spell(task, text, turn)
        };
        let outcome = map_in_order(self.settings, tasks, state, work, |text| {
            self.write_piece(&text.buffer[..text.len])
        });
        outcome.break_value().unwrap_or(Ok(()))
    }

    /// Breaks if writing fails, or after the case that reaches a size in bytes.
    fn write_piece(&mut self, piece: &[u8]) -> ControlFlow<io::Result<()>> {
        if let Amount::Bytes(left) = &mut self.amount {
            let lines = if self.is_one_line { 1 } else { 2 };
            if *left <= piece.len() as u64 {
                let line_ends = memchr::memchr_iter(b'\n', piece).map(|at| at + 1);
                let mut case_ends = line_ends.skip(lines - 1).step_by(lines);
                let end = case_ends.find(|&end| end as u64 >= *left).unwrap_or(piece.len());
                return ControlFlow::Break(self.writer.write_all(&piece[..end]));
            }
            *left -= piece.len() as u64;
        }
        match self.writer.write_all(piece) {
            Ok(()) => ControlFlow::Continue(()),
            failure => ControlFlow::Break(failure),
        }
    }
}

/// The most that is copied at once.
const LONGEST_COPY: usize = 64;

/// The text of one piece. It is built from copies of a fixed size, which are much quicker than exact
/// ones.
///
/// Unlike the engine's `Output` it never grows while it is written, so a loop can keep it in
/// registers. With `Output`, generating takes 1.1 to 1.3 times as long on a Zen 5.
#[derive(Default)]
pub(super) struct PieceBuffer {
    buffer: Vec<u8>,
    len: usize,
}

impl PieceBuffer {
    /// Empties it, and makes room for `capacity` bytes.
    fn reset(&mut self, capacity: usize) {
        if self.buffer.len() < capacity + LONGEST_COPY {
            self.buffer = vec![0; capacity + LONGEST_COPY];
        }
        self.len = 0;
    }

    /// Copies all of `bytes` but advances only by `len`, so the next copy overwrites the excess.
    #[inline(always)]
    pub fn push_prefix<const N: usize>(&mut self, bytes: &[u8; N], len: usize) {
        const { assert!(N <= LONGEST_COPY) };
        let start = self.len;
        self.len += len;
        *self.buffer[start..].first_chunk_mut().expect("`reset` has made room") = *bytes;
    }

    #[inline(always)]
    pub fn push<const N: usize>(&mut self, text: &Padded<N>) {
        self.push_prefix(&text.bytes, text.len.into());
    }
}

/// Up to `N` bytes of text, padded to that size.
pub(super) struct Padded<const N: usize> {
    bytes: [u8; N],
    len: u8,
}

impl<const N: usize> Padded<N> {
    pub fn new(text: impl IntoIterator<Item = u8>) -> Self {
        let mut padded = Self { bytes: [0; N], len: 0 };
        for byte in text {
            padded.bytes[usize::from(padded.len)] = byte;
            padded.len += 1;
        }
        padded
    }
}
