//! Presents the measurements to other programs, as JSON or CSV.

use std::num::NonZeroUsize;
use std::{io, ptr};

use serde_json::{Value, json};

use super::results::{Measurement, Row, Work, all_rows, exponent, growth};
use super::sink::Sink;
use super::solutions::OWN_NAME;
use super::timing::{Figure, Runs};
use super::{Setup, cores};
use crate::cli::platform;

/// The whole report of `--json`.
pub(super) fn json(setup: &Setup, measurements: &[Measurement]) -> String {
    let baselines = all_rows(measurements).filter(|(_, row)| row.work == Work::Baseline);
    let entries = baselines.map(|(it, row)| workload_json(it, row, setup.options.recipe.seed));
    let mut report = json!({
        "threads": cores(),
        "vectors": setup.vectors.name(),
        "workloads": entries.collect::<Value>(),
        "version": env!("CARGO_PKG_VERSION"),
        "cpu": platform::cpu_name(),
        "runs": measurements.iter().map(|measurement| measurement.rows[0].rounds()).min(),
        "warmup": setup.options.warmup,
        "interrupted": platform::is_interrupted(),
        "reference": setup.options.reference,
    });
    let all_series = growth(measurements);
    if !all_series.is_empty() {
        report["growth"] = all_series.iter().map(|series| growth_json(series)).collect();
    }
    format!("{report:#}\n")
}

fn growth_json(series: &[&Row]) -> Value {
    let (rows, exponent) = exponent(series).unzip();
    json!({
        "workload": series[0].workload.name(),
        "command": series[0].command,
        "name": series[0].name,
        "sink": series[0].sink.name(),
        "exponent": exponent,
        "bytes": rows.map(|rows| rows.map(|row| row.bytes)),
    })
}

/// The entry for one input and the sink of `baseline`. A key is null if its row was not timed.
fn workload_json(measurement: &Measurement, baseline: &Row, seed: u64) -> Value {
    let Row { workload, sink, .. } = *baseline;
    let is_generated = measurement.source.gen_command.is_some();
    let read = measurement.find(Sink::Null, Work::Baseline);
    let all_threads = measurement.find(sink, Work::Job(cores()));
    let commands = measurement.rows.iter().filter(|row| row.is_command());
    let timing = |row| timing(measurement, row);
    json!({
        "workload": if is_generated { workload.name() } else { workload.job().name() },
        "seed": is_generated.then_some(seed),
        "gen": measurement.source.gen_command,
        "before_timing": measurement.before_timing,
        "bytes": baseline.bytes,
        "cases": baseline.cases,
        "sink": sink.name(),
        "runs": baseline.rounds(),
        "read": read.map(timing),
        "baseline": timing(baseline),
        "one_thread": measurement.find(sink, Work::Job(NonZeroUsize::MIN)).map(timing),
        "all_threads": all_threads.map(timing),
        "cases_per_second": all_threads.and_then(|job| job.per_second(job.cases)).map(f64::round),
        "ratio_to_read": all_threads.and_then(|job| job.ratio_to(read)),
        "ratio_range": all_threads.and_then(|job| ratio_range(job, read)),
        "ratio_to_baseline": all_threads.and_then(|job| job.ratio_to(Some(baseline))),
        "scaling": measurement.jobs(sink).map(timing).collect::<Value>(),
        "commands": commands.map(|row| command_json(measurement, row)).collect::<Value>(),
    })
}

fn command_json(measurement: &Measurement, row: &Row) -> Value {
    if let Err(reason) = &row.runs {
        return json!({ "command": row.command, "name": row.name, "error": reason });
    }
    let mut object = timing(measurement, row);
    object["command"] = json!(row.command);
    object["ratio_to_tristream"] = row.ratio_to(measurement.command(OWN_NAME)).into();
    object["ratio_range"] = ratio_range(row, measurement.command(OWN_NAME)).into();
    object["ratio_to_reference"] = row.ratio_to(measurement.base(row)).into();
    if let Some(verdict) = measurement.verdict(row) {
        object["verdict"] = verdict.into();
    }
    object
}

/// The figures of one row, which the JSON and the CSV share. One that does not apply is null.
fn timing(measurement: &Measurement, row: &Row) -> Value {
    let (runs, time) = (row.runs.as_ref().ok(), row.time());
    json!({
        "name": row.name,
        "threads": row.threads(),
        "seconds": time.as_ref().map(Figure::median),
        "seconds_range": time.as_ref().map(Figure::range),
        "spread": time.as_ref().and_then(Figure::spread),
        "samples": time.map(|time| time.0),
        "gb_per_second": row.per_second(row.bytes).map(|speed| speed / 1e9),
        "cases_per_second": row.per_second(row.cases).map(f64::round),
        "speed_up": measurement.speed_up(row),
        "ratio": row.ratio_to(measurement.base(row)),
        "cpu_seconds": runs.and_then(Runs::cpu_seconds),
        "peak_bytes": runs.and_then(Runs::peak_bytes),
    })
}

/// The lowest and the highest ratio of the two times within one round.
fn ratio_range(row: &Row, base: Option<&Row>) -> Option<[f64; 2]> {
    Some(row.time()?.over(&base?.time()?).range())
}

/// The heading of the CSV.
const COLUMNS: &str = "workload,bytes,cases,sink,threads,name,runs,seconds,spread,gb_per_second,\
    cases_per_second,speed_up,ratio,verdict,cpu_seconds,peak_bytes,exponent,error,before_timing";

/// The whole report of `--csv`, with a record for each row of the tables.
pub(super) fn csv(measurements: &[Measurement]) -> io::Result<String> {
    let exponents: Vec<_> = growth(measurements).iter().filter_map(|it| exponent(it)).collect();
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(COLUMNS.split(','))?;
    for (measurement, row) in all_rows(measurements) {
        let exponent = exponents.iter().find(|([_, larger], _)| ptr::eq(*larger, row));
        let mut fields = timing(measurement, row);
        fields["workload"] = json!(measurement.source.name);
        fields["before_timing"] = measurement.before_timing.into();
        fields["bytes"] = row.bytes.into();
        fields["cases"] = row.cases.into();
        fields["sink"] = row.sink.name().into();
        fields["runs"] = row.rounds().into();
        fields["verdict"] = measurement.verdict(row).into();
        fields["exponent"] = exponent.map(|&(_, exponent)| exponent).into();
        fields["error"] = json!(row.runs.as_ref().err());
        writer.write_record(COLUMNS.split(',').map(|column| csv_field(&fields[column])))?;
    }
    let bytes = writer.into_inner().map_err(csv::IntoInnerError::into_error)?;
    String::from_utf8(bytes).map_err(io::Error::other)
}

fn csv_field(value: &Value) -> String {
    match value.as_str() {
        // A spreadsheet would run this as a formula. An apostrophe before it keeps it text.
        Some(text) if text.trim_start().starts_with(['=', '+', '-', '@']) => format!("'{text}"),
        Some(text) => text.into(),
        // Unlike JSON, `f64` writes a small number without an exponent.
        None => value.as_f64().map(|number| number.to_string()).unwrap_or_default(),
    }
}
