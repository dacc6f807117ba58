//! Random choices whose stream is the same on every platform.

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};

#[derive(Clone)]
pub(super) struct Random(Xoshiro256PlusPlus);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    #[inline]
    pub fn bits(&mut self) -> u64 {
        self.0.next_u64()
    }

    #[inline]
    pub fn dice(&mut self) -> Dice {
        Dice(self.bits())
    }

    #[inline]
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in 1..items.len() {
            items.swap(last, self.dice().roll(last + 1));
        }
    }
}

/// Several small choices out of one random word. They are even enough while the product of their
/// ranges stays far below 2^64.
pub(super) struct Dice(u64);

impl Dice {
    /// A number below `sides`.
    #[inline]
    pub fn roll(&mut self, sides: usize) -> usize {
        let product = u128::from(self.0) * sides as u128;
        self.0 = product as u64;
        (product >> 64) as usize
    }
}
