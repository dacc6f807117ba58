//! Runs a [`LineJudge`]: reduces the cases to records, and compares those with the answers'.

use super::answer_lines::{AnswerLines, read_piece};
use super::cache::{Record, RecordCache};
use super::line_judge::{Answer, INVALID, LineJudge};
use super::sides::{Check, Side};
use super::verdict::{Verdict, WrongAnswer};
use crate::lines::{ByLine, Layout, LineJob, LineReader, Options, Spelling};
use crate::stream::{Converter, Error, Output, Position, Text};

type CaseSide<'s, 'a, J> = Side<'s, ByLine<'a, CaseLines<'a, J>>>;
type AnswerSide<'s, 'a, J> = Side<'s, AnswerLines<'a, J>>;

pub(super) fn check<J: LineJudge>(
    judge: &J,
    check: Check,
    options: Options,
) -> Result<Verdict, Error> {
    let case_lines = CaseLines { judge, cache: RecordCache::new()? };
    let answer_lines = AnswerLines { judge, cache: RecordCache::new()? };
    let count_records = |output: &Output| output.bytes().len() / size_of::<Record>();
    let case_reader = ByLine::new(&case_lines, options);
    check.run(&case_reader, &answer_lines, count_records, |mut cases, mut answers, score| {
        while cases.has_more()? {
            let right = match answers.has_more()? {
                true => count_right::<J>(records(&cases), records(&answers)),
                false => 0,
            };
            // Each round takes a run of right answers, or one wrong one.
            let judged = right.max(1);
            score.verdict.cases += judged as u64;
            if right == 0 {
                let number = score.verdict.cases;
                score.add_wrong(|| describe(judge, number, &mut cases, &mut answers));
            }
            if score.is_final() {
                return Ok(());
            }
            cases.index += judged;
            answers.index += judged;
        }
        if answers.has_more()?
            && let Some((line, answer)) = reread_answer(&mut answers)
        {
            score.add_extra(line, answer.excerpt.quote());
        }
        Ok(())
    })
}

/// Describes the next answer, which is wrong, from the text of both sides.
fn describe<J: LineJudge>(
    judge: &J,
    number: u64,
    cases: &mut CaseSide<J>,
    answers: &mut AnswerSide<J>,
) -> WrongAnswer {
    let mut cut_off = None;
    let found = cases.reread(cases.index, |reader, line, piece| {
        let parsed = match piece.strip_suffix(b"\n") {
            Some(piece) => reader.read_line(line, piece),
            None => reader.read_piece(line, piece),
        };
        cut_off = reader.cut_off().map(|(line, _)| line);
        Some((line, parsed?.ok()))
    });
    // The one case that no line completes is one that the end of the input cuts off.
    let (line, case) = found.map_or((cut_off, None), |(line, case)| (Some(line), case));
    let wrong = match (&case, reread_answer(answers)) {
        (_, None) => WrongAnswer::missing(),
        (None, Some((line, _))) => WrongAnswer::not_invalid(line),
        (Some(case), Some((line, answer))) => judge.explain(case, line, &answer),
    };
    wrong.with_case(number, line, case.map(|case| case.to_string()))
}

/// The next answer, with its line.
fn reread_answer<J: LineJudge>(answers: &mut AnswerSide<J>) -> Option<(u64, Answer<J::Replay>)> {
    answers.reread(answers.index, |answer, line, piece| {
        read_piece::<J, _>(answer, piece, |answer| (line, answer.clone()))
    })
}

type Records = [[u8; size_of::<Record>()]];

/// Those of the current chunk that are still to be judged.
fn records<'a>(side: &'a Side<impl Converter<Product = Output>>) -> &'a Records {
    &side.current().product.bytes().as_chunks().0[side.index..]
}

/// How many answers are right before the first that is not.
fn count_right<J: LineJudge>(cases: &Records, answers: &Records) -> usize {
    /// This many are compared with no early way out, which lets the compiler use vectors.
    const GROUP: usize = 32;

    let is_right = |(case, answer): (&_, &_)| {
        J::is_right(Record::from_ne_bytes(*case), Record::from_ne_bytes(*answer))
    };
    let groups = cases.as_chunks::<GROUP>().0.iter().zip(answers.as_chunks::<GROUP>().0);
    let right_groups = groups.take_while(|(cases, answers)| {
        cases.iter().zip(*answers).fold(true, |all, pair| all & is_right(pair))
    });
    let start = GROUP * right_groups.count();
    start + cases[start..].iter().zip(&answers[start..]).take_while(|&pair| is_right(pair)).count()
}

/// A job whose answer to a case is its record.
struct CaseLines<'a, J> {
    judge: &'a J,
    cache: RecordCache,
}

impl<J: LineJudge> LineJob for CaseLines<'_, J> {
    type Case = J::Case;
    type Error = J::Error;
    type TwoLines = J::TwoLines;

    fn parse(&self, line: &[u8]) -> Result<J::Case, J::Error> {
        J::parse(line)
    }

    /// Records are compared by their position alone, so nothing goes before them.
    fn write_case(&self, _case: &J::Case, _output: &mut Output) {}

    fn write_answer(&self, case: J::Case, output: &mut Output) {
        output.write(&self.judge.case_record(&case).to_ne_bytes());
    }

    fn reject(&self, line: u64, cause: J::Error, _options: Options, output: &mut Output) {
        output.report(line, cause);
        output.write(&INVALID.to_ne_bytes());
        output.count_plain_case();
    }

    fn spelling(&self, layout: Layout) -> Spelling {
        J::spelling(layout)
    }

    fn answer_quickly(
        &self,
        text: Text,
        Options { layout, .. }: Options,
        output: &mut Output,
    ) -> Position {
        // The text has a record only if its last line, and no other, completes a valid case.
        let work_out = |text: &[u8]| {
            let mut reader = LineReader::new(self, layout);
            let mut lines = text.strip_suffix(b"\n")?.split(|&byte| byte == b'\n');
            let case = lines.find_map(|line| reader.read_line(1, line))?.ok()?;
            lines.next().is_none().then(|| self.judge.case_record(&case))
        };
        self.cache.write_records(text, layout, &work_out, output)
    }
}
