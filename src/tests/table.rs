//! The table of shortest answers against the machine, the default search and the prover.

use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};
use rayon::prelude::*;

use super::calc::replay;
use crate::calc::shortest::table::improvements;
use crate::calc::{Budget, Buttons, Prover, Solver, Target};
use crate::judge::Reachable;
use crate::{Generator, Workload};

const STALE: &str =
    "data/shortest.bin was proved against other default answers; see examples/prove.rs";

#[test]
fn each_answer_in_the_table_is_valid_and_beats_the_default() {
    let (mut answers, mut sets) = (0, 0);
    for buttons in Buttons::sets().filter(|&buttons| improvements(buttons).next().is_some()) {
        let default = Solver::new(buttons);
        for (target, keys) in improvements(buttons) {
            replay(buttons, target, &keys);
            assert!(keys.len() < default.count_keys(target), "{STALE}");
            answers += 1;
        }
        sets += 1;
    }
    assert_eq!((answers, sets), (232_442, 11_253));
    assert!(include_bytes!("../../data/shortest.bin").len() <= 1_500_000);
}

/// Every pair, so it also shows that the default search misses no target.
#[test]
#[ignore = "slow"]
fn the_table_belongs_to_the_default_search() {
    let reachable = Reachable::default();
    let (mut solved, mut keys, mut longest, mut fingerprint) = (0, 0, Vec::new(), 0_u64);
    for buttons in Buttons::sets() {
        let solver = Solver::shortest(buttons);
        for target in Target::all() {
            let count = solver.count_keys(target);
            assert_eq!(count > 0, reachable.contains(buttons, target), "{buttons} {target}");
            (solved, keys) = (solved + usize::from(count > 0), keys + count);
            longest.extend((count >= 22).then(|| format!("\n{buttons} {target}\n")));
            fingerprint = fingerprint.wrapping_mul(31).wrapping_add(count as u64);
        }
    }
    assert_eq!((solved, keys), (26_395_868, 155_663_594), "{STALE}");
    assert_eq!(fingerprint, 4_889_007_490_760_827_370, "{STALE}");

    let mut edges = Vec::new();
    Generator::new(Workload::CalcEdges).lines(true).write_to(&mut edges).unwrap();
    assert!(longest.iter().all(|case| str::from_utf8(&edges).unwrap().contains(case)));
}

fn prove_afresh(count: usize) {
    let mut random = SplitMix64::seed_from_u64(2016);
    let set = |index| {
        let bits = random.next_u64();
        // Every fourth has only one or two digits, which is where the default answers fall short.
        let digits = 1 << (1 + (bits >> 16) % 9) | 1 << ((bits >> 32) % 10);
        Buttons::from_bits(if index % 4 == 3 { bits as u16 & !0x3FF | digits } else { bits as u16 })
    };
    (0..count).map(set).collect::<Vec<_>>().into_par_iter().with_max_len(1).for_each(|buttons| {
        let (table, mut prover) =
            (Solver::shortest(buttons), Prover::new(buttons, Budget::default()));
        for target in Target::all() {
            let proved = prover.solve(target).inspect(|best| assert!(best.is_proved));
            assert_eq!(table.solve(target), proved.map(|best| best.keys), "{buttons} {target}");
        }
    });
}

#[test]
fn a_few_sets_proved_afresh_match_the_table() {
    prove_afresh(4);
}

#[test]
#[ignore = "slow"]
fn a_sample_proved_afresh_matches_the_table() {
    prove_afresh(160);
}
