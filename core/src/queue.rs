//! What memory remembers of a stream, which may be gone by the time that it is asked about.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard};

use crate::sys::driver::checked::{cuStreamSynchronize, cuThreadExchangeStreamCaptureMode};
use crate::sys::driver::{CUstream, CUstreamCaptureMode};
use crate::{Device, Event, Result};

/// All the work that has been given to one stream.
#[derive(Debug)]
pub(crate) struct Queue {
    /// Even, not 0, and never given to another queue, as its address may be.
    pub(crate) id: u64,
    device: Device,
    state: RwLock<State>,
}

#[derive(Debug)]
enum State {
    /// The handle is valid while the lock is held, since the `Stream` closes its queue first.
    Open(CUstream),
    /// The event follows the last work. Without one, that work is over.
    Closed(Option<Arc<Event>>),
}

impl Queue {
    pub(crate) fn new(device: &Device, stream: CUstream) -> Arc<Self> {
        static NEXT: AtomicU64 = AtomicU64::new(2);
        let id = NEXT.fetch_add(2, Ordering::Relaxed);
        Arc::new(Self { id, device: device.clone(), state: RwLock::new(State::Open(stream)) })
    }

    /// An event after all its work so far, or `None` if there is nothing to wait for.
    pub(crate) fn end(&self) -> Result<Option<Arc<Event>>> {
        match &*self.state() {
            &State::Open(stream) => {
                // SAFETY: the queue is open.
                Ok(Some(Arc::new(unsafe { Event::record(&self.device, stream, false) }?)))
            }
            State::Closed(end) => Ok(end.clone()),
        }
    }

    /// Waits for all its work so far, even while another library captures a graph in the mode that
    /// forbids all threads to. So this fails only when the context is lost, and the work has stopped.
    pub(crate) fn finish(&self) -> Result<()> {
        let _current = self.device.enter()?;
        let mut mode = CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED;
        // SAFETY: it changes a setting of this thread, which is put back below.
        let is_changed = unsafe { cuThreadExchangeStreamCaptureMode(&mut mode) }.is_ok();
        let finished = match &*self.state() {
            // SAFETY: the queue is open.
            &State::Open(stream) => unsafe { cuStreamSynchronize(stream) }.map_err(Into::into),
            State::Closed(end) => end.as_ref().map_or(Ok(()), |end| end.synchronize()),
        };
        if is_changed {
            // SAFETY: as above.
            let _ = unsafe { cuThreadExchangeStreamCaptureMode(&mut mode) };
        }
        finished
    }

    /// Whether it has no work left, and can get none.
    pub(crate) fn is_over(&self) -> bool {
        match &*self.state() {
            State::Open(_) => false,
            State::Closed(end) => end.as_ref().is_none_or(|end| end.is_done().unwrap_or(false)),
        }
    }

    /// Runs `work` with the stream, if it still exists and is one of `device`'s.
    pub(crate) fn if_open<T>(&self, device: &Device, work: impl Fn(CUstream) -> T) -> Option<T> {
        match *self.state() {
            State::Open(stream) if self.device == *device => Some(work(stream)),
            _ => None,
        }
    }

    /// From now on the stream's handle is not used.
    pub(crate) fn close(&self) {
        let end = self.end().unwrap_or_else(|_| {
            // If this fails too, the context is lost, and its work with it.
            let _ = self.finish();
            None
        });
        *self.state.write().unwrap_or_else(PoisonError::into_inner) = State::Closed(end);
    }

    fn state(&self) -> RwLockReadGuard<'_, State> {
        self.state.read().unwrap_or_else(PoisonError::into_inner)
    }
}
