//! Chooses what `--plot` draws of the measurements.

use std::io;

use super::plot::{self, Axis, Line, LineChart};
use super::results::{Measurement, Row, growth, printable};
use super::units;

/// Returns the picture, which has `machine` as its footer.
///
/// Several sizes are drawn as lines of growth, and one size as bars. Without commands, three or
/// more numbers of threads are drawn as lines too.
pub(super) fn svg(measurements: &[Measurement], machine: &str) -> io::Result<String> {
    let first = &measurements[0];
    let has_commands = !first.commands.is_empty();
    let timed = if has_commands { "of a whole process" } else { "inside one process" };
    let mut charts = Vec::new();
    for (workload, all_series) in growth(measurements) {
        let title = format!("Wall time {timed} against input size: {workload}");
        let lines = all_series.iter().map(|rows| growth_line(rows)).collect();
        charts.push(LineChart { title, lines, x: SIZE, y: TIME });
    }
    if !has_commands && first.sinks[0].scaling.len() >= 3 {
        charts.extend(measurements.iter().map(threads_chart));
    }

    if !charts.is_empty() {
        plot::lines(machine, &charts)
    } else if has_commands {
        let bar = |row: &Row| (row.label(), row.time.clone().map_err(|reason| printable(&reason)));
        let group = |it: &Measurement| (name(it), it.commands.iter().map(bar).collect());
        let panel = (String::new(), measurements.iter().map(group).collect());
        let title = format!("Wall time {timed} (shorter is faster)");
        plot::bars(&title, machine, &[panel], units::time)
    } else {
        let bar = |row: &Row| (row.threads.map_or("baseline", |_| &row.name).into(), row.speed());
        let mut panels = Vec::new();
        for (index, rows) in first.sinks.iter().enumerate() {
            let group = |it: &Measurement| (name(it), it.sinks[index].shown().map(bar).collect());
            panels.push((rows.heading(), measurements.iter().map(group).collect()));
        }
        let title = format!("Input speed {timed} (longer is faster)");
        plot::bars(&title, machine, &panels, units::speed)
    }
}

const SIZE: Axis = Axis { base: 10.0, unit: units::size };
const TIME: Axis = Axis { base: 10.0, unit: units::time };
/// This axis is in GB/s, so that its powers of two are round numbers such as 500 MB/s.
const SPEED: Axis = Axis { base: 2.0, unit: |speed| units::speed(speed * 1e9) };
const THREADS: Axis = Axis { base: 2.0, unit: units::quantity };

/// A line of time against size.
fn growth_line(series: &[&Row]) -> Line {
    let mut line = Line { label: series[0].label(), ..Line::default() };
    for row in series {
        match &row.time {
            Ok(time) => line.points.push((row.bytes as f64, time.clone())),
            Err(why) => line.failures.push(printable(&format!("no time at {}: {why}", row.size()))),
        }
    }
    line
}

/// A line of speed against threads for each sink. Ideally, every thread would add as much speed as
/// each of the fewest does.
fn threads_chart(measurement: &Measurement) -> LineChart {
    let mut lines = Vec::new();
    for rows in &measurement.sinks {
        let point =
            |row: &Row| Some((row.threads?.get() as f64, row.speed().ok()?.map(|it| it / 1e9)));
        let mut points: Vec<_> = rows.scaling.iter().filter_map(point).collect();
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        let per_thread = points[0].1.median() / points[0].0;
        let ideal = points.iter().map(|&(threads, _)| (threads, threads * per_thread)).collect();
        lines.push(Line { label: rows.heading(), points, ideal, failures: Vec::new() });
    }
    let title = format!("Input speed against threads (dashed is ideal): {}", name(measurement));
    LineChart { title, lines, x: THREADS, y: SPEED }
}

/// The name and the size of an input.
fn name(measurement: &Measurement) -> String {
    format!("{}, {}", printable(&measurement.name), measurement.read.size())
}
