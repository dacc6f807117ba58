//! Where `--output-dir` puts the answers to each input.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::{env, fs};

use super::endings::compression_of;
use super::failure::{Failure, name_of};
use super::input::{self, dash};
use super::platform::{self, FileId, MAX_LINKS};

/// Makes `folder`, and returns the output of each input. No output replaces an input or another output.
pub(super) fn prepare(folder: &Path, inputs: &[PathBuf]) -> Result<Vec<PathBuf>, Failure> {
    let input_locations: HashSet<_> = inputs.iter().map(|input| Location::of(input)).collect();
    let mut input_answered_at = HashMap::new();
    let mut outputs = Vec::new();
    for input in inputs {
        let output = folder.join(output_name(input)?);
        let mut location = Location::of(&output);
        if input_locations.contains(&location) {
            let reason = "--output-dir would replace this input";
            return Err(Failure::refusal(name_of(&output), reason));
        }
        // Several outputs may be links to one device, such as `/dev/null`.
        if output.metadata().is_ok_and(|output| !output.is_file()) {
            location = Location { folder: None, rest: platform::fold_case(&output) };
        }
        if let Some(other) = input_answered_at.insert(location, input) {
            let [other, input, output] = [other, input, &output].map(|path| name_of(path));
            let clash = format!("{other} and {input} would both be answered in {output}");
            return Err(Failure::Usage(clash));
        }
        outputs.push(output);
    }
    fs::create_dir_all(folder).map_err(|error| Failure::Write(name_of(folder), error))?;
    Ok(outputs)
}

/// `a.out`, for `x/a.in` or `x/a.in.gz`. A number tells files apart, so `a.001` gives `a.001.out`.
fn output_name(input: &Path) -> Result<PathBuf, Failure> {
    let is_archive = compression_of(input).is_some();
    let unpacked = if is_archive { &input.with_extension("") } else { input };
    let ending = unpacked.extension().unwrap_or_default().as_encoded_bytes();
    let is_numbered = !ending.is_empty() && ending.iter().all(u8::is_ascii_digit);
    let stem = if is_numbered { unpacked.file_name() } else { unpacked.file_stem() };
    let Some(stem) = stem.filter(|_| input != dash()) else {
        let reason = "--output-dir needs inputs that have a name";
        return Err(Failure::refusal(input::name(input), reason));
    };
    Ok(Path::new(stem).with_added_extension("out"))
}

/// Where a file is or will be. It is the same however the path is spelled.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Location {
    /// The innermost folder that exists. It can have several paths, as when it is mounted twice.
    folder: Option<FileId>,
    /// The path from that folder on.
    rest: OsString,
}

impl Location {
    pub fn of(path: &Path) -> Self {
        let mut real = env::current_dir().unwrap_or_default();
        let mut links_left = MAX_LINKS;
        push_resolved(&mut real, path, &mut links_left);
        for folder in real.ancestors().skip(1) {
            if let (Ok(id), Ok(rest)) = (FileId::at(folder), real.strip_prefix(folder)) {
                return Self { folder: Some(id), rest: platform::fold_case(rest) };
            }
        }
        Self { folder: None, rest: platform::fold_case(&real) }
    }
}

/// Appends `path` to `real`, following `..` and symbolic links. `Path::canonicalize` does that only
/// for a file that exists.
fn push_resolved(real: &mut PathBuf, path: &Path, links_left: &mut usize) {
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => _ = real.pop(),
            _ => real.push(component),
        }
        if *links_left > 0
            && let Ok(link) = real.read_link()
        {
            *links_left -= 1;
            real.pop();
            push_resolved(real, &link, links_left);
        }
    }
}
