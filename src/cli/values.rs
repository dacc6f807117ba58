//! What subcommands share: flags, their values, and the vector level from the environment.

use std::ffi::OsString;
use std::num::NonZeroUsize;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use tristream::{Job, Runner, Vectors, Workload};

use super::failure::Failure;
use super::progress::When;

// The flags of a run that may take long.
#[derive(clap::Args)]
pub(super) struct Running {
    /// Threads to use [default: one for each core]
    #[arg(short = 'j', long, value_name = "N", value_parser = positive, help_heading = "Running")]
    pub threads: Option<NonZeroUsize>,
    /// When to show progress on standard error
    #[arg(long, value_name = "WHEN", default_value = "auto", help_heading = "Running")]
    pub progress: When,
}

// The flags with which a contest system calls `check` or `validate`.
#[derive(clap::Args)]
pub(super) struct Caller {
    /// Take the arguments, and give the statuses, of a contest system
    #[arg(long, help_heading = "Contest systems")]
    pub protocol: Option<Protocol>,
    /// Ignored; testlib's callers pass it
    #[arg(long, value_name = "NAME", help_heading = "Contest systems")]
    #[arg(requires = "protocol", allow_hyphen_values = true)]
    testset: Option<OsString>,
    /// Ignored; testlib's callers pass it
    #[arg(long, value_name = "NAME", help_heading = "Contest systems")]
    #[arg(requires = "protocol", allow_hyphen_values = true)]
    group: Option<OsString>,
}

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

/// A number of bytes, such as `1000`, `500M` or `2GiB`.
pub(super) fn size(text: &str) -> Result<u64, String> {
    parse_size::parse_size(text)
        .map_err(|error| format!("{error}; write it like 1000, 500M or 2GiB"))
}

/// A number of things, such as `1000` or `5M`.
pub(super) fn quantity(text: &str) -> Result<u64, String> {
    let hint = "write it like 1000, 5K, 5M or 5G";
    let unit = text.trim_start_matches(|char: char| char.is_ascii_digit() || "._ ".contains(char));
    if unit.trim_end().eq_ignore_ascii_case("b") {
        return Err(format!("B is ambiguous, as it may mean bytes or billion; {hint}"));
    }
    parse_size::parse_size(text).map_err(|error| format!("{error}; {hint}"))
}

pub(super) fn positive(text: &str) -> Result<NonZeroUsize, &'static str> {
    text.parse().or(Err("expected a whole number, 1 or more"))
}

/// The value of `--show-faults`.
pub(super) fn faults_wanted(text: &str) -> Result<u64, &'static str> {
    match text {
        "all" => Ok(u64::MAX),
        _ => text.parse().or(Err("expected a whole number, or all")),
    }
}

pub(super) fn job() -> impl TypedValueParser<Value = Job> {
    PossibleValuesParser::new(Job::ALL.iter().map(|job| job.name()))
        .try_map(|name| name.parse::<Job>())
}

pub(super) fn workload() -> impl TypedValueParser<Value = Workload> {
    let values = Workload::ALL.iter().map(|&workload| {
        let (help, alias) = match workload {
            Workload::Jg => ("Both types at random; a fifth of type 0 is random bits", None),
            Workload::JgAll => ("Every word and every instruction, once", None),
            Workload::AncientShort => ("Numbers of 1 to 64 digits; also: ancient", Some("ancient")),
            Workload::AncientLong => ("Numbers of 1 to 20,000 digits", None),
            Workload::AncientGiant => ("One number in each system, each half the size", None),
            Workload::AncientEdges => ("Zero, leading zeros, and where integers overflow", None),
            Workload::CalcFew => ("Random targets for 64 button sets; also: calc", Some("calc")),
            Workload::CalcMany => ("Random button sets out of all, with random targets", None),
            Workload::CalcAll => ("Every button set with every target (406 MB)", None),
            Workload::CalcEdges => ("Extreme sets and targets, and the longest answers", None),
            _ => ("", None),
        };
        PossibleValue::new(workload.name()).help(help).aliases(alias)
    });
    PossibleValuesParser::new(values).try_map(|name| name.parse::<Workload>())
}

/// The vector level that the environment asks for, or else the best.
pub(super) fn vectors() -> Result<Vectors, Failure> {
    let Some(wanted) = std::env::var_os("TRISTREAM_VECTORS").filter(|name| !name.is_empty()) else {
        return Ok(Vectors::best());
    };
    let vectors = wanted.to_string_lossy().parse();
    vectors.map_err(|error| Failure::Usage(format!("TRISTREAM_VECTORS is {wanted:?}; {error}")))
}

/// Gives `runner` these threads, and the vector level that the environment asks for.
pub(super) fn configure(runner: Runner, threads: Option<NonZeroUsize>) -> Result<Runner, Failure> {
    let runner = runner.vectors(vectors()?);
    Ok(if let Some(threads) = threads { runner.threads(threads) } else { runner })
}
