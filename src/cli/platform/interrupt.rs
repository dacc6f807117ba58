//! Decides when a signal, or Ctrl-C, ends the process, and removes temporary files first.
//!
//! A signal handler may not take locks or allocate, so a thread does the removing. It takes the
//! same lock as [`uninterrupted`], and holds it until the process has ended.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use super::system;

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
