//! What a check finds.

use crate::lines::Quote;
use crate::stream::Fault;

/// The result of a check.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verdict {
    /// Cases judged. A check that does not keep going stops after the first that is wrong.
    pub cases: u64,
    /// How many answers are wrong. Any text after the last answer counts as one.
    pub wrong: u64,
    /// The first 20 of those, or [as many as asked for](crate::Runner::describe_wrong_answers).
    pub wrong_answers: Vec<WrongAnswer>,
    /// How many faults in the cases a check that keeps going passed over.
    pub fault_count: u64,
    /// The first 20 of those faults.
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
    /// What kind of wrong it is.
    pub flaw: Flaw,
    /// The number of its case, counted from 1. Extra text comes one after the last.
    pub case: u64,
    /// The line where that case ends. Extra text has none.
    pub case_line: Option<u64>,
    /// The case on one line, shortened if it is long. A malformed case and extra text have none.
    pub case_text: Option<String>,
    /// The line of the answers where it goes wrong. A missing answer has none.
    pub answer_line: Option<u64>,
    /// Why it is wrong, worded for a person. The wording may change between releases.
    pub reason: String,
}

/// A kind of wrong answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Flaw {
    /// It does not answer its case.
    Incorrect,
    /// The answers end before it.
    Missing,
    /// It is text after the last answer.
    Extra,
    /// Its keys show the target, but fewer can.
    NotShortest,
}

/// Builds a wrong answer from what the answers show, and then [`with_case`](Self::with_case).
impl WrongAnswer {
    pub(super) fn new(flaw: Flaw, answer_line: Option<u64>, reason: String) -> Self {
        Self { flaw, case: 0, case_line: None, case_text: None, answer_line, reason }
    }

    pub(super) fn incorrect(line: u64, reason: impl Into<String>) -> Self {
        Self::new(Flaw::Incorrect, Some(line), reason.into())
    }

    pub(super) fn missing() -> Self {
        Self::new(Flaw::Missing, None, "the answer is missing".into())
    }

    pub(super) fn not_invalid(line: u64) -> Self {
        Self::incorrect(line, "expected 'invalid', as the case is malformed")
    }

    pub(super) fn with_case(self, case: u64, line: Option<u64>, text: Option<String>) -> Self {
        Self { case, case_line: line, case_text: text, ..self }
    }
}

/// The verdict so far.
pub(super) struct Score {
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
