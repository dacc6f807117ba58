//! Where a path leads, if it is a symbolic link.

use std::path::{Path, PathBuf};

/// How many symbolic links are followed in one path. Linux has the same limit.
pub(super) const MAX_LINKS: usize = 40;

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
