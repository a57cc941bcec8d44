//! Runs jobs on rayon's threads.
//!
//! Each use of a parallel iterator compiles rayon's machinery again. All callers of [`map`] share
//! one copy.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

/// The result of `work` for each job, in the order of `jobs`. The jobs also start in that order.
pub fn map<'a, J: Sync, T: Send>(jobs: &'a [J], work: impl Fn(&'a J) -> T + Sync) -> Vec<T> {
    let mut slots = Vec::new();
    slots.resize_with(jobs.len(), || Mutex::new(None));
    for_each_index(jobs.len(), &|index| {
        let result = work(&jobs[index]);
        *slots[index].lock().expect("each slot is locked once") = Some(result);
    });
    let mut results = Vec::with_capacity(jobs.len());
    for slot in slots {
        results.push(slot.into_inner().ok().flatten().expect("every job has run"));
    }
    results
}

fn for_each_index(count: usize, work: &(dyn Fn(usize) + Sync)) {
    // The threads take jobs from one queue. Splitting the list in halves, as rayon does, could leave
    // one thread with all the long jobs.
    let next = AtomicUsize::new(0);
    let turns = (0..count).into_par_iter().with_max_len(1);
    turns.for_each(|_| work(next.fetch_add(1, Ordering::Relaxed)));
}
