//! Runs the real binary, as a shell would.

mod bench;
mod check;
mod completions;
mod compressed;
mod docs;
mod edges;
mod files;
mod forms;
mod generate;
mod gray;
mod lines;
mod malformed;
mod many_files;
mod observers;
mod output;
mod pipes;
mod release;
mod reporting;
mod resources;
mod shard;
mod shell;
mod shortest;
mod tools;
mod validate;
