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
mod catalog;
mod kernel;
mod keys;
mod memo;
mod model;
pub(crate) mod parse;
mod proofs;
mod search;
pub(crate) mod shortest;
mod spell;

use std::fmt;

use fearless_simd::dispatch;

use self::answers::SetAnswers;
use self::kernel::CalcKernel;
pub(crate) use self::keys::{BUTTON_LETTERS, PerSet};
pub use self::keys::{ButtonKeys, Buttons, Key, Target};
use self::memo::Memo;
pub use self::model::{Machine, PressError, Screen, State};
use self::parse::Cause;
pub(crate) use self::parse::{Case, Parser, Tokenizer};
pub use self::parse::{ParseError, Token, tokens};
use self::proofs::Proofs;
pub use self::shortest::{Budget, Prover, Shortest};
use crate::lines::{Line, LineJob, Options, for_each_batch};
use crate::simd::Vectors;
use crate::stream::{self, Notes, Position, Summary, Text};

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

/// The `calc` job, as the source of its answers. It lasts from one run to the next.
pub(crate) struct Calc {
    /// The default answers, or the precomputed shortest ones.
    memo: Memo,
    /// With less than the default budget, a search may not find the precomputed answer. So each default
    /// answer is improved and proved when it is needed.
    proofs: Option<Proofs>,
}

impl Calc {
    pub fn new(shortest: Option<Budget>, vectors: Vectors) -> Self {
        let proofs = shortest.filter(|&budget| budget < Budget::default()).map(Proofs::new);
        Self { memo: Memo::new(shortest.is_some() && proofs.is_none(), vectors), proofs }
    }
}

/// How many answers of a chunk are not proved shortest. Nothing is answered after a fault that stops
/// the run, so such a fault never has to take any of these back.
#[derive(Default)]
pub(crate) struct Unproved(u64);

impl Notes for Unproved {
    fn move_to(&mut self, summary: &mut Summary) {
        summary.unproved += std::mem::take(&mut self.0);
    }
}

type Output = stream::Output<Unproved>;

impl LineJob for Calc {
    type Format = Parser;
    type Notes = Unproved;

    fn answer(&self, line: Line, case: Result<Case, Cause>, options: Options, output: &mut Output) {
        let case = match case {
            Ok(case) => case,
            Err(cause) => return output.reject(line.number, cause, options.with_input),
        };
        if options.with_input {
            let len = spell::spell_case(case, output.room(spell::LONGEST_CASE));
            output.commit(len);
            output.write(b"\t");
        }
        let keys = match &self.proofs {
            None => self.memo.keys(case),
            Some(proofs) => proofs.prove(case, &self.memo).map(|(keys, is_proved)| {
                output.notes.0 += u64::from(!is_proved);
                keys
            }),
        };
        let Some(keys) = keys else {
            output.lacks_memory = true;
            return;
        };
        let len = spell::spell_keys(&keys, output.room(spell::LONGEST_LINE));
        output.commit(len);
        output.count_plain_case();
    }

    fn answer_quickly(&self, text: Text, options: Options, output: &mut Output) -> Position {
        let Self { memo, proofs: None } = self else { return Position::default() };
        let mut kernel = CalcKernel::new(memo, options.with_input);
        dispatch!(text.vectors.0, simd => {
            for_each_batch(simd, text, options.layout, text.line_end_len(), #[inline(always)] |batch| {
                kernel.answer(simd, batch, output)
            })
        })
    }

    fn longest_chunk(&self) -> usize {
        // A few cases can take seconds to prove, so small chunks spread them over the threads.
        const SMALL_CHUNK: usize = 256;
        if self.proofs.is_some() { SMALL_CHUNK } else { usize::MAX }
    }
}
