//! The subcommand `trace`.

use std::fmt::Display;
use std::io::{self, BufRead, BufReader, BufWriter, Write};

use tristream::calc::{Buttons, Key, Machine, Token, tokens};

use super::failure::Failure;
use super::input::{self, dash};
use super::output::{OutputFile, stdout_failed};

#[derive(clap::Args)]
pub(super) struct Options {
    /// The working buttons
    #[arg(long, default_value_t = Buttons::ALL, allow_hyphen_values = true)]
    buttons: Buttons,
    /// The keys to press [default: read from standard input]
    #[arg(value_name = "KEY")]
    keys: Vec<String>,
}

pub(super) fn run(options: &Options) -> Result<(), Failure> {
    let (output, keys) = (OutputFile::open(dash())?, options.keys.join(" "));
    if options.keys.is_empty() {
        output.refuse_as_input(dash())?;
    }
    output.write(|writer, _| {
        let mut tracer =
            Tracer { buttons: options.buttons, writer: BufWriter::new(writer), gap: "" };
        let result = if options.keys.is_empty() {
            let name = input::name(dash());
            let text = input::open(dash(), None)?.into_text();
            let text = text.map_err(|error| Failure::Read(name.clone(), error))?;
            tracer.trace_lines(BufReader::new(text), Some(&name))
        } else {
            tracer.trace_lines(keys.as_bytes(), None)
        };
        tracer.writer.flush().map_err(stdout_failed).and(result)
    })
}

struct Tracer<W> {
    buttons: Buttons,
    writer: W,
    /// What comes before the next table.
    gap: &'static str,
}

impl<W: Write> Tracer<W> {
    /// Writes a table for each line of `text`, which is the file `name` or else the arguments.
    fn trace_lines(&mut self, text: impl BufRead, name: Option<&str>) -> Result<(), Failure> {
        let mut bytes = text.bytes().peekable();
        for line in 1_u64.. {
            if bytes.peek().is_none() {
                break;
            }
            let place = name.map_or(String::new(), |name| format!("{name}:{line}: "));
            let mut failure = None;
            let result = self.trace_line(
                bytes.by_ref().map_while(|it| it.map_err(|error| failure = Some(error)).ok()),
                &place,
            );
            failure.map_or(result, |error| {
                Err(Failure::Read(name.unwrap_or_default().into(), error))
            })?;
            // Before the next read, which may wait for someone who waits for this table.
            self.writer.flush().map_err(stdout_failed)?;
        }
        Ok(())
    }

    fn trace_line(&mut self, line: impl Iterator<Item = u8>, place: &str) -> Result<(), Failure> {
        let mut machine = Machine::new(self.buttons);
        for (number, token) in (1_u64..).zip(tokens(line)) {
            let refuse =
                |cause: &dyn Display| Failure::Content(format!("{place}key {number}: {cause}"));
            if number == 1 {
                self.writer
                    .write_all(std::mem::replace(&mut self.gap, "\n").as_bytes())
                    .map_err(stdout_failed)?;
            }
            match token.map_err(|error| refuse(&error))? {
                Token::Impossible => writeln!(self.writer, "impossible"),
                Token::Key(key) => {
                    machine.press(key).map_err(|error| refuse(&error))?;
                    self.write_step(number == 1, key, &machine)
                }
            }
            .map_err(stdout_failed)?;
        }
        Ok(())
    }

    fn write_step(&mut self, is_first: bool, key: Key, machine: &Machine) -> io::Result<()> {
        if is_first {
            self.write_row([&"key", &"state", &"X", &"operator", &"memory", &"screen"])?;
        }
        let operator = machine.operator().map_or(String::new(), |key| key.to_string());
        self.write_row([
            &key,
            &machine.state(),
            &machine.x(),
            &operator,
            &machine.memory(),
            &machine.screen(),
        ])
    }

    fn write_row(
        &mut self,
        [key, state, x, operator, memory, screen]: [&dyn Display; 6],
    ) -> io::Result<()> {
        writeln!(
            self.writer,
            "{key:<3}  {state:<7}  {x:>9}  {operator:<8}  {memory:>9}  {screen:>9}"
        )
    }
}
