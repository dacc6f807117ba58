//! Parses the argument values that several subcommands take.

use std::num::NonZeroUsize;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use tristream::{Job, Runner, Vectors, Workload};

use super::failure::Failure;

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

pub(super) fn job() -> impl TypedValueParser<Value = Job> {
    PossibleValuesParser::new(Job::ALL.iter().map(|job| job.name()))
        .try_map(|name| name.parse::<Job>())
}

pub(super) fn workload() -> impl TypedValueParser<Value = Workload> {
    let values = Workload::ALL.iter().map(|&workload| {
        let value = PossibleValue::new(workload.name());
        match workload {
            Workload::Jg => value.help("Both types at random; a fifth of type 0 is random bits"),
            Workload::JgAll => value.help("Every word and every instruction, once"),
            Workload::AncientShort => {
                value.help("Numbers of 1 to 64 digits; also: ancient").alias("ancient")
            }
            Workload::AncientLong => value.help("Numbers of 1 to 20,000 digits"),
            Workload::AncientGiant => value.help("Two numbers, each half the size"),
            Workload::AncientEdges => {
                value.help("Zero, leading zeros, and where integers overflow")
            }
            Workload::CalcFew => {
                value.help("64 random button sets, with random targets; also: calc").alias("calc")
            }
            Workload::CalcMany => value.help("Random button sets out of all, with random targets"),
            Workload::CalcAll => value.help("Every button set with every target (406 MB)"),
            Workload::CalcEdges => value.help("Extreme sets and targets, and the longest answers"),
            _ => value,
        }
    });
    PossibleValuesParser::new(values).try_map(|name| name.parse::<Workload>())
}

/// The vector level that the environment asks for, or else the best.
pub(super) fn vectors() -> Result<Vectors, Failure> {
    let Some(wanted) = std::env::var_os("TRISTREAM_VECTORS").filter(|name| !name.is_empty()) else {
        return Ok(Vectors::best());
    };
    Vectors::available().find(|vectors| wanted == vectors.name()).ok_or_else(|| {
        let names: Vec<_> = Vectors::available().map(Vectors::name).collect();
        Failure::Usage(format!(
            "TRISTREAM_VECTORS is {wanted:?}, but this CPU has {}",
            names.join(", ")
        ))
    })
}

/// Gives `runner` these threads, and the vector level that the environment asks for.
pub(super) fn configure(runner: Runner, threads: Option<NonZeroUsize>) -> Result<Runner, Failure> {
    let runner = runner.vectors(vectors()?);
    Ok(if let Some(threads) = threads { runner.threads(threads) } else { runner })
}
