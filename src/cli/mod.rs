//! Arguments, files, messages and progress. This is the only code that knows a terminal.

mod bench;
mod check;
mod convert;
mod endings;
mod failure;
mod generate;
mod gray;
mod input;
mod links;
mod manual;
mod many_files;
mod output;
mod output_dir;
mod platform;
mod progress;
mod session;
mod totals;
mod trace;
mod validate;
mod values;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser};
use tristream::calc::Budget;
use tristream::{Job, Runner};

use self::failure::status_of;
use self::values::TESTLIB_FAILURE;

/// Answers three contest problems on inputs of any size, in order and in flat memory
#[derive(Parser)]
// Deferring sets up only the flags of the subcommand in use, which shortens the start. A doc
// comment on a struct of flags would then replace the subcommand's own, so those have ordinary comments.
#[command(version, defer = true, after_help = include_str!("help/main.txt"))]
enum Command {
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

    /// Convert words to or from Gray code, alone or in a log, a table or a memory file
    #[command(subcommand, after_help = include_str!("help/gray.txt"))]
    Gray(Box<gray::Direction>),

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
    Bench(Box<bench::Options>),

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

/// Runs the command on the process's arguments.
pub fn main() -> ExitCode {
    let arguments = own_arguments();
    let matches = Command::command().try_get_matches_from(&arguments);
    let status = match matches.and_then(|it| Ok((Command::from_arg_matches(&it)?, it))) {
        Ok((command, matches)) => run(command, &matches),
        Err(usage) if usage.use_stderr() => {
            let _ = usage.print();
            if asks_for_protocol(&arguments, "testlib") { TESTLIB_FAILURE } else { 2 }
        }
        Err(help) => status_of(help.print().map_err(output::stdout_failed)),
    };
    status.into()
}

/// Returns the exit status.
fn run(command: Command, matches: &ArgMatches) -> u8 {
    platform::prepare_process();
    let convert = |runner, options| convert::run(runner, &options, false);
    match command {
        Command::Jg(options) => convert(Runner::new(Job::Jg), options),
        Command::Calc { options, shortest: false, .. } => convert(Runner::new(Job::Calc), options),
        Command::Calc { options, budget, .. } => {
            convert(Runner::new(Job::Calc).shortest(budget.unwrap_or_default()), options)
        }
        Command::Ancient { options, compact } => {
            convert(Runner::new(Job::Ancient).compact(compact), options)
        }
        Command::Gray(direction) => gray::run(&direction),
        Command::Check(options) => check::run(&options),
        Command::Validate(options) => validate::run(&options),
        Command::Gen(options) => status_of(generate::run(&options)),
        Command::Trace(options) => status_of(trace::run(&options)),
        Command::Bench(options) => status_of(bench::run(&options, matches)),
        Command::Completions { shell } => status_of(manual::completions(shell)),
        Command::Man => status_of(manual::page()),
    }
}

/// The process's arguments, without any that follow a checker's FEEDBACK_DIR. Kattis passes a
/// problem's own flags there, and they can look like anything.
fn own_arguments() -> Vec<OsString> {
    let mut arguments: Vec<_> = std::env::args_os().collect();
    let ends_at_feedback_dir = |&len: &usize| {
        let command = Command::try_parse_from(&arguments[..len]);
        matches!(command, Ok(Command::Check(options)) if options.has_feedback_dir())
    };
    if asks_for_protocol(&arguments, "kattis")
        && let Some(len) = (1..arguments.len()).find(ends_at_feedback_dir)
    {
        arguments.truncate(len);
    }
    arguments
}

/// Looks for `--protocol NAME` in arguments that have not been parsed.
fn asks_for_protocol(arguments: &[OsString], name: &str) -> bool {
    let has_protocols = arguments.get(1).is_some_and(|it| it == "check" || it == "validate");
    let is_joined = arguments.contains(&format!("--protocol={name}").into());
    has_protocols && (is_joined || arguments.windows(2).any(|pair| pair == ["--protocol", name]))
}
