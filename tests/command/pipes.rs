//! Between other programs.

use std::io::{BufRead, BufReader, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::Stdio;
use std::time::Duration;

use rustix::fs::{OFlags, fcntl_setfl};

use crate::shell::{Shell, WORKLOADS};

#[test]
fn a_closed_pipe_ends_an_endless_run_quietly() {
    let shell = Shell::new();
    for (job, workload) in WORKLOADS {
        let script = format!("tristream gen {workload} --cases 1P | tristream {job} | head -1");
        assert_eq!(shell.ok(&script).lines().count(), 1);
    }
    let trace = "tristream gen calc-few --cases 1P | tristream calc | tristream trace | head -1";
    assert_eq!(shell.ok(trace).lines().count(), 1);
}

#[test]
fn a_closed_socket_is_a_closed_pipe() {
    let (mut ours, theirs) = UnixStream::pair().unwrap();
    let shell = Shell::new();
    let child = shell
        .tristream("gen jg --cases 1P")
        .stdout(OwnedFd::from(theirs))
        .stderr(Stdio::piped())
        .spawn();
    // Closing with bytes unread resets the connection.
    ours.read_exact(&mut [0]).unwrap();
    std::thread::sleep(Duration::from_millis(100));
    drop(ours);
    let output = child.unwrap().wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}

#[test]
#[cfg(target_os = "linux")]
fn only_bulk_data_widens_a_pipe() {
    use rustix::pipe::fcntl_getpipe_size;

    let shell = Shell::new();
    for (bytes, is_widened) in [("100K", false), ("20M", true)] {
        shell.ok(&format!("tristream gen jg --bytes {bytes} -o in"));
        let (mut reader, writer) = std::io::pipe().unwrap();
        let before = fcntl_getpipe_size(&reader).unwrap();
        let mut child = shell.tristream("jg in").stdout(writer).spawn().unwrap();
        std::io::copy(&mut reader, &mut std::io::sink()).unwrap();
        assert!(child.wait().unwrap().success());
        assert_eq!(fcntl_getpipe_size(&reader).unwrap() > before, is_widened);
    }
}

#[test]
fn live_input_is_answered_as_it_arrives() {
    let shell = Shell::new();
    for (arguments, case, answer) in [
        ("jg", "1\nADD R1,R2\n", "0000010000100010\n"),
        ("calc", "1\n1\n", "1\n"),
        ("calc --shortest", "12\n21\n", "2 1\n"),
        ("ancient", "b 101\n", "a 1 1 1\n"),
        ("ancient --lines", "b1\n", "a 1\n"),
        ("trace", "impossible\n", "impossible\n"),
    ] {
        let mut command = shell.tristream(arguments);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut input = child.stdin.take().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        // Enough rounds for the workers to join in.
        for _ in 0..3000 {
            input.write_all(case.as_bytes()).unwrap();
            let line = lines.by_ref().map(Result::unwrap).find(|line| !line.is_empty());
            assert_eq!(line.unwrap() + "\n", answer);
        }
        drop(input);
        assert!(child.wait().unwrap().success());
    }
}

#[test]
fn a_fault_ends_the_run_while_the_input_stays_open() {
    let shell = Shell::new();
    let mut command = shell.tristream("jg");
    let mut child = command.stdin(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    input.write_all(b"oops\n").unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(1));
}

#[test]
fn any_kind_of_descriptor_is_an_input() {
    let shell = Shell::new();
    shell.ok("tristream gen jg >in; tristream jg in >expected; mkfifo fifo");
    for script in [
        "cat in >fifo & tristream jg fifo",
        "cat in | tristream jg /dev/stdin",
        "tristream jg /dev/stdin <in",
        "tristream jg <(cat in)",
        "tristream jg - /dev/null <in",
    ] {
        shell.ok(&format!("{script} | cmp - expected"));
    }
}

#[test]
fn standard_input_is_read_from_where_the_shell_left_it_to_its_end() {
    let shell = Shell::new();
    let answers = shell.ok("{ read; read; tristream jg; cat; } <data/jg.in");
    assert_eq!(answers, "ADD R1,R2\nError!\n");
}

#[test]
fn descriptors_that_do_not_block_are_waited_for() {
    let shell = Shell::new();
    let text = shell.ok("tristream gen jg --bytes 5M | tee in");
    let expected = shell.ok("tristream jg in");
    let (stdin, mut input) = std::io::pipe().unwrap();
    let (mut output, stdout) = std::io::pipe().unwrap();
    fcntl_setfl(&stdin, OFlags::NONBLOCK).unwrap();
    fcntl_setfl(&stdout, OFlags::NONBLOCK).unwrap();
    let mut child = shell.tristream("jg").stdin(stdin).stdout(stdout).spawn().unwrap();

    // The pauses let it find first the input empty, and then the output full.
    let pause = Duration::from_millis(100);
    std::thread::sleep(pause);
    std::thread::spawn(move || input.write_all(text.as_bytes()));
    std::thread::sleep(pause);
    let mut answers = String::new();
    output.read_to_string(&mut answers).unwrap();
    assert!(child.wait().unwrap().success() && answers == expected);
}
