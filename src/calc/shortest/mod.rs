//! The fewest keys, proved.
//!
//! The default answer is an upper bound. Sweeps of one key, two keys and so on then look for a
//! shorter one. An answer is proved once a sweep of one key fewer has finished without beating it.
//!
//! This has been done in advance for every button set, and `table.rs` reads the result.

pub(crate) mod sweep;
pub(crate) mod table;

use std::fmt;

use rustc_hash::FxHashMap;

use self::sweep::Sweep;
pub(super) use self::table::{has_improvements, improve};
use super::answers::{KeyList, SetAnswers, TARGETS};
use super::{Buttons, Case, Key, Target, search};
use crate::simd::Vectors;

/// How many calculator states the proofs for one button set may look at, all targets together.
///
/// A budget counts work and not time, so the answers are the same on any machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Budget(u64);

impl Budget {
    /// A budget of this many states.
    pub const fn new(states: u64) -> Self {
        Self(states)
    }

    /// The number of states.
    pub const fn states(self) -> u64 {
        self.0
    }
}

impl Default for Budget {
    /// Four billion states, which is enough to prove every answer.
    fn default() -> Self {
        Self(4_000_000_000)
    }
}

/// The best answer that a [`Prover`] found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Shortest {
    /// Keys that show the target.
    pub keys: Vec<Key>,
    /// Whether no fewer keys can show the target. This is `false` only if the budget ran out.
    pub is_proved: bool,
}

/// Proves the fewest keys for one set of buttons, which can take seconds.
/// [`Solver::shortest`](super::Solver::shortest) has the same answers at once.
///
/// A prover searches only as deep as the targets asked for need, and keeps the results for later ones.
/// An answer does not depend on what was asked before.
///
/// ```
/// use tristream::calc::{Budget, Prover, Target};
///
/// let mut prover = Prover::new("1-".parse().unwrap(), Budget::default());
/// let shortest = prover.solve(Target::new(89).unwrap()).unwrap();
/// assert_eq!((shortest.keys.len(), shortest.is_proved), (9, true));
/// ```
pub struct Prover {
    buttons: Buttons,
    defaults: Box<SetAnswers>,
    proof: Proof,
}

impl Prover {
    /// A prover for these buttons.
    pub fn new(buttons: Buttons, budget: Budget) -> Self {
        let defaults = search::search(buttons, Vectors::best());
        Self { buttons, defaults, proof: Proof::new(budget) }
    }

    /// The fewest keys that show the target, or `None` if no keys do.
    pub fn solve(&mut self, target: Target) -> Option<Shortest> {
        let case = Case { buttons: self.buttons, target };
        let (keys, is_proved) = self.proof.settle(case, &|target| self.defaults.keys(target));
        (!keys.is_empty()).then(|| Shortest { keys: keys.to_vec(), is_proved })
    }
}

impl fmt::Debug for Prover {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Prover").field("buttons", &self.buttons).finish_non_exhaustive()
    }
}

/// Gives the default answer for each target of one button set.
type Defaults<'a> = dyn Fn(Target) -> KeyList + 'a;

/// What the sweeps for one button set have shown so far. It is small, as it keeps no default answer.
pub(super) struct Proof {
    /// Every sequence of up to this many keys has been covered.
    swept: usize,
    states_left: u64,
    /// The answers that have fewer keys than the default ones.
    improved: FxHashMap<Target, KeyList>,
}

impl Proof {
    pub fn new(budget: Budget) -> Self {
        Self { swept: 0, states_left: budget.0, improved: FxHashMap::default() }
    }

    /// The best answer and whether it is proved, unless another sweep could change either.
    ///
    /// An answer is proved once every shorter sequence has been covered. `impossible` has no keys and
    /// so counts as proved, which is right because the default search misses no target.
    pub fn settled(&self, target: Target, defaults: &Defaults) -> Option<(KeyList, bool)> {
        let keys = self.improved.get(&target).cloned().unwrap_or_else(|| defaults(target));
        let is_proved = keys.len() <= self.swept + 1;
        (is_proved || self.states_left == 0).then_some((keys, is_proved))
    }

    /// Sweeps until the answer to `case` is [`settled`](Self::settled), and returns it.
    pub fn settle(&mut self, case: Case, defaults: &Defaults) -> (KeyList, bool) {
        loop {
            if let Some(answer) = self.settled(case.target, defaults) {
                return answer;
            }
            // A sweep finds the same targets many times, so it looks up the length of each only once.
            let mut lens = [None; TARGETS];
            let improve = |target: Target, keys: &[Key]| {
                let best_len = || {
                    self.improved.get(&target).map_or_else(|| defaults(target).len(), KeyList::len)
                };
                if keys.len() < *lens[target.index()].get_or_insert_with(best_len) {
                    lens[target.index()] = Some(keys.len());
                    self.improved.insert(target, keys.iter().copied().collect());
                }
            };
            if Sweep::run(case.buttons, self.swept + 1, &mut self.states_left, improve).is_ok() {
                self.swept += 1;
            }
        }
    }
}
