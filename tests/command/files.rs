//! Reads and writes that fail, shared descriptors, and `-o`.

use std::fs;
use std::io::{Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use crate::shell::{JOBS, Shell};

#[test]
fn a_file_that_cannot_be_read_is_named() {
    let shell = Shell::new();
    for job in JOBS {
        let missing = "gone: No such file or directory (os error 2)";
        let answers = shell.fails(&format!("tristream {job} data/{job}.in gone"), 2, missing);
        assert_eq!(answers, shell.ok(&format!("tristream {job} data/{job}.in")));
        shell.fails(&format!("tristream {job} data"), 2, "data: Is a directory (os error 21)");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_named() {
    let shell = Shell::new();
    let full = "No space left on device (os error 28)";
    shell.fails("tristream jg data/jg.in -o /dev/full", 2, &format!("/dev/full: {full}"));
    for arguments in
        ["jg data/jg.in", "gen jg", "check jg data/jg.in data/jg.out", "trace 1", "man", "--help"]
    {
        shell.fails(&format!("tristream {arguments} >/dev/full"), 2, &format!("<stdout>: {full}"));
    }
}

#[test]
fn a_write_that_fails_on_the_last_byte_is_a_failure() {
    let shell = Shell::new();
    // With its letter, space and line feed, the answer is one byte over the limit of 1 KiB.
    shell.write("in", format!("b {}\n", "1".repeat(1022)));
    shell.write("old", "old");
    let script = "ulimit -f 1; tristream ancient --compact in";
    shell.fails(&format!("{script} >out"), 2, "<stdout>: File too large (os error 27)");
    shell.fails(&format!("{script} -o old"), 2, "old: File too large (os error 27)");
    assert_eq!((shell.read("out").len(), &*shell.read("old")), (1024, "old"));
}

#[test]
fn shared_descriptors_keep_their_order() {
    let shell = Shell::new();
    let answers = shell.ok("tristream gen jg --bytes 5M >in; tristream jg in");
    for script in [
        "echo first >out; tristream jg in >>out; echo last >>out",
        "{ echo first; tristream jg in; echo last; } >out",
        "{ echo first; tristream jg in -o /dev/stdout; echo last; } >out",
    ] {
        shell.ok(script);
        assert!(shell.read("out") == format!("first\n{answers}last\n"), "{script}");
    }
}

#[test]
fn appending_to_the_input_is_refused() {
    let shell = Shell::new();
    shell.write("in", "b 101\n");
    let refusal = "the input is also the output; -o can replace it safely";
    shell.fails("tristream ancient in >>in", 2, &format!("in: {refusal}"));
    shell.fails("tristream ancient <in >>in", 2, &format!("<stdin>: {refusal}"));
    assert_eq!(shell.read("in"), "b 101\n");
}

#[test]
fn an_input_that_shrinks_is_a_read_error() {
    let shell = Shell::new();
    shell.ok("tristream gen jg --bytes 30M >in");
    let mut command = shell.tristream("jg -j 2 in");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // The run has begun, and cannot get far while its answers are not read.
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    shell.write("in", "");
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert_eq!(output.stderr, b"tristream: in: the file shrank while it was being read\n");
}

#[test]
fn a_fault_leaves_the_old_output() {
    let shell = Shell::new();
    shell.ok("mkdir out; echo old >out/old; { tristream gen jg; echo 7; } >in");
    for script in ["in -o out/old", "in -o out/new", "data/jg.in gone -o out/old"] {
        assert_ne!(shell.run(&format!("tristream jg {script}")).status, 0);
        assert_eq!(shell.ok("ls -A out; cat out/old"), "old\nold\n");
    }
}

#[test]
fn a_signal_leaves_the_old_output() {
    let shell = Shell::new();
    let text = shell.ok("mkdir out; echo old >out/old; tristream gen jg --bytes 5M");
    for signal in [Signal::TERM, Signal::KILL] {
        let mut child = shell.tristream("jg -o out/old").stdin(Stdio::piped()).spawn().unwrap();
        let mut input = child.stdin.take().unwrap();
        input.write_all(text.as_bytes()).unwrap();
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert!(!child.wait().unwrap().success());
        assert_eq!(shell.ok("ls -A out; cat out/old"), "old\nold\n");
    }
}

#[test]
fn the_output_may_be_the_input() {
    let shell = Shell::new();
    shell.ok("tristream gen jg --bytes 5M >in; tristream jg in >expected");
    shell.ok("tristream jg in -o in; cmp in expected");
}

#[test]
fn the_output_keeps_its_link_and_mode() {
    let shell = Shell::new();
    shell.ok("mkdir far; echo old >far/old; chmod 640 far/old");
    shell.ok("ln -s far/old link; ln -s far/new dangling");
    for (link, target, mode) in [("link", "far/old", 0o640), ("dangling", "far/new", 0o664)] {
        shell.ok(&format!("umask 002; tristream jg data/jg.in -o {link}"));
        assert!(shell.path(link).is_symlink());
        assert_eq!(shell.read(target), shell.read("data/jg.out"));
        assert_eq!(fs::metadata(shell.path(target)).unwrap().permissions().mode() & 0o777, mode);
    }
}

#[test]
fn a_device_or_named_pipe_is_written_directly() {
    let shell = Shell::new();
    let answers = shell.ok("mkfifo fifo; tristream jg data/jg.in -o fifo & cat fifo; test -p fifo");
    assert_eq!(answers, shell.read("data/jg.out"));
    assert_eq!(shell.ok("tristream jg data/jg.in -o >(cat)"), answers);
}
