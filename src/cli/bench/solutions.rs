//! Gives the user's commands their names, from `--command` and `--name`.

use clap::ArgMatches;

use super::Options;

/// The name of the command that runs this program.
pub(super) const OWN_NAME: &str = "tristream";

/// One `--command`.
pub(super) struct Solution {
    /// Its `--name`, or else its script.
    pub name: String,
    pub script: String,
}

/// Returns every `--command`, or why the names cannot work. A `--name` belongs to the `--command`
/// before it, and only `matches` knows the order of different flags.
pub(super) fn named(options: &Options, matches: &ArgMatches) -> Result<Vec<Solution>, String> {
    let bench = matches.subcommand_matches("bench");
    let positions = |flag| bench.and_then(|it| it.indices_of(flag)).into_iter().flatten();
    let unnamed = |script: &String| Solution { name: script.clone(), script: script.clone() };
    let mut solutions: Vec<_> = options.commands.iter().map(unnamed).collect();
    for (name, position) in options.names.iter().zip(positions("names")) {
        let commands_before = positions("commands").filter(|&command| command < position).count();
        match solutions[..commands_before].last_mut() {
            Some(solution) if solution.name == solution.script => solution.name.clone_from(name),
            _ => return Err(format!("--name {name:?} must follow a --command of its own")),
        }
    }

    // Commands with no `--name` may be alike, since timing one script twice shows the noise.
    let others = solutions.iter().map(|solution| solution.name.as_str());
    let names: Vec<_> = [OWN_NAME].into_iter().chain(others).collect();
    for name in options.names.iter().chain([&options.reference]) {
        match names.iter().filter(|&other| other == name).count() {
            0 => return Err(format!("no command is named {name:?}; the names are {names:?}")),
            1 => {}
            _ => return Err(format!("more than one command is named {name:?}")),
        }
    }
    Ok(solutions)
}
