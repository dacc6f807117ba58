//! Copies the wrongly answered cases out of the input, for `--save-wrong`.
//!
//! A case can be too long to keep in memory, and it is only known to be wanted once it has been
//! read. So the input is read a second time.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::Path;

use tristream::{Error, Input, Job, WrongAnswer};

use crate::cli::failure::{Failure, name_of};
use crate::cli::input::{self, dash};
use crate::cli::output::OutputFile;

pub(super) struct Saver<'a> {
    output: OutputFile,
    input: &'a Path,
    /// A temporary copy of an input that cannot be opened twice, such as a pipe.
    copy: Option<File>,
}

impl<'a> Saver<'a> {
    pub fn new(path: &Path, input: &'a Path, answers: &Path) -> Result<Self, Failure> {
        // Opening a named pipe would wait for its writer, so only a regular file is compared.
        if path.is_file()
            && let Ok(old) = File::open(path)
            && [input, answers].into_iter().any(|judged| input::is_file(judged, &old))
        {
            let reason = "--save-wrong would replace a file that is being checked";
            return Err(Failure::refusal(name_of(path), reason));
        }
        Ok(Self { output: OutputFile::open(path)?, input, copy: None })
    }

    /// Sees to it that `cases` can be read again, and gives them back for the check.
    pub fn keep_copy(&mut self, cases: Input<'a>) -> Result<Input<'a>, Failure> {
        if self.input != dash() && self.input.is_file() {
            return Ok(cases);
        }
        let copy = tempfile::tempfile().and_then(|copy| self.copy.insert(copy).try_clone());
        let copy = copy.map_err(|error| Failure::Write(name_of(&std::env::temp_dir()), error))?;
        let reader = cases.into_text().map_err(|it| Failure::Read(input::name(self.input), it))?;
        Ok(Input::reader(Tee { reader, copy }))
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

        let read_failed = |error| Failure::Read(input::name(self.input), error);
        let cases = match self.copy {
            Some(mut copy) => {
                copy.rewind().and_then(|()| Input::file(copy)).map_err(read_failed)?
            }
            None => input::open(self.input, None)?,
        };
        let text = BufReader::new(cases.into_text().map_err(read_failed)?);
        self.output.write(|writer, name| {
            let mut write = |bytes: &[u8]| writer.write_all(bytes).map_err(Error::Write);
            let count = if has_count { format!("{}\n", last_lines.len()) } else { String::new() };
            write(count.as_bytes())
                .and_then(|()| copy_cases(text, &last_lines, has_two_lines, write))
                .map_err(|error| Failure::of_run(error, &input::name(self.input), name))
        })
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
struct Tee<R> {
    reader: R,
    copy: File,
}

impl<R: Read> Read for Tee<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.reader.read(buffer)?;
        self.copy.write_all(&buffer[..len]).map(|()| len)
    }
}
