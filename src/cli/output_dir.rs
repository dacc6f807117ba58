//! The flags of `--output-dir`, and the plan that they give: each input's output, and how it is answered.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::path::{self, Path, PathBuf};

use super::endings::{choose_compression, compression_of};
use super::failure::{Failure, name_of};
use super::input::{self, dash};
use super::links::{Location, real_path};
use super::platform;

// The flags that give each input an output of its own.
#[derive(clap::Args)]
#[group(conflicts_with_all = ["cases", "output", "shard"])]
pub(super) struct OutputDir {
    /// Write the answers to x/a.in in DIR/a.out, several files at a time
    #[arg(long = "output-dir", value_name = "DIR", help_heading = "Many files")]
    pub folder: Option<PathBuf>,
    /// End each output's name with this, compressed if it ends in .gz or .zst [default: .out]
    #[arg(long, value_name = "TEXT", requires = "folder", help_heading = "Many files")]
    #[arg(value_parser = suffix)]
    suffix: Option<String>,
    /// Skip an input whose output is not older than it, and sync each new output
    #[arg(short, long, requires = "folder", help_heading = "Many files")]
    pub update: bool,
}

fn suffix(text: &str) -> Result<String, &'static str> {
    if text.contains(path::is_separator) { Err("it has a path separator") } else { Ok(text.into()) }
}

/// One input, and what to do with it.
pub(super) struct Task<'a> {
    pub input: &'a Path,
    pub output: PathBuf,
    pub schedule: Schedule,
}

/// When an input is answered.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Schedule {
    /// Never, as its output is up to date.
    Skip,
    /// As soon as a thread is free, which may be ahead of its turn.
    Ahead,
    /// Once all the inputs before it are done, and on all threads.
    InTurn,
}

impl OutputDir {
    /// Makes the folder, if there is to be one, and returns a task for each input. No output replaces an
    /// input or another output. `level` is the value of `--level`.
    pub fn prepare<'a>(
        &self,
        inputs: &'a [PathBuf],
        level: Option<u8>,
    ) -> Result<Option<Vec<Task<'a>>>, Failure> {
        let Some(folder) = &self.folder else { return Ok(None) };
        let real_folder = real_path(folder);
        let input_locations: HashSet<_> = inputs.iter().map(|input| Location::of(input)).collect();
        let mut input_answered_at = HashMap::new();
        let (mut tasks, mut lens) = (Vec::new(), Vec::new());
        for input in inputs {
            let name = output_name(input, self.suffix.as_deref().unwrap_or(".out"))?;
            let (output, real_output) = (folder.join(&name), real_folder.join(&name));
            choose_compression(&output, level)?;
            let mut location = Location::of(&real_output);
            if input_locations.contains(&location) {
                let reason = "--output-dir would replace this input";
                return Err(Failure::refusal(name_of(&output), reason));
            }
            let (source, old) = (regular_file(input), real_output.metadata().ok());
            let schedule = match (&source, &old) {
                // Opening a named pipe would wake the program at its other end.
                (_, Some(old)) if !old.is_file() => {
                    // Several outputs may be links to one device, such as `/dev/null`.
                    location = Location::as_spelled(&output);
                    Schedule::InTurn
                }
                (None, _) => Schedule::InTurn,
                (Some(source), Some(old)) if self.update && is_up_to_date(old, source) => {
                    Schedule::Skip
                }
                (Some(_), _) => Schedule::Ahead,
            };
            if let Some(other) = input_answered_at.insert(location, input) {
                let [other, input, output] = [other, input, &output].map(|path| name_of(path));
                let clash = format!("{other} and {input} would both be answered in {output}");
                return Err(Failure::Usage(clash));
            }
            lens.push(source.filter(|_| schedule == Schedule::Ahead).map(|source| source.len()));
            tasks.push(Task { input, output, schedule });
        }
        give_large_files_their_turn(&mut tasks, &lens);
        fs::create_dir_all(folder).map_err(|error| Failure::Write(name_of(folder), error))?;
        Ok(Some(tasks))
    }
}

/// The metadata of an input that can be read twice, which a stream cannot.
fn regular_file(path: &Path) -> Option<Metadata> {
    if platform::is_stream(path) { None } else { path.metadata().ok().filter(Metadata::is_file) }
}

fn is_up_to_date(output: &Metadata, input: &Metadata) -> bool {
    matches!((output.modified(), input.modified()), (Ok(output), Ok(input)) if output >= input)
}

/// A file that is far larger than the others would keep one thread busy long after the rest had run out of
/// work. `lens` has the length of each file that is to be answered ahead.
fn give_large_files_their_turn(tasks: &mut [Task], lens: &[Option<u64>]) {
    /// A file of up to this length holds the others up for no longer than they would wait for its turn.
    const SMALL_FILE: u64 = 1 << 20;
    /// A file is large at so many times the average length of the others.
    const TIMES_THE_OTHERS: u64 = 4;

    let total = lens.iter().flatten().fold(0, |total: u64, &len| total.saturating_add(len));
    let others = lens.iter().flatten().count().max(2) as u64 - 1;
    let is_large = |len| len > SMALL_FILE && len / TIMES_THE_OTHERS > (total - len) / others;
    for (task, _) in tasks.iter_mut().zip(lens).filter(|(_, len)| len.is_some_and(is_large)) {
        task.schedule = Schedule::InTurn;
    }
}

/// `a` and the suffix, for `x/a.in` or `x/a.in.gz`. A number tells files apart, so `a.001` stays whole.
fn output_name(input: &Path, suffix: &str) -> Result<OsString, Failure> {
    let is_archive = compression_of(input).is_some();
    let unpacked = if is_archive { &input.with_extension("") } else { input };
    let ending = unpacked.extension().unwrap_or_default().as_encoded_bytes();
    let is_numbered = !ending.is_empty() && ending.iter().all(u8::is_ascii_digit);
    let stem = if is_numbered { unpacked.file_name() } else { unpacked.file_stem() };
    let Some(stem) = stem.filter(|_| input != dash()) else {
        let reason = "--output-dir needs inputs that have a name";
        return Err(Failure::refusal(input::name(input), reason));
    };
    Ok(OsString::from_iter([stem, suffix.as_ref()]))
}
