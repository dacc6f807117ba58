//! Applies moves to a layer of values, and records the keys that lead to each value that is new.

use std::hint::select_unpredictable as select;

use fearless_simd::{i16x16, prelude::*};

use super::moves::{Mode, MoveGroup, Moves, Scaling, TypedNumber};
use super::values::{NearSet, PADDING, PerValue, ValueSet, set_bits};
use crate::calc::answers::{KeyList, PackedKeys, SetAnswers};
use crate::calc::{Buttons, Key, Target};

/// The values that take one number of keys, as a set for each [`Mode`].
pub(super) type Layer = [ValueSet; 2];

#[derive(Default)]
pub(super) struct SearchTree {
    /// The values that the search still wants.
    pub unseen: NearSet,
    /// The values found in PENDING, whose paths lack the concluding operator.
    pub pending: NearSet,
    /// For each value found, the keys that lead to it. All paths start at zero. Its own stays empty,
    /// because zero is never in `unseen`.
    pub paths: PerValue<PackedKeys>,
    links: PerValue<Link>,
    candidates: Candidates,
}

#[derive(Clone, Copy, Default)]
struct Link {
    /// The value before the last move. Its path has the keys that an incomplete path has lost.
    parent: i16,
    /// The number of keys, a concluding operator included.
    cost: u16,
}

impl SearchTree {
    /// Starts again from zero, looking for `wanted`.
    pub fn reset(&mut self, wanted: NearSet) {
        self.unseen = wanted.without(&NearSet::ZERO);
        self.pending = NearSet::default();
    }

    /// Finds numbers by typing them.
    #[inline(always)]
    pub fn type_numbers(&mut self, numbers: &[TypedNumber], cost: usize) {
        for number in numbers {
            if self.unseen.remove(number.value) {
                self.paths[number.value] = number.keys;
                self.links[number.value] = Link { parent: 0, cost: cost as u16 };
            }
        }
    }

    /// Finds what the moves of `group` make of `layer`.
    #[inline(always)]
    pub fn apply<S: Simd>(
        &mut self,
        simd: S,
        layer: &Layer,
        group: &MoveGroup,
        addend_keys: &PerValue<PackedKeys>,
        cost: usize,
    ) {
        let Self { unseen, paths, links, .. } = self;
        let (values, addends) = (&layer[Mode::Pending as usize], &group.addends);
        // Adding a number to a set shifts its bits. So all sums of a value and an addend come from
        // shifting the larger set by each member of the smaller.
        let by_value = values.members().len() < addends.members().len();
        let (shifts, shifted) = if by_value { (values, addends) } else { (addends, values) };
        for shift in shifts.members().iter().copied().map(i32::from) {
            unseen.remove_sums(
                simd,
                shifted,
                shift,
                #[inline(always)]
                |sum| {
                    let parent = if by_value { shift } else { sum - shift };
                    paths[sum] = paths[parent].then(addend_keys[sum - parent]);
                    links[sum] = Link { parent: parent as i16, cost: cost as u16 };
                },
            );
        }
        self.apply_scalings(simd, layer, &group.scalings, cost as u16);
    }

    /// Applies each scaling to the values of the mode that it starts from, by way of [`Candidates`].
    #[inline(always)]
    fn apply_scalings<S: Simd>(&mut self, simd: S, layer: &Layer, scalings: &[Scaling], cost: u16) {
        let Self { unseen, paths, links, candidates, .. } = self;
        let len = candidates.list(simd, scalings, layer);
        for start in (0..len).step_by(LANES) {
            let results = candidates.results[start..].first_chunk().expect("the list has room");
            let listed_lanes = u64::MAX >> LANES.saturating_sub(len - start);
            let may_be_new = unseen.members_among(simd, results) & listed_lanes;
            for lane in set_bits(may_be_new) {
                let value = results[lane].into();
                if unseen.remove(value) {
                    let scaling = &scalings[usize::from(candidates.scaling_indexes[start + lane])];
                    let parent = candidates.parents[start + lane];
                    paths[value] = paths[parent.into()].then(scaling.keys);
                    links[value] = Link { parent, cost };
                }
            }
        }
    }

    /// The answers, once the search has ended.
    #[inline(always)]
    pub fn answers(&self, buttons: Buttons, moves: &Moves) -> Box<SetAnswers> {
        // Any operator concludes a path that ends in PENDING.
        let operator = buttons.operators().next();
        let conclusion = PackedKeys::of(operator.as_slice());
        let mut answers = Box::<SetAnswers>::default();
        let mut are_complete = true;
        // This has no branch and takes 64 targets at a time, so it compiles to vector code.
        for (start, group) in (0..).step_by(64).zip(answers.packed.chunks_mut(64)) {
            let (pending, unseen) = (self.pending.mask_from(start), self.unseen.mask_from(start));
            let paths = self.paths.starting_at(start);
            for (bit, (answer, &path)) in group.iter_mut().zip(paths).enumerate() {
                let path = select(pending >> bit & 1 == 1, path.then(conclusion), path);
                *answer = select(unseen >> bit & 1 == 1, PackedKeys::EMPTY, path);
                are_complete &= answer.is_complete();
            }
        }
        if !are_complete {
            for target in Target::all() {
                if !answers.packed[target.index()].is_complete() {
                    let value = target.get().into();
                    let mut keys = self.keys(value);
                    keys.extend(operator.filter(|_| self.pending.contains(value)));
                    answers.set(target, &keys);
                }
            }
        }
        if let Some(operator) = operator {
            self.end_in_operands(&mut answers, operator, moves);
        }
        answers
    }

    /// Improves answers by appending digits in GET2, as in `3 + 3 + ms mr 8`. That saves the `ac`
    /// of the search's own move, but only at the end, as the next key would apply the operator.
    #[inline(always)]
    fn end_in_operands(&self, answers: &mut SetAnswers, operator: Key, moves: &Moves) {
        let recall = [operator, Key::Store, Key::Recall];
        for (len, scale) in [(1, 10), (2, 100)] {
            for start in (1..=Target::MAX as i32 / scale).filter(|&it| self.pending.contains(it)) {
                // The cost of `start` includes the operator, so this adds `ms mr` and the digits.
                let cost = self.links[start].cost + 2 + len;
                for suffix in moves.typed(len.into()) {
                    let value = start * scale + suffix.value;
                    if let Some(target) = Target::new(value as u16)
                        && cost < self.links[value].cost
                    {
                        let mut keys = self.keys(start);
                        keys.extend(recall);
                        keys.extend(suffix.keys.keys());
                        answers.set(target, &keys);
                    }
                }
            }
        }
    }

    /// The whole path to `value`. A long path has lost its first keys, which its parent's path has.
    fn keys(&self, value: i32) -> KeyList {
        let path = self.paths[value];
        if path.is_complete() {
            return path.keys().collect();
        }
        let parent = self.links[value].parent.into();
        let mut keys = self.keys(parent);
        keys.extend(path.keys_after(self.paths[parent]));
        keys
    }
}

/// How many results are looked up at once.
const LANES: usize = 64;

/// The results of many scalings on many values, among which the search looks for new values.
///
/// The plain algorithm works out each result and looks it up. But fifteen in sixteen have been seen
/// before, and a scaling has only a few values within its reach. So the results of all the scalings
/// are first listed end to end, and then looked up a full vector at a time. Without that, an input
/// that is mostly searches takes 1.25 times as long on a Zen 4.
///
/// The three lists have an item for each result.
#[derive(Default)]
struct Candidates {
    results: Vec<i16>,
    parents: Vec<i16>,
    scaling_indexes: Vec<u16>,
}

impl Candidates {
    /// Fills the lists from their start, and returns the number of results.
    #[inline(always)]
    fn list<S: Simd>(&mut self, simd: S, scalings: &[Scaling], layer: &Layer) -> usize {
        let mut len = 0;
        for (index, scaling) in scalings.iter().enumerate() {
            let (count, vectors) = layer[scaling.from as usize].within(scaling.reach);
            let room = len + count + LANES;
            if self.results.len() < room {
                self.results.resize(room, 0);
                self.parents.resize(room, 0);
                self.scaling_indexes.resize(room, 0);
            }
            // Whole vectors are stored, and the next scaling overwrites the excess.
            for (at, parents) in vectors.iter().enumerate() {
                let range = len + at * PADDING..len + (at + 1) * PADDING;
                let results = scaling.apply(i16x16::load_array_ref(simd, parents));
                results.store_slice(&mut self.results[range.clone()]);
                self.parents[range.clone()].copy_from_slice(parents);
                self.scaling_indexes[range].fill(index as u16);
            }
            len += count;
        }
        len
    }
}
