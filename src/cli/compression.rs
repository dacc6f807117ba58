//! Chooses how to compress an output, by the end of its name.

use std::path::Path;

use tristream::Compression;

use super::failure::{Failure, name_of};

/// The endings of formats that are not written. Plain text under such a name would mislead.
const UNSUPPORTED: [&str; 10] = ["7z", "br", "bz2", "lz", "lz4", "lzma", "tar", "tgz", "xz", "zip"];

/// `None` for a plain file. `level` is the value of `--level`.
pub(super) fn for_output(path: &Path, level: Option<u8>) -> Result<Option<Compression>, Failure> {
    let refuse = |reason: &str| Failure::refusal(name_of(path), reason);
    let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
    let compression = match ending.to_str().unwrap_or_default() {
        "gz" | "gzip" | "bgz" => Compression::GZIP,
        "zst" | "zstd" => Compression::ZSTD,
        ending if UNSUPPORTED.contains(&ending) => {
            return Err(refuse(&format!(
                "cannot write .{ending}; use .gz or .zst, or pipe standard output to a compressor"
            )));
        }
        _ if level.is_some() => {
            return Err(Failure::Usage("--level needs an -o that ends in .gz or .zst".into()));
        }
        _ => return Ok(None),
    };
    let compression = level.map_or(Ok(compression), |level| compression.with_level(level));
    compression.map(Some).map_err(|error| refuse(&error.to_string()))
}
