//! The subcommands `completions` and `man`.

use std::io;

use clap::CommandFactory;
use clap_complete::Shell;
use clap_mangen::Man;

use super::Command;
use super::failure::Failure;
use super::output::{print, stdout_failed};

/// The flags that take a value only after an equals sign. `completions.bash` lists them too.
const OPTIONAL_VALUES: [&str; 5] = ["stats", "header", "json", "markdown", "csv"];

/// Prints the script that makes `shell` complete this command's arguments.
pub(super) fn completions(shell: Shell) -> Result<(), Failure> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "tristream", &mut script);
    let script = String::from_utf8_lossy(&script);
    // These edits make each shell offer file names wherever a FILE can come.
    print(match shell {
        // This call would split file names at spaces. Without it, Bash completes them itself.
        Shell::Bash => {
            script.replace(r#"$(compgen -f "${cur}")"#, "") + include_str!("completions.bash")
        }
        // After `*::`, no flag would be completed after the first file. `=-` marks a flag that
        // takes a value only after an equals sign.
        Shell::Zsh => OPTIONAL_VALUES.iter().fold(script.replace("'*::", "'*:"), |script, flag| {
            script.replace(&format!("'--{flag}=["), &format!("'--{flag}=-["))
        }),
        // Only the flags that demand a value may have `-r`. With `-f`, no file name would follow `--stats`.
        Shell::Fish => {
            let is_optional =
                |line: &str| OPTIONAL_VALUES.iter().any(|it| line.contains(&format!("-l {it} ")));
            let edit = |line: &str| {
                if is_optional(line) {
                    line.replace("' -r -f", "'").replace("' -r", "'")
                } else {
                    line.into()
                }
            };
            script.split_inclusive('\n').map(edit).collect()
        }
        _ => script.into(),
    })
}

/// Prints the manual page, in roff.
pub(super) fn page() -> Result<(), Failure> {
    print(render().map_err(stdout_failed)?)
}

/// One page for everything, where `clap_mangen` alone would refer to a page for each subcommand.
fn render() -> io::Result<Vec<u8>> {
    let mut command = Command::command().disable_help_subcommand(true).disable_help_flag(true);
    command.build();
    let mut page = Vec::new();
    let man = Man::new(command.clone());
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    page.extend(synopsis(&command).bytes());
    man.render_description_section(&mut page)?;
    page.extend(verbatim_help(&command).bytes());
    for subcommand in command.get_subcommands() {
        page.extend(section(subcommand, "TRISTREAM")?.bytes());
    }
    Ok(page)
}

/// A section for `subcommand`, and one for each of its own, such as `gray encode`.
fn section(subcommand: &clap::Command, parent: &str) -> io::Result<String> {
    let man = Man::new(subcommand.clone());
    let mut body = synopsis(subcommand).into_bytes();
    man.render_description_section(&mut body)?;
    man.render_options_section(&mut body)?;
    let body = String::from_utf8_lossy(&body).replace(".SH ", ".SS ") + &verbatim_help(subcommand);
    let title = format!("{parent} {}", subcommand.get_name().to_uppercase());
    let inner = subcommand.get_subcommands().map(|inner| section(inner, &title));
    Ok(format!(".SH \"{title}\"\n{body}{}", inner.collect::<io::Result<String>>()?))
}

fn synopsis(command: &clap::Command) -> String {
    let usage = command.clone().render_usage().to_string();
    format!(".SH SYNOPSIS\n{}", verbatim(usage.trim_start_matches("Usage: ")))
}

/// The sections "Format" and "Example" of the help.
fn verbatim_help(command: &clap::Command) -> String {
    verbatim(&command.get_after_help().map(ToString::to_string).unwrap_or_default())
}

/// A paragraph whose lines are kept as they are.
fn verbatim(text: &str) -> String {
    let text = text.trim_end().replace('\\', "\\e").replace('-', "\\-").replace('\'', "\\(aq");
    format!(".PP\n.nf\n{text}\n.fi\n")
}
