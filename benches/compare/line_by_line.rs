//! The three jobs as one would first write them: buffered, line by line, for clean input only.

use std::collections::HashMap;
use std::fmt::Write as _;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Write};

use tristream::calc::{Buttons, Solver};

const OPERATIONS: [&str; 6] = ["ADD", "SUB", "DIV", "MUL", "MOVE", "SET"];

pub fn run(job: &str, path: &str) -> io::Result<()> {
    let mut lines = BufReader::new(File::open(path)?).lines().map(Result::unwrap);
    let mut output = BufWriter::new(io::stdout().lock());
    let mut solvers = HashMap::new();
    if job == "ancient" {
        lines.next();
    }
    while let Some(first) = lines.next() {
        let answer = match (job, &*first) {
            ("ancient", _) => ancient(&first),
            ("calc", _) => calc(&mut solvers, &first, &lines.next().unwrap()),
            (_, "1") => assemble(&lines.next().unwrap()),
            _ => disassemble(&lines.next().unwrap()),
        };
        writeln!(output, "{answer}")?;
    }
    output.flush()
}

fn assemble(text: &str) -> String {
    let (name, registers) = text.split_once(' ').unwrap();
    let operation = 1 + OPERATIONS.iter().position(|&known| known == name).unwrap();
    let mut numbers = registers.split(',').map(|register| register[1..].parse::<usize>().unwrap());
    let (destination, source) = (numbers.next().unwrap(), numbers.next().unwrap_or(0));
    format!("{:016b}", operation << 10 | destination << 5 | source)
}

fn disassemble(digits: &str) -> String {
    let word = usize::from_str_radix(digits, 2).unwrap();
    match (word >> 10, word >> 5 & 31, word & 31) {
        (6, destination @ 1.., 0) => format!("SET R{destination}"),
        (operation @ 1..=5, destination @ 1.., source @ 1..) => {
            format!("{} R{destination},R{source}", OPERATIONS[operation - 1])
        }
        _ => "Error!".into(),
    }
}

/// It borrows the library's search, so only the handling of cases differs.
fn calc(solvers: &mut HashMap<Buttons, Solver>, buttons: &str, target: &str) -> String {
    let buttons = buttons.parse().unwrap();
    let solver = solvers.entry(buttons).or_insert_with(|| Solver::new(buttons));
    match solver.solve(target.parse().unwrap()) {
        Some(keys) => keys.iter().fold(String::new(), |mut line, key| {
            write!(line, "{}{key}", if line.is_empty() { "" } else { " " }).unwrap();
            line
        }),
        None => "impossible".into(),
    }
}

fn ancient(line: &str) -> String {
    let (letter, digits) = line.split_once(' ').unwrap();
    let is_gray = letter == "a";
    let digits = &digits[digits.find('1').unwrap_or(digits.len() - 1)..];
    let mut answer = String::from(if is_gray { "b" } else { "a" });
    let mut last_binary = 0;
    for digit in digits.bytes().map(|digit| digit - b'0') {
        let converted = digit ^ last_binary;
        last_binary = if is_gray { converted } else { digit };
        answer.push(' ');
        answer.push(char::from(b'0' + converted));
    }
    answer
}
