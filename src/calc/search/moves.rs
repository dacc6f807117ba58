//! The moves of the search: runs of keys that turn one screen value into another.
//!
//! A move starts and ends in a [`Mode`]. In `Pending` an operator has just been pressed, which has put
//! the result so far on the screen. In `Shown` no operator is waiting.
//!
//! All operators show the same result, so a *path*, the keys that lead to a value, can end in `Pending`
//! and leave open which one was pressed. Its cost counts that key, but its keys lack it. The next move
//! supplies the operator as its own first key, and need not pay for it again. So a move's cost is its keys,
//! less one if it starts in `Pending`, plus one if it ends there. The answer `7 + 4 2 n` is the number `7` (1),
//! an open operator (1), and the move `+ 4 2 n` (3).
//!
//! In this table `v` is a positive value before the move. A `+` that adds may also be `-`, and one that does
//! not may be any operator. A key in brackets is already paid for, and `?` is the open operator. Each
//! further digit costs one more.
//!
//! | made by | example | result | cost | from | to |
//! |---|---|---|--:|---|---|
//! | `unary_moves` | `n`, `s` | `-v`, `v²` | 1 | `Shown` | `Shown` |
//! | | `(+) n`, `(+) s` | `-v`, `v²` | 1 | `Pending` | `Shown` |
//! | `operand_moves` | `(+) 4 ?`, `(*) 4 ?` | `v + 4`, `4v` | 2 | `Pending` | `Pending` |
//! | | `(+) 4 n`, `(*) 4 s` | `v - 4`, `16v` | 2 | `Pending` | `Shown` |
//! | `append_moves` | `ms mr 2` | `10v + 2` | 3 | `Shown` | `Shown` |
//! | | `(+) ms ac mr 2` | `10v + 2` | 4 | `Pending` | `Shown` |
//! | `recall_moves` | `(+) ms mr ?`, `(*) ms mr ?` | `2v`, `v²` | 3 | `Pending` | `Pending` |
//! | | `(+) ms mr 8 ?` | `v + (10v + 8)` | 4 | `Pending` | `Pending` |
//! | | `(+) ms mr + mr ?` | `3v` | 5 | `Pending` | `Pending` |
//! | | `(+) ms mr s` | `v + v²` | 3 | `Pending` | `Shown` |
//! | | `(+) ms mr 8 n` | `v - (10v + 8)` | 4 | `Pending` | `Shown` |
//! | `repeat_moves` | `(+) 7 ms + mr ?` | `v + 2 × 7` | 5 | `Pending` | `Pending` |
//!
//! A move that only adds a number is kept as that number, its *addend*, so the search can apply it to a
//! whole set of values with one shift. Any other is kept as a [`Scaling`].
//!
//! Moves are made one cost at a time. Each function of [`MoveBuilder`] subtracts the cost of a move's other
//! keys from the cost wanted, and so learns how many digits the operand must have.

use fearless_simd::{i16x16, prelude::*};

use self::Mode::{Pending, Shown};
use super::values::{FAR, NEAR, PerValue, ValueSet};
use crate::calc::Key::{Clear, Minus, Negate, Plus, Recall, Square, Store, Times, Zero};
use crate::calc::answers::PackedKeys;
use crate::calc::{Buttons, Key};

/// The highest cost of a move.
pub(super) const MAX_COST: usize = 10;

/// A set with more digits than this goes without the moves that have long operands or several
/// recalls. They would seldom help it, and there would be many of them.
const FEW_DIGITS: usize = 4;

/// The most digits in a typed number.
const MAX_DIGITS: usize = 4;

/// The most times that one move adds or subtracts a stored value.
const MAX_USES: i32 = 3;

/// The state of the calculator where a move starts or ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    /// PENDING, with the choice of operator still open.
    Pending,
    /// EMPTY, WAIT or GET1.
    Shown,
}

/// A number that can be typed.
#[derive(Clone, Copy)]
pub(super) struct TypedNumber {
    pub value: i32,
    pub keys: PackedKeys,
}

/// The function that takes `v` to `square * v * v + linear * v + offset * sign(v)`.
///
/// The offset takes the sign of `v` because it comes from appended digits: `-7` then `3` is `-73`.
#[derive(Clone, Copy)]
struct Polynomial {
    square: i32,
    linear: i32,
    offset: i32,
}

const NEGATED: Polynomial = Polynomial { square: 0, linear: -1, offset: 0 };
const SQUARED: Polynomial = Polynomial { square: 1, linear: 0, offset: 0 };

/// A move that does more than add a number: it multiplies, squares or appends digits.
#[derive(Clone, Copy)]
pub(super) struct Scaling {
    polynomial: Polynomial,
    /// A value of a greater magnitude than this has a result that is not near.
    pub reach: i32,
    pub from: Mode,
    pub keys: PackedKeys,
}

impl Scaling {
    /// The values must be within its reach, so that the results fit in 16 bits.
    #[inline(always)]
    pub fn apply<S: Simd>(&self, values: i16x16<S>) -> i16x16<S> {
        let signs = values.max(-1).min(1);
        let Polynomial { square, linear, offset } = self.polynomial;
        (values * square as i16 + linear as i16) * values + signs * offset as i16
    }
}

/// The moves of one cost that end in one mode.
#[derive(Default)]
pub(super) struct MoveGroup {
    /// For each move that only adds a number, that number. These all start from PENDING.
    pub addends: ValueSet,
    pub scalings: Vec<Scaling>,
}

/// The moves of a button set. Those of each cost are made when the search first needs them.
#[derive(Default)]
pub(super) struct Moves {
    /// For each number of digits, in ascending order. With no digits there is one, of no keys.
    typed: [Vec<TypedNumber>; MAX_DIGITS + 1],
    /// Indexed by cost and final mode.
    groups: [[MoveGroup; 2]; MAX_COST + 1],
    /// The keys of the cheapest move for each addend.
    pub addend_keys: PerValue<PackedKeys>,
    /// The addends of all groups, so that only the cheapest move for each is kept.
    known_addends: ValueSet,
}

impl Moves {
    pub fn group(&self, cost: usize, to: Mode) -> &MoveGroup {
        &self.groups[cost][to as usize]
    }

    /// The numbers of `len` digits, once [`make`](Self::make) has come that far.
    pub fn typed(&self, len: usize) -> &[TypedNumber] {
        self.typed.get(len).map_or(&[], Vec::as_slice)
    }

    pub fn clear(&mut self) {
        for group in self.groups.as_flattened_mut() {
            group.addends.clear();
            group.scalings.clear();
        }
        self.known_addends.clear();
        self.typed.iter_mut().for_each(Vec::clear);
        self.typed[0].push(TypedNumber { value: 0, keys: PackedKeys::EMPTY });
    }

    /// Lists the numbers of `len` digits, by appending a digit to those of one fewer.
    fn list_typed(&mut self, buttons: Buttons, len: usize) {
        let has_far = buttons.can_subtract() && self.typed[1].len() <= FEW_DIGITS;
        let limit = if has_far { FAR } else { NEAR };
        let (shorter, longer) = self.typed.split_at_mut(len);
        let starts = shorter[len - 1].iter().filter(|start| start.value > 0 || len == 1);
        for start in starts.take_while(|start| 10 * start.value < limit) {
            longer[0].extend(buttons.digits().map(|digit| TypedNumber {
                value: 10 * start.value + digit as i32,
                keys: start.keys.push(digit),
            }));
        }
    }

    /// Makes what the search needs to find the values of `layer` keys, after it has made that for all fewer:
    /// the numbers of that many digits, and the moves that cost one key less.
    pub fn make(&mut self, buttons: Buttons, layer: usize) {
        if layer < self.typed.len() {
            self.list_typed(buttons, layer);
        }
        let cost @ 1..=MAX_COST = layer - 1 else { return };
        let Self { typed, groups, addend_keys, known_addends } = self;
        let groups = &mut groups[cost];
        let mut builder = MoveBuilder { buttons, cost, typed, groups, addend_keys, known_addends };
        builder.unary_moves();
        builder.operand_moves();
        builder.append_moves();
        builder.recall_moves();
        builder.repeat_moves();
    }
}

/// Makes the moves of one cost.
struct MoveBuilder<'a> {
    buttons: Buttons,
    cost: usize,
    typed: &'a [Vec<TypedNumber>; MAX_DIGITS + 1],
    groups: &'a mut [MoveGroup; 2],
    addend_keys: &'a mut PerValue<PackedKeys>,
    known_addends: &'a mut ValueSet,
}

impl<'a> MoveBuilder<'a> {
    /// `n` and `s`.
    fn unary_moves(&mut self) {
        for (key, polynomial) in [(Negate, NEGATED), (Square, SQUARED)] {
            if self.cost == 1 && self.buttons.works(key) {
                self.scale(Shown, PackedKeys::of(&[key]), Shown, polynomial);
                if let Some(operator) = self.buttons.operators().next() {
                    self.scale(Pending, PackedKeys::of(&[operator, key]), Shown, polynomial);
                }
            }
        }
    }

    /// An operator and a typed operand, which may be negated or squared: `+ 4 2`, `* 7 s`.
    fn operand_moves(&mut self) {
        // Besides its digits, the move pays for one key: `n`, `s` or the open operator.
        let operands = self.operands(1, MAX_DIGITS);
        // In a set with many digits, a factor has at most two.
        let multiplies = self.buttons.works(Times) && (self.cost <= 3 || self.has_few_digits());
        for (unary, to) in [(None, Pending), (Some(Negate), Shown), (Some(Square), Shown)] {
            if unary.is_some_and(|key| !self.buttons.works(key)) {
                continue;
            }
            let tail = PackedKeys::of(unary.as_slice());
            let apply = |value: i32| match unary {
                None => value,
                Some(Negate) => -value,
                Some(_) => value * value,
            };
            let up_to = |limit| operands.iter().take_while(move |it| apply(it.value).abs() < limit);
            for (operator, sign) in self.signs() {
                let head = PackedKeys::of(&[operator]);
                for operand in up_to(FAR) {
                    self.add(head.then(operand.keys).then(tail), to, sign * apply(operand.value));
                }
            }
            if multiplies {
                for operand in up_to(NEAR / 2).filter(|operand| operand.value > 1) {
                    let keys = PackedKeys::of(&[Times]).then(operand.keys).then(tail);
                    let product = Polynomial { square: 0, linear: apply(operand.value), offset: 0 };
                    self.scale(Pending, keys, to, product);
                }
            }
        }
    }

    /// Digits appended to a result, by way of the memory: `ms mr 2`.
    fn append_moves(&mut self) {
        let operator = self.buttons.operators().next();
        let mut append = |from, head: &[Key], head_cost| {
            self.for_each_suffix(head_cost, 1..=2, |this, suffix, power| {
                let appended = Polynomial { square: 0, linear: power, offset: suffix.value };
                this.scale(from, PackedKeys::of(head).then(suffix.keys), Shown, appended);
            });
        };
        append(Shown, &[Store, Recall], 2);
        if let Some(operator) = operator {
            // The cost of reaching PENDING already counts the operator.
            append(Pending, &[operator, Store, Clear, Recall], 3);
        }
    }

    /// The left operand, stored and then recalled as the right one, perhaps several times over and
    /// perhaps with digits appended: `+ ms mr`, `+ ms mr + mr 8`, `- ms mr s`.
    fn recall_moves(&mut self) {
        for (operator, sign) in self.signs() {
            let mut head = PackedKeys::of(&[operator, Store, Recall]);
            for recalls in 1..=MAX_USES {
                // Before the last recall, the result so far is `multiple * v`.
                let multiple = 1 + sign * (recalls - 1);
                // The move pays for `ms`, and for each `mr` and the key after it.
                let cost = 1 + 2 * recalls as usize;
                let longest = if recalls == 1 || self.has_few_digits() { 2 } else { 0 };
                self.for_each_suffix(cost, 0..=longest, |this, suffix, power| {
                    // The last operand is `v` with the suffix appended.
                    let keys = head.then(suffix.keys);
                    let result = |last_sign| Polynomial {
                        square: 0,
                        linear: multiple + last_sign * power,
                        offset: last_sign * suffix.value,
                    };
                    this.scale(Pending, keys, Pending, result(sign));
                    if this.buttons.works(Negate) {
                        this.scale(Pending, keys.push(Negate), Shown, result(-sign));
                    }
                });
                if self.cost == cost && self.buttons.works(Square) {
                    let result = Polynomial { square: sign, linear: multiple, offset: 0 };
                    self.scale(Pending, head.push(Square), Shown, result);
                }
                head = head.push(operator).push(Recall);
            }
        }
        if self.cost == 3 && self.buttons.works(Times) {
            self.scale(Pending, PackedKeys::of(&[Times, Store, Recall]), Pending, SQUARED);
        }
    }

    /// A long operand, stored and then added again: `+ 1 1 1 ms + mr + mr`.
    fn repeat_moves(&mut self) {
        if !self.has_few_digits() {
            return;
        }
        for (operator, sign) in self.signs() {
            let mut tail = PackedKeys::of(&[Store]);
            for times in 2..=MAX_USES {
                tail = tail.push(operator).push(Recall);
                // Besides its digits, the move pays for `ms`, each `+ mr` and the open operator.
                for operand in self.operands(2 * times as usize, MAX_DIGITS - 1) {
                    let keys = PackedKeys::of(&[operator]).then(operand.keys).then(tail);
                    self.add(keys, Pending, sign * times * operand.value);
                }
            }
        }
    }

    /// The numbers of up to `longest` digits that bring `other_cost` up to the cost wanted.
    fn operands(&self, other_cost: usize, longest: usize) -> &'a [TypedNumber] {
        match self.cost.saturating_sub(other_cost) {
            len if (1..=longest).contains(&len) => &self.typed[len],
            _ => &[],
        }
    }

    /// Calls `make` with the digits that can be appended to bring `other_cost` up to the cost wanted, and with
    /// the power of ten that they multiply by.
    fn for_each_suffix(
        &mut self,
        other_cost: usize,
        lens: std::ops::RangeInclusive<usize>,
        mut make: impl FnMut(&mut Self, TypedNumber, i32),
    ) {
        let Some(len) = self.cost.checked_sub(other_cost).filter(|len| lens.contains(len)) else {
            return;
        };
        let typed = self.typed;
        let power = 10_i32.pow(len as u32);
        for &suffix in &typed[len] {
            make(self, suffix, power);
        }
        // Unlike a number, a suffix can start with 0.
        if len == 2 && self.buttons.works(Zero) {
            for &TypedNumber { value, keys } in &typed[1] {
                make(self, TypedNumber { value, keys: PackedKeys::of(&[Zero]).then(keys) }, power);
            }
        }
    }

    /// The working ones of `+` and `-`, each with its sign.
    fn signs(&self) -> impl Iterator<Item = (Key, i32)> + use<> {
        let buttons = self.buttons;
        [(Plus, 1), (Minus, -1)].into_iter().filter(move |&(key, _)| buttons.works(key))
    }

    fn has_few_digits(&self) -> bool {
        self.typed[1].len() <= FEW_DIGITS
    }

    /// Records a move that starts in PENDING and adds a number, unless an earlier move adds the same.
    #[inline(always)]
    fn add(&mut self, keys: PackedKeys, to: Mode, addend: i32) {
        // No left operand is below `-NEAR`, so a greater addend gives no near value.
        if addend < 2 * NEAR && !self.known_addends.contains(addend) {
            self.known_addends.insert(addend);
            self.groups[to as usize].addends.insert(addend);
            self.addend_keys[addend] = keys;
        }
    }

    /// Records a [`Scaling`], unless its result is always 0, as that of `- ms mr` is.
    fn scale(&mut self, from: Mode, keys: PackedKeys, to: Mode, polynomial: Polynomial) {
        let reach = match (polynomial.square, polynomial.linear) {
            (0, 0) => return,
            (0, linear) => NEAR / linear.abs(),
            (_, linear) => NEAR.isqrt() + linear.abs(),
        };
        debug_assert!(keys.is_complete());
        self.groups[to as usize].scalings.push(Scaling { polynomial, reach, from, keys });
    }
}
