//! The engine's loop for work that has no input.

use std::cell::Cell;
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Barrier, Mutex};
use std::time::Duration;

use crate::stream::{Settings, Turn, map_in_order};
use crate::{Input, Job, Runner};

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

#[test]
fn items_side_by_side_come_out_in_order_and_each_has_one_thread() {
    let texts = Vec::from_iter((0..60).map(|item| "b 101\n".repeat(item * 997 % 9000)));
    for threads in [1, 2, 9] {
        let mut runner = Runner::new(Job::Ancient).threads(threads.try_into().unwrap());
        runner.settings.solo = Duration::ZERO;
        let work = |runner: &mut Runner, text| {
            let mut answers = Vec::new();
            runner.run_input(Input::bytes(text), &mut answers).unwrap();
            (answers, runner.threads_used())
        };
        let mut expected = texts.iter().map(|text| text.replace("b 101", "a 1 1 1").into_bytes());
        let flow = runner.side_by_side(&texts, work, |result| {
            assert!(result == (expected.next().unwrap(), 1));
            if expected.len() == 10 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        assert_eq!((flow.is_break(), expected.len(), runner.threads_used()), (true, 10, threads));
    }
}

/// From about the third input on, a run starts with long chunks, all its threads and used buffers.
#[test]
fn a_series_of_inputs_is_answered_as_each_is_alone() {
    let mut runner = Runner::new(Job::Ancient).threads(3.try_into().unwrap());
    for cases in [150_000, 3, 250_000, 0, 60_000, 1, 200_000] {
        let mut answers = Vec::new();
        runner.run_input(Input::bytes(&"b 101\n".repeat(cases)), &mut answers).unwrap();
        assert!(answers == "a 1 1 1\n".repeat(cases).as_bytes(), "{cases}");
        assert!(runner.run_input(Input::bytes("b 2"), &mut answers).is_err());
    }
}
