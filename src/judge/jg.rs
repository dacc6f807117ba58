//! A `jg` answer is one exact line. Only the white space around it is forgiven.
//!
//! A record names a line: an instruction by its word, and other lines by the constants below.

use std::fmt::Write;

use arrayvec::ArrayString;

use super::answer_lines::Line;
use super::by_line::{JUNK, Rules};
use super::lexicon::Record;
use super::verdict::Finding;
use crate::jg::{Case, Cause, Instruction, Jg, Parser, Word};
use crate::lines::{Layout, LineJob, Quote, Spelling};

/// Added to a word.
const DIGITS: Record = 1 << 16;
const ERROR: Record = 2 << 16;

pub(super) struct JgRules;

impl Rules for JgRules {
    type Case = Case;
    type Error = Cause;
    type TwoLines = Parser;
    type Reading = ();

    fn parse(line: &[u8]) -> Result<Case, Cause> {
        Case::parse(line)
    }

    fn spelling(layout: Layout) -> Spelling {
        Jg.spelling(layout)
    }

    fn case_record(&self, case: Case) -> Option<Record> {
        Some(match case {
            Case::Encode(instruction) => DIGITS + Record::from(instruction.encode().bits()),
            Case::Decode(word) => word.decode().map_or(ERROR, |_| word.bits().into()),
        })
    }

    fn answer_record(answer: &Line<()>) -> Record {
        let is_standard = |instruction: &Instruction| {
            let mut standard = ArrayString::<16>::new();
            write!(standard, "{instruction}").is_ok() && standard.as_bytes() == answer.text()
        };
        match str::from_utf8(answer.text()).unwrap_or_default() {
            "Error!" => ERROR,
            text if let (16, Ok(word)) = (text.len(), text.parse::<Word>()) => {
                DIGITS + Record::from(word.bits())
            }
            text => {
                text.parse().ok().filter(is_standard).map_or(JUNK, |it| it.encode().bits().into())
            }
        }
    }

    fn agree(case: Record, answer: Record) -> bool {
        case == answer
    }

    fn explain(&self, case: Case, line: u64, answer: &Line<()>) -> Finding {
        let (expected, found) = (case.answer(), Quote::new(answer.text()));
        Finding::incorrect(line, format!("expected '{expected}', found '{found}'"))
    }
}
