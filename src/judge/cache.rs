//! Remembers the record of each short text, in one hash table that all threads share.
//!
//! Huge files repeat the same few thousand cases and answers. So the judge needs no kernel of its
//! own to be quick: it reads each text once with the plain parser, and looks it up from then on.
//!
//! ```text
//! for each text:
//!     if its bucket does not have it:
//!         work its record out, and keep that if the bucket has room
//!     write the record
//! ```
//!
//! An entry is written once and never replaced, so a lookup takes no lock and writes nothing. A
//! thread claims an empty entry by its tag, stores the text, and then publishes the final tag with
//! `Release`. A reader loads the tag with `Acquire` before it looks at the text. A text that finds
//! no empty entry is worked out afresh each time.

use std::hint::select_unpredictable;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use fearless_simd::{dispatch, prelude::*};

use crate::lines::{BATCH, Batch, Layout, for_each_batch};
use crate::simd::prefetch;
use crate::stream::{Error, Output, Position, Text};

/// All that a check needs to know of one case or one answer.
pub(super) type Record = u32;

/// Stands for a blank line in the table. It is left out of the records that are written.
pub(super) const BLANK: Record = Record::MAX;

/// A text with its line ends, padded with zeros, in three limbs of eight bytes. Every case in the
/// standard spelling fits.
type PaddedText = [u64; 3];
const LONGEST: usize = size_of::<PaddedText>();

/// A tag and a [`PaddedText`]. The tag has the record in its high half, and in its low half one of
/// the two constants below or the text's hash.
type Entry = [AtomicU64; 4];
const EMPTY: u64 = 0;
const CLAIMED: u64 = 1;

/// Two entries, which fill a cache line.
type Bucket = [Entry; 2];

/// That makes 4 MiB, or about two entries for each different case that `jg` has.
const BUCKETS: usize = 1 << u16::BITS;

#[cfg(test)]
thread_local! {
    /// How many texts this thread has found in a cache. Only speed would show that none are.
    pub(crate) static CACHE_HITS: std::cell::Cell<u64> = const { std::cell::Cell::new(0) };
}

pub(super) struct RecordCache(Box<[AtomicU64]>);

impl RecordCache {
    pub fn new() -> Result<Self, Error> {
        // The system zeroes each page on first use. One more bucket leaves room to align the rest.
        let len = (BUCKETS + 1) * size_of::<Bucket>() / size_of::<AtomicU64>();
        bytemuck::try_zeroed_slice_box(len).map(Self).or(Err(Error::OutOfMemory))
    }

    /// Writes a record for each case of `text`, and returns how far it got. It asks `work_out` for
    /// those that it does not know, and stops where that has none.
    pub fn write_records(
        &self,
        text: Text,
        layout: Layout,
        work_out: &dyn Fn(&[u8]) -> Option<Record>,
        output: &mut Output,
    ) -> Position {
        let padding = self.0.as_ptr().addr().wrapping_neg() % size_of::<Bucket>();
        let entries: &[Entry] = self.0[padding / size_of::<AtomicU64>()..].as_chunks().0;
        let buckets = entries.as_chunks().0.first_chunk().expect("there is a bucket to spare");
        let table = Table { buckets, work_out };
        // A CR is taken as part of its line, so the line ends may be mixed.
        dispatch!(text.vectors.0, simd => {
            for_each_batch(simd, text, layout, 1, #[inline(always)] |batch| {
                table.write_batch(simd, batch, output)
            })
        })
    }
}

/// The aligned buckets of a cache, and the way to a record that they lack.
struct Table<'a> {
    buckets: &'a [Bucket; BUCKETS],
    work_out: &'a dyn Fn(&[u8]) -> Option<Record>,
}

impl Table<'_> {
    /// Returns how many cases from the start of the batch have a record.
    #[inline(always)]
    fn write_batch<S: Simd>(&self, simd: S, batch: &Batch, output: &mut Output) -> usize {
        let buckets = self.buckets;
        let count = batch.count.min(BATCH);

        // Hashing the whole batch first lets its misses of the CPU's cache overlap.
        let mut keys = [(PaddedText::default(), 0); BATCH];
        for (index, (key, hash)) in keys[..count].iter_mut().enumerate() {
            *key = key_of(batch, index);
            *hash = hash_of(*key);
            prefetch(simd, &buckets[*hash as usize % BUCKETS]);
        }
        let room = output.room_array::<{ BATCH * size_of::<Record>() }>().as_chunks_mut().0;
        let (mut index, mut written) = (0, 0);
        while index < count {
            let (ref key, hash) = keys[index];
            let bucket @ [first, second] = &buckets[hash as usize % BUCKETS];
            // A text is as likely in either entry, so one is chosen without a branch.
            let is_first = first[0].load(Relaxed) as u32 == hash;
            let record = match look_up(select_unpredictable(is_first, first, second), key, hash) {
                Some(record) => record,
                None if let Some(record) = self.add(bucket, batch.case(index), key, hash) => record,
                None => break,
            };
            // The remainder changes nothing, and only spares a bounds check.
            debug_assert!(written <= index);
            room[written % BATCH] = record.to_ne_bytes();
            written += usize::from(record != BLANK);
            index += 1;
        }
        output.commit(written * size_of::<Record>());
        index
    }

    /// Works out the record of a text that is not in its bucket, and keeps it if there is room.
    #[inline(never)]
    fn add(&self, bucket: &Bucket, text: &[u8], key: &PaddedText, hash: u32) -> Option<Record> {
        let record = (self.work_out)(text)?;
        // Even a claim that fails would take the cache line from the other cores.
        let empty = bucket.iter().find(|[tag, ..]| tag.load(Relaxed) == EMPTY);
        if let Some([tag, limbs @ ..]) = empty.filter(|_| text.len() <= LONGEST)
            && tag.compare_exchange(EMPTY, CLAIMED, Relaxed, Relaxed).is_ok()
        {
            limbs.iter().zip(key).for_each(|(limb, &value)| limb.store(value, Relaxed));
            tag.store(u64::from(record) << u32::BITS | u64::from(hash), Release);
        }
        Some(record)
    }
}

/// The record in `entry`, if that is for `key`.
#[inline(always)]
fn look_up([tag, limbs @ ..]: &Entry, key: &PaddedText, hash: u32) -> Option<Record> {
    let tag = tag.load(Acquire);
    let mut difference = u64::from(tag as u32 ^ hash);
    for (limb, value) in limbs.iter().zip(key) {
        difference |= limb.load(Relaxed) ^ value;
    }
    #[cfg(test)]
    CACHE_HITS.set(CACHE_HITS.get() + u64::from(difference == 0));
    (difference == 0).then_some((tag >> u32::BITS) as Record)
}

/// The key of a case in the batch. If that is too long it is all zeros, which no entry has.
#[inline(always)]
fn key_of(batch: &Batch, index: usize) -> PaddedText {
    /// The mask for a text starts so far before the middle of this.
    static ONES_THEN_ZEROS: [[u8; LONGEST]; 2] = [[u8::MAX; _], [0; _]];

    let (start, end) = (batch.starts[index], batch.starts[index + 1]);
    let len = usize::from(end.wrapping_sub(start));
    let kept = select_unpredictable(len <= LONGEST, len, 0);
    let mask: PaddedText =
        bytemuck::pod_read_unaligned(&ONES_THEN_ZEROS.as_flattened()[LONGEST - kept..][..LONGEST]);
    let text: PaddedText = bytemuck::cast(*batch.bytes::<LONGEST>(start, 0));
    [text[0] & mask[0], text[1] & mask[1], text[2] & mask[2]]
}

/// Mixes the limbs by folded multiplication. The result is never [`EMPTY`] or [`CLAIMED`].
#[inline(always)]
fn hash_of(key: PaddedText) -> u32 {
    /// Arbitrary bits, so that a limb of zeros does not wipe the product out.
    const SEEDS: [u64; 2] = [0x9E37_79B9_7F4A_7C15, 0xD1B5_4A32_D192_ED03];

    let mix = |left: u64, right: u64| {
        let product = u128::from(left ^ SEEDS[0]) * u128::from(right ^ SEEDS[1]);
        (product >> u64::BITS) as u64 ^ product as u64
    };
    (mix(mix(key[0], key[1]), key[2]) >> u32::BITS) as u32 | 1 << (u32::BITS - 1)
}
