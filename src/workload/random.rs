//! Random numbers that are the same on every platform, and that can be skipped in logarithmic time.
//!
//! The generator is xoshiro256++. It is written out here because skipping needs its state, which
//! the crates that implement it keep private.

use std::sync::OnceLock;

use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};

/// A sequence of random 64-bit numbers. Taking one is called a draw.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Random(Bits);

impl Random {
    pub fn new(seed: u64) -> Self {
        let mut seeder = SplitMix64::seed_from_u64(seed);
        Self(std::array::from_fn(|_| seeder.next_u64()))
    }

    #[inline(always)]
    pub fn draw(&mut self) -> u64 {
        let [a, _, _, d] = self.0;
        self.0 = next_state(self.0);
        a.wrapping_add(d).rotate_left(23).wrapping_add(a)
    }

    /// A number below `end`, from one draw.
    #[inline(always)]
    pub fn below(&mut self, end: usize) -> usize {
        Dice(self.draw()).roll(end)
    }

    /// Takes one draw for each item but the first.
    #[inline(always)]
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in 1..items.len() {
            items.swap(last, self.below(last + 1));
        }
    }

    /// Hands over the next `draws` draws: returns a generator that starts with them, and skips them.
    pub fn split_off(&mut self, draws: u64) -> Self {
        let start = self.clone();
        self.skip(draws);
        start
    }

    #[inline(always)]
    pub fn skip(&mut self, mut draws: u64) {
        // A jump costs about as much as `DEGREE` draws.
        while draws >= DEGREE as u64 {
            self.0 = apply(jump(draws.ilog2() as usize), next_state, self.0);
            draws -= 1 << draws.ilog2();
        }
        for _ in 0..draws {
            self.draw();
        }
    }
}

/// What a draw does to the generator's state.
#[inline(always)]
fn next_state([a, b, c, d]: Bits) -> Bits {
    [a ^ b ^ d, a ^ b ^ c, a ^ c ^ b << 17, (b ^ d).rotate_left(45)]
}

/// Several small choices out of one draw. They are even enough while the product of their ranges
/// stays far below 2^64.
pub(super) struct Dice(pub u64);

impl Dice {
    /// A number below `sides`.
    #[inline(always)]
    pub fn roll(&mut self, sides: usize) -> usize {
        let product = u128::from(self.0) * sides as u128;
        self.0 = product as u64;
        (product >> 64) as usize
    }
}

/// A state of the generator, or a polynomial over GF(2) in which bit `k` is the term x^k.
type Bits = [u64; 4];

/// How many bits those have.
const DEGREE: usize = 256;

/// A draw is a linear map of the state's bits. This is that map's characteristic polynomial,
/// without its term x^256.
const CHARACTERISTIC: Bits =
    [0x9d11_6f2b_b0f0_f001, 0x0280_002b_cefd_1a5e, 0x04b4_edcf_2625_9f85, 0x0003_c03c_3f3e_cb19];

/// The polynomial that skips 2^`k` draws. A linear map is a root of its characteristic polynomial,
/// so `n` draws have the same effect as the remainder of x^n by that polynomial.
fn jump(k: usize) -> Bits {
    static JUMPS: [OnceLock<Bits>; 64] = [const { OnceLock::new() }; _];

    // The first is x, and each later one is the square of the one before.
    *JUMPS[k].get_or_init(|| match k {
        0 => [0b10, 0, 0, 0],
        _ => apply(jump(k - 1), times_x, jump(k - 1)),
    })
}

/// Applies a polynomial of the linear map `step` to `value`. That is the sum, over the terms x^k,
/// of `value` after `k` steps.
///
/// With [`next_state`] it moves a generator ahead, and with [`times_x`] it multiplies two polynomials.
fn apply(polynomial: Bits, step: impl Fn(Bits) -> Bits, mut value: Bits) -> Bits {
    let mut sum = [0; 4];
    for power in 0..DEGREE {
        let has_term = polynomial[power / 64] >> (power % 64) & 1 == 1;
        sum = add_if(has_term, sum, value);
        value = step(value);
    }
    sum
}

/// Multiplies a polynomial by x, and takes the remainder by the characteristic polynomial.
fn times_x([a, b, c, d]: Bits) -> Bits {
    let shifted = [a << 1, b << 1 | a >> 63, c << 1 | b >> 63, d << 1 | c >> 63];
    add_if(d >> 63 == 1, shifted, CHARACTERISTIC)
}

fn add_if(condition: bool, a: Bits, b: Bits) -> Bits {
    if condition { [a[0] ^ b[0], a[1] ^ b[1], a[2] ^ b[2], a[3] ^ b[3]] } else { a }
}
