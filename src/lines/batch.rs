//! Cuts a text into batches of cases for a kernel.
//!
//! A batch guarantees only that each case has the right number of line ends, the last at its end.
//! The kernel has to check every other byte.

use std::ops::Range;

use fearless_simd::{f32x8, prelude::*, u8x32, u8x64, u16x16, u16x32, u32x8};

use crate::simd::{BLOCK, Column, Columns, MOST_LANES, to_columns};
use crate::stream::{Notes, Output, PaddedRegion, Position, REGION, Text};

/// The most cases in a batch.
pub(crate) const BATCH: usize = 4 * MOST_LANES;

/// How many lines a case has.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Layout {
    OneLine = 1,
    #[default]
    TwoLines = 2,
}

impl Layout {
    pub fn lines(self) -> usize {
        self as usize
    }
}

/// Cases that have not been checked yet.
pub(crate) struct Batch<'a> {
    /// Where in the region each case starts, and so where the one before it ends. Past `count`, it
    /// holds anything.
    pub starts: Starts,
    /// How many cases there are, which is at most [`BATCH`]. A kernel says `.min(BATCH)` only to
    /// spare its loop the bounds checks.
    pub count: usize,
    pub layout: Layout,
    /// The length of each line end: 1 for LF, and 2 for CRLF.
    pub line_end: u8,
    pub region: &'a PaddedRegion,
}

/// Has `kernel` answer the cases of `text` a batch at a time, and returns how far it got.
///
/// The kernel returns how many cases it answered from the start of the batch. The loop ends when it
/// refuses one, or one is longer than a region.
///
/// `line_end` is the length of each line end: 2 for CRLF, or 1 for LF, and then a CR is part of its line.
///
/// Mark the closure `#[inline(always)]`, or it is compiled without the vector instructions.
#[inline(always)]
pub(crate) fn for_each_batch<S: Simd>(
    simd: S,
    text: Text,
    layout: Layout,
    line_end: u8,
    mut kernel: impl FnMut(&Batch) -> usize,
) -> Position {
    let mut batch = Batch { starts: [0; _], count: 0, layout, line_end, region: text.region(0) };
    let mut done = Position::default();
    loop {
        let region = text.region(done.bytes);
        let len = text.bytes().len() - done.bytes;
        let starts = &mut batch.starts;
        batch.region = region;
        batch.count = match (layout, line_end) {
            (Layout::OneLine, LF) => find_starts::<_, 1, LF>(simd, region, len, starts),
            (Layout::OneLine, _) => find_starts::<_, 1, CRLF>(simd, region, len, starts),
            (Layout::TwoLines, LF) => find_starts::<_, 2, LF>(simd, region, len, starts),
            (Layout::TwoLines, _) => find_starts::<_, 2, CRLF>(simd, region, len, starts),
        };
        if batch.count == 0 {
            return done;
        }
        let answered = kernel(&batch);
        done += Position { bytes: batch.starts[answered].into(), lines: layout.lines() * answered };
        if answered < batch.count {
            return done;
        }
    }
}

impl<'a> Batch<'a> {
    /// The bytes that lie `skip` past an offset in the region.
    #[inline(always)]
    pub fn bytes<const N: usize>(&self, offset: u16, skip: u8) -> &'a [u8; N] {
        let bytes = &self.region[usize::from(skip)..][usize::from(offset)..];
        bytes.first_chunk().expect("a region is padded")
    }

    /// A whole case, with its line ends.
    pub fn case(&self, at: usize) -> &'a [u8] {
        &self.region[self.starts[at].into()..self.starts[at + 1].into()]
    }

    /// The length of a case without its first `skip` bytes and its last line end. If it is too
    /// short for that, the result wraps around to a length that no kernel takes.
    #[inline(always)]
    pub fn line_len(&self, at: usize, skip: u8) -> usize {
        let case_len = self.starts[at + 1].wrapping_sub(self.starts[at]);
        case_len.wrapping_sub(u16::from(skip + self.line_end)).into()
    }

    /// The lengths of the cases from `first` on, one case to a lane. They include the line ends, and
    /// stop at the most that a lane can hold as a signed number.
    #[inline(always)]
    pub fn lens<S: Simd>(&self, simd: S, first: usize) -> Column<S> {
        let starts = |from| S::u16s::from_slice(simd, &self.starts[first + from..][..S::u16s::LEN]);
        let lens = |from| (starts(from + 1) - starts(from)).min(i8::MAX as u16);
        lens(0).relaxed_narrow(lens(S::u16s::LEN))
    }

    /// The 16 bytes that lie `skip` bytes into each case from `first` on, one case to a lane.
    #[inline(always)]
    pub fn columns<S: Simd>(&self, simd: S, first: usize, skip: u8) -> Columns<S> {
        let starts = &self.starts[first..][..Column::<S>::LEN];
        to_columns(
            simd,
            #[inline(always)]
            |lane| self.bytes(starts[lane], skip),
        )
    }

    /// Fills `items` with the bytes at the `offset` of each case.
    #[inline(always)]
    pub fn gather<const N: usize>(
        &self,
        items: &mut [[u8; N]; BATCH],
        offset: impl Fn(usize) -> u16,
    ) {
        /// The cases in one round of the unrolled loop.
        const GROUP: usize = 8;

        let region = self.region;
        let groups = items.as_chunks_mut::<GROUP>().0.iter_mut().take(self.count.div_ceil(GROUP));
        for (group, items) in groups.enumerate() {
            for (at, item) in items.iter_mut().enumerate() {
                let bytes = &region[offset(GROUP * group + at).into()..];
                *item = *bytes.first_chunk().expect("a region is padded");
                // Left to itself, the compiler moves them into a vector one by one, which is slower.
                std::hint::black_box(());
            }
        }
    }

    /// Has `answer` write the line for each of `cases` in turn, and returns how many it took.
    ///
    /// `answer` gets the index of a case and `ROOM` bytes to write in. It returns the length to keep,
    /// or `None` to refuse the case.
    ///
    /// If `with_input` is set, the case comes before its answer as it stands, without its first `skip`
    /// bytes. So one that is not in the standard spelling, or is longer than a block, must be refused.
    #[inline(always)]
    pub fn answer_each<const ROOM: usize>(
        &self,
        cases: Range<usize>,
        skip: u8,
        with_input: bool,
        output: &mut Output<impl Notes>,
        mut answer: impl FnMut(usize, &mut [u8; ROOM]) -> Option<usize>,
    ) -> usize {
        let room = output.room(cases.len() * (BLOCK + 1 + ROOM));
        let mut written = 0;
        let mut at = cases.start;
        while at < cases.end.min(BATCH) {
            let mut answer_start = written;
            if with_input {
                let len = self.line_len(at, skip).min(BLOCK);
                let case = &mut room[written..][..=BLOCK];
                case[..BLOCK].copy_from_slice(self.bytes::<BLOCK>(self.starts[at], skip));
                case[len] = b'\t';
                answer_start += len + 1;
            }
            let line = room[answer_start..].first_chunk_mut().expect("room was made for each");
            let Some(len) = answer(at, line) else { break };
            written = answer_start + len;
            at += 1;
        }
        output.commit(written);
        at - cases.start
    }
}

/// The two kinds of line end, by their length.
const LF: u8 = 1;
const CRLF: u8 = 2;

/// The lanes of a vector, the bytes of text that one lane covers, and those that all cover.
const LANES: usize = 8;
const LANE_BYTES: usize = 32;
const GROUP_BYTES: usize = LANES * LANE_BYTES;

/// The starts that are written for each lane.
const STARTS_PER_LANE: usize = 4;

/// The search stops after the group that fills a batch, so it finds fewer cases than this.
const MOST_CASES: usize = (BATCH + GROUP_BYTES).next_power_of_two();

/// The offset of each case in the region. The first is always 0, and surplus may follow the last.
type Starts = [u16; 1 + MOST_CASES + STARTS_PER_LANE];

/// The line ends in [`GROUP_BYTES`] of text.
#[derive(Clone, Copy, Default)]
struct LineEnds {
    /// For each lane, a bit for each byte that begins a line end.
    ends: [u32; LANES],
    /// For each lane, the line ends in the region before it.
    lines_before: [u32; LANES],
}

/// Finds up to a batch of whole cases, of `LINES` lines that each end in `END`, in the first `len`
/// bytes of `region`. Returns how many. Case `n` then reaches from `starts[n]` to `starts[n + 1]`.
///
/// ```text
/// for each line end:
///     if it is the last of a case:  the next case starts after it
/// ```
///
/// That loop mispredicts a branch on most lines. This one has no branch that depends on their lengths:
///
/// 1. Each 32 bytes of text become a mask of their line ends, in one lane of a vector.
/// 2. For two-line cases, only every second line end is kept. Those are where the prefix XOR is 0.
/// 3. Four starts are written for every lane, whether it has that many or not. The starts of the
///    next lane overwrite the surplus.
///
/// ```text
/// text          1␊ADD·R1,R2␊0␊0000010000100010␊1
/// line ends     01000000000101000000000000000010
/// every second  00000000000100000000000000000010
/// starts        12, 31, and two of surplus
/// ```
///
/// AVX-512 needs none of that, as it lists the positions of a mask's bits in one instruction. On lines
/// of five bytes that is four times as fast.
#[inline(always)]
fn find_starts<S: Simd, const LINES: usize, const END: u8>(
    simd: S,
    region: &PaddedRegion,
    len: usize,
    starts: &mut Starts,
) -> usize {
    if S::u8s::LEN == BLOCK {
        return find_starts_by_compress::<S, LINES, END>(simd, region, len, starts);
    }

    // All masks are made first, as loading a vector that was only just stored in pieces is slow.
    let mut groups = [LineEnds::default(); REGION / GROUP_BYTES];
    let (mut group_count, mut lines) = (0, 0);
    while group_count < len.min(REGION).div_ceil(GROUP_BYTES) && lines < (LINES * BATCH) as u32 {
        for lane in 0..LANES {
            let text = &region[group_count * GROUP_BYTES + lane * LANE_BYTES..];
            let ends = line_ends::<S, u8x32<S>, END>(simd, text).to_bitmask() as u32;
            groups[group_count].ends[lane] = ends;
            groups[group_count].lines_before[lane] = lines;
            lines += ends.count_ones();
        }
        group_count += 1;
    }

    // For each lane, where a case would start if a line end began at the lane's first byte.
    let mut bases = u32x8::from_fn(simd, |lane| (lane * LANE_BYTES + usize::from(END)) as u32);
    for group in &groups[..group_count] {
        let mut ends = u32x8::load_array_ref(simd, &group.ends);
        if LINES == 2 {
            let mut parity = ends ^ (u32x8::load_array_ref(simd, &group.lines_before) & 1);
            for shift in [1, 2, 4, 8, 16] {
                parity ^= parity << shift;
            }
            ends &= !parity;
        }
        let (found, ends_left) = first_four_starts(ends, bases);
        if ends_left.simd_eq(0).all_true() {
            let (lanes, _) = found.as_flattened().as_chunks::<STARTS_PER_LANE>();
            for (lane, &lines_before) in lanes.iter().zip(&group.lines_before) {
                let cases_before = lines_before as usize / LINES;
                // The remainder below changes nothing, and only spares a bounds check.
                debug_assert!(cases_before < MOST_CASES);
                starts[1 + cases_before % MOST_CASES..][..STARTS_PER_LANE].copy_from_slice(lane);
            }
        } else {
            let cases_before = group.lines_before[0] as usize / LINES;
            list_plainly(ends.to_array(), bases.to_array(), &mut starts[1 + cases_before..]);
        }
        bases += GROUP_BYTES as u32;
    }
    BATCH.min(lines as usize / LINES)
}

/// The same with AVX-512, whose `compress` packs the positions of a block's line ends into bytes.
#[inline(always)]
fn find_starts_by_compress<S: Simd, const LINES: usize, const END: u8>(
    simd: S,
    region: &PaddedRegion,
    len: usize,
    starts: &mut Starts,
) -> usize {
    let (mut offset, mut lines) = (0, 0);
    let mut base = u16x32::splat(simd, END.into());
    while offset < len.min(REGION) && lines < LINES * BATCH {
        let ends = line_ends::<S, u8x64<S>, END>(simd, &region[offset..]);
        let count = ends.to_bitmask().count_ones() as usize;
        // The lanes after the last position may hold anything. Zeroing them is slower on AMD's CPUs.
        let every_position = u8x64::from_fn(simd, |position| position as u8);
        let positions = every_position.compress_merge(ends, every_position);
        let room = &mut starts[1 + lines / LINES..];
        if LINES == 2 {
            // Every second position is one half of a `u16`: the high half after an even count.
            let pairs: u16x32<S> = positions.bitcast();
            let seconds = (pairs >> u16x32::splat(simd, 8 * (!lines % 2) as u16)) & 0xFF;
            (seconds + base).store_slice(&mut room[..BLOCK / 2]);
        } else {
            let (low, high) = positions.widen();
            (low + base).store_slice(&mut room[..BLOCK / 2]);
            if count > BLOCK / 2 {
                (high + base).store_slice(&mut room[BLOCK / 2..BLOCK]);
            }
        }
        lines += count;
        offset += BLOCK;
        base += BLOCK as u16;
    }
    BATCH.min(lines / LINES)
}

/// The bytes that begin a line end, among as many of `text` as fit in a vector.
#[inline(always)]
fn line_ends<S: Simd, V: SimdBase<S, Element = u8>, const END: u8>(
    simd: S,
    text: &[u8],
) -> V::Mask {
    let is = |skip: usize, byte| {
        V::from_slice(simd, &text[skip..][..V::LEN]).simd_eq(V::splat(simd, byte))
    };
    if END == CRLF { is(0, b'\r') & is(1, b'\n') } else { is(0, b'\n') }
}

/// The starts that the lowest four bits of each lane stand for, lane after lane, and the bits that
/// are left.
///
/// Vectors cannot count trailing zeros. But the lowest bit alone is a power of two, and turning
/// that into a float puts the bit's position in the exponent.
#[inline(always)]
fn first_four_starts<S: Simd>(mut ends: u32x8<S>, bases: u32x8<S>) -> ([[u16; 16]; 2], u32x8<S>) {
    const MANTISSA_BITS: u32 = f32::MANTISSA_DIGITS - 1;
    const EXPONENT_OF_ONE: u32 = 1_f32.to_bits() >> MANTISSA_BITS;

    let mut exponents = [ends; STARTS_PER_LANE];
    for exponent in &mut exponents {
        let lowest = ends & (u32x8::splat(ends.simd, 0) - ends);
        ends ^= lowest;
        *exponent = lowest.cast_signed().to_float::<f32x8<S>>().to_bits() >> MANTISSA_BITS;
    }

    // From here on, each lane holds two starts of 16 bits, the first at the lower address.
    let (first, second) = if cfg!(target_endian = "little") { (0, 1) } else { (1, 0) };
    let offsets = (bases - EXPONENT_OF_ONE) & 0xFFFF;
    let offsets: u16x16<S> = (offsets | offsets << 16).bitcast();
    let mut pairs = [ends; 2];
    for (pair, exponents) in pairs.iter_mut().zip(exponents.as_chunks::<2>().0) {
        let both: u16x16<S> = (exponents[first] | exponents[second] << 16).bitcast();
        // The mask drops the float's sign, which is set for a lane's top bit.
        *pair = ((both & 0xFF) + offsets).bitcast();
    }
    let (low, high) = pairs[0].interleave(pairs[1]);
    ([low.bitcast::<u16x16<S>>().to_array(), high.bitcast::<u16x16<S>>().to_array()], ends)
}

/// Takes the bits one by one. It is for cases so short that a lane has more than four.
#[inline(always)]
fn list_plainly(ends: [u32; LANES], bases: [u32; LANES], starts: &mut [u16]) {
    let mut len = 0;
    for (mut ends, base) in ends.into_iter().zip(bases) {
        while ends != 0 {
            starts[len] = (base + ends.trailing_zeros()) as u16;
            ends &= ends - 1;
            len += 1;
        }
    }
}
