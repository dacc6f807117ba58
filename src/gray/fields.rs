//! The list of the fields that hold words.

use std::str::FromStr;

use crate::lines::{MAX_ROW, decimal};

/// A line of nothing but delimiters has one field more than it has bytes. This is rounded up, so that
/// a range with no end sets every bit of [`Fields`] that is left.
const MOST_FIELDS: usize = (MAX_ROW + 1).next_multiple_of(64);

/// The fields of a line that hold words, counted from 1.
///
/// The text form is a list as `cut -f` takes it, such as `2`, `2,4`, `2-4` or `3-`, and `-` is all fields.
/// A line must have every field whose number is written in the list.
///
/// ```
/// use tristream::gray::Fields;
///
/// assert_eq!("2-4".parse::<Fields>(), "4,3,2".parse());
/// assert_eq!("-".parse(), Ok(Fields::ALL));
/// assert!("0".parse::<Fields>().is_err());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fields {
    /// A bit for each field that is chosen, the first field lowest.
    chosen: [u64; MOST_FIELDS / 64],
    /// The highest number in the list, or 0 if it has none.
    pub(super) last_named: usize,
}

/// Some text is not a list of [`Fields`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected fields from 1 to {MAX_ROW}, such as 2, 2,4, 2-4 or 3-, or - for all")]
#[non_exhaustive]
pub struct ParseFieldsError;

impl Fields {
    /// As many fields as each line has.
    pub const ALL: Self = Self { chosen: [u64::MAX; _], last_named: 0 };

    #[inline(always)]
    pub(super) fn contains(&self, number: usize) -> bool {
        self.chosen[(number - 1) / 64] >> ((number - 1) % 64) & 1 == 1
    }

    /// Whether the list has a range with no end, such as `3-`.
    pub(super) fn has_open_range(&self) -> bool {
        self.contains(MOST_FIELDS)
    }
}

impl FromStr for Fields {
    type Err = ParseFieldsError;

    fn from_str(list: &str) -> Result<Self, ParseFieldsError> {
        let bound = |text: &str| match decimal(text.as_bytes()).map(|number| number as usize) {
            None if text.is_empty() => Ok(None),
            Some(number @ 1..=MAX_ROW) => Ok(Some(number)),
            _ => Err(ParseFieldsError),
        };
        let mut fields = Self { chosen: [0; _], last_named: 0 };
        for item in list.split([',', ' ', '\t']) {
            let (first, last) = item.split_once('-').unwrap_or((item, item));
            let (first, last) = (bound(first)?, bound(last)?);
            let bits = first.unwrap_or(1) - 1..last.unwrap_or(MOST_FIELDS);
            if item.is_empty() || bits.is_empty() {
                return Err(ParseFieldsError);
            }
            bits.for_each(|bit| fields.chosen[bit / 64] |= 1 << (bit % 64));
            fields.last_named = fields.last_named.max(last.or(first).unwrap_or(0));
        }
        Ok(fields)
    }
}
