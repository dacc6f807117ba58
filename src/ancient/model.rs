//! The two number systems, a number in memory, and the conversion.

use std::fmt;

use fearless_simd::{Fallback, Simd};

use crate::simd::{Digits, scalar_prefix_xor};

/// A way to write a number with the digits 0 and 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum System {
    /// The reflected Gray code, marked `a`.
    Ancient,
    /// Ordinary binary, marked `b`.
    Binary,
}

impl System {
    pub(crate) fn from_letter(letter: u8) -> Option<Self> {
        match letter {
            b'a' | b'A' => Some(Self::Ancient),
            b'b' | b'B' => Some(Self::Binary),
            _ => None,
        }
    }

    pub(crate) fn letter(self) -> u8 {
        match self {
            Self::Ancient => b'a',
            Self::Binary => b'b',
        }
    }

    pub(crate) fn other(self) -> Self {
        match self {
            Self::Ancient => Self::Binary,
            Self::Binary => Self::Ancient,
        }
    }
}

/// A number of any length, as written in one of the systems.
///
/// A number parses from a line of the job's input, and prints as a line of its output. An unsigned
/// integer becomes a binary number, and a number in either system gives back its value.
///
/// ```
/// use tristream::ancient::{Number, System};
///
/// let number = Number::new(System::Ancient, [false, true, true, true, true]);
/// assert_eq!("a 1111".parse(), Ok(number.clone()));
/// assert!(number.convert().digits().eq([true, false, true, false]));
/// assert_eq!(number.convert(), Number::from(10_u8));
/// assert_eq!(u64::try_from(number), Ok(10));
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Number {
    system: System,
    /// The digits, 64 to a limb with the first in the lowest bit, and zeros after the last. There are
    /// no leading zeros, but for the one digit of zero itself.
    limbs: Vec<u64>,
    pub(super) len: usize,
}

/// The value of a [`Number`] does not fit in the integer type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the number is too large for the integer type")]
#[non_exhaustive]
pub struct TooLarge;

impl Number {
    /// The number with these digits, most significant first, where `true` is 1. No digits is zero.
    pub fn new(system: System, digits: impl IntoIterator<Item = bool>) -> Self {
        let mut number = Self::start(system);
        digits.into_iter().skip_while(|&digit| !digit).for_each(|digit| number.push(digit.into()));
        if number.len == 0 {
            number.push(false.into());
        }
        number
    }

    /// The system that the number is written in.
    pub fn system(&self) -> System {
        self.system
    }

    /// The digits of the number, most significant first, without leading zeros. Zero has one digit.
    pub fn digits(&self) -> impl ExactSizeIterator<Item = bool> + '_ {
        (0..self.len).map(|at| self.limbs[at / 64] >> (at % 64) & 1 == 1)
    }

    /// The same value in the other system.
    #[must_use]
    pub fn convert(&self) -> Self {
        let mut conversion = Conversion::new(self.system);
        let mut converted = Self::start(self.system.other());
        self.limbs().for_each(|limb| converted.push(conversion.push(limb)));
        converted
    }

    /// A number whose digits are still to be pushed.
    pub(super) fn start(system: System) -> Self {
        Self { system, limbs: Vec::new(), len: 0 }
    }

    /// Appends digits. They fill up the last limb, if that has room, and any others start a new one.
    #[inline(always)]
    pub(super) fn push(&mut self, digits: Digits) {
        let (used, ones) = (self.len % 64, digits.ones());
        if used > 0 {
            self.limbs[self.len / 64] |= ones << used;
        }
        self.len += digits.len;
        if self.limbs.len() < self.len.div_ceil(64) {
            let free = (64 - used) % 64;
            self.limbs.push(ones >> free);
        }
    }

    /// The digits of the number, 64 at a time.
    #[inline(always)]
    pub(super) fn limbs(&self) -> impl Iterator<Item = Digits> {
        let lens = (0..self.len).step_by(64).map(|start| (self.len - start).min(64));
        self.limbs.iter().zip(lens).map(|(&bits, len)| Digits { bits, len })
    }
}

macro_rules! integer_conversions {
    ($($integer:ty),*) => {$(
        impl From<$integer> for Number {
            fn from(value: $integer) -> Self {
                Self::new(System::Binary, (0..<$integer>::BITS).rev().map(|at| value >> at & 1 == 1))
            }
        }

        impl TryFrom<&Number> for $integer {
            type Error = TooLarge;

            fn try_from(number: &Number) -> Result<Self, TooLarge> {
                match number.system {
                    _ if number.len > Self::BITS as usize => Err(TooLarge),
                    System::Ancient => number.convert().try_into(),
                    System::Binary => Ok(number.digits().fold(0, |high, low| high << 1 | Self::from(low))),
                }
            }
        }

        impl TryFrom<Number> for $integer {
            type Error = TooLarge;

            fn try_from(number: Number) -> Result<Self, TooLarge> {
                (&number).try_into()
            }
        }
    )*};
}

integer_conversions!(u8, u16, u32, u64, u128, usize);

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut text = String::from(char::from(self.system.letter()));
        text.extend(self.digits().map(|digit| if digit { " 1" } else { " 0" }));
        f.pad(&text)
    }
}

/// Prints the digits of the number as they are written in its own system, with no letter or spaces.
///
/// ```
/// let five = tristream::ancient::Number::from(5_u8);
/// assert_eq!(format!("{five:b} {:#07b}", five.convert()), "101 0b00111");
/// ```
impl fmt::Binary for Number {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let digits: String = self.digits().map(|digit| if digit { '1' } else { '0' }).collect();
        f.pad_integral(true, "0b", &digits)
    }
}

impl fmt::Debug for Number {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Number({self})")
    }
}

/// A conversion part of the way through a number. It takes up to 64 digits at a time.
///
/// A Gray digit is the XOR of the binary digit in its place and the one before. So a binary digit
/// is the XOR of all Gray digits up to its place. In either direction, the last binary digit is all
/// that the next digits need to know.
///
/// ```text
/// binary            1 0 1 1
/// binary, delayed   0 1 0 1
/// their XOR, Gray   1 1 1 0
/// its prefix XOR    1 0 1 1
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Conversion {
    pub from: System,
    pub last_binary: bool,
}

impl Conversion {
    pub fn new(from: System) -> Self {
        Self { from, last_binary: false }
    }

    /// Converts the next digits.
    #[inline(always)]
    pub fn push(&mut self, digits: Digits) -> Digits {
        self.push_with(Fallback::new(), digits)
    }

    /// Converts the next digits inside a kernel, with the kernel's vector instructions.
    #[inline(always)]
    pub fn push_with<S: Simd>(&mut self, simd: S, Digits { bits, len }: Digits) -> Digits {
        let last = u64::from(self.last_binary);
        let (binary, converted) = match self.from {
            System::Ancient => {
                // An odd number of ones so far flips every digit.
                let binary = scalar_prefix_xor(simd, bits) ^ last.wrapping_neg();
                (binary, binary)
            }
            System::Binary => (bits, bits ^ (bits << 1 | last)),
        };
        if len > 0 {
            self.last_binary = binary >> (len - 1) & 1 == 1;
        }
        Digits { bits: converted, len }
    }
}
