//! Which streams have used a piece of memory, and so what the next use must wait for.

use std::sync::atomic::{AtomicU64, Ordering::Acquire, Ordering::Relaxed, Ordering::Release};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::queue::{Point, Queue, StreamKind};
use crate::{Result, lock};

/// After somebody has had to wait for the memory, this many of its uses get an event each, so that
/// the next wait is exact. The number grows to the second if that proves too few.
const MARKED_USES: [u16; 2] = [16, 1024];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Access {
    Read = 0,
    Write = 1,
}

/// The uses of one piece of memory.
///
/// A use has three steps: [`prepare`](Self::prepare), queueing the work, and [`note`](Self::note). The
/// memory is borrowed for all three, so no use that conflicts with it comes between them.
///
/// Invariant: each noted use that may be unfinished is at or before a position in a mark or in the
/// fast path's two numbers, or precedes work that is.
#[derive(Default)]
pub(crate) struct Uses {
    /// The id of a queue that may read without waiting, plus 1 if it may write too. The two numbers
    /// are that queue's last write and last use. They change only under that queue's lock.
    fast: AtomicU64,
    wrote: AtomicU64,
    used: AtomicU64,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The queue that `Uses::fast` names.
    fast: Option<Arc<Queue>>,
    /// At most one for each queue.
    marks: Vec<Mark>,
    /// How many more uses get an event, and how many did after the last wait.
    marked_uses: u16,
    budget: u16,
    /// For borrowed memory, the id of its owner's queue.
    owner: Option<u64>,
}

struct Mark {
    queue: Arc<Queue>,
    wrote: u64,
    used: u64,
    /// Whether `ptr` and `ptr_mut` have lent it, for work that may come at any later position.
    is_lent: [bool; 2],
}

impl Uses {
    /// For memory that exists from this position of a queue.
    pub(crate) fn after(queue: &Arc<Queue>, position: u64) -> Self {
        let state = Mutex::new(State { fast: Some(queue.clone()), ..State::default() });
        Self { fast: (queue.id + 1).into(), wrote: position.into(), used: position.into(), state }
    }

    /// For memory at which the host takes turns with the streams from the start.
    #[inline]
    pub(crate) fn shared_with_host() -> Self {
        let uses = Self::default();
        lock(&uses.state).expect_wait();
        uses
    }

    /// For memory that another library has worked on with this queue.
    #[inline]
    pub(crate) fn borrowed_from(queue: &Arc<Queue>) -> Self {
        let uses = Self::after(queue, queue.advance());
        lock(&uses.state).owner = Some(queue.id);
        uses
    }

    #[inline]
    pub(super) fn is_fast(&self, queue_id: u64, access: Access) -> bool {
        let fast = self.fast.load(Acquire);
        (fast | u64::from(access == Access::Read)) == queue_id + 1
    }

    /// Makes `queue` wait for the uses that conflict. `is_part` says that other views of the same
    /// memory may be in use, so that their loans must go on.
    #[inline]
    pub(crate) fn prepare(&self, queue: &Arc<Queue>, access: Access, is_part: bool) -> Result<()> {
        if self.is_fast(queue.id, access) { Ok(()) } else { self.hand_over(queue, access, is_part) }
    }

    fn hand_over(&self, queue: &Arc<Queue>, access: Access, is_part: bool) -> Result<()> {
        let state = &mut *self.settle();
        let is_other = |mark: &Mark| mark.queue.id != queue.id;
        let (mut has_others, mut has_waited, mut is_lent) = (false, false, false);
        for mark in &mut state.marks {
            if is_other(mark) {
                let position = mark.conflict(access, is_part);
                has_others = true;
                has_waited |= queue.follow(&mark.queue, position)?;
                is_lent |= mark.has_conflicting_loan(access);
            }
        }
        if has_waited {
            state.expect_wait();
        }
        state.marks.retain(|mark| match access {
            _ if !is_other(mark) => true,
            Access::Read => !mark.is_over(),
            // This queue now follows all the others, so its own mark can stand for theirs.
            Access::Write => mark.has_conflicting_loan(access),
        });
        if access == Access::Write && has_others {
            let position = queue.advance();
            state.mark(queue).note(position, access);
            if let StreamKind::PerThread { .. } = queue.kind {
                // Nothing promises that the default stream follows a wait that no work comes after.
                queue.mark(position);
            }
        }
        if !is_lent && !state.wants_event(queue) {
            let may_write = !state.marks.iter().any(is_other);
            state.fast = Some(queue.clone());
            self.fast.store(queue.id + u64::from(may_write), Release);
        }
        Ok(())
    }

    /// Notes a use if the fast path is open to it. The caller holds the queue's lock.
    #[inline]
    pub(super) fn note_fast(&self, queue_id: u64, position: u64, access: Access) -> bool {
        let is_fast = self.is_fast(queue_id, access);
        if is_fast {
            self.used.store(position, Relaxed);
            if access == Access::Write {
                self.wrote.store(position, Relaxed);
            }
        }
        is_fast
    }

    /// Notes any other use, and returns whether an event should follow it.
    pub(super) fn note(&self, queue: &Arc<Queue>, position: u64, access: Access) -> bool {
        let mut state = self.settle();
        state.mark(queue).note(position, access);
        let wants_event = state.wants_event(queue);
        state.marked_uses = state.marked_uses.saturating_sub(1);
        wants_event
    }

    /// Notes a use that has no end yet. It ends at the next use elsewhere that conflicts with it.
    #[inline]
    pub(crate) fn lend(&self, queue: &Arc<Queue>, access: Access) {
        queue.note_loan();
        self.settle().mark(queue).is_lent[access as usize] = true;
    }

    /// Whether a write on `queue` would have to wait for all the work of another, busy stream.
    pub(crate) fn is_lent_to_busy_stream(&self, queue: &Queue) -> bool {
        let blocks = |mark: &Mark| mark.queue.id != queue.id && mark.has_loan();
        !self.is_fast(queue.id, Access::Write)
            && lock(&self.state).marks.iter().any(|mark| blocks(mark) && mark.queue.is_busy())
    }

    /// Whether nothing else has used the memory since this queue allocated it and left it.
    pub(crate) fn is_only_on(&self, queue: &Queue) -> bool {
        self.is_fast(queue.id, Access::Write)
    }

    /// The positions that an access must follow.
    pub(crate) fn conflicts(&self, access: Access) -> Vec<Point> {
        let mut points = Vec::new();
        for mark in &mut self.settle().marks {
            points
                .push(Point { position: mark.conflict(access, false), queue: mark.queue.clone() });
        }
        points
    }

    /// Makes the host wait for the uses that conflict.
    #[inline]
    pub(crate) fn finish(&self, access: Access) -> Result<()> {
        for &Point { ref queue, position } in &self.conflicts(access) {
            if !queue.has_done(position) {
                self.settle().expect_wait();
                queue.finish(position)?;
            }
        }
        Ok(())
    }

    /// The one queue that has used the memory, in the usual case that this is known at once.
    pub(crate) fn only_queue(&mut self) -> Option<&Arc<Queue>> {
        let state = self.state.get_mut().unwrap_or_else(PoisonError::into_inner);
        state.fast.as_ref().filter(|_| state.marks.is_empty())
    }

    /// Locks the state, and closes the fast path, whose numbers become a mark.
    fn settle(&self) -> MutexGuard<'_, State> {
        let mut state = lock(&self.state);
        if let Some(queue) = state.fast.take() {
            let queue_lock = lock(&queue.state);
            let (wrote, used) = (self.wrote.load(Relaxed), self.used.load(Relaxed));
            self.fast.store(0, Release);
            self.wrote.store(0, Release);
            self.used.store(0, Release);
            drop(queue_lock);
            if !queue.has_done(used) {
                let mark = state.mark(&queue);
                mark.note(wrote, Access::Write);
                mark.note(used, Access::Read);
            }
        }
        state
    }
}

impl State {
    fn mark(&mut self, queue: &Arc<Queue>) -> &mut Mark {
        let index = self.marks.iter().position(|mark| mark.queue.id == queue.id);
        let index = index.unwrap_or_else(|| {
            self.marks.push(Mark { queue: queue.clone(), wrote: 0, used: 0, is_lent: [false; 2] });
            self.marks.len() - 1
        });
        &mut self.marks[index]
    }

    fn expect_wait(&mut self) {
        if self.marked_uses == 0 {
            self.budget = (self.budget * 4).clamp(MARKED_USES[0], MARKED_USES[1]);
        }
        self.marked_uses = self.budget;
    }

    fn wants_event(&self, queue: &Queue) -> bool {
        // Borrowed memory must go back at its drop, when these two streams may refuse an event.
        let may_refuse = matches!(queue.kind, StreamKind::Default | StreamKind::PerThread { .. });
        self.marked_uses > 0 || may_refuse && self.owner.is_some_and(|owner| owner != queue.id)
    }
}

impl Mark {
    fn note(&mut self, position: u64, access: Access) {
        self.used = self.used.max(position);
        if access == Access::Write {
            self.wrote = self.wrote.max(position);
        }
    }

    fn has_loan(&self) -> bool {
        self.has_conflicting_loan(Access::Write)
    }

    fn has_conflicting_loan(&self, access: Access) -> bool {
        self.is_lent[Access::Write as usize] || access == Access::Write && self.is_lent[0]
    }

    /// The position that an access elsewhere must follow. The loans that it conflicts with end here.
    fn conflict(&mut self, access: Access, is_part: bool) -> u64 {
        for &lent in &[Access::Read, Access::Write] {
            if self.is_lent[lent as usize] && lent.max(access) == Access::Write {
                self.note(self.queue.advance(), lent);
                self.is_lent[lent as usize] = is_part;
            }
        }
        if access == Access::Write { self.used } else { self.wrote }
    }

    fn is_over(&self) -> bool {
        !self.has_loan() && self.queue.has_done(self.used) || self.queue.is_over()
    }
}
