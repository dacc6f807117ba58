//! Open files, and the paths such as `/dev/fd/3` that stand for them.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, RawFd};
use std::os::unix::fs::MetadataExt;
use std::path::{self, Path};

use filedescriptor::FileDescriptor;
use rustix::fs::{OFlags, fcntl_getfl};

/// The error that macOS may give for a write to a socket that its reader is closing.
pub const NOT_CONNECTED: i32 = rustix::io::Errno::NOTCONN.raw_os_error();

/// The folders that list this process's descriptors.
const OWN_DESCRIPTORS: [&str; 3] = ["/dev/fd", "/proc/self/fd", "/proc/thread-self/fd"];

pub fn duplicate(stream: impl AsFd) -> io::Result<File> {
    Ok(stream.as_fd().try_clone_to_owned()?.into())
}

/// Whether `file` is a regular file, and not a pipe, socket or device.
pub fn is_regular(file: &File) -> bool {
    file.metadata().is_ok_and(|file| file.is_file())
}

/// Identifies a file or a folder, whatever path leads to it.
#[derive(PartialEq, Eq, Hash)]
pub struct FileId {
    device: u64,
    inode: u64,
}

impl FileId {
    pub fn of(file: &File) -> io::Result<Self> {
        file.metadata().map(|file| Self { device: file.dev(), inode: file.ino() })
    }

    /// This does not open the file, which would wake the writer of a named pipe.
    pub fn at(path: &Path) -> io::Result<Self> {
        path.metadata().map(|file| Self { device: file.dev(), inode: file.ino() })
    }
}

/// Opens `path` for writing if it stands for a stream, as `/dev/fd/3` does.
pub fn open_stream(path: &Path) -> Option<io::Result<File>> {
    let folder = path::absolute(path).ok()?.parent()?.canonicalize().ok()?;
    if !folder.starts_with("/proc") && !folder.starts_with("/dev/fd") {
        return None;
    }
    // The descriptor is shared if possible. Opening its file again would give a second position in
    // it, and one writer would overwrite the other.
    let stdout = || {
        duplicate(io::stdout())
            .ok()
            .filter(|stdout| FileId::of(stdout).ok() == FileId::at(path).ok())
    };
    let shared = own_descriptor(&folder, path).or_else(stdout).filter(is_writable);
    Some(shared.map_or_else(|| File::options().append(true).open(path), Ok))
}

fn own_descriptor(folder: &Path, path: &Path) -> Option<File> {
    let is_folder = |own| Path::new(own).canonicalize().is_ok_and(|own| own == folder);
    if !OWN_DESCRIPTORS.into_iter().any(is_folder) {
        return None;
    }
    let number: RawFd = path.file_name()?.to_str()?.parse().ok()?;
    FileDescriptor::dup(&number).ok()?.as_file().ok()
}

fn is_writable(file: &File) -> bool {
    fcntl_getfl(file).is_ok_and(|flags| flags.intersects(OFlags::WRONLY | OFlags::RDWR))
}
