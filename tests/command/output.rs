//! `-o`.

use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};

use crate::shell::{BINARY, Shell};

const ANSWER: &str = "tristream jg data/jg.in";
const AS_NOBODY: &str = "setpriv --reuid 65534 --regid 65534";

fn shell_with_mounts() -> Option<Shell> {
    Shell::that_can("unshare --mount mount -t tmpfs none /proc")
}

/// Any user may run `./tristream` on `in` here.
fn shell_with_other_users() -> Option<Shell> {
    let shell = Shell::that_can(&format!("{AS_NOBODY} --clear-groups true"))?;
    shell.ok(&format!("chmod 755 .; install -m 755 '{BINARY}' .; install -m 644 data/jg.in in"));
    Some(shell)
}

/// `script` with mounts of its own, which end with it.
fn with_own_mounts(script: &str) -> String {
    format!("unshare --mount bash -ec '{script}'")
}

/// Without `/proc`, Linux is like the systems that have no unnamed files.
const HIDE_PROC: &str = "mount -t tmpfs none /proc";

/// Starts `launcher tristream jg -o out/old`, and returns once that is well into its input.
fn start_replacing(shell: &Shell, launcher: &[&str]) -> Child {
    let text = shell.ok("mkdir -p out; echo old >out/old; tristream gen jg | tee in");
    let mut command = Command::new("env");
    command.args(launcher).args([BINARY, "jg", "-o", "out/old"]).current_dir(shell.path("."));
    let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
    child.stdin.as_mut().unwrap().write_all(text.as_bytes()).unwrap();
    child
}

/// Sends `signal` and then ends the input, as Ctrl-C does to a pipeline. Gives the cause of death.
fn interrupt(mut child: Child, signal: Signal) -> Option<i32> {
    kill_process(Pid::from_child(&child), signal).unwrap();
    child.wait().unwrap().signal()
}

#[test]
fn a_fault_leaves_the_old_output() {
    let shell = Shell::new();
    shell.ok("mkdir out; echo old >out/old; { tristream gen jg; echo 7; } >in");
    for (script, status) in
        [("in -o out/old", 1), ("in -o out/new", 1), ("data/jg.in gone -o out/old", 2)]
    {
        assert_eq!(shell.run(&format!("tristream jg {script}")).status, status);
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

#[test]
fn what_cannot_be_written_is_refused_before_the_work() {
    let shell = Shell::new();
    shell.ok("ln -s loop loop; mkdir folder; echo 7 >malformed");
    for (path, cause) in [
        ("gone/new", "No such file or directory"),
        ("new/", "No such file or directory"),
        ("folder", "Is a directory"),
        ("loop", "Too many levels of symbolic links"),
    ] {
        let outcome = shell.run(&format!("tristream jg malformed -o {path}"));
        let message = format!("tristream: {path}: {cause}");
        assert!(outcome.status == 2 && outcome.stderr.starts_with(&message), "{outcome:?}");
    }
}

#[test]
fn a_signal_leaves_the_old_output() {
    let shell = Shell::new();
    for signal in [Signal::TERM, Signal::KILL] {
        assert_eq!(interrupt(start_replacing(&shell, &[]), signal), Some(signal.as_raw()));
        assert_eq!(shell.read("out/old"), "old\n");
        if cfg!(target_os = "linux") {
            assert_eq!(shell.ok("ls -A out"), "old\n");
        }
    }
}

#[test]
fn a_named_draft_is_renamed_or_removed() {
    let Some(shell) = shell_with_mounts() else { return };
    shell.ok("mkdir out; echo old >out/old; chmod 640 out/old; echo 7 >malformed");
    let inode = shell.ok("stat -c %i out/old");
    shell.ok(&with_own_mounts(&format!(
        "{HIDE_PROC}; umask 002; {ANSWER} -o out/old; {ANSWER} -o out/new
         tristream jg malformed -o out/old 2>/dev/null || [ $? = 1 ]"
    )));
    assert_eq!(shell.ok("cd out; stat -c '%n %a' $(ls -A)"), "new 664\nold 640\n");
    assert_eq!(shell.read("out/old"), shell.read("data/jg.out"));
    assert_ne!(shell.ok("stat -c %i out/old"), inode);
}

#[test]
fn a_signal_removes_a_named_draft_unless_it_is_ignored() {
    let Some(shell) = shell_with_mounts() else { return };
    let script = format!(r#"{HIDE_PROC}; exec "$@""#);
    let start = |signals| {
        let child = start_replacing(&shell, &[signals, "unshare", "-m", "sh", "-c", &script, "sh"]);
        assert_eq!(shell.ok("stat -c %a out/.tristream-*"), "600\n");
        child
    };
    for signal in [Signal::HUP, Signal::INT, Signal::TERM] {
        assert_eq!(interrupt(start("--default-signal"), signal), Some(signal.as_raw()));
        assert_eq!(shell.ok("ls -A out; cat out/old"), "old\nold\n");
    }

    let mut waiting_for_input = start("--ignore-signal=HUP");
    let _input = waiting_for_input.stdin.take();
    assert_eq!(interrupt(waiting_for_input, Signal::TERM), Some(Signal::TERM.as_raw()));
    assert_eq!(shell.ok("ls -A out; cat out/old"), "old\nold\n");

    assert_eq!(interrupt(start("--ignore-signal=HUP"), Signal::HUP), None);
    assert_eq!(shell.ok("tristream jg in | cmp - out/old; ls -A out"), "old\n");
}

#[test]
fn a_descriptor_keeps_its_position() {
    let shell = Shell::new();
    let expected = format!("first\n{}last\n", shell.read("data/jg.out"));
    shell.ok("ln -s /dev/fd/3 link");
    for (path, number) in [("/dev/stdout", 1), ("/dev/stderr", 2), ("/dev/fd/3", 3), ("link", 3)] {
        shell.ok(&format!(
            "{{ echo first >&{number}; {ANSWER} -o {path}; echo last >&{number}; }} {number}>out"
        ));
        assert_eq!(shell.read("out"), expected, "{path}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_descriptor_that_cannot_be_shared_is_appended_to() {
    let shell = Shell::new();
    let expected = format!("first\n{}", shell.read("data/jg.out"));
    let read_only = format!("echo first >out; {ANSWER} -o /dev/fd/3 3<out");
    let of_the_shell = format!("exec 3>out; echo first >&3; {ANSWER} -o /proc/$$/fd/3 3>&- & wait");
    for script in [read_only, of_the_shell] {
        shell.ok(&script);
        assert_eq!(shell.read("out"), expected, "{script}");
    }
}

#[test]
fn a_hard_link_keeps_the_old_contents() {
    let shell = Shell::new();
    shell.ok(&format!("echo old >old; ln old snapshot; {ANSWER} -o old"));
    assert_eq!(
        [shell.read("old"), shell.read("snapshot")],
        [shell.read("data/jg.out"), "old\n".into()]
    );
}

#[test]
fn acls_and_attributes_end_up_as_the_shell_leaves_them() {
    let probe = "touch a; setfacl -m u:1:r a; setfattr -n user.a a";
    let Some(shell) = Shell::that_can(probe) else { return };
    for setup in [
        "touch out; chmod 600 out; setfacl -m u:1:rw out; setfattr -n user.note -v kept out",
        "setfacl -d -m u:1:rw,g::-,o::- .",
        "touch out; chmod 640 out; setfacl -d -m u:1:rw .",
    ] {
        let access_after = |redirection| {
            shell.ok(&format!(
                "answers=$PWD/data/jg.in; cd $(mktemp -dp .); umask 022; {setup}
                 tristream jg $answers {redirection} out
                 cat out; stat -c %a out; getfacl -n out; getfattr -d out; ls -A"
            ))
        };
        assert_eq!(access_after("-o"), access_after(">"), "{setup}");
    }
}

#[test]
fn owner_and_group_are_kept_whoever_writes() {
    let Some(shell) = shell_with_other_users() else { return };
    let (member, stranger) =
        (format!("{AS_NOBODY} --groups 7"), format!("{AS_NOBODY} --clear-groups"));
    for (writer, folder_mode, access, is_replaced) in [
        ("", 755, "1:7 640", true),
        (&member, 777, "65534:7 660", true),
        (&stranger, 777, "65534:7 660", false),
        (&member, 777, "1:7 660", false),
        (&stranger, 1777, "1:7 666", false),
        (&stranger, 755, "65534:65534 600", false),
    ] {
        let (owners, mode) = access.split_once(' ').unwrap();
        let inode = shell.ok(&format!(
            "rm -rf out; mkdir -m {folder_mode} out; echo old >out/old
             chown {owners} out/old; chmod {mode} out/old; stat -c %i out/old"
        ));
        let script = format!("{writer} ./tristream jg in -o out/old; cmp out/old data/jg.out");
        shell.ok(&script);
        assert_eq!(shell.ok("stat -c '%u:%g %a' out/old; ls -A out"), format!("{access}\nold\n"));
        assert_eq!(shell.ok("stat -c %i out/old") != inode, is_replaced, "{access}: {script}");
    }
}

#[test]
fn a_file_that_may_not_be_written_is_not_replaced() {
    let Some(shell) = shell_with_other_users() else { return };
    shell.ok("mkdir -m 777 out; echo old >out/old; chmod 644 out/old");
    let script = format!("{AS_NOBODY} --clear-groups ./tristream jg in -o out/old");
    shell.fails(&script, 2, "out/old: Permission denied (os error 13)");
    assert_eq!(shell.read("out/old"), "old\n");
}

#[test]
fn a_file_with_no_place_for_a_draft_is_refused() {
    let Some(shell) = shell_with_other_users() else { return };
    shell.ok("echo old >old; chmod 666 old");
    shell.fails(
        &format!("TMPDIR=gone {AS_NOBODY} --clear-groups ./tristream jg in -o old"),
        2,
        "old: no temporary file can be made beside it: Permission denied (os error 13); \
         nor in the temporary folder: No such file or directory (os error 2)",
    );
}

#[test]
fn a_signal_waits_for_a_copy_to_finish() {
    let strace = "strace -o trace -e inject=copy_file_range:signal=TERM:when=1";
    let Some(shell) = Shell::that_can(&format!("{strace} true")) else { return };
    shell.ok("echo old >old; chmod u+s old; ln old other");
    assert_eq!(shell.run(&format!("{strace} {ANSWER} -o old; echo $?")).stdout, "143\n");
    assert_eq!(shell.read("other"), shell.read("data/jg.out"));
}

#[test]
fn only_an_output_that_cannot_be_made_again_is_synced_and_then_before_its_rename() {
    let strace = "strace -o trace -e fsync,fdatasync,linkat,copy_file_range,/^rename";
    let Some(shell) = Shell::that_can(&format!("{strace} true")) else { return };
    let calls = |arguments: &str| {
        shell.ok(&format!(
            "cp data/ancient.in in; cp in old; cp in copied; chmod u+s copied; ln -sf in link; rm -f new
             {strace} tristream ancient {arguments}
             grep -oE 'sync|link|copy|rename' trace | sed s/rename/link/ | uniq | paste -sd ' '"
        ))
    };
    for arguments in ["in -o in", "old in -o link", "<in -o in", "in --shard 1/2 -o new"] {
        assert_eq!(calls(arguments), "sync link\n", "{arguments}");
    }
    assert_eq!(calls("copied -o copied"), "sync copy sync\n");
    for arguments in ["in -o old", "in -o new"] {
        assert_eq!(calls(arguments), "link\n", "{arguments}");
    }
}

/// NFS and FUSE may report a failed write only when the file is closed.
#[test]
fn an_error_at_close_is_a_failure_and_leaves_the_old_output() {
    let Some(shell) = Shell::that_can("strace -o trace true") else { return };
    // The loader's own calls must succeed.
    let loading =
        shell.ok("strace -o trace -e close tristream --version >/dev/null; grep -c close trace");
    let strace = format!("strace -o trace -e inject=close:error=EIO:when=$((1+{loading}))+");
    shell.ok("mkdir out; echo old >out/old");
    for (output, name) in
        [("-o out/old", "out/old"), ("-o out/new", "out/new"), (">new", "<stdout>")]
    {
        let message = format!("{name}: Input/output error (os error 5)");
        shell.fails(&format!("{strace} {ANSWER} {output}"), 2, &message);
        assert_eq!(shell.ok("ls -A out; cat out/old"), "old\nold\n");
    }
}

#[test]
fn a_signal_ends_process_1_with_128_plus_its_number() {
    let Some(shell) = Shell::that_can("unshare -pfm mount -t tmpfs none /proc") else { return };
    let cases = shell.ok("mkdir out; echo old >out/old; tristream gen jg");
    for (script, signal) in [
        ("exec tristream jg -o out/old", Signal::TERM),
        (&format!("{HIDE_PROC}; exec tristream jg -o out/old"), Signal::HUP),
        ("exec tristream jg >/dev/null", Signal::INT),
        ("exec 3<&0 tristream bench jg --bytes 1K --command 'wc <&3' >/dev/null", Signal::TERM),
    ] {
        let mut command = shell.command("env");
        command.args(["--default-signal", "unshare", "-pfm", "bash", "-c", script]);
        let mut unshare = command.stdin(Stdio::piped()).spawn().unwrap();
        // This is more than a pipe holds, so the run is under way when the write returns.
        let mut input = unshare.stdin.take().unwrap();
        input.write_all(cases.as_bytes()).unwrap();
        let id = shell.ok(&format!("cat /proc/{0}/task/{0}/children", unshare.id()));
        kill_process(Pid::from_raw(id.trim().parse().unwrap()).unwrap(), signal).unwrap();
        assert_eq!(unshare.wait().unwrap().code(), Some(128 + signal.as_raw()), "{script}");
        assert_eq!(shell.ok("ls -A out; cat out/old"), "old\nold\n");
    }
}

#[test]
fn a_mounted_file_is_written_through() {
    let Some(shell) = shell_with_mounts() else { return };
    shell.ok("mkdir out; touch out/mounted; echo old >real");
    shell.ok(&with_own_mounts(&format!("mount --bind real out/mounted; {ANSWER} -o out/mounted")));
    assert_eq!(shell.read("real"), shell.read("data/jg.out"));
    assert_eq!(shell.ok("ls -A out"), "mounted\n");
}

#[test]
fn a_folder_that_is_mounted_twice_is_known_as_one() {
    let Some(shell) = shell_with_mounts() else { return };
    shell.ok("mkdir in out; echo b 1 >in/a.out");
    let script =
        with_own_mounts("mount --bind in out; tristream ancient in/a.out --output-dir out");
    shell.fails(&script, 2, "out/a.out: --output-dir would replace this input");
}

#[test]
fn a_disk_too_full_for_the_copy_leaves_the_old_contents() {
    let Some(shell) = shell_with_mounts() else { return };
    shell.ok("mkdir small; touch mounted; tristream gen jg --bytes 1M >in");
    let script = with_own_mounts(
        "mount -t tmpfs -o size=64k none small; echo old >small/old; mount --bind small/old mounted
         trap \"cat mounted\" EXIT; tristream jg in -o mounted",
    );
    assert_eq!(shell.fails(&script, 2, "mounted: No space left on device (os error 28)"), "old\n");
}

#[test]
fn no_usual_ending_of_an_archive_gets_other_contents() {
    let shell = Shell::new();
    for ending in ["txz", "tzst", "tbz2", "tgz", "Z", "rar", "lzo", "tar.xz"] {
        let last = ending.rsplit('.').next().unwrap().to_lowercase();
        let remedy = "use .gz or .zst, or pipe standard output to a compressor";
        let message = format!("x.{ending}: cannot write .{last}; {remedy}");
        shell.fails(&format!("tristream jg data/jg.in -o x.{ending}"), 2, &message);
    }
    for name in ["x.tar.gz", "x.tar.zst", "x.TAR.bgz"] {
        let message = format!("{name}: cannot write tar; leave .tar out of the name");
        shell.fails(&format!("tristream gen jg -o {name}"), 2, &message);
    }
    assert_eq!(shell.ok("ls"), "data\n");
    for name in ["tar.gz", "x.bgzf"] {
        shell.ok(&format!(
            "tristream jg data/jg.in -o {name}; gzip -dc <{name} | cmp - data/jg.out"
        ));
    }
}
