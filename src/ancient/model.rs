//! The two number systems, and the conversion between them one digit at a time.

use std::fmt;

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

/// A conversion part way through a number. A Gray digit is the XOR of the binary digit in its
/// place and the one before, so the last binary digit is all the history that either way needs.
#[derive(Clone, Copy, Debug)]
pub(super) struct Conversion {
    pub from: System,
    pub last_binary: bool,
    /// Whether the leading zeros are over. Both systems have the same number of them.
    pub has_one: bool,
}

impl Conversion {
    pub fn new(from: System) -> Self {
        Self { from, last_binary: false, has_one: false }
    }

    /// Converts the next digit. A leading zero gives nothing.
    pub fn push(&mut self, digit: bool) -> Option<bool> {
        let converted = digit ^ self.last_binary;
        self.last_binary = if self.from == System::Binary { digit } else { converted };
        self.has_one |= digit;
        self.has_one.then_some(converted)
    }
}

/// A number of any length, as written in one of the systems.
///
/// It parses from a line of the job's input, and prints as a line of its output.
///
/// ```
/// use tristream::ancient::{Number, System};
///
/// let number = Number::new(System::Ancient, [false, true, true, true, true]);
/// assert_eq!("a 1111".parse(), Ok(number.clone()));
/// assert!(number.convert().digits().eq([true, false, true, false]));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Number {
    system: System,
    /// No leading zeros, but for the one digit of zero itself.
    digits: Vec<bool>,
}

impl Number {
    /// The number with these digits, most significant first, where `true` is 1. No digits is zero.
    pub fn new(system: System, digits: impl IntoIterator<Item = bool>) -> Self {
        let mut digits: Vec<bool> = digits.into_iter().skip_while(|&digit| !digit).collect();
        digits.resize(digits.len().max(1), false);
        Self { system, digits }
    }

    /// The system that it is written in.
    pub fn system(&self) -> System {
        self.system
    }

    /// Its digits, most significant first, without leading zeros. Zero has one digit.
    pub fn digits(&self) -> impl ExactSizeIterator<Item = bool> + '_ {
        self.digits.iter().copied()
    }

    /// The same value in the other system.
    #[must_use]
    pub fn convert(&self) -> Self {
        let mut conversion = Conversion::new(self.system);
        Self::new(self.system.other(), self.digits().filter_map(|digit| conversion.push(digit)))
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", char::from(self.system.letter()))?;
        self.digits().try_for_each(|digit| f.write_str(if digit { " 1" } else { " 0" }))
    }
}
