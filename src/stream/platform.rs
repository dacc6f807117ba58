//! All of the library that differs between operating systems.

pub(crate) use self::system::*;

/// What a file is waited for.
#[derive(Clone, Copy)]
pub(super) enum Readiness {
    Read,
    Write,
}

#[cfg(unix)]
mod system {
    use std::fs::File;
    use std::io;
    use std::os::fd::AsFd;
    pub use std::os::fd::OwnedFd as Handle;
    use std::os::unix::fs::FileExt;

    use rustix::event::{PollFd, PollFlags, Timespec, poll};

    use super::Readiness;

    /// Whether [`is_readable`] can ever tell.
    pub const CAN_POLL: bool = true;

    pub fn stdin() -> io::Result<Handle> {
        io::stdin().as_fd().try_clone_to_owned()
    }

    /// The length of a regular file.
    pub fn regular_len(file: &File) -> Option<u64> {
        file.metadata().ok().filter(|file| file.is_file()).map(|file| file.len())
    }

    pub fn read_at(file: &File, buffer: &mut [u8], position: u64) -> io::Result<usize> {
        file.read_at(buffer, position)
    }

    /// Whether a read would return at once.
    pub fn is_readable(file: &File) -> bool {
        poll(&mut [PollFd::new(file, PollFlags::IN)], Some(&Timespec::default())) == Ok(1)
    }

    pub(in crate::stream) fn wait(file: &File, direction: Readiness) -> io::Result<()> {
        let event = match direction {
            Readiness::Read => PollFlags::IN,
            Readiness::Write => PollFlags::OUT,
        };
        rustix::io::retry_on_intr(|| poll(&mut [PollFd::new(file, event)], None))?;
        Ok(())
    }

    /// Lets a pipe hold at least `len` bytes, if the system allows. Any other file is left alone.
    pub fn widen_pipe(_file: &File, _len: usize) {
        #[cfg(target_os = "linux")]
        if rustix::pipe::fcntl_getpipe_size(_file).is_ok_and(|held| held < _len) {
            let _ = rustix::pipe::fcntl_setpipe_size(_file, _len);
        }
    }

    /// Asks Linux to put the whole pages of `table` on huge pages. It does no harm if that is refused.
    pub fn advise_huge_pages<T>(_table: &T) {
        #[cfg(target_os = "linux")]
        #[expect(unsafe_code)]
        {
            use rustix::mm::{Advice, madvise};
            let (start, page) =
                (std::ptr::from_ref(_table).cast::<u8>(), rustix::param::page_size());
            let skipped = start.align_offset(page);
            let len = size_of::<T>().saturating_sub(skipped) / page * page;
            let start = start.wrapping_add(skipped).cast_mut().cast();
            // SAFETY: the range lies within `_table`, and this advice neither changes nor unmaps any byte.
            let _ = unsafe { madvise(start, len, Advice::LinuxHugepage) };
        }
    }

    /// The most memory that the process may map, if it is limited.
    pub fn address_space() -> Option<u64> {
        use rustix::process::{Resource, getrlimit};
        [Resource::As, Resource::Data].into_iter().filter_map(|it| getrlimit(it).current).min()
    }
}

#[cfg(windows)]
mod system {
    use std::fs::File;
    use std::io;
    use std::os::windows::fs::FileExt;
    use std::os::windows::io::AsHandle;
    pub use std::os::windows::io::OwnedHandle as Handle;

    use super::Readiness;

    pub const CAN_POLL: bool = false;

    pub fn stdin() -> io::Result<Handle> {
        io::stdin().as_handle().try_clone_to_owned()
    }

    /// The metadata of a pipe can claim that it is a file.
    pub fn regular_len(file: &File) -> Option<u64> {
        let is_disk = winapi_util::file::typ(file).is_ok_and(|kind| kind.is_disk());
        file.metadata().ok().filter(|file| is_disk && file.is_file()).map(|file| file.len())
    }

    /// This moves the file's position.
    pub fn read_at(file: &File, buffer: &mut [u8], position: u64) -> io::Result<usize> {
        file.seek_read(buffer, position)
    }

    pub fn is_readable(_: &File) -> bool {
        false
    }

    pub(in crate::stream) fn wait(_: &File, _: Readiness) -> io::Result<()> {
        Err(io::ErrorKind::WouldBlock.into())
    }

    pub fn widen_pipe(_: &File, _: usize) {}

    pub fn advise_huge_pages<T>(_: &T) {}

    pub fn address_space() -> Option<u64> {
        None
    }
}
