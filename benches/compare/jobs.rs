//! The jobs on uncompressed files, beside `cat` and a line-by-line solution.

use crate::bench::units;
use crate::lab::{LONG_CASES, Lab, SHORT_CASES, job_of, size_of_file};

/// The jobs beside the solution in `line_by_line.rs`, on inputs that are small enough for it.
pub fn line_by_line(lab: &Lab) {
    lab.heading("workload", &["× line by line", "its speed"]);
    for workload in LONG_CASES.into_iter().chain(SHORT_CASES).chain(["calc-many", "calc-all"]) {
        let job = job_of(workload);
        let (ours, peer) =
            (format!("./tristream {job} in"), format!("./line-by-line --job {job} in"));
        lab.generate(workload, lab.bytes * 3 / 100);
        lab.prepare(&format!("{ours} >out; {peer} | cmp - out"));
        let comparison = lab.compare(&ours, &[&peer]);
        let speed = size_of_file("in") / comparison.peers[0].seconds().median();
        lab.row(&format!("`{workload}`"), &comparison, &[units::speed(speed)]);
    }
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

/// The jobs with their input from a pipe, which `tristream bench` does not measure.
pub fn pipes(lab: &Lab) {
    lab.heading("between pipes", &["× `cat` there"]);
    for (workload, job) in [("jg", "jg"), ("ancient-long", "ancient --compact")] {
        lab.generate(workload, lab.bytes);
        let ours = format!("cat in | ./tristream {job} | cat");
        lab.row(&format!("`{workload}`"), &lab.compare(&ours, &["cat in | cat | cat"]), &[]);
    }
}
