//! Input as people save it gives the output of the clean file.

use crate::shell::{JOBS, Shell, WORKLOADS};

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    "\u{FEFF}".encode_utf16().chain(text.encode_utf16()).flat_map(unit).collect()
}

fn forms(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let each_line = |edit: &dyn Fn(usize, &str) -> String| -> Vec<u8> {
        text.lines().enumerate().flat_map(|(index, line)| edit(index, line).into_bytes()).collect()
    };
    let crlf = text.replace('\n', "\r\n");
    vec![
        ("CRLF", crlf.clone().into()),
        ("mixed ends", each_line(&|at, line| line.to_owned() + ["\r\n", "\n", "\n"][at % 3])),
        ("no final newline", text.trim_end().into()),
        (
            "blank lines",
            each_line(&|at, line| ["\n", " \t\r\n", ""][at % 3].to_owned() + line + "\n"),
        ),
        ("padded lines", each_line(&|_, line| format!(" \t{line}\t \n"))),
        ("blanks inside", text.replace(' ', " \t ").replace(',', " , ").replace('+', " + ").into()),
        ("upper case", text.to_uppercase().into()),
        ("lower case", text.to_lowercase().into()),
        ("UTF-8 mark", format!("\u{FEFF}{text}").into()),
        ("a mark on each line", each_line(&|_, line| format!("\u{FEFF}{line}\n"))),
        ("no-break spaces", text.replace(' ', "\u{A0}").replace('\n', "\u{A0}\n").into()),
        ("no space after a letter", text.replace("a ", "a").replace("b ", "b").into()),
        ("Ctrl-Z", format!("{crlf}\x1A").into()),
        ("UTF-16LE", utf16(&crlf, u16::to_le_bytes)),
        ("UTF-16BE", utf16(text, u16::to_be_bytes)),
    ]
}

#[test]
fn every_form_gives_the_clean_answers_from_a_file_and_a_pipe() {
    let shell = Shell::new();
    for (job, workload) in WORKLOADS {
        let text = shell.ok(&format!("tristream gen {workload} --bytes 400K | tee clean"));
        let expected = shell.ok(&format!("tristream {job} clean"));
        for (name, bytes) in forms(&text) {
            shell.write("in", bytes);
            // Writes of an odd length cut line ends and UTF-16 units.
            for feed in ["<in", "dd if=in bs=4099 2>/dev/null |"] {
                let answers = shell.ok(&format!("{feed} tristream {job} -j 3"));
                assert!(answers == expected, "{job}, {name}, {feed}");
            }
        }
    }
}

#[test]
fn the_samples_get_the_contests_answers() {
    let shell = Shell::new();
    for job in ["jg", "ancient"] {
        let expected = shell.read(&format!("data/{job}.out"));
        assert_eq!(shell.ok(&format!("tristream {job} data/{job}.in")), expected);
    }
    let verdict = shell.ok("tristream calc data/calc.in | tristream check calc data/calc.in");
    assert_eq!(verdict, "3 cases, all answers right\n");
}

#[test]
fn leading_zeros_and_repeated_buttons_change_nothing() {
    let shell = Shell::new();
    for (job, clean, other) in [
        ("jg", "1\nADD R1,R20\n", "01\nADD R01,R0020\n"),
        ("calc", "94s-n\n101\n", "n-s4499n\n000101\n"),
        ("ancient", "2\nb 101\na 0\n", "002\nb 00101\na 000\n"),
    ] {
        shell.write("clean", clean);
        shell.write("other", other);
        let [clean, other] = ["clean", "other"].map(|f| shell.ok(&format!("tristream {job} {f}")));
        assert_eq!(clean, other);
    }
}

#[test]
fn an_empty_input_gives_empty_output() {
    let shell = Shell::new();
    for job in JOBS {
        for text in ["", "\n \n", "\u{FEFF}"] {
            shell.write("in", text);
            assert_eq!(shell.ok(&format!("tristream {job} in; cat in | tristream {job}")), "");
        }
    }
}

#[test]
fn lone_carriage_returns_are_named() {
    let shell = Shell::new();
    for job in JOBS {
        let script = format!("tr '\\n' '\\r' <data/{job}.in | tristream {job}");
        let message = "<stdin>:1: a lone carriage return (CR); lines must end in LF or CRLF";
        assert_eq!(shell.fails(&script, 1, message), "");
    }
}

#[test]
fn ancient_takes_joined_batches_no_count_and_its_own_output() {
    let shell = Shell::new();
    let once = shell.read("data/ancient.out");
    assert_eq!(shell.ok("cat data/ancient.in{,} | tristream ancient"), once.repeat(2));
    assert_eq!(shell.ok("grep ' ' data/ancient.in | tristream ancient"), once);
    for workload in ["ancient-short", "ancient-long", "ancient-giant"] {
        shell.ok(&format!("tristream gen {workload} --bytes 3M | tristream ancient >spaced"));
        shell.ok("tristream ancient spaced | tristream ancient | cmp - spaced");
        shell.ok("tristream ancient --compact spaced | tristream ancient | cmp - spaced");
    }
}

#[test]
fn every_vector_level_gives_the_same_answers() {
    let shell = Shell::new();
    for (job, workload) in WORKLOADS {
        shell.ok(&format!("tristream gen {workload} >in; tristream {job} in >best"));
        shell.ok(&format!("TRISTREAM_VECTORS=portable tristream {job} in | cmp - best"));
    }
    let unknown = shell.run("TRISTREAM_VECTORS=mmx tristream jg");
    assert!(unknown.status == 2 && unknown.stderr.contains("portable"), "{unknown:?}");
}
