//! Chooses what `--plot` draws of the measurements.

use std::io;

use super::plot::{self, Axis, Line, LineChart, Unit};
use super::results::{Measurement, Row, Work, all_rows, growth};
use super::timing::Figure;
use super::{Setup, tables, units};

/// Returns the picture. Its footer has the notes, the text of each named command, and the machine.
///
/// Several sizes are drawn as lines of growth, and one size as bars. Without commands, three or
/// more numbers of threads are drawn as lines too.
pub(super) fn svg(setup: &Setup, measurements: &[Measurement]) -> io::Result<String> {
    let is_drawn = |row: &Row| row.is_command() == setup.has_commands();
    let drawn = all_rows(measurements).filter(|(_, row)| is_drawn(row));
    let notes: String = drawn.filter_map(|(it, row)| Some(tables::note(it, row)? + "\n")).collect();
    let footer = notes + &tables::definitions(measurements) + &setup.machine();

    let timed = if setup.has_commands() { "of a whole process" } else { "inside one process" };
    let mut charts = Vec::new();
    for series in growth(measurements).chunk_by(|a, b| a[0].workload == b[0].workload) {
        let title = format!("Wall time {timed} against input size: {}", series[0][0].workload);
        let lines = series.iter().map(|rows| growth_line(rows)).collect();
        charts.push(LineChart { title, lines, x: SIZE, y: TIME });
    }
    if !setup.has_commands() && setup.threads.len() >= 3 {
        // The speed on an empty input is zero, which a log axis cannot show.
        charts.extend(measurements.iter().filter(|it| it.rows[0].bytes > 0).map(threads_chart));
    }
    if !charts.is_empty() {
        return plot::lines(&footer, &charts);
    }

    let (title, figure, unit): (_, fn(&Row) -> _, Unit) = match setup.has_commands() {
        true => (format!("Wall time {timed} (shorter is faster)"), Row::time, units::time),
        false => (format!("Input speed {timed} (longer is faster)"), speed, units::speed),
    };
    let bar = |row: &Row| is_drawn(row).then(|| (row.label(), figure(row)));
    let group = |it: &Measurement| (it.title(), it.rows.iter().filter_map(bar).collect());
    plot::bars(&title, &footer, &Vec::from_iter(measurements.iter().map(group)), unit)
}

const SIZE: Axis = Axis { base: 10.0, unit: units::size };
const TIME: Axis = Axis { base: 10.0, unit: units::time };
/// This axis is in GB/s, so that its powers of two are round numbers such as 500 MB/s.
const SPEED: Axis = Axis { base: 2.0, unit: |speed| units::speed(speed * 1e9) };
const THREADS: Axis = Axis { base: 2.0, unit: units::quantity };

/// A line of time against size.
fn growth_line(series: &[&Row]) -> Line {
    let points = series.iter().filter_map(|row| Some((row.bytes as f64, row.time()?))).collect();
    Line { label: series[0].label(), points, ideal: Vec::new() }
}

/// A line of speed against threads for each sink. Ideally, every thread would add as much speed as
/// each of the fewest does.
fn threads_chart(measurement: &Measurement) -> LineChart {
    let mut lines = Vec::new();
    for &Row { sink, .. } in measurement.rows.iter().filter(|row| row.work == Work::Baseline) {
        let point = |row: &Row| Some((row.threads()?.get() as f64, speed(row)?.map(|it| it / 1e9)));
        let mut points: Vec<_> = measurement.jobs(sink).filter_map(point).collect();
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        let per_thread = points[0].1.median() / points[0].0;
        let ideal = points.iter().map(|&(threads, _)| (threads, threads * per_thread)).collect();
        let label = format!("sink {} (dashed is ideal)", sink.name());
        lines.push(Line { label, points, ideal });
    }
    let title = format!("Input speed against threads: {}", measurement.title());
    LineChart { title, lines, x: THREADS, y: SPEED }
}

/// The bytes of input per second, at the median time and with the spread of the times.
///
/// The times are only rescaled. The median of each round's own speed would not agree with the
/// median time when the number of rounds is even.
fn speed(row: &Row) -> Option<Figure> {
    let time = row.time()?;
    let factor = row.bytes as f64 / time.median().powi(2);
    Some(time.map(|seconds| seconds * factor))
}
