//! An ordered queue of work on a device.

use std::fmt;
use std::sync::{Arc, Mutex};

use crate::queue::Queue;
use crate::sys::driver::checked::*;
use crate::sys::driver::{CU_STREAM_PER_THREAD, CUstream, CUstream_flags};
use crate::work::Captured;
use crate::{Device, Error, Event, Result};

/// A queue of work that a device does in order, beside that of other streams. It is `Send` and
/// `Sync`.
///
/// Calls return once their work is queued, unless they say that they wait. Dropping a stream neither
/// waits for its work nor cancels it.
pub struct Stream {
    device: Device,
    raw: CUstream,
    is_borrowed: bool,
    pub(crate) queue: Arc<Queue>,
    /// A capturing stream runs nothing, and exists only within [`Device::capture`].
    pub(crate) captured: Option<Mutex<Captured>>,
}

impl Device {
    /// A new stream, which does not wait for the driver's default one.
    pub fn stream(&self) -> Result<Stream> {
        self.stream_with_priority(0)
    }

    /// A new stream whose kernels start ahead of others if `priority` is below their stream's. The
    /// default, 0, is the least urgent, and a number beyond the device's range counts as its limit.
    pub fn stream_with_priority(&self, priority: i32) -> Result<Stream> {
        let _current = self.enter()?;
        let flags = CUstream_flags::CU_STREAM_NON_BLOCKING;
        // SAFETY: it takes no handle.
        let raw = unsafe { cuStreamCreateWithPriority(flags, priority) }?;
        Ok(Stream::wrap(self, raw, false))
    }
}

impl Stream {
    /// Uses a stream that PyTorch, cudarc or any other library owns. Null is the default stream.
    ///
    /// # Safety
    ///
    /// Until the result is dropped, `raw` must stay valid and must not be capturing a graph.
    pub unsafe fn borrow_raw(device: &Device, raw: CUstream) -> Result<Self> {
        if raw == CU_STREAM_PER_THREAD {
            return Err(Error::invalid("the per-thread stream is another one on each thread"));
        }
        let _current = device.enter()?;
        // SAFETY: the caller vouches for the stream.
        if unsafe { cuStreamGetCtx(raw) }? != device.raw_context() {
            let ordinal = device.ordinal();
            return Err(Error::invalid(format!(
                "the stream is not of GPU {ordinal}'s primary context"
            )));
        }
        Ok(Self::wrap(device, raw, true))
    }

    fn wrap(device: &Device, raw: CUstream, is_borrowed: bool) -> Self {
        let queue = Queue::new(device, raw);
        Self { device: device.clone(), raw, is_borrowed, queue, captured: None }
    }

    /// The device that does its work.
    #[inline]
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Waits for all its work so far. A kernel's fault shows here at the latest.
    pub fn synchronize(&self) -> Result<()> {
        self.refuse_in_capture("waiting for the stream")?;
        self.queue.finish()
    }

    /// Whether all its work so far is done.
    pub fn is_done(&self) -> Result<bool> {
        self.refuse_in_capture("asking whether the stream is done")?;
        let _current = self.device.enter()?;
        // SAFETY: the stream is alive.
        Ok(unsafe { cuStreamQuery(self.raw) }?)
    }

    /// Marks the end of its work so far, with the time at which the GPU gets there.
    pub fn record(&self) -> Result<Event> {
        // Whichever stream waited for such an event would be captured too, without our knowing.
        self.refuse_in_capture("an event")?;
        // SAFETY: the stream is alive, and is the device's.
        unsafe { Event::record(&self.device, self.raw, true) }
    }

    /// Makes its later work wait for an event of any stream or device. The host does not wait.
    pub fn wait(&self, event: &Event) -> Result<()> {
        self.refuse_in_capture("an event")?;
        let _current = self.device.enter()?;
        // SAFETY: the stream is alive, and its context is current.
        unsafe { event.precede(self.raw) }
    }

    /// The driver's handle, which is also the runtime's `cudaStream_t`.
    #[inline]
    pub fn raw(&self) -> CUstream {
        self.raw
    }

    pub(crate) fn refuse_in_capture(&self, what: &str) -> Result<()> {
        match self.captured {
            Some(_) => Err(Error::invalid(format!("{what} cannot be part of a graph"))),
            None => Ok(()),
        }
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        // Only marks and borrowed buffers hold the queue, and neither can be added any more.
        if Arc::get_mut(&mut self.queue).is_none() {
            self.queue.close();
        }
        if !self.is_borrowed
            && let Ok(_current) = self.device.enter()
        {
            // SAFETY: we own it, nothing else knows the handle now, and the driver finishes its work.
            let _ = unsafe { cuStreamDestroy(self.raw) };
        }
    }
}

impl fmt::Debug for Stream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Stream({:p} on GPU {})", self.raw, self.device.ordinal())
    }
}
