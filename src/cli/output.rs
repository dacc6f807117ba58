//! Standard output, or a file that the user names.

use std::io::{self, IsTerminal, Write};
use std::path::Path;

use tristream::Pipe;

use super::compression::{self, Format};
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
    name: String,
    destination: Destination,
    format: Option<Format>,
}

impl OutputFile {
    /// Opens `path`, where `-` is standard output.
    pub fn open(path: &Path) -> Result<Self, Failure> {
        let name = if path == dash() { STDOUT.into() } else { name_of(path) };
        match Destination::open(path) {
            Ok(destination) => Ok(Self { name, destination, format: Format::of_name(path) }),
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
        let Self { name, destination, format } = self;
        let failed = |error| Failure::Write(name.clone(), error);
        compression::compress(
            format,
            Pipe::new(destination.file()),
            |writer| write(writer, &name),
            failed,
        )?;
        destination.commit().map_err(failed)
    }
}
