//! What `--stats` prints.

use std::time::Duration;

use indicatif::{DecimalBytes, HumanCount};

use super::failure::{count, warn, write_stderr};
use crate::Summary;
use crate::stream::Settings;

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum Format {
    Text,
    Json,
}

pub(super) fn print(format: Format, total: &Summary, elapsed: Duration, settings: Settings) {
    let seconds = elapsed.as_secs_f64();
    let (byte_rate, case_rate) = (total.bytes_read as f64 / seconds, total.cases as f64 / seconds);
    let (threads, vectors) = (settings.threads(), settings.vectors.name());
    match format {
        Format::Text => warn(format_args!(
            "{}, {} in, {} out, {seconds:.3} s, {}/s, {} cases/s, {}, vectors {vectors}",
            count(total.cases, "case"),
            DecimalBytes(total.bytes_read),
            DecimalBytes(total.bytes_written),
            DecimalBytes(byte_rate as u64),
            HumanCount(case_rate as u64),
            count(threads as u64, "thread"),
        )),
        Format::Json => write_stderr(serde_json::json!({
            "cases": total.cases,
            "faults": total.fault_count,
            "unproved": total.unproved,
            "bytes_read": total.bytes_read,
            "bytes_written": total.bytes_written,
            "seconds": seconds,
            "bytes_per_second": byte_rate.round(),
            "cases_per_second": case_rate.round(),
            "threads": threads,
            "vectors": vectors,
        })),
    }
}
