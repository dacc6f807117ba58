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

use std::fmt::{Display, Write};
use std::str::FromStr;

#[cfg(test)]
pub(crate) use self::cache::CACHE_HITS;
pub(crate) use self::reach::{Reachable, TargetSet};
pub(crate) use self::sides::{Check, Demands};
pub(crate) use self::validate::validate;
use crate::job::Job;
use crate::lines::Quote;
use crate::stream::{Error, Fault};

/// The result of a check.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verdict {
    /// Cases judged. A check that does not keep going stops after the first that is wrong.
    pub cases: u64,
    /// How many answers are wrong. Any text after the last answer counts as one.
    pub wrong: u64,
    /// The first 20 wrong answers, or [as many as asked for](crate::Runner::describe_wrong_answers).
    pub wrong_answers: Vec<WrongAnswer>,
    /// How many faults in the cases a check that keeps going passed over.
    pub fault_count: u64,
    /// The first 20 faults that the check passed over.
    pub faults: Vec<Fault>,
}

impl Verdict {
    /// Whether every answer is right.
    pub fn is_right(&self) -> bool {
        self.wrong == 0
    }
}

/// An answer that is not accepted.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WrongAnswer {
    /// The way in which the answer is wrong.
    pub flaw: Flaw,
    /// The number of the answer's case, counted from 1. Extra text comes one after the last.
    pub case: u64,
    /// The line of the input where the case ends. Extra text has none.
    pub case_line: Option<u64>,
    /// The case on one line, shortened if it is long. A malformed case and extra text have none.
    pub case_text: Option<String>,
    /// The line of the answers where this one goes wrong. A missing answer has none.
    pub answer_line: Option<u64>,
    /// Why the answer is wrong, worded for a person. The wording may change between releases.
    pub reason: String,
}

/// A kind of wrong answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Flaw {
    /// The text is no right answer to its case.
    Incorrect,
    /// The answers end before this case has one.
    Missing,
    /// Some text follows the last answer.
    Extra,
    /// The keys show the target, but fewer keys can.
    NotShortest,
}

/// Builds a wrong answer from what the answers show, and then [`with_case`](Self::with_case).
impl WrongAnswer {
    fn new(flaw: Flaw, answer_line: Option<u64>, reason: String) -> Self {
        Self { flaw, case: 0, case_line: None, case_text: None, answer_line, reason }
    }

    fn incorrect(line: u64, reason: impl Into<String>) -> Self {
        Self::new(Flaw::Incorrect, Some(line), reason.into())
    }

    fn missing() -> Self {
        Self::new(Flaw::Missing, None, "the answer is missing".into())
    }

    fn not_invalid(line: u64) -> Self {
        Self::incorrect(line, "expected 'invalid', as the case is malformed")
    }

    fn with_case(self, case: u64, line: Option<u64>, text: Option<String>) -> Self {
        Self { case, case_line: line, case_text: text, ..self }
    }
}

/// The verdict so far.
struct Score {
    pub verdict: Verdict,
    pub keep_going: bool,
    pub most_described: usize,
}

impl Score {
    /// Whether a wrong answer has stopped the check.
    pub fn is_final(&self) -> bool {
        self.verdict.wrong > 0 && !self.keep_going
    }

    /// Counts a wrong answer. Describing one is slow, so `describe` is only called for the first few.
    pub fn add_wrong(&mut self, describe: impl FnOnce() -> WrongAnswer) {
        if self.verdict.wrong_answers.len() < self.most_described {
            self.verdict.wrong_answers.push(describe());
        }
        self.verdict.wrong += 1;
    }

    /// Counts text that follows the last answer.
    pub fn add_extra(&mut self, line: u64, text: Quote) {
        let reason = format!("text after the last answer: '{text}'");
        let case = self.verdict.cases + 1;
        self.add_wrong(|| {
            WrongAnswer::new(Flaw::Extra, Some(line), reason).with_case(case, None, None)
        });
    }
}

/// Judges the answers to the cases of `job`.
pub(crate) fn check(job: Job, check: Check) -> Result<Verdict, Error> {
    match job {
        Job::Jg => by_line::check(&jg::JgJudge, check),
        Job::Calc => by_line::check(&calc::CalcJudge::new(check.demands)?, check),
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

/// The value of `text`, if that is in the standard spelling, which is the one that the value prints.
fn parse_standard<T: FromStr + Display>(text: &str) -> Option<T> {
    /// A count of cases has the longest text.
    const LONGEST: usize = u64::MAX.ilog10() as usize + 1;

    let mut standard = arrayvec::ArrayString::<LONGEST>::new();
    text.parse().ok().filter(|value| write!(standard, "{value}").is_ok() && *standard == *text)
}
