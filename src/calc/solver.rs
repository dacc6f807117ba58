//! The library's way to the answers of one button set.

use std::fmt;

use super::answers::SetAnswers;
use super::{Buttons, Key, Target, search, shortest};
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
#[derive(Clone)]
pub struct Solver(Box<SetAnswers>);

impl Solver {
    /// Searches with these buttons.
    pub fn new(buttons: Buttons) -> Self {
        Self(search::search(buttons, Vectors::best()))
    }

    /// The answers of `calc --shortest`. They come from a table of precomputed proofs, so this is
    /// about as quick as [`new`](Self::new).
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
        Some(self.0.keys(target).to_vec()).filter(|keys| !keys.is_empty())
    }

    /// The length of the answer, which is zero if the target is impossible.
    pub(crate) fn count_keys(&self, target: Target) -> usize {
        self.0.count_keys(target)
    }
}

impl fmt::Debug for Solver {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Solver").finish_non_exhaustive()
    }
}
