//! Runs work on several items in parallel, and gives the results in the items' order. The work
//! also starts in that order.
//!
//! Each chain of parallel iterators compiles its own copy of rayon's scheduler. These functions
//! box the work, so that all their callers share one copy.

use std::sync::Mutex;

use anyhow::Result;
use rayon::prelude::*;

type Job<'a> = Box<dyn FnOnce() + Send + 'a>;

/// How finely a list is divided among the threads, at most.
const MOST_TASKS: usize = 256;

pub fn map<T: Send, R: Send>(
    items: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    // This is compiled for each caller, and plain loops compile faster than `collect`.
    let (work, mut slots) = (&work, Vec::new());
    for item in items {
        slots.push((Some(item), None));
    }
    let mut jobs: Vec<Job> = Vec::with_capacity(slots.len());
    for (item, result) in &mut slots {
        jobs.push(Box::new(move || *result = item.take().map(work)));
    }
    run(jobs);
    let mut results = Vec::with_capacity(slots.len());
    for (_, result) in slots {
        results.push(result.expect("every job has run"));
    }
    results
}

/// If several items fail, the error is that of the first, so that every run reports the same one.
pub fn try_map<T: Send, R: Send>(
    items: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    map(items, work).into_iter().collect()
}

pub fn for_each<T: Send>(items: impl IntoIterator<Item = T>, work: impl Fn(T) + Sync) {
    map(items, work);
}

/// The threads take jobs from one queue. Splitting the list in halves, as rayon does, could leave one
/// thread with all the long jobs.
fn run(jobs: Vec<Job>) {
    let turns = (0..jobs.len()).into_par_iter().with_max_len(1 + jobs.len() / MOST_TASKS);
    let queue = Mutex::new(jobs.into_iter());
    turns.for_each(|_| {
        let job = queue.lock().expect("no job runs under the lock").next();
        job.expect("there is a job for each turn")();
    });
}
