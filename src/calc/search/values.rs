//! Sets of screen values as bits, and tables indexed by value.

use fearless_simd::{i16x32, prelude::*, u8x64, u64x8};

use crate::calc::Target;

/// The search visits only the *near* values, from `-NEAR` to `NEAR - 1`. Doubling the range would
/// shorten only one answer in a thousand.
pub(super) const NEAR: i32 = 1024;

/// Operands of up to four digits lie within this of zero.
pub(super) const FAR: i32 = 10_000;

/// The bits of a set are kept in limbs of 64, the lowest value first.
const NEAR_LIMBS: usize = 2 * NEAR as usize / 64;

/// The bit of zero in a [`ValueSet`]. On each side there is room to read all the near values
/// shifted by any operand, and one limb more for a shift that is not a whole number of limbs.
const ORIGIN: i32 = ((FAR + NEAR + 64) as u32).next_multiple_of(64) as i32;

/// A set of near values, with a bit for each from `-NEAR` up.
#[derive(Clone, Copy, Default)]
pub(super) struct NearSet([u64; NEAR_LIMBS]);

impl NearSet {
    pub const ALL: Self = Self([u64::MAX; NEAR_LIMBS]);

    pub const ZERO: Self = Self::range(0, 0);
    pub const TARGETS: Self = Self::range(1, Target::MAX as i32);

    const fn range(mut first: i32, last: i32) -> Self {
        let mut limbs = [0; NEAR_LIMBS];
        while first <= last {
            let bit = (NEAR + first) as usize;
            limbs[bit / 64] |= 1 << (bit % 64);
            first += 1;
        }
        Self(limbs)
    }

    #[inline(always)]
    pub fn contains(&self, value: i32) -> bool {
        let bit = (NEAR + value) as usize;
        self.0.get(bit / 64).is_some_and(|limb| limb >> (bit % 64) & 1 == 1)
    }

    /// The bits of the 64 values from `start`, which is a multiple of 64.
    #[inline(always)]
    pub fn mask_from(&self, start: i32) -> u64 {
        self.0[(NEAR + start) as usize / 64]
    }

    /// A bit for each of `values` that is a member, in 64 lookups at once. The bit of a value that
    /// is not near may be anything.
    #[inline(always)]
    pub fn members_among<S: Simd>(&self, simd: S, values: &[i16; 64]) -> u64 {
        let positions =
            |at| (i16x32::from_slice(simd, &values[at..at + 32]) + NEAR as i16).cast_unsigned();
        let (first, second) = (positions(0), positions(32));
        let (byte_indexes, bit_indexes) =
            ((first >> 3).narrow(second >> 3), first.narrow(second) & 7);
        // A shuffle looks up 128 of the set's 256 bytes. So each lane looks in both halves, and the
        // top bit of its index then chooses one.
        let quarters = self.0.as_chunks::<8>().0;
        let quarter = |at: usize| u64x8::load_array(simd, quarters[at].map(u64::to_le)).to_bytes();
        let in_lower = quarter(0).concat_swizzle_dyn(quarter(1), byte_indexes & 127);
        let in_upper = quarter(2).concat_swizzle_dyn(quarter(3), byte_indexes & 127);
        let found = byte_indexes.simd_lt(128).select(in_lower, in_upper);
        let masks =
            u8x64::from_fn(simd, |lane| 1 << (lane % 8)).swizzle_dyn_within_blocks(bit_indexes);
        (found & masks).simd_ne(0).to_bitmask()
    }

    /// Takes `value` out, and says whether it was in.
    #[inline(always)]
    pub fn remove(&mut self, value: i32) -> bool {
        let bit = value.wrapping_add(NEAR) as usize;
        match self.0.get_mut(bit / 64) {
            Some(limb) if *limb >> (bit % 64) & 1 == 1 => *limb ^= 1 << (bit % 64),
            _ => return false,
        }
        true
    }

    #[inline(always)]
    pub fn count_shared(&self, other: &Self) -> usize {
        // `sum` would not be inlined, and so would be compiled without the instruction that counts.
        let mut count = 0;
        for at in 0..NEAR_LIMBS {
            count += (self.0[at] & other.0[at]).count_ones() as usize;
        }
        count
    }

    #[inline(always)]
    pub fn union(&self, other: &Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] | other.0[at]))
    }

    #[inline(always)]
    pub fn without(&self, other: &Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] & !other.0[at]))
    }

    /// Takes out each member that is `addend` plus one of `values`, and passes it to `visit`.
    /// Shifting the bits of `values` by `addend` gives all the sums at once.
    #[inline(always)]
    pub fn remove_sums<S: Simd>(
        &mut self,
        simd: S,
        values: &ValueSet,
        addend: i32,
        mut visit: impl FnMut(i32),
    ) {
        let first_bit = (ORIGIN - NEAR - addend) as usize;
        let limbs = &values.bits[first_bit / 64..][..=NEAR_LIMBS];
        let shift = first_bit as u32 % 64;
        let mut sums = Self::default();
        let mut any_sums = u64x8::splat(simd, 0);
        for at in (0..NEAR_LIMBS).step_by(8) {
            let load = |limbs: &[u64]| u64x8::from_slice(simd, &limbs[at..at + 8]);
            // The next limb moves up by `64 - shift`, in two steps because that can be 64.
            let found =
                (load(limbs) >> shift | load(&limbs[1..]) << 1 << (63 - shift)) & load(&self.0);
            found.store_slice(&mut sums.0[at..at + 8]);
            any_sums |= found;
        }
        // Most addends give no new sum at all, and the others give some in only a few limbs.
        if any_sums.simd_eq(0).all_true() {
            return;
        }
        let mut limbs_with_sums = 0;
        for limbs in sums.0.as_chunks().0.iter().rev() {
            limbs_with_sums =
                limbs_with_sums << 8 | u64x8::load_array_ref(simd, limbs).simd_ne(0).to_bitmask();
        }
        for index in set_bits(limbs_with_sums) {
            self.0[index] ^= sums.0[index];
            for bit in set_bits(sums.0[index]) {
                visit((64 * index + bit) as i32 - NEAR);
            }
        }
    }
}

/// The positions of the bits that are set, in ascending order.
#[inline(always)]
pub(super) fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(position)
    })
}

/// The unused items at the end of a [`ValueSet`]'s list, which let a vector be loaded at any value.
pub(super) const PADDING: usize = 16;

/// A set of values within [`FAR`], both as bits and as a list.
pub(super) struct ValueSet {
    bits: [u64; 2 * ORIGIN as usize / 64],
    /// The members in the order of their insertion, and then [`PADDING`].
    list: Vec<i16>,
    /// After [`assign`](Self::assign): for each limb of near values, the members before it.
    members_before: [u16; NEAR_LIMBS],
}

impl Default for ValueSet {
    fn default() -> Self {
        Self { bits: [0; _], list: vec![0; PADDING], members_before: [0; _] }
    }
}

impl ValueSet {
    #[inline(always)]
    pub fn members(&self) -> &[i16] {
        &self.list[..self.list.len() - PADDING]
    }

    #[inline(always)]
    pub fn insert(&mut self, value: i32) {
        let bit = (ORIGIN + value) as usize;
        self.bits[bit / 64] |= 1 << (bit % 64);
        let len = self.members().len();
        self.list[len] = value as i16;
        self.list.push(0);
    }

    #[inline(always)]
    pub fn contains(&self, value: i32) -> bool {
        let bit = (ORIGIN + value) as usize;
        self.bits[bit / 64] >> (bit % 64) & 1 == 1
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        if !self.members().is_empty() {
            self.bits.fill(0);
            self.list.truncate(PADDING);
        }
    }

    /// Replaces the members with those of `near`, in ascending order. After this, only values from
    /// [`NEAR`] up may be inserted.
    #[inline(always)]
    pub fn assign(&mut self, near: &NearSet) {
        // The near bits are overwritten below, so only a far member leaves a bit to clear.
        if self.members().last().is_some_and(|&last| i32::from(last) >= NEAR) {
            self.bits.fill(0);
        }
        self.bits[(ORIGIN - NEAR) as usize / 64..][..NEAR_LIMBS].copy_from_slice(&near.0);
        self.list.clear();
        for (index, limb) in near.0.into_iter().enumerate() {
            self.members_before[index] = self.list.len() as u16;
            self.list.extend(set_bits(limb).map(|bit| (64 * index + bit) as i16 - NEAR as i16));
        }
        self.list.extend([0; PADDING]);
    }

    /// The assigned members from `-reach` to `reach`, or all members if that covers the near values.
    /// Returns their number, and whole vectors that start with them.
    #[inline(always)]
    pub fn within(&self, reach: i32) -> (usize, &[[i16; PADDING]]) {
        let (start, end) = if reach < NEAR - 1 {
            (self.count_below(-reach), self.count_below(reach + 1))
        } else {
            (0, self.members().len())
        };
        (end - start, self.list[start..end + PADDING - 1].as_chunks().0)
    }

    #[inline(always)]
    fn count_below(&self, value: i32) -> usize {
        let bit = (ORIGIN + value) as usize;
        let below_in_limb = (self.bits[bit / 64] & !(u64::MAX << (bit % 64))).count_ones();
        usize::from(self.members_before[(NEAR + value) as usize / 64]) + below_in_limb as usize
    }
}

/// A table with an item for each value within [`FAR`].
pub(super) struct PerValue<T>(Box<[T; 2 * FAR as usize]>);

impl<T: Clone + Default> Default for PerValue<T> {
    fn default() -> Self {
        let items = vec![T::default(); 2 * FAR as usize];
        Self(items.try_into().ok().expect("the lengths are equal"))
    }
}

impl<T> PerValue<T> {
    pub fn starting_at(&self, value: i32) -> &[T] {
        &self.0[(FAR + value) as usize..]
    }
}

impl<T> std::ops::Index<i32> for PerValue<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, value: i32) -> &T {
        &self.0[(FAR + value) as usize]
    }
}

impl<T> std::ops::IndexMut<i32> for PerValue<T> {
    #[inline(always)]
    fn index_mut(&mut self, value: i32) -> &mut T {
        &mut self.0[(FAR + value) as usize]
    }
}
