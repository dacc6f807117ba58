//! Many files, and many button sets.

use std::fs::File;
use std::io::{self, BufWriter, Write};

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};
use tristream::calc::Buttons;

use crate::lab::Lab;

/// `--output-dir` beside two processes of one thread each, which are of the other build if there is one.
pub fn files(lab: &Lab) {
    lab.heading("files", &["× `xargs -P2`"]);
    for (name, count, job, write) in [
        ("200 of 50,000 `jg` cases", 200, "jg", "jg --cases 50K"),
        ("40 of 5 MB, in plain `gzip`", 40, "jg", "jg --bytes 5M | gzip"),
        ("2,000 of 100 kB", 2000, "jg", "jg --bytes 100K"),
        ("50 of 4 MB, `calc-many`", 50, "calc", "calc-many --bytes 4M"),
    ] {
        fill_folder(lab, count, write);
        let ours = format!("./tristream {job} in/* --output-dir out");
        let xargs =
            format!("ls in/* | xargs -P2 -n {} ./tristream {job} -j 1 --output-dir out", count / 2);
        let xargs = lab.with_other_build(&xargs).unwrap_or(xargs);
        lab.row(name, &lab.compare_after(Some("rm -rf out; sync -f ."), &ours, &[&xargs]), &[]);
    }

    lab.heading("files with one output", &["× one file"]);
    fill_folder(lab, 200, "jg --cases 50K");
    lab.prepare("cat in/* >whole");
    let comparison = lab.compare("./tristream jg in/*", &["./tristream jg whole >/dev/null"]);
    lab.row("200 of 50,000 `jg` cases", &comparison, &[]);
}

/// Makes the folder `in` with so many files, each from `gen` with a seed of its own and these arguments.
fn fill_folder(lab: &Lab, count: usize, arguments: &str) {
    let write = format!("./tristream gen --seed $n {arguments} >in/$n");
    lab.prepare(&format!("rm -rf in; mkdir in; for n in $(seq {count}); do {write}; done"));
}

/// `calc` on random cases out of more and more button sets.
pub fn button_sets(lab: &Lab) -> io::Result<()> {
    lab.heading("button sets", &["× `cat`"]);
    let row = |name| lab.row(name, &lab.compare("./tristream calc in", &["cat in"]), &[]);
    lab.generate("calc-few", lab.bytes);
    row("64");
    for (name, count) in [("600", 600), ("2,000", 2000)] {
        write_cases(count, lab.bytes)?;
        lab.prepare("true");
        row(name);
    }
    lab.generate("calc-many", 3 * lab.bytes);
    row("all, in three times the bytes");
    Ok(())
}

/// Writes about so many bytes of random cases out of `count` button sets to the file `in`.
fn write_cases(count: usize, bytes: u64) -> io::Result<()> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut sets = Vec::from_iter(Buttons::sets().skip(1).map(|buttons| buttons.to_string()));
    sets.sort_by_cached_key(|_| random.next_u64());
    let (mut file, mut written) = (BufWriter::new(File::create("in")?), 0);
    while written < bytes {
        let buttons = &sets[random.next_u32() as usize % count];
        let case = format!("{buttons}\n{}\n", 1 + random.next_u32() % 1000);
        file.write_all(case.as_bytes())?;
        written += case.len() as u64;
    }
    file.flush()
}
