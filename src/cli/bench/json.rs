//! The results as JSON.

use std::thread;

use serde_json::{Value, json};
use tristream::Vectors;

use super::figure::Figure;
use super::results::{Curve, Measurement};
use crate::cli::platform;

pub(super) fn report(
    measurements: &[Measurement],
    curves: &[Curve],
    cpu: Option<&str>,
    vectors: Vectors,
) -> Value {
    let mut report = json!({
        "threads": thread::available_parallelism().map_or(1, usize::from),
        "vectors": vectors.name(),
        "workloads": measurements.iter().map(workload).collect::<Value>(),
        "version": env!("CARGO_PKG_VERSION"),
        "cpu": cpu,
        "runs": measurements.iter().map(|measurement| measurement.read.0.len()).min(),
        "interrupted": platform::is_interrupted(),
    });
    if !curves.is_empty() {
        report["growth"] = curves.iter().map(growth).collect();
    }
    report
}

fn workload(measurement: &Measurement) -> Value {
    let Measurement { read, all_threads, .. } = measurement;
    let timing = |time, object| with_timing(object, time, measurement.bytes);
    let scaling = measurement.scaling.iter();
    let scaling = scaling.map(|(threads, time)| timing(time, json!({ "threads": threads })));
    let commands = (0..measurement.commands.len()).map(|index| command(measurement, index));
    json!({
        "workload": measurement.workload,
        "seed": measurement.remake.as_ref().map(|remake| remake.seed),
        "gen": measurement.remake.as_ref().map(|remake| &remake.command),
        "bytes": measurement.bytes,
        "cases": measurement.cases,
        "runs": read.0.len(),
        "read": timing(read, json!({})),
        "one_thread": timing(&measurement.one_thread, json!({})),
        "all_threads": timing(all_threads, json!({})),
        "cases_per_second": (measurement.cases as f64 / all_threads.median()).round(),
        "ratio_to_read": all_threads.median() / read.median(),
        "ratio_range": all_threads.over(read).range(),
        "scaling": scaling.collect::<Value>(),
        "commands": commands.collect::<Value>(),
    })
}

fn command(measurement: &Measurement, index: usize) -> Value {
    let (command, outcome) = &measurement.commands[index];
    let runs = match outcome {
        Ok(runs) => runs,
        Err(reason) => return json!({ "command": command, "error": reason }),
    };
    let (time, ours) = (runs.seconds(), measurement.ours());
    let mut object = json!({
        "command": command,
        "ratio_to_tristream": ours.as_ref().map(|ours| time.median() / ours.median()),
        "ratio_range": ours.as_ref().map(|ours| time.over(ours).range()),
        "samples": time.0,
        "cpu_seconds": runs.cpu_seconds(),
        "peak_bytes": runs.peak_bytes(),
    });
    if index > 0 {
        object["verdict"] = ours.map_or("unclear", |ours| time.verdict(&ours)).into();
    }
    with_timing(object, &time, measurement.bytes)
}

fn with_timing(mut object: Value, time: &Figure, bytes: u64) -> Value {
    object["seconds"] = time.median().into();
    object["gb_per_second"] = (bytes as f64 / time.median() / 1e9).into();
    object["seconds_range"] = time.range().into();
    object["spread"] = time.spread().into();
    object
}

fn growth(curve: &Curve) -> Value {
    let (sizes, exponent) = curve.exponent().unzip();
    json!({
        "workload": curve.workload,
        "command": curve.command,
        "exponent": exponent,
        "bytes": sizes,
    })
}
