//! The one timer, of `tristream bench` and of `benches/compare`.

use std::hash::{BuildHasher, RandomState};
use std::io;
use std::ops::RangeInclusive;
use std::process::{Child, ExitStatus};
use std::time::{Duration, Instant};

use wait4::Wait4;

use super::figure::Figure;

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
        self.0.iter().map(|sample| sample.seconds).collect()
    }

    /// The median CPU time.
    pub fn cpu_seconds(&self) -> Option<f64> {
        let times: Option<Figure> = self.0.iter().map(|sample| sample.cpu_seconds).collect();
        times.map(|times| times.median())
    }

    /// The most memory of any run.
    pub fn peak_bytes(&self) -> Option<u64> {
        self.0.iter().filter_map(|sample| sample.peak_bytes).max()
    }
}

/// How many rounds to run: the fewest of `count`, and then more until they have taken `enough`.
pub struct Rounds {
    pub count: RangeInclusive<usize>,
    pub enough: Duration,
}

/// Has `run` run each contender once in every round, so that a noisy spell hits them all alike. It
/// is also told the round, from 1. A contender that fails drops out.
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
