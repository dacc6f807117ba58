//! The plain parser. It defines what is accepted, and explains each fault.

use std::fmt;
use std::str::FromStr;

use bstr::ByteSlice;

use super::model::MNEMONICS;
use super::{Instruction, Register, Word};
use crate::lines::{
    BadLine, Gaps, Layout, LetterCase, LineFormat, Quote, Spelling, TRY_LINES, decimal, trim,
    with_ascii_blanks,
};

/// Why some text is not an instruction, a register or a word.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(transparent)]
pub struct ParseError(#[from] Cause);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Cause {
    #[error(transparent)]
    Line(#[from] BadLine),
    #[error("expected a type, 0 or 1, found '{0}'")]
    Type(Quote),
    #[error("expected a type, 0 or 1, found '{0}'; {TRY_LINES}")]
    NoType(Quote),
    #[error("expected a word of 16 binary digits, found '{0}'")]
    Word(Quote),
    #[error("no operation '{0}' (operations are ADD, SUB, DIV, MUL, MOVE and SET)")]
    Operation(Quote),
    #[error("expected a register, R1 to R31, found '{0}'")]
    NotRegister(Quote),
    #[error("no register {0} (registers are R1 to R31)")]
    Register(Quote),
    #[error("expected one register, as in 'SET R1', found '{0}'")]
    OneRegister(Quote),
    #[error("expected two registers, as in '{0} R1,R2', found '{1}'")]
    TwoRegisters(&'static str, Quote),
    #[error("expected an instruction, found the type line of another case")]
    NoInstruction,
    #[error(
        "expected a word of 16 binary digits, found '{0}': the word may be cut off, or missing"
    )]
    NoWord(Quote),
    #[error("expected {0} after this type line, found the end of the input")]
    CutOff(&'static str),
}

impl FromStr for Instruction {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        Ok(with_ascii_blanks(text.as_bytes(), instruction)?)
    }
}

impl FromStr for Register {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        Ok(with_ascii_blanks(text.as_bytes(), register)?)
    }
}

impl FromStr for Word {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        Ok(with_ascii_blanks(text.as_bytes(), word)?)
    }
}

fn instruction(text: &[u8]) -> Result<Instruction, Cause> {
    let (mnemonic, registers) = text.split_at(text.find_byteset(b" \t").unwrap_or(text.len()));
    let index = MNEMONICS
        .iter()
        .position(|known| known.as_bytes().eq_ignore_ascii_case(mnemonic))
        .ok_or_else(|| Cause::Operation(Quote::new(mnemonic)))?;
    let miscounted = || match MNEMONICS[index] {
        "SET" => Cause::OneRegister(Quote::new(text)),
        mnemonic => Cause::TwoRegisters(mnemonic, Quote::new(text)),
    };
    let mut registers = registers.split_str(",").map(trim);
    let (Some(destination @ [_, ..]), source, None) =
        (registers.next(), registers.next(), registers.next())
    else {
        return Err(miscounted());
    };
    if source.is_none() && MNEMONICS[index] != "SET" {
        return Err(miscounted());
    }
    Instruction::from_parts(index + 1, register(destination)?, source.map(register).transpose()?)
        .ok_or_else(miscounted)
}

fn register(text: &[u8]) -> Result<Register, Cause> {
    let number = match text {
        [b'R' | b'r', digits @ ..] => decimal(digits),
        _ => None,
    };
    let number = number.ok_or_else(|| Cause::NotRegister(Quote::new(text)))?;
    let register = u8::try_from(number).ok().and_then(Register::new);
    register.ok_or_else(|| Cause::Register(Quote::new(text)))
}

fn word(text: &[u8]) -> Result<Word, Cause> {
    if text.len() != 16 || text.iter().any(|byte| !matches!(byte, b'0' | b'1')) {
        return Err(Cause::Word(Quote::new(text)));
    }
    Ok(Word::new(text.iter().fold(0, |bits, digit| bits << 1 | u16::from(digit - b'0'))))
}

/// What the first line of a case announces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    Word,
    Instruction,
}

impl Type {
    /// A line that is a lone `0` or `1`. It can be nothing but the start of a case.
    fn bare(line: &[u8]) -> Option<Self> {
        match line {
            b"0" => Some(Self::Word),
            b"1" => Some(Self::Instruction),
            _ => None,
        }
    }

    /// Allows leading zeros, except that 16 digits are a word whose type line was lost.
    fn padded(line: &[u8]) -> Option<Self> {
        let (zeros, digit) = line.split_at(line.len() - 1);
        Self::bare(digit).filter(|_| line.len() != 16 && zeros.iter().all(|&byte| byte == b'0'))
    }

    fn parse_case(self, line: &[u8]) -> Result<Case, Cause> {
        match self {
            Self::Word => word(line).map(Case::Decode),
            Self::Instruction => instruction(line).map(Case::Encode),
        }
    }
}

/// A word to decode, or an instruction to encode. It prints in its standard one-line spelling.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Case {
    Decode(Word),
    Encode(Instruction),
}

impl Case {
    /// The answer by the plain model.
    pub fn answer(self) -> impl fmt::Display {
        fmt::from_fn(move |f| match self {
            Self::Encode(instruction) => write!(f, "{}", instruction.encode()),
            Self::Decode(word) if let Some(instruction) = word.decode() => {
                write!(f, "{instruction}")
            }
            Self::Decode(_) => f.write_str("Error!"),
        })
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Decode(word) => word.fmt(f),
            Self::Encode(instruction) => instruction.fmt(f),
        }
    }
}

/// Which line of a two-line case comes next.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Parser {
    /// The first.
    #[default]
    Type,
    /// The second, after a type on the line with this number.
    ///
    /// The type `is_doubtful` if it stood where a word was due. It has then been reported as a word
    /// that may be cut off, so the end of the input is no further fault.
    Body { kind: Type, number: u64, is_doubtful: bool },
    /// The second, of a case that has already been rejected.
    Rejected,
}

impl LineFormat for Parser {
    type Case = Case;
    type Error = Cause;

    fn spelling(_layout: Layout) -> Spelling {
        Spelling {
            letters: LetterCase::Upper,
            gaps: Gaps::BetweenTokens,
            drop_zeros_after: Some(b'R'),
        }
    }

    /// On one line a case has no type.
    fn parse(line: &[u8]) -> Result<Case, Cause> {
        let is_word = line.first().is_some_and(u8::is_ascii_digit);
        if is_word { Type::Word } else { Type::Instruction }.parse_case(line)
    }

    fn starts_case(line: &[u8]) -> bool {
        Type::bare(line).is_some()
    }

    fn read(&mut self, number: u64, line: Result<&[u8], Cause>) -> Option<Result<Case, Cause>> {
        match std::mem::replace(self, Self::Type) {
            // A type line in place of the second line is a fault, and starts the next case.
            Self::Body { kind: due, .. }
                if let Ok(line) = line
                    && let Some(kind) = Type::bare(line) =>
            {
                *self = Self::Body { kind, number, is_doubtful: due == Type::Word };
                Some(Err(match due {
                    Type::Word => Cause::NoWord(Quote::new(line)),
                    Type::Instruction => Cause::NoInstruction,
                }))
            }
            Self::Body { kind, .. } => Some(line.and_then(|line| kind.parse_case(line))),
            // A type line starts a case, even where the second line of a rejected one was due.
            _ if let Some(kind) = line.as_deref().ok().and_then(Type::padded) => {
                *self = Self::Body { kind, number, is_doubtful: false };
                None
            }
            Self::Rejected => None,
            Self::Type => {
                // If only the type line was lost, nothing of this case is still to come.
                if let Ok(line) = line
                    && Self::parse(line).is_ok()
                {
                    return Some(Err(Cause::NoType(Quote::new(line))));
                }
                *self = Self::Rejected;
                Some(line.and_then(|line| Err(Cause::Type(Quote::new(line)))))
            }
        }
    }

    fn cut_off(&self) -> Option<(u64, Cause)> {
        let Self::Body { kind, number, is_doubtful: false } = *self else { return None };
        let missing = match kind {
            Type::Word => "a word of 16 binary digits",
            Type::Instruction => "an instruction",
        };
        Some((number, Cause::CutOff(missing)))
    }
}
