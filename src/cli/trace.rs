//! The subcommand `trace`.

use std::fmt::Display;
use std::io::{self, BufRead, BufReader, BufWriter, Cursor, Read, Write};

use tristream::calc::{Buttons, Key, Machine, Token, tokens};

use super::failure::Failure;
use super::input::{self, dash};
use super::output::{OutputFile, stdout_failed};

/// The first row of a table. The columns are those of [`write_row`].
const HEADING: &str = "key  state            X  operator     memory     screen";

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
    let output = OutputFile::open(dash(), None)?;
    let text: Box<dyn Read> = if options.keys.is_empty() {
        output.refuse_as_input(dash())?;
        Box::new(input::open(dash(), None)?.into_text().map_err(input::unreadable(dash()))?)
    } else {
        Box::new(Cursor::new(options.keys.join(" ")))
    };
    output.write(|writer, _| trace_lines(BufReader::new(text), BufWriter::new(writer), options))
}

/// Writes a table for each line of `text`. A line is read a byte at a time, as it can be of any length.
fn trace_lines(text: impl BufRead, mut out: impl Write, options: &Options) -> Result<(), Failure> {
    let mut bytes = text.bytes().peekable();
    let mut follows_table = false;
    let mut line_number = 0_u64;
    while bytes.peek().is_some() {
        line_number += 1;
        // An error ends the line early, and is reported in place of what that makes of the line.
        let mut read = Ok(());
        let line = bytes.by_ref().map_while(|byte| byte.map_err(|error| read = Err(error)).ok());
        let traced = trace_line(line, options.buttons, &mut follows_table, &mut out);
        // The next read may wait for someone who waits for this table.
        out.flush().map_err(stdout_failed)?;
        read.map_err(input::unreadable(dash()))?;
        if let (Err(Failure::Content(cause)), []) = (&traced, &options.keys[..]) {
            let name = input::name(dash());
            return Err(Failure::Content(format!("{name}:{line_number}: {cause}")));
        }
        traced?;
    }
    Ok(())
}

/// Writes the table for one line. A blank line goes before it if it `follows_table`, which it then sets.
fn trace_line(
    line: impl Iterator<Item = u8>,
    buttons: Buttons,
    follows_table: &mut bool,
    out: &mut impl Write,
) -> Result<(), Failure> {
    let mut machine = Machine::new(buttons);
    for (number, token) in (1_u64..).zip(tokens(line)) {
        let refuse = |cause: &dyn Display| Failure::Content(format!("key {number}: {cause}"));
        if number == 1 && *follows_table {
            writeln!(out).map_err(stdout_failed)?;
        }
        *follows_table = true;
        let Token::Key(key) = token.map_err(|error| refuse(&error))? else {
            // This token comes only at the end of a line that has no other.
            return writeln!(out, "impossible").map_err(stdout_failed);
        };
        machine.press(key).map_err(|error| refuse(&error))?;
        if number == 1 {
            writeln!(out, "{HEADING}").map_err(stdout_failed)?;
        }
        write_row(key, &machine, out).map_err(stdout_failed)?;
    }
    Ok(())
}

/// Writes `key`, and the calculator as that has left it.
fn write_row(key: Key, machine: &Machine, out: &mut impl Write) -> io::Result<()> {
    let (state, x) = (machine.state(), machine.x());
    let operator = machine.operator().map_or(String::new(), |key| key.to_string());
    let (memory, screen) = (machine.memory(), machine.screen());
    writeln!(out, "{key:<3}  {state:<7}  {x:>9}  {operator:<8}  {memory:>9}  {screen:>9}")
}
