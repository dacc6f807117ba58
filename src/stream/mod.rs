//! The engine that every job runs on: bytes in, chunks converted in parallel, answers out in order.
//!
//! It knows no job. A job plugs in by implementing [`Converter`].

mod board;
mod chunk;
mod crew;
mod error;
mod output;
pub(crate) mod region;
mod relay;
mod run;
mod shard;
mod sink;
mod source;
pub(crate) mod text;
mod vectors;

pub(crate) use chunk::{Chunk, Place};
pub(crate) use crew::start_pool;
pub use error::{Error, Fault};
pub(crate) use output::Output;
pub(crate) use run::{Settings, run};
pub(crate) use shard::Shard;
pub(crate) use sink::Sink;
pub use sink::Summary;
pub(crate) use source::Source;
#[cfg(any(feature = "cli", test, fuzzing))]
pub(crate) use source::decode;
pub(crate) use vectors::Vectors;

/// A job as the engine sees it.
///
/// Chunks are cut at any byte, even inside a line. Each goes through [`survey`](Self::survey),
/// [`advance`](Self::advance) and [`convert`](Self::convert). Only `advance` runs in input order,
/// so it must be quick.
pub(crate) trait Converter: Sync {
    /// All that a chunk needs to know of those before it.
    type State: Clone + Default + Send;

    /// What `advance` would otherwise have to read the whole chunk for.
    type Survey;

    /// Looks over a chunk while the state before it is still unknown.
    fn survey(&self, chunk: &Chunk) -> Self::Survey;

    /// Moves `state` past the chunk, to exactly where `convert` will leave it.
    fn advance(&self, state: &mut Self::State, chunk: &Chunk, survey: Self::Survey);

    /// Answers the chunk, starting from the state before it.
    fn convert(&self, state: &mut Self::State, chunk: &Chunk, output: &mut Output);

    /// Reports what the end of the input leaves unfinished. The last line has ended by now.
    fn finish(&self, state: &Self::State, output: &mut Output);

    /// How many bytes to take next, `offset` bytes into the input.
    fn chunk_len(&self, offset: u64) -> usize {
        // A small input is over before large buffers have repaid their page faults.
        if offset < 2 << 20 { 32 << 10 } else { 128 << 10 }
    }

    /// A line start in `text` from which the default state gives the same answers as the true one.
    /// It spares a shard from reading all that comes before it.
    fn fresh_start(&self, _text: &[u8]) -> Option<usize> {
        None
    }
}
