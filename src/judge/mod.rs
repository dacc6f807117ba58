//! Judges anybody's answers. It uses the plain parsers and models alone: no table, kernel or search.

mod ancient;
mod calc;
mod jg;
mod reach;
mod reader;

use std::io::{self, BufRead, Read};

pub(crate) use self::ancient::judge as ancient;
pub(crate) use self::calc::{Token, judge as calc, next_token};
pub(crate) use self::jg::judge as jg;
pub(crate) use self::reach::Reachable;
pub(crate) use self::reader::AnswerReader;
use crate::stream::Fault;
use crate::stream::text::{Grammar, LineReader};

/// Why the answers are not accepted.
#[derive(Debug)]
pub(crate) enum Rejection {
    /// The first wrong answer. Its case is counted from 1, and ends on `line` of the input.
    Wrong {
        case: u64,
        line: u64,
        reason: String,
    },
    /// Something follows the answers to this many cases.
    Extra {
        cases: u64,
    },
    Malformed(Fault),
    ReadInput(io::Error),
    ReadAnswers(io::Error),
}

/// Why one answer is not accepted.
enum Flaw {
    Wrong(String),
    Read(io::Error),
}

impl From<io::Error> for Flaw {
    fn from(error: io::Error) -> Self {
        Self::Read(error)
    }
}

impl Flaw {
    fn missing() -> Self {
        Self::Wrong("the answer is missing".into())
    }

    fn at(self, case: u64, line: u64) -> Rejection {
        match self {
            Self::Wrong(reason) => Rejection::Wrong { case, line, reason },
            Self::Read(error) => Rejection::ReadAnswers(error),
        }
    }
}

/// Judges each case of a job that has a [`Grammar`], and returns how many there were.
fn judge_cases<G: Grammar, R: BufRead>(
    input: &mut dyn BufRead,
    answers: &mut AnswerReader<R>,
    mut judge: impl FnMut(G::Case, &mut AnswerReader<R>) -> Result<(), Flaw>,
) -> Result<u64, Rejection> {
    let malformed = |(line, cause)| Rejection::Malformed(Fault::new(line, cause));
    let mut reader = LineReader::<G>::default();
    let mut cases = 0;
    for_each_piece(input, |line, piece| {
        let parsed = match piece.strip_suffix(b"\n") {
            Some(last_piece) => reader.read_line(line, last_piece),
            None => reader.read_piece(line, piece),
        };
        let Some(case) = parsed.transpose().map_err(malformed)? else { return Ok(()) };
        cases += 1;
        judge(case, answers).map_err(|flaw| flaw.at(cases, line))
    })?;
    reader.grammar.cut_off().map_or(Ok(()), |fault| Err(malformed(fault)))?;
    answers.expect_end(cases)
}

/// Passes on each line, in pieces of bounded length, with its number. Every line gets a line feed.
fn for_each_piece(
    input: &mut dyn BufRead,
    mut visit: impl FnMut(u64, &[u8]) -> Result<(), Rejection>,
) -> Result<(), Rejection> {
    let mut piece = Vec::new();
    let mut line = 1;
    loop {
        piece.clear();
        if input.take(8 << 10).read_until(b'\n', &mut piece).map_err(Rejection::ReadInput)? == 0 {
            return visit(line, b"\n");
        }
        visit(line, &piece)?;
        line += u64::from(piece.ends_with(b"\n"));
    }
}
