//! Boils both sides down to their symbols: each letter and digit, without the spacing.

use fearless_simd::{dispatch, prelude::*, u8x16, u8x64};

use crate::ancient::{Cause, DigitRun, Event, LETTERS, NumberSink, Parser, Survey, Tally};
use crate::lines::Spacing;
use crate::simd::{BLOCK, RunFinder, extract_bits, low_bits};
use crate::stream::{Chunk, Converter, Output, Position, Text};

/// Up to 64 symbols, the first lowest.
#[derive(Clone, Copy, Default)]
pub(super) struct Word {
    /// The letters.
    pub starts: u64,
    /// The lowest bit of each symbol's byte, which is set in `1` and in `a`.
    pub bits: u64,
    /// In the answers, any other byte. In the cases, a fault that spoils one; it is also a start
    /// if that case has had none.
    pub odd: u64,
}

impl Word {
    #[inline(always)]
    fn zip(self, other: Self, join: impl Fn(u64, u64) -> u64) -> Self {
        let starts = join(self.starts, other.starts);
        Self { starts, bits: join(self.bits, other.bits), odd: join(self.odd, other.odd) }
    }
}

/// The symbols of a chunk.
#[derive(Default)]
pub(super) struct Symbols {
    words: Vec<Word>,
    pub len: usize,
    /// Whether the last case cannot go on in the next chunk.
    pub is_closed: bool,
    output: Output,
}

impl AsMut<Output> for Symbols {
    fn as_mut(&mut self) -> &mut Output {
        &mut self.output
    }
}

impl Symbols {
    /// Those from `at` on. Past the last, the bits mean nothing.
    #[inline(always)]
    pub fn word(&self, at: usize) -> Word {
        let words = &self.words[at / 64..][..2];
        words[0].zip(words[1], |low, high| {
            ((u128::from(high) << 64 | u128::from(low)) >> (at % 64)) as u64
        })
    }

    /// How many digits there are in a row from `at` on.
    pub fn count_digits(&self, at: usize) -> usize {
        let marks =
            (at..self.len).step_by(64).map(|at| (at, self.word(at).starts | self.word(at).odd));
        let mut ends = marks
            .filter(|&(_, marks)| marks != 0)
            .map(|(at, marks)| at + marks.trailing_zeros() as usize);
        ends.next().map_or(self.len, |end| end.min(self.len)) - at
    }

    /// Starts again, with room for all of `chunk`.
    fn clear(&mut self, chunk: &Chunk) {
        self.words.resize(self.words.len().max(chunk.text().len() / 64 + 4), Word::default());
        self.truncate(0);
    }

    fn truncate(&mut self, len: usize) {
        let last = &mut self.words[len / 64];
        *last = last.zip(*last, |bits, _| bits & low_bits(len % 64));
        self.len = len;
    }

    /// Adds the symbols of a block that `picked` has a bit for.
    #[inline(always)]
    fn push_block<S: Simd>(&mut self, simd: S, block: Word, picked: u64) {
        let odd = if block.odd == 0 { 0 } else { extract_bits(simd, block.odd, picked) };
        let (starts, bits) =
            (extract_bits(simd, block.starts, picked), extract_bits(simd, block.bits, picked));
        self.push(Word { starts, bits, odd }, picked.count_ones() as usize);
    }

    #[inline(always)]
    fn push(&mut self, word: Word, len: usize) {
        let (words, used) = (&mut self.words[self.len / 64..][..2], self.len % 64);
        words[0] = words[0].zip(word, |old, new| old | new << used);
        words[1] = word.zip(word, |new, _| new >> 1 >> (63 - used));
        self.len += len;
    }
}

#[inline(always)]
fn lowest_bits<S: Simd>(block: u8x64<S>) -> u64 {
    (block & 1).simd_eq(1).to_bitmask()
}

#[inline(always)]
fn digits<S: Simd>(block: u8x64<S>) -> u64 {
    (block | 1).simd_eq(b'1').to_bitmask()
}

#[inline(always)]
fn letters<S: Simd>(block: u8x64<S>) -> u64 {
    ((block + 1) | 1).simd_eq(b'c').to_bitmask()
}

/// Reads the answers, in which no byte depends on any other.
pub(super) struct Answers;

impl Converter for Answers {
    type State = ();
    type Survey = ();
    type Product = Symbols;

    fn start(&self) {}

    fn survey(&self, _chunk: &Chunk) {}

    fn advance(&self, (): &mut (), _chunk: &Chunk, (): ()) {}

    fn convert(&self, (): &mut (), chunk: &Chunk, symbols: &mut Symbols) {
        symbols.clear(chunk);
        let (text, len) = (chunk.text_from(0), chunk.text().len());
        dispatch!(text.vectors.0, simd => {
            // Each byte of white space is at the place of its low four bits.
            let spaces = u8x64::block_splat(u8x16::load_array(simd, *b" \0\0\0\0\0\0\0\0\t\n\0\x0C\r\0\0"));
            for (offset, block) in (0..len).step_by(BLOCK).zip(text.padded.as_chunks().0) {
                let block = u8x64::load_array_ref(simd, block);
                let is_space = spaces.swizzle_dyn_within_blocks(block & 15).simd_eq(block);
                let (picked, starts) = (!is_space.to_bitmask() & low_bits(len - offset), letters(block));
                let word = Word { starts, bits: lowest_bits(block), odd: picked & !(starts | digits(block)) };
                symbols.push_block(simd, word, picked);
            }
        });
    }
}

/// Reads the cases, without their counts and leading zeros.
pub(super) struct Cases {
    pub is_one_line: bool,
    pub keep_going: bool,
}

impl Converter for Cases {
    type State = Parser;
    type Survey = Survey;
    type Product = Symbols;

    fn start(&self) -> Parser {
        Parser::new(self.is_one_line)
    }

    fn usual_initials(&self) -> Option<std::ops::RangeInclusive<u8>> {
        Some(LETTERS)
    }

    fn survey(&self, chunk: &Chunk) -> Survey {
        Survey::of(chunk)
    }

    fn advance(&self, parser: &mut Parser, chunk: &Chunk, survey: Survey) {
        parser.skip_chunk(chunk, survey, &mut drop);
    }

    fn finish(&self, parser: &Parser, symbols: &mut Symbols) {
        if let Some((line, cause)) = parser.cut_off() {
            symbols.output.report(line, cause);
        }
    }

    fn resume(&self, first: &Chunk, _before: &Chunk) -> Option<Parser> {
        self.start().resume(first)
    }

    fn convert(&self, parser: &mut Parser, chunk: &Chunk, symbols: &mut Symbols) {
        symbols.clear(chunk);
        let (keep_going, is_open) = (self.keep_going, parser.has_open_case());
        let mut reader = Reader { symbols, is_open, keep_going, stop: None };
        parser.read_chunk(chunk, &mut reader);
        let stop = reader.stop;
        symbols.is_closed = !parser.is_in_case() || stop.is_some();
        symbols.len = stop.unwrap_or(symbols.len);
    }
}

struct Reader<'a> {
    symbols: &'a mut Symbols,
    is_open: bool,
    keep_going: bool,
    /// How many symbols come before the fault that stops the check.
    stop: Option<usize>,
}

impl Reader<'_> {
    fn end(&mut self) {
        self.is_open = false;
        self.symbols.output.count_plain_case();
    }

    fn report(&mut self, line: u64, cause: Cause) {
        self.stop = self.stop.or((!self.keep_going).then_some(self.symbols.len));
        self.symbols.output.report(line, cause);
    }
}

impl NumberSink for Reader<'_> {
    fn take_event(&mut self, line: u64, event: Event) {
        match event {
            Event::Start(system) => {
                self.is_open = true;
                self.symbols
                    .push(Word { starts: 1, bits: u64::from(system.letter() & 1), odd: 0 }, 1);
            }
            Event::Digit(digit) => {
                self.symbols.push(Word { starts: 0, bits: digit.into(), odd: 0 }, 1)
            }
            Event::End => self.end(),
            Event::Malformed(cause) => {
                self.symbols.push(Word { starts: (!self.is_open).into(), bits: 0, odd: 1 }, 1);
                self.report(line, cause);
                self.end();
            }
            Event::Miscount(cause) => self.report(line, cause),
        }
    }

    /// Takes lines that are blank, or a letter, a 1 and any digits, in any spacing.
    fn take_lines(&mut self, chunk: &Chunk, place: &mut Position, tally: &mut Tally) {
        let (text, symbols, room) =
            (chunk.text_from(place.bytes), &mut *self.symbols, tally.room());
        let len = chunk.tail_start().bytes - place.bytes;
        // As of the last line feed: the place, the cases and the symbols.
        let mut whole = (Position::default(), 0, symbols.len);
        dispatch!(text.vectors.0, simd => {
            let (mut line_start, mut letter, mut cases) = (RunFinder::at_start(), RunFinder::default(), 0);
            for offset in (0..len).step_by(BLOCK) {
                let Spacing { bytes, line_feeds, blanks, irregular, .. } = Spacing::at(simd, text, offset);
                let (starts, digits, bits) = (letters(bytes | 0x20), digits(bytes), lowest_bits(bytes));
                let picked = !(blanks | line_feeds);
                let wrong = irregular
                    | picked & !(starts | digits)
                    | (line_start.after(line_feeds, blanks) & picked) ^ starts
                    | letter.after(starts, blanks) & !blanks & !(digits & bits);
                if cases + starts.count_ones() as usize > room {
                    break;
                }
                let line_feeds = line_feeds & low_bits(wrong.trailing_zeros() as usize);
                if line_feeds != 0 {
                    let end = BLOCK - line_feeds.leading_zeros() as usize;
                    let count = |bits: u64| (bits & low_bits(end)).count_ones() as usize;
                    let place = Position { bytes: offset + end, lines: whole.0.lines + count(line_feeds) };
                    whole = (place, cases + count(starts), symbols.len + count(picked));
                }
                symbols.push_block(simd, Word { starts, bits, odd: 0 }, picked);
                cases += starts.count_ones() as usize;
                if wrong != 0 {
                    break;
                }
            }
        });
        let (distance, cases, len) = whole;
        *place += distance;
        tally.add(cases);
        symbols.output.cases += cases as u64;
        symbols.truncate(len);
    }

    fn take_digits(&mut self, text: Text) -> usize {
        let mut run = DigitRun::new(text);
        dispatch!(text.vectors.0, simd => while let Some(digits) = run.next(simd) {
            self.symbols.push(Word { starts: 0, bits: digits.ones(), odd: 0 }, digits.len);
        });
        run.len
    }
}
