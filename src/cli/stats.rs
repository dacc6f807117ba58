//! The totals of a command's runs, and what `--stats` prints of them.

use std::time::Duration;

use indicatif::{DecimalBytes, HumanCount};
use tristream::{Runner, Vectors};

use super::failure::{count, warn, write_stderr};

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum StatsFormat {
    Text,
    Json,
}

#[derive(Default)]
pub(super) struct Totals {
    cases: u64,
    pub faults: u64,
    pub unproved: u64,
    /// The files that have not been started.
    pub files_left: u64,
    bytes_read: u64,
    bytes_written: u64,
    threads: usize,
}

impl Totals {
    pub fn add_last_run(&mut self, runner: &Runner) {
        let summary = runner.summary();
        self.cases += summary.cases;
        self.faults += summary.fault_count;
        self.unproved += summary.unproved;
        self.bytes_read += summary.bytes_read;
        self.bytes_written += summary.bytes_written;
        self.threads = self.threads.max(runner.threads_used());
    }

    pub fn print(&self, format: StatsFormat, elapsed: Duration, vectors: Vectors, status: u8) {
        let seconds = elapsed.as_secs_f64();
        let byte_rate = self.bytes_read as f64 / seconds;
        let case_rate = self.cases as f64 / seconds;
        let threads = self.threads.max(1);
        let vectors = vectors.name();
        match format {
            StatsFormat::Text => warn(format_args!(
                "{}, {} in, {} out, {seconds:.3} s, {}/s, {} cases/s, {}, vectors {vectors}",
                count(self.cases, "case"),
                DecimalBytes(self.bytes_read),
                DecimalBytes(self.bytes_written),
                DecimalBytes(byte_rate as u64),
                HumanCount(case_rate as u64),
                count(threads as u64, "thread"),
            )),
            StatsFormat::Json => {
                let stats = serde_json::json!({
                    "cases": self.cases,
                    "faults": self.faults,
                    "unproved": self.unproved,
                    "bytes_read": self.bytes_read,
                    "bytes_written": self.bytes_written,
                    "seconds": seconds,
                    "bytes_per_second": byte_rate.round(),
                    "cases_per_second": case_rate.round(),
                    "threads": threads,
                    "vectors": vectors,
                    "status": status,
                });
                write_stderr(&format!("{stats}\n"));
            }
        }
    }
}
