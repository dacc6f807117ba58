//! The results as text, in 80 columns.

use tristream::Vectors;

use super::figure::Figure;
use super::results::{Curve, Measurement, printable};
use super::units;
use crate::cli::failure::count;

const PAGE_WIDTH: usize = 80;
/// The room for a row's name. A longer name gets lines of its own.
const NAME_WIDTH: usize = 22;
/// The room for each cell after it.
const CELL_WIDTHS: [usize; 4] = [14, 11, 11, 16];

const KEY: &str = "\
Times are medians ± the median deviation. Speeds are of input. \"read\" only
reads the input. \"vs read\" and \"vs tristream\" divide a time by that row's.
";

pub(super) fn introduction(cpu: Option<&str>, vectors: Vectors) -> String {
    let machine = format!("{}, vectors {}", cpu.unwrap_or("an unknown CPU"), vectors.name());
    wrapped(&machine, "") + KEY
}

/// All that was measured on one input.
pub(super) fn block(measurement: &Measurement) -> String {
    let Measurement { name, read, .. } = measurement;
    let (bytes, cases) = (measurement.bytes as f64, measurement.cases as f64);
    let facts =
        [units::size(bytes), count(measurement.cases, "case"), count(read.0.len() as u64, "round")];
    let mut text = format!("\n{}", wrapped(&format!("{name}: {}", facts.join(", ")), ""));

    text += &row("in this process", &["time", "speed", "cases/s", "vs read"]);
    for (name, time) in measurement.in_process() {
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
                let ours = measurement.ours().filter(|_| index > 0);
                let cells = [
                    Some(time.show(units::time)),
                    runs.cpu_seconds().map(units::time),
                    runs.peak_bytes().map(|bytes| units::memory(bytes as f64)),
                    ours.map(|ours| format!("{}, {}", ratio(&time, &ours), time.verdict(&ours))),
                ];
                row(&command, &cells.map(Option::unwrap_or_default))
            }
            Err(reason) => row(&command, &["no time"]) + &wrapped(reason, "      "),
        };
    }
    if let Some(remake) = &measurement.remake
        && measurement.has_failure()
    {
        text += &format!("\n  To make this input again:\n  {}\n", remake.command);
    }
    text
}

/// Nothing, if there are no curves.
pub(super) fn growth(curves: &[Curve]) -> String {
    let mut text = String::new();
    for curves in curves.chunk_by(|a, b| a.workload == b.workload) {
        let workload = curves[0].workload;
        text += &format!("\n{workload}: growth of the time (1 is linear, and 2 quadratic)\n");
        text += &row("command", &["exponent", "from", "to"]);
        for curve in curves {
            let cells = curve.exponent().map_or(vec!["unknown".into()], |(sizes, exponent)| {
                let [small, large] = sizes.map(|bytes| units::size(bytes as f64));
                vec![format!("{exponent:.2}"), small, large]
            });
            text += &row(&printable(curve.command), &cells);
        }
    }
    text
}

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
