//! The subcommand `gen`.

use std::ops::RangeInclusive;

use tristream::calc::Buttons;
use tristream::{Amount, Generator, Unsuitable, Workload};

use super::failure::Failure;
use super::output::Target;
use super::platform;
use super::progress::Progress;
use super::values::{self, Running};

#[derive(clap::Args)]
pub(super) struct Options {
    /// What to write
    #[arg(value_parser = values::workload())]
    workload: Workload,

    /// Stop after the case that reaches this size, such as 500M or 2GiB
    #[arg(long, value_name = "SIZE", value_parser = values::size, help_heading = "Size")]
    bytes: Option<u64>,
    /// Stop after this many cases
    #[arg(long, value_name = "N", value_parser = values::quantity, conflicts_with = "bytes")]
    #[arg(help_heading = "Size")]
    cases: Option<u64>,

    #[command(flatten)]
    recipe: Recipe,
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    running: Running,
}

// The options that choose and spell the cases. `bench` takes them too.
#[derive(clap::Args)]
pub(super) struct Recipe {
    /// Seed of the random choices
    #[arg(long, value_name = "N", default_value_t = 1, help_heading = "Cases")]
    pub seed: u64,
    /// Choose only calc targets that have an answer
    #[arg(long, help_heading = "Cases")]
    reachable: bool,
    /// Give every calc case these buttons
    #[arg(long, allow_hyphen_values = true, help_heading = "Cases")]
    buttons: Option<Buttons>,
    /// Give ancient numbers from A to B digits, both included
    #[arg(long, value_name = "A..B", value_parser = digits, help_heading = "Cases")]
    digits: Option<RangeInclusive<u64>>,
    /// Write cases of one line each, such as "2s 42", with no count
    #[arg(long, help_heading = "Cases")]
    pub lines: bool,
}

impl Recipe {
    /// A generator of `workload` with these options, or the reason why they do not suit it.
    pub fn generator(
        &self,
        workload: Workload,
        amount: Option<Amount>,
    ) -> Result<Generator, Unsuitable> {
        let mut generator = Generator::new(workload).seed(self.seed).lines(self.lines);
        generator = amount.into_iter().try_fold(generator, Generator::amount)?;
        generator = self.buttons.into_iter().try_fold(generator, Generator::buttons)?;
        generator = self.digits.clone().into_iter().try_fold(generator, Generator::digits)?;
        if self.reachable { generator.reachable() } else { Ok(generator) }
    }

    /// These options as they are typed in a shell.
    pub fn flags(&self) -> String {
        let digits = self.digits.clone().map(RangeInclusive::into_inner);
        let mut flags = format!("--seed {}", self.seed);
        flags.extend(self.reachable.then_some(" --reachable"));
        flags.extend(self.buttons.map(|buttons| format!(" --buttons '{buttons}'")));
        flags.extend(digits.map(|(fewest, most)| format!(" --digits {fewest}..{most}")));
        flags.extend(self.lines.then_some(" --lines"));
        flags
    }
}

fn digits(text: &str) -> Result<RangeInclusive<u64>, String> {
    let (fewest, most) = text.split_once("..").unwrap_or((text, text));
    Ok(values::quantity(fewest)?..=values::quantity(most.trim_start_matches('='))?)
}

pub(super) fn run(options: &Options) -> Result<(), Failure> {
    let amount = options.cases.map(Amount::Cases).or(options.bytes.map(Amount::Bytes));
    let generator = options.recipe.generator(options.workload, amount);
    let mut generator = generator.map_err(|unsuitable| Failure::Usage(unsuitable.to_string()))?;
    if let Some(threads) = options.running.threads {
        generator = generator.threads(threads);
    }
    let output = options.target.open()?;
    // Into a pipe, the bar is left to the program that reads it. Two would fight over the line.
    let progress = Progress::start(options.running.progress, platform::is_regular(output.file()));
    progress.set_total(|| options.bytes, 0);
    let archive = output.compression.map(|it| generator.archive_writer(output.pipe(), it));
    let failed = |error| Failure::Write(output.name.clone(), error);
    output.fill(archive, |writer| generator.write_to(progress.wrap(writer)).map_err(failed))?;
    output.commit()
}
