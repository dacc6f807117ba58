//! The validator against a plain one, which writes each case back and compares.

use proptest::prelude::*;
use proptest::sample::Index;

use super::comparison::{Knobs, Trickle, Variant};
use super::inputs::{check, damage, edits, knobs};
use crate::calc::{Buttons, Solver, Target};
use crate::jg::{Instruction, Word};
use crate::{Amount, Error, Fault, Generator, Input, Job, Workload};

fn validate(job: Job, input: Input, knobs: Knobs) -> Result<u64, Fault> {
    match Variant::of(job).runner(knobs).validate(input) {
        Ok(summary) => Ok(summary.cases),
        Err(Error::Malformed(fault)) => Err(fault),
        Err(error) => panic!("{error:?}"),
    }
}

/// The number of cases, or of the first line that departs from the statement.
fn validate_plainly(job: Job, input: &[u8]) -> Result<u64, u64> {
    let text = String::from_utf8_lossy(input);
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let count = lines.first().and_then(|line| line.trim_end().parse::<usize>().ok());
    for (index, line) in lines.iter().enumerate() {
        let is_valid = line.strip_suffix('\n').is_some_and(|line| match (job, index % 2) {
            (Job::Gray, _) => unreachable!("it is no contest job"),
            (Job::Ancient, _) if index == 0 => count.is_some_and(|count| count.to_string() == line),
            (Job::Ancient, _) => {
                let digits = line.strip_prefix("a ").or(line.strip_prefix("b ")).unwrap_or("");
                Some(index) <= count
                    && !digits.is_empty()
                    && digits.replace(['0', '1'], "").is_empty()
            }
            (Job::Jg, 0) => line == "0" || line == "1",
            (Job::Jg, _) if lines[index - 1] == "0\n" => {
                line.parse().is_ok_and(|it: Word| it.to_string() == line)
            }
            (Job::Jg, _) => line.parse().is_ok_and(|it: Instruction| it.to_string() == line),
            (Job::Calc, 0) => {
                let is_once = |button| {
                    "0123456789+-*ns".contains(button) && line.matches(button).count() == 1
                };
                !line.is_empty() && line.chars().all(is_once)
            }
            (Job::Calc, _) => line.parse().is_ok_and(|target: Target| {
                let buttons: Buttons = lines[index - 1].trim_end().parse().unwrap();
                target.to_string() == line && Solver::new(buttons).solve(target).is_some()
            }),
        });
        if !is_valid {
            return Err(index as u64 + 1);
        }
    }
    match (job, lines.len() as u64) {
        (_, 0) => Err(1),
        (Job::Ancient, len) => (count == Some(lines.len() - 1)).then_some(len - 1).ok_or(1),
        (_, len) => (len % 2 == 0).then_some(len / 2).ok_or(len),
    }
}

#[test]
fn the_first_departure_is_that_of_the_plain_validator() {
    for workload in [Workload::Jg, Workload::CalcMany, Workload::AncientShort] {
        let job = workload.job();
        let strategy =
            (0..40_u64, any::<u64>(), edits(0..3), any::<Index>(), any::<bool>(), knobs());
        check(400, strategy, |(cases, seed, edits, cut, has_ctrl_z, knobs)| {
            let generator =
                Generator::new(workload).amount(Amount::Cases(cases)).unwrap().seed(seed);
            let mut text = Vec::new();
            let generator =
                if job == Job::Calc { generator.reachable().unwrap() } else { generator };
            generator.write_to(&mut text).unwrap();
            let mut text = damage(String::from_utf8(text).unwrap(), edits);
            text.truncate(cut.index(4 * text.len() + 1));
            text.extend((has_ctrl_z && seed % 4 == 0).then_some(0x1A));

            let found = validate(job, Input::bytes(&text), knobs);
            let in_one_chunk = Knobs { chunk_len: 1 << 20, ..knobs };
            assert_eq!(found, validate(job, Input::bytes(&text), in_one_chunk));
            assert_eq!(found, validate(job, Input::reader(Trickle(&text, knobs.chunk_len)), knobs));
            assert_eq!(found.map_err(|fault| fault.line), validate_plainly(job, &text));
        });
    }
}
