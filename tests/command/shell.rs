//! An empty folder with `tristream` on the path, and the samples in `data`.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, thread};

use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_tristream");
pub const JOBS: [&str; 3] = ["jg", "calc", "ancient"];

/// Each job, with a workload of many small cases.
pub const WORKLOADS: [(&str, &str); 3] =
    [("jg", "jg"), ("calc", "calc-few"), ("ancient", "ancient-short")];

/// The exit status with which a shell, or a launcher such as `setsid`, reports a missing program.
const COMMAND_NOT_FOUND: i32 = 127;

pub fn project() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub struct Shell(TempDir);

#[derive(Debug, PartialEq)]
pub struct Outcome {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Shell {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        std::os::unix::fs::symlink(project().join("data"), folder.path().join("data")).unwrap();
        Self(folder)
    }

    /// A shell for a test that needs `probe` to work. Otherwise the test says that it was skipped.
    ///
    /// CI installs every tool, and sets `TRISTREAM_SKIPPED` to the name of a file. A missing tool
    /// then fails the test, and a probe that the machine forbids is listed in that file.
    pub fn that_can(probe: &str) -> Option<Self> {
        let Outcome { status, stderr, .. } = Self::new().run(&format!("set -e; {probe}"));
        if status == 0 {
            return Some(Self::new());
        }
        let test = thread::current();
        let (test, cause) = (test.name().unwrap_or_default(), stderr.trim_end());
        let note = format!("skipped {test}: needs `{probe}`: {cause}\n");
        if let Some(list) = env::var_os("TRISTREAM_SKIPPED") {
            let is_missing = status == COMMAND_NOT_FOUND || probe.starts_with("command -v");
            assert!(!is_missing, "a tool is missing: `{probe}`: {cause}");
            let mut list = File::options().create(true).append(true).open(list).unwrap();
            list.write_all(note.as_bytes()).unwrap();
        }
        // The harness would hide what `eprintln!` writes.
        io::stderr().write_all(note.as_bytes()).unwrap();
        None
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The binary alone, with arguments that blanks separate.
    pub fn tristream(&self, arguments: &str) -> Command {
        let mut command = Command::new(BINARY);
        command.args(arguments.split(' ')).current_dir(self.0.path());
        command
    }

    /// Any program, set to run in this folder with `tristream` on the path.
    pub fn command(&self, program: &str) -> Command {
        let folder = Path::new(BINARY).parent().unwrap().display();
        let mut command = Command::new(program);
        command
            .env("PATH", format!("{folder}:{}", env::var("PATH").unwrap()))
            .env("HOME", self.0.path())
            .current_dir(self.0.path())
            .stdin(Stdio::null());
        command
    }

    /// Runs a Bash script, in which a pipeline fails if any part of it does.
    pub fn run(&self, script: &str) -> Outcome {
        let output = self.command("bash").args(["-o", "pipefail", "-c", script]).output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        // Bash hands its own process to a script's last command. If a signal ends that, no test
        // may take it for an ordinary failure.
        let status = output.status.code().unwrap_or_else(|| panic!("{script}: {}", output.status));
        Outcome { status, stdout, stderr }
    }

    /// The output of a script in which every command must succeed without a message.
    #[track_caller]
    pub fn ok(&self, script: &str) -> String {
        let Outcome { status, stdout, stderr } = self.run(&format!("set -e; {script}"));
        assert_eq!((status, &*stderr), (0, ""), "{script}");
        stdout
    }

    /// The output of a script that must end with `status` and one message.
    #[track_caller]
    pub fn fails(&self, script: &str, status: i32, message: &str) -> String {
        let outcome = self.run(script);
        let expected = format!("tristream: {message}\n");
        assert_eq!((outcome.status, &outcome.stderr), (status, &expected), "{script}");
        outcome.stdout
    }
}
