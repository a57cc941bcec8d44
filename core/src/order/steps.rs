//! The three steps of every use of memory: wait, queue the work, and note its position.

use std::sync::Arc;

use super::queue::Queue;
use super::uses::{Access, Uses};
use crate::memory::Use;
use crate::{OnDrop, Result};

/// Takes the first step for `all`. The caller then queues the work, and the drop of the result takes
/// the last step, also in a panic.
///
/// In a capture, `stand_ins` has the [`Uses`] that replace those of each resource. Otherwise it is empty.
#[inline(always)]
pub(crate) fn wait_then_note<'a: 'b, 'b>(
    queue: &'b Arc<Queue>,
    all: impl Iterator<Item = Use<'a>> + Clone,
    stand_ins: &'b [Arc<Uses>],
) -> Result<impl Sized> {
    let uses = move |index: usize, memory: Use<'a>| -> &'b Uses {
        if stand_ins.is_empty() { &memory.resource.uses } else { &stand_ins[index] }
    };
    for (index, memory) in all.clone().enumerate() {
        uses(index, memory).prepare(queue, memory.access, memory.is_part)?;
    }
    Ok(OnDrop(move || {
        let mut slow = Vec::new();
        let position = queue.advance_with(|position| {
            for (index, memory) in all.clone().enumerate() {
                if !uses(index, memory).note_fast(queue.id, position, memory.access) {
                    slow.push((uses(index, memory), memory.access));
                }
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
