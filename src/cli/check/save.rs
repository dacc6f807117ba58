//! Copies the wrongly answered cases out of the input, for `--save-wrong`.
//!
//! A case can be too long to keep in memory, and it is only known to be wanted once it has been
//! read. So the input's bytes are read a second time. Those of a pipe are copied as they come, before
//! they are decompressed or decoded, so the check sees exactly what it would see without the flag.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::{env, mem};

use tristream::{Error, Input, Job, Pipe, WrongAnswer};

use crate::cli::failure::{Failure, name_of};
use crate::cli::output::OutputFile;
use crate::cli::{input, platform};

/// The output of `--save-wrong`, and a way to read the cases again.
pub(super) struct Saver<'a> {
    output: OutputFile,
    input: &'a Path,
    /// The file for the second reading: the input itself, or a temporary copy.
    file: File,
    /// Where the input starts, if it is a file that can be read again.
    start: Option<u64>,
}

impl<'a> Saver<'a> {
    /// `cases` is the open file of `input`, which has not been read yet.
    pub fn new(
        path: &Path,
        input: &'a Path,
        mut cases: &File,
        answers: &Path,
    ) -> Result<Self, Failure> {
        // Opening a named pipe would wait for its writer, so only a regular file is compared.
        if path.is_file()
            && let Ok(old) = File::open(path)
            && [input, answers].into_iter().any(|judged| input::is_file(judged, &old))
        {
            let reason = "--save-wrong would replace a file that is being checked";
            return Err(Failure::refusal(name_of(path), reason));
        }
        let start = if platform::is_regular(cases) { cases.stream_position().ok() } else { None };
        let file = match start {
            Some(_) => cases.try_clone().map_err(input::unreadable(input))?,
            None => tempfile::tempfile()
                .map_err(|error| Failure::Write(name_of(&env::temp_dir()), error))?,
        };
        Ok(Self { output: OutputFile::open(path, None)?, input, file, start })
    }

    /// The bytes of `cases`, for the check.
    pub fn first_reading(&self, cases: File) -> io::Result<Input<'static>> {
        match self.start {
            Some(_) => Input::file(cases),
            None => Ok(Input::reader(Tee { pipe: Pipe::new(cases), copy: self.file.try_clone()? })),
        }
    }

    /// Writes the cases of `wrong_answers` as they stand in the input. Malformed ones are left out.
    pub fn save(
        mut self,
        wrong_answers: &[WrongAnswer],
        job: Job,
        is_one_line: bool,
    ) -> Result<(), Failure> {
        let well_formed = wrong_answers.iter().filter(|wrong| wrong.case_text.is_some());
        let last_lines: Vec<u64> = well_formed.filter_map(|wrong| wrong.case_line).collect();
        let has_count = job == Job::Ancient && !is_one_line && !last_lines.is_empty();
        let has_two_lines = job != Job::Ancient && !is_one_line;

        let unreadable = input::unreadable(self.input);
        self.file.seek(SeekFrom::Start(self.start.unwrap_or(0))).map_err(&unreadable)?;
        // An archive from a pipe is decoded in order again, so that both readings agree on it.
        let bytes = match self.start {
            Some(_) => Input::file(&self.file),
            None => Ok(Input::reader(&self.file)),
        };
        let text = bytes.and_then(Input::decompress).and_then(Input::into_text);
        let text = BufReader::new(text.map_err(&unreadable)?);
        self.output.write(|writer, name| {
            if has_count {
                writeln!(writer, "{}", last_lines.len())
                    .map_err(|it| Failure::Write(name.into(), it))?;
            }
            copy_cases(text, &last_lines, has_two_lines, writer)
                .map_err(|error| Failure::of_run(error, &input::name(self.input), name))
        })?;
        // Standard input is left where the check left it.
        self.file.seek(SeekFrom::End(0)).map(drop).map_err(unreadable)
    }
}

/// Copies the cases that end on `last_lines`, which ascend.
fn copy_cases(
    mut text: impl BufRead,
    last_lines: &[u64],
    has_two_lines: bool,
    writer: &mut dyn Write,
) -> Result<(), Error> {
    /// A longer line is copied in parts. The lines of a valid two-line case are shorter.
    const LONGEST: u64 = 64 << 10;

    let mut part = Vec::new();
    // The last line that is not blank. Before the second line of a case, that is its first.
    let mut first_line = Vec::new();
    let mut number = 1;
    for &last_line in last_lines {
        while number <= last_line {
            part.clear();
            if text.by_ref().take(LONGEST).read_until(b'\n', &mut part).map_err(Error::Read)? == 0 {
                // The last line of the input may have no line feed.
                part.push(b'\n');
            }
            if number == last_line {
                writer.write_all(&mem::take(&mut first_line)).map_err(Error::Write)?;
                writer.write_all(&part).map_err(Error::Write)?;
            } else if has_two_lines && part.iter().any(u8::is_ascii_graphic) {
                first_line.clone_from(&part);
            }
            number += u64::from(part.ends_with(b"\n"));
        }
    }
    Ok(())
}

/// A reader that keeps a copy of all that it gives.
struct Tee {
    pipe: Pipe,
    copy: File,
}

impl Read for Tee {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.pipe.read(buffer)?;
        let failed =
            |error| io::Error::other(format!("no copy can be kept for --save-wrong: {error}"));
        self.copy.write_all(&buffer[..len]).map_err(failed)?;
        Ok(len)
    }
}
