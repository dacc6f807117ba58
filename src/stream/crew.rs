//! Starting threads.

use rayon::{ThreadPool, ThreadPoolBuilder};

/// A pool of `threads` threads, or of fewer if the system refuses some, or none.
pub(crate) fn start_pool(threads: usize) -> Option<ThreadPool> {
    // Halving leaves room for the threads' buffers when it is memory that ran out.
    std::iter::successors(Some(threads), |threads| Some(threads / 2))
        .take_while(|&threads| threads > 0)
        .find_map(try_pool)
}

fn try_pool(threads: usize) -> Option<ThreadPool> {
    let mut started = Vec::new();
    let pool = ThreadPoolBuilder::new()
        .num_threads(threads)
        .spawn_handler(|worker| {
            started.push(std::thread::Builder::new().spawn(|| worker.run())?);
            Ok(())
        })
        .build();
    if pool.is_err() {
        // Those that did start count against the limit until they are gone.
        started.into_iter().for_each(|thread| drop(thread.join()));
    }
    pool.ok()
}
