//! Holds the fast paths against plain models. The fuzzers share the comparison.

mod comparison;
mod plain;

#[cfg(test)]
mod ancient;
#[cfg(test)]
mod calc;
#[cfg(test)]
mod jg;
#[cfg(test)]
mod properties;
#[cfg(test)]
mod shortest;

pub use comparison::fuzz;
