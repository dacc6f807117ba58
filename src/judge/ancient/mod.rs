//! Judges `ancient`, where an answer is a letter and its digits, spaced or wrapped in any way.
//!
//! Both sides are reduced to their symbols, the bytes that are not white space. `symbols.rs` passes
//! over long runs of right answers at once. This file judges the cases that it leaves, one by one:
//! those at a wrong answer, and those at the end of a chunk.
//!
//! Lines do not matter to a right answer. They only decide which answer some wrong text is part of, so
//! that a check that keeps going counts one bad line as one wrong answer. In these examples the right
//! answers are `a 1 1` and `a 1 0`, and `/` stands for a line end:
//!
//! | answers | wrong | rule | decided in |
//! |---|---|---|---|
//! | `a 1 / 1 a 1 0` | none | Symbols that are right may be on any lines. | `attempt` |
//! | `a 1 / a 1 0` | first | A letter starts the next answer, so this one is too short. | `skip_wrong_answer` |
//! | `a 0 / 1 / a 1 0` | first | A line of digits continues a wrong answer that is short of some. | `skip_wrong_answer` |
//! | `a 0 1 / 1 0` | first, second | But it starts the next answer if the wrong one has all its digits. | `skip_wrong_answer` |
//! | `a 0 1 a 1 0` | first, second | A wrong answer that starts a line takes all of it, so the second is missing. | `skip_wrong_answer` |
//! | `a 1 1 a 0 0 a` | first, second | In mid-line, an answer starts only with the right letter and first digit. Other text spoils the suspect, and the second answer is then missing. | `is_stray_text` |
//! | `a 1 1 a 1 1 a` | second, extra text | A wrong answer that starts in mid-line ends at the next letter. | `skip_wrong_answer` |
//! | `a 1 1 x / a 1 0` | first | Other text on the line of a right answer spoils it. | `find_flaw` |
//! | `a 1 / 1 / 1 / a 1 0` | first | So does another line of digits, if the answer is already wrapped. | `find_flaw` |
//! | `a 1 1 / 1 0` | second | If it is not wrapped, the suspect is cleared: that line is the next answer, which lacks its letter. | `is_stray_text` |
//! | `a 1 1 / a 1 0 / 1` | second | But after the last case, that line can only spoil the suspect. | `judge_all` |
//!
//! A *suspect* is a right answer that is followed by a letter on its line, or by a line of digits. Only the
//! next case shows whether that text spoils it. To *pass* symbols is to move past them, right or wrong.
//!
//! `judge_case` takes each case through these steps:
//!
//! 1. `attempt` passes the symbols of both sides for as long as they agree.
//! 2. The suspect, if any, is cleared. Or it is counted as wrong, and the attempt is made again on the next line.
//! 3. The rest of the case is passed, to learn whether it is valid and how many digits it has.
//! 4. `find_flaw` says what is wrong with the answer, or makes it the new suspect.
//! 5. `skip_wrong_answer` moves the answers to the start of the next one.

mod readers;
mod symbols;

use self::readers::{AnswerReader, CaseReader, Symbol};
use self::symbols::{Start, compare, count_digits, is_digit, is_letter};
use super::sides::{Check, Side};
use super::{Score, Verdict, WrongAnswer};
use crate::ancient::System;
use crate::lines::Quote;
use crate::stream::Error;

/// The symbols of the shortest answer: a letter and one digit.
const SHORTEST_ANSWER: u64 = 2;

pub(super) fn check(check: Check) -> Result<Verdict, Error> {
    let (options, is_strict) = (check.options, check.demands.is_strict);
    let (case_reader, answer_reader) = (CaseReader { options }, AnswerReader { is_strict });
    check.run(&case_reader, &answer_reader, |cases, answers, score| {
        Judge { cases, answers, score, last_line: 0, suspect: None }.judge_all()
    })
}

struct Judge<'c, 'a, 's> {
    cases: Side<'c, CaseReader>,
    answers: Side<'a, AnswerReader>,
    score: &'s mut Score,
    /// The line of the last symbol of the answers that has been passed.
    last_line: u64,
    /// The last answer, if it has the right symbols but is followed by text that may spoil it.
    ///
    /// In `a 1 b`, the `b` either starts the next answer or is one symbol too many. Only the next case
    /// shows which. A digit on a later line spoils the answer only if no case is left. By then the
    /// chunk of its own case may be gone, so it is described in advance, and later counted or dropped.
    suspect: Option<WrongAnswer>,
}

/// An answer, up to its end or to where it first goes wrong.
struct Attempt {
    /// The first symbol of the answer, or `None` if the answers have ended.
    first: Option<Symbol>,
    /// Whether the answer starts with the first symbol of a line.
    starts_line: bool,
    /// How many symbols are right, the letter included.
    right: u64,
    /// The symbol that was expected at the first mismatch, if there is one.
    expected: Option<u8>,
}

impl Judge<'_, '_, '_> {
    fn judge_all(mut self) -> Result<(), Error> {
        while !self.score.is_final() && self.cases.has_more()? {
            self.skip_right_cases()?;
            self.judge_case()?;
        }
        if !self.score.is_final()
            && let Some(next) = self.answers.peek()?
        {
            match self.suspect {
                // A letter is taken for the start of one answer too many, and a digit is not.
                Some(suspect) if !is_letter(next.byte) => self.score.add_wrong(|| suspect),
                _ => self.score.add_extra(next.line, self.answers.take_line(false)?.0),
            }
        }
        Ok(())
    }

    /// Passes whole cases for as long as their answers are right, within the current chunks.
    fn skip_right_cases(&mut self) -> Result<(), Error> {
        if !self.answers.has_more()? {
            return Ok(());
        }
        let run = compare(&self.cases, &self.answers, Start::Letter);
        let right = &self.cases.rest()[..run.len];
        // An answer is only known to have ended well if the next letter and digit are right too. So
        // this stops at the last letter that has a digit after it.
        let Some((&last, others)) = right.split_last() else { return Ok(()) };
        if let Some(len @ 1..) = memchr::memrchr2(b'a', b'b', others) {
            let letters_left = 1 + usize::from(is_letter(last));
            self.score.verdict.cases += (run.letters - letters_left) as u64;
            self.cases.index += len;
            self.pass_symbols(len);
            self.suspect = None;
        }
        Ok(())
    }

    /// Scores the next case, and leaves the answers at the start of the one after.
    fn judge_case(&mut self) -> Result<(), Error> {
        let system = self.cases.take_letter();
        let mut attempt = self.attempt(system)?;

        // The suspect is wrong if this attempt met only stray text. Otherwise it was right.
        let suspect = self.suspect.take();
        if let Some(suspect) = suspect
            && self.is_stray_text(&attempt)
        {
            self.score.add_wrong(|| suspect);
            if self.score.is_final() {
                return Ok(());
            }
            // The stray text takes the rest of its line, and this case gets another try on the next.
            if self.answers.peek()?.is_some_and(|next| next.line == self.last_line) {
                self.take_line()?;
            }
            attempt = self.attempt(system)?;
        }

        // The answer only counts as wrong once the rest of the case has turned out to be valid.
        let mut digits = attempt.right.saturating_sub(1);
        while system.is_some() && self.cases.has_digit()? {
            let count = count_digits(self.cases.rest());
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
        self.score.add_wrong(|| self.cases.name_case(number, wrong));
        if self.score.is_final() { Ok(()) } else { self.skip_wrong_answer(&attempt, digits) }
    }

    /// Whether an attempt only met text that trails the answer before it: the text is on that
    /// answer's line, and does not start with the right letter and digit.
    fn is_stray_text(&self, attempt: &Attempt) -> bool {
        // A malformed case expects nothing, and only a check that goes past it has to decide.
        let is_decided = attempt.expected.is_some() || self.score.keep_going;
        is_decided && !attempt.starts_line && attempt.right < SHORTEST_ANSWER
    }

    /// Passes the letter and the digits of a case in `system` for as long as its answer is right.
    fn attempt(&mut self, system: Option<System>) -> Result<Attempt, Error> {
        let first = self.answers.peek()?;
        let starts_line = first.is_some_and(|first| first.line > self.last_line);
        let mut attempt = Attempt { first, starts_line, right: 0, expected: None };
        let Some(system) = system else { return Ok(attempt) };

        let letter = system.other().letter();
        if first.is_none() || self.answers.rest()[0] != letter {
            return Ok(Attempt { expected: Some(letter), ..attempt });
        }
        self.pass_symbols(1);
        attempt.right = 1;

        // Each round goes to the end of the case or of a chunk, or up to a wrong digit.
        let mut last_binary = false;
        while self.cases.has_digit()? {
            let expected = self.cases.rest()[0] ^ u8::from(last_binary);
            if !self.answers.has_more()? || self.answers.rest()[0] != expected {
                return Ok(Attempt { expected: Some(expected), ..attempt });
            }
            let len = compare(&self.cases, &self.answers, Start::Digit { system, last_binary }).len;
            let binary =
                if system == System::Binary { self.cases.rest() } else { self.answers.rest() };
            last_binary = binary[len - 1] == b'1';
            self.cases.index += len;
            self.pass_symbols(len);
            attempt.right += len as u64;
        }
        Ok(attempt)
    }

    /// What is wrong with the answer to the case that has just ended, if anything. If that cannot be
    /// told yet, the answer becomes the suspect.
    fn find_flaw(
        &mut self,
        attempt: &Attempt,
        is_valid: bool,
    ) -> Result<Option<WrongAnswer>, Error> {
        let Some(first) = attempt.first else { return Ok(Some(WrongAnswer::missing())) };
        let next = self.answers.peek()?;
        if !is_valid {
            // A job cannot take back the start of a giant answer, so that may come before `invalid`.
            let could_be_right = next.is_some_and(|it| it.byte == b'i' && it.line == first.line);
            let is_right = could_be_right && self.take_line()?.0.bytes() == b"invalid";
            return Ok((!is_right).then(|| WrongAnswer::not_invalid(first.line)));
        }
        if let Some(expected) = attempt.expected {
            return Ok(Some(self.explain_mismatch(attempt.right, expected, next)));
        }

        // All is right so far, but what follows may be part of the answer too.
        let Some(Symbol { byte, line, .. }) = next else { return Ok(None) };
        let (is_same_line, is_wrapped) = (line == self.last_line, self.last_line > first.line);
        let (last_place, shown) = (attempt.right - 1, char::from(byte));
        let reason = match byte {
            b'0'..=b'9' => format!("the answer goes on after digit {last_place}, its last"),
            b'a' | b'b' if is_same_line && attempt.starts_line => {
                format!("the '{shown}' after the answer does not start the next answer")
            }
            b'a' | b'b' => return Ok(None),
            _ if is_same_line => format!("text after the answer: '{}'", self.take_line()?.0),
            _ => return Ok(None),
        };
        let wrong = WrongAnswer::incorrect(line, reason);
        let could_be_next_answer = is_letter(byte) || !is_same_line && !is_wrapped;
        if could_be_next_answer {
            self.suspect = Some(self.cases.name_case(self.score.verdict.cases, wrong));
            return Ok(None);
        }
        Ok(Some(wrong))
    }

    /// Why `next` is not the digit in this place, or the letter if the place is 0.
    fn explain_mismatch(&self, place: u64, expected: u8, next: Option<Symbol>) -> WrongAnswer {
        let starts_next_answer = |Symbol { byte, line, .. }| {
            is_letter(byte) || line > self.last_line && !byte.is_ascii_digit()
        };
        let Some(found) = next.filter(|&next| place == 0 || !starts_next_answer(next)) else {
            let reason = format!("the answer ends before digit {place}");
            return WrongAnswer::incorrect(self.last_line, reason);
        };
        let (wanted, shown) = (char::from(expected), found.byte.escape_ascii());
        let reason = match (place, found.byte) {
            // Only a strict check refuses the right byte.
            _ if found.byte == expected => format!("expected white space before '{shown}'"),
            (0, _) => format!("expected the letter '{wanted}', found '{shown}'"),
            (1, b'0') => "expected 1 as digit 1, found a leading zero".into(),
            _ => format!("expected {wanted} as digit {place}, found '{shown}'"),
        };
        WrongAnswer::incorrect(found.line, reason)
    }

    /// Passes the rest of a wrong answer to a case with this many digits.
    fn skip_wrong_answer(&mut self, attempt: &Attempt, digits: u64) -> Result<(), Error> {
        let Some(first) = attempt.first else { return Ok(()) };
        let full_len = digits + u64::from(!first.byte.is_ascii_digit());
        let mut len = attempt.right;
        while let Some(Symbol { byte, line, .. }) = self.answers.peek()? {
            let is_wrapped = self.last_line > first.line;
            let is_part = match (attempt.starts_line, line == self.last_line) {
                // It has this line to itself.
                (true, true) => true,
                // Another line of digits continues it, if it is short of some or already wrapped.
                (true, false) => is_digit(byte) && (len < full_len || is_wrapped),
                // It shares its line with other answers, so the next letter ends it.
                (false, is_same_line) => is_digit(byte) || is_same_line && !is_letter(byte),
            };
            // Even an answer with no right symbol takes up some text.
            let has_no_text_yet = len == 0 && line <= first.line;
            if !is_part && !has_no_text_yet {
                break;
            } else if attempt.starts_line {
                len += self.take_line()?.1;
            } else {
                self.pass_symbols(count_digits(self.answers.rest()).max(1));
                len += 1;
            }
        }
        Ok(())
    }

    /// Passes some symbols of the answers, all in the current chunk.
    fn pass_symbols(&mut self, count: usize) {
        self.answers.index += count;
        self.last_line = self.answers.symbol(self.answers.index - 1).line;
    }

    /// Passes the rest of the next symbol's line, and returns a quote of it and its symbols' count.
    fn take_line(&mut self) -> Result<(Quote, u64), Error> {
        self.last_line = self.answers.peek()?.map_or(self.last_line, |next| next.line);
        self.answers.take_line(self.score.keep_going)
    }
}
