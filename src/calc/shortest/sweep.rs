//! One exhaustive search: every value that the calculator can show within a number of keys.
//!
//! It covers the whole state. It leaves out only sequences that are no shorter than one it covers,
//! and the argument for each such rule stands beside it, marked "Rule".

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use self::NodeState::{Get1, Pending, Wait};
use crate::calc::answers::MOST_KEYS;
use crate::calc::model::{SCREEN_MAX, append, binary, unary};
use crate::calc::{ButtonKeys, Buttons, Key, Target};

/// A node with fewer keys left is quicker to explore again than to look up.
const WORTH_KEEPING: usize = 5;

/// The most nodes kept, which bounds memory. Past it the sweep is as exact, but repeats work.
const MAX_KEPT: usize = 900_000;

/// About the most bytes that a sweep of this many states takes.
pub fn most_memory(states: u64) -> usize {
    // At most about one state in this many is kept.
    const STATES_PER_NODE: u64 = 16;
    // A table that grows is in memory twice for a moment.
    (states / STATES_PER_NODE).min(MAX_KEPT as u64) as usize * 2 * size_of::<(Node, Path)>()
}

/// The calculator outside GET2.
///
/// X is the screen in PENDING, and is overwritten before it is read in the other states. GET2 is
/// passed through within one move, in [`Sweep::operand`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Node {
    state: NodeState,
    screen: i32,
    memory: Memory,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum NodeState {
    /// EMPTY or WAIT, which every key treats alike.
    Wait,
    Get1,
    /// Rule: the operator is left open until it is applied. Each one has the same effect when it is
    /// pressed, so any can stand in the path until then. So no two are ever pressed in a row.
    Pending,
}

/// The calculator in GET2, where the screen shows a right operand.
#[derive(Clone, Copy)]
struct Get2 {
    x: i64,
    /// Where in the path the open operator stands.
    operator_at: usize,
    screen: i64,
    memory: Memory,
    /// Whether the operand began with `mr`.
    is_recalled: bool,
}

/// M, if it will be recalled again before the next `ms`.
///
/// Rule: an `ms` that is never recalled can be deleted, so each one owes a recall, and each recall
/// guesses whether it is the last. After the last, M has no effect and is forgotten, which merges
/// the nodes that differ only in it.
type Memory = Option<i32>;

/// The keys pressed so far. The items after them mean nothing.
type Path = [Key; MOST_KEYS];

/// The budget ran out.
pub(crate) struct OverBudget;

/// Whether a part of the sweep finished within the budget.
type Swept = Result<(), OverBudget>;

pub(crate) struct Sweep<'a, F> {
    buttons: Buttons,
    /// The largest magnitude worth having on the screen.
    largest: i64,
    /// The most keys in a sequence.
    limit: usize,
    budget: &'a mut u64,
    found: F,
    /// The keys that led to the node being explored.
    path: Path,
    /// The fewest keys known for each node kept.
    fewest: FxHashMap<Node, u8>,
    /// The nodes still to explore, by their number of keys.
    queues: Vec<Vec<(Node, Path)>>,
}

impl<'a, F: FnMut(Target, &[Key])> Sweep<'a, F> {
    /// Calls `found` with every target that `limit` keys can show, and keys that do, always in the
    /// same order. Each state looked at takes one from `budget`.
    pub fn run(buttons: Buttons, limit: usize, budget: &'a mut u64, found: F) -> Swept {
        // Rule: without subtraction, no operation makes a magnitude smaller, except times zero,
        // whose result `ac` gives at once. So nothing over the largest target leads to a target.
        let largest = if buttons.can_subtract() { SCREEN_MAX } else { Target::MAX as i64 };
        let mut sweep = Self {
            buttons,
            largest,
            limit,
            budget,
            found,
            path: [Key::Clear; MOST_KEYS],
            fewest: FxHashMap::default(),
            queues: vec![Vec::new(); limit + 1],
        };
        sweep.arrive(Wait, 0, None, 0)?;
        sweep.arrive(Wait, 0, Some(0), 0)?;
        for keys in 0..=limit {
            for (node, path) in std::mem::take(&mut sweep.queues[keys]) {
                if usize::from(sweep.fewest[&node]) == keys {
                    sweep.path = path;
                    sweep.explore(node, keys)?;
                }
            }
        }
        Ok(())
    }

    /// Presses `key` as the one after the first `keys`, and arrives at a node.
    #[inline(always)]
    fn press(
        &mut self,
        key: Key,
        state: NodeState,
        screen: i64,
        memory: Memory,
        keys: usize,
    ) -> Swept {
        self.path[keys] = key;
        self.arrive(state, screen, memory, keys + 1)
    }

    /// Reaches a node after `keys` keys, and explores it now, later or not at all.
    #[inline(always)]
    fn arrive(&mut self, state: NodeState, screen: i64, memory: Memory, keys: usize) -> Swept {
        *self.budget = self.budget.checked_sub(1).ok_or(OverBudget)?;
        if screen.abs() > self.largest {
            return Ok(());
        }
        self.show(screen, memory, keys);
        let node = Node { state, screen: screen as i32, memory };
        let left = self.limit - keys;
        if left < self.keys_needed(node) {
            Ok(())
        } else if left < WORTH_KEEPING {
            self.explore(node, keys)
        } else {
            self.keep(node, keys)
        }
    }

    /// Reports the screen if it is a target, and no recall is owed.
    #[inline(always)]
    fn show(&mut self, screen: i64, memory: Memory, keys: usize) {
        if memory.is_none()
            && let Some(target) = u16::try_from(screen).ok().and_then(Target::new)
        {
            (self.found)(target, &self.path[..keys]);
        }
    }

    /// A lower bound on the further keys that lead from `node` to a target not yet passed.
    #[inline(always)]
    fn keys_needed(&self, node: Node) -> usize {
        match node.memory {
            None => 1,
            // Rule: a recall alone shows what the screen has shown before, so a key must follow it.
            Some(memory) if node.state == Pending || node.screen == memory || node.screen == 0 => 2,
            // By the rule in `explore`, M can be recalled here only as a right operand. So an
            // operator comes first.
            Some(_) => 3,
        }
    }

    /// Rule: the future depends on the node alone, so only its shortest path matters.
    fn keep(&mut self, node: Node, keys: usize) -> Swept {
        let is_full = self.fewest.len() >= MAX_KEPT;
        match self.fewest.entry(node) {
            Entry::Occupied(fewest) if usize::from(*fewest.get()) <= keys => return Ok(()),
            _ if is_full => return self.explore(node, keys),
            entry => entry.insert_entry(keys as u8),
        };
        self.queues[keys].push((node, self.path));
        Ok(())
    }

    /// Tries each key that is worth pressing at `node`. At least one key is left.
    fn explore(&mut self, node: Node, keys: usize) -> Swept {
        let Node { state, memory, .. } = node;
        let screen = i64::from(node.screen);
        for key in self.buttons.between(Key::Negate, Key::Square) {
            self.press(key, Wait, unary(key, screen), memory, keys)?;
        }
        if memory.is_none() {
            self.press(Key::Store, state, screen, Some(node.screen), keys)?;
        }
        // Rule: `ac`, and a digit or `mr` that replaces the screen, keep nothing but M. The keys
        // since M was stored are then wasted, and one `ac` can stand for them all. So these come
        // only straight after `ms` or `ac`, or at the start.
        let is_just_stored = memory == Some(node.screen);
        if is_just_stored && screen != 0 {
            self.press(Key::Clear, Wait, 0, memory, keys)?;
        }
        match state {
            Pending => return self.start_operand(screen, memory, keys),
            Get1 => {
                for digit in self.appendable_digits(screen) {
                    self.press(digit, Get1, append(screen, digit), memory, keys)?;
                }
            }
            Wait if is_just_stored || screen == 0 => {
                for digit in self.buttons.digits() {
                    self.press(digit, Get1, digit as i64, memory, keys)?;
                }
                if let Some(stored) = memory {
                    self.press(Key::Recall, Get1, stored.into(), None, keys)?;
                    self.press(Key::Recall, Get1, stored.into(), memory, keys)?;
                }
            }
            Wait => {}
        }
        match self.buttons.operators().next() {
            Some(operator) => self.press(operator, Pending, screen, memory, keys),
            None => Ok(()),
        }
    }

    /// Rule: nothing is appended to 0. Without that 0 the same digits give the same value in fewer
    /// places. So the screen never has a leading zero, and its value says all about it.
    fn appendable_digits(&self, screen: i64) -> ButtonKeys {
        if screen == 0 { Buttons::from_bits(0).digits() } else { self.buttons.digits() }
    }

    /// Rule: `mr` can only start an operand. Later it would wipe out digits that were either typed
    /// in vain or have just been stored, and so are on the screen already.
    fn start_operand(&mut self, x: i64, memory: Memory, keys: usize) -> Swept {
        // Only one `ms` can have followed the operator that led to PENDING.
        let operator_at = if self.path[keys - 1] == Key::Store { keys - 2 } else { keys - 1 };
        let typed = Get2 { x, operator_at, screen: 0, memory, is_recalled: false };
        if let Some(stored) = memory {
            let recalled = Get2 { screen: stored.into(), is_recalled: true, ..typed };
            self.operand(Key::Recall, Get2 { memory: None, ..recalled }, keys)?;
            self.operand(Key::Recall, recalled, keys)?;
        }
        for digit in self.buttons.digits() {
            self.operand(digit, Get2 { screen: digit as i64, ..typed }, keys)?;
        }
        Ok(())
    }

    /// Presses `key`, which leads to `state`, and goes on in every way.
    #[inline(always)]
    fn operand(&mut self, key: Key, state: Get2, keys: usize) -> Swept {
        let Get2 { screen, memory, is_recalled, .. } = state;
        // Rule: an owed recall takes a key to leave GET2, `mr` and a key after it. And no sequence
        // ends on an operand that was only typed, since typing it from the start is shorter.
        let needed = if memory.is_some() { 3 } else { usize::from(!is_recalled) };
        if keys + 1 + needed > self.limit || screen.abs() > self.largest {
            return Ok(());
        }
        self.path[keys] = key;
        self.show(screen, memory, keys + 1);
        if keys + 1 == self.limit {
            return Ok(());
        }
        self.continue_operand(state, keys + 1)
    }

    /// Tries each key that is worth pressing in GET2.
    fn continue_operand(&mut self, state: Get2, keys: usize) -> Swept {
        let Get2 { x, operator_at, screen, memory, is_recalled } = state;
        for operator in self.buttons.operators() {
            self.path[operator_at] = operator;
            self.press(operator, Pending, binary(x, operator, screen), memory, keys)?;
            for key in self.buttons.between(Key::Negate, Key::Square) {
                let right = unary(key, screen);
                if right.abs() <= self.largest {
                    self.press(key, Wait, binary(x, operator, right), memory, keys)?;
                }
            }
        }
        if memory.is_none() {
            self.operand(Key::Store, Get2 { memory: Some(screen as i32), ..state }, keys)?;
        }
        if self.path[keys - 1] == Key::Store {
            self.press(Key::Clear, Wait, 0, memory, keys)?;
        }
        // This test only saves time. Without it, `operand` would refuse each digit for lack of keys.
        if is_recalled || keys + 2 <= self.limit {
            for digit in self.appendable_digits(screen) {
                self.operand(digit, Get2 { screen: append(screen, digit), ..state }, keys)?;
            }
        }
        Ok(())
    }
}
