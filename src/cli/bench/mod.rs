//! The subcommand `bench`: its arguments, and the inputs that they ask for.
//!
//! `measure.rs` times everything on one input, and runs each solution through `supervisor.rs`.
//! `report.rs` turns the results into tables, JSON or a plot.

mod measure;
mod plot;
mod report;
mod supervisor;
mod timing;
mod units;

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tristream::calc::Budget;
use tristream::{Amount, Generator, Job, Runner, Workload};

use self::measure::{Measurement, measure};
use super::failure::{Failure, name_of};
use super::generate::Recipe;
use super::output::{OutputFile, print};
use super::{platform, values};

#[derive(clap::Args)]
#[group(id = "bench")]
pub(super) struct Options {
    /// What to measure [default: all that suit the options, but the edges]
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

    /// Write JSON instead of a table
    #[arg(long, help_heading = "Reporting")]
    json: bool,
    /// Also draw the times in this SVG file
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
    let vectors = values::vectors()?;
    // The plot's file is opened first, so that a wrong path does not cost the measurements.
    let plot = options.plot.as_deref().map(open_plot).transpose()?;

    let mut finished = Vec::new();
    for source in sources {
        let measurement = measure(source, options, vectors);
        if platform::is_interrupted() {
            break;
        }
        let measurement = measurement?;
        if !options.json {
            if finished.is_empty() {
                print(report::introduction(vectors))?;
            }
            print(report::table(&measurement))?;
        }
        finished.push(measurement);
    }
    if finished.is_empty() {
        return Ok(());
    }

    if let Some(plot) = plot {
        plot.write(|writer, name| {
            let written = report::svg(&finished).and_then(|svg| writer.write_all(svg.as_bytes()));
            written.map_err(|error| Failure::Write(name.into(), error))
        })?;
    }
    if options.json {
        print(format!("{:#}\n", report::json(&finished, vectors, options.recipe.seed)))?;
    } else {
        print(report::growth_tables(&finished))?;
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
            let usual = Workload::ALL.iter().filter(|it| !it.name().ends_with("-edges"));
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

    /// The arguments that make this program do the same as [`runner`](Self::runner).
    fn job_arguments(&self, job: Job) -> Vec<&'static str> {
        let lines = self.recipe.lines.then_some("--lines");
        let shortest = self.shortest.then_some("--shortest");
        [Some(job.name()), lines, shortest].into_iter().flatten().collect()
    }
}
