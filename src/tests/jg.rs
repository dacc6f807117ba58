//! Every word and instruction, against the definition written out afresh.

use super::comparison::{Knobs, Variant, outcome};
use crate::jg::{Instruction, Register, Word};
use crate::{Input, Job, Vectors};

fn text_of(word: u16) -> Option<String> {
    let (operation, destination, source) = (word >> 10, word >> 5 & 31, word & 31);
    let mnemonic = ["ADD", "SUB", "DIV", "MUL", "MOVE"].get(usize::from(operation).wrapping_sub(1));
    match (mnemonic, destination, source) {
        (Some(mnemonic), 1.., 1..) => Some(format!("{mnemonic} R{destination},R{source}")),
        (_, 1.., 0) if operation == 6 => Some(format!("SET R{destination}")),
        _ => None,
    }
}

#[test]
fn the_model_has_every_instruction() {
    let mut instructions = 0;
    for word in (0..=u16::MAX).map(Word::new) {
        let text = text_of(word.bits());
        assert_eq!(word.decode().map(|instruction| instruction.to_string()), text);
        assert_eq!(word.to_string().parse(), Ok(word));
        if let Some(text) = text {
            assert_eq!(text.parse().map(Instruction::encode), Ok(word));
            instructions += 1;
        }
    }
    assert_eq!(instructions, 4836);
}

#[test]
fn a_format_pads_the_whole_text() {
    let register = Register::new(31).unwrap();
    let (longest, set) = (Instruction::Move(register, register), Instruction::Set(register));
    assert_eq!(format!("{register:5}|{register:>5}|{register:1}"), "R31  |  R31|R31");
    assert_eq!(format!("{longest:14}|{set:*^11}"), "MOVE R31,R31  |**SET R31**");
    assert_eq!(format!("{:>18}", set.encode()), "  0001101111100000");
}

/// The narrow levels use the tables, and the wide ones the column kernel, so this holds the two
/// together.
#[test]
fn the_job_converts_every_word_and_instruction() {
    let (mut input, mut expected) = (String::new(), String::new());
    for word in 0..=u16::MAX {
        let text = text_of(word);
        input += &format!("0\n{word:016b}\n");
        expected += &format!("{}\n", text.as_deref().unwrap_or("Error!"));
        if let Some(text) = text {
            input += &format!("1\n{text}\n").repeat(2);
            expected += &format!("{word:016b}\n").repeat(2);
        }
    }
    // Lower case is tidied first, and a zero before each type leaves all to the plain parser.
    let padded = input.replace("\n0\n", "\n00\n").replace("\n1\n", "\n01\n");
    for input in [input.replace('\n', "\r\n"), input.to_lowercase(), padded, input] {
        for level in 0..Vectors::available().count() {
            let knobs = Knobs { chunk_len: 100_000, threads: 2, level };
            assert!(outcome(Variant::of(Job::Jg), Input::bytes(&input), knobs).output == expected);
        }
    }
}
