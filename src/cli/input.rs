//! A FILE argument, or standard input.

use std::fs::{self, File, Metadata};
use std::io::{self, BufRead};
use std::path::Path;

use super::descriptor::{Blocking, unbuffered, widen_pipe};
use super::failure::{Failure, name_of};
use crate::stream::decode;

/// The argument that stands for a standard stream.
pub(super) fn dash() -> &'static Path {
    Path::new("-")
}

pub(super) struct Input {
    pub name: String,
    pub file: File,
}

impl Input {
    pub fn open(path: &Path) -> Result<Self, Failure> {
        let name = Self::name(path);
        match if path == dash() { unbuffered(io::stdin()) } else { File::open(path) } {
            Ok(file) => {
                widen_pipe(&file);
                Ok(Self { name, file })
            }
            Err(error) => Err(Failure::File(name, error)),
        }
    }

    pub fn name(path: &Path) -> String {
        if path == dash() { "<stdin>".into() } else { name_of(path) }
    }

    /// Looks without opening, which would wake the writer of a named pipe.
    pub fn metadata(path: &Path) -> io::Result<Metadata> {
        if path == dash() { unbuffered(io::stdin())?.metadata() } else { fs::metadata(path) }
    }

    /// The length of a regular file.
    pub fn len(&self) -> Option<u64> {
        self.file.metadata().ok().filter(Metadata::is_file).map(|file| file.len())
    }

    pub fn text(&self) -> impl BufRead + '_ {
        decode(Blocking(&self.file))
    }

    pub fn failed(&self, error: io::Error) -> Failure {
        Failure::File(self.name.clone(), error)
    }
}
