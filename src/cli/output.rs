//! Standard output, or the file that `-o` names.

use std::fs::{File, OpenOptions};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use super::descriptor::{Blocking, is_same_file, unbuffered, widen_pipe};
use super::failure::{Failure, name_of};
use super::input::{Input, dash};
use super::replace;

const STDOUT: &str = "<stdout>";

pub(super) fn stdout_failed(error: io::Error) -> Failure {
    Failure::File(STDOUT.into(), error)
}

/// Writes all of `text` to standard output.
pub(super) fn print(text: impl AsRef<[u8]>) -> Result<(), Failure> {
    Output::stdout()?.writer().write_all(text.as_ref()).map_err(stdout_failed)
}

pub(super) struct Output {
    name: String,
    file: File,
    /// The regular file that `file` takes the place of when the run has finished.
    replaces: Option<PathBuf>,
}

impl Output {
    pub fn stdout() -> Result<Self, Failure> {
        Self::open(dash())
    }

    pub fn open(path: &Path) -> Result<Self, Failure> {
        let name = if path == dash() { STDOUT.into() } else { name_of(path) };
        match open_file(path) {
            Ok((file, replaces)) => {
                widen_pipe(&file);
                Ok(Self { name, file, replaces })
            }
            Err(error) => Err(Failure::File(name, error)),
        }
    }

    /// Refuses to read a file that the answers are being added to, which might never end.
    pub fn check_apart_from(&self, input: &Path) -> Result<(), Failure> {
        match (self.file.metadata(), Input::metadata(input)) {
            (Ok(output), Ok(metadata)) if output.is_file() && is_same_file(&output, &metadata) => {
                let name = Input::name(input);
                Err(Failure::Usage(format!(
                    "{name}: the input is also the output; -o can replace it safely"
                )))
            }
            _ => Ok(()),
        }
    }

    pub fn is_terminal(&self) -> bool {
        self.file.is_terminal()
    }

    pub fn is_regular_file(&self) -> bool {
        self.file.metadata().is_ok_and(|file| file.is_file())
    }

    pub fn writer(&self) -> impl Write + '_ {
        Blocking(&self.file)
    }

    pub fn failed(&self, error: io::Error) -> Failure {
        Failure::File(self.name.clone(), error)
    }

    pub fn finish(self) -> Result<(), Failure> {
        let Some(target) = &self.replaces else { return Ok(()) };
        replace::commit(&self.file, target).map_err(|error| self.failed(error))
    }
}

fn open_file(path: &Path) -> io::Result<(File, Option<PathBuf>)> {
    if path == dash() {
        return Ok((unbuffered(io::stdout())?, None));
    }
    let open = || OpenOptions::new().append(true).open(path);
    let Some(target) = replace::follow_links(path)? else {
        // Opening standard output again would give a second position in it, and mix up the order.
        let stdout = unbuffered(io::stdout())?;
        let is_stdout = is_same_file(&stdout.metadata()?, &path.metadata()?);
        return Ok((if is_stdout { stdout } else { open()? }, None));
    };
    // Opening changes nothing, and it refuses a file that may not be written, as the shell would.
    let old = match open() {
        Ok(device) if !device.metadata()?.is_file() => return Ok((device, None)),
        Ok(old) => Some(old.metadata()?),
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    Ok((replace::begin(&target, old.as_ref())?, Some(target)))
}
