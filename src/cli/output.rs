//! Standard output, or a file that the user names, which is compressed if its name says so.
//!
//! A stream or a device is written directly. A regular file is left alone until the answers are
//! complete in a [`Draft`], which is then renamed over it. If that would lose the file's owner or
//! attributes, or cannot be done, the draft is copied into the file.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempPath};
use tristream::{ArchiveWriter, Compression, Pipe};

use super::endings::choose_compression;
use super::failure::{Failure, name_of};
use super::input::{self, dash};
use super::links::{folder_of, follow_links};
use super::platform::{self, Access, FileId, uninterrupted};

const STDOUT: &str = "<stdout>";

// The flags that choose an output.
#[derive(clap::Args)]
pub(super) struct Target {
    /// Write here, compressed if it ends in .gz or .zst; a file is replaced only when the run has finished
    #[arg(short, long, value_name = "FILE", help_heading = "Output")]
    output: Option<PathBuf>,
    /// The compression level: 1 to 12 for .gz [default: 2], 1 to 22 for .zst [default: 3]
    #[arg(long, value_name = "N", help_heading = "Output")]
    pub level: Option<u8>,
}

impl Target {
    pub fn open(&self) -> Result<OutputFile, Failure> {
        OutputFile::open(self.output.as_deref().unwrap_or(dash()), self.level)
    }
}

/// An open output. Dropped without [`commit`](Self::commit), it leaves a regular file as it was.
pub(super) struct OutputFile {
    /// What messages call it.
    pub name: String,
    pub compression: Option<Compression>,
    destination: Destination,
}

impl OutputFile {
    /// Opens `path`, where `-` is standard output. `level` is the value of `--level`.
    pub fn open(path: &Path, level: Option<u8>) -> Result<Self, Failure> {
        let compression = choose_compression(path, level)?;
        let name = if path == dash() { STDOUT.into() } else { name_of(path) };
        match Destination::open(path) {
            Ok(destination) => Ok(Self { name, compression, destination }),
            Err(error) => Err(Failure::Write(name, error)),
        }
    }

    pub fn file(&self) -> &File {
        match &self.destination {
            Destination::Direct(file) => file,
            Destination::Staged { draft, .. } => &draft.file,
        }
    }

    pub fn pipe(&self) -> Pipe<&File> {
        Pipe::new(self.file())
    }

    /// Refuses an input that the answers are appended to, since the run might never end.
    pub fn refuse_as_input(&self, path: &Path) -> Result<(), Failure> {
        if input::is_file(path, self.file()) {
            let reason = "the input is also the output; -o can replace it safely";
            return Err(Failure::refusal(input::name(path), reason));
        }
        Ok(())
    }

    /// Whether committing the output will replace the input at `path`.
    pub fn replaces(&self, path: &Path) -> bool {
        let Destination::Staged { target, .. } = &self.destination else { return false };
        FileId::at(target).is_ok_and(|target| input::id(path).is_ok_and(|input| input == target))
    }

    /// Whether what is written goes to a temporary file in the output's own folder.
    pub fn is_drafted_beside_target(&self) -> bool {
        matches!(
            self.destination,
            Destination::Staged { plan: Plan::Rename | Plan::Replace(_), .. }
        )
    }

    /// Calls `write` with a writer and the output's name, and commits the output if that succeeds.
    pub fn write(
        self,
        write: impl FnOnce(&mut dyn Write, &str) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let archive = self.compression.map(|it| ArchiveWriter::new(self.pipe(), it));
        self.fill(archive, |writer| write(writer, &self.name))?;
        self.commit()
    }

    /// Calls `write` with a writer. If the output has a compression, the caller makes the `archive`
    /// for it, so that it can share the threads of a run.
    pub fn fill(
        &self,
        archive: Option<ArchiveWriter<Pipe<&File>>>,
        write: impl FnOnce(&mut dyn Write) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let Some(mut archive) = archive else { return write(&mut self.pipe()) };
        write(&mut archive)?;
        archive.finish().map(drop).map_err(|error| Failure::Write(self.name.clone(), error))
    }

    /// Replaces a regular file with what was written.
    pub fn commit(self) -> Result<(), Failure> {
        self.finish(false)?.commit()
    }

    /// Does all of a commit that leaves the old file as it is, which can be done on any thread. With
    /// `must_sync`, the new contents are on the disk before they replace the old.
    pub fn finish(self, must_sync: bool) -> Result<FinishedOutput, Failure> {
        let Self { name, mut destination, .. } = self;
        let flush: Flush = if must_sync { platform::sync } else { platform::check_writes };
        if let Destination::Staged { draft, plan, .. } = &mut destination {
            flush(&draft.file).map_err(|error| Failure::Write(name.clone(), error))?;
            if let Plan::Replace(old) = plan {
                let may_rename = platform::copy_metadata(old, &draft.file).unwrap_or(false);
                *plan = if may_rename { Plan::Rename } else { Plan::Copy };
            }
        }
        Ok(FinishedOutput { name, destination, flush })
    }
}

/// An output that is whole, and only waits to be committed.
pub(super) struct FinishedOutput {
    name: String,
    destination: Destination,
    flush: Flush,
}

impl FinishedOutput {
    /// Makes what was written the contents of the file.
    pub fn commit(self) -> Result<(), Failure> {
        let result = match self.destination {
            // Dropping the file would ignore an error.
            Destination::Direct(file) => platform::close(file),
            // A mount point, for one, can be written but not renamed over.
            Destination::Staged { draft, target, plan: Plan::Rename } => {
                draft.rename_to(&target).or_else(|_| draft.copy_to(&target, self.flush))
            }
            Destination::Staged { draft, target, .. } => draft.copy_to(&target, self.flush),
        };
        result.map_err(|error| Failure::Write(self.name, error))
    }
}

pub(super) fn stdout_failed(error: io::Error) -> Failure {
    Failure::Write(STDOUT.into(), error)
}

/// Writes all of `text` to standard output.
pub(super) fn print(text: impl AsRef<[u8]>) -> Result<(), Failure> {
    OutputFile::open(dash(), None)?
        .write(|writer, _| writer.write_all(text.as_ref()).map_err(stdout_failed))
}

/// Writes a verdict to standard output. The status must tell it even if nobody reads that.
pub(super) fn print_verdict(verdict: impl std::fmt::Display) -> Result<(), Failure> {
    print(format!("{verdict}\n")).or_else(Failure::unless_closed_pipe)
}

/// Where the bytes of an output go.
enum Destination {
    Direct(File),
    Staged { draft: Draft, target: PathBuf, plan: Plan },
}

/// What is done to a file once it is written. It reports any write that has failed.
type Flush = fn(&File) -> io::Result<()>;

/// How a finished draft becomes the target.
enum Plan {
    /// The draft needs nothing but its name, as when there is no target yet.
    Rename,
    /// The draft gets the metadata of this file, the old target.
    Replace(File),
    /// The draft cannot take the place of the target, as when it is in another folder. It stays private.
    Copy,
}

impl Destination {
    /// Opens `path`, where `-` is standard output. A file that may not be written is refused now.
    fn open(path: &Path) -> io::Result<Self> {
        if path == "-" {
            return platform::stdout().map(Self::Direct);
        }
        let target = follow_links(path, platform::is_stream);
        if platform::is_stream(&target) {
            return platform::open_stream(&target).map(Self::Direct);
        }
        let folder = folder_of(&target);
        let (draft, plan) = match File::options().write(true).open(&target) {
            Ok(device) if !platform::is_regular(&device) => return Ok(Self::Direct(device)),
            Ok(old) => match Draft::create(folder, Access::Private) {
                Ok(draft) => (draft, Plan::Replace(old)),
                Err(refusal) => (draft_in_temporary_folder(&refusal)?, Plan::Copy),
            },
            Err(error) if error.kind() == ErrorKind::NotFound && ends_in_a_name(&target) => {
                (Draft::create(folder, Access::Default)?, Plan::Rename)
            }
            Err(error) => return Err(error),
        };
        Ok(Self::Staged { draft, target, plan })
    }
}

/// For a file that may be written, in a folder that may not.
fn draft_in_temporary_folder(refusal: &io::Error) -> io::Result<Draft> {
    Draft::create(&std::env::temp_dir(), Access::Private).map_err(|error| {
        io::Error::other(format!(
            "no temporary file can be made beside it: {refusal}; \
             nor in the temporary folder: {error}"
        ))
    })
}

/// `new/` and `new/.` can only be folders, though `Path` reads both as `new`.
fn ends_in_a_name(path: &Path) -> bool {
    let spelling = path.as_os_str().as_encoded_bytes();
    path.file_name().is_some_and(|name| spelling.ends_with(name.as_encoded_bytes()))
}

/// A temporary file that is removed unless it is renamed.
struct Draft {
    file: File,
    /// Where the system allows, the file has no name, so that not even SIGKILL leaves it behind.
    name: Option<TempPath>,
}

impl Draft {
    fn create(folder: &Path, access: Access) -> io::Result<Self> {
        if let Some(file) = platform::create_unnamed(folder, access) {
            return Ok(Self { file, name: None });
        }
        uninterrupted(|temporary_files| {
            let create = |name: &Path| platform::create_new(name, access);
            let (file, name) = with_temporary_name(folder, create)?.into_parts();
            temporary_files.push(name.to_path_buf());
            Ok(Self { file, name: Some(name) })
        })
    }

    /// Puts the draft in the place of `target` in one step. If that fails, nothing has changed.
    fn rename_to(&self, target: &Path) -> io::Result<()> {
        // A draft with no name is linked into the folder. A link cannot replace a file, so where the
        // target exists, the draft is linked under a temporary name and renamed from there.
        let link = |name: &Path| platform::link_unnamed(&self.file, name);
        let replace = |_| Ok(with_temporary_name(folder_of(target), link)?.persist(target)?);
        uninterrupted(|_| match &self.name {
            Some(name) => fs::rename(name, target),
            None => link(target).or_else(replace),
        })
    }

    /// Overwrites `target` with the draft's contents, so that it stays the same file.
    ///
    /// The part past the old end is written first. Only that part needs new space, so a full disk
    /// is noticed while the old contents are still whole.
    fn copy_to(&self, target: &Path, flush: Flush) -> io::Result<()> {
        uninterrupted(|_| {
            // In a sticky folder, Linux may refuse another user's file to a call that could create it.
            let file = match File::options().write(true).open(target) {
                Err(error) if error.kind() == ErrorKind::NotFound => File::create_new(target)?,
                file => file?,
            };
            let old_len = file.metadata()?.len();
            let new_len = self.file.metadata()?.len();
            self.copy_range(old_len..new_len, &file).inspect_err(|_| _ = file.set_len(old_len))?;
            self.copy_range(0..old_len.min(new_len), &file)
                .and_then(|()| file.set_len(new_len))
                .and_then(|()| flush(&file))
                .map_err(|error| io::Error::other(format!("left partly written: {error}")))
        })
    }

    /// Copies these bytes of the draft to the same place in `to`. A range that runs backwards is empty.
    fn copy_range(&self, range: Range<u64>, mut to: &File) -> io::Result<()> {
        (&self.file).seek(SeekFrom::Start(range.start))?;
        to.seek(SeekFrom::Start(range.start))?;
        io::copy(&mut (&self.file).take(range.end.saturating_sub(range.start)), &mut to)?;
        platform::check_writes(to)
    }
}

/// Calls `create` with random names in `folder`, until one is free.
fn with_temporary_name<T>(
    folder: &Path,
    create: impl FnMut(&Path) -> io::Result<T>,
) -> io::Result<NamedTempFile<T>> {
    tempfile::Builder::new().prefix(".tristream-").make_in(folder, create)
}
