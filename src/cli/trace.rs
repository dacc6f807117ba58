//! The subcommand `trace`.

use std::fmt::Display;
use std::io::{self, BufRead, BufWriter, Write};

use super::failure::Failure;
use super::input::{Input, dash};
use super::output::{Output, stdout_failed};
use crate::calc::{Buttons, Key, Machine};
use crate::judge::{AnswerReader, Token, next_token};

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
    let output = Output::stdout()?;
    let mut tracer = Tracer { buttons: options.buttons, writer: BufWriter::new(output.writer()) };
    let result = if options.keys.is_empty() {
        output.check_apart_from(dash())?;
        let input = Input::open(dash())?;
        tracer.trace_lines(input.text(), Some(&input.name))
    } else {
        tracer.trace_lines(options.keys.join(" ").as_bytes(), None)
    };
    tracer.writer.flush().map_err(stdout_failed).and(result)
}

struct Tracer<W> {
    buttons: Buttons,
    writer: W,
}

impl<W: Write> Tracer<W> {
    /// Writes a table for each line of `text`, which is the file `name` or else the arguments.
    fn trace_lines(&mut self, text: impl BufRead, name: Option<&str>) -> Result<(), Failure> {
        let read_failed = |error| Failure::File(name.unwrap_or_default().into(), error);
        let mut reader = AnswerReader(text);
        let mut gap = "";
        for line in 1_u64.. {
            let mut machine = Machine::new(self.buttons);
            let mut pressed = 0_u64;
            while let Some(token) = next_token(&mut reader).map_err(read_failed)? {
                if pressed == 0 {
                    write!(self.writer, "{}", std::mem::replace(&mut gap, "\n"))
                        .map_err(stdout_failed)?;
                }
                pressed += 1;
                let refuse = |cause: &dyn Display| {
                    let place = name.map_or(String::new(), |name| format!("{name}:{line}: "));
                    Failure::Content(format!("{place}key {pressed}: {cause}"))
                };
                match token {
                    Token::Impossible if pressed == 1 => writeln!(self.writer, "impossible"),
                    Token::Impossible => {
                        return Err(refuse(&"'impossible' must be alone on its line"));
                    }
                    Token::Unknown(cause) => return Err(refuse(&cause)),
                    Token::Key(key) => {
                        machine.press(key).map_err(|error| refuse(&error))?;
                        self.write_step(pressed == 1, key, &machine)
                    }
                }
                .map_err(stdout_failed)?;
            }
            // Before the next read, which may wait for someone who waits for this table.
            self.writer.flush().map_err(stdout_failed)?;
            if reader.0.skip_until(b'\n').map_err(read_failed)? == 0 {
                break;
            }
        }
        Ok(())
    }

    fn write_step(&mut self, is_first: bool, key: Key, machine: &Machine) -> io::Result<()> {
        if is_first {
            self.write_row([&"key", &"state", &"X", &"operator", &"memory", &"screen"])?;
        }
        let operator = machine.operator().map_or("", Key::name);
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
