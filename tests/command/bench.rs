//! `bench`.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use crate::shell::{Outcome, Shell};

/// The JSON of a `bench` that must succeed.
#[track_caller]
fn report(shell: &Shell, arguments: &str) -> Value {
    serde_json::from_str(&shell.ok(&format!("tristream bench --json {arguments}"))).unwrap()
}

/// The value of `key` in each entry of a list.
fn each<'a>(list: &'a Value, key: &str) -> Vec<&'a Value> {
    list.as_array().unwrap().iter().map(|entry| &entry[key]).collect()
}

/// `text` with its lines joined, so that a search does not depend on where they were wrapped.
fn unwrapped(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The texts of an SVG picture, joined as [`unwrapped`] does.
fn texts(svg: &str) -> String {
    unwrapped(&svg.lines().filter(|line| !line.starts_with('<')).collect::<Vec<_>>().join(" "))
}

/// The value of `attribute` in each element of an SVG picture that starts with `start`.
fn attributes<'a>(svg: &'a str, start: &str, attribute: &str) -> Vec<&'a str> {
    let value = |line: &'a str| line.split_once(&format!(" {attribute}=\""))?.1.split('"').next();
    svg.lines().filter(|line| line.starts_with(start)).filter_map(value).collect()
}

#[test]
fn each_workload_has_a_table_with_spreads() {
    let table = Shell::new().ok("tristream bench --bytes 2K --threads 1,2,4 --runs 2");
    assert_eq!(table.matches("2 rounds").count(), 7);
    assert_eq!(table.lines().filter(|row| row.contains("B/s") && row.contains('±')).count(), 7 * 4);
    assert!(table.contains("4 threads") && table.contains("speed-up") && !table.contains("jg-all"));
    assert!(table.starts_with(concat!("tristream ", env!("CARGO_PKG_VERSION"), " on ")), "{table}");
}

#[test]
fn a_ratio_is_that_of_the_times_beside_it() {
    let table = Shell::new().ok("tristream bench jg calc --bytes 1K,9K --threads 1,2 --runs 3");
    let mut read_seconds = f64::NAN;
    let rows: Vec<_> = table.lines().filter(|row| row.contains("B/s")).collect();
    for row in &rows {
        let (name_and_time, _) = row.split_once(" ±").unwrap();
        let [.., number, unit] = name_and_time.split(' ').collect::<Vec<_>>()[..] else { panic!() };
        let unit = match unit {
            "µs" => 1e-6,
            "ms" => 1e-3,
            _ => 1.0,
        };
        let seconds = number.parse::<f64>().unwrap() * unit;
        if row.starts_with("  read") {
            read_seconds = seconds;
        }
        let ratio: f64 = row.rsplit(' ').next().unwrap().trim_end_matches('x').parse().unwrap();
        // Each of the three numbers is rounded to three digits.
        assert!((ratio * read_seconds / seconds - 1.0).abs() < 0.016, "{table}");
    }
    assert_eq!(rows.len(), 4 * 3);
}

#[test]
fn one_run_has_no_spread() {
    let shell = Shell::new();
    let forms = "--plot x.svg --json=x.json --csv=x.csv";
    let table = shell
        .ok(&format!("tristream bench jg --bytes 1K --runs 1 --command 'tristream jg' {forms}"));
    assert!(table.contains("1 round\n") && !table.contains('%'), "{table}");
    assert!(!shell.read("x.svg").contains('±'));
    let json = shell.read("x.json");
    assert_eq!(json.matches(r#""spread": null"#).count(), json.matches(r#""seconds":"#).count());
    assert!(records(&shell.read("x.csv")).iter().all(|record| record["spread"].is_empty()));
}

#[test]
fn standard_error_is_shown_with_its_command_and_round() {
    let shell = Shell::new();
    shell.write("noisy", "echo >>runs; [ $(wc -l <runs) = 2 ] && printf oops >&2; tristream jg");
    let script = "tristream bench jg --cases 1 --runs 3 --command 'sh noisy'";
    shell.fails(script, 0, "standard error of 'sh noisy' (jg, 15 B, round 1):\noops");

    let Outcome { status, stderr, .. } = shell.run(
        "tristream bench jg --cases 1 --runs 1 --warmup 0 --command 'seq 99999 >&2; tristream jg'",
    );
    assert!(stderr.contains("):\n...") && stderr.ends_with("\n99999\n"), "{stderr}");
    assert!(status == 0 && stderr.len() < 10_100);
}

#[test]
fn commands_are_waited_for_though_sigchld_was_ignored() {
    let bench = "tristream bench jg --bytes 1K --runs 1 --command 'tristream jg -j 1'";
    let table = Shell::new().ok(&format!("trap '' CHLD; {bench}"));
    assert!(table.contains("unclear"), "{table}");
}

/// Runs `bench --json --plot x.svg`, and interrupts it once a command has made the file `ready`.
fn interrupted(shell: &Shell, arguments: &str) -> Outcome {
    // With `set -m`, a job in the background does not ignore SIGINT.
    shell.run(&format!(
        "rm -f ready; set -m; tristream bench jg --runs 1 --json --plot x.svg {arguments} &
         set +m; until [ -e ready ]; do sleep 0.01; done; kill -INT $!; wait $!"
    ))
}

#[test]
fn an_interrupt_keeps_the_sizes_that_are_finished() {
    let shell = Shell::new();
    shell.write("x.svg", "old");
    shell.write(
        "slow",
        "cat >in; [ $(wc -l <in) -lt 2000 ] || { touch ready; sleep 100; }; tristream jg in",
    );
    for sizes in ["1000", "1000,2000"] {
        let outcome = interrupted(&shell, &format!("--cases {sizes} --command 'sh slow'"));
        assert_eq!((outcome.status, &*outcome.stdout, &*shell.read("x.svg")), (130, "", "old"));
    }

    let outcome = interrupted(&shell, "--cases 10,100,1000,2000 --command 'sh slow'");
    assert_eq!((outcome.status, &*outcome.stderr), (130, ""));
    let report: Value = serde_json::from_str(&outcome.stdout).unwrap();
    assert_eq!(each(&report["workloads"], "cases"), [10, 100]);
    assert!(report["interrupted"] == true && report["growth"][1]["exponent"].is_f64());
    let svg = shell.read("x.svg");
    assert!(svg.contains("sh slow") && !svg.contains("no time"), "{svg}");
}

#[test]
fn a_plot_says_what_was_timed_and_why_a_command_was_not() {
    let shell = Shell::new();
    for (sizes, place) in [("1K", "jg, 1.00 kB"), ("1K,2K", "jg, 2.01 kB")] {
        let bench = format!("tristream bench jg --bytes {sizes} --runs 1 --plot x.svg");
        shell.ok(&bench);
        assert!(shell.read("x.svg").contains(" inside one process"));

        let script = format!("{bench} --command 'exit 3' --command true");
        shell.fails(&script, 1, "not every command could be timed");
        let svg = texts(&shell.read("x.svg"));
        assert!(svg.contains("Wall time of a whole process"), "{svg}");
        for (name, reason) in
            [("exit 3", "it failed with exit status: 3"), ("true", "&lt;stdin&gt;:2: wrong answer")]
        {
            let note = format!("on {place}, &apos;{name}&apos; has no time: warm-up 1: {reason}");
            assert!(svg.contains(&note), "{svg}");
        }
    }
}

#[test]
fn the_table_fits_in_80_columns() {
    let long = format!("tristream jg # {}", "long ".repeat(30));
    let commands = format!("--command '{long}' --command 'sed s/^/xxxxxxxxxxxxxxxxxxxxxxxx/'");
    let script = format!("tristream bench jg --bytes 1K,2K -j 1,2,3,4 --runs 2 {commands}");
    let table = Shell::new().fails(&script, 1, "not every command could be timed");
    assert!(table.lines().all(|line| line.chars().count() <= 80), "{table}");
    for part in ["CPU time", "MiB", "wrong answer to case 1", "exponent", "unknown"] {
        assert!(unwrapped(&table).contains(part), "{part}: {table}");
    }
}

#[test]
fn the_json_keeps_its_keys_and_can_be_tracked() {
    let report = report(&Shell::new(), "jg calc --bytes 2K");
    assert_eq!(report["version"], env!("CARGO_PKG_VERSION"));
    assert!(
        report["runs"].as_u64() >= Some(3)
            && report.get("cpu").is_some()
            && report["threads"].is_u64()
    );
    let row = &report["workloads"][1];
    assert_eq!(
        (row["workload"].as_str(), row["scaling"][0]["threads"].as_u64()),
        (Some("calc-few"), Some(1))
    );
    for timing in ["read", "one_thread", "all_threads"].map(|key| &row[key]) {
        assert!(["seconds", "gb_per_second", "spread"].iter().all(|key| timing[key].is_f64()));
    }
    assert!(
        ["bytes", "cases", "cases_per_second", "ratio_to_read"]
            .iter()
            .all(|key| row[key].as_f64() > Some(0.0))
    );
}

#[test]
fn only_a_right_command_gets_a_time() {
    let commands = [
        ("tristream $TRISTREAM_JOB", None),
        ("tristream jg | sed 3s/.*/x/", Some("wrong answer to case 3")),
        ("tristream jg; exit 3", Some("exit status: 3")),
        ("kill -ABRT $$", Some("SIGABRT")),
        ("sh -c \"kill -SEGV \\$\\$\"; exit", Some("exit status: 139 (SIGSEGV)")),
        ("yes", Some("far too much")),
        ("yes >&2", Some("far too much")),
    ];
    let flags: String =
        commands.iter().map(|(command, _)| format!(" --command '{command}'")).collect();
    let outcome = Shell::new()
        .run(&format!("ulimit -c 0; tristream bench jg --bytes 20K --json --runs 2{flags}"));
    assert_eq!(outcome.status, 1);
    let report: Value = serde_json::from_str(&outcome.stdout).unwrap();
    let results = report["workloads"][0]["commands"].as_array().unwrap();
    for (result, (command, reason)) in results[1..].iter().zip(commands) {
        assert_eq!(
            (result["command"].as_str(), result["seconds"].is_f64()),
            (Some(command), reason.is_none())
        );
        assert!(
            reason.is_none_or(|reason| result["error"].as_str().unwrap().contains(reason)),
            "{result}"
        );
    }
}

#[test]
fn every_run_is_judged() {
    for (wrong_run, turn) in [(2, "warm-up 2"), (5, "round 3")] {
        let command = format!("echo >>runs; [ $(wc -l <runs) = {wrong_run} ] || tristream jg");
        let script =
            format!("tristream bench jg --bytes 1K --warmup 2 --runs 3 --command '{command}'");
        let table = Shell::new().fails(&script, 1, "not every command could be timed");
        assert!(
            unwrapped(&table).contains(&format!("{turn}: <stdin>:2: wrong answer to case 1")),
            "{table}"
        );
        assert!(table.contains("\n  tristream gen jg --bytes 1000 --seed 1\n"), "{table}");
    }
}

#[test]
fn warm_up_runs_have_no_samples() {
    for (flag, warmup) in [("", 1), ("--warmup 0", 0), ("--warmup 3", 3)] {
        let shell = Shell::new();
        let report = report(
            &shell,
            &format!("jg --cases 1 --runs 2 {flag} --command 'echo >>runs; tristream jg'"),
        );
        assert_eq!(shell.read("runs").len(), warmup + 2);
        assert_eq!(report["warmup"], warmup);
        assert_eq!(report["workloads"][0]["commands"][1]["samples"].as_array().unwrap().len(), 2);
    }
}

/// The notes are held against the exported times, so the test does not depend on what those are.
#[test]
fn a_run_of_over_twice_the_median_gets_a_note() {
    let shell = Shell::new();
    let cold = "--command '[ -e warm ] || sleep 0.5; touch warm; tristream jg' --name cold";
    let forms = "--json=x.json --markdown=x.md";
    let text =
        shell.ok(&format!("tristream bench jg --cases 1 -j 1 --runs 3 --warmup 0 {cold} {forms}"));
    let report: Value = serde_json::from_str(&shell.read("x.json")).unwrap();
    let entry = &report["workloads"][0];
    for (label, timing) in [
        ("baseline, sink null", &entry["baseline"]),
        ("1 thread, sink null", &entry["one_thread"]),
        ("tristream", &entry["commands"][0]),
        ("cold", &entry["commands"][1]),
    ] {
        let has_outlier = number(&timing["seconds_range"][1]) > 2.0 * number(&timing["seconds"]);
        for form in [&text, &shell.read("x.md")] {
            assert_eq!(
                form.contains(&format!("Note: on jg, 15 B, '{label}' took")),
                has_outlier,
                "{form}"
            );
        }
    }
}

#[test]
fn the_threads_hold_for_the_whole_report() {
    let shell = Shell::new();
    let growth = &report(&shell, "jg --cases 1,9 --runs 1 -j 1")["growth"];
    assert_eq!(each(growth, "name"), ["1 thread"]);
    let growth = &report(&shell, "jg --cases 1,9 --runs 1 -j 1,251,2")["growth"];
    assert_eq!(each(growth, "name"), ["251 threads"]);

    let report =
        report(&shell, "jg --cases 1 --runs 1 -j 251,250 --sink pipe --command 'tristream jg'");
    let entry = &report["workloads"][0];
    assert_eq!(entry["commands"][0]["command"], "tristream jg -j 251");
    for key in [
        "read",
        "one_thread",
        "all_threads",
        "cases_per_second",
        "ratio_to_read",
        "ratio_range",
        "ratio_to_baseline",
    ] {
        assert_eq!(entry.get(key), Some(&Value::Null), "{key}");
    }
}

#[test]
fn what_is_named_twice_is_timed_once() {
    let flags = "--cases 5,5 --runs 1 -j 1,2,1 --sink null,null";
    let report = report(&Shell::new(), &format!("jg ancient jg ancient-short {flags}"));
    assert_eq!(each(&report["workloads"], "workload"), ["jg", "ancient-short"]);
    assert_eq!(each(&report["workloads"][0]["scaling"], "threads"), [1, 2]);
    assert_eq!(report.get("growth"), None);
}

#[test]
fn every_form_says_what_was_done_to_a_file_before_timing() {
    let shell = Shell::new();
    shell.ok("cp data/jg.in plain; gzip <plain >gzip; iconv -t UTF-16 plain >utf16
              tristream gen jg --cases 3 -o cases.zst");
    for (input, done) in [
        ("plain", None),
        ("gzip", Some("decompressed")),
        ("- <gzip", Some("decompressed")),
        ("cases.zst", Some("decompressed")),
        ("utf16", Some("converted from UTF-16")),
    ] {
        let forms = "--json=x.json --csv=x.csv --markdown=x.md --plot x.svg";
        let text = shell.ok(&format!("tristream bench jg --runs 1 {forms} --input {input}"));
        let remark = done.map_or("before timing".into(), |done| format!(" ({done} before timing)"));
        for form in [text, shell.read("x.md"), shell.read("x.svg")] {
            assert_eq!(form.contains(&remark), done.is_some(), "{input}: {form}");
        }
        let report: Value = serde_json::from_str(&shell.read("x.json")).unwrap();
        assert_eq!(report["workloads"][0]["before_timing"].as_str(), done);
        assert_eq!(records(&shell.read("x.csv"))[0]["before_timing"], done.unwrap_or_default());
    }
}

#[test]
fn one_run_gives_every_form() {
    let shell = Shell::new();
    let bench = "tristream bench jg --cases 9 --runs 3 -j 1 --json=x.json";
    let text = shell.ok(&format!("{bench} --csv=x.csv --markdown=x.md"));
    let report: Value = serde_json::from_str(&shell.read("x.json")).unwrap();
    let seconds = number(&report["workloads"][0]["one_thread"]["seconds"]);
    assert_close(records(&shell.read("x.csv"))[1]["seconds"].parse().unwrap(), seconds);
    let row = text.lines().find_map(|line| line.strip_prefix("  1 thread")).unwrap();
    let time = row.split_whitespace().take(3).collect::<Vec<_>>().join(" ");
    assert!(shell.read("x.md").contains(&format!("| 1 thread | {time} |")), "{text}");

    for stdout in ["--csv", "--csv=-", "--csv=/dev/stdout"] {
        assert_eq!(records(&shell.ok(&format!("{bench} {stdout}"))).len(), 2, "{stdout}");
    }
}

#[test]
fn forms_that_share_a_file_are_refused_before_anything_runs() {
    let shell = Shell::new();
    shell.ok("cp data/jg.in old; ln -s new link");
    for (flags, message) in [
        ("--json --csv", "<stdout>: --json and --csv"),
        ("--markdown=/dev/stdout --plot -", "<stdout>: --markdown and --plot"),
        ("--json=new --markdown=./new", "./new: --json and --markdown"),
        ("--csv=new --plot link", "link: --csv and --plot"),
        ("--json=old --csv=old", "old: --json and --csv"),
        ("--input old --csv=old", "old: --input and --csv"),
    ] {
        let script = format!("tristream bench jg --command 'touch ran' {flags}");
        assert_eq!(
            shell.fails(&script, 2, &format!("{message} each need a FILE of their own")),
            ""
        );
    }
    assert_eq!(shell.ok("cmp old data/jg.in; ls"), "data\nlink\nold\n");
}

#[cfg(target_os = "linux")]
#[test]
fn a_form_that_cannot_be_written_does_not_cost_the_others() {
    let shell = Shell::new();
    let script = "tristream bench jg --cases 1 --runs 1 -j 1 --json=/dev/full --csv=x.csv";
    shell.fails(script, 2, "/dev/full: No space left on device (os error 28)");
    assert_eq!(records(&shell.read("x.csv")).len(), 2);
}

#[test]
fn a_command_gets_the_cases_that_gen_writes() {
    let shell = Shell::new();
    for (options, flags, seed) in [
        ("calc --cases 30 --seed 7 --reachable --buttons '-*2s' --lines", "--lines", 7),
        ("ancient --bytes 3K --digits 70..80", "", 1),
    ] {
        let command = format!("tee seen | tristream $TRISTREAM_JOB {flags}");
        let report = report(&shell, &format!("{options} --runs 1 --command '{command}'"));
        shell.ok(&format!("tristream gen {options} | cmp - seen"));
        let entry = &report["workloads"][0];
        shell.ok(&format!("{} | cmp - seen", entry["gen"].as_str().unwrap()));
        assert_eq!(entry["seed"], seed);
    }
    let report = report(&shell, "--digits 5 --cases 9 --runs 1");
    assert_eq!(each(&report["workloads"], "workload"), ["ancient-short", "ancient-long"]);
}

#[test]
fn the_users_file_may_be_compressed_but_not_malformed() {
    let shell = Shell::new();
    shell.ok("gzip <data/calc.in >calc.gz; printf '1\\nADD R1\\n' >bad.in");
    for input in ["data/calc.in", "calc.gz", "- <calc.gz"] {
        let command = "cmp - data/calc.in && cat data/calc.out";
        let report =
            report(&shell, &format!("calc --runs 1 --command '{command}' --input {input}"));
        assert_eq!(each(&report["workloads"], "cases"), [3]);
        assert_eq!(report["workloads"][0].get("gen"), Some(&Value::Null));
    }
    let outcome = shell.run("tristream bench jg --input bad.in --command cat");
    assert_eq!((outcome.status, &*outcome.stdout), (1, ""));
    assert!(outcome.stderr.starts_with("tristream: bad.in:2: "), "{outcome:?}");
}

#[test]
fn shortest_is_demanded_of_the_commands() {
    let shell = Shell::new();
    shell.write("case", "12\n21\n");
    let arguments = "calc --input case --runs 1 --command 'echo 1 ac 2 1' --command 'echo 2 1'";
    report(&shell, arguments);
    let script = format!("tristream bench --shortest {arguments}");
    shell.fails(&script, 1, "not every command could be timed");
}

#[test]
fn options_that_cannot_work_are_refused_before_anything_runs() {
    let shell = Shell::new();
    for arguments in [
        "--bytes 1K,0",
        "--cases 0",
        "--runs 0",
        "jg --reachable",
        "jg --shortest",
        "--reachable --digits 5",
        "ancient-giant --cases 5",
        "--input data/jg.in",
        "jg --input data/jg.in --seed 2",
        "jg --input missing",
        "jg --json=missing/x.json",
        "jg --json=",
        "jg --warmup -1",
        "jg --sink disk",
        "jg --command cat --name ''",
        "jg --plot x.png",
        "jg --plot missing/x.svg",
    ] {
        let outcome = shell.run(&format!("tristream bench {arguments}"));
        assert_eq!((outcome.status, &*outcome.stdout), (2, ""), "{arguments}");
    }
}

#[test]
fn a_command_has_its_samples_and_its_own_peak_memory() {
    let shell = Shell::new();
    let options = "ancient-giant --bytes 4M";
    shell.ok(&format!("tristream gen {options} | tristream ancient >answers"));
    let hungry = "dd if=/dev/zero of=/dev/null bs=64M count=1 status=none; cat answers";
    let arguments = format!("{options} --runs 3 --command 'cat answers' --command '{hungry}'");
    let commands = &report(&shell, &arguments)["workloads"][0]["commands"];
    for (index, command) in commands.as_array().unwrap().iter().enumerate() {
        let mut samples: Vec<f64> = serde_json::from_value(command["samples"].clone()).unwrap();
        samples.sort_by(f64::total_cmp);
        assert_eq!((samples.len(), Some(samples[1])), (3, command["seconds"].as_f64()));
        assert!(command["cpu_seconds"].as_f64() > Some(0.0));
        let ratio = samples[1] / commands[0]["seconds"].as_f64().unwrap();
        assert!((command["ratio_to_tristream"].as_f64().unwrap() / ratio - 1.0).abs() < 1e-9);
        assert_eq!(command["verdict"].is_string(), index > 0);
    }
    let mebibytes = |index: usize| commands[index]["peak_bytes"].as_u64().unwrap() >> 20;
    assert!(mebibytes(1) < 4 && (64..70).contains(&mebibytes(2)), "{commands}");
}

#[test]
fn growth_is_taken_between_the_two_largest_sizes_with_a_time() {
    let picky = "cat >in; [ $(wc -l <in) -lt 2000 ] && tristream jg in";
    let script =
        format!("tristream bench jg --cases 1000,10,100 --runs 1 --json --command '{picky}'");
    let report = Shell::new().fails(&script, 1, "not every command could be timed");
    let report: Value = serde_json::from_str(&report).unwrap();
    assert_eq!(each(&report["workloads"], "cases"), [10, 100, 1000]);
    assert_eq!(each(&report["growth"], "command"), ["tristream jg", picky]);
    for (command, sizes) in [(0, [1, 2]), (1, [0, 1])] {
        let rows = sizes.map(|size| &report["workloads"][size]);
        let bytes = rows.map(|row| row["bytes"].as_f64().unwrap());
        let seconds = rows.map(|row| row["commands"][command]["seconds"].as_f64().unwrap());
        let exponent = report["growth"][command]["exponent"].as_f64().unwrap();
        let predicted = seconds[0] * (bytes[1] / bytes[0]).powf(exponent);
        assert!((predicted / seconds[1] - 1.0).abs() < 1e-9, "{report}");
    }
}

#[test]
fn a_commands_text_stays_text_in_a_plot() {
    let shell = Shell::new();
    for (sizes, title) in [("1K", "Wall time"), ("1K,2K", "against input size")] {
        let command = "true && tristream jg # <b>\x1b";
        report(&shell, &format!("jg --bytes {sizes} --runs 1 --plot x.svg --command '{command}'"));
        let svg = shell.read("x.svg");
        assert!(svg.starts_with("<svg") && svg.contains(title), "{svg}");
        assert!(svg.contains(r"true &amp;&amp; tristream jg # &lt;b&gt;\u{1b}"), "{svg}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn nothing_that_a_command_started_outlives_its_run() {
    let shell = Shell::new();
    // It holds the lock for as long as it lives.
    shell.write("linger", "exec 9>lock; flock 9; touch started; exec sleep 100");
    let started = "until [ -e started ]; do sleep 0.01; done";
    let bench =
        |command: &str| format!("tristream bench jg --bytes 1K --runs 1 --command '{command}'");
    let is_gone = "flock --nonblock lock rm -f started";

    for launcher in ["", "timeout 100", "setsid"] {
        let command = format!("{launcher} sh linger & {started}; tristream jg");
        shell.ok(&format!("{}; {is_gone}", bench(&command)));
    }
    let in_its_own_group = bench("timeout 100 sh linger; exit");
    let table = shell.run(&format!("{in_its_own_group} --timeout 1")).stdout;
    assert!(unwrapped(&table).contains("it timed out after 1s"), "{table}");
    shell.ok(is_gone);

    let signalled = |name| format!("{in_its_own_group} & {started}; kill -{name} $!; wait $!");
    assert_eq!(shell.run(&signalled("TERM")).status, 128 + 15);
    shell.ok(is_gone);
    // Here `bench` cannot wait for the command's end, so the test does.
    shell.ok(&format!(
        "{{ {} || true; }} &>/dev/null; flock --wait 50 lock true",
        signalled("KILL")
    ));
}

#[cfg(target_os = "linux")]
#[test]
fn a_terminal_shows_progress_and_a_command_may_write_to_it() {
    let shell = Shell::new();
    let command = "echo one >&2 && echo two >/dev/tty && sleep 0.3 && tristream jg";
    shell.write(
        "session",
        format!("stty tostop; tristream bench jg --cases 9 --runs 1 --command '{command}'"),
    );
    let screen = shell.ok("TERM=xterm script -qec 'sh session' /dev/null");
    for part in ["one\r\n", "two\r\n", "round 1 of 1"] {
        assert!(screen.contains(part), "{part}: {screen}");
    }
}

/// The records of a CSV text, each as a map from the names of the columns.
fn records(text: &str) -> Vec<HashMap<String, String>> {
    csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[track_caller]
fn assert_close(found: f64, expected: f64) {
    assert!((found / expected - 1.0).abs() < 1e-9, "{found} is not {expected}");
}

#[test]
fn each_sink_has_an_entry_with_its_own_baseline() {
    let cores = std::thread::available_parallelism().unwrap();
    let flags = format!("--bytes 1K,300K --sink null,file,pipe -j 251,{cores} --runs 2");
    let report = report(&Shell::new(), &format!("jg {flags}"));
    let entries = &report["workloads"];
    assert_eq!(each(entries, "sink"), ["null", "file", "pipe"].repeat(2));
    assert_eq!(each(&report["growth"], "sink"), ["null", "file", "pipe"]);
    for entry in entries.as_array().unwrap() {
        let seconds = |key: &str| number(&entry[key]["seconds"]);
        assert_eq!(entry["baseline"] == entry["read"], entry["sink"] == "null");
        assert_close(number(&entry["ratio_to_read"]), seconds("all_threads") / seconds("read"));
        let to_baseline = seconds("all_threads") / seconds("baseline");
        assert_close(number(&entry["ratio_to_baseline"]), to_baseline);

        let [more, fewer] = [0, 1].map(|index| &entry["scaling"][index]);
        assert!(more["threads"] == 251 && fewer["speed_up"] == 1.0, "{entry}");
        assert_close(
            number(&more["speed_up"]),
            number(&fewer["seconds"]) / number(&more["seconds"]),
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_temporary_folder_is_named_and_no_command_is_blamed() {
    let mount = "mkdir small; mount -t tmpfs -o size=2500k none small";
    let Some(shell) = Shell::that_can(&format!("unshare -rm sh -ec '{mount}'")) else { return };
    // The cases take 1 MB, and their answers 2 MB.
    let bench = "TMPDIR=small tristream bench ancient-long --bytes 1M --runs 1";
    let script = |flags| format!("rm -rf small; unshare -rm sh -ec '{mount}; {bench} {flags}'");
    assert!(shell.ok(&script("--sink null,pipe")).contains("sink pipe"));
    for flags in ["--sink file", "--command true", "--bytes 3M --sink pipe --json"] {
        let message = "small: No space left on device (os error 28)";
        assert_eq!(shell.fails(&script(flags), 2, message), "");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_command_that_changes_its_input_fails_alone() {
    let shell = Shell::new();
    let spoilers = [
        ": >/dev/stdin",
        "tristream jg; echo 1 >&0",
        // This one keeps the length, and its answers are right for what it leaves.
        "sed s/ADD/SUB/ >other; cat other 1<>/dev/stdin; tristream jg other",
        "yes >&0",
    ];
    let flags: String = spoilers.iter().map(|script| format!(" --command '{script}'")).collect();
    let honest = "--command 'cmp - cases && tristream jg cases'";
    shell.ok("tristream gen jg --cases 100 >cases");
    for input in ["--cases 100", "--input cases", "--input - <cases"] {
        let script = format!("tristream bench jg --json --runs 3 {honest}{flags} {input}");
        let report = shell.fails(&script, 1, "not every command could be timed");
        let report: Value = serde_json::from_str(&report).unwrap();
        let errors = each(&report["workloads"][0]["commands"], "error");
        assert_eq!(errors[..2], [&Value::Null; 2], "{input}");
        assert_eq!(errors[2..], ["warm-up 1: it changed its input"; 4], "{input}");
    }
    shell.ok("tristream gen jg --cases 100 | cmp - cases");
}

#[test]
fn the_plot_is_written_though_nobody_reads_the_tables() {
    let shell = Shell::new();
    for format in ["", "--json", "--markdown", "--csv"] {
        shell.write("x.svg", "old");
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let arguments = format!("bench jg ancient --bytes 1K --runs 1 --plot x.svg {format}");
        assert!(shell.tristream(arguments.trim()).stdout(writer).status().unwrap().success());
        assert!(shell.read("x.svg").contains("ancient-short, 1."), "{format}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_lack_of_threads_is_named() {
    let shell = Shell::new();
    // No stack of this size fits under the cap. A limit on processes would not hold for root.
    let limits = format!("ulimit -v 2000000; export RUST_MIN_STACK={}", 4000_u64 << 20);
    let bench = format!("{limits}; tristream bench jg --bytes 1K --runs 1");
    let warning = "tristream: no thread can start, so the job is timed on only one: ";
    for (flags, status, message) in [
        ("--sink null,file", 0, ""),
        ("--sink pipe", 2, "tristream: --sink pipe: no thread can start to read it: "),
        ("--command true", 1, "tristream: not every command could be timed"),
    ] {
        let outcome = shell.run(&format!("{bench} {flags}"));
        assert_eq!(outcome.status, status, "{outcome:?}");
        assert!(
            outcome.stderr.starts_with(warning) && outcome.stderr.contains(message),
            "{outcome:?}"
        );
    }
    shell.write("session", bench);
    let screen = shell.ok("TERM=xterm script -qec 'bash session' /dev/null");
    let (progress, table) = screen.split_once("vs baseline").expect(&screen);
    assert!(progress.contains("round 1 of 1"), "{screen}");
    assert!(table.contains("1 thread") && !table.contains("threads"), "{screen}");
}

#[test]
fn commands_are_named_and_compared_with_the_reference() {
    let shell = Shell::new();
    let arguments = "jg --cases 9 --runs 3 --command 'tristream jg' \
        --command 'tristream jg -j 1' --name -O2 --reference -O2";
    let report = report(&shell, arguments);
    let commands = &report["workloads"][0]["commands"];
    assert_eq!(report["reference"], "-O2");
    assert_eq!(each(commands, "name"), ["tristream", "tristream jg", "-O2"]);
    assert_eq!(each(commands, "command"), ["tristream jg", "tristream jg", "tristream jg -j 1"]);
    let seconds = |index: usize| number(&commands[index]["seconds"]);
    for index in 0..3 {
        let command = &commands[index];
        assert_close(number(&command["ratio_to_tristream"]), seconds(index) / seconds(0));
        assert_close(number(&command["ratio_to_reference"]), seconds(index) / seconds(2));
        assert_eq!(command.get("verdict").is_some(), index != 2);
    }
    let table = shell.ok(&format!("tristream bench {arguments}"));
    assert!(table.contains(" vs -O2\n") && table.contains(" reference\n"), "{table}");
    assert!(table.ends_with("\ntristream: tristream jg\n-O2: tristream jg -j 1\n"), "{table}");
}

#[test]
fn names_that_cannot_work_are_refused_before_anything_runs() {
    let shell = Shell::new();
    for (flags, message) in [
        ("--name a --command x", r#"--name "a" must follow a --command of its own"#),
        ("--command x --name a --name b", r#"--name "b" must follow a --command of its own"#),
        ("--command x --name a --command y --name a", r#"more than one command is named "a""#),
        ("--command x --name tristream", r#"more than one command is named "tristream""#),
        ("--command x --command x --reference x", r#"more than one command is named "x""#),
        (
            "--command x --name a --reference x",
            r#"no command is named "x"; the names are ["tristream", "a"]"#,
        ),
    ] {
        assert_eq!(shell.fails(&format!("tristream bench jg {flags}"), 2, message), "");
    }
}

#[test]
fn markdown_has_the_commands_first_and_the_method_last() {
    let flags = "--cases 10,20 --runs 1 -j 1,2 --sink null,pipe --markdown";
    let text = Shell::new().ok(&format!(
        "tristream bench jg ancient {flags} --command 'tristream $TRISTREAM_JOB' --name mine"
    ));
    let parts: Vec<_> = text.split("\n\n").collect();
    let [machine, _, commands, _, growth, _, jobs, method, code] = parts[..] else {
        panic!("{text}")
    };
    for part in [env!("CARGO_PKG_VERSION"), " core", ", vectors "] {
        assert!(machine.contains(part), "{machine}");
    }
    for (table, heading, rows, columns) in
        [(commands, "CPU time", 8, 9), (growth, "exponent", 4, 5), (jobs, "baseline", 16, 11)]
    {
        // Each table has a heading and a rule.
        assert!(table.contains(heading) && table.lines().count() == rows + 2, "{table}");
        assert!(table.lines().all(|line| line.matches('|').count() == columns + 1), "{table}");
    }
    for part in ["± their median absolute deviation", "baseline has one thread", "1 warm-up run"] {
        assert!(method.contains(part), "{method}");
    }
    assert!(
        code.contains(": 20 cases, 1 round\n      tristream gen jg --cases 20 --seed 1\n"),
        "{code}"
    );
    let commands = "    tristream: tristream jg -j 2\n    mine: tristream $TRISTREAM_JOB\n    tristream: tristream ancient -j 2\n";
    assert!(code.ends_with(commands), "{code}");
}

#[test]
fn the_csv_has_plain_numbers_for_each_row_of_the_tables() {
    let flags = "--cases 10,20 --runs 2 -j 1,3 --sink null,file --command 'tristream jg' --csv";
    let records = records(&Shell::new().ok(&format!("tristream bench jg {flags}")));
    let keys: Vec<_> = records
        .iter()
        .map(|it| format!("{}/{}/{}", it["sink"], it["threads"], it["name"]))
        .collect();
    let for_each_size = "null//read,null/1/1 thread,null/3/3 threads,\
        file//copy,file/1/1 thread,file/3/3 threads,file//tristream,file//tristream jg";
    assert_eq!(keys.join(","), [for_each_size; 2].join(","));
    for (index, record) in records.iter().enumerate() {
        let number = |column: &str| record[column].parse::<f64>().unwrap();
        assert!(record["workload"] == "jg" && !record["seconds"].contains('e'), "{record:?}");
        assert_close(number("gb_per_second"), number("bytes") / number("seconds") / 1e9);
        assert_eq!(record["exponent"].is_empty(), index < 14, "{record:?}");
    }
}

#[test]
fn a_name_stays_text_in_every_form() {
    let shell = Shell::new();
    let name = "a|<b>*c*`d`,\"e\"\\\nf\u{ffff}";
    shell.write("name", name);
    shell.write("=1|<i>", "1\nSET R1\n");
    let mut bench = String::from("tristream bench jg --input '=1|<i>' --runs 1");
    for name in [r#""$(cat name)""#, "=A1", "+1", "-1", "@x"] {
        bench += &format!(" --command 'tristream jg' --name {name}");
    }

    let records = records(&shell.ok(&format!("{bench} --csv")));
    let names: Vec<_> = records[records.len() - 5..].iter().map(|it| &it["name"]).collect();
    assert_eq!(names, [name, "'=A1", "'+1", "'-1", "'@x"]);
    assert_eq!(records[0]["workload"], "'=1|<i>");

    let markdown =
        shell.ok(&format!(r#"{bench} --reference "$(cat name)" --markdown --plot x.svg"#));
    let escaped = r#"a\|&lt;b>\*c\*\`d\`,"e"\\\\nf�"#;
    assert!(markdown.contains(&format!(r"| =1\|&lt;i> | 9 B | file | {escaped} |")), "{markdown}");
    assert!(markdown.contains(&format!("| vs {escaped} |")), "{markdown}");
    let svg = shell.read("x.svg");
    assert!(
        svg.contains(r"a|&lt;b&gt;*c*`d`,&quot;e&quot;\\nf�") && svg.contains("=1|&lt;i&gt;, 9 B")
    );
}

#[test]
fn each_kind_of_plot_names_the_machine() {
    let shell = Shell::new();
    for (flags, title) in [
        ("--bytes 1K", "Input speed inside one process"),
        ("--bytes 1K --sink null,file,pipe", "sink pipe"),
        ("--bytes 1K -j 1,2,3", "Input speed against threads: jg"),
        ("--bytes 1K,2K", "against input size"),
        ("--bytes 1K --command 'tristream jg'", "Wall time of a whole process"),
        ("--input /dev/null", "/dev/null, 0 B"),
        ("--input /dev/null -j 1,2,3", "/dev/null, 0 B"),
    ] {
        let table = shell.ok(&format!("tristream bench jg --runs 2 --plot x.svg {flags}"));
        let (svg, machine) = (shell.read("x.svg"), table.split("\nA time").next().unwrap());
        assert!(svg.contains(title) && svg.contains(&machine.replace('\n', " ")), "{flags}: {svg}");
        assert!(!svg.contains("NaN") && !table.contains("NaN"), "{flags}: {svg}");
    }
}

#[test]
fn bars_are_in_proportion_to_their_figures() {
    let shell = Shell::new();
    let commands = "--command 'sleep 0.3; tristream jg' --command 'sleep 0.1; tristream jg'";
    let report =
        report(&shell, &format!("jg --cases 1 --runs 1 --warmup 0 {commands} --plot x.svg"));
    let seconds: Vec<_> =
        each(&report["workloads"][0]["commands"], "seconds").into_iter().map(number).collect();
    let svg = shell.read("x.svg");
    // The first rectangle is the background.
    let widths: Vec<f64> =
        attributes(&svg, "<rect", "width")[1..].iter().map(|it| it.parse().unwrap()).collect();
    let scale = widths.iter().sum::<f64>() / seconds.iter().sum::<f64>();
    assert_eq!(widths.len(), 3);
    for (width, seconds) in widths.iter().zip(seconds) {
        assert!((width - seconds * scale).abs() < 3.0, "{svg}");
    }
}

#[test]
fn each_of_many_series_is_drawn_in_a_colour_of_its_own() {
    let shell = Shell::new();
    let commands = "--command 'tristream jg' ".repeat(13);
    for (sizes, element, attribute) in [("1", "<rect", "fill"), ("1,9", "<polyline", "stroke")] {
        report(&shell, &format!("jg --cases {sizes} --runs 1 --warmup 0 {commands} --plot x.svg"));
        let svg = shell.read("x.svg");
        let mut colours: HashSet<_> = attributes(&svg, element, attribute).into_iter().collect();
        // These are the background and the axes.
        colours.retain(|colour| !["#FFFFFF", "#000000"].contains(colour));
        assert_eq!(colours.len(), 14, "{svg}");
    }
}

#[test]
fn more_threads_than_a_run_can_have_are_refused() {
    Shell::new().fails("tristream bench jg -j 2,257", 2, "a run has at most 256 threads");
}
