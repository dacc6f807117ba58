//! Shows how far a long run has got.

use std::collections::VecDeque;
use std::io::Write;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use indicatif::{DecimalBytes, HumanDuration, ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::failure::warn;

const TICK: Duration = Duration::from_millis(100);
const TICKS_PER_SECOND: usize = 10;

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
    /// `total` gives the number of bytes, if it is known.
    pub fn start(when: When, is_terminal_free: bool, total: impl FnOnce() -> Option<u64>) -> Self {
        let can_draw = !ProgressDrawTarget::stderr().is_hidden();
        let first_drawn_tick = match when {
            When::Always => 1,
            When::Auto if can_draw && is_terminal_free => TICKS_PER_SECOND,
            _ => return Self { bar: ProgressBar::hidden(), ticker: None },
        };
        let total = total();
        let template = if total.is_some() { "{wide_bar} {msg}" } else { "{spinner} {msg}" };
        let bar = ProgressBar::with_draw_target(total, ProgressDrawTarget::hidden())
            .with_style(ProgressStyle::with_template(template).expect("the template is valid"));
        let (stop, stopped) = mpsc::channel();
        let shared_bar = bar.clone();
        let started = Instant::now();
        // This needs a thread of its own, because the run may be deep in a search or a read.
        let ticker = thread::Builder::new().spawn(move || {
            let mut history = History::default();
            for tick in 1.. {
                let is_over = stopped.recv_timeout(TICK) != Err(RecvTimeoutError::Timeout);
                let text = history.describe(started.elapsed(), shared_bar.position(), total);
                if !can_draw && (is_over || tick % TICKS_PER_SECOND == 0) {
                    warn(&text);
                } else if can_draw && tick == first_drawn_tick {
                    shared_bar.set_draw_target(ProgressDrawTarget::stderr());
                }
                if is_over {
                    return shared_bar.finish_and_clear();
                }
                shared_bar.set_message(text);
            }
        });
        Self { bar, ticker: ticker.ok().map(|ticker| (stop, ticker)) }
    }

    pub fn set(&self, bytes: u64) {
        if self.ticker.is_some() {
            self.bar.set_position(bytes);
        }
    }

    /// Takes the bar off the screen while `print` writes there.
    pub fn suspend(&self, print: impl FnOnce()) {
        self.bar.suspend(print);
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

/// The elapsed time and the byte count at each tick of the last second.
struct History(VecDeque<(Duration, u64)>);

impl Default for History {
    fn default() -> Self {
        Self([(Duration::ZERO, 0)].into())
    }
}

impl History {
    /// `calc` speeds up a thousandfold once its searches are over. So the speed is that of the last
    /// second, and the time left is given only while that speed is steady and the run is under way.
    fn describe(&mut self, elapsed: Duration, bytes: u64, total: Option<u64>) -> String {
        self.0.push_back((elapsed, bytes));
        self.0.drain(..self.0.len().saturating_sub(TICKS_PER_SECOND + 1));
        let (middle, last) = (self.0.len() / 2, self.0.len() - 1);
        let speed = self.speed(0, last);
        let is_steady = (0.5..2.0).contains(&(self.speed(middle, last) / self.speed(0, middle)));

        let of_total = total.map_or(String::new(), |total| format!(" of {}", DecimalBytes(total)));
        let mut text =
            format!("{}{of_total}, {}/s", DecimalBytes(bytes), DecimalBytes(speed as u64));
        let is_under_way = |total: u64| bytes >= total / 20 || elapsed.as_secs() >= 10;
        if let Some(total) =
            total.filter(|&total| is_steady && bytes < total && is_under_way(total))
            && let Ok(left) = Duration::try_from_secs_f64((total - bytes) as f64 / speed)
        {
            text += &format!(", {:#} left", HumanDuration(left));
        }
        text
    }

    /// Bytes per second between two ticks.
    fn speed(&self, from: usize, to: usize) -> f64 {
        let [(start, before), (end, after)] = [self.0[from], self.0[to]];
        (after - before) as f64 / (end - start).as_secs_f64()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(bytes_at: impl Fn(u64) -> u64) -> Vec<String> {
        let mut history = History::default();
        (1..30)
            .map(|tick| history.describe(TICK * tick, bytes_at(tick.into()), Some(1_000_000_000)))
            .collect()
    }

    #[test]
    fn a_steady_run_is_told_its_time_left() {
        assert_eq!(
            texts(|tick| tick * 10_000_000)[19],
            "200.00 MB of 1.00 GB, 100.00 MB/s, 8s left"
        );
    }

    #[test]
    fn a_slow_start_is_not_taken_for_the_pace_of_the_run() {
        let texts = texts(|tick| tick.min(12) * 50_000 + tick.saturating_sub(12) * 50_000_000);
        let estimates: Vec<_> = texts.iter().filter_map(|text| text.split(", ").nth(2)).collect();
        assert!(!estimates.is_empty(), "{texts:?}");
        assert!(
            estimates.iter().all(|left| ["0s left", "1s left", "2s left"].contains(left)),
            "{texts:?}"
        );
    }
}
