//! Why a run fails.

use std::io;

/// Why a run stopped early. The answers before that point have been written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The input does not follow the job's format.
    #[error(transparent)]
    Malformed(#[from] Fault),
    /// The input could not be read.
    #[error("cannot read the input")]
    Read(#[source] io::Error),
    /// The output could not be written.
    #[error("cannot write the output")]
    Write(#[source] io::Error),
    /// The answers to be checked could not be read.
    #[error("cannot read the answers")]
    ReadAnswers(#[source] io::Error),
    /// The limit on the process's memory leaves no room for buffers, or for the calculator's answers.
    #[error("not enough memory")]
    OutOfMemory,
    /// Only the contest's jobs can be checked or validated.
    #[error("this job has no judge")]
    NoJudge,
    /// A [`Watcher`](crate::Watcher) asked to stop.
    #[error("the run was cancelled")]
    Cancelled,
}

impl Error {
    pub(crate) fn reading(error: io::Error) -> Self {
        Self::of_io(error, Self::Read)
    }

    /// The error of the kind `otherwise`, unless the cause is a lack of memory.
    pub(crate) fn of_io(error: io::Error, otherwise: fn(io::Error) -> Self) -> Self {
        if error.kind() == io::ErrorKind::OutOfMemory {
            Self::OutOfMemory
        } else {
            otherwise(error)
        }
    }
}

/// A read or write error comes out as it went in. Any other becomes the source of the new error.
///
/// ```
/// fn count_cases(text: &str) -> std::io::Result<u64> {
///     Ok(tristream::run(tristream::Job::Ancient, text.as_bytes(), std::io::sink())?.cases)
/// }
///
/// assert_eq!(count_cases("b 2").unwrap_err().kind(), std::io::ErrorKind::InvalidData);
/// ```
impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        match error {
            Error::Read(error) | Error::Write(error) | Error::ReadAnswers(error) => error,
            Error::Malformed(_) => Self::new(io::ErrorKind::InvalidData, error),
            Error::OutOfMemory => Self::new(io::ErrorKind::OutOfMemory, error),
            Error::NoJudge => Self::new(io::ErrorKind::Unsupported, error),
            // Not `Interrupted`, which would ask the caller to try again.
            Error::Cancelled => Self::other(error),
        }
    }
}

/// A place where the input is malformed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}")]
#[non_exhaustive]
pub struct Fault {
    /// The line of the input, counted from 1.
    pub line: u64,
    /// What is wrong there, worded for a person. The wording may change between releases.
    pub cause: String,
}

impl Fault {
    /// How many faults a summary describes. It only counts the rest.
    pub(crate) const DESCRIBED: usize = 20;

    pub(crate) fn new(line: u64, cause: impl ToString) -> Self {
        Self { line, cause: cause.to_string() }
    }
}
