//! The `tristream` command. It is a client of the library's public API, like any other program.

mod cli;

fn main() -> std::process::ExitCode {
    cli::main()
}
