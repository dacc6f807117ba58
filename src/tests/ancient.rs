//! The Gray code against its definition, `Number`, giant numbers, and the end of the input.

use super::comparison::{Knobs, Variant, outcome};
use super::plain;
use crate::ancient::{Number, System};
use crate::{Input, Job, Vectors};

const COMPACT: Variant = Variant { compact: true, ..Variant::of(Job::Ancient) };

#[test]
fn the_code_is_the_reflected_one() {
    // Each longer code is the shorter one, then the same backwards behind a 1.
    let mut code = vec![0_u32];
    for bit in 0..12 {
        code.extend(code.clone().iter().rev().map(|word| word | 1 << bit));
    }
    let (mut input, mut expected) = (String::new(), String::new());
    for (value, word) in code.into_iter().enumerate() {
        let (binary, ancient) = (format!("b {value:b}"), format!("a {word:b}"));
        assert_eq!(binary.parse::<Number>().unwrap().convert(), ancient.parse().unwrap());
        assert_eq!(ancient.parse::<Number>().unwrap().convert(), binary.parse().unwrap());
        input += &format!("{binary}\n{ancient}\n");
        expected += &format!("{ancient}\n{binary}\n");
    }
    for level in 0..Vectors::available().count() {
        let knobs = Knobs { chunk_len: 5000, threads: 2, level };
        assert_eq!(outcome(COMPACT, Input::bytes(&input), knobs).output, expected);
    }
}

#[test]
fn a_number_is_one_line_of_input() {
    for text in ["", "3", "a", "a 12", "c 1", "a 1\nb 1", "1\na 1"] {
        assert!(text.parse::<Number>().is_err(), "{text:?}");
    }
    assert_eq!(" B 0 0 ".parse::<Number>().unwrap().to_string(), "b 0");
}

#[test]
fn a_format_pads_the_whole_number() {
    let five = Number::from(5_u8);
    assert_eq!(format!("{five:9}|{five:>9}|{five:2}"), "b 1 0 1  |  b 1 0 1|b 1 0 1");
}

#[test]
fn a_long_number_converts_as_its_digits_do() {
    for (len, system) in (1..300).zip([System::Ancient, System::Binary].into_iter().cycle()) {
        let digits: Vec<_> =
            (0..len).map(|at: u32| (at * at).count_ones().is_multiple_of(2)).collect();
        let converted = Number::new(system, digits.clone()).convert();
        assert_eq!(converted, Number::new(system.other(), plain::convert(system, &digits)));
    }
}

#[test]
fn a_number_has_the_value_of_its_integer() {
    for value in [0, 1, 5, u64::MAX.into(), 1 << 64, u128::MAX] {
        let number = Number::from(value);
        assert_eq!(number, format!("b {value:b}").parse().unwrap());
        assert_eq!(u128::try_from(number.convert()), Ok(value));
        assert_eq!(u64::try_from(&number).ok(), value.try_into().ok());
    }
}

#[test]
fn a_million_digits_are_the_most_beside_an_answer() {
    let variant = Variant { with_input: true, keep_going: true, ..COMPACT };
    let digits = "1".repeat(1_000_000);
    let input = format!("a 000{digits}\nb {digits}1\nb {digits}1x\nb 1\n");
    let expected =
        format!("a {digits}\tb {}\n\tinvalid\n\tinvalid\nb 1\ta 1\n", "10".repeat(500_000));
    for chunk_len in [999, 130_000] {
        let found =
            outcome(variant, Input::bytes(&input), Knobs { chunk_len, threads: 2, level: 0 });
        assert!(found.output == expected);
        assert_eq!(found.faults.iter().map(|fault| fault.line).collect::<Vec<_>>(), [2, 3]);
        assert!(found.faults[1].cause.contains("over 1,000,000 digits"));
    }
}

#[test]
fn only_an_answer_over_4_mib_is_left_partly_written() {
    let limit = 4 << 20;
    for (answer_len, is_written) in [(limit, false), (limit + 1, true)] {
        let zeros = "0".repeat(answer_len - "b 1".len());
        let input = format!("b 1\na 1{zeros}x1\nb 1\n");
        let partial = format!("b 1{}", zeros.replace('0', "1"));
        for chunk_len in [1000, 4096, 250_000] {
            let knobs = Knobs { chunk_len, threads: 2, level: 0 };
            let run = |keep_going| {
                outcome(Variant { keep_going, ..COMPACT }, Input::bytes(&input), knobs)
            };
            let (stopped, continued) = (run(false), run(true));
            let (left, gap) = if is_written { (&partial[..], " ") } else { ("", "") };
            assert!(stopped.output == format!("a 1\n{left}"));
            assert!(continued.output == format!("a 1\n{left}{gap}invalid\na 1\n"));
            assert_eq!((stopped.faults[0].line, continued.fault_count), (2, 1));
        }
    }
}

/// A terminal can be read again after its end of input, and then waits for more.
#[test]
fn nothing_is_read_after_the_end_of_the_input() {
    struct EndsOnce(bool);

    impl std::io::Read for EndsOnce {
        fn read(&mut self, _: &mut [u8]) -> std::io::Result<usize> {
            assert!(!std::mem::replace(&mut self.0, true), "it was read again");
            Ok(0)
        }
    }
    assert_eq!(crate::run(crate::Job::Ancient, EndsOnce(false), Vec::new()).unwrap().cases, 0);
}

#[test]
fn a_bad_number_debug_prints_its_text_as_text() {
    let error = "c 101".parse::<crate::ancient::Number>().unwrap_err();
    assert_eq!(format!("{error:?}"), r#"ParseError(Letter("c 101"))"#);
}
