//! The `calc` workloads.

use std::{io, iter};

use fearless_simd::{dispatch, mask8x16, prelude::*, u8x16};
use rustc_hash::FxHashMap;

use super::pieces::{Padded, PieceBuffer, PieceWriter};
use super::random::Random;
use crate::calc::{BUTTON_LETTERS, Buttons, Solver, Target};
use crate::judge::{Reachable, TargetSet};

/// How many button sets `calc-few` has.
const FEW_SETS: usize = 64;

/// How many ways `calc-many` has to rearrange the buttons from one case to the next.
const SHUFFLES: usize = 1024;

/// `calc-edges` has every case whose shortest answer has at least this many keys.
const LONG_ANSWER: usize = 22;

/// What the cases are limited to.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct CaseFilter {
    pub is_reachable: bool,
    pub buttons: Option<Buttons>,
}

impl CaseFilter {
    /// Every button set that a case may have.
    fn sets(self) -> impl Iterator<Item = Buttons> {
        Buttons::sets().skip(1).filter(move |&set| self.buttons.is_none_or(|only| set == only))
    }

    /// A set that is not empty and has a target to choose.
    #[inline(always)]
    fn choose_buttons(self, random: &mut Random) -> Buttons {
        if let Some(buttons) = self.buttons {
            return buttons;
        }
        loop {
            let buttons = Buttons::from_bits(1 + random.below(Buttons::SETS - 1) as u16);
            if !self.is_reachable || buttons.has_nonzero_digit() {
                return buttons;
            }
        }
    }
}

#[inline(always)]
fn any_target(random: &mut Random) -> Target {
    Target::new(1 + random.below(Target::MAX) as u16).expect("it is in range")
}

/// Draws targets until one is among `targets`.
#[inline(always)]
fn target_among(random: &mut Random, targets: &TargetSet) -> Target {
    loop {
        let target = any_target(random);
        if targets.contains(target.index()) {
            return target;
        }
    }
}

/// The parts that the text of a case is made from.
struct CaseTables {
    /// What follows the buttons.
    separator: u8,
    /// The line of each value up to the largest target.
    targets: [Padded<8>; Target::MAX + 1],
}

impl CaseTables {
    fn new(is_one_line: bool) -> Self {
        let line = |value| Padded::new(itoa::Buffer::new().format(value).bytes().chain([b'\n']));
        Self {
            separator: if is_one_line { b' ' } else { b'\n' },
            targets: std::array::from_fn(line),
        }
    }

    fn buttons(&self, letters: Vec<u8>) -> Padded<16> {
        Padded::new(letters.into_iter().chain([self.separator]))
    }

    #[inline(always)]
    fn spell(&self, buttons: &Padded<16>, target: Target, text: &mut PieceBuffer) {
        text.push(buttons);
        text.push(&self.targets[target.index()]);
    }
}

/// Writes those of the listed cases that `filter` allows, with the buttons in their standard order.
fn write_list(
    out: &mut PieceWriter,
    filter: CaseFilter,
    groups: impl Iterator<Item = Vec<(Buttons, Target)>>,
) -> io::Result<()> {
    let tables = CaseTables::new(out.is_one_line);
    let reachable = Reachable::default();
    let groups = groups.map(|mut cases| {
        if filter.is_reachable {
            cases.retain(|&(set, target)| reachable.contains(set, target));
        }
        cases
    });
    out.write_list(groups, |cases, text| {
        for same_set in cases.chunk_by(|a, b| a.0 == b.0) {
            let buttons = tables.buttons(same_set[0].0.to_string().into_bytes());
            same_set.iter().for_each(|&(_, target)| tables.spell(&buttons, target, text));
        }
    })
}

pub(super) fn all(out: &mut PieceWriter, filter: CaseFilter) -> io::Result<()> {
    write_list(out, filter, filter.sets().map(|set| with_every_target(set).collect()))
}

fn with_every_target(buttons: Buttons) -> impl Iterator<Item = (Buttons, Target)> {
    Target::all().map(move |target| (buttons, target))
}

/// The cases that solutions get wrong.
pub(super) fn edges(out: &mut PieceWriter, filter: CaseFilter) -> io::Result<()> {
    let reachable = Reachable::default();
    let set = |letters: &str| letters.parse::<Buttons>().expect("they are buttons");
    let target = |value| Target::new(value).expect("it is a target");

    let singles = Buttons::ALL.iter().map(|key| Buttons::from_iter([key]));
    let others = "+-*ns 0+-*ns 01 1+ 2+n 2468- 369+-*ns 5* 0123456789 0123456789+-*ns".split(' ');
    let extremes = singles.chain(others.map(set)).flat_map(|buttons| {
        [1, 2, 9, 10, 11, 99, 100, 111, 999, 1000].map(|value| (buttons, target(value)))
    });
    // With one digit and `s` or `*`, much is reached only by appending to a recalled result.
    let recalling = (2..10).flat_map(|digit| ["s", "*"].map(|rest| set(&format!("{digit}{rest}"))));
    let recalled = recalling
        .flat_map(with_every_target)
        .filter(|&(buttons, target)| reachable.contains(buttons, target));
    // The longest answers are all for one digit, perhaps zero, and `+` or `-`.
    let sparse =
        (1..10).flat_map(|digit| ["+", "-", "0+", "0-"].map(|rest| set(&format!("{digit}{rest}"))));
    let longest = sparse.flat_map(|buttons| {
        let solver = Solver::shortest(buttons);
        with_every_target(buttons).filter(move |case| solver.count_keys(case.1) >= LONG_ANSWER)
    });
    write_list(out, filter, iter::once(extremes.chain(recalled).chain(longest).collect()))
}

/// Writes `calc-few`. Each of its sets has one random order of its buttons.
pub(super) fn few(out: &mut PieceWriter, mut random: Random, filter: CaseFilter) -> io::Result<()> {
    let tables = CaseTables::new(out.is_one_line);
    let (mut sets, mut lines) = (Vec::new(), Vec::new());
    while sets.len() < filter.buttons.map_or(FEW_SETS, |_| 1) {
        let buttons = filter.choose_buttons(&mut random);
        if !sets.contains(&buttons) {
            let mut letters = buttons.to_string().into_bytes();
            random.shuffle(&mut letters);
            sets.push(buttons);
            lines.push(tables.buttons(letters));
        }
    }

    if filter.is_reachable {
        // The number of draws for a case is not known ahead, so the calling thread makes them all.
        let reachable = Reachable::default();
        let targets: Vec<_> = sets.iter().map(|&set| reachable.targets(set)).collect();
        let draw = |random: &mut Random| {
            let set = random.below(sets.len());
            (&lines[set], target_among(random, targets[set]))
        };
        let tasks = out.case_counts().map(|count| draw_cases(count, &mut random, draw));
        return out.write(tasks, |cases, text| {
            cases.into_iter().for_each(|(line, target)| tables.spell(line, target, text));
        });
    }
    // A case takes one draw for its set and one for its target.
    let tasks = out.case_counts().map(|count| (count, random.split_off(2 * count as u64)));
    out.write(tasks, |(count, mut random), text| {
        for _ in 0..count {
            let line = &lines[random.below(lines.len())];
            tables.spell(line, any_target(&mut random), text);
        }
    })
}

/// Draws `count` cases, one after another.
fn draw_cases<T>(count: usize, random: &mut Random, draw: impl Fn(&mut Random) -> T) -> Vec<T> {
    // A local copy can stay in registers.
    let mut local = random.clone();
    let cases = (0..count).map(|_| draw(&mut local)).collect();
    *random = local;
    cases
}

/// The buttons in some order, by their numbers. The separator counts as one more button, which always
/// works and is always last.
type Order = [u8; SEPARATOR + 1];

const SEPARATOR: usize = BUTTON_LETTERS.len();
const STANDARD_ORDER: Order = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];

/// A case of `calc-many`.
struct ShuffledCase {
    /// The index of the shuffle that is applied to the order of the case before.
    shuffle: u16,
    buttons: Buttons,
    target: Target,
}

/// Writes `calc-many`.
///
/// A fresh shuffle of the buttons for each case would be most of the work. So one order of all the
/// buttons is kept, and each case rearranges it by one of many shuffles that are made in advance.
pub(super) fn many(
    out: &mut PieceWriter,
    mut random: Random,
    filter: CaseFilter,
) -> io::Result<()> {
    let mut shuffles = [STANDARD_ORDER; SHUFFLES];
    shuffles.iter_mut().for_each(|shuffle| random.shuffle(&mut shuffle[..SEPARATOR]));

    if filter.is_reachable {
        // The number of draws for a case is not known ahead, so the calling thread makes them all.
        let (distinct, indexes) = distinct_targets(filter);
        let draw = |random: &mut Random| {
            let shuffle = random.below(SHUFFLES) as u16;
            let buttons = filter.choose_buttons(random);
            let targets = &distinct[usize::from(indexes[buttons.index()])];
            ShuffledCase { shuffle, buttons, target: target_among(random, targets) }
        };
        let tasks = out.case_counts().map(|count| draw_cases(count, &mut random, draw));
        return write_shuffled(out, &shuffles, tasks, |cases| cases);
    }
    let draw = |random: &mut Random| {
        let shuffle = random.below(SHUFFLES) as u16;
        let buttons = filter.choose_buttons(random);
        ShuffledCase { shuffle, buttons, target: any_target(random) }
    };
    // A case takes one draw each for its shuffle, its target and, unless they are given, its buttons.
    let draws = if filter.buttons.is_some() { 2 } else { 3 };
    let tasks = out.case_counts().map(|count| (count, random.split_off(draws * count as u64)));
    write_shuffled(out, &shuffles, tasks, |(count, mut start)| draw_cases(count, &mut start, draw))
}

/// The distinct sets of reachable targets, and for each button set the index of its own.
///
/// Most button sets reach the same targets as another, so this stays in the cache. Without it,
/// `calc-many --reachable` takes 1.26 times as long on a Zen 5.
fn distinct_targets(filter: CaseFilter) -> (Vec<TargetSet>, Vec<u16>) {
    let (reachable, mut known) = (Reachable::default(), FxHashMap::default());
    let (mut distinct, mut indexes) = (Vec::new(), vec![0; Buttons::SETS]);
    for buttons in filter.sets() {
        let targets = reachable.targets(buttons);
        indexes[buttons.index()] = *known.entry(targets).or_insert_with(|| {
            distinct.push(targets.clone());
            distinct.len() as u16 - 1
        });
    }
    (distinct, indexes)
}

/// Spells the cases of `calc-many`. On any thread, `cases_of` turns a task into those of its piece.
///
/// The order of the buttons passes from case to case, so a piece depends on all earlier ones. But
/// shuffles compose: each piece computes its own as one permutation, in parallel, and only applying
/// that permutation to the shared order is serial.
fn write_shuffled<Task: Send>(
    out: &mut PieceWriter,
    shuffles: &[Order; SHUFFLES],
    tasks: impl Iterator<Item = Task>,
    cases_of: impl Fn(Task) -> Vec<ShuffledCase> + Sync,
) -> io::Result<()> {
    let tables = CaseTables::new(out.is_one_line);
    let letter = |at| BUTTON_LETTERS.get(at).copied().unwrap_or(tables.separator);
    let level = out.settings.vectors.0;
    out.write_in_turns(tasks, STANDARD_ORDER, |task, text, turn| {
        let cases = cases_of(task);
        dispatch!(level, simd => {
            let mut permutation = u8x16::simd_from(simd, STANDARD_ORDER);
            for case in &cases {
                permutation = permutation.swizzle_dyn(shuffles[usize::from(case.shuffle)]);
            }
            let permute = |order: &Order| permutation.to_array().map(|at| order[usize::from(at)]);
            let order = turn.replace(permute)?;

            let (letters, zeros) = (u8x16::from_fn(simd, letter), u8x16::splat(simd, 0));
            let mut order = u8x16::simd_from(simd, order);
            for case in &cases {
                order = order.swizzle_dyn(shuffles[usize::from(case.shuffle)]);
                // This zeroes the letters of the broken buttons, puts all the letters in the case's
                // order, and closes the gaps.
                let bits = case.buttons.index() as u64 | 1 << SEPARATOR;
                let working = mask8x16::from_bitmask(simd, bits).select(letters, zeros);
                let shuffled = working.swizzle_dyn(order);
                let line = shuffled.compress(shuffled.simd_ne(0));
                text.push_prefix(line.as_array(), bits.count_ones() as usize);
                text.push(&tables.targets[case.target.index()]);
            }
            Ok(())
        })
    })
}
