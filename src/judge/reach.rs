//! Which targets a button set can reach, by arithmetic and without any search over keys.

use std::sync::{LazyLock, OnceLock};

use crate::calc::{Buttons, Key, PerSet, Target};

/// The targets that one button set reaches, as a bit for each value up to the largest target.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct TargetSet([u64; (Target::MAX + 1).div_ceil(64)]);

impl TargetSet {
    #[inline]
    pub fn contains(&self, value: usize) -> bool {
        self.0[value / 64] >> (value % 64) & 1 == 1
    }

    /// Adds a value, unless it is too large for a target.
    fn add(&mut self, value: usize) {
        if value <= Target::MAX {
            self.0[value / 64] |= 1 << (value % 64);
        }
    }
}

/// Answers for any button set, each worked out once. It allocates nothing until it is asked.
#[derive(Default)]
pub(crate) struct Reachable(LazyLock<PerSet<OnceLock<Box<TargetSet>>>>);

impl Reachable {
    #[inline]
    pub fn contains(&self, buttons: Buttons, target: Target) -> bool {
        self.targets(buttons).contains(target.index())
    }

    #[inline]
    pub fn targets(&self, buttons: Buttons) -> &TargetSet {
        let buttons = simplify(buttons);
        self.0[buttons].get_or_init(|| Box::new(reachable_values(buttons)))
    }
}

/// A set that reaches the same targets. Few sets are left, so their tables stay in the CPU's cache.
#[inline]
fn simplify(buttons: Buttons) -> Buttons {
    let bit = |key| 1 << key as u16;
    let (bits, nonzero_digits) = (buttons.index() as u16, bit(Key::Plus) - bit(Key::One));
    // This is not `Buttons::can_subtract`, so that the judge shares no mistake with the search.
    let can_subtract =
        buttons.works(Key::Minus) | (buttons.works(Key::Plus) & buttons.works(Key::Negate));
    Buttons::from_bits(if can_subtract {
        bits & nonzero_digits | bit(Key::Minus)
    } else if buttons.works(Key::Plus) {
        // Squaring, multiplying and appending a zero are all repeated addition.
        bits & nonzero_digits | bit(Key::Plus)
    } else {
        bits & !bit(Key::Negate)
    })
}

fn reachable_values(buttons: Buttons) -> TargetSet {
    let digits: Vec<usize> = buttons.iter().filter_map(Key::digit).map(usize::from).collect();
    let mut values = TargetSet::default();

    // With subtraction, exactly the multiples of the digits' greatest common divisor.
    if buttons.works(Key::Minus) {
        if let divisor @ 1.. = digits.iter().copied().fold(0, gcd) {
            (0..=Target::MAX).step_by(divisor).for_each(|value| values.add(value));
        }
        return values;
    }

    // Without it magnitudes never shrink, so each value only leads on to larger ones.
    digits.iter().for_each(|&digit| values.add(digit));
    for value in 1..=Target::MAX {
        if !values.contains(value) {
            continue;
        }
        if value <= Target::MAX / 10 {
            digits.iter().for_each(|digit| values.add(10 * value + digit));
        }
        // With `+`, every reachable value is a sum of single digits, so adding one at a time finds all.
        if buttons.works(Key::Plus) {
            digits.iter().for_each(|digit| values.add(value + digit));
        }
        if buttons.works(Key::Square) {
            values.add(value * value);
        }
        if buttons.works(Key::Times) {
            for factor in 2..=value.min(Target::MAX / value) {
                if values.contains(factor) {
                    values.add(value * factor);
                }
            }
        }
    }
    values
}

fn gcd(a: usize, b: usize) -> usize {
    if b == 0 { a } else { gcd(b, a % b) }
}
