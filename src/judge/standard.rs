//! Tells the standard spelling from the others that the parsers accept.

use std::fmt::{Display, Write};
use std::str::FromStr;

use arrayvec::ArrayString;

/// Why a text is not the standard spelling of a `T`.
pub(super) enum Departure<T: FromStr> {
    Malformed(T::Err),
    /// It is another spelling of this.
    Respelled(T),
}

/// Parses `text`, if writing the value back gives the same bytes.
pub(super) fn parse_standard<T: FromStr + Display>(text: &str) -> Result<T, Departure<T>> {
    /// A count of cases has the longest text.
    const LONGEST: usize = u64::MAX.ilog10() as usize + 1;

    let value = text.parse::<T>().map_err(Departure::Malformed)?;
    let mut standard = ArrayString::<LONGEST>::new();
    let is_same = write!(standard, "{value}").is_ok() && *standard == *text;
    if is_same { Ok(value) } else { Err(Departure::Respelled(value)) }
}
