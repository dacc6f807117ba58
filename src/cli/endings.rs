//! What the ending of a file's name says about its compression.

use std::path::Path;

use tristream::Compression;

use super::failure::{Failure, name_of};

/// The endings of formats that are not written. Anything else under such a name would mislead.
const UNSUPPORTED: &[&str] = &[
    "7z", "br", "bz", "bz2", "bzip2", "cab", "cpio", "lz", "lz4", "lzma", "lzo", "rar", "sz",
    "tar", "taz", "tb2", "tbz", "tbz2", "tgz", "tlz", "txz", "tz2", "tzst", "xz", "z", "zip", "zz",
];

/// The last part of a file's name, in lower case.
fn ending(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// The compression that the ending of `path` stands for.
pub(super) fn compression_of(path: &Path) -> Option<Compression> {
    match &*ending(path) {
        "gz" | "gzip" | "bgz" | "bgzf" => Some(Compression::GZIP),
        "zst" | "zstd" => Some(Compression::ZSTD),
        _ => None,
    }
}

/// Whether the ending of `path` is that of an archive, of any format.
pub(super) fn is_named_as_archive(path: &Path) -> bool {
    compression_of(path).is_some() || UNSUPPORTED.contains(&&*ending(path))
}

/// The compression of an output, or `None` if it is to have none. `level` is the value of `--level`.
pub(super) fn choose_compression(
    path: &Path,
    level: Option<u8>,
) -> Result<Option<Compression>, Failure> {
    let refuse = |reason: &str| Err(Failure::refusal(name_of(path), reason));
    let (inner, outer) = (ending(&path.with_extension("")), ending(path));
    match (compression_of(path), level) {
        _ if UNSUPPORTED.contains(&&*outer) => refuse(&format!(
            "cannot write .{outer}; use .gz or .zst, or pipe standard output to a compressor"
        )),
        (Some(_), _) if inner == "tar" => refuse("cannot write tar; leave .tar out of the name"),
        (compression, None) => Ok(compression),
        (None, Some(_)) => {
            Err(Failure::Usage("--level needs an output whose name ends in .gz or .zst".into()))
        }
        (Some(compression), Some(level)) => {
            compression.with_level(level).map(Some).or_else(|error| refuse(&error.to_string()))
        }
    }
}
