//! A streaming batch processor for three contest problems. It answers inputs of any size, in input
//! order and flat memory. Written to a file or a pipe, [`Job::Jg`] and [`Job::Ancient`] take about as long
//! as copying the bytes.
//!
//! | job | problem | single cases |
//! |---|---|---|
//! | [`Job::Jg`] | assemble and disassemble 16-bit JG instructions | [`jg`] |
//! | [`Job::Calc`] | find keys that put a number on a broken calculator | [`calc`] |
//! | [`Job::Ancient`] | convert between reflected Gray code and binary | [`ancient`] |
//! | [`Job::Gray`] | the same for words in binary, hexadecimal or decimal, alone or among other text | [`gray`] |
//!
//! [`run`] runs a job from any reader to any writer. A [`Runner`] has the options, takes any kind
//! of [`Input`], and can [check](Runner::check) anybody's answers. A [`Generator`] writes cases.
//!
//! ```
//! let mut output = Vec::new();
//! tristream::run(tristream::Job::Jg, "1\nADD R1,R2\n".as_bytes(), &mut output)?;
//! assert_eq!(output, b"0000010000100010\n");
//! # Ok::<(), tristream::Error>(())
//! ```
//!
//! The default feature `cli` builds the command, and a library user can turn it off. The feature
//! `archive`, which that includes, adds gzip and zstd: `Input::decompress` and `ArchiveWriter`.

pub mod ancient;
pub mod calc;
pub mod gray;
pub mod jg;
mod job;
mod judge;
mod lines;
mod runner;
mod simd;
mod stream;
mod workload;

#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod tests;

pub use job::{Job, ParseJobError};
pub use judge::{Flaw, Verdict, WrongAnswer};
/// The version of rayon that [`Runner::pool`] takes a pool of.
pub use rayon;
pub use runner::{Runner, run};
pub use simd::{ParseVectorsError, Vectors};
#[cfg(feature = "archive")]
pub use stream::{ArchiveWriter, Compression, LevelError};
pub use stream::{Error, Fault, Input, ParseShardError, Pipe, Shard, Summary, Watcher};
pub use workload::{Amount, Generator, ParseWorkloadError, Unsuitable, Workload};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
