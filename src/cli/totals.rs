//! What one command has done with its files, and the report of `--stats`.

use std::path::PathBuf;
use std::time::Duration;

use indicatif::{DecimalBytes, HumanCount};
use serde_json::json;
use tristream::{Summary, Vectors};

use super::failure::{count, warn, write_stderr};

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum StatsFormat {
    Text,
    Json,
}

/// What became of a FILE.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum State {
    Done,
    Skipped,
    Failed,
    #[default]
    NotReached,
}

/// The figures of one FILE.
#[derive(Clone, Copy, Default)]
pub(super) struct FileTotals {
    pub state: State,
    pub cases: u64,
    pub faults: u64,
}

/// What the runs of one command have done.
#[derive(Default)]
pub(super) struct Totals {
    /// One for each FILE, in order.
    pub files: Vec<FileTotals>,
    pub cases: u64,
    pub faults: u64,
    pub unproved: u64,
    /// The files that could not be read, and that the run has gone past.
    pub unreadable: u64,
    /// The words that were converted. Only `gray --field` counts them.
    pub words: Option<u64>,
    /// Whether text was copied that may have been meant to be converted.
    pub has_doubtful_text: bool,
    pub threads: usize,
    bytes_read: u64,
    bytes_written: u64,
}

impl Totals {
    /// The totals before any of so many files is reached.
    pub fn new(files: usize, counts_words: bool) -> Self {
        let (files, words) = (vec![FileTotals::default(); files], counts_words.then_some(0));
        Self { files, words, ..Self::default() }
    }

    /// Adds a run on the FILE with this index. The cases of `-e` have no FILE.
    pub fn add(&mut self, index: usize, summary: &Summary) {
        if let Some(file) = self.files.get_mut(index) {
            (file.cases, file.faults) = (summary.cases, summary.fault_count);
        }
        self.cases += summary.cases;
        self.faults += summary.fault_count;
        self.unproved += summary.unproved;
        self.words = self.words.map(|words| words + summary.converted_words);
        self.has_doubtful_text |= summary.has_ignored_fields || summary.has_guessed_comments;
        self.bytes_read += summary.bytes_read;
        self.bytes_written += summary.bytes_written;
    }

    /// How many files are in this state.
    pub fn files_that_are(&self, state: State) -> u64 {
        self.files.iter().filter(|file| file.state == state).count() as u64
    }

    /// Writes the line of `--stats`. `paths` are the FILE arguments.
    pub fn print(
        &self,
        format: StatsFormat,
        paths: &[PathBuf],
        elapsed: Duration,
        vectors: Vectors,
        status: u8,
    ) {
        let seconds = elapsed.as_secs_f64();
        let byte_rate = self.bytes_read as f64 / seconds;
        let case_rate = self.cases as f64 / seconds;
        let threads = self.threads.max(1);
        if let StatsFormat::Text = format {
            return warn(format_args!(
                "{}, {}{} in, {} out, {seconds:.3} s, {}/s, {} cases/s, {}, vectors {vectors}",
                count(self.cases, "case"),
                self.words.map_or(String::new(), |words| count(words, "word") + ", "),
                DecimalBytes(self.bytes_read),
                DecimalBytes(self.bytes_written),
                DecimalBytes(byte_rate as u64),
                HumanCount(case_rate as u64),
                count(threads as u64, "thread"),
            ));
        }
        let mut stats = json!({
            "cases": self.cases,
            "faults": self.faults,
            "unproved": self.unproved,
            "bytes_read": self.bytes_read,
            "bytes_written": self.bytes_written,
            "seconds": seconds,
            "bytes_per_second": byte_rate.round(),
            "cases_per_second": case_rate.round(),
            "threads": threads,
            "vectors": vectors.name(),
            "status": status,
        });
        if let Some(words) = self.words {
            stats["words"] = words.into();
        }
        // The files are added as text, since a JSON value for each would take ten times the memory.
        let files = Vec::from_iter(paths.iter().zip(&self.files).map(file_entry)).join(",");
        let object = stats.to_string();
        let fields = object.strip_suffix('}').expect("an object ends so");
        write_stderr(&format!("{fields},\"files\":[{files}]}}\n"));
    }
}

/// A file's entry in `--stats=json`.
fn file_entry((path, file): (&PathBuf, &FileTotals)) -> String {
    let state = match file.state {
        State::Done => "done",
        State::Skipped => "skipped",
        State::Failed => "failed",
        State::NotReached => "not reached",
    };
    let name = path.to_string_lossy();
    json!({ "name": name, "cases": file.cases, "faults": file.faults, "state": state }).to_string()
}
