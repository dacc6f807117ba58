//! An `ancient` answer is a letter and its digits, which may be spaced or wrapped in any way.
//!
//! Checking is the easy direction, and converts nothing. A right answer has a symbol for each of
//! its case, and the two differ exactly at the letter and after each 1 of whichever is binary:
//!
//! ```text
//! cases     b 1 0 1 1 a 1 1 0
//! answers   a 1 1 1 0 b 1 0 0
//! binary      1 0 1 1   1 0 0
//! differ    1 0 1 0 1 1 0 1 0
//! ```
//!
//! That is tested on 64 symbols at once, across cases. Where it fails, they are judged one by one.

mod cursor;
mod symbols;

use std::ops::ControlFlow;

use self::cursor::{Cursor, Trail};
use self::symbols::{Answers, Cases, Symbols};
use super::sides::{DONE, GO_ON, Score, Side, Step, Trial};
use super::verdict::{Finding, Verdict};
use crate::ancient::{Event, System};
use crate::lines::Quote;
use crate::simd::{RunFinder, low_bits};
use crate::stream::{Error, Position};

type CaseSide<'a> = Side<'a, Cases>;

pub(super) fn check(is_one_line: bool, trial: Trial) -> Result<Verdict, Error> {
    let cases = Cases { is_one_line, keep_going: trial.report.keeps_going() };
    let (mut judge, mut trail) = (Judge::default(), Trail::default());
    trial.run((&cases, &Answers), |cases, side, score, helpers| {
        judge.step(cases, &mut Cursor { side, trail: &mut trail, helpers }, score)
    })
}

#[derive(Default)]
struct Judge {
    open: Option<Open>,
    /// How many cases have started in the present chunk.
    started: usize,
}

/// The case being judged.
#[derive(Default)]
struct Open {
    is_binary: bool,
    last_binary: bool,
    /// How many digits it has had, and the first 64.
    len: u64,
    head: u64,
    has_letter: bool,
    /// It stands only once the case has ended, as the rest of that may be malformed.
    finding: Option<Finding>,
    is_malformed: bool,
}

impl Judge {
    fn step(&mut self, cases: &mut CaseSide, answers: &mut Cursor, score: &mut Score) -> Step {
        let symbols = cases.slot.as_ref().map(|slot| &slot.product);
        let Some(symbols) = symbols.filter(|symbols| cases.at < symbols.len) else {
            if symbols.is_some_and(|symbols| symbols.is_closed)
                && self.close(cases, answers, score)?.is_break()
            {
                return DONE;
            }
            self.started = 0;
            return if cases.next_chunk(answers.helpers)? {
                GO_ON
            } else {
                expect_end(answers, score)
            };
        };

        let is_right_so_far = self.open.as_ref().is_none_or(|open| open.finding.is_none());
        let passed = if is_right_so_far {
            self.pass_agreeing(symbols, cases.at, answers, score)?
        } else {
            let len = symbols.count_digits(cases.at);
            self.open.iter_mut().for_each(|open| open.add_digits(symbols, cases.at, len));
            len
        };
        if passed > 0 {
            cases.at += passed;
            return GO_ON;
        }

        let word = symbols.word(cases.at);
        let [starts, bit, is_odd] = [word.starts, word.bits, word.odd].map(|bits| bits & 1 == 1);
        if starts && self.open.is_some() {
            return self.close(cases, answers, score);
        }
        if starts {
            (self.started, score.verdict.cases) = (self.started + 1, score.verdict.cases + 1);
        }
        let open = self.open.get_or_insert_with(|| Open { is_binary: !bit, ..Open::default() });
        if is_odd {
            open.is_malformed = true;
            cases.at += 1;
            return self.close(cases, answers, score);
        }
        // Had the symbol been right, it would have been passed.
        open.finding = Some(open.explain(starts, bit, answers)?);
        cases.at += usize::from(starts);
        GO_ON
    }

    /// Moves the answers past the symbols that agree with those from `at` on, and returns how many.
    fn pass_agreeing(
        &mut self,
        cases: &Symbols,
        at: usize,
        answers: &mut Cursor,
        score: &mut Score,
    ) -> Result<usize, Error> {
        if !answers.has_more()? {
            return Ok(0);
        }
        let (found, found_at) = (&answers.side.current().product, answers.side.at);
        let most = (cases.len - at).min(found.len - found_at);
        let (is_binary, last_binary) =
            self.open.as_ref().map_or((false, false), |it| (it.is_binary, it.last_binary));
        let (mut binary_case, mut last_binary) =
            (RunFinder { carry: is_binary }, u64::from(last_binary));
        let (mut passed, mut started, mut last_start) = (0, 0, None);
        while passed < most {
            let (case, answer) = (cases.word(at + passed), found.word(found_at + passed));
            let in_binary = binary_case.after(case.starts & !case.bits, !case.starts);
            let binary = (case.bits & in_binary | answer.bits & !in_binary) & !case.starts;
            let differ = case.starts | binary << 1 | last_binary;
            let wrong = case.odd
                | answer.odd
                | case.starts ^ answer.starts
                | case.bits ^ answer.bits ^ differ;
            let len = (wrong.trailing_zeros() as usize).min(most - passed);
            let starts = case.starts & low_bits(len);
            started += starts.count_ones() as usize;
            last_start = starts.checked_ilog2().map(|last| passed + last as usize).or(last_start);
            if len < 64 {
                last_binary = (binary << 1 | last_binary) >> len & 1;
                passed += len;
                break;
            }
            (passed, last_binary) = (passed + 64, binary >> 63);
        }

        if let Some(start) = last_start {
            let is_binary = cases.word(at + start).bits & 1 == 0;
            self.open = Some(Open { is_binary, has_letter: true, ..Open::default() });
        }
        if let Some(open) = &mut self.open {
            let first = last_start.map_or(0, |start| start + 1);
            open.add_digits(cases, at + first, passed - first);
            open.last_binary = last_binary == 1;
        }
        (self.started, answers.side.at) = (self.started + started, found_at + passed);
        score.verdict.cases += started as u64;
        Ok(passed)
    }

    /// Ends the open case, and leaves the answers at the start of the next.
    fn close(&mut self, cases: &CaseSide, answers: &mut Cursor, score: &mut Score) -> Step {
        let Some(mut open) = self.open.take() else { return GO_ON };
        if open.is_malformed && !score.keep_going {
            return GO_ON;
        }
        let next = answers.peek()?;
        let finding = match (open.finding.take(), next) {
            (_, None) if !open.has_letter => Finding::missing(),
            (_, Some(b'i')) if open.is_malformed => {
                let line = answers.line();
                if answers.take_line(false)?.bytes() == b"invalid" {
                    return GO_ON;
                }
                open.has_letter = true;
                Finding::not_invalid(line)
            }
            _ if open.is_malformed => Finding::not_invalid(answers.line()),
            (Some(finding), _) => finding,
            (None, Some(b'0'..=b'9')) => Finding::incorrect(
                answers.line(),
                format!("the answer goes on after digit {}, its last", open.len),
            ),
            (None, _) => return GO_ON,
        };
        let flow =
            score.add_wrong(|number| finding.about(number, Some(self.line(cases)), open.text()));
        if flow == ControlFlow::Continue(()) {
            open.skip_answer(answers)?;
        }
        Ok(flow)
    }

    /// The line of the last case that has started. The symbols have no lines, so this reads the
    /// chunk again.
    fn line(&self, cases: &CaseSide) -> u64 {
        let (chunk, mut parser) = (&cases.current().chunk, cases.current().before.clone());
        let (mut line, mut started) = (chunk.line_number(Position::default()), 0);
        for &byte in chunk.text() {
            if started == self.started {
                break;
            }
            let (was_in_case, mut is_malformed) = (parser.is_in_case(), false);
            parser.push(byte, line, &mut |event| {
                is_malformed |= matches!(event, Event::Malformed(_))
            });
            started += usize::from(!was_in_case && (parser.is_in_case() || is_malformed));
            line += u64::from(byte == b'\n' && started < self.started);
        }
        line
    }
}

impl Open {
    fn add_digits(&mut self, cases: &Symbols, at: usize, len: usize) {
        self.head |= (cases.word(at).bits & low_bits(len)).unbounded_shl(self.len.min(64) as u32);
        self.len += len as u64;
    }

    fn system(&self) -> System {
        if self.is_binary { System::Binary } else { System::Ancient }
    }

    fn text(&self) -> Option<String> {
        let mut text = Quote::new(&[self.system().letter(), b' ']);
        (0..self.len.min(64)).for_each(|at| text.push(b'0' + (self.head >> at & 1) as u8));
        (!self.is_malformed).then(|| text.to_string())
    }

    /// Why the next symbol of the answers does not go with the case's letter, or with its next digit.
    fn explain(
        &self,
        is_letter: bool,
        digit: bool,
        answers: &mut Cursor,
    ) -> Result<Finding, Error> {
        let (found, place) = (answers.peek()?, self.len + 1);
        if is_letter && found.is_none() {
            return Ok(Finding::missing());
        }
        let shown = found.unwrap_or_default().escape_ascii();
        let reason = match found {
            _ if is_letter => {
                format!(
                    "expected the letter '{}', found '{shown}'",
                    char::from(self.system().other().letter())
                )
            }
            None | Some(b'a' | b'b') => {
                return Ok(Finding::incorrect(
                    answers.last_line(),
                    format!("the answer ends before digit {place}"),
                ));
            }
            Some(b'0') if place == 1 => "the answer has a leading zero".into(),
            _ => format!(
                "expected {} as digit {place}, found '{shown}'",
                u8::from(digit ^ self.last_binary)
            ),
        };
        Ok(Finding::incorrect(answers.line(), reason))
    }

    /// Moves past its wrong answer.
    fn skip_answer(&self, answers: &mut Cursor) -> Result<(), Error> {
        let is_letter = |byte| matches!(byte, Some(b'a' | b'b'));
        if !self.has_letter && !is_letter(answers.peek()?) {
            // A line of other text is an answer. At the end of a line it only trails the last one.
            let is_answer = answers.starts_line();
            answers.take_line(false)?;
            if is_answer {
                return answers.skip_rest();
            }
        }
        if !self.has_letter && is_letter(answers.peek()?) {
            answers.side.at += 1;
        }
        answers.skip_rest()
    }
}

fn expect_end(answers: &mut Cursor, score: &mut Score) -> Step {
    if answers.has_more()? {
        let extra = Finding::extra(answers.line(), answers.take_line(true)?);
        let _ = score.add_wrong(|cases| extra.about(cases + 1, None, None));
    }
    DONE
}
