//! The engine that all bulk work runs on: text in, chunks converted in parallel, results in order.
//!
//! It knows no job. A job, or either side of a check, plugs in as a [`Converter`]. A kernel is the
//! vector code of a job, which answers many cases at once.
//!
//! ```text
//! input    ...─────┬─────────┬─────────┬─────────┬─────────┬─────...
//!          written │ chunk 7 │ chunk 8 │ chunk 9 │ chunk 10│ unread
//!                  └──── window: the chunks in flight ─────┘
//!                           ╱           ╲
//! chunk    usually 256 KiB, on one thread; it is cut at any byte, so its head and tail are parts of lines
//!          ├──────┬────────┬────────┬────────┬─────┼ padding ┤
//!          │ head │ region │ region │ region │ tail│
//!                         ╱          ╲
//! region   up to 4 KiB of whole cases, which a kernel takes as one batch
//!                 │ block │ block │ block │ ...
//!                        ╱         ╲
//! block    64 bytes: one vector, and one bit each of a `u64`
//! ```
//!
//! `pipeline.rs` cuts an input into chunks and takes them through the window of `window.rs`, and
//! `threads.rs` shares that work out among rayon's threads.

#[cfg(feature = "archive")]
mod archive;
mod chunk;
mod input;
mod medium;
mod memory;
mod output;
mod pipe;
mod pipeline;
mod platform;
mod reader;
mod report;
mod sync;
mod threads;
mod window;

use std::fmt::Debug;
use std::ops::RangeInclusive;
use std::sync::{Mutex, MutexGuard, PoisonError};

#[cfg(feature = "archive")]
pub use archive::{ArchiveWriter, Compression, LevelError};
pub(crate) use chunk::{
    Chunk, PAD, PAD_LEN, PADDING, PaddedRegion, Position, REGION, Text, last_line_start,
};
pub use input::{Input, ParseShardError, Shard};
pub(crate) use memory::check_room_for;
pub(crate) use output::{Notes, Output, run};
pub use pipe::Pipe;
pub(crate) use pipeline::{Feed, Pipeline, Slot};
pub(crate) use platform::advise_huge_pages;
pub use report::{Error, Fault, Summary, Watcher};
pub(crate) use report::{Report, RunStats};
pub(crate) use threads::{Settings, Turn, map_in_order, with_workers};
pub(crate) use window::{Closed, Workers};

/// Locks `mutex` even if a thread has panicked with it. That panic reaches the caller anyway.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Bulk work as the engine sees it.
///
/// Chunks are cut at any byte, even inside a line. Each goes through [`survey`](Self::survey),
/// [`advance`](Self::advance) and [`convert`](Self::convert). Only `advance` runs in input order,
/// so it must be quick.
pub(crate) trait Converter: Sync {
    /// All that a chunk needs to know of those before it.
    type State: Clone + PartialEq + Debug + Send;

    /// What `advance` would otherwise have to read the whole chunk for.
    type Survey;

    /// What `convert` records about a chunk, besides its output.
    type Notes: Notes;

    /// The state before the input.
    fn start(&self) -> Self::State;

    /// What the lines of clean input start with, if `survey` wants to know that they all do. That is
    /// cheapest to find out while the lines are counted.
    fn usual_initials(&self) -> Option<RangeInclusive<u8>> {
        None
    }

    /// Looks over a chunk while the state before it is still unknown.
    fn survey(&self, chunk: &Chunk) -> Self::Survey;

    /// Moves `state` past the chunk, to exactly where `convert` will leave it.
    fn advance(&self, state: &mut Self::State, chunk: &Chunk, survey: Self::Survey);

    /// Converts the chunk, starting from the state before it.
    fn convert(&self, state: &mut Self::State, chunk: &Chunk, output: &mut Output<Self::Notes>);

    /// Reports what the end of the input leaves unfinished. The last line has ended by now.
    fn finish(&self, _state: &Self::State, _output: &mut Output<Self::Notes>) {}

    /// The state at the start of a shard, if the `first` chunk of the input and the one just `before`
    /// the shard show it. That spares reading all between. The lines of `before` count from 1.
    fn resume(&self, _first: &Chunk, _before: &Chunk) -> Option<Self::State> {
        None
    }

    /// The most bytes worth taking as one chunk.
    fn longest_chunk(&self) -> usize {
        usize::MAX
    }
}
