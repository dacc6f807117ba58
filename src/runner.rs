//! Joins the jobs to the engine.

use std::fs::File;
use std::io::{Read, Write};
use std::num::NonZeroUsize;

use crate::ancient::Ancient;
use crate::calc::{Budget, Calc, CalcShortest, Proofs};
use crate::jg::Jg;
use crate::stream::{self, Error, Settings, Sink, Source, Summary};

/// What to do with the input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Job {
    /// Assemble and disassemble JG instructions.
    Jg,
    /// Find keys for the broken calculator.
    Calc,
    /// Convert between Gray code and binary.
    Ancient,
}

/// Runs `job` on all cores, and stops at the first malformed case.
///
/// Neither side needs a buffer of its own. Answers are flushed before any read that could block,
/// so live input is answered as it arrives.
///
/// # Errors
///
/// If the input is malformed, or reading or writing fails.
///
/// ```
/// use tristream::{Error, Job};
///
/// let mut output = Vec::new();
/// let result = tristream::run(Job::Ancient, "b 101\nb 102\n".as_bytes(), &mut output);
/// assert_eq!(output, b"a 1 1 1\n");
/// assert!(matches!(result, Err(Error::Malformed(fault)) if fault.line == 2));
/// ```
pub fn run(job: Job, input: impl Read, output: impl Write) -> Result<Summary, Error> {
    Runner::new(job).run(input, output)
}

/// A job with options. It keeps the calculator's searches from one run to the next.
///
/// ```
/// use std::num::NonZeroUsize;
/// use tristream::{Job, Runner};
///
/// let mut runner = Runner::new(Job::Calc).threads(NonZeroUsize::MIN).keep_going(true);
/// let mut output = Vec::new();
/// let summary = runner.run("12\n0\n12\n21\n".as_bytes(), &mut output)?;
/// assert_eq!(output, b"invalid\n2 1\n");
/// assert_eq!((summary.cases, summary.faults[0].line), (2, 2));
/// # Ok::<(), tristream::Error>(())
/// ```
pub struct Runner {
    job: Job,
    keep_going: bool,
    compact: bool,
    shortest: Option<Proofs>,
    pub(crate) settings: Settings,
    calc: Option<Calc>,
    summary: Summary,
}

impl Runner {
    /// A runner that uses all cores and stops at the first malformed case.
    pub fn new(job: Job) -> Self {
        let (settings, summary) = Default::default();
        Self {
            job,
            keep_going: false,
            compact: false,
            shortest: None,
            settings,
            calc: None,
            summary,
        }
    }

    /// Uses up to this many threads, the calling one included. The output is the same for any number.
    #[must_use]
    pub fn threads(mut self, threads: NonZeroUsize) -> Self {
        self.settings.threads = Some(threads);
        self
    }

    /// Answers a malformed case with the line `invalid` and goes on. The run then succeeds, and
    /// its [`Summary`] has the faults.
    #[must_use]
    pub fn keep_going(mut self, keep_going: bool) -> Self {
        self.keep_going = keep_going;
        self
    }

    /// Makes [`Job::Ancient`] write `a 111` instead of `a 1 1 1`. Other jobs ignore it.
    #[must_use]
    pub fn compact(mut self, compact: bool) -> Self {
        self.compact = compact;
        self
    }

    /// Makes [`Job::Calc`] find the fewest keys. [`Summary::unproved`] counts the answers that the
    /// budget fell short of. Other jobs ignore it.
    #[must_use]
    pub fn shortest(mut self, budget: Budget) -> Self {
        self.shortest = Some(Proofs::new(budget));
        self
    }

    /// What the last run did, also if it failed part of the way.
    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    /// Runs the job, as [`run`] does.
    ///
    /// # Errors
    ///
    /// If the input is malformed, or reading or writing fails.
    pub fn run(&mut self, input: impl Read, mut output: impl Write) -> Result<Summary, Error> {
        self.run_source(Source::stream(input), &mut output, &mut |_| {})
    }

    /// Runs the job on a file, from its present position. For a regular file this is faster than
    /// [`run`](Self::run), because all threads read.
    ///
    /// # Errors
    ///
    /// If the input is malformed, reading or writing fails, or the file shrinks meanwhile.
    pub fn run_file(&mut self, input: &File, mut output: impl Write) -> Result<Summary, Error> {
        self.summary = Summary::default();
        let source = Source::open(input, input).map_err(Error::Read)?;
        self.run_source(source, &mut output, &mut |_| {})
    }

    /// `watcher` is told the totals so far after each chunk.
    pub(crate) fn run_source(
        &mut self,
        source: Source,
        output: &mut dyn Write,
        watcher: &mut dyn FnMut(&Summary),
    ) -> Result<Summary, Error> {
        let Self { job, keep_going, compact, settings, .. } = *self;
        self.summary = Summary::default();
        let sink = Sink::new(output, keep_going, &mut self.summary, watcher);
        match (job, &self.shortest) {
            (Job::Jg, _) => stream::run(&Jg, source, sink, settings),
            (Job::Calc, None) => {
                stream::run(self.calc.get_or_insert_default(), source, sink, settings)
            }
            (Job::Calc, Some(proofs)) => {
                let converter = CalcShortest::new(proofs, settings.threads(), keep_going);
                let settings = Settings { threads: Some(NonZeroUsize::MIN), ..settings };
                stream::run(&converter, source, sink, settings)
            }
            (Job::Ancient, _) if compact => stream::run(&Ancient::<true>, source, sink, settings),
            (Job::Ancient, _) => stream::run(&Ancient::<false>, source, sink, settings),
        }?;
        Ok(self.summary.clone())
    }
}

impl std::fmt::Debug for Runner {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Runner").field("job", &self.job).finish_non_exhaustive()
    }
}
