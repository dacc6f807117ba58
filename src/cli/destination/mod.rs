//! Where the answers go: standard output, or what `-o` names.
//!
//! A stream or a device is written directly. A regular file is left alone until the answers are
//! complete in a [`Draft`], which then takes its place. If that would lose something, or cannot be
//! done, the draft is copied into the file.

mod draft;
mod overwrite;

use std::env;
use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use self::draft::Draft;
use self::overwrite::overwrite;
use super::platform::{self, Access, MAX_LINKS};

/// An open output. Dropped without [`commit`](Self::commit), it leaves a regular file as it was.
pub struct Destination(Route);

enum Route {
    Direct(File),
    Staged { draft: Draft, target: PathBuf, plan: Plan },
}

/// How a finished draft is to become the target.
enum Plan {
    Create,
    Replace(File),
    /// The draft is in another folder, where it must stay private.
    Copy,
}

impl Destination {
    /// Opens `path`, where `-` is standard output. What could not be written is refused here.
    pub fn open(path: &Path) -> io::Result<Self> {
        if path == "-" {
            return platform::stdout().map(Route::Direct).map(Self);
        }
        // Links are followed by hand, as the last may lead to no file yet, or to a descriptor.
        let mut path = path.to_owned();
        for _ in 0..MAX_LINKS {
            if let Some(stream) = platform::open_stream(&path) {
                return stream.map(Route::Direct).map(Self);
            }
            let Ok(link) = fs::read_link(&path) else { break };
            path = folder_of(&path).join(link);
        }
        Route::to(path).map(Self)
    }

    /// The file to write to.
    pub fn file(&self) -> &File {
        match &self.0 {
            Route::Direct(file) => file,
            Route::Staged { draft, .. } => draft.file(),
        }
    }

    /// Makes what was written the contents of the file.
    pub fn commit(self) -> io::Result<()> {
        let Route::Staged { mut draft, target, plan } = self.0 else { return Ok(()) };
        let may_rename = match plan {
            Plan::Create => true,
            Plan::Replace(old) => platform::make_alike(draft.file(), &old),
            Plan::Copy => false,
        };
        if may_rename {
            draft.flush()?;
            // A mount point, for one, can be written but not replaced.
            if draft.rename_to(&target).is_ok() {
                return Ok(());
            }
        }
        platform::uninterrupted(|_| overwrite(&target, draft.file()))
    }
}

impl Route {
    fn to(target: PathBuf) -> io::Result<Self> {
        let folder = folder_of(&target);
        // Opening changes nothing, and it refuses a file that may not be written, as `>` would.
        let (draft, plan) = match OpenOptions::new().write(true).open(&target) {
            Ok(device) if !platform::is_regular(&device) => return Ok(Self::Direct(device)),
            Ok(old) => match Draft::create(folder, Access::Private) {
                Ok(draft) => (draft, Plan::Replace(old)),
                Err(refusal) => (draft_elsewhere(&refusal)?, Plan::Copy),
            },
            Err(error) if error.kind() == ErrorKind::NotFound && ends_in_a_name(&target) => {
                (Draft::create(folder, Access::Usual)?, Plan::Create)
            }
            Err(error) => return Err(error),
        };
        Ok(Self::Staged { draft, target, plan })
    }
}

/// A file can be open to writing in a folder that is not.
fn draft_elsewhere(refusal: &io::Error) -> io::Result<Draft> {
    Draft::create(&env::temp_dir(), Access::Private).map_err(|error| {
        let cause = format!(
            "no temporary file can be made beside it: {refusal}; \
             nor in the temporary folder: {error}"
        );
        io::Error::new(refusal.kind(), cause)
    })
}

/// Waits for the disk, since a network file system may not tell sooner that it is full.
fn write_out(file: &File) -> io::Result<()> {
    file.sync_data().or_else(|error| match error.kind() {
        ErrorKind::Unsupported | ErrorKind::InvalidInput => Ok(()),
        _ => Err(error),
    })
}

/// `new/` and `new/.` can only be folders, though `Path` reads both as `new`.
fn ends_in_a_name(path: &Path) -> bool {
    let spelling = path.as_os_str().as_encoded_bytes();
    path.file_name().is_some_and(|name| spelling.ends_with(name.as_encoded_bytes()))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
