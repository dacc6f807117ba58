//! Vector helpers that know no text format.

mod bits;
mod columns;
mod compress;
mod digits;
mod vectors;

pub(crate) use bits::{RunFinder, extract_bits, low_bits, prefix_xor, scalar_prefix_xor};
pub(crate) use columns::{Column, Columns, MOST_LANES, from_columns, look_up, to_columns};
pub(crate) use compress::compress;
pub(crate) use digits::{Digits, Spelled, binary_digits, put_digits};
pub use vectors::{ParseVectorsError, Vectors};
pub(crate) use vectors::{has_byte_shuffle, prefetch};

/// Bytes in the widest vector, and in a cache line.
pub(crate) const BLOCK: usize = 64;
