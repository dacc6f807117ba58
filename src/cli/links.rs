//! Where a path leads, through its symbolic links.

use std::env;
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

use super::platform::{self, FileId};

/// How many symbolic links are followed in one path. Linux has the same limit.
const MAX_LINKS: usize = 40;

/// Follows `path` from link to link, and stops early at one that `is_end` accepts. Unlike with
/// `Path::canonicalize`, the last may lead to no file yet.
pub(super) fn follow_links(path: &Path, is_end: impl Fn(&Path) -> bool) -> PathBuf {
    let mut target = path.to_owned();
    for _ in 0..MAX_LINKS {
        let Some(Ok(link)) = (!is_end(&target)).then(|| target.read_link()) else { break };
        target = folder_of(&target).join(link);
    }
    target
}

/// The folder that holds `path`, which is `.` for a bare name.
pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Where a file is or will be. It is the same however the path is spelled.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Location {
    /// The file's folder, if that exists. It can have several paths, as when it is mounted twice.
    folder: Option<FileId>,
    /// The name in that folder, or else the whole path.
    rest: OsString,
}

impl Location {
    pub fn of(path: &Path) -> Self {
        let target = follow_links(path, |_| false);
        match (FileId::at(folder_of(&target)), target.file_name()) {
            (Ok(id), Some(name)) => Self { folder: Some(id), ..Self::as_spelled(name.as_ref()) },
            _ => Self::as_spelled(&target),
        }
    }

    /// A location that is the same only for the same path.
    pub fn as_spelled(path: &Path) -> Self {
        Self { folder: None, rest: platform::fold_case(path) }
    }
}

/// `path` with no `..` and no symbolic link. `Path::canonicalize` gives that only for a file that exists.
pub(super) fn real_path(path: &Path) -> PathBuf {
    let mut real = env::current_dir().unwrap_or_default();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => _ = real.pop(),
            _ => real.push(component),
        }
        real = real.canonicalize().unwrap_or(real);
    }
    real
}
