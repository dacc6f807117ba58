//! `gray` on words among other text, against tables that are made together with their answers.

use bstr::{BString, ByteSlice};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::comparison::Knobs;
use super::gray::{Setup, setups, word};
use super::inputs::{check, damage, edits, knobs, utf16};
use crate::gray::{Codec, Comments, Fields, Radix};
use crate::{Error, Input, Runner, Shard};

/// A way to read words among other text. The tests make a table and its answer side by side, so
/// their model has no parser that could share a mistake with the job's.
#[derive(Clone, Debug)]
struct Table {
    setup: Setup,
    list: FieldList,
    delimiter: Option<u8>,
    headings: Vec<Vec<u8>>,
    rows: Vec<Row>,
    /// What comes before and after each line. They take turns.
    margins: Vec<(&'static str, &'static str)>,
}

#[derive(Clone, Copy, Debug)]
struct FieldList {
    text: &'static str,
    /// Bit `n` is set if field `n` is chosen.
    chosen: u32,
    last_named: usize,
}

const FIELD_LISTS: &[FieldList] = &[
    FieldList { text: "1", chosen: 0b10, last_named: 1 },
    FieldList { text: "2", chosen: 0b100, last_named: 2 },
    FieldList { text: "4,2", chosen: 0b1_0100, last_named: 4 },
    FieldList { text: "2-4", chosen: 0b1_1100, last_named: 4 },
    FieldList { text: "-2 5", chosen: 0b10_0110, last_named: 5 },
    FieldList { text: "3-", chosen: !0b111, last_named: 3 },
    FieldList { text: "-", chosen: !0, last_named: 0 },
];

#[derive(Clone, Debug)]
enum Row {
    Comment(&'static str),
    Cells { cells: Vec<Cell>, ending: &'static str },
}

#[derive(Clone, Debug)]
struct Cell {
    /// What it holds if it is chosen, unless it is spoiled.
    word: String,
    is_spoiled: bool,
    /// What it holds otherwise, which is no word. A `|` stands for the delimiter.
    text: &'static [u8],
    style: usize,
}

/// A line of the input, and its answer.
#[derive(Default)]
struct Pair {
    line: Vec<u8>,
    answer: Vec<u8>,
    is_malformed: bool,
    /// How many words the answer has converted.
    words: u64,
}

impl Pair {
    fn copied(text: &[u8]) -> Self {
        Self { line: text.into(), answer: text.into(), ..Self::default() }
    }

    fn keep(&mut self, text: impl AsRef<[u8]>) {
        self.line.extend(text.as_ref());
        self.answer.extend(text.as_ref());
    }
}

impl Table {
    fn codec(&self) -> Codec {
        let codec = self.setup.codec().fields(self.list.text.parse().unwrap());
        let codec = self.delimiter.map_or(codec, |delimiter| codec.delimiter(delimiter));
        codec.header(self.headings.len() as u64).comments(Comments::Always)
    }

    fn runner(&self, knobs: Knobs) -> Runner {
        self.runner_of(self.codec(), knobs)
    }

    fn runner_of(&self, codec: Codec, knobs: Knobs) -> Runner {
        knobs.apply(Runner::gray(codec).keep_going(true).with_input(self.setup.with_input))
    }

    fn pairs(&self) -> Vec<Pair> {
        let rows = self.rows.iter().map(|row| match row {
            Row::Comment(text) => Pair::copied(text.as_bytes()),
            Row::Cells { cells, ending } => self.pair(cells, ending),
        });
        let pairs = self.headings.iter().map(|text| Pair::copied(text)).chain(rows);
        let is_space =
            |char: char| char.is_whitespace() || Some(char) == self.delimiter.map(char::from);
        let is_empty = |pair: &Pair| pair.line.chars().all(is_space);
        pairs.map(|pair| if is_empty(&pair) { Pair::copied(&pair.line) } else { pair }).collect()
    }

    fn pair(&self, cells: &[Cell], ending: &str) -> Pair {
        let mut pair = Pair::default();
        for (number, cell) in (1..).zip(cells) {
            match self.delimiter {
                Some(_) if number == 1 => {}
                Some(delimiter) => pair.keep([delimiter]),
                None if number == 1 => pair.keep(["", "", "", "\t", "@1F "][cell.style % 5]),
                None => pair.keep([" ", " \u{A0} ", " \t  ", "\t", " @0 "][cell.style % 5]),
            }
            let (before, after) = match (cell.style % 7, self.delimiter) {
                (0, _) => ("\"", "\""),
                (1, _) => ("\u{A0}", "\u{A0}"),
                (2, Some(b',' | b';')) => (" \t\" ", "\" "),
                (3, None | Some(b'\t')) if !cell.text.is_empty() => ("", ","),
                (4, None | Some(b',')) => ("\"", "\";"),
                _ => ("", ""),
            };
            let text = match self.delimiter {
                Some(delimiter) if before.contains('"') => {
                    cell.text.replace("|", [delimiter]).replace("\"", "\"\"")
                }
                None if cell.text.is_empty() => b"-".into(),
                _ => cell.text.into(),
            };
            pair.keep(before);
            if self.list.chosen >> number & 1 == 0 {
                pair.keep(text);
            } else {
                self.put_word(cell, &text, &mut pair);
            }
            pair.keep(after);
        }
        let has_open_quote = self.delimiter.is_some() && ending.contains('"');
        match self.delimiter {
            Some(delimiter) if has_open_quote => pair.keep([delimiter, b'"', b'1']),
            Some(_) => {}
            None => pair.keep(ending),
        }
        if cells.len() < self.list.last_named || has_open_quote {
            (pair.answer, pair.is_malformed, pair.words) = (b"invalid".into(), true, 0);
        }
        pair
    }

    fn put_word(&self, cell: &Cell, text: &[u8], pair: &mut Pair) {
        let [prefix, answer_prefix] =
            [self.setup.from, self.setup.to].map(|radix| ["0b", "0x", ""][radix as usize]);
        let word = match cell.style % 11 {
            0 => format!("{prefix}{}", cell.word),
            1 => format!("{prefix}{}", cell.word).to_uppercase(),
            2 if cell.word.len() > 1 => format!("{}_{}", &cell.word[..1], &cell.word[1..]),
            _ => cell.word.clone(),
        };
        let answer = Setup { with_input: false, ..self.setup }.answer(&cell.word);
        let answer_prefix =
            if cell.style % 11 < 2 && !prefix.is_empty() { answer_prefix } else { "" };
        let answer = answer.filter(|_| !cell.is_spoiled).map(|it| format!("{answer_prefix}{it}"));
        // Where padding meets padding, `invalid` would come after both.
        let text = if text.is_empty() && cell.style % 7 == 1 { b"?" } else { text };
        pair.line.extend(if cell.is_spoiled { text } else { word.as_bytes() });
        pair.answer.extend(answer.as_deref().map_or("invalid", str::trim_end).bytes());
        pair.is_malformed |= answer.is_none();
        pair.words += u64::from(answer.is_some());
    }

    fn input(&self) -> Vec<u8> {
        let pairs = self.pairs();
        let lines = pairs.iter().zip(self.margins.iter().cycle());
        lines
            .flat_map(|(pair, (start, end))| {
                [start.as_bytes(), &pair.line, end.as_bytes()].concat()
            })
            .collect()
    }
}

fn tables() -> impl Strategy<Value = Table> {
    const TEXTS: &[&[u8]] = &[
        b"",
        b"12.5",
        b"ok",
        b"x|0|y",
        b"@z",
        b"1/2",
        b"http://a/1",
        b"file:///1",
        b"1:/",
        b"7\"",
        b"x\"\"y\"",
        b"caf\xE9\xFF",
        "1\u{A0}000\u{FEFF}µm".as_bytes(),
        &[b'-'; 61],
        &[b'+'; 150],
    ];
    const COMMENTS: &[&str] = &["# 1,0;1\t0 1", "//\"0 1 /*", "#", "", " \t\u{A0}"];
    const ENDINGS: &[&str] = &["", "", "", "", "", "", "", "", " ", "//1", " // \"1 /*", " //://1"];
    const MARGINS: &[(&str, &str)] = &[("", "\n"), ("", "\r\n"), ("\u{FEFF}", "\r\n")];

    setups().prop_flat_map(|setup| {
        let bits = prop_oneof![60 => 1..66_usize, 1 => 66..140_usize];
        let cell = (any::<u128>(), bits, 0..40, select(TEXTS), 0..385_usize).prop_map(
            move |(value, bits, luck, text, style)| Cell {
                word: word(setup.from, value, bits),
                is_spoiled: luck == 0,
                text,
                style,
            },
        );
        let count = prop_oneof![1 => 1..5_usize, 9 => 5..9_usize];
        let cells = count.prop_flat_map(move |count| vec(cell.clone(), count));
        let row = prop_oneof![
            1 => select(COMMENTS).prop_map(Row::Comment),
            20 => (cells, select(ENDINGS)).prop_map(|(cells, ending)| Row::Cells { cells, ending }),
        ];
        let heading = "[\t ]?[a-z01\"#][a-z01,;\t \"/*\u{A0}]{0,90}".prop_map(String::into_bytes);
        let headings = prop_oneof![3 => vec(heading.clone(), 0..3), 1 => vec(heading, 3..60)];
        let delimiter = select(&[None, None, Some(b','), Some(b';'), Some(b'\t'), Some(b' ')][..]);
        (select(FIELD_LISTS), delimiter, headings, vec(row, 0..50), vec(select(MARGINS), 1..3))
            .prop_map(move |(list, delimiter, headings, rows, margins)| Table {
                setup,
                list,
                delimiter,
                headings,
                rows,
                margins,
            })
    })
}

/// The joined output of so many shards, and the number of their faults.
fn run_shards(runner: &mut Runner, input: &[u8], count: u64) -> (BString, u64) {
    let (mut output, mut faults) = (Vec::new(), 0);
    for shard in (1..=count).filter_map(|number| Shard::new(number, count)) {
        let part = Input::bytes(input).shard(shard).unwrap();
        faults += runner.run_input(part, &mut output).unwrap().fault_count;
    }
    (output.into(), faults)
}

#[test]
fn words_are_converted_where_they_stand_and_all_else_is_kept() {
    check(600, (tables(), knobs(), 1..6_u64), |(table, knobs, shards)| {
        let (pairs, input) = (table.pairs(), table.input());
        let answers = |pairs: &[Pair]| -> BString {
            pairs.iter().flat_map(|pair| [&pair.answer[..], b"\n"]).collect()
        };
        let faults = pairs.iter().filter(|pair| pair.is_malformed).count() as u64;
        assert_eq!(run_shards(&mut table.runner(knobs), &input, shards), (answers(&pairs), faults));

        let words = |pairs: &[Pair]| pairs.iter().map(|pair| pair.words).sum::<u64>();
        let summary = table.runner(knobs).run(&input[..], std::io::sink()).unwrap();
        assert_eq!(summary.converted_words, words(&pairs));

        let (mut runner, mut output) = (table.runner(knobs).keep_going(false), Vec::new());
        let result = runner.run(&input[..], &mut output);
        let valid = pairs.iter().take_while(|pair| !pair.is_malformed).count();
        assert_eq!(output.as_bstr(), answers(&pairs[..valid]));
        assert_eq!(runner.summary().converted_words, words(&pairs[..valid]));
        assert_eq!(matches!(result, Err(Error::Malformed(_))), faults > 0);
    });
}

#[test]
fn the_field_kernel_refuses_whatever_the_plain_parser_does() {
    let pieces = vec(
        (
            any::<Index>(),
            0..2_usize,
            "[\"#/*@,; \t0\n\u{A0}\u{FEFF}:_x]{1,2}|:/[/*]{1,3}".prop_map(String::into_bytes),
        ),
        0..30,
    );
    let options = (select(&[Comments::Auto, Comments::Always, Comments::Never][..]), any::<bool>());
    let strategy = (tables(), options, edits(0..4), pieces, knobs());
    check(900, strategy, |(table, (comments, ignores), mut edits, pieces, knobs)| {
        let codec = table.codec().comments(comments).ignore_invalid(ignores);
        edits.extend(pieces);
        let input = damage(table.input().to_str_lossy().into(), edits);
        let [quickly, plainly] =
            [knobs, Knobs { chunk_len: 1, threads: 1, level: 0 }].map(|knobs| {
                let mut output = Vec::new();
                let summary = table
                    .runner_of(codec, knobs)
                    .run_input(Input::bytes(&input), &mut output)
                    .unwrap();
                (
                    BString::from(output),
                    summary.cases,
                    summary.faults,
                    summary.converted_words,
                    summary.has_guessed_comments,
                    summary.has_ignored_fields,
                )
            });
        assert_eq!(quickly, plainly);
    });
}

/// Any text, with quotes in any place, stands around one column of words.
#[test]
fn the_converted_column_is_the_one_that_the_csv_crate_reads() {
    let cell = prop_oneof!["[a \"]{0,4}", "\"[a,;\"]{0,6}\"", "[a,;\"]{0,70}"];
    // Unlike the job, that crate takes a quote after blanks for text. So no blank comes before one.
    let row = vec(cell, 0..4).boxed().prop_map(|cells| cells.join("|").replace(" \"", "x\""));
    let rows = vec((row.clone(), "[01]{1,9}|\"[01]{1,9}\"", row), 1..40);
    check(
        600,
        (rows, select(&b",;"[..]), 1..5_usize, knobs()),
        |(rows, delimiter, field, knobs)| {
            let cells_of = |line: &str| {
                let mut reader = csv::ReaderBuilder::new();
                // A quoted field that is left open takes the second line into the first row.
                let text = format!("{line}\nnext\n");
                let reader = reader.has_headers(false).flexible(true).delimiter(delimiter);
                let rows: Vec<_> = reader.from_reader(text.as_bytes()).into_records().collect();
                let [Ok(cells), _] = &rows[..] else { return None };
                Some(Vec::from_iter(cells.iter().map(String::from)))
            };
            let lines = rows.iter().map(|(before, word, after)| format!("{before}|{word}|{after}"));
            let lines: Vec<_> =
                lines.map(|it| it.replace('|', &char::from(delimiter).to_string())).collect();
            let codec =
                Codec::ENCODE.fields(field.to_string().parse().unwrap()).delimiter(delimiter);
            let mut runner = knobs.apply(Runner::gray(codec.ignore_invalid(true)).keep_going(true));
            let (answers, _) = run_shards(&mut runner, lines.join("\n").as_bytes(), 1);

            assert_eq!(answers.lines().count(), lines.len());
            for (line, answer) in lines.iter().zip(answers.to_str().unwrap().lines()) {
                let Some(mut cells) = cells_of(line) else {
                    assert_eq!(answer, "invalid", "{line}");
                    continue;
                };
                let found = cells_of(answer).unwrap();
                if let Some(cell) = cells.get_mut(field - 1) {
                    let is_word = !cell.is_empty() && cell.bytes().all(|byte| byte | 1 == b'1');
                    if is_word {
                        *cell = Setup::ENCODE.answer(cell).unwrap().trim_end().into();
                    }
                }
                assert_eq!(found, cells, "{line}");
            }
        },
    );
}

#[test]
fn the_summary_tells_whether_a_comment_was_copied_on_a_guess() {
    let auto = Codec::DECODE.fields("2".parse().unwrap());
    for (codec, input, words, has_guessed) in [
        (auto, "# 12 0111", 0, true),
        (auto, "// note\n1 11", 1, true),
        (auto, "1 11 // note", 1, true),
        (auto.fields(Fields::ALL), "@10 // 0111", 0, true),
        (auto.delimiter(b','), "# note", 0, true),
        (auto.delimiter(b','), "1,11,// text\n,,\n\n", 1, false),
        (auto, "http://a 11", 1, false),
        (auto.fields(Fields::ALL), "@10", 0, false),
        (auto.header(1), "# time code", 0, false),
        (auto.comments(Comments::Always), "# 12 0111\n1 11 // note", 1, false),
        (auto.comments(Comments::Never), "# 11 // 0111", 1, false),
        // These lines are refused, and so not copied.
        (auto, "# 11\n1 // note", 0, false),
    ] {
        let mut runner = Runner::gray(codec).keep_going(true);
        let summary = runner.run(input.as_bytes(), std::io::sink()).unwrap();
        let found = (summary.converted_words, summary.has_guessed_comments);
        assert_eq!(found, (words, has_guessed), "{input:?}");
    }
}

#[test]
fn a_row_may_be_long_and_a_blank_line_stays_wherever_it_is() {
    let row = |word: &str, len: usize| format!("{},{word}", "x".repeat(len - 3));
    let codec = Codec::ENCODE.fields("2".parse().unwrap()).delimiter(b',');
    for (chunk_len, shards) in [(1, 1), (5000, 3), (1 << 20, 1), (1 << 20, 9)] {
        let mut runner =
            Knobs { chunk_len, threads: 2, level: 0 }.apply(Runner::gray(codec)).keep_going(true);
        for (input, answers, faults) in [
            (format!("{}\r\n\n", row("11", 65_536)), format!("{}\n\n", row("10", 65_536)), 0),
            (format!("\n{}\n,11", row("11", 65_537)), "\ninvalid\n,10\n".into(), 1),
            (",11\n , \n\r\n\u{FEFF}".into(), ",10\n , \n\n".into(), 0),
            ("\n\n ".into(), "\n\n \n".into(), 0),
            (String::new(), String::new(), 0),
        ] {
            assert_eq!(run_shards(&mut runner, input.as_bytes(), shards), (answers.into(), faults));
        }
    }
}

#[test]
fn damaged_utf16_is_never_copied() {
    let text = utf16(&"11 a\n".repeat(100), u16::to_le_bytes);
    let codec = Codec::ENCODE.fields("1".parse().unwrap());
    // It is cut inside a unit, is cut inside a pair, or has half of a pair.
    for ending in [&b"1\0 \0a"[..], b"1\0 \0\x3D\xD8", b"1\0 \0\x00\xDCa\0\n\0"] {
        let bytes = [&text, ending].concat();
        for chunk_len in [1, 7, 1 << 20] {
            for input in [Input::bytes(&bytes), Input::reader(&bytes[..])] {
                let mut runner =
                    Knobs { chunk_len, threads: 2, level: 0 }.apply(Runner::gray(codec));
                let mut output = Vec::new();
                let result = runner.run_input(input, &mut output);
                assert!(
                    matches!(result, Err(Error::Malformed(it)) if it.line == 101 && it.cause.contains("UTF-16"))
                );
                assert_eq!(output, "10 a\n".repeat(100).as_bytes());
            }
        }
    }
    // In UTF-8, the replacement character is one that the user wrote.
    let (output, _) = run_shards(&mut Runner::gray(codec), "11 \u{FFFD}".as_bytes(), 1);
    assert_eq!(output, "10 \u{FFFD}\n");
}

/// A shard far into a file looks only at the start of the file and at the text just before it. These
/// headers end inside the first look, inside the second, and after both.
#[test]
fn a_header_may_be_longer_than_a_shard() {
    let line = format!("{} 11\n", "-".repeat(96));
    let input = line.repeat(9000);
    for header in [0, 1, 163, 164, 2000, 5242, 5243, 7000, 9000, 9001] {
        let codec = Codec::ENCODE.fields("2".parse().unwrap()).header(header as u64);
        let expected = line.repeat(header.min(9000))
            + &line.replace("11", "10").repeat(9000_usize.saturating_sub(header));
        let (output, faults) = run_shards(&mut Runner::gray(codec), input.as_bytes(), 7);
        assert!(output == expected && faults == 0, "{header}");
    }
}

#[test]
fn the_field_kernel_takes_tables_as_people_save_them() {
    let wide = format!("{0} 0F {0}\n", "x".repeat(200));
    for (line, delimiter) in [
        ("1735430400.125,0f,ok\n", Some(b',')),
        ("\"a;b\"; \"0x0F\" ;µm\r\n", Some(b';')),
        ("\t0f\t\n", Some(b'\t')),
        ("7\" dial\t0f\t\"say \"\"a\"\"\"\n", Some(b'\t')),
        ("  0x01, 0x0f, 0x02;\n", None),
        ("# 0f @1 // note\n", None),
        ("1.5 0f\nWARN slip\nend\n", None),
        ("1.5,0f\nWARN,0?f\nWARN,,ok\nWARN,0x\n,,ok\n  end\nµ\n", Some(b',')),
        ("  1/2 \t 0f a@b \n", None),
        (&wide, None),
    ] {
        let codec = Codec::DECODE.from(Radix::Hexadecimal).fields("2".parse().unwrap());
        let codec = delimiter.map_or(codec, |delimiter| codec.delimiter(delimiter));
        let codec = if line.starts_with('#') { codec.comments(Comments::Never) } else { codec };
        let codec = codec.ignore_invalid(line.contains("WARN"));
        let mut runner =
            Knobs { chunk_len: 1 << 20, threads: 1, level: 0 }.apply(Runner::gray(codec));
        runner.run_input(Input::bytes(&line.repeat(2000)), std::io::sink()).unwrap();
        assert!(runner.stats.plain_cases < 5, "{line:?}: {}", runner.stats.plain_cases);
    }
}
