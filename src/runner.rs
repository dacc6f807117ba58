//! Joins the jobs to the engine.

use std::fs::File;
use std::io::{Read, Write};
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use rayon::ThreadPool;

use crate::ancient::Ancient;
use crate::calc::{Budget, Calc};
use crate::gray::Codec;
use crate::jg::Jg;
use crate::job::Job;
use crate::judge::{self, Check, Demands, Verdict};
use crate::lines::{ByLine, Layout, Options};
use crate::simd::Vectors;
use crate::stream::{
    self, Error, Fault, Input, Report, RunStats, Settings, Summary, Turn, Watcher, check_room_for,
    map_in_order,
};
#[cfg(feature = "archive")]
use crate::{ArchiveWriter, Compression};

/// Runs `job` from any reader to any writer, and stops at the first malformed case.
///
/// Neither side needs a buffer of its own. Answers are flushed before any read that could block,
/// so live input is answered as it arrives. That leaves the cores only what one read gives to share
/// out, which from a pipe is little. [`Runner::run_input`] has full speed from files and pipes.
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

/// A job with options. It keeps its threads, its buffers and the calculator's searches from one run to the
/// next, and shares them with its clones.
///
/// A run may be made from inside a rayon task. It then runs no other task on the calling thread,
/// unless it has been given a [`pool`](Self::pool).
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
#[derive(Clone)]
pub struct Runner {
    job: Job,
    options: Options,
    every_line: bool,
    compact: bool,
    demands: Demands,
    codec: Codec,
    shortest: Option<Budget>,
    pub(crate) settings: Settings,
    /// Made by the first run that needs it, and kept for its searches.
    calc: Arc<OnceLock<Calc>>,
    pub(crate) stats: RunStats,
}

impl Runner {
    /// A runner that uses all cores and stops at the first malformed case.
    pub fn new(job: Job) -> Self {
        Self {
            job,
            options: Options::default(),
            every_line: false,
            compact: false,
            demands: Demands { most_described: Fault::DESCRIBED, ..Demands::default() },
            codec: Codec::ENCODE,
            shortest: None,
            settings: Settings::default(),
            calc: Arc::default(),
            stats: RunStats::default(),
        }
    }

    /// A runner of [`Job::Gray`] with this codec. `Runner::new(Job::Gray)` uses [`Codec::ENCODE`].
    pub fn gray(codec: Codec) -> Self {
        Self { codec, ..Self::new(Job::Gray) }
    }

    /// Uses up to this many threads, the calling one included. The output is the same for any number.
    #[must_use]
    pub fn threads(mut self, threads: NonZeroUsize) -> Self {
        self.settings.set_threads(threads);
        self
    }

    /// Uses the threads of this [`rayon`] pool, and starts none. The calling thread still does its
    /// share, so a run may be made from inside one of the pool's own tasks.
    ///
    /// A run returns only when the pool has got round to the tasks that it spawned, as a rayon scope
    /// does. That has two consequences:
    ///
    /// - The pool's threads must not all be waiting for the run to end, such as by reading its
    ///   output until the writer is dropped.
    /// - A calling thread that belongs to any pool may run other tasks of that pool meanwhile. So it
    ///   must not hold a lock that those take.
    #[must_use]
    pub fn pool(mut self, pool: impl Into<Arc<ThreadPool>>) -> Self {
        self.settings.set_pool(pool.into());
        self
    }

    /// Uses these vector instructions instead of the widest.
    #[must_use]
    pub fn vectors(mut self, vectors: Vectors) -> Self {
        if std::mem::replace(&mut self.settings.vectors, vectors) != vectors {
            self.calc = Arc::default();
        }
        self
    }

    /// Reads one case to a line: `ADD R1,R2` or a word with no type, and `2s 42`. A count on the
    /// first line of [`Job::Ancient`] is passed over.
    #[must_use]
    pub fn lines(mut self, lines: bool) -> Self {
        self.options.layout = if lines { Layout::OneLine } else { Layout::TwoLines };
        self
    }

    /// Reads one case to a line, as [`lines`](Self::lines) does, but skips no line: a blank line or a
    /// count is a malformed case. So line N of the output answers line N of the input.
    /// [`check`](Self::check) ignores this option.
    #[must_use]
    pub fn every_line(mut self, every_line: bool) -> Self {
        self.every_line = every_line;
        self
    }

    /// Writes each case in its standard one-line spelling, a tab, and then its answer. A number of
    /// over 1,000,000 digits is then a fault.
    #[must_use]
    pub fn with_input(mut self, with_input: bool) -> Self {
        self.options.with_input = with_input;
        self
    }

    /// Answers a malformed case with the line `invalid` and goes on. The run then succeeds, and
    /// its [`Summary`] has the faults.
    #[must_use]
    pub fn keep_going(mut self, keep_going: bool) -> Self {
        self.options.keep_going = keep_going;
        self
    }

    /// Makes [`Job::Ancient`] write `a 111` instead of `a 1 1 1`. Other jobs ignore it.
    #[must_use]
    pub fn compact(mut self, compact: bool) -> Self {
        self.compact = compact;
        self
    }

    /// Makes [`Job::Calc`] find the fewest keys, and [`check`](Self::check) demand them. Other jobs
    /// ignore it.
    ///
    /// With the default budget or more, the answers come from a table of precomputed proofs. With
    /// less they are proved as they come, and [`Summary::unproved`] counts those that it fell short of.
    #[must_use]
    pub fn shortest(mut self, budget: Budget) -> Self {
        self.shortest = Some(budget);
        self.demands.is_shortest = true;
        self.calc = Arc::default();
        self
    }

    /// Makes [`check`](Self::check) accept only the statement's form: [`Job::Calc`] keys in lower
    /// case with blanks between them, and white space between all of a [`Job::Ancient`] answer's
    /// letter and digits.
    #[must_use]
    pub fn strict(mut self, strict: bool) -> Self {
        self.demands.is_strict = strict;
        self
    }

    /// Makes a [`check`](Self::check) describe up to this many wrong answers, instead of 20.
    #[must_use]
    pub fn describe_wrong_answers(mut self, count: usize) -> Self {
        self.demands.most_described = count;
        self
    }

    /// A writer that compresses into `output`, on the threads that this runner is set to use now.
    #[cfg(feature = "archive")]
    pub fn archive_writer<W: Write>(
        &self,
        output: W,
        compression: Compression,
    ) -> ArchiveWriter<W> {
        ArchiveWriter::sharing(self.settings.clone(), output, compression)
    }

    /// The job that this runner runs.
    pub fn job(&self) -> Job {
        self.job
    }

    /// What the last run did, also if it failed part of the way.
    pub fn summary(&self) -> &Summary {
        &self.stats.summary
    }

    /// How many threads the last run had, the calling one included. A small input needs only that.
    pub fn threads_used(&self) -> usize {
        1 + self.stats.workers
    }

    /// Runs the job, as [`run`] does.
    ///
    /// # Errors
    ///
    /// If the input is malformed, or reading or writing fails.
    pub fn run(&mut self, input: impl Read, output: impl Write) -> Result<Summary, Error> {
        self.run_input(Input::reader(input), output)
    }

    /// Runs the job on an [`Input::file`].
    ///
    /// # Errors
    ///
    /// If the input is malformed, reading or writing fails, or the file shrinks meanwhile.
    pub fn run_file(&mut self, input: &File, output: impl Write) -> Result<Summary, Error> {
        self.run_input(Input::file(input).map_err(Error::Read)?, output)
    }

    /// Runs the job on any kind of input. Only the calling thread writes, a chunk at a time.
    ///
    /// # Errors
    ///
    /// If the input is malformed, or reading or writing fails.
    pub fn run_input(&mut self, input: Input, output: impl Write) -> Result<Summary, Error> {
        self.run_watched(input, output, &mut ())
    }

    /// Runs the job, and tells `watcher` how it goes.
    ///
    /// # Errors
    ///
    /// If the input is malformed, reading or writing fails, or the watcher cancels.
    pub fn run_watched(
        &mut self,
        input: Input,
        mut output: impl Write,
        watcher: &mut dyn Watcher,
    ) -> Result<Summary, Error> {
        self.answer(input, &mut output, watcher).map(|()| self.summary().clone())
    }

    /// Calls `work` for several items at once, such as files, and then `consume` with each result in order,
    /// until that breaks. For inputs that are too small or too serial to share out, this keeps all threads busy.
    ///
    /// `work` runs on any of the runner's threads, and must not wait for another item. It gets a clone of the
    /// runner that uses only that thread, and that is reused for other items.
    /// `consume` runs on the calling thread. At most two items for each thread are taken
    /// ahead of it, and after a break their results are dropped.
    ///
    /// ```
    /// use std::ops::ControlFlow;
    /// use tristream::{Input, Job, Runner};
    ///
    /// let count_cases = |runner: &mut Runner, text| runner.run_input(Input::bytes(text), std::io::sink());
    /// let mut counts = Vec::new();
    /// let texts = ["2s\n42\n", "2s\n4\n12\n21\n", "2s\n0\n", "12\n1\n"];
    /// let flow = Runner::new(Job::Calc).side_by_side(texts, count_cases, |result| match result {
    ///     Ok(summary) => ControlFlow::Continue(counts.push(summary.cases)),
    ///     Err(error) => ControlFlow::Break(error),
    /// });
    /// assert!(flow.is_break());
    /// assert_eq!(counts, [1, 2]);
    /// ```
    pub fn side_by_side<T: Send, R: Send, B>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        work: impl Fn(&mut Self, T) -> R + Sync,
        mut consume: impl FnMut(R) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        // The first item may take as long as all the others, so the workers must not wait for it.
        let mut settings = self.settings.clone();
        settings.solo = Duration::ZERO;
        let workers = settings.choose_pool().map_or(0, |(_, workers)| workers);
        self.stats = RunStats { workers, ..RunStats::default() };
        let lone = self.clone().threads(NonZeroUsize::MIN);
        let work = |item, (runner, result): &mut (Option<Self>, _), _: Turn<_, _, ()>| {
            *result = Some(work(runner.get_or_insert_with(|| lone.clone()), item));
            Ok(())
        };
        let consume =
            |(_, result): &mut (_, Option<R>)| consume(result.take().expect("it is done"));
        map_in_order(&settings, items.into_iter(), (), work, consume)
    }

    /// Judges anybody's `answers` to `cases`, with none of the job's own kernels. The job's search is used
    /// only to count the [fewest keys](Self::shortest).
    ///
    /// A check stops at the first wrong answer. If the runner keeps going, the check counts them all, and
    /// takes `invalid` as the right answer to a malformed case.
    ///
    /// # Errors
    ///
    /// If the cases are malformed, reading fails, or the job is [`Job::Gray`]. A wrong answer is no error.
    ///
    /// ```
    /// use tristream::{Flaw, Input, Job, Runner};
    ///
    /// let (cases, answers) = (Input::bytes("12\n21\n035\n53\n"), Input::bytes("2 1\n0 5 3\n"));
    /// let verdict = Runner::new(Job::Calc).check(cases, answers)?;
    /// let wrong = &verdict.wrong_answers[0];
    /// assert_eq!((wrong.flaw, wrong.case, wrong.answer_line), (Flaw::Incorrect, 2, Some(2)));
    /// # Ok::<(), tristream::Error>(())
    /// ```
    pub fn check(&mut self, cases: Input, answers: Input) -> Result<Verdict, Error> {
        self.check_watched(cases, answers, &mut ())
    }

    /// Judges as [`check`](Self::check) does, and tells `watcher` how far it is through the cases.
    ///
    /// # Errors
    ///
    /// If the cases are malformed, reading fails, or the watcher cancels.
    pub fn check_watched(
        &mut self,
        cases: Input,
        answers: Input,
        watcher: &mut dyn Watcher,
    ) -> Result<Verdict, Error> {
        let Self { job, options, demands, ref settings, .. } = *self;
        let report = Report::new(&mut self.stats, watcher, options.keep_going);
        judge::check(job, Check { cases, answers, options, demands, settings, report })
    }

    /// Accepts only the input that the contest's statement promises a solution: ASCII in the standard
    /// spelling, with LF after every line. The options that choose a format do not apply.
    ///
    /// # Errors
    ///
    /// [`Error::Malformed`] for the first line that departs from that, or if reading fails.
    ///
    /// ```
    /// use tristream::{Error, Input, Job, Runner};
    ///
    /// let mut runner = Runner::new(Job::Jg);
    /// assert_eq!(runner.validate(Input::bytes("1\nSET R1\n"))?.cases, 1);
    /// let result = runner.validate(Input::bytes("1\nset r1\n"));
    /// assert!(matches!(result, Err(Error::Malformed(fault)) if fault.line == 2));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn validate(&mut self, cases: Input) -> Result<Summary, Error> {
        let mut no_watcher = ();
        let report = Report::new(&mut self.stats, &mut no_watcher, false);
        judge::validate(self.job, cases, &self.settings, report).map(|()| self.summary().clone())
    }

    fn answer(
        &mut self,
        input: Input,
        output: &mut dyn Write,
        watcher: &mut dyn Watcher,
    ) -> Result<(), Error> {
        self.settings.earlier_bytes += self.stats.summary.bytes_read;
        let Self { job, options, every_line, ref settings, .. } = *self;
        let layout = if every_line || job == Job::Gray { Layout::OneLine } else { options.layout };
        let options = Options { layout, every_line, ..options };
        let report = Report::new(&mut self.stats, watcher, options.keep_going);
        match job {
            Job::Jg => stream::run(&ByLine { job: &Jg, options }, input, output, settings, report),
            Job::Calc => {
                // The calculator makes its tables before the engine can check that there is room.
                check_room_for(0).map_err(Error::reading)?;
                let job = self.calc.get_or_init(|| Calc::new(self.shortest, settings.vectors));
                stream::run(&ByLine { job, options }, input, output, settings, report)
            }
            Job::Gray => {
                stream::run(&ByLine { job: &self.codec, options }, input, output, settings, report)
            }
            Job::Ancient => {
                let ancient = Ancient { options, is_compact: self.compact };
                stream::run(&ancient, input, output, settings, report)
            }
        }
    }
}

impl std::fmt::Debug for Runner {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Runner").field("job", &self.job).finish_non_exhaustive()
    }
}
