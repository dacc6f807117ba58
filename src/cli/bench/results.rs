//! What was measured, as the rows from which every table, export and plot is made.

use std::num::NonZeroUsize;
use std::path::Path;

use super::sink::Sink;
use super::timing::Figure;
use super::units;
use crate::cli::failure::name_of;

/// All the times on one input.
pub(super) struct Measurement {
    /// The name of the workload, or for the user's file that of its job.
    pub workload: &'static str,
    /// The name of the workload, or of the user's file.
    pub name: String,
    /// The command that makes the same cases. The user's file has none.
    pub gen_command: Option<String>,
    /// Reading the file, and nothing more. This is the baseline of [`Sink::Null`].
    pub read: Row,
    pub sinks: Vec<SinkRows>,
    /// If there are any commands, this program is the first.
    pub commands: Vec<Row>,
    /// The name of the command that the others are compared with.
    pub reference: String,
}

impl Measurement {
    /// Whether any command got no time.
    pub fn has_failure(&self) -> bool {
        self.commands.iter().any(|row| row.time.is_err())
    }

    /// The commands. Where there are none, the job on all cores stands in for them, once for each sink.
    pub fn commands_or_jobs(&self) -> Vec<&Row> {
        let jobs = self.sinks.iter().map(|rows| &rows.all_threads);
        if self.commands.is_empty() { jobs.collect() } else { self.commands.iter().collect() }
    }
}

/// The times inside this process, with the answers going to one sink.
pub(super) struct SinkRows {
    /// Moving as many bytes as the job does, with no conversion.
    pub baseline: Row,
    /// The job on one thread.
    pub one_thread: Row,
    /// The job on one thread for each core.
    pub all_threads: Row,
    /// The job on each number of threads that is to be shown.
    pub scaling: Vec<Row>,
}

impl SinkRows {
    /// Compares the rows with the baseline. `usual` has the job on one thread and on all cores.
    pub fn new(baseline: &Row, usual: [&Row; 2], scaling: &[&Row]) -> Self {
        let fewest = scaling.iter().min_by_key(|row| row.threads).filter(|_| scaling.len() > 1);
        let compared = |row: &Row| Row {
            ratio: row.ratio_to(baseline),
            speed_up: row.threads.and(fewest).and_then(|fewest| fewest.ratio_to(row)),
            ..row.clone()
        };
        let [one_thread, all_threads] = usual.map(compared);
        let scaling = scaling.iter().copied().map(compared).collect();
        Self { baseline: compared(baseline), one_thread, all_threads, scaling }
    }

    /// What tables and plots call these rows.
    pub fn heading(&self) -> String {
        format!("sink {}", self.baseline.sink.name())
    }

    /// The rows that are shown.
    pub fn shown(&self) -> impl Iterator<Item = &Row> {
        [&self.baseline].into_iter().chain(&self.scaling)
    }
}

/// The result of a baseline, of the job on some threads, or of a command, on one input.
#[derive(Clone, PartialEq)]
pub(super) struct Row {
    pub name: String,
    /// A command's script. For any other row, it is the command line that does the job.
    pub command: String,
    pub sink: Sink,
    /// Only the job inside this process has a number of threads.
    pub threads: Option<NonZeroUsize>,
    /// The size of the input.
    pub bytes: u64,
    pub cases: u64,
    /// The seconds of each round, or why a command got no time.
    pub time: Result<Figure, String>,
    pub cpu_seconds: Option<f64>,
    pub peak_bytes: Option<u64>,
    /// The time over that of the sink's baseline or, for a command, over that of the reference.
    pub ratio: Option<f64>,
    /// How a command compares with the reference. The reference itself has no verdict.
    pub verdict: Option<&'static str>,
    /// The time on the fewest threads over this time, if several numbers of threads are shown.
    pub speed_up: Option<f64>,
}

impl Row {
    /// Returns a command's row with its ratio to the `reference`, and its verdict.
    pub fn against(&self, reference: &Self) -> Self {
        let verdict =
            |time: &Figure| reference.time.as_ref().map_or("unclear", |it| time.verdict(it));
        let verdict = self.time.as_ref().ok().filter(|_| self != reference).map(verdict);
        Self { ratio: self.ratio_to(reference), verdict, ..self.clone() }
    }

    /// The ratio of the two medians, so that it agrees with the times that are shown beside it.
    pub fn ratio_to(&self, base: &Self) -> Option<f64> {
        Some(self.time.as_ref().ok()?.median() / base.time.as_ref().ok()?.median())
    }

    /// The bytes of input per second, at the median time and with the spread of the times.
    ///
    /// The times are only rescaled. The median of each round's own speed would not agree with the
    /// median time when the number of rounds is even.
    pub fn speed(&self) -> Result<Figure, String> {
        let time = self.time.as_ref()?;
        let factor = self.bytes as f64 / time.median().powi(2);
        Ok(time.map(|seconds| seconds * factor))
    }

    /// The cases answered per second, at the median time.
    pub fn cases_per_second(&self) -> Option<f64> {
        Some(self.cases as f64 / self.time.as_ref().ok()?.median())
    }

    /// The number of rounds that have a time.
    pub fn rounds(&self) -> usize {
        self.time.as_ref().map_or(0, |time| time.0.len())
    }

    /// The size of the input, as it is shown.
    pub fn size(&self) -> String {
        units::size(self.bytes as f64)
    }

    /// The name as it is shown where rows of several sinks stand together.
    pub fn label(&self) -> String {
        let sink = self.threads.map(|_| format!(", sink {}", self.sink.name()));
        printable(&self.name) + &sink.unwrap_or_default()
    }
}

/// Returns each workload that was measured at several sizes. With it comes a series for each of
/// its [`commands_or_jobs`](Measurement::commands_or_jobs), which is that one's row at every size.
pub(super) fn growth(measurements: &[Measurement]) -> Vec<(&str, Vec<Vec<&Row>>)> {
    let mut workloads = Vec::new();
    for sizes in measurements.chunk_by(|a, b| a.workload == b.workload).filter(|it| it.len() > 1) {
        let series = |index| sizes.iter().map(|size| size.commands_or_jobs()[index]).collect();
        let count = sizes[0].commands_or_jobs().len();
        workloads.push((sizes[0].workload, (0..count).map(series).collect()));
    }
    workloads
}

/// The rows of the two largest sizes with a time, and the power of the size that the time follows
/// between them.
pub(super) fn exponent<'a>(series: &[&'a Row]) -> Option<([&'a Row; 2], f64)> {
    let mut timed: Vec<_> = series.iter().copied().filter(|row| row.time.is_ok()).collect();
    // A workload that is a list stops growing where the list ends.
    timed.dedup_by_key(|row| row.bytes);
    let &[small, large] = timed.last_chunk()?;
    Some(([small, large], large.ratio_to(small)?.log(large.bytes as f64 / small.bytes as f64)))
}

/// A name as one line, with nothing in it that could steer a terminal or that XML forbids.
pub(super) fn printable(name: &str) -> String {
    name_of(Path::new(name)).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
