//! A `calc` answer is any line of keys that shows the target, or a true `impossible`.
//!
//! Keys are replayed on a calculator with nothing broken, so an answer needs no knowledge of its case.
//!
//! | bits of a record | case | answer |
//! |---|---|---|
//! | 0 to 14 | the working buttons | the buttons pressed |
//! | 15 to 24 | the target, or 0 if it is out of reach | the target shown, or 0 for `impossible` |
//! | 25 to 29 | the most keys allowed | the keys pressed, up to 31 |

use std::num::NonZeroU64;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use super::by_line::{Answer, INVALID, LineJudge, NEVER_RIGHT, Replay};
use super::cache::Record;
use super::reach::Reachable;
use super::{Demands, Flaw, WrongAnswer};
use crate::calc::parse::Cause;
use crate::calc::{
    self, Buttons, Case, Key, Machine, PressError, Solver, Target, Token, Tokenizer,
};
use crate::stream::Error;

const TARGET_SHIFT: u32 = 15;
const KEYS_SHIFT: u32 = 25;
const _: () = assert!(INVALID >> TARGET_SHIFT > Target::MAX as Record && INVALID < NEVER_RIGHT);
const IMPOSSIBLE: Record = 0;

/// The highest count of keys in a record. No shortest answer has as many.
const ANY_KEYS: u8 = 31;

fn record(buttons: Buttons, target: Target, keys: u8) -> Record {
    buttons.index() as Record
        | Record::from(target.get()) << TARGET_SHIFT
        | Record::from(keys) << KEYS_SHIFT
}

pub(super) struct CalcJudge {
    reachable: Reachable,
    is_strict: bool,
    /// If the fewest keys are demanded, their count by button set and target, or 0 until it is known.
    fewest_keys: Option<Box<[[AtomicU8; Target::MAX]]>>,
}

impl CalcJudge {
    pub fn new(Demands { is_shortest, is_strict, .. }: Demands) -> Result<Self, Error> {
        let table = is_shortest.then(|| bytemuck::try_zeroed_slice_box(Buttons::SETS));
        let fewest_keys = table.transpose().or(Err(Error::OutOfMemory))?;
        Ok(Self { reachable: Reachable::default(), is_strict, fewest_keys })
    }

    /// The most keys allowed for a target that can be reached.
    fn most_keys(&self, case: &Case) -> u8 {
        let Some(table) = &self.fewest_keys else { return ANY_KEYS };
        let row = &table[case.buttons.index()];
        let count = &row[case.target.index() - 1];
        // Threads that meet in a row all store the same counts.
        if count.load(Relaxed) == 0 {
            let solver = Solver::shortest(case.buttons);
            for (count, target) in row.iter().zip(Target::all()) {
                count.store(solver.count_keys(target) as u8, Relaxed);
            }
        }
        count.load(Relaxed)
    }
}

impl LineJudge for CalcJudge {
    type Format = calc::Parser;
    type Replay = Presses;

    fn case_record(&self, case: &Case) -> Record {
        if self.reachable.contains(case.buttons, case.target) {
            record(case.buttons, case.target, self.most_keys(case))
        } else {
            IMPOSSIBLE
        }
    }

    fn answer_record(&self, Answer { replay, .. }: &Answer<Presses>) -> Record {
        match (&replay.stop, replay.machine.screen().target()) {
            _ if self.is_strict && replay.is_loose => NEVER_RIGHT,
            (Some(Stop::Impossible), _) => IMPOSSIBLE,
            (None, Some(target)) => {
                let is_pressed = |&key: &Key| replay.first_presses[key as usize].is_some();
                let pressed = Buttons::ALL.iter().filter(is_pressed);
                record(pressed.collect(), target, replay.presses.min(ANY_KEYS.into()) as u8)
            }
            _ => NEVER_RIGHT,
        }
    }

    fn is_right(case: Record, answer: Record) -> bool {
        const BUTTONS: Record = (1 << TARGET_SHIFT) - 1;
        const TARGET: Record = (1 << KEYS_SHIFT) - (1 << TARGET_SHIFT);

        let broken_buttons = answer & !case & BUTTONS;
        let other_target = (answer ^ case) & TARGET;
        (broken_buttons | other_target == 0) & (answer >> KEYS_SHIFT <= case >> KEYS_SHIFT)
    }

    fn explain(&self, case: &Case, line: u64, answer: &Answer<Presses>) -> WrongAnswer {
        let replay @ Presses { machine, presses, first_presses, .. } = &answer.replay;
        let broken = Buttons::ALL.iter().filter(|&key| !case.buttons.works(key));
        let first_broken = broken.filter_map(|key| Some((first_presses[key as usize]?, key))).min();
        let reason = match (first_broken, &replay.stop) {
            (Some((press, key)), _) => format!("at key {press}, {}", PressError::Broken(key)),
            (_, Some(Stop::Refused(error))) => format!("at key {presses}, {error}"),
            (_, Some(Stop::Unreadable(cause))) => cause.to_string(),
            _ if self.is_strict && replay.is_loose => {
                let found = answer.excerpt.quote();
                format!("expected lower case, with blanks between the keys, found '{found}'")
            }
            (_, Some(Stop::Impossible)) => {
                "the answer is 'impossible', but the target can be reached".into()
            }
            _ if !machine.screen().shows(case.target) => {
                format!("the screen shows {}", machine.screen())
            }
            _ => {
                let reason =
                    format!("it has {presses} keys, but {} can do it", self.most_keys(case));
                return WrongAnswer::new(Flaw::NotShortest, Some(line), reason);
            }
        };
        WrongAnswer::incorrect(line, reason)
    }
}

/// A line of keys, pressed as it is read.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Presses {
    tokenizer: Tokenizer,
    machine: Machine,
    /// How many keys have been pressed.
    presses: u64,
    /// By key, the number of the press that first used it.
    first_presses: [Option<NonZeroU64>; Key::ALL.len()],
    /// Whether the last byte completed a key.
    is_after_key: bool,
    /// Whether it has a capital letter, or two keys with no blank between them.
    is_loose: bool,
    stop: Option<Stop>,
}

/// Why no more keys are pressed.
#[derive(Clone, Debug, PartialEq)]
enum Stop {
    Impossible,
    Refused(PressError),
    Unreadable(Cause),
}

impl Default for Presses {
    fn default() -> Self {
        Self {
            tokenizer: Tokenizer::default(),
            machine: Machine::new(Buttons::ALL),
            presses: 0,
            first_presses: [None; _],
            is_after_key: false,
            is_loose: false,
            stop: None,
        }
    }
}

impl Replay for Presses {
    fn push(&mut self, part: &[u8]) -> bool {
        for &byte in part {
            if self.stop.is_some() {
                break;
            }
            self.is_loose |=
                byte.is_ascii_uppercase() | (self.is_after_key & !byte.is_ascii_whitespace());
            self.is_after_key = false;
            match self.tokenizer.push(byte) {
                None => {}
                Some(Err(cause)) => self.stop = Some(Stop::Unreadable(cause)),
                Some(Ok(Token::Impossible)) => self.stop = Some(Stop::Impossible),
                Some(Ok(Token::Key(key))) => {
                    self.is_after_key = true;
                    self.presses += 1;
                    let first = &mut self.first_presses[key as usize];
                    *first = first.or(NonZeroU64::new(self.presses));
                    if let Err(error) = self.machine.press(key) {
                        self.stop = Some(Stop::Refused(error));
                    }
                }
            }
        }
        self.stop.is_none()
    }
}
