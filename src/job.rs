//! The jobs, by name.

use std::fmt;
use std::str::FromStr;

/// What to do with the input. A job parses from and prints as the name of its subcommand.
///
/// ```
/// use tristream::Job;
///
/// assert_eq!("calc".parse(), Ok(Job::Calc));
/// assert_eq!(Job::Jg.to_string(), "jg");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Job {
    /// Assemble and disassemble JG instructions.
    Jg,
    /// Find keys for the broken calculator.
    Calc,
    /// Convert between Gray code and binary.
    Ancient,
    /// Convert words to or from Gray code, as [`Runner::gray`](crate::Runner::gray) sets it up.
    Gray,
}

/// Some text is not the name of a [`Job`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected a job: jg, calc, ancient or gray")]
#[non_exhaustive]
pub struct ParseJobError;

impl Job {
    /// The jobs that are contest problems, and so have workloads and a judge.
    pub const ALL: &[Self] = &[Self::Jg, Self::Calc, Self::Ancient];

    /// The name of the job's subcommand, such as `calc`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Jg => "jg",
            Self::Calc => "calc",
            Self::Ancient => "ancient",
            Self::Gray => "gray",
        }
    }
}

impl FromStr for Job {
    type Err = ParseJobError;

    fn from_str(text: &str) -> Result<Self, ParseJobError> {
        let mut jobs = Self::ALL.iter().copied().chain([Self::Gray]);
        jobs.find(|job| job.name() == text).ok_or(ParseJobError)
    }
}

impl fmt::Display for Job {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}
