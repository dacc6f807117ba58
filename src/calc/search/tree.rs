//! The keys that lead to each value that the search has found.

use std::hint::select_unpredictable as select;

use fearless_simd::Simd;

use super::candidates::Candidates;
use super::moves::{Mode, MoveGroup, Moves, TypedNumber};
use super::values::{NearSet, PerValue, ValueSet};
use crate::calc::answers::{KeyList, PackedKeys, SetAnswers};
use crate::calc::{Buttons, Key, Target};

#[derive(Default)]
pub(super) struct SearchTree {
    /// The values that the search still wants.
    pub unseen: NearSet,
    /// The values found in PENDING, whose paths lack the concluding operator.
    pub pending: NearSet,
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
        self.paths[0] = PackedKeys::EMPTY;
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

    /// Finds what the moves of `group` make of `layer`, which has the values in each [`Mode`].
    #[inline(always)]
    pub fn apply<S: Simd>(
        &mut self,
        simd: S,
        layer: &[ValueSet; 2],
        group: &MoveGroup,
        addend_keys: &PerValue<PackedKeys>,
        cost: usize,
    ) {
        let Self { unseen, paths, links, candidates, .. } = self;
        let (values, addends) = (&layer[Mode::Pending as usize], &group.addends);
        // The larger set is shifted by each member of the smaller.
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
        candidates.find_new(
            simd,
            &group.scalings,
            layer,
            unseen,
            #[inline(always)]
            |value, parent, scaling| {
                paths[value] = paths[parent].then(scaling.keys);
                links[value] = Link { parent: parent as i16, cost: cost as u16 };
            },
        );
    }

    /// The answers, once the search has ended.
    #[inline(always)]
    pub fn answers(&self, buttons: Buttons, moves: &Moves) -> Box<SetAnswers> {
        // Any operator concludes a path that ends in PENDING.
        let operator = buttons.operators().next();
        let conclusion = PackedKeys::of(operator.as_slice());
        let mut answers = Box::<SetAnswers>::default();
        let mut all_fit = true;
        // This has no branch and takes a word of each set at a time, so it compiles to vector code.
        for (start, block) in (0..).step_by(64).zip(answers.packed.chunks_mut(64)) {
            let (pending, unseen) = (self.pending.word_from(start), self.unseen.word_from(start));
            for (bit, (answer, path)) in
                block.iter_mut().zip(self.paths.starting_at(start)).enumerate()
            {
                let path = select(pending >> bit & 1 == 1, path.then(conclusion), *path);
                *answer = select(unseen >> bit & 1 == 1, PackedKeys::EMPTY, path);
                all_fit &= answer.fits_in_word();
            }
        }
        if !all_fit {
            for target in Target::all() {
                if !answers.packed[target.index()].fits_in_word() {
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

    /// The whole path to `value`.
    fn keys(&self, value: i32) -> KeyList {
        let path = self.paths[value];
        if path.fits_in_word() {
            return path.keys().collect();
        }
        let parent = self.links[value].parent.into();
        let mut keys = self.keys(parent);
        keys.extend(path.keys_after(self.paths[parent]));
        keys
    }
}
