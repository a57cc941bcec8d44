//! Lists a device's streams, for the waits that concern all of them.

use std::sync::{Arc, Mutex};

use super::queue::{Point, Queue};
use super::staging::Staging;
use crate::lock;

/// Each queue that is open or has unfinished work. It also keeps the staging memory that this work
/// may still read.
#[derive(Default)]
pub(crate) struct Registry(Mutex<Vec<(Arc<Queue>, Arc<Staging>)>>);

impl Registry {
    pub(crate) fn add(&self, queue: &Arc<Queue>) -> Arc<Staging> {
        self.prune();
        let staging = Arc::<Staging>::default();
        lock(&self.0).push((queue.clone(), staging.clone()));
        staging
    }

    pub(crate) fn prune(&self) {
        lock(&self.0).retain(|(queue, _)| !queue.is_over());
    }

    /// The end of every stream's work so far.
    pub(crate) fn ends(&self) -> Vec<Point> {
        let mut ends = Vec::new();
        for (queue, _) in lock(&self.0).iter() {
            ends.push(Point { queue: queue.clone(), position: queue.last() });
        }
        ends
    }
}
