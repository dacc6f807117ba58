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

mod conversion;
mod convert;
mod count;
mod digit_run;
mod kernel;
mod long;
mod model;
mod number;
mod open_number;
mod parse;
mod reader;
mod writer;

pub(crate) use convert::Ancient;
pub(crate) use count::Tally;
use digit_run::DigitRun;
pub use model::System;
pub use number::{Number, TooLarge};
pub use parse::ParseError;
pub(crate) use parse::{Cause, Event, Parser};
pub(crate) use reader::{LETTERS, NumberSink, Survey};
