//! Where the answers go: standard output, or what `-o` names.
//!
//! A stream or a device is written directly. A regular file is left alone until the answers are
//! complete in a [`Draft`], which is then renamed over it. If that would lose the file's owner or
//! attributes, or cannot be done, the draft is copied into the file.

mod draft;

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use io_close::Close;

use self::draft::{Draft, folder_of};
use super::platform::{self, Access, MAX_LINKS};

/// An open output. Dropped without [`commit`](Self::commit), it leaves a regular file as it was.
pub enum Destination {
    Direct(File),
    Staged { draft: Draft, target: PathBuf, plan: Plan },
}

/// How a finished draft becomes the target.
pub enum Plan {
    /// There is no target yet.
    Create,
    /// The draft gets the metadata of this file, the old target.
    Replace(File),
    /// The draft is in another folder, where it must stay private.
    Copy,
}

impl Destination {
    /// Opens `path`, where `-` is standard output. A file that may not be written is refused now.
    pub fn open(path: &Path) -> io::Result<Self> {
        if path == "-" {
            return platform::stdout().map(Self::Direct);
        }
        // Links are followed one by one, as the last may lead to no file yet, or to a descriptor.
        let mut target = path.to_owned();
        for _ in 0..MAX_LINKS {
            if let Some(stream) = platform::open_stream(&target) {
                return stream.map(Self::Direct);
            }
            let Ok(link) = target.read_link() else { break };
            target = folder_of(&target).join(link);
        }
        let folder = folder_of(&target);
        let (draft, plan) = match File::options().write(true).open(&target) {
            Ok(device) if !platform::is_regular(&device) => return Ok(Self::Direct(device)),
            Ok(old) => match Draft::create(folder, Access::Private) {
                Ok(draft) => (draft, Plan::Replace(old)),
                Err(refusal) => (draft_in_temporary_folder(&refusal)?, Plan::Copy),
            },
            Err(error) if error.kind() == ErrorKind::NotFound && ends_in_a_name(&target) => {
                (Draft::create(folder, Access::Default)?, Plan::Create)
            }
            Err(error) => return Err(error),
        };
        Ok(Self::Staged { draft, target, plan })
    }

    /// The file to write to.
    pub fn file(&self) -> &File {
        match self {
            Self::Direct(file) | Self::Staged { draft: Draft { file, .. }, .. } => file,
        }
    }

    /// Makes what was written the contents of the file.
    pub fn commit(self) -> io::Result<()> {
        let (draft, target, plan) = match self {
            // Dropping the file would ignore an error.
            Self::Direct(file) => return file.close(),
            Self::Staged { draft, target, plan } => (draft, target, plan),
        };
        platform::check_writes(&draft.file)?;
        let may_rename = match plan {
            Plan::Create => true,
            Plan::Replace(old) => platform::copy_metadata(&old, &draft.file).unwrap_or(false),
            Plan::Copy => false,
        };
        // A mount point, for one, can be written but not renamed over.
        if may_rename && draft.rename_to(&target).is_ok() { Ok(()) } else { draft.copy_to(&target) }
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
