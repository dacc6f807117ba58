//! Reads, converts and spells a batch of words of up to 64 bits, for the kernels.
//!
//! ```text
//! read:   value = 0;  for each digit:  value = value * base + digit
//! spell:  until value is 0:  put value % base in front;  value = value / base
//! ```
//!
//! Those loops take a different number of steps for each word, which a CPU cannot predict. Here all
//! the digits of a word are read or written at once, in one vector.
//!
//! Each step waits for the one before it. So every stage is a short loop over the whole batch, in
//! which the CPU can work on several words at a time, and each radix has its own loops to read and spell.
//!
//! Decimal digits also need multiplying. Each word's are padded to 16, which makes the batch one long
//! row of groups of four. A loop over those has a group in each lane of a vector.
//!
//! On a Zen 5, a word of ten digits then takes 6.5 ns in decimal and 5 in hexadecimal. Converted one
//! at a time, it takes 16 and 10.

use fearless_simd::{prelude::*, u8x16, u8x64};

use super::{Codec, Radix, decode, encode};
use crate::lines::{BATCH, LOWER_CASE_BIT};
use crate::simd::{BLOCK, COMPACT, Digits, Spelled, binary_digits};

/// The digits that are read or spelled at once. Any 16 fit in a `u64`.
const DIGITS: usize = 16;

/// The lowest decimal number that has more digits than that.
const SEVENTEEN_DIGITS: u64 = 10_u64.pow(DIGITS as u32);

/// The text from the first digit of a word on, and how many digits the word has.
pub(super) type WordText<'a> = (&'a [u8; BLOCK], usize);

/// The words of one batch, on their way from text to answers.
pub(super) struct Words {
    values: [u64; BATCH],
    /// For each decimal word or answer, four groups of four digits. A group is text, or between two
    /// steps its value as a little-endian `u32`. The spare entry takes what overhangs the last.
    decimals: [[u8; DIGITS]; BATCH + 1],
}

impl Words {
    pub fn new() -> Self {
        Self { values: [0; _], decimals: [[0; _]; _] }
    }

    /// Reads and converts up to `count` words, which `word` gives by their index. Returns how many
    /// come before the first that it leaves to the plain parser: one that is malformed, has an underscore,
    /// or whose digits, value or answer do not fit in 64 bits.
    ///
    /// Each stage is a loop over the batch. A stage that refuses a word lowers `count` to that word's
    /// index, so the later stages see only the words before it:
    ///
    /// 1. Read each word: all of a binary one, and the first 16 digits of any other. Then work out the
    ///    values of decimal digits.
    /// 2. If any word has more digits, append those one by one.
    /// 3. If `--width` is under 64 bits, refuse a value that needs more.
    /// 4. If a binary or hexadecimal answer would be padded to over 64 bits, refuse it, since it is spelled from one `u64`.
    /// 5. Convert the values, and prepare the digits of decimal answers for [`spell`](Self::spell).
    #[inline(always)]
    pub fn convert<'a, S: Simd>(
        &mut self,
        simd: S,
        codec: &Codec,
        count: usize,
        word: impl Fn(usize) -> WordText<'a>,
    ) -> usize {
        // The most digits of any word. Most batches can skip the stages that only long words need.
        let mut longest = 0;
        let mut count = with_constant(
            codec.from,
            #[inline(always)]
            |radix| {
                for at in 0..count.min(BATCH) {
                    let (text, len) = word(at);
                    if self.read(simd, at, radix, (text, len)).is_none() {
                        return at;
                    }
                    longest = longest.max(len);
                }
                count
            },
        );
        // Hexadecimal and binary words have their values by now, but decimal ones are still text.
        if codec.from == Radix::Decimal {
            self.join_decimal_digits(count);
        }

        if longest > DIGITS && codec.from != Radix::Binary {
            count = (0..count)
                .take_while(|&at| self.read_rest(at, codec.from, word(at)).is_some())
                .count();
        }
        let most_bits = codec.most_bits();
        if most_bits < 64 {
            count = (0..count).take_while(|&at| self.values[at] >> most_bits == 0).count();
        }
        let width_of = codec.width_of_answer();
        if width_of(longest) > 64 && codec.answer_radix() != Radix::Decimal {
            count = (0..count).take_while(|&at| width_of(word(at).1) <= 64).count();
        }

        for value in &mut self.values[..count] {
            *value = if codec.decodes { decode(*value) } else { encode(*value) };
        }
        if codec.answer_radix() == Radix::Decimal {
            self.split_into_decimal_digits(count);
        }
        count
    }

    /// Takes a binary word, or the first 16 digits of another. `None` if there is none, or a byte
    /// among them is no digit.
    #[inline(always)]
    fn read<S: Simd>(
        &mut self,
        simd: S,
        at: usize,
        radix: Radix,
        (text, len): WordText,
    ) -> Option<()> {
        let (head, head_len) = (u8x16::from_slice(simd, &text[..DIGITS]), len.min(DIGITS));
        let numerals = (head - b'0').simd_lt(10);
        match radix {
            Radix::Binary => {
                check(binary_digits(u8x64::load_array_ref(simd, text)).to_bitmask(), len)?;
                self.values[at] = Digits::read(simd, text).bits.reverse_bits() >> (BLOCK - len);
            }
            Radix::Hexadecimal => {
                let letters = ((head | LOWER_CASE_BIT) - b'a').simd_lt(6);
                check((numerals | letters).to_bitmask(), head_len)?;
                // The low four bits of `a` and `A` are 1.
                let digits = letters.select(head + 9, head) & 15;
                let (high, low) = digits.deinterleave(digits);
                let value = u64::from_be_bytes(*(high << 4 | low).to_array().first_chunk()?);
                self.values[at] = value >> (4 * (DIGITS - head_len));
            }
            Radix::Decimal => {
                check(numerals.to_bitmask(), head_len)?;
                // The digits go to the end of their entry, after zeros. The text that follows them
                // overhangs into the next entry, which is cleared in its turn.
                self.decimals[at] = [0; DIGITS];
                let room = &mut self.decimals[at..at + 2].as_flattened_mut()[DIGITS - head_len..];
                head.store_slice(&mut room[..DIGITS]);
            }
        }
        Some(())
    }

    /// Appends the digits past the first 16. `None` if they are no digits, or too many.
    #[inline(always)]
    fn read_rest(&mut self, at: usize, radix: Radix, (text, len): WordText) -> Option<()> {
        for &byte in text.get(len.min(DIGITS)..len)? {
            let digit = char::from(byte).to_digit(radix.base())?;
            self.values[at] =
                self.values[at].checked_mul(radix.base().into())?.checked_add(digit.into())?;
        }
        Some(())
    }

    /// Turns the digits of each decimal word into its value.
    #[inline(always)]
    fn join_decimal_digits(&mut self, count: usize) {
        for group in self.decimals[..count].as_flattened_mut().as_chunks_mut().0 {
            // Each multiplication adds ten or a hundred times one part to the part after it.
            let digits = u32::from_le_bytes(*group) & 0x0F0F_0F0F;
            let pairs = digits.wrapping_mul(10 << 8 | 1) >> 8 & 0x00FF_00FF;
            *group = (pairs.wrapping_mul(100 << 16 | 1) >> 16).to_le_bytes();
        }
        for (value, entry) in self.values[..count].iter_mut().zip(&self.decimals) {
            let group = |at: usize| u32::from_le_bytes(entry.as_chunks().0[at]);
            let (high, low) = (group(0) * 10_000 + group(1), group(2) * 10_000 + group(3));
            *value = u64::from(high) * 100_000_000 + u64::from(low);
        }
    }

    /// Turns the last 16 digits of each value into text.
    #[inline(always)]
    fn split_into_decimal_digits(&mut self, count: usize) {
        for (value, entry) in self.values[..count].iter().zip(&mut self.decimals) {
            let eights = [value / 100_000_000 % 100_000_000, value % 100_000_000];
            for (eight, room) in eights.into_iter().zip(entry.as_chunks_mut().0) {
                let first = u64::from(eight as u32 / 10_000);
                *room = (first | (eight - first * 10_000) << 32).to_le_bytes();
            }
        }
        for group in self.decimals[..count].as_flattened_mut().as_chunks_mut().0 {
            // Multiplying and shifting divides such small numbers exactly, by 100 and then by 10.
            let value = u32::from_le_bytes(*group);
            let hundreds = (value * 5243) >> 19;
            let pairs = hundreds | (value - hundreds * 100) << 16;
            let tens = (pairs * 103) >> 10 & 0x000F_000F;
            *group = (tens | (pairs - tens * 10) << 8 | u32::from_le_bytes(*b"0000")).to_le_bytes();
        }
    }

    /// Writes the answer with this index, and returns its length. Unless it is decimal, it is padded
    /// to `width` bits.
    #[inline(always)]
    pub fn spell<S: Simd>(
        &self,
        simd: S,
        at: usize,
        radix: Radix,
        width: usize,
        room: &mut Spelled,
    ) -> usize {
        let value = self.values[at];
        let surplus_bits = || (value.leading_zeros() as usize).min(64 - width);
        match radix {
            Radix::Decimal if value < SEVENTEEN_DIGITS => {
                let digits = u8x16::load_array_ref(simd, &self.decimals[at]);
                let significant = digits.simd_ne(b'0').to_bitmask() | 1 << (DIGITS - 1);
                let zeros = significant.trailing_zeros() as usize;
                let text = &self.decimals[at..at + 2].as_flattened()[zeros..];
                room[..DIGITS].copy_from_slice(&text[..DIGITS]);
                DIGITS - zeros
            }
            Radix::Decimal => {
                let mut buffer = itoa::Buffer::new();
                let head = buffer.format((value / SEVENTEEN_DIGITS) as u16).as_bytes();
                room[..head.len()].copy_from_slice(head);
                room[head.len()..][..DIGITS].copy_from_slice(&self.decimals[at]);
                head.len() + DIGITS
            }
            Radix::Binary => {
                let zeros = surplus_bits();
                let digits = Digits { bits: value.reverse_bits() >> zeros, len: 64 - zeros };
                digits.spell::<S, COMPACT>(simd, room)
            }
            Radix::Hexadecimal => {
                let zeros = surplus_bits() / 4;
                let bytes = u128::from((value << (4 * zeros)).swap_bytes()).to_le_bytes();
                let bytes = u8x16::load_array(simd, bytes);
                let nibbles = (bytes >> 4).interleave(bytes & 15).0;
                let digits = nibbles.simd_lt(10).select(nibbles + b'0', nibbles + (b'a' - 10));
                digits.store_slice(&mut room[..DIGITS]);
                DIGITS - zeros
            }
        }
    }
}

/// Checks that `len` is at least 1, and that the mask `digits` starts with so many ones.
#[inline(always)]
fn check(digits: u64, len: usize) -> Option<()> {
    (len.wrapping_sub(1) < digits.trailing_ones() as usize).then_some(())
}

/// Calls `work` with `radix`. Each radix gets a copy of it, in which the radix is a constant.
#[inline(always)]
pub(super) fn with_constant<T>(radix: Radix, work: impl FnOnce(Radix) -> T) -> T {
    match radix {
        Radix::Binary => work(Radix::Binary),
        Radix::Decimal => work(Radix::Decimal),
        Radix::Hexadecimal => work(Radix::Hexadecimal),
    }
}
