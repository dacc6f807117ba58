//! A `calc` answer is any line of keys that shows the target, or a true `impossible`.
//!
//! Keys are replayed on a calculator with nothing broken, so an answer needs no knowledge of its case.
//!
//! | bits of a record | case | answer |
//! |---|---|---|
//! | 0 to 14 | the working buttons | the buttons pressed |
//! | 15 to 24 | the target, or 0 if it is out of reach | the target shown, or 0 for `impossible` |
//! | 25 to 29 | the most keys allowed | the keys pressed, up to 31 |

use std::sync::OnceLock;

use super::answer_lines::{Line, Reading};
use super::by_line::{JUNK, Rules};
use super::lexicon::Record;
use super::verdict::Finding;
use super::{Flaw, Reachable};
use crate::calc::parse::Cause;
use crate::calc::{
    Buttons, Case, Key, Machine, Parser, PerSet, PressError, Solver, Target, Token, Tokenizer,
};
use crate::lines::{Layout, Spelling};
use crate::stream::has_headroom;

const TARGET_SHIFT: u32 = 15;
const KEYS_SHIFT: u32 = 25;
const ANY_KEYS: u8 = 31;

fn record(buttons: Buttons, target: Target, keys: u8) -> Record {
    buttons.index() as Record
        | Record::from(target.get()) << TARGET_SHIFT
        | Record::from(keys) << KEYS_SHIFT
}

pub(super) struct CalcRules {
    reachable: Reachable,
    /// By target, if the fewest keys are demanded.
    fewest: Option<PerSet<OnceLock<Box<[u8]>>>>,
}

impl CalcRules {
    pub fn new(is_shortest: bool) -> Self {
        Self { reachable: Reachable::default(), fewest: is_shortest.then(PerSet::default) }
    }

    fn most_keys(&self, Case { buttons, target }: Case) -> Option<u8> {
        let Some(fewest) = self.fewest.as_ref().map(|sets| &sets[buttons]) else {
            return Some(ANY_KEYS);
        };
        if fewest.get().is_none() {
            has_headroom().ok()?;
        }
        let counts = fewest.get_or_init(|| {
            let solver = Solver::shortest(buttons);
            Target::all().map(|target| solver.count_keys(target) as u8).collect()
        });
        Some(counts[target.index() - 1])
    }
}

impl Rules for CalcRules {
    type Case = Case;
    type Error = Cause;
    type TwoLines = Parser;
    type Reading = Replay;

    fn parse(line: &[u8]) -> Result<Case, Cause> {
        Case::parse(line)
    }

    fn spelling(layout: Layout) -> Spelling {
        crate::calc::spelling(layout)
    }

    fn case_record(&self, case: Case) -> Option<Record> {
        if !self.reachable.contains(case.buttons, case.target) {
            return Some(0);
        }
        Some(record(case.buttons, case.target, self.most_keys(case)?))
    }

    fn answer_record(answer: &Line<Replay>) -> Record {
        let replay = &answer.reading;
        match (&replay.end, replay.machine.screen().target()) {
            (Some(End::Impossible), _) => 0,
            (None, Some(target)) => {
                let pressed =
                    Buttons::ALL.iter().filter(|&key| replay.first_presses[key as usize] > 0);
                record(pressed.collect(), target, replay.presses.min(ANY_KEYS.into()) as u8)
            }
            _ => JUNK,
        }
    }

    #[inline]
    fn agree(case: Record, answer: Record) -> bool {
        let (buttons, target) = ((1 << TARGET_SHIFT) - 1, (1 << KEYS_SHIFT) - (1 << TARGET_SHIFT));
        (answer & !case & buttons | (answer ^ case) & target == 0)
            & (answer >> KEYS_SHIFT <= case >> KEYS_SHIFT)
    }

    fn explain(&self, case: Case, line: u64, answer: &Line<Replay>) -> Finding {
        let Replay { machine, presses, first_presses, end, .. } = &answer.reading;
        let broken = Buttons::ALL.iter().filter(|&key| !case.buttons.works(key));
        let broken =
            broken.map(|key| (first_presses[key as usize], key)).filter(|&(at, _)| at > 0).min();
        let reason = match (broken, end) {
            (Some((at, key)), _) => format!("at key {at}, {}", PressError::Broken(key)),
            (_, Some(End::Refused(error))) => format!("at key {presses}, {error}"),
            (_, Some(End::Unreadable(cause))) => cause.to_string(),
            (_, Some(End::Impossible)) => {
                "the answer is 'impossible', but the target can be reached".into()
            }
            _ if !machine.screen().shows(case.target) => {
                format!("the screen shows {}", machine.screen())
            }
            _ => {
                let fewest = self.most_keys(case).unwrap_or_default();
                let reason = format!("it has {presses} keys, but {fewest} can do it");
                return Finding { flaw: Flaw::NotShortest, line: Some(line), reason };
            }
        };
        Finding::incorrect(line, reason)
    }
}

/// A line of keys, pressed as it is read.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Replay {
    tokenizer: Tokenizer,
    machine: Machine,
    presses: u64,
    /// By key, the number of the press that first used it, or 0.
    first_presses: [u64; Key::ALL.len()],
    end: Option<End>,
}

/// Why no more keys are pressed.
#[derive(Clone, Debug, PartialEq)]
enum End {
    Impossible,
    Refused(PressError),
    Unreadable(Cause),
}

impl Default for Replay {
    fn default() -> Self {
        let (tokenizer, machine) = (Tokenizer::default(), Machine::new(Buttons::ALL));
        Self { tokenizer, machine, presses: 0, first_presses: [0; _], end: None }
    }
}

impl Reading for Replay {
    #[inline]
    fn push(&mut self, byte: u8) {
        if self.end.is_some() {
            return;
        }
        match self.tokenizer.push(byte) {
            None => {}
            Some(Err(cause)) => self.end = Some(End::Unreadable(cause)),
            Some(Ok(Token::Impossible)) => self.end = Some(End::Impossible),
            Some(Ok(Token::Key(key))) => {
                self.presses += 1;
                if self.first_presses[key as usize] == 0 {
                    self.first_presses[key as usize] = self.presses;
                }
                if let Err(error) = self.machine.press(key) {
                    self.end = Some(End::Refused(error));
                }
            }
        }
    }

    fn has_hope(&self) -> bool {
        self.end.is_none()
    }
}
