//! The plain parser. It defines what is accepted, and words the errors.

use bstr::ByteSlice;

use super::value::Value;
use super::{Codec, Radix};
use crate::lines::{BadLine, Quote};

#[derive(Debug, thiserror::Error)]
pub(crate) enum Cause {
    #[error(transparent)]
    Line(BadLine),
    #[error("{0}; for numbers of any length, use 'tristream ancient'")]
    TooLong(BadLine),
    #[error("expected one word of {0} digits, found nothing")]
    Empty(Radix),
    #[error("expected one word of {0} digits, found '{1}'")]
    Word(Radix, Quote),
    #[error("expected one word of {0} digits, found '{1}'; it is valid with --from {2}")]
    OtherRadix(Radix, Quote, Radix),
    #[error("the value of '{0}' needs more than the {1} bits of --width")]
    OverWidth(Quote, usize),
    #[error("the value of '{0}' needs more than 128 bits, which is the most in decimal")]
    OverDecimal(Quote),
    #[error("/* */ comments are not supported")]
    BlockComment,
}

impl From<BadLine> for Cause {
    fn from(cause: BadLine) -> Self {
        if let BadLine::TooLong(_) = cause { Self::TooLong(cause) } else { Self::Line(cause) }
    }
}

/// A word.
pub(crate) struct Case {
    pub(super) value: Value,
    /// How many digits it was written with.
    pub(super) digits: usize,
}

impl Case {
    pub(super) fn parse(line: &[u8], codec: &Codec) -> Result<Self, Cause> {
        let Some(body) = body(line, codec.from) else { return Err(not_a_word(line, codec.from)) };
        let digits = body.iter().filter_map(|&byte| char::from(byte).to_digit(codec.from.base()));
        let underscores = body.iter().filter(|&&byte| byte == b'_').count();
        let mut case = Self { value: Value::default(), digits: body.len() - underscores };
        let bits = case.value.read(digits, codec.from).map(|()| case.value.bit_len());
        match (bits, codec.width.map(|width| width.get().into())) {
            (Some(bits), _) if bits <= codec.most_bits() => Ok(case),
            (_, Some(width)) if width == codec.most_bits() => {
                Err(Cause::OverWidth(Quote::new(line), width))
            }
            _ => Err(Cause::OverDecimal(Quote::new(line))),
        }
    }
}

/// What follows any prefix, if that is digits of `radix` with underscores only between them.
pub(super) fn body(line: &[u8], radix: Radix) -> Option<&[u8]> {
    let body = match line.split_at_checked(radix.prefix().len()) {
        Some((prefix, rest)) if prefix.eq_ignore_ascii_case(radix.prefix()) => rest,
        _ => line,
    };
    let is_digit = |&byte: &u8| char::from(byte).is_digit(radix.base());
    let has_digits_at_ends = is_digit(body.first()?) && is_digit(body.last()?);
    (has_digits_at_ends && body.iter().all(|byte| is_digit(byte) || *byte == b'_')).then_some(body)
}

#[cold]
fn not_a_word(line: &[u8], radix: Radix) -> Cause {
    if line.is_empty() {
        return Cause::Empty(radix);
    }
    if line.contains_str("/*") {
        return Cause::BlockComment;
    }
    // Hexadecimal comes last, because it also accepts all that the others do.
    let others = [Radix::Binary, Radix::Decimal, Radix::Hexadecimal];
    match others.into_iter().find(|&other| body(line, other).is_some()) {
        Some(other) => Cause::OtherRadix(radix, Quote::new(line), other),
        None => Cause::Word(radix, Quote::new(line)),
    }
}
