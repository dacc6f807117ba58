//! What was measured, and what follows from it.

use std::io;
use std::num::NonZeroUsize;
use std::path::Path;

use super::figure::Figure;
use super::options::Remake;
use super::plot::{self, Bar, Line};
use super::timer::Runs;
use super::units;
use crate::cli::failure::{count, name_of};

/// All the times on one input. The figures are in seconds.
pub(super) struct Measurement {
    /// The workload's name, or for the user's file its job's.
    pub workload: &'static str,
    /// The workload's name, or the file's.
    pub name: String,
    /// The user's own file has none.
    pub remake: Option<Remake>,
    pub bytes: u64,
    pub cases: u64,
    pub read: Figure,
    pub one_thread: Figure,
    pub all_threads: Figure,
    /// On each number of threads asked for.
    pub scaling: Vec<(NonZeroUsize, Figure)>,
    /// The command line with which this program does the job.
    pub our_name: String,
    /// Each command's runs, or why it got no time. If there are any, this program is the first.
    pub commands: Vec<(String, Result<Runs, String>)>,
}

impl Measurement {
    /// The times of this program as a command.
    pub fn ours(&self) -> Option<Figure> {
        self.commands.first()?.1.as_ref().ok().map(Runs::seconds)
    }

    pub fn has_failure(&self) -> bool {
        self.commands.iter().any(|(_, outcome)| outcome.is_err())
    }

    /// The times inside this process, each with its name.
    pub fn in_process(&self) -> impl Iterator<Item = (String, &Figure)> {
        let scaling = self.scaling.iter();
        let scaling = scaling.map(|(threads, time)| (count(threads.get() as u64, "thread"), time));
        [("read".into(), &self.read)].into_iter().chain(scaling)
    }

    /// The times of each command, or why it failed. With no commands, the job on all threads stands in.
    fn command_times(&self) -> Vec<(&str, Result<Figure, String>)> {
        if self.commands.is_empty() {
            return vec![(&self.our_name, Ok(self.all_threads.clone()))];
        }
        let commands = self.commands.iter();
        commands
            .map(|(name, runs)| (&**name, runs.as_ref().map(Runs::seconds).map_err(String::clone)))
            .collect()
    }
}

/// One command's time against the size of one workload.
pub(super) struct Curve<'a> {
    pub workload: &'static str,
    pub command: &'a str,
    /// Bytes and seconds, from the smallest size up, or why the command got no time.
    pub points: Vec<(u64, Result<Figure, String>)>,
}

impl Curve<'_> {
    /// The two largest sizes with a time, and the power of the size that the time follows between them.
    pub fn exponent(&self) -> Option<([u64; 2], f64)> {
        let points = self.points.iter().rev();
        let mut timed =
            points.filter_map(|(bytes, time)| Some((*bytes, time.as_ref().ok()?.median())));
        let ((large, after), (small, before)) = (timed.next()?, timed.next()?);
        Some(([small, large], (after / before).log(large as f64 / small as f64)))
    }
}

/// The curves of each workload that was measured at several sizes.
pub(super) fn curves(measurements: &[Measurement]) -> Vec<Curve<'_>> {
    let mut curves = Vec::new();
    let workloads = measurements.chunk_by(|a, b| a.workload == b.workload);
    for sizes in workloads.filter(|sizes| sizes.len() > 1) {
        for (index, (command, _)) in sizes[0].command_times().into_iter().enumerate() {
            let point =
                |size: &Measurement| (size.bytes, size.command_times().swap_remove(index).1);
            let mut points: Vec<_> = sizes.iter().map(point).collect();
            // A workload that is a list stops growing where the list ends.
            points.dedup_by_key(|&mut (bytes, _)| bytes);
            curves.push(Curve { workload: sizes[0].workload, command, points });
        }
    }
    curves
}

/// A command as one line, with nothing in it that could steer a terminal or break an SVG file.
pub(super) fn printable(command: &str) -> String {
    name_of(Path::new(command))
}

/// The SVG for `--plot`: the curves if there are any, and else a bar for each time.
pub(super) fn picture(measurements: &[Measurement], curves: &[Curve]) -> io::Result<String> {
    let has_commands = !measurements[0].commands.is_empty();
    let title =
        if has_commands { "Wall time of a whole process" } else { "Wall time inside one process" };
    if curves.is_empty() {
        let groups: Vec<_> = measurements.iter().map(bars).collect();
        return plot::bars(&format!("{title} (shorter is faster)"), &groups, units::time);
    }
    let line =
        |curve: &Curve| Line { label: printable(curve.command), points: curve.points.clone() };
    let workloads = curves.chunk_by(|a, b| a.workload == b.workload);
    let panels = workloads.map(|curves| {
        let title = format!("{title} against input size: {}", curves[0].workload);
        (title, curves.iter().map(line).collect())
    });
    plot::lines(&panels.collect::<Vec<_>>())
}

fn bars(measurement: &Measurement) -> (String, Vec<Bar>) {
    let bars = if measurement.commands.is_empty() {
        let times = measurement.in_process();
        times.map(|(label, time)| Bar { label, value: Ok(time.clone()) }).collect()
    } else {
        let times = measurement.command_times().into_iter();
        times.map(|(command, value)| Bar { label: printable(command), value }).collect()
    };
    (format!("{}, {}", measurement.name, units::size(measurement.bytes as f64)), bars)
}
