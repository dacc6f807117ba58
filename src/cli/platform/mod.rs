//! All that the command does differently on Unix and on Windows.

mod interrupt;
#[cfg_attr(unix, path = "unix/mod.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::Path;

pub use self::interrupt::uninterrupted;
pub use self::system::{
    FileId, adopt_orphans, cpu_name, create_nameless, create_new, is_regular, kill_group,
    kill_leftovers, link_nameless, make_alike, open_stream, prepare_process, shell, shell_variable,
};

/// How many symbolic links are followed in one path. Linux has the same limit.
pub const MAX_LINKS: usize = 40;

/// Who may use a new file.
#[derive(Clone, Copy)]
pub enum Access {
    /// Whoever the umask, or the folder's default ACL, lets in, as with the shell's `>`.
    Usual,
    /// Its owner alone, where the system has a mode that says so.
    Private,
}

/// Standard input, without the standard library's buffer.
pub fn stdin() -> io::Result<File> {
    system::duplicate(io::stdin())
}

/// Standard output, without the standard library's buffer.
pub fn stdout() -> io::Result<File> {
    system::duplicate(io::stdout())
}

/// Standard error, as a file like the other two.
pub fn stderr() -> io::Result<File> {
    system::duplicate(io::stderr())
}

/// `path` in lower case, on systems whose usual file system ignores case.
pub fn fold_case(path: &Path) -> OsString {
    let path = path.as_os_str();
    if cfg!(any(windows, target_os = "macos")) { path.to_ascii_lowercase() } else { path.into() }
}

/// Whether a signal waits for [`uninterrupted`] work to finish.
pub fn is_interrupted() -> bool {
    system::received_signal().is_some()
}

/// Whether a write failed only because its reader has left, be it of a pipe or of a socket.
pub fn is_closed_pipe(error: &io::Error) -> bool {
    use ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset};
    matches!(error.kind(), BrokenPipe | ConnectionReset | ConnectionAborted)
        || error.raw_os_error() == Some(system::NOT_CONNECTED)
}
