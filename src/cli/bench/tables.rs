//! Presents the measurements as tables for people: text in 80 columns, or Markdown.

use super::results::{Measurement, Row, exponent, growth, printable};
use super::units;
use crate::cli::failure::count;

// The cells, which the text and the Markdown share

const GROWTH_HEADINGS: [&str; 3] = ["exponent", "from", "to"];

/// The cells of a baseline, or of the job inside this process.
fn job_cells(row: &Row) -> [String; 5] {
    let cases = row.cases_per_second().map(units::quantity);
    let [time, speed] = time_and_speed(row);
    [time, speed, cases.unwrap_or_default(), ratio(row.speed_up), ratio(row.ratio)]
}

fn command_cells(row: &Row) -> [String; 5] {
    let cpu_time = row.cpu_seconds.map(units::time).unwrap_or_default();
    let memory = row.peak_bytes.map(|bytes| units::memory(bytes as f64)).unwrap_or_default();
    let comparison = match (row.ratio, row.verdict) {
        (Some(_), Some(verdict)) => format!("{}, {verdict}", ratio(row.ratio)),
        (Some(_), None) => "reference".into(),
        (None, _) => String::new(),
    };
    let [time, speed] = time_and_speed(row);
    [time, speed, cpu_time, memory, comparison]
}

fn growth_cells(series: &[&Row]) -> [String; 3] {
    match exponent(series) {
        Some(([small, large], exponent)) => [format!("{exponent:.2}"), small.size(), large.size()],
        None => ["unknown", "", ""].map(String::from),
    }
}

fn time_and_speed(row: &Row) -> [String; 2] {
    let Ok(time) = &row.time else { return ["no time", ""].map(String::from) };
    [time.show(units::time), units::speed(row.bytes as f64 / time.median())]
}

fn ratio(ratio: Option<f64>) -> String {
    ratio.map(|ratio| units::number(ratio) + "x").unwrap_or_default()
}

// Text

const PAGE_WIDTH: usize = 80;
/// The room for a row's name. A longer name gets lines of its own.
const NAME_WIDTH: usize = 16;
/// The room for each cell after it.
const CELL_WIDTHS: [usize; 5] = [13, 10, 9, 9, 16];

/// What comes before the first table.
pub(super) fn introduction(machine: &str) -> String {
    let key = "Times are medians ± the median deviation. Speeds are of input. \"read\" only reads \
               the input, and \"copy\" also writes as many bytes as the job does. \"vs\" divides \
               a time by that of the row that it names.";
    wrapped(&format!("{machine}\n{key}"), "")
}

/// All that was measured on one input.
pub(super) fn text(measurement: &Measurement) -> String {
    let Measurement { name, read, commands, .. } = measurement;
    let rounds = count(read.rounds() as u64, "round");
    let title = format!("{name}: {}, {}, {rounds}", read.size(), count(read.cases, "case"));
    let mut tables = Vec::new();
    for rows in &measurement.sinks {
        let speed_up = if rows.scaling.len() > 1 { "speed-up" } else { "" };
        let headings =
            ["time", "speed", "cases/s", speed_up, &format!("vs {}", rows.baseline.name)];
        let mut table = line(&rows.heading(), &headings);
        table.extend(rows.shown().map(|row| line(&row.name, &job_cells(row))));
        tables.push(table);
    }
    if !commands.is_empty() {
        let versus = format!("vs {}", printable(&measurement.reference));
        let versus = if versus.len() > CELL_WIDTHS[4] { "vs reference" } else { &versus };
        let mut table = line("command", &["time", "speed", "CPU time", "memory", versus]);
        for row in commands {
            table += &line(&row.label(), &command_cells(row));
            table.extend(row.time.as_ref().err().map(|reason| wrapped(reason, "      ")));
        }
        tables.push(table);
    }
    if let Some(command) = &measurement.gen_command
        && measurement.has_failure()
    {
        tables.push(format!("  To make this input again:\n  {command}\n"));
    }
    format!("\n{}{}", wrapped(&title, ""), tables.join("\n"))
}

/// A table for each workload that was measured at several sizes. There may be none.
pub(super) fn growth_text(measurements: &[Measurement]) -> String {
    let mut text = String::new();
    for (workload, all_series) in growth(measurements) {
        text += &format!("\n{workload}: growth of the time (1 is linear, and 2 quadratic)\n");
        text += &line("command", &GROWTH_HEADINGS);
        text.extend(all_series.iter().map(|rows| line(&rows[0].label(), &growth_cells(rows))));
    }
    text
}

fn line(name: &str, cells: &[impl AsRef<str>]) -> String {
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

// Markdown

/// The whole report of `--markdown`: one table each for the job, the commands and the growth.
///
/// A baseline is two cells beside the job rather than a row, which keeps a large report short.
pub(super) fn markdown(measurements: &[Measurement], machine: &str) -> String {
    let (mut jobs, mut commands, mut exponents) = (Vec::new(), Vec::new(), Vec::new());
    for measurement in measurements {
        let input = [measurement.name.clone(), measurement.read.size()];
        for rows in &measurement.sinks {
            for row in &rows.scaling {
                let threads = row.threads.map(|threads| threads.to_string()).unwrap_or_default();
                let (what, baseline) =
                    ([row.sink.name().into(), threads], time_and_speed(&rows.baseline));
                jobs.push([&input[..], &what, &job_cells(row), &baseline].concat());
            }
        }
        for row in &measurement.commands {
            let reason = row.time.clone().err().unwrap_or_default();
            commands.push([&input[..], &[row.label()], &command_cells(row), &[reason]].concat());
        }
    }
    for (workload, all_series) in growth(measurements) {
        for rows in all_series {
            exponents
                .push([&[workload.into(), rows[0].label()][..], &growth_cells(&rows)].concat());
        }
    }
    let job_figures =
        ["time", "speed", "cases/s", "speed-up", "vs baseline", "baseline", "baseline speed"];
    let versus = format!("vs {}", measurements[0].reference);
    let command_figures = ["time", "speed", "CPU time", "memory", &versus, "failure"];
    let tables = [
        markdown_table(&["workload", "size", "sink", "threads"], &job_figures, &jobs),
        markdown_table(&["workload", "size", "command"], &command_figures, &commands),
        markdown_table(&["workload", "command"], &GROWTH_HEADINGS, &exponents),
    ];
    format!("{}\n{}", escaped(machine), tables.concat())
}

/// A table whose first columns are `names`, and whose others are `figures`, aligned to the right.
/// A column with only empty cells is left out, and so is a table with no rows.
fn markdown_table(names: &[&str], figures: &[&str], rows: &[Vec<String>]) -> String {
    if rows.is_empty() {
        return String::new();
    }
    let headings = [names, figures].concat();
    let used = (0..headings.len()).filter(|&at| rows.iter().any(|row| !row[at].is_empty()));
    let line = |cell: &dyn Fn(usize) -> String| {
        format!("| {} |\n", used.clone().map(cell).collect::<Vec<_>>().join(" | "))
    };
    let rule = line(&|at| if at < names.len() { "---" } else { "--:" }.into());
    let body: String = rows.iter().map(|row| line(&|at| escaped(&row[at]))).collect();
    format!("\n{}{rule}{body}", line(&|at| escaped(headings[at])))
}

/// `text` on one line, with nothing left in it that Markdown would take for markup or HTML.
fn escaped(text: &str) -> String {
    let escape = |char| match char {
        '<' => "&lt;".into(),
        '&' => "&amp;".into(),
        '\\' | '|' | '`' | '*' | '_' | '~' | '[' | ']' | '$' => format!("\\{char}"),
        _ => char.to_string(),
    };
    printable(text).chars().map(escape).collect()
}
