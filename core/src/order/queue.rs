//! Numbers the work of one stream, and records events for those numbers.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use super::checkpoint::{Checkpoint, Checkpoints, RawEvent};
use super::gate::Gate;
use crate::context::Context;
use crate::error::refuse;
use crate::sys::driver::checked::*;
use crate::sys::driver::{CUdeviceptr, CUevent_flags, CUstream, CUstreamCaptureStatus};
use crate::{Error, ErrorKind, Result, lock};

/// What memory remembers of a stream. It may outlive the stream.
///
/// Invariant: a piece of work gets its position only after the driver has accepted it. So an event
/// that is recorded after a position was given out follows all work up to that position.
///
/// Invariant: the handle is used either under the lock while the queue is open, or by a call that is
/// inside the gate. Before the queue is paused or closed, a checkpoint covers all its work.
pub(crate) struct Queue {
    /// Even, not 0, and never given to another queue, as its address may be.
    pub(crate) id: u64,
    pub(crate) context: Context,
    pub(crate) kind: StreamKind,
    pub(crate) raw: CUstream,
    pub(crate) gate: Gate,
    /// The position at which the stream last frees memory.
    pub(crate) last_free: AtomicU64,
    /// The host knows that all work up to this position is done.
    done: AtomicU64,
    is_closed: AtomicBool,
    pub(super) state: Mutex<State>,
}

pub(crate) enum StreamKind {
    Owned,
    Borrowed,
    Default,
    /// Only `thread` can use the handle. Others record events on the default stream, which waits for
    /// every per-thread stream.
    PerThread {
        thread: u64,
        default: Arc<Queue>,
    },
    /// A stream while it is captured. Its events only join the graph's nodes, and never happen.
    Captured,
}

#[derive(Default)]
pub(super) struct State {
    pub(super) queued: u64,
    /// How many captures keep us from using the handle. Closing adds one for good.
    pub(super) pauses: u32,
    /// Whether a pointer was lent for work that gets no position.
    has_loans: bool,
    checkpoints: Checkpoints,
    /// The ids and positions of other queues that this one has lately waited for.
    pub(super) followed: Vec<(u64, u64)>,
    pub(super) spares: Vec<Spare>,
}

/// The memory of a small upload that was dropped, and the position after its uses, which were all on
/// one stream. That stream's next upload of this size takes it, which saves two calls of the driver.
pub(crate) struct Spare {
    pub(crate) address: CUdeviceptr,
    pub(crate) bytes: usize,
    pub(crate) position: u64,
}

/// A position in a queue.
#[derive(Clone)]
pub(crate) struct Point {
    pub(crate) queue: Arc<Queue>,
    pub(crate) position: u64,
}

const NOT_CAPTURING: CUstreamCaptureStatus = CUstreamCaptureStatus::CU_STREAM_CAPTURE_STATUS_NONE;
const UNREACHABLE: &str = "this memory was last used on another thread's per-thread stream, which \
    cannot be waited for while any per-thread or blocking stream is captured; try again afterwards, \
    or let that thread synchronise its stream before it hands the memory over";
const UNTIMED: CUevent_flags = CUevent_flags::CU_EVENT_DISABLE_TIMING;

impl Queue {
    /// `raw` must be a stream of `context`, which stays valid until the queue is closed.
    pub(crate) unsafe fn new(context: Context, raw: CUstream, kind: StreamKind) -> Arc<Self> {
        static NEXT: AtomicU64 = AtomicU64::new(2);
        let id = NEXT.fetch_add(2, Ordering::Relaxed);
        let (gate, last_free, done, is_closed, state) = Default::default();
        Arc::new(Self { id, context, kind, raw, gate, last_free, done, is_closed, state })
    }

    /// Gives a position to all that the stream has been given so far, and calls `note` under the lock.
    #[inline]
    pub(crate) fn advance_with(&self, note: impl FnOnce(u64)) -> u64 {
        let mut state = lock(&self.state);
        state.queued += u64::from(state.pauses == 0);
        note(state.queued);
        state.queued
    }

    pub(crate) fn advance(&self) -> u64 {
        self.advance_with(|_| ())
    }

    /// The last position that was given out.
    pub(crate) fn last(&self) -> u64 {
        lock(&self.state).queued
    }

    pub(crate) fn note_loan(&self) {
        lock(&self.state).has_loans = true;
    }

    /// Queues work from outside the gate, and gives its position. The context must be current.
    pub(crate) fn submit<T>(&self, work: impl FnOnce(CUstream) -> Result<T>) -> Result<(T, u64)> {
        let mut state = lock(&self.state);
        let output = work(self.handle(&state)?)?;
        state.queued += 1;
        Ok((output, state.queued))
    }

    /// Records an event for a user. Later waits for the work before it use it too.
    pub(crate) fn record(&self, flags: CUevent_flags) -> Result<(Arc<RawEvent>, u64)> {
        let checkpoint = self.record_locked(&mut lock(&self.state), flags)?;
        Ok((checkpoint.event, checkpoint.position))
    }

    /// Records an event now, so that a later wait for `position` includes no later work.
    pub(crate) fn mark(&self, position: u64) {
        // If this fails, the wait records the event itself.
        let _ = self.checkpoint(position);
    }

    /// Whether the host already knows that the position is done.
    #[inline]
    pub(crate) fn has_done(&self, position: u64) -> bool {
        self.done.load(Ordering::Acquire) >= position
    }

    pub(crate) fn note_done(&self, position: u64) {
        let mut state = lock(&self.state);
        // It changes only under the lock.
        self.done.store(position.max(self.done.load(Ordering::Relaxed)), Ordering::Release);
        state.checkpoints.forget_up_to(position);
    }

    #[inline]
    pub(crate) fn is_closed(&self) -> bool {
        self.is_closed.load(Ordering::Acquire)
    }

    /// Stops using the handle until [`resume`](Self::resume). No call may be inside the gate.
    pub(crate) fn pause(&self) -> Result<()> {
        let mut state = lock(&self.state);
        if state.pauses == 0 && (state.has_loans || !self.has_done(state.queued)) {
            self.record_locked(&mut state, UNTIMED)?;
        }
        state.pauses += 1;
        Ok(())
    }

    pub(crate) fn resume(&self) {
        lock(&self.state).pauses -= 1;
    }

    /// Stops using the handle for good. No call may be inside the gate, or come later.
    pub(crate) fn close(&self) {
        if self.pause().is_err() {
            // There is no event to wait for later, so the host waits now. If that fails too, the
            // position is never done: waits for it fail, and its memory is leaked.
            let mut state = lock(&self.state);
            let raw = self.handle(&state);
            (state.queued, state.pauses) = (state.queued + 1, state.pauses + 1);
            let position = state.queued;
            drop(state);
            if let (Ok(raw), Ok(_current)) = (raw, self.context.enter())
                // SAFETY: the handle is valid until this returns.
                && unsafe { cuStreamSynchronize(raw) }.is_ok()
            {
                self.note_done(position);
            }
        }
        self.is_closed.store(true, Ordering::Release);
    }

    /// The earliest event after the position, or `None` if the position is done.
    pub(super) fn checkpoint(&self, position: u64) -> Result<Option<Checkpoint>> {
        let mut state = lock(&self.state);
        if self.has_done(position) {
            return Ok(None);
        }
        match state.checkpoints.covering(position) {
            Some(checkpoint) => Ok(Some(checkpoint.clone())),
            None => self.record_locked(&mut state, UNTIMED).map(Some),
        }
    }

    fn record_locked(&self, state: &mut State, flags: CUevent_flags) -> Result<Checkpoint> {
        let _current = self.context.enter()?;
        // SAFETY: it is called only with the handle of an open and locked queue of this context.
        let record = |raw| unsafe { RawEvent::record(self.context, raw, flags) };
        let event = match &self.kind {
            StreamKind::PerThread { thread, default } if *thread != this_thread() => {
                let explain = |error: Error| match error.kind() {
                    ErrorKind::Capturing => Error::new(ErrorKind::Capturing, UNREACHABLE),
                    _ => error,
                };
                default.submit(record).map_err(explain)?.0
            }
            _ => record(self.handle(state)?)?,
        };
        state.queued += 1;
        let checkpoint = Checkpoint { position: state.queued, event };
        state.checkpoints.push(checkpoint.clone());
        if !matches!(self.kind, StreamKind::Captured) {
            self.done.fetch_max(state.checkpoints.shorten(), Ordering::AcqRel);
        }
        Ok(checkpoint)
    }

    /// The handle, if this thread may use it now. The context must be current.
    pub(super) fn handle(&self, state: &State) -> Result<CUstream> {
        self.check_thread()?;
        if self.is_closed() {
            return Err(Error::new(
                ErrorKind::Status,
                "a stream was dropped after its work had failed",
            ));
        }
        // The user may have let another library capture the stream. For the default stream, the query
        // fails while a blocking stream captures. Any other call would invalidate those captures.
        // SAFETY: it is called only while the queue is open and locked.
        let is_free =
            || unsafe { cuStreamIsCapturing(self.raw) }.map(|status| status == NOT_CAPTURING);
        match state.pauses == 0 && (matches!(self.kind, StreamKind::Captured) || is_free()?) {
            true => Ok(self.raw),
            false => Err(self.capturing()),
        }
    }

    #[inline]
    pub(crate) fn check_thread(&self) -> Result<()> {
        match self.kind {
            StreamKind::PerThread { thread, .. } if thread != this_thread() || self.is_closed() => {
                refuse!(
                    "this is another thread's per-thread stream, or its thread is ending; \
                     call `per_thread_stream` on a running thread"
                )
            }
            _ => Ok(()),
        }
    }

    /// The error for a call that a capture keeps out.
    #[cold]
    pub(crate) fn capturing(&self) -> Error {
        let message = match self.kind {
            StreamKind::Default => {
                "the default stream is unusable while a per-thread stream captures"
            }
            _ => {
                "another thread or library is capturing this stream; try again afterwards, or use another stream"
            }
        };
        Error::new(ErrorKind::Capturing, message)
    }
}

/// A number that no other thread ever has. Unlike `thread::current`, it touches no shared counter.
#[inline]
pub(crate) fn this_thread() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    thread_local! {
        static ID: Cell<u64> = const { Cell::new(0) };
    }
    if ID.get() == 0 {
        ID.set(NEXT.fetch_add(1, Ordering::Relaxed));
    }
    ID.get()
}
