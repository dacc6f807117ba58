//! The machine against the contest's rules, the search against the machine, and the job's memo
//! against the search.

use std::fmt::Write;
use std::num::NonZeroUsize;

use proptest::collection::vec;
use proptest::prop_oneof;

use super::comparison::{Knobs, Variant, outcome};
use super::inputs::{check, knobs};
use super::plain;
use crate::calc::{Budget, Buttons, Key, Machine, PressError, Solver, Target};
use crate::judge::Reachable;
use crate::{Input, Job, Runner, Vectors};

fn screens(keys: &str) -> Result<String, PressError> {
    let mut machine = Machine::new(Buttons::ALL);
    let press =
        |key: &str| machine.press(key.parse().unwrap()).map(|()| machine.screen().to_string());
    Ok(keys.split(' ').map(press).collect::<Result<Vec<_>, _>>()?.join(" "))
}

pub(super) fn replay(buttons: Buttons, target: Target, keys: &[Key]) {
    let mut machine = Machine::new(buttons);
    keys.iter().for_each(|&key| machine.press(key).unwrap());
    assert!(machine.screen().shows(target), "{buttons} {target}: {keys:?}");
}

/// Button sets, with the proven fewest keys for those targets that have a known count.
pub(super) fn fewest_keys(rows: &str) -> impl Iterator<Item = (Buttons, Vec<(Target, usize)>)> {
    rows.lines().map(|row| {
        let mut fields = row.split(' ');
        let buttons = fields.next().unwrap().parse().unwrap();
        let counts = Target::all().zip(fields.skip(1).map(|count| count.parse().unwrap()));
        (buttons, counts.filter(|&(_, count)| count > 0).collect())
    })
}

#[test]
fn the_machine_follows_the_state_table() {
    for (keys, shown) in [
        ("9 - 4 s ms 9 4 - mr -", "9 9 4 -7 -7 9 94 94 -7 101"),
        ("5 4 4 - 4 6 6 *", "5 54 544 544 4 46 466 78"),
        ("7 n ms mr 3", "7 -7 -7 -7 -73"),
        ("0 5 +", "0 05 05"),
        ("0 5 + 0 1 +", "0 05 05 0 01 6"),
        ("3 + s 2 +", "3 3 9 2 2"),
        ("3 + * 2 -", "3 3 3 2 6"),
        ("- 5 -", "0 5 -5"),
        ("8 ms + 1 ac mr 1 +", "8 8 8 1 0 8 81 81"),
        ("2 ms + 7 mr +", "2 2 2 7 2 4"),
    ] {
        assert_eq!(screens(keys).as_deref(), Ok(shown), "{keys}");
    }
}

#[test]
fn the_screen_holds_eight_digits_at_every_step() {
    assert!(screens("9 9 9 9 9 9 9 9 n").is_ok());
    for keys in
        ["0 0 0 0 0 0 0 0 1", "9 9 9 9 9 9 9 9 + 1 +", "0 * 1 0 0 0 0 s", "9 9 9 9 9 9 9 9 s"]
    {
        assert_eq!(screens(keys), Err(PressError::Overflow), "{keys}");
    }
}

#[test]
fn answers_replay_on_the_machine_and_miss_no_target() {
    let reachable = Reachable::default();
    let mut solved = 0;
    for buttons in Buttons::sets().step_by(37) {
        let solver = Solver::new(buttons);
        for target in Target::all() {
            let keys = solver.solve(target);
            assert_eq!(keys.is_some(), reachable.contains(buttons, target), "{buttons} {target}");
            if let Some(keys) = keys {
                replay(buttons, target, &keys);
                assert_eq!(solver.count_keys(target), keys.len());
                solved += 1;
            }
        }
    }
    assert!(solved > 700_000, "{solved}");
}

/// Runs the job on every `set_step`-th set and `target_step`-th target, with threads that race to
/// fill the memo, and holds each line against a solver's keys.
fn compare_job_with_solver(set_step: usize, target_step: usize, levels: &[Vectors]) {
    let sets: Vec<_> = Buttons::sets().skip(1).step_by(set_step).collect();
    for is_shortest in [false, true] {
        let new_runner = |&level| {
            let runner =
                Runner::new(Job::Calc).vectors(level).threads(NonZeroUsize::new(8).unwrap());
            if is_shortest { runner.shortest(Budget::default()) } else { runner }
        };
        let mut runners: Vec<_> = levels.iter().map(new_runner).collect();
        for sets in sets.chunks(1000) {
            let (mut cases, mut expected) = (String::new(), String::new());
            for &buttons in sets {
                let solver =
                    if is_shortest { Solver::shortest(buttons) } else { Solver::new(buttons) };
                for target in Target::all().step_by(target_step) {
                    writeln!(cases, "{buttons}\n{target}").unwrap();
                    let names = solver
                        .solve(target)
                        .map(|keys| Vec::from_iter(keys.into_iter().map(Key::name)));
                    writeln!(expected, "{}", names.unwrap_or(vec!["impossible"]).join(" "))
                        .unwrap();
                }
            }
            for (runner, level) in runners.iter_mut().zip(levels) {
                let mut answers = Vec::new();
                runner.run(cases.as_bytes(), &mut answers).unwrap();
                assert!(answers == expected.as_bytes(), "{level}, from {} on", sets[0]);
            }
        }
    }
}

/// These are enough sets for most of them to go through the catalog.
#[test]
fn the_job_writes_the_solvers_keys_at_every_vector_level() {
    compare_job_with_solver(41, 7, &Vec::from_iter(Vectors::available()));
}

/// Each search fills in all targets, so this also shows that the catalog has room for every answer.
#[test]
#[ignore = "slow"]
fn the_job_writes_the_solvers_keys_for_every_set() {
    compare_job_with_solver(1, 7, &[Vectors::best()]);
}

#[test]
fn default_answers_are_mostly_the_shortest() {
    for (rows, least_share, most_extra) in [
        (include_str!("../../data/fewest-keys-typical.txt"), 0.95, 0.07),
        (include_str!("../../data/fewest-keys-sparse.txt"), 0.70, 0.5),
    ] {
        let mut extras = Vec::new();
        for (buttons, counts) in fewest_keys(rows) {
            let solver = Solver::new(buttons);
            extras.extend(
                counts.iter().map(|&(target, fewest)| solver.solve(target).unwrap().len() - fewest),
            );
        }
        let share = extras.iter().filter(|&&extra| extra == 0).count() as f64 / extras.len() as f64;
        let mean_extra = extras.iter().sum::<usize>() as f64 / extras.len() as f64;
        println!("share that is shortest: {share:.3}, extra keys on average: {mean_extra:.3}");
        assert!(share >= least_share && mean_extra <= most_extra, "{share} {mean_extra}");
    }
}

#[test]
fn the_keys_of_a_set_know_how_many_are_left() {
    for buttons in Buttons::sets() {
        let mut keys = buttons.iter();
        for left in (0..=buttons.len()).rev() {
            assert_eq!(keys.size_hint(), (left, Some(left)), "{buttons}");
            assert_eq!(keys.next().is_some(), left > 0, "{buttons}");
        }
    }
}

/// The threads meet sets in the direct rows, new sets and the start of the catalog all at once.
#[test]
fn sets_with_direct_rows_join_the_catalog_on_many_threads() {
    let sets = Vec::from_iter(Buttons::sets().skip(5).step_by(97).map(|it| (it, Solver::new(it))));
    let (mut cases, mut expected) = (String::new(), String::new());
    for (at, target) in Target::all().cycle().take(60_000).enumerate() {
        // The choice of sets grows, so the first ones are still in use when the 256th comes.
        let (buttons, solver) = &sets[at * 7919 % (1 + at / 150).min(sets.len())];
        writeln!(cases, "{buttons}\n{target}").unwrap();
        let names =
            solver.solve(target).map(|keys| Vec::from_iter(keys.into_iter().map(Key::name)));
        writeln!(expected, "{}", names.unwrap_or(vec!["impossible"]).join(" ")).unwrap();
    }
    for level in 0..12 {
        let knobs = Knobs { chunk_len: 700 * (1 + level), threads: 16, level };
        let answers = outcome(Variant::of(Job::Calc), Input::bytes(&cases), knobs).output;
        assert!(answers == expected, "{knobs:?}");
    }
}

/// The answers to some lines, which a comma separates, and the lines of the faults.
fn keep_going(lines: &str) -> (String, Vec<u64>) {
    let (mut runner, mut answers) = (Runner::new(Job::Calc).keep_going(true), Vec::new());
    let summary = runner.run(lines.replace(',', "\n").as_bytes(), &mut answers).unwrap();
    let answers = String::from_utf8(answers).unwrap().trim_end().replace('\n', ",");
    (answers, summary.faults.iter().map(|fault| fault.line).collect())
}

#[test]
fn buttons_that_cannot_be_a_target_always_start_a_case() {
    for buttons in ["1*", "1n", "S1", "1+", "1-", "+-1", " 1 + ", "-1-"] {
        let lost_target = keep_going(&format!("2s,{buttons},11,12,21"));
        assert_eq!(lost_target, ("invalid,1 1,2 1".into(), vec![2]), "{buttons}");
        let after_junk = keep_going(&format!("x,{buttons},11"));
        assert_eq!(after_junk, ("invalid,1 1".into(), vec![1]), "{buttons}");
    }
    for target in ["-5", "+5", " - 5", "1001", "0", "1 2", "2x*", "-"] {
        let bad_target = keep_going(&format!("2s,{target},12,21"));
        assert_eq!(bad_target, ("invalid,2 1".into(), vec![2]), "{target}");
    }
    assert_eq!(keep_going("4,2s,4"), ("invalid,2 s".into(), vec![2]));
    assert_eq!(keep_going("2s,1*"), ("invalid,invalid".into(), vec![2, 2]));
}

/// Most buttons here could be targets, so a chunk or a shard has to count lines from the last that cannot.
#[test]
fn lines_take_turns_between_rare_sure_starts() {
    let line = prop_oneof![80 => "12|21", 6 => "(-1| )?", 1 => "1[*nS+x-]"];
    check(300, (vec(line, 0..400), knobs()), |(lines, knobs)| {
        let (variant, input) = (Variant::with_flags(Job::Calc, 1), lines.join("\n"));
        let expected = plain::outcome(variant, input.as_bytes());
        assert_eq!(outcome(variant, Input::bytes(&input), knobs), expected);
    });
}
