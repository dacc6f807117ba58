//! The reflected Gray code as it occurs outside the contest: on integers, and on words in text.
//!
//! ```
//! use tristream::gray::{self, Codec, Radix};
//! use tristream::Runner;
//!
//! assert_eq!(gray::encode(5_u8), 7);
//! assert_eq!(gray::decode(7_u128), 5);
//!
//! let mut positions = Vec::new();
//! let mut runner = Runner::gray(Codec::DECODE.to(Radix::Decimal));
//! runner.run("0111\n0101\n".as_bytes(), &mut positions)?;
//! assert_eq!(positions, b"5\n6\n");
//! # Ok::<(), tristream::Error>(())
//! ```

mod convert;
mod fields;
mod kernel;
mod model;
mod parse;
mod value;
mod words;

pub use fields::{Fields, ParseFieldsError};
pub use model::{Codec, ParseRadixError, Radix, Unsigned, decode, encode};
