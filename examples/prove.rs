//! Proves the fewest keys for every button set and target, on all cores, and writes the answers
//! that beat the default ones. `src/calc/shortest/table.rs` has the format.
//!
//! ```sh
//! cargo run --release --example prove -- data/shortest.bin
//! ```

use std::collections::BTreeMap;
use std::error::Error;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use tristream::calc::{Budget, Buttons, Key, Prover, Solver, Target};

type Keys = Vec<Key>;

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: prove FILE")?;
    let sets: Vec<_> = Buttons::sets().collect();
    let finished = AtomicUsize::new(0);
    // One set can take a thousand times as long as another, so each is a task of its own.
    let rows = sets.par_iter().with_max_len(1).map(|&buttons| {
        let row = improvements(buttons);
        let finished = finished.fetch_add(1, Ordering::Relaxed) + 1;
        if finished.is_multiple_of(32) {
            eprint!("\r{finished} of {} button sets", sets.len());
        }
        row
    });
    let rows: Vec<_> = rows.collect::<Result<_, _>>()?;
    std::fs::write(path, encode(&rows))?;
    eprintln!("\n{} answers improved", rows.iter().map(Vec::len).sum::<usize>());
    Ok(())
}

/// The proved answers that are not the default ones, in the order of their targets.
fn improvements(buttons: Buttons) -> Result<Vec<Keys>, String> {
    let (default, mut prover) = (Solver::new(buttons), Prover::new(buttons, Budget::default()));
    let mut row = Vec::new();
    for target in Target::all() {
        let Some(shortest) = prover.solve(target) else { continue };
        if !shortest.is_proved {
            return Err(format!("the budget is too small for {target} with {buttons}"));
        }
        if default.solve(target).as_ref() != Some(&shortest.keys) {
            row.push(shortest.keys);
        }
    }
    Ok(row)
}

fn encode(rows: &[Vec<Keys>]) -> Vec<u8> {
    let lists_start = 3 * (rows.len() + 1);
    let answers_start = lists_start + 3 * rows.iter().map(Vec::len).sum::<usize>();
    let (mut index, mut lists, mut answers) =
        (Vec::from(link(lists_start)), Vec::new(), Vec::new());
    let mut starts = BTreeMap::new();
    for row in rows {
        for keys in row {
            let start = *starts.entry(keys).or_insert(answers.len());
            if start == answers.len() {
                answers.extend(pack(keys));
            }
            lists.extend(link(answers_start + start));
        }
        index.extend(link(lists_start + lists.len()));
    }
    [index, lists, answers].concat()
}

fn link(offset: usize) -> [u8; 3] {
    assert!(offset < 1 << 24, "the table has outgrown its links");
    [0, 8, 16].map(|shift| (offset >> shift) as u8)
}

/// Three keys to each 16 bits, with the top bit set on the last of those groups.
fn pack(keys: &[Key]) -> impl Iterator<Item = u8> {
    let last = keys.len().div_ceil(3) - 1;
    keys.chunks(3).enumerate().flat_map(move |(at, keys)| {
        let bits = keys.iter().rfold(0, |bits, &key| bits << 5 | (key as u16 + 1));
        (bits | u16::from(at == last) << 15).to_le_bytes()
    })
}
