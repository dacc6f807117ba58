//! The vector instructions in use, chosen at run time.

use fearless_simd::{Level, Simd};

/// A level of vector instructions that this CPU has. Every level gives the same answers.
///
/// ```
/// let slowest = tristream::Vectors::available().last().unwrap();
/// assert_eq!(slowest.name(), "portable");
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Vectors(pub(crate) Level);

impl Vectors {
    /// The widest level.
    pub fn best() -> Self {
        Self(Level::new())
    }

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

    /// One of `avx512`, `avx2`, `sse4.2`, `sse2`, `neon` and `portable`.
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
