//! The temporary files that hold the cases of one input.

use std::env;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;

use tristream::{Error, Generator};

use super::sink::{Interruptible, READ_SIZE, Sink};
use super::supervisor::{Outcome, rewound};
use super::timing::Sample;
use crate::cli::failure::{Failure, name_of};
use crate::cli::input;

/// The cases of one input, uncompressed, in files without names.
pub(super) struct Cases {
    /// What messages call them.
    pub name: String,
    pub bytes: u64,
    /// The true cases, which no command gets.
    file: File,
    /// Commands get this copy, because they can write to their standard input. Opening it only
    /// for reading would not stop them, as `/dev/stdin` opens it again.
    copy: Option<File>,
}

impl Cases {
    /// Stores the text of the user's file, or else generated cases.
    pub fn new(name: String, given: Option<&Path>, generator: &Generator) -> Result<Self, Failure> {
        let mut file = tempfile::tempfile().map_err(disk_failed)?;
        if let Some(path) = given {
            // `io::copy` would not say which of the two files had failed.
            let mut text = input::open(path, None)?.into_text().map_err(input::unreadable(path))?;
            let mut buffer = vec![0; READ_SIZE];
            while let len @ 1.. = text.read(&mut buffer).map_err(input::unreadable(path))? {
                file.write_all(&buffer[..len]).map_err(disk_failed)?;
            }
        } else {
            generator.write_to(Interruptible(&file)).map_err(disk_failed)?;
        }
        // Otherwise the system would be writing it to disk during the measurements.
        file.sync_data().map_err(disk_failed)?;
        Ok(Self { name, bytes: file.metadata().map_err(disk_failed)?.len(), file, copy: None })
    }

    /// Times `work` inside this process. It reads the true cases, and writes to `sink`.
    pub fn time(
        &self,
        sink: Sink,
        work: impl FnOnce(&File, &mut dyn Write) -> Result<(), Error>,
    ) -> Result<Sample, Failure> {
        let file = rewound(&self.file).map_err(disk_failed)?;
        sink.time(|output| work(file, output)).map_err(|error| match error {
            Error::Write(error) if sink == Sink::File => disk_failed(error),
            error => Failure::of_run(error, &self.name, &format!("--sink {}", sink.name())),
        })
    }

    /// Returns the copy for the commands, and makes it if there is none.
    pub fn copy(&mut self) -> io::Result<&File> {
        if let Some(ref copy) = self.copy {
            return Ok(copy);
        }
        let mut copy = tempfile::tempfile()?;
        io::copy(&mut rewound(&self.file)?, &mut copy)?;
        copy.sync_data()?;
        Ok(self.copy.insert(copy))
    }

    /// Passes on the `outcome` of a command's run, unless that changed the copy. Its answers were
    /// then judged against the wrong cases, and the next command needs a new copy.
    pub fn unless_changed(&mut self, outcome: Outcome) -> Outcome {
        // A copy that can no longer be read has changed too.
        self.copy.take_if(|copy| !are_equal(&self.file, copy).unwrap_or(false));
        if self.copy.is_some() { outcome } else { Err("it changed its input".into()) }
    }
}

/// Whether two files hold the same bytes.
fn are_equal(first: &File, second: &File) -> io::Result<bool> {
    let mut first = BufReader::with_capacity(READ_SIZE, rewound(first)?);
    let (mut second, mut buffer) = (rewound(second)?, vec![0; READ_SIZE]);
    while let len @ 1.. = first.fill_buf()?.len() {
        second.read_exact(&mut buffer[..len])?;
        if first.buffer() != &buffer[..len] {
            return Ok(false);
        }
        first.consume(len);
    }
    Ok(second.read(&mut buffer)? == 0)
}

/// The failure for an error in a temporary file. It names their folder, since they have no names.
pub(super) fn disk_failed(error: io::Error) -> Failure {
    Failure::Write(name_of(&env::temp_dir()), error)
}
