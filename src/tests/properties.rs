//! Seeded property tests: no chunk size, thread count, read size, vector level or shard shows.

use std::io::{Seek, Write};
use std::num::NonZeroU64;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::comparison::{Knobs, Trickle, Variant, fuzz, outcome};
use super::plain::{self, Outcome};
use crate::Job;
use crate::calc::Budget;
use crate::stream::{Shard, Source, Vectors};

const SHORTEST: Variant = Variant::CalcShortest(Budget::new(2000));
const JOBS: [Variant; 5] =
    [Variant::Jg, Variant::Calc, SHORTEST, Variant::Ancient, Variant::AncientCompact];

fn check<S: Strategy>(cases: u32, strategy: S, test: impl Fn(S::Value)) {
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(2016),
        failure_persistence: None,
        ..Config::default()
    };
    let result = TestRunner::new(config).run(&strategy, |value| {
        test(value);
        Ok(())
    });
    result.unwrap();
}

/// A valid case in standard spelling.
fn clean_case(job: Variant) -> BoxedStrategy<String> {
    match job {
        Variant::Jg => prop_oneof![
            "0\n000[01]{13}\n",
            "0\n[01]{16}\n",
            "1\n(ADD|SUB|DIV|MUL|MOVE) R([1-9]|[12][0-9]|3[01]),R([1-9]|[12][0-9]|3[01])\n",
            "1\nSET R([1-9]|[12][0-9]|3[01])\n",
        ]
        .boxed(),
        Variant::Ancient | Variant::AncientCompact => {
            prop_oneof!["[ab] [01]{1,66}\n", "[ab] 0{0,130}[01]{1,300}\n", "[ab]( [01]){1,100}\n"]
                .boxed()
        }
        _ => {
            let buttons =
                proptest::sample::subsequence(b"0123456789+-*ns".to_vec(), 1..=15).prop_shuffle();
            let case =
                |(buttons, target)| format!("{}\n{target}\n", String::from_utf8(buttons).unwrap());
            (buttons, 1..=1000).prop_map(case).boxed()
        }
    }
}

fn clean_input(job: Variant) -> impl Strategy<Value = String> {
    let can_count = matches!(job, Variant::Ancient | Variant::AncientCompact);
    let batch = prop_oneof![9 => vec(clean_case(job), 0..20), 1 => vec(clean_case(job), 90..130)];
    (vec(batch, 1..4), any::<bool>()).prop_map(move |(batches, is_counted)| {
        let count = |cases: usize| {
            if can_count && is_counted { format!("{cases}\n") } else { String::new() }
        };
        batches.iter().map(|cases| count(cases.len()) + &cases.concat()).collect()
    })
}

/// A valid input, perhaps with CRLF, and with a few pieces of it overwritten.
fn damaged_input(job: Variant) -> impl Strategy<Value = Vec<u8>> {
    let piece = prop_oneof![
        8 => "[01239abR,+ns \t\r\n]{0,3}".prop_map(String::into_bytes),
        2 => vec(any::<u8>(), 1..2),
        1 => (select(&b" 0x\r\n"[..]), 4080..4110_usize).prop_map(|(byte, len)| vec![byte; len]),
    ];
    let edits = vec((any::<Index>(), 0..4_usize, piece), 0..6);
    (clean_input(job), any::<bool>(), edits).prop_map(|(text, is_crlf, edits)| {
        let mut bytes = if is_crlf { text.replace('\n', "\r\n") } else { text }.into_bytes();
        for (at, removed, piece) in edits {
            let at = at.index(bytes.len() + 1);
            bytes.splice(at..bytes.len().min(at + removed), piece);
        }
        bytes
    })
}

fn knobs() -> impl Strategy<Value = Knobs> {
    (prop_oneof![1..8_usize, 8..200_usize, 200..20_000_usize], 1..5_usize, 0..60_usize)
        .prop_map(|(chunk_len, threads, level)| Knobs { chunk_len, threads, level })
}

fn from_file(job: Variant, input: &[u8], keep_going: bool, knobs: Knobs, shard: Shard) -> Outcome {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(input).unwrap();
    file.rewind().unwrap();
    let source = match Source::open(&file, &file).unwrap() {
        Source::File(text, _) => Source::File(text, shard),
        empty => empty,
    };
    outcome(job, source, keep_going, knobs)
}

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{FEFF}{text}").encode_utf16().flat_map(to_bytes).collect()
}

#[test]
fn any_run_matches_the_plain_model() {
    for job in JOBS {
        let strategy = (damaged_input(job), any::<bool>(), knobs(), 1..5000_usize);
        check(400, strategy, |(input, keep_going, knobs, read_len)| {
            let expected = plain::outcome(job, &input, keep_going);
            let stream = Source::stream(Trickle(&input, read_len));
            assert_eq!(outcome(job, stream, keep_going, knobs), expected);
            assert_eq!(from_file(job, &input, keep_going, knobs, Shard::WHOLE), expected);
        });
    }
}

#[test]
fn shards_join_into_the_whole() {
    for job in [Variant::Jg, Variant::Calc, Variant::Ancient] {
        // Repeated, so that a shard can start far enough in to skip what is before it.
        let input = (damaged_input(job), select(vec![1, 1, 1, 60]))
            .prop_map(|(input, times)| input.repeat(times));
        check(
            100,
            (input, knobs(), 1..9_u64, any::<bool>()),
            |(mut input, mut knobs, count, is_utf16)| {
                knobs.chunk_len += input.len() / 100;
                if is_utf16 {
                    input = utf16(&String::from_utf8_lossy(&input), u16::to_le_bytes);
                }
                let mut joined = Outcome::default();
                for index in 0..count {
                    let shard = Shard { index, count: NonZeroU64::new(count).unwrap() };
                    let part = from_file(job, &input, true, knobs, shard);
                    assert!(part.output.is_empty() || part.output.ends_with('\n'));
                    joined.output += &part.output;
                    joined.faults.extend(part.faults);
                    joined.fault_count += part.fault_count;
                }
                joined.faults.truncate(20);
                assert_eq!(joined, from_file(job, &input, true, knobs, Shard::WHOLE));
            },
        );
    }
}

#[test]
fn input_as_people_save_it_gives_the_same_output() {
    for job in [Variant::Jg, Variant::Calc, Variant::Ancient] {
        let style = ("[ \t]{0,2}", "[ \t]{0,2}\r?\n([ \t]{0,2}\r?\n){0,2}", "[ \t]{1,3}", 0..3);
        let strategy =
            (clean_input(job), vec(style, 1..5), 0..4, any::<bool>(), knobs(), 1..50_usize);
        check(200, strategy, |(clean, styles, encoding, ends_early, knobs, read_len)| {
            let mut text = String::new();
            for (line, (indent, end, space, case)) in clean.lines().zip(styles.iter().cycle()) {
                let line = line.replace(' ', space).replace(',', &format!("{space},{space}"));
                let line = line.replace('+', &format!("+{space}+")).replace('R', "R00");
                let line = [line.clone(), line.to_lowercase(), line.to_uppercase()][*case as usize]
                    .clone();
                text.extend([indent, &line, end].map(String::as_str));
            }
            let text = if ends_early { text.trim_end() } else { &text };
            let input = match encoding {
                0 => text.into(),
                1 => format!("\u{FEFF}{text}").into_bytes(),
                2 => utf16(text, u16::to_le_bytes),
                _ => utf16(text, u16::to_be_bytes),
            };
            let expected = plain::outcome(job, clean.as_bytes(), false);
            assert_eq!(expected.faults, []);
            assert_eq!(
                outcome(job, Source::stream(Trickle(&input, read_len)), false, knobs),
                expected
            );
            assert_eq!(from_file(job, &input, false, knobs, Shard::WHOLE), expected);
        });
    }
}

/// The fast paths must refuse whatever the plain parsers do.
#[test]
fn every_change_of_one_byte_matches_the_plain_model() {
    let cases = [
        (Variant::Jg, "1\nMOVE R31,R12\n"),
        (Variant::Jg, "1\nSET R1\n"),
        (Variant::Jg, "0\n0000010000100010\n"),
        (Variant::Jg, "1\nError!\n"),
        (Variant::Calc, "3s\n1000\n"),
        (Variant::Calc, "1\n1\n"),
        (Variant::Ancient, "a 101\n"),
    ];
    for ((job, case), line_end) in cases.into_iter().flat_map(|case| [(case, "\n"), (case, "\r\n")])
    {
        let case = case.replace('\n', line_end).into_bytes();
        for at in 0..case.len() {
            let mut input = case.repeat(14);
            for byte in 0..=u8::MAX {
                let mut changed = case.clone();
                changed[at] = byte;
                input.extend([&changed[..], &case].concat());
                // An even number of lines, whichever were made or lost, keeps `calc` in step.
                if job == Variant::Calc
                    && plain::outcome(job, &[&changed[..], &case].concat(), true)
                        .faults
                        .iter()
                        .any(|fault| fault.cause.contains("end of the input"))
                {
                    input.extend(b"1\n");
                }
                // Enough clean cases for the fast path to be running when the next change comes.
                input.extend(case.repeat(14));
            }
            let expected = plain::outcome(job, &input, true);
            for level in 0..Vectors::available().count() {
                let knobs = Knobs { chunk_len: 1 << 20, threads: 1, level };
                assert_eq!(outcome(job, Source::stream(&input[..]), true, knobs), expected);
            }
        }
    }
}

#[test]
fn arbitrary_bytes_match_the_plain_model() {
    for job in [Job::Jg, Job::Calc, Job::Ancient] {
        let byte = prop_oneof![any::<u8>(), select(&b"01 \r\nab"[..])];
        check(300, vec(byte, 0..300), |data| fuzz(job, &data));
    }
}

#[test]
fn utf16_that_is_cut_inside_a_character_is_malformed() {
    fuzz(Job::Jg, b"\x05\x01\xFF\xFE\xFF\xFF\n1\r8");
    for end in [&b"1"[..], b"\x3D\xD8"] {
        let input = [&utf16("a 1\nb 1", u16::to_le_bytes), end].concat();
        let knobs = Knobs { chunk_len: 1, threads: 1, level: 0 };
        let Outcome { output, faults, .. } =
            outcome(Variant::Ancient, Source::stream(&input[..]), false, knobs);
        assert_eq!((&*output, faults[0].line), ("b 1\n", 2));
    }
}
