//! Linux, macOS and other Unix systems. `windows.rs` has the same public items.

use std::collections::BTreeMap;
use std::ffi::{OsString, c_int};
use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind};
use std::os::fd::{AsFd, AsRawFd, FromRawFd, IntoRawFd, RawFd};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, fchown};
use std::os::unix::process::CommandExt;
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};
use std::{mem, ptr, thread};

use rustix::fs::{AtFlags, CWD, OFlags, fcntl_getfl, linkat};
use rustix::io::Errno;
use rustix::process::{self, Pid, Signal, WaitOptions};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;
use signal_hook::{flag, low_level};
use xattr::FileExt;

use super::{Access, FileId};

// Open files, and the paths such as `/dev/fd/3` that stand for them

/// The error that macOS may give for a write to a socket that its reader is closing.
pub const NOT_CONNECTED: i32 = Errno::NOTCONN.raw_os_error();

/// The folders that list this process's descriptors.
const OWN_DESCRIPTORS: [&str; 3] = ["/dev/fd", "/proc/self/fd", "/proc/thread-self/fd"];

/// A second descriptor for `stream`, which shares its position. A standard stream must have been inherited.
pub fn duplicate(stream: impl AsFd) -> io::Result<File> {
    match stream.as_fd().as_raw_fd() {
        number @ ..=libc::STDERR_FILENO => duplicate_inherited(number),
        _ => Ok(stream.as_fd().try_clone_to_owned()?.into()),
    }
}

/// A second descriptor for `number`, if that was open when the process started.
///
/// Every file that this program opens is set to close on `exec`, and no descriptor that it has inherited is.
#[expect(unsafe_code)]
fn duplicate_inherited(number: RawFd) -> io::Result<File> {
    // SAFETY: `fcntl` takes any number, and fails unless that is open. The descriptor that it returns is
    // new, so nothing else owns it.
    unsafe {
        if libc::fcntl(number, libc::F_GETFD) != 0 {
            let cause = format!("descriptor {number} was closed when the command started");
            return Err(io::Error::new(ErrorKind::NotFound, cause));
        }
        match libc::fcntl(number, libc::F_DUPFD_CLOEXEC, 0) {
            -1 => Err(io::Error::last_os_error()),
            copy => Ok(File::from_raw_fd(copy)),
        }
    }
}

/// Before `main`, Rust opens `/dev/null` in place of a closed standard stream, which would then pass for an
/// empty input or swallow the answers. So this does it first, with a file that is set to close on `exec`.
#[cfg(target_os = "linux")]
#[expect(unsafe_code)]
#[used]
// SAFETY: the loader calls each function in this section, and this one needs nothing but system calls.
#[unsafe(link_section = ".init_array")]
static FILL_CLOSED_STREAMS: extern "C" fn() = {
    extern "C" fn fill() {
        let open =
            || File::open("/dev/null").ok().filter(|it| it.as_raw_fd() <= libc::STDERR_FILENO);
        std::iter::from_fn(open).for_each(mem::forget);
    }
    fill
};

/// Closes `file`, and returns the error that dropping it would hide.
#[expect(unsafe_code)]
pub fn close(file: File) -> io::Result<()> {
    // SAFETY: `into_raw_fd` gives up an open descriptor, so nothing uses it or closes it again.
    let has_failed = unsafe { libc::close(file.into_raw_fd()) } != 0;
    match has_failed.then(io::Error::last_os_error) {
        // The descriptor is closed even if a signal interrupts the call.
        Some(error) if error.kind() != ErrorKind::Interrupted => Err(error),
        _ => Ok(()),
    }
}

/// Asks for the contents of `file` to be written to the disk, and waits for that.
pub fn sync_data(file: &File) -> io::Result<()> {
    // On macOS the standard library asks for `F_FULLFSYNC`, which an SMB share refuses.
    file.sync_data().or_else(|error| match error.raw_os_error() {
        Some(libc::ENOTSUP | libc::ENOTTY | libc::EINVAL) => match rustix::fs::fsync(file) {
            Err(Errno::NOTSUP) => Ok(()),
            result => Ok(result?),
        },
        _ => Err(error),
    })
}

/// Whether `file` is a regular file, and not a pipe, socket or device.
pub fn is_regular(file: &File) -> bool {
    file.metadata().is_ok_and(|file| file.is_file())
}

impl FileId {
    /// The identity of an open file.
    pub fn of(file: &File) -> io::Result<Self> {
        file.metadata().map(|file| Self { device: file.dev(), inode: file.ino() })
    }

    /// The identity of the file at `path`. This does not open the file, which would wake the
    /// writer of a named pipe.
    pub fn at(path: &Path) -> io::Result<Self> {
        path.metadata().map(|file| Self { device: file.dev(), inode: file.ino() })
    }
}

/// Whether `path` stands for a descriptor of any process, as `/dev/fd/3` does.
pub fn is_stream(path: &Path) -> bool {
    descriptor_at(path).is_some()
}

/// The folder that lists the descriptor at `path`, and its number.
fn descriptor_at(path: &Path) -> Option<(PathBuf, RawFd)> {
    // The name comes first, since it rules out nearly every path with no system call.
    let number = path.file_name()?.to_str()?.parse().ok()?;
    // Files are often numbered too. Linux shows a descriptor as a link, so one call rules those out.
    if cfg!(target_os = "linux") && path.symlink_metadata().is_ok_and(|it| !it.is_symlink()) {
        return None;
    }
    let folder = path::absolute(path).ok()?.parent()?.canonicalize().ok()?;
    (folder.starts_with("/proc") || folder.starts_with("/dev/fd")).then_some((folder, number))
}

/// Opens a [stream](is_stream) for writing.
pub fn open_stream(path: &Path) -> io::Result<File> {
    // The descriptor is shared if possible. Opening its file again would give a second position in
    // it, and one writer would overwrite the other.
    match own_descriptor(path).transpose()?.or_else(|| stdout_if_at(path)) {
        Some(file) if is_writable(&file) => Ok(file),
        _ => File::options().append(true).open(path),
    }
}

/// Standard output, if `path` leads to the same file, as a path to a parent's descriptor may.
fn stdout_if_at(path: &Path) -> Option<File> {
    let stdout = duplicate(io::stdout()).ok()?;
    (FileId::of(&stdout).ok() == FileId::at(path).ok()).then_some(stdout)
}

/// A copy of the descriptor that `path` names, if that is one of this process's own.
pub fn own_descriptor(path: &Path) -> Option<io::Result<File>> {
    let (folder, number) = descriptor_at(path)?;
    let is_folder = |own| Path::new(own).canonicalize().is_ok_and(|own| own == folder);
    OWN_DESCRIPTORS.into_iter().any(is_folder).then(|| duplicate_inherited(number))
}

fn is_writable(file: &File) -> bool {
    fcntl_getfl(file).is_ok_and(|flags| flags.intersects(OFlags::WRONLY | OFlags::RDWR))
}

// New files, with a name or still without one

/// Only Linux can give a name to a file that has none.
const O_TMPFILE: Option<i32> = cfg_select! {
    target_os = "linux" => { Some(OFlags::TMPFILE.bits().cast_signed()) }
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

/// Options for a new file that can be written and read back.
fn options(access: Access) -> OpenOptions {
    let mut options = OpenOptions::new();
    options.read(true).write(true).mode(if access == Access::Private { 0o600 } else { 0o666 });
    options
}

// Giving a new file the metadata of the one that it replaces

const SET_USER_OR_GROUP_ID: u32 = 0o6000;

/// These attributes certify the old contents, so a write to the old file would drop them too.
const BOUND_TO_CONTENTS: [&str; 3] = ["security.capability", "security.evm", "security.ima"];

/// Tries to give `new` the owner, group, mode, ACL and extended attributes of `old`. Returns
/// whether it can now replace `old` with nothing lost.
pub fn copy_metadata(old: &File, new: &File) -> io::Result<bool> {
    let wanted = old.metadata()?;
    // The kernel decides whether a write clears those bits, so such a file is written in place.
    if wanted.mode() & SET_USER_OR_GROUP_ID != 0 {
        return Ok(false);
    }
    // The mode comes last, so that its rights never go to the wrong group or an inherited ACL.
    let made = new.metadata()?;
    if (made.uid(), made.gid()) != (wanted.uid(), wanted.gid()) {
        fchown(new, Some(wanted.uid()), Some(wanted.gid()))?;
    }
    copy_attributes(old, new)?;
    #[cfg(target_os = "macos")]
    if macos_acl(new)? != macos_acl(old)? {
        return Ok(false);
    }
    new.set_permissions(wanted.permissions())?;
    // Some file systems report success and change nothing.
    let made = new.metadata()?;
    Ok((made.uid(), made.gid(), made.mode()) == (wanted.uid(), wanted.gid(), wanted.mode()))
}

/// Gives `new` exactly the extended attributes of `old`. On Linux the ACL is one of them.
fn copy_attributes(old: &File, new: &File) -> io::Result<()> {
    let inherited = attributes(new)?;
    let wanted = attributes(old)?;
    for name in inherited.keys().filter(|&name| !wanted.contains_key(name)) {
        new.remove_xattr(name)?;
    }
    // Setting a security label can be forbidden even when that would change nothing.
    for (name, value) in wanted.iter().filter(|&(name, value)| inherited.get(name) != Some(value)) {
        new.set_xattr(name, value)?;
    }
    Ok(())
}

/// The extended attributes that are worth copying, by name.
fn attributes(file: &File) -> io::Result<BTreeMap<OsString, Vec<u8>>> {
    let names = match file.list_xattr() {
        Err(error) if error.kind() == ErrorKind::Unsupported => return Ok(BTreeMap::new()),
        names => names?,
    };
    names
        .filter(|name| !BOUND_TO_CONTENTS.iter().any(|bound| name == bound))
        .map(|name| file.get_xattr(&name).map(|value| (name, value.unwrap_or_default())))
        .collect()
}

#[cfg(target_os = "macos")]
fn macos_acl(file: &File) -> io::Result<Vec<exacl::AclEntry>> {
    use std::os::unix::ffi::OsStringExt;
    exacl::getfacl(OsString::from_vec(rustix::fs::getpath(file)?.into_bytes()), None)
}

// Signals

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
    // No signal is caught until there is a thread to act on it.
    let mut signals = Signals::new::<_, c_int>([])?;
    let handle = signals.handle();
    let thread = thread::Builder::new().name("signals".into()).stack_size(STACK_SIZE);
    thread.spawn(move || signals.forever().for_each(|_| react()))?;
    for signal in ENDING_SIGNALS.into_iter().filter(|&signal| !is_ignored(signal)) {
        // Handlers run in the order of registration, so the flag is set before the thread wakes.
        flag::register_usize(signal, Arc::clone(&RECEIVED), signal as usize)?;
        handle.add_signal(signal)?;
    }
    Ok(())
}

/// The last signal that asked this process to end, if there was one.
pub fn received_signal() -> Option<c_int> {
    Some(RECEIVED.load(Ordering::SeqCst) as c_int).filter(|&signal| signal != 0)
}

/// Ends the process as `signal` would have, so that its parent sees the cause.
pub fn exit_by(signal: c_int) -> ! {
    // Process 1 cannot kill itself, so it exits with the status that a shell would report.
    if std::process::id() != 1 {
        let _ = low_level::emulate_default_handler(signal);
    }
    low_level::exit(128 + signal)
}

#[expect(unsafe_code)]
fn is_ignored(signal: c_int) -> bool {
    // SAFETY: all zeros is a valid `sigaction`. With no new action, the call only fills in the present one.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}

// Other programs, and the machine that they run on

/// The system's shell, set to run `script` in a process group of its own.
pub fn shell(script: &str) -> Command {
    let mut command = Command::new("sh");
    // Under `stty tostop`, SIGTTOU would stop that group as soon as it wrote to the terminal.
    command.args(["-c", &format!("trap '' TTOU; {script}")]).process_group(0);
    // Setting a user group, even the same one, makes the standard library use `fork`. With
    // `vfork`, the child's peak memory would start at all of ours, mapped code included.
    command.gid(process::getegid().as_raw());
    command
}

/// How a script for [`shell`] writes the value of the environment variable `name`, in quotes.
pub fn shell_variable(name: &str) -> String {
    format!("\"${name}\"")
}

/// A shell exits with 128 plus the number of the signal that ended its last program. This is the
/// name of that signal.
pub fn signal_in_exit_code(code: i32) -> Option<&'static str> {
    signal_hook::low_level::signal_name(code - 128)
}

/// On Linux, makes this process the parent of any descendant whose own parent ends.
pub fn adopt_orphans() {
    // Where it fails, only descendants that leave their process group are missed.
    #[cfg(target_os = "linux")]
    let _ = process::set_child_subreaper(Some(process::getpid()));
}

/// Ends the child of [`shell`] with this process id, and the rest of its group.
pub fn kill_group(id: u32) {
    if let Some(group) = Pid::from_raw(id.cast_signed()) {
        // It fails only if there is nothing left to end.
        let _ = process::kill_process_group(group, Signal::KILL);
    }
}

/// Ends what a finished child of [`shell`] has left running: its group, and then every child of
/// this process. After [`adopt_orphans`], those include what left the group, as `timeout` does.
pub fn kill_leftovers(id: u32) {
    kill_group(id);
    // The children of each one that ends are adopted in turn.
    while kill_children() > 0 {}
}

/// Ends every child of this process, and returns how many there were.
fn kill_children() -> usize {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    let ids = entries.filter_map(|entry| Pid::from_raw(entry.file_name().to_str()?.parse().ok()?));
    let mut count = 0;
    for id in ids {
        // Only a child can be waited for.
        let Ok(status) = process::waitpid(Some(id), WaitOptions::NOHANG) else { continue };
        if status.is_some() {
            count += 1;
        } else if process::kill_process(id, Signal::KILL).is_ok() {
            count += usize::from(process::waitpid(Some(id), WaitOptions::empty()).is_ok());
        }
    }
    count
}

/// The processor's name, if the system tells it.
pub fn cpu_name() -> Option<String> {
    let name = if cfg!(target_os = "macos") {
        let sysctl = Command::new("sysctl").args(["-n", "machdep.cpu.brand_string"]).output();
        String::from_utf8(sysctl.ok()?.stdout).ok()?
    } else {
        let facts = fs::read_to_string("/proc/cpuinfo").ok()?;
        facts.lines().find_map(|line| line.strip_prefix("model name")?.split_once(':'))?.1.into()
    };
    Some(name.trim().to_owned()).filter(|name| !name.is_empty())
}
