//! Standard output, or a file that the user names.

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::path::Path;

use tristream::{ArchiveWriter, Compression, Pipe};

use super::compression;
use super::destination::Destination;
use super::failure::{Failure, name_of};
use super::input::{self, dash};
use super::platform;

const STDOUT: &str = "<stdout>";

pub(super) fn stdout_failed(error: io::Error) -> Failure {
    Failure::Write(STDOUT.into(), error)
}

/// Writes all of `text` to standard output.
pub(super) fn print(text: impl AsRef<[u8]>) -> Result<(), Failure> {
    OutputFile::open(dash())?
        .write(|writer, _| writer.write_all(text.as_ref()).map_err(stdout_failed))
}

/// An open output, with the name that messages give it.
pub(super) struct OutputFile {
    pub name: String,
    destination: Destination,
    compression: Option<Compression>,
}

impl OutputFile {
    /// Opens `path`, where `-` is standard output.
    pub fn open(path: &Path) -> Result<Self, Failure> {
        Self::with_level(path, None)
    }

    /// The same with the value of `--level`.
    pub fn with_level(path: &Path, level: Option<u8>) -> Result<Self, Failure> {
        let compression = compression::for_output(path, level)?;
        let name = if path == dash() { STDOUT.into() } else { name_of(path) };
        match Destination::open(path) {
            Ok(destination) => Ok(Self { name, destination, compression }),
            Err(error) => Err(Failure::Write(name, error)),
        }
    }

    /// Refuses an input that the answers are appended to, since the run might never end.
    pub fn refuse_as_input(&self, path: &Path) -> Result<(), Failure> {
        if input::is_file(path, self.destination.file()) {
            let reason = "the input is also the output; -o can replace it safely";
            return Err(Failure::refusal(input::name(path), reason));
        }
        Ok(())
    }

    pub fn is_terminal(&self) -> bool {
        self.destination.file().is_terminal()
    }

    pub fn is_regular_file(&self) -> bool {
        platform::is_regular(self.destination.file())
    }

    /// Calls `write` with a writer and the output's name. A regular file is replaced only if
    /// `write` succeeds.
    pub fn write(
        self,
        write: impl FnOnce(&mut dyn Write, &str) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let mut writer = self.writer(ArchiveWriter::new);
        write(&mut writer, &self.name)?;
        let finished = writer.finish();
        self.commit(finished)
    }

    /// A writer to the file. If that is an archive, `compress` chooses the threads for it.
    pub fn writer<'a>(
        &'a self,
        compress: impl FnOnce(Pipe<&'a File>, Compression) -> ArchiveWriter<Pipe<&'a File>>,
    ) -> OutputWriter<'a> {
        let pipe = Pipe::new(self.destination.file());
        match self.compression {
            Some(compression) => OutputWriter::Archive(compress(pipe, compression).into()),
            None => OutputWriter::Plain(pipe),
        }
    }

    /// Replaces a regular file with what was written, if the writer has `finished` well.
    pub fn commit(self, finished: io::Result<()>) -> Result<(), Failure> {
        let Self { name, destination, .. } = self;
        finished.and_then(|()| destination.commit()).map_err(|error| Failure::Write(name, error))
    }
}

pub(super) enum OutputWriter<'a> {
    Plain(Pipe<&'a File>),
    Archive(Box<ArchiveWriter<Pipe<&'a File>>>),
}

impl OutputWriter<'_> {
    pub fn finish(self) -> io::Result<()> {
        match self {
            Self::Plain(_) => Ok(()),
            Self::Archive(archive) => archive.finish().map(drop),
        }
    }
}

impl Write for OutputWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::Plain(pipe) => pipe.write(bytes),
            Self::Archive(archive) => archive.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        match self {
            Self::Plain(pipe) => pipe.flush(),
            Self::Archive(archive) => archive.flush(),
        }
    }
}
