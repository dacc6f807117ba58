//! The job on the stream engine.

use super::kernel::JgKernel;
use super::parse::Cause;
use super::{Case, Parser};
use crate::lines::{Answerer, Layout, run_batches};
use crate::stream::{Output, Position, Text};

pub(crate) struct Jg {
    pub with_input: bool,
}

impl Answerer<Parser> for Jg {
    fn answer_quickly(&self, text: Text, layout: Layout, output: &mut Output) -> Position {
        run_batches(text, layout, &mut JgKernel::new(self.with_input), output)
    }

    fn answer(&self, case: Case, output: &mut Output) {
        if self.with_input {
            output.print(format_args!("{case}\t"));
        }
        output.print(case.answer());
        output.answer(b"\n");
    }

    fn reject(&self, line: u64, cause: Cause, output: &mut Output) {
        output.reject(line, cause, self.with_input);
    }
}
