//! Other programs, and the machine that they run on.

use std::fs;
use std::os::unix::process::CommandExt;
use std::process::Command;

use rustix::process::{self, Pid, Signal, WaitOptions};

/// The system's shell, set to run `script` in a process group of its own.
pub fn shell(script: &str) -> Command {
    let mut command = Command::new("sh");
    // Under `stty tostop`, SIGTTOU would stop that group as soon as it wrote to the terminal.
    command.args(["-c", &format!("trap '' TTOU; {script}")]).process_group(0);
    // Setting a user group, even the same one, makes the standard library use `fork`. With
    // `vfork`, the child's peak memory would start at all of ours, mapped code included.
    command.gid(process::getegid().as_raw());
    command
}

/// How a script for [`shell`] writes the value of the environment variable `name`, as one word.
pub fn shell_variable(name: &str) -> String {
    format!("\"${name}\"")
}

/// A shell exits with 128 plus the number of the signal that ended its last program. This is the
/// name of that signal.
pub fn signal_in_exit_code(code: i32) -> Option<&'static str> {
    signal_hook::low_level::signal_name(code - 128)
}

/// On Linux, makes this process the parent of any descendant whose own parent ends.
pub fn adopt_orphans() {
    // Where it fails, only descendants that leave their process group are missed.
    #[cfg(target_os = "linux")]
    let _ = process::set_child_subreaper(Some(process::getpid()));
}

/// Ends the child of [`shell`] with this process id, and the rest of its group.
pub fn kill_group(id: u32) {
    if let Some(group) = Pid::from_raw(id.cast_signed()) {
        // It fails only if there is nothing left to end.
        let _ = process::kill_process_group(group, Signal::KILL);
    }
}

/// Ends what a finished child of [`shell`] has left running: its group, and then every child of
/// this process. After [`adopt_orphans`], those include what left the group, as `timeout` does.
pub fn kill_leftovers(id: u32) {
    kill_group(id);
    // The children of each one that ends are adopted in turn.
    while kill_children() > 0 {}
}

/// Returns how many there were.
fn kill_children() -> usize {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    let ids = entries.filter_map(|entry| Pid::from_raw(entry.file_name().to_str()?.parse().ok()?));
    let mut count = 0;
    for id in ids {
        // Only a child can be waited for.
        let Ok(status) = process::waitpid(Some(id), WaitOptions::NOHANG) else { continue };
        let has_ended = status.is_some()
            || process::kill_process(id, Signal::KILL)
                .and_then(|()| process::waitpid(Some(id), WaitOptions::empty()))
                .is_ok();
        count += usize::from(has_ended);
    }
    count
}

/// The processor's name, if the system tells it.
pub fn cpu_name() -> Option<String> {
    let name = if cfg!(target_os = "macos") {
        let sysctl = Command::new("sysctl").args(["-n", "machdep.cpu.brand_string"]).output();
        String::from_utf8(sysctl.ok()?.stdout).ok()?
    } else {
        let facts = fs::read_to_string("/proc/cpuinfo").ok()?;
        facts.lines().find_map(|line| line.strip_prefix("model name")?.split_once(':'))?.1.into()
    };
    Some(name.trim().to_owned()).filter(|name| !name.is_empty())
}
