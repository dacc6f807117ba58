//! Seeded property tests: no chunk size, thread count, read size, vector level or shard shows.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::comparison::{Knobs, Trickle, Variant, fuzz, outcome};
use super::inputs::{check, damaged_input, knobs, respelled_input, utf16, with_variant};
use super::plain::{self, Outcome};
use crate::{Input, Job, Shard, Vectors};

#[test]
fn any_run_matches_the_plain_model() {
    for &job in Job::ALL {
        let strategy = (with_variant(job, damaged_input), knobs(), 1..5000_usize, 0..6);
        check(800, strategy, |((variant, mut input), knobs, read_len, encoding)| {
            if encoding == 0 {
                input = utf16(&String::from_utf8_lossy(&input), u16::to_be_bytes);
            }
            let expected = plain::outcome(variant, &input);
            assert_eq!(outcome(variant, Input::reader(Trickle(&input, read_len)), knobs), expected);
            assert_eq!(outcome(variant, Input::bytes(&input), knobs), expected);
        });
    }
}

/// Up to the first that stops at a fault, that is.
#[test]
fn shards_join_into_the_whole() {
    for &job in Job::ALL {
        let strategy = (with_variant(job, damaged_input), knobs());
        let strategy = (strategy, select(vec![0, 20_000, 60_000]), 1..9_u64, any::<bool>());
        check(150, strategy, |(((variant, damaged), mut knobs), clean_len, count, is_utf16)| {
            let variant = Variant { shortest: None, ..variant };
            // Clean cases first, so that a shard can start far enough in to skip what is before it.
            let case = [["1\nSET R1\n", "SET R1\n"], ["12\n21\n2s\n4\n", "2s 4\n"], ["a 11\n"; 2]];
            let case = case[job as usize][usize::from(variant.lines)];
            let mut input =
                [case.repeat(clean_len / case.len()).as_bytes(), &damaged.repeat(3)].concat();
            knobs.chunk_len += input.len() / 100;
            if is_utf16 {
                input = utf16(&String::from_utf8_lossy(&input), u16::to_le_bytes);
            }
            assert_eq!(join_shards(variant, &input, count, knobs), plain::outcome(variant, &input));
        });
    }
}

/// Nearly every cut falls in a run of blank lines, between lines that are in or out of turn.
#[test]
fn shards_join_across_long_blank_runs_and_faults() {
    let lines_of = |job| match job {
        Job::Jg => vec!["0", "1", "0", "1", "01", "SET R1", "0000010000100010", "x", "\r1"],
        Job::Calc => vec!["12", "2s", "21", "4", "1001", "x", "\r1"],
        _ => vec!["a 1", "b 10", "a 1", "1", "2", "a", "x"],
    };
    for &job in Job::ALL {
        let blank_lines = select(vec![0, 0, 1, 3000, 17_000, 25_000]);
        let strategy = (vec((select(lines_of(job)), blank_lines), 1..7), 0..4_u8, 2..6_u64);
        check(60, strategy, |(lines, flags, count)| {
            let padded = |(line, blank): (&str, usize)| line.to_owned() + &"\n".repeat(1 + blank);
            let input: String = lines.into_iter().map(padded).collect();
            let variant = Variant::with_flags(job, flags);
            let knobs = Knobs { chunk_len: 9000, threads: 1, level: 0 };
            let joined = join_shards(variant, input.as_bytes(), count, knobs);
            assert_eq!(joined, plain::outcome(variant, input.as_bytes()));
        });
    }
}

#[test]
fn a_type_line_in_the_place_of_a_word_is_one_fault_in_shards_too() {
    let input = format!("0\n{}1\n{}", "\n".repeat(25_000), "\n".repeat(35_000));
    let variant = Variant { keep_going: true, ..Variant::of(Job::Jg) };
    let knobs = Knobs { chunk_len: 9000, threads: 1, level: 0 };
    assert_eq!(join_shards(variant, input.as_bytes(), 2, knobs).output, "invalid\n");
}

fn join_shards(variant: Variant, input: &[u8], count: u64, knobs: Knobs) -> Outcome {
    let mut joined = Outcome::default();
    for shard in (1..=count).filter_map(|number| Shard::new(number, count)) {
        let part = outcome(variant, Input::bytes(input).shard(shard).unwrap(), knobs);
        joined.output += &part.output;
        joined.faults.extend(part.faults);
        joined.fault_count += part.fault_count;
        if joined.fault_count > 0 && !variant.keep_going {
            break;
        }
    }
    joined.faults.truncate(20);
    joined
}

#[test]
fn input_as_people_save_it_gives_the_same_output() {
    for &job in Job::ALL {
        let ending = select(vec![None, Some(""), Some("\u{1A}"), Some("\r\n\u{1A}")]);
        let strategy = (with_variant(job, respelled_input), 0..4, ending, knobs(), 1..50_usize);
        check(300, strategy, |((variant, (clean, text)), encoding, ending, knobs, read_len)| {
            let text = ending.map_or(text.clone(), |ending| text.trim_end().to_owned() + ending);
            let input = match encoding {
                0 => text.into(),
                1 => format!("\u{FEFF}{text}").into_bytes(),
                2 => utf16(&text, u16::to_le_bytes),
                _ => utf16(&text, u16::to_be_bytes),
            };
            let expected = plain::outcome(variant, clean.as_bytes());
            assert_eq!(expected.faults, []);
            assert_eq!(outcome(variant, Input::reader(Trickle(&input, read_len)), knobs), expected);
            assert_eq!(outcome(variant, Input::bytes(&input), knobs), expected);
        });
    }
}

/// The kernels, and tidying ahead of them, must refuse whatever the plain parsers do.
#[test]
fn every_change_of_one_byte_matches_the_plain_model() {
    let cases = [
        (Job::Jg, false, "1\nMOVE R31,R12\n"),
        (Job::Jg, false, "1\nSET R1\n"),
        (Job::Jg, false, "0\n0000010000100010\n"),
        (Job::Jg, false, "1\nError!\n"),
        (Job::Jg, false, "1 \nadd  r01, r22\n\n"),
        (Job::Jg, true, "DIV R9,R30\n"),
        (Job::Calc, false, "3s\n1000\n"),
        (Job::Calc, false, "1\n1\n"),
        (Job::Calc, false, " 3 S\n 100 \n"),
        (Job::Calc, true, "3s 100\n"),
        (Job::Calc, true, "3 S  100 \n"),
        (Job::Ancient, false, "a 101\n"),
        (Job::Ancient, false, "B\t0 1 0\n"),
    ];
    for ((job, lines, case), line_end) in
        cases.into_iter().flat_map(|case| [(case, "\n"), (case, "\r\n")])
    {
        let variant = Variant { keep_going: true, lines, ..Variant::of(job) };
        let case = case.replace('\n', line_end).into_bytes();
        for at in 0..case.len() {
            let mut input = case.repeat(14);
            for byte in 0..=u8::MAX {
                let mut changed = case.clone();
                changed[at] = byte;
                let changed = [&changed[..], &case].concat();
                input.extend(&changed);
                // An even number of lines, whichever were made or lost, keeps `calc` in step.
                let faults = plain::outcome(variant, &changed).faults;
                if job == Job::Calc
                    && faults.iter().any(|fault| fault.cause.contains("end of the input"))
                {
                    input.extend(b"1\n");
                }
                // Enough clean cases for the fast path to be running when the next change comes.
                input.extend(case.repeat(14));
            }
            let expected = plain::outcome(variant, &input);
            for level in 0..Vectors::available().count() {
                let knobs = Knobs { chunk_len: 1 << 20, threads: 1, level };
                assert_eq!(outcome(variant, Input::bytes(&input), knobs), expected);
            }
        }
    }
}

#[test]
fn arbitrary_bytes_match_the_plain_model() {
    for &job in Job::ALL {
        let byte = prop_oneof![any::<u8>(), select(&b"01 \r\nab\xC2\xA0"[..])];
        check(500, vec(byte, 0..300), |data| fuzz(job, &data));
    }
}

#[test]
fn broken_utf16_reads_the_same_in_chunks_of_any_length() {
    let ends: [&[u8]; 5] = [b"1", b"\xDB\xDB", b"\xDB\xDB1", b"\xDB\xDB\xDC", b"\xDC\xDC1"];
    for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        for (start, end) in ["x", "x\x1A"].into_iter().flat_map(|it| ends.map(|end| (it, end))) {
            for (chunk, read) in (0..7).flat_map(|chunk| [(chunk, 0), (chunk, 1), (chunk, 9)]) {
                fuzz(Job::Jg, &[&[chunk, read, 0], &utf16(start, to_bytes)[..], end].concat());
            }
        }
    }
}

#[test]
fn utf16_that_is_cut_inside_a_character_is_malformed() {
    fuzz(Job::Jg, b"\x05\x01\xFF\xFE\xFF\xFF\n1\r8");
    for end in [&b"1"[..], b"\x3D\xD8"] {
        let input = [&utf16("a 1\nb 1", u16::to_le_bytes), end].concat();
        for input in [Input::bytes(&input), Input::reader(&input[..])] {
            let knobs = Knobs { chunk_len: 1, threads: 1, level: 0 };
            let Outcome { output, faults, .. } = outcome(Variant::of(Job::Ancient), input, knobs);
            assert_eq!((&*output, faults[0].line), ("b 1\n", 2));
        }
    }
}
