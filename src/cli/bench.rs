//! The subcommand `bench`.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

use clap::ValueEnum;
use indicatif::DecimalBytes;

use super::args;
use super::failure::{Failure, count, name_of};
use super::output::print;
use crate::stream::Settings;
use crate::workload::{Amount, Recipe, Workload};
use crate::{Error, Runner};

/// A slow workload gets the fewest rounds, and a quick one as many as fit in [`ENOUGH`].
const ROUNDS: std::ops::RangeInclusive<usize> = 3..=11;
const ENOUGH: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
pub(super) struct Options {
    /// What to measure [default: all]
    #[arg(value_name = "WORKLOAD")]
    workloads: Vec<Workload>,
    /// The size of each workload, at most
    #[arg(long, value_name = "SIZE", default_value = "250M", value_parser = args::size)]
    bytes: u64,
    /// Write JSON instead of a table
    #[arg(long)]
    json: bool,
}

pub(super) fn run(options: &Options) -> Result<(), Failure> {
    if options.bytes == 0 {
        return Err(Failure::Usage("--bytes must be at least 1".into()));
    }
    let settings = Settings { vectors: args::vectors()?, ..Settings::default() };
    let (threads, vectors) = (settings.threads(), settings.vectors.name());
    let workloads =
        if options.workloads.is_empty() { Workload::value_variants() } else { &options.workloads };
    let mut rows = workloads.iter().map(|&workload| {
        let failed = |error| Failure::File(name_of(&std::env::temp_dir()), error);
        measure(workload, options.bytes, settings).map_err(failed)
    });

    if options.json {
        let rows = rows.map(|row| Ok(row?.json())).collect::<Result<Vec<_>, Failure>>()?;
        let report =
            serde_json::json!({ "threads": threads, "vectors": vectors, "workloads": rows });
        return print(format!("{report:#}\n"));
    }
    let all = count(threads as u64, "thread");
    print(format!("vectors {vectors}; speeds are of input\n\n"))?;
    print(table_row(["workload", "size", "read", "1 thread", &all, "cases/s", "vs read"]))?;
    rows.try_for_each(|row| print(row?.table_row()))
}

fn table_row([name, size, read, one, all, cases, ratio]: [&str; 7]) -> String {
    format!("{name:<13} {size:>10} {read:>11} {one:>11} {all:>11} {cases:>9} {ratio:>8}\n")
}

/// A workload's size, and its median times in seconds.
struct Row {
    name: String,
    bytes: u64,
    cases: u64,
    read: f64,
    one_thread: f64,
    all_threads: f64,
}

impl Row {
    fn gb_per_second(&self, seconds: f64) -> f64 {
        self.bytes as f64 / seconds / 1e9
    }

    fn cases_per_second(&self) -> f64 {
        self.cases as f64 / self.all_threads
    }

    fn table_row(&self) -> String {
        let speed = |seconds| match self.gb_per_second(seconds) {
            speed @ ..0.1 => format!("{speed:.4} GB/s"),
            speed => format!("{speed:.2} GB/s"),
        };
        let cases = match self.cases_per_second() {
            rate if rate >= 1e6 => format!("{:.1} M", rate / 1e6),
            rate if rate >= 1e3 => format!("{:.1} k", rate / 1e3),
            rate => format!("{rate:.1}"),
        };
        table_row([
            &self.name,
            &DecimalBytes(self.bytes).to_string(),
            &speed(self.read),
            &speed(self.one_thread),
            &speed(self.all_threads),
            &cases,
            &format!("{:.2}x", self.all_threads / self.read),
        ])
    }

    fn json(&self) -> serde_json::Value {
        let timing = |seconds| serde_json::json!({ "seconds": seconds, "gb_per_second": self.gb_per_second(seconds) });
        serde_json::json!({
            "workload": self.name,
            "bytes": self.bytes,
            "cases": self.cases,
            "read": timing(self.read),
            "one_thread": timing(self.one_thread),
            "all_threads": timing(self.all_threads),
            "cases_per_second": self.cases_per_second().round(),
            "ratio_to_read": self.all_threads / self.read,
        })
    }
}

fn measure(workload: Workload, bytes: u64, settings: Settings) -> io::Result<Row> {
    let mut file = tempfile::tempfile()?;
    Recipe { workload, amount: Amount::Bytes(bytes), seed: 1, reachable: false }
        .write(&mut file)?;
    // Otherwise the kernel would be writing it out during the measurements.
    file.sync_data()?;

    let mut cases = 0;
    let mut convert = |file: &File, threads| {
        // A new runner each time, so that every round pays for the calculator's searches.
        let mut runner = Runner::new(workload.job());
        runner.settings = Settings { threads, ..settings };
        cases = match runner.run_file(file, io::sink()) {
            Ok(summary) => summary.cases,
            Err(Error::Read(error)) => return Err(error),
            Err(error) => return Err(io::Error::other(error)),
        };
        Ok(())
    };
    let mut rounds = Vec::new();
    let started = Instant::now();
    while rounds.len() < *ROUNDS.start()
        || (rounds.len() < *ROUNDS.end() && started.elapsed() < ENOUGH)
    {
        rounds.push([
            time(&file, read_through)?,
            time(&file, |file| convert(file, Some(NonZeroUsize::MIN)))?,
            time(&file, |file| convert(file, None))?,
        ]);
    }
    let [read, one_thread, all_threads] = std::array::from_fn(|column| {
        rounds.sort_by_key(|round| round[column]);
        rounds[rounds.len() / 2][column].as_secs_f64()
    });
    let name = workload.to_possible_value().expect("no workload is hidden").get_name().into();
    Ok(Row { name, bytes: file.metadata()?.len(), cases, read, one_thread, all_threads })
}

fn time(mut file: &File, pass: impl FnOnce(&File) -> io::Result<()>) -> io::Result<Duration> {
    file.rewind()?;
    let started = Instant::now();
    pass(file)?;
    Ok(started.elapsed())
}

/// Reads as `cat` does.
fn read_through(mut file: &File) -> io::Result<()> {
    let mut buffer = vec![0; 128 << 10];
    while file.read(&mut buffer)? > 0 {}
    Ok(())
}
