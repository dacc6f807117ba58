//! Validates `ancient`: a count, and that many lines of a letter, a space and digits.
//!
//! After the count, each byte says all about which may come next. So a line of any length needs no
//! parser, only a test of each pair of neighbours, which the compiler does in vectors.

use memchr::memchr_iter;

use super::{
    BLANK_LINE, CARRIAGE_RETURN, check_last_byte, expected, extend, input_text, short_line,
};
use crate::judge::standard::parse_standard;
use crate::lines::Quote;
use crate::stream::{Chunk, Converter, Fault, Output, Position};

pub(super) struct NumberValidator;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct ValidatorState {
    first_line: Quote,
    last_byte: u8,
}

impl Converter for NumberValidator {
    type State = ValidatorState;
    type Survey = ();
    type Product = Output;

    fn start(&self) -> ValidatorState {
        ValidatorState { first_line: Quote::default(), last_byte: b'\n' }
    }

    fn survey(&self, _chunk: &Chunk) {}

    fn advance(&self, state: &mut ValidatorState, chunk: &Chunk, (): ()) {
        let text = input_text(chunk);
        if chunk.line_number(Position::default()) == 1 {
            extend(&mut state.first_line, text.split(|&byte| byte == b'\n').next().unwrap_or(text));
        }
        state.last_byte = *text.last().unwrap_or(&state.last_byte);
    }

    fn convert(&self, state: &mut ValidatorState, chunk: &Chunk, output: &mut Output) {
        let byte_before = state.last_byte;
        self.advance(state, chunk, ());
        let result = check_chunk(chunk, byte_before, state);
        let first = chunk.line_number(Position::default()).max(2);
        let end = result.as_ref().map_or_else(|fault| fault.line, |()| next_line(chunk));
        output.cases = end.saturating_sub(first);
        if let Err(fault) = result {
            output.report(fault.line, fault.cause);
        }
    }
}

/// The number of the line that the byte after the chunk is on.
fn next_line(chunk: &Chunk) -> u64 {
    chunk.tail().0 - u64::from(chunk.is_last())
}

/// `after` is the state at the end of the chunk.
fn check_chunk(chunk: &Chunk, byte_before: u8, after: &ValidatorState) -> Result<(), Fault> {
    let is_at_line_start = after.last_byte == b'\n';
    let (text, first) = (input_text(chunk), chunk.line_number(Position::default()));
    if next_line(chunk) == 1 && !after.first_line.is_cut() {
        if !chunk.is_last() {
            return Ok(());
        }
        check_last_byte(chunk, 1, is_at_line_start)?;
        return Err(Fault::new(1, "expected the number of cases, found an empty input"));
    }
    let count = count(&after.first_line).map_err(|cause| Fault::new(1, cause))?;

    let misfit = match memchr::memchr(b'\n', text).filter(|_| first == 1) {
        Some(end) => first_misfit(b'\n', &text[end + 1..]).map(|at| end + 1 + at),
        None => first_misfit(byte_before, text),
    };
    let last_line = match misfit {
        Some(at) => first + memchr_iter(b'\n', &text[..at]).count() as u64,
        None => next_line(chunk) - u64::from(is_at_line_start),
    };
    let cases = last_line - 1;
    if cases > count {
        return Err(Fault::new(count + 2, format!("the count is {count}, but the input goes on")));
    }
    if let Some(at) = misfit {
        let before = at.checked_sub(1).map_or(byte_before, |at| text[at]);
        return Err(Fault::new(last_line, explain(before, text[at])));
    }
    if chunk.is_last() {
        check_last_byte(chunk, next_line(chunk), is_at_line_start)?;
        if cases < count {
            return Err(Fault::new(1, format!("the count is {count}, but the input has {cases}")));
        }
    }
    Ok(())
}

fn count(line: &Quote) -> Result<u64, String> {
    let line = short_line(line.bytes())?;
    parse_standard(line)
        .map_err(|_| expected("the number of cases, with no leading zero or blank", line))
}

/// Where the first byte is that may not follow the one before it.
fn first_misfit(byte_before: u8, text: &[u8]) -> Option<usize> {
    /// This many are tested with no early way out.
    const GROUP: usize = 256;

    let (&first, rest) = text.split_first()?;
    if !may_follow(byte_before, first) {
        return Some(0);
    }
    let groups = text.as_chunks::<GROUP>().0.iter().zip(rest.as_chunks::<GROUP>().0);
    let good_groups = groups.take_while(|(befores, bytes)| {
        befores
            .iter()
            .zip(*bytes)
            .fold(true, |all, (&before, &byte)| all & may_follow(before, byte))
    });
    (GROUP * good_groups.count() + 1..text.len()).find(|&at| !may_follow(text[at - 1], text[at]))
}

#[inline(always)]
fn may_follow(before: u8, byte: u8) -> bool {
    let is_letter = |byte| (byte == b'a') | (byte == b'b');
    let is_digit = |byte| byte | 1 == b'1';
    (before == b'\n') & is_letter(byte)
        | is_letter(before) & (byte == b' ')
        | (before == b' ') & is_digit(byte)
        | is_digit(before) & (is_digit(byte) | (byte == b'\n'))
}

fn explain(before: u8, byte: u8) -> String {
    match (before, byte) {
        (_, b'\r') => CARRIAGE_RETURN.into(),
        (b'\n', b'\n') => BLANK_LINE.into(),
        (b'\n', _) => expected("a letter, a or b", [byte]),
        (b'a' | b'b', _) => expected("a space after the letter", [byte]),
        _ => expected("a binary digit, 0 or 1", [byte]),
    }
}
