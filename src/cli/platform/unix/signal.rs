//! Signals that would end the process.

use std::ffi::c_int;
use std::process::{self, Command};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};
use std::{fs, io, thread};

use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;
use signal_hook::{flag, low_level};

const ENDING_SIGNALS: [c_int; 4] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM];

/// The thread only removes files, and a small stack leaves more room under a memory limit.
const STACK_SIZE: usize = 64 << 10;

/// The last ending signal, or 0. The signal handler itself sets it.
static RECEIVED: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// Gives two signals a handler that does nothing.
///
/// - With SIGXFSZ caught, a file size limit gives a write error, which can name the file.
/// - A parent may have left SIGCHLD ignored, and then no child could be waited for.
pub fn set_up_signals() {
    for signal in [SIGXFSZ, SIGCHLD] {
        // It fails only for signals that cannot be caught.
        let _ = flag::register(signal, Arc::default());
    }
}

/// Starts a thread that calls `react` after each ending signal. A signal that is ignored, as under
/// `nohup`, stays ignored.
pub fn watch_signals(react: fn()) -> io::Result<()> {
    let wanted = not_ignored_by_proc().map_or_else(not_ignored_by_shell, Ok)?;
    // No signal is caught until there is a thread to act on it.
    let mut signals = Signals::new::<_, c_int>([])?;
    let handle = signals.handle();
    let thread = thread::Builder::new().name("signals".into()).stack_size(STACK_SIZE);
    thread.spawn(move || signals.forever().for_each(|_| react()))?;
    for signal in wanted {
        // Handlers run in the order of registration, so the flag is set before the thread wakes.
        flag::register_usize(signal, Arc::clone(&RECEIVED), signal as usize)?;
        handle.add_signal(signal)?;
    }
    Ok(())
}

pub fn received_signal() -> Option<c_int> {
    Some(RECEIVED.load(Ordering::SeqCst) as c_int).filter(|&signal| signal != 0)
}

/// Ends the process as `signal` would have, so that its parent sees the cause.
pub fn exit_by(signal: c_int) -> ! {
    // Process 1 cannot kill itself, so it exits with the status that a shell would report.
    if process::id() != 1 {
        let _ = low_level::emulate_default_handler(signal);
    }
    low_level::exit(128 + signal)
}

fn not_ignored_by_proc() -> Option<Vec<c_int>> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?;
    let ignored = u128::from_str_radix(mask.trim(), 16).ok()?;
    Some(ENDING_SIGNALS.into_iter().filter(|signal| ignored >> (signal - 1) & 1 == 0).collect())
}

/// Without `/proc`, as on macOS, asking the system would take `unsafe` code. But a child inherits
/// the ignored signals, and POSIX forbids a shell to trap those.
fn not_ignored_by_shell() -> io::Result<Vec<c_int>> {
    let script =
        ENDING_SIGNALS.map(|signal| format!("trap 'echo {signal}' {signal}; kill -{signal} $$\n"));
    let trapped = Command::new("/bin/sh").args(["-c", &script.concat()]).output()?.stdout;
    Ok(String::from_utf8_lossy(&trapped).lines().filter_map(|line| line.parse().ok()).collect())
}
