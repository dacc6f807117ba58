//! Judges the jobs whose answers are one line each, by comparing a record for each case with one
//! for each answer.

use super::answer_lines::{AnswerLines, Line, Reading};
use super::lexicon::{Lexicon, Record};
use super::sides::{DONE, GO_ON, Score, Side, Step, Trial};
use super::verdict::{Finding, Verdict};
use std::fmt::Display;

use crate::lines::{
    BadLine, ByLine, Layout, LineJob, LineReader, Options, Quote, Spelling, TwoLineParser,
};
use crate::stream::{Converter, Error, Helpers, Output, Position, Text};

/// The record of a malformed case, and of the answer `invalid`.
pub(super) const INVALID: Record = 1022 << 15;

/// The record of an answer that is right for no case.
pub(super) const JUNK: Record = 1023 << 15;

pub(super) trait Rules: Sync {
    type Case: Display;
    type Error: Display + From<BadLine>;
    type TwoLines: TwoLineParser<Self::Case, Self::Error>;
    type Reading: Reading;

    fn parse(line: &[u8]) -> Result<Self::Case, Self::Error>;

    fn spelling(layout: Layout) -> Spelling;

    /// `None` if there is no memory to work it out.
    fn case_record(&self, case: Self::Case) -> Option<Record>;

    fn answer_record(answer: &Line<Self::Reading>) -> Record;

    fn agree(case: Record, answer: Record) -> bool;

    /// Why the answer on this line does not agree.
    fn explain(&self, case: Self::Case, line: u64, answer: &Line<Self::Reading>) -> Finding;
}

pub(super) fn check<R: Rules>(
    rules: &R,
    is_one_line: bool,
    trial: Trial,
) -> Result<Verdict, Error> {
    let layout = if is_one_line { Layout::OneLine } else { Layout::TwoLines };
    let options = Options { layout, keep_going: trial.report.keeps_going(), with_input: false };
    let cases = Cases { rules, lexicon: Lexicon::default() };
    let cases = ByLine::new(&cases, options);
    trial.run((&cases, &AnswerLines::<R>::new()), |cases, answers, score, helpers| {
        step(rules, cases, answers, score, helpers)
    })
}

/// Judges up to the next wrong answer, or the end of a chunk.
fn step<R: Rules>(
    rules: &R,
    cases: &mut Side<ByLine<Cases<R>>>,
    answers: &mut Side<AnswerLines<R>>,
    score: &mut Score,
    helpers: &Helpers,
) -> Step {
    if records(cases).is_empty() && cases.next_chunk(helpers)?
        || records(answers).is_empty() && answers.next_chunk(helpers)?
    {
        return GO_ON;
    }
    let answer = |answers: &Side<AnswerLines<R>>| {
        let slot = answers.slot.as_ref()?;
        Some(slot.before.nth_in(&slot.chunk, answers.at))
    };
    if records(cases).is_empty() {
        if let Some((line, text)) = answer(answers) {
            let extra = Finding::extra(line, Quote::new(text.text()));
            let _ = score.add_wrong(|cases| extra.about(cases + 1, None, None));
        }
        return DONE;
    }

    let right = count_agreeing::<R>(records(cases), records(answers));
    (cases.at, answers.at) = (cases.at + right, answers.at + right);
    score.verdict.cases += right as u64;
    if right > 0 {
        return GO_ON;
    }
    score.verdict.cases += 1;
    let flow = score.add_wrong(|number| {
        let (slot, mut reader) = (cases.current(), cases.current().before.clone());
        // Only a case that the end of the input cuts off is not among them.
        let found = reader.read_chunk(&slot.chunk, Position::default()).nth(cases.at);
        let line = found.as_ref().map(|&(line, _)| line).or(reader.cut_off().map(|it| it.0));
        let case = found.and_then(|(_, parsed)| parsed.ok());
        let text = case.as_ref().map(ToString::to_string);
        let finding = match (case, answer(answers)) {
            (_, None) => Finding::missing(),
            (None, Some((line, _))) => Finding::not_invalid(line),
            (Some(case), Some((line, answer))) => rules.explain(case, line, &answer),
        };
        finding.about(number, line, text)
    });
    (cases.at, answers.at) = (cases.at + 1, answers.at + 1);
    Ok(flow)
}

type Records = [[u8; size_of::<Record>()]];

/// Those of the present chunk that are still to be judged.
fn records<'a>(side: &'a Side<impl Converter<Product = Output>>) -> &'a Records {
    side.slot.as_ref().map_or(&[], |slot| &slot.product.bytes().as_chunks().0[side.at..])
}

fn count_agreeing<R: Rules>(cases: &Records, answers: &Records) -> usize {
    const GROUP: usize = 32;

    let agree = |(case, answer): (&_, &_)| {
        R::agree(Record::from_ne_bytes(*case), Record::from_ne_bytes(*answer))
    };
    // With no early way out, a group is compared in vectors.
    let groups = cases.as_chunks::<GROUP>().0.iter().zip(answers.as_chunks::<GROUP>().0);
    let whole = groups.take_while(|(cases, answers)| {
        cases.iter().zip(*answers).fold(true, |all, pair| all & agree(pair))
    });
    let start = GROUP * whole.count();
    start + cases[start..].iter().zip(&answers[start..]).take_while(|&pair| agree(pair)).count()
}

/// Turns cases into records.
struct Cases<'a, R: Rules> {
    rules: &'a R,
    lexicon: Lexicon,
}

impl<R: Rules> LineJob for Cases<'_, R> {
    type Case = R::Case;
    type Error = R::Error;
    type TwoLines = R::TwoLines;

    fn parse(&self, line: &[u8]) -> Result<R::Case, R::Error> {
        R::parse(line)
    }

    fn write_case(&self, _case: &R::Case, _output: &mut Output) {}

    fn write_answer(&self, case: R::Case, output: &mut Output) {
        let record = self.rules.case_record(case);
        output.lacks_memory |= record.is_none();
        output.write(&record.unwrap_or(JUNK).to_ne_bytes());
    }

    fn reject(&self, line: u64, cause: R::Error, _options: Options, output: &mut Output) {
        output.report(line, cause);
        output.write(&INVALID.to_ne_bytes());
        output.count_plain_case();
    }

    fn spelling(&self, layout: Layout) -> Spelling {
        R::spelling(layout)
    }

    fn answer_quickly(&self, text: Text, options: Options, output: &mut Output) -> Position {
        let meaning = |text: &[u8]| {
            let mut reader = LineReader::new(self, options.layout);
            let mut lines = text[..text.len() - 1].split(|&byte| byte == b'\n');
            let parsed = lines.find_map(|line| reader.read_line(1, line))?;
            self.rules.case_record(parsed.ok().filter(|_| lines.next().is_none())?)
        };
        self.lexicon.read(text, options.layout, &meaning, output)
    }
}
