//! The `calc` workloads.

use std::io;

use fearless_simd::{Level, dispatch, mask8x16, prelude::*, u8x16};

use super::emitter::{Emitter, Piece};
use super::random::Random;
use crate::calc::{BUTTON_LETTERS, Buttons, Target};
use crate::judge::Reachable;

/// Chooses targets, and the sets that they go with.
struct Picker {
    /// Each target, and its line.
    targets: Vec<(Target, Piece<7>)>,
    /// Present when only reachable targets may be chosen.
    reachable: Option<Reachable>,
}

impl Picker {
    fn new(only_reachable: bool) -> Self {
        let targets =
            Target::all().map(|target| (target, Piece::number(target.get().into()))).collect();
        Self { targets, reachable: only_reachable.then(Reachable::default) }
    }

    #[inline]
    fn allows(&mut self, buttons: Buttons, target: Target) -> bool {
        self.reachable.as_mut().is_none_or(|reachable| reachable.contains(buttons, target))
    }

    /// A set that is not empty and has a target to choose.
    #[inline]
    fn buttons(&mut self, random: &mut Random) -> Buttons {
        loop {
            let buttons = Buttons::from_bits(1 + random.dice().roll(Buttons::SETS - 1) as u16);
            if self.reachable.is_none() || buttons.has_nonzero_digit() {
                return buttons;
            }
        }
    }

    #[inline]
    fn target_line(&mut self, random: &mut Random, buttons: Buttons) -> Piece<7> {
        loop {
            let (target, line) = self.targets[random.dice().roll(Target::MAX)];
            if self.allows(buttons, target) {
                return line;
            }
        }
    }
}

pub(super) fn all(out: &mut Emitter, only_reachable: bool) -> io::Result<()> {
    let mut picker = Picker::new(only_reachable);
    for buttons in (1..Buttons::SETS as u16).map(Buttons::from_bits) {
        let buttons_line = Piece::<16>::new(format!("{buttons}\n").bytes());
        for index in 0..Target::MAX {
            let (target, target_line) = picker.targets[index];
            if !picker.allows(buttons, target) {
                continue;
            }
            if !out.start_case() {
                return Ok(());
            }
            buttons_line.put(out)?;
            target_line.put(out)?;
        }
    }
    Ok(())
}

pub(super) fn few(out: &mut Emitter, random: &mut Random, only_reachable: bool) -> io::Result<()> {
    let mut picker = Picker::new(only_reachable);
    let mut sets: Vec<(Buttons, Piece<16>)> = Vec::new();
    while sets.len() < 64 {
        let buttons = picker.buttons(random);
        if sets.iter().all(|&(chosen, _)| chosen != buttons) {
            let mut letters = buttons.to_string().into_bytes();
            random.shuffle(&mut letters);
            sets.push((buttons, Piece::new(letters.into_iter().chain([b'\n']))));
        }
    }
    while out.start_case() {
        let (buttons, line) = &sets[random.dice().roll(sets.len())];
        line.put(out)?;
        picker.target_line(random, *buttons).put(out)?;
    }
    Ok(())
}

pub(super) fn many(out: &mut Emitter, random: &mut Random, only_reachable: bool) -> io::Result<()> {
    let picker = &mut Picker::new(only_reachable);
    dispatch!(Level::new(), simd => shuffled_sets(simd, out, random, picker))
}

/// A shuffle for each case would be most of the work. So one order of all the buttons is kept, and
/// rearranged for each case by one of many shuffles made in advance.
#[inline(always)]
fn shuffled_sets<S: Simd>(
    simd: S,
    out: &mut Emitter,
    random: &mut Random,
    picker: &mut Picker,
) -> io::Result<()> {
    // The line feed rides along as a sixteenth button that always works and is always last.
    let letters = u8x16::from_fn(simd, |at| BUTTON_LETTERS.get(at).copied().unwrap_or(b'\n'));
    let mut order = u8x16::from_fn(simd, |at| at as u8);
    let mut shuffles = [order.to_array(); 1024];
    shuffles.iter_mut().for_each(|shuffle| random.shuffle(&mut shuffle[..15]));
    while out.start_case() {
        order = order.swizzle_dyn(shuffles[random.dice().roll(shuffles.len())]);
        let buttons = picker.buttons(random);
        let bits = buttons.index() as u64 | 1 << 15;
        let working = mask8x16::from_bitmask(simd, bits).select(letters, u8x16::splat(simd, 0));
        let shuffled = working.swizzle_dyn(order);
        out.put(shuffled.compress(shuffled.simd_ne(0)).as_array(), bits.count_ones() as usize)?;
        picker.target_line(random, buttons).put(out)?;
    }
    Ok(())
}
