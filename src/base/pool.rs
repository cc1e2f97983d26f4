//! The thread pool: a count of the threads that no case keeps busy, and a fork-join by which a case borrows them.

use std::panic;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::thread;

use super::budget::Budget;
use super::error::{Kind, Result};
use super::guard::{guarded, spawn_deep};
use super::meter;

/// How many more threads may be started.
#[derive(Debug, Default)]
pub(crate) struct ThreadPool(AtomicUsize);

impl ThreadPool {
    /// Takes as many as there are, up to `most`.
    fn take(&self, most: usize) -> usize {
        let before = self.0.fetch_update(Relaxed, Relaxed, |spare| Some(spare.saturating_sub(most)));
        before.unwrap_or(0).min(most)
    }

    pub fn give(&self, threads: usize) {
        self.0.fetch_add(threads, Relaxed);
    }

    /// Tells the work how many threads it may use, this one included.
    pub fn lend<T>(spare: Option<&Self>, wanted: usize, work: impl FnOnce(usize) -> T) -> T {
        let Some(spare) = spare.filter(|_| wanted > 1) else { return work(1) };
        let helpers = spare.take(wanted - 1);
        let done = work(helpers + 1);
        spare.give(helpers);
        done
    }
}

/// Does each task on a thread of its own, as far as the system grants them. Their work and their memory
/// count as the caller's. Of several errors, the first task's is returned.
pub(crate) fn in_parallel<T: Send>(
    tasks: Vec<T>,
    budget: &Budget,
    work: impl Fn(T, &Budget) -> Result<()> + Sync,
) -> Result<()> {
    let tasks = Vec::from_iter(tasks.into_iter().map(|task| Mutex::new(Some(task))));
    let take = |number: usize| tasks[number].lock().unwrap_or_else(PoisonError::into_inner).take();
    fork_join(tasks.len(), budget, &|number, budget| take(number).map_or(Ok(()), |task| work(task, budget)))
}

/// Does the tasks with these numbers. It is not generic, so that the code that starts threads is compiled once.
fn fork_join(
    tasks: usize,
    budget: &Budget,
    work: &(dyn Fn(usize, &Budget) -> Result<()> + Sync),
) -> Result<()> {
    let (helpers, portion, taken) = (tasks.saturating_sub(1), budget.portion(tasks), AtomicUsize::new(0));
    let next = || Some(taken.fetch_add(1, Relaxed)).filter(|&number| number < tasks);
    let labour = || {
        let attempt = |number| {
            let budget = portion();
            (number, guarded(|| work(number, &budget)), budget.work())
        };
        Vec::from_iter(std::iter::from_fn(next).map(attempt))
    };
    let mut done = thread::scope(|scope| {
        let help = || {
            let before = meter::held();
            (labour(), meter::held().wrapping_sub(before))
        };
        let helpers = Vec::from_iter((0..helpers).filter_map(|_| spawn_deep(scope, help).ok()));
        let mut done = labour();
        for helper in helpers {
            let (theirs, bytes) = helper.join().unwrap_or_else(|payload| panic::resume_unwind(payload));
            meter::adopt(bytes);
            done.extend(theirs);
        }
        done
    });
    done.sort_by_key(|task| task.0);
    budget.tick(done.iter().map(|task| task.2 as usize).sum())?;
    // Only the caller's budget can say how far the case has got.
    done.into_iter().try_for_each(|task| task.1).map_err(|error| match error.kind() {
        Kind::Memory => budget.out_of_memory(),
        _ => budget.poll().err().unwrap_or(error),
    })
}
