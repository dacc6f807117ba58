//! JG instructions: 16-bit words and their text.
//!
//! ```
//! use tristream::jg::{Instruction, Word};
//!
//! let add: Instruction = "add r1, r2".parse()?;
//! assert_eq!(add.encode().to_string(), "0000010000100010");
//! assert_eq!(add.to_string(), "ADD R1,R2");
//! assert_eq!(Word::new(0xFFFF).decode(), None);
//! # Ok::<(), tristream::jg::ParseError>(())
//! ```

mod convert;
mod kernel;
mod lookup;
mod model;
mod parse;

pub(crate) use convert::Jg;
pub use model::{Instruction, Register, Word};
pub use parse::ParseError;
pub(crate) use parse::{Case, Parser};
