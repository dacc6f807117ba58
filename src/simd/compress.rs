//! Moves chosen bytes of a block together.
//!
//! The plain algorithm copies them one by one. Here a table gives the shuffle for each group of
//! eight bytes. All eight are stored, and the next group overwrites those that were not chosen.

use fearless_simd::{prelude::*, u8x16, u8x64, u64x2};

use super::BLOCK;

/// Writes the bytes that have a bit in `kept`, and returns how many they are.
#[inline(always)]
pub(crate) fn compress<S: Simd>(bytes: u8x64<S>, kept: u64, room: &mut [u8; BLOCK + 16]) -> usize {
    let simd = bytes.simd;
    let (low, high) = bytes.split();
    let ((first, second), (third, fourth)) = (low.split(), high.split());
    // One shuffle serves two groups, and the indexes of the second start at 8.
    let group_starts = u8x16::from_fn(simd, |lane| lane as u8 & 8);
    let mut len = 0;
    for (at, bytes) in [first, second, third, fourth].into_iter().enumerate() {
        let masks = [(kept >> (16 * at)) as u8, (kept >> (16 * at + 8)) as u8];
        let shuffle = |group: usize| u64::from_ne_bytes(SHUFFLES[usize::from(masks[group])]);
        let indexes = u64x2::from_fn(simd, shuffle).to_bytes() | group_starts;
        let groups = bytes.swizzle_dyn_within_blocks(indexes).to_array();
        for (group, mask) in groups.as_chunks::<8>().0.iter().zip(masks) {
            room[len..][..8].copy_from_slice(group);
            len += mask.count_ones() as usize;
        }
    }
    len
}

/// For each mask of eight bits, the indexes of those that are set.
static SHUFFLES: [[u8; 8]; 256] = {
    let mut shuffles = [[0; 8]; 256];
    let mut mask = 0;
    while mask < shuffles.len() {
        let mut rest = mask;
        let mut at = 0;
        while rest != 0 {
            shuffles[mask][at] = rest.trailing_zeros() as u8;
            rest &= rest - 1;
            at += 1;
        }
        mask += 1;
    }
    shuffles
};
