//! The jobs on other forms of input and output, beside the job on standard, uncompressed text.

use std::{fs, io};

use crate::bench::timing::Figure;
use crate::bench::units;
use crate::lab::{Lab, SHORT_CASES, job_of, print_heading, print_row, size_of_file};

/// A way to spell cases: its name, and how to make it from the standard one.
type Spelling = (&'static str, fn(&str) -> String);

const SPELLINGS: [Spelling; 6] = [
    ("CRLF", |text| text.replace('\n', "\r\n")),
    ("other letter case", |text| {
        if text.contains('R') { text.to_lowercase() } else { text.to_uppercase() }
    }),
    ("a blank at each line's end", |text| text.replace('\n', " \n")),
    ("an empty line after each line", |text| text.replace('\n', "\n\n")),
    ("LF and CRLF mixed", |text| text.replace("1\n", "1\r\n").replace("3\n", "3\r\n")),
    ("blanks inside", |text| {
        text.replace("a ", "a\t")
            .replace("b ", "b\t")
            .replace(',', ", ")
            .replace('+', " + ")
            .replace('-', " - ")
    }),
];

fn cell(ratio: &Figure) -> String {
    ratio.show(units::number)
}

pub fn spellings(lab: &Lab) -> io::Result<()> {
    let bytes = lab.bytes / 5;
    let mut columns = Vec::new();
    for workload in SHORT_CASES {
        lab.generate(workload, bytes);
        let text = fs::read_to_string("in")?;
        let ours = format!("./tristream {}", job_of(workload));
        let mut scripts = vec![format!("{ours} in")];
        for (number, (_, respell)) in SPELLINGS.iter().enumerate() {
            fs::write(format!("form{number}"), respell(&text))?;
            scripts.push(format!("{ours} form{number}"));
        }
        // Starting a script takes longer while this process is large.
        drop(text);
        lab.prepare(&format!(
            "{ours} in >out; for form in form?; do {ours} $form | cmp - out; done"
        ));
        columns.push(lab.ratios(&scripts));
    }
    print_heading(&["form", "`jg`", "`calc-few`", "`ancient-short`"]);
    for (row, (name, _)) in SPELLINGS.iter().enumerate() {
        print_row(name, &columns.iter().map(|column| cell(&column[row])).collect::<Vec<_>>());
    }

    // `in` and `out` are still those of `ancient-short`.
    lab.prepare(&format!(
        "rm form?; ./tristream gen ancient --digits 65..300 --bytes {bytes} >medium"
    ));
    let scripts = ["in", "out", "medium"].map(|file| format!("./tristream ancient {file}"));
    let names = ["its own spaced output", "65 to 300 digits, for each byte"];
    for (name, ratio) in names.into_iter().zip(lab.ratios(&scripts)) {
        print_row(name, &[String::new(), String::new(), cell(&ratio)]);
    }
    Ok(())
}

pub fn flags(lab: &Lab) {
    print_heading(&["workload", "last shard", "`--lines`", "`--with-input`", "`--shortest`"]);
    for workload in SHORT_CASES.into_iter().chain(["calc-all"]) {
        let job = job_of(workload);
        let ours = |arguments: &str| format!("./tristream {job} {arguments}");
        let generate = format!("./tristream gen {workload} --cases {}", lab.bytes / 50);
        lab.prepare(&format!("{generate} >in; {generate} --lines >lines"));
        // A count would make a shard of `ancient` scan all that comes before it.
        let whole = if job == "ancient" { "lines" } else { "in" };
        let shards = [1, 100].map(|number| ours(&format!("{whole} --shard {number}/100")));
        let mut scripts = vec![ours("in"), ours("--lines lines"), ours("--with-input in")];
        if job == "calc" {
            scripts.push(ours("--shortest in"));
        }
        // The shards of `calc-all` have different button sets, and so different work.
        let last_shard =
            if workload == "calc-all" { String::new() } else { cell(&lab.ratios(&shards)[0]) };
        let mut cells = vec![last_shard];
        cells.extend(lab.ratios(&scripts).iter().map(cell));
        cells.resize(4, String::new());
        print_row(&format!("`{workload}`"), &cells);
    }
}

/// Each format's extension, and its own tool on two threads.
const FORMATS: [(&str, &str); 2] = [("gz", "bgzip -@2"), ("zst", "zstd -qq -T2")];

/// Writing the answers to an archive, and reading the cases from one that `gen` wrote.
pub fn archives(lab: &Lab) {
    let bytes = lab.bytes / 20;
    let columns = ["× the job alone", "× the tool in a pipe", "size", "× the tool's size"];
    lab.heading("writing", &columns);
    for workload in SHORT_CASES {
        lab.generate(workload, bytes);
        let bare = format!("./tristream {} -j 2 in", job_of(workload));
        for (extension, tool) in FORMATS {
            let archive = format!("x.{extension}");
            let ours = format!("{bare} -o {archive}");
            let comparison = lab.compare(&ours, &[&bare, &format!("{bare} | {tool} >peer")]);
            let size_by = |script: &str| {
                lab.prepare(script);
                size_of_file(&archive)
            };
            let size = size_by(&ours);
            let mut further = [units::size(size), units::number(size / size_of_file("peer"))];
            if let Some(other) = lab.with_other_build(&ours) {
                further[0] +=
                    &format!(" ({} × the other's)", units::number(size / size_by(&other)));
            }
            lab.row(&format!("`{workload}`, `-o {archive}`"), &comparison, &further);
        }
    }

    lab.heading("reading", &columns[..2]);
    for workload in SHORT_CASES {
        lab.generate(workload, bytes);
        let ours = format!("./tristream {} -j 2", job_of(workload));
        for (extension, tool) in FORMATS {
            let archive = format!("x.{extension}");
            lab.prepare(&format!("./tristream gen {workload} --bytes {bytes} -o {archive}"));
            let peers = [&*format!("{ours} in"), &format!("{tool} -dc {archive} | {ours}")];
            let comparison = lab.compare(&format!("{ours} {archive}"), &peers);
            lab.row(&format!("`{workload}`, `{archive}`"), &comparison, &[]);
        }
    }
}
