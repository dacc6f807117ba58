//! A FILE argument, or standard input.
//!
//! Each input is opened once, and its size and any copy come from that one value. A second look
//! could take bytes from a pipe, or move the position that standard input shares.

use std::fs::File;
use std::io;
use std::path::Path;

use tristream::{Input, Shard};

use super::endings::is_named_as_archive;
use super::failure::{Failure, name_of};
use super::links::follow_links;
use super::platform::{self, FileId};

/// The argument that stands for a standard stream.
pub(super) fn dash() -> &'static Path {
    Path::new("-")
}

/// What messages call the input at `path`.
pub(super) fn name(path: &Path) -> String {
    if path == dash() { "<stdin>".into() } else { name_of(path) }
}

/// Makes the failure for an error in reading the input at `path`.
pub(super) fn unreadable(path: &Path) -> impl Fn(io::Error) -> Failure {
    move |error| Failure::Read(name(path), error)
}

/// Opens `path` without reading from it.
pub(super) fn open_file(path: &Path) -> Result<File, Failure> {
    let open = || refuse_if_closed(path).and_then(|()| File::open(path));
    if path == dash() { platform::stdin() } else { open() }.map_err(unreadable(path))
}

/// Refuses a path such as `/dev/fd/3` if that descriptor was closed at the start. By now it may be one of our own.
fn refuse_if_closed(path: &Path) -> io::Result<()> {
    platform::own_descriptor(&follow_links(path, platform::is_stream)).transpose().map(drop)
}

/// The text in the `input` that was opened at `path`, decompressed if need be.
pub(super) fn decompress<'a>(
    path: &Path,
    input: io::Result<Input<'a>>,
) -> Result<Input<'a>, Failure> {
    // A compressor that is killed early leaves no bytes that could show what the file is.
    if is_named_as_archive(path) && path.metadata().is_ok_and(|it| it.is_file() && it.len() == 0) {
        return Err(unreadable(path)(io::Error::other(
            "the archive is cut off, as it has no bytes",
        )));
    }
    input.and_then(Input::decompress).map_err(unreadable(path))
}

/// Opens the text at `path`, or one shard of it, and decompresses it if need be.
pub(super) fn open(path: &Path, shard: Option<Shard>) -> Result<Input<'static>, Failure> {
    if shard.is_some() && is_regular(path).is_ok_and(|is_regular| !is_regular) {
        return Err(Failure::refusal(name(path), "--shard needs a regular file"));
    }
    let input = decompress(path, Input::file(open_file(path)?))?;
    let Some(shard) = shard else { return Ok(input) };
    input.shard(shard).map_err(|error| {
        if error.kind() != io::ErrorKind::NotSeekable {
            return Failure::Read(name(path), error);
        }
        let reason = "--shard needs an uncompressed file, or a whole archive of independent frames, \
                      as -o and bgzip write; decompress this one, or recompress it with bgzip";
        Failure::refusal(name(path), reason)
    })
}

/// The identity of the input at `path`.
pub(super) fn id(path: &Path) -> io::Result<FileId> {
    refuse_if_closed(path)?;
    if path == dash() { FileId::of(&platform::stdin()?) } else { FileId::at(path) }
}

/// Whether the input at `path` is the regular file `file`.
pub(super) fn is_file(path: &Path, file: &File) -> bool {
    platform::is_regular(file) && id(path).is_ok_and(|input| FileId::of(file).ok() == Some(input))
}

/// Refuses an input that messages are appended to, since the run would read them and never end.
pub(super) fn refuse_if_stderr(path: &Path) -> Result<(), Failure> {
    if platform::stderr().is_ok_and(|stderr| is_file(path, &stderr)) {
        return Err(Failure::refusal(name(path), "the input is also standard error"));
    }
    Ok(())
}

/// This does not open the file, which would wake the writer of a named pipe.
fn is_regular(path: &Path) -> io::Result<bool> {
    Ok(if path == dash() {
        platform::is_regular(&platform::stdin()?)
    } else {
        path.metadata()?.is_file()
    })
}
