//! Judges `ancient`, where an answer is a letter and its digits, spaced or wrapped in any way.
//!
//! Both sides are reduced to their symbols, the bytes that are not white space. `compare.rs` passes
//! over long runs of right answers at once. This file judges the cases that it leaves, one by one:
//! those at a wrong answer, and those at the end of a chunk.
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

use self::answers::AnswerReader;
use self::cases::CaseReader;
use self::symbols::Symbols;
use super::sides::{Check, Side};
use super::verdict::{Score, Verdict, WrongAnswer};
use crate::ancient::System;
use crate::lines::{Options, Quote};
use crate::stream::Error;

/// The symbols of the shortest answer: a letter and one digit.
const SHORTEST_ANSWER: u64 = 2;

pub(super) fn check(check: Check, options: Options, is_strict: bool) -> Result<Verdict, Error> {
    let (case_reader, answer_reader) = (CaseReader { options }, AnswerReader { is_strict });
    let count_symbols = |symbols: &Symbols| symbols.len;
    check.run(&case_reader, &answer_reader, count_symbols, |cases, answers, score| {
        Judge { cases, answers, score, last_line: 0, pending_flaw: None }.judge_all()
    })
}

struct Judge<'c, 'a, 's> {
    cases: Side<'c, CaseReader>,
    answers: Side<'a, AnswerReader>,
    score: &'s mut Score,
    /// The line of the last symbol of the answers that has been passed.
    last_line: u64,
    /// What to say of the last answer, if the text after it turns out not to be the next answer.
    /// In `a 1 b`, only the next case shows whether the `b` starts its answer or spoils this one.
    pending_flaw: Option<WrongAnswer>,
}

/// An answer, up to its end or to where it first goes wrong.
struct Attempt {
    /// Its first symbol, with its line. `None` if the answers have ended.
    first: Option<(u8, u64)>,
    starts_line: bool,
    /// How many symbols are right, the letter included.
    right: u64,
    /// What should come next, if something else does.
    expected: Option<u8>,
}

impl Judge<'_, '_, '_> {
    fn judge_all(mut self) -> Result<(), Error> {
        while !self.score.is_final() && self.cases.has_more()? {
            self.skip_right_cases()?;
            self.judge_case()?;
        }
        if !self.score.is_final()
            && let Some((byte, line)) = self.answers.peek()?
        {
            match self.pending_flaw.take().filter(|_| !is_letter(byte)) {
                Some(flaw) => self.score.add_wrong(|| flaw),
                None => self.score.add_extra(line, self.answers.take_line(false)?.0),
            }
        }
        Ok(())
    }

    fn skip_right_cases(&mut self) -> Result<(), Error> {
        if self.answers.has_more()?
            && let symbols @ 1.. = compare::right_cases(self.cases.rest(), self.answers.rest())
        {
            self.score.verdict.cases += self.cases.rest().count_letters(symbols) as u64;
            self.cases.index += symbols;
            self.pass_symbols(symbols);
            self.pending_flaw = None;
        }
        Ok(())
    }

    /// Scores the next case, and leaves the answers at the start of the one after.
    fn judge_case(&mut self) -> Result<(), Error> {
        let system = self.cases.take_letter();
        let mut attempt = self.attempt(system)?;
        // A malformed case has no right start, but that only matters to a check that goes past it.
        let starts_wrong = attempt.right < SHORTEST_ANSWER
            && (attempt.expected.is_some() || self.score.keep_going);
        if let Some(flaw) =
            self.pending_flaw.take().filter(|_| starts_wrong && !attempt.starts_line)
        {
            // That text only trailed the last answer. This case gets another try on the next line.
            self.score.add_wrong(|| flaw);
            if self.score.is_final() {
                return Ok(());
            }
            if self.answers.peek()?.is_some_and(|(_, line)| line == self.last_line) {
                self.take_line()?;
            }
            attempt = self.attempt(system)?;
        }

        // The answer only counts as wrong once the rest of the case has turned out to be valid.
        let mut digits = attempt.right.saturating_sub(1);
        while system.is_some() && self.cases.has_digit()? {
            let count = self.cases.rest().count_digits();
            self.cases.index += count;
            digits += count as u64;
        }
        let is_valid = system.is_some() && !self.cases.take_fault();
        if !is_valid && !self.score.keep_going {
            // The engine is about to report the fault.
            return Ok(());
        }
        self.score.verdict.cases += 1;
        let Some(wrong) = self.find_flaw(&attempt, is_valid)? else { return Ok(()) };
        let number = self.score.verdict.cases;
        self.score.add_wrong(|| name_case(wrong, number, is_valid, &mut self.cases));
        if self.score.is_final() { Ok(()) } else { self.skip_wrong_answer(&attempt, digits) }
    }

    /// Passes the letter and the digits of a case in `system` for as long as its answer is right.
    fn attempt(&mut self, system: Option<System>) -> Result<Attempt, Error> {
        let first = self.answers.peek()?;
        let starts_line = first.is_some_and(|(_, line)| line > self.last_line);
        let mut attempt = Attempt { first, starts_line, right: 0, expected: None };
        let Some(system) = system else { return Ok(attempt) };

        let letter = system.other().letter();
        if first.is_none_or(|(byte, _)| byte != letter || self.answers.rest().first().is_fault()) {
            return Ok(Attempt { expected: Some(letter), ..attempt });
        }
        self.pass_symbols(1);
        attempt.right = 1;

        let mut last_binary = false;
        while self.cases.has_digit()? {
            let digits = self.cases.rest();
            let right = match self.answers.has_more()? {
                true => {
                    compare::right_digits(digits, self.answers.rest(), system, &mut last_binary)
                }
                false => 0,
            };
            if right == 0 {
                attempt.expected = Some(b'0' + u8::from(digits.first().low_bit() ^ last_binary));
                break;
            }
            self.cases.index += right;
            self.pass_symbols(right);
            attempt.right += right as u64;
        }
        Ok(attempt)
    }

    /// What is wrong with the answer to the case that has just ended, if anything.
    fn find_flaw(
        &mut self,
        attempt: &Attempt,
        is_valid: bool,
    ) -> Result<Option<WrongAnswer>, Error> {
        let Some((_, first_line)) = attempt.first else { return Ok(Some(WrongAnswer::missing())) };
        let next = self.answers.peek()?;
        if !is_valid {
            // A job cannot take back the start of a giant answer, so that may come before the word.
            let is_right =
                next == Some((b'i', first_line)) && self.take_line()?.0.bytes() == b"invalid";
            return Ok((!is_right).then(|| WrongAnswer::not_invalid(first_line)));
        }
        if let Some(expected) = attempt.expected {
            return Ok(Some(self.explain_mismatch(attempt.right, expected, next)));
        }

        // All is right so far, but what follows may be part of the answer too.
        let Some((byte, line)) = next else { return Ok(None) };
        let (is_same_line, is_wrapped) = (line == self.last_line, self.last_line > first_line);
        let reason = match byte {
            b'0'..=b'9' => {
                format!("the answer goes on after digit {}, its last", attempt.right - 1)
            }
            b'a' | b'b' if is_same_line && attempt.starts_line => {
                format!(
                    "the '{}' after the answer does not start the next answer",
                    char::from(byte)
                )
            }
            b'a' | b'b' => return Ok(None),
            _ if is_same_line => format!("text after the answer: '{}'", self.take_line()?.0),
            _ => return Ok(None),
        };
        let wrong = WrongAnswer::incorrect(line, reason);
        if is_letter(byte) || !is_same_line && !is_wrapped {
            // It may be the next answer. That shows once the next case is read, if there is one.
            self.pending_flaw =
                Some(name_case(wrong, self.score.verdict.cases, true, &mut self.cases));
            return Ok(None);
        }
        Ok(Some(wrong))
    }

    /// Why `next` is not the digit in this place, or the letter if that is 0.
    fn explain_mismatch(&self, place: u64, expected: u8, next: Option<(u8, u64)>) -> WrongAnswer {
        let is_next_answer = |(byte, line): (u8, u64)| {
            is_letter(byte) || line > self.last_line && !byte.is_ascii_digit()
        };
        let Some((found, line)) = next.filter(|&next| place == 0 || !is_next_answer(next)) else {
            return WrongAnswer::incorrect(
                self.last_line,
                format!("the answer ends before digit {place}"),
            );
        };
        let (wanted, shown) = (char::from(expected), found.escape_ascii());
        let reason = match (place, found) {
            _ if found == expected => format!("expected white space before '{shown}'"),
            (0, _) => format!("expected the letter '{wanted}', found '{shown}'"),
            (1, b'0') => "expected 1 as digit 1, found a leading zero".into(),
            _ => format!("expected {wanted} as digit {place}, found '{shown}'"),
        };
        WrongAnswer::incorrect(line, reason)
    }

    /// Passes the rest of a wrong answer to a case with this many digits.
    fn skip_wrong_answer(&mut self, attempt: &Attempt, digits: u64) -> Result<(), Error> {
        let Some((first_byte, first_line)) = attempt.first else { return Ok(()) };
        let full_len = digits + u64::from(!first_byte.is_ascii_digit());
        let mut len = attempt.right;
        while let Some((byte, line)) = self.answers.peek()? {
            let is_digit = matches!(byte, b'0' | b'1');
            let is_part = match (attempt.starts_line, line == self.last_line) {
                // It has this line to itself.
                (true, true) => true,
                // Another line of digits continues it, if it is short of some or already wrapped.
                (true, false) => is_digit && (len < full_len || self.last_line > first_line),
                // It shares its line with other answers, so the next letter ends it.
                (false, is_same_line) => is_digit || is_same_line && !is_letter(byte),
            };
            // Even an answer with no right symbol takes up some text.
            if !is_part && (len > 0 || line > first_line) {
                break;
            } else if attempt.starts_line {
                len += self.take_line()?.1;
            } else {
                self.pass_symbols(self.answers.rest().count_digits().max(1));
                len += 1;
            }
        }
        Ok(())
    }

    fn pass_symbols(&mut self, count: usize) {
        self.answers.index += count;
        self.last_line = self.answers.last_line();
    }

    fn take_line(&mut self) -> Result<(Quote, u64), Error> {
        self.last_line = self.answers.peek()?.map_or(self.last_line, |(_, line)| line);
        self.answers.take_line(self.score.keep_going)
    }
}

/// Adds the case that has just ended to `wrong`.
fn name_case(
    wrong: WrongAnswer,
    number: u64,
    is_valid: bool,
    cases: &mut Side<CaseReader>,
) -> WrongAnswer {
    let (line, text) = cases.describe();
    wrong.with_case(number, Some(line), is_valid.then_some(text))
}

fn is_letter(byte: u8) -> bool {
    matches!(byte, b'a' | b'b')
}
