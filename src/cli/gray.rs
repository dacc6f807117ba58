//! The flags of the subcommand `gray`.

use std::num::NonZeroU16;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use tristream::Runner;
use tristream::gray::{Codec, Comments, Fields, Radix};

use super::convert;

#[derive(clap::Subcommand)]
pub(super) enum Direction {
    /// Turn ordinary numbers into Gray code
    #[command(after_help = include_str!("help/gray.txt"))]
    Encode(Options),
    /// Turn Gray code into ordinary numbers
    #[command(after_help = include_str!("help/gray.txt"))]
    Decode(Options),
}

#[derive(clap::Args)]
#[group(id = "gray")]
// Every case of `gray` is one line anyway.
#[command(mut_arg("lines", |lines| lines.hide(true)))]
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
    /// Convert the words in these fields, such as 2, 2,4, 2-4, 3- or - for all, and copy the rest
    #[arg(long, value_name = "LIST", allow_hyphen_values = true, conflicts_with = "with_input")]
    field: Option<Fields>,
    /// Separate fields at this character, or \t for a tab [default: at runs of blanks]
    #[arg(short, long, value_name = "CHAR", requires = "field", value_parser = delimiter)]
    delimiter: Option<u8>,
    /// Whether # and // start comments and @1F is an address; auto refuses a line that could be either [default: auto]
    #[arg(long, value_name = "WHEN", requires = "field", value_parser = comments())]
    comments: Option<Comments>,
    /// What to do with a chosen field that is missing, empty or no word [default: abort]
    #[arg(long, value_name = "MODE", requires = "field", value_parser = ["abort", "ignore"])]
    invalid: Option<String>,
    /// Copy the first line that is not blank, or the first N
    #[arg(long, value_name = "N", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "1")]
    header: Option<u64>,
    #[command(flatten)]
    job: convert::Options,
}

fn radix() -> impl TypedValueParser<Value = Radix> {
    PossibleValuesParser::new(Radix::ALL.iter().map(|radix| radix.name()))
        .try_map(|name| name.parse::<Radix>())
}

fn comments() -> impl TypedValueParser<Value = Comments> {
    PossibleValuesParser::new(["auto", "always", "never"]).map(|name| match &*name {
        "always" => Comments::Always,
        "never" => Comments::Never,
        _ => Comments::Auto,
    })
}

fn delimiter(text: &str) -> Result<u8, &'static str> {
    match *text.as_bytes() {
        [b'\\', b't'] => Ok(b'\t'),
        [b'"' | b'\n' | b'\r'] => Err("a double quote or a line end cannot separate fields"),
        // An answer with that digit would be read back as several fields.
        [b'0'..=b'9' | b'a'..=b'f'] => Err("a digit cannot separate fields"),
        [byte] => Ok(byte),
        _ => Err(r"expected one ASCII character, or \t for a tab"),
    }
}

/// Returns the exit status.
pub(super) fn run(direction: &Direction) -> u8 {
    let (codec, options) = match direction {
        Direction::Encode(options) => (Codec::ENCODE, options),
        Direction::Decode(options) => (Codec::DECODE, options),
    };
    let codec = codec.from(options.from).to(options.to.unwrap_or(options.from));
    let codec = options.width.map_or(codec, |bits| codec.width(bits));
    let codec = options.field.map_or(codec, |fields| codec.fields(fields));
    let codec = options.delimiter.map_or(codec, |delimiter| codec.delimiter(delimiter));
    let codec = options.comments.map_or(codec, |comments| codec.comments(comments));
    let codec = codec.ignore_invalid(options.invalid.as_deref() == Some("ignore"));
    let codec = codec.header(options.header.unwrap_or(0));
    convert::run(Runner::gray(codec), &options.job, options.field.is_some())
}
