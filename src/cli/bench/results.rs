//! What was measured, as the rows from which every table, export and plot is made.

use std::num::NonZeroUsize;
use std::path::Path;

use tristream::Workload;

use super::sink::Sink;
use super::timing::{Figure, Runs};
use super::{Source, units};
use crate::cli::failure::name_of;

/// All the times on one input.
pub(super) struct Measurement {
    pub source: Source,
    /// What was done to the user's file outside the timing, such as `decompressed`.
    pub before_timing: Option<&'static str>,
    /// Each sink's baseline and jobs, and then any commands, of which `tristream` is the first.
    /// The first row is a baseline, so it has a time from every round.
    pub rows: Vec<Row>,
    /// The name of the command that the others are compared with.
    pub reference: String,
}

impl Measurement {
    /// The name of the input as it is shown. It says so if the file was not timed as it is.
    pub fn name(&self) -> String {
        let remark = self.before_timing.map(|done| format!(" ({done} before timing)"));
        printable(&self.source.name) + &remark.unwrap_or_default()
    }

    /// The name and the size of the input.
    pub fn title(&self) -> String {
        format!("{}, {}", self.name(), self.rows[0].size())
    }

    /// The row of `work` with this sink, if that was timed.
    pub fn find(&self, sink: Sink, work: Work) -> Option<&Row> {
        self.rows.iter().find(|row| row.sink == sink && row.work == work)
    }

    /// The job inside this process, with this sink, on each number of threads.
    pub fn jobs(&self, sink: Sink) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(move |row| row.sink == sink && row.threads().is_some())
    }

    /// The command of this name.
    pub fn command(&self, name: &str) -> Option<&Row> {
        self.rows.iter().find(|row| row.is_command() && row.name == name)
    }

    /// What `row` is compared with: its sink's baseline or, for a command, the reference.
    pub fn base(&self, row: &Row) -> Option<&Row> {
        let baseline = self.find(row.sink, Work::Baseline);
        if row.is_command() { self.command(&self.reference) } else { baseline }
    }

    /// How a command compares with the reference. The reference itself has no verdict.
    pub fn verdict(&self, row: &Row) -> Option<&'static str> {
        let time = row.time().filter(|_| row.is_command() && row.name != self.reference)?;
        Some(self.base(row)?.time().map_or("unclear", |base| time.verdict(&base)))
    }

    /// The job's time on the fewest threads over that of `row`, if it has several numbers of threads.
    pub fn speed_up(&self, row: &Row) -> Option<f64> {
        let fewest = self.jobs(row.sink).min_by_key(|job| job.threads())?;
        row.threads().and(fewest.ratio_to(Some(row))).filter(|_| self.jobs(row.sink).count() > 1)
    }
}

/// What a row times.
#[derive(PartialEq)]
pub(super) enum Work {
    /// Moving as many bytes as the job does, on one thread and with no conversion.
    Baseline,
    /// The job inside this process, on this many threads.
    Job(NonZeroUsize),
    /// A process of its own, which the shell starts from this script.
    Command(String),
}

/// One kind of work on one input, and its result.
pub(super) struct Row {
    pub name: String,
    pub sink: Sink,
    pub work: Work,
    /// The script of the user's command. For any other row, it is the command line that does the job.
    pub command: String,
    pub workload: Workload,
    /// The size of the input.
    pub bytes: u64,
    pub cases: u64,
    /// The run of each round, or why a command got no time.
    pub runs: Result<Runs, String>,
}

impl Row {
    /// Whether it is timed as a process of its own.
    pub fn is_command(&self) -> bool {
        matches!(self.work, Work::Command(_))
    }

    /// Only the job inside this process has a number of threads.
    pub fn threads(&self) -> Option<NonZeroUsize> {
        if let Work::Job(threads) = self.work { Some(threads) } else { None }
    }

    /// The seconds of each round.
    pub fn time(&self) -> Option<Figure> {
        self.runs.as_ref().ok().map(Runs::seconds)
    }

    /// The ratio of the two medians, so that it agrees with the times that are shown beside it.
    pub fn ratio_to(&self, base: Option<&Self>) -> Option<f64> {
        Some(self.time()?.median() / base?.time()?.median())
    }

    /// An `amount` of bytes or cases, over the median time.
    pub fn per_second(&self, amount: u64) -> Option<f64> {
        Some(amount as f64 / self.time()?.median())
    }

    /// The number of rounds that have a time.
    pub fn rounds(&self) -> u64 {
        self.time().map_or(0, |time| time.0.len() as u64)
    }

    /// The size of the input, as it is shown.
    pub fn size(&self) -> String {
        units::size(self.bytes as f64)
    }

    /// The name as it is shown where rows of several sinks stand together.
    pub fn label(&self) -> String {
        let name = printable(if self.work == Work::Baseline { "baseline" } else { &self.name });
        if self.is_command() { name } else { format!("{name}, sink {}", self.sink.name()) }
    }
}

/// Every row, with the measurement that it is part of.
pub(super) fn all_rows(measurements: &[Measurement]) -> impl Iterator<Item = (&Measurement, &Row)> {
    measurements.iter().flat_map(|it| it.rows.iter().map(move |row| (it, row)))
}

/// Returns a series for each command and each workload that was measured at several sizes. A series
/// is that command's row at every size. Without commands, each sink's job on the most threads has one.
pub(super) fn growth(measurements: &[Measurement]) -> Vec<Vec<&Row>> {
    let mut all_series = Vec::new();
    let workloads = measurements.chunk_by(|a, b| a.source.workload == b.source.workload);
    for sizes in workloads.filter(|sizes| sizes.len() > 1) {
        // Every size has the same rows, in the same order.
        let rows = &sizes[0].rows;
        let has_commands = rows.iter().any(Row::is_command);
        let most = rows.iter().filter_map(Row::threads).max();
        let grows = |row: &Row| if has_commands { row.is_command() } else { row.threads() == most };
        let series = |index: usize| sizes.iter().map(|size| &size.rows[index]).collect();
        all_series.extend((0..rows.len()).filter(|&index| grows(&rows[index])).map(series));
    }
    all_series
}

/// The rows of the two largest sizes with a time, and the power of the size that the time follows
/// between them.
pub(super) fn exponent<'a>(series: &[&'a Row]) -> Option<([&'a Row; 2], f64)> {
    let mut timed: Vec<_> = series.iter().copied().filter(|row| row.runs.is_ok()).collect();
    // A workload that is a list stops growing where the list ends.
    timed.dedup_by_key(|row| row.bytes);
    let &[small, large] = timed.last_chunk()?;
    let exponent = large.ratio_to(Some(small))?.log(large.bytes as f64 / small.bytes as f64);
    Some(([small, large], exponent))
}

/// A name as one line, with nothing in it that could steer a terminal or that XML forbids.
pub(super) fn printable(name: &str) -> String {
    name_of(Path::new(name)).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
