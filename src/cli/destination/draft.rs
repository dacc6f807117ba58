//! A temporary file that is removed unless it is renamed.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use tempfile::{NamedTempFile, TempPath};

use crate::cli::platform::{self, Access, uninterrupted};

pub struct Draft {
    pub file: File,
    /// Where the system allows, the file has no name, so that not even SIGKILL leaves it behind.
    name: Option<TempPath>,
}

impl Draft {
    pub fn create(folder: &Path, access: Access) -> io::Result<Self> {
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
    pub fn rename_to(&self, target: &Path) -> io::Result<()> {
        // Linking cannot replace a file, so that takes a temporary name and a rename.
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
    pub fn copy_to(&self, target: &Path) -> io::Result<()> {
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
                .map_err(|error| io::Error::other(format!("left partly written: {error}")))
        })
    }

    fn copy_range(&self, range: Range<u64>, mut to: &File) -> io::Result<()> {
        (&self.file).seek(SeekFrom::Start(range.start))?;
        to.seek(SeekFrom::Start(range.start))?;
        io::copy(&mut (&self.file).take(range.end.saturating_sub(range.start)), &mut to)?;
        platform::check_writes(to)
    }
}

fn with_temporary_name<T>(
    folder: &Path,
    create: impl FnMut(&Path) -> io::Result<T>,
) -> io::Result<NamedTempFile<T>> {
    tempfile::Builder::new().prefix(".tristream-").make_in(folder, create)
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
