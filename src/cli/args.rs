//! The subcommands, and the values that several of them take.

use super::failure::Failure;
use super::{bench, check, convert, generate, trace};
use crate::calc::Budget;
use crate::stream::Vectors;

/// Answers three contest problems on inputs of any size, at close to the speed of reading them
#[derive(clap::Parser)]
#[command(version, after_help = include_str!("help/main.txt"))]
pub(super) enum Command {
    /// Assemble and disassemble 16-bit JG instructions
    #[command(after_help = include_str!("help/jg.txt"))]
    Jg(convert::Options),

    /// Find keys that put a number on a broken calculator
    #[command(after_help = include_str!("help/calc.txt"))]
    Calc {
        /// Find the fewest keys, and prove it
        #[arg(long)]
        shortest: bool,
        /// Calculator states that --shortest may look at for each button set [default: 4G]
        #[arg(long, value_name = "STATES", requires = "shortest")]
        #[arg(value_parser = |text: &str| size(text).map(Budget::new))]
        budget: Option<Budget>,
        #[command(flatten)]
        options: convert::Options,
    },

    /// Convert between reflected Gray code and binary
    #[command(after_help = include_str!("help/ancient.txt"))]
    Ancient {
        /// Write "a 111" instead of "a 1 1 1"
        #[arg(long)]
        compact: bool,
        #[command(flatten)]
        options: convert::Options,
    },

    /// Write a generated input
    #[command(after_help = include_str!("help/gen.txt"))]
    Gen(generate::Options),

    /// Judge answers as the contest's judge would
    #[command(after_help = include_str!("help/check.txt"))]
    Check(check::Options),

    /// Show the calculator after each key
    #[command(after_help = include_str!("help/trace.txt"))]
    Trace(trace::Options),

    /// Measure the jobs on this machine
    #[command(after_help = include_str!("help/bench.txt"))]
    Bench(bench::Options),

    /// Write shell completions
    #[command(after_help = include_str!("help/completions.txt"))]
    Completions {
        /// The shell to write them for
        shell: clap_complete::Shell,
    },

    /// Write the manual page
    #[command(after_help = include_str!("help/man.txt"))]
    Man,
}

/// A number such as `1000`, `500M` or `2GiB`.
pub(super) fn size(text: &str) -> Result<u64, String> {
    parse_size::parse_size(text)
        .map_err(|error| format!("{error}; write it like 1000, 500M or 2GiB"))
}

/// The level that the environment asks for, or else the best.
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
