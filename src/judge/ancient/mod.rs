//! Judges `ancient`, where an answer is a letter and its digits, spaced or wrapped in any way.
//!
//! Both sides are reduced to their symbols, the bytes that are not white space, and `compare.rs`
//! passes over long runs of right answers at once. This file judges the cases that it leaves: those
//! at a wrong answer, and those at the end of a chunk. Each takes three steps:
//! [`start_case`](Judge::start_case), [`judge_digits`](Judge::judge_digits) for each chunk that it
//! spans, and [`finish_case`](Judge::finish_case).
//!
//! Lines do not matter to a right answer. They only decide which answer some wrong text is part of,
//! so that one bad line costs one answer:
//!
//! - A line that starts with a digit continues an answer that is short of digits, or is already
//!   wrapped. Any other line starts the next answer.
//! - Text after a right answer on its line spoils that answer, unless it starts as the next must.
//! - A wrong answer that started a line takes the rest of it. One that did not ends at a letter.

mod answers;
mod cases;
mod compare;
mod symbols;

use self::answers::{AnswerCursor, AnswerReader, AnswerTrail};
use self::cases::{CaseCursor, CaseReader, CaseTrail};
use super::sides::Check;
use super::verdict::{Score, Verdict, WrongAnswer};
use crate::ancient::System;
use crate::lines::Options;
use crate::stream::Error;

pub(super) fn check(check: Check, options: Options, is_strict: bool) -> Result<Verdict, Error> {
    let mut case_trail = CaseTrail::default();
    let mut answer_trail = AnswerTrail::default();
    let mut open = None;
    let mut suspect = None;
    check.run(
        &CaseReader { options },
        &AnswerReader { is_strict },
        |cases, answers, score, helpers| {
            let cases = CaseCursor { side: cases, trail: &mut case_trail, helpers };
            let answers = AnswerCursor { side: answers, trail: &mut answer_trail, helpers };
            let mut judge = Judge { cases, answers, score, suspect: &mut suspect };
            open = judge.step(open.take())?;
            Ok(())
        },
    )
}

struct Judge<'a, 'c, 'o> {
    cases: CaseCursor<'a, 'c>,
    answers: AnswerCursor<'a, 'o>,
    score: &'a mut Score,
    /// What to say of the last answer, if the letter after it on its line starts no right answer.
    suspect: &'a mut Option<WrongAnswer>,
}

/// A case that is being judged.
struct OpenCase {
    /// `None` once it turns out to be malformed.
    system: Option<System>,
    /// How many of its digits have been passed.
    digits: u64,
    /// The last of those in binary, which the next digit of the answer depends on.
    last_binary: bool,
    /// The first byte of its answer, and whether that starts a line.
    first_byte: Option<u8>,
    starts_line: bool,
    /// Where the answer first goes wrong. The answers wait there until the case has ended, since the
    /// rest of it may be malformed.
    mismatch: Option<Mismatch>,
}

#[derive(Clone, Copy)]
struct Mismatch {
    /// Which digit, counted from 1. The letter is 0.
    place: u64,
    expected: u8,
}

impl Judge<'_, '_, '_> {
    /// Takes one step in the case that is open, and returns the case that is open afterwards.
    fn step(&mut self, open: Option<OpenCase>) -> Result<Option<OpenCase>, Error> {
        match (open, self.cases.peek()) {
            (None, Some(_)) => {
                self.skip_right_cases()?;
                let system = self.cases.start_case();
                self.start_case(system).map(Some)
            }
            (Some(case), _) if case.system.is_none() => self.finish_case(&case).map(|()| None),
            (Some(case), Some(next)) if next.is_digit() => self.judge_digits(case).map(Some),
            (Some(case), Some(next)) if next.is_letter() => self.finish_case(&case).map(|()| None),
            (Some(case), Some(_fault)) => {
                self.cases.advance(1);
                Ok(Some(OpenCase { system: None, ..case }))
            }
            (Some(case), None) if self.cases.ends_with_chunk() => {
                self.finish_case(&case).map(|()| None)
            }
            (open, None) => {
                if !self.cases.next_chunk()? {
                    self.expect_end()?;
                }
                Ok(open)
            }
        }
    }

    fn skip_right_cases(&mut self) -> Result<(), Error> {
        if self.answers.has_more()? {
            let (count, symbols) = compare::right_cases(self.cases.rest(), self.answers.rest());
            self.cases.skip_cases(count, symbols);
            self.answers.advance(symbols);
            self.score.verdict.cases += count as u64;
            self.suspect.take_if(|_| count > 0);
        }
        Ok(())
    }

    /// Judges the letter of the answer to a case in `system`.
    fn start_case(&mut self, system: Option<System>) -> Result<OpenCase, Error> {
        let first_byte = self.answers.start_answer()?;
        let starts_line = self.answers.starts_line();
        let case = OpenCase {
            system,
            digits: 0,
            last_binary: false,
            first_byte,
            starts_line,
            mismatch: None,
        };
        let Some(expected) = system.map(|system| system.other().letter()) else { return Ok(case) };
        if first_byte != Some(expected) || self.answers.rest().first().is_fault() {
            return self.note_mismatch(case, Mismatch { place: 0, expected });
        }
        self.answers.advance(1);
        Ok(case)
    }

    /// Passes the case's digits up to a mismatch, or the end of either side's chunk.
    fn judge_digits(&mut self, mut case: OpenCase) -> Result<OpenCase, Error> {
        let mut passed = 0;
        if case.mismatch.is_some() {
            passed = self.cases.rest().count_digits();
        } else if self.answers.has_more()? {
            let is_binary = case.system == Some(System::Binary);
            let (digits, answer) = (self.cases.rest(), self.answers.rest());
            passed = compare::right_digits(digits, answer, is_binary, &mut case.last_binary);
            self.answers.advance(passed);
        }
        if passed == 0 {
            let expected = b'0' + u8::from(self.cases.rest().first().low_bit() ^ case.last_binary);
            let place = case.digits + 1;
            return self.note_mismatch(case, Mismatch { place, expected });
        }
        self.cases.advance(passed);
        case.digits += passed as u64;
        Ok(case)
    }

    fn note_mismatch(&mut self, case: OpenCase, mismatch: Mismatch) -> Result<OpenCase, Error> {
        let Some(suspect) = self.suspect.take().filter(|_| case.digits == 0) else {
            return Ok(OpenCase { mismatch: Some(mismatch), ..case });
        };
        // This text only trails the last answer. The case gets another try on the next line.
        self.score.add_wrong(|| suspect);
        if self.score.is_final {
            return Ok(case);
        }
        if self.answers.has_more()? && !self.answers.starts_line() {
            self.answers.skip_line()?;
        }
        self.start_case(case.system)
    }

    /// Scores a case that has ended, and leaves the answers at the start of the next.
    fn finish_case(&mut self, case: &OpenCase) -> Result<(), Error> {
        *self.suspect = None;
        if case.system.is_none() && !self.score.keep_going {
            // The engine is about to report the fault.
            return Ok(());
        }
        self.score.verdict.cases += 1;
        let next = self.answers.peek()?;
        let number = self.score.verdict.cases;
        let (cases, answers) = (&mut self.cases, &mut self.answers);
        let mut name_case =
            |wrong: WrongAnswer| wrong.with_case(cases.label(number, case.system.is_some()));
        match (case.system, case.mismatch) {
            _ if case.first_byte.is_none() => {
                self.score.add_wrong(|| name_case(WrongAnswer::missing()))
            }
            (None, _) if answers.take_invalid()? => return Ok(()),
            (None, _) => {
                self.score.add_wrong(|| name_case(WrongAnswer::not_invalid(answers.first_line())));
            }
            (_, Some(mismatch)) => {
                self.score.add_wrong(|| name_case(mismatch.explain(next, answers)))
            }
            (_, None) => {
                let Some(wrong) = self.judge_what_follows(case, next)? else { return Ok(()) };
                self.score.add_wrong(|| wrong);
            }
        }
        if self.score.is_final { Ok(()) } else { self.skip_wrong_answer(case) }
    }

    /// Decides whether the text after an answer that is right so far, which starts with `next`,
    /// spoils it.
    fn judge_what_follows(
        &mut self,
        case: &OpenCase,
        next: Option<u8>,
    ) -> Result<Option<WrongAnswer>, Error> {
        let Some(next) = next else { return Ok(None) };
        let is_on_new_line = self.answers.starts_line();
        if is_on_new_line && !next.is_ascii_digit() || is_letter(next) && !case.starts_line {
            return Ok(None);
        }
        let label = self.cases.label(self.score.verdict.cases, true);
        let line = self.answers.line();
        let reason = if is_letter(next) {
            let letter = char::from(next);
            let reason = format!("the '{letter}' after the answer does not start the next answer");
            *self.suspect = Some(WrongAnswer::incorrect(line, reason).with_case(label));
            return Ok(None);
        } else if !next.is_ascii_digit() {
            format!("text after the answer: '{}'", self.answers.quote_line(self.score.keep_going)?)
        } else if is_on_new_line && !self.answers.is_wrapped() && self.cases.has_more()? {
            return Ok(None);
        } else {
            format!("the answer goes on after digit {}, its last", case.digits)
        };
        Ok(Some(WrongAnswer::incorrect(line, reason).with_case(label)))
    }

    fn skip_wrong_answer(&mut self, case: &OpenCase) -> Result<(), Error> {
        let answers = &mut self.answers;
        let has_letter = case.first_byte.is_some_and(|byte| !byte.is_ascii_digit());
        while let Some(next) = answers.peek()? {
            let is_digit = matches!(next, b'0' | b'1');
            let is_over = if !case.starts_line {
                is_letter(next) || !is_digit && answers.starts_line()
            } else {
                let is_short = answers.answer_len() < case.digits + u64::from(has_letter);
                answers.starts_line() && !(is_digit && (is_short || answers.is_wrapped()))
            };
            if is_over && answers.answer_len() > 0 {
                break;
            } else if case.starts_line {
                answers.skip_line()?;
            } else {
                answers.advance(answers.rest().count_digits().max(1));
            }
        }
        Ok(())
    }

    fn expect_end(&mut self) -> Result<(), Error> {
        if self.answers.has_more()? {
            self.score.add_extra(self.answers.line(), self.answers.quote_line(false)?);
        }
        self.score.is_final = true;
        Ok(())
    }
}

impl Mismatch {
    /// `found` is the next byte of `answers`, which still wait at the mismatch.
    fn explain(self, found: Option<u8>, answers: &AnswerCursor) -> WrongAnswer {
        let Self { place, expected } = self;
        let is_next_answer =
            |byte| is_letter(byte) || !byte.is_ascii_digit() && answers.starts_line();
        let Some(found) = found.filter(|&byte| place == 0 || !is_next_answer(byte)) else {
            let reason = format!("the answer ends before digit {place}");
            return WrongAnswer::incorrect(answers.last_line(), reason);
        };
        let (wanted, shown) = (char::from(expected), found.escape_ascii());
        let reason = match (place, found) {
            _ if found == expected => format!("expected white space before '{shown}'"),
            (0, _) => format!("expected the letter '{wanted}', found '{shown}'"),
            (1, b'0') => "the answer has a leading zero".into(),
            _ => format!("expected {wanted} as digit {place}, found '{shown}'"),
        };
        WrongAnswer::incorrect(answers.line(), reason)
    }
}

fn is_letter(byte: u8) -> bool {
    matches!(byte, b'a' | b'b')
}
