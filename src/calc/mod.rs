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
mod pool;
mod search;
pub(crate) mod shortest;
mod solver;
mod spell;
mod tokens;

pub(crate) use convert::{Calc, SolverCache};
pub(crate) use keys::{BUTTON_LETTERS, PerSet};
pub use keys::{ButtonKeys, Buttons, Key, Target};
pub use model::{Machine, PressError, Screen, State};
pub use parse::ParseError;
pub(crate) use parse::{Case, Parser};
pub use shortest::{Budget, Prover, Shortest};
pub use solver::Solver;
pub(crate) use tokens::Tokenizer;
pub use tokens::{Token, tokens};
