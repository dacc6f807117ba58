//! The kernel: a case in each lane of a vector, as [`Columns`].
//!
//! The plain algorithm reads a line's three fields, and spells them the other way. Here the two
//! types come in random order, so every line is read both ways and one result is selected. Then the
//! fields are spelled both ways too. The text is the answer to a word, and it is also the check of
//! an instruction: that is valid exactly when spelling its fields gives back its line.
//!
//! ```text
//! line           MOVE·R12,R3       0000010000100010
//! as digits      (not valid)       1, 1, 2
//! as text        5, 12, 3          (anything)
//! text           MOVE·R12,R3  ✓    ADD·R1,R2         ← answer
//! digits         0001010110000011  ← answer
//! ```
//!
//! Where a part of the text is one byte longer in some lanes, all later columns shift in those.

use fearless_simd::prelude::*;

use super::model::MNEMONICS;
use crate::lines::{BATCH, Batch, Kernel, Layout};
use crate::simd::{Column, Columns, MOST_LANES, from_columns, look_up};
use crate::stream::Output;

type Mask<S> = <S as Simd>::mask8s;

/// The digits of a word, and the columns of a line.
const WORD: usize = 16;

/// The longest text, with its line feed.
const TEXT: usize = "MOVE R31,R31\n".len();

const MOVE: u8 = 5;
const SET: u8 = 6;

pub(super) struct JgKernel {
    answers: Answers,
    with_input: bool,
}

impl JgKernel {
    pub fn new(with_input: bool) -> Self {
        Self { answers: Answers { kinds: [[0]; _], lines: [[0; _]; _], lens: [0; _] }, with_input }
    }
}

impl Kernel for JgKernel {
    #[inline(always)]
    fn answer<S: Simd>(&mut self, simd: S, batch: &Batch, output: &mut Output) -> usize {
        let answers = &mut self.answers;
        if batch.layout == Layout::TwoLines {
            batch.gather(&mut answers.kinds, |at| batch.starts[at]);
        }
        for first in (0..batch.count).step_by(Column::<S>::LEN) {
            let valid = answers.work_out(simd, batch, first).min(batch.count - first);
            if self.with_input {
                answers.write_beside_cases(batch, first, valid, output);
            } else {
                answers.write::<S>(valid, output);
            }
            if valid < Column::<S>::LEN {
                return first + valid;
            }
        }
        batch.count
    }
}

/// The length of a type line, if cases have one.
#[inline(always)]
fn lead(batch: &Batch) -> u8 {
    if batch.layout == Layout::OneLine { 0 } else { 1 + batch.line_end }
}

#[repr(C, align(64))]
struct Answers {
    /// The first byte of each case of the batch.
    kinds: [[u8; 1]; BATCH],
    /// A text has its line feed. A word has no room for one.
    lines: [[u8; WORD]; MOST_LANES],
    /// With the line feed.
    lens: [u8; MOST_LANES],
}

impl Answers {
    /// Answers the cases from `first` on, and returns how many are valid before one is not.
    #[inline(always)]
    fn work_out<S: Simd>(&mut self, simd: S, batch: &Batch, first: usize) -> usize {
        let line = batch.columns(simd, first, lead(batch));
        let len = batch.lens(simd, first) - (lead(batch) + batch.line_end);
        let (is_text, is_framed) = if batch.layout == Layout::OneLine {
            (len.simd_ne(WORD as u8), Mask::<S>::splat(simd, true))
        } else {
            // With any more on the first line, the line end would be among the checked bytes.
            let kind = Column::<S>::from_slice(
                simd,
                self.kinds[first..][..Column::<S>::LEN].as_flattened(),
            );
            (kind.simd_eq(b'1'), (kind | 1).simd_eq(b'1'))
        };

        let (of_digits, has_digits) = Fields::<S>::of_digits(&line);
        let fields = Fields::<S>::of_text(&line).or(is_text, of_digits);
        let (mut answer, text_len, is_instruction) = fields.text();
        let mut is_spelled = is_instruction & text_len.simd_eq(len + 1);
        for at in 0..TEXT - 1 {
            is_spelled &= answer[at].simd_eq(line[at]) | answer[at].simd_eq(b'\n');
        }
        fields.put_digits(is_text, &mut answer);
        from_columns::<S>(answer, &mut self.lines);
        is_text
            .select(Column::<S>::splat(simd, WORD as u8 + 1), text_len)
            .store_slice(&mut self.lens[..Column::<S>::LEN]);

        let is_valid = is_text & is_spelled | !is_text & has_digits & len.simd_eq(WORD as u8);
        (is_valid & is_framed).to_bitmask().trailing_ones() as usize
    }

    /// Each answer overwrites what the one before has too much.
    #[inline(always)]
    fn write<S: Simd>(&self, count: usize, output: &mut Output) {
        // A power of two, so that a mask takes the place of a bounds check.
        const ROOM: usize = 2048;

        let lens = &self.lens[..Column::<S>::LEN];
        let (room, mut end) = (output.room_array::<{ ROOM + 5 * 256 }>(), 0);
        for (lines, lens) in self.lines.as_chunks::<4>().0.iter().zip(lens.as_chunks::<4>().0) {
            let (room, mut len) = (&mut room[end % ROOM..], 0);
            for (line, &line_len) in lines.iter().zip(lens) {
                room[len..][..WORD].copy_from_slice(line);
                room[len + WORD] = b'\n';
                len += usize::from(line_len);
            }
            end += len;
        }
        output.commit(end - lens[count..].iter().map(|&len| usize::from(len)).sum::<usize>());
    }

    #[inline(always)]
    fn write_beside_cases(&self, batch: &Batch, first: usize, count: usize, output: &mut Output) {
        for at in 0..count {
            let (room, start) = (output.room_array::<512>(), batch.starts[first + at]);
            let len = (batch.starts[first + at + 1] - start) as u8 - lead(batch) - batch.line_end;
            let len = usize::from(len);
            room[..WORD].copy_from_slice(batch.bytes::<WORD>(start, lead(batch)));
            room[len] = b'\t';
            room[len + 1..][..WORD].copy_from_slice(&self.lines[at]);
            room[len + 1 + WORD] = b'\n';
            output.commit(len + 1 + usize::from(self.lens[at]));
        }
    }
}

#[derive(Clone, Copy)]
struct Fields<S: Simd> {
    operation: Column<S>,
    destination: Column<S>,
    source: Column<S>,
}

impl<S: Simd> Fields<S> {
    /// Also whether the line has nothing but binary digits.
    #[inline(always)]
    fn of_digits(line: &Columns<S>) -> (Self, Mask<S>) {
        let mut stray = Column::<S>::splat(line[0].token(), 0);
        let operation = binary::<S>(&line[..6], &mut stray);
        let (destination, source) =
            (binary::<S>(&line[6..11], &mut stray), binary::<S>(&line[11..], &mut stray));
        (Self { operation, destination, source }, (stray & !1).simd_eq(0))
    }

    /// If the line is no instruction, they are those of some other line.
    #[inline(always)]
    fn of_text(line: &Columns<S>) -> Self {
        let operation = look_up::<S>(OPERATIONS, line[1] + line[2]);
        let is_move = operation.simd_eq(MOVE);
        let mut rest = [operation; 6];
        for (at, rest) in rest.iter_mut().enumerate() {
            *rest = is_move.select(line["MOVE R".len() + at], line["ADD R".len() + at]);
        }
        let (destination, is_long) = number::<S>(rest[0], rest[1]);
        let (source, _) =
            number::<S>(is_long.select(rest[4], rest[3]), is_long.select(rest[5], rest[4]));
        Self { operation, destination, source: source & only::<S>(operation.simd_ne(SET)) }
    }

    #[inline(always)]
    fn or(self, is_chosen: Mask<S>, other: Self) -> Self {
        Self {
            operation: is_chosen.select(self.operation, other.operation),
            destination: is_chosen.select(self.destination, other.destination) & 31,
            source: is_chosen.select(self.source, other.source) & 31,
        }
    }

    /// Replaces the `chosen` lines with their word.
    #[inline(always)]
    fn put_digits(self, chosen: Mask<S>, line: &mut Columns<S>) {
        let (operation, rest) = line.split_at_mut(6);
        let (destination, source) = rest.split_at_mut(5);
        put_binary::<S>(self.operation, chosen, operation);
        put_binary::<S>(self.destination, chosen, destination);
        put_binary::<S>(self.source, chosen, source);
    }

    /// The instruction or `Error!`, filled up with line feeds; its length with one of them; and
    /// whether it is an instruction. It is built from the end, by putting parts in front.
    #[inline(always)]
    fn text(self) -> (Columns<S>, Column<S>, Mask<S>) {
        let Self { operation, destination, source } = self;
        let simd = operation.token();
        let (is_set, is_move) = (operation.simd_eq(SET), operation.simd_eq(MOVE));
        let is_instruction = (operation - 1).min(SET - 1).simd_eq(operation - 1)
            & destination.simd_ne(0)
            & is_set.simd_eq(source.simd_eq(0));

        let mut text = Spelled::new(simd);
        text.put_register(source);
        text.put(Column::<S>::splat(simd, b','));
        text.replace(is_set, b"", ",R31".len());
        text.put_register(destination);
        text.put(Column::<S>::splat(simd, b' '));
        text.put_where(is_move, Column::<S>::splat(simd, b'E'));
        for letters in LETTERS.into_iter().rev() {
            text.put(look_up::<S>(letters, operation));
        }
        text.replace(!is_instruction, b"Error!", "Error!\n".len());
        (text.columns, text.len, is_instruction)
    }
}

/// All ones where `mask` is set.
#[inline(always)]
fn only<S: Simd>(mask: Mask<S>) -> Column<S> {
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

/// Doubling brings each bit in turn to the top, where it is the sign.
#[inline(always)]
fn put_binary<S: Simd>(value: Column<S>, chosen: Mask<S>, digits: &mut [Column<S>]) {
    let mut rest = (value & only::<S>(chosen)) << (8 - digits.len() as u32);
    for digit in digits {
        *digit = chosen.select(Column::<S>::splat(value.token(), b'0'), *digit)
            - only::<S>(rest.cast_signed().simd_lt(0));
        rest += rest;
    }
}

/// The value of a digit, or of two if the second is one, and whether it is.
#[inline(always)]
fn number<S: Simd>(first: Column<S>, second: Column<S>) -> (Column<S>, Mask<S>) {
    let is_long = second.cast_signed().simd_gt(b'/' as i8);
    (is_long.select(look_up::<S>(TENS, first) + second, first) - b'0', is_long)
}

/// A text in each lane. The compiler drops the columns that are known to be line feeds.
struct Spelled<S: Simd> {
    columns: Columns<S>,
    len: Column<S>,
}

impl<S: Simd> Spelled<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        Self { columns: [Column::<S>::splat(simd, b'\n'); WORD], len: Column::<S>::splat(simd, 1) }
    }

    #[inline(always)]
    fn put(&mut self, byte: Column<S>) {
        for at in (1..WORD).rev() {
            self.columns[at] = self.columns[at - 1];
        }
        self.columns[0] = byte;
        self.len += 1;
    }

    #[inline(always)]
    fn put_where(&mut self, mask: Mask<S>, byte: Column<S>) {
        for at in (1..WORD).rev() {
            self.columns[at] = mask.select(self.columns[at - 1], self.columns[at]);
        }
        self.columns[0] = mask.select(byte, self.columns[0]);
        self.len -= only::<S>(mask);
    }

    #[inline(always)]
    fn put_register(&mut self, number: Column<S>) {
        let signed = number.cast_signed();
        let has_tens = signed.simd_gt(9);
        let tens = -(has_tens.to_vector()
            + signed.simd_gt(19).to_vector()
            + signed.simd_gt(29).to_vector());
        let tens = tens.cast_unsigned();
        self.put((number - look_up::<S>(TENS, tens)) | b'0');
        self.put_where(has_tens, tens | b'0');
        self.put(Column::<S>::splat(number.token(), b'R'));
    }

    /// Only that many columns change.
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

const TENS: [u8; 16] = [0, 10, 20, 30, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0];

/// By the low four bits of the sum of a mnemonic's second and third letters, its operation.
const OPERATIONS: [u8; 16] = {
    let (mut operations, mut at) = ([0; 16], 0);
    while at < MNEMONICS.len() {
        let name = MNEMONICS[at].as_bytes();
        let slot = &mut operations[(name[1] + name[2]) as usize % 16];
        assert!(*slot == 0, "two mnemonics share a slot");
        at += 1;
        *slot = at as u8;
    }
    operations
};

/// The first three letters of the mnemonics, each by operation.
const LETTERS: [[u8; 16]; 3] = {
    let (mut letters, mut at) = ([[0; 16]; 3], 0);
    while at < 3 * MNEMONICS.len() {
        letters[at % 3][1 + at / 3] = MNEMONICS[at / 3].as_bytes()[at % 3];
        at += 1;
    }
    letters
};
