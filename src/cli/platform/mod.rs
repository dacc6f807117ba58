//! All that the command does differently on Unix and on Windows.

mod interrupt;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::Path;

use io_close::Close;

pub use self::interrupt::*;
pub use self::system::*;

/// How many symbolic links are followed in one path. Linux has the same limit.
pub const MAX_LINKS: usize = 40;

/// Who may use a new file.
#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    /// Whoever the umask or the folder's default ACL allows, as with the shell's `>`.
    Default,
    /// Only its owner, on systems that have file modes.
    Private,
}

/// Identifies a file or a folder, whatever path leads to it.
#[derive(PartialEq, Eq, Hash)]
pub struct FileId {
    /// On Windows, the serial number of the volume.
    device: u64,
    /// On Windows, the file index.
    inode: u64,
}

/// Standard input, without the standard library's buffer.
pub fn stdin() -> io::Result<File> {
    duplicate(io::stdin())
}

/// Standard output, without the standard library's buffer.
pub fn stdout() -> io::Result<File> {
    duplicate(io::stdout())
}

/// Standard error, as a `File`.
pub fn stderr() -> io::Result<File> {
    duplicate(io::stderr())
}

/// `path` in lower case, on systems whose usual file system ignores case.
pub fn fold_case(path: &Path) -> OsString {
    let path = path.as_os_str();
    if cfg!(any(windows, target_os = "macos")) { path.to_ascii_lowercase() } else { path.into() }
}

/// Reports a failed write that the system has kept to itself so far, as NFS and FUSE may.
pub fn check_writes(file: &File) -> io::Result<()> {
    // Linux reports it whenever a descriptor is closed. Other systems wait for the last one.
    if cfg!(target_os = "linux") {
        return file.try_clone()?.close();
    }
    file.sync_data().or_else(|error| match error.kind() {
        ErrorKind::Unsupported | ErrorKind::InvalidInput => Ok(()),
        _ => Err(error),
    })
}

/// Whether a write failed only because the reader closed the pipe or socket.
pub fn is_closed_pipe(error: &io::Error) -> bool {
    use ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset};
    matches!(error.kind(), BrokenPipe | ConnectionReset | ConnectionAborted)
        || error.raw_os_error() == Some(NOT_CONNECTED)
}
