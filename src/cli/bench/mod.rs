//! The subcommand `bench`: its arguments, and the inputs that they ask for.
//!
//! `measure.rs` times everything on one input, and runs each solution through `supervisor.rs`. It
//! returns the rows of `results.rs`. From those, `tables.rs` makes text and Markdown, `export.rs`
//! makes JSON and CSV, and `charts.rs` chooses what `plot.rs` draws. `outputs.rs` writes each to its file.

mod cases;
mod charts;
mod export;
mod measure;
mod outputs;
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

use clap::ArgMatches;
use clap::builder::NonEmptyStringValueParser;
use tristream::calc::Budget;
use tristream::{Amount, Generator, Job, Runner, Vectors, Workload};

use self::measure::measure;
use self::sink::Sink;
use self::solutions::{OWN_NAME, Solution};
use super::failure::{Failure, count, warn};
use super::generate::Recipe;
use super::output::print;
use super::{input, platform, values};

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
    #[arg(long, value_name = "NAME", default_value = OWN_NAME, allow_hyphen_values = true)]
    #[arg(help_heading = "Your own solution")]
    reference: String,
    /// How often to run and judge each command before it is timed
    #[arg(long, value_name = "N", default_value_t = 1, help_heading = "Your own solution")]
    warmup: usize,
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
    /// The numbers of threads to time; the command tristream gets the most [default: 1, and one for each core]
    #[arg(short = 'j', long, value_name = "N,...", value_delimiter = ',')]
    #[arg(value_parser = values::positive, help_heading = "Running")]
    threads: Vec<NonZeroUsize>,
    /// Where the job's answers go, each beside a baseline that converts nothing
    #[arg(long = "sink", value_name = "KIND,...", value_delimiter = ',')]
    #[arg(default_value = "null", help_heading = "Running")]
    sinks: Vec<Sink>,

    /// Write JSON instead of the text, or with =FILE to that file
    #[arg(long, value_name = "FILE", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "-", help_heading = "Reporting")]
    json: Option<PathBuf>,
    /// Write Markdown instead of the text, or with =FILE to that file
    #[arg(long, value_name = "FILE", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "-", help_heading = "Reporting")]
    markdown: Option<PathBuf>,
    /// Write CSV instead of the text, or with =FILE to that file
    #[arg(long, value_name = "FILE", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "-", help_heading = "Reporting")]
    csv: Option<PathBuf>,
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

/// One input to measure.
struct Source {
    /// Under `--input` this only names the job, and the generator is not used.
    workload: Workload,
    generator: Generator,
    /// The name of the workload, or of the user's file.
    name: String,
    /// The command with which a user can make the same cases. The user's file has none.
    gen_command: Option<String>,
}

/// What is the same for every input.
struct Setup<'a> {
    options: &'a Options,
    solutions: Vec<Solution>,
    /// The numbers of threads to time the job on.
    threads: Vec<NonZeroUsize>,
    vectors: Vectors,
}

impl Setup<'_> {
    fn has_commands(&self) -> bool {
        !self.solutions.is_empty()
    }

    /// A line that names the version, the CPU, its cores and the vector level.
    fn machine(&self) -> String {
        let cpu = platform::cpu_name().unwrap_or("an unknown CPU".into());
        let (version, cores) = (env!("CARGO_PKG_VERSION"), count(cores().get() as u64, "core"));
        format!("tristream {version} on {cpu}, {cores}, vectors {}", self.vectors)
    }
}

/// Runs the subcommand. `matches` are the whole command's arguments, from which `options` came.
pub(super) fn run(options: &Options, matches: &ArgMatches) -> Result<(), Failure> {
    if let (Some(script), [workload]) = (&options.supervise, &options.workloads[..]) {
        let judge = values::configure(options.runner(workload.job()), None)?;
        return print(supervisor::supervise(script, options.timeout, judge));
    }
    let result = measure_and_report(options, matches);
    // Measuring has postponed any signal, so that the finished inputs could still be reported.
    platform::resume_signals();
    result
}

fn measure_and_report(options: &Options, matches: &ArgMatches) -> Result<(), Failure> {
    let sources = options.sources().map_err(Failure::Usage)?;
    let solutions = solutions::named(options, matches).map_err(Failure::Usage)?;
    let vectors = values::vectors()?;
    let setup = Setup { options, solutions, threads: options.threads(), vectors };
    // The files are opened first, so that a wrong path does not cost the measurements.
    let outputs = outputs::open(options)?;
    let print_text = |text: String| match outputs.iter().any(|output| output.is_stdout) {
        true => Ok(()),
        false if outputs.is_empty() => print(text),
        // The files are still wanted when the reader of the text has gone, as `head` does.
        false => print(text).or_else(Failure::unless_closed_pipe),
    };

    let mut finished = Vec::new();
    for source in sources {
        let measurement = measure(source, &setup);
        if platform::is_interrupted() {
            break;
        }
        let measurement = measurement?;
        let introduction = finished.is_empty().then(|| tables::introduction(&setup));
        print_text(introduction.unwrap_or_default() + &tables::text(&measurement))?;
        finished.push(measurement);
    }
    if finished.is_empty() {
        return Ok(());
    }

    // Every form is written, even after one has failed, since measuring again may take long.
    let printed = print_text(tables::conclusion(&finished));
    outputs.into_iter().map(|output| output.write(&setup, &finished)).fold(printed, Result::and)?;
    if results::all_rows(&finished).any(|(_, row)| row.runs.is_err()) {
        return Err(Failure::Content("not every command could be timed".into()));
    }
    Ok(())
}

/// The number of cores that this process may use.
fn cores() -> NonZeroUsize {
    thread::available_parallelism().unwrap_or(NonZeroUsize::MIN)
}

/// The first of each value among `items`, in order.
fn distinct<T: PartialEq>(items: &[T]) -> impl Iterator<Item = &T> {
    items.iter().enumerate().filter(|&(at, item)| !items[..at].contains(item)).map(|(_, item)| item)
}

impl Options {
    /// The inputs to measure, which are each workload in turn, or why the options cannot work.
    fn sources(&self) -> Result<Vec<Source>, String> {
        if self.bytes.contains(&0) || self.cases.contains(&0) {
            return Err("--bytes and --cases must be at least 1".into());
        }
        if self.threads.iter().any(|threads| threads.get() > 256) {
            return Err("a run has at most 256 threads".into());
        }
        if self.input.is_some() && self.workloads.len() != 1 {
            return Err("--input needs the name of one job, as in 'bench jg --input FILE'".into());
        }
        let ending = self.plot.as_deref().and_then(Path::extension);
        if ending.is_some_and(|ending| !ending.eq_ignore_ascii_case("svg")) {
            return Err("--plot writes SVG, so the name must end in .svg".into());
        }
        let mut sources = Vec::new();
        for &workload in distinct(&self.workloads) {
            sources.extend(self.sources_of(workload)?);
        }
        if self.workloads.is_empty() {
            // A workload that the user did not name is left out if the options do not suit it.
            // `jg-all` and the edges are for testing, and too small to show a speed.
            let usual = Workload::ALL.iter().filter(|&&it| it != Workload::JgAll);
            let usual = usual.filter(|it| !it.name().ends_with("-edges"));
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
        let (in_bytes, recipe) = (self.cases.is_empty(), self.recipe.flags());
        let mut sources = Vec::new();
        for &size in BTreeSet::from_iter(if in_bytes { &self.bytes } else { &self.cases }) {
            let amount = if in_bytes { Amount::Bytes(size) } else { Amount::Cases(size) };
            let flag = if in_bytes { "--bytes" } else { "--cases" };
            let generator = self.recipe.generator(workload, Some(amount));
            let generator = generator.map_err(|unsuitable| unsuitable.to_string())?;
            let name = self.input.as_deref().map_or(workload.to_string(), input::name);
            let gen_command = format!("tristream gen {workload} {flag} {size} {recipe}");
            let gen_command = self.input.is_none().then_some(gen_command);
            sources.push(Source { workload, generator, name, gen_command });
        }
        Ok(sources)
    }

    /// The numbers of threads to time the job on.
    fn threads(&self) -> Vec<NonZeroUsize> {
        if let Err(error) = thread::Builder::new().spawn(|| ()).map(|thread| thread.join()) {
            warn(format!("no thread can start, so the job is timed on only one: {error}"));
            return vec![NonZeroUsize::MIN];
        }
        let usual = [NonZeroUsize::MIN, cores()];
        distinct(if self.threads.is_empty() { &usual } else { &self.threads }).copied().collect()
    }

    /// A runner that answers, or judges, as the options ask.
    fn runner(&self, job: Job) -> Runner {
        let runner = Runner::new(job).lines(self.recipe.lines);
        if self.shortest { runner.shortest(Budget::default()) } else { runner }
    }

    /// The arguments that make this program work as [`runner`](Self::runner) does, on the most
    /// threads that `-j` lists. Spaces separate them.
    fn job_arguments(&self, job: Job) -> String {
        let lines = if self.recipe.lines { " --lines" } else { "" };
        let shortest = if self.shortest { " --shortest" } else { "" };
        let threads = self.threads.iter().max().map(|most| format!(" -j {most}"));
        format!("{job}{lines}{shortest}{}", threads.unwrap_or_default())
    }
}
