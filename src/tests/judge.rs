//! The judge against the plain one, on damaged answers.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;

use super::comparison::{Knobs, Trickle, Variant};
use super::inputs::{check, damage, damaged_input, edits, knobs, respelled_input, with_variant};
use super::plain;
use super::plain_judge::{self, Ruling};
use crate::{Error, Fault, Input, Job, Runner, Shard, Verdict};

const PLAINLY: Knobs = Knobs { chunk_len: 1 << 20, threads: 1, level: 0 };

/// The style of [`answers`] that is the job's own.
const STANDARD: u8 = 4;

fn verdict(
    variant: Variant,
    is_strict: bool,
    input: &[u8],
    answers: &[u8],
    knobs: Knobs,
) -> Result<Verdict, Fault> {
    let answers = Input::reader(Trickle(answers, 3 * knobs.chunk_len / 2));
    let mut runner = variant.runner(knobs).strict(is_strict).describe_wrong_answers(usize::MAX);
    runner.check(Input::bytes(input), answers).map_err(|error| match error {
        Error::Malformed(fault) => fault,
        error => panic!("{error:?}"),
    })
}

/// The default answers, with `invalid` for a malformed case, in one of several styles.
fn answers(variant: Variant, input: &[u8], style: u8) -> String {
    let variant = Variant { keep_going: true, with_input: false, shortest: None, ..variant };
    let answers = plain::outcome(variant, input).output;
    match (style, variant.job) {
        (0, _) => answers.replace('\n', " \r\n\r\n\t"),
        (1, Job::Calc) => answers.replace(' ', "").replace('s', "S"),
        (1, Job::Ancient) => answers.replace("0 1", "0\n1").replace("1\nb", "1 b"),
        (2, Job::Calc) => answers.replace("ms", "ms ms ms   ms ms ms ms ms ms"),
        (2, Job::Ancient) => answers.replace("0\na", "0a").replace("1\na", "1 a"),
        _ => answers,
    }
}

#[test]
fn the_first_wrong_answer_is_that_of_the_plain_judge() {
    for &job in Job::ALL {
        let input = |variant| {
            let valid = respelled_input(variant).prop_map(|(clean, respelled)| {
                if clean.len() % 3 == 0 { respelled } else { clean }.into_bytes()
            });
            prop_oneof![4 => valid, 1 => damaged_input(variant)]
        };
        let answers_made = (0..=STANDARD, edits(0..3), any::<Index>());
        let strategy = (with_variant(job, input), prop::bool::weighted(0.3), answers_made, knobs());
        check(800, strategy, |((variant, input), is_strict, (style, edits, cut), knobs)| {
            let variant = Variant { keep_going: false, ..variant };
            let mut answers = damage(answers(variant, &input, style), edits);
            answers.truncate(cut.index(8 * answers.len() + 1));
            let found = verdict(variant, is_strict, &input, &answers, knobs);
            assert_eq!(found, verdict(variant, is_strict, &input, &answers, PLAINLY));
            let ruling = found.map_or_else(Ruling::Malformed, |verdict| {
                let Some(wrong) = verdict.wrong_answers.first() else {
                    return Ruling::Right { cases: verdict.cases };
                };
                Ruling::Wrong { flaw: wrong.flaw, case: wrong.case, line: wrong.case_line }
            });
            match plain_judge::judge(variant, is_strict, &input, &answers) {
                Some(expected) => assert_eq!(ruling, expected),
                None => assert!(!matches!(ruling, Ruling::Right { .. })),
            }
        });
    }
}

#[test]
fn keeping_going_gives_one_verdict_however_it_is_run() {
    for &job in Job::ALL {
        let strategy =
            (with_variant(job, damaged_input), 0..=STANDARD, edits(0..30), any::<bool>(), knobs());
        check(300, strategy, |((variant, input), style, edits, is_strict, knobs)| {
            let variant =
                Variant { keep_going: true, with_input: false, shortest: None, ..variant };
            let (right, expected) =
                (answers(variant, &input, style), plain::outcome(variant, &input));
            let found = verdict(variant, false, &input, right.as_bytes(), knobs).unwrap();
            assert_eq!((found.wrong_answers, found.faults), (vec![], expected.faults));
            assert_eq!(found.cases, expected.output.lines().count() as u64);

            let answers = damage(right, edits);
            assert_eq!(
                verdict(variant, is_strict, &input, &answers, knobs),
                verdict(variant, is_strict, &input, &answers, PLAINLY)
            );
        });
    }
}

/// Ways to make a line a wrong answer of any job.
const DAMAGE: [fn(&str) -> String; 14] = [
    |line| format!("{line} ok"),
    |line| format!("{line} bad"),
    |line| format!("{line} a"),
    |line| format!("{line} 0 0 0 0 0 0 0 0 0"),
    |line| format!("x{line}"),
    |line| format!("Case #1: {line}"),
    |line| format!("{}x 1", &line[..line.len() - 1]),
    |line| format!("{} 0b{}", &line[..1], line[1..].replace(' ', "")),
    |line| format!("{} 0 b{}", &line[..1], &line[1..]),
    |line| format!("0b{}", &line[1..]),
    |line| format!("0 0 0 0 0 0 0 0 0{}", &line[1..]),
    |line| format!("{}.", &line[..line.len().div_ceil(2)]),
    |_| "a bad answer".into(),
    |_| "invalid".into(),
];

#[test]
fn damaging_k_lines_gives_k_wrong_answers() {
    for &job in Job::ALL {
        let kinds = vec(prop::option::weighted(0.4, 0..DAMAGE.len()), 1..40);
        let strategy = (with_variant(job, respelled_input), kinds, knobs());
        check(200, strategy, |((variant, (_, input)), kinds, knobs)| {
            let variant = Variant { keep_going: true, shortest: None, ..variant };
            let right = answers(variant, input.as_bytes(), STANDARD);
            let (mut text, mut damaged) = (String::new(), Vec::new());
            let mut was_cut_short = false;
            for ((number, line), kind) in (1..).zip(right.lines()).zip(kinds.iter().cycle()) {
                // Digits after an answer that was cut short read as the rest of it, wrapped.
                let is_rest = |line: &String| was_cut_short && line.starts_with('0');
                let wrong = kind.map(|kind| DAMAGE[kind](line)).filter(|line| !is_rest(line));
                let count_symbols = |line: &str| line.replace(' ', "").len();
                was_cut_short =
                    wrong.as_ref().is_some_and(|it| count_symbols(it) < count_symbols(line));
                text += wrong.as_deref().unwrap_or(line);
                text.push('\n');
                damaged.extend(wrong.map(|_| (number, Some(number))));
            }
            let found = verdict(variant, false, input.as_bytes(), text.as_bytes(), knobs).unwrap();
            let mut blamed: Vec<_> =
                found.wrong_answers.iter().map(|it| (it.case, it.answer_line)).collect();
            // A letter after the last answer counts as the start of one too many.
            blamed.iter_mut().for_each(|(case, _)| *case = found.cases.min(*case));
            assert_eq!((found.wrong, blamed), (damaged.len() as u64, damaged), "{text}");
        });
    }
}

#[test]
fn a_wrong_answer_that_is_wrapped_or_shares_its_line_counts_once() {
    let cases = "b 1111\na 1111\nb 1010\na 1\n";
    for answers in [
        "a 1 0\n0 0\nb 1 0\n1 0\na 1 0\n1 1\nb 1\n",
        "a\n1\n0\n0\n0\nb\n1\n0\n1\n0\na\n0\n1\n1\n1\n1\nb\n1\n",
        "a 1 0 0 0 b 1 0 1 0 a 1 1 b 1",
    ] {
        let variant = Variant { keep_going: true, ..Variant::of(Job::Ancient) };
        let found = verdict(variant, false, cases.as_bytes(), answers.as_bytes(), PLAINLY).unwrap();
        assert_eq!((found.wrong, found.wrong_answers[0].case), (1, 3), "{answers}");
    }
}

#[test]
fn a_stray_letter_before_a_malformed_case_costs_one_answer() {
    let variant = Variant { keep_going: true, ..Variant::of(Job::Ancient) };
    for malformed in ["x", "b 2", "b 12", "a"] {
        let (cases, answers) = (format!("b 1\n{malformed}\nb 1\n"), b"a 1 a\ninvalid\na 1\n");
        let found = verdict(variant, false, cases.as_bytes(), answers, PLAINLY).unwrap();
        assert_eq!((found.wrong, found.wrong_answers[0].case), (1, 1), "{malformed}");
    }
}

#[test]
fn a_wrong_answer_to_a_shard_has_its_lines_in_the_whole() {
    let cases = "b 1\n".repeat(100_000);
    let answers = "a 1\n".repeat(99_999) + "a 0\n";
    let [cases, answers] =
        [&cases, &answers].map(|text| Input::bytes(text).shard(Shard::new(2, 2).unwrap()).unwrap());
    let wrong = &Runner::new(Job::Ancient).check(cases, answers).unwrap().wrong_answers[0];
    assert_eq!((wrong.case_line, wrong.answer_line), (Some(100_000), Some(100_000)));
}
