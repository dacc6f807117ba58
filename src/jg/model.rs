//! Registers, instructions and words.

use std::fmt::{self, Write};

use arrayvec::ArrayString;

/// One of the registers `R1` to `R31`.
///
/// ```
/// use tristream::jg::Register;
///
/// assert_eq!(Register::new(7).unwrap().to_string(), "R7");
/// assert_eq!("r07".parse().ok(), Register::new(7));
/// assert_eq!(Register::new(32), None);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Register(u8);

impl Register {
    /// The register with this number, if it is from 1 to 31.
    pub const fn new(number: u8) -> Option<Self> {
        if matches!(number, 1..=31) { Some(Self(number)) } else { None }
    }

    /// The number of the register, from 1 to 31.
    pub const fn number(self) -> u8 {
        self.0
    }
}

impl fmt::Display for Register {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        pad(f, format_args!("R{}", self.0))
    }
}

/// An operation with its destination register and, except for `SET`, its source register.
///
/// An instruction parses from any spelling that the job accepts, and prints as standard text.
///
/// ```
/// use tristream::jg::{Instruction, Register};
///
/// let set = Instruction::Set(Register::new(10).unwrap());
/// assert_eq!("set r010".parse(), Ok(set));
/// assert_eq!(set.to_string(), "SET R10");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Instruction {
    /// `ADD`, operation 1.
    Add(Register, Register),
    /// `SUB`, operation 2.
    Sub(Register, Register),
    /// `DIV`, operation 3.
    Div(Register, Register),
    /// `MUL`, operation 4.
    Mul(Register, Register),
    /// `MOVE`, operation 5.
    Move(Register, Register),
    /// `SET`, operation 6.
    Set(Register),
}

/// The names of operations 1 to 6.
pub(super) const MNEMONICS: [&str; 6] = ["ADD", "SUB", "DIV", "MUL", "MOVE", "SET"];

impl Instruction {
    /// The instruction's word.
    ///
    /// ```
    /// let sub: tristream::jg::Instruction = "SUB R3,R1".parse().unwrap();
    /// assert_eq!(sub.encode().bits(), 0b000010_00011_00001);
    /// ```
    pub const fn encode(self) -> Word {
        let (operation, destination, source) = self.parts();
        let source = if let Some(source) = source { source.0 } else { 0 };
        Word((operation as u16) << 10 | (destination.0 as u16) << 5 | source as u16)
    }

    /// The operation's number, the destination and the source.
    pub(super) const fn parts(self) -> (usize, Register, Option<Register>) {
        match self {
            Self::Add(destination, source) => (1, destination, Some(source)),
            Self::Sub(destination, source) => (2, destination, Some(source)),
            Self::Div(destination, source) => (3, destination, Some(source)),
            Self::Mul(destination, source) => (4, destination, Some(source)),
            Self::Move(destination, source) => (5, destination, Some(source)),
            Self::Set(destination) => (6, destination, None),
        }
    }

    pub(super) const fn from_parts(
        operation: usize,
        destination: Register,
        source: Option<Register>,
    ) -> Option<Self> {
        Some(match (operation, source) {
            (1, Some(source)) => Self::Add(destination, source),
            (2, Some(source)) => Self::Sub(destination, source),
            (3, Some(source)) => Self::Div(destination, source),
            (4, Some(source)) => Self::Mul(destination, source),
            (5, Some(source)) => Self::Move(destination, source),
            (6, None) => Self::Set(destination),
            _ => return None,
        })
    }
}

impl fmt::Display for Instruction {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (operation, destination, source) = self.parts();
        let mnemonic = MNEMONICS[operation - 1];
        match source {
            Some(source) => pad(f, format_args!("{mnemonic} {destination},{source}")),
            None => pad(f, format_args!("{mnemonic} {destination}")),
        }
    }
}

/// Any 16 bits: 6 of operation, 5 of destination and 5 of source. A word parses from and prints as 16 binary digits.
///
/// ```
/// use tristream::jg::Word;
///
/// let word: Word = "0001100101000000".parse().unwrap();
/// assert_eq!(word.decode().unwrap().to_string(), "SET R10");
/// assert_eq!(format!("{word:#06x} {word:b}"), "0x1940 1100101000000");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Word(u16);

impl Word {
    /// The word with these bits.
    pub const fn new(bits: u16) -> Self {
        Self(bits)
    }

    /// The 16 bits of the word, with the operation in the top 6.
    pub const fn bits(self) -> u16 {
        self.0
    }

    /// The instruction that the word stands for. The job answers `Error!` where this is `None`.
    pub const fn decode(self) -> Option<Instruction> {
        let Some(destination) = Register::new((self.0 >> 5 & 31) as u8) else { return None };
        let source = Register::new((self.0 & 31) as u8);
        Instruction::from_parts((self.0 >> 10) as usize, destination, source)
    }
}

impl From<u16> for Word {
    fn from(bits: u16) -> Self {
        Self(bits)
    }
}

impl From<Word> for u16 {
    fn from(word: Word) -> Self {
        word.0
    }
}

macro_rules! format_as_bits {
    ($($format:ident),*) => {$(
        impl fmt::$format for Word {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                fmt::$format::fmt(&self.0, f)
            }
        }
    )*};
}

format_as_bits!(Binary, LowerHex, UpperHex);

impl fmt::Display for Word {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        pad(f, format_args!("{:016b}", self.0))
    }
}

/// Writes a text of at most 16 bytes as a `str` would be, with the format's width and alignment.
fn pad(f: &mut fmt::Formatter, text: fmt::Arguments) -> fmt::Result {
    // The judge prints many of these, with no width, and the buffer would slow it down.
    if f.width().is_none() {
        return f.write_fmt(text);
    }
    let mut buffer = ArrayString::<16>::new();
    buffer.write_fmt(text)?;
    f.pad(&buffer)
}
