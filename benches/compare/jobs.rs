//! The jobs on uncompressed files, beside `cat`.

use std::path::Path;
use std::{fs, io};

use crate::bench::plot::{self, Bar};
use crate::bench::timing::Figure;
use crate::bench::units;
use crate::lab::{LONG_CASES, Lab, SHORT_CASES, job_of, size_of_file};

pub fn throughput(lab: &Lab, chart: Option<&Path>) -> io::Result<()> {
    let speed = |time: Figure| time.map(|seconds| size_of_file("in") / seconds);
    let mut groups = Vec::new();
    lab.heading("workload", &["× `cat`", "`cat`", "line by line"]);
    for workload in LONG_CASES.into_iter().chain(SHORT_CASES).chain(["calc-many", "calc-all"]) {
        let job = job_of(workload);
        let (ours, baseline) =
            (format!("./tristream {job} in"), format!("./baseline --job {job} in"));
        lab.generate(workload, lab.bytes * 3 / 100);
        lab.prepare(&format!("{ours} >out; {baseline} | cmp - out"));
        let baseline_speed = speed(lab.roughly(&baseline));

        lab.generate(workload, lab.bytes);
        let comparison = lab.compare(&ours, &["cat in"]);
        let cat = comparison.peers[0].seconds();
        let further = [cat.show(units::time), units::speed(baseline_speed.median())];
        lab.row(&format!("`{workload}`"), &comparison, &further);
        let speeds = [
            ("tristream", speed(comparison.ours.seconds())),
            ("cat", speed(cat)),
            ("line-by-line Rust", baseline_speed),
        ];
        let bars = speeds.map(|(label, speed)| Bar { label: label.into(), value: Ok(speed) });
        groups.push((workload.into(), bars.into()));
    }
    let Some(chart) = chart else { return Ok(()) };
    let title = "Input speed, from the page cache to /dev/null (longer is faster)";
    fs::write(chart, plot::bars(title, &groups, units::speed)?)
}

/// Small inputs, whose time is that of starting and of the calculator's searches.
pub fn startup(lab: &Lab) {
    lab.heading("run", &["× `cat`"]);
    for (name, workload, job) in [
        ("`jg`, 50,000 cases", "jg --cases 50K", "jg"),
        ("`calc`, 10 cases", "calc-many --cases 10 --reachable", "calc"),
        ("`calc --shortest`, 10 cases", "calc-many --cases 10 --reachable", "calc --shortest"),
        ("`calc-many`, 1 MB", "calc-many --bytes 1M", "calc"),
    ] {
        lab.prepare(&format!("./tristream gen {workload} >in"));
        lab.row(name, &lab.compare(&format!("./tristream {job} in"), &["cat in"]), &[]);
    }
}

pub fn situations(lab: &Lab) {
    lab.heading("run", &["ratio", "to"]);
    for (workload, job) in [("jg", "jg"), ("ancient-long", "ancient --compact")] {
        lab.generate(workload, lab.bytes);
        let ours = format!("./tristream {job}");
        let one_thread = format!("{ours} in -j 1");
        for (name, script, peer_name, peer) in [
            (
                "between pipes",
                format!("cat in | {ours} | cat"),
                "`cat` there",
                "cat in | cat | cat",
            ),
            ("two threads", format!("{ours} in -j 2"), "one thread", &one_thread),
            ("to a file", format!("{ours} in >out; rm out"), "`cp`", "cp in out; rm out"),
        ] {
            let comparison = lab.compare(&script, &[peer]);
            lab.row(&format!("`{workload}`, {name}"), &comparison, &[peer_name.into()]);
        }
    }
}
