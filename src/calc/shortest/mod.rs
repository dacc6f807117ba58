//! The fewest keys, proved.
//!
//! The default answer is an upper bound. Sweeps of one key, two keys and so on then look for a
//! shorter one. An answer is proved once a sweep of one key fewer has finished without beating it.
//!
//! This has been done in advance for every button set, and `table.rs` reads the result.

pub(crate) mod sweep;
pub(crate) mod table;

use std::fmt;
use std::sync::Mutex;

use self::sweep::Sweep;
pub(super) use self::table::{has_improvements, improve};
use super::answers::{KeyList, SetAnswers};
use super::{Buttons, Case, Key, PerSet, Target, search};
use crate::simd::Vectors;
use crate::stream::check_room_for;

/// How many calculator states the proofs for one button set may look at, all targets together.
///
/// It counts work and not time, so the answers are the same on any machine.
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
    /// Whether no fewer keys can. It is `false` only if the budget ran out.
    pub is_proved: bool,
}

/// Proves the fewest keys for one set of buttons, which can take seconds.
/// [`Solver::shortest`](super::Solver::shortest) has the same answers at once.
///
/// It searches only as deep as the targets asked for need, and keeps the results for later ones.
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
    answers: Box<SetAnswers>,
    /// Every sequence of up to this many keys has been covered.
    swept: usize,
    states_left: u64,
}

impl Prover {
    /// A prover for these buttons.
    pub fn new(buttons: Buttons, budget: Budget) -> Self {
        let answers = search::search(buttons, Vectors::best());
        Self { buttons, answers, swept: 0, states_left: budget.0 }
    }

    /// The fewest keys that show the target, or `None` if no keys do.
    pub fn solve(&mut self, target: Target) -> Option<Shortest> {
        self.prove(target);
        let keys = self.answers.keys(target).to_vec();
        (!keys.is_empty()).then(|| Shortest { keys, is_proved: self.is_proved(target) })
    }

    /// An answer is proved once every shorter sequence has been covered. `impossible` has no keys and
    /// so counts as proved, which is right because the default search misses no target.
    fn is_proved(&self, target: Target) -> bool {
        self.answers.count_keys(target) <= self.swept + 1
    }

    /// Whether the answer is proved, or never will be.
    fn is_settled(&self, target: Target) -> bool {
        self.is_proved(target) || self.states_left == 0
    }

    fn prove(&mut self, target: Target) {
        while !self.is_settled(target) {
            let improve = |target: Target, keys: &[Key]| {
                if keys.len() < self.answers.count_keys(target) {
                    self.answers.set(target, keys);
                }
            };
            if Sweep::run(self.buttons, self.swept + 1, &mut self.states_left, improve).is_ok() {
                self.swept += 1;
            }
        }
    }
}

impl fmt::Debug for Prover {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Prover").field("buttons", &self.buttons).finish_non_exhaustive()
    }
}

/// A prover for each button set met so far, shared by all threads.
pub(crate) struct Provers {
    budget: Budget,
    provers: PerSet<Mutex<Option<Box<Prover>>>>,
}

impl Provers {
    pub fn new(budget: Budget) -> Self {
        Self { budget, provers: PerSet::default() }
    }

    /// The best answer, and whether it is proved. `None` if there is no memory for the sweeps.
    pub(super) fn prove(&self, Case { buttons, target }: Case) -> Option<(KeyList, bool)> {
        let mut prover = self.provers[buttons].lock().expect("no proof panics");
        if !prover.as_ref().is_some_and(|prover| prover.is_settled(target)) {
            check_room_for(sweep::most_memory(self.budget.0)).ok()?;
        }
        let prover = prover.get_or_insert_with(|| Prover::new(buttons, self.budget).into());
        prover.prove(target);
        Some((prover.answers.keys(target), prover.is_proved(target)))
    }
}
