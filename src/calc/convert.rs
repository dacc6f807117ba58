//! The job on the stream engine.

use fearless_simd::dispatch;

use super::kernel::CalcKernel;
use super::memo::Memo;
use super::parse::Cause;
use super::shortest::Provers;
use super::{Budget, Case, Parser, spell};
use crate::lines::{Line, LineJob, Options, for_each_batch};
use crate::simd::Vectors;
use crate::stream::{Output, Position, Text};

/// Where the answers come from. It lasts from one run to the next.
pub(crate) enum SolverCache {
    /// The default answers, or the shortest.
    Memo(Memo),
    /// With less than the default budget, a prover may not find the precomputed answer. So each
    /// answer is proved when it is needed.
    Provers(Provers),
}

impl SolverCache {
    pub fn new(shortest: Option<Budget>) -> Self {
        match shortest {
            Some(budget) if budget < Budget::default() => Self::Provers(Provers::new(budget)),
            _ => Self::Memo(Memo::new(shortest.is_some())),
        }
    }
}

pub(crate) struct Calc<'a> {
    pub solvers: &'a SolverCache,
    pub vectors: Vectors,
}

impl LineJob for Calc<'_> {
    type Format = Parser;

    fn answer(&self, line: Line, case: Result<Case, Cause>, options: Options, output: &mut Output) {
        let case = match case {
            Ok(case) => case,
            Err(cause) => return output.reject(line.number, cause, options.with_input),
        };
        if options.with_input {
            let len = spell::spell_case(case, output.room(spell::LONGEST_CASE));
            output.commit(len);
            output.write(b"\t");
        }
        let keys = match self.solvers {
            SolverCache::Memo(memo) => memo.keys(case, self.vectors),
            SolverCache::Provers(provers) => provers.prove(case).map(|(keys, is_proved)| {
                output.unproved += u64::from(!is_proved);
                keys
            }),
        };
        let Some(keys) = keys else {
            output.lacks_memory = true;
            return;
        };
        let len = spell::spell_keys(&keys, output.room(spell::LONGEST_LINE));
        output.commit(len);
        output.count_plain_case();
    }

    fn answer_quickly(&self, text: Text, options: Options, output: &mut Output) -> Position {
        let SolverCache::Memo(memo) = self.solvers else { return Position::default() };
        let mut kernel = CalcKernel::new(memo, options.with_input);
        dispatch!(text.vectors.0, simd => {
            for_each_batch(simd, text, options.layout, text.line_end_len(), #[inline(always)] |batch| {
                kernel.answer(simd, batch, output)
            })
        })
    }

    fn longest_chunk(&self) -> usize {
        // A few cases can take seconds to prove, so small chunks spread them over the threads.
        const SMALL_CHUNK: usize = 256;
        if let SolverCache::Provers(_) = self.solvers { SMALL_CHUNK } else { usize::MAX }
    }
}
