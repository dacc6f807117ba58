//! Runs the engine in a chosen way, and compares the outcome with the plain one.

use std::io::{self, Read};
use std::num::NonZeroUsize;
use std::time::Duration;

use super::plain::{self, Outcome};
use crate::calc::Budget;
use crate::stream::{Settings, Source, Vectors};
use crate::{Error, Job, Runner};

/// A job, with the options that change its answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Variant {
    Jg,
    Calc,
    CalcShortest(Budget),
    Ancient,
    AncientCompact,
}

impl Variant {
    fn runner(self) -> Runner {
        match self {
            Self::Jg => Runner::new(Job::Jg),
            Self::Calc => Runner::new(Job::Calc),
            Self::CalcShortest(budget) => Runner::new(Job::Calc).shortest(budget),
            Self::Ancient => Runner::new(Job::Ancient),
            Self::AncientCompact => Runner::new(Job::Ancient).compact(true),
        }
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

pub(super) fn outcome(job: Variant, source: Source, keep_going: bool, knobs: Knobs) -> Outcome {
    let levels: Vec<_> = Vectors::available().collect();
    let mut runner = job.runner().keep_going(keep_going);
    runner.settings = Settings {
        threads: NonZeroUsize::new(knobs.threads),
        vectors: levels[knobs.level % levels.len()],
        solo: Duration::ZERO,
        chunk_len: Some(knobs.chunk_len),
    };
    let mut output = Vec::new();
    let result = runner.run_source(source, &mut output, &mut |_| {});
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
    let (chunk, read, flags) = (usize::from(chunk), usize::from(read), usize::from(flags));
    let job = match (job, flags & 2 != 0) {
        (Job::Jg, _) => Variant::Jg,
        (Job::Calc, false) => Variant::Calc,
        (Job::Calc, true) => Variant::CalcShortest(Budget::new(100)),
        (Job::Ancient, false) => Variant::Ancient,
        (Job::Ancient, true) => Variant::AncientCompact,
    };
    let knobs = Knobs { chunk_len: 1 + chunk * chunk / 8, threads: 1, level: flags >> 2 };
    let source = Source::stream(Trickle(input, 1 + read * read));
    let keep_going = flags & 1 != 0;
    assert_eq!(outcome(job, source, keep_going, knobs), plain::outcome(job, input, keep_going));
}
