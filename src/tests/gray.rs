//! `gray` on single words, against plain arithmetic on strings of bits.

use std::num::NonZeroU16;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::comparison::Knobs;
use super::inputs::{check, damage, edits, knobs};
use super::plain;
use crate::ancient::System;
use crate::gray::{self, Codec, Radix};
use crate::{Input, Runner, Shard, Vectors};

#[derive(Clone, Copy, Debug)]
pub(super) struct Setup {
    pub decodes: bool,
    pub from: Radix,
    pub to: Radix,
    pub width: Option<u16>,
    pub with_input: bool,
}

impl Setup {
    /// What `gray encode` does with no flags.
    pub const ENCODE: Self = Self {
        decodes: false,
        from: Radix::Binary,
        to: Radix::Binary,
        width: None,
        with_input: false,
    };

    pub fn codec(self) -> Codec {
        let codec = if self.decodes { Codec::DECODE } else { Codec::ENCODE };
        let codec = codec.from(self.from).to(self.to);
        self.width.and_then(NonZeroU16::new).map_or(codec, |bits| codec.width(bits))
    }

    fn runner(self, knobs: Knobs) -> Runner {
        knobs.apply(Runner::gray(self.codec()).keep_going(true).with_input(self.with_input))
    }

    fn run(self, input: Input, knobs: Knobs) -> String {
        let mut output = Vec::new();
        self.runner(knobs).run_input(input, &mut output).unwrap();
        String::from_utf8(output).unwrap()
    }

    /// The line that answers a word in the standard spelling.
    pub fn answer(self, word: &str) -> Option<String> {
        let bits = match self.from {
            Radix::Binary => word.into(),
            Radix::Hexadecimal => {
                word.chars().map(|it| format!("{:04b}", it.to_digit(16).unwrap())).collect()
            }
            Radix::Decimal => format!("{:b}", word.parse::<u128>().ok()?),
        };
        let from = if self.decodes { System::Ancient } else { System::Binary };
        let converted = plain::convert(from, &Vec::from_iter(bits.chars().map(|it| it == '1')));
        let converted: String =
            converted.into_iter().map(|it| if it { '1' } else { '0' }).collect();
        let significant = converted.trim_start_matches('0');
        let width = self.width.map_or(bits.len(), usize::from);
        let value = || u128::from_str_radix(&format!("0{significant}"), 2).ok();
        let answer = match self.to {
            _ if significant.len() > width => return None,
            Radix::Decimal => value()?.to_string(),
            Radix::Binary => format!("{significant:0>width$}"),
            Radix::Hexadecimal => {
                let padded = format!("{significant:0>0$}", width.next_multiple_of(4));
                let digit =
                    |at| format!("{:x}", u8::from_str_radix(&padded[at..][..4], 2).unwrap());
                (0..padded.len()).step_by(4).map(digit).collect()
            }
        };
        Some(if self.with_input { format!("{word}\t{answer}\n") } else { answer + "\n" })
    }

    fn answers(self, words: &[String]) -> String {
        let invalid = if self.with_input { "\tinvalid\n" } else { "invalid\n" };
        words.iter().map(|word| self.answer(word).unwrap_or(invalid.into())).collect()
    }
}

/// A word of so many bits, of which the lowest 128 come from `value`.
pub(super) fn word(radix: Radix, value: u128, bits: usize) -> String {
    let value = value & !u128::MAX.unbounded_shl(bits as u32);
    let high = "1".repeat(bits.saturating_sub(128));
    match radix {
        Radix::Binary => format!("{high}{value:00$b}", bits.min(128)),
        Radix::Hexadecimal => {
            format!("{}{value:01$x}", &high[..high.len().div_ceil(4)], bits.min(128).div_ceil(4))
        }
        Radix::Decimal => format!("{high}{value}"),
    }
}

pub(super) fn setups() -> impl Strategy<Value = Setup> {
    let width = prop_oneof![3 => Just(None), 1 => (1..140_u16).prop_map(Some)];
    (any::<[bool; 2]>(), select(Radix::ALL), select(Radix::ALL), width).prop_map(
        |([decodes, with_input], from, to, width)| Setup { decodes, from, to, width, with_input },
    )
}

fn words(radix: Radix) -> impl Strategy<Value = Vec<String>> {
    let bits = prop_oneof![30 => 1..66_usize, 2 => 66..135_usize, 1 => 135..1000_usize];
    vec((any::<u128>(), bits).prop_map(move |(value, bits)| word(radix, value, bits)), 0..80)
}

#[test]
fn the_first_terms_are_those_of_oeis_a003188_and_a006068() {
    let codes = [0, 1, 3, 2, 6, 7, 5, 4, 12, 13, 15, 14, 10, 11, 9, 8, 24, 25, 27, 26];
    let values = [0, 1, 3, 2, 7, 6, 4, 5, 15, 14, 12, 13, 8, 9, 11, 10, 31, 30, 28, 29];
    assert!((0..20_u8).map(gray::encode).eq(codes) && (0..20_u8).map(gray::decode).eq(values));
    let lines = |terms: [u8; 20]| terms.map(|term| format!("{term}\n")).concat();
    for (codec, terms) in [(Codec::ENCODE, codes), (Codec::DECODE, values)] {
        let (input, mut output) = (lines(std::array::from_fn(|at| at as u8)), Vec::new());
        Runner::gray(codec.from(Radix::Decimal)).run(input.as_bytes(), &mut output).unwrap();
        assert_eq!(output, lines(terms).as_bytes());
    }
}

#[test]
fn every_integer_type_decodes_what_it_encodes() {
    check(200, any::<u128>(), |value| {
        macro_rules! check_as {
            ($($integer:ty),*) => {$(
                let value = value as $integer;
                assert_eq!(gray::encode(value), value ^ (value / 2));
                assert_eq!(gray::decode(gray::encode(value)), value);
            )*};
        }
        check_as!(u128, u64, usize, u32, u16, u8);
    });
}

#[test]
fn a_radix_is_read_and_shown_by_its_name() {
    for (name, radix) in
        [("bin", Radix::Binary), ("hex", Radix::Hexadecimal), ("dec", Radix::Decimal)]
    {
        assert_eq!((name.parse(), format!("{radix:>4}")), (Ok(radix), format!(" {name}")));
    }
    assert_eq!(
        "oct".parse::<Radix>().unwrap_err().to_string(),
        "expected a radix: bin, hex or dec"
    );
}

#[test]
fn all_pairs_of_radixes_are_right_around_64_and_128_bits() {
    let patterns = [0, 1, u128::MAX, u128::MAX / 3, u128::MAX / 7 * 5, 1 << 63, 1 << 64, 1 << 127];
    for (&from, &to) in
        Radix::ALL.iter().flat_map(|from| Radix::ALL.iter().map(move |to| (from, to)))
    {
        let widths = (1..=5).chain(52..=69).chain(124..=133);
        let words = widths
            .flat_map(|bits| patterns.repeat(3).into_iter().map(move |it| word(from, it, bits)));
        let words: Vec<_> = words.collect();
        let input = words.join("\n");
        for (decodes, width) in [None, Some(63), Some(64), Some(65), Some(128)]
            .into_iter()
            .flat_map(|it| [(false, it), (true, it)])
        {
            let setup = Setup { decodes, from, to, width, with_input: false };
            let expected = setup.answers(&words);
            for level in 0..Vectors::available().count() {
                let knobs = Knobs { chunk_len: 3000, threads: 1, level };
                assert_eq!(setup.run(Input::bytes(&input), knobs), expected, "{setup:?}");
            }
        }
    }
}

/// The kernel divides by multiplying, four digits at a time, and has its own way past 16 digits.
#[test]
fn decimals_are_right_for_any_four_digits_and_around_each_power_of_ten() {
    let groups = (0..10_000).map(|group| group * 1_0001_0001_0001);
    let powers = (0..20).flat_map(|exponent| [10_u64.pow(exponent) - 1, 10_u64.pow(exponent)]);
    let values: Vec<_> = groups.chain(powers).chain([u64::MAX]).collect();
    let ordinary: String = values.iter().map(|value| format!("{value}\n")).collect();
    let codes: String = values.iter().map(|value| format!("{}\n", value ^ (value / 2))).collect();
    for (decodes, input, expected) in [(false, &ordinary, &codes), (true, &codes, &ordinary)] {
        let (from, to) = (Radix::Decimal, Radix::Decimal);
        let setup = Setup { decodes, from, to, width: None, with_input: false };
        for level in 0..Vectors::available().count() {
            let knobs = Knobs { chunk_len: 1 << 20, threads: 1, level };
            assert!(setup.run(Input::bytes(input), knobs) == *expected, "{setup:?} {knobs:?}");
        }
    }
}

#[test]
fn any_spelling_and_any_shards_give_the_same_answers() {
    let inputs = setups().prop_flat_map(|setup| (Just(setup), words(setup.from)));
    check(
        400,
        (inputs, any::<[bool; 4]>(), knobs(), 1..4_u64),
        |((setup, words), style, knobs, count)| {
            let [has_prefix, has_underscores, is_upper, is_loose] = style;
            let spell = |word: &String| {
                let (head, tail) = word.split_at(word.len() / 2);
                let gap = if has_underscores && !head.is_empty() { "_" } else { "" };
                let prefix = if has_prefix { ["0b", "0x", ""][setup.from as usize] } else { "" };
                let line = format!(
                    "{prefix}{head}{gap}{tail}{}",
                    if is_loose { " \r\n\n\t" } else { "\n" }
                );
                if is_upper { line.to_uppercase() } else { line }
            };
            let input: String = words.iter().map(spell).collect();
            let shards = (1..=count).filter_map(|number| Shard::new(number, count));
            let parts =
                shards.map(|shard| setup.run(Input::bytes(&input).shard(shard).unwrap(), knobs));
            assert_eq!(parts.collect::<String>(), setup.answers(&words));
        },
    );
}

/// A chunk of one byte holds no whole line, so it leaves everything to the plain parser.
#[test]
fn the_kernels_refuse_whatever_the_plain_parser_does() {
    let inputs = setups().prop_flat_map(|setup| (Just(setup), words(setup.from)));
    check(300, (inputs, edits(1..5), knobs()), |((setup, words), edits, knobs)| {
        let input = damage(words.join("\n"), edits);
        let plainly = Knobs { chunk_len: 1, threads: 1, level: 0 };
        assert_eq!(
            setup.run(Input::bytes(&input), knobs),
            setup.run(Input::bytes(&input), plainly)
        );
    });
}

#[test]
fn the_kernels_take_words_of_up_to_64_bits() {
    for (&from, &to) in
        Radix::ALL.iter().flat_map(|from| Radix::ALL.iter().map(move |to| (from, to)))
    {
        let prefix = ["0B", "0X", ""][from as usize];
        for (start, end) in [("", "\n"), (prefix, "\r\n")] {
            let line = |at: usize| {
                format!("{start}{}{end}", word(from, u128::MAX / (at as u128 + 1), 1 + at % 64))
            };
            let input: String = (0..2000).map(line).collect();
            let setup = Setup { decodes: true, from, to, width: None, with_input: false };
            let mut runner = setup.runner(Knobs { chunk_len: 1 << 20, threads: 1, level: 0 });
            runner.run_input(Input::bytes(&input), std::io::sink()).unwrap();
            assert!(runner.stats.plain_cases < 5, "{setup:?}: {}", runner.stats.plain_cases);
        }
    }
}

#[test]
fn a_line_has_at_most_4096_bytes_with_its_blanks() {
    let setup = Setup::ENCODE;
    for (blanks, digits) in [(0, 4096), (0, 4097), (60, 3976), (60, 3977), (120, 3857)] {
        let input =
            "1\n".repeat(50) + &format!("{0}{1}{0}\n", " ".repeat(blanks), "0".repeat(digits));
        let output =
            setup.run(Input::bytes(&input), Knobs { chunk_len: 9000, threads: 1, level: 0 });
        assert_eq!(output.ends_with("invalid\n"), 2 * blanks + digits > 4096);
    }
}
