//! Runs the two sides of a check, the cases and the answers, through the engine together.

use std::ops::ControlFlow;

use super::verdict::{Score, Verdict};
use crate::stream::{
    Converter, Error, Helpers, Input, Pipeline, Position, Report, Settings, Slot, schedule,
};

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
    /// Converts each side on all threads, and repeats `compare` on this one until the score is
    /// final. That must return after every chunk or so, as threads are only started between calls.
    pub(super) fn run<C: Converter, A: Converter>(
        mut self,
        case_reader: &C,
        answer_reader: &A,
        mut compare: impl FnMut(&mut Side<C>, &mut Side<A>, &mut Score, &Helpers) -> Result<(), Error>,
    ) -> Result<Verdict, Error> {
        let Self { settings, ref mut report, .. } = self;
        let (case_pipeline, mut case_feed) =
            Pipeline::open(case_reader, &mut self.cases, settings, report.described())
                .map_err(Error::reading)?;
        let (answer_pipeline, mut answer_feed) =
            Pipeline::open(answer_reader, &mut self.answers, settings, 0)
                .map_err(Error::reading_answers)?;
        let mut score = Score::new(report.keeps_going(), self.most_described);

        // A fault ends the check only once the cases before it have been judged.
        let mut fault = None;
        let mut next_cases = |used, helpers: &Helpers| {
            if let Some(fault) = fault.take() {
                return Err(Error::Malformed(fault));
            }
            report.stats.helpers = helpers.threads - 1;
            let mut slot =
                case_pipeline.next(&mut case_feed, used, helpers).map_err(Error::reading)?;
            if let Some(slot) = &mut slot {
                fault = report.stopping_fault(slot.product.as_mut());
                report.add(slot.product.as_mut())?;
            }
            Ok(slot)
        };
        let mut next_answers = |used, helpers: &Helpers| {
            answer_pipeline.next(&mut answer_feed, used, helpers).map_err(Error::reading_answers)
        };
        let (mut cases, mut answers) = (Side::new(&mut next_cases), Side::new(&mut next_answers));
        let convert_one = || answer_pipeline.convert_one() || case_pipeline.convert_one();
        let result = schedule(settings, &convert_one, &mut |helpers| {
            compare(&mut cases, &mut answers, &mut score, helpers)?;
            Ok(if score.is_final { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        });
        answer_feed.close(case_feed.close(result, Error::reading), Error::reading_answers)?;

        let summary = &report.stats.summary;
        Ok(Verdict {
            fault_count: summary.fault_count,
            faults: summary.faults.clone(),
            ..score.verdict
        })
    }
}

/// Takes a used chunk back, and gives the next.
type NextChunk<'a, C> =
    dyn FnMut(Option<Box<Slot<C>>>, &Helpers) -> Result<Option<Box<Slot<C>>>, Error> + 'a;

/// The cases or the answers, a chunk at a time.
pub(super) struct Side<'a, C: Converter> {
    next: &'a mut NextChunk<'a, C>,
    /// The current chunk. There is none before the first and after the last.
    pub slot: Option<Box<Slot<C>>>,
    /// How many of its records or symbols have been judged.
    pub judged: usize,
    /// Where [`reread`](Self::reread) stopped in it.
    bookmark: Option<Bookmark<C::State>>,
    is_over: bool,
}

struct Bookmark<S> {
    state: S,
    position: Position,
    items_before: usize,
}

impl<'a, C: Converter> Side<'a, C> {
    fn new(next: &'a mut NextChunk<'a, C>) -> Self {
        Self { next, slot: None, judged: 0, bookmark: None, is_over: false }
    }

    /// Moves on to the next chunk, and returns whether there is one.
    pub fn next_chunk(&mut self, helpers: &Helpers) -> Result<bool, Error> {
        if !self.is_over {
            self.slot = (self.next)(self.slot.take(), helpers)?;
            self.judged = 0;
            self.bookmark = None;
            self.is_over = self.slot.is_none();
        }
        Ok(!self.is_over)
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
        let Bookmark { state, position, items_before } = self.bookmark.get_or_insert_with(|| {
            Bookmark { state: before.clone(), position: Position::default(), items_before: 0 }
        });
        debug_assert!(index >= *items_before);
        let lines = chunk.text()[position.bytes..].split_inclusive(|&byte| byte == b'\n');
        let mut items = lines.filter_map(|line| {
            let number = chunk.line_number(*position);
            *position += Position { bytes: line.len(), lines: 1 };
            read(state, number, line)
        });
        let item = items.nth(index - *items_before);
        *items_before = index + 1;
        item
    }
}
