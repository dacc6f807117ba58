//! What each job should give: its plain parser and model over the whole input, and nothing else.

use std::io::Read;

use super::comparison::Variant;
use crate::ancient::{self, Listener, System};
use crate::calc::{self, Solver};
use crate::stream::text::{Grammar, LineReader};
use crate::{Fault, jg, stream};

/// All that a user can see of a run.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Outcome {
    pub output: String,
    pub faults: Vec<Fault>,
    pub fault_count: u64,
}

pub(super) fn outcome(job: Variant, input: &[u8], keep_going: bool) -> Outcome {
    // Not `read_to_end`, whose last read can be too short for the decoder's last character.
    let text: Vec<_> = stream::decode(input).bytes().map(Result::unwrap).collect();
    let lines = (1..).zip(text.split(|&byte| byte == b'\n'));
    let mut log = Log { keep_going, is_compact: job == Variant::AncientCompact, ..Log::default() };
    match job {
        Variant::Jg => log.answer_cases::<jg::Parser>(lines, |case| match case {
            jg::Case::Encode(instruction) => instruction.encode().to_string(),
            jg::Case::Decode(word) => word.decode().map_or("Error!".into(), |it| it.to_string()),
        }),
        Variant::Calc => log.answer_cases::<calc::Parser>(lines, |case| {
            let Some(keys) = Solver::new(case.buttons).solve(case.target) else {
                return "impossible".into();
            };
            keys.iter().map(|key| key.name()).collect::<Vec<_>>().join(" ")
        }),
        Variant::CalcShortest(budget) => log.answer_cases::<calc::Parser>(lines, |case| {
            let Some(best) = calc::Prover::new(case.buttons, budget).solve(case.target) else {
                return "impossible".into();
            };
            best.keys.iter().map(|key| key.name()).collect::<Vec<_>>().join(" ")
        }),
        Variant::Ancient | Variant::AncientCompact => {
            let mut parser = ancient::Parser::default();
            for (number, line) in lines {
                line.iter().chain(b"\n").for_each(|&byte| parser.push(byte, number, &mut log));
            }
            if let Some((line, cause)) = parser.cut_off() {
                log.fault(line, cause);
            }
        }
    }
    log.outcome
}

#[derive(Default)]
struct Log {
    outcome: Outcome,
    keep_going: bool,
    is_compact: bool,
    answer: String,
}

impl Log {
    fn answer_cases<'a, G: Grammar>(
        &mut self,
        lines: impl Iterator<Item = (u64, &'a [u8])>,
        answer: impl Fn(G::Case) -> String,
    ) {
        let mut reader = LineReader::<G>::default();
        let mut parsed: Vec<_> =
            lines.filter_map(|(number, line)| reader.read_line(number, line)).collect();
        parsed.extend(reader.grammar.cut_off().map(Err));
        for case in parsed {
            match case {
                Ok(case) => self.line(&answer(case)),
                Err((line, cause)) => {
                    self.fault(line, cause);
                    self.line("invalid");
                }
            }
        }
    }

    fn has_stopped(&self) -> bool {
        !self.keep_going && self.outcome.fault_count > 0
    }

    fn line(&mut self, line: &str) {
        if !self.has_stopped() {
            self.outcome.output.extend([line, "\n"]);
        }
    }

    fn fault(&mut self, line: u64, cause: impl ToString) {
        if !self.has_stopped() {
            self.outcome.fault_count += 1;
            self.outcome.faults.push(Fault::new(line, cause));
            self.outcome.faults.truncate(20);
        }
    }
}

impl Listener for Log {
    fn start(&mut self, system: System) {
        self.answer = char::from(system.letter()).into();
    }

    fn digit(&mut self, digit: bool) {
        if !self.is_compact || self.answer.len() == 1 {
            self.answer.push(' ');
        }
        self.answer.push(if digit { '1' } else { '0' });
    }

    fn end(&mut self) {
        let answer = std::mem::take(&mut self.answer);
        self.line(&answer);
    }

    fn reject(&mut self, line: u64, cause: ancient::Cause) {
        self.fault(line, cause);
        self.line("invalid");
    }

    fn report(&mut self, line: u64, cause: ancient::Cause) {
        self.fault(line, cause);
    }
}
