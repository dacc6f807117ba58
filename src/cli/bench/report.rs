//! Presents the measurements: as tables in 80 columns, as JSON, or as a plot.

use std::path::Path;
use std::{io, thread};

use serde_json::{Value, json};
use tristream::Vectors;

use super::measure::Measurement;
use super::plot::{self, Bar, Line};
use super::timing::{Figure, Runs};
use super::units;
use crate::cli::failure::{count, name_of};
use crate::cli::platform;

// What the three forms share

/// The times of this program as a command.
fn our_time(measurement: &Measurement) -> Option<Figure> {
    measurement.commands.first()?.1.as_ref().ok().map(Runs::seconds)
}

/// The times inside this process, each with its name.
fn times_in_process(measurement: &Measurement) -> Vec<(String, &Figure)> {
    let mut times = vec![("read".into(), &measurement.read)];
    for (threads, time) in &measurement.scaling {
        times.push((count(threads.get() as u64, "thread"), time));
    }
    times
}

/// The times of each command, or why it has none. With no commands, the job on all threads stands in.
fn times_of_commands(measurement: &Measurement) -> Vec<(&str, Result<Figure, String>)> {
    if measurement.commands.is_empty() {
        return vec![(&measurement.our_name, Ok(measurement.all_threads.clone()))];
    }
    let mut times = Vec::new();
    for (name, outcome) in &measurement.commands {
        times.push((&**name, outcome.as_ref().map(Runs::seconds).map_err(ToString::to_string)));
    }
    times
}

/// Each workload that was measured at several sizes, with a line of time against size for each command.
fn growth(measurements: &[Measurement]) -> Vec<(&str, Vec<Line>)> {
    let workloads = measurements.chunk_by(|a, b| a.workload == b.workload);
    let with_several_sizes = workloads.filter(|sizes| sizes.len() > 1);
    with_several_sizes.map(|sizes| (sizes[0].workload, lines(sizes))).collect()
}

/// A line for each command, from the measurements of one workload.
fn lines(sizes: &[Measurement]) -> Vec<Line> {
    let commands = times_of_commands(&sizes[0]).into_iter();
    let mut lines: Vec<_> =
        commands.map(|(name, _)| Line { label: name.into(), ..Line::default() }).collect();
    for measurement in sizes {
        let size = units::size(measurement.bytes as f64);
        for (line, (_, time)) in lines.iter_mut().zip(times_of_commands(measurement)) {
            match time {
                Ok(time) => line.points.push((measurement.bytes, time)),
                Err(reason) => line.failures.push(format!("no time at {size}: {reason}")),
            }
            // A workload that is a list stops growing where the list ends.
            line.points.dedup_by_key(|&mut (bytes, _)| bytes);
        }
    }
    lines
}

/// The two largest sizes with a time, and the power of the size that the time follows between them.
fn exponent(line: &Line) -> Option<([u64; 2], f64)> {
    let [(small, before), (large, after)] = line.points.last_chunk()?;
    let size_ratio = *large as f64 / *small as f64;
    Some(([*small, *large], (after.median() / before.median()).log(size_ratio)))
}

/// A command as one line, with nothing in it that could steer a terminal or break an SVG file.
fn printable(command: &str) -> String {
    name_of(Path::new(command))
}

// Tables

const PAGE_WIDTH: usize = 80;
/// The room for a row's name. A longer name gets lines of its own.
const NAME_WIDTH: usize = 22;
/// The room for each cell after it.
const CELL_WIDTHS: [usize; 4] = [14, 11, 11, 16];

/// What comes before the first table.
pub(super) fn introduction(vectors: Vectors) -> String {
    let cpu = platform::cpu_name().unwrap_or("an unknown CPU".into());
    let key = "Times are medians ± the median deviation. Speeds are of input. \"read\" only reads \
               the input. \"vs read\" and \"vs tristream\" divide a time by that row's.";
    wrapped(&format!("{cpu}, vectors {vectors}\n{key}"), "")
}

/// All that was measured on one input.
pub(super) fn table(measurement: &Measurement) -> String {
    let Measurement { name, read, .. } = measurement;
    let (bytes, cases) = (measurement.bytes as f64, measurement.cases as f64);
    let facts =
        [units::size(bytes), count(measurement.cases, "case"), count(read.0.len() as u64, "round")];
    let mut text = format!("\n{}", wrapped(&format!("{name}: {}", facts.join(", ")), ""));

    text += &row("in this process", &["time", "speed", "cases/s", "vs read"]);
    for (name, time) in times_in_process(measurement) {
        let cells = [
            time.show(units::time),
            units::speed(bytes / time.median()),
            units::quantity(cases / time.median()),
            ratio(time, read),
        ];
        text += &row(&name, &cells);
    }
    if !measurement.commands.is_empty() {
        text += "\n";
        text += &row("command", &["time", "CPU time", "memory", "vs tristream"]);
    }
    for (index, (command, outcome)) in measurement.commands.iter().enumerate() {
        let command = printable(command);
        text += &match outcome {
            Ok(runs) => {
                let time = runs.seconds();
                let ours = our_time(measurement).filter(|_| index > 0);
                let cells = [
                    Some(time.show(units::time)),
                    runs.cpu_seconds().map(units::time),
                    runs.peak_bytes().map(|bytes| units::memory(bytes as f64)),
                    ours.map(|ours| format!("{}, {}", ratio(&time, &ours), time.verdict(&ours))),
                ];
                row(&command, &cells.map(Option::unwrap_or_default))
            }
            Err(reason) => row(&command, &["no time"]) + &wrapped(&reason.to_string(), "      "),
        };
    }
    if let Some(command) = &measurement.gen_command
        && measurement.has_failure()
    {
        text += &format!("\n  To make this input again:\n  {command}\n");
    }
    text
}

/// A table for each workload that was measured at several sizes. There may be none.
pub(super) fn growth_tables(measurements: &[Measurement]) -> String {
    let mut text = String::new();
    for (workload, lines) in growth(measurements) {
        text += &format!("\n{workload}: growth of the time (1 is linear, and 2 quadratic)\n");
        text += &row("command", &["exponent", "from", "to"]);
        for line in &lines {
            let cells = exponent(line).map_or(vec!["unknown".into()], |(sizes, exponent)| {
                let [small, large] = sizes.map(|bytes| units::size(bytes as f64));
                vec![format!("{exponent:.2}"), small, large]
            });
            text += &row(&printable(&line.label), &cells);
        }
    }
    text
}

/// The ratio of the two medians, so that it agrees with the times that are shown beside it.
fn ratio(time: &Figure, base: &Figure) -> String {
    units::number(time.median() / base.median()) + "x"
}

fn row(name: &str, cells: &[impl AsRef<str>]) -> String {
    let mut text = if name.chars().count() <= NAME_WIDTH {
        format!("  {name:NAME_WIDTH$}")
    } else {
        format!("{}  {:NAME_WIDTH$}", wrapped(name, "  "), "")
    };
    for (cell, width) in cells.iter().zip(CELL_WIDTHS) {
        text += &format!(" {:>width$}", cell.as_ref());
    }
    format!("{}\n", text.trim_end())
}

fn wrapped(text: &str, indent: &str) -> String {
    let layout =
        textwrap::Options::new(PAGE_WIDTH).initial_indent(indent).subsequent_indent(indent);
    textwrap::fill(text, layout) + "\n"
}

// JSON

/// The whole report of `--json`.
pub(super) fn json(measurements: &[Measurement], vectors: Vectors, seed: u64) -> Value {
    let mut report = json!({
        "threads": thread::available_parallelism().map_or(1, usize::from),
        "vectors": vectors.name(),
        "workloads": measurements.iter().map(|it| workload_json(it, seed)).collect::<Value>(),
        "version": env!("CARGO_PKG_VERSION"),
        "cpu": platform::cpu_name(),
        "runs": measurements.iter().map(|measurement| measurement.read.0.len()).min(),
        "interrupted": platform::is_interrupted(),
    });
    let mut entries = Vec::new();
    for (workload, lines) in growth(measurements) {
        entries.extend(lines.iter().map(|line| growth_json(workload, line)));
    }
    if !entries.is_empty() {
        report["growth"] = entries.into();
    }
    report
}

fn growth_json(workload: &str, line: &Line) -> Value {
    let (sizes, exponent) = exponent(line).unzip();
    json!({ "workload": workload, "command": line.label, "exponent": exponent, "bytes": sizes })
}

fn workload_json(measurement: &Measurement, seed: u64) -> Value {
    let Measurement { read, all_threads, .. } = measurement;
    let timing = |time, object| with_timing(object, time, measurement.bytes);
    let scaling = measurement.scaling.iter();
    let scaling = scaling.map(|(threads, time)| timing(time, json!({ "threads": threads })));
    let commands = (0..measurement.commands.len()).map(|index| command_json(measurement, index));
    json!({
        "workload": measurement.workload,
        "seed": measurement.gen_command.is_some().then_some(seed),
        "gen": measurement.gen_command,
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

fn command_json(measurement: &Measurement, index: usize) -> Value {
    let (command, outcome) = &measurement.commands[index];
    let runs = match outcome {
        Ok(runs) => runs,
        Err(reason) => return json!({ "command": command, "error": reason.to_string() }),
    };
    let (time, ours) = (runs.seconds(), our_time(measurement));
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

/// Adds the keys that every timing has to `object`.
fn with_timing(mut object: Value, time: &Figure, bytes: u64) -> Value {
    object["seconds"] = time.median().into();
    object["gb_per_second"] = (bytes as f64 / time.median() / 1e9).into();
    object["seconds_range"] = time.range().into();
    object["spread"] = time.spread().into();
    object
}

// The plot

/// Lines of time against size if there are several sizes, and else a bar for each time.
pub(super) fn svg(measurements: &[Measurement]) -> io::Result<String> {
    let has_commands = !measurements[0].commands.is_empty();
    let timed = if has_commands { "of a whole process" } else { "inside one process" };
    let mut growth = growth(measurements);
    if growth.is_empty() {
        let groups: Vec<_> = measurements.iter().map(bars).collect();
        return plot::bars(&format!("Wall time {timed} (shorter is faster)"), &groups, units::time);
    }
    for line in growth.iter_mut().flat_map(|(_, lines)| lines) {
        line.label = printable(&line.label);
    }
    plot::lines(&format!("Wall time {timed} against input size"), &growth)
}

/// The bars of one input, and a name for them.
fn bars(measurement: &Measurement) -> (String, Vec<Bar>) {
    let bars = if measurement.commands.is_empty() {
        let times = times_in_process(measurement).into_iter();
        times.map(|(label, time)| Bar { label, value: Ok(time.clone()) }).collect()
    } else {
        let times = times_of_commands(measurement).into_iter();
        times.map(|(command, value)| Bar { label: printable(command), value }).collect()
    };
    (format!("{}, {}", measurement.name, units::size(measurement.bytes as f64)), bars)
}
