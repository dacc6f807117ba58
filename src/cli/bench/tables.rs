//! Presents the measurements as tables for people: text in 80 columns, or Markdown.

use super::results::{Measurement, Row, Work, all_rows, exponent, growth, printable};
use super::timing::Runs;
use super::{Setup, distinct, units};
use crate::cli::failure::count;

// What the text and the Markdown share

const JOB_HEADINGS: [&str; 5] = ["time", "speed", "cases/s", "speed-up", "vs baseline"];
const GROWTH_HEADINGS: [&str; 3] = ["exponent", "from", "to"];
const GROWTH_TITLE: &str = "growth of the time (1 is linear, and 2 quadratic)";

/// `versus` is the heading that names the reference.
fn command_headings(versus: &str) -> [&str; 5] {
    ["time", "speed", "CPU time", "memory", versus]
}

/// Says how the figures were made.
fn method(setup: &Setup) -> String {
    let figures = "A time is the median of the rounds ± their median absolute deviation. Speeds are \
        of input, and \"vs\" is a ratio of times. The baseline has one thread and converts nothing: \
        it reads the input, and to a file or a pipe it also writes as many bytes as the job.";
    let warmup = count(setup.options.warmup as u64, "warm-up run");
    let commands = format!(" A command is timed as a whole process, after {warmup}.");
    figures.to_owned() + if setup.has_commands() { &commands } else { "" }
}

/// A line with the name of an input, its size, its cases and its rounds. For a generated input, a
/// second line has the command that makes it.
fn description(measurement: &Measurement) -> String {
    let row = &measurement.rows[0];
    let (cases, rounds) = (count(row.cases, "case"), count(row.rounds(), "round"));
    let made_by = measurement.source.gen_command.as_ref().map(|command| format!("  {command}\n"));
    format!("{}: {cases}, {rounds}\n{}", measurement.title(), made_by.unwrap_or_default())
}

/// A sentence that says why `row` has no time, or that one of its runs was far slower than the rest.
/// The median and the spread hide such a run, but it can make a verdict unclear.
pub(super) fn note(measurement: &Measurement, row: &Row) -> Option<String> {
    let remark = match row.runs.as_ref().map(Runs::seconds) {
        Err(reason) => format!("has no time: {}", printable(reason)),
        Ok(time) => {
            let slowest = Some(time.range()[1]).filter(|&it| it > 2.0 * time.median())?;
            format!("took {} in its slowest run, over twice its median.", units::time(slowest))
        }
    };
    Some(format!("Note: on {}, '{}' {remark}", measurement.title(), row.label()))
}

/// A line with the name and the text of each command whose name is not its text.
pub(super) fn definitions(measurements: &[Measurement]) -> String {
    let commands = all_rows(measurements).map(|(_, row)| row).filter(|row| row.is_command());
    let named = commands.filter(|row| row.name != row.command);
    let lines = named.map(|row| printable(&format!("{}: {}", row.name, row.command)) + "\n");
    distinct(&Vec::from_iter(lines)).cloned().collect()
}

/// The figures of a row, in the order of [`JOB_HEADINGS`] or [`command_headings`].
fn cells(measurement: &Measurement, row: &Row) -> [String; 5] {
    let ([time, speed], versus) = (time_and_speed(row), row.ratio_to(measurement.base(row)));
    if !row.is_command() {
        let cases = row.per_second(row.cases).map(units::quantity).unwrap_or_default();
        return [time, speed, cases, ratio(measurement.speed_up(row)), ratio(versus)];
    }
    let runs = row.runs.as_ref().ok();
    let cpu_time = runs.and_then(Runs::cpu_seconds).map(units::time);
    let memory = runs.and_then(Runs::peak_bytes).map(|bytes| units::memory(bytes as f64));
    let verdict = measurement.verdict(row).map(|verdict| format!("{}, {verdict}", ratio(versus)));
    let comparison = versus.map(|_| verdict.unwrap_or("reference".into()));
    [Some(time), Some(speed), cpu_time, memory, comparison].map(Option::unwrap_or_default)
}

fn growth_cells(series: &[&Row]) -> [String; 3] {
    match exponent(series) {
        Some(([small, large], exponent)) => [format!("{exponent:.2}"), small.size(), large.size()],
        None => ["unknown", "", ""].map(String::from),
    }
}

fn time_and_speed(row: &Row) -> [String; 2] {
    let Some(time) = row.time() else { return ["no time", ""].map(String::from) };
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
pub(super) fn introduction(setup: &Setup) -> String {
    wrapped(&format!("{}\n{}", setup.machine(), method(setup)), "")
}

/// All that was measured on one input: a table for each sink, and one for any commands.
pub(super) fn text(measurement: &Measurement) -> String {
    let versus = format!("vs {}", printable(&measurement.reference));
    let versus = if versus.len() > CELL_WIDTHS[4] { "vs reference" } else { &versus };
    let share_a_table = |a: &Row, b: &Row| a.sink == b.sink && a.is_command() == b.is_command();
    let mut text = format!("\n{}", description(measurement));
    for rows in measurement.rows.chunk_by(share_a_table) {
        text.push('\n');
        text += &match rows[0].work {
            Work::Command(_) => line("command", &command_headings(versus)),
            _ => line(&format!("sink {}", rows[0].sink.name()), &JOB_HEADINGS),
        };
        text.extend(rows.iter().map(|row| line(&printable(&row.name), &cells(measurement, row))));
        text.extend(rows.iter().filter_map(|row| Some(wrapped(&note(measurement, row)?, "  "))));
    }
    text
}

/// What comes after the last input: any named commands, and a table for each workload that was
/// measured at several sizes.
pub(super) fn conclusion(measurements: &[Measurement]) -> String {
    let named = definitions(measurements);
    let mut text = if named.is_empty() { named } else { format!("\n{named}") };
    for all_series in growth(measurements).chunk_by(|a, b| a[0].workload == b[0].workload) {
        let headings = line("command", &GROWTH_HEADINGS);
        text += &format!("\n{}: {GROWTH_TITLE}\n{headings}", all_series[0][0].workload);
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
    textwrap::indent(&textwrap::fill(text, PAGE_WIDTH - indent.len()), indent) + "\n"
}

// Markdown

/// The whole report of `--markdown`: a table each for the commands, the growth and the job, and then
/// the method. The method ends in a block of code, from which a reader can copy each command.
pub(super) fn markdown(setup: &Setup, measurements: &[Measurement]) -> String {
    let versus = format!("vs {}", setup.options.reference);
    let commands = timing_table(measurements, true, "commands", command_headings(&versus));
    let jobs = timing_table(measurements, false, "job, inside one process", JOB_HEADINGS);
    let growth_row = |rows: Vec<&Row>| {
        [&[rows[0].workload.to_string(), rows[0].label()][..], &growth_cells(&rows)].concat()
    };
    let rows: Vec<_> = growth(measurements).into_iter().map(growth_row).collect();
    let exponents = markdown_table(GROWTH_TITLE, &["workload", "command"], &GROWTH_HEADINGS, &rows);

    let code =
        measurements.iter().map(description).collect::<String>() + &definitions(measurements);
    let (machine, code) = (escaped(&setup.machine()), textwrap::indent(&code, "    "));
    format!("{machine}\n{commands}{exponents}{jobs}\n{}\n\n{code}", method(setup))
}

/// The table of the commands, or else that of the job, with its notes.
///
/// A baseline is two cells beside the job rather than a row, which keeps a large report short.
fn timing_table(all: &[Measurement], of_commands: bool, title: &str, figures: [&str; 5]) -> String {
    let (mut rows, mut notes) = (Vec::new(), String::new());
    for (measurement, row) in all_rows(all).filter(|(_, row)| row.is_command() == of_commands) {
        notes.extend(note(measurement, row).map(|note| format!("\n{}\n", escaped(&note))));
        if row.work != Work::Baseline {
            let names = [measurement.name(), row.size(), row.sink.name(), row.name.clone()];
            let baseline = measurement.base(row).filter(|_| !of_commands);
            let baseline = baseline.map(time_and_speed).unwrap_or_default();
            rows.push([&names[..], &cells(measurement, row), &baseline].concat());
        }
    }
    let figures = [&figures[..], &["baseline", "baseline speed"]].concat();
    markdown_table(title, &["workload", "size", "sink", "name"], &figures, &rows) + &notes
}

/// A table whose first columns are `names`, and whose others are `figures`, aligned to the right.
/// A column with only empty cells is left out, and so is a table with no rows.
fn markdown_table(title: &str, names: &[&str], figures: &[&str], rows: &[Vec<String>]) -> String {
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
    format!("\nThe {title}:\n\n{}{rule}{body}", line(&|at| escaped(headings[at])))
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
