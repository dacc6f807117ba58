//! The `ancient` workloads.

use std::io;

use super::Amount;
use super::emitter::{Emitter, Piece};
use super::random::Random;

/// The bytes of a case besides its digits: a letter, a space and a line feed.
const FRAME: u64 = 3;

/// Numbers of 1 to `longest` digits.
///
/// The count comes first, so it must be known before the cases are. Lengths are therefore dealt
/// from shuffled decks that hold each length once. Every whole deck is the same size, and only the
/// last one, shuffled ahead, has to be looked at.
pub(super) fn random(out: &mut Emitter, random: &mut Random, longest: u64) -> io::Result<()> {
    let mut deck: Vec<u64> = (1..=longest).collect();
    let mut last_deck = deck.clone();
    random.shuffle(&mut last_deck);
    let (whole_decks, last_cases) = match out.amount {
        Amount::Cases(cases) => (cases / longest, (cases % longest) as usize),
        Amount::Bytes(bytes) => {
            let deck_bytes: u64 = deck.iter().map(|len| len + FRAME).sum();
            let starts =
                last_deck.iter().scan(0, |at, len| Some(std::mem::replace(at, *at + len + FRAME)));
            (bytes / deck_bytes, starts.take_while(|&start| start < bytes % deck_bytes).count())
        }
    };
    Piece::<21>::number(whole_decks * longest + last_cases as u64).put(out)?;
    for _ in 0..whole_decks {
        random.shuffle(&mut deck);
        deck.iter().try_for_each(|&len| number(out, random, len))?;
    }
    last_deck[..last_cases].iter().try_for_each(|&len| number(out, random, len))
}

pub(super) fn giant(out: &mut Emitter, random: &mut Random) -> io::Result<()> {
    let Amount::Bytes(bytes) = out.amount else {
        unreachable!("the command refuses a number of cases")
    };
    Piece::<2>::number(2).put(out)?;
    (0..2).try_for_each(|_| number(out, random, (bytes / 2).max(1)))
}

#[inline]
fn number(out: &mut Emitter, random: &mut Random, len: u64) -> io::Result<()> {
    out.put(&[b'a' + random.dice().roll(2) as u8, b' ', b'1'], 3)?;
    let mut left = len - 1;
    loop {
        // Byte j of word i is bit 8 * j + i of the random word.
        let bits = random.bits();
        let words: [_; 8] = std::array::from_fn(|i| {
            (bits >> i & 0x0101_0101_0101_0101 | 0x3030_3030_3030_3030).to_le_bytes()
        });
        let digits: &[u8; 64] = words.as_flattened().try_into().expect("eight words of eight");
        out.put(digits, left.min(64) as usize)?;
        left = left.saturating_sub(64);
        if left == 0 {
            return out.put(b"\n", 1);
        }
    }
}
