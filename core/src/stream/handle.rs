//! An ordered queue of work on a device.

use std::fmt;
use std::sync::Arc;

use crate::error::refuse;
use crate::order::{Queue, Staging, StreamKind};
use crate::sys::driver::checked::*;
use crate::sys::driver::{CU_STREAM_LEGACY, CU_STREAM_PER_THREAD, CUstream, CUstream_flags};
use crate::{Device, Result};

/// A queue of work that a device does in order, beside that of other streams. It is `Send` and
/// `Sync`, and a clone is the same stream.
///
/// Calls return once their work is queued, unless they say that they wait. Dropping a stream neither
/// waits for its work nor cancels it.
///
/// ```no_run
/// # let gpu = ctk_core::Device::new(0)?;
/// let (first, second) = (gpu.stream()?, gpu.stream()?);
/// let x = first.upload(&[1, 2, 3])?;
/// // The second stream waits for the upload by itself.
/// assert_eq!(second.download(&x)?, [1, 2, 3]);
/// # Ok::<(), ctk_core::Error>(())
/// ```
#[derive(Clone)]
#[doc(alias("cudaStream_t", "cuStreamDestroy", "cudaStreamDestroy"))]
pub struct Stream(Arc<Handle>);

struct Handle {
    device: Device,
    /// The queue's handle, except that the default stream has two spellings.
    raw: CUstream,
    queue: Arc<Queue>,
    staging: Arc<Staging>,
}

impl Device {
    /// A new stream, which does not wait for the driver's default one.
    #[doc(alias("cuStreamCreate", "cudaStreamCreate"))]
    pub fn stream(&self) -> Result<Stream> {
        self.stream_with_priority(0)
    }

    /// A new stream whose kernels start ahead of others if `priority` is below their stream's. The
    /// default, 0, is the least urgent, and a number beyond the device's range counts as its limit.
    #[doc(alias("cuStreamCreateWithPriority", "cudaStreamCreateWithPriority"))]
    pub fn stream_with_priority(&self, priority: i32) -> Result<Stream> {
        let _current = self.enter()?;
        let flags = CUstream_flags::CU_STREAM_NON_BLOCKING;
        // SAFETY: creating takes no handle, and only the result destroys the new stream.
        unsafe {
            Ok(Stream::new(self, cuStreamCreateWithPriority(flags, priority)?, StreamKind::Owned))
        }
    }
}

impl Stream {
    /// Uses a stream that PyTorch, cudarc or any other library owns. Null is the default stream.
    /// A borrowed stream refuses [`capture`](Self::capture).
    ///
    /// # Safety
    ///
    /// Until the result and its clones are dropped, `raw` must stay valid and must not be capturing a
    /// graph.
    #[inline]
    pub unsafe fn borrow_raw(device: &Device, raw: CUstream) -> Result<Self> {
        if raw.is_null() || raw == CU_STREAM_LEGACY {
            return Ok(Self::default_of(device, raw));
        }
        if raw == CU_STREAM_PER_THREAD {
            refuse!(
                "the per-thread stream is another one on each thread; use `Device::per_thread_stream`"
            );
        }
        let _current = device.enter()?;
        // SAFETY: the caller vouches for the stream.
        if unsafe { cuStreamGetCtx(raw) }? != device.raw_context() {
            let ordinal = device.ordinal();
            refuse!("the stream is not of GPU {ordinal}'s primary context");
        }
        // SAFETY: the stream is of this device, and the caller vouches for its life.
        Ok(unsafe { Self::new(device, raw, StreamKind::Borrowed) })
    }

    /// `raw` must be a stream of the device, which stays valid as long as the result.
    pub(super) unsafe fn new(device: &Device, raw: CUstream, kind: StreamKind) -> Self {
        // SAFETY: the handle's drop closes the queue, and the caller vouches for the stream until then.
        let queue = unsafe { Queue::new(device.context(), raw, kind) };
        let staging = device.0.queues.add(&queue);
        Self(Arc::new(Handle { device: device.clone(), raw, queue, staging }))
    }

    pub(super) fn default_of(device: &Device, raw: CUstream) -> Self {
        let (queue, staging) = device.0.default_stream.clone();
        Self(Arc::new(Handle { device: device.clone(), raw, queue, staging }))
    }

    /// The device that does its work.
    #[inline]
    pub fn device(&self) -> &Device {
        &self.0.device
    }

    /// The driver's handle, which is also the runtime's `cudaStream_t`.
    #[inline]
    pub fn raw(&self) -> CUstream {
        self.0.raw
    }

    #[inline]
    pub(crate) fn queue(&self) -> &Arc<Queue> {
        &self.0.queue
    }

    pub(crate) fn staging(&self) -> &Staging {
        &self.0.staging
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        if let StreamKind::Default = self.queue.kind {
            return;
        }
        self.queue.close();
        let Ok(_current) = self.device.enter() else { return };
        self.device.free_spares(&self.queue);
        if let StreamKind::Owned = self.queue.kind {
            // SAFETY: we own it, the closed queue no longer uses it, and the driver finishes its work.
            let _ = unsafe { cuStreamDestroy(self.raw) };
        }
    }
}

impl fmt::Debug for Stream {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Stream({:p} on GPU {})", self.raw(), self.device().ordinal())
    }
}
