//! The answers of every button set met so far, shared by all threads.

use std::sync::OnceLock;

use super::answers::Answers;
use super::{Buttons, search};
use crate::stream::Vectors;

/// A cell for each set.
pub(super) struct Memo(Box<[OnceLock<Box<Answers>>; Buttons::SETS]>);

impl Default for Memo {
    fn default() -> Self {
        // By way of a slice, so that the array is never on the stack.
        let cells: Box<[_]> = (0..Buttons::SETS).map(|_| OnceLock::new()).collect();
        Self(cells.try_into().ok().expect("there is a cell for each set"))
    }
}

impl Memo {
    /// The first call for a set runs its search. Other threads that want the same set wait for it.
    #[inline(always)]
    pub fn answers(&self, buttons: Buttons, vectors: Vectors) -> &Answers {
        self.0[buttons.index() % Buttons::SETS].get_or_init(|| search::search(buttons, vectors))
    }
}
