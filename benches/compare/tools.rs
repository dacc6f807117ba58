//! `gen`, `check` and `validate`, each beside the job on the same cases.

use crate::lab::{LONG_CASES, Lab, SHORT_CASES, job_of};

pub fn generate(lab: &Lab) {
    let bytes = lab.bytes / 2;
    lab.heading("`gen`", &["× the job"]);
    for workload in SHORT_CASES.into_iter().chain(["ancient-long", "calc-many"]) {
        lab.generate(workload, bytes);
        beside_the_job(lab, workload, &format!("gen {workload} --bytes {bytes}"));
    }

    lab.heading("`gen`", &["× without the flag"]);
    let without = format!("./tristream gen calc-many --bytes {}", lab.bytes / 10);
    let comparison = lab.compare(&format!("{without} --reachable"), &[&without]);
    lab.row("`calc-many --reachable`", &comparison, &[]);
}

pub fn check(lab: &Lab) {
    lab.heading("`check`", &["× the job"]);
    for workload in SHORT_CASES.into_iter().chain(LONG_CASES).chain(["calc-many"]) {
        let job = job_of(workload);
        lab.generate(workload, lab.bytes / 5);
        lab.prepare(&format!("./tristream {job} in >out"));
        beside_the_job(lab, workload, &format!("check {job} in out"));
    }
}

pub fn validate(lab: &Lab) {
    lab.heading("`validate`", &["× the job"]);
    // A valid input of `calc` has no impossible target.
    let calc = ["calc-few --reachable", "calc-many --reachable"];
    for workload in ["jg", "ancient-short"].into_iter().chain(LONG_CASES).chain(calc) {
        lab.generate(workload, lab.bytes / 5);
        beside_the_job(lab, workload, &format!("validate {} in", job_of(workload)));
    }
}

fn beside_the_job(lab: &Lab, workload: &str, arguments: &str) {
    let job = format!("./tristream {} in", job_of(workload));
    let comparison = lab.compare(&format!("./tristream {arguments}"), &[&job]);
    lab.row(&format!("`{workload}`"), &comparison, &[]);
}
