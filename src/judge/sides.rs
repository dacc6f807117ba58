//! Runs the cases and the answers through the engine together.

use std::ops::ControlFlow;

use super::{Verdict, WrongAnswer};
use crate::stream::{
    Converter, Error, Fault, Helpers, Input, Pipeline, Report, Settings, Slot, schedule,
};

/// All that a check is given.
pub(super) struct Trial<'c, 'a, 's, 'r> {
    pub cases: Input<'c>,
    pub answers: Input<'a>,
    pub settings: &'s Settings,
    pub report: Report<'r>,
}

/// Whether to take another step.
pub(super) type Step = Result<ControlFlow<()>, Error>;

pub(super) const GO_ON: Step = Ok(ControlFlow::Continue(()));
pub(super) const DONE: Step = Ok(ControlFlow::Break(()));

impl Trial<'_, '_, '_, '_> {
    /// Repeats `step`, which compares what the two converters make.
    pub fn run<C: Converter, A: Converter>(
        mut self,
        (case_reader, answer_reader): (&C, &A),
        mut step: impl FnMut(&mut Side<C>, &mut Side<A>, &mut Score, &Helpers) -> Step,
    ) -> Result<Verdict, Error> {
        let Self { settings, ref mut report, .. } = self;
        let (case_pipeline, mut case_feed) =
            Pipeline::open(case_reader, &mut self.cases, settings, report.described())
                .map_err(Error::reading)?;
        let (answer_pipeline, mut answer_feed) =
            Pipeline::open(answer_reader, &mut self.answers, settings, 0)
                .map_err(Error::reading_answers)?;
        let mut score = Score { verdict: Verdict::default(), keep_going: report.keeps_going() };

        let mut stop: Option<Fault> = None;
        let mut next_cases = |used, helpers: &Helpers| {
            stop.take().map_or(Ok(()), Err)?;
            report.stats.helpers = helpers.threads - 1;
            let mut slot =
                case_pipeline.next(&mut case_feed, used, helpers).map_err(Error::reading)?;
            if let Some(output) = slot.as_mut().map(|slot| slot.product.as_mut()) {
                stop = report.stopping_fault(output);
                report.add(output)?;
            }
            Ok(slot)
        };
        let mut next_answers = |used, helpers: &Helpers| {
            answer_pipeline.next(&mut answer_feed, used, helpers).map_err(Error::reading_answers)
        };
        let (mut cases, mut answers) = (Side::new(&mut next_cases), Side::new(&mut next_answers));
        let convert_one = || answer_pipeline.convert_one() || case_pipeline.convert_one();
        let result = schedule(settings, &convert_one, &mut |helpers| {
            step(&mut cases, &mut answers, &mut score, helpers)
        });
        answer_feed.close(case_feed.close(result, Error::reading), Error::reading_answers)?;

        let summary = &report.stats.summary;
        let (fault_count, faults) = (summary.fault_count, summary.faults.clone());
        Ok(Verdict { fault_count, faults, ..score.verdict })
    }
}

type Chunks<'a, C> =
    dyn FnMut(Option<Box<Slot<C>>>, &Helpers) -> Result<Option<Box<Slot<C>>>, Error> + 'a;

/// The cases or the answers, a chunk at a time.
pub(super) struct Side<'a, C: Converter> {
    chunks: &'a mut Chunks<'a, C>,
    /// `None` before the first and after the last.
    pub slot: Option<Box<Slot<C>>>,
    /// How much of its product has been judged.
    pub at: usize,
    is_over: bool,
}

impl<'a, C: Converter> Side<'a, C> {
    fn new(chunks: &'a mut Chunks<'a, C>) -> Self {
        Self { chunks, slot: None, at: 0, is_over: false }
    }

    /// Moves on to the next chunk, and returns whether there is one.
    pub fn next_chunk(&mut self, helpers: &Helpers) -> Result<bool, Error> {
        if !self.is_over {
            (self.slot, self.at) = ((self.chunks)(self.slot.take(), helpers)?, 0);
            self.is_over = self.slot.is_none();
        }
        Ok(!self.is_over)
    }

    pub fn current(&self) -> &Slot<C> {
        self.slot.as_ref().expect("what is being judged lies in a chunk")
    }
}

/// The verdict so far.
pub(super) struct Score {
    pub verdict: Verdict,
    pub keep_going: bool,
}

impl Score {
    /// `describe` is given the number of cases so far.
    pub fn add_wrong(&mut self, describe: impl FnOnce(u64) -> WrongAnswer) -> ControlFlow<()> {
        if self.verdict.wrong_answers.len() < Fault::DESCRIBED {
            self.verdict.wrong_answers.push(describe(self.verdict.cases));
        }
        self.verdict.wrong += 1;
        if self.keep_going { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }
}
