//! A program written against the public API of the release, with a use of every item. Only ever add to it.

use std::error::Error as StdError;
use std::fmt::{Debug, Display};
use std::fs::File;
use std::hash::Hash;
use std::io::{self, Read, Seek, Write};
use std::num::{NonZeroU16, NonZeroUsize};
use std::ops::ControlFlow;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::rc::Rc;
use std::sync::Arc;

use tristream::ancient::{self, Number, System, TooLarge};
use tristream::calc::{
    self, Budget, ButtonKeys, Buttons, Key, Machine, PressError, Prover, Screen, Shortest, Solver,
    State, Target, Token,
};
use tristream::gray::{self, Codec, Radix, Unsigned};
use tristream::jg::{self, Instruction, Register, Word};
use tristream::{
    Amount, Error, Fault, Flaw, Generator, Input, Job, ParseJobError, ParseShardError,
    ParseVectorsError, ParseWorkloadError, Pipe, Runner, Shard, Summary, Unsuitable, Vectors,
    Verdict, Watcher, Workload, WrongAnswer, rayon, run,
};

type Outcome = Result<(), Box<dyn StdError>>;

const _: () = {
    const fn shared<T: Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static>() {}
    const fn value<T: Clone + Eq + Hash + Debug + Send + Sync>() {}
    const fn ordered<T: Copy + Ord + Hash + Display + Debug + Send + Sync>() {}
    const fn error<T: StdError + Clone + Eq + Send + Sync + 'static>() {}
    const fn sendable<T: StdError + Send + Sync + From<Fault> + 'static>() {}

    let _ = (shared::<Runner>(), shared::<Solver>(), shared::<Prover>(), shared::<Summary>());
    let _ = (value::<Job>(), value::<Number>(), value::<System>(), value::<Instruction>());
    let _ = (value::<Machine>(), value::<Screen>(), value::<State>(), value::<Budget>());
    let _ = (ordered::<Word>(), ordered::<Register>(), ordered::<Key>(), ordered::<Buttons>());
    let _ = (ordered::<Target>(), error::<Fault>(), error::<PressError>(), sendable::<Error>());
    let _ = (error::<jg::ParseError>(), error::<calc::ParseError>());
    error::<ancient::ParseError>();

    const fn copied<T: Copy + Eq + Hash + Debug + Send + Sync>() {}
    const fn record<T: Clone + Eq + Debug + Send + Sync>() {}
    const fn cloned<T: Clone + Debug + Send + Sync>() {}
    const fn named<T: Copy + Eq + Display + Debug + Send + Sync>() {}
    const fn debug<T: Debug>() {}

    let _ = (copied::<Job>(), copied::<Workload>(), copied::<Amount>(), copied::<Shard>());
    let _ = (copied::<Codec>(), copied::<Radix>(), copied::<Flaw>(), copied::<Token>());
    let _ = (copied::<System>(), copied::<Instruction>(), copied::<Machine>(), copied::<Screen>());
    let _ = (copied::<State>(), copied::<Budget>(), named::<Vectors>(), named::<State>());
    let _ = (record::<Summary>(), record::<Verdict>(), record::<WrongAnswer>());
    let _ = (record::<Shortest>(), cloned::<Solver>(), cloned::<ButtonKeys>());
    let _ = (cloned::<Generator>(), shared::<Generator>(), shared::<Pipe>(), debug::<Input>());
    let _ = (error::<ParseJobError>(), error::<ParseShardError>(), error::<ParseVectorsError>());
    let _ = (error::<ParseWorkloadError>(), error::<Unsuitable>(), error::<TooLarge>());
};

/// A reader or a writer that cannot leave its thread.
struct Local<T>(T, #[expect(dead_code)] Rc<()>);

impl<T: Read> Read for Local<T> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl<T: Write> Write for Local<T> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

#[test]
fn jobs_run_from_any_reader_to_any_writer() -> Outcome {
    let (input, mut output) = ("1\nADD R1,R2\n".repeat(300_000), Vec::new());
    let (reader, writer) = (Local(input.as_bytes(), Rc::new(())), Local(&mut output, Rc::new(())));
    let summary = run(Job::Jg, reader, writer)?;
    assert!(output == b"0000010000100010\n".repeat(300_000));
    let Summary { cases, bytes_read, bytes_written, fault_count, unproved, .. } = summary;
    assert_eq!([cases, bytes_read, bytes_written], [300_000, 3_600_000, 5_100_000]);
    assert_eq!([fault_count, unproved], [0, 0]);

    let mut alone = Runner::new(Job::Jg).threads(NonZeroUsize::MIN);
    assert_eq!(alone.summary(), &Summary::default());
    assert_eq!(alone.run(input.as_bytes(), io::sink())?, summary);
    Ok(())
}

#[test]
fn a_runner_has_options_and_keeps_its_summary() -> Outcome {
    let mut file: File = tempfile::tempfile()?;
    file.write_all(b"b 101\nb 2\na 11\n")?;
    file.rewind()?;
    let mut output = Vec::new();
    let mut runner = Runner::new(Job::Ancient).compact(true).keep_going(true);
    let faults: Vec<Fault> = runner.run_file(&file, &mut output)?.faults;
    assert_eq!((&output[..], faults[0].line), (&b"a 111\ninvalid\nb 10\n"[..], 2));
    assert_eq!(faults[0].to_string(), format!("line 2: {}", faults[0].cause));
    assert_eq!(file.stream_position()?, 15);

    let mut runner = Runner::new(Job::Calc).shortest(Budget::new(1000));
    let stopped = runner.run("1-\n567\n1\n0\n".as_bytes(), io::sink());
    assert!(matches!(stopped, Err(Error::Malformed(Fault { line: 4, .. }))));
    assert_eq!((runner.summary().cases, runner.summary().unproved), (1, 1));

    let full = run(Job::Calc, "1\n1\n".as_bytes(), &mut [0_u8; 0][..]);
    assert!(matches!(full, Err(Error::Write(_))));
    let unreadable = File::options().write(true).open(tempfile::NamedTempFile::new()?.path())?;
    assert!(matches!(run(Job::Calc, unreadable, io::sink()), Err(Error::Read(_))));
    Ok(())
}

#[test]
fn single_instructions() -> Outcome {
    const R7: Register = Register::new(7).unwrap();
    const SET: Word = Instruction::Set(R7).encode();
    const DECODED: Option<Instruction> = Word::new(SET.bits()).decode();
    assert_eq!((R7.number(), DECODED), (7, Some("set r7".parse()?)));
    assert_eq!(SET, "0001100011100000".parse()?);
    let all = [Instruction::Add, Instruction::Sub, Instruction::Div, Instruction::Mul];
    assert_eq!(all.map(|operation| operation(R7, R7).encode().bits() >> 10), [1, 2, 3, 4]);
    assert_eq!(Instruction::Move(R7, R7).to_string(), "MOVE R7,R7");
    Ok(())
}

#[test]
fn single_calculations() -> Outcome {
    let (buttons, target): (Buttons, Target) = ("1-".parse()?, "89".parse()?);
    assert_eq!((Target::new(89), target.get()), (Some(target), 89));
    assert_eq!(Buttons::from_iter([Key::One, Key::Minus]), buttons);
    assert!(Buttons::ALL.works(Key::Square) && !buttons.works("s".parse()?));
    assert_eq!((Key::from_digit(1), Key::One.digit()), (Some(Key::One), Some(1)));
    assert_eq!(Solver::new(buttons).solve(target).map(|keys: Vec<Key>| keys.len()), Some(10));

    assert_eq!(Budget::default().states(), 4_000_000_000);
    let shortest = Prover::new(buttons, Budget::default()).solve(target);
    let Shortest { keys, is_proved, .. } = shortest.ok_or("89 can be reached")?;
    assert_eq!((keys.len(), is_proved), (9, true));

    let mut machine = Machine::new(buttons);
    keys.into_iter().try_for_each(|key| machine.press(key))?;
    assert!(machine.screen().shows(target));
    assert_eq!((machine.screen().value(), machine.x(), machine.memory()), (89, 89, 11));
    assert_eq!((machine.state(), machine.operator()), (State::Pending, Some(Key::Minus)));
    assert_eq!(machine.press(Key::Two), Err(PressError::Broken(Key::Two)));
    Ok(())
}

#[test]
fn single_numbers() -> Outcome {
    let five = Number::new(System::Binary, [false, true, false, true]);
    assert_eq!(five, "b 101".parse()?);
    assert_eq!((five.convert().system(), five.digits().len()), (System::Ancient, 3));
    assert_eq!(five.convert().to_string(), "a 1 1 1");
    Ok(())
}

#[test]
fn numbers_convert_to_and_from_integers() {
    let fives = [5_u8.into(), 5_u16.into(), 5_u32.into(), 5_u64.into(), 5_u128.into()];
    let five = Number::from(5_usize);
    assert!(fives.iter().all(|number: &Number| *number == five));
    assert_eq!(format!("{five:b} {:#07b}", five.convert()), "101 0b00111");

    let ancient = five.convert();
    assert_eq!((u8::try_from(&ancient), u16::try_from(&ancient)), (Ok(5), Ok(5)));
    assert_eq!((u32::try_from(&ancient), u64::try_from(&ancient)), (Ok(5), Ok(5)));
    assert_eq!((u128::try_from(&ancient), usize::try_from(ancient)), (Ok(5), Ok(5)));
    assert!(matches!(u8::try_from(Number::from(256_u16)), Err(TooLarge { .. })));
}

#[test]
fn the_parts_of_instructions_and_calculations() -> Outcome {
    assert_eq!("r31".parse::<Register>()?.to_string(), "R31");
    assert_eq!((u16::from(Word::from(7)), Word::new(7).to_string().len()), (7, 16));

    let buttons: Buttons = "s 9 4 -".parse()?;
    assert_eq!((buttons.len(), buttons.is_empty(), buttons.to_string()), (4, false, "49-s".into()));
    let keys: [ButtonKeys; 2] = [buttons.iter(), buttons.into_iter()];
    assert_eq!(keys.map(Vec::from_iter), [[Key::Four, Key::Nine, Key::Minus, Key::Square]; 2]);
    assert_eq!((Buttons::sets().len(), Buttons::sets().next_back()), (32_768, Some(Buttons::ALL)));
    assert_eq!((Target::all().len(), Target::all().next_back()), (1000, Target::new(1000)));
    assert!(Budget::new(1) < Budget::default());

    let solver = Solver::shortest("1-".parse()?);
    assert_eq!(solver.solve("89".parse()?).map(|keys| keys.len()), Some(9));
    let tokens: Result<Vec<_>, calc::ParseError> = calc::tokens("2 MS".bytes()).collect();
    assert_eq!(tokens?, [Token::Key(Key::Two), Token::Key(Key::Store)]);
    assert_eq!(calc::tokens(*b"impossible").next(), Some(Ok(Token::Impossible)));

    let mut machine = Machine::new(Buttons::ALL);
    assert_eq!(machine.screen().to_string(), "0");
    assert_eq!((0..9).try_for_each(|_| machine.press(Key::Nine)), Err(PressError::Overflow));
    Ok(())
}

#[test]
fn every_key_and_state_has_its_name() {
    use Key::*;
    let digits = [Zero, One, Two, Three, Four, Five, Six, Seven, Eight, Nine];
    assert_eq!(digits.map(|key| key.to_string()).concat(), "0123456789");
    let others = [Plus, Minus, Times, Negate, Square, Store, Recall, Clear];
    assert_eq!(others.map(|key| key.to_string()).join(" "), "+ - * n s ms mr ac");
    let states = [State::Empty, State::Get1, State::Pending, State::Get2, State::Wait];
    assert_eq!(states.map(|state| state.to_string()).join(" "), "EMPTY GET1 PENDING GET2 WAIT");
}

/// What `runner` writes for `input`.
fn answers(mut runner: Runner, input: Input) -> Result<String, Box<dyn StdError>> {
    let mut output = Vec::new();
    runner.run_input(input, &mut output)?;
    Ok(String::from_utf8(output)?)
}

#[test]
fn gray_code_on_integers_and_on_words() -> Outcome {
    fn round_trip<T: Unsigned>(value: T) -> T {
        gray::decode(gray::encode(value))
    }
    assert_eq!((gray::encode(5_u8), gray::decode(7_u16), round_trip(9_u32)), (7, 5, 9));
    assert_eq!((round_trip(9_u64), round_trip(u128::MAX), round_trip(9_usize)), (9, u128::MAX, 9));

    const NAME: &str = Radix::Hexadecimal.name();
    assert_eq!(Radix::ALL, [Radix::Binary, Radix::Hexadecimal, Radix::Decimal]);
    assert_eq!([Radix::Binary.name(), NAME, Radix::Decimal.name()], ["bin", "hex", "dec"]);

    const SIX_BITS: NonZeroU16 = NonZeroU16::new(6).unwrap();
    const TABLE: Codec = Codec::ENCODE.from(Radix::Decimal).to(Radix::Binary).width(SIX_BITS);
    assert_eq!(answers(Runner::gray(TABLE), Input::bytes("10\n"))?, "001111\n");
    assert_eq!(answers(Runner::gray(Codec::DECODE), Input::bytes("0111\n"))?, "0101\n");
    assert_eq!(answers(Runner::new(Job::Gray), Input::bytes("0101\n"))?, "0111\n");
    Ok(())
}

#[test]
fn jobs_vectors_and_shards_are_parsed_from_their_names() -> Outcome {
    const JOB: &str = Job::Gray.name();
    assert_eq!(Job::ALL, [Job::Jg, Job::Calc, Job::Ancient]);
    assert_eq!((JOB, "calc".parse()?, Job::Jg.to_string()), ("gray", Job::Calc, "jg".into()));
    assert!(matches!("abacus".parse::<Job>(), Err(ParseJobError { .. })));

    assert_eq!(Vectors::available().next(), Some(Vectors::best()));
    assert_eq!(Vectors::available().last().map(Vectors::name), Some("portable"));
    assert_eq!(Vectors::best().to_string().parse(), Ok(Vectors::best()));
    assert!(matches!("abacus".parse::<Vectors>(), Err(ParseVectorsError { .. })));

    const fn parts(shard: Shard) -> [u64; 2] {
        [shard.number(), shard.count()]
    }
    let shard: Shard = "2/8".parse()?;
    assert_eq!((parts(shard), shard.to_string()), ([2, 8], "2/8".into()));
    assert_eq!((Shard::new(2, 8), Shard::new(0, 8)), (Some(shard), None));
    assert!(matches!("9/8".parse::<Shard>(), Err(ParseShardError { .. })));
    Ok(())
}

#[test]
fn a_runner_takes_a_pool_a_vector_level_and_a_layout() -> Outcome {
    let pool = || rayon::ThreadPoolBuilder::new().num_threads(2).build();
    let runner = Runner::new(Job::Jg).pool(pool()?).pool(Arc::new(pool()?));
    let mut runner = runner.vectors("portable".parse()?).lines(true).with_input(true);
    let mut output = Vec::new();
    runner.run("set r7\n".as_bytes(), &mut output)?;
    assert_eq!(output, b"SET R7\t0001100011100000\n");
    assert_eq!((runner.job(), runner.threads_used()), (Job::Jg, 1));
    Ok(())
}

#[test]
fn every_kind_of_input_gives_the_same_answers() -> Outcome {
    const CASES: &str = "b 10\nb 11\nb 1\n";
    let named = tempfile::NamedTempFile::new()?;
    std::fs::write(&named, CASES)?;
    let (borrowed, owned_text) = (File::open(&named)?, CASES.to_owned());
    let (reader, mut writer) = io::pipe()?;
    writer.write_all(CASES.as_bytes())?;
    drop(writer);
    let inputs = [
        Input::bytes(CASES),
        Input::bytes(&owned_text),
        Input::open(named.path())?,
        Input::file(File::open(&named)?)?,
        Input::file(&borrowed)?,
        Input::file(Arc::new(File::open(&named)?))?,
        Input::pipe(reader),
        Input::reader(Local(CASES.as_bytes(), Rc::new(()))),
        Input::bytes("b 10\nb 11\n").decode_with(|text| Ok(text.chain(&b"b 1\n"[..])))?,
    ];
    for input in inputs {
        assert_eq!(answers(Runner::new(Job::Ancient), input)?, "a 1 1\na 1 0\na 1\n");
    }
    let _: fn() -> io::Result<Input<'static>> = Input::stdin;
    let _: fn(std::process::ChildStdout) -> Input<'static> = Input::pipe;
    Ok(())
}

#[test]
fn an_input_can_be_inspected_and_sharded() -> Outcome {
    let whole = Input::bytes(b"b 10\nb 11\nb 1\n");
    assert_eq!((whole.size(), Input::reader(io::empty()).size()), (Some(14), None));
    let second_half = whole.shard("2/2".parse()?)?;
    assert_eq!(second_half.size(), Some(7));
    assert_eq!(answers(Runner::new(Job::Ancient), second_half)?, "a 1\n");
    let refusal = Input::reader(io::empty()).shard("2/2".parse()?).unwrap_err();
    assert_eq!(refusal.kind(), io::ErrorKind::NotSeekable);

    let mut utf16 = Input::reader(&b"\xff\xfeb\x001\x00"[..]);
    assert!(utf16.starts_with(b"\xff\xfe")? && !utf16.starts_with(b"b")?);
    assert_eq!(io::read_to_string(utf16.into_text()?)?, "b1");
    Ok(())
}

#[test]
fn a_pipe_reads_and_writes_an_owned_or_borrowed_file() -> Outcome {
    let mut file = tempfile::tempfile()?;
    let mut borrowing: Pipe<&File> = Pipe::new(&file);
    borrowing.write_all(b"text")?;
    borrowing.flush()?;
    file.rewind()?;
    let owning: Pipe = Pipe::new(file);
    assert_eq!(io::read_to_string(owning)?, "text");
    Ok(())
}

/// Notes the lines of the first two faults, and cancels the run once it has seen any progress.
#[derive(Default)]
struct Impatient {
    fault_lines: Vec<u64>,
    warnings: usize,
}

impl Watcher for Impatient {
    fn progress(&mut self, so_far: &Summary) -> ControlFlow<()> {
        if so_far.cases > 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn fault(&mut self, fault: &Fault) {
        self.fault_lines.push(fault.line);
    }

    fn warning(&mut self, _: &Fault) {
        self.warnings += 1;
    }

    fn faults_wanted(&self) -> u64 {
        2
    }
}

#[test]
fn a_watcher_follows_and_cancels_a_run() -> Outcome {
    struct Indifferent;
    impl Watcher for Indifferent {}

    let cases = || Input::bytes("a 2\nb 1\nc 1\nd 1\n");
    let mut runner = Runner::new(Job::Ancient).keep_going(true);
    let mut watcher = Impatient::default();
    let cancelled = runner.run_watched(cases(), io::sink(), &mut watcher);
    assert!(matches!(cancelled, Err(Error::Cancelled)));
    assert_eq!((watcher.fault_lines, watcher.warnings), (vec![1, 3], 0));
    assert_eq!(runner.run_watched(cases(), io::sink(), &mut Indifferent)?.fault_count, 3);

    let right = Input::bytes("invalid\na 1\ninvalid\ninvalid\n");
    let verdict = runner.check_watched(cases(), right, &mut ())?;
    assert_eq!((verdict.is_right(), verdict.fault_count, verdict.faults[2].line), (true, 3, 4));
    Ok(())
}

#[test]
fn a_verdict_describes_wrong_answers() -> Outcome {
    let check = |mut runner: Runner, answers| {
        runner.check(Input::bytes("12\n21\n035\n53\n"), Input::bytes(answers))
    };
    let calc = || Runner::new(Job::Calc);
    let Verdict { cases, wrong, wrong_answers, .. } = check(calc(), "2 1\n0 5 3\n")?;
    let WrongAnswer { flaw, case, case_line, case_text, answer_line, reason, .. } =
        wrong_answers[0].clone();
    assert_eq!((cases, wrong, flaw, case), (2, 1, Flaw::Incorrect, 2));
    assert_eq!((case_line, case_text, answer_line), (Some(4), Some("035 53".into()), Some(2)));
    assert!(reason.contains("053"), "{reason}");

    for (runner, answers, flaw) in [
        (calc(), "2 1\n", Flaw::Missing),
        (calc(), "2 1\n5 3\n1\n", Flaw::Extra),
        (calc().shortest(Budget::default()), "ac 2 1\n5 3\n", Flaw::NotShortest),
        (calc().strict(true), "21\n5 3\n", Flaw::Incorrect),
    ] {
        assert_eq!(check(runner, answers)?.wrong_answers[0].flaw, flaw);
    }
    let brief = check(calc().keep_going(true).describe_wrong_answers(1), "1\n5\n")?;
    assert_eq!((brief.wrong, brief.wrong_answers.len(), brief.is_right()), (2, 1, false));
    assert!(Verdict::default().is_right());
    Ok(())
}

#[test]
fn checks_and_validations_have_errors_of_their_own() -> Outcome {
    let mut runner = Runner::new(Job::Jg);
    assert_eq!(runner.validate(Input::bytes("1\nSET R1\n"))?.cases, 1);
    let malformed = runner.validate(Input::bytes("1\nset r1\n")).unwrap_err();
    assert!(matches!(malformed, Error::Malformed(Fault { line: 2, .. })));

    let unreadable = File::options().write(true).open(tempfile::NamedTempFile::new()?.path())?;
    let unread = runner.check(Input::bytes("1\nSET R1\n"), Input::reader(unreadable));
    assert!(matches!(unread, Err(Error::ReadAnswers(_))));
    let unjudged = Runner::new(Job::Gray).check(Input::bytes(""), Input::bytes(""));
    assert!(matches!(unjudged, Err(Error::NoJudge)));

    let errors = [malformed, Error::OutOfMemory, Error::NoJudge, Error::Cancelled];
    use io::ErrorKind::{InvalidData, Other, OutOfMemory, Unsupported};
    let kinds = errors.map(|error| io::Error::from(error).kind());
    assert_eq!(kinds, [InvalidData, OutOfMemory, Unsupported, Other]);
    Ok(())
}

#[test]
fn every_workload_has_its_name_and_its_job() -> Outcome {
    use Workload::*;
    const FIRST: (&str, Job) = (Jg.name(), Jg.job());
    assert_eq!(FIRST, ("jg", Job::Jg));
    for (workload, name, job) in [
        (JgAll, "jg-all", Job::Jg),
        (AncientShort, "ancient-short", Job::Ancient),
        (AncientLong, "ancient-long", Job::Ancient),
        (AncientGiant, "ancient-giant", Job::Ancient),
        (AncientEdges, "ancient-edges", Job::Ancient),
        (CalcFew, "calc-few", Job::Calc),
        (CalcMany, "calc-many", Job::Calc),
        (CalcAll, "calc-all", Job::Calc),
        (CalcEdges, "calc-edges", Job::Calc),
    ] {
        assert!(Workload::ALL.contains(&workload));
        assert_eq!((name.parse()?, workload.to_string()), (workload, name.into()));
        assert_eq!(workload.job(), job);
    }
    assert!(matches!("abacus".parse::<Workload>(), Err(ParseWorkloadError { .. })));
    Ok(())
}

#[test]
fn a_generator_has_options_and_refuses_unsuitable_ones() -> Outcome {
    let text = |generator: Generator| {
        let mut cases = Vec::new();
        generator.write_to(Local(&mut cases, Rc::new(()))).unwrap();
        String::from_utf8(cases).unwrap()
    };
    let calc = Generator::new(Workload::CalcAll).amount(Amount::Cases(2))?.buttons("2".parse()?)?;
    assert_eq!(text(calc.reachable()?.lines(true)), "2 2\n2 22\n");
    let ancient =
        Generator::new(Workload::AncientShort).amount(Amount::Bytes(10))?.digits(3..=4)?;
    assert_eq!(text(ancient.seed(7).threads(NonZeroUsize::MIN)), "2\na 1000\na 101\n");
    let refusal: Unsuitable = Generator::new(Workload::Jg).reachable().unwrap_err();
    assert!(refusal.to_string().contains("calc"));
    Ok(())
}

#[cfg(feature = "archive")]
#[test]
fn archives_are_written_and_read_back() -> Outcome {
    use tristream::{ArchiveWriter, Compression, LevelError};

    fn value<T: Copy + Eq + Hash + Debug + Send + Sync>(_: T) {}
    fn error<T: StdError + Clone + Eq + Send + Sync + 'static>(_: T) {}
    fn sendable<T: Debug + Send + Sync>(_: &T) {}

    value(Compression::GZIP);
    error::<LevelError>(Compression::GZIP.with_level(13).unwrap_err());
    let writers: [ArchiveWriter<Vec<u8>>; 3] = [
        ArchiveWriter::new(Vec::new(), Compression::GZIP),
        Runner::new(Job::Jg).archive_writer(Vec::new(), Compression::ZSTD),
        Generator::new(Workload::Jg).archive_writer(Vec::new(), Compression::ZSTD.with_level(1)?),
    ];
    for mut writer in writers {
        sendable(&writer);
        writer.write_all(b"b 101\n")?;
        let archive = writer.finish()?;
        let input = Input::bytes(&archive).decompress()?;
        assert_eq!(answers(Runner::new(Job::Ancient), input)?, "a 1 1 1\n");
    }
    Ok(())
}
