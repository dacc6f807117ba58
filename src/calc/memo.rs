//! The answers of every button set met so far, shared by all threads.

use std::sync::OnceLock;

use super::answers::Answers;
use super::{Buttons, search};
use crate::stream::Vectors;

const PAGE: usize = 64;

type Page = [OnceLock<Box<Answers>>; PAGE];

/// In pages that are made on first use, so that a small input sets up next to nothing.
pub(super) struct Memo(Box<[OnceLock<Box<Page>>; Buttons::SETS / PAGE]>);

impl Memo {
    pub fn new() -> Self {
        Self(Box::new([const { OnceLock::new() }; Buttons::SETS / PAGE]))
    }

    /// Searches on first use. Other threads that want the same set wait for that one search.
    #[inline(always)]
    pub fn answers(&self, buttons: Buttons, vectors: Vectors) -> &Answers {
        let page = &self.0[buttons.index() / PAGE % self.0.len()];
        let page = page.get_or_init(|| Box::new([const { OnceLock::new() }; PAGE]));
        page[buttons.index() % PAGE].get_or_init(|| search::search(buttons, vectors))
    }
}
