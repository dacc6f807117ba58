//! `gray` on bare words and on a log, beside `cat` and the usual tools.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::ops::Range;

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};

use crate::lab::Lab;

const TEN_DIGITS: Range<u64> = 1_000_000_000..10_000_000_000;

/// What `gray decode --field 2 -d , --to dec` does.
const AWK_PROGRAM: &str = "{
    bit = value = 0
    for (at = 1; at <= length($2); at++) {
        bit = bit != substr($2, at, 1) + 0
        value = 2 * value + bit
    }
    $2 = value
    print
}";

pub fn table(lab: &Lab) -> io::Result<()> {
    words(lab)?;
    log(lab)
}

fn words(lab: &Lab) -> io::Result<()> {
    let bytes = lab.bytes / 2;
    write_lines("dec", bytes, |_, random| {
        format!("{}\n", TEN_DIGITS.start + random % (TEN_DIGITS.end - TEN_DIGITS.start))
    })?;
    write_lines("hex", bytes, |_, random| format!("{:010x}\n", random >> 24))?;
    lab.prepare(&format!("./tristream gen ancient --lines --bytes {bytes} | cut -b3- >bin"));

    lab.heading("run", &["× `cat`"]);
    for (radix, words) in [
        ("bin", "1 to 64 binary digits"),
        ("dec", "10 decimal digits"),
        ("hex", "10 hexadecimal digits"),
    ] {
        for direction in ["encode", "decode"] {
            let ours = format!("./tristream gray {direction} --from {radix} {radix}");
            let comparison = lab.compare(&ours, &[&format!("cat {radix}")]);
            lab.row(&format!("`gray {direction}`, {words}"), &comparison, &[]);
        }
    }
    Ok(())
}

/// `numfmt` knows no Gray code. It only reads the field as a decimal and writes it back.
fn log(lab: &Lab) -> io::Result<()> {
    let line = |at: u64, random: u64| {
        format!("{}.{:03},{:012b},ok\n", 1_735_430_400 + at / 8, at % 8 * 125, random >> 52)
    };
    write_lines("log", lab.bytes / 2, line)?;
    write_lines("short", lab.bytes / 50, line)?;
    let ours = "./tristream gray decode --field 2 -d , --to dec";
    let awk = "awk -F , -v OFS=, -f decode.awk short";
    std::fs::write("decode.awk", AWK_PROGRAM)?;
    lab.prepare(&format!("{awk} | cmp - <({ours} short)"));

    lab.heading("`gray decode --field 2 -d , --to dec`", &["ratio", "to"]);
    for (file, size, peer_name, peer) in [
        ("log", "a log", "`cat`", "cat log"),
        ("short", "a 25th of it", "`awk`", awk),
        ("short", "a 25th of it", "`numfmt --field`", "numfmt --field 2 -d , <short >/dev/null"),
    ] {
        lab.row(size, &lab.compare(&format!("{ours} {file}"), &[peer]), &[peer_name.into()]);
    }
    Ok(())
}

/// Writes a file of about so many bytes. `line` gets the index of each line and a random number.
fn write_lines(name: &str, bytes: u64, line: impl Fn(u64, u64) -> String) -> io::Result<()> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut file = BufWriter::new(File::create(name)?);
    let line_len = line(0, 0).len() as u64;
    for at in 0..bytes / line_len {
        file.write_all(line(at, random.next_u64()).as_bytes())?;
    }
    file.flush()
}
