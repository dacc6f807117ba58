//! Windows. Each function does what its namesake in `unix` describes.

use std::fs::{File, OpenOptions};
use std::os::windows::io::AsHandle;
use std::os::windows::process::CommandExt;
use std::path::{Component, Path, Prefix};
use std::process::{self, Command};
use std::sync::atomic::{AtomicBool, Ordering};
use std::{env, io};

use super::Access;

/// `ERROR_PIPE_NOT_CONNECTED`. The standard library knows the other codes for a closed pipe.
pub const NOT_CONNECTED: i32 = 233;
const STATUS_CONTROL_C_EXIT: u32 = 0xC000_013A;

/// Ctrl-C, Ctrl-Break or the closing of the console.
#[derive(Clone, Copy)]
pub struct Signal;

static RECEIVED: AtomicBool = AtomicBool::new(false);

pub fn prepare_process() {}

pub fn watch_signals(react: fn(Signal)) -> io::Result<()> {
    let handler = move || {
        RECEIVED.store(true, Ordering::SeqCst);
        react(Signal);
    };
    ctrlc::set_handler(handler).map_err(io::Error::other)
}

pub fn received_signal() -> Option<Signal> {
    RECEIVED.load(Ordering::SeqCst).then_some(Signal)
}

pub fn die_of(_: Signal) {
    process::exit(STATUS_CONTROL_C_EXIT.cast_signed());
}

pub fn duplicate(stream: impl AsHandle) -> io::Result<File> {
    Ok(stream.as_handle().try_clone_to_owned()?.into())
}

/// `Metadata::is_file` would take a pipe for a file.
pub fn is_regular(file: &File) -> bool {
    winapi_util::file::typ(file).is_ok_and(|kind| kind.is_disk())
}

#[derive(PartialEq, Eq, Hash)]
pub struct FileId {
    volume: u64,
    index: u64,
}

impl FileId {
    pub fn of(file: &File) -> io::Result<Self> {
        let file = winapi_util::file::information(file)?;
        Ok(Self { volume: file.volume_serial_number(), index: file.file_index() })
    }

    pub fn at(path: &Path) -> io::Result<Self> {
        if is_named_pipe(path) {
            return Err(io::ErrorKind::Unsupported.into());
        }
        Self::of(winapi_util::Handle::from_path_any(path)?.as_file())
    }
}

/// Even a look at a named pipe would use up its connection.
pub fn open_stream(path: &Path) -> Option<io::Result<File>> {
    is_named_pipe(path).then(|| OpenOptions::new().write(true).open(path))
}

fn is_named_pipe(path: &Path) -> bool {
    let Some(Component::Prefix(prefix)) = path.components().next() else { return false };
    matches!(
        prefix.kind(),
        Prefix::DeviceNS(name) | Prefix::Verbatim(name) | Prefix::UNC(_, name)
            if name.eq_ignore_ascii_case("pipe")
    )
}

/// The file has the access that its folder hands down.
pub fn create_new(path: &Path, _: Access) -> io::Result<File> {
    File::create_new(path)
}

pub fn create_nameless(_folder: &Path, _: Access) -> Option<File> {
    None
}

pub fn link_nameless(_: &File, _name: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// Only the old file itself has its ACL and its other streams.
pub fn make_alike(_new: &File, _old: &File) -> bool {
    false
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

pub fn adopt_orphans() {}

pub fn kill_group(id: u32) {
    let _ = Command::new("taskkill").args(["/F", "/T", "/PID", &id.to_string()]).output();
}

/// Once the shell has ended, nothing leads to the programs that it started.
pub fn kill_leftovers(_id: u32) {}

pub fn cpu_name() -> Option<String> {
    env::var("PROCESSOR_IDENTIFIER").ok()
}
