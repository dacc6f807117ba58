//! What a run tells its caller, as it goes and at the end.

use std::ops::ControlFlow;

use super::{Error, Fault, Output};

/// What a run did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// Cases answered, those answered `invalid` included.
    pub cases: u64,
    /// Bytes of input, counted as UTF-8 without a byte order mark.
    pub bytes_read: u64,
    /// Bytes of output.
    pub bytes_written: u64,
    /// How many faults a run that keeps going passed over.
    pub fault_count: u64,
    /// The first 20 of those faults.
    pub faults: Vec<Fault>,
    /// Answers of a search for the fewest keys that are valid, but not proved shortest.
    pub unproved: u64,
}

/// Follows a run, on the calling thread. `()` is the watcher that does nothing.
///
/// ```
/// use std::ops::ControlFlow;
/// use tristream::{Error, Fault, Input, Job, Runner, Summary, Watcher};
///
/// struct ThreeStrikes(Vec<u64>);
///
/// impl Watcher for ThreeStrikes {
///     fn fault(&mut self, fault: &Fault) {
///         self.0.push(fault.line);
///     }
///
///     fn progress(&mut self, so_far: &Summary) -> ControlFlow<()> {
///         if so_far.fault_count < 3 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
///     }
/// }
///
/// let (input, mut watcher) = (Input::bytes("a 2\nb 1\nc 1\nd 1\n"), ThreeStrikes(Vec::new()));
/// let mut runner = Runner::new(Job::Ancient).keep_going(true);
/// let result = runner.run_watched(input, std::io::sink(), &mut watcher);
/// assert!(matches!(result, Err(Error::Cancelled)));
/// assert_eq!(watcher.0, [1, 3, 4]);
/// ```
pub trait Watcher {
    /// Gets the totals after each chunk of input. `Break` ends the run with [`Error::Cancelled`].
    /// Nothing is called while a read waits.
    fn progress(&mut self, _so_far: &Summary) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }

    /// Gets each fault that a run passes over because it keeps going, in input order.
    fn fault(&mut self, _fault: &Fault) {}

    /// Gets a place in the input that is not malformed, but is probably not what its author meant.
    fn warning(&mut self, _warning: &Fault) {}

    /// How many faults [`fault`](Self::fault) is to get, which is asked once for each run. The
    /// default is all. Counting a fault is much quicker than wording it.
    fn faults_wanted(&self) -> u64 {
        u64::MAX
    }
}

impl Watcher for () {
    fn faults_wanted(&self) -> u64 {
        0
    }
}

/// A summary, and what only this crate wants to know of a run.
#[derive(Default)]
pub(crate) struct RunStats {
    pub summary: Summary,
    /// The threads that it had besides the calling one.
    pub workers: usize,
    /// As in [`Output`].
    pub plain_cases: u64,
    pub plain_digits: u64,
}

/// Adds up a run's chunks, and tells the watcher.
pub(crate) struct Report<'a> {
    pub stats: &'a mut RunStats,
    watcher: &'a mut dyn Watcher,
    keep_going: bool,
    faults_wanted: u64,
}

impl<'a> Report<'a> {
    pub fn new(stats: &'a mut RunStats, watcher: &'a mut dyn Watcher, keep_going: bool) -> Self {
        *stats = RunStats::default();
        let faults_wanted = if keep_going { watcher.faults_wanted() } else { 0 };
        Self { stats, watcher, keep_going, faults_wanted }
    }

    pub fn keeps_going(&self) -> bool {
        self.keep_going
    }

    /// How many faults of each chunk have to be worded, because they could be asked for.
    pub fn described(&self) -> usize {
        usize::try_from(self.faults_wanted).unwrap_or(usize::MAX).max(Fault::DESCRIBED)
    }

    /// Cuts `output` short at the fault that stops the run, if there is one.
    pub fn stopping_fault(&self, output: &mut Output) -> Option<Fault> {
        if self.keep_going { None } else { output.stop_at_fault() }
    }

    /// Counts the next chunk.
    pub fn add(&mut self, output: &mut Output) -> Result<(), Error> {
        self.stats.plain_cases += output.plain_cases;
        self.stats.plain_digits += output.plain_digits;
        let summary = &mut self.stats.summary;
        for (number, fault) in (summary.fault_count..).zip(std::mem::take(&mut output.faults)) {
            if number < self.faults_wanted {
                self.watcher.fault(&fault);
            }
            if summary.faults.len() < Fault::DESCRIBED {
                summary.faults.push(fault);
            }
        }
        if let Some(warning) = &output.warning {
            self.watcher.warning(warning);
        }
        summary.cases += output.cases;
        summary.bytes_read += output.bytes_read as u64;
        summary.unproved += output.unproved;
        summary.fault_count += output.fault_count;
        self.watcher.progress(summary).continue_value().ok_or(Error::Cancelled)
    }
}
