//! Answers one input after another, with one runner, one progress bar and one set of totals.

use std::io::Write;

use tristream::{Error, Input, Runner};

use super::failure::Failure;
use super::progress::Watch;
use super::totals::{State, Totals};

/// The state that all the inputs of one command share.
pub(super) struct Session<'a> {
    pub runner: Runner,
    pub watch: Watch,
    pub totals: &'a mut Totals,
}

impl Session<'_> {
    /// Calls `work` for the FILE with this index, and records whether that fails.
    pub fn record_outcome(
        &mut self,
        index: usize,
        work: impl FnOnce(&mut Self) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let result = work(self);
        self.totals.files[index].state = if result.is_ok() { State::Done } else { State::Failed };
        result
    }

    /// Runs the job on the input with this index, and adds what it did to the totals, also if it fails.
    pub fn answer(
        &mut self,
        index: usize,
        input: Input,
        input_name: &str,
        writer: &mut dyn Write,
        output_name: &str,
    ) -> Result<(), Failure> {
        let Self { runner, watch, totals } = self;
        watch.start_input(input_name, &input, totals.files.len().saturating_sub(index + 1));
        let result = runner.run_watched(input, writer, watch);
        let mut summary = runner.summary().clone();
        // A summary does not count the fault that stops a run.
        summary.fault_count += u64::from(matches!(result, Err(Error::Malformed(_))));
        totals.add(index, &summary);
        totals.threads = totals.threads.max(runner.threads_used());
        result.map(drop).map_err(|error| Failure::of_run(error, input_name, output_name))
    }
}
