//! The conventions of the contest systems that call `check` and `validate`.

use std::ffi::OsString;

use clap::Parser;

use super::args::Command;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(super) enum Protocol {
    /// Polygon and Codeforces
    Testlib,
    /// problemtools and DOMjudge
    Kattis,
}

/// To testlib's callers, this says that the judge has failed. The usual 2 would blame the contestant.
pub(super) const TESTLIB_FAILURE: u8 = 3;
pub(super) const KATTIS_ACCEPTED: u8 = 42;
pub(super) const KATTIS_REJECTED: u8 = 43;

/// The options that choose a protocol, and those that its callers add.
#[derive(clap::Args)]
#[group(skip)]
pub(super) struct Options {
    /// Take the arguments, and give the statuses, of a contest system
    #[arg(long, help_heading = "Contest systems")]
    pub protocol: Option<Protocol>,
    /// Ignored; testlib's callers pass it
    #[arg(
        long,
        value_name = "NAME",
        requires = "protocol",
        allow_hyphen_values = true,
        help_heading = "Contest systems"
    )]
    testset: Option<OsString>,
    /// Ignored; testlib's callers pass it
    #[arg(
        long,
        value_name = "NAME",
        requires = "protocol",
        allow_hyphen_values = true,
        help_heading = "Contest systems"
    )]
    group: Option<OsString>,
}

/// The process's arguments, without any that follow a checker's FEEDBACK_DIR. Kattis passes a
/// problem's own flags there, and they can look like anything.
pub(super) fn own_arguments() -> Vec<OsString> {
    let mut arguments: Vec<_> = std::env::args_os().collect();
    if is_asked_for(&arguments, "kattis") {
        let is_complete = |&len: &usize| {
            let command = Command::try_parse_from(&arguments[..len]);
            matches!(command, Ok(Command::Check(options)) if options.has_feedback_dir())
        };
        let len = (1..arguments.len()).find(is_complete);
        arguments.truncate(len.unwrap_or(arguments.len()));
    }
    arguments
}

/// The status for arguments that cannot be parsed, which is `usual` for all but testlib's callers.
pub(super) fn usage_status(usual: u8) -> u8 {
    if is_asked_for(&own_arguments(), "testlib") { TESTLIB_FAILURE } else { usual }
}

/// Looks for `--protocol NAME` in arguments that have not been parsed.
fn is_asked_for(arguments: &[OsString], name: &str) -> bool {
    let has_protocols = arguments.get(1).is_some_and(|it| it == "check" || it == "validate");
    let in_one_word = arguments.contains(&format!("--protocol={name}").into());
    has_protocols && (in_one_word || arguments.windows(2).any(|pair| pair == ["--protocol", name]))
}
