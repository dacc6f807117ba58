//! The conventions of the contest systems that call `check` and `validate`.

use std::ffi::OsString;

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
