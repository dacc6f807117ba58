//! Answers the files of `--output-dir`, side by side where that is quicker.
//!
//! The plain algorithm takes each file *in turn*: it opens the file, answers it on all threads, reports what
//! goes wrong, and gives the output its name. That keeps one core busy if the files are small, or plain gzip.
//!
//! So each thread answers a file of its own *ahead* of its turn, in silence and into a temporary file. When the
//! turn comes, the output gets its name and the faults are reported. If anything else happens to a file,
//! all the work that is ahead is dropped, and that file is taken in turn. It then has the disk, the memory
//! and the descriptors to itself, so it fails only where the plain algorithm would, and with the same message.

use std::io::Write;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use indicatif::ProgressBar;
use tristream::{Fault, Input, Runner, Summary, Watcher};

use super::failure::Failure;
use super::input;
use super::output::{FinishedOutput, OutputFile};
use super::output_dir::{Schedule, Task};
use super::session::Session;
use super::totals::{State, Totals};

/// So much text is worth all the threads, if they can all read it.
const LARGE_TEXT: u64 = 32 << 20;

/// The files of one command, and the flags that apply to them.
pub(super) struct ManyFiles<'a> {
    /// One for each FILE, in order.
    pub tasks: Vec<Task<'a>>,
    /// The value of `--level`.
    pub level: Option<u8>,
    pub must_sync: bool,
    pub keep_going: bool,
}

impl ManyFiles<'_> {
    /// Answers all the files, or stops at the first failure that ends the run.
    pub fn answer(&self, session: &mut Session) -> Result<(), Failure> {
        let mut next = self.skip_from(0, session.totals);
        while next < self.tasks.len() {
            // A file with no other beside it might as well have all the threads.
            let has_company = self.ahead_from(next).nth(1).is_some();
            if has_company && self.answer_side_by_side(&mut next, session).is_continue() {
                continue;
            }
            match session.record_outcome(next, |session| self.answer_in_turn(next, session)) {
                Err(failure @ Failure::Read(..)) if self.keep_going => {
                    session.watch.warn(failure);
                    session.totals.unreadable += 1;
                }
                result => result?,
            }
            next = self.skip_from(next + 1, session.totals);
        }
        Ok(())
    }

    /// Passes over the files from `start` on that are up to date, and returns the index after them.
    fn skip_from(&self, start: usize, totals: &mut Totals) -> usize {
        let end = start
            + self.tasks[start..].iter().take_while(|it| it.schedule == Schedule::Skip).count();
        totals.files[start..end].iter_mut().for_each(|file| file.state = State::Skipped);
        end
    }

    /// The files from `start` on that can be answered ahead, up to the first that must wait for its turn.
    fn ahead_from(&self, start: usize) -> impl Iterator<Item = &Task<'_>> {
        let until_turn =
            self.tasks[start..].iter().take_while(|task| task.schedule != Schedule::InTurn);
        until_turn.filter(|task| task.schedule == Schedule::Ahead)
    }

    fn answer_in_turn(&self, index: usize, session: &mut Session) -> Result<(), Failure> {
        let task = &self.tasks[index];
        let output = OutputFile::open(&task.output, self.level)?;
        let archive = output.compression.map(|it| session.runner.archive_writer(output.pipe(), it));
        let filled = output.fill(archive, |writer| {
            let input = input::open(task.input, None)?;
            session.answer(index, input, &input::name(task.input), writer, &output.name)
        });
        // A reader that has had enough of one output says nothing about the others.
        filled.or_else(Failure::unless_closed_pipe)?;
        output.finish(self.must_sync)?.commit()
    }

    /// Moves `next` past the files that it answers. It breaks at one that has to be taken in turn after all.
    fn answer_side_by_side(&self, next: &mut usize, session: &mut Session) -> ControlFlow<()> {
        let Session { runner, watch, totals } = session;
        let is_cancelled = &AtomicBool::new(false);
        let (bar, faults_to_show) = (&watch.bar(), watch.faults_wanted());
        let answer = |runner: &mut Runner, task| {
            let watcher =
                Silent { bar, bytes_shown: 0, faults_to_show, has_warning: false, is_cancelled };
            self.answer_ahead(task, runner, watcher)
        };
        let flow = runner.side_by_side(self.ahead_from(*next), answer, |answered| {
            let Some((Ok(()), summary)) = answered.map(|(output, it)| (output.commit(), it)) else {
                is_cancelled.store(true, Relaxed);
                return ControlFlow::Break(());
            };
            let name = input::name(self.tasks[*next].input);
            watch.report_input(&name, &summary.faults, self.tasks.len() - *next - 1);
            totals.add(*next, &summary);
            totals.files[*next].state = State::Done;
            *next = self.skip_from(*next + 1, totals);
            ControlFlow::Continue(())
        });
        totals.threads = totals.threads.max(runner.threads_used());
        flow
    }

    /// Answers a file on any thread. `None` if it has to be taken in turn.
    fn answer_ahead(
        &self,
        task: &Task,
        runner: &mut Runner,
        mut watcher: Silent,
    ) -> Option<(FinishedOutput, Summary)> {
        let is_small = |input: &Input| input.size_hint().is_none_or(|size| size < LARGE_TEXT);
        let input = input::open(task.input, None).ok().filter(is_small)?;
        let output = OutputFile::open(&task.output, self.level).ok()?;
        if !output.is_drafted_beside_target() {
            return None;
        }
        let archive = output.compression.map(|it| runner.archive_writer(output.pipe(), it));
        let run = |writer: &mut dyn Write| runner.run_watched(input, writer, &mut watcher);
        let failed = |error| Failure::of_run(error, "", "");
        output.fill(archive, |writer| run(writer).map(drop).map_err(failed)).ok()?;
        Some((output.finish(self.must_sync).ok()?, runner.summary().clone()))
    }
}

/// Follows a run that is ahead of its turn. It cancels one whose messages could not be rebuilt from its summary.
struct Silent<'a> {
    bar: &'a ProgressBar,
    /// The bytes of this run that the bar has been given. It counts what is read, even if that is read again.
    bytes_shown: u64,
    /// The most faults that the command may yet describe.
    faults_to_show: u64,
    has_warning: bool,
    /// Set once the work that is ahead is no longer wanted.
    is_cancelled: &'a AtomicBool,
}

impl Watcher for Silent<'_> {
    fn progress(&mut self, so_far: &Summary) -> ControlFlow<()> {
        self.bar.inc(so_far.bytes_read - self.bytes_shown);
        self.bytes_shown = so_far.bytes_read;
        let lacks_faults = so_far.fault_count.min(self.faults_to_show) > so_far.faults.len() as u64;
        let must_stop = lacks_faults || self.has_warning || self.is_cancelled.load(Relaxed);
        if must_stop { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn warning(&mut self, _: &Fault) {
        self.has_warning = true;
    }

    /// The summary keeps the first faults anyway.
    fn faults_wanted(&self) -> u64 {
        0
    }
}
