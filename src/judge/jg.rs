//! A `jg` answer is one exact line. Only the white space around it is forgiven.
//!
//! A record stands for the text of a line. That of an instruction is its word.

use super::by_line::{Answer, LineJudge, NEVER_RIGHT, Replay};
use super::cache::Record;
use super::{WrongAnswer, parse_standard};
use crate::jg::{Case, Instruction, Parser, Word};

/// The record of a word's 16 digits is this plus the word.
const DIGITS: Record = 1 << u16::BITS;

/// The record of `Error!`.
const ERROR: Record = 2 << u16::BITS;

pub(super) struct JgJudge;

impl LineJudge for JgJudge {
    type Format = Parser;
    type Replay = ();

    fn case_record(&self, case: &Case) -> Record {
        match case {
            Case::Encode(instruction) => DIGITS + Record::from(instruction.encode().bits()),
            Case::Decode(word) => word.decode().map_or(ERROR, |_| word.bits().into()),
        }
    }

    fn answer_record(&self, answer: &Answer<()>) -> Record {
        let text = str::from_utf8(answer.excerpt.text()).unwrap_or_default();
        if text == "Error!" {
            ERROR
        } else if let Some(word) = parse_standard::<Word>(text) {
            DIGITS + Record::from(word.bits())
        } else if let Some(instruction) = parse_standard::<Instruction>(text) {
            instruction.encode().bits().into()
        } else {
            NEVER_RIGHT
        }
    }

    fn is_right(case: Record, answer: Record) -> bool {
        case == answer
    }

    fn explain(&self, case: &Case, line: u64, answer: &Answer<()>) -> WrongAnswer {
        let (expected, found) = (case.answer(), answer.excerpt.quote());
        WrongAnswer::incorrect(line, format!("expected '{expected}', found '{found}'"))
    }
}

/// A right answer is short, so its excerpt is all that is needed.
impl Replay for () {
    fn push(&mut self, _part: &[u8]) -> bool {
        false
    }
}
