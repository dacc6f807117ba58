//! Windows. Each function does what its namesake in `unix.rs` describes.

use std::fs::File;
use std::os::windows::io::AsHandle;
use std::os::windows::process::CommandExt;
use std::path::{Component, Path, Prefix};
use std::process::{self, Command};
use std::sync::atomic::{AtomicBool, Ordering};
use std::{env, io};

use super::{Access, FileId};

/// `ERROR_PIPE_NOT_CONNECTED`. The standard library knows the other codes for a closed pipe.
pub const NOT_CONNECTED: i32 = 233;
const STATUS_CONTROL_C_EXIT: u32 = 0xC000_013A;

/// Whether there has been a Ctrl-C or a Ctrl-Break, or the console was closed.
static RECEIVED: AtomicBool = AtomicBool::new(false);

pub fn set_up_signals() {}

pub fn watch_signals(react: fn()) -> io::Result<()> {
    let handler = move || {
        RECEIVED.store(true, Ordering::SeqCst);
        react();
    };
    ctrlc::set_handler(handler).map_err(io::Error::other)
}

/// The exit status stands for the signal.
pub fn received_signal() -> Option<i32> {
    RECEIVED.load(Ordering::SeqCst).then_some(STATUS_CONTROL_C_EXIT.cast_signed())
}

pub fn exit_by(status: i32) -> ! {
    process::exit(status)
}

pub fn duplicate(stream: impl AsHandle) -> io::Result<File> {
    Ok(stream.as_handle().try_clone_to_owned()?.into())
}

/// Windows reports no failed write when a handle is closed.
pub fn close(_: File) -> io::Result<()> {
    Ok(())
}

pub fn sync_data(file: &File) -> io::Result<()> {
    file.sync_data()
}

/// `Metadata::is_file` would take a pipe for a file.
pub fn is_regular(file: &File) -> bool {
    winapi_util::file::typ(file).is_ok_and(|kind| kind.is_disk())
}

impl FileId {
    pub fn of(file: &File) -> io::Result<Self> {
        let file = winapi_util::file::information(file)?;
        Ok(Self { device: file.volume_serial_number(), inode: file.file_index() })
    }

    pub fn at(path: &Path) -> io::Result<Self> {
        if is_stream(path) {
            return Err(io::ErrorKind::Unsupported.into());
        }
        Self::of(winapi_util::Handle::from_path_any(path)?.as_file())
    }
}

pub fn open_stream(path: &Path) -> io::Result<File> {
    File::options().write(true).open(path)
}

pub fn own_descriptor(_: &Path) -> Option<io::Result<File>> {
    None
}

/// Whether `path` is a named pipe. Even reading the metadata of one would use up its connection.
pub fn is_stream(path: &Path) -> bool {
    let Some(Component::Prefix(prefix)) = path.components().next() else { return false };
    matches!(
        prefix.kind(),
        Prefix::DeviceNS(name) | Prefix::Verbatim(name) | Prefix::UNC(_, name)
            if name.eq_ignore_ascii_case("pipe")
    )
}

/// The file inherits its folder's ACL.
pub fn create_new(path: &Path, _: Access) -> io::Result<File> {
    File::create_new(path)
}

pub fn create_unnamed(_folder: &Path, _: Access) -> Option<File> {
    None
}

pub fn link_unnamed(_: &File, _name: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// The ACL and the alternate data streams are kept only by writing the old file in place.
pub fn copy_metadata(_old: &File, _new: &File) -> io::Result<bool> {
    Ok(false)
}

pub fn shell(script: &str) -> Command {
    let mut command = Command::new("cmd");
    // With `/S`, the outer quotes are dropped and all between them is left as it is.
    command.raw_arg(format!("/D /S /C \"{script}\""));
    command
}

pub fn shell_variable(name: &str) -> String {
    format!("\"%{name}%\"")
}

pub fn signal_in_exit_code(_code: i32) -> Option<&'static str> {
    None
}

pub fn adopt_orphans() {}

pub fn kill_group(id: u32) {
    let _ = Command::new("taskkill").args(["/F", "/T", "/PID", &id.to_string()]).output();
}

/// Once the shell has ended, nothing leads to the programs that it started.
pub fn kill_leftovers(_id: u32) {}

pub fn cpu_name() -> Option<String> {
    env::var("PROCESSOR_IDENTIFIER").ok()
}
