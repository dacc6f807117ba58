//! Holds the cases to the count that came before them.

/// The cases since the last count.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tally {
    count: Option<Count>,
    cases: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Count {
    pub line: u64,
    promised: u64,
}

/// A batch that is not as long as its count says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Miscount {
    #[error("the count on line {} is {}, but this is case {}", .0.line, .0.promised, .0.promised + 1)]
    More(Count),
    #[error("the count on line {} is {}, but this new count comes after {}", .0.line, .0.promised, cases(*.1))]
    Interrupted(Count, u64),
    #[error("the count is {}, but the input ends after {}", .0.promised, cases(*.1))]
    CutOff(Count, u64),
}

fn cases(count: u64) -> String {
    format!("{count} case{}", if count == 1 { "" } else { "s" })
}

impl Tally {
    /// How many more cases can start without a fault to report.
    pub fn room(self) -> u64 {
        self.count.and_then(|count| count.promised.checked_sub(self.cases)).unwrap_or(u64::MAX)
    }

    /// Counts cases that are known to fit, or whose fault is reported elsewhere.
    pub fn add(&mut self, cases: usize) {
        self.cases += cases as u64;
    }

    /// Counts one case. Only the first of those too many is a fault.
    pub fn start_case(&mut self) -> Result<(), Miscount> {
        let exceeded = self.count.filter(|count| count.promised == self.cases);
        self.add(1);
        exceeded.map_or(Ok(()), |count| Err(Miscount::More(count)))
    }

    /// Among uncounted cases, a line of digits is more likely a case that lost its letter.
    pub fn allows_count(self) -> bool {
        self.count.is_some() || self.cases == 0
    }

    pub fn start_batch(&mut self, line: u64, promised: u64) -> Result<(), Miscount> {
        let old = std::mem::replace(self, Self { count: Some(Count { line, promised }), cases: 0 });
        old.unmet().map_or(Ok(()), |count| Err(Miscount::Interrupted(count, old.cases)))
    }

    /// The fault if the input ends here, and the line of the count that it breaks.
    pub fn cut_off(self) -> Option<(u64, Miscount)> {
        self.unmet().map(|count| (count.line, Miscount::CutOff(count, self.cases)))
    }

    fn unmet(self) -> Option<Count> {
        self.count.filter(|count| self.cases < count.promised)
    }
}
