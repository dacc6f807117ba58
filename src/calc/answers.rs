//! The answers for one button set, in eight bytes each, so that all sets fit in memory together.

use super::{Key, Target};
use crate::stream::Output;

/// A button is one nibble: its place in [`Key`]. A memory key is this nibble and then another.
const ESCAPE: u64 = 15;

/// The nibbles that fit above a byte of length.
const CAPACITY: usize = 14;

/// Keys as nibbles, the last key lowest, above a byte that counts the nibbles. If there are more
/// than [`CAPACITY`], the count is still right but only the last ones are kept.
#[derive(Clone, Copy, Default)]
pub(super) struct Packed(u64);

impl Packed {
    pub const EMPTY: Self = Self(0);

    #[inline(always)]
    pub fn of(keys: &[Key]) -> Self {
        keys.iter().fold(Self::EMPTY, |packed, &key| packed.push(key))
    }

    #[inline(always)]
    pub fn push(self, key: Key) -> Self {
        match (key as u64).checked_sub(ESCAPE) {
            None => self.then(Self((key as u64) << 8 | 1)),
            Some(second) => self.then(Self((ESCAPE << 4 | second) << 8 | 2)),
        }
    }

    /// These keys followed by `next`, which is whole.
    #[inline(always)]
    pub fn then(self, next: Self) -> Self {
        Self(((self.0 & !0xFF) << (4 * next.len())) + next.0 + self.len() as u64)
    }

    /// The keys that follow `prefix`.
    pub fn after(self, prefix: Self) -> Self {
        let len = self.len() - prefix.len();
        Self((self.0 & !0xFF & !u64::MAX.unbounded_shl(8 + 4 * len as u32)) + len as u64)
    }

    #[inline(always)]
    pub fn is_whole(self) -> bool {
        self.len() <= CAPACITY
    }

    pub fn keys(self) -> impl Iterator<Item = Key> {
        let mut nibbles = (0..self.len()).rev().map(move |at| self.0 >> (8 + 4 * at) & 15);
        std::iter::from_fn(move || {
            let first = nibbles.next()?;
            let second = if first == ESCAPE { nibbles.next()? } else { 0 };
            Some(Key::ALL[(first + second) as usize])
        })
    }

    #[inline(always)]
    fn len(self) -> usize {
        usize::from(self.0 as u8)
    }

    /// A bit for each nibble that is [`ESCAPE`].
    #[inline(always)]
    fn escapes(self) -> u64 {
        let pairs = self.0 & self.0 >> 1;
        pairs & pairs >> 2 & 0x1111_1111_1111_1100
    }
}

/// The answer for one target: [`Packed`] keys, none if it is impossible, or a place among the long
/// answers. A flag in the byte of length marks all but those that are made of buttons alone.
#[derive(Clone, Copy, Default)]
pub(super) struct Entry(u64);

impl Entry {
    const HAS_MEMORY_KEYS: u64 = 0x40;
    const IS_LONG: u64 = 0x80;

    /// For keys that are whole.
    #[inline(always)]
    pub fn of(keys: Packed) -> Self {
        Self(keys.0 | if keys.escapes() == 0 { 0 } else { Self::HAS_MEMORY_KEYS })
    }

    /// For an answer without memory keys: its buttons as nibbles from the top down, and how many.
    #[inline(always)]
    pub fn buttons(self) -> Option<(u64, usize)> {
        let len = u32::from(self.0 as u8);
        (len as usize <= CAPACITY).then(|| (self.0.rotate_right(8 + 4 * len), len as usize))
    }
}

pub(super) struct Answers {
    /// By target.
    pub entries: [Entry; Target::MAX + 1],
    /// The answers that do not fit in an entry, end to end.
    long: Vec<Key>,
}

impl Answers {
    /// Every target impossible.
    pub fn new() -> Box<Self> {
        Box::new(Self { entries: [Entry::default(); Target::MAX + 1], long: Vec::new() })
    }

    pub fn set(&mut self, target: Target, keys: &[Key]) {
        let packed = Packed::of(keys);
        self.entries[target.index()] = if packed.is_whole() {
            Entry::of(packed)
        } else {
            let start = self.long.len() as u64;
            self.long.extend_from_slice(keys);
            Entry(start << 32 | (keys.len() as u64) << 8 | Entry::IS_LONG)
        };
    }

    /// No keys if the target is impossible.
    pub fn keys(&self, target: Target) -> impl Iterator<Item = Key> {
        let Entry(entry) = self.entries[target.index()];
        let (packed, long) = if entry & Entry::IS_LONG == 0 {
            (Packed(entry & !Entry::HAS_MEMORY_KEYS), &[][..])
        } else {
            (
                Packed::EMPTY,
                &self.long[(entry >> 32) as usize..][..usize::from((entry >> 8) as u16)],
            )
        };
        packed.keys().chain(long.iter().copied())
    }

    /// Writes the line that answers `target`.
    pub fn write(&self, target: Target, output: &mut Output) {
        let mut keys = self.keys(target);
        let Some(first) = keys.next() else { return output.answer(b"impossible\n") };
        output.write(first.name().as_bytes());
        for key in keys {
            match *key.name().as_bytes() {
                [first, second] => output.write(&[b' ', first, second]),
                ref name => output.write(&[b' ', name[0]]),
            }
        }
        output.answer(b"\n");
    }
}
