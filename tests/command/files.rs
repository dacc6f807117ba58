//! Reads and writes that fail, and shared descriptors.

use std::io::Read;
use std::process::Stdio;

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
fn appending_messages_to_the_input_is_refused_if_they_could_be_read() {
    let shell = Shell::new();
    let faults = "--keep-going --show-faults all";
    for (arguments, name) in [
        (format!("ancient {faults} in"), "in"),
        (format!("ancient {faults} <in"), "<stdin>"),
        (format!("ancient {faults} in --output-dir out"), "in"),
        (format!("check ancient {faults} in /dev/null"), "in"),
        ("ancient --progress always in".into(), "in"),
    ] {
        shell.write("in", "x\n");
        assert_eq!(shell.run(&format!("ulimit -f 100; tristream {arguments} 2>>in")).status, 2);
        let expected = format!("x\ntristream: {name}: the input is also standard error\n");
        assert_eq!(shell.read("in"), expected);
    }
    assert_eq!(shell.ok("echo b 1 >in; tristream ancient in 2>>in"), "a 1\n");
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
fn a_regular_file_that_cannot_seek_is_read_as_a_stream() {
    let strace = "strace -o trace -P $PWD/in -e inject=lseek,pread64:error=ESPIPE";
    let Some(shell) = Shell::that_can(&format!("{strace} true")) else { return };
    shell.ok(&format!(
        "cp data/jg.in in; {strace} tristream jg in | cmp - data/jg.out; grep -q ESPIPE trace"
    ));
}

#[test]
fn a_descriptor_that_was_closed_at_the_start_is_no_file() {
    let shell = Shell::new();
    shell.ok("cp data/jg.in in; echo wrong >answers; echo old >old");
    for number in 3..7 {
        let path = format!("/dev/fd/{number}");
        shell.ok(&format!("ln -sf {path} link"));
        for (arguments, name) in [
            (format!("jg in -o {path}"), &*path),
            (format!("jg {path}"), &path),
            (format!("jg {path} -o old"), &path),
            ("jg link -o old".into(), "link"),
            ("jg in -o link".into(), "link"),
            (format!("check jg in {path}"), &path),
            (format!("check jg in answers --save-wrong {path}"), &path),
        ] {
            let script = format!("tristream {arguments} 3>&- 4>&- 5>&- 6>&-");
            let cause = format!("{name}: descriptor {number} was closed when the command started");
            assert_eq!(shell.fails(&script, 2, &cause), "");
        }
    }
    assert_eq!(shell.ok("cmp in data/jg.in; cat answers old"), "wrong\nold\n");
}

#[test]
#[cfg(target_os = "linux")]
fn a_closed_standard_stream_is_not_taken_for_an_empty_one() {
    let shell = Shell::new();
    shell.write("old", "old");
    for (arguments, name, number) in [
        ("-o old <&-", "<stdin>", 0),
        ("/dev/stdin -o old <&-", "/dev/stdin", 0),
        ("data/jg.in >&-", "<stdout>", 1),
        ("data/jg.in -o /dev/stdout >&-", "/dev/stdout", 1),
    ] {
        let cause = format!("{name}: descriptor {number} was closed when the command started");
        shell.fails(&format!("tristream jg {arguments}"), 2, &cause);
    }
    assert_eq!(shell.read("old"), "old");
    shell.ok("tristream jg data/jg.in -o new --stats <&- >&- 2>&-; cmp new data/jg.out");
}

#[test]
fn a_file_that_ends_after_its_first_read_is_read_whole() {
    let path = "/proc/sys/kernel/pid_max";
    let Some(shell) = Shell::that_can(&format!("cat {path}")) else { return };
    let expected = shell.ok(&format!("cat {path} | tristream gray encode --from dec"));
    for input in [path, &format!("<{path}")] {
        assert_eq!(shell.ok(&format!("tristream gray encode --from dec {input}")), expected);
    }
}

#[test]
fn an_input_with_a_fault_is_not_replaced_by_its_answers() {
    let shell = Shell::new();
    shell.ok("printf '1\\nSET R32\\n' | tee f >copy; ln -s f link");
    for (files, output) in [("f", "f"), ("<f", "f"), ("f", "link"), ("data/jg.in link", "f")] {
        let outcome = shell.run(&format!("tristream jg --keep-going {files} -o {output}"));
        let ending = format!(
            "tristream: {output}: not replaced, as it is also an input and its malformed cases would be lost\n\
             tristream: 1 fault in all\n"
        );
        assert!(outcome.status == 1 && outcome.stderr.ends_with(&ending), "{outcome:?}");
        shell.ok("cmp f copy");
    }
}

/// An SMB share refuses the usual call so, on macOS.
#[test]
fn a_sync_that_is_not_supported_falls_back_to_fsync() {
    let strace = "strace -o trace -e trace=fdatasync,fsync -e inject=fdatasync:error=EOPNOTSUPP";
    let Some(shell) = Shell::that_can(&format!("{strace} true")) else { return };
    let run = "tristream jg --shard 1/1 data/jg.in -o";
    shell.ok(&format!("{strace} {run} a; cmp a data/jg.out; grep -q '^fsync' trace"));
    shell.ok(&format!("{strace} -e inject=fsync:error=EOPNOTSUPP {run} b; cmp b data/jg.out"));
    let script = format!("{strace} -e inject=fsync:error=EIO {run} c");
    shell.fails(&script, 2, "c: Input/output error (os error 5)");
}

#[test]
fn one_shard_among_several_does_not_replace_its_input() {
    let shell = Shell::new();
    let script = "cp data/jg.in in; tristream jg in --shard 1/3 -o in";
    shell.fails(script, 2, "in: one shard's answers may not replace all the input");
    shell.ok("cmp in data/jg.in; tristream jg in --shard 1/1 -o in; cmp in data/jg.out");
}
