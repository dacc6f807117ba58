//! The plain parser of one word. It defines what is accepted, and words the errors.

use bstr::ByteSlice;

use super::value::Value;
use super::{Codec, Radix};
use crate::lines::{BadLine, Quote};

/// Why some text is not a valid word.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Cause {
    #[error(transparent)]
    Line(BadLine),
    #[error("{0}; for numbers of any length, use 'tristream ancient'")]
    TooLong(BadLine),
    #[error("expected one word of {0} digits, found nothing")]
    Empty(Radix),
    #[error("expected one word of {0} digits, found '{1}'")]
    NoWord(Radix, Quote),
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

/// A valid word.
pub(crate) struct Word {
    pub(super) value: Value,
    /// How many digits it was written with.
    pub(super) digits: usize,
}

impl Word {
    pub(super) fn parse(text: &[u8], codec: &Codec) -> Result<Self, Cause> {
        let Some(body) = body(text, codec.from) else { return Err(not_a_word(text, codec.from)) };
        let digits = body.iter().filter_map(|&byte| char::from(byte).to_digit(codec.from.base()));
        let underscores = body.iter().filter(|&&byte| byte == b'_').count();
        let most_bits = codec.most_bits();
        let is_width_the_limit =
            codec.width.is_some_and(|width| usize::from(width.get()) == most_bits);
        match Value::read(digits, codec.from) {
            Some(value) if value.bit_len() <= most_bits => {
                Ok(Self { value, digits: body.len() - underscores })
            }
            _ if is_width_the_limit => Err(Cause::OverWidth(Quote::new(text), most_bits)),
            _ => Err(Cause::OverDecimal(Quote::new(text))),
        }
    }
}

/// What follows any prefix, if that is digits of `radix` with underscores only between them.
pub(super) fn body(text: &[u8], radix: Radix) -> Option<&[u8]> {
    let body = match text.split_at_checked(radix.prefix().len()) {
        Some((prefix, rest)) if prefix.eq_ignore_ascii_case(radix.prefix()) => rest,
        _ => text,
    };
    let is_digit = |&byte: &u8| char::from(byte).is_digit(radix.base());
    let has_digits_at_ends = is_digit(body.first()?) && is_digit(body.last()?);
    (has_digits_at_ends && body.iter().all(|byte| is_digit(byte) || *byte == b'_')).then_some(body)
}

#[cold]
fn not_a_word(text: &[u8], radix: Radix) -> Cause {
    if text.is_empty() {
        return Cause::Empty(radix);
    }
    if text.contains_str("/*") {
        return Cause::BlockComment;
    }
    // Hexadecimal comes last, because it also accepts all that the others do.
    let others = [Radix::Binary, Radix::Decimal, Radix::Hexadecimal];
    match others.into_iter().find(|&other| body(text, other).is_some()) {
        Some(other) => Cause::OtherRadix(radix, Quote::new(text), other),
        None => Cause::NoWord(radix, Quote::new(text)),
    }
}
