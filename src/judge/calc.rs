//! A `calc` answer is any line of keys that shows the target, or a true `impossible`.

use std::io::{self, BufRead};

use super::reader::Head;
use super::{AnswerReader, Flaw, Reachable, Rejection, judge_cases};
use crate::calc::parse::{self, Cause};
use crate::calc::{Case, Key, Machine, Parser};

pub(crate) fn judge(input: &mut dyn BufRead, answers: impl BufRead) -> Result<u64, Rejection> {
    let mut reachable = Reachable::default();
    judge_cases::<Parser, _>(input, &mut AnswerReader(answers), |case, answers| {
        let Case { buttons, target } = case;
        let wrong = |reason| Err(Flaw::Wrong(format!("{target} with {buttons}: {reason}")));
        answers.skip_space()?.ok_or_else(Flaw::missing)?;
        let mut machine = Machine::new(buttons);
        let mut pressed = 0_u64;
        while let Some(token) = next_token(answers)? {
            pressed += 1;
            match token {
                Token::Key(key) => {
                    if let Err(error) = machine.press(key) {
                        return wrong(format!("at key {pressed}, {error}"));
                    }
                }
                Token::Unknown(cause) => return wrong(cause.to_string()),
                Token::Impossible if pressed > 1 || next_token(answers)?.is_some() => {
                    return wrong("'impossible' must be alone on its line".into());
                }
                Token::Impossible if reachable.contains(buttons, target) => {
                    return wrong(
                        "the answer is 'impossible', but the target can be reached".into(),
                    );
                }
                Token::Impossible => return Ok(()),
            }
        }
        let screen = machine.screen();
        if screen.shows(target) { Ok(()) } else { wrong(format!("the screen shows {screen}")) }
    })
}

pub(crate) enum Token {
    Key(Key),
    Impossible,
    Unknown(Cause),
}

/// The next token of a line of keys, which need no blanks between them. `None` at the line's end.
pub(crate) fn next_token(answers: &mut AnswerReader<impl BufRead>) -> io::Result<Option<Token>> {
    answers.skip_blanks()?;
    let Some(first) = answers.next_if(|byte| byte != b'\n')? else { return Ok(None) };
    let mut name = Head::from_iter([first]);
    if matches!(first.to_ascii_lowercase(), b'm' | b'a') {
        name.extend(answers.next_if(|byte| byte.is_ascii_alphabetic())?);
    }
    if let Some(key) = Key::named(&name) {
        return Ok(Some(Token::Key(key)));
    }
    answers.read_while(&mut name, |byte| !byte.is_ascii_whitespace())?;
    if name.eq_ignore_ascii_case(b"impossible") {
        return Ok(Some(Token::Impossible));
    }
    Ok(Some(parse::key(&name).map_or_else(Token::Unknown, Token::Key)))
}
