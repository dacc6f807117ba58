//! Judges anybody's answers, and validates inputs.
//!
//! The cases and the answers go through the engine side by side (`sides.rs`). Each is reduced on its
//! own, on any thread: to a 32-bit record for `jg` and `calc` (`by_line.rs`), and to a few bits for
//! each digit for `ancient`. The calling thread only compares those, and goes back to the text to
//! describe a wrong answer.
//!
//! The judge is a second opinion on the jobs. It shares their plain parsers and models, the engine,
//! and the finding, tidying and batching of lines. It uses none of their tables, kernels or
//! searches, except to count the fewest keys when those are demanded.

mod ancient;
mod answer_lines;
mod by_line;
mod cache;
mod calc;
mod excerpt;
mod jg;
mod line_judge;
mod reach;
mod sides;
mod standard;
mod validate;
mod verdict;

#[cfg(test)]
pub(crate) use self::cache::CACHE_HITS;
pub(crate) use self::reach::{Reachable, TargetSet};
pub(crate) use self::sides::Check;
pub(crate) use self::validate::validate;
pub use self::verdict::{Flaw, Verdict, WrongAnswer};
use crate::job::Job;
use crate::lines::Options;
use crate::stream::Error;

/// What is demanded of an answer, besides being right.
#[derive(Clone, Copy)]
pub(crate) struct Demands {
    pub is_shortest: bool,
    pub is_strict: bool,
}

pub(crate) fn check(
    job: Job,
    options: Options,
    demands: Demands,
    check: Check,
) -> Result<Verdict, Error> {
    let Demands { is_shortest, is_strict } = demands;
    let options = Options { with_input: false, ..options };
    match job {
        Job::Jg => by_line::check(&jg::JgJudge, check, options),
        Job::Calc => by_line::check(&calc::CalcJudge::new(is_shortest, is_strict)?, check, options),
        Job::Ancient => ancient::check(check, options, is_strict),
        Job::Gray => Err(Error::NoJudge),
    }
}
