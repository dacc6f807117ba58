//! Gray code, up to 64 digits at a time.
//!
//! A Gray digit is the XOR of the binary digit in its place and the one before. So a binary digit
//! is the XOR of all Gray digits up to its place. In either direction, the last binary digit is all
//! that the next digits need to know.
//!
//! ```text
//! binary            1 0 1 1
//! binary, delayed   0 1 0 1
//! their XOR, Gray   1 1 1 0
//! its prefix XOR    1 0 1 1
//! ```

use fearless_simd::{Fallback, Simd};

use super::System;
use super::digit_run::RunSummary;
use crate::simd::{Digits, scalar_prefix_xor};

/// A conversion part of the way through a number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Conversion {
    pub from: System,
    last_binary: bool,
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

    /// The same inside a kernel, with its vector instructions.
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

    /// Moves past a run of digits without converting them.
    pub fn skip(&mut self, run: RunSummary) {
        self.last_binary = match self.from {
            System::Ancient => self.last_binary ^ run.has_odd_ones,
            System::Binary => run.last_digit.unwrap_or(self.last_binary),
        };
    }
}
