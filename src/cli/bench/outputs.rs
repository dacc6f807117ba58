//! Writes the forms of the report besides the text, each to the file that its flag names.

use std::collections::HashMap;
use std::io;
use std::path::Path;

use super::results::Measurement;
use super::{Options, Setup, charts, export, tables};
use crate::cli::failure::Failure;
use crate::cli::input::dash;
use crate::cli::links::Location;
use crate::cli::output::OutputFile;

/// Makes the text of one form of the report.
type Render = fn(&Setup, &[Measurement]) -> io::Result<String>;

/// One form of the report, and its open file.
pub(super) struct Output {
    render: Render,
    file: OutputFile,
    /// Whether the file is standard output, where this form takes the place of the text.
    pub is_stdout: bool,
}

/// Opens the file of each form that is asked for. No two may be the same, or replace `--input`.
pub(super) fn open(options: &Options) -> Result<Vec<Output>, Failure> {
    let forms: [(_, _, Render); _] = [
        ("--json", &options.json, |setup, results| Ok(export::json(setup, results))),
        ("--markdown", &options.markdown, |setup, results| Ok(tables::markdown(setup, results))),
        ("--csv", &options.csv, |_, results| export::csv(results)),
        ("--plot", &options.plot, charts::svg),
    ];
    let input = options.input.as_deref().filter(|input| input.is_file());
    let mut taken = HashMap::<_, _>::from_iter(input.map(|input| (Location::of(input), "--input")));
    let mut outputs = Vec::new();
    for (flag, path, render) in forms {
        let Some(path) = path else { continue };
        let file = OutputFile::open(path, None)?;
        if let Some(other) = taken.insert(location(path), flag) {
            let reason = format!("{other} and {flag} each need a FILE of their own");
            return Err(Failure::refusal(file.name, &reason));
        }
        outputs.push(Output { render, file, is_stdout: location(path) == location(dash()) });
    }
    Ok(outputs)
}

/// Where an output goes. `-` is given the path of standard output, so that the two are equal.
fn location(path: &Path) -> Location {
    Location::of(if path == dash() { Path::new("/dev/stdout") } else { path })
}

impl Output {
    /// Writes this form of the report. It is no failure if the reader has closed the pipe.
    pub fn write(self, setup: &Setup, measurements: &[Measurement]) -> Result<(), Failure> {
        let text = (self.render)(setup, measurements);
        let written = self.file.write(|writer, name| {
            let written = text.and_then(|text| writer.write_all(text.as_bytes()));
            written.map_err(|error| Failure::Write(name.into(), error))
        });
        written.or_else(Failure::unless_closed_pipe)
    }
}
