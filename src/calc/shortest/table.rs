//! The proved answers that beat the default ones, as `examples/prove.rs` wrote them.
//!
//! The file has three parts. A link is an offset in it, in three bytes, and every number has its
//! lowest byte first.
//!
//! | part | content |
//! |---|---|
//! | index | a link to the list of each button set in ascending order, and one to the end of the last |
//! | lists | a link to each improved answer; sets share the answers that they have in common |
//! | answers | keys in groups of 16 bits: three of five bits, the first lowest, and a top bit on the last group |
//!
//! A key is one more than its index in [`Key::ALL`], so `2 s ms mr 2` is `0x41E3, 0x8071`. No target is
//! stored: pressing the keys shows it.

use std::ops::Range;

use crate::calc::answers::{KeyList, SetAnswers};
use crate::calc::{Buttons, Key, Machine, Target};

static TABLE: &[u8] = include_bytes!("../../../data/shortest.bin");

/// The bytes of a link.
const LINK: usize = 3;

/// The bits of a key in a group, and the bit that marks the last group of an answer.
const KEY_BITS: usize = 5;
const IS_LAST: u16 = 1 << 15;

/// Turns the default answers for `buttons` into the shortest.
pub(in crate::calc) fn improve(buttons: Buttons, answers: &mut SetAnswers) {
    improvements(buttons).for_each(|(target, keys)| answers.set(target, &keys));
}

pub(in crate::calc) fn has_improvements(buttons: Buttons) -> bool {
    !list(buttons).is_empty()
}

pub(crate) fn improvements(buttons: Buttons) -> impl Iterator<Item = (Target, KeyList)> {
    list(buttons).step_by(LINK).map(move |link| {
        let (keys, mut machine) = (keys_at(follow(link)), Machine::new(buttons));
        let pressed = keys.iter().try_for_each(|&key| machine.press(key));
        let target = pressed.ok().and(machine.screen().target());
        (target.expect("the tests replay the whole table"), keys)
    })
}

/// Where the links to the improved answers of a set are.
fn list(buttons: Buttons) -> Range<usize> {
    follow(LINK * buttons.index())..follow(LINK * (buttons.index() + 1))
}

/// The offset that is stored at `link`.
fn follow(link: usize) -> usize {
    TABLE[link..][..LINK].iter().rfold(0, |offset, &byte| offset << 8 | usize::from(byte))
}

fn keys_at(offset: usize) -> KeyList {
    let mut keys = KeyList::new();
    for group in TABLE[offset..].as_chunks().0.iter().map(|&bytes| u16::from_le_bytes(bytes)) {
        let codes = [0, 1, 2].map(|at| (usize::from(group) >> (KEY_BITS * at)) % (1 << KEY_BITS));
        keys.extend(codes.iter().filter(|&&code| code != 0).map(|code| Key::ALL[code - 1]));
        if group & IS_LAST != 0 {
            break;
        }
    }
    keys
}
