//! A progress bar for long runs that someone is watching.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

const DELAY: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(100);

const BAR: &str =
    "{wide_bar} {decimal_bytes} of {decimal_total_bytes}, {decimal_bytes_per_sec}, {eta} left";
const SPINNER: &str = "{spinner} {decimal_bytes}, {decimal_bytes_per_sec}, {elapsed}";

/// Counts bytes. It is wiped from the screen when it is dropped.
pub(super) struct Progress(Option<Ticking>);

struct Ticking {
    bar: ProgressBar,
    stop: mpsc::Sender<()>,
    ticker: JoinHandle<()>,
}

impl Progress {
    /// Shows nothing unless standard error is a terminal and `is_terminal_free`. `total` gives the
    /// number of bytes, if it is known.
    pub fn start(is_terminal_free: bool, total: impl FnOnce() -> Option<u64>) -> Self {
        if !is_terminal_free || !io::stderr().is_terminal() {
            return Self(None);
        }
        let total = total();
        let style = ProgressStyle::with_template(if total.is_some() { BAR } else { SPINNER });
        let bar = ProgressBar::with_draw_target(total, ProgressDrawTarget::hidden())
            .with_style(style.expect("the templates are valid"));
        let (stop, stopped) = mpsc::channel();
        let ticked = bar.clone();
        // A thread of its own, because the run may be deep in a search or a read.
        let ticker = thread::Builder::new().spawn(move || {
            if stopped.recv_timeout(DELAY) == Err(RecvTimeoutError::Timeout) {
                ticked.set_draw_target(ProgressDrawTarget::stderr());
                while stopped.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                    ticked.tick();
                }
            }
        });
        Self(ticker.ok().map(|ticker| Ticking { bar, stop, ticker }))
    }

    pub fn set(&self, bytes: u64) {
        if let Some(ticking) = &self.0 {
            ticking.bar.set_position(bytes);
        }
    }

    /// Takes the bar off the screen while `print` writes there.
    pub fn suspend(&self, print: impl FnOnce()) {
        match &self.0 {
            Some(ticking) => ticking.bar.suspend(print),
            None => print(),
        }
    }

    /// Counts the bytes that pass through a reader or a writer.
    pub fn wrap(&self) -> ProgressBar {
        self.0.as_ref().map_or_else(ProgressBar::hidden, |ticking| ticking.bar.clone())
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some(Ticking { bar, stop, ticker }) = self.0.take() {
            drop(stop);
            let _ = ticker.join();
            bar.finish_and_clear();
        }
    }
}
