//! The subcommand `bench`.

mod figure;
mod json;
mod measure;
mod options;
mod plot;
mod results;
mod table;
mod timer;
mod trial;
mod units;

use std::path::Path;

use self::measure::measure;
pub(super) use self::options::Options;
use super::failure::{Failure, name_of};
use super::output::{OutputFile, print};
use super::{platform, values};

pub(super) fn run(options: &Options) -> Result<(), Failure> {
    if let (Some(script), [workload]) = (&options.supervise, &options.workloads[..]) {
        let judge = values::configure(options.runner(workload.job()), None)?;
        return print(trial::supervise(script, options.timeout, judge));
    }
    let result = measure_and_report(options);
    platform::resume_signals();
    result
}

/// After an interrupt, this reports the inputs that were finished.
fn measure_and_report(options: &Options) -> Result<(), Failure> {
    let sources = options.sources()?;
    let vectors = values::vectors()?;
    let cpu = platform::cpu_name();
    // Opened first, so that a wrong path does not cost the measurements.
    let plot = options.plot.as_deref().map(open_plot).transpose()?;

    let mut measurements = Vec::new();
    for source in &sources {
        let measurement = measure(source, options, vectors);
        if platform::is_interrupted() {
            break;
        }
        let measurement = measurement?;
        if !options.json {
            if measurements.is_empty() {
                print(table::introduction(cpu.as_deref(), vectors))?;
            }
            print(table::block(&measurement))?;
        }
        measurements.push(measurement);
    }
    if measurements.is_empty() {
        return Ok(());
    }
    let curves = results::curves(&measurements);
    if let Some(plot) = plot {
        let picture = results::picture(&measurements, &curves);
        plot.write(|writer, name| {
            let written = picture.and_then(|picture| writer.write_all(picture.as_bytes()));
            written.map_err(|error| Failure::Write(name.into(), error))
        })?;
    }
    if options.json {
        print(format!("{:#}\n", json::report(&measurements, &curves, cpu.as_deref(), vectors)))?;
    } else {
        print(table::growth(&curves))?;
    }

    if measurements.iter().any(results::Measurement::has_failure) {
        return Err(Failure::Content("not every command could be timed".into()));
    }
    Ok(())
}

fn open_plot(path: &Path) -> Result<OutputFile, Failure> {
    if path.extension().is_some_and(|extension| !extension.eq_ignore_ascii_case("svg")) {
        let reason = "--plot writes SVG, so the name must end in .svg";
        return Err(Failure::refusal(name_of(path), reason));
    }
    OutputFile::open(path)
}
