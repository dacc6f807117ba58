//! The calculator itself, key by key.

use std::fmt;

use super::{Buttons, Key, Target};

/// The screen holds this many digits, and a sign.
const SCREEN_DIGITS: u8 = 8;

/// The largest magnitude that the screen holds.
pub(super) const SCREEN_MAX: i64 = 10_i64.pow(SCREEN_DIGITS as u32) - 1;

/// The value of a screen that showed `value` after one more digit, so `-7` then `3` is `-73`.
pub(super) fn append(value: i64, digit: Key) -> i64 {
    10 * value + if value < 0 { -(digit as i64) } else { digit as i64 }
}

/// `left` and `right` joined by `+`, `-` or `*`.
pub(super) fn binary(left: i64, operator: Key, right: i64) -> i64 {
    match operator {
        Key::Plus => left + right,
        Key::Minus => left - right,
        _ => left * right,
    }
}

/// `value` after `n` or `s`.
pub(super) fn unary(key: Key, value: i64) -> i64 {
    if key == Key::Negate { -value } else { value * value }
}

/// What the calculator is in the middle of. It prints as the contest names it, such as `GET1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum State {
    /// Just switched on or cleared.
    Empty,
    /// Taking the digits of a left operand.
    Get1,
    /// An operator has been pressed, and its right operand has not begun.
    Pending,
    /// Taking the digits of a right operand.
    Get2,
    /// Showing the result of `n` or `s`.
    Wait,
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Empty => "EMPTY",
            Self::Get1 => "GET1",
            Self::Pending => "PENDING",
            Self::Get2 => "GET2",
            Self::Wait => "WAIT",
        })
    }
}

/// The text on the screen: up to 8 digits, leading zeros included, and a sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Screen {
    value: i32,
    width: u8,
}

impl Screen {
    const ZERO: Self = Self { value: 0, width: 1 };

    /// The number shown.
    pub fn value(self) -> i32 {
        self.value
    }

    /// Whether the text on the screen is that of `target`. `053` is not 53.
    pub fn shows(self, target: Target) -> bool {
        Self::of(target.get().into()) == Ok(self)
    }

    /// The target that it shows, if any.
    pub(crate) fn target(self) -> Option<Target> {
        Target::new(self.value.try_into().ok()?).filter(|&target| self.shows(target))
    }

    fn of(value: i64) -> Result<Self, PressError> {
        Self::with_width(value, value.unsigned_abs().checked_ilog10().unwrap_or(0) as u8 + 1)
    }

    fn with_width(value: i64, width: u8) -> Result<Self, PressError> {
        match i32::try_from(value) {
            Ok(value) if width <= SCREEN_DIGITS => Ok(Self { value, width }),
            _ => Err(PressError::Overflow),
        }
    }
}

impl fmt::Display for Screen {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let width = usize::from(self.width) + usize::from(self.value < 0);
        f.pad(&format!("{:0width$}", self.value))
    }
}

/// Why a key cannot be pressed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PressError {
    /// The key is not among the working buttons.
    #[error("the button '{0}' is broken")]
    Broken(Key),
    /// The screen would need more than 8 digits.
    #[error("the screen overflows its 8 digits")]
    Overflow,
}

/// The calculator.
///
/// ```
/// use tristream::calc::{Key, Machine, PressError, State};
///
/// let mut machine = Machine::new("49-s".parse().unwrap());
/// for key in [Key::Nine, Key::Minus, Key::Four, Key::Square] {
///     machine.press(key)?;
/// }
/// assert_eq!((machine.state(), machine.screen().value()), (State::Wait, -7));
/// assert_eq!(machine.press(Key::Plus), Err(PressError::Broken(Key::Plus)));
/// # Ok::<(), PressError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Machine {
    buttons: Buttons,
    state: State,
    screen: Screen,
    x: i32,
    operator: Option<Key>,
    memory: i32,
}

impl Machine {
    /// A calculator that has just been switched on.
    pub fn new(buttons: Buttons) -> Self {
        Self { buttons, state: State::Empty, screen: Screen::ZERO, x: 0, operator: None, memory: 0 }
    }

    /// Presses a key.
    ///
    /// # Errors
    ///
    /// If the key is broken or the screen would overflow. The calculator is then unchanged.
    pub fn press(&mut self, key: Key) -> Result<(), PressError> {
        if !self.buttons.works(key) {
            return Err(PressError::Broken(key));
        }
        let shown = i64::from(self.screen.value);
        match key {
            Key::Store => self.memory = self.screen.value,
            Key::Recall => self.enter(Screen::of(self.memory.into())?),
            Key::Clear => *self = Self { memory: self.memory, ..Self::new(self.buttons) },
            Key::Negate | Key::Square => self.conclude(Screen::of(unary(key, shown))?, None)?,
            Key::Plus | Key::Minus | Key::Times => self.conclude(self.screen, Some(key))?,
            digit if matches!(self.state, State::Get1 | State::Get2) => {
                self.enter(Screen::with_width(append(shown, digit), self.screen.width + 1)?);
            }
            digit => self.enter(Screen::of(digit as i64)?),
        }
        Ok(())
    }

    /// What the calculator is in the middle of.
    pub fn state(&self) -> State {
        self.state
    }

    /// What the calculator shows.
    pub fn screen(&self) -> Screen {
        self.screen
    }

    /// The left operand, X.
    pub fn x(&self) -> i32 {
        self.x
    }

    /// The pending operator: `+`, `-` or `*`.
    pub fn operator(&self) -> Option<Key> {
        self.operator
    }

    /// The memory, M.
    pub fn memory(&self) -> i32 {
        self.memory
    }

    /// Shows an operand that more digits can be appended to.
    fn enter(&mut self, screen: Screen) {
        self.screen = screen;
        self.state = if self.operator.is_some() { State::Get2 } else { State::Get1 };
    }

    /// Applies the pending operator if `operand` is its right operand, and keeps the result.
    fn conclude(&mut self, operand: Screen, next: Option<Key>) -> Result<(), PressError> {
        self.screen = match (self.state, self.operator) {
            (State::Get2, Some(operator)) => {
                Screen::of(binary(self.x.into(), operator, operand.value.into()))?
            }
            _ => operand,
        };
        self.x = self.screen.value;
        self.operator = next;
        self.state = if next.is_some() { State::Pending } else { State::Wait };
        Ok(())
    }
}
