//! Pools, panics, shards, whole writes and live input.

use std::cell::Cell;
use std::collections::HashSet;
use std::io::{self, Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex};
use std::thread::{self, ThreadId};
use std::time::Duration;

use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

use super::comparison::{Knobs, Variant};
use super::inputs::utf16;
use crate::stream::{self, Chunk, Converter, Output, Report, RunStats};
use crate::{Input, Job, Runner};

fn runner(threads: usize) -> Runner {
    Variant::of(Job::Ancient).runner(Knobs { chunk_len: 100, threads, level: 0 })
}

/// Notes its threads, and panics in one step of a chunk that has an `x`.
///
/// No chunk is converted until the calling thread and a worker have each taken one, so no test with a
/// probe can pass on one thread.
struct Probe {
    caller: ThreadId,
    threads: Mutex<HashSet<ThreadId>>,
    has_new_thread: Condvar,
    fatal_step: &'static str,
    /// If this is set, only the calling thread panics, or only the workers do.
    is_caller_fatal: Option<bool>,
}

impl Probe {
    fn new(fatal_step: &'static str) -> Self {
        let (threads, has_new_thread) = Default::default();
        Self {
            caller: thread::current().id(),
            threads,
            has_new_thread,
            fatal_step,
            is_caller_fatal: None,
        }
    }

    fn step(&self, name: &str, chunk: &Chunk) {
        let id = thread::current().id();
        self.threads.lock().unwrap().insert(id);
        self.has_new_thread.notify_all();
        if name == "convert" {
            let is_alone =
                |threads: &mut HashSet<_>| threads.len() < 2 || !threads.contains(&self.caller);
            let (threads, patience) = (self.threads.lock().unwrap(), Duration::from_secs(60));
            let waited =
                self.has_new_thread.wait_timeout_while(threads, patience, is_alone).unwrap().1;
            assert!(!waited.timed_out(), "no worker has started");
        }
        let is_fatal = name == self.fatal_step
            && self.is_caller_fatal.is_none_or(|it| it == (id == self.caller));
        assert!(!is_fatal || !chunk.text().contains(&b'x'), "as planned");
    }

    fn run(&self, runner: &Runner, text: &str) {
        let (mut totals, mut watcher) = (RunStats::default(), ());
        let report = Report::new(&mut totals, &mut watcher, false);
        stream::run(self, Input::bytes(text), &mut io::sink(), &runner.settings, report).unwrap();
    }
}

impl Converter for Probe {
    type State = ();
    type Survey = ();
    type Notes = ();

    fn start(&self) {}

    fn survey(&self, chunk: &Chunk) {
        self.step("survey", chunk);
    }

    fn advance(&self, (): &mut (), chunk: &Chunk, (): ()) {
        self.step("advance", chunk);
    }

    fn convert(&self, (): &mut (), chunk: &Chunk, _: &mut Output) {
        self.step("convert", chunk);
    }
}

#[test]
fn a_panic_in_any_step_on_any_thread_reaches_the_caller() {
    for (fatal_step, at) in ["survey", "advance", "convert"]
        .into_iter()
        .flat_map(|step| (0..30).map(move |at| (step, at)))
    {
        let text = ".".repeat(5000 + 100 * at) + "x" + &".".repeat(5000);
        let probe = Probe::new(fatal_step);
        let panic = catch_unwind(AssertUnwindSafe(|| probe.run(&runner(3), &text))).unwrap_err();
        assert_eq!(panic.downcast_ref::<&str>(), Some(&"as planned"));
    }
}

#[test]
fn a_panic_reaches_the_caller_from_a_worker_and_from_the_calling_thread() {
    for is_caller in [false, true] {
        let probe = Probe { is_caller_fatal: Some(is_caller), ..Probe::new("convert") };
        let run = AssertUnwindSafe(|| probe.run(&runner(3), &"x".repeat(5000)));
        assert_eq!(catch_unwind(run).unwrap_err().downcast_ref::<&str>(), Some(&"as planned"));
    }
}

#[test]
fn a_callers_pool_is_all_the_help_there_is() {
    let pool = Arc::new(ThreadPoolBuilder::new().num_threads(3).build().unwrap());
    let mut known: HashSet<_> = pool.broadcast(|_| thread::current().id()).into_iter().collect();
    known.insert(thread::current().id());
    let probe = Probe::new("");
    probe.run(&runner(64).pool(pool), &".".repeat(5_000_000));
    let threads = probe.threads.into_inner().unwrap();
    assert!(threads.len() > 1 && threads.is_subset(&known));
}

#[test]
fn runs_from_inside_their_own_pool_finish() {
    let (cases, answers) = ("b 101\n".repeat(5000), "a 1 1 1\n".repeat(5000));
    for threads in [1, 2, 5] {
        let pool = Arc::new(ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
        let run = |_| {
            let (mut runner, mut output) = (runner(8).pool(pool.clone()), Vec::new());
            runner.run_input(Input::bytes(&cases), &mut output).unwrap();
            assert!(output == answers.as_bytes() && runner.threads_used() == threads);
            runner.check(Input::bytes(&cases), Input::reader(&output[..])).unwrap().cases
        };
        assert_eq!(pool.install(|| (0..20).into_par_iter().map(run).sum::<u64>()), 100_000);
    }
}

/// If a waiting run took up another task of the caller's, that would lock the mutex a second time.
#[test]
fn a_locked_runner_can_be_used_from_inside_rayon() {
    let cases = "b 101\n".repeat(300);
    let runner = Mutex::new(runner(5));
    let run = |_| runner.lock().unwrap().run_input(Input::bytes(&cases), io::sink()).unwrap().cases;
    for threads in [1, 3] {
        let pool = ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let all = pool.install(|| (0..100).into_par_iter().with_max_len(1).map(run).sum::<u64>());
        assert_eq!((all, runner.lock().unwrap().threads_used()), (30_000, 5));
    }
}

#[test]
fn a_panic_reaches_a_caller_inside_rayon() {
    let text = ".".repeat(9000) + "x" + &".".repeat(9000);
    let pool = ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    for _ in 0..10 {
        let run = || catch_unwind(|| Probe::new("convert").run(&runner(3), &text));
        assert_eq!(pool.install(run).unwrap_err().downcast_ref::<&str>(), Some(&"as planned"));
    }
}

#[test]
fn a_runner_keeps_its_threads() {
    let (runner, probe) = (runner(3), Probe::new(""));
    (0..20).for_each(|_| probe.run(&runner, &".".repeat(50_000)));
    assert!((2..=3).contains(&probe.threads.into_inner().unwrap().len()));
}

#[test]
fn a_pipe_is_answered_while_it_stays_open() {
    let ((cases, mut feeder), (mut answers, output)) = (io::pipe().unwrap(), io::pipe().unwrap());
    let run = thread::spawn(move || {
        let mut runner = runner(16);
        (runner.run_input(Input::pipe(cases), output).unwrap().cases, runner.threads_used())
    });
    for cases in [1, 2000, 3] {
        feeder.write_all("b 11\n".repeat(cases).as_bytes()).unwrap();
        let mut found = vec![0; "a 1 0\n".len() * cases];
        answers.read_exact(&mut found).unwrap();
        assert!(found == "a 1 0\n".repeat(cases).as_bytes());
    }
    drop(feeder);
    assert_eq!(run.join().unwrap(), (2004, 16));
}

#[test]
fn a_shard_is_never_taken_for_the_whole_input() {
    let shard = |text: &str| Input::bytes("b 1\nb 10\n").shard(text.parse().unwrap()).unwrap();
    assert!(shard("2/2").starts_with(b"b").is_err());
    assert!(shard("2/2").decode_with(Ok).is_err());
    assert!(shard("2/2").into_text().is_err());
    assert_eq!(io::read_to_string(shard("1/1").into_text().unwrap()).unwrap(), "b 1\nb 10\n");
}

#[test]
fn no_answer_is_split_across_writes() {
    struct WholeLines;

    impl Write for WholeLines {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            assert!(bytes.ends_with(b"\n"), "{bytes:?}");
            Ok(bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let cases = format!("b 10\na {}\n", "1".repeat(250)).repeat(20);
    assert_eq!(runner(3).run(cases.as_bytes(), WholeLines).unwrap().cases, 40);
}

#[test]
fn a_small_input_has_one_thread_however_long_it_takes() {
    let mut runner = Runner::new(Job::Jg).threads(8.try_into().unwrap());
    // Any chunk takes longer than this, as it may on a busy machine.
    runner.settings.solo = Duration::from_nanos(1);
    for (cases, threads) in [(1, 1), (3000, 1), (30_000, 8)] {
        let text = "1\nSET R1\n".repeat(cases);
        for input in [Input::bytes(&text), Input::reader(text.as_bytes())] {
            runner.run_input(input, io::sink()).unwrap();
            assert_eq!(runner.threads_used(), threads, "{cases} cases");
        }
    }
}

#[test]
fn the_way_to_a_small_shard_is_shared_out() {
    let mut runner = Runner::new(Job::Ancient).threads(8.try_into().unwrap());
    runner.settings.solo = Duration::from_nanos(1);
    // After a count, a shard has to read all that comes before it.
    let text = format!("50000\n{}", "b 101\n".repeat(50_000));
    let shard = Input::bytes(&text).shard("1000/1000".parse().unwrap()).unwrap();
    assert!(runner.run_input(shard, io::sink()).unwrap().bytes_read < 1000);
    assert_eq!(runner.threads_used(), 8);
}

/// Gives pieces that end anywhere, and insists that all whole cases so far have been answered.
struct Live<'a> {
    rest: &'a [u8],
    piece: usize,
    given: usize,
    /// The bytes before the first case, and of each.
    shape: (usize, usize),
    answered: &'a Cell<usize>,
}

impl Read for Live<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        assert_eq!(self.answered.get(), self.given.saturating_sub(self.shape.0) / self.shape.1);
        let len = self.rest.by_ref().take(self.piece as u64).read(buffer)?;
        self.given += len;
        Ok(len)
    }
}

struct CountLines<'a>(&'a Cell<usize>);

impl Write for CountLines<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.update(|lines| lines + memchr::memchr_iter(b'\n', bytes).count());
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn no_answer_to_a_whole_case_waits_for_more_input() {
    let text = "b1\n".repeat(3000);
    for (input, shape) in [(utf16(&text, u16::to_le_bytes), (2, 6)), (text.into_bytes(), (0, 3))] {
        for piece in [1, 3, 7, 1001, 9001] {
            let answered = &Cell::new(0);
            let live = Live { rest: &input, piece, given: 0, shape, answered };
            assert_eq!(runner(3).run(live, CountLines(answered)).unwrap().cases, 3000);
        }
    }
}

#[test]
fn an_error_in_opening_names_the_path() {
    let error = Input::open("no/such.in").unwrap_err();
    assert_eq!(error.kind(), io::ErrorKind::NotFound);
    assert!(error.to_string().starts_with("no/such.in: "), "{error}");
}
