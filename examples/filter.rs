//! A filter as fast as the command's, which lists every malformed case and gives up after 1,000.
//!
//! ```sh
//! cargo run --release --example filter -- jg <data/jg.in
//! ```

use std::error::Error;
use std::io;
use std::ops::ControlFlow;

use tristream::{Fault, Input, Runner, Summary, Watcher};

struct Patience(u64);

impl Watcher for Patience {
    fn fault(&mut self, fault: &Fault) {
        eprintln!("{fault}");
    }

    fn progress(&mut self, so_far: &Summary) -> ControlFlow<()> {
        if so_far.fault_count < self.0 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let job = std::env::args().nth(1).ok_or("usage: filter JOB")?.parse()?;
    let mut runner = Runner::new(job).keep_going(true);
    let summary = runner.run_watched(Input::stdin()?, io::stdout(), &mut Patience(1000))?;
    eprintln!("cases: {}, threads: {}", summary.cases, runner.threads_used());
    Ok(())
}
