//! Runs the two sides of a check, the cases and the answers, through the engine together.

use super::{Score, Verdict};
use crate::lines::Options;
use crate::stream::{
    Converter, Error, Feed, Input, Pipeline, Position, Report, Settings, Slot, Summary, Workers,
    with_workers,
};

/// Fewer bytes of cases than this are judged sooner than threads can be started.
const SMALL_INPUT: u64 = 64 << 10;

/// The options that only a check has.
#[derive(Clone, Copy, Default)]
pub(crate) struct Demands {
    /// Whether `calc` answers must have the fewest keys.
    pub is_shortest: bool,
    /// Whether answers must be spelled just as the statement has them.
    pub is_strict: bool,
    /// How many wrong answers to describe.
    pub most_described: usize,
}

/// The inputs of one check, and how to run it.
pub(crate) struct Check<'a, 'c, 'o> {
    pub cases: Input<'c>,
    pub answers: Input<'o>,
    pub options: Options,
    pub demands: Demands,
    pub settings: &'a Settings,
    pub report: Report<'a>,
}

impl Check<'_, '_, '_> {
    /// Converts each side on all threads, while `judge` compares the outputs on this one.
    pub(super) fn run<C: Converter, A: Converter>(
        mut self,
        case_reader: &C,
        answer_reader: &A,
        judge: impl Fn(Side<C>, Side<A>, &mut Score) -> Result<(), Error>,
    ) -> Result<Verdict, Error> {
        let Self { settings, demands: Demands { most_described, .. }, ref mut report, .. } = self;
        // `judge` drives the loop, so workers cannot join midway as they do in a job. Cases that are
        // known to be small get none, unless the settings ask for workers at once.
        let is_small = self.cases.size_hint().is_some_and(|size| size < SMALL_INPUT);
        let works_alone = is_small && !settings.solo.is_zero();
        let described = report.described();
        let (cases, mut case_feed) =
            Pipeline::open(case_reader, &mut self.cases, settings, described, Error::Read)?;
        // Answers have no faults to describe, only flaws.
        let (answers, mut answer_feed) =
            Pipeline::open(answer_reader, &mut self.answers, settings, 0, Error::ReadAnswers)?;
        let mut score =
            Score { verdict: Verdict::default(), keep_going: report.keep_going, most_described };

        let convert_one = || answers.convert_one() || cases.convert_one();
        let mut judge_all = |workers: &Workers| {
            report.stats.workers = workers.threads - 1;
            // A fault in a chunk ends the check only when `judge` asks for the next chunk. By then it
            // has judged the cases before the fault, and a wrong answer among those comes first.
            let mut stopping_fault = None;
            let mut next_cases = |used| {
                if let Some(fault) = stopping_fault.take() {
                    return Err(Error::Malformed(fault));
                }
                let mut slot = cases.next(&mut case_feed, used, workers)?;
                if let Some(slot) = &mut slot {
                    stopping_fault = report.stopping_fault(&mut slot.output);
                    report.add(&mut slot.output)?;
                }
                Ok(slot)
            };
            let mut next_answers = |used| answers.next(&mut answer_feed, used, workers);
            judge(Side::new(&mut next_cases), Side::new(&mut next_answers), &mut score)?;
            score.verdict.wrong_answers.iter_mut().try_for_each(|wrong| {
                add_skipped_lines(&mut wrong.case_line, &mut case_feed)?;
                add_skipped_lines(&mut wrong.answer_line, &mut answer_feed)
            })
        };
        let result = if works_alone {
            judge_all(&Workers::none(&convert_one))
        } else {
            with_workers(settings, &convert_one, judge_all)
        };
        // Closing an archive can show damage, which then takes the place of the verdict.
        let result = case_feed.close(result);
        answer_feed.close(result)?;

        let Summary { fault_count, faults, .. } = report.stats.summary.clone();
        Ok(Verdict { fault_count, faults, ..score.verdict })
    }
}

/// Turns `line` into its number in the whole file, of which a check may have only a shard.
fn add_skipped_lines(line: &mut Option<u64>, feed: &mut Feed) -> Result<(), Error> {
    if let Some(line) = line {
        *line += feed.skipped_lines()?;
    }
    Ok(())
}

/// Takes a used chunk back, and gives the next.
type NextChunk<'a, C> = dyn FnMut(Option<Box<Slot<C>>>) -> Result<Option<Box<Slot<C>>>, Error> + 'a;

/// A position in the output, which is records or symbols, of the cases or of the answers.
pub(super) struct Side<'a, C: Converter> {
    next: &'a mut NextChunk<'a, C>,
    /// The current chunk. There is none before the first and after the last.
    slot: Option<Box<Slot<C>>>,
    /// How many bytes of its output have been passed.
    pub index: usize,
    /// How many cases have ended in the chunks before the current one.
    pub earlier_cases: u64,
    /// Where [`reread`](Self::reread) stopped in the current chunk: the converter's state, the
    /// position in the text, and the index of the next case or answer.
    bookmark: Option<(C::State, Position, usize)>,
    /// Whether the last chunk has been passed.
    is_over: bool,
}

impl<'a, C: Converter> Side<'a, C> {
    fn new(next: &'a mut NextChunk<'a, C>) -> Self {
        Self { next, slot: None, index: 0, earlier_cases: 0, bookmark: None, is_over: false }
    }

    /// Reads on until there is more output, and returns whether there is.
    pub fn has_more(&mut self) -> Result<bool, Error> {
        while self.is_at_chunk_end() && self.next_chunk()? {}
        Ok(!self.is_over)
    }

    pub fn is_at_chunk_end(&self) -> bool {
        self.slot.as_ref().is_none_or(|slot| self.index == slot.output.bytes().len())
    }

    /// Moves on to the next chunk, and returns whether there is one.
    pub fn next_chunk(&mut self) -> Result<bool, Error> {
        if !self.is_over {
            self.earlier_cases += self.slot.as_ref().map_or(0, |slot| slot.output.cases);
            self.slot = (self.next)(self.slot.take())?;
            self.index = 0;
            self.bookmark = None;
            self.is_over = self.slot.is_none();
        }
        Ok(!self.is_over)
    }

    pub fn current(&self) -> &Slot<C> {
        self.slot.as_ref().expect("`has_more` has found a chunk")
    }

    /// The output of the current chunk that has not been passed.
    pub fn rest(&self) -> &[u8] {
        &self.current().output.bytes()[self.index..]
    }

    /// Reads the current chunk again, to describe its case or answer with this index.
    ///
    /// `read` gets each line with its number and its line feed, and returns the case or answer on it, if any.
    /// Indexes must ascend within a chunk, so that no line is read again twice.
    pub fn reread<T>(
        &mut self,
        index: usize,
        mut read: impl FnMut(&mut C::State, u64, &[u8]) -> Option<T>,
    ) -> Option<T> {
        let Slot { chunk, before, .. } = &**self.slot.as_ref()?;
        let (state, position, next_index) =
            self.bookmark.get_or_insert_with(|| (before.clone(), Position::default(), 0));
        let lines = std::iter::from_fn(|| chunk.next_line(position));
        let mut items = lines.filter_map(|(number, line)| read(state, number, line));
        let skipped = index - *next_index;
        *next_index = index + 1;
        items.nth(skipped)
    }
}
