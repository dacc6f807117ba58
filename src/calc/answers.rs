//! How answers are held: nearly all of them in one 64-bit word each.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use arrayvec::ArrayVec;
use rustc_hash::FxHashMap;

use super::{Key, Target};

/// The length of an array that is indexed by target. Its first item is not used.
pub(super) const TARGETS: usize = Target::MAX + 1;

/// The keys of one answer. It has room for more than any answer has.
pub(super) type KeyList = ArrayVec<Key, 64>;

/// A sequence of keys in one word, so that joining two takes a shift and an addition.
///
/// Each of the 15 buttons is one nibble (four bits), its index in [`Key::ALL`]. `ms`, `mr` and `ac`,
/// the memory keys, are two nibbles: [`ESCAPE`], and then 0, 1 or 2. The last key is lowest, and
/// below it is a header byte with the number of nibbles and the flag [`HAS_MEMORY_KEY`].
///
/// ```text
/// keys      nibbles   header
/// 5 3           5 3   0x02
/// 2 s ms    2 E F 0   0x84
/// ```
///
/// A sequence of more than [`CAPACITY`] nibbles loses its first ones, but still counts them.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct PackedKeys(pub u64);

/// The nibble that starts a memory key.
pub(super) const ESCAPE: u8 = 0xF;

/// The nibbles that fit above the header.
pub(super) const CAPACITY: usize = 14;

const HEADER: u64 = 0xFF;
const HAS_MEMORY_KEY: u64 = 0x80;

impl PackedKeys {
    /// No keys. As an answer, it means `impossible`.
    pub const EMPTY: Self = Self(0);

    /// Stands in for any answer that is kept in [`LongAnswers`].
    const TOO_LONG: Self = Self(CAPACITY as u64 + 1);

    /// The one or two nibbles of a key.
    pub const fn code(key: Key) -> u8 {
        if key.can_break() { key as u8 } else { ESCAPE << 4 | (key as u8 - ESCAPE) }
    }

    /// Reads an answer that has been stored where all threads can reach it.
    #[inline(always)]
    pub fn load(cell: &AtomicU64) -> Self {
        Self(cell.load(Ordering::Relaxed))
    }

    #[inline(always)]
    pub fn of(keys: &[Key]) -> Self {
        keys.iter().fold(Self::EMPTY, |packed, &key| packed.push(key))
    }

    #[inline(always)]
    pub fn push(self, key: Key) -> Self {
        let header = if key.can_break() { 1 } else { HAS_MEMORY_KEY | 2 };
        self.then(Self(u64::from(Self::code(key)) << 8 | header))
    }

    /// These keys followed by `next`, which must be complete.
    #[inline(always)]
    pub fn then(self, next: Self) -> Self {
        let shifted = (self.0 & !HEADER) << (4 * next.nibble_count());
        Self((shifted + next.0 + self.nibble_count() as u64) | self.0 & HAS_MEMORY_KEY)
    }

    #[inline(always)]
    pub fn nibble_count(self) -> usize {
        (self.0 & HEADER & !HAS_MEMORY_KEY) as usize
    }

    /// Whether no key has been lost.
    #[inline(always)]
    pub fn is_complete(self) -> bool {
        self.nibble_count() <= CAPACITY
    }

    /// Whether it is complete and has no memory key, so that each nibble is one letter.
    #[inline(always)]
    pub fn is_buttons_only(self) -> bool {
        self.0 & HEADER <= CAPACITY as u64
    }

    /// The number of keys, if it is complete.
    #[inline(always)]
    pub fn key_count(self) -> usize {
        // An escape is a nibble with all four bits set. This leaves the lowest bit of each.
        let pairs = self.0 & self.0 >> 1;
        let escapes = pairs & pairs >> 2 & 0x1111_1111_1111_1111 & !HEADER;
        self.nibble_count() - escapes.count_ones() as usize
    }

    /// The keys, if it is complete.
    pub fn keys(self) -> impl Iterator<Item = Key> {
        self.keys_after(Self::EMPTY)
    }

    /// The keys that follow `prefix`. Only these need to fit in a word.
    pub fn keys_after(self, prefix: Self) -> impl Iterator<Item = Key> {
        let count = self.nibble_count() - prefix.nibble_count();
        let mut nibbles = (0..count).rev().map(move |at| (self.0 >> (8 + 4 * at)) as u8 & 0xF);
        std::iter::from_fn(move || {
            let first = nibbles.next()?;
            let second = if first == ESCAPE { nibbles.next()? } else { 0 };
            Some(Key::ALL[usize::from(first + second)])
        })
    }
}

/// The answers of one button set that do not fit in a word: about one in 200, over all sets.
#[derive(Clone, Default)]
pub(super) struct LongAnswers {
    /// The answers end to end, which saves an allocation for each.
    keys: Vec<Key>,
    places: FxHashMap<Target, Range<u32>>,
}

impl LongAnswers {
    fn insert(&mut self, target: Target, keys: &[Key]) {
        let start = self.keys.len() as u32;
        self.keys.extend_from_slice(keys);
        self.places.insert(target, start..self.keys.len() as u32);
    }

    fn get(&self, target: Target) -> &[Key] {
        let Range { start, end } = self.places[&target];
        &self.keys[start as usize..end as usize]
    }

    /// The keys of `packed`, which is this set's answer for `target`.
    pub fn unpack(&self, packed: PackedKeys, target: Target) -> KeyList {
        if packed.is_complete() {
            packed.keys().collect()
        } else {
            self.get(target).iter().copied().collect()
        }
    }
}

/// The answers of one button set, for all targets.
#[derive(Clone)]
pub(super) struct SetAnswers {
    /// Indexed by target.
    pub packed: [PackedKeys; TARGETS],
    pub long: LongAnswers,
}

impl Default for SetAnswers {
    /// Every target is impossible.
    fn default() -> Self {
        Self { packed: [PackedKeys::EMPTY; _], long: LongAnswers::default() }
    }
}

impl SetAnswers {
    pub fn set(&mut self, target: Target, keys: &[Key]) {
        let mut packed = PackedKeys::of(keys);
        if !packed.is_complete() {
            self.long.insert(target, keys);
            packed = PackedKeys::TOO_LONG;
        }
        self.packed[target.index()] = packed;
    }

    /// No keys if the target is impossible.
    pub fn keys(&self, target: Target) -> KeyList {
        self.long.unpack(self.packed[target.index()], target)
    }

    pub fn count_keys(&self, target: Target) -> usize {
        let packed = self.packed[target.index()];
        if packed.is_complete() { packed.key_count() } else { self.long.get(target).len() }
    }
}
