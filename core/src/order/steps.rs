//! The three steps of every use of memory: wait, queue the work, and note its position.

use std::sync::Arc;

use super::queue::Queue;
use super::uses::{Access, Uses};
use crate::{OnDrop, Result};

/// Calls `submit` between the other two steps. Each item has a memory's uses, the access, and whether
/// that goes through a part of a split.
#[inline(always)]
pub(crate) fn in_order<'a, T>(
    queue: &Arc<Queue>,
    all: impl Iterator<Item = (&'a Uses, Access, bool)> + Clone,
    submit: impl FnOnce() -> Result<T>,
) -> Result<T> {
    let id = queue.id;
    if !all.clone().all(|(uses, access, _)| uses.is_fast(id, access)) {
        all.clone().try_for_each(|(uses, access, is_part)| uses.prepare(queue, access, is_part))?;
    }
    let _note = OnDrop(|| {
        let mut slow = Vec::new();
        let position = queue.advance_with(|position| {
            let is_slow =
                |&(uses, access, _): &(&Uses, _, _)| !uses.note_fast(id, position, access);
            let mut rest = all.clone();
            if let Some(first) = rest.find(is_slow) {
                slow.extend([first].into_iter().chain(rest.filter(is_slow)));
            }
        });
        if !slow.is_empty() {
            note_slowly(queue, position, slow);
        }
    });
    submit()
}

fn note_slowly(queue: &Arc<Queue>, position: u64, all: Vec<(&Uses, Access, bool)>) {
    let mut wants_event = false;
    for (uses, access, _) in all {
        wants_event |= uses.note(queue, position, access);
    }
    if wants_event {
        queue.mark(position);
    }
}
