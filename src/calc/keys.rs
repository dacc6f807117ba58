//! Keys, sets of working buttons, and targets.

use std::fmt;

/// A key of the calculator.
///
/// ```
/// use tristream::calc::Key;
///
/// assert_eq!("MS".parse(), Ok(Key::Store));
/// assert_eq!(Key::from_digit(7), Some(Key::Seven));
/// assert_eq!(Key::Square.to_string(), "s");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Key {
    /// `0`
    Zero,
    /// `1`
    One,
    /// `2`
    Two,
    /// `3`
    Three,
    /// `4`
    Four,
    /// `5`
    Five,
    /// `6`
    Six,
    /// `7`
    Seven,
    /// `8`
    Eight,
    /// `9`
    Nine,
    /// `+`
    Plus,
    /// `-`
    Minus,
    /// `*`
    Times,
    /// `n` negates the screen.
    Negate,
    /// `s` squares the screen.
    Square,
    /// `ms` copies the screen to the memory. It always works.
    Store,
    /// `mr` copies the memory to the screen. It always works.
    Recall,
    /// `ac` clears all but the memory. It always works.
    Clear,
}

/// The letters of the keys that can be broken, in the order of [`Key`].
pub(crate) const BUTTON_LETTERS: [u8; 15] = *b"0123456789+-*ns";

impl Key {
    #[rustfmt::skip]
    pub(crate) const ALL: [Self; 18] = {
        use Key::*;
        [
            Zero, One, Two, Three, Four, Five, Six, Seven, Eight, Nine,
            Plus, Minus, Times, Negate, Square, Store, Recall, Clear,
        ]
    };

    /// The key for a digit from 0 to 9.
    pub fn from_digit(digit: u8) -> Option<Self> {
        Self::ALL[..10].get(usize::from(digit)).copied()
    }

    /// The digit that the key types, if it types one.
    pub fn digit(self) -> Option<u8> {
        (self <= Self::Nine).then_some(self as u8)
    }

    pub(crate) const fn name(self) -> &'static str {
        #[rustfmt::skip]
        const NAMES: [&str; 18] = [
            "0", "1", "2", "3", "4", "5", "6", "7", "8", "9",
            "+", "-", "*", "n", "s", "ms", "mr", "ac",
        ];
        NAMES[self as usize]
    }

    /// The key with this name, in either case.
    #[inline]
    pub(crate) fn named(name: &[u8]) -> Option<Self> {
        const BY_LETTER: [Option<Key>; 256] = {
            let mut keys = [None; 256];
            let mut at = 0;
            while at < BUTTON_LETTERS.len() {
                keys[BUTTON_LETTERS[at] as usize] = Some(Key::ALL[at]);
                keys[BUTTON_LETTERS[at].to_ascii_uppercase() as usize] = Some(Key::ALL[at]);
                at += 1;
            }
            keys
        };
        match *name {
            [letter] => BY_LETTER[usize::from(letter)],
            _ => [Self::Store, Self::Recall, Self::Clear]
                .into_iter()
                .find(|key| key.name().as_bytes().eq_ignore_ascii_case(name)),
        }
    }

    /// Whether it is one of the 15 buttons, and not `ms`, `mr` or `ac`.
    pub(super) const fn can_break(self) -> bool {
        (self as u8) < Self::Store as u8
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The buttons that work, out of `0123456789+-*ns`. The set may be empty.
///
/// ```
/// use tristream::calc::{Buttons, Key};
///
/// let buttons: Buttons = "s 9 4 -".parse().unwrap();
/// assert_eq!(buttons.to_string(), "49-s");
/// assert_eq!((buttons.len(), buttons.is_empty()), (4, false));
/// assert!(buttons.works(Key::Four) && buttons.works(Key::Store) && !buttons.works(Key::Plus));
/// assert_eq!(Buttons::from_iter([Key::Four, Key::Nine, Key::Minus, Key::Square]), buttons);
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Buttons(u16);

impl Buttons {
    /// A calculator with nothing broken.
    pub const ALL: Self = Self(Self::SETS as u16 - 1);

    /// How many sets there are, the empty one included.
    pub(crate) const SETS: usize = 1 << BUTTON_LETTERS.len();

    /// The set with a button for each of the low 15 bits, in the order of [`Key`].
    pub(crate) fn from_bits(bits: u16) -> Self {
        Self(bits & Self::ALL.0)
    }

    pub(crate) fn index(self) -> usize {
        self.0.into()
    }

    /// Whether the key can be pressed. `ms`, `mr` and `ac` always can.
    pub fn works(self, key: Key) -> bool {
        !key.can_break() || self.0 >> key as u16 & 1 == 1
    }

    /// How many buttons work, not counting `ms`, `mr` and `ac`.
    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    /// Whether every button is broken.
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The buttons of the set, in the order of [`Key`].
    pub fn iter(self) -> ButtonKeys {
        ButtonKeys(self.0)
    }

    /// Each of the 32,768 sets in ascending order, which starts with the empty one.
    pub fn sets() -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + Clone {
        (0..=Self::ALL.0).map(Self)
    }

    /// The working ones of `0` to `9`. A digit key's discriminant is its value.
    pub(super) fn digits(self) -> ButtonKeys {
        self.between(Key::Zero, Key::Nine)
    }

    /// The working ones of `+`, `-` and `*`.
    pub(super) fn operators(self) -> ButtonKeys {
        self.between(Key::Plus, Key::Times)
    }

    /// The buttons of the set from `first` to `last`, in the order of [`Key`].
    pub(super) fn between(self, first: Key, last: Key) -> ButtonKeys {
        ButtonKeys(self.0 & ((2 << last as u16) - (1 << first as u16)))
    }

    /// Whether any target can be reached.
    pub(crate) fn has_nonzero_digit(self) -> bool {
        self.between(Key::One, Key::Nine).len() > 0
    }

    /// Whether a value can be brought closer to zero, other than by multiplying it by zero.
    pub(super) fn can_subtract(self) -> bool {
        self.works(Key::Minus) || (self.works(Key::Plus) && self.works(Key::Negate))
    }

    /// The buttons that the default search can use. Without subtraction, `n` leads nowhere.
    pub(super) fn useful(self) -> Self {
        if self.can_subtract() { self } else { Self(self.0 & !(1 << Key::Negate as u16)) }
    }

    /// The greatest common divisor of the digits, which divides every value that they can make.
    pub(super) fn divisor(self) -> Option<usize> {
        let divides_all =
            |divisor: &u8| self.digits().all(|digit| (digit as u8).is_multiple_of(*divisor));
        let largest = self.digits().last()? as u8;
        (1..=largest).rfind(divides_all).map(usize::from)
    }
}

impl FromIterator<Key> for Buttons {
    fn from_iter<I: IntoIterator<Item = Key>>(keys: I) -> Self {
        let buttons = keys.into_iter().filter(|key| key.can_break());
        Self(buttons.fold(0, |bits, key| bits | 1 << key as u16))
    }
}

impl IntoIterator for Buttons {
    type Item = Key;
    type IntoIter = ButtonKeys;

    fn into_iter(self) -> ButtonKeys {
        self.iter()
    }
}

/// The iterator of [`Buttons::iter`].
#[derive(Clone, Debug)]
pub struct ButtonKeys(u16);

impl Iterator for ButtonKeys {
    type Item = Key;

    #[inline]
    fn next(&mut self) -> Option<Key> {
        if self.0 == 0 {
            return None;
        }
        let key = Key::ALL[self.0.trailing_zeros() as usize];
        self.0 &= self.0 - 1;
        Some(key)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let len = self.0.count_ones() as usize;
        (len, Some(len))
    }
}

impl ExactSizeIterator for ButtonKeys {}

impl fmt::Display for Buttons {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.iter().try_for_each(|key| f.write_str(key.name()))
    }
}

impl fmt::Debug for Buttons {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Buttons({self})")
    }
}

/// A table with an item for each set of buttons.
pub(crate) struct PerSet<T>(pub(super) Box<[T; Buttons::SETS]>);

impl<T: Default> Default for PerSet<T> {
    fn default() -> Self {
        // By way of a slice, so that the array is never on the stack.
        let items: Box<[_]> = Buttons::sets().map(|_| T::default()).collect();
        Self(items.try_into().ok().expect("there is an item for each set"))
    }
}

impl<T> std::ops::Index<Buttons> for PerSet<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, buttons: Buttons) -> &T {
        // Every index is below `SETS`. The remainder only spares a bounds check.
        &self.0[buttons.index() % Buttons::SETS]
    }
}

/// A number to put on the screen, from 1 to 1000.
///
/// ```
/// use tristream::calc::Target;
///
/// assert_eq!("053".parse().ok(), Target::new(53));
/// assert_eq!(Target::new(1001), None);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Target(u16);

impl Target {
    pub(crate) const MAX: usize = 1000;

    /// The target with this value, if it is from 1 to 1000.
    pub fn new(value: u16) -> Option<Self> {
        (1..=Self::MAX).contains(&value.into()).then_some(Self(value))
    }

    /// The target as a number, from 1 to 1000.
    pub fn get(self) -> u16 {
        self.0
    }

    pub(crate) fn index(self) -> usize {
        self.0.into()
    }

    /// Every target, in ascending order.
    pub fn all() -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + Clone {
        (1..=Self::MAX as u16).map(Self)
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}
