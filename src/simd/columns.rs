//! Short lines turned on their side, so that each lane of a vector works on a line of its own.
//!
//! ```text
//! lines            columns
//! ADD·R1,R2        0: A M S ...
//! MOVE·R3,R14      1: D O E ...
//! SET·R9           2: D V T ...
//! ```
//!
//! Code over columns reads like code for one line that has no branches.

use fearless_simd::{prelude::*, u8x16};

/// A loop over `0..16` that is written out in full. The compiler would leave it rolled, and then
/// keep its vectors in memory instead of registers.
macro_rules! unrolled {
    ($at:ident in 0..16 => $body:block) => {
        unrolled!($at, $body, 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)
    };
    ($at:ident, $body:block, $($value:literal)*) => {$({
        let $at: usize = $value;
        $body
    })*};
}

/// The most lines that are worked on at once.
pub(crate) const MOST_LANES: usize = 64;

/// One byte for each line, in the widest vector that there is.
pub(crate) type Column<S> = <S as Simd>::u8s;

/// The first 16 bytes of each line.
pub(crate) type Columns<S> = [Column<S>; 16];

/// Turns lines into columns. `line` gives the first 16 bytes of the line for a lane.
#[inline(always)]
pub(crate) fn to_columns<'a, S: Simd>(simd: S, line: impl Fn(usize) -> &'a [u8; 16]) -> Columns<S> {
    let mut rows = [Column::<S>::splat(simd, 0); 16];
    unrolled!(at in 0..16 => {
        let line = |segment: usize| u8x16::load_array_ref(simd, line(16 * segment + at));
        rows[at] = match Column::<S>::LEN {
            16 => Column::<S>::block_splat(line(0)),
            32 => to_column(simd, line(0).combine(line(1))),
            _ => to_column(simd, line(0).combine(line(1)).combine(line(2).combine(line(3)))),
        };
    });
    transpose::<S>(rows)
}

/// Turns columns back into lines, one for each lane.
#[inline(always)]
pub(crate) fn from_columns<S: Simd>(columns: Columns<S>, lines: &mut [[u8; 16]; MOST_LANES]) {
    let rows = transpose::<S>(columns);
    unrolled!(at in 0..16 => {
        for (segment, line) in rows[at].as_slice().as_chunks().0.iter().enumerate() {
            lines[16 * segment + at] = *line;
        }
    });
}

/// For each lane, the entry of `table` at the lane's low four bits.
#[inline(always)]
pub(crate) fn look_up<S: Simd>(table: [u8; 16], indexes: Column<S>) -> Column<S> {
    Column::<S>::block_splat(u8x16::load_array(indexes.token(), table))
        .swizzle_dyn_within_blocks(indexes & 15)
}

/// Transposes the 16 by 16 bytes that the rows have in each segment.
///
/// Take a byte's row and column as one number of eight bits. Each round moves the byte to where those
/// bits are rotated by one, so four rounds swap the row and the column.
#[inline(always)]
fn transpose<S: Simd>(rows: Columns<S>) -> Columns<S> {
    shuffle::<S>(shuffle::<S>(shuffle::<S>(shuffle::<S>(rows))))
}

/// One round of [`transpose`]: it interleaves the first eight rows with the last eight.
#[inline(always)]
fn shuffle<S: Simd>(rows: Columns<S>) -> Columns<S> {
    let mut shuffled = rows;
    for at in 0..8 {
        (shuffled[2 * at], shuffled[2 * at + 1]) = interleave_segments::<S>(rows[at], rows[at + 8]);
    }
    shuffled
}

/// Interleaves within each segment. Only x86 has vectors of more than one segment.
#[inline(always)]
fn interleave_segments<S: Simd>(a: Column<S>, b: Column<S>) -> (Column<S>, Column<S>) {
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    {
        #[cfg(target_arch = "x86")]
        use std::arch::x86::*;
        #[cfg(target_arch = "x86_64")]
        use std::arch::x86_64::*;

        use fearless_simd::{kernel, u8x32, u8x64};

        kernel!(
            #[inline(always)]
            fn unpack_512(_cpu: Avx512, a: __m512i, b: __m512i) -> [__m512i; 2] {
                [_mm512_unpacklo_epi8(a, b), _mm512_unpackhi_epi8(a, b)]
            }
        );
        kernel!(
            #[inline(always)]
            fn unpack_256(_cpu: Avx2, a: __m256i, b: __m256i) -> [__m256i; 2] {
                [_mm256_unpacklo_epi8(a, b), _mm256_unpackhi_epi8(a, b)]
            }
        );
        let simd = a.token();
        if let Some(cpu) = simd.level().as_avx512() {
            let raw = |column: Column<S>| u8x64::from_slice(cpu, column.as_slice()).into();
            let column = |raw| to_column(simd, u8x64::simd_from(cpu, raw));
            let [low, high] = unpack_512(cpu, raw(a), raw(b));
            return (column(low), column(high));
        } else if let Some(cpu) = simd.level().as_avx2() {
            let raw = |column: Column<S>| u8x32::from_slice(cpu, column.as_slice()).into();
            let column = |raw| to_column(simd, u8x32::simd_from(cpu, raw));
            let [low, high] = unpack_256(cpu, raw(a), raw(b));
            return (column(low), column(high));
        }
    }
    a.interleave(b)
}

/// Changes the type of a vector that is as wide as a column. It compiles to nothing.
#[inline(always)]
fn to_column<S: Simd, T: Simd>(simd: S, vector: impl SimdBase<T, Element = u8>) -> Column<S> {
    Column::<S>::from_slice(simd, vector.as_slice())
}
