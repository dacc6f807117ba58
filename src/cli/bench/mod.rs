//! The subcommand `bench`: its arguments, and the inputs that they ask for.
//!
//! `measure.rs` times everything on one input, and runs each solution through `supervisor.rs`. It
//! returns the rows of `results.rs`. From those, `tables.rs` makes text and Markdown, `export.rs`
//! makes JSON and CSV, and `charts.rs` chooses what `plot.rs` draws.

mod cases;
mod charts;
mod export;
mod measure;
mod plot;
mod results;
mod sink;
mod solutions;
mod supervisor;
mod tables;
mod timing;
mod units;

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use clap::builder::NonEmptyStringValueParser;
use tristream::calc::Budget;
use tristream::{Amount, Generator, Job, Runner, Workload};

use self::measure::measure;
use self::results::Measurement;
use self::sink::Sink;
use self::solutions::Solutions;
use super::failure::{Failure, name_of, warn};
use super::generate::Recipe;
use super::output::{OutputFile, print, stdout_failed};
use super::{platform, values};

#[derive(clap::Args)]
#[group(id = "bench")]
pub(super) struct Options {
    /// What to measure [default: all that suit the options, but jg-all and the edges]
    #[arg(value_name = "WORKLOAD", value_parser = values::workload())]
    workloads: Vec<Workload>,

    /// Stop each workload after the case that reaches this size; several sizes show growth
    #[arg(long, value_name = "SIZE,...", value_delimiter = ',', value_parser = values::size)]
    #[arg(default_value = "250M", help_heading = "Size")]
    bytes: Vec<u64>,
    /// Stop after this many cases instead
    #[arg(long, value_name = "N,...", value_delimiter = ',', value_parser = values::quantity)]
    #[arg(conflicts_with = "bytes", help_heading = "Size")]
    cases: Vec<u64>,

    /// Measure this file, compressed or not; WORKLOAD then names its job
    #[arg(long, value_name = "FILE", help_heading = "Cases")]
    #[arg(conflicts_with_all = ["bytes", "cases", "seed", "reachable", "buttons", "digits"])]
    input: Option<PathBuf>,
    #[command(flatten)]
    recipe: Recipe,

    /// Also judge and time this shell command; it can be repeated
    #[arg(long = "command", value_name = "CMD", help_heading = "Your own solution")]
    commands: Vec<String>,
    /// Show the --command before it under this name
    #[arg(long = "name", value_name = "NAME", help_heading = "Your own solution")]
    #[arg(allow_hyphen_values = true, value_parser = NonEmptyStringValueParser::new())]
    names: Vec<String>,
    /// Compare the commands with the one of this name
    #[arg(long, value_name = "NAME", default_value = "tristream", allow_hyphen_values = true)]
    #[arg(help_heading = "Your own solution")]
    reference: String,
    /// How long one run of a command may take
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    #[arg(help_heading = "Your own solution")]
    timeout: Duration,
    /// Find the fewest calc keys, and demand them of each command
    #[arg(long, help_heading = "Your own solution")]
    shortest: bool,

    /// How often to run each [default: 5, or up to 25 while 2 seconds last]
    #[arg(long, value_name = "N", value_parser = values::positive, help_heading = "Running")]
    runs: Option<NonZeroUsize>,
    /// The numbers of threads to show [default: 1, and one for each core]
    #[arg(short = 'j', long, value_name = "N,...", value_delimiter = ',')]
    #[arg(value_parser = values::positive, help_heading = "Running")]
    threads: Vec<NonZeroUsize>,
    /// Where the job's answers go, each beside a baseline that converts nothing
    #[arg(long = "sink", value_name = "KIND,...", value_delimiter = ',')]
    #[arg(default_value = "null", help_heading = "Running")]
    sinks: Vec<Sink>,

    /// Write JSON instead of text
    #[arg(long, group = "format", help_heading = "Reporting")]
    json: bool,
    /// Write Markdown tables instead of text
    #[arg(long, group = "format", help_heading = "Reporting")]
    markdown: bool,
    /// Write CSV instead of text
    #[arg(long, group = "format", help_heading = "Reporting")]
    csv: bool,
    /// Also draw the results in this SVG file
    #[arg(long, value_name = "FILE", help_heading = "Reporting")]
    plot: Option<PathBuf>,

    /// Act as the supervisor of one run of this script, for another `bench`
    #[arg(long, hide = true)]
    supervise: Option<String>,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero()).ok_or("expected a number of seconds above 0")
}

/// One input to measure. Under `--input` there is one of these, and it only names the job.
struct Source {
    workload: Workload,
    generator: Generator,
    /// The command with which a user can make the same cases.
    gen_command: String,
}

pub(super) fn run(options: &Options) -> Result<(), Failure> {
    if let (Some(script), [workload]) = (&options.supervise, &options.workloads[..]) {
        let judge = values::configure(options.runner(workload.job()), None)?;
        return print(supervisor::supervise(script, options.timeout, judge));
    }
    let result = measure_and_report(options);
    // Measuring has postponed any signal, so that the finished inputs could still be reported.
    platform::resume_signals();
    result
}

fn measure_and_report(options: &Options) -> Result<(), Failure> {
    let sources = options.sources().map_err(Failure::Usage)?;
    let solutions = Solutions::new(options).map_err(Failure::Usage)?;
    let vectors = values::vectors()?;
    // The plot's file is opened first, so that a wrong path does not cost the measurements.
    let plot = options.plot.as_deref().map(open_plot).transpose()?;
    let cpu = platform::cpu_name().unwrap_or("an unknown CPU".into());
    let machine = format!("tristream {} on {cpu}, vectors {vectors}", env!("CARGO_PKG_VERSION"));
    let mut threads = &options.threads[..];
    if let Err(error) = thread::Builder::new().spawn(|| ()).map(|thread| thread.join()) {
        warn(format!("no thread can start, so the job is timed on only one: {error}"));
        threads = &[NonZeroUsize::MIN];
    }

    let mut finished = Vec::new();
    for source in sources {
        let measurement = measure(source, options, &solutions, threads, vectors);
        if platform::is_interrupted() {
            break;
        }
        let measurement = measurement?;
        if !(options.json || options.markdown || options.csv) {
            let introduction = finished.is_empty().then(|| tables::introduction(&machine));
            match print(introduction.unwrap_or_default() + &tables::text(&measurement)) {
                // The plot is still wanted when the reader of the text has gone, as `head` does.
                Err(failure) if plot.is_some() => failure.unless_closed_pipe()?,
                printed => printed?,
            }
        }
        finished.push(measurement);
    }
    if finished.is_empty() {
        return Ok(());
    }

    if let Some(plot) = plot {
        plot.write(|writer, name| {
            let svg = charts::svg(&finished, &machine);
            let written = svg.and_then(|svg| writer.write_all(svg.as_bytes()));
            written.map_err(|error| Failure::Write(name.into(), error))
        })?;
    }
    if options.json {
        print(format!("{:#}\n", export::json(&finished, vectors, options.recipe.seed)))?;
    } else if options.csv {
        print(export::csv(&finished).map_err(stdout_failed)?)?;
    } else if options.markdown {
        print(tables::markdown(&finished, &machine))?;
    } else {
        print(tables::growth_text(&finished))?;
    }
    if finished.iter().any(Measurement::has_failure) {
        return Err(Failure::Content("not every command could be timed".into()));
    }
    Ok(())
}

fn open_plot(path: &Path) -> Result<OutputFile, Failure> {
    if path.extension().is_some_and(|extension| !extension.eq_ignore_ascii_case("svg")) {
        let reason = "--plot writes SVG, so the name must end in .svg";
        return Err(Failure::refusal(name_of(path), reason));
    }
    OutputFile::open(path, None)
}

impl Options {
    /// The inputs to measure, which are each workload in turn, or why the options cannot work.
    fn sources(&self) -> Result<Vec<Source>, String> {
        if self.bytes.contains(&0) || self.cases.contains(&0) {
            return Err("--bytes and --cases must be at least 1".into());
        }
        if self.input.is_some() && self.workloads.len() != 1 {
            return Err("--input needs the name of one job, as in 'bench jg --input FILE'".into());
        }
        let mut sources = Vec::new();
        for &workload in &self.workloads {
            sources.extend(self.sources_of(workload)?);
        }
        if self.workloads.is_empty() {
            // A workload that the user did not name is left out if the options do not suit it.
            // `jg-all` and the edges are for testing, and too small to show a speed.
            let is_for_testing =
                |it: Workload| it == Workload::JgAll || it.name().ends_with("-edges");
            let usual = Workload::ALL.iter().filter(|&&it| !is_for_testing(it));
            sources.extend(usual.flat_map(|&it| self.sources_of(it).unwrap_or_default()));
        }
        if sources.is_empty() {
            return Err("no workload suits all of these options".into());
        }
        Ok(sources)
    }

    /// The inputs of one workload, from its smallest size up.
    fn sources_of(&self, workload: Workload) -> Result<Vec<Source>, String> {
        if self.shortest && workload.job() != Job::Calc {
            return Err("--shortest is for calc".into());
        }
        let (flag, sizes, amount): (_, _, fn(u64) -> Amount) = if self.cases.is_empty() {
            ("--bytes", &self.bytes, Amount::Bytes)
        } else {
            ("--cases", &self.cases, Amount::Cases)
        };
        let recipe = self.recipe.flags();
        let mut sources = Vec::new();
        for &size in BTreeSet::from_iter(sizes) {
            let generator = self.recipe.generator(workload, Some(amount(size)));
            let generator = generator.map_err(|unsuitable| unsuitable.to_string())?;
            let gen_command = format!("tristream gen {workload} {flag} {size} {recipe}");
            sources.push(Source { workload, generator, gen_command });
        }
        Ok(sources)
    }

    /// A runner that answers, or judges, as the options ask.
    fn runner(&self, job: Job) -> Runner {
        let runner = Runner::new(job).lines(self.recipe.lines);
        if self.shortest { runner.shortest(Budget::default()) } else { runner }
    }

    /// The arguments that make this program work as [`runner`](Self::runner) does.
    fn job_arguments(&self, job: Job) -> Vec<&'static str> {
        let lines = self.recipe.lines.then_some("--lines");
        let shortest = self.shortest.then_some("--shortest");
        [Some(job.name()), lines, shortest].into_iter().flatten().collect()
    }
}
