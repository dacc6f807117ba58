//! The job on the stream engine.
//!
//! A few bytes of input can be seconds of work here, so the threads share out the button sets of
//! one chunk at a time, and the engine itself runs on one thread.

use std::collections::BTreeMap;
use std::sync::{Mutex, OnceLock};

use rayon::ThreadPool;
use rayon::prelude::*;

use super::{Budget, Prover};
use crate::calc::convert::{Filled, Reader};
use crate::calc::{Buttons, Case};
use crate::stream::{Chunk, Converter, Output, Place, start_pool};

/// The proofs so far, which last from one run to the next.
pub(crate) struct Proofs {
    budget: Budget,
    provers: Mutex<BTreeMap<Buttons, Prover>>,
}

impl Proofs {
    pub fn new(budget: Budget) -> Self {
        Self { budget, provers: Mutex::default() }
    }
}

pub(crate) struct CalcShortest<'a> {
    proofs: &'a Proofs,
    threads: usize,
    keep_going: bool,
    pool: OnceLock<Option<ThreadPool>>,
}

impl<'a> CalcShortest<'a> {
    pub fn new(proofs: &'a Proofs, threads: usize, keep_going: bool) -> Self {
        Self { proofs, threads, keep_going, pool: OnceLock::new() }
    }

    /// Passes on the cases of a chunk, but none after a fault that stops the run, as a proof for
    /// one of those would only delay the message.
    fn read(
        &self,
        reader: &mut Reader,
        chunk: &Chunk,
        output: &mut Output,
        mut visit: impl FnMut(Case, &mut Output),
    ) {
        let no_fast_path = |_, _: &mut Output| Place::default();
        reader.convert(chunk, output, no_fast_path, |case, output| {
            if self.keep_going || !output.has_fault() {
                visit(case, output);
            }
        });
    }

    fn prove_all(&self, provers: &mut BTreeMap<Buttons, Prover>, mut cases: Vec<Case>) {
        cases.retain(|case| {
            !provers.get(&case.buttons).is_some_and(|prover| prover.is_settled(case.target))
        });
        cases.sort_unstable_by_key(|case| case.buttons);
        let sets = cases.chunk_by(|a, b| a.buttons == b.buttons);
        let sets: Vec<_> = sets.map(|cases| (provers.remove(&cases[0].buttons), cases)).collect();
        let prove = |(prover, cases): (Option<Prover>, &[Case])| {
            let mut prover =
                prover.unwrap_or_else(|| Prover::new(cases[0].buttons, self.proofs.budget));
            cases.iter().for_each(|case| prover.prove(case.target));
            (prover.buttons, prover)
        };
        let is_parallel = sets.len() > 1 && self.threads > 1;
        match is_parallel.then(|| self.pool.get_or_init(|| start_pool(self.threads))) {
            Some(Some(pool)) => {
                pool.install(|| provers.par_extend(sets.into_par_iter().with_max_len(1).map(prove)))
            }
            _ => provers.extend(sets.into_iter().map(prove)),
        }
    }
}

impl Converter for CalcShortest<'_> {
    type State = Reader;
    type Survey = Option<Filled>;

    fn survey(&self, chunk: &Chunk) -> Option<Filled> {
        Filled::of(chunk)
    }

    fn advance(&self, reader: &mut Reader, chunk: &Chunk, survey: Option<Filled>) {
        reader.advance(chunk, survey);
    }

    /// Reads the chunk twice: to learn what to prove, and then to answer in order.
    fn convert(&self, reader: &mut Reader, chunk: &Chunk, output: &mut Output) {
        let mut cases = Vec::with_capacity(chunk.line_count().div_ceil(2));
        self.read(&mut reader.clone(), chunk, &mut Output::default(), |case, _| cases.push(case));

        let mut provers = self.proofs.provers.lock().expect("no proof panics");
        self.prove_all(&mut provers, cases);
        self.read(reader, chunk, output, |Case { buttons, target }, output| {
            let prover = &provers[&buttons];
            output.unproved += u64::from(!prover.is_proved(target));
            prover.answers.write(target, output);
        });
    }

    fn finish(&self, reader: &Reader, output: &mut Output) {
        reader.finish(output);
    }

    /// Short at first, so that answers start soon, and later long enough to hold many sets.
    fn chunk_len(&self, offset: u64) -> usize {
        offset.clamp(256, 1 << 20) as usize
    }
}
