//! Messages on standard error, and exit statuses.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use super::descriptor::Blocking;
use crate::Fault;

pub(super) enum Failure {
    Arguments(clap::Error),
    Usage(String),
    /// A file, by name, could not be read or written.
    File(String, io::Error),
    /// Malformed input, a wrong answer, or a key that cannot be pressed.
    Content(String),
}

impl Failure {
    pub fn malformed(name: &str, fault: &Fault) -> Self {
        Self::Content(describe(name, fault))
    }

    /// Whether the reader has seen enough, which is no failure to report.
    pub fn is_closed_pipe(&self) -> bool {
        matches!(self, Self::File(_, error) if error.kind() == io::ErrorKind::BrokenPipe)
    }

    pub fn report(self) -> ExitCode {
        let status = match &self {
            _ if self.is_closed_pipe() => return ExitCode::SUCCESS,
            Self::Content(_) => 1,
            Self::Arguments(_) | Self::Usage(_) | Self::File(..) => 2,
        };
        match self {
            Self::Arguments(error) => drop(error.print()),
            Self::Usage(message) | Self::Content(message) => warn(message),
            Self::File(name, error) => warn(format_args!("{name}: {error}")),
        }
        status.into()
    }
}

pub(super) fn describe(name: &str, fault: &Fault) -> String {
    format!("{name}:{}: {}", fault.line, fault.cause)
}

pub(super) fn warn(message: impl Display) {
    write_stderr(format_args!("tristream: {message}"));
}

/// Writes a line in one piece. If that fails, there is nowhere left to say so.
pub(super) fn write_stderr(line: impl Display) {
    let _ = Blocking(io::stderr()).write_all(format!("{line}\n").as_bytes());
}

/// A path as a message shows it, with nothing in it that could steer a terminal.
pub(super) fn name_of(path: &Path) -> String {
    let escape =
        |char: char| if char.is_control() { char.escape_debug().to_string() } else { char.into() };
    path.to_string_lossy().chars().map(escape).collect()
}

/// `1 case`, `2 cases`.
pub(super) fn count(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
