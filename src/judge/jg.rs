//! A `jg` answer is one exact line. Only the blanks around it are forgiven.

use std::fmt::Write;
use std::io::BufRead;

use super::reader::Head;
use super::{AnswerReader, Flaw, Rejection, judge_cases};
use crate::jg::{Case, Parser};
use crate::stream::text::Quote;

pub(crate) fn judge(input: &mut dyn BufRead, answers: impl BufRead) -> Result<u64, Rejection> {
    let mut expected = String::new();
    judge_cases::<Parser, _>(input, &mut AnswerReader(answers), |case, answers| {
        expected.clear();
        let written = match case {
            Case::Encode(instruction) => write!(expected, "{}", instruction.encode()),
            Case::Decode(word) => match word.decode() {
                Some(instruction) => write!(expected, "{instruction}"),
                None => write!(expected, "Error!"),
            },
        };
        written.expect("writing to a string cannot fail");

        answers.skip_space()?.ok_or_else(Flaw::missing)?;
        let mut found = Head::new();
        answers.read_while(&mut found, |byte| byte != b'\n')?;
        let is_whole = matches!(answers.skip_blanks()?, None | Some(b'\n'));
        let found = if is_whole { found.trim_ascii_end() } else { &found };
        if found == expected.as_bytes() {
            return Ok(());
        }
        Err(Flaw::Wrong(format!("expected '{expected}', found '{}'", Quote::new(found))))
    })
}
