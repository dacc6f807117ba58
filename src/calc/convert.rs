//! The job on the stream engine.

use fearless_simd::dispatch;

use super::kernel::CalcKernel;
use super::memo::Memo;
use super::parse::Cause;
use super::shortest::Proofs;
use super::{Budget, Case, Parser};
use crate::lines::{Gaps, Layout, LetterCase, LineJob, Options, Spelling, for_each_batch};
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
    pub vectors: Vectors,
}

impl LineJob for Calc<'_> {
    type Case = Case;
    type Error = Cause;
    type TwoLines = Parser;

    fn parse(&self, line: &[u8]) -> Result<Case, Cause> {
        Case::parse(line)
    }

    fn write_case(&self, case: &Case, output: &mut Output) {
        output.print(case);
    }

    fn write_answer(&self, case: Case, output: &mut Output) {
        let written = match self.knowledge {
            Knowledge::Memo(memo) => memo.write(case, self.vectors, output),
            Knowledge::Proofs(proofs) => proofs.write(case, output),
        };
        output.lacks_memory |= written.is_none();
    }

    fn spelling(&self, layout: Layout) -> Spelling {
        spelling(layout)
    }

    fn answer_quickly(&self, text: Text, options: Options, output: &mut Output) -> Position {
        let Knowledge::Memo(memo) = self.knowledge else { return Position::default() };
        let mut kernel = CalcKernel::new(memo.view(self.vectors), options.with_input);
        dispatch!(text.vectors.0, simd => {
            for_each_batch(simd, text, options.layout, text.line_end_len(), #[inline(always)] |batch| {
                kernel.answer(simd, batch, output)
            })
        })
    }

    fn longest_chunk(&self) -> usize {
        // A few cases can be seconds of proving, which all threads should share.
        if let Knowledge::Proofs(_) = self.knowledge { 256 } else { usize::MAX }
    }
}

/// The standard spelling of a case.
pub(crate) fn spelling(layout: Layout) -> Spelling {
    let gaps = match layout {
        Layout::OneLine => Gaps::BeforeDigits,
        Layout::TwoLines => Gaps::BetweenWordsOfSecondLines,
    };
    Spelling { letters: LetterCase::Lower, gaps, drop_zeros_after: None }
}
