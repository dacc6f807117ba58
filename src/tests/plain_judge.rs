//! What a check should find: one case after another, a byte at a time, up to the first wrong answer.

use super::comparison::Variant;
use super::plain::{self, Case, Event};
use crate::ancient::System;
use crate::calc::{self, Key, Machine, Solver};
use crate::{Fault, Flaw};

#[derive(Debug, PartialEq)]
pub(super) enum Ruling {
    Right { cases: u64 },
    Wrong { flaw: Flaw, case: u64, line: Option<u64> },
    Malformed(Fault),
}

/// `None` where text follows an answer on its line and the next case is malformed. Either may then
/// be blamed.
pub(super) fn judge(
    variant: Variant,
    is_strict: bool,
    input: &[u8],
    answers: &[u8],
) -> Option<Ruling> {
    let (answers, events) = (plain::decode(answers), plain::events(variant, input));
    let mut answers = Answers { rest: answers.trim_ascii_start(), gap: b"\n", is_strict };
    let mut cases = 0;
    for (index, event) in events.iter().enumerate() {
        let (line, case) = match event {
            Event::Case(line, case) => (Some(*line), case),
            Event::Malformed(_) | Event::Stray(_) if !answers.starts_line() => return None,
            Event::Malformed(fault) | Event::Stray(fault) => {
                return Some(Ruling::Malformed(fault.clone()));
            }
        };
        cases += 1;
        let flaw = match case {
            _ if answers.rest.is_empty() => Some(Flaw::Missing),
            Case::Jg(case) => (answers.take_line() != case.answer().to_string().as_bytes())
                .then_some(Flaw::Incorrect),
            Case::Calc(case) => {
                judge_keys(*case, answers.take_line(), variant.shortest.is_some(), is_strict)
            }
            Case::Ancient(system, digits) => {
                let is_right =
                    answers.take_number(&symbols(*system, digits), events.get(index + 1));
                (!is_right).then_some(Flaw::Incorrect)
            }
        };
        if let Some(flaw) = flaw {
            return Some(Ruling::Wrong { flaw, case: cases, line });
        }
    }
    Some(if answers.rest.is_empty() {
        Ruling::Right { cases }
    } else {
        Ruling::Wrong { flaw: Flaw::Extra, case: cases + 1, line: None }
    })
}

#[derive(Clone, Copy)]
struct Answers<'a> {
    rest: &'a [u8],
    /// The white space before that.
    gap: &'a [u8],
    is_strict: bool,
}

impl<'a> Answers<'a> {
    fn starts_line(&self) -> bool {
        self.gap.contains(&b'\n') || self.rest.is_empty()
    }

    fn take(&mut self, len: usize) -> &'a [u8] {
        let (taken, after) = self.rest.split_at(len);
        (self.gap, self.rest) = after.split_at(after.len() - after.trim_ascii_start().len());
        taken
    }

    fn take_line(&mut self) -> &'a [u8] {
        let len = self.rest.iter().position(|&byte| byte == b'\n').unwrap_or(self.rest.len());
        self.take(len).trim_ascii_end()
    }

    fn take_symbol(&mut self, expected: u8) -> bool {
        let is_glued = self.is_strict && self.gap.is_empty();
        !is_glued && !self.rest.is_empty() && self.take(1) == [expected]
    }

    /// Whether these symbols come next, and what follows them is no part of their answer.
    fn take_number(&mut self, symbols: &[u8], next_event: Option<&Event>) -> bool {
        let (started_line, mut is_wrapped) = (self.starts_line(), false);
        for (index, &symbol) in symbols.iter().enumerate() {
            is_wrapped |= index > 0 && self.starts_line();
            if !self.take_symbol(symbol) {
                return false;
            }
        }
        match (self.rest.first(), next_event) {
            (Some(b'0'..=b'9'), _) => self.starts_line() && !is_wrapped && next_event.is_some(),
            _ if self.starts_line() => true,
            (Some(b'a' | b'b'), Some(Event::Case(_, Case::Ancient(system, digits))))
                if started_line =>
            {
                let mut ahead = *self;
                self::symbols(*system, digits)[..2].iter().all(|&symbol| ahead.take_symbol(symbol))
            }
            (next, _) => matches!(next, Some(b'a' | b'b')),
        }
    }
}

/// The letter and the digits of the right answer.
fn symbols(system: System, digits: &[bool]) -> Vec<u8> {
    let digits = plain::convert(system, digits).into_iter().map(|digit| b'0' + u8::from(digit));
    [system.other().letter()].into_iter().chain(digits).collect()
}

fn judge_keys(case: calc::Case, line: &[u8], is_shortest: bool, is_strict: bool) -> Option<Flaw> {
    let line = if is_strict { line.to_vec() } else { line.to_ascii_lowercase() };
    let best = || Solver::shortest(case.buttons).solve(case.target);
    if line == b"impossible" {
        return best().map(|_| Flaw::Incorrect);
    }
    let (mut machine, mut rest, mut pressed) = (Machine::new(case.buttons), &line[..], 0);
    while !rest.is_empty() {
        match Key::ALL.into_iter().find(|key| rest.starts_with(key.name().as_bytes())) {
            Some(key) if machine.press(key).is_ok() => rest = &rest[key.name().len()..],
            _ => return Some(Flaw::Incorrect),
        }
        if is_strict && rest.first().is_some_and(|byte| !byte.is_ascii_whitespace()) {
            return Some(Flaw::Incorrect);
        }
        rest = rest.trim_ascii_start();
        pressed += 1;
    }
    if !machine.screen().shows(case.target) {
        return Some(Flaw::Incorrect);
    }
    (is_shortest && pressed > best().unwrap().len()).then_some(Flaw::NotShortest)
}
