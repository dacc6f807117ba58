//! Gives the commands their names, from `--command`, `--name` and `--reference`.

use clap::CommandFactory;

use super::Options;
use crate::cli::Command;

/// The commands to time. Command 0 is this program, and the user's commands follow it.
pub(super) struct Solutions {
    /// The name of every command. Without a `--name`, it is the command's script.
    pub names: Vec<String>,
    /// The number of the command that the others are compared with.
    pub reference: usize,
}

impl Solutions {
    /// Returns the commands that the options ask for, or why their names cannot work.
    pub fn new(options: &Options) -> Result<Self, String> {
        // A `--name` belongs to the `--command` before it. `Options` does not keep the order of
        // different flags, so the arguments are parsed again for their positions.
        let matches = Command::command().get_matches();
        let bench = matches.subcommand_matches("bench");
        let positions = |flag| bench.and_then(|it| it.indices_of(flag)).into_iter().flatten();

        let mut names = [&["tristream".into()], &options.commands[..]].concat();
        let mut last_named = 0;
        for (name, position) in options.names.iter().zip(positions("names")) {
            let number = positions("commands").filter(|&command| command < position).count();
            if number == last_named {
                return Err(format!("--name {name:?} must follow a --command of its own"));
            }
            (names[number], last_named) = (name.clone(), number);
        }

        let find = |name: &String| {
            let mut numbers = (0..names.len()).filter(|&number| names[number] == *name);
            match (numbers.next(), numbers.next()) {
                (Some(number), None) => Ok(number),
                (None, _) => Err(format!("no command is named {name:?}; the names are {names:?}")),
                _ => Err(format!("more than one command is named {name:?}")),
            }
        };
        // Only the given names must be unique, since timing one script twice shows the noise.
        options.names.iter().try_for_each(|name| find(name).map(drop))?;
        let reference = find(&options.reference)?;
        Ok(Self { names, reference })
    }
}
