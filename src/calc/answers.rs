//! How answers are held: nearly all of them packed in one `u64` each.

use std::sync::atomic::{AtomicU64, Ordering};

use arrayvec::ArrayVec;

use super::{Key, Target};

/// The length of an array that is indexed by target. Its first item is not used.
pub(super) const TARGETS: usize = Target::MAX + 1;

/// The length of such an array in the memo. It is a power of two, so that a mask can replace a bounds check.
pub(super) const ROW_LEN: usize = TARGETS.next_power_of_two();

/// No answer has more keys. A shortest one has at most 24, and a default one at most 35.
pub(super) const MOST_KEYS: usize = 40;

/// The keys of one answer.
pub(super) type KeyList = ArrayVec<Key, MOST_KEYS>;

/// A sequence of keys in one `u64`, so that joining two takes a shift and an addition.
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
/// A sequence of more than [`CAPACITY`] nibbles does not fit, and is called *long*. Only its last
/// nibbles are kept then, but the header still counts them all.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct PackedKeys(pub u64);

/// The nibble that starts a memory key. It is also the index of `ms`, so a memory key's two nibbles
/// add up to its index.
pub(super) const ESCAPE: u8 = 0xF;
const _: () = assert!(ESCAPE == Key::Store as u8);

/// The nibbles that fit above the header.
pub(super) const CAPACITY: usize = 14;

const HEADER: u64 = 0xFF;
const HAS_MEMORY_KEY: u64 = 0x80;

/// A cell that reads as a long answer, so that the kernel asks the memo for the keys.
pub(super) static PLACEHOLDER: AtomicU64 = AtomicU64::new(PackedKeys::long(0).0);

impl PackedKeys {
    /// No keys. As an answer, it means `impossible`.
    pub const EMPTY: Self = Self(0);

    /// Stands in for the answer that starts here in [`LongAnswers`]. Its header counts more
    /// nibbles than fit, and `start` takes the place of the nibbles.
    pub const fn long(start: usize) -> Self {
        Self((start as u64) << 8 | (CAPACITY as u64 + 1))
    }

    /// Where this answer starts in [`LongAnswers`], if it is there.
    #[inline(always)]
    pub fn long_start(self) -> Option<usize> {
        (!self.is_complete()).then_some((self.0 >> 8) as usize)
    }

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

    /// Whether all of its keys fit, so that none has been lost.
    #[inline(always)]
    pub fn is_complete(self) -> bool {
        self.nibble_count() <= CAPACITY
    }

    /// Whether it is complete and has no memory key, so that each nibble is one letter.
    #[inline(always)]
    pub fn is_buttons_only(self) -> bool {
        self.0 & HEADER <= CAPACITY as u64
    }

    /// The number of keys. It must be complete.
    #[inline(always)]
    pub fn key_count(self) -> usize {
        // An escape is a nibble with all four bits set. This leaves the lowest bit of each.
        let pairs = self.0 & self.0 >> 1;
        let escapes = pairs & pairs >> 2 & 0x1111_1111_1111_1111 & !HEADER;
        self.nibble_count() - escapes.count_ones() as usize
    }

    /// The keys. It must be complete.
    pub fn keys(self) -> impl Iterator<Item = Key> {
        self.keys_after(Self::EMPTY)
    }

    /// The keys that follow `prefix`. The keys of `prefix` itself may have been lost.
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

/// The long answers of one button set: about one answer in 200, over all sets. They lie end to end,
/// each with a `None` after it.
#[derive(Clone, Default)]
pub(super) struct LongAnswers(Vec<Option<Key>>);

impl LongAnswers {
    /// Returns what stands in for `keys` where packed answers are stored.
    fn add(&mut self, keys: &[Key]) -> PackedKeys {
        let start = self.0.len();
        self.0.extend(keys.iter().copied().map(Some).chain([None]));
        PackedKeys::long(start)
    }

    /// The keys of any answer of this set.
    pub fn unpack(&self, packed: PackedKeys) -> KeyList {
        match packed.long_start() {
            Some(start) => self.0[start..].iter().map_while(|&key| key).collect(),
            None => packed.keys().collect(),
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
        let packed = PackedKeys::of(keys);
        self.packed[target.index()] =
            if packed.is_complete() { packed } else { self.long.add(keys) };
    }

    /// No keys if the target is impossible.
    pub fn keys(&self, target: Target) -> KeyList {
        self.long.unpack(self.packed[target.index()])
    }

    pub fn count_keys(&self, target: Target) -> usize {
        let packed = self.packed[target.index()];
        if packed.is_complete() { packed.key_count() } else { self.long.unpack(packed).len() }
    }
}
