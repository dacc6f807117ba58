//! The temporary files that hold the cases of one input.

use std::env;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;

use tristream::{Error, Input, Pipe};

use super::Source;
use super::sink::{Interruptible, READ_SIZE, Sink};
use super::supervisor::{Outcome, rewound};
use super::timing::Sample;
use crate::cli::failure::{Failure, name_of};
use crate::cli::input;

/// This many bytes at the start of a file tell an archive from text.
const SIGNATURE_LEN: u64 = 4;

/// The cases of one input, uncompressed, in files without names.
pub(super) struct Cases {
    /// What messages call them.
    pub name: String,
    pub bytes: u64,
    /// What was done to the user's file to get them, such as `decompressed`.
    pub before_timing: Option<&'static str>,
    /// The true cases, which no command gets.
    file: File,
    /// Commands get this copy, because they can write to their standard input. Opening it only
    /// for reading would not stop them, as `/dev/stdin` opens it again.
    copy: Option<File>,
}

impl Cases {
    /// Stores the text of the user's file, or else generated cases.
    pub fn new(source: &Source, given: Option<&Path>) -> Result<Self, Failure> {
        let file = tempfile::tempfile().map_err(disk_failed)?;
        let mut before_timing = None;
        match given {
            Some(path) => before_timing = store_text(path, &file)?,
            None => source.generator.write_to(Interruptible(&file)).map_err(disk_failed)?,
        }
        // Otherwise the system would be writing it to disk during the measurements.
        file.sync_data().map_err(disk_failed)?;
        let bytes = file.metadata().map_err(disk_failed)?.len();
        Ok(Self { name: source.name.clone(), bytes, before_timing, file, copy: None })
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

/// Writes the text of the user's file at `path` to `store`. Returns what had to be done to get
/// that text. A job on the file itself would do it too, so the report must say that it was not timed.
fn store_text(path: &Path, mut store: &File) -> Result<Option<&'static str>, Failure> {
    let (mut file, unreadable) = (Pipe::new(input::open_file(path)?), input::unreadable(path));
    // The file is an archive if decompressing changes its first bytes.
    let mut start = Vec::new();
    (&mut file).take(SIGNATURE_LEN).read_to_end(&mut start).map_err(&unreadable)?;
    let mut input = input::decompress(path, Ok(Input::reader(start.chain(file))))?;
    let mut starts_with = |bytes: &[u8]| input.starts_with(bytes).map_err(&unreadable);
    let is_utf16 = starts_with(b"\xff\xfe")? || starts_with(b"\xfe\xff")?;
    let converted = is_utf16.then_some("converted from UTF-16");
    let work = if starts_with(&start)? { converted } else { Some("decompressed") };

    // `io::copy` would not say which of the two files had failed.
    let (mut text, mut buffer) = (input.into_text().map_err(&unreadable)?, vec![0; READ_SIZE]);
    while let len @ 1.. = text.read(&mut buffer).map_err(&unreadable)? {
        store.write_all(&buffer[..len]).map_err(disk_failed)?;
    }
    Ok(work)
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
