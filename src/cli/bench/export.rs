//! Presents the measurements to other programs, as JSON or CSV.

use std::{io, thread};

use serde_json::{Value, json};
use tristream::Vectors;

use super::results::{Measurement, Row, SinkRows, exponent, growth};
use crate::cli::platform;

/// The whole report of `--json`.
pub(super) fn json(measurements: &[Measurement], vectors: Vectors, seed: u64) -> Value {
    let entries = measurements.iter().flat_map(|measurement| {
        measurement.sinks.iter().map(move |rows| workload_json(measurement, rows, seed))
    });
    let mut report = json!({
        "threads": thread::available_parallelism().map_or(1, usize::from),
        "vectors": vectors.name(),
        "workloads": entries.collect::<Value>(),
        "version": env!("CARGO_PKG_VERSION"),
        "cpu": platform::cpu_name(),
        "runs": measurements.iter().map(|measurement| measurement.read.rounds()).min(),
        "interrupted": platform::is_interrupted(),
        "reference": measurements[0].reference,
    });
    let mut entries = Vec::new();
    for (workload, all_series) in growth(measurements) {
        entries.extend(all_series.iter().map(|series| growth_json(workload, series)));
    }
    if !entries.is_empty() {
        report["growth"] = entries.into();
    }
    report
}

fn growth_json(workload: &str, series: &[&Row]) -> Value {
    let (rows, exponent) = exponent(series).unzip();
    json!({
        "workload": workload,
        "command": series[0].command,
        "name": series[0].name,
        "sink": series[0].sink.name(),
        "exponent": exponent,
        "bytes": rows.map(|rows| rows.map(|row| row.bytes)),
    })
}

fn workload_json(measurement: &Measurement, rows: &SinkRows, seed: u64) -> Value {
    let (read, all_threads) = (&measurement.read, &rows.all_threads);
    let timing = |row| with_timing(json!({}), row);
    let scaling =
        |row: &Row| with_timing(json!({ "threads": row.threads, "speed_up": row.speed_up }), row);
    let commands =
        measurement.commands.iter().map(|row| command_json(row, &measurement.commands[0]));
    json!({
        "workload": measurement.workload,
        "seed": measurement.gen_command.is_some().then_some(seed),
        "gen": measurement.gen_command,
        "bytes": read.bytes,
        "cases": read.cases,
        "sink": rows.baseline.sink.name(),
        "runs": read.rounds(),
        "read": timing(read),
        "baseline": timing(&rows.baseline),
        "one_thread": timing(&rows.one_thread),
        "all_threads": timing(all_threads),
        "cases_per_second": all_threads.cases_per_second().map(f64::round),
        "ratio_to_read": all_threads.ratio_to(read),
        "ratio_range": ratio_range(all_threads, read),
        "ratio_to_baseline": all_threads.ratio,
        "scaling": rows.scaling.iter().map(scaling).collect::<Value>(),
        "commands": commands.collect::<Value>(),
    })
}

/// `ours` is the row of this program.
fn command_json(row: &Row, ours: &Row) -> Value {
    let time = match &row.time {
        Ok(time) => time,
        Err(reason) => return json!({ "command": row.command, "name": row.name, "error": reason }),
    };
    let mut object = json!({
        "command": row.command,
        "name": row.name,
        "ratio_to_tristream": row.ratio_to(ours),
        "ratio_range": ratio_range(row, ours),
        "ratio_to_reference": row.ratio,
        "samples": time.0,
        "cpu_seconds": row.cpu_seconds,
        "peak_bytes": row.peak_bytes,
    });
    if let Some(verdict) = row.verdict {
        object["verdict"] = verdict.into();
    }
    with_timing(object, row)
}

/// Adds the keys that every timing has to `object`, if `row` has a time.
fn with_timing(mut object: Value, row: &Row) -> Value {
    if let Ok(time) = &row.time {
        object["seconds"] = time.median().into();
        object["gb_per_second"] = (row.bytes as f64 / time.median() / 1e9).into();
        object["seconds_range"] = time.range().into();
        object["spread"] = time.spread().into();
    }
    object
}

/// The lowest and the highest ratio of the two times within one round.
fn ratio_range(row: &Row, base: &Row) -> Option<[f64; 2]> {
    Some(row.time.as_ref().ok()?.over(base.time.as_ref().ok()?).range())
}

/// The heading of the CSV.
const COLUMNS: &str = "workload,bytes,cases,sink,threads,name,runs,seconds,spread,gb_per_second,\
    cases_per_second,speed_up,ratio,verdict,cpu_seconds,peak_bytes,exponent,error";

/// The whole report of `--csv`, with a record for each row of the tables.
pub(super) fn csv(measurements: &[Measurement]) -> io::Result<Vec<u8>> {
    let all_series = growth(measurements).into_iter().flat_map(|(_, all_series)| all_series);
    let exponents: Vec<_> = all_series.filter_map(|series| exponent(&series)).collect();
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(COLUMNS.split(','))?;
    for measurement in measurements {
        for row in measurement.sinks.iter().flat_map(SinkRows::shown).chain(&measurement.commands) {
            let fields = json!({
                "workload": measurement.name,
                "bytes": row.bytes,
                "cases": row.cases,
                "sink": row.sink.name(),
                "threads": row.threads,
                "name": row.name,
                "runs": row.rounds(),
                "cases_per_second": row.cases_per_second().map(f64::round),
                "speed_up": row.speed_up,
                "ratio": row.ratio,
                "verdict": row.verdict,
                "cpu_seconds": row.cpu_seconds,
                "peak_bytes": row.peak_bytes,
                "exponent": exponents.iter().find(|([_, large], _)| *large == row).map(|it| it.1),
                "error": row.time.as_ref().err(),
            });
            let fields = with_timing(fields, row);
            writer.write_record(COLUMNS.split(',').map(|column| csv_field(&fields[column])))?;
        }
    }
    writer.into_inner().map_err(csv::IntoInnerError::into_error)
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
