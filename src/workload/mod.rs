//! Generated inputs. A seed gives the same bytes on every platform, with any number of threads.
//!
//! A workload is one sequence of random draws, which is spelled in pieces on all threads. Where the
//! number of draws in a piece is known ahead, its task is a copy of the random generator, and the
//! calling thread only skips those draws. Otherwise the calling thread chooses the cases too.

mod ancient;
mod buffer;
mod calc;
mod generator;
mod jg;
mod pieces;
mod random;

use std::fmt;
use std::str::FromStr;

pub use self::generator::{Generator, Unsuitable};
pub use self::pieces::Amount;
use crate::job::Job;

/// A kind of generated input. Its text is its name in `tristream gen`.
///
/// ```
/// use tristream::{Job, Workload};
///
/// assert_eq!("ancient-long".parse(), Ok(Workload::AncientLong));
/// assert_eq!("calc".parse(), Ok(Workload::CalcFew));
/// assert_eq!(Workload::CalcFew.job(), Job::Calc);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Workload {
    /// Both types at random. A fifth of type 0 is random bits.
    Jg,
    /// Every word and every instruction, once.
    JgAll,
    /// Numbers of 1 to 64 digits. `ancient` is short for it.
    AncientShort,
    /// Numbers of 1 to 20,000 digits.
    AncientLong,
    /// Two numbers, each half the size.
    AncientGiant,
    /// 64 random button sets, with random targets. `calc` is short for it.
    CalcFew,
    /// Random button sets out of all, with random targets.
    CalcMany,
    /// Every button set with every target (406 MB).
    CalcAll,
    /// Zero, leading zeros, and all ones and powers of two at the lengths where integers overflow.
    AncientEdges,
    /// The extreme targets and button sets, targets that need the memory, and the longest answers.
    CalcEdges,
}

/// Some text is not the name of a [`Workload`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected a workload, such as jg, calc-few or ancient-short")]
#[non_exhaustive]
pub struct ParseWorkloadError;

impl Workload {
    /// Every workload.
    #[rustfmt::skip]
    pub const ALL: &[Self] = &[
        Self::Jg, Self::JgAll, Self::AncientShort, Self::AncientLong, Self::AncientGiant,
        Self::CalcFew, Self::CalcMany, Self::CalcAll, Self::AncientEdges, Self::CalcEdges,
    ];

    /// Its text.
    pub const fn name(self) -> &'static str {
        self.name_and_job().0
    }

    /// The job that it is an input of.
    pub const fn job(self) -> Job {
        self.name_and_job().1
    }

    /// Whether it is a list, which ends by itself and has no random choice.
    fn is_list(self) -> bool {
        matches!(self, Self::JgAll | Self::CalcAll | Self::AncientEdges | Self::CalcEdges)
    }

    const fn name_and_job(self) -> (&'static str, Job) {
        match self {
            Self::Jg => ("jg", Job::Jg),
            Self::JgAll => ("jg-all", Job::Jg),
            Self::AncientShort => ("ancient-short", Job::Ancient),
            Self::AncientLong => ("ancient-long", Job::Ancient),
            Self::AncientGiant => ("ancient-giant", Job::Ancient),
            Self::AncientEdges => ("ancient-edges", Job::Ancient),
            Self::CalcFew => ("calc-few", Job::Calc),
            Self::CalcMany => ("calc-many", Job::Calc),
            Self::CalcAll => ("calc-all", Job::Calc),
            Self::CalcEdges => ("calc-edges", Job::Calc),
        }
    }
}

impl FromStr for Workload {
    type Err = ParseWorkloadError;

    fn from_str(text: &str) -> Result<Self, ParseWorkloadError> {
        match text {
            "calc" => Ok(Self::CalcFew),
            "ancient" => Ok(Self::AncientShort),
            _ => {
                Self::ALL.iter().copied().find(|kind| kind.name() == text).ok_or(ParseWorkloadError)
            }
        }
    }
}

impl fmt::Display for Workload {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}
