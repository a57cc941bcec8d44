//! Buffers over memory that another library allocated.

use std::sync::Mutex;

use bytemuck::Pod;

use super::buffer::size_in_bytes;
use super::resource::{Kind, Resource};
use crate::order::Uses;
use crate::{Buffer, DevicePtr, Result, Stream};

impl<T: Pod> Buffer<T> {
    /// Uses memory that PyTorch, cudarc or any other library owns, and works on with `stream`.
    ///
    /// Work through the buffer follows what is on `stream` now. Dropping the buffer frees nothing, and
    /// makes later work on `stream` follow the buffer's. If `stream` and its clones are dropped first,
    /// the host waits instead.
    ///
    /// # Safety
    ///
    /// `start` must point to `len` elements in the memory of the stream's device, which work on
    /// `stream` has initialised. Until the buffer and any graph that uses it are dropped, the memory
    /// must stay allocated and nothing else may write it, nor read it if you write. From then on the
    /// owner may use or free it on `stream`, or after waiting for `stream`.
    pub unsafe fn borrow_raw(stream: &Stream, start: DevicePtr<T>, len: usize) -> Result<Self> {
        // SAFETY: the caller vouches for the memory.
        unsafe { Self::foreign(stream, start, len, || Kind::Borrowed(stream.queue().clone())) }
    }

    /// Uses memory that lives as long as `owner`, such as a `CudaSlice` or a DLPack tensor.
    ///
    /// Work through the buffer follows what is on `stream` now. When the buffer and all graphs that use
    /// it are gone, the host waits for their work and then drops `owner`.
    ///
    /// ```no_run
    /// # use ctk_core::*;
    /// # struct Tensor;
    /// # impl Tensor { fn address(&self) -> DevicePtr<f32> { DevicePtr::null() } fn len(&self) -> usize { 0 } }
    /// # let (stream, tensor) = (Device::new(0)?.stream()?, Tensor);
    /// let (start, len) = (tensor.address(), tensor.len());
    /// // SAFETY: the tensor was filled on this stream, and nothing else refers to it.
    /// let weights = unsafe { Buffer::from_owner(&stream, start, len, tensor) }?;
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Safety
    ///
    /// `start` must point to `len` elements in the memory of the stream's device, which work on
    /// `stream` has initialised. Until `owner` is dropped, the memory must stay allocated and nothing
    /// else may write it, nor read it if you write.
    pub unsafe fn from_owner(
        stream: &Stream,
        start: DevicePtr<T>,
        len: usize,
        owner: impl Send + 'static,
    ) -> Result<Self> {
        let kind = || Kind::Owned(Mutex::new(Some(Box::new(owner))));
        // SAFETY: the caller vouches for the memory.
        unsafe { Self::foreign(stream, start, len, kind) }
    }

    /// The memory must be as the two callers require.
    unsafe fn foreign(
        stream: &Stream,
        start: DevicePtr<T>,
        len: usize,
        kind: impl FnOnce() -> Kind,
    ) -> Result<Self> {
        size_in_bytes::<T>(len)?;
        let uses = Uses::borrowed_from(stream.live_work("borrowing memory")?.queue());
        // SAFETY: neither kind frees the memory itself, and the caller vouches for it.
        unsafe { Self::new(Resource::new(stream.device(), kind(), uses), start.raw(), len) }
    }
}
