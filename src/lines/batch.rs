//! The driver of every kernel for whole cases, which hands it a batch of them at a time.
//!
//! The driver vouches that a case has the right number of line ends, the last at its end. The
//! kernel vouches for every other byte.

use fearless_simd::{dispatch, prelude::*};

use super::starts::{Starts, find_starts};
use crate::simd::{Column, Columns, MOST_LANES, to_columns};
use crate::stream::{Output, Position, Region, Text};

/// The most cases in a batch.
pub(crate) const BATCH: usize = 4 * MOST_LANES;

/// How many lines a case has.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Layout {
    OneLine = 1,
    TwoLines = 2,
}

pub(crate) trait Kernel {
    /// Whether a CR is left to it, as part of a line.
    const TAKES_RETURNS: bool = false;

    /// Answers cases from the start of `batch` until it refuses one, and returns how many.
    fn answer<S: Simd>(&mut self, simd: S, batch: &Batch, output: &mut Output) -> usize;
}

/// Cases that have not been checked.
pub(crate) struct Batch<'a> {
    /// Where each starts, and so where the one before it ends. Past `count`, it holds anything.
    pub starts: Starts,
    pub count: usize,
    pub layout: Layout,
    /// 1 for LF, and 2 for CRLF.
    pub line_end: u8,
    pub region: &'a Region,
}

/// Has `kernel` answer the cases of `text`, all of which end their lines alike, until it refuses
/// one or one is longer than a region.
#[inline(never)]
pub(crate) fn run_batches<K: Kernel>(
    text: Text,
    layout: Layout,
    kernel: &mut K,
    output: &mut Output,
) -> Position {
    let line_end = if K::TAKES_RETURNS { 1 } else { text.line_end_len() };
    let mut batch = Batch { starts: [0; _], count: 0, layout, line_end, region: text.region(0) };
    let mut done = Position::default();
    dispatch!(text.vectors.0, simd => loop {
        batch.region = text.region(done.bytes);
        let (region, len, starts) = (batch.region, text.bytes().len() - done.bytes, &mut batch.starts);
        batch.count = match (layout, !K::TAKES_RETURNS && line_end == 2) {
            (Layout::OneLine, false) => find_starts::<_, 1, false>(simd, region, len, starts),
            (Layout::OneLine, true) => find_starts::<_, 1, true>(simd, region, len, starts),
            (Layout::TwoLines, false) => find_starts::<_, 2, false>(simd, region, len, starts),
            (Layout::TwoLines, true) => find_starts::<_, 2, true>(simd, region, len, starts),
        };
        let count = if batch.count > 0 { kernel.answer(simd, &batch, output) } else { 0 };
        output.cases += count as u64;
        done += Position { bytes: batch.starts[count].into(), lines: layout as usize * count };
        if count < batch.count.max(1) {
            return done;
        }
    })
}

impl<'a> Batch<'a> {
    /// The bytes from `skip` past an offset in the batch on.
    #[inline(always)]
    pub fn bytes<const N: usize>(&self, offset: u16, skip: u8) -> &'a [u8; N] {
        let bytes = &self.region[usize::from(skip)..][usize::from(offset)..];
        bytes.first_chunk().expect("a region is padded")
    }

    /// Fills `items` with the bytes at the `offset` of each case.
    #[inline(always)]
    pub fn gather<const N: usize>(
        &self,
        items: &mut [[u8; N]; BATCH],
        offset: impl Fn(usize) -> u16,
    ) {
        let region = self.region;
        for (group, items) in
            items.as_chunks_mut::<8>().0.iter_mut().take(self.count.div_ceil(8)).enumerate()
        {
            for (at, item) in items.iter_mut().enumerate() {
                *item = *region[offset(8 * group + at).into()..]
                    .first_chunk()
                    .expect("a region is padded");
                // Left to itself, the compiler moves them into a vector one by one, which is slower.
                std::hint::black_box(());
            }
        }
    }

    /// The 16 bytes that lie `skip` bytes into each case from `first` on, one case to a lane.
    #[inline(always)]
    pub fn columns<S: Simd>(&self, simd: S, first: usize, skip: u8) -> Columns<S> {
        let starts = &self.starts[first..][..Column::<S>::LEN];
        to_columns(simd, |lane| self.bytes(starts[lane], skip))
    }

    /// A whole case, with its line ends.
    pub fn case(&self, at: usize) -> &'a [u8] {
        &self.region[self.starts[at].into()..self.starts[at + 1].into()]
    }

    /// The lengths of some cases from `first` on, with their line ends, up to 127.
    #[inline(always)]
    pub fn lens<S: Simd>(&self, simd: S, first: usize) -> Column<S> {
        let starts = |from| S::u16s::from_slice(simd, &self.starts[first + from..][..S::u16s::LEN]);
        let lens = |from| (starts(from + 1) - starts(from)).min(127);
        lens(0).relaxed_narrow(lens(S::u16s::LEN))
    }
}
