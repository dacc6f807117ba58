//! Seeded random inputs: clean, respelled and damaged.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select, subsequence};
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::comparison::{Knobs, Variant};
use crate::Job;

/// Runs `test` on the first third of `cases` seeded values, or on all of them if the environment has
/// `TRISTREAM_ALL_CASES`, as it does in CI.
pub(super) fn check<S: Strategy>(cases: u32, strategy: S, test: impl Fn(S::Value)) {
    let cases = if std::env::var_os("TRISTREAM_ALL_CASES").is_some() { cases } else { cases / 3 };
    let rng_seed = RngSeed::Fixed(2016);
    let config = Config {
        cases,
        rng_seed,
        failure_persistence: None,
        max_shrink_iters: 300,
        ..Config::default()
    };
    let result = TestRunner::new(config).run(&strategy, |value| {
        test(value);
        Ok(())
    });
    result.unwrap();
}

pub(super) fn knobs() -> impl Strategy<Value = Knobs> {
    let chunk_len = prop_oneof![1 => 1..8_usize, 2 => 8..200_usize, 4 => 200..20_000_usize];
    (chunk_len, 1..5_usize, 0..60_usize).prop_map(|(chunk_len, threads, level)| Knobs {
        chunk_len,
        threads,
        level,
    })
}

/// Any variant of `job`, with an input that `input` makes for it.
pub(super) fn with_variant<S: Strategy>(
    job: Job,
    input: impl Fn(Variant) -> S,
) -> impl Strategy<Value = (Variant, S::Value)> {
    any::<u8>().prop_flat_map(move |flags| {
        let variant = Variant::with_flags(job, flags);
        (Just(variant), input(variant))
    })
}

/// A valid case in standard spelling.
fn clean_case(Variant { job, lines, .. }: Variant) -> BoxedStrategy<String> {
    match job {
        Job::Jg => prop_oneof![
            "0\n000[01]{13}\n",
            "0\n[01]{16}\n",
            "1\n(ADD|SUB|DIV|MUL|MOVE) R([1-9]|[12][0-9]|3[01]),R([1-9]|[12][0-9]|3[01])\n",
            "1\nSET R([1-9]|[12][0-9]|3[01])\n",
        ]
        .prop_map(move |case| case[if lines { 2 } else { 0 }..].into())
        .boxed(),
        Job::Ancient => prop_oneof![
            20 => "[ab] [01]{1,66}\n",
            10 => "[ab] 0{0,130}[01]{1,300}\n",
            10 => "[ab]( [01]){1,100}\n",
            1 => "[ab] [01]{100}".prop_map(|case| format!("{case}{}\n", case[2..].repeat(40))),
        ]
        .boxed(),
        Job::Gray => unreachable!("gray.rs makes its own inputs"),
        Job::Calc => {
            let buttons = subsequence(b"0123456789+-*ns".to_vec(), 1..=15).prop_shuffle();
            let gap = if lines { ' ' } else { '\n' };
            let case = move |(buttons, target)| {
                format!("{}{gap}{target}\n", String::from_utf8(buttons).unwrap())
            };
            (buttons, 1..=1000).prop_map(case).boxed()
        }
    }
}

pub(super) fn clean_input(variant: Variant) -> impl Strategy<Value = String> {
    let can_count = variant.job == Job::Ancient && !variant.lines;
    let batch =
        prop_oneof![6 => vec(clean_case(variant), 0..20), 1 => vec(clean_case(variant), 120..150)];
    (vec(batch, 1..4), any::<bool>()).prop_map(move |(batches, is_counted)| {
        let count = |cases: usize| {
            if can_count && is_counted { format!("{cases}\n") } else { String::new() }
        };
        // A count of zero may not follow a case.
        let batches =
            batches.iter().enumerate().filter(|(at, cases)| *at == 0 || !cases.is_empty());
        batches.map(|(_, cases)| count(cases.len()) + &cases.concat()).collect()
    })
}

/// A clean input, and the same in another accepted spelling.
pub(super) fn respelled_input(variant: Variant) -> impl Strategy<Value = (String, String)> {
    let indent = prop_oneof![20 => "[ \t\u{A0}]{0,2}", 1 => "\u{FEFF}", 1 => " {60,70}"];
    let end = "[ \t\u{A0}]{0,2}\r?\n([ \t]{0,2}\r?\n){0,2}";
    let styles = vec((indent, end, "[ \t\u{A0}]{1,3}", 0..4_usize), 1..5);
    (clean_input(variant), styles).prop_map(move |(clean, styles)| {
        let mut text = String::new();
        for (line, (indent, end, space, case)) in clean.lines().zip(styles.iter().cycle()) {
            let line = line
                .replace(' ', if variant.job == Job::Ancient && *case == 3 { "" } else { space });
            let line =
                line.replace(',', &format!("{space},{space}")).replace('+', &format!("+{space}+"));
            let line = match case {
                0 => line.replace('R', "R00"),
                1 => line.to_lowercase(),
                _ => line.to_uppercase(),
            };
            text.extend([indent, &line, end].map(String::as_str));
        }
        (clean, text)
    })
}

/// A valid input in any spelling, with a few pieces of it overwritten.
pub(super) fn damaged_input(variant: Variant) -> impl Strategy<Value = Vec<u8>> {
    (respelled_input(variant), 0..3, edits(0..6)).prop_map(|((clean, respelled), style, edits)| {
        let text = match style {
            0 => clean,
            1 => clean.replace('\n', "\r\n"),
            _ => respelled,
        };
        damage(text, edits)
    })
}

pub(super) type Edits = Vec<(Index, usize, Vec<u8>)>;

pub(super) fn edits(count: std::ops::Range<usize>) -> impl Strategy<Value = Edits> {
    let piece = prop_oneof![
        8 => "[01239abRmr,+ns \t\r\n\u{A0}\u{FEFF}\u{1A}😀]{0,3}".prop_map(String::into_bytes),
        2 => vec(any::<u8>(), 1..2),
        1 => (select(&b" 0x\r\n"[..]), 4080..4110_usize).prop_map(|(byte, len)| vec![byte; len]),
    ];
    vec((any::<Index>(), 0..4_usize, piece), count)
}

pub(super) fn damage(text: String, edits: Edits) -> Vec<u8> {
    let mut bytes = text.into_bytes();
    for (at, removed, piece) in edits {
        let at = at.index(bytes.len() + 1);
        bytes.splice(at..bytes.len().min(at + removed), piece);
    }
    bytes
}

pub(super) fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{FEFF}{text}").encode_utf16().flat_map(to_bytes).collect()
}
