//! Holds the fast paths against plain models. The fuzzers share the comparison.

mod comparison;
mod plain;

#[cfg(test)]
mod ancient;
#[cfg(all(test, feature = "archive"))]
mod archives;
#[cfg(test)]
mod batches;
#[cfg(test)]
mod calc;
#[cfg(test)]
mod engine;
#[cfg(test)]
mod fast_paths;
#[cfg(test)]
mod gray;
#[cfg(test)]
mod gray_fields;
#[cfg(test)]
mod inputs;
#[cfg(test)]
mod jg;
#[cfg(test)]
mod judge;
#[cfg(test)]
mod ordered;
#[cfg(test)]
mod plain_judge;
#[cfg(test)]
mod properties;
#[cfg(test)]
mod shortest;
#[cfg(test)]
mod table;
#[cfg(test)]
mod validate;
#[cfg(test)]
mod workloads;

pub use comparison::fuzz;
