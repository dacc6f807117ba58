//! Runs the engine in a chosen way, and compares the outcome with the plain one.

use std::io::{self, Read};
use std::num::NonZeroUsize;
use std::time::Duration;

use super::plain::{self, Outcome};
use crate::calc::Budget;
use crate::{Error, Input, Job, Runner, Vectors};

/// A job, with the options that change its answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Variant {
    pub job: Job,
    pub keep_going: bool,
    pub lines: bool,
    pub with_input: bool,
    pub compact: bool,
    pub shortest: Option<Budget>,
}

impl Variant {
    #[cfg(test)]
    pub const fn of(job: Job) -> Self {
        Self {
            job,
            keep_going: false,
            lines: false,
            with_input: false,
            compact: false,
            shortest: None,
        }
    }

    /// A bit for each option.
    pub fn with_flags(job: Job, flags: u8) -> Self {
        let [keep_going, lines, with_input, compact, proves] =
            [0, 1, 2, 3, 4].map(|bit| flags >> bit & 1 == 1);
        // For `calc`, the bit that means nothing to it asks for the fewest keys.
        let budget = if proves { Budget::new(500) } else { Budget::default() };
        let shortest = (job == Job::Calc && compact).then_some(budget);
        Self { job, keep_going, lines, with_input, compact, shortest }
    }

    pub fn runner(self, knobs: Knobs) -> Runner {
        let runner = self
            .shortest
            .into_iter()
            .fold(Runner::new(self.job), Runner::shortest)
            .keep_going(self.keep_going)
            .lines(self.lines)
            .with_input(self.with_input)
            .compact(self.compact);
        knobs.apply(runner)
    }
}

impl Knobs {
    pub fn apply(self, runner: Runner) -> Runner {
        let levels: Vec<_> = Vectors::available().collect();
        let mut runner = runner.vectors(levels[self.level % levels.len()]);
        runner.settings.set_threads(NonZeroUsize::new(self.threads).unwrap());
        runner.settings.solo = Duration::ZERO;
        runner.settings.chunk_len = Some(self.chunk_len);
        runner
    }
}

/// The ways to run a job that must not show in its outcome.
#[derive(Clone, Copy, Debug)]
pub(super) struct Knobs {
    pub chunk_len: usize,
    pub threads: usize,
    /// Wraps around the levels that this CPU has.
    pub level: usize,
}

pub(super) fn outcome(variant: Variant, input: Input, knobs: Knobs) -> Outcome {
    let (mut runner, mut output) = (variant.runner(knobs), Vec::new());
    let result = runner.run_input(input, &mut output);
    let output = String::from_utf8(output).unwrap();
    assert_eq!(runner.summary().cases, output.matches('\n').count() as u64);
    assert_eq!(runner.summary().bytes_written, output.len() as u64);
    match result {
        Ok(summary) => Outcome { output, faults: summary.faults, fault_count: summary.fault_count },
        Err(Error::Malformed(fault)) => Outcome { output, faults: vec![fault], fault_count: 1 },
        Err(error) => panic!("{error:?}"),
    }
}

/// Gives at most a set number of bytes for each read.
pub(super) struct Trickle<'a>(pub &'a [u8], pub usize);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.by_ref().take(self.1 as u64).read(buffer)
    }
}

/// Checks one input. Its first three bytes choose how it is run.
pub fn fuzz(job: Job, data: &[u8]) {
    let Some((&[chunk, read, flags], input)) = data.split_first_chunk() else { return };
    let (variant, chunk, read) =
        (Variant::with_flags(job, flags), usize::from(chunk), usize::from(read));
    let knobs =
        Knobs { chunk_len: 1 + chunk * chunk / 8, threads: 1, level: usize::from(flags >> 5) };
    let source =
        if read == 0 { Input::bytes(input) } else { Input::reader(Trickle(input, read * read)) };
    assert_eq!(outcome(variant, source, knobs), plain::outcome(variant, input));
}
