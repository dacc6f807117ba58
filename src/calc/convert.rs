//! The job on the stream engine.

use super::kernel::CalcKernel;
use super::memo::Memo;
use super::parse::Cause;
use super::shortest::Proofs;
use super::{Budget, Case, Parser};
use crate::lines::{Answerer, Layout, run_batches};
use crate::simd::Vectors;
use crate::stream::{Output, Position, Text};

/// Where the answers come from. It lasts from one run to the next.
pub(crate) enum Knowledge {
    /// The default answers, or the shortest.
    Memo(Box<Memo>),
    /// With too small a budget to be sure of the table's answers, they are proved as they come.
    Proofs(Proofs),
}

impl Knowledge {
    pub fn new(shortest: Option<Budget>) -> Self {
        match shortest {
            Some(budget) if budget < Budget::default() => Self::Proofs(Proofs::new(budget)),
            _ => Self::Memo(Memo::new(shortest.is_some()).into()),
        }
    }
}

pub(crate) struct Calc<'a> {
    pub knowledge: &'a Knowledge,
    pub with_input: bool,
    pub vectors: Vectors,
}

impl Answerer<Parser> for Calc<'_> {
    fn answer_quickly(&self, text: Text, layout: Layout, output: &mut Output) -> Position {
        let Knowledge::Memo(memo) = self.knowledge else { return Position::default() };
        run_batches(
            text,
            layout,
            &mut CalcKernel::new(memo.view(self.vectors), self.with_input),
            output,
        )
    }

    fn answer(&self, case: Case, output: &mut Output) {
        if self.with_input {
            output.print(format_args!("{case}\t"));
        }
        let written = match self.knowledge {
            Knowledge::Memo(memo) => memo.write(case, self.vectors, output),
            Knowledge::Proofs(proofs) => proofs.write(case, output),
        };
        output.lacks_memory |= written.is_none();
        output.answer(b"");
    }

    fn reject(&self, line: u64, cause: Cause, output: &mut Output) {
        output.reject(line, cause, self.with_input);
    }

    fn longest_chunk(&self) -> usize {
        // A few cases can be seconds of proving, which all threads should share.
        if let Knowledge::Proofs(_) = self.knowledge { 256 } else { usize::MAX }
    }
}
