//! Gives a kernel all the lines that it can take, as they are or tidied to the standard spelling.
//!
//! ```text
//! to tidy a line:
//!     drop it if it is blank
//!     put its letters in the standard case
//!     drop the leading zeros of a register
//!     for each run of blanks:  write one space if it is a gap, and else nothing
//! ```
//!
//! A gap is a run of blanks without which the line could mean something else.
//!
//! ```text
//! raw      ·1␍␊␊add··r01,·r2·␊
//! kept      ^ ^ ^^^ ^^ ^^ ^^ ^
//! tidied   1␊ADD·R1,R2␊
//! ```
//!
//! Here each of those rules is a mask over a block, and one step then moves the kept bytes together.
//!
//! Tidying makes no malformed line valid. `R1 2` keeps its gap, so the kernel refuses it, and the
//! plain parser explains the fault from the raw line.

use std::cell::RefCell;

use fearless_simd::{dispatch, prelude::*, u8x64};

use super::Spacing;
use crate::simd::{BLOCK, RunFinder, compress, low_bits, prefix_xor};
use crate::stream::{Chunk, PAD, PAD_LEN, PADDING, Position, REGION, Text, last_line_start};

/// The most text to tidy at once, so that it stays in the first-level cache.
const CAPACITY: usize = 12 << 10;

/// The buffer for tidied text. The last block may start just short of the capacity.
type Scratch = [u8; CAPACITY + BLOCK + PADDING];

/// Tidying starts with few lines and doubles, so that little is wasted if the kernel refuses one.
/// Every count is even, which keeps two-line cases whole.
const FEWEST_TIDIED: usize = 16;
const MOST_TIDIED: usize = 1024;

/// An attempt that takes fewer lines than this costs more than the plain parser would have.
const WORTHWHILE_LINES: usize = 8;

/// The most attempts to skip in a row, so that the kernel is soon back when the text improves.
const LONGEST_BACKOFF: usize = 127;

/// How a job's cases are written in the standard spelling.
#[derive(Clone, Copy)]
pub(crate) struct Spelling {
    pub letters: LetterCase,
    pub gaps: Gaps,
    /// A letter whose number has no leading zeros, so that `R01` becomes `R1`.
    pub drop_zeros_after: Option<u8>,
}

/// Which case the letters of a spelling are in.
#[derive(Clone, Copy)]
pub(crate) enum LetterCase {
    Lower,
    Upper,
}

/// Which runs of blanks are gaps, and so are kept as one space.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Gaps {
    None,
    /// Those between two letters or digits.
    BetweenTokens,
    /// The same, but only on the second line of each case.
    BetweenTokensOfSecondLines,
    /// Those after anything and before a digit.
    BeforeDigits,
}

/// Answers cases from the start of a text, and returns how far it got.
type Kernel<'a> = dyn FnMut(Text) -> Position + 'a;

/// Offers the lines of one chunk to a kernel, and backs off while it keeps refusing them.
pub(crate) struct FastPath {
    /// What to tidy lines to, unless they must stay as they are.
    spelling: Option<Spelling>,
    /// How many attempts to skip after the last one, and how many of those have been skipped.
    backoff: usize,
    skipped: usize,
}

impl FastPath {
    pub fn new(spelling: Option<Spelling>) -> Self {
        Self { spelling, backoff: 0, skipped: 0 }
    }

    /// Moves `position`, which is at the start of a case, past the cases that `kernel` answers.
    #[inline]
    pub fn take_lines(&mut self, chunk: &Chunk, position: &mut Position, kernel: &mut Kernel) {
        if self.skipped < self.backoff {
            self.skipped += 1;
            return;
        }
        let start = *position;
        if starts_short_line(chunk, start) {
            *position += kernel(chunk.text_from(start.bytes));
        }
        let mut lines = FEWEST_TIDIED;
        while let Some(spelling) = self.spelling
            && starts_short_line(chunk, *position)
            && take_tidied(chunk, position, spelling, lines, kernel)
        {
            lines = MOST_TIDIED.min(2 * lines);
        }
        let was_worthwhile = position.lines - start.lines >= WORTHWHILE_LINES;
        self.backoff = if was_worthwhile { 0 } else { LONGEST_BACKOFF.min(2 * self.backoff + 1) };
        self.skipped = 0;
    }
}

/// Tidies up to `lines` lines for the kernel, and returns whether it answered them all.
fn take_tidied(
    chunk: &Chunk,
    position: &mut Position,
    spelling: Spelling,
    lines: usize,
    kernel: &mut Kernel,
) -> bool {
    thread_local!(static SCRATCH: RefCell<Box<Scratch>> = RefCell::new(vec![0; size_of::<Scratch>()].try_into().expect("that is its length")));
    SCRATCH.with_borrow_mut(|scratch| {
        let raw = chunk.text_from(position.bytes);
        let (tidied, raw_end) = tidy(raw, spelling, lines, scratch);
        let answered = kernel(tidied);
        if answered.bytes == tidied.bytes().len() {
            *position += raw_end;
            return raw_end.lines > 0;
        }
        // Tidying just the answered lines again shows where they end in the raw text.
        *position += tidy(raw, spelling, answered.lines, scratch).1;
        false
    })
}

/// Whether a kernel could take the line at `position`. None takes one that is longer than a region,
/// or that the chunk cuts.
fn starts_short_line(chunk: &Chunk, position: Position) -> bool {
    let rest = &chunk.text()[position.bytes..];
    memchr::memchr(b'\n', &rest[..rest.len().min(REGION)]).is_some()
}

/// Tidies up to `most_lines` lines that are not blank, and stops before one that is
/// [irregular](Spacing::irregular). Returns the tidied lines, and where they end in `raw`.
fn tidy<'a>(
    raw: Text,
    spelling: Spelling,
    most_lines: usize,
    scratch: &'a mut Scratch,
) -> (Text<'a>, Position) {
    // How much is written and how much is read may both end inside a line.
    let (written, read) = dispatch!(raw.vectors.0, simd => {
        let mut rules = Rules { indents: RunFinder::at_start(), ..Rules::default() };
        let (mut written, mut read, mut lines_left) = (0, Position::default(), most_lines);
        while written <= CAPACITY && lines_left > 0 {
            let raw_block = Spacing::at(simd, raw, read.bytes);
            let (block, room) = (rules.apply(spelling, raw_block), &mut scratch[written..]);
            let len = usable_len(raw_block, &block, lines_left);
            if len < BLOCK {
                let lines = (raw_block.line_feeds & low_bits(len)).count_ones() as usize;
                read += Position { bytes: len, lines };
                written += compress(block.bytes, block.kept & low_bits(len), room);
                break;
            }
            read += Position { bytes: BLOCK, lines: raw_block.line_feeds.count_ones() as usize };
            written += compress(block.bytes, block.kept, room);
            lines_left -= block.line_ends.count_ones() as usize;
        }
        (written, read)
    });
    let len = last_line_start(&scratch[..written]);
    let raw_end = Position { bytes: last_line_start(&raw.padded[..read.bytes]), lines: read.lines };
    scratch[len..][..PAD_LEN].fill(PAD);
    (Text { padded: &scratch[..len + PADDING], vectors: raw.vectors }, raw_end)
}

/// How many bytes of a block come before a reason to stop.
#[inline(always)]
fn usable_len<S: Simd>(raw: Spacing<S>, block: &TidyBlock<S>, lines_left: usize) -> usize {
    // Dropping whole blocks could shrink a line that is too long into a valid one.
    if block.kept | raw.line_feeds == 0 {
        return 0;
    }
    let regular_len = raw.irregular.trailing_zeros() as usize;
    if (block.line_ends.count_ones() as usize) < lines_left {
        return regular_len;
    }
    // Each step clears the lowest bit, until that is the end of the last line wanted.
    let from_last_wanted = (1..lines_left).fold(block.line_ends, |ends, _| ends & (ends - 1));
    regular_len.min(from_last_wanted.trailing_zeros() as usize + 1)
}

/// A block in the standard spelling, before the unwanted bytes are dropped.
struct TidyBlock<S: Simd> {
    /// With the letters in the standard case, and a space for every blank.
    bytes: u8x64<S>,
    kept: u64,
    /// The line feeds of lines that are not blank.
    line_ends: u64,
}

/// Applies the rules of a spelling, and keeps what each carries from one block to the next.
#[derive(Default)]
struct Rules {
    indents: RunFinder,
    gap_blanks: RunFinder,
    leading_zeros: RunFinder,
    /// 1 if the next block starts in the second line of a case, and else 0.
    is_in_second_line: u64,
}

impl Rules {
    #[inline(always)]
    fn apply<S: Simd>(&mut self, spelling: Spelling, raw: Spacing<S>) -> TidyBlock<S> {
        let spaces = u8x64::splat(raw.bytes.simd, b' ');
        let bytes = raw.blank_lanes.select(spaces, fold_case(raw.bytes, spelling.letters));

        // A line is blank if its indent runs all the way to its line feed.
        let line_ends = raw.line_feeds & !self.indents.after(raw.line_feeds, raw.blanks);
        let mut kept = raw.visible() | line_ends;
        if spelling.gaps != Gaps::None {
            kept |= self.gaps(spelling.gaps, raw, line_ends);
        }
        if let Some(letter) = spelling.drop_zeros_after {
            let letters = bytes.simd_eq(letter).to_bitmask();
            let zeros = raw.bytes.simd_eq(b'0').to_bitmask();
            kept &= !(self.leading_zeros.after(letters, zeros) & zeros);
        }
        TidyBlock { bytes, kept, line_ends }
    }

    /// The last blank of each gap.
    #[inline(always)]
    fn gaps<S: Simd>(&mut self, kind: Gaps, raw: Spacing<S>, line_ends: u64) -> u64 {
        // Letters and digits lie from `0` up, and the punctuation of every job lies below.
        let next = raw.next.cast_signed();
        let precedes_token = next.simd_ge(b'0' as i8);
        let (may_open_gap, may_close_gap) = match kind {
            Gaps::BeforeDigits => (raw.visible(), precedes_token & next.simd_le(b'9' as i8)),
            _ => (raw.bytes.cast_signed().simd_ge(b'0' as i8).to_bitmask(), precedes_token),
        };
        let after_opening = self.gap_blanks.after(may_open_gap, raw.blanks) & raw.blanks;
        let gaps = after_opening & may_close_gap.to_bitmask();
        if kind != Gaps::BetweenTokensOfSecondLines {
            return gaps;
        }
        // Each line end switches between first and second lines.
        let second_lines = prefix_xor(line_ends) ^ self.is_in_second_line.wrapping_neg();
        self.is_in_second_line = second_lines >> (BLOCK - 1);
        gaps & second_lines
    }
}

#[inline(always)]
fn fold_case<S: Simd>(bytes: u8x64<S>, to: LetterCase) -> u8x64<S> {
    const LETTERS: i8 = 26;

    let (from, to) = match to {
        LetterCase::Lower => (b'A', b'a'),
        LetterCase::Upper => (b'a', b'A'),
    };
    // With the letters moved to the bottom of the signed range, one comparison finds them.
    let moved = (bytes + (i8::MIN as u8 - from)).cast_signed();
    let is_other_case = moved.simd_lt(i8::MIN + LETTERS).to_vector().cast_unsigned();
    bytes + (is_other_case & to.wrapping_sub(from))
}
