//! The engine's loop for work that has no input.

use std::cell::Cell;
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::time::Duration;

use crate::stream::{Settings, map_in_order};

/// Adds up 0, 1, 2 and so on, each in its turn, until `last` is consumed. Task `broken` panics.
fn sum_in_turns(threads: usize, last: u64, broken: Option<u64>) -> ControlFlow<u64> {
    let mut settings = Settings::default();
    settings.set_threads(NonZeroUsize::new(threads).unwrap());
    settings.solo = Duration::ZERO;
    let consumed = Cell::new(0);
    let tasks = (0..).inspect(|task| assert!(task - consumed.get() < 2 * threads as u64));
    map_in_order(
        &settings,
        tasks,
        0,
        |task, product: &mut Option<u64>, turn| {
            assert_ne!(Some(task), broken, "a broken task");
            *product = turn.replace(|sum| sum + task).map(|before| before + task);
        },
        |product| {
            let task = consumed.replace(consumed.get() + 1);
            assert_eq!(*product, Some(task * (task + 1) / 2));
            if task == last { ControlFlow::Break(task) } else { ControlFlow::Continue(()) }
        },
    )
}

#[test]
fn products_and_turns_come_in_order_with_few_tasks_ahead() {
    for threads in [1, 2, 5, 64] {
        assert_eq!(sum_in_turns(threads, 500, None), ControlFlow::Break(500));
    }
}

#[test]
#[should_panic = "a broken task"]
fn a_panic_in_a_task_reaches_the_caller() {
    let _ = sum_in_turns(8, u64::MAX, Some(100));
}
