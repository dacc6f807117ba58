//! The kernel for vectors with a byte shuffle, which works on a case in each lane, as [`Columns`].
//!
//! The plain algorithm is:
//!
//! ```text
//! for each case:
//!     fields = the operation, destination and source, read from the digits or from the text
//!     text   = the fields spelled as an instruction, or `Error!`
//!     if it is a word:  write text
//!     else:             check that text is its line, and write the fields as digits
//! ```
//!
//! Doing that for a vector of cases at once is 1.85 times as fast as the tables of `lookup.rs`, on a
//! Zen 4. It takes these tricks:
//!
//! - Lanes cannot branch on the type. So every line is read both ways and spelled both ways, and one
//!   result is selected.
//! - Reading an instruction checks nothing, and looks at only the few bytes that tell its fields.
//!   The text has to be spelled anyway, and comparing it with the line is the whole check.
//! - A text is built from its end. Where a part is one byte longer in some lanes, the columns after
//!   it shift in those lanes only.
//! - Every answer is copied out as 17 bytes, and the next overwrites the excess.
//!
//! ```text
//! line           MOVE·R12,R3       0000010000100010
//! as digits      (not valid)       1, 1, 2
//! as text        5, 12, 3          (anything)
//! text           MOVE·R12,R3  ✓    ADD·R1,R2         ← answer
//! digits         0001010110000011  ← answer
//! ```

use fearless_simd::prelude::*;

use super::lookup::{MOVE, OPERATIONS, SET, WORD_LEN, type_line_len};
use super::model::MNEMONICS;
use crate::lines::{BATCH, Batch, Layout};
use crate::simd::{Column, Columns, MOST_LANES, from_columns, look_up};
use crate::stream::Output;

type Mask<S> = <S as Simd>::mask8s;

const LONGEST_TEXT: usize = "MOVE R31,R31".len();

/// The digits of the operation, and of a register.
const OPERATION_LEN: usize = 6;
const REGISTER_LEN: usize = 5;

#[repr(C, align(64))]
pub(super) struct ColumnKernel {
    /// The first byte of each case of the batch.
    types: [[u8; 1]; BATCH],
    /// The answer in each lane. A text has its line feed, but a word has no room for one.
    answers: [[u8; WORD_LEN]; MOST_LANES],
    /// Their lengths with the line feed.
    lens: [u8; MOST_LANES],
}

impl ColumnKernel {
    pub fn new() -> Self {
        Self { types: [[0]; _], answers: [[0; _]; _], lens: [0; _] }
    }

    /// Answers cases from the start of `batch` until it refuses one, and returns how many.
    #[inline(always)]
    pub fn answer<S: Simd>(
        &mut self,
        simd: S,
        batch: &Batch,
        with_input: bool,
        output: &mut Output,
    ) -> usize {
        if batch.layout == Layout::TwoLines {
            batch.gather(&mut self.types, |at| batch.starts[at]);
        }
        for first in (0..batch.count).step_by(Column::<S>::LEN) {
            let valid = self.fill_lanes(simd, batch, first).min(batch.count - first);
            if with_input {
                let answer = |at: usize, room: &mut _| Some(self.copy(at % Column::<S>::LEN, room));
                batch.answer_each(first..first + valid, type_line_len(batch), true, output, answer);
            } else {
                self.write::<S>(valid, output);
            }
            if valid < Column::<S>::LEN {
                return first + valid;
            }
        }
        batch.count
    }

    /// Works out the answers to the cases from `first` on, and returns how many come before the
    /// first that is not valid.
    #[inline(always)]
    fn fill_lanes<S: Simd>(&mut self, simd: S, batch: &Batch, first: usize) -> usize {
        let line = batch.columns(simd, first, type_line_len(batch));
        let len = batch.lens(simd, first) - (type_line_len(batch) + batch.line_end);
        let (is_text, has_type) = if batch.layout == Layout::OneLine {
            (len.simd_ne(WORD_LEN as u8), Mask::<S>::splat(simd, true))
        } else {
            // If the type line has any more on it, its end is in `line`, which then matches nothing.
            let types = self.types[first..][..Column::<S>::LEN].as_flattened();
            let types = Column::<S>::from_slice(simd, types);
            (types.simd_eq(b'1'), (types | 1).simd_eq(b'1'))
        };

        let (of_digits, is_digits) = Fields::<S>::of_digits(&line);
        let fields = Fields::select(is_text, Fields::<S>::of_text(&line), of_digits);
        let (mut answer, text_len, is_instruction) = fields.text();
        let mut is_that_text = is_instruction & text_len.simd_eq(len + 1);
        for at in 0..LONGEST_TEXT {
            is_that_text &= answer[at].simd_eq(line[at]) | answer[at].simd_eq(b'\n');
        }
        fields.put_digits(is_text, &mut answer);
        from_columns::<S>(answer, &mut self.answers);
        let lens = is_text.select(Column::<S>::splat(simd, WORD_LEN as u8 + 1), text_len);
        lens.store_slice(&mut self.lens[..Column::<S>::LEN]);

        let is_word = is_digits & len.simd_eq(WORD_LEN as u8);
        let is_valid = has_type & (is_text & is_that_text | !is_text & is_word);
        is_valid.to_bitmask().trailing_ones() as usize
    }

    /// Copies 17 bytes for the answer in a lane, and returns its true length. So the next copy
    /// overwrites the excess.
    #[inline(always)]
    fn copy(&self, lane: usize, room: &mut [u8; WORD_LEN + 1]) -> usize {
        room[..WORD_LEN].copy_from_slice(&self.answers[lane]);
        room[WORD_LEN] = b'\n';
        self.lens[lane].into()
    }

    /// Writes the answers of all lanes, and keeps those of the first `count`.
    #[inline(always)]
    fn write<S: Simd>(&self, count: usize, output: &mut Output) {
        /// The answers in one round of the unrolled loop.
        const GROUP: usize = 4;
        /// `% ROOM` changes no offset, and only spares a bounds check.
        const ROOM: usize = 2048;
        const { assert!(MOST_LANES * (WORD_LEN + 1) < ROOM) };

        // For all that the compiler knows, each length in a group could be 255.
        let room = output.room_array::<{ ROOM + (GROUP + 1) * 256 }>();
        let mut written = 0;
        for group in 0..Column::<S>::LEN / GROUP {
            let room = &mut room[written % ROOM..];
            let mut len = 0;
            for lane in 0..GROUP {
                let room = room[len..].first_chunk_mut().expect("there is room");
                len += self.copy(GROUP * group + lane, room);
            }
            written += len;
        }
        let unwanted = self.lens[count..Column::<S>::LEN].iter().map(|&len| usize::from(len));
        output.commit(written - unwanted.sum::<usize>());
    }
}

/// The fields of a word in each lane.
#[derive(Clone, Copy)]
struct Fields<S: Simd> {
    operation: Column<S>,
    destination: Column<S>,
    source: Column<S>,
}

impl<S: Simd> Fields<S> {
    /// Reads the lines as words. It also returns whether each has nothing but binary digits.
    #[inline(always)]
    fn of_digits(line: &Columns<S>) -> (Self, Mask<S>) {
        let mut stray = Column::<S>::splat(line[0].token(), 0);
        let operation = binary::<S>(&line[..OPERATION_LEN], &mut stray);
        let destination = binary::<S>(&line[OPERATION_LEN..][..REGISTER_LEN], &mut stray);
        let source = binary::<S>(&line[OPERATION_LEN + REGISTER_LEN..], &mut stray);
        (Self { operation, destination, source }, (stray & !1).simd_eq(0))
    }

    /// Reads the lines as instructions. For any other text, the fields are arbitrary.
    #[inline(always)]
    fn of_text(line: &Columns<S>) -> Self {
        let operation = look_up::<S>(OPERATIONS, line[1] + line[2]);
        let is_move = operation.simd_eq(MOVE);
        // What follows the first `R`, such as `12,R31`.
        let mut rest = [operation; "12,R31".len()];
        for (at, rest) in rest.iter_mut().enumerate() {
            *rest = is_move.select(line["MOVE R".len() + at], line["ADD R".len() + at]);
        }
        let (destination, is_long) = number::<S>(rest[0], rest[1]);
        let (source, _) =
            number::<S>(is_long.select(rest[4], rest[3]), is_long.select(rest[5], rest[4]));
        Self { operation, destination, source: source & ones_where::<S>(operation.simd_ne(SET)) }
    }

    #[inline(always)]
    fn select(mask: Mask<S>, chosen: Self, other: Self) -> Self {
        const REGISTER_BITS: u8 = (1 << REGISTER_LEN) - 1;

        Self {
            operation: mask.select(chosen.operation, other.operation),
            destination: mask.select(chosen.destination, other.destination) & REGISTER_BITS,
            source: mask.select(chosen.source, other.source) & REGISTER_BITS,
        }
    }

    /// Replaces the `chosen` lines with their word.
    #[inline(always)]
    fn put_digits(self, chosen: Mask<S>, line: &mut Columns<S>) {
        let (operation, rest) = line.split_at_mut(OPERATION_LEN);
        let (destination, source) = rest.split_at_mut(REGISTER_LEN);
        put_binary::<S>(self.operation, chosen, operation);
        put_binary::<S>(self.destination, chosen, destination);
        put_binary::<S>(self.source, chosen, source);
    }

    /// Returns three things for each lane: the text of the instruction or `Error!`, padded with line
    /// feeds; its length, with one line feed; and whether it is an instruction. The text is built from
    /// its end to its start.
    #[inline(always)]
    fn text(self) -> (Columns<S>, Column<S>, Mask<S>) {
        let Self { operation, destination, source } = self;
        let simd = operation.token();
        let (is_set, is_move) = (operation.simd_eq(SET), operation.simd_eq(MOVE));
        let is_instruction = (operation - 1).min(SET - 1).simd_eq(operation - 1)
            & destination.simd_ne(0)
            & is_set.simd_eq(source.simd_eq(0));

        let mut text = TextColumns::new(simd);
        text.prepend_register(source);
        text.prepend(Column::<S>::splat(simd, b','));
        text.replace(is_set, b"", ",R31".len());
        text.prepend_register(destination);
        text.prepend(Column::<S>::splat(simd, b' '));
        text.prepend_where(is_move, Column::<S>::splat(simd, b'E'));
        for letters in LETTERS.into_iter().rev() {
            text.prepend(look_up::<S>(letters, operation));
        }
        text.replace(!is_instruction, b"Error!", "Error!\n".len());
        (text.columns, text.len, is_instruction)
    }
}

/// All ones, which is -1, where `mask` is set.
#[inline(always)]
fn ones_where<S: Simd>(mask: Mask<S>) -> Column<S> {
    mask.to_vector().cast_unsigned()
}

/// The value of binary digits. `stray` gets a bit above its lowest if one is not a digit.
#[inline(always)]
fn binary<S: Simd>(digits: &[Column<S>], stray: &mut Column<S>) -> Column<S> {
    let mut value = Column::<S>::splat(stray.token(), 0);
    for &digit in digits {
        value = value + value + (digit ^ b'0');
        *stray |= digit ^ b'0';
    }
    value
}

/// Writes `value` in binary in the `chosen` lanes. Doubling brings each bit in turn to the top, where
/// it is the sign.
#[inline(always)]
fn put_binary<S: Simd>(value: Column<S>, chosen: Mask<S>, digits: &mut [Column<S>]) {
    let mut rest = (value & ones_where::<S>(chosen)) << (8 - digits.len() as u32);
    for digit in digits {
        *digit = chosen.select(Column::<S>::splat(value.token(), b'0'), *digit)
            - ones_where::<S>(rest.cast_signed().simd_lt(0));
        rest += rest;
    }
}

/// The value of a digit, or of two if the second is one, and whether it is.
#[inline(always)]
fn number<S: Simd>(first: Column<S>, second: Column<S>) -> (Column<S>, Mask<S>) {
    let is_long = second.cast_signed().simd_ge(b'0' as i8);
    (is_long.select(look_up::<S>(TENS, first) + second, first) - b'0', is_long)
}

/// A text in each lane. The compiler drops the columns that are known to be line feeds.
struct TextColumns<S: Simd> {
    columns: Columns<S>,
    len: Column<S>,
}

impl<S: Simd> TextColumns<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        let line_feeds = Column::<S>::splat(simd, b'\n');
        Self { columns: [line_feeds; WORD_LEN], len: Column::<S>::splat(simd, 1) }
    }

    #[inline(always)]
    fn prepend(&mut self, byte: Column<S>) {
        for at in (1..WORD_LEN).rev() {
            self.columns[at] = self.columns[at - 1];
        }
        self.columns[0] = byte;
        self.len += 1;
    }

    #[inline(always)]
    fn prepend_where(&mut self, mask: Mask<S>, byte: Column<S>) {
        for at in (1..WORD_LEN).rev() {
            self.columns[at] = mask.select(self.columns[at - 1], self.columns[at]);
        }
        self.columns[0] = mask.select(byte, self.columns[0]);
        self.len -= ones_where::<S>(mask);
    }

    #[inline(always)]
    fn prepend_register(&mut self, number: Column<S>) {
        let signed = number.cast_signed();
        let has_tens = signed.simd_gt(9);
        let tens = -(has_tens.to_vector()
            + signed.simd_gt(19).to_vector()
            + signed.simd_gt(29).to_vector());
        let tens = tens.cast_unsigned();
        self.prepend((number - look_up::<S>(TENS, tens)) | b'0');
        self.prepend_where(has_tens, tens | b'0');
        self.prepend(Column::<S>::splat(number.token(), b'R'));
    }

    /// Puts `text` in the lanes of `mask`. What they hold so far must lie in the first `columns`.
    #[inline(always)]
    fn replace(&mut self, mask: Mask<S>, text: &[u8], columns: usize) {
        let simd = self.len.token();
        for (at, column) in self.columns[..columns].iter_mut().enumerate() {
            *column =
                mask.select(Column::<S>::splat(simd, *text.get(at).unwrap_or(&b'\n')), *column);
        }
        self.len = mask.select(Column::<S>::splat(simd, text.len() as u8 + 1), self.len);
    }
}

/// By a digit, or by its character, ten times its value.
const TENS: [u8; 16] = [0, 10, 20, 30, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0];

/// The first three letters of the mnemonics, each by operation.
const LETTERS: [[u8; 16]; 3] = {
    let mut letters = [[0; 16]; 3];
    let mut at = 0;
    while at < 3 * MNEMONICS.len() {
        letters[at % 3][1 + at / 3] = MNEMONICS[at / 3].as_bytes()[at % 3];
        at += 1;
    }
    letters
};
