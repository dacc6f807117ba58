//! Standard output, or a file that the user names, which is compressed if its name says so.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tristream::{ArchiveWriter, Compression, Pipe};

use super::destination::Destination;
use super::failure::{Failure, name_of};
use super::input::{self, dash};

const STDOUT: &str = "<stdout>";

/// The endings of formats that are not written. Anything else under such a name would mislead.
const UNSUPPORTED: &[&str] = &[
    "7z", "br", "bz", "bz2", "bzip2", "cab", "cpio", "lz", "lz4", "lzma", "lzo", "rar", "sz",
    "tar", "taz", "tb2", "tbz", "tbz2", "tgz", "tlz", "txz", "tz2", "tzst", "xz", "z", "zip", "zz",
];

/// The flags that choose an output.
#[derive(clap::Args)]
pub(super) struct Target {
    /// Write here, compressed if it ends in .gz or .zst; a file is replaced only when the run has finished
    #[arg(short, long, value_name = "FILE", help_heading = "Output")]
    output: Option<PathBuf>,
    /// The compression level of -o: 1 to 12 for .gz [default: 2], 1 to 22 for .zst [default: 3]
    #[arg(long, value_name = "N", help_heading = "Output")]
    level: Option<u8>,
}

impl Target {
    pub fn open(&self) -> Result<OutputFile, Failure> {
        OutputFile::with_level(self.output.as_deref().unwrap_or(dash()), self.level)
    }
}

/// An open output. Dropped without [`commit`](Self::commit), it leaves a regular file as it was.
pub(super) struct OutputFile {
    /// What messages call it.
    pub name: String,
    pub compression: Option<Compression>,
    destination: Destination,
}

impl OutputFile {
    /// Opens `path`, where `-` is standard output.
    pub fn open(path: &Path) -> Result<Self, Failure> {
        Self::with_level(path, None)
    }

    fn with_level(path: &Path, level: Option<u8>) -> Result<Self, Failure> {
        let compression = choose_compression(path, level)?;
        let name = if path == dash() { STDOUT.into() } else { name_of(path) };
        match Destination::open(path) {
            Ok(destination) => Ok(Self { name, compression, destination }),
            Err(error) => Err(Failure::Write(name, error)),
        }
    }

    pub fn file(&self) -> &File {
        self.destination.file()
    }

    pub fn pipe(&self) -> Pipe<&File> {
        Pipe::new(self.file())
    }

    /// Refuses an input that the answers are appended to, since the run might never end.
    pub fn refuse_as_input(&self, path: &Path) -> Result<(), Failure> {
        if input::is_file(path, self.file()) {
            let reason = "the input is also the output; -o can replace it safely";
            return Err(Failure::refusal(input::name(path), reason));
        }
        Ok(())
    }

    /// Calls `write` with a writer and the output's name, and commits the output if that succeeds.
    pub fn write(
        self,
        write: impl FnOnce(&mut dyn Write, &str) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let archive = self.compression.map(|it| ArchiveWriter::new(self.pipe(), it));
        self.fill(archive, |writer| write(writer, &self.name))?;
        self.commit()
    }

    /// Calls `write` with a writer. If the output has a compression, the caller makes the `archive`
    /// for it, so that it can share the threads of a run.
    pub fn fill(
        &self,
        archive: Option<ArchiveWriter<Pipe<&File>>>,
        write: impl FnOnce(&mut dyn Write) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let Some(mut archive) = archive else { return write(&mut self.pipe()) };
        write(&mut archive)?;
        archive.finish().map(drop).map_err(|error| Failure::Write(self.name.clone(), error))
    }

    /// Replaces a regular file with what was written.
    pub fn commit(self) -> Result<(), Failure> {
        self.destination.commit().map_err(|error| Failure::Write(self.name, error))
    }
}

pub(super) fn stdout_failed(error: io::Error) -> Failure {
    Failure::Write(STDOUT.into(), error)
}

/// Writes all of `text` to standard output.
pub(super) fn print(text: impl AsRef<[u8]>) -> Result<(), Failure> {
    OutputFile::open(dash())?
        .write(|writer, _| writer.write_all(text.as_ref()).map_err(stdout_failed))
}

/// Writes a verdict to standard output. The status must tell it even if nobody reads that.
pub(super) fn print_verdict(verdict: impl std::fmt::Display) -> Result<(), Failure> {
    print(format!("{verdict}\n")).or_else(Failure::unless_closed_pipe)
}

/// The last part of a file's name, in lower case.
fn ending(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// The compression that the ending of `path` stands for.
pub(super) fn compression_of(path: &Path) -> Option<Compression> {
    match &*ending(path) {
        "gz" | "gzip" | "bgz" | "bgzf" => Some(Compression::GZIP),
        "zst" | "zstd" => Some(Compression::ZSTD),
        _ => None,
    }
}

/// `None` for a file that is not compressed. `level` is the value of `--level`.
fn choose_compression(path: &Path, level: Option<u8>) -> Result<Option<Compression>, Failure> {
    let refuse = |reason: &str| Err(Failure::refusal(name_of(path), reason));
    let (inner, outer) = (ending(&path.with_extension("")), ending(path));
    match (compression_of(path), level) {
        _ if UNSUPPORTED.contains(&&*outer) => refuse(&format!(
            "cannot write .{outer}; use .gz or .zst, or pipe standard output to a compressor"
        )),
        (Some(_), _) if inner == "tar" => refuse("cannot write tar; leave .tar out of the name"),
        (compression, None) => Ok(compression),
        (None, Some(_)) => {
            Err(Failure::Usage("--level needs an -o that ends in .gz or .zst".into()))
        }
        (Some(compression), Some(level)) => {
            compression.with_level(level).map(Some).or_else(|error| refuse(&error.to_string()))
        }
    }
}
