//! The engine's loop for work that has no input.

use std::cell::Cell;
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Barrier, Mutex};
use std::time::Duration;

use crate::stream::{Settings, Turn, map_in_order};

fn settings(threads: usize) -> Settings {
    let mut settings = Settings::default();
    settings.set_threads(NonZeroUsize::new(threads).unwrap());
    settings.solo = Duration::ZERO;
    settings
}

/// Adds up 0, 1, 2 and so on, each in its turn, until `last` is consumed. Task `broken` panics.
fn sum_in_turns(threads: usize, last: u64, broken: Option<u64>) -> ControlFlow<u64> {
    let consumed = Cell::new(0);
    let tasks = (0..).inspect(|task| assert!(task - consumed.get() < 2 * threads as u64));
    map_in_order(
        &settings(threads),
        tasks,
        0,
        |task, product: &mut u64, turn| {
            assert_ne!(Some(task), broken, "a broken task");
            turn.replace(|sum| sum + task).map(|before| *product = before + task)
        },
        |product| {
            let task = consumed.replace(consumed.get() + 1);
            assert_eq!(*product, task * (task + 1) / 2);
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

#[test]
fn a_task_that_gets_no_turn_is_never_consumed() {
    let mut refused = 0;
    for _ in 0..20 {
        let (both_started, had_turn, mut consumed) = (Barrier::new(2), Mutex::new(false), 0);
        let work = |task, (): &mut (), turn: Turn<_, _, ()>| {
            both_started.wait();
            assert_eq!(task, 0, "a broken task");
            // The other task's panic has usually closed the window by then.
            std::thread::sleep(Duration::from_millis(20));
            turn.replace(|()| ()).map(|()| *had_turn.lock().unwrap() = true)
        };
        let consume = |(): &mut ()| {
            consumed += 1;
            ControlFlow::<()>::Continue(())
        };
        let run = AssertUnwindSafe(|| map_in_order(&settings(2), 0..2, (), work, consume));
        assert!(catch_unwind(run).is_err());
        let had_turn = had_turn.into_inner().unwrap();
        assert!(had_turn || consumed == 0);
        refused += usize::from(!had_turn);
    }
    assert!(refused > 0);
}
