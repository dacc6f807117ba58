//! Times things in turns, and gives the statistics of their times. `benches/compare` uses it too.

use std::hash::{BuildHasher, RandomState};
use std::io;
use std::ops::RangeInclusive;
use std::process::{Child, ExitStatus};
use std::time::{Duration, Instant};

use distrs::StudentsT;
use wait4::Wait4;

/// How often [`Figure::verdict`] may find a difference where there is none.
const SIGNIFICANCE: f64 = 0.01;

/// What one run cost. CPU time and memory are known only of a process of its own.
#[derive(Clone, Copy)]
pub struct Sample {
    pub seconds: f64,
    pub cpu_seconds: Option<f64>,
    pub peak_bytes: Option<u64>,
}

impl Sample {
    /// The wall time since `started`.
    pub fn since(started: Instant) -> Self {
        Self { seconds: started.elapsed().as_secs_f64(), cpu_seconds: None, peak_bytes: None }
    }

    /// Waits for `child`. The CPU time is the sum over it and the processes that it waited for,
    /// and the memory is that of the largest of them.
    pub fn of_child(child: Child, started: Instant) -> io::Result<(Self, ExitStatus)> {
        let wait4::ResUse { status, rusage } = child.wait4()?;
        let mut sample = Self::since(started);
        // Windows counts the shell alone, without the programs that it runs.
        if cfg!(unix) {
            sample.cpu_seconds = Some((rusage.utime + rusage.stime).as_secs_f64());
            sample.peak_bytes = Some(rusage.maxrss);
        }
        Ok((sample, status))
    }
}

/// One contender's sample from each round.
pub struct Runs(Vec<Sample>);

impl Runs {
    /// The wall times.
    pub fn seconds(&self) -> Figure {
        Figure(self.0.iter().map(|sample| sample.seconds).collect())
    }

    /// The median CPU time.
    pub fn cpu_seconds(&self) -> Option<f64> {
        let times: Option<_> = self.0.iter().map(|sample| sample.cpu_seconds).collect();
        times.map(|times| Figure(times).median())
    }

    /// The most memory of any run.
    pub fn peak_bytes(&self) -> Option<u64> {
        self.0.iter().filter_map(|sample| sample.peak_bytes).max()
    }
}

/// How many rounds to run.
pub struct Rounds {
    /// The fewest and the most.
    pub count: RangeInclusive<usize>,
    /// After the fewest, another round starts only if less time than this has passed.
    pub enough: Duration,
}

/// Calls `run` with each contender and the number of the round, from 1. Each runs once in every
/// round, so that a noisy spell hits them all alike. A contender that fails drops out.
pub fn take_turns<C, E>(
    contenders: &[C],
    rounds: &Rounds,
    mut run: impl FnMut(&C, usize) -> Result<Sample, E>,
) -> Vec<Result<Runs, E>> {
    let mut outcomes: Vec<_> = contenders.iter().map(|_| Ok(Runs(Vec::new()))).collect();
    let mut order: Vec<_> = (0..contenders.len()).collect();
    let started = Instant::now();
    for round in 1..=*rounds.count.end() {
        if round > *rounds.count.start() && started.elapsed() >= rounds.enough {
            break;
        }
        // A run is slowed or helped by what the one before left in the caches. In a fixed order
        // that would pass for a difference between them, so each round is shuffled.
        let random = RandomState::new();
        order.sort_by_key(|index| random.hash_one(index));
        for &index in &order {
            let Ok(Runs(samples)) = &mut outcomes[index] else { continue };
            match run(&contenders[index], round) {
                Ok(sample) => samples.push(sample),
                Err(error) => outcomes[index] = Err(error),
            }
        }
    }
    outcomes
}

/// A measured quantity, as its value in each round. There is at least one value.
#[derive(Clone)]
pub struct Figure(pub Vec<f64>);

impl Figure {
    /// The middle value, or the mean of the middle two.
    pub fn median(&self) -> f64 {
        let sorted = self.sorted();
        f64::midpoint(sorted[(sorted.len() - 1) / 2], sorted[sorted.len() / 2])
    }

    /// The lowest value and the highest.
    pub fn range(&self) -> [f64; 2] {
        let sorted = self.sorted();
        [sorted[0], sorted[sorted.len() - 1]]
    }

    /// The median absolute deviation, as a share of the median. Half of the values lie within it,
    /// and a few outliers do not move it. One value has no spread, and neither has a median of zero.
    pub fn spread(&self) -> Option<f64> {
        let median = self.median();
        let deviations = self.map(|value| (value / median - 1.0).abs());
        (self.0.len() > 1 && median > 0.0).then(|| deviations.median())
    }

    /// The figure with each value converted.
    pub fn map(&self, convert: impl Fn(f64) -> f64) -> Self {
        Self(self.0.iter().copied().map(convert).collect())
    }

    /// Its ratio to `other`, round by round.
    pub fn over(&self, other: &Self) -> Self {
        Self(self.0.iter().zip(&other.0).map(|(this, other)| this / other).collect())
    }

    /// Whether these times are `faster` or `slower` than `other`, or that is `unclear`.
    ///
    /// This is the two-sided paired t-test. It is done on logarithms, because noise tends to
    /// multiply a time rather than add to it.
    pub fn verdict(&self, other: &Self) -> &'static str {
        let differences = self.over(other).map(f64::ln).0;
        if differences.len() < 2 {
            return "unclear";
        }
        let count = differences.len() as f64;
        let mean = differences.iter().sum::<f64>() / count;
        let squares: f64 = differences.iter().map(|difference| (difference - mean).powi(2)).sum();
        let standard_error = (squares / (count - 1.0) / count).sqrt();
        let margin = standard_error * StudentsT::ppf(1.0 - SIGNIFICANCE / 2.0, count - 1.0);
        if mean > margin {
            "slower"
        } else if mean < -margin {
            "faster"
        } else {
            "unclear"
        }
    }

    /// The median as `unit` writes it, and any spread, such as `8.08 ms ±4%`.
    pub fn show(&self, unit: fn(f64) -> String) -> String {
        let spread = self.spread().map(|spread| format!(" ±{:.0}%", 100.0 * spread));
        unit(self.median()) + &spread.unwrap_or_default()
    }

    fn sorted(&self) -> Vec<f64> {
        let mut values = self.0.clone();
        values.sort_by(f64::total_cmp);
        values
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_outlier_does_not_move_the_spread() {
        let times = Figure(vec![0.0099, 0.0101, 0.3, 0.0100, 0.0098]);
        assert_eq!(times.show(super::super::units::time), "10.0 ms ±1%");
        assert_eq!(times.range(), [0.0098, 0.3]);
        assert_eq!(Figure(vec![4.0, 1.0, 2.0, 9.0]).median(), 3.0);
    }

    #[test]
    fn the_verdict_turns_at_the_critical_value_of_t() {
        // Differences of `mean` - 1, `mean` and `mean` + 1 give t = `mean` √3. The tables have
        // 9.925 for two degrees of freedom, which is a `mean` of 5.730.
        let base = Figure(vec![1.0, 50.0, 0.2]);
        let verdict = |mean: f64| {
            let factors = [mean - 1.0, mean, mean + 1.0].map(f64::exp);
            let times = base.0.iter().zip(factors).map(|(time, factor)| time * factor);
            Figure(times.collect()).verdict(&base)
        };
        let verdicts = [-5.74, -5.72, 5.72, 5.74].map(verdict);
        assert_eq!(verdicts, ["faster", "unclear", "unclear", "slower"]);
        assert_eq!(base.verdict(&base), "unclear");
        assert_eq!(Figure(vec![100.0]).verdict(&Figure(vec![1.0])), "unclear");
    }
}
