//! Cuts a text into batches of cases for a kernel.
//!
//! A batch guarantees only that each case has the right number of line ends, the last at its end.
//! The kernel has to check every other byte.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::starts::{CRLF, LF, Starts, find_starts};
use crate::simd::{BLOCK, Column, Columns, MOST_LANES, to_columns};
use crate::stream::{Output, PaddedRegion, Position, Text};

/// The most cases in a batch.
pub(crate) const BATCH: usize = 4 * MOST_LANES;

/// How many lines a case has.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Layout {
    OneLine = 1,
    #[default]
    TwoLines = 2,
}

impl Layout {
    pub fn lines(self) -> usize {
        self as usize
    }
}

/// Cases that have not been checked yet.
pub(crate) struct Batch<'a> {
    /// Where in the region each case starts, and so where the one before it ends. Past `count`, it
    /// holds anything.
    pub starts: Starts,
    /// How many cases there are, which is at most [`BATCH`]. A kernel says `.min(BATCH)` only to
    /// spare its loop the bounds checks.
    pub count: usize,
    pub layout: Layout,
    /// The length of each line end: 1 for LF, and 2 for CRLF.
    pub line_end: u8,
    pub region: &'a PaddedRegion,
}

/// Has `kernel` answer the cases of `text` a batch at a time, and returns how far it got.
///
/// The kernel returns how many cases it answered from the start of the batch. The loop ends when it
/// refuses one, or one is longer than a region.
///
/// `line_end` is the length of each line end: 2 for CRLF, or 1 for LF, and then a CR is part of its line.
///
/// Mark the closure `#[inline(always)]`, or it is compiled without the vector instructions.
#[inline(always)]
pub(crate) fn for_each_batch<S: Simd>(
    simd: S,
    text: Text,
    layout: Layout,
    line_end: u8,
    mut kernel: impl FnMut(&Batch) -> usize,
) -> Position {
    let mut batch = Batch { starts: [0; _], count: 0, layout, line_end, region: text.region(0) };
    let mut done = Position::default();
    loop {
        let region = text.region(done.bytes);
        let len = text.bytes().len() - done.bytes;
        let starts = &mut batch.starts;
        batch.region = region;
        batch.count = match (layout, line_end) {
            (Layout::OneLine, LF) => find_starts::<_, 1, LF>(simd, region, len, starts),
            (Layout::OneLine, _) => find_starts::<_, 1, CRLF>(simd, region, len, starts),
            (Layout::TwoLines, LF) => find_starts::<_, 2, LF>(simd, region, len, starts),
            (Layout::TwoLines, _) => find_starts::<_, 2, CRLF>(simd, region, len, starts),
        };
        if batch.count == 0 {
            return done;
        }
        let answered = kernel(&batch);
        done += Position { bytes: batch.starts[answered].into(), lines: layout.lines() * answered };
        if answered < batch.count {
            return done;
        }
    }
}

impl<'a> Batch<'a> {
    /// The bytes that lie `skip` past an offset in the region.
    #[inline(always)]
    pub fn bytes<const N: usize>(&self, offset: u16, skip: u8) -> &'a [u8; N] {
        let bytes = &self.region[usize::from(skip)..][usize::from(offset)..];
        bytes.first_chunk().expect("a region is padded")
    }

    /// A whole case, with its line ends.
    pub fn case(&self, at: usize) -> &'a [u8] {
        &self.region[self.starts[at].into()..self.starts[at + 1].into()]
    }

    /// The length of a case without its first `skip` bytes and its last line end. If it is too
    /// short for that, the result wraps around to a length that no kernel takes.
    #[inline(always)]
    pub fn line_len(&self, at: usize, skip: u8) -> usize {
        let case_len = self.starts[at + 1].wrapping_sub(self.starts[at]);
        case_len.wrapping_sub(u16::from(skip + self.line_end)).into()
    }

    /// The lengths of the cases from `first` on, one case to a lane. They include the line ends, and
    /// stop at the most that a lane can hold as a signed number.
    #[inline(always)]
    pub fn lens<S: Simd>(&self, simd: S, first: usize) -> Column<S> {
        let starts = |from| S::u16s::from_slice(simd, &self.starts[first + from..][..S::u16s::LEN]);
        let lens = |from| (starts(from + 1) - starts(from)).min(i8::MAX as u16);
        lens(0).relaxed_narrow(lens(S::u16s::LEN))
    }

    /// The 16 bytes that lie `skip` bytes into each case from `first` on, one case to a lane.
    #[inline(always)]
    pub fn columns<S: Simd>(&self, simd: S, first: usize, skip: u8) -> Columns<S> {
        let starts = &self.starts[first..][..Column::<S>::LEN];
        to_columns(
            simd,
            #[inline(always)]
            |lane| self.bytes(starts[lane], skip),
        )
    }

    /// Fills `items` with the bytes at the `offset` of each case.
    #[inline(always)]
    pub fn gather<const N: usize>(
        &self,
        items: &mut [[u8; N]; BATCH],
        offset: impl Fn(usize) -> u16,
    ) {
        /// The cases in one round of the unrolled loop.
        const GROUP: usize = 8;

        let region = self.region;
        let groups = items.as_chunks_mut::<GROUP>().0.iter_mut().take(self.count.div_ceil(GROUP));
        for (group, items) in groups.enumerate() {
            for (at, item) in items.iter_mut().enumerate() {
                let bytes = &region[offset(GROUP * group + at).into()..];
                *item = *bytes.first_chunk().expect("a region is padded");
                // Left to itself, the compiler moves them into a vector one by one, which is slower.
                std::hint::black_box(());
            }
        }
    }

    /// Has `answer` write the line for each of `cases` in turn, and returns how many it took.
    ///
    /// `answer` gets the index of a case and `ROOM` bytes to write in. It returns the length to keep,
    /// or `None` to refuse the case.
    ///
    /// If `with_input` is set, the case comes before its answer as it stands, without its first `skip`
    /// bytes. So one that is not in the standard spelling, or is longer than a block, must be refused.
    #[inline(always)]
    pub fn answer_each<const ROOM: usize>(
        &self,
        cases: Range<usize>,
        skip: u8,
        with_input: bool,
        output: &mut Output,
        mut answer: impl FnMut(usize, &mut [u8; ROOM]) -> Option<usize>,
    ) -> usize {
        let room = output.room(cases.len() * (BLOCK + 1 + ROOM));
        let mut written = 0;
        let mut at = cases.start;
        while at < cases.end.min(BATCH) {
            let mut answer_start = written;
            if with_input {
                let len = self.line_len(at, skip).min(BLOCK);
                let case = &mut room[written..][..=BLOCK];
                case[..BLOCK].copy_from_slice(self.bytes::<BLOCK>(self.starts[at], skip));
                case[len] = b'\t';
                answer_start += len + 1;
            }
            let line = room[answer_start..].first_chunk_mut().expect("room was made for each");
            let Some(len) = answer(at, line) else { break };
            written = answer_start + len;
            at += 1;
        }
        output.commit(written);
        at - cases.start
    }
}
