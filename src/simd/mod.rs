//! Vector helpers that know no text format.

mod bits;
mod columns;
mod vectors;

pub(crate) use bits::{RunFinder, extract_bits, low_bits, prefix_xor};
pub(crate) use columns::{Column, Columns, MOST_LANES, from_columns, look_up, to_columns};
pub use vectors::Vectors;
pub(crate) use vectors::prefetch;

/// Bytes in the widest vector, and in a cache line.
pub(crate) const BLOCK: usize = 64;
