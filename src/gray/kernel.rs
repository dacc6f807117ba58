//! The kernels: one from binary to binary, one for any word of up to 64 bits, and one for such words
//! among other text.

use std::ops::Range;

use arrayvec::ArrayVec;
use fearless_simd::{dispatch, mask8x64, prelude::*, u8x64};
use memchr::{memchr, memchr_iter};

use super::row::word_in;
use super::words::{Words, with_constant};
use super::{Codec, Comments, Output, Radix};
use crate::lines::{
    BATCH, BYTE_ORDER_MARK, LOWER_CASE_BIT, Layout, MAX_LINE, NO_BREAK_SPACE, for_each_batch,
};
use crate::simd::{BLOCK, RunFinder, Spelled, binary_digits, low_bits, scalar_prefix_xor};
use crate::stream::{PaddedRegion, Position, REGION, Text, last_line_start};

/// Tidying can drop two blocks of blanks from either end of a line. So a longer word may come from a
/// line that is too long, and is left to the plain parser.
const LONGEST_WORD: usize = MAX_LINE - 4 * BLOCK;

/// The first batch of [`answer_fields`] ends with the first line that reaches past so many bytes.
const FIRST_BATCH_LEN: usize = 4 * BLOCK;

/// Converts binary words to binary words.
///
/// ```text
/// for each line:
///     for each digit:  XOR it with the binary digit before it, which is 0 for the first
/// ```
///
/// An answer is as long as its word, so here the lines are never taken apart. Each block is copied,
/// with those digits flipped that follow a binary 1. On a Zen 4 that is 1.57 times as fast as reading
/// and spelling each word.
///
/// To decode, the binary digits must be found first. They are the prefix XOR of the block, flipped in
/// each word where that starts from a 1:
///
/// ```text
/// Gray code          0 1 1 ␊ 1 0 ␊ 1 1
/// prefix XOR         0 1 0 0 1 1 1 0 1
/// at the last ␊      0 0 0 0 0 0 1 1 1    what earlier words have left in it
/// their XOR, binary  0 1 0   1 1   1 0
/// ```
#[inline(always)]
pub(super) fn flip_digits<S: Simd>(
    simd: S,
    text: Text,
    decodes: bool,
    output: &mut Output,
) -> Position {
    let room = output.room(text.bytes().len() + BLOCK).as_chunks_mut::<BLOCK>().0;
    let mut done = Position::default();
    let mut flipped_words = RunFinder::default();
    // The last bits of the masks `parities`, `binary` and `line_feeds` of the block before.
    let (mut last_parity, mut last_binary, mut last_line_feed) = (0_u64, 0, 1);
    for (index, (block, room)) in text.padded.as_chunks().0.iter().zip(room).enumerate() {
        let block = u8x64::load_array_ref(simd, block);
        let digits = binary_digits(block).to_bitmask();
        let line_feeds = block.simd_eq(b'\n').to_bitmask();
        let mut binary = block.simd_eq(b'1').to_bitmask();
        if decodes {
            let parities = scalar_prefix_xor(simd, binary) ^ last_parity.wrapping_neg();
            binary = (parities ^ flipped_words.after(line_feeds & parities, digits)) & digits;
            last_parity = parities >> (BLOCK - 1);
        }
        let flips = mask8x64::from_bitmask(simd, (binary << 1 | last_binary) & digits);
        flips.select(block ^ 1, block).store_slice(room);
        last_binary = binary >> (BLOCK - 1);

        let empty_lines = line_feeds & (line_feeds << 1 | last_line_feed);
        let refused = !(digits | line_feeds) | empty_lines;
        let line_ends = line_feeds & low_bits(refused.trailing_zeros() as usize);
        last_line_feed = line_feeds >> (BLOCK - 1);
        let block_end = (index + 1) * BLOCK;
        if block_end - done.bytes > LONGEST_WORD {
            break;
        }
        let last_end = block_end - line_ends.leading_zeros() as usize;
        done.bytes = std::hint::select_unpredictable(line_ends == 0, done.bytes, last_end);
        done.lines += line_ends.count_ones() as usize;
        if refused != 0 {
            break;
        }
    }
    output.commit(done.bytes);
    done
}

/// Converts one word on each line, between any radixes.
///
/// ```text
/// for each line:  read its word, convert the value, and spell that
/// ```
///
/// [`Words`] does each of those steps for a whole batch of lines.
pub(super) fn answer_words(
    text: Text,
    codec: &Codec,
    with_input: bool,
    output: &mut Output,
) -> Position {
    // The first line decides whether they all have a prefix.
    let prefix = codec.from.prefix().first_chunk::<2>().filter(|it| text.bytes().starts_with(*it));
    let skip = if prefix.is_some() { 2 } else { 0 };
    let width_of = codec.width_of_answer();
    dispatch!(text.vectors.0, simd => {
        let mut words = Words::new();
        for_each_batch(simd, text, Layout::OneLine, text.line_end_len(), #[inline(always)] |batch| {
            let mut count = batch.count;
            if let Some(prefix) = prefix {
                let has_prefix = |&&start: &&u16| batch.bytes(start, 0) == prefix;
                count = batch.starts[..count].iter().take_while(has_prefix).count();
            }
            // A word is shown as it stands, so upper case has to be tidied first.
            if with_input && has_upper_case(&batch.region[..batch.starts[count].into()]) {
                return 0;
            }
            let count = words.convert(simd, codec, count, #[inline(always)] |at| {
                (batch.bytes(batch.starts[at], skip), batch.line_len(at, skip))
            });
            with_constant(codec.answer_radix(), #[inline(always)] |radix| {
                batch.answer_each(0..count, skip, with_input, output, #[inline(always)] |at, room| {
                    let len = words.spell(simd, at, radix, width_of(batch.line_len(at, skip)), room);
                    room[len] = b'\n';
                    Some(len + 1)
                })
            })
        })
    })
}

/// Whether `text` has a capital letter. Unlike `any`, this looks at every byte, so that the compiler can vectorize it.
#[inline(always)]
fn has_upper_case(text: &[u8]) -> bool {
    text.iter().fold(false, |found, byte| found | byte.is_ascii_uppercase())
}

/// Where a word lies in a region.
#[derive(Clone, Copy)]
struct Span {
    start: u16,
    /// Where the digits of the word start, which is after any prefix.
    digits: u16,
    end: u16,
}

impl Span {
    /// The word in a `field` of the region. A `prefix` may be in either letter case.
    #[inline(always)]
    fn new(region: &PaddedRegion, field: Range<usize>, prefix: Option<&[u8; 2]>) -> Self {
        let word = word_in(region, field);
        let opening = [region[word.start], region[word.start + 1] | LOWER_CASE_BIT];
        let skip = if word.len() > 2 && prefix == Some(&opening) { 2 } else { 0 };
        Self { start: word.start as u16, digits: word.start as u16 + skip, end: word.end as u16 }
    }

    #[inline(always)]
    fn digit_count(self) -> usize {
        usize::from(self.end - self.digits)
    }

    /// Whether this may be a word. It is surely none if it is empty, or if its first block has a byte
    /// that is neither a digit of `radix` nor an underscore.
    #[inline(always)]
    fn may_be_word<S: Simd>(self, simd: S, region: &PaddedRegion, radix: Radix) -> bool {
        let block = u8x64::from_slice(simd, &region[self.digits.into()..][..BLOCK]);
        let numerals = (block - b'0').simd_lt(radix.base().min(10) as u8);
        let letters = ((block | LOWER_CASE_BIT) - b'a').simd_lt(radix.base().max(10) as u8 - 10);
        let strays = !(numerals | letters | block.simd_eq(b'_')).to_bitmask();
        self.start < self.end && strays & low_bits(self.digit_count()) == 0
    }
}

/// Converts the chosen words of each line where they stand.
///
/// ```text
/// for each line:
///     for each field:
///         if it is chosen:  copy the text before its word, and write the answer
///     copy the rest
/// ```
///
/// Here the chosen words of a region are first listed, and then converted as one batch. The text from
/// one word to the next is copied in one go, whatever fields and line feeds it has.
///
/// The first field of a chunk that is to be ignored goes to the plain parser, which notes that for the
/// summary. Only from then on does this kernel ignore fields itself, so a clean chunk is spared the test.
///
/// A word that is refused ends the call, and the listing of all that follows it is wasted. So the first
/// batch is short, and each later one is about as long as all those before it.
#[inline(always)]
pub(super) fn answer_fields<S: Simd>(
    simd: S,
    text: Text,
    codec: &Codec,
    output: &mut Output,
) -> Position {
    let width_of = codec.width_of_answer();
    let answer_prefix = codec.answer_radix().prefix().first_chunk::<2>();
    let is_ignoring = output.notes.has_ignored;
    // Only the plain parser knows whether a blank last line is in the input, or was added to end it.
    let last_line = last_line_start(&text.bytes()[..text.bytes().len().saturating_sub(1)]);
    let mut words = Words::new();
    let mut done = Position::default();
    loop {
        let region = text.region(done.bytes);
        let least = REGION.min(done.bytes + FIRST_BATCH_LEN);
        let wanted = memchr(b'\n', &region[least..REGION]).map_or(REGION, |at| least + at + 1);
        let region_len = wanted.min(last_line - done.bytes);
        let mut spans = ArrayVec::new();
        let listed_len = list_words(simd, region, region_len, codec, is_ignoring, &mut spans);
        let word = |at: usize| {
            let text = region[spans[at].digits.into()..].first_chunk().expect("a region is padded");
            (text, spans[at].digit_count())
        };
        let count = words.convert(simd, codec, spans.len(), word);

        // Only the lines before the first word that was not converted can be answered.
        let bad_line = spans.get(count).map(|span| last_line_start(&region[..span.start.into()]));
        let len = listed_len.min(bad_line.unwrap_or(REGION)).min(last_line - done.bytes);
        let spans = &spans[..spans.partition_point(|span| usize::from(span.start) < len)];
        let room = output.room(len + (spans.len() + 1) * size_of::<Spelled>());
        let (mut copied, mut written) = (0, 0);
        for (at, span) in spans.iter().enumerate() {
            written += copy(simd, region, copied..span.start.into(), &mut room[written..]);
            if span.digits > span.start
                && let Some(prefix) = answer_prefix
            {
                room[written..][..2].copy_from_slice(prefix);
                written += 2;
            }
            let answer = room[written..].first_chunk_mut().expect("room was made for each");
            let width = width_of(span.digit_count());
            written += words.spell(simd, at, codec.answer_radix(), width, answer);
            copied = span.end.into();
        }
        written += copy(simd, region, copied..len, &mut room[written..]);
        output.commit(written);
        output.notes.converted += spans.len() as u64;

        done += Position { bytes: len, lines: memchr_iter(b'\n', &region[..len]).count() };
        if len == 0 || len < listed_len {
            return done;
        }
    }
}

/// Lists the chosen words in the first `len` bytes of `region`, until `spans` is full or a line needs
/// the plain parser. Returns the length of the whole lines before that. The caller must drop any
/// spans past those. The padding after a text has no line feed, so no line ends there.
///
/// If `is_ignoring`, a field may be missing, and one that is surely no word is not listed.
#[inline(always)]
fn list_words<S: Simd>(
    simd: S,
    region: &PaddedRegion,
    len: usize,
    codec: &Codec,
    is_ignoring: bool,
    spans: &mut ArrayVec<Span, BATCH>,
) -> usize {
    let (fields, prefix) = (codec.chosen_fields(), codec.from.prefix().first_chunk());
    let fewest_fields = if is_ignoring { 0 } else { fields.last_named };
    let mut next_marks = mark_finder(simd, codec);
    let (mut line_start, mut field_start, mut field) = (0, 0, 0);
    for offset in (0..len).step_by(BLOCK) {
        let Marks { field_ends, line_feeds, refused } = next_marks(&region[offset..]);
        let mut marks = (field_ends | line_feeds) & low_bits(refused.trailing_zeros() as usize);
        while marks != 0 {
            let mark = marks & marks.wrapping_neg();
            let end = offset + marks.trailing_zeros() as usize;
            marks ^= mark;
            if field_ends & mark != 0 {
                field += 1;
                if fields.contains(field) {
                    let span = Span::new(region, field_start..end, prefix);
                    let is_listed = !is_ignoring || span.may_be_word(simd, region, codec.from);
                    if is_listed && spans.try_push(span).is_err() {
                        return line_start;
                    }
                }
            }
            field_start = end + 1;
            if line_feeds & mark != 0 {
                if field < fewest_fields {
                    return line_start;
                }
                (line_start, field) = (field_start, 0);
            }
        }
        if refused != 0 {
            break;
        }
    }
    line_start
}

/// The masks that show where the fields of one block are.
struct Marks {
    /// The byte just after each field.
    field_ends: u64,
    line_feeds: u64,
    /// Bytes that send their line to the plain parser. The other masks hold only before the first.
    refused: u64,
}

/// A function that finds the [`Marks`] of one block after another, given the text from each on.
///
/// The table at the top of [`row`](super::row) has the rule for delimiters, comments and addresses. This
/// splits fields by its first two rows. It refuses each line to which another row might apply.
#[inline(always)]
fn mark_finder<S: Simd>(simd: S, codec: &Codec) -> impl FnMut(&[u8]) -> Marks {
    let Codec { delimiter, comments, ignores_invalid, .. } = *codec;
    let (mut indents, mut field_indents) = (RunFinder::at_start(), RunFinder::at_start());
    let mut quotes = QuoteFinder::default();
    // This is 1 if white space or the start of the text comes just before the block, and else 0.
    let mut after_space = 1;
    #[inline(always)]
    move |text| {
        let block = u8x64::from_slice(simd, &text[..BLOCK]);
        let next = u8x64::from_slice(simd, &text[1..][..BLOCK]);
        let line_feeds = block.simd_eq(b'\n').to_bitmask();
        let returns = block.simd_eq(b'\r');
        let blanks = (block.simd_eq(b' ') | block.simd_eq(b'\t') | returns).to_bitmask();
        let mut refused = (returns & !next.simd_eq(b'\n')).to_bitmask();

        // The first byte of each field that is no blank, and the byte just after each field.
        let (field_starts, field_ends);
        if let Some(delimiter) = delimiter {
            let ends = block.simd_eq(delimiter).to_bitmask() | line_feeds;
            field_starts = field_indents.after(ends, blanks & !ends);
            let quoted = quotes.quoted(simd, block.simd_eq(b'"').to_bitmask(), field_starts);
            refused |= line_feeds & quoted;
            field_ends = ends & !quoted;
        } else {
            let spaces = blanks | line_feeds;
            let after_spaces = spaces << 1 | after_space;
            after_space = spaces >> (BLOCK - 1);
            (field_starts, field_ends) = (after_spaces, spaces & !after_spaces);
        }

        // These could hide what a field or a line really starts with.
        let no_break_spaces = block.simd_eq(NO_BREAK_SPACE[0]) & next.simd_eq(NO_BREAK_SPACE[1]);
        refused |=
            (no_break_spaces | block.simd_eq(BYTE_ORDER_MARK[0])).to_bitmask() & field_starts;

        if comments != Comments::Never {
            let slashes = block.simd_eq(b'/') & (next.simd_eq(b'/') | next.simd_eq(b'*'));
            refused |=
                indents.after(line_feeds, blanks) & (slashes | block.simd_eq(b'#')).to_bitmask();
            // With a delimiter, only a `/*` in a chosen field matters. That field is no word, so it reaches
            // the plain parser anyway, unless it would be ignored.
            if delimiter.is_none() || ignores_invalid {
                refused |= slashes.to_bitmask() | block.simd_eq(b'@').to_bitmask() & field_starts;
            }
        }
        Marks { field_ends, line_feeds, refused }
    }
}

/// Finds the quoted parts of fields, from one block into the next.
#[derive(Default)]
struct QuoteFinder {
    /// All ones if the next block starts inside a quoted part, and else 0.
    in_quotes: u64,
    /// 1 if the last block ended with a quote that opens or closes such a part, and else 0.
    after_quote: u64,
}

impl QuoteFinder {
    /// The bytes of the next block from each opening quote up to its closing one.
    ///
    /// If every quote opens or closes, those bytes are the prefix XOR of `quotes`. But a quote opens only
    /// at the start of a field, or as the second of `""`. So the first that would open anywhere else is
    /// taken out as ordinary text, and the XOR is done again, until no such quote is left.
    ///
    /// ```text
    /// text          7 " , " a , b "
    /// first XOR     0 1 1 0 0 0 0 1    the quote after the 7 may not open
    /// second XOR    0 0 0 1 1 1 1 0
    /// ```
    #[inline(always)]
    fn quoted<S: Simd>(&mut self, simd: S, mut quotes: u64, field_starts: u64) -> u64 {
        let mut quoted = self.in_quotes;
        while quotes != 0 {
            let attempt = scalar_prefix_xor(simd, quotes) ^ self.in_quotes;
            let strays = quotes & attempt & !(field_starts | quotes << 1 | self.after_quote);
            if strays == 0 {
                quoted = attempt;
                break;
            }
            quotes ^= strays & strays.wrapping_neg();
        }
        self.in_quotes = (quoted >> (BLOCK - 1)).wrapping_neg();
        self.after_quote = quotes >> (BLOCK - 1);
        quoted
    }
}

/// Copies part of a region without its CRs, and returns the length of the copy. It stores whole
/// blocks, and what is written next overwrites the surplus.
#[inline(always)]
fn copy<S: Simd>(simd: S, region: &PaddedRegion, mut part: Range<usize>, room: &mut [u8]) -> usize {
    let mut written = 0;
    loop {
        let block = u8x64::from_slice(simd, &region[part.start..][..BLOCK]);
        block.store_slice(&mut room[written..][..BLOCK]);
        let usable = block.simd_eq(b'\r').to_bitmask().trailing_zeros() as usize;
        if part.len() <= usable {
            return written + part.len();
        }
        written += usable;
        part.start += usable + usize::from(usable < BLOCK);
    }
}
