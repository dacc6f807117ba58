//! The vector instructions in use, chosen at run time, and helpers that know no text format.
//!
//! A block is 64 bytes of text, and a mask is a `u64` with one bit for each of them. A lane is one
//! element of a vector, and a segment is 16 bytes of one.

mod bits;
mod columns;
mod digits;

use std::fmt;
use std::hash::{Hash, Hasher};
use std::str::FromStr;

use fearless_simd::{Level, Simd};

pub(crate) use self::bits::{
    RunFinder, compress, extract_bits, low_bits, prefix_xor, scalar_prefix_xor,
};
pub(crate) use self::columns::{Column, Columns, MOST_LANES, from_columns, look_up, to_columns};
pub(crate) use self::digits::{COMPACT, Digits, SPACED, Spelled, binary_digits, put_digits};

/// The bytes in a block, which are also those in the widest vector and in a cache line.
pub(crate) const BLOCK: usize = 64;

/// A level of vector instructions that this CPU has. Every level gives the same answers.
///
/// ```
/// let slowest = tristream::Vectors::available().last().unwrap();
/// assert_eq!(slowest.name(), "portable");
/// assert_eq!(slowest.to_string().parse(), Ok(slowest));
/// assert!("abacus".parse::<tristream::Vectors>().is_err());
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Vectors(pub(crate) Level);

/// Some text is not the name of a level that this CPU has.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected a level that this CPU has: {}", Vec::from_iter(Vectors::available().map(Vectors::name)).join(", "))]
#[non_exhaustive]
pub struct ParseVectorsError;

impl Vectors {
    /// The widest level.
    pub fn best() -> Self {
        Self(Level::new())
    }

    /// Every level, from the widest down to `portable`.
    pub fn available() -> impl Iterator<Item = Self> {
        Self::best().and_narrower().map(|(_, level)| level)
    }

    /// One of `avx512`, `avx2`, `sse4.2`, `sse2`, `neon` and `portable`.
    pub fn name(self) -> &'static str {
        self.and_narrower().next().expect("every level includes the portable one").0
    }

    /// This level and all that it includes, from the widest down, each with its name.
    fn and_narrower(self) -> impl Iterator<Item = (&'static str, Self)> {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let levels = [
            self.0.as_avx512().map(|it| ("avx512", Self(Level::Avx512(it)))),
            self.0.as_avx2().map(|it| ("avx2", Self(Level::Avx2(it)))),
            self.0.as_sse4_2().map(|it| ("sse4.2", Self(Level::Sse4_2(it)))),
            self.0.as_sse2().map(|it| ("sse2", Self(Level::Sse2(it)))),
        ];
        // Of the other CPUs that Unix and Windows run on, only 64-bit Arm has a level of its own.
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
        let levels = [(!self.0.is_fallback()).then_some(("neon", self))];
        levels.into_iter().flatten().chain([("portable", Self(Level::fallback()))])
    }
}

/// The [`best`](Self::best).
impl Default for Vectors {
    fn default() -> Self {
        Self::best()
    }
}

impl FromStr for Vectors {
    type Err = ParseVectorsError;

    fn from_str(text: &str) -> Result<Self, ParseVectorsError> {
        Self::available().find(|level| level.name() == text).ok_or(ParseVectorsError)
    }
}

impl fmt::Display for Vectors {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

impl PartialEq for Vectors {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl Eq for Vectors {}

impl Hash for Vectors {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name().hash(state);
    }
}

/// Starts to bring `item` into the cache, where the CPU has a way to ask for that.
#[inline(always)]
pub(crate) fn prefetch<S: Simd, T>(_simd: S, _item: &T) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse) = _simd.level().as_sse2() {
        fearless_simd::kernel!(
            #[inline(always)]
            fn hint(_sse: Sse2, address: *const i8) {
                std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address);
            }
        );
        hint(sse, std::ptr::from_ref(_item).cast());
    }
}

/// Whether one instruction can pick any byte of a segment for each lane. Without it, a table lookup
/// in a vector is slower than one in memory.
#[inline(always)]
pub(crate) fn has_byte_shuffle<S: Simd>(simd: S) -> bool {
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    return simd.level().as_sse4_2().is_some();
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    return !simd.level().is_fallback();
}
