//! The subcommands.

use tristream::calc::Budget;

use super::{bench, check, convert, generate, gray, trace, validate, values};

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
        /// Give the fewest keys, from a table of precomputed proofs
        #[arg(long)]
        shortest: bool,
        /// Below 4G, search instead of using the table, up to this many states for each button set
        #[arg(long, value_name = "STATES", requires = "shortest")]
        #[arg(value_parser = |text: &str| values::quantity(text).map(Budget::new))]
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

    /// Convert bare words, one to a line, to or from Gray code
    #[command(subcommand, after_help = include_str!("help/gray.txt"))]
    Gray(gray::Direction),

    /// Write a generated input
    #[command(after_help = include_str!("help/gen.txt"))]
    Gen(generate::Options),

    /// Judge anybody's answers to an input
    #[command(after_help = include_str!("help/check.txt"))]
    Check(check::Options),

    /// Test that an input is exactly as the contest promises
    #[command(after_help = include_str!("help/validate.txt"))]
    Validate(validate::Options),

    /// Show the calculator after each key
    #[command(after_help = include_str!("help/trace.txt"))]
    Trace(trace::Options),

    /// Measure the jobs, and your own solutions, on this machine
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
