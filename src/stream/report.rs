//! What a run tells its caller: its faults and totals as it goes, and why it failed.

use std::io;
use std::ops::ControlFlow;

use super::{Notes, Output};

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

/// What a run did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// Cases answered, those answered `invalid` included.
    pub cases: u64,
    /// Bytes of input, counted as UTF-8 without a byte order mark.
    pub bytes_read: u64,
    /// Bytes of output.
    pub bytes_written: u64,
    /// How many faults a run that keeps going passed over.
    pub fault_count: u64,
    /// The first 20 faults that the run passed over.
    pub faults: Vec<Fault>,
    /// Answers of a search for the fewest keys that are valid, but not proved shortest.
    pub unproved: u64,
    /// Words that a [`Codec`](crate::gray::Codec) with fields has converted and written. Without
    /// fields this is 0.
    pub converted_words: u64,
    /// Whether a codec with fields has passed over a chosen field, because it [ignores invalid
    /// ones](crate::gray::Codec::ignore_invalid).
    pub has_ignored_fields: bool,
    /// Whether a codec with fields has copied a comment under
    /// [`Comments::Auto`](crate::gray::Comments::Auto), as a whole line or at the end of one. If no word
    /// was converted, those comments may have been the rows. A heading does not count as a comment.
    pub has_guessed_comments: bool,
}

/// Follows a run, on the calling thread. `()` is the watcher that does nothing.
///
/// ```
/// use std::ops::ControlFlow;
/// use tristream::{Error, Fault, Input, Job, Runner, Summary, Watcher};
///
/// struct ThreeStrikes(Vec<u64>);
///
/// impl Watcher for ThreeStrikes {
///     fn fault(&mut self, fault: &Fault) {
///         self.0.push(fault.line);
///     }
///
///     fn progress(&mut self, so_far: &Summary) -> ControlFlow<()> {
///         if so_far.fault_count < 3 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
///     }
/// }
///
/// let (input, mut watcher) = (Input::bytes("a 2\nb 1\nc 1\nd 1\n"), ThreeStrikes(Vec::new()));
/// let mut runner = Runner::new(Job::Ancient).keep_going(true);
/// let result = runner.run_watched(input, std::io::sink(), &mut watcher);
/// assert!(matches!(result, Err(Error::Cancelled)));
/// assert_eq!(watcher.0, [1, 3, 4]);
/// ```
pub trait Watcher {
    /// Gets the totals after each chunk of input. `Break` ends the run with [`Error::Cancelled`].
    /// Nothing is called while a read waits.
    fn progress(&mut self, _so_far: &Summary) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }

    /// Gets each fault that a run passes over because it keeps going, in input order.
    fn fault(&mut self, _fault: &Fault) {}

    /// Gets a place in the input that is not malformed, but is probably not what its author meant.
    fn warning(&mut self, _warning: &Fault) {}

    /// How many faults [`fault`](Self::fault) is to get, which is asked once for each run. The
    /// default is all. Counting a fault is much quicker than describing it.
    fn faults_wanted(&self) -> u64 {
        u64::MAX
    }
}

impl Watcher for () {
    fn faults_wanted(&self) -> u64 {
        0
    }
}

/// A summary, and what only this crate wants to know of a run.
#[derive(Clone, Default)]
pub(crate) struct RunStats {
    pub summary: Summary,
    /// The threads that the run had besides the calling one.
    pub workers: usize,
    /// The sum of [`Output::plain_cases`].
    pub plain_cases: u64,
}

/// Adds up a run's chunks, and tells the watcher.
pub(crate) struct Report<'a> {
    pub stats: &'a mut RunStats,
    watcher: &'a mut dyn Watcher,
    pub keep_going: bool,
    faults_wanted: u64,
}

impl<'a> Report<'a> {
    pub fn new(stats: &'a mut RunStats, watcher: &'a mut dyn Watcher, keep_going: bool) -> Self {
        *stats = RunStats::default();
        let faults_wanted = if keep_going { watcher.faults_wanted() } else { 0 };
        Self { stats, watcher, keep_going, faults_wanted }
    }

    /// How many faults of each chunk have to be described, because they could be asked for.
    pub fn described(&self) -> usize {
        usize::try_from(self.faults_wanted).unwrap_or(usize::MAX).max(Fault::DESCRIBED)
    }

    /// Cuts `output` short at the fault that stops the run, if there is one.
    pub fn stopping_fault(&self, output: &mut Output<impl Notes>) -> Option<Fault> {
        if self.keep_going { None } else { output.stop_at_fault() }
    }

    /// Counts the next chunk.
    pub fn add(&mut self, output: &mut Output<impl Notes>) -> Result<(), Error> {
        self.stats.plain_cases += output.plain_cases;
        let summary = &mut self.stats.summary;
        for (number, fault) in (summary.fault_count..).zip(std::mem::take(&mut output.faults)) {
            if number < self.faults_wanted {
                self.watcher.fault(&fault);
            }
            if summary.faults.len() < Fault::DESCRIBED {
                summary.faults.push(fault);
            }
        }
        if let Some(warning) = &output.warning {
            self.watcher.warning(warning);
        }
        summary.cases += output.cases;
        summary.bytes_read += output.bytes_read as u64;
        output.notes.move_to(summary);
        summary.fault_count += output.fault_count;
        self.watcher.progress(summary).continue_value().ok_or(Error::Cancelled)
    }
}
