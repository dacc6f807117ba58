//! Times the command beside `cat` and other peers, and prints the tables of `docs/performance.md`.
//! The throughput table there comes from `tristream bench` instead.
//!
//! ```sh
//! cargo bench --bench compare -- [TABLE]... [--bytes SIZE] [--runs N]
//! ```
//!
//! If `TRISTREAM_OTHER` names another build of the command, that takes turns with this one, and
//! the tables get columns for it. It needs `bash`, `gzip`, `bgzip` and `zstd`.

mod forms;
mod gray;
mod jobs;
mod lab;
mod line_by_line;
mod many;
mod tools;

/// The statistics, timer and units of `tristream bench`.
#[allow(unused, reason = "only the command uses every part")]
#[path = "../../src/cli/bench"]
mod bench {
    pub mod timing;
    pub mod units;
}

use std::num::NonZeroUsize;
use std::{env, fs, io};

use clap::{Parser, ValueEnum};

use self::lab::Lab;

#[derive(Parser)]
struct Options {
    /// The tables to print [default: all]
    tables: Vec<Table>,
    /// The size of the largest inputs; slow tables use a fixed share of it
    #[arg(long, value_name = "SIZE", default_value = "1G")]
    #[arg(value_parser = |text: &str| parse_size::parse_size(text))]
    bytes: u64,
    /// The rounds for each row [default: 9, or more while 4 seconds last]
    #[arg(long, value_name = "N")]
    runs: Option<NonZeroUsize>,
    /// `cargo bench` passes this, and `cargo test --all-targets` does not
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Table {
    LineByLine,
    Startup,
    Files,
    ButtonSets,
    Gray,
    Spellings,
    Options,
    Pipes,
    Archives,
    Gen,
    Check,
    Validate,
}

fn main() -> io::Result<()> {
    if let [_, mode, job, path] = &env::args().collect::<Vec<_>>()[..]
        && mode == "--job"
    {
        return line_by_line::run(job, path);
    }
    if !env::args().any(|argument| argument == "--bench") {
        return Ok(());
    }
    let Options { tables, bytes, runs, .. } = Options::parse();
    // The lab changes the working folder.
    let other = env::var_os("TRISTREAM_OTHER").map(fs::canonicalize).transpose()?;
    for table in if tables.is_empty() { Table::value_variants() } else { &tables } {
        println!("\n## {table:?}");
        // A lab for each table, so that the files of only one are on the disk at a time.
        let lab = &Lab::new(bytes, runs, other.as_deref())?;
        match table {
            Table::LineByLine => jobs::line_by_line(lab),
            Table::Startup => jobs::startup(lab),
            Table::Files => many::files(lab),
            Table::ButtonSets => many::button_sets(lab)?,
            Table::Gray => gray::table(lab)?,
            Table::Pipes => jobs::pipes(lab),
            Table::Spellings => forms::spellings(lab)?,
            Table::Options => forms::flags(lab),
            Table::Archives => forms::archives(lab),
            Table::Gen => tools::generate(lab),
            Table::Check => tools::check(lab),
            Table::Validate => tools::validate(lab),
        }
    }
    Ok(())
}
