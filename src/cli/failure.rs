//! Messages on standard error, and exit statuses.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

use tristream::{Error, Fault, Pipe};

use super::platform;

/// Why a subcommand failed.
#[derive(Debug, thiserror::Error)]
pub(super) enum Failure {
    /// The arguments parse, but ask for something that cannot be done.
    #[error("{0}")]
    Usage(String),
    /// The file of this name could not be read.
    #[error("{0}: {1}")]
    Read(String, io::Error),
    /// The file of this name could not be written.
    #[error("{0}: {1}")]
    Write(String, io::Error),
    /// Any other failure of the system, such as a lack of memory.
    #[error("{0}")]
    System(String),
    /// Malformed input, a wrong answer, or a key that cannot be pressed.
    #[error("{0}")]
    Content(String),
}

impl Failure {
    /// Wrong usage that concerns the file of this name.
    pub fn refusal(name: String, reason: &str) -> Self {
        Self::Usage(format!("{name}: {reason}"))
    }

    /// Adds the names of a run's files to its error. `answers` is its output, or what it checks.
    pub fn of_run(error: Error, input: &str, answers: &str) -> Self {
        match error {
            Error::Malformed(fault) => Self::Content(describe(input, &fault)),
            Error::Read(error) => Self::Read(input.into(), error),
            Error::ReadAnswers(error) => Self::Read(answers.into(), error),
            Error::Write(error) => Self::Write(answers.into(), error),
            error => Self::System(format!("{input}: {error}")),
        }
    }

    /// Passes the failure on, unless it is only that the reader closed the pipe, as `head` does.
    pub fn unless_closed_pipe(self) -> Result<(), Self> {
        let is_closed = matches!(&self, Self::Write(_, error) if platform::is_closed_pipe(error));
        if is_closed { Ok(()) } else { Err(self) }
    }

    /// Says what went wrong, and returns the exit status.
    pub fn report(self) -> u8 {
        let Err(failure) = self.unless_closed_pipe() else { return 0 };
        warn(&failure);
        if let Self::Content(_) = failure { 1 } else { 2 }
    }
}

/// Reports a failure, and returns the exit status.
pub(super) fn status_of(result: Result<(), Failure>) -> u8 {
    result.map_or_else(Failure::report, |()| 0)
}

/// The message about a fault in the input of this name.
pub(super) fn describe(name: &str, fault: &Fault) -> String {
    format!("{name}:{}: {}", fault.line, fault.cause)
}

/// A line for standard error, with the command's name in front.
pub(super) fn message(text: impl Display) -> String {
    format!("tristream: {text}\n")
}

/// Writes one message to standard error.
pub(super) fn warn(text: impl Display) {
    write_stderr(&message(text));
}

/// Writes `lines` in one call, so that other programs' messages cannot land inside them. An error
/// is ignored, since there is nowhere to report it.
pub(super) fn write_stderr(lines: &str) {
    let _ = match platform::stderr() {
        Ok(stderr) => Pipe::new(stderr).write_all(lines.as_bytes()),
        // Duplicating fails when the process has run out of file descriptors.
        Err(_) => io::stderr().write_all(lines.as_bytes()),
    };
}

/// A path as a message shows it, with control characters escaped.
pub(super) fn name_of(path: &Path) -> String {
    let escape =
        |char: char| if char.is_control() { char.escape_debug().to_string() } else { char.into() };
    path.to_string_lossy().chars().map(escape).collect()
}

/// `1 case`, `2 cases`.
pub(super) fn count(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
