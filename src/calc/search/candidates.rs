//! Applies many scalings to many values, and picks out the results that are new.
//!
//! The plain algorithm is to work out each result and look it up. But fifteen in sixteen have been
//! seen before, and a scaling has only a few values within its reach. So the results of all the
//! scalings are first listed end to end, and then looked up a full vector at a time.

use fearless_simd::{i16x16, prelude::*};

use super::moves::Scaling;
use super::values::{NearSet, PADDING, ValueSet, for_each_bit};

/// How many results are looked up at once.
const LANES: usize = 64;

/// Three lists of equal length, with an item for each result.
#[derive(Default)]
pub(super) struct Candidates {
    results: Vec<i16>,
    parents: Vec<i16>,
    scaling_indexes: Vec<u16>,
}

impl Candidates {
    /// Applies each scaling to the `values` of the mode that it starts from. Each result that is in
    /// `unseen` is taken out, and passed to `visit` with its parent and its scaling.
    #[inline(always)]
    pub fn find_new<S: Simd>(
        &mut self,
        simd: S,
        scalings: &[Scaling],
        values: &[ValueSet; 2],
        unseen: &mut NearSet,
        mut visit: impl FnMut(i32, i32, &Scaling),
    ) {
        let len = self.list(simd, scalings, values);
        for start in (0..len).step_by(LANES) {
            let results = self.results[start..].first_chunk().expect("the list has room");
            let listed_lanes = u64::MAX >> LANES.saturating_sub(len - start);
            let may_be_new = unseen.members_among(simd, results) & listed_lanes;
            for_each_bit(
                may_be_new,
                #[inline(always)]
                |lane| {
                    let value = self.results[start + lane].into();
                    if unseen.remove(value) {
                        let scaling = &scalings[usize::from(self.scaling_indexes[start + lane])];
                        visit(value, self.parents[start + lane].into(), scaling);
                    }
                },
            );
        }
    }

    /// Fills the lists from their start, and returns the number of results.
    #[inline(always)]
    fn list<S: Simd>(&mut self, simd: S, scalings: &[Scaling], values: &[ValueSet; 2]) -> usize {
        let mut len = 0;
        let mut index = 0;
        for run in scalings.chunk_by(|a, b| (a.from, a.reach) == (b.from, b.reach)) {
            let (count, vectors) = values[run[0].from as usize].within(run[0].reach);
            let room = len + run.len() * count + LANES;
            if self.results.len() < room {
                self.results.resize(room, 0);
                self.parents.resize(room, 0);
                self.scaling_indexes.resize(room, 0);
            }
            for scaling in run {
                // Whole vectors are stored, and the next scaling overwrites the excess.
                for (at, parents) in vectors.iter().enumerate() {
                    let range = len + at * PADDING..len + (at + 1) * PADDING;
                    let results = scaling.apply(i16x16::load_array_ref(simd, parents));
                    results.store_slice(&mut self.results[range.clone()]);
                    self.parents[range.clone()].copy_from_slice(parents);
                    self.scaling_indexes[range].fill(index);
                }
                len += count;
                index += 1;
            }
        }
        len
    }
}
