//! Runs the two sides of a check, the cases and the answers, through the engine together.

use std::ops::ControlFlow;

use super::verdict::{Score, Verdict};
use crate::stream::{
    Converter, Error, Input, Pipeline, Position, Report, Settings, Slot, Summary, Workers,
    schedule, schedule_with_workers,
};

/// Fewer bytes of cases than this are judged sooner than threads can be started.
const SMALL_INPUT: u64 = 64 << 10;

/// The inputs of one check, and how to run it.
pub(crate) struct Check<'a, 'c, 'o> {
    pub cases: Input<'c>,
    pub answers: Input<'o>,
    pub settings: &'a Settings,
    pub report: Report<'a>,
    /// How many wrong answers to describe.
    pub most_described: usize,
}

impl Check<'_, '_, '_> {
    /// Converts each side on all threads, while `judge` compares the products on this one.
    /// `count_items` tells how many records or symbols a product has.
    pub(super) fn run<C: Converter, A: Converter<Product = C::Product>>(
        mut self,
        case_reader: &C,
        answer_reader: &A,
        count_items: fn(&C::Product) -> usize,
        judge: impl Fn(Side<C>, Side<A>, &mut Score) -> Result<(), Error>,
    ) -> Result<Verdict, Error> {
        let is_small = self.cases.size().is_some_and(|size| size < SMALL_INPUT);
        let Self { settings, most_described, ref mut report, .. } = self;
        let (case_pipeline, mut case_feed) =
            Pipeline::open(case_reader, &mut self.cases, settings, report.described())
                .map_err(Error::reading)?;
        let (answer_pipeline, mut answer_feed) =
            Pipeline::open(answer_reader, &mut self.answers, settings, 0)
                .map_err(Error::reading_answers)?;
        let mut score =
            Score { verdict: Verdict::default(), keep_going: report.keeps_going(), most_described };

        let mut judge_all = |workers: &Workers| {
            report.stats.workers = workers.threads - 1;
            // A fault ends the check only once the cases before it have been judged.
            let mut fault = None;
            let mut next_cases = |used| {
                fault.take().map_or(Ok(()), Err)?;
                let mut slot =
                    case_pipeline.next(&mut case_feed, used, workers).map_err(Error::reading)?;
                if let Some(slot) = &mut slot {
                    fault = report.stopping_fault(slot.product.as_mut());
                    report.add(slot.product.as_mut())?;
                }
                Ok(slot)
            };
            let mut next_answers = |used| {
                answer_pipeline
                    .next(&mut answer_feed, used, workers)
                    .map_err(Error::reading_answers)
            };
            let cases = Side::new(&mut next_cases, count_items);
            judge(cases, Side::new(&mut next_answers, count_items), &mut score)
                .map(ControlFlow::Break)
        };
        // `schedule` starts workers between two rounds of a long run. A check is a single round, so
        // its size has to decide that beforehand.
        let schedule = if is_small { schedule } else { schedule_with_workers };
        let convert_one = || answer_pipeline.convert_one() || case_pipeline.convert_one();
        let result = schedule(settings, &convert_one, &mut judge_all);
        let result = result.and_then(|()| {
            for wrong in &mut score.verdict.wrong_answers {
                if let Some(line) = &mut wrong.case_line {
                    *line += case_feed.skipped_lines().map_err(Error::reading)?;
                }
                if let Some(line) = &mut wrong.answer_line {
                    *line += answer_feed.skipped_lines().map_err(Error::reading_answers)?;
                }
            }
            Ok(())
        });
        answer_feed.close(case_feed.close(result, Error::reading), Error::reading_answers)?;

        let Summary { fault_count, faults, .. } = report.stats.summary.clone();
        Ok(Verdict { fault_count, faults, ..score.verdict })
    }
}

/// Takes a used chunk back, and gives the next.
type NextChunk<'a, C> = dyn FnMut(Option<Box<Slot<C>>>) -> Result<Option<Box<Slot<C>>>, Error> + 'a;

/// A position among the items, which are records or symbols, of the cases or of the answers.
pub(super) struct Side<'a, C: Converter> {
    next: &'a mut NextChunk<'a, C>,
    count_items: fn(&C::Product) -> usize,
    /// The current chunk. There is none before the first and after the last.
    pub slot: Option<Box<Slot<C>>>,
    /// The index in that of the next item.
    pub index: usize,
    /// Where [`reread`](Self::reread) stopped in it: the state, the position and the next index.
    bookmark: Option<(C::State, Position, usize)>,
    is_over: bool,
}

impl<'a, C: Converter> Side<'a, C> {
    fn new(next: &'a mut NextChunk<'a, C>, count_items: fn(&C::Product) -> usize) -> Self {
        Self { next, count_items, slot: None, index: 0, bookmark: None, is_over: false }
    }

    /// Reads on until there is a next item, and returns whether there is.
    pub fn has_more(&mut self) -> Result<bool, Error> {
        while self.is_at_chunk_end() && self.next_chunk()? {}
        Ok(!self.is_over)
    }

    pub fn is_at_chunk_end(&self) -> bool {
        self.slot.as_ref().is_none_or(|slot| self.index == (self.count_items)(&slot.product))
    }

    /// Moves on to the next chunk, and returns whether there is one.
    pub fn next_chunk(&mut self) -> Result<bool, Error> {
        if !self.is_over {
            self.slot = (self.next)(self.slot.take())?;
            self.index = 0;
            self.bookmark = None;
            self.is_over = self.slot.is_none();
        }
        Ok(!self.is_over)
    }

    pub fn current(&self) -> &Slot<C> {
        self.slot.as_ref().expect("`has_more` has found an item")
    }

    /// Reads the current chunk again, to describe its case or answer with this index.
    ///
    /// `read` gets each line with its number and its line feed, and returns the item on it, if any.
    /// Indexes must ascend within a chunk, so that no line is read again twice.
    pub fn reread<T>(
        &mut self,
        index: usize,
        mut read: impl FnMut(&mut C::State, u64, &[u8]) -> Option<T>,
    ) -> Option<T> {
        let Slot { chunk, before, .. } = &**self.slot.as_ref()?;
        let (state, position, next_index) =
            self.bookmark.get_or_insert_with(|| (before.clone(), Position::default(), 0));
        let lines = chunk.text()[position.bytes..].split_inclusive(|&byte| byte == b'\n');
        let mut items = lines.filter_map(|line| {
            let number = chunk.line_number(*position);
            *position += Position { bytes: line.len(), lines: 1 };
            read(state, number, line)
        });
        items.nth(index - std::mem::replace(next_index, index + 1))
    }
}
