//! The generator on any number of threads, against a plain one that writes a case at a time.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::ops::RangeInclusive;
use std::time::Duration;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};

use crate::calc::{BUTTON_LETTERS, Buttons, Target};
use crate::jg::Word;
use crate::judge::Reachable;
use crate::stream::Settings;
use crate::workload::Random;
use crate::{Amount, Generator, Job, Vectors, Workload};

#[derive(Clone, Debug)]
struct Options {
    workload: Workload,
    amount: Amount,
    seed: u64,
    lines: bool,
    reachable: bool,
    buttons: Option<Buttons>,
    digits: RangeInclusive<u64>,
}

impl Options {
    fn generator(&self) -> Generator {
        let generator = Generator::new(self.workload).seed(self.seed).lines(self.lines);
        let mut generator = generator.amount(self.amount).unwrap();
        if self.workload == Workload::AncientShort {
            generator = generator.digits(self.digits.clone()).unwrap();
        }
        if self.workload.job() == Job::Calc {
            generator = self.buttons.into_iter().try_fold(generator, Generator::buttons).unwrap();
            if self.reachable {
                generator = generator.reachable().unwrap();
            }
        }
        generator
    }
}

struct Plain {
    options: Options,
    random: Xoshiro256PlusPlus,
    reachable: Reachable,
}

fn roll(draw: &mut u64, sides: usize) -> usize {
    let product = u128::from(*draw) * sides as u128;
    *draw = product as u64;
    (product >> 64) as usize
}

impl Plain {
    fn text(options: Options) -> String {
        let random = Xoshiro256PlusPlus::seed_from_u64(options.seed);
        let mut plain = Self { options, random, reachable: Reachable::default() };
        match plain.options.workload {
            Workload::Jg => plain.repeat(Self::jg_case),
            Workload::CalcFew => plain.calc_few(),
            Workload::CalcMany => plain.calc_many(),
            _ => plain.ancient(),
        }
    }

    fn below(&mut self, end: usize) -> usize {
        roll(&mut self.random.next_u64(), end)
    }

    fn shuffled<T>(&mut self, mut items: Vec<T>) -> Vec<T> {
        (1..items.len()).for_each(|last| items.swap(last, self.below(last + 1)));
        items
    }

    fn repeat(&mut self, mut case: impl FnMut(&mut Self) -> String) -> String {
        let mut text = String::new();
        match self.options.amount {
            Amount::Cases(cases) => text.extend((0..cases).map(|_| case(self))),
            Amount::Bytes(bytes) => {
                while (text.len() as u64) < bytes {
                    text += &case(self);
                }
            }
        }
        text
    }

    fn jg_case(&mut self) -> String {
        let mut draw = self.random.next_u64();
        let [operation, destination, source, kind, noise, bits] =
            [6, 31, 31, 2, 5, 1 << 16].map(|sides| roll(&mut draw, sides));
        let source = if operation == 5 { 0 } else { source + 1 };
        let word = Word::new(((operation + 1) << 10 | (destination + 1) << 5 | source) as u16);
        let body = match (kind, noise) {
            (0, 0) => Word::new(bits as u16).to_string(),
            (0, _) => word.to_string(),
            _ => word.decode().unwrap().to_string(),
        };
        if self.options.lines { format!("{body}\n") } else { format!("{kind}\n{body}\n") }
    }

    fn buttons(&mut self) -> Buttons {
        loop {
            let only = self.options.buttons;
            let buttons = only.unwrap_or_else(|| Buttons::from_bits(1 + self.below(32_767) as u16));
            if !self.options.reachable || buttons.has_nonzero_digit() {
                return buttons;
            }
        }
    }

    fn calc_case(&mut self, letters: &str) -> String {
        loop {
            let target = Target::new(1 + self.below(1000) as u16).unwrap();
            if !self.options.reachable || self.reachable.contains(letters.parse().unwrap(), target)
            {
                return format!(
                    "{letters}{}{target}\n",
                    if self.options.lines { " " } else { "\n" }
                );
            }
        }
    }

    fn calc_few(&mut self) -> String {
        let mut sets: Vec<String> = Vec::new();
        while sets.len() < if self.options.buttons.is_some() { 1 } else { 64 } {
            let buttons = self.buttons();
            if sets.iter().all(|set| set.parse() != Ok(buttons)) {
                sets.push(String::from_iter(self.shuffled(buttons.to_string().chars().collect())));
            }
        }
        self.repeat(|plain| {
            let set = plain.below(sets.len());
            plain.calc_case(&sets[set])
        })
    }

    fn calc_many(&mut self) -> String {
        let shuffles: Vec<Vec<_>> = (0..1024).map(|_| self.shuffled((0..15).collect())).collect();
        let mut order: Vec<_> = BUTTON_LETTERS.iter().map(|&letter| char::from(letter)).collect();
        self.repeat(|plain| {
            order = shuffles[plain.below(1024)].iter().map(|&at: &usize| order[at]).collect();
            let working = plain.buttons().to_string();
            plain.calc_case(&String::from_iter(order.iter().filter(|&&it| working.contains(it))))
        })
    }

    fn number(&mut self, len: u64) -> String {
        let mut case = format!("{} 1", ['a', 'b'][self.below(2)]);
        for _ in 0..(len - 1).div_ceil(64).max(1) {
            let bits = self.random.next_u64();
            case.extend((0..64).map(|at| ['0', '1'][(bits >> (at % 8 * 8 + at / 8) & 1) as usize]));
        }
        case[..2 + len as usize].to_owned() + "\n"
    }

    fn ancient(&mut self) -> String {
        let mut cases = Vec::new();
        if let (Workload::AncientGiant, Amount::Bytes(bytes)) =
            (self.options.workload, self.options.amount)
        {
            let [first, mut second] = [(); 2].map(|()| self.number((bytes / 2).max(1)));
            second.replace_range(..1, if first.starts_with('a') { "b" } else { "a" });
            cases.extend([first, second]);
        } else {
            let mut deck = Vec::from_iter(self.options.digits.clone());
            let last_deck = self.shuffled(deck.clone());
            let (Amount::Bytes(mut left) | Amount::Cases(mut left)) = self.options.amount;
            let in_bytes = matches!(self.options.amount, Amount::Bytes(_));
            let cost = |len: &u64| if in_bytes { len + 3 } else { 1 };
            while let Some(rest) = left.checked_sub(deck.iter().map(cost).sum()) {
                deck = self.shuffled(deck);
                cases.extend(deck.iter().map(|&len| self.number(len)));
                left = rest;
            }
            for len in last_deck {
                if left > 0 {
                    cases.push(self.number(len));
                    left = left.saturating_sub(cost(&len));
                }
            }
        }
        let count = if self.options.lines { String::new() } else { format!("{}\n", cases.len()) };
        count + &cases.concat()
    }
}

prop_compose! {
    fn random_options()(
        workload in select(&[Workload::Jg, Workload::AncientShort, Workload::AncientShort,
            Workload::AncientGiant, Workload::CalcFew, Workload::CalcMany][..]),
        size in prop_oneof![1 => 0..40_u64, 4 => 0..40_000_u64],
        (seed, lines, reachable, in_cases) in any::<(u64, bool, bool, bool)>(),
        buttons in proptest::option::weighted(0.3, any::<u16>()),
        shortest in prop_oneof![1..4_u64, 60..70_u64, 1..400_u64],
        span in prop_oneof![0..3_u64, 0..140_u64],
    ) -> Options {
        let in_cases = in_cases && workload != Workload::AncientGiant;
        let amount = if in_cases { Amount::Cases(size / 20) } else { Amount::Bytes(size) };
        let buttons = buttons.map(Buttons::from_bits).filter(|it| it.has_nonzero_digit());
        let digits = shortest..=shortest + span;
        Options { workload, amount, seed, lines, reachable, buttons, digits }
    }
}

fn settings(threads: usize, piece_len: Option<usize>, vectors: Vectors) -> Settings {
    let mut settings = Settings::default();
    settings.set_threads(NonZeroUsize::new(threads).unwrap());
    (settings.vectors, settings.solo, settings.chunk_len) = (vectors, Duration::ZERO, piece_len);
    settings
}

fn write_with(generator: &Generator, settings: &Settings, writer: impl Write) -> io::Result<()> {
    let mut generator = generator.clone();
    generator.settings = settings.clone();
    generator.write_to(writer)
}

fn generate(generator: &Generator, settings: &Settings) -> String {
    let mut text = Vec::new();
    write_with(generator, settings, &mut text).unwrap();
    String::from_utf8(text).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 400,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn random_workloads_are_those_of_the_plain_generator(
        options in random_options(),
        threads in prop_oneof![4 => 1..5_usize, 1 => 5..64_usize, 1 => Just(64)],
        piece_len in proptest::option::weighted(0.9, prop_oneof![1..500_usize, 1..10_000_usize]),
        vectors in select(Vec::from_iter(Vectors::available())),
    ) {
        let text = generate(&options.generator(), &settings(threads, piece_len, vectors));
        prop_assert!(text == Plain::text(options));
    }
}

#[test]
fn a_list_is_the_same_however_it_is_cut_into_pieces() {
    for workload in [Workload::JgAll, Workload::CalcAll, Workload::CalcEdges] {
        let generator = |amount| Generator::new(workload).amount(amount).unwrap();
        let whole = generate(&generator(Amount::Cases(500)), &Settings::default());
        assert_eq!(whole.lines().count(), 1000);
        for (threads, piece_len) in [(1, 200), (3, 1000), (64, 1)] {
            let settings = settings(threads, Some(piece_len), Vectors::best());
            for amount in [Amount::Cases(500), Amount::Bytes(whole.len() as u64 - 1)] {
                assert!(generate(&generator(amount), &settings) == whole, "{workload} {amount:?}");
            }
        }
    }
}

#[test]
fn a_failed_write_ends_an_endless_workload() {
    for &workload in Workload::ALL {
        let generator = Generator::new(workload).amount(Amount::Bytes(u64::MAX)).unwrap();
        let mut room = [0; 2000];
        let writer: &mut dyn Write = &mut room.as_mut_slice();
        let error = write_with(&generator, &settings(8, Some(300), Vectors::best()), writer);
        assert_eq!(error.unwrap_err().kind(), io::ErrorKind::WriteZero, "{workload}");
    }
}

#[test]
fn skipping_agrees_with_drawing_from_the_reference() {
    for (seed, draws) in (0..).zip([0, 1, 255, 256, 257, 1000, 65_536, 1_234_567]) {
        let mut random = Random::new(seed);
        let mut skipped = random.split_off(draws);
        let mut reference = Xoshiro256PlusPlus::seed_from_u64(seed);
        assert!((0..draws).all(|_| skipped.draw() == reference.next_u64()));
        assert_eq!(skipped, random);
        assert_eq!(random.draw(), reference.next_u64());
    }
}

#[test]
fn each_jump_is_twice_the_one_before() {
    for bit in 1..64 {
        let (mut once, mut twice) = (Random::new(bit), Random::new(bit));
        once.skip(1 << bit);
        twice.skip(1 << (bit - 1));
        twice.skip(1 << (bit - 1));
        assert_eq!(once, twice, "2^{bit}");
    }
}
