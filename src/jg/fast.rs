//! The fast path: cases in standard spelling.
//!
//! The two types come in random order, so no branch depends on the type. Each case is worked in
//! both directions and one result is selected. A batch goes through one short stage at a time,
//! which lets a vector take several cases and keeps the table lookups from waiting for each other.

use fearless_simd::{dispatch, prelude::*, u8x16, u8x64, u64x8};

use super::tables::{Text, Written};
use crate::stream::region::{Region, WINDOW, line_end, starts_with_crlf_line};
use crate::stream::{Chunk, Output, Place};

/// A word's digits. It is also a quarter of a vector.
const WORD: usize = 16;

/// The cases that always fit in a window.
const IN_WINDOW: usize = WINDOW / ("0\r\n".len() + WORD + "\r\n".len());

const BATCH: usize = Region::WINDOWS * IN_WINDOW;

/// Answers the cases from `offset` on, until one is spelled otherwise.
pub(super) fn convert(chunk: &Chunk, offset: usize, output: &mut Output) -> Place {
    dispatch!(chunk.vectors.0, simd => if starts_with_crlf_line(&chunk.text()[offset..]) {
        convert_batches::<_, 2>(simd, chunk, offset, output)
    } else {
        convert_batches::<_, 1>(simd, chunk, offset, output)
    })
}

#[inline(always)]
fn convert_batches<S: Simd, const EOL: usize>(
    simd: S,
    chunk: &Chunk,
    offset: usize,
    output: &mut Output,
) -> Place {
    let (mut batch, mut done) = (Batch::<EOL>::new(), Place::default());
    loop {
        let count = batch.read(simd, chunk.region(offset + done.bytes));
        let count = batch.count_well_framed().min(count);
        batch.settle_words(simd);
        let count = batch.answer(simd, count, output);
        done += Place {
            bytes: batch.starts[count].wrapping_sub(batch.starts[0]).into(),
            lines: 2 * count,
        };
        if count < BATCH {
            return done;
        }
    }
}

/// Cases whose lines end in `EOL` bytes, with an array for each thing that is known of them.
#[repr(C, align(64))]
struct Batch<const EOL: usize> {
    /// The 16 bytes from the start of each second line.
    lines: [[u8; WORD]; BATCH],
    /// The first two bytes of each case, and later its type.
    types: [u16; BATCH],
    /// As [`Written`].
    words: [u16; BATCH],
    /// Where the text of each word is, and where one is that has the length of its answer.
    slots: [[u16; 2]; BATCH],
    starts: [u16; BATCH + 1],
}

impl<const EOL: usize> Batch<EOL> {
    fn new() -> Self {
        let (lines, zeros) = ([[0; WORD]; BATCH], [0; BATCH]);
        Self { lines, types: zeros, words: zeros, slots: [[0; 2]; _], starts: [0; _] }
    }

    /// Takes each two lines for a case, unchecked, and returns how many. Each gets the word that
    /// it would have as an instruction.
    ///
    /// A case whose end is not in its window comes out longer than any valid one. So it ends the
    /// batch, and it does not matter where the offsets go after it.
    #[inline(always)]
    fn read<S: Simd>(&mut self, simd: S, region: Region) -> usize {
        let mut offset = region.start;
        self.starts[0] = offset as u16;
        for first in (0..BATCH).step_by(IN_WINDOW) {
            // A bit at the last two bytes of each line. That of the first line goes to the top.
            let mut lasts = region.line_feeds::<S, EOL>(simd, offset).rotate_right(1 + EOL as u32);
            if lasts == 0 {
                return first;
            }
            let (window, mut start) = (region.window(offset), 0);
            for at in first..first + IN_WINDOW {
                let last = lasts.trailing_zeros() as usize;
                lasts &= lasts.wrapping_sub(1);
                lasts &= lasts.wrapping_sub(1);
                let line = &window[start + 1 + EOL..];
                self.lines[at] = bytes(line);
                self.types[at] = u16::from_le_bytes(bytes(&window[start..]));
                self.words[at] = Written::guess(bytes(line), bytes(&window[last..])).0;
                start = last + 2 + EOL;
                self.starts[at + 1] = (offset + start) as u16;
            }
            offset += start;
        }
        BATCH
    }

    /// How many cases have a type line and then one no longer than a word, before one does not.
    #[inline(always)]
    fn count_well_framed(&mut self) -> usize {
        let mut first_wrong = BATCH as u16;
        for at in 0..BATCH {
            let kind =
                self.types[at].wrapping_sub(u16::from_le_bytes([b'0', line_end::<EOL>()[0]]));
            let len = self.starts[at + 1].wrapping_sub(self.starts[at]);
            let is_right = (kind <= 1) & (len <= (1 + WORD + 2 * EOL) as u16);
            first_wrong = first_wrong.min(if is_right { BATCH } else { at } as u16);
            self.types[at] = kind & 1;
        }
        first_wrong.into()
    }

    /// Gives the cases of type 0 the word that their digits spell.
    #[inline(always)]
    fn settle_words<S: Simd>(&mut self, simd: S) {
        let mut ones = [[0; 8]; BATCH / 4];
        for (ones, lines) in ones.iter_mut().zip(self.lines.as_flattened().as_chunks().0) {
            *ones = u8x64::load_array_ref(simd, lines).simd_eq(b'1').to_bitmask().to_le_bytes();
        }
        // Left to itself, the compiler gathers these two at a time, and stalls on each pair.
        let ones = std::hint::black_box(&ones);
        for (at, &ones) in ones.as_flattened().as_chunks().0.iter().enumerate() {
            let is_text = self.types[at].wrapping_neg();
            self.words[at] = self.words[at] & is_text | u16::from_le_bytes(ones) & !is_text;
            let slot = Written(self.words[at]).slot();
            self.slots[at] = [slot, Text::DIGITS_SLOT & is_text | slot & !is_text];
        }
    }

    /// Answers up to `count` cases, four at a time, and returns how many are valid. A case is
    /// valid exactly when writing its word out again gives back its line.
    #[inline(always)]
    fn answer<S: Simd>(&self, simd: S, count: usize, output: &mut Output) -> usize {
        // A power of two, so that a mask takes the place of a bounds check.
        const ROOM: usize = (BATCH * (WORD + 1)).next_power_of_two();

        let room = output.room_array::<{ ROOM + 4 * 512 }>();
        let (mut done, mut len) = (0, 0);
        for quad in 0..(count / 4).min(BATCH / 4) {
            let four = |column: &[u16; BATCH]| column.as_chunks::<4>().0[quad];
            let load =
                |at: usize| u8x16::load_array(simd, Text::at(self.slots[4 * quad + at][0]).bytes());
            let texts = load(0).combine(load(1)).combine(load(2).combine(load(3)));
            let digits = spell(simd, four(&self.words));
            let is_text = spread(simd, four(&self.types), |_| 0).simd_ne(0);

            let lines = self.lines.as_chunks::<4>().0[quad].as_flattened();
            if !Self::matches(u8x64::from_slice(simd, lines), is_text.select(texts, digits)) {
                break;
            }
            let answers = is_text.select(digits, texts).to_array();
            let (room, mut end) = (&mut room[len % ROOM..], 0);
            for at in 0..4 {
                room[end..][..WORD].copy_from_slice(&answers[at * WORD..][..WORD]);
                room[end + WORD] = b'\n';
                end += Text::at(self.slots[4 * quad + at][1]).len();
            }
            len += end;
            done += 4;
        }
        output.commit(len);
        output.cases += done as u64;
        done
    }

    /// Whether four lines are as expected, up to and with their line ends.
    #[inline(always)]
    fn matches<S: Simd>(mut lines: u8x64<S>, expected: u8x64<S>) -> bool {
        if EOL == 2 {
            lines = lines.simd_eq(b'\r').select(u8x64::splat(lines.simd, b'\n'), lines);
        }
        // No instruction has a byte past `Z`, and without its lower case nothing matches `Error!`.
        let is_same = lines.min(b'Z').simd_eq(expected);
        (is_same | expected.simd_lt(b'\n')).all_true()
    }
}

#[inline(always)]
fn bytes<const N: usize>(text: &[u8]) -> [u8; N] {
    *text.first_chunk().expect("a window is longer than its cases")
}

/// The digits of four words.
#[inline(always)]
fn spell<S: Simd>(simd: S, words: [u16; 4]) -> u8x64<S> {
    let bits = u8x64::from_fn(simd, |lane| 1 << (lane % 8));
    (spread(simd, words, |digit| digit / 8) & bits).min(1) | b'0'
}

/// Fills a quarter of a vector from each of `four`. `pick` says which byte a lane of it takes.
#[inline(always)]
fn spread<S: Simd>(simd: S, four: [u16; 4], pick: impl Fn(usize) -> usize) -> u8x64<S> {
    let packed = u64::from_ne_bytes(bytes(four.map(u16::to_le_bytes).as_flattened()));
    let indexes = u8x64::from_fn(simd, |lane| (lane / WORD * 2 + pick(lane % WORD)) as u8);
    u64x8::splat(simd, packed).to_bytes().swizzle_dyn_within_blocks(indexes)
}
