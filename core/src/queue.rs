//! What memory remembers of a stream, which may be gone by the time that it is asked about.

use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard};

use crate::sys::driver::CUstream;
use crate::sys::driver::checked::cuStreamSynchronize;
use crate::{Device, Event, Result};

/// All the work that has been given to one stream.
#[derive(Debug)]
pub(crate) struct Queue {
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
        Arc::new(Self { device: device.clone(), state: RwLock::new(State::Open(stream)) })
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

    /// Waits for all its work so far.
    pub(crate) fn finish(&self) -> Result<()> {
        let _current = self.device.enter()?;
        match &*self.state() {
            // SAFETY: the queue is open.
            &State::Open(stream) => Ok(unsafe { cuStreamSynchronize(stream) }?),
            State::Closed(end) => end.as_ref().map_or(Ok(()), |end| end.synchronize()),
        }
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
