//! A fast path that stopped running would change nothing but the speed. These tests would notice.

use std::io;
use std::num::NonZeroUsize;

use super::comparison::{Knobs, Variant};
use crate::ancient::PLAIN_DIGITS;
use crate::judge::CACHE_HITS;
use crate::{Amount, Generator, Input, Job, Runner, Vectors, Workload};

/// What a chunk's edges may leave to the plain parser, in cases for each thousand.
const MOST_PLAIN: u64 = 5;

const SHORT_CASES: [Workload; 6] = [
    Workload::Jg,
    Workload::JgAll,
    Workload::AncientShort,
    Workload::CalcFew,
    Workload::CalcMany,
    Workload::CalcAll,
];

fn generate(workload: Workload, lines: bool) -> String {
    let mut text = Vec::new();
    let generator = Generator::new(workload).amount(Amount::Bytes(200_000)).unwrap();
    generator.lines(lines).write_to(&mut text).unwrap();
    String::from_utf8(text).unwrap()
}

/// Calls `run` at each vector level, and has it give the share that the plain parser took.
fn at_each_level(variant: Variant, name: &str, run: impl Fn(&mut Runner)) {
    let mut runner = variant.runner(Knobs { chunk_len: 64 << 10, threads: 1, level: 0 });
    for vectors in Vectors::available() {
        runner = runner.vectors(vectors);
        run(&mut runner);
        let (plain, cases) = (runner.stats.plain_cases, runner.summary().cases);
        assert!(
            cases > 500 && 1000 * plain <= MOST_PLAIN * cases + 5000,
            "{name}, {variant:?}, {vectors:?}: {plain} of {cases}"
        );
    }
}

fn assert_fast(variant: Variant, name: &str, text: &str) {
    at_each_level(variant, name, |runner| {
        drop(runner.run_input(Input::bytes(text), io::sink()).unwrap())
    });
}

#[test]
fn the_kernels_take_every_workload_in_every_variant() {
    for workload in SHORT_CASES {
        for flags in [0b0000, 0b0010, 0b0100, 0b1000, 0b1110] {
            let variant = Variant::with_flags(workload.job(), flags);
            assert_fast(variant, workload.name(), &generate(workload, variant.lines));
        }
    }
}

#[test]
fn long_numbers_go_to_the_kernel_for_digits() {
    PLAIN_DIGITS.take();
    for workload in [Workload::AncientLong, Workload::AncientGiant] {
        let text = generate(workload, false);
        for (vectors, text) in Vectors::available()
            .flat_map(|it| [(it, text.clone()), (it, text.replace("01", "0 1"))])
        {
            let mut runner = Runner::new(Job::Ancient).vectors(vectors).threads(NonZeroUsize::MIN);
            runner.run_input(Input::bytes(&text), io::sink()).unwrap();
            // The parser takes the first digit of each number.
            let plain = PLAIN_DIGITS.take();
            assert!((1..=runner.summary().cases).contains(&plain), "{workload}, {vectors:?}");
        }
    }
}

#[test]
fn the_kernels_take_every_spelling() {
    type Form = (&'static str, fn(&str) -> String);
    let forms: [Form; 9] = [
        ("CRLF", |text| text.replace('\n', "\r\n")),
        ("mixed line ends", |text| text.replace("1\n", "1\r\n")),
        ("lower case", str::to_lowercase),
        ("upper case", str::to_uppercase),
        ("blanks around", |text| text.replace('\n', " \n\t")),
        ("empty lines", |text| text.replace('\n', "\n\n")),
        ("blanks inside", |text| text.replace(' ', "\t").replace(',', ", ").replace('+', " + ")),
        ("no-break spaces", |text| text.replace(' ', "\u{A0}").replace('+', "\u{A0}+")),
        ("other words", |text| text.replace('R', "R0").replace('s', "ss").replace("b ", "b00")),
    ];
    for workload in [Workload::Jg, Workload::CalcFew, Workload::AncientShort] {
        let (text, variant) = (generate(workload, false), Variant::of(workload.job()));
        forms.iter().for_each(|(name, respell)| assert_fast(variant, name, &respell(&text)));
        assert_fast(
            variant,
            "all at once",
            &forms[2..7].iter().fold(text, |text, form| form.1(&text)),
        );
    }
    let mut spaced = Vec::new();
    crate::run(Job::Ancient, generate(Workload::AncientShort, false).as_bytes(), &mut spaced)
        .unwrap();
    assert_fast(Variant::of(Job::Ancient), "spaced", str::from_utf8(&spaced).unwrap());

    let mut medium = Vec::new();
    Generator::new(Workload::AncientShort).digits(65..=300).unwrap().write_to(&mut medium).unwrap();
    assert_fast(
        Variant::of(Job::Ancient),
        "65 to 300 digits",
        str::from_utf8(&medium[..]).unwrap(),
    );
}

#[test]
fn the_judge_reads_every_workload_quickly() {
    for (workload, line_end) in SHORT_CASES.into_iter().flat_map(|it| [(it, "\n"), (it, "\r\n")]) {
        let (text, mut answers) = (generate(workload, false).replace('\n', line_end), Vec::new());
        crate::run(workload.job(), text.as_bytes(), &mut answers).unwrap();
        let answers = String::from_utf8(answers).unwrap().replace('\n', line_end);
        at_each_level(Variant::of(workload.job()), workload.name(), |runner| {
            assert!(runner.check(Input::bytes(&text), Input::bytes(&answers)).unwrap().is_right());
        });
    }
}

#[test]
fn the_judge_and_the_validator_find_repeated_texts_in_their_caches() {
    const CASES: u64 = 200;
    const REPEATS: u64 = 50;

    let jg = Generator::new(Workload::Jg);
    for (job, generator) in
        [(Job::Jg, jg), (Job::Calc, Generator::new(Workload::CalcFew).reachable().unwrap())]
    {
        let (mut cases, mut answers) = (Vec::new(), Vec::new());
        generator.amount(Amount::Cases(CASES)).unwrap().write_to(&mut cases).unwrap();
        let cases = cases.repeat(REPEATS as usize);
        crate::run(job, &cases[..], &mut answers).unwrap();

        // A text is worked out the first time, at the edge of a chunk, and if it is long.
        let assert_most_are_hits = |texts: u64, what: &str| {
            let hits = CACHE_HITS.take();
            assert!(100 * hits >= 90 * texts, "{job}, {what}: {hits} of {texts}");
        };
        for level in 0..Vectors::available().count() {
            let mut runner = Variant::of(job).runner(Knobs { chunk_len: 4096, threads: 1, level });
            assert!(runner.check(Input::bytes(&cases), Input::bytes(&answers)).unwrap().is_right());
            assert_most_are_hits(2 * CASES * REPEATS, "check");
            assert_eq!(runner.validate(Input::bytes(&cases)).unwrap().cases, CASES * REPEATS);
            assert_most_are_hits(CASES * REPEATS, "validate");
        }
    }
}
