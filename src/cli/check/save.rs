//! Copies the wrongly answered cases out of the input, for `--save-wrong`.
//!
//! A case can be too long to keep in memory, and it is only known to be wanted once it has been
//! read. So the input's bytes are read a second time. Those of a pipe are copied as they come, before
//! they are decompressed or decoded, so the check sees exactly what it would see without the flag.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;

use tristream::{Error, Input, Job, Pipe, WrongAnswer};

use crate::cli::failure::{Failure, name_of};
use crate::cli::output::OutputFile;
use crate::cli::{input, platform};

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
                .map_err(|error| Failure::Write(name_of(&std::env::temp_dir()), error))?,
        };
        Ok(Self { output: OutputFile::open(path)?, input, file, start })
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
        self,
        wrong_answers: &[WrongAnswer],
        job: Job,
        is_one_line: bool,
    ) -> Result<(), Failure> {
        let valid = wrong_answers.iter().filter(|wrong| wrong.case_text.is_some());
        let last_lines: Vec<u64> = valid.filter_map(|wrong| wrong.case_line).collect();
        let has_count = job == Job::Ancient && !is_one_line && !last_lines.is_empty();
        let has_two_lines = job != Job::Ancient && !is_one_line;

        let mut file = &self.file;
        let text = file
            .seek(SeekFrom::Start(self.start.unwrap_or(0)))
            .and_then(|_| Input::file(file)?.decompress()?.into_text());
        let text = BufReader::new(text.map_err(input::unreadable(self.input))?);
        self.output.write(|writer, name| {
            let mut write = |bytes: &[u8]| writer.write_all(bytes).map_err(Error::Write);
            let count = if has_count { format!("{}\n", last_lines.len()) } else { String::new() };
            write(count.as_bytes())
                .and_then(|()| copy_cases(text, &last_lines, has_two_lines, write))
                .map_err(|error| Failure::of_run(error, &input::name(self.input), name))
        })?;
        // Standard input is left where the check left it.
        file.seek(SeekFrom::End(0)).map(drop).map_err(input::unreadable(self.input))
    }
}

/// Copies the cases that end on `last_lines`, which ascend.
fn copy_cases(
    mut text: impl BufRead,
    last_lines: &[u64],
    has_two_lines: bool,
    mut write: impl FnMut(&[u8]) -> Result<(), Error>,
) -> Result<(), Error> {
    /// A longer line is copied in pieces. The lines of a valid two-line case are shorter.
    const PIECE: u64 = 64 << 10;

    let mut piece = Vec::new();
    // The last line that is not blank. Before the second line of a case, that is its first.
    let mut first_line = Vec::new();
    let mut number = 1;
    for &last_line in last_lines {
        while number <= last_line {
            piece.clear();
            if text.by_ref().take(PIECE).read_until(b'\n', &mut piece).map_err(Error::Read)? == 0 {
                // The last line of the input may have no line feed.
                piece.push(b'\n');
            }
            if number == last_line {
                write(&first_line)?;
                first_line.clear();
                write(&piece)?;
            } else if has_two_lines && piece.iter().any(u8::is_ascii_graphic) {
                first_line.clone_from(&piece);
            }
            number += u64::from(piece.ends_with(b"\n"));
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
