//! The `tristream` command.

fn main() -> std::process::ExitCode {
    tristream::cli::main()
}
