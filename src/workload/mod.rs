//! Generated inputs. A seed gives the same bytes on every platform, with any number of threads.
//!
//! A workload is one sequence of random draws, which is spelled in pieces on all threads. Where the
//! number of draws in a piece is known ahead, its task is a copy of the random generator, and the
//! calling thread only skips those draws. With reachable targets that number is not known, so the
//! calling thread chooses the cases too.

mod ancient;
mod calc;
mod jg;
mod pieces;
mod random;

use std::fmt;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::ops::RangeInclusive;
use std::str::FromStr;

pub use self::pieces::Amount;
use self::pieces::PieceWriter;
pub(crate) use self::random::Random;
use crate::calc::Buttons;
use crate::job::Job;
#[cfg(feature = "archive")]
use crate::stream::{ArchiveWriter, Compression};
use crate::stream::{Settings, check_room_for};

/// A kind of generated input. A workload parses from and prints as its name in `tristream gen`.
///
/// ```
/// use tristream::{Job, Workload};
///
/// assert_eq!("ancient-long".parse(), Ok(Workload::AncientLong));
/// assert_eq!("calc".parse(), Ok(Workload::CalcFew));
/// assert_eq!(Workload::CalcFew.job(), Job::Calc);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Workload {
    /// Both types at random. A fifth of type 0 is random bits.
    Jg,
    /// Every word and every instruction, once.
    JgAll,
    /// Numbers of 1 to 64 digits. `ancient` is short for it.
    AncientShort,
    /// Numbers of 1 to 20,000 digits.
    AncientLong,
    /// One number in each system, each half the size.
    AncientGiant,
    /// 64 random button sets, with random targets. `calc` is short for it.
    CalcFew,
    /// Random button sets out of all, with random targets.
    CalcMany,
    /// Every button set with every target (406 MB).
    CalcAll,
    /// Zero, leading zeros, and all ones and powers of two at the lengths where integers overflow.
    AncientEdges,
    /// The extreme targets and button sets, targets that need the memory, and the longest answers.
    CalcEdges,
}

/// Some text is not the name of a [`Workload`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected a workload, such as jg, calc-few or ancient-short")]
#[non_exhaustive]
pub struct ParseWorkloadError;

impl Workload {
    /// Every workload.
    #[rustfmt::skip]
    pub const ALL: &[Self] = &[
        Self::Jg, Self::JgAll, Self::AncientShort, Self::AncientLong, Self::AncientGiant,
        Self::CalcFew, Self::CalcMany, Self::CalcAll, Self::AncientEdges, Self::CalcEdges,
    ];

    /// The name of the workload in `tristream gen`, such as `calc-few`.
    pub const fn name(self) -> &'static str {
        self.name_and_job().0
    }

    /// The job that reads this workload.
    pub const fn job(self) -> Job {
        self.name_and_job().1
    }

    /// Whether it is a list, which ends by itself and has no random choice.
    fn is_list(self) -> bool {
        matches!(self, Self::JgAll | Self::CalcAll | Self::AncientEdges | Self::CalcEdges)
    }

    const fn name_and_job(self) -> (&'static str, Job) {
        match self {
            Self::Jg => ("jg", Job::Jg),
            Self::JgAll => ("jg-all", Job::Jg),
            Self::AncientShort => ("ancient-short", Job::Ancient),
            Self::AncientLong => ("ancient-long", Job::Ancient),
            Self::AncientGiant => ("ancient-giant", Job::Ancient),
            Self::AncientEdges => ("ancient-edges", Job::Ancient),
            Self::CalcFew => ("calc-few", Job::Calc),
            Self::CalcMany => ("calc-many", Job::Calc),
            Self::CalcAll => ("calc-all", Job::Calc),
            Self::CalcEdges => ("calc-edges", Job::Calc),
        }
    }
}

impl FromStr for Workload {
    type Err = ParseWorkloadError;

    fn from_str(text: &str) -> Result<Self, ParseWorkloadError> {
        match text {
            "calc" => Ok(Self::CalcFew),
            "ancient" => Ok(Self::AncientShort),
            _ => {
                Self::ALL.iter().copied().find(|kind| kind.name() == text).ok_or(ParseWorkloadError)
            }
        }
    }
}

impl fmt::Display for Workload {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

/// An option does not fit the workload.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Unsuitable(&'static str);

/// Writes a [`Workload`]. The same options give the same bytes on any machine and in any release.
///
/// ```
/// use tristream::{Amount, Generator, Workload};
///
/// let generator = Generator::new(Workload::CalcAll).amount(Amount::Cases(2))?.reachable()?;
/// let mut cases = Vec::new();
/// generator.lines(true).write_to(&mut cases)?;
/// assert_eq!(cases, b"1 1\n1 11\n");
/// assert!(Generator::new(Workload::Jg).reachable().is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Generator {
    workload: Workload,
    amount: Amount,
    seed: u64,
    lines: bool,
    digits: Option<RangeInclusive<u64>>,
    calc: calc::CaseFilter,
    pub(crate) settings: Settings,
}

impl Generator {
    /// The `-all` and `-edges` workloads are written whole, and the others stop at 1 MB. The seed is 1.
    pub fn new(workload: Workload) -> Self {
        let amount =
            if workload.is_list() { Amount::Cases(u64::MAX) } else { Amount::Bytes(1_000_000) };
        Self {
            workload,
            amount,
            seed: 1,
            lines: false,
            digits: None,
            calc: calc::CaseFilter::default(),
            settings: Settings::default(),
        }
    }

    /// Stops at this size or number of cases.
    ///
    /// # Errors
    ///
    /// For a number of cases of [`Workload::AncientGiant`].
    pub fn amount(self, amount: Amount) -> Result<Self, Unsuitable> {
        let fits = self.workload != Workload::AncientGiant || matches!(amount, Amount::Bytes(_));
        require(fits, "ancient-giant is always two cases; give its size in bytes")?;
        Ok(Self { amount, ..self })
    }

    /// Makes the random choices from this seed.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Writes one case to a line, as [`Runner::lines`](crate::Runner::lines) reads them, and no count.
    #[must_use]
    pub fn lines(self, lines: bool) -> Self {
        Self { lines, ..self }
    }

    /// Chooses only targets that have an answer.
    ///
    /// # Errors
    ///
    /// Unless the workload is for [`Job::Calc`], with buttons that can reach a target.
    pub fn reachable(self) -> Result<Self, Unsuitable> {
        Self { calc: calc::CaseFilter { is_reachable: true, ..self.calc }, ..self }.check_filter()
    }

    /// Gives every case these buttons.
    ///
    /// # Errors
    ///
    /// If there are none, or the workload is not one that chooses button sets.
    pub fn buttons(self, buttons: Buttons) -> Result<Self, Unsuitable> {
        let fits = self.workload.job() == Job::Calc && self.workload != Workload::CalcEdges;
        require(fits, "only calc-few, calc-many and calc-all take buttons")?;
        require(!buttons.is_empty(), "a case needs at least one button")?;
        Self { calc: calc::CaseFilter { buttons: Some(buttons), ..self.calc }, ..self }
            .check_filter()
    }

    /// Gives the numbers these lengths.
    ///
    /// # Errors
    ///
    /// If the range is empty or starts at 0, or the workload is not one that chooses lengths.
    pub fn digits(self, digits: RangeInclusive<u64>) -> Result<Self, Unsuitable> {
        let fits = matches!(self.workload, Workload::AncientShort | Workload::AncientLong);
        require(fits, "only ancient-short and ancient-long take a range of digits")?;
        let is_valid =
            !digits.is_empty() && *digits.start() > 0 && *digits.end() <= ancient::MOST_DIGITS;
        require(is_valid, "a range of digits goes upward, from at least 1 to at most 1T")?;
        Ok(Self { digits: Some(digits), ..self })
    }

    /// Uses up to this many threads, the calling one included, instead of one for each core. The
    /// output is the same for any number.
    #[must_use]
    pub fn threads(mut self, threads: NonZeroUsize) -> Self {
        self.settings.set_threads(threads);
        self
    }

    /// A writer that compresses into `output`, on the threads that this generator is set to use now.
    #[cfg(feature = "archive")]
    pub fn archive_writer<W: Write>(
        &self,
        output: W,
        compression: Compression,
    ) -> ArchiveWriter<W> {
        ArchiveWriter::sharing(self.settings.clone(), output, compression)
    }

    /// Writes the cases, in large pieces and only from the calling thread.
    ///
    /// # Errors
    ///
    /// If writing fails.
    pub fn write_to(&self, mut writer: impl Write) -> io::Result<()> {
        check_room_for(0)?;
        let Self { ref settings, amount, lines: is_one_line, .. } = *self;
        let out = &mut PieceWriter { writer: &mut writer, settings, amount, is_one_line };
        let (random, digits) = (Random::new(self.seed), self.digits.clone());
        match self.workload {
            Workload::Jg => jg::random(out, random),
            Workload::JgAll => jg::all(out),
            Workload::AncientShort => ancient::random(out, random, digits.unwrap_or(1..=64)),
            Workload::AncientLong => ancient::random(out, random, digits.unwrap_or(1..=20_000)),
            Workload::AncientGiant => ancient::giant(out, random),
            Workload::AncientEdges => ancient::edges(out),
            Workload::CalcFew => calc::few(out, random, self.calc),
            Workload::CalcMany => calc::many(out, random, self.calc),
            Workload::CalcAll => calc::all(out, self.calc),
            Workload::CalcEdges => calc::edges(out, self.calc),
        }?;
        out.writer.flush()
    }

    fn check_filter(self) -> Result<Self, Unsuitable> {
        let is_calc = self.workload.job() == Job::Calc;
        require(is_calc, "only the calc workloads have reachable targets")?;
        let fits =
            !self.calc.is_reachable || self.calc.buttons.is_none_or(Buttons::has_nonzero_digit);
        require(fits, "with no digit from 1 to 9, no target can be reached").map(|()| self)
    }
}

fn require(fits: bool, message: &'static str) -> Result<(), Unsuitable> {
    if fits { Ok(()) } else { Err(Unsuitable(message)) }
}
