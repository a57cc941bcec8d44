//! The three steps of every use of memory: wait, queue the work, and note its position.

use std::sync::Arc;

use super::queue::Queue;
use super::uses::{Access, Uses};
use crate::{OnDrop, Result};

/// Takes the first step. The caller then queues the work, and the drop of the result takes the last
/// step, also in a panic. Each item has a memory's uses, the access, and whether that goes through a
/// part of a split.
#[inline(always)]
pub(crate) fn wait_then_note<'a>(
    queue: &Arc<Queue>,
    all: impl Iterator<Item = (&'a Uses, Access, bool)> + Clone,
) -> Result<impl Sized> {
    let id = queue.id;
    if !all.clone().all(|(uses, access, _)| uses.is_fast(id, access)) {
        for (uses, access, is_part) in all.clone() {
            uses.prepare(queue, access, is_part)?;
        }
    }
    Ok(OnDrop(move || {
        let mut slow = Vec::new();
        let position = queue.advance_with(|position| {
            let mut rest = all.clone();
            while let Some((uses, access, _)) =
                rest.find(|&(uses, access, _)| !uses.note_fast(id, position, access))
            {
                slow.push((uses, access));
            }
        });
        if !slow.is_empty() {
            note_slowly(queue, position, &slow);
        }
    }))
}

fn note_slowly(queue: &Arc<Queue>, position: u64, all: &[(&Uses, Access)]) {
    let mut wants_event = false;
    for &(uses, access) in all {
        wants_event |= uses.note(queue, position, access);
    }
    if wants_event {
        queue.mark(position);
    }
}
