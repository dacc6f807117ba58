//! The `ancient` workloads.

use std::ops::RangeInclusive;
use std::{io, iter, mem};

use fearless_simd::dispatch;

use super::Amount;
use super::pieces::{PieceBuffer, PieceWriter};
use super::random::Random;

/// The bytes of a case besides its digits: a letter, a space and a line feed.
const CASE_OVERHEAD: u64 = 3;

/// The most lengths in a deck, which bounds its memory.
const MOST_CARDS: u64 = 1 << 20;

/// With no more digits than this in a number, the bytes of a deck's numbers fit in a `u64`.
pub(super) const MOST_DIGITS: u64 = 1_000_000_000_000;

/// Each bit of a draw is one digit.
const DIGITS_PER_DRAW: u64 = 64;

/// Numbers whose lengths are evenly spread over `digits`.
///
/// The count comes first, so it must be known before the cases are. Lengths are therefore dealt
/// from a deck that holds each length once, and is shuffled again when it runs out. Every whole deck
/// gives the same number of bytes. So only the last deck, which is used in part, has to be shuffled
/// in advance to count the cases.
pub(super) fn random(
    out: &mut PieceWriter,
    mut random: Random,
    digits: RangeInclusive<u64>,
) -> io::Result<()> {
    let (shortest, span) = (*digits.start(), digits.end() - digits.start());
    let cards = MOST_CARDS.min(span + 1);
    let mut deck: Vec<u64> =
        (0..cards).map(|card| shortest + card * span / (cards - 1).max(1)).collect();
    let deck_bytes: u64 = deck.iter().map(|len| len + CASE_OVERHEAD).sum();
    let mut last_deck = deck.clone();
    random.shuffle(&mut last_deck);
    let (whole_decks, last_cases) = match out.amount {
        Amount::Cases(cases) => (cases / cards, (cases % cards) as usize),
        Amount::Bytes(bytes) => {
            let sizes = last_deck.iter().map(|len| len + CASE_OVERHEAD);
            (bytes / deck_bytes, cases_to_reach(bytes % deck_bytes, sizes))
        }
    };
    last_deck.truncate(last_cases);
    write_count(out, whole_decks * cards + last_cases as u64)?;

    let piece_len = out.piece_len() as u64;
    if deck_bytes <= piece_len {
        write_small_decks(out, &mut random, &deck, whole_decks, piece_len / deck_bytes)?;
    } else {
        let tasks = (0..whole_decks).flat_map(|_| {
            random.shuffle(&mut deck);
            let numbers = deck.clone().into_iter().map(CasePart::whole);
            cut_into_tasks(numbers, random.split_off(draws_of(&deck)), piece_len)
        });
        write_parts(out, tasks)?;
    }
    write_parts(out, cut_into_tasks(last_deck.into_iter().map(CasePart::whole), random, piece_len))
}

/// Two numbers of half the size. They are in different systems, so that a solution has to convert in
/// both directions. Which comes first is random.
pub(super) fn giant(out: &mut PieceWriter, random: Random) -> io::Result<()> {
    let Amount::Bytes(bytes) = out.amount else { unreachable!("a number of cases is refused") };
    write_count(out, 2)?;
    let first = CasePart::whole((bytes / 2).max(1));
    // The first letter comes from the first draw, which a copy of the generator shows in advance.
    let other_letter = if random_letter(&mut random.clone()) == b'a' { b'b' } else { b'a' };
    let second = CasePart { fixed_letter: Some(other_letter), ..first };
    write_parts(out, cut_into_tasks([first, second].into_iter(), random, out.piece_len() as u64))
}

/// The numbers that solutions get wrong, in both systems, shortest first.
pub(super) fn edges(out: &mut PieceWriter) -> io::Result<()> {
    let zeros = |len: usize| "0".repeat(len);
    let padded =
        ["0", "1", "101"].map(|digits| [0, 1, 2, 32, 64, 130].map(|len| zeros(len) + digits));
    let lens = (2..=130).chain((8..=14).flat_map(|power| (1 << power) - 1..=(1 << power) + 1));
    let extremes = lens.flat_map(|len| ["1".repeat(len), "1".to_owned() + &zeros(len - 1)]);
    let numbers = padded.into_iter().flatten().chain(extremes);
    let cases: Vec<_> = numbers
        .flat_map(|digits| ['a', 'b'].map(|letter| format!("{letter} {digits}\n")))
        .collect();
    let count = match out.amount {
        Amount::Cases(most) => most.min(cases.len() as u64) as usize,
        Amount::Bytes(bytes) => cases_to_reach(bytes, cases.iter().map(|case| case.len() as u64)),
    };
    write_count(out, count as u64)?;
    out.writer.write_all(cases[..count].concat().as_bytes())
}

/// How many of the cases with these sizes start before `bytes`.
fn cases_to_reach(bytes: u64, sizes: impl Iterator<Item = u64>) -> usize {
    let starts = sizes.scan(0, |end, size| Some(mem::replace(end, *end + size)));
    starts.take_while(|&start| start < bytes).count()
}

/// Writes the count line. The text must then have exactly that many cases, so from here on a size in
/// bytes does not end it.
fn write_count(out: &mut PieceWriter, cases: u64) -> io::Result<()> {
    out.amount = Amount::Cases(cases);
    if out.is_one_line {
        return Ok(());
    }
    out.writer.write_all(format!("{cases}\n").as_bytes())
}

/// Writes `total` decks, several to a piece.
///
/// Each shuffle starts from the order that the one before left, so a piece depends on all earlier
/// ones. But shuffles compose: each piece computes its own as one permutation, in parallel, and only
/// applying that permutation to the shared deck is serial.
fn write_small_decks(
    out: &mut PieceWriter,
    random: &mut Random,
    deck: &[u64],
    total: u64,
    decks_per_piece: u64,
) -> io::Result<()> {
    // In any order, a deck takes the same number of draws: its shuffle's, and then its numbers'.
    let (shuffle_draws, number_draws) = (deck.len() as u64 - 1, draws_of(deck));
    let tasks = (0..total.div_ceil(decks_per_piece)).map(|piece| {
        let decks = decks_per_piece.min(total - piece * decks_per_piece);
        (decks, random.split_off(decks * (shuffle_draws + number_draws)))
    });
    let level = out.settings.vectors.0;
    out.write_in_turns(tasks, deck.to_vec(), |(decks, start), text, turn| {
        // The first pass over the piece's draws only shuffles, to find where each card ends up.
        let mut permutation: Vec<usize> = (0..deck.len()).collect();
        let mut random = start.clone();
        for _ in 0..decks {
            random.shuffle(&mut permutation);
            random.skip(number_draws);
        }
        // This takes the deck as earlier pieces left it, and hands on the order that this piece ends with.
        let permute = |deck: &Vec<u64>| permutation.iter().map(|&at| deck[at]).collect();
        let mut deck = turn.replace(permute)?;
        // The second pass repeats the shuffles on that deck, and spells its numbers.
        dispatch!(level, _ => {
            let mut random = start;
            for _ in 0..decks {
                random.shuffle(&mut deck);
                for &len in &deck {
                    CasePart::whole(len).spell(&mut random, text);
                }
            }
        });
        Ok(())
    })
}

/// A case, or part of one that is too long for a piece.
#[derive(Clone, Copy)]
struct CasePart {
    /// Whether it starts with the letter and the number's leading 1.
    is_first: bool,
    /// The letter to write in place of the random one, which is still drawn.
    fixed_letter: Option<u8>,
    random_digits: u64,
    is_last: bool,
}

impl CasePart {
    fn whole(len: u64) -> Self {
        Self { is_first: true, fixed_letter: None, random_digits: len - 1, is_last: true }
    }

    /// How many draws it takes: one for the letter, and at least one for the digits.
    fn draws(self) -> u64 {
        u64::from(self.is_first) + self.random_digits.div_ceil(DIGITS_PER_DRAW).max(1)
    }

    #[inline(always)]
    fn spell(self, random: &mut Random, text: &mut PieceBuffer) {
        if self.is_first {
            let drawn = random_letter(random);
            text.push_prefix(&[self.fixed_letter.unwrap_or(drawn), b' ', b'1'], 3);
        }
        let mut left = self.random_digits;
        while left > DIGITS_PER_DRAW {
            text.push_prefix(&digits_of(random.draw()), DIGITS_PER_DRAW as usize);
            left -= DIGITS_PER_DRAW;
        }
        text.push_prefix(&digits_of(random.draw()), left as usize);
        text.push_prefix(b"\n", self.is_last.into());
    }
}

#[inline(always)]
fn random_letter(random: &mut Random) -> u8 {
    b'a' + random.below(2) as u8
}

fn draws_of(lens: &[u64]) -> u64 {
    lens.iter().map(|&len| CasePart::whole(len).draws()).sum()
}

/// Cuts whole numbers into tasks. A task is the parts that fill one piece, and a generator that
/// starts at their draws.
fn cut_into_tasks(
    mut numbers: impl Iterator<Item = CasePart>,
    mut random: Random,
    piece_len: u64,
) -> impl Iterator<Item = (Vec<CasePart>, Random)> {
    // This is what remains of a number that the piece before had no room for.
    let mut rest = None;
    iter::from_fn(move || {
        let (mut parts, mut room) = (Vec::new(), piece_len);
        while room > 0
            && let Some(mut part) = rest.take().or_else(|| numbers.next())
        {
            let fitting = room.next_multiple_of(DIGITS_PER_DRAW);
            if part.random_digits > fitting {
                let random_digits = part.random_digits - fitting;
                rest = Some(CasePart { is_first: false, random_digits, ..part });
                part = CasePart { random_digits: fitting, is_last: false, ..part };
            }
            room = room.saturating_sub(CASE_OVERHEAD + 1 + part.random_digits);
            parts.push(part);
        }
        let draws = parts.iter().map(|part| part.draws()).sum();
        (!parts.is_empty()).then(|| (parts, random.split_off(draws)))
    })
}

fn write_parts(
    out: &mut PieceWriter,
    tasks: impl Iterator<Item = (Vec<CasePart>, Random)>,
) -> io::Result<()> {
    let level = out.settings.vectors.0;
    out.write(tasks, |(parts, start), text| {
        dispatch!(level, _ => {
            let mut random = start;
            for part in &parts {
                part.spell(&mut random, text);
            }
        });
    })
}

/// Digit `8 * i + j` is bit `8 * j + i`, an order in which one shift and one mask give eight digits.
#[inline(always)]
fn digits_of(bits: u64) -> [u8; 64] {
    let (low_bits, zeros) = (u64::from_le_bytes([1; 8]), u64::from_le_bytes([b'0'; 8]));
    let mut groups = [[0; 8]; 8];
    for (i, group) in groups.iter_mut().enumerate() {
        *group = (bits >> i & low_bits | zeros).to_le_bytes();
    }
    bytemuck::cast(groups)
}
