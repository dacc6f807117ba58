//! The proofs against a naive search of the whole state, and against known counts.

use rustc_hash::FxHashSet;

use super::calc::{fewest_keys, replay};
use crate::calc::shortest::sweep::Sweep;
use crate::calc::{Budget, Buttons, Key, Machine, Prover, Target};

/// The fewest keys for each target, by pressing every key in every state until there are about
/// `states` of them, and the number of keys that this covered.
fn naive(buttons: Buttons, states: usize) -> (Vec<Option<usize>>, usize) {
    let mut fewest = vec![None; Target::MAX + 1];
    let mut frontier = vec![Machine::new(buttons)];
    let mut seen: FxHashSet<_> = frontier.iter().copied().collect();
    let mut depth = 0;
    while seen.len() < states && depth < 30 {
        depth += 1;
        for before in std::mem::take(&mut frontier) {
            for key in Key::ALL {
                let mut machine = before;
                if machine.press(key).is_err() || !seen.insert(machine) {
                    continue;
                }
                frontier.push(machine);
                let shown = machine.screen().value().try_into().ok().and_then(Target::new);
                if let Some(target) = shown.filter(|&target| machine.screen().shows(target)) {
                    fewest[target.index()].get_or_insert(depth);
                }
            }
        }
    }
    (fewest, depth)
}

/// By target, the fewest keys that one sweep finds. It checks each way found on the machine.
fn sweep_counts(buttons: Buttons, limit: usize) -> Vec<Option<usize>> {
    let mut fewest = vec![None; Target::MAX + 1];
    let found = |target: Target, keys: &[Key]| {
        if fewest[target.index()].is_none_or(|fewest| keys.len() < fewest) {
            replay(buttons, target, keys);
            fewest[target.index()] = Some(keys.len());
        }
    };
    assert!(Sweep::run(buttons, limit, &mut { u64::MAX }, found).is_ok());
    fewest
}

fn compare_with_naive(sets: impl Iterator<Item = Buttons>, states: usize) {
    for buttons in sets {
        let (fewest, depth) = naive(buttons, states);
        // The sweep alone, since the default answers could hide what it misses.
        assert_eq!(sweep_counts(buttons, depth), fewest, "{buttons} within {depth} keys");
    }
}

/// Few digits make for long answers, which lean on the memory most.
fn sparse_sets(digits: &[u16]) -> impl Iterator<Item = Buttons> {
    digits
        .iter()
        .flat_map(|digits| (0..32).map(move |rest| Buttons::from_bits(digits | rest << 10)))
}

fn compare_sample_with_naive(states: usize) {
    compare_with_naive(sparse_sets(&[0b10, 0b1001, 0b10_0000_0100]), states);
    compare_with_naive(Buttons::sets().skip(1).step_by(1021), states / 2);
}

#[test]
fn sweeps_equal_a_shallow_naive_search() {
    compare_sample_with_naive(10_000);
}

#[test]
#[ignore = "slow"]
fn sweeps_equal_a_naive_search() {
    compare_sample_with_naive(60_000);
}

#[test]
#[ignore = "takes about ten minutes"]
fn sweeps_equal_a_deep_naive_search() {
    let digits: Vec<_> =
        (1..10).map(|digit| 1 << digit).chain([0b11, 0b110, 0b10_1000, 0b11_0000_0001]).collect();
    compare_with_naive(sparse_sets(&digits), 1_500_000);
}

/// Proves the first sets of each file of known counts.
fn compare_with_known_counts(sparse_rows: usize, typical_rows: usize) {
    let sparse = include_str!("../../data/fewest-keys-sparse.txt").lines().take(sparse_rows);
    let typical = include_str!("../../data/fewest-keys-typical.txt").lines().take(typical_rows);
    let rows = sparse.chain(typical);
    for (buttons, counts) in rows.flat_map(fewest_keys) {
        let mut prover = Prover::new(buttons, Budget::default());
        for (target, fewest) in counts {
            let shortest = prover.solve(target).unwrap();
            assert_eq!(
                (shortest.keys.len(), shortest.is_proved),
                (fewest, true),
                "{buttons} {target}"
            );
            replay(buttons, target, &shortest.keys);
        }
    }
}

#[test]
fn a_few_proofs_equal_the_known_counts() {
    compare_with_known_counts(1, 2);
}

#[test]
#[ignore = "slow"]
fn proofs_equal_the_known_counts() {
    compare_with_known_counts(6, 8);
}

#[test]
fn a_small_budget_gives_valid_answers_in_any_order_and_claims_no_false_proof() {
    let buttons = "13+s".parse().unwrap();
    let (mut full, budget) = (Prover::new(buttons, Budget::default()), Budget::new(20_000));
    let mut in_order = Prover::new(buttons, budget);
    let mut unproved = 0;
    for target in Target::all() {
        let (best, found) = (full.solve(target).unwrap(), in_order.solve(target).unwrap());
        assert_eq!(Prover::new(buttons, budget).solve(target).as_ref(), Some(&found));
        assert!(!found.is_proved || found == best);
        replay(buttons, target, &found.keys);
        unproved += usize::from(!found.is_proved);
    }
    assert!((1..1000).contains(&unproved), "{unproved}");
}
