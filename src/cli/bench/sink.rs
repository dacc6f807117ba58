//! Where the answers go while the job is timed inside this process.

use std::fs::File;
use std::io::{self, Read, Write};
use std::thread;
use std::time::Instant;

use clap::ValueEnum;
use tristream::{Error, Pipe};

use super::timing::Sample;
use crate::cli::platform;

/// What GNU `cat` takes in one read.
pub(super) const READ_SIZE: usize = 128 << 10;

/// About what a job writes at once. Like the job's writes, it is no power of two. For those, Linux takes
/// larger blocks of memory, which can cost a virtual machine twice the time and would flatter the job.
const WRITE_SIZE: usize = 300_001;

// The comments on the variants are their help.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub(super) enum Sink {
    /// Throw them away
    Null,
    /// A new file in TMPDIR
    File,
    /// A pipe whose reader drops them
    Pipe,
}

impl Sink {
    /// The value of `--sink` that chooses it.
    pub fn name(self) -> String {
        self.to_possible_value().expect("no variant is skipped").get_name().into()
    }

    /// Times `work`, which writes to a new sink of this kind.
    ///
    /// Making the sink and removing it are not timed. A file or a pipe is written through a
    /// [`Pipe`], because the command writes its answers that way.
    pub fn time(
        self,
        work: impl FnOnce(&mut dyn Write) -> Result<(), Error>,
    ) -> Result<Sample, Error> {
        let time = |writer: &mut dyn Write| {
            let started = Instant::now();
            work(&mut Interruptible(writer)).map(|()| Sample::since(started))
        };
        match self {
            Self::Null => time(&mut io::sink()),
            Self::File => time(&mut Pipe::new(tempfile::tempfile().map_err(Error::Write)?)),
            Self::Pipe => time(&mut Pipe::new(drained_pipe().map_err(Error::Write)?)),
        }
    }
}

/// Returns the writing end of a pipe. A thread reads and drops its bytes until that end is closed.
fn drained_pipe() -> io::Result<File> {
    let (mut reader, writer) = io::pipe()?;
    let mut buffer = vec![0; READ_SIZE];
    // `io::copy` would read in smaller pieces than `cat` does.
    let drain = move || while let Ok(1..) = reader.read(&mut buffer) {};
    let no_thread = |error| io::Error::other(format!("no thread can start to read it: {error}"));
    thread::Builder::new().spawn(drain).map_err(no_thread)?;
    platform::duplicate(writer)
}

/// The baseline of a sink. It reads the `input_len` bytes of `input` and writes `output_len` bytes,
/// with no conversion. The writes keep pace with the reads, as those of the job do.
pub(super) fn copy(
    mut input: impl Read,
    input_len: u64,
    output: &mut dyn Write,
    output_len: u64,
) -> Result<(), Error> {
    let mut buffer = vec![0; WRITE_SIZE];
    let (mut read, mut written) = (0, 0);
    while let len @ 1.. = input.read(&mut buffer[..READ_SIZE]).map_err(Error::Read)? {
        read += len as u64;
        let share_read = (read as f64 / input_len as f64).min(1.0);
        while (written as f64) < share_read * output_len as f64 {
            let len = (output_len - written).min(WRITE_SIZE as u64);
            output.write_all(&buffer[..len as usize]).map_err(Error::Write)?;
            written += len;
        }
    }
    Ok(())
}

pub(super) fn stop_if_interrupted() -> io::Result<()> {
    if platform::is_interrupted() { Err(io::Error::other("interrupted")) } else { Ok(()) }
}

/// A writer that fails after an interrupt, and so stops whatever long work is writing to it.
pub(super) struct Interruptible<W>(pub W);

impl<W: Write> Write for Interruptible<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        stop_if_interrupted()?;
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_baseline_reads_everything_and_writes_as_much_as_the_job() {
        for (input_len, output_len) in [(0, 0), (15, 17), (300_001, 7), (300_001, 1_000_003)] {
            let (mut input, mut output) = (io::repeat(b'1').take(input_len), Vec::new());
            copy(&mut input, input_len, &mut output, output_len).unwrap();
            assert_eq!((input.limit(), output.len() as u64), (0, output_len));
        }
    }
}
