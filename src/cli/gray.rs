//! The subcommand `gray`.

use std::num::NonZeroU16;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use tristream::Runner;
use tristream::gray::{Codec, Radix};

use super::convert;

#[derive(clap::Subcommand)]
pub(super) enum Direction {
    /// Turn plain numbers into Gray code
    #[command(after_help = include_str!("help/gray.txt"))]
    Encode(Options),
    /// Turn Gray code into plain numbers
    #[command(after_help = include_str!("help/gray.txt"))]
    Decode(Options),
}

#[derive(clap::Args)]
#[group(skip)]
pub(super) struct Options {
    /// How the words are written
    #[arg(long, value_name = "RADIX", default_value = "bin", value_parser = radix())]
    from: Radix,
    /// How to write the answers [default: as --from]
    #[arg(long, value_name = "RADIX", value_parser = radix())]
    to: Option<Radix>,
    /// Pad bin and hex answers to this many bits, and refuse a value that needs more
    #[arg(long, value_name = "BITS")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..).try_map(NonZeroU16::try_from))]
    width: Option<NonZeroU16>,
    #[command(flatten)]
    job: convert::Options,
}

fn radix() -> impl TypedValueParser<Value = Radix> {
    let named = |name: String| Radix::ALL.iter().copied().find(|radix| radix.name() == name);
    PossibleValuesParser::new(Radix::ALL.iter().map(|radix| radix.name()))
        .try_map(move |name| named(name).ok_or("no such radix"))
}

/// Returns the exit status.
pub(super) fn run(direction: &Direction) -> u8 {
    let (codec, options) = match direction {
        Direction::Encode(options) => (Codec::ENCODE, options),
        Direction::Decode(options) => (Codec::DECODE, options),
    };
    let codec = codec.from(options.from).to(options.to.unwrap_or(options.from));
    let codec = options.width.map_or(codec, |bits| codec.width(bits));
    convert::run(Runner::gray(codec), &options.job)
}
