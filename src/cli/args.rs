//! The subcommands, and the arguments that reach them.

use std::ffi::OsString;

use clap::Parser;
use tristream::calc::Budget;

use super::protocol::TESTLIB_FAILURE;
use super::{bench, check, convert, generate, gray, trace, validate, values};

/// Answers three contest problems on inputs of any size, at close to the speed of reading them
#[derive(Parser)]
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
