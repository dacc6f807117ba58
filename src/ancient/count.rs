//! Holds the cases to the count that came before them.

use crate::stream::Fault;

/// The end of a message about what may be a word of Gray code with no letter.
pub(super) const TRY_GRAY: &str = "for bare words with no letter, use 'tristream gray'";

/// What the lines so far allow next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Tally {
    /// There has been no case yet, so a count may come. Unless it `is_checked`, it is skipped.
    Start { is_checked: bool },
    /// A count of only zeros and ones was skipped on this line, and nothing has followed it yet.
    SkippedWord(u64),
    /// The cases have no count. A line of digits is then more likely a case that lost its letter.
    Uncounted,
    /// There have been so many `cases` since the count, and so many `doubtful` lines, which have no
    /// letter. Those are faults of their own, and may or may not be meant as cases. So they help to
    /// reach the count, but never exceed it.
    Counted { count: Count, cases: u64, doubtful: u64 },
}

/// A count, and the line that it is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Count {
    line: u64,
    promised: u64,
}

/// More or fewer cases than the count says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Miscount {
    #[error("the count on line {} is {}, but this is case {}", .0.line, .0.promised, .0.promised + 1)]
    More(Count),
    #[error("the count on line {} is {}, but this new count comes after {}", .0.line, .0.promised, too_few(*.1))]
    Interrupted(Count, u64),
    #[error("the count is {}, but the input ends after {}", .0.promised, too_few(*.1))]
    CutOff(Count, u64),
}

fn too_few(cases: u64) -> String {
    match cases {
        0 => format!("0 cases; {TRY_GRAY}"),
        1 => "1 case".into(),
        _ => format!("{cases} cases"),
    }
}

impl Tally {
    /// How many more cases can start without a fault to report.
    pub fn room(self) -> usize {
        let Self::Counted { count, cases, .. } = self else { return usize::MAX };
        // Only the first case past the count is a fault, so after it there is no limit.
        let room = count.promised.checked_sub(cases).and_then(|room| room.try_into().ok());
        room.unwrap_or(usize::MAX)
    }

    /// Whether a line of digits would be a count.
    pub(super) fn allows_count(self) -> bool {
        matches!(self, Self::Start { .. } | Self::Counted { .. })
    }

    /// Whether there has been neither a case nor a count that is checked.
    pub(super) fn is_undecided(self) -> bool {
        matches!(self, Self::Start { .. } | Self::SkippedWord(_))
    }

    /// Counts cases that are known to fit, or whose fault is reported elsewhere.
    pub fn add(&mut self, more: usize) {
        match self {
            Self::Counted { cases, .. } => *cases += more as u64,
            _ if more > 0 => *self = Self::Uncounted,
            _ => {}
        }
    }

    /// Counts one case. Only the first of those too many is a fault.
    pub(super) fn start_case(&mut self) -> Result<(), Miscount> {
        let before = *self;
        self.add(1);
        match before {
            Self::Counted { count, cases, .. } if cases == count.promised => {
                Err(Miscount::More(count))
            }
            _ => Ok(()),
        }
    }

    /// Counts a malformed line that has no letter.
    pub(super) fn add_doubtful(&mut self) {
        match self {
            Self::Counted { doubtful, .. } => *doubtful += 1,
            Self::Start { is_checked: false } | Self::SkippedWord(_) => *self = Self::Uncounted,
            _ => {}
        }
    }

    /// Takes a count, which is a fault if the one before it has not been reached.
    pub(super) fn start_count(&mut self, line: u64, promised: u64) -> Result<(), Miscount> {
        let unmet = self.unmet();
        let could_be_word = itoa::Buffer::new().format(promised).bytes().all(|digit| digit <= b'1');
        *self = match self {
            Self::Start { is_checked: false } if could_be_word => Self::SkippedWord(line),
            Self::Start { is_checked: false } => Self::Uncounted,
            _ => Self::Counted { count: Count { line, promised }, cases: 0, doubtful: 0 },
        };
        unmet.map_or(Ok(()), |(count, cases)| Err(Miscount::Interrupted(count, cases)))
    }

    /// The fault if the input ends here, and the line of the count that it breaks.
    pub(super) fn cut_off(self) -> Option<(u64, Miscount)> {
        self.unmet().map(|(count, cases)| (count.line, Miscount::CutOff(count, cases)))
    }

    /// What to tell the user if the input ends here, though it is no fault.
    pub(super) fn warning(self) -> Option<Fault> {
        let Self::SkippedWord(line) = self else { return None };
        Some(Fault::new(
            line,
            format!("this was taken for a count, and no case follows; {TRY_GRAY}"),
        ))
    }

    /// The count that has not been reached, and how many cases there are.
    fn unmet(self) -> Option<(Count, u64)> {
        let Self::Counted { count, cases, doubtful } = self else { return None };
        (cases + doubtful < count.promised).then_some((count, cases + doubtful))
    }
}
