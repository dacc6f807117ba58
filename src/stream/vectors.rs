//! The vector instructions in use, chosen at run time.

use fearless_simd::Level;

/// A level of vector instructions that this CPU has.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Vectors(pub Level);

impl Vectors {
    /// The widest level.
    pub fn best() -> Self {
        Self(Level::new())
    }
}

#[cfg(any(feature = "cli", test, fuzzing))]
impl Vectors {
    /// Every level, from the widest down to `portable`.
    pub fn available() -> impl Iterator<Item = Self> {
        let best = Level::new();
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let levels = [
            best.as_avx512().map(Level::Avx512),
            best.as_avx2().map(Level::Avx2),
            best.as_sse4_2().map(Level::Sse4_2),
            best.as_sse2().map(Level::Sse2),
        ];
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
        let levels = [(!best.is_fallback()).then_some(best)];
        levels.into_iter().flatten().chain([Level::fallback()]).map(Self)
    }

    #[cfg(feature = "cli")]
    pub fn name(self) -> &'static str {
        match self.0 {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Avx512(_) => "avx512",
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Avx2(_) => "avx2",
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Sse4_2(_) => "sse4.2",
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Sse2(_) => "sse2",
            #[cfg(target_arch = "aarch64")]
            Level::Neon(_) => "neon",
            _ => "portable",
        }
    }
}
