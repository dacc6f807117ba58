//! Has the threads of a run turn tasks into products, which the calling thread takes in order.
//!
//! This is the engine for work that has no input to read. It follows the rules of `window.rs`.

use std::ops::ControlFlow;
use std::sync::{Mutex, PoisonError};

use super::window::{CHUNKS_PER_THREAD, Claim, Window};
use super::{Settings, schedule};

/// A task's one chance to use the state that is handed from each task to the next.
pub(crate) struct Turn<'a, Task, Product, State>(&'a Claim<'a, Task, Product, State>);

impl<Task, Product, State> Turn<'_, Task, Product, State> {
    /// Calls `step` once all earlier tasks have done so, which is why it should be quick.
    /// `None` if another task has panicked, and the product is no longer needed.
    pub fn take<R>(self, step: impl FnOnce(&mut State) -> R) -> Option<R> {
        self.0.take_turn(step)
    }
}

/// Calls `work` for each task on any thread, and `consume` for each product on the calling thread,
/// in the order of the tasks, until they run out or it breaks.
///
/// Only a few tasks for each thread are taken ahead, so `tasks` may be endless. Products are reused:
/// `work` gets either a default one or one as `consume` left it.
///
/// Either every task takes its [`Turn`] at `state`, or none does.
pub(crate) fn map_in_order<Task: Send, Product: Default + Send, State: Send, Stop>(
    settings: &Settings,
    tasks: impl Iterator<Item = Task>,
    state: State,
    work: impl Fn(Task, &mut Product, Turn<Task, Product, State>) + Sync,
    mut consume: impl FnMut(&mut Product) -> ControlFlow<Stop>,
) -> ControlFlow<Stop> {
    let window = Window::new(state);
    let spares = Mutex::new(Vec::new());
    let spares = || spares.lock().unwrap_or_else(PoisonError::into_inner);
    let work_on_one = || {
        let Some((claim, task)) = window.claim() else { return false };
        let mut product = spares().pop().unwrap_or_default();
        work(task, &mut product, Turn(&claim));
        claim.finish(product);
        true
    };

    let mut tasks = tasks.fuse();
    let mut outcome = ControlFlow::Continue(());
    let result = schedule(settings, &work_on_one, &mut |workers| {
        let (in_flight, _) = window.load();
        let room = (workers.threads * CHUNKS_PER_THREAD).saturating_sub(in_flight);
        for task in tasks.by_ref().take(room) {
            window.push(task);
            (workers.spawn_worker)();
        }
        let goes_on = if let Some(mut product) = window.pop() {
            outcome = consume(&mut product);
            spares().push(product);
            outcome.is_continue()
        } else {
            // The wait fails only after a panic, which the pool raises again on this thread.
            window.load().0 > 0 && ((workers.convert_one)() || window.wait_for_oldest().is_some())
        };
        Ok(if goes_on { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
    });
    debug_assert!(result.is_ok(), "only a round can fail, and none of these does");
    outcome
}
