//! The default search: breadth first over screen values, once for each button set.
//!
//! A *move* is a run of keys that takes any value `v` on the screen to `f(v)`, such as `+ 4 2` or
//! `ms mr 7` (`moves.rs`). Its *cost* is the keys that it adds to an answer.
//! Let the layer `V(k)` be the values that
//! take `k` keys to show and no fewer. Then `V(0) = {0}`, and
//!
//! ```text
//! V(k) = { numbers of k digits } ∪ { f(v) : f is a move of c keys, v ∈ V(k − c) } − V(0..k)
//! ```
//!
//! So with `2s`, `V(1) = {2}`, `V(2) = {4, 22}`, and `ms mr 2` puts 42 in `V(5)`. Each layer is kept
//! once for each [`Mode`], as bits, so one shift applies a move `+ n` to all of it.
//!
//! **It finds every reachable target.** It ends only when it has them all, or when the last
//! [`MAX_COST`] layers are empty and so no move can add a value.
//!
//! - With subtraction, every value is a multiple of the digits' greatest common divisor. Adding
//!   and subtracting single digits reaches each multiple, in an order that never strays more than
//!   9 outside the targets. Each such addition or subtraction is a move.
//! - Without it no key shrinks a value, so nothing past 1000 leads back. With `+`, each value is a
//!   sum of single digits. Without `+`, each comes from appending, squaring and multiplying. A test
//!   of all sets against `judge/reach.rs` shows that the moves cover every such product.
//!
//! The search's answers are short, but not always shortest, because it keeps the memory only within a move
//! and visits only values near the targets.

mod moves;
mod tree;
mod values;

use std::cell::RefCell;

use fearless_simd::{Simd, dispatch};

use self::moves::{MAX_COST, Mode, Moves, TypedNumber};
use self::tree::{Layer, SearchTree};
use self::values::{NEAR, NearSet};
use super::answers::SetAnswers;
use super::{Buttons, Key, Target};
use crate::simd::Vectors;

/// The default answers for `buttons`.
#[inline(never)]
pub(super) fn search(buttons: Buttons, vectors: Vectors) -> Box<SetAnswers> {
    thread_local! {
        static SEARCH: RefCell<Box<Search>> = RefCell::default();
    }
    SEARCH.with_borrow_mut(|search| dispatch!(vectors.0, simd => search.run(simd, buttons)))
}

/// The tables of a search, kept for the thread's next one.
#[derive(Default)]
struct Search {
    moves: Moves,
    /// The last `V(k)`, at `k % RING`.
    layers: [Layer; RING],
    tree: SearchTree,
}

/// A move reaches back at most [`MAX_COST`] layers from the one being made.
const RING: usize = MAX_COST + 1;

fn is_empty(layer: &Layer) -> bool {
    layer.iter().all(|values| values.members().is_empty())
}

impl Search {
    #[inline(always)]
    fn run<S: Simd>(&mut self, simd: S, buttons: Buttons) -> Box<SetAnswers> {
        let buttons = buttons.useful();
        let Some(divisor) = buttons.divisor() else { return Box::default() };
        let unreachable = Target::MAX - Target::MAX / divisor;
        self.moves.clear();
        // Without subtraction, no value outside the targets leads back to one.
        self.tree.reset(if buttons.can_subtract() { NearSet::ALL } else { NearSet::TARGETS });
        self.set_layer(0, &NearSet::default(), &NearSet::ZERO);

        let mut newly_shown = NearSet::ZERO;
        let mut cost = 0;
        // This is the cost of the last layer that was not empty.
        let mut last_find = 0;
        while cost <= last_find + MAX_COST {
            cost += 1;
            self.moves.make(buttons, cost);

            // A value is kept only in the mode that finds it first. PENDING goes first, since nearly
            // every move starts there, and a shown value needs one more key to get there.
            let unseen = self.tree.unseen;
            let is_done = self.apply_moves(simd, cost, Mode::Pending, unreachable);
            let newly_pending = unseen.without(&self.tree.unseen);
            self.tree.pending = self.tree.pending.union(&newly_pending);
            if is_done {
                break;
            }
            // An operator takes a shown value to PENDING, one key later.
            let pending = newly_pending.union(&newly_shown);

            let unseen = self.tree.unseen;
            self.tree.type_numbers(self.moves.typed(cost), cost);
            if self.apply_moves(simd, cost, Mode::Shown, unreachable) {
                break;
            }
            newly_shown = unseen.without(&self.tree.unseen);

            self.set_layer(cost, &pending, &newly_shown);
            if !is_empty(&self.layers[cost % RING]) {
                last_find = cost;
            }
            if buttons.can_subtract() {
                self.add_far_operands(buttons, cost);
            }
        }
        self.tree.answers(buttons, &self.moves)
    }

    #[inline(always)]
    fn set_layer(&mut self, cost: usize, pending: &NearSet, shown: &NearSet) {
        self.layers[cost % RING][Mode::Pending as usize].assign(pending);
        self.layers[cost % RING][Mode::Shown as usize].assign(shown);
    }

    /// Finds the values whose last move ends in the mode `to` after `cost` keys.
    /// It stops and returns `true` as soon as only `unreachable` targets are left.
    #[inline(always)]
    fn apply_moves<S: Simd>(&mut self, simd: S, cost: usize, to: Mode, unreachable: usize) -> bool {
        // No move finds anything from `V(0)`, where zero is shown and no operator is pending.
        for move_cost in 1..=(cost - 1).min(MAX_COST) {
            let layer = &self.layers[(cost - move_cost) % RING];
            if is_empty(layer) {
                continue;
            }
            let group = self.moves.group(move_cost, to);
            self.tree.apply(simd, layer, group, &self.moves.addend_keys, cost);
            if self.tree.unseen.count_shared(&NearSet::TARGETS) == unreachable {
                return true;
            }
        }
        false
    }

    /// Lets a square or a number of four digits be a left operand, as in `9 9 s - 9 4 s`.
    fn add_far_operands(&mut self, buttons: Buttons, cost: usize) {
        // With the operator after them, `9 9 s` takes four keys and `1 2 3 4` takes five.
        const SQUARE_COST: usize = 4;
        const FOUR_DIGIT_COST: usize = 5;

        let mut add = |TypedNumber { value, keys }| {
            if value >= NEAR && !self.layers[SQUARE_COST][Mode::Pending as usize].contains(value) {
                self.layers[cost][Mode::Pending as usize].insert(value);
                self.tree.paths[value] = keys;
            }
        };
        match cost {
            SQUARE_COST if buttons.works(Key::Square) => {
                for &TypedNumber { value, keys } in self.moves.typed(2) {
                    add(TypedNumber { value: value * value, keys: keys.push(Key::Square) });
                }
            }
            FOUR_DIGIT_COST => self.moves.typed(4).iter().copied().for_each(add),
            _ => {}
        }
    }
}
