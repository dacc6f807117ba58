//! The broken calculator: the machine, and keys that put a target on its screen.
//!
//! ```
//! use tristream::calc::{Machine, Solver};
//!
//! let (buttons, target) = ("94s-n".parse()?, "101".parse()?);
//! let keys = Solver::new(buttons).solve(target).expect("101 can be reached");
//!
//! let mut machine = Machine::new(buttons);
//! keys.into_iter().try_for_each(|key| machine.press(key))?;
//! assert!(machine.screen().shows(target));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod answers;
mod convert;
mod kernel;
mod keys;
mod memo;
mod model;
pub(crate) mod parse;
mod search;
pub(crate) mod shortest;
mod spell;

use std::fmt;

use self::answers::SetAnswers;
pub(crate) use self::convert::{Calc, SolverCache};
pub(crate) use self::keys::{BUTTON_LETTERS, PerSet};
pub use self::keys::{ButtonKeys, Buttons, Key, Target};
pub use self::model::{Machine, PressError, Screen, State};
pub(crate) use self::parse::{Case, Parser, Tokenizer};
pub use self::parse::{ParseError, Token, tokens};
pub use self::shortest::{Budget, Prover, Shortest};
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
