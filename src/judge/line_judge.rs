//! What the judge of `jg` or `calc` has to provide.

use std::fmt::{Debug, Display};

use super::cache::Record;
use super::excerpt::Excerpt;
use super::verdict::WrongAnswer;
use crate::lines::{BadLine, Layout, Spelling, TwoLineParser};

// No judge makes these two records. Those of `jg` are far smaller, and those of `calc` have a
// target of at most 1000 from bit 15 up.

/// The record of a malformed case, and of the answer `invalid`.
pub(super) const INVALID: Record = 1022 << 15;

/// The record of an answer that is right for no case.
pub(super) const NEVER_RIGHT: Record = 1023 << 15;

/// Judges a job whose answers are one line each. It reduces each case and each answer to a record
/// on its own, and then compares the two.
pub(super) trait LineJudge: Sync {
    /// These three, `parse` and `spelling` are those of the job's [`LineJob`](crate::lines::LineJob).
    type Case: Display;
    type Error: Display + From<BadLine>;
    type TwoLines: TwoLineParser<Self::Case, Self::Error>;

    /// What it works out from an answer as that is read, since a line can be too long to keep.
    type Replay: Clone + Default + PartialEq + Debug + Send;

    fn parse(line: &[u8]) -> Result<Self::Case, Self::Error>;

    fn spelling(layout: Layout) -> Spelling;

    fn case_record(&self, case: &Self::Case) -> Record;

    /// Takes the next piece of an answer, the last with its line feed. Returns whether the answer
    /// could be right even if it is too long for an [`Excerpt`].
    fn replay(replay: &mut Self::Replay, piece: &[u8]) -> bool;

    fn answer_record(&self, answer: &Answer<Self::Replay>) -> Record;

    fn is_right(case: Record, answer: Record) -> bool;

    /// Why the answer on this line is not right.
    fn explain(&self, case: &Self::Case, line: u64, answer: &Answer<Self::Replay>) -> WrongAnswer;
}

/// A line of the answers, as far as it has been read.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Answer<R> {
    pub excerpt: Excerpt,
    pub replay: R,
    /// Whether it was judged wrong before its end, so that the rest of it is skipped.
    pub is_judged: bool,
}
