//! Ancient numbers: the reflected Gray code, to and from binary.
//!
//! ```
//! use tristream::ancient::{Number, System};
//!
//! let five: Number = "b 101".parse()?;
//! assert_eq!(five.convert().to_string(), "a 1 1 1");
//! assert_eq!(five.convert().system(), System::Ancient);
//! assert_eq!(five.convert().convert(), five);
//! # Ok::<(), tristream::ancient::ParseError>(())
//! ```

mod convert;
mod count;
mod kernel;
mod long;
mod model;
mod parse;
mod reader;

pub(crate) use convert::Ancient;
pub(crate) use count::Tally;
pub use model::{Number, System, TooLarge};
pub use parse::ParseError;
pub(crate) use parse::{Event, Parser};
pub(crate) use reader::{LETTERS, NumberSink, Survey};
