//! The code on integers, and the options of the job.

use std::fmt;
use std::num::NonZeroU16;
use std::ops::{BitXor, Shr};
use std::str::FromStr;

use super::Fields;

/// An unsigned integer type, from `u8` to `u128`. No other type can implement it.
pub trait Unsigned:
    Copy + BitXor<Output = Self> + Shr<usize, Output = Self> + sealed::Sealed
{
}

mod sealed {
    pub trait Sealed {}
}

macro_rules! unsigned {
    ($($integer:ty),*) => {$(
        impl sealed::Sealed for $integer {}
        impl Unsigned for $integer {}
    )*};
}

unsigned!(u8, u16, u32, u64, u128, usize);

/// The Gray code of `value`. The codes of two neighbouring values differ in one bit.
#[inline]
pub fn encode<T: Unsigned>(value: T) -> T {
    value ^ value >> 1
}

/// The value whose Gray code is `code`.
#[inline]
pub fn decode<T: Unsigned>(code: T) -> T {
    // Each bit becomes the XOR of itself and all higher bits, in steps that double.
    let steps = (8 * size_of::<T>()).ilog2();
    (0..steps).fold(code, |bits, step| bits ^ bits >> (1 << step))
}

/// How a word is written. A radix parses from its [`name`](Self::name), and prints as that.
///
/// ```
/// use tristream::gray::Radix;
///
/// assert_eq!("hex".parse(), Ok(Radix::Hexadecimal));
/// assert_eq!(Radix::Binary.to_string(), "bin");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Radix {
    /// Base 2, where a word may start with `0b`.
    Binary,
    /// Base 16, where a word may start with `0x`.
    Hexadecimal,
    /// Base 10, where a value has at most 128 bits.
    Decimal,
}

/// Some text is not the name of a [`Radix`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected a radix: bin, hex or dec")]
#[non_exhaustive]
pub struct ParseRadixError;

impl Radix {
    /// Every radix.
    pub const ALL: &[Self] = &[Self::Binary, Self::Hexadecimal, Self::Decimal];

    /// One of `bin`, `hex` and `dec`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Binary => "bin",
            Self::Hexadecimal => "hex",
            Self::Decimal => "dec",
        }
    }

    pub(super) fn base(self) -> u32 {
        self.digit_bits().map_or(10, |bits| 1 << bits)
    }

    /// The bits in one digit. A decimal digit has no whole number of them.
    pub(super) fn digit_bits(self) -> Option<usize> {
        match self {
            Self::Binary => Some(1),
            Self::Hexadecimal => Some(4),
            Self::Decimal => None,
        }
    }

    pub(super) fn prefix(self) -> &'static [u8] {
        match self {
            Self::Binary => b"0b",
            Self::Hexadecimal => b"0x",
            Self::Decimal => b"",
        }
    }
}

impl FromStr for Radix {
    type Err = ParseRadixError;

    fn from_str(text: &str) -> Result<Self, ParseRadixError> {
        Self::ALL.iter().copied().find(|radix| radix.name() == text).ok_or(ParseRadixError)
    }
}

impl fmt::Display for Radix {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

/// How comments and addresses are read among [`fields`](Codec::fields).
///
/// A comment is a line that starts with `#` or `//`. Without a [`delimiter`](Codec::delimiter), so is
/// all from `//` on, and a field such as `@1F` is an address, as in a Verilog memory file. A `//` that
/// follows a `:`, as in a URL, starts no comment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Comments {
    /// Comments and addresses are copied where that is the only reading. A line is malformed if it is a comment that is
    /// also a valid row, or if it has an address and the fields are not [`Fields::ALL`].
    ///
    /// [`Summary::has_guessed_comments`](crate::Summary::has_guessed_comments) tells whether a comment was copied.
    Auto,
    /// Comments and addresses are copied, and an address is not counted as a field.
    Always,
    /// Nothing is a comment or an address, and `/*` is ordinary text too.
    Never,
}

/// What [`Runner::gray`](crate::Runner::gray) does to each word.
///
/// A binary or hexadecimal answer keeps the width of a binary or hexadecimal word, rounded up to
/// whole digits. Any other answer has no leading zeros.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Codec {
    pub(super) decodes: bool,
    pub(super) from: Radix,
    pub(super) to: Option<Radix>,
    pub(super) width: Option<NonZeroU16>,
    pub(super) fields: Option<Fields>,
    pub(super) delimiter: Option<u8>,
    pub(super) comments: Comments,
    pub(super) ignores_invalid: bool,
    pub(super) header: u64,
}

impl Codec {
    /// Turns ordinary binary words into Gray code.
    pub const ENCODE: Self = Self {
        decodes: false,
        from: Radix::Binary,
        to: None,
        width: None,
        fields: None,
        delimiter: None,
        comments: Comments::Auto,
        ignores_invalid: false,
        header: 0,
    };

    /// Turns binary words of Gray code into ordinary ones.
    pub const DECODE: Self = Self { decodes: true, ..Self::ENCODE };

    /// Reads words in this radix. Answers are in the same radix, unless [`to`](Self::to) says otherwise.
    #[must_use]
    pub const fn from(self, radix: Radix) -> Self {
        Self { from: radix, ..self }
    }

    /// Writes answers in this radix.
    #[must_use]
    pub const fn to(self, radix: Radix) -> Self {
        Self { to: Some(radix), ..self }
    }

    /// Pads binary and hexadecimal answers to so many bits. A value that needs more is malformed.
    #[must_use]
    pub const fn width(self, bits: NonZeroU16) -> Self {
        Self { width: Some(bits), ..self }
    }

    /// Converts the words in these fields where they stand, and copies the rest of each line.
    ///
    /// Runs of spaces and tabs separate the fields, unless there is a [`delimiter`](Self::delimiter).
    /// Blank lines are copied, and so are [`comments`](Self::comments). A word that has a prefix such as
    /// `0x` gets an answer with a prefix.
    /// [`Runner::with_input`](crate::Runner::with_input) then has no effect.
    ///
    /// ```
    /// use tristream::Runner;
    /// use tristream::gray::{Codec, Radix};
    ///
    /// let codec = Codec::DECODE.to(Radix::Decimal).fields("2".parse()?).delimiter(b',').header(1);
    /// let mut log = Vec::new();
    /// Runner::gray(codec).run("time,position\n12.5,0111\n".as_bytes(), &mut log)?;
    /// assert_eq!(log, b"time,position\n12.5,5\n");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub const fn fields(self, fields: Fields) -> Self {
        Self { fields: Some(fields), ..self }
    }

    /// Separates the [`fields`](Self::fields) at each such byte, but for those in a field that starts
    /// with a double quote, as in CSV. Empty fields then count. Choose a byte that no answer can have as a digit.
    #[must_use]
    pub const fn delimiter(self, delimiter: u8) -> Self {
        Self { delimiter: Some(delimiter), ..self }
    }

    /// Says how to read comments and addresses among [`fields`](Self::fields). The default is
    /// [`Comments::Auto`].
    #[must_use]
    pub const fn comments(self, comments: Comments) -> Self {
        Self { comments, ..self }
    }

    /// Leaves a chosen field as it is if it is missing, empty or no word, instead of refusing its line.
    ///
    /// A wrong radix or delimiter then causes no fault, so check that
    /// [`Summary::converted_words`](crate::Summary::converted_words) is not zero.
    #[must_use]
    pub const fn ignore_invalid(self, ignore: bool) -> Self {
        Self { ignores_invalid: ignore, ..self }
    }

    /// Copies so many lines from the start of the input, blank ones aside. A
    /// [`Summary`](crate::Summary) counts each copied line as a case.
    #[must_use]
    pub const fn header(self, lines: u64) -> Self {
        Self { header: lines, ..self }
    }

    pub(super) fn answer_radix(&self) -> Radix {
        self.to.unwrap_or(self.from)
    }

    /// The most bits that a value may have. Converting it never changes how many it has.
    pub(super) fn most_bits(&self) -> usize {
        let has_decimal = [self.from, self.answer_radix()].contains(&Radix::Decimal);
        let limit = if has_decimal { u128::BITS as usize } else { usize::MAX };
        self.width.map_or(limit, |width| limit.min(width.get().into()))
    }

    /// A function from the number of a word's digits to the bits that its answer is padded to. It has
    /// no branch, since a kernel calls it for every word.
    #[inline(always)]
    pub(super) fn width_of_answer(&self) -> impl Fn(usize) -> usize + use<> {
        let (fixed, per_digit) = match (self.width, self.from.digit_bits()) {
            (Some(width), _) => (width.get().into(), 0),
            (None, Some(digit_bits)) => (0, digit_bits),
            (None, None) => (1, 0),
        };
        move |digits| fixed + per_digit * digits
    }
}
