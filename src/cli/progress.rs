//! What standard error shows during a run: how far it has got, and the faults that it goes past.

use std::fmt::Display;
use std::io::Write;
use std::ops::ControlFlow;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use indicatif::{DecimalBytes, HumanDuration, ProgressBar, ProgressDrawTarget, ProgressStyle};
use tristream::{Fault, Input, Summary, Watcher};

use super::failure::{count, describe, message, warn, write_stderr};

/// How often the figures are renewed, and how long `--progress auto` waits before it draws.
const TICK: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(super) enum When {
    /// A bar after a second, on a terminal that is not in use for cases or answers
    Auto,
    Never,
    /// A bar, or a line each second where no bar can be drawn
    Always,
}

/// Counts bytes. Dropping it clears the bar from the screen.
pub(super) struct Progress {
    bar: ProgressBar,
    /// The thread that shows the count. Dropping the sender stops it.
    ticker: Option<(mpsc::Sender<()>, JoinHandle<()>)>,
}

impl Progress {
    /// Starts with no total. `When::Auto` shows a bar only if `is_terminal_free`.
    pub fn start(when: When, is_terminal_free: bool) -> Self {
        let can_draw = !ProgressDrawTarget::stderr().is_hidden();
        let is_shown = when == When::Always || (when == When::Auto && can_draw && is_terminal_free);
        if !is_shown {
            return Self { bar: ProgressBar::hidden(), ticker: None };
        }
        let bar = ProgressBar::no_length().with_style(style(None));
        if when == When::Auto {
            bar.set_draw_target(ProgressDrawTarget::hidden());
        }
        let (stop, stopped) = mpsc::channel();
        let shared = bar.clone();
        // This needs a thread of its own, because the run may be deep in a search or a read.
        let ticker = thread::Builder::new().spawn(move || {
            let mut pace = Pace::default();
            let mut next_text = || {
                pace.describe(shared.elapsed(), shared.position(), shared.length())
                    + &shared.prefix()
            };
            while stopped.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                if shared.is_hidden() {
                    shared.set_draw_target(ProgressDrawTarget::stderr());
                }
                if can_draw { shared.set_message(next_text()) } else { warn(next_text()) }
            }
            if can_draw { shared.finish_and_clear() } else { warn(next_text()) }
        });
        Self { bar, ticker: ticker.ok().map(|ticker| (stop, ticker)) }
    }

    /// Sets the count at which the current file ends, if `total` can tell. The `later_files` are not
    /// open yet, so only their number is shown.
    pub fn set_total(&self, total: impl FnOnce() -> Option<u64>, later_files: usize) {
        if self.ticker.is_none() {
            return;
        }
        let total = total();
        self.bar.set_style(style(total));
        match total {
            Some(total) => self.bar.set_length(total),
            None => self.bar.unset_length(),
        }
        self.bar.set_prefix(match later_files {
            0 => String::new(),
            _ => format!(", then {}", count(later_files as u64, "more file")),
        });
    }

    /// Counts the bytes that pass through `writer`.
    pub fn wrap(&self, writer: impl Write) -> impl Write {
        self.bar.wrap_write(writer)
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((stop, ticker)) = self.ticker.take() {
            drop(stop);
            let _ = ticker.join();
        }
    }
}

fn style(total: Option<u64>) -> ProgressStyle {
    let template = if total.is_some() { "{wide_bar} {msg}" } else { "{spinner} {msg}" };
    ProgressStyle::with_template(template).expect("the template is valid")
}

/// Where the run stood at the last tick.
#[derive(Default)]
struct Pace {
    elapsed: Duration,
    bytes: u64,
    /// Bytes per second since the tick before.
    speed: f64,
}

impl Pace {
    /// `calc` speeds up a thousandfold once its searches are over. So the speed is that of the last
    /// tick, and the time left is given only while that speed is steady and the run is under way.
    fn describe(&mut self, elapsed: Duration, bytes: u64, total: Option<u64>) -> String {
        let speed = (bytes - self.bytes) as f64 / (elapsed - self.elapsed).as_secs_f64();
        let is_steady = (0.5..2.0).contains(&(speed / self.speed));
        *self = Self { elapsed, bytes, speed };

        let (done, rate) = (DecimalBytes(bytes), DecimalBytes(speed as u64));
        let Some(total) = total else { return format!("{done}, {rate}/s") };
        // The total can be an estimate, and a file can grow.
        let text = format!("{done} of {}, {rate}/s", DecimalBytes(total.max(bytes)));
        // Before a twentieth of the input or ten seconds, an estimate would mostly reflect start-up.
        let is_under_way = bytes < total && (bytes >= total / 20 || elapsed.as_secs() >= 10);
        match Duration::try_from_secs_f64(total.saturating_sub(bytes) as f64 / speed) {
            Ok(left) if is_steady && is_under_way => {
                format!("{text}, {:#} left", HumanDuration(left))
            }
            _ => text,
        }
    }
}

/// Follows the runs of one command, to describe their faults and update the progress.
pub(super) struct Watch {
    progress: Progress,
    /// How many more faults to describe.
    faults_wanted: u64,
    input_name: String,
    /// The bytes read from the inputs before the current one.
    bytes_before: u64,
    /// Messages wait here so that all those of a chunk take one write.
    messages: String,
}

impl Watch {
    pub fn new(progress: Progress, faults_wanted: u64) -> Self {
        let (input_name, messages) = (String::new(), String::new());
        Self { progress, faults_wanted, input_name, bytes_before: 0, messages }
    }

    /// Prepares for a run on `input`, which `later_files` will follow.
    pub fn start_input(&mut self, name: &str, input: &Input, later_files: usize) {
        self.input_name = name.into();
        self.bytes_before = self.progress.bar.position();
        self.progress.set_total(|| Some(self.bytes_before + input.size_hint()?), later_files);
    }

    /// The bar, for runs on other threads to add their bytes to.
    pub fn bar(&self) -> ProgressBar {
        self.progress.bar.clone()
    }

    /// Describes the faults of an input that another thread has answered, as far as they are wanted.
    pub fn report_input(&mut self, name: &str, faults: &[Fault], later_files: usize) {
        self.progress.set_total(|| None, later_files);
        for (fault, _) in faults.iter().zip(0..self.faults_wanted) {
            self.faults_wanted -= 1;
            self.warn(describe(name, fault));
        }
    }

    /// Writes one message, clear of the bar.
    pub fn warn(&self, text: impl Display) {
        self.progress.bar.suspend(|| warn(text));
    }
}

impl Watcher for Watch {
    fn progress(&mut self, so_far: &Summary) -> ControlFlow<()> {
        if !self.messages.is_empty() {
            self.progress.bar.suspend(|| write_stderr(&self.messages));
            self.messages.clear();
        }
        self.progress.bar.set_position(self.bytes_before + so_far.bytes_read);
        ControlFlow::Continue(())
    }

    fn fault(&mut self, fault: &Fault) {
        self.faults_wanted -= 1;
        self.warning(fault);
    }

    fn warning(&mut self, warning: &Fault) {
        self.messages += &message(describe(&self.input_name, warning));
    }

    fn faults_wanted(&self) -> u64 {
        self.faults_wanted
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The text after each second of a run over 1 GB.
    fn texts<const N: usize>(megabytes: [u64; N]) -> [String; N] {
        let mut pace = Pace::default();
        megabytes
            .map(|done| pace.describe(pace.elapsed + TICK, done * 1_000_000, Some(1_000_000_000)))
    }

    #[test]
    fn a_steady_run_is_told_its_time_left() {
        assert_eq!(texts([100, 200])[1], "200.00 MB of 1.00 GB, 100.00 MB/s, 8s left");
    }

    #[test]
    fn a_total_that_is_passed_grows() {
        assert_eq!(texts([600, 1200])[1], "1.20 GB of 1.20 GB, 600.00 MB/s");
    }

    #[test]
    fn a_slow_start_is_not_taken_for_the_pace_of_the_run() {
        let texts = texts([1, 2, 3, 200, 400, 600]);
        let estimates: Vec<_> = texts.iter().filter_map(|text| text.split(", ").nth(2)).collect();
        assert_eq!(estimates, ["3s left", "2s left"]);
    }
}
