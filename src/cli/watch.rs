//! Follows the runs of one command, to describe their faults and update the progress.

use std::ops::ControlFlow;

use tristream::{Fault, Input, Summary, Watcher};

use super::failure::{describe, message, write_stderr};
use super::progress::Progress;

pub(super) struct Watch {
    progress: Progress,
    input_name: String,
    /// The bytes read from all inputs so far.
    bytes_read: u64,
    /// The bytes read from the inputs before the current one.
    bytes_before: u64,
    faults_wanted: u64,
    /// Messages wait here so that all those of a chunk take one write.
    messages: String,
}

impl Watch {
    pub fn new(progress: Progress, faults_wanted: u64) -> Self {
        Self {
            progress,
            input_name: String::new(),
            bytes_read: 0,
            bytes_before: 0,
            faults_wanted,
            messages: String::new(),
        }
    }

    pub fn start_input(&mut self, name: &str, input: &Input, later_files: u64) -> &mut Self {
        self.input_name = name.into();
        self.bytes_before = self.bytes_read;
        self.progress.set_total(|| Some(self.bytes_before + input.size_hint()?), later_files);
        self
    }
}

impl Watcher for Watch {
    fn progress(&mut self, so_far: &Summary) -> ControlFlow<()> {
        if !self.messages.is_empty() {
            self.progress.suspend(|| write_stderr(&self.messages));
            self.messages.clear();
        }
        self.bytes_read = self.bytes_before + so_far.bytes_read;
        self.progress.set(self.bytes_read);
        ControlFlow::Continue(())
    }

    fn fault(&mut self, fault: &Fault) {
        self.faults_wanted -= 1;
        self.messages += &message(describe(&self.input_name, fault));
    }

    fn warning(&mut self, warning: &Fault) {
        self.messages += &message(describe(&self.input_name, warning));
    }

    fn faults_wanted(&self) -> u64 {
        self.faults_wanted
    }
}

/// Parses the value of `--show-faults`.
pub(super) fn faults_wanted(text: &str) -> Result<u64, &'static str> {
    if text == "all" {
        Ok(u64::MAX)
    } else {
        text.parse().or(Err("expected a whole number, or all"))
    }
}
