//! Judges `jg` and `calc`: reduces each case and each answer to a record, and compares the two. An
//! answer is one line, and nothing limits its length.

use std::fmt::{Debug, Display};

use super::cache::{BLANK, Record, RecordCache};
use super::sides::{Check, Side};
use super::{Verdict, WrongAnswer, count_passing};
use crate::lines::{ByLine, Layout, Line, LineFormat, LineJob, LineReader, Options, Parsed, Quote};
use crate::stream::{Chunk, Converter, Error, Output, Position, Text};

const RECORD_LEN: usize = size_of::<Record>();

// No judge makes these two records. Those of `jg` are far smaller, and those of `calc` have a
// target of at most 1000 from bit 15 up.

/// The record of a malformed case, and of the answer `invalid`.
pub(super) const INVALID: Record = 1022 << 15;

/// The record of an answer that is right for no case.
pub(super) const NEVER_RIGHT: Record = 1023 << 15;

/// Judges a job whose answers are one line each. It reduces each case and each answer to a record
/// on its own, and then compares the two.
pub(super) trait LineJudge: Sync {
    /// How the cases are written, which is the same format as the job reads.
    type Format: LineFormat<Case: Display>;

    /// What the judge works out from an answer while it reads that answer.
    type Replay: Replay;

    /// The record of a valid case.
    fn case_record(&self, case: &Case<Self>) -> Record;

    /// The record of an answer other than `invalid`.
    fn answer_record(&self, answer: &Answer<Self::Replay>) -> Record;

    /// Whether these are the records of a case and of a right answer to it.
    fn is_right(case: Record, answer: Record) -> bool;

    /// Why the answer on this line is not right.
    fn explain(&self, case: &Case<Self>, line: u64, answer: &Answer<Self::Replay>) -> WrongAnswer;
}

type Case<J> = <<J as LineJudge>::Format as LineFormat>::Case;

pub(super) fn check<J: LineJudge>(judge: &J, check: Check) -> Result<Verdict, Error> {
    let case_lines = CaseLines { judge, cache: RecordCache::new()? };
    let record_of = |answer: &Answer<J::Replay>| match answer.excerpt.text() {
        b"invalid" => INVALID,
        _ => judge.answer_record(answer),
    };
    let answer_lines = AnswerLines { record_of: &record_of, cache: RecordCache::new()? };
    let case_reader = ByLine { job: &case_lines, options: check.options };
    let is_right =
        |case, answer| J::is_right(Record::from_ne_bytes(case), Record::from_ne_bytes(answer));
    check.run(&case_reader, &answer_lines, |mut cases, mut answers, score| {
        while cases.has_more()? {
            let right = match answers.has_more()? {
                true => count_passing(records(cases.rest()), records(answers.rest()), is_right),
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
            cases.index += judged * RECORD_LEN;
            answers.index += judged * RECORD_LEN;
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
    cases: &mut Side<ByLine<CaseLines<J>>>,
    answers: &mut Side<AnswerLines<J::Replay>>,
) -> WrongAnswer {
    let mut cut_off = None;
    let found = cases.reread(cases.index / RECORD_LEN, |reader, line, part| {
        let parsed = reader.read(line, part, |_, case| case);
        cut_off = reader.cut_off().map(|(line, _)| line);
        Some((Some(line), parsed?.ok()))
    });
    // The one case that no line completes is one that the end of the input cuts off.
    let (line, case) = found.unwrap_or((cut_off, None));
    let wrong = match (&case, reread_answer(answers)) {
        (_, None) => WrongAnswer::missing(),
        (None, Some((line, _))) => WrongAnswer::not_invalid(line),
        (Some(case), Some((line, answer))) => judge.explain(case, line, &answer),
    };
    wrong.with_case(number, line, case.map(|case| case.to_string()))
}

/// The next answer, with its line.
fn reread_answer<R: Replay>(answers: &mut Side<AnswerLines<R>>) -> Option<(u64, Answer<R>)> {
    let index = answers.index / RECORD_LEN;
    answers.reread(index, |answer, line, part| answer.read(part, |it| (line, it.clone())))
}

fn records(bytes: &[u8]) -> &[[u8; RECORD_LEN]] {
    bytes.as_chunks().0
}

/// A job whose answer to a case is its record.
struct CaseLines<'a, J> {
    judge: &'a J,
    cache: RecordCache,
}

impl<J: LineJudge> LineJob for CaseLines<'_, J> {
    type Format = J::Format;
    type Notes = ();

    fn answer(&self, line: Line, case: Parsed<J::Format>, _options: Options, output: &mut Output) {
        if let Err(cause) = &case {
            output.report(line.number, cause);
        }
        let record = case.map_or(INVALID, |case| self.judge.case_record(&case));
        output.write(&record.to_ne_bytes());
        output.count_plain_case();
    }

    fn answer_quickly(&self, text: Text, options: Options, output: &mut Output) -> Position {
        // The text has a record only if its last line, and no other, completes a valid case.
        let work_out = |text: &[u8]| {
            let mut reader = LineReader::<J::Format>::new(options.layout);
            let mut lines = text.split_inclusive(|&byte| byte == b'\n');
            let case = lines.find_map(|line| reader.read(1, line, |_, case| case))?.ok()?;
            lines.next().is_none().then(|| self.judge.case_record(&case))
        };
        self.cache.write_records(text, options.layout, &work_out, output)
    }
}

/// A line without the white space around it, as far as a message would quote it.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Excerpt {
    start: Quote,
    /// Whether more than white space has followed `start`.
    pub is_cut: bool,
}

impl Excerpt {
    /// Takes the next part of the line.
    pub fn push(&mut self, part: &[u8]) {
        let part = if self.start.bytes().is_empty() { part.trim_ascii_start() } else { part };
        let mut bytes = part.iter().copied();
        self.start.extend(&mut bytes);
        self.is_cut |= bytes.any(|byte| !byte.is_ascii_whitespace());
    }

    pub fn text(&self) -> &[u8] {
        if self.is_cut { self.start.bytes() } else { self.start.bytes().trim_ascii_end() }
    }

    pub fn quote(&self) -> Quote {
        Quote::new(self.text())
    }
}

/// What a judge works out from an answer as that is read, since a line can be too long to keep.
pub(super) trait Replay: Clone + Default + PartialEq + Debug + Send {
    /// Takes the next part of the line, the last with its line feed. Returns whether the answer
    /// could be right even if it is too long for an [`Excerpt`].
    fn push(&mut self, part: &[u8]) -> bool;
}

/// A line of the answers, as far as it has been read.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Answer<R> {
    pub excerpt: Excerpt,
    pub replay: R,
    /// Whether it was judged wrong before its end, so that the rest of it is skipped.
    is_judged: bool,
}

impl<R: Replay> Answer<R> {
    /// Takes the next part of a line, with its line feed if it ends there.
    ///
    /// It calls `judge` once for each line that is not blank: at its end, or as soon as it cannot be
    /// right, since it may never end.
    pub fn read<T>(&mut self, part: &[u8], judge: impl FnOnce(&Self) -> T) -> Option<T> {
        let ends_line = part.ends_with(b"\n");
        let mut result = None;
        if !self.is_judged {
            self.excerpt.push(part);
            let may_be_long = self.replay.push(part);
            self.is_judged = self.excerpt.is_cut && !may_be_long;
            if (ends_line || self.is_judged) && !self.excerpt.text().is_empty() {
                result = Some(judge(self));
            }
        }
        if ends_line {
            *self = Self::default();
        }
        result
    }
}

/// Writes a record for each line that is not blank.
struct AnswerLines<'a, R> {
    record_of: &'a (dyn Fn(&Answer<R>) -> Record + Sync),
    cache: RecordCache,
}

impl<R: Replay> Converter for AnswerLines<'_, R> {
    type State = Answer<R>;
    type Survey = ();
    type Notes = ();

    fn start(&self) -> Answer<R> {
        Answer::default()
    }

    fn survey(&self, _chunk: &Chunk) {}

    fn advance(&self, answer: &mut Answer<R>, chunk: &Chunk, (): ()) {
        if chunk.line_count() > 0 {
            *answer = Answer::default();
        }
        answer.read(chunk.tail().1, |_| ());
    }

    fn convert(&self, answer: &mut Answer<R>, chunk: &Chunk, output: &mut Output) {
        let work_out =
            |line: &[u8]| Some(Answer::default().read(line, self.record_of).unwrap_or(BLANK));
        let mut position = Position::default();
        // The cache takes all lines but the first, the tail and any that are too long for a batch.
        while let Some((_, part)) = chunk.next_line(&mut position) {
            answer.read(part, |answer| output.write(&(self.record_of)(answer).to_ne_bytes()));
            let rest = chunk.text_from(position.bytes);
            position += self.cache.write_records(rest, Layout::OneLine, &work_out, output);
        }
    }
}
