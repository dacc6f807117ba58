//! Proves the memo's answers as a run needs them, for a budget that is too small for the precomputed ones.

use std::sync::Mutex;

use super::answers::KeyList;
use super::memo::Memo;
use super::shortest::{Budget, Proof, sweep};
use super::{Case, PerSet};
use crate::stream::check_room_for;

/// A proof for each button set met so far, shared by all threads.
pub(super) struct Proofs {
    budget: Budget,
    proofs: PerSet<Mutex<Option<Box<Proof>>>>,
}

impl Proofs {
    pub fn new(budget: Budget) -> Self {
        Self { budget, proofs: PerSet::default() }
    }

    /// The best answer, and whether it is proved. `memo` has the default answers. `None` if there is
    /// no memory for a search.
    pub fn prove(&self, case: Case, memo: &Memo) -> Option<(KeyList, bool)> {
        memo.keys(case)?;
        let defaults =
            |target| memo.keys(Case { target, ..case }).expect("the set has been searched");
        let mut proof = self.proofs[case.buttons].lock().expect("no proof panics");
        let proof = proof.get_or_insert_with(|| Proof::new(self.budget).into());
        proof.settled(case.target, &defaults).or_else(|| {
            check_room_for(sweep::most_memory(self.budget.states())).ok()?;
            Some(proof.settle(case, &defaults))
        })
    }
}
