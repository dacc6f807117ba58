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

/// The allocations that `text` takes when it is streamed, and when it is read from a file.
fn allocations(job: Job, threads: usize, text: &str) -> [usize; 2] {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(text.as_bytes()).unwrap();
    file.rewind().unwrap();
    [None, Some(&file)].map(|file| {
        let before = ALLOCATIONS.load(Relaxed);
        let mut runner = Runner::new(job).threads(NonZeroUsize::new(threads).unwrap());
        match file {
            None => runner.run(text.as_bytes(), io::sink()).unwrap(),
            Some(file) => runner.run_file(file, io::sink()).unwrap(),
        };
        ALLOCATIONS.load(Relaxed) - before
    })
}

/// The only test here, since the count covers all threads.
#[test]
fn millions_of_cases_take_a_few_allocations() {
    // Cases for the fast path, and then one for the plain parser.
    for (job, fast, plain) in [
        (Job::Jg, "1\nADD R1,R2\n0\n0000010000100010\n", "1\nset  r7\n"),
        (Job::Calc, "94s-n\n101\n2s\n42\n", "1 -\n0567\n"),
        (Job::Ancient, "b 101\na 1111\n", "A 1 0 1\n"),
    ] {
        let text = (fast.repeat(50) + plain).repeat(10_000);
        let (once, thrice) = (allocations(job, 1, &text), allocations(job, 1, &text.repeat(3)));
        assert!(thrice.iter().zip(once).all(|(&more, few)| more <= few), "{job:?}: {thrice:?}");

        // With workers the count varies, as it depends on which buffers come to be used.
        let shared = allocations(job, 2, &text.repeat(3));
        assert!(shared.iter().all(|&count| count < 500), "{job:?}: {shared:?}");
    }
}
