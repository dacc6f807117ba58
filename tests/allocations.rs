//! Allocations do not grow with the number of cases.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::{self, Seek, Write};
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use tristream::{Job, Runner};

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

fn allocations_in(run: impl FnOnce()) -> usize {
    let before = ALLOCATIONS.load(Relaxed);
    run();
    ALLOCATIONS.load(Relaxed) - before
}

/// The only test here, since the count covers all threads.
#[test]
fn a_million_cases_take_a_few_allocations() {
    // Cases for the fast path, and then one for the plain parser.
    for (job, fast, plain) in [
        (Job::Jg, "1\nADD R1,R2\n0\n0000010000100010\n", "1\nset  r7\n"),
        (Job::Calc, "94s-n\n101\n2s\n42\n", "1 -\n0567\n"),
        (Job::Ancient, "b 101\na 1111\n", "A 1 0 1\n"),
    ] {
        let text = (fast.repeat(50) + plain).repeat(10_000);
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(text.as_bytes()).unwrap();
        file.rewind().unwrap();

        let runner = || Runner::new(job).threads(NonZeroUsize::new(2).unwrap());
        let check = |summary: tristream::Summary| assert_eq!(summary.cases, 1_010_000);
        let streamed = allocations_in(|| check(runner().run(text.as_bytes(), io::sink()).unwrap()));
        let read = allocations_in(|| check(runner().run_file(&file, io::sink()).unwrap()));
        assert!(streamed.max(read) < 300, "{job:?}: {streamed} and {read}");
    }
}
