//! The events that stand for positions in a stream's work.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::Result;
use crate::context::Context;
use crate::sys::driver::checked::*;
use crate::sys::driver::{CUevent, CUevent_flags, CUevent_wait_flags, CUstream};

/// An event of the driver, which this crate records exactly once.
pub(crate) struct RawEvent {
    context: Context,
    raw: CUevent,
    /// Whether a user has the handle. They may record it again, so it then proves nothing.
    is_exposed: AtomicBool,
}

impl RawEvent {
    /// `stream` must be a live stream of `context`, which must be current.
    pub(crate) unsafe fn record(
        context: Context,
        stream: CUstream,
        flags: CUevent_flags,
    ) -> Result<Arc<Self>> {
        // SAFETY: it takes no handle.
        let raw = unsafe { cuEventCreate(flags) }?;
        let event = Self { context, raw, is_exposed: AtomicBool::new(false) };
        // SAFETY: the event is new, and the caller vouches for the stream.
        unsafe { cuEventRecord(raw, stream) }?;
        Ok(Arc::new(event))
    }

    /// Makes later work on `stream` wait. It must be a live stream of the current context.
    pub(crate) unsafe fn precede(&self, stream: CUstream) -> Result<()> {
        let flags = CUevent_wait_flags::CU_EVENT_WAIT_DEFAULT;
        // SAFETY: we own the event, and the caller vouches for the stream.
        Ok(unsafe { cuStreamWaitEvent(stream, self.raw, flags) }?)
    }

    pub(crate) fn synchronize(&self) -> Result<()> {
        let _current = self.context.enter()?;
        // SAFETY: we own the event.
        Ok(unsafe { cuEventSynchronize(self.raw) }?)
    }

    pub(crate) fn is_done(&self) -> Result<bool> {
        let _current = self.context.enter()?;
        // SAFETY: we own the event.
        let is_done = unsafe { cuEventQuery(self.raw) }?;
        if is_done && !self.is_exposed() {
            // It returns at once. compute-sanitizer's check for races does not count a query as a wait.
            self.synchronize()?;
        }
        Ok(is_done)
    }

    #[inline]
    pub(crate) fn milliseconds_since(&self, earlier: &Self) -> Result<f32> {
        let _current = self.context.enter()?;
        // SAFETY: both events are alive.
        Ok(unsafe { cuEventElapsedTime(earlier.raw, self.raw) }?)
    }

    pub(crate) fn expose(&self) -> CUevent {
        self.is_exposed.store(true, Ordering::SeqCst);
        self.raw
    }

    pub(crate) fn is_exposed(&self) -> bool {
        self.is_exposed.load(Ordering::SeqCst)
    }
}

impl Drop for RawEvent {
    fn drop(&mut self) {
        if let Ok(_current) = self.context.enter() {
            // SAFETY: we own the event, and the driver keeps what pending waits need.
            let _ = unsafe { cuEventDestroy(self.raw) };
        }
    }
}

/// An event that follows all of a stream's work up to a position.
#[derive(Clone)]
pub(super) struct Checkpoint {
    pub(super) position: u64,
    pub(super) event: Arc<RawEvent>,
}

/// One stream's checkpoints that are not known to be done, from the oldest.
#[derive(Default)]
pub(super) struct Checkpoints(VecDeque<Checkpoint>);

impl Checkpoints {
    /// With fewer than this, it is not worth asking the driver which of them are done.
    const FEW: usize = 16;

    pub(super) fn push(&mut self, checkpoint: Checkpoint) {
        self.0.push_back(checkpoint);
    }

    /// The earliest checkpoint that follows `position`.
    pub(super) fn covering(&self, position: u64) -> Option<&Checkpoint> {
        let first = self.0.partition_point(|checkpoint| checkpoint.position < position);
        self.0.range(first..).find(|checkpoint| !checkpoint.event.is_exposed())
    }

    pub(super) fn forget_up_to(&mut self, done: u64) {
        while self.0.front().is_some_and(|oldest| oldest.position <= done) {
            self.0.pop_front();
        }
    }

    /// Keeps the list short, and returns a position that was found to be done.
    pub(super) fn shorten(&mut self) -> u64 {
        let mut done = 0;
        while self.0.len() > Self::FEW {
            match &self.0[0] {
                oldest if oldest.event.is_exposed() => {}
                oldest if oldest.event.is_done().unwrap_or(false) => done = oldest.position,
                _ => break,
            }
            self.0.pop_front();
        }
        done
    }
}
