//! Allocations do not grow with the number of cases.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::{self, Seek, Write};
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use tristream::gray::Codec;
use tristream::{Input, Job, Runner};

static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[expect(unsafe_code)]
// SAFETY: every call goes unchanged to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.fetch_add(1, Relaxed);
        // SAFETY: the caller keeps the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the pointer came from `System`, with this layout.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// The allocations that a runner takes to answer `text` as a stream, to answer it from a file, and to
/// check those answers if the job has a judge.
fn allocations(new_runner: &dyn Fn() -> Runner, threads: usize, text: &str) -> [usize; 3] {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(text.as_bytes()).unwrap();
    file.rewind().unwrap();
    let mut answers = Vec::new();
    new_runner().threads(NonZeroUsize::MIN).run(text.as_bytes(), &mut answers).unwrap();

    let count = |work: &dyn Fn(Runner)| {
        let before = ALLOCATIONS.load(Relaxed);
        work(new_runner().threads(NonZeroUsize::new(threads).unwrap()));
        ALLOCATIONS.load(Relaxed) - before
    };
    let check = |mut runner: Runner| {
        if runner.job() != Job::Gray {
            assert!(runner.check(Input::bytes(text), Input::bytes(&answers)).unwrap().is_right());
        }
    };
    [
        count(&|mut runner| drop(runner.run(text.as_bytes(), io::sink()).unwrap())),
        count(&|mut runner| drop(runner.run_file(&file, io::sink()).unwrap())),
        count(&check),
    ]
}

/// The only test here, since the count covers all threads.
#[test]
fn millions_of_cases_take_a_few_allocations() {
    let log = Codec::DECODE.fields("2".parse().unwrap()).delimiter(b',');
    // Each job has cases for its kernel, for tidying, and for the plain parser. No kernel takes a line that
    // starts with a byte order mark.
    let jobs: [(&dyn Fn() -> Runner, _, _, _); _] = [
        (
            &|| Runner::new(Job::Jg),
            "1\nADD R1,R2\n0\n0000010000100010\n",
            "1\nset  r7\n",
            "1\nSET R7\n",
        ),
        (&|| Runner::new(Job::Calc), "94s-n\n101\n2s\n42\n", "1 -\n0567\n", "1-\n567\n"),
        (&|| Runner::new(Job::Ancient), "b 101\na 1111\n", "A 1 0 1\n", "a 101\n"),
        (&|| Runner::new(Job::Gray), "0101\n1111\n", " 101 \n", "0b1_0\n"),
        (&|| Runner::gray(log), "1.5,0101\n1.6,1111\n", "# a comment\n", "\"a\",0b1_0\n"),
    ];
    for (runner, fast, untidy, plain) in jobs {
        let text = format!("{}{untidy}\u{FEFF}{plain}", fast.repeat(50)).repeat(10_000);
        // One text is already long enough for every buffer to have reached its full size.
        let (once, thrice) =
            (allocations(runner, 1, &text), allocations(runner, 1, &text.repeat(3)));
        assert!(
            thrice.iter().zip(once).all(|(&more, few)| more <= few),
            "{fast:?}: {once:?}, {thrice:?}"
        );

        // With workers the count varies, as it depends on which buffers come to be used.
        let shared = allocations(runner, 2, &text.repeat(3));
        assert!(shared.iter().all(|&count| count < 500), "{fast:?}: {shared:?}");
    }
}
