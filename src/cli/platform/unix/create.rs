//! New files, with a name or still without one.

use std::fs::{self, File, OpenOptions};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use rustix::fs::{AtFlags, CWD, linkat};

use crate::cli::platform::Access;

/// Only Linux can give a name to a file that has none.
const O_TMPFILE: Option<i32> = cfg_select! {
    target_os = "linux" => { Some(rustix::fs::OFlags::TMPFILE.bits().cast_signed()) }
    _ => { None }
};

/// Creates a file to write and read back. It fails if `path` exists.
pub fn create_new(path: &Path, access: Access) -> io::Result<File> {
    options(access).create_new(true).open(path)
}

/// A file in `folder` that vanishes unless it is given a name, where the system has such files.
pub fn create_unnamed(folder: &Path, access: Access) -> Option<File> {
    let file = options(access).custom_flags(O_TMPFILE?).open(folder).ok()?;
    // Linking will need `/proc`, which a container may lack.
    fs::exists(path_in_proc(&file)).ok()?.then_some(file)
}

/// Gives a file from [`create_unnamed`] a name that is not yet taken.
pub fn link_unnamed(file: &File, name: &Path) -> io::Result<()> {
    Ok(linkat(CWD, path_in_proc(file), CWD, name, AtFlags::SYMLINK_FOLLOW)?)
}

fn path_in_proc(file: &File) -> String {
    format!("/proc/self/fd/{}", file.as_raw_fd())
}

fn options(access: Access) -> OpenOptions {
    let mut options = OpenOptions::new();
    options.read(true).write(true).mode(if access == Access::Private { 0o600 } else { 0o666 });
    options
}
