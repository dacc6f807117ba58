//! Judges anybody's answers, and validates inputs.
//!
//! The cases and the answers go through the engine side by side (`sides.rs`). Each is reduced on its
//! own, on any thread: to a 32-bit record for `jg` and `calc` (`by_line.rs`), and to its letter and
//! digits for `ancient`. The calling thread only compares those, and goes back to the text to
//! describe a wrong answer.
//!
//! The judge is a second opinion on the jobs. It shares their plain parsers and models, the engine,
//! and the finding, tidying and batching of lines. It uses none of their tables, kernels or
//! searches, except to count the fewest keys when those are demanded.

mod ancient;
mod by_line;
mod cache;
mod calc;
mod jg;
mod reach;
mod sides;
mod validate;
mod verdict;

use std::fmt::{Display, Write};

#[cfg(test)]
pub(crate) use self::cache::CACHE_HITS;
pub(crate) use self::reach::{Reachable, TargetSet};
pub(crate) use self::sides::Check;
pub(crate) use self::validate::validate;
pub use self::verdict::{Flaw, Verdict, WrongAnswer};
use crate::job::Job;
use crate::stream::Error;

/// Judges the answers to the cases of `job`.
pub(crate) fn check(job: Job, check: Check) -> Result<Verdict, Error> {
    match job {
        Job::Jg => by_line::check(&jg::JgJudge, check),
        Job::Calc => {
            by_line::check(&calc::CalcJudge::new(check.is_shortest, check.is_strict)?, check)
        }
        Job::Ancient => ancient::check(check),
        Job::Gray => Err(Error::NoJudge),
    }
}

/// How many pairs of items pass `test` before the first that fails, or the end of either slice.
#[inline(always)]
fn count_passing<T: Copy>(left: &[T], right: &[T], test: impl Fn(T, T) -> bool) -> usize {
    /// This many are tested with no early way out, which lets the compiler use vectors.
    const GROUP: usize = 128;

    let passes = |(left, right): (&T, &T)| test(*left, *right);
    let groups = left.as_chunks::<GROUP>().0.iter().zip(right.as_chunks::<GROUP>().0);
    let passing_groups = groups.take_while(|(left, right)| {
        left.iter().zip(*right).fold(true, |all, pair| all & passes(pair))
    });
    let start = GROUP * passing_groups.count();
    start + left[start..].iter().zip(&right[start..]).take_while(|&pair| passes(pair)).count()
}

/// Whether `text` is the standard spelling of `value`, which is the one that it prints.
fn is_written_as(value: impl Display, text: &str) -> bool {
    /// A count of cases has the longest text.
    const LONGEST: usize = u64::MAX.ilog10() as usize + 1;

    let mut standard = arrayvec::ArrayString::<LONGEST>::new();
    write!(standard, "{value}").is_ok() && *standard == *text
}
