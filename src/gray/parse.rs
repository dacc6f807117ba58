//! One word of any length that a line can hold: its plain parser, its value and its spelling. The
//! parser defines what is accepted, and explains each fault.

use std::cell::Cell;

use bstr::ByteSlice;

use super::{Codec, Comments, Output, Radix, decode, encode};
use crate::lines::{BadLine, MAX_LINE, Quote};

/// Why some text is not a valid word, or a line cannot be split into the fields that it should have.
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
    #[error("this may be a comment or a row; --comments=always copies it")]
    CommentOrRow,
    #[error("'{0}' may be an address or a field; --comments=always skips it")]
    AddressOrField(Quote),
    #[error("no field {wanted}, as the line has {found}{}", if *is_cut { " before its // comment" } else { "" })]
    NoField { wanted: usize, found: usize, is_cut: bool },
    #[error("no field {0}, as the line has only an address; --field - copies such a line")]
    OnlyAddress(usize),
    #[error("field {0}: a quoted field goes on past the end of its line, which is not supported")]
    OpenQuote(usize),
    #[error("the answer to this line would have over 8 MiB")]
    HugeAnswer,
}

impl From<BadLine> for Cause {
    fn from(cause: BadLine) -> Self {
        match cause {
            BadLine::TooLong(MAX_LINE, _) => Self::TooLong(cause),
            _ => Self::Line(cause),
        }
    }
}

/// What follows any prefix, if that is digits of `radix` with underscores only between them.
fn body(text: &[u8], radix: Radix) -> Option<&[u8]> {
    let body = match text.split_at_checked(radix.prefix().len()) {
        Some((prefix, rest)) if prefix.eq_ignore_ascii_case(radix.prefix()) => rest,
        _ => text,
    };
    let is_digit = |&byte: &u8| char::from(byte).is_digit(radix.base());
    let has_digits_at_ends = is_digit(body.first()?) && is_digit(body.last()?);
    (has_digits_at_ends && body.iter().all(|byte| is_digit(byte) || *byte == b'_')).then_some(body)
}

#[cold]
fn not_a_word(text: &[u8], radix: Radix, comments: Comments) -> Cause {
    if text.is_empty() {
        return Cause::Empty(radix);
    }
    if comments != Comments::Never && text.contains_str("/*") {
        return Cause::BlockComment;
    }
    // Hexadecimal comes last, because it also accepts all that the others do.
    let others = [Radix::Binary, Radix::Decimal, Radix::Hexadecimal];
    match others.into_iter().find(|&other| body(text, other).is_some()) {
        Some(other) => Cause::OtherRadix(radix, Quote::new(text), other),
        None => Cause::NoWord(radix, Quote::new(text)),
    }
}

const LIMB_BITS: usize = u64::BITS as usize;

// One word leaves its buffer to the next, so that none needs an allocation. An array with room
// for a whole line would have to be copied at every move.
thread_local!(static SPARE_LIMBS: Cell<Vec<u64>> = const { Cell::new(Vec::new()) });

/// A valid word.
pub(super) struct Word {
    /// The value of the word, the lowest limb first.
    limbs: Vec<u64>,
    /// How many digits the word was written with.
    pub digits: usize,
    /// Whether the word was written with `0b` or `0x`.
    pub has_prefix: bool,
}

impl Drop for Word {
    fn drop(&mut self) {
        SPARE_LIMBS.set(std::mem::take(&mut self.limbs));
    }
}

impl Word {
    /// Reads `text` as one word. `comments` only decides the cause for text that has `/*`.
    pub fn parse(text: &[u8], codec: &Codec, comments: Comments) -> Result<Self, Cause> {
        let body = body(text, codec.from).ok_or_else(|| not_a_word(text, codec.from, comments))?;
        let most_bits = codec.most_bits();
        match (Self::read(body, codec.from, body.len() < text.len()), codec.width) {
            (Some(word), _) if word.bit_len() <= most_bits => Ok(word),
            (_, Some(width)) if usize::from(width.get()) == most_bits => {
                Err(Cause::OverWidth(Quote::new(text), most_bits))
            }
            _ => Err(Cause::OverDecimal(Quote::new(text))),
        }
    }

    /// Reads digits and underscores. `None` if they are decimal and need over 128 bits.
    fn read(body: &[u8], radix: Radix, has_prefix: bool) -> Option<Self> {
        let mut values = body.iter().filter_map(|&byte| char::from(byte).to_digit(radix.base()));
        let digits = body.iter().filter(|&&byte| byte != b'_').count();
        let mut limbs = SPARE_LIMBS.take();
        limbs.clear();
        let Some(digit_bits) = radix.digit_bits() else {
            let append = |value: u128, digit: u32| value.checked_mul(10)?.checked_add(digit.into());
            let value = values.try_fold(0, append)?;
            limbs.extend([value as u64, (value >> LIMB_BITS) as u64]);
            return Some(Self { limbs, digits, has_prefix });
        };
        let (mut limb, mut filled) = (0, 0);
        for digit in values.rev() {
            if filled == LIMB_BITS {
                limbs.push(limb);
                (limb, filled) = (0, 0);
            }
            limb |= u64::from(digit) << filled;
            filled += digit_bits;
        }
        limbs.push(limb);
        Some(Self { limbs, digits, has_prefix })
    }

    /// How many bits the value has without leading zeros.
    fn bit_len(&self) -> usize {
        let highest = self.limbs.iter().rposition(|&limb| limb != 0);
        highest.map_or(0, |at| LIMB_BITS * (at + 1) - self.limbs[at].leading_zeros() as usize)
    }

    /// Converts the word to Gray code or back. A limb needs only the binary digit just above it.
    pub fn convert(&mut self, decodes: bool) {
        let mut bit_above = 0_u64;
        for limb in self.limbs.iter_mut().rev() {
            let binary = if decodes { decode(*limb) ^ bit_above.wrapping_neg() } else { *limb };
            *limb = if decodes { binary } else { encode(binary) ^ bit_above << (LIMB_BITS - 1) };
            bit_above = binary & 1;
        }
    }

    /// Writes the word with leading zeros up to `fewest_digits`. In decimal it must fit in 128 bits.
    pub fn write(&self, radix: Radix, fewest_digits: usize, output: &mut Output) {
        let limb = |at: usize| self.limbs.get(at).copied().unwrap_or(0);
        let Some(digit_bits) = radix.digit_bits() else {
            let mut buffer = itoa::Buffer::new();
            let digits = buffer.format(u128::from(limb(1)) << LIMB_BITS | u128::from(limb(0)));
            (digits.len()..fewest_digits).for_each(|_| output.write(b"0"));
            return output.write(digits.as_bytes());
        };
        let len = self.bit_len().div_ceil(digit_bits).max(fewest_digits);
        for (place, digit) in output.room(len)[..len].iter_mut().rev().enumerate() {
            let bit = place * digit_bits;
            let value = limb(bit / LIMB_BITS) >> (bit % LIMB_BITS) & ((1 << digit_bits) - 1);
            *digit = b"0123456789abcdef"[value as usize];
        }
        output.commit(len);
    }
}
