//! Remembers what the plain parsers and models make of short texts.
//!
//! Huge files say the same few thousand things over and over. So the judge needs no kernel of its
//! own to be quick, in any spelling: it reads each text plainly once, and looks it up from then on.

use std::hint::select_unpredictable as select;
use std::sync::{Mutex, PoisonError};
use std::thread::{self, ThreadId};

use fearless_simd::{dispatch, prelude::*, u8x32};

use crate::lines::{BATCH, Batch, Layout, for_each_batch};
use crate::simd::{BLOCK, prefetch};
use crate::stream::{Output, Position, Text, has_room_for};

/// What a case or an answer is boiled down to.
pub(super) type Record = u32;

/// A blank line, which leaves no record.
pub(super) const BLANK: Record = Record::MAX;

/// An entry is a text with its line feed, zeros, and its record.
const ENTRY: usize = 32;
const LONGEST: usize = ENTRY - size_of::<Record>();

/// Each is a cache line of two entries, the newer first.
const BUCKETS: usize = 1 << 16;

/// A table for each thread, so that a lookup takes no lock.
#[derive(Default)]
pub(super) struct Lexicon(Mutex<Vec<(ThreadId, Vec<u8>)>>);

impl Lexicon {
    /// Writes a record for each case of `text`, until one has no `meaning`.
    pub fn read(
        &self,
        text: Text,
        layout: Layout,
        meaning: &dyn Fn(&[u8]) -> Option<Record>,
        output: &mut Output,
    ) -> Position {
        let tables = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let owner = thread::current().id();
        let own = tables().extract_if(.., |(it, _)| *it == owner).next().map(|(_, table)| table);
        let len = (BUCKETS + 1) * BLOCK;
        let new = || has_room_for(len).ok().map(|()| vec![0; len]);
        let Some(mut table) = own.or_else(new) else { return Position::default() };

        let misalignment = table.as_ptr().addr().wrapping_neg() % BLOCK;
        let entries = table[misalignment..].as_chunks_mut().0;
        let buckets = entries.as_chunks_mut().0.first_chunk_mut().expect("it has a block to spare");
        let mut reader = Reader { buckets, meaning };
        let done = dispatch!(text.vectors.0, simd => {
            for_each_batch(simd, text, layout, 1, #[inline(always)] |batch| reader.answer(simd, batch, output))
        });
        tables().push((owner, table));
        done
    }
}

struct Reader<'a> {
    buckets: &'a mut [[[u8; ENTRY]; 2]; BUCKETS],
    meaning: &'a dyn Fn(&[u8]) -> Option<Record>,
}

impl Reader<'_> {
    #[inline(always)]
    fn answer<S: Simd>(&mut self, simd: S, batch: &Batch, output: &mut Output) -> usize {
        let count = batch.count.min(BATCH);
        let len = |at: usize| usize::from(batch.starts[at + 1].wrapping_sub(batch.starts[at]));
        let mask = |at| &MASKS[len(at).min(LONGEST + 1)];

        // Hashing them all first lets the cache misses overlap.
        let mut hashes = [0; BATCH];
        for (at, hash) in hashes[..count].iter_mut().enumerate() {
            *hash = self::hash(batch.bytes(batch.starts[at], 0), mask(at));
            prefetch(simd, &self.buckets[usize::from(*hash)]);
        }
        let room = output.room_array::<{ BATCH * size_of::<Record>() }>().as_chunks_mut().0;
        let (mut at, mut kept) = (0, 0);
        while at < count {
            let text = u8x32::load_array_ref(simd, batch.bytes(batch.starts[at], 0));
            let key = text & u8x32::load_array_ref(simd, mask(at));
            let bucket = &mut self.buckets[usize::from(hashes[at])];
            let (is_first, is_second) = (holds(&bucket[0], key), holds(&bucket[1], key));
            let record = if (is_first | is_second) & (len(at) <= LONGEST) {
                Record::from_ne_bytes(*bucket[select(is_first, 0, 1)].last_chunk().unwrap())
            } else if let Some(record) = (self.meaning)(batch.case(at)) {
                let mut entry = key.to_array();
                entry[LONGEST..].copy_from_slice(&record.to_ne_bytes());
                *bucket = [entry, bucket[0]];
                record
            } else {
                break;
            };
            room[kept % BATCH] = record.to_ne_bytes();
            (at, kept) = (at + 1, kept + usize::from(record != BLANK));
        }
        output.commit(kept * size_of::<Record>());
        at
    }
}

#[inline(always)]
fn holds<S: Simd>(entry: &[u8; ENTRY], key: u8x32<S>) -> bool {
    let same = u8x32::load_array_ref(key.simd, entry).simd_eq(key).to_bitmask() as u32;
    !same << size_of::<Record>() == 0
}

#[inline(always)]
fn hash(text: &[u8; ENTRY], mask: &[u8; ENTRY]) -> u16 {
    let word = |at: usize| {
        u64::from_ne_bytes(text.as_chunks().0[at]) & u64::from_ne_bytes(mask.as_chunks().0[at])
    };
    let mix = |a: u64, b: u64| {
        let product = u128::from(a ^ 0x9E37_79B9_7F4A_7C15) * u128::from(b ^ 0xD1B5_4A32_D192_ED03);
        (product >> 64) as u64 ^ product as u64
    };
    (mix(mix(word(0), word(1)), word(2)) >> 32) as u16
}

/// By the length of a text, ones over it. One that is too long for an entry gets none.
static MASKS: [[u8; ENTRY]; LONGEST + 2] = {
    let (mut masks, mut at) = ([[0; ENTRY]; LONGEST + 2], 0);
    while at < (LONGEST + 1) * ENTRY {
        masks[at / ENTRY][at % ENTRY] = if at % ENTRY < at / ENTRY { u8::MAX } else { 0 };
        at += 1;
    }
    masks
};
