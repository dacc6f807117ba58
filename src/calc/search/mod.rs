//! The default search: breadth first over screen values, once for each button set.
//!
//! A *move* is a run of keys that takes any value `v` on the screen to `f(v)`, such as `+ 4 2` or
//! `ms mr 7` (`moves.rs`). With `V(k)` the values that `k` keys are the first to show, `V(0) = {0}`
//! and
//!
//! ```text
//! V(k) = { numbers of k digits } ∪ { f(v) : f is a move of c keys, v ∈ V(k − c) } − V(0..k)
//! ```
//!
//! So with `2s`, `V(1) = {2}`, `V(2) = {4, 22}`, and `ms mr 2` puts 42 in `V(5)`. Each set is kept
//! once for each [`Mode`], as bits, so one shift applies a move `+ n` to all of it.
//!
//! **It finds every reachable target.** It ends only when it has them all, or when the last
//! [`MAX_COST`] sets are empty and so no move can add a value.
//!
//! - With subtraction, every value is a multiple of the digits' greatest common divisor. Adding
//!   and subtracting single digits reaches each multiple, in an order that never strays more than
//!   9 outside the targets, and those are moves.
//! - Without it no key shrinks a value, so nothing past 1000 leads back. With `+`, each value is a
//!   sum of single digits. Without `+`, each comes of appending, squaring and multiplying. That the
//!   moves cover every such product rests on a test, which holds all sets against `judge/reach.rs`.
//!
//! Its answers are short, but not always shortest, because it keeps the memory only within a move
//! and visits only values near the targets.

mod moves;
mod tree;
mod values;

use std::cell::RefCell;
use std::fmt;

use fearless_simd::{Simd, dispatch};

use self::moves::{MAX_COST, Mode, Moves, Typed};
use self::tree::{GROUP, Tree};
use self::values::{NEAR, Near, Values};
use super::answers::Answers;
use super::{Buttons, Key, Target, shortest};
use crate::simd::Vectors;

/// The answers of the `calc` job for one set of buttons.
///
/// Making it runs one search, of some tens of microseconds, that covers all the targets.
///
/// ```
/// use tristream::calc::{Key, Solver, Target};
///
/// let solver = Solver::new("2s".parse().unwrap());
/// let keys = [Key::Two, Key::Square, Key::Store, Key::Recall, Key::Two];
/// assert_eq!(solver.solve(Target::new(42).unwrap()), Some(keys.to_vec()));
/// assert_eq!(solver.solve(Target::new(43).unwrap()), None);
/// ```
pub struct Solver(Box<Answers>);

impl Solver {
    /// Searches with these buttons.
    pub fn new(buttons: Buttons) -> Self {
        Self(search(buttons, Vectors::best()))
    }

    /// The answers of `calc --shortest`, as quickly. They come from a table of precomputed proofs.
    ///
    /// ```
    /// use tristream::calc::{Solver, Target};
    ///
    /// let (buttons, target) = ("1-".parse().unwrap(), Target::new(89).unwrap());
    /// assert_eq!(Solver::new(buttons).solve(target).unwrap().len(), 10);
    /// assert_eq!(Solver::shortest(buttons).solve(target).unwrap().len(), 9);
    /// ```
    pub fn shortest(buttons: Buttons) -> Self {
        let mut solver = Self::new(buttons);
        shortest::improve(buttons, &mut solver.0);
        solver
    }

    /// Keys that show the target, or `None` if no keys do.
    pub fn solve(&self, target: Target) -> Option<Vec<Key>> {
        Some(self.0.keys(target).collect()).filter(|keys: &Vec<_>| !keys.is_empty())
    }

    /// Zero if the target is impossible.
    pub(crate) fn count_keys(&self, target: Target) -> usize {
        self.0.keys(target).count()
    }
}

impl fmt::Debug for Solver {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Solver").finish_non_exhaustive()
    }
}

#[inline(never)]
pub(super) fn search(buttons: Buttons, vectors: Vectors) -> Box<Answers> {
    thread_local! {
        static SEARCH: RefCell<Box<Search>> = RefCell::default();
    }
    SEARCH.with_borrow_mut(|search| dispatch!(vectors.0, simd => search.run(simd, buttons)))
}

/// The tables of a search, kept for the thread's next one.
#[derive(Default)]
struct Search {
    moves: Moves,
    /// By number of keys, in a ring.
    levels: [Level; RING],
    tree: Tree,
    /// The values to scale, filled up to whole groups with zeros, which every scaling leaves alone.
    groups: Vec<i16>,
}

const RING: usize = MAX_COST + 1;

/// The values that a number of keys is the first to bring to each mode.
#[derive(Default)]
struct Level {
    /// The near ones are listed first, in ascending order.
    pending: Values,
    /// In ascending order.
    shown: Vec<i16>,
}

impl Level {
    /// Its values in `mode` of a magnitude up to `reach`.
    #[inline(always)]
    fn within(&self, mode: Mode, reach: i32) -> &[i16] {
        let values = if mode == Mode::Pending { &self.pending.list } else { &self.shown };
        // Counting in vectors beats two binary searches, whose steps wait for each other.
        let (reach, mut below, mut up_to) = (reach as i16, 0, 0);
        for &value in values {
            below += u16::from(value < -reach);
            up_to += u16::from(value <= reach);
        }
        &values[below.into()..up_to.into()]
    }
}

impl Search {
    #[inline(always)]
    fn run<S: Simd>(&mut self, simd: S, buttons: Buttons) -> Box<Answers> {
        let buttons = buttons.useful();
        let Some(divisor) = buttons.divisor() else { return Box::default() };
        let is_done = |tree: &Tree| {
            tree.unseen.count_shared(&Near::TARGETS) == Target::MAX - Target::MAX / divisor
        };
        self.moves.clear();
        // Without subtraction, no value outside the targets leads back to one.
        self.tree.reset(if buttons.can_subtract() { Near::ALL } else { Near::TARGETS });
        self.levels[0].pending.clear();
        self.levels[0].shown.splice(.., [0]);

        let mut newly_shown = Near::ZERO;
        let (mut cost, mut last_find) = (0, 0);
        while cost <= last_find + MAX_COST {
            cost += 1;
            self.moves.make(buttons, cost);

            // PENDING goes first, since it is one key ahead for nearly everything that can follow.
            let unseen = self.tree.unseen;
            self.apply_moves(simd, cost, Mode::Pending);
            let newly_pending = unseen.without(&self.tree.unseen);
            self.tree.pending = self.tree.pending.union(&newly_pending);
            if is_done(&self.tree) {
                break;
            }
            let pending = newly_pending.union(&newly_shown);

            let unseen = self.tree.unseen;
            self.tree.plant(self.moves.typed(cost), cost);
            self.apply_moves(simd, cost, Mode::Shown);
            newly_shown = unseen.without(&self.tree.unseen);
            if is_done(&self.tree) {
                break;
            }

            let level = &mut self.levels[cost % RING];
            level.pending.assign(&pending);
            newly_shown.list_into(&mut level.shown);
            if !level.pending.list.is_empty() || !level.shown.is_empty() {
                last_find = cost;
            }
            if buttons.can_subtract() {
                self.add_far_operands(buttons, cost);
            }
        }
        self.tree.answers(buttons, &self.moves)
    }

    /// Finds the values whose last move ends in the mode `to` after `cost` keys.
    #[inline(always)]
    fn apply_moves<S: Simd>(&mut self, simd: S, cost: usize, to: Mode) {
        for last in 1..=cost.min(MAX_COST) {
            let (class, level) = (self.moves.class(last, to), &self.levels[(cost - last) % RING]);
            self.tree.add(simd, &level.pending, &class.addends, &self.moves.addend_keys, cost);
            let mut range = None;
            for scaling in &class.scalings {
                if range != Some((scaling.from, scaling.reach)) {
                    range = Some((scaling.from, scaling.reach));
                    level.within(scaling.from, scaling.reach).clone_into(&mut self.groups);
                    self.groups.resize(self.groups.len().next_multiple_of(GROUP), 0);
                }
                self.tree.scale(simd, &self.groups, scaling, cost);
            }
        }
    }

    /// Lets a square or a number of four digits be a left operand, as in `9 9 s - 9 4 s`.
    fn add_far_operands(&mut self, buttons: Buttons, cost: usize) {
        let mut add = |level: usize, Typed { value, keys }| {
            if value >= NEAR && !self.levels[4].pending.contains(value) {
                self.levels[level].pending.insert(value);
                self.tree.paths[value] = keys;
            }
        };
        match cost {
            4 if buttons.works(Key::Square) => {
                for &Typed { value, keys } in self.moves.typed(2) {
                    add(4, Typed { value: value * value, keys: keys.push(Key::Square) });
                }
            }
            5 => self.moves.typed(4).iter().for_each(|&typed| add(5, typed)),
            _ => {}
        }
    }
}
