//! What each job should give: its plain parser and model over the whole input, and nothing else.

use std::collections::HashMap;
use std::fmt::Display;

use encoding_rs::{Encoding, UTF_8};

use super::comparison::Variant;
use crate::ancient::{self, System};
use crate::calc::{self, Key, Prover, Solver};
use crate::lines::{Layout, LineFormat, LineReader, Options};
use crate::{Fault, Job, jg};

/// All that a user can see of a run.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Outcome {
    pub output: String,
    pub faults: Vec<Fault>,
    pub fault_count: u64,
}

/// What the plain parsers find in an input.
#[derive(Clone)]
#[cfg_attr(fuzzing, expect(dead_code, reason = "only the plain judge reads the line"))]
pub(super) enum Event {
    /// With the line that it ends on.
    Case(u64, Case),
    Malformed(Fault),
    /// A fault between two cases.
    Stray(Fault),
}

#[derive(Clone)]
pub(super) enum Case {
    Jg(jg::Case),
    Calc(calc::Case),
    Ancient(System, Vec<bool>),
}

pub(super) fn decode(input: &[u8]) -> Vec<u8> {
    let mut text = match Encoding::for_bom(input) {
        Some((encoding, len)) if encoding == UTF_8 => input[len..].into(),
        Some((encoding, len)) => {
            encoding.decode_without_bom_handling(&input[len..]).0.as_bytes().into()
        }
        None => input.to_vec(),
    };
    text.pop_if(|last| *last == 0x1A);
    text
}

pub(super) fn events(variant: Variant, input: &[u8]) -> Vec<Event> {
    let text = decode(input);
    let lines = (1..).zip(text.split(|&byte| byte == b'\n'));
    let layout = if variant.lines { Layout::OneLine } else { Layout::TwoLines };
    match variant.job {
        Job::Jg => by_line::<jg::Parser>(layout, lines, Case::Jg),
        Job::Calc => by_line::<calc::Parser>(layout, lines, Case::Calc),
        Job::Gray => unreachable!("gray.rs has its own model"),
        Job::Ancient => {
            by_byte(ancient::Parser::new(Options { layout, ..Options::default() }), lines)
        }
    }
}

fn by_line<'a, F: LineFormat>(
    layout: Layout,
    lines: impl Iterator<Item = (u64, &'a [u8])>,
    wrap: fn(F::Case) -> Case,
) -> Vec<Event> {
    let mut reader = LineReader::<F>::new(layout);
    let malformed = |(line, cause)| Event::Malformed(Fault::new(line, cause));
    let event = |(number, line): (u64, &[u8])| {
        let line = [line, b"\n"].concat();
        match reader.read(number, &line, |_, case| case)? {
            Ok(case) => Some(Event::Case(number, wrap(case))),
            Err(cause) => Some(malformed((number, cause))),
        }
    };
    let mut events: Vec<_> = lines.filter_map(event).collect();
    events.extend(reader.cut_off().map(malformed));
    events
}

fn by_byte<'a>(
    mut parser: ancient::Parser,
    lines: impl Iterator<Item = (u64, &'a [u8])>,
) -> Vec<Event> {
    let mut events = Vec::new();
    for (number, line) in lines {
        let (mut system, mut digits) = (None, Vec::new());
        for &byte in line.iter().chain(b"\n") {
            parser.push(byte, number, &mut |event| match event {
                ancient::Event::Start(found) => system = Some(found),
                ancient::Event::Digit(digit) => digits.push(digit),
                ancient::Event::End => {
                    events
                        .push(Event::Case(number, Case::Ancient(system.unwrap(), digits.clone())));
                }
                ancient::Event::Malformed(it) => {
                    events.push(Event::Malformed(Fault::new(number, it)))
                }
                ancient::Event::Miscount(it) => events.push(Event::Stray(Fault::new(number, it))),
            });
        }
    }
    events.extend(parser.cut_off().map(|(line, cause)| Event::Stray(Fault::new(line, cause))));
    events
}

/// A Gray digit is the XOR of the binary digit in its place and the one before.
pub(super) fn convert(from: System, digits: &[bool]) -> Vec<bool> {
    let convert = |last_binary: &mut bool, &digit: &bool| {
        let converted = digit ^ *last_binary;
        *last_binary = if from == System::Binary { digit } else { converted };
        Some(converted)
    };
    digits.iter().scan(false, convert).collect()
}

pub(super) fn outcome(variant: Variant, input: &[u8]) -> Outcome {
    let (mut outcome, mut solvers) = (Outcome::default(), HashMap::new());
    let line = |case: &dyn Display, answer: &dyn Display| {
        if variant.with_input { format!("{case}\t{answer}\n") } else { format!("{answer}\n") }
    };
    for event in events(variant, input) {
        if let Event::Malformed(fault) | Event::Stray(fault) = &event {
            outcome.fault_count += 1;
            outcome.faults.push(fault.clone());
            if !variant.keep_going {
                break;
            }
        }
        outcome.output += &match event {
            Event::Stray(_) => continue,
            Event::Malformed(_) => line(&"", &"invalid"),
            Event::Case(_, Case::Jg(case)) => line(&case, &case.answer()),
            Event::Case(_, Case::Calc(case)) => {
                let keys = match variant.shortest {
                    Some(budget) if budget < calc::Budget::default() => {
                        Prover::new(case.buttons, budget).solve(case.target).map(|best| best.keys)
                    }
                    shortest => {
                        let solver =
                            if shortest.is_some() { Solver::shortest } else { Solver::new };
                        solvers
                            .entry(case.buttons)
                            .or_insert_with(|| solver(case.buttons))
                            .solve(case.target)
                    }
                };
                let spell = |keys: Vec<Key>| {
                    keys.iter().map(|key| key.name()).collect::<Vec<_>>().join(" ")
                };
                line(&case, &keys.map_or("impossible".into(), spell))
            }
            Event::Case(_, Case::Ancient(system, digits)) => {
                let spell = |system: System, digits: &[bool], gap| {
                    let digits: Vec<_> =
                        digits.iter().map(|&digit| if digit { "1" } else { "0" }).collect();
                    format!("{} {}", char::from(system.letter()), digits.join(gap))
                };
                let gap = if variant.compact { "" } else { " " };
                line(
                    &spell(system, &digits, ""),
                    &spell(system.other(), &convert(system, &digits), gap),
                )
            }
        };
    }
    outcome.faults.truncate(20);
    outcome
}
