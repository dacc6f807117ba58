//! An `ancient` answer is a letter and its digits, which may be spaced or wrapped in any way.

use std::io::BufRead;

use super::{AnswerReader, Flaw, Rejection, for_each_piece};
use crate::ancient::{Cause, Listener, Parser, System};
use crate::stream::Fault;

pub(crate) fn judge(input: &mut dyn BufRead, answers: impl BufRead) -> Result<u64, Rejection> {
    let answers = AnswerReader(answers);
    let mut judge =
        Judge { answers, cases: 0, digits: 0, flaw: None, has_ended: false, fault: None };
    let mut parser = Parser::default();
    for_each_piece(input, |line, piece| {
        piece.iter().for_each(|&byte| parser.push(byte, line, &mut judge));
        judge.verdict(line)
    })?;
    match parser.cut_off() {
        Some((line, cause)) => Err(Rejection::Malformed(Fault::new(line, cause))),
        None => judge.answers.expect_end(judge.cases),
    }
}

/// Holds the right answer, as the parser gives it, against the one to be judged.
struct Judge<R> {
    answers: AnswerReader<R>,
    cases: u64,
    /// How many digits of this case have been compared.
    digits: u64,
    /// It stands only once its case has ended, as the rest of the line may be malformed.
    flaw: Option<Flaw>,
    has_ended: bool,
    fault: Option<Fault>,
}

impl<R: BufRead> Judge<R> {
    fn verdict(&mut self, line: u64) -> Result<(), Rejection> {
        if let Some(fault) = self.fault.take() {
            return Err(Rejection::Malformed(fault));
        }
        self.flaw.take_if(|_| self.has_ended).map_or(Ok(()), |flaw| Err(flaw.at(self.cases, line)))
    }

    /// Lets `compare` look at the next byte of the answers that is not white space.
    #[inline]
    fn check(
        &mut self,
        compare: impl FnOnce(&mut AnswerReader<R>, Option<u8>) -> Result<(), Flaw>,
    ) {
        if self.flaw.is_none() {
            let found = self.answers.skip_space().map_err(Flaw::from);
            self.flaw = found.and_then(|found| compare(&mut self.answers, found)).err();
        }
    }
}

impl<R: BufRead> Listener for Judge<R> {
    fn start(&mut self, system: System) {
        (self.cases, self.digits, self.has_ended) = (self.cases + 1, 0, false);
        self.check(|answers, found| {
            let (found, expected) = (found.ok_or_else(Flaw::missing)?, system.letter());
            answers.0.consume(1);
            if found == expected {
                return Ok(());
            }
            let (expected, found) = (expected.escape_ascii(), found.escape_ascii());
            Err(Flaw::Wrong(format!("expected the letter '{expected}', found '{found}'")))
        });
    }

    fn digit(&mut self, digit: bool) {
        self.digits += 1;
        let (place, expected) = (self.digits, u8::from(digit));
        self.check(|answers, found| {
            Err(Flaw::Wrong(match found {
                Some(found) if found == b'0' + expected => {
                    answers.0.consume(1);
                    return Ok(());
                }
                Some(b'0') if place == 1 => "the answer has a leading zero".into(),
                None | Some(b'a' | b'b') => format!("the answer ends before digit {place}"),
                Some(found) => format!(
                    "expected {expected} as digit {place}, found '{}'",
                    found.escape_ascii()
                ),
            }))
        });
    }

    fn end(&mut self) {
        self.has_ended = true;
        let digits = self.digits;
        self.check(|_, found| match found {
            Some(b'0'..=b'9') => {
                Err(Flaw::Wrong(format!("the answer goes on after digit {digits}, its last")))
            }
            _ => Ok(()),
        });
    }

    fn reject(&mut self, line: u64, cause: Cause) {
        self.report(line, cause);
    }

    fn report(&mut self, line: u64, cause: Cause) {
        self.fault.get_or_insert_with(|| Fault::new(line, cause));
    }
}
