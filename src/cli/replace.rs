//! Replaces a file whole or not at all.
//!
//! The new file has no name until it is complete, so no signal can leave it behind.

use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, Seek};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};

use rustix::fs::{AtFlags, CWD, Mode, linkat};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// Where `path` leads, whether or not a file is there yet. `None` if it stands for an open
/// descriptor, as `/dev/stdout` does.
pub(super) fn follow_links(path: &Path) -> io::Result<Option<PathBuf>> {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let folder = folder_of(&path).canonicalize()?;
        if folder.starts_with("/proc") || folder.starts_with("/dev/fd") {
            return Ok(None);
        }
        match fs::read_link(&path) {
            Ok(link) => path = folder.join(link),
            Err(_) => return Ok(Some(path)),
        }
    }
    Err(rustix::io::Errno::LOOP.into())
}

/// A nameless file beside `target`, with the mode and owner of the `old` one.
pub(super) fn begin(target: &Path, old: Option<&Metadata>) -> io::Result<File> {
    let file = tempfile::tempfile_in(folder_of(target))?;
    match old {
        Some(old) => copy_access(old, &file)?,
        None => file.set_permissions(Permissions::from_mode(0o666 & !umask()))?,
    }
    Ok(file)
}

/// Puts a file from [`begin`] in the place of `target`.
pub(super) fn commit(mut file: &File, target: &Path) -> io::Result<()> {
    // For a moment the file has a temporary name. The run is over, so a signal can go unheeded.
    [SIGHUP, SIGINT, SIGQUIT, SIGTERM].into_iter().for_each(super::ignore_signal);
    let (builder, folder) = (tempfile::Builder::new(), folder_of(target));
    let descriptor = format!("/proc/self/fd/{}", file.as_raw_fd());
    let link = |name: &Path| Ok(linkat(CWD, &descriptor, CWD, name, AtFlags::SYMLINK_FOLLOW)?);
    let named = match builder.make_in(folder, link) {
        Ok(linked) => linked.into_temp_path(),
        // Only Linux, on most file systems, can give a nameless file a name.
        Err(_) => {
            let mut copy = builder.tempfile_in(folder)?;
            file.rewind()?;
            io::copy(&mut file, copy.as_file_mut())?;
            copy_access(&file.metadata()?, copy.as_file())?;
            copy.as_file().sync_data()?;
            copy.into_temp_path()
        }
    };
    Ok(named.persist(target)?)
}

fn copy_access(from: &Metadata, to: &File) -> io::Result<()> {
    // Only root can give a file away, but its group can often be kept.
    let _ = fchown(to, Some(from.uid()), Some(from.gid()))
        .or_else(|_| fchown(to, None, Some(from.gid())));
    to.set_permissions(from.permissions())
}

/// Reading the mask means setting it, so call this only before threads start.
fn umask() -> u32 {
    let mask = rustix::process::umask(Mode::empty());
    rustix::process::umask(mask);
    mask.bits() as _
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
