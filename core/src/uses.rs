//! Which streams have used a piece of memory, and so what the next use must wait for.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use crate::queue::Queue;
use crate::sys::driver::CUstream;
use crate::{Event, Result, Stream, lock};

/// For how many uses after memory changed hands each gets an event of its own. Without one, the next
/// stream waits for all that the last was given since, and two buffers taking turns never overlap.
const TIMED_USES: u8 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Access {
    Read = 0,
    Write = 1,
}

/// The uses of one piece of memory.
///
/// Invariant: each use that may be unfinished is covered by a mark, or precedes work that is. Every
/// stream with a mark has waited for the last write.
///
/// A use is noted before its work is queued. That is sound because a write holds the memory's one
/// `&mut`: no other use is between those two steps when a write drops the marks before it.
#[derive(Debug, Default)]
pub(crate) struct Uses {
    /// The id of a queue whose open mark already covers a read, plus 1 if it covers a write too.
    covered: AtomicU64,
    state: Mutex<State>,
}

#[derive(Debug, Default)]
struct State {
    /// At most one for each stream.
    marks: Vec<Mark>,
    timed_uses: u8,
}

#[derive(Clone, Debug)]
struct Mark {
    queue: Arc<Queue>,
    access: Access,
    end: End,
}

/// How much of a stream's work a mark covers.
#[derive(Clone, Debug)]
enum End {
    /// All of it, however much comes.
    Open,
    /// The same, until the one use that is being queued gets its event.
    Awaited,
    /// What precedes the event.
    At(Arc<Event>),
}

impl Uses {
    /// `is_host` says that the host takes turns with the streams from the start.
    pub(crate) fn new(is_host: bool) -> Self {
        let timed_uses = if is_host { TIMED_USES } else { 0 };
        let state = State { marks: Vec::with_capacity(1), timed_uses };
        Self { covered: AtomicU64::new(0), state: Mutex::new(state) }
    }

    /// Whether a use needs no [`note`](Self::note), as on one stream none does.
    #[inline]
    pub(crate) fn covers(&self, stream: &Stream, access: Access) -> bool {
        let (covered, id) = (self.covered.load(Ordering::Acquire), stream.queue.id);
        covered == id + 1 || covered == id + access as u64
    }

    /// Makes `stream`, whose context is current, wait for the uses that conflict, and marks it.
    /// Returns whether the caller should [`end`](Self::end) the mark, if it `can_end` it.
    pub(crate) fn note(&self, stream: &Stream, access: Access, can_end: bool) -> Result<bool> {
        let state = &mut *lock(&self.state);
        let is_own = |mark: &Mark| Arc::ptr_eq(&mark.queue, &stream.queue);
        let own = state.marks.iter().find(|mark| is_own(mark)).cloned();
        if access == Access::Write || own.is_none() {
            for mark in state.marks.iter().filter(|mark| !is_own(mark) && mark.conflicts(access)) {
                // SAFETY: the stream is borrowed, and its context is current.
                unsafe { mark.precede(stream.raw()) }?;
                state.timed_uses = TIMED_USES;
            }
        }
        // A mark without an end may stand for a read that another thread has yet to queue.
        let is_alone =
            access == Access::Write || own.as_ref().is_none_or(|own| matches!(own.end, End::At(_)));
        let ends = can_end && is_alone && state.timed_uses > 0;
        state.timed_uses = state.timed_uses.saturating_sub(1);

        match access {
            Access::Write => state.marks.clear(),
            Access::Read => state.marks.retain(|mark| !is_own(mark) && !mark.queue.is_over()),
        }
        let access = own.map_or(access, |own| own.access.max(access));
        let end = if ends { End::Awaited } else { End::Open };
        state.marks.push(Mark { queue: stream.queue.clone(), access, end });

        let writes = access == Access::Write && state.marks.len() == 1 && state.timed_uses == 0;
        let covered = if ends { 0 } else { stream.queue.id + u64::from(writes) };
        self.covered.store(covered, Ordering::Release);
        Ok(ends)
    }

    /// Narrows the mark of `stream` to what precedes `event`, unless another use has joined it.
    pub(crate) fn end(&self, stream: &Stream, event: &Arc<Event>) {
        for mark in &mut lock(&self.state).marks {
            if Arc::ptr_eq(&mark.queue, &stream.queue) && matches!(mark.end, End::Awaited) {
                mark.end = End::At(event.clone());
            }
        }
    }

    /// Makes `stream` wait for every use but those of its `own` queue. It must be a live stream of the
    /// current context.
    pub(crate) unsafe fn precede(&self, stream: CUstream, own: Option<&Queue>) -> Result<()> {
        let marks = &lock(&self.state).marks;
        let mut others = marks.iter().filter(|mark| own.is_none_or(|own| own.id != mark.queue.id));
        // SAFETY: the caller vouches for the stream.
        others.try_for_each(|mark| unsafe { mark.precede(stream) })
    }

    /// Makes the host wait for the uses that conflict.
    pub(crate) fn finish(&self, access: Access) -> Result<()> {
        let mut state = lock(&self.state);
        state.timed_uses = TIMED_USES;
        self.covered.store(0, Ordering::Release);
        let marks = state.marks.clone();
        drop(state);
        marks.iter().filter(|mark| mark.conflicts(access)).try_for_each(|mark| match &mark.end {
            End::At(event) => event.synchronize(),
            End::Open | End::Awaited => mark.queue.finish(),
        })
    }

    /// The queue that follows every use, if there is just one.
    pub(crate) fn only_queue(&self) -> Option<Arc<Queue>> {
        match &lock(&self.state).marks[..] {
            [mark] => Some(mark.queue.clone()),
            _ => None,
        }
    }
}

impl Mark {
    fn conflicts(&self, access: Access) -> bool {
        self.access.max(access) == Access::Write
    }

    /// `stream` must be a live stream of the current context.
    unsafe fn precede(&self, stream: CUstream) -> Result<()> {
        let event = match &self.end {
            End::At(event) => Some(event.clone()),
            End::Open | End::Awaited => self.queue.end()?,
        };
        // SAFETY: the caller vouches for the stream.
        event.map_or(Ok(()), |event| unsafe { event.precede(stream) })
    }
}
