//! Has the threads of a run turn tasks into products, which the calling thread takes in order.
//!
//! This is the engine for work that has no input to read. It follows the rules of `window.rs`.

use std::ops::ControlFlow;

use super::window::{Claim, Window};
use super::{Settings, schedule};

/// A task's one chance to use the state that is handed from each task to the next.
pub(crate) struct Turn<'a, Task, Product, State>(&'a Claim<'a, (Option<Task>, Product), State>);

impl<Task, Product, State> Turn<'_, Task, Product, State> {
    /// Returns the state as the earlier tasks left it, and leaves `next` of it for the later ones.
    /// It waits for the earlier tasks and holds up the later ones, so `next` should be quick.
    ///
    /// `None` if another task has panicked, and the product is no longer needed.
    pub fn replace(self, next: impl FnOnce(&State) -> State) -> Option<State> {
        self.0.take_turn(|state| std::mem::replace(state, next(state)))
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
    let window = Window::<(Option<Task>, Product), State>::new(state);
    let work_on_one = || {
        window.work_on_one(|(task, product), claim| {
            work(task.take()?, product, Turn(claim));
            Some(())
        })
    };
    let mut tasks = tasks.fuse();
    let mut new_task = |_| {
        let task = tasks.next()?;
        let (_, product) = window.spare().unwrap_or_default();
        Some((Some(task), product))
    };
    schedule(settings, &work_on_one, |workers| {
        let Some((_, mut product)) = window.next(workers, &mut new_task) else {
            return ControlFlow::Break(ControlFlow::Continue(()));
        };
        let outcome = consume(&mut product);
        window.recycle((None, product));
        outcome.map_break(ControlFlow::Break)
    })
}
