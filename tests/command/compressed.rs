//! gzip and zstd, in and out.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use crate::shell::{Shell, WORKLOADS};

const FORMATS: [&str; 2] = ["gz", "zst"];

#[test]
fn archives_of_one_member_or_several_are_read_from_files_and_pipes() {
    let shell = Shell::new();
    for ((job, workload), format) in
        WORKLOADS.into_iter().flat_map(|it| FORMATS.map(|format| (it, format)))
    {
        shell.ok(&format!("tristream gen {workload} | tristream {job} >out; tristream gen {workload} -o in.{format}"));
        shell.ok(&format!("tristream {job} in.{format} | cmp - out"));
        shell.ok(&format!(
            "cat in.{format}{{,}} | dd bs=999 2>/dev/null | tristream {job} | cmp - <(cat out out)"
        ));
        shell.ok(&format!("tristream {job} <in.{format} -o out.{format}; tristream check {job} {{in,out}}.{format}"));
    }
    shell.ok("gzip -dc out.gz | cmp - out; cp data/jg.in plain.zst; tristream jg plain.zst | cmp - data/jg.out");
    shell.ok(r"printf 'Q*M\x18\1\0\0\0.' | cat - in.zst | tristream ancient | cmp - out");
    assert_eq!(fs::read(shell.path("out.zst")).unwrap()[..4], *b"\x28\xB5\x2F\xFD");
}

#[test]
fn a_cut_or_damaged_archive_is_a_read_error() {
    let shell = Shell::new();
    for format in FORMATS {
        shell.ok(&format!("tristream gen jg -o in.{format}; tristream jg in.{format} >out"));
        let whole = fs::read(shell.path(&format!("in.{format}"))).unwrap();
        let cut = [2, 3, 11, whole.len() / 2, whole.len() - 1].map(|len| whole[..len].to_vec());
        let damaged = (1..20).map(|part| {
            let mut bytes = whole.clone();
            bytes[whole.len() * part / 20] ^= 0x10;
            bytes
        });
        for bytes in cut.into_iter().chain(damaged) {
            shell.write("bad", bytes);
            for script in ["tristream jg bad", "tristream check jg - out <bad"] {
                let outcome = shell.run(script);
                assert!(
                    outcome.status == 2 && outcome.stderr.contains("cut off or damaged"),
                    "{}",
                    outcome.stderr
                );
            }
        }
    }
    let message = "<stdin>:1: expected a type, 0 or 1, found '7'";
    shell.fails("echo 7 | gzip | tristream jg", 1, message);
}

#[test]
fn what_cannot_be_done_is_named() {
    let shell = Shell::new();
    for (signature, name) in [(&b"\xFD7zXZ\0"[..], "xz"), (b"BZh91AY&SY", "bzip2")] {
        shell.write("in", signature);
        shell.fails(
            "tristream ancient in",
            2,
            &format!("in: {name} is not supported; pipe it through '{name} -dc'"),
        );
    }
    shell.ok(r"tar cf in.tar data/jg.in; gzip -k in.tar; printf 'PK\3\4' >in.zip");
    for input in ["in.tar", "in.tar.gz"] {
        let message = format!("{input}: tar is not supported; pipe it through 'tar -xOf -'");
        shell.fails(&format!("tristream jg {input}"), 2, &message);
    }
    shell.fails("tristream jg in.zip", 2, "in.zip: zip is not supported; pipe it through 'funzip'");

    let message = "<stdin>: the zstd data needs a window of over 128 MiB; pipe it through 'zstd -dc --long=31'";
    shell.fails(r"printf '\x28\xB5\x2F\xFD\x04\xA8\1\0\0' | tristream jg", 2, message);

    let message =
        "x.xz: cannot write .xz; use .gz or .zst, or pipe standard output to a compressor";
    shell.fails("tristream gen jg -o x.xz", 2, message);
    shell.fails(
        "tristream gen jg -o x --level 3",
        2,
        "--level needs an output whose name ends in .gz or .zst",
    );
    shell.fails("tristream jg -o x.gz --level 13", 2, "x.gz: the levels of gzip are 1 to 12");
    shell.ok("[ ! -e x.xz -a ! -e x -a ! -e x.gz ]");

    let outcome = shell.run("gzip <data/jg.in >in.gz; tristream jg in.gz --shard 1/2");
    assert!(outcome.status == 2 && outcome.stderr.contains("recompress it with bgzip"));
}

#[test]
fn an_empty_file_that_is_named_as_an_archive_is_cut_off() {
    let shell = Shell::new();
    for name in ["x.gz", "x.ZST", "x.xz"] {
        shell.write(name, "");
        let message = format!("{name}: the archive is cut off, as it has no bytes");
        for command in
            ["jg {}", "jg --shard 1/2 {}", "check jg {} /dev/null", "check jg /dev/null {}"]
        {
            shell.fails(&format!("tristream {}", command.replace("{}", name)), 2, &message);
        }
    }
    assert_eq!(shell.ok(": >x.in; tristream jg x.in -o x.gz; tristream jg x.gz"), "");
}

#[test]
fn sound_data_that_cannot_be_decoded_is_not_called_damaged() {
    let shell = Shell::new();
    // One empty frame, whose header names dictionary 7.
    shell.write("in", b"\x28\xB5\x2F\xFD\x21\x07\0\x01\0\0");
    let message = "in: the zstd data needs a dictionary; pipe it through 'zstd -dc -D DICTIONARY'";
    shell.fails("tristream jg in", 2, message);

    if cfg!(target_os = "linux") {
        // One case, in a frame with a window of 128 MiB.
        shell.write("in", b"\x28\xB5\x2F\xFD\0\x88\x21\0\0b 1\n");
        assert_eq!(shell.ok("tristream ancient in"), "a 1\n");
        shell.fails("ulimit -v 120000; tristream ancient in", 2, "in: out of memory");
    }
}

#[test]
fn a_failed_run_leaves_a_named_pipe_with_the_start_of_one_more_frame() {
    let shell = Shell::new();
    let bgzf_header = b"\x1F\x8B\x08\x04\0\0\0\0\0\xFF\x06\0BC\x02\0\x1B\0";
    for (name, ending) in [("x.gz", &bgzf_header[..]), ("x.zst", b"\x28\xB5\x2F\xFD")] {
        let script = format!(
            "mkfifo {name}; printf 'b 1\nb 2\n' | tristream ancient -o {name} & cat {name} >got; wait $!"
        );
        assert_eq!(shell.run(&script).status, 1);
        assert!(fs::read(shell.path("got")).unwrap().ends_with(ending), "{name}");
        let outcome = shell.run("tristream ancient got");
        assert_eq!((outcome.status, &*outcome.stdout), (2, "b 1\n"));
    }
}

/// The bytes that a running process has read.
#[cfg(target_os = "linux")]
fn bytes_read(child: &std::process::Child) -> u64 {
    let counts = fs::read_to_string(format!("/proc/{}/io", child.id())).unwrap();
    counts.lines().find_map(|line| line.strip_prefix("rchar: ")).unwrap().parse().unwrap()
}

#[test]
#[cfg(target_os = "linux")]
fn a_run_on_bgzf_starts_at_once_and_reads_the_file_once() {
    use std::io::Read;

    let Some(shell) = Shell::that_can("cat /proc/self/io") else { return };
    shell.ok(
        "tristream gen jg --bytes 2M -o part.gz; for _ in {1..25}; do cat part.gz; done >in.gz",
    );
    let len = fs::metadata(shell.path("in.gz")).unwrap().len();
    // Standard input keeps the process there once the file is answered.
    let mut command = shell.tristream("jg in.gz - -j 2 --progress always");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().unwrap();
    let mut answers = vec![0; 25 * shell.ok("tristream jg part.gz").len()];
    child.stdout.as_mut().unwrap().read_exact(&mut answers[..1]).unwrap();
    assert!(bytes_read(&child) < len / 8, "{}", bytes_read(&child));
    child.stdout.as_mut().unwrap().read_exact(&mut answers[1..]).unwrap();
    assert!((len..len + len / 8).contains(&bytes_read(&child)), "{}", bytes_read(&child));
    assert!(child.wait().unwrap().success());
}

#[test]
fn any_spelling_of_the_two_endings_compresses_at_the_level_given() {
    Shell::new().ok("tristream gen jg --bytes 100K >plain
        for name in x.gz x.GZ x.zst x.zstd; do
            tristream gen jg --bytes 100K -o $name; tristream gen jg --bytes 100K -o 9$name --level 9
            [ $(wc -c <9$name) -lt $(wc -c <$name) -a $(wc -c <$name) -lt 50000 ]
            tristream jg 9$name | cmp - <(tristream jg plain)
        done");
}

#[test]
fn zeros_after_the_last_gzip_member_are_passed_over() {
    let shell = Shell::new();
    shell.ok("{ gzip <data/jg.in; head -c 300000 /dev/zero; } >in.gz; tristream jg in.gz | cmp - data/jg.out");
    assert_eq!(shell.run("cat in.gz in.gz | tristream jg").status, 2);
}

#[test]
fn input_of_every_kind_may_pause_on_many_threads() {
    let shell = Shell::new();
    shell.ok("tristream gen jg --bytes 6M >in; tristream jg in >out; gzip -1 <in >in.whole.gz
        for name in in.gz in.zst; do tristream gen jg --bytes 6M -o $name; done
        iconv -t UTF-16 in >in.utf16
        for name in in in.*; do
            third=$(($(wc -c <$name) / 3))
            for part in 0 1 2 3; do dd if=$name bs=$third skip=$part count=1 status=none; sleep 0.1; done |
                tristream jg -j 32 | cmp - out
        done");
}

#[test]
fn live_input_is_answered_through_any_decoder() {
    let shell = Shell::new();
    let cases = "1\nSET R1\n".repeat(95_000);
    let utf16: Vec<_> =
        format!("\u{FEFF}{cases}").encode_utf16().flat_map(u16::to_le_bytes).chain(*b"1").collect();
    shell.write("in", &cases);
    shell.ok("gzip in");
    let gzip = [fs::read(shell.path("in.gz")).unwrap(), b"\x1F".into()].concat();
    for bytes in [utf16, gzip] {
        let mut command = shell.tristream("jg -j 2");
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut input = child.stdin.take().unwrap();
        // The input stays open, one byte into what would come next.
        let feeder = std::thread::spawn(move || input.write_all(&bytes).map(|()| input));
        assert_eq!(
            BufReader::new(child.stdout.as_mut().unwrap()).lines().take(95_000).count(),
            95_000
        );
        child.kill().and_then(|()| child.wait()).unwrap();
        feeder.join().unwrap().unwrap();
    }
}
