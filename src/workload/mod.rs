//! Generated inputs. A seed gives the same bytes on every platform.

mod ancient;
mod calc;
mod emitter;
mod jg;
mod random;

use std::io::{self, Write};

use self::emitter::Emitter;
use self::random::Random;
use crate::Job;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Workload {
    /// Both types at random; a fifth of type 0 is random bits
    Jg,
    /// Every word and every instruction, once
    JgAll,
    /// Numbers of 1 to 64 digits
    AncientShort,
    /// Numbers of 1 to 20,000 digits
    AncientLong,
    /// Two numbers, each half the size
    AncientGiant,
    /// 64 random button sets, with random targets
    CalcFew,
    /// Random button sets out of all, with random targets
    CalcMany,
    /// Every button set with every target (406 MB)
    CalcAll,
}

impl Workload {
    pub fn job(self) -> Job {
        match self {
            Self::Jg | Self::JgAll => Job::Jg,
            Self::AncientShort | Self::AncientLong | Self::AncientGiant => Job::Ancient,
            Self::CalcFew | Self::CalcMany | Self::CalcAll => Job::Calc,
        }
    }

    /// Whether it lists everything, and so ends by itself.
    pub fn is_exhaustive(self) -> bool {
        matches!(self, Self::JgAll | Self::CalcAll)
    }
}

/// Where a workload stops, if it has not run out by then.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Amount {
    /// After the case that reaches this size.
    Bytes(u64),
    Cases(u64),
}

impl Amount {
    pub const ALL: Self = Self::Cases(u64::MAX);
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Recipe {
    pub workload: Workload,
    pub amount: Amount,
    pub seed: u64,
    /// Whether `calc` targets are limited to those with an answer.
    pub reachable: bool,
}

impl Recipe {
    pub fn write(self, writer: &mut dyn Write) -> io::Result<()> {
        let mut emitter = Emitter::new(writer, self.amount);
        let (out, random) = (&mut emitter, &mut Random::new(self.seed));
        match self.workload {
            Workload::Jg => jg::random(out, random),
            Workload::JgAll => jg::all(out),
            Workload::AncientShort => ancient::random(out, random, 64),
            Workload::AncientLong => ancient::random(out, random, 20_000),
            Workload::AncientGiant => ancient::giant(out, random),
            Workload::CalcFew => calc::few(out, random, self.reachable),
            Workload::CalcMany => calc::many(out, random, self.reachable),
            Workload::CalcAll => calc::all(out, self.reachable),
        }?;
        emitter.flush()
    }
}
