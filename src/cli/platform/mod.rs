//! All that the command does differently on Unix and on Windows.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

pub use self::system::*;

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
    if cfg!(target_os = "linux") { close(file.try_clone()?) } else { sync(file) }
}

/// Waits until the contents of `file` are on the disk, if its file system offers that.
pub fn sync(file: &File) -> io::Result<()> {
    system::sync_data(file).or_else(|error| match error.kind() {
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

// When a signal, or Ctrl-C, ends the process
//
// Temporary files are removed first. A signal handler may not take locks or allocate, so a thread does
// that. It takes the same lock as `uninterrupted`, and holds it until the process has ended.

static TEMPORARY_FILES: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
/// Set between [`postpone_signals`] and [`resume_signals`].
static IS_POSTPONING: AtomicBool = AtomicBool::new(false);

/// Sets up what the process does on a signal. It is called once, before any work.
pub fn prepare_process() {
    system::set_up_signals();
    // Process 1, as in a container, receives only the signals that it has a handler for.
    if std::process::id() == 1 {
        uninterrupted(|_| ());
    }
}

/// Runs `work` whole or not at all: a signal that comes meanwhile takes effect when it is done.
///
/// `work` gets the list of files that a signal removes. Calls must not be nested.
pub fn uninterrupted<T>(work: impl FnOnce(&mut Vec<PathBuf>) -> T) -> T {
    static WATCH: Once = Once::new();
    // If this fails, a signal still ends the process, and only leaves the files behind.
    WATCH.call_once(|| _ = system::watch_signals(|| exit_if_signalled(&lock())));

    // Ctrl-C also ends the program that feeds this one, which looks like the end of the input. The
    // first check keeps that partial output from being committed before the thread has woken.
    let mut temporary_files = lock();
    exit_if_signalled(&temporary_files);
    let result = work(&mut temporary_files);
    exit_if_signalled(&temporary_files);
    result
}

/// Keeps a signal from ending the process until [`resume_signals`]. So the caller can notice it
/// with [`is_interrupted`], stop early, and still write its files.
pub fn postpone_signals() {
    uninterrupted(|_| IS_POSTPONING.store(true, Ordering::SeqCst));
}

/// Ends the process now, if a signal has come since [`postpone_signals`].
pub fn resume_signals() {
    uninterrupted(|_| IS_POSTPONING.store(false, Ordering::SeqCst));
}

/// Whether a signal has come, and is waiting to end the process.
pub fn is_interrupted() -> bool {
    system::received_signal().is_some()
}

fn lock() -> MutexGuard<'static, Vec<PathBuf>> {
    TEMPORARY_FILES.lock().unwrap_or_else(PoisonError::into_inner)
}

fn exit_if_signalled(temporary_files: &[PathBuf]) {
    if let Some(signal) = system::received_signal()
        && !IS_POSTPONING.load(Ordering::SeqCst)
    {
        temporary_files.iter().for_each(|path| _ = std::fs::remove_file(path));
        system::exit_by(signal);
    }
}
