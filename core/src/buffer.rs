//! Typed memory on a device, and the ways to get some.

use std::any::type_name;
use std::sync::Arc;

use bytemuck::Pod;

use crate::resource::{Kind, Resource};
use crate::sys::driver::CUdeviceptr;
use crate::sys::driver::checked::*;
use crate::uses::Access;
use crate::work::Work;
use crate::{Device, DevicePtr, Error, Result, Source, Stream};

/// Elements of `T` in a device's memory. It is `Send` and `Sync`.
///
/// [`Stream::zeros`] and [`Stream::upload`] make one, and any stream of the device may use it. An
/// element is any [`Pod`] type. Dropping it frees the memory after the work that uses it; the host
/// waits for that only on a device without stream-ordered allocation.
pub struct Buffer<T> {
    pub(crate) resource: Arc<Resource>,
    pub(crate) start: DevicePtr<T>,
    pub(crate) len: usize,
}

impl Stream {
    /// A new buffer of `len` zeros.
    pub fn zeros<T: Pod>(&self, len: usize) -> Result<Buffer<T>> {
        let mut buffer = self.allocate(len)?;
        self.fill_zero(&mut buffer)?;
        Ok(buffer)
    }

    /// A new buffer with a [`copy`](Self::copy) of a slice, of pinned memory or of another buffer.
    pub fn upload<T: Pod>(&self, source: impl Source<T>) -> Result<Buffer<T>> {
        let mut buffer = self.allocate(source.place().len)?;
        self.copy(source, &mut buffer)?;
        Ok(buffer)
    }

    /// The caller fills the buffer or drops it.
    fn allocate<T: Pod>(&self, len: usize) -> Result<Buffer<T>> {
        let (device, bytes) = (self.device(), size_in_bytes::<T>(len)?);
        if self.captured.is_some() {
            // The graph fills it only when it runs, and the buffer may be read before that.
            return device.stream()?.zeros(len);
        }
        let _current = device.enter()?;
        // SAFETY: the stream is alive, and the new resource alone frees the allocation.
        let buffer = unsafe {
            let address = match (bytes, device.freeing_stream()) {
                (0, _) => CUdeviceptr(0),
                (_, Some(_)) => cuMemAllocAsync(bytes, self.raw())?,
                (_, None) => cuMemAlloc(bytes)?,
            };
            Buffer::new(Resource::new(device, Kind::Device(address)), address, len)
        };
        // The memory exists only from this point of this stream.
        Work::lend(self, &buffer.resource, Access::Write)?;
        buffer.aligned()
    }
}

impl<T: Pod> Buffer<T> {
    /// Uses memory that PyTorch, cudarc or any other library owns, and works on with `stream`.
    ///
    /// Work through the buffer follows what is on `stream`. Dropping it frees nothing, and makes later
    /// work on `stream` follow the buffer's. If `stream` is dropped first, the host waits instead.
    ///
    /// # Safety
    ///
    /// `start` must point to `len` elements in the memory of the stream's device, which work on
    /// `stream` has initialised. Until the buffer and any graph that uses it are dropped, the memory
    /// must stay allocated and nothing else may write it, nor read it if you write. From then on the
    /// owner may use or free it on `stream`, or after waiting for `stream`.
    pub unsafe fn borrow_raw(stream: &Stream, start: DevicePtr<T>, len: usize) -> Result<Self> {
        stream.refuse_in_capture("borrowing memory")?;
        size_in_bytes::<T>(len)?;
        // SAFETY: this kind frees nothing, and the caller vouches for the memory.
        let buffer = unsafe {
            let kind = Kind::Borrowed(stream.queue.clone());
            Self::new(Resource::new(stream.device(), kind), start.raw(), len)
        };
        Work::lend(stream, &buffer.resource, Access::Write)?;
        buffer.aligned()
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        &self.resource.device
    }

    /// `resource` must be new, and have `len` elements at `address`.
    pub(crate) unsafe fn new(resource: Arc<Resource>, address: CUdeviceptr, len: usize) -> Self {
        Self { resource, start: DevicePtr::from_raw(address), len }
    }

    /// The driver aligns to 256 bytes, and a type may ask for more.
    pub(crate) fn aligned(self) -> Result<Self> {
        match self.raw().0.is_multiple_of(align_of::<T>() as u64) {
            true => Ok(self),
            false => Err(Error::invalid(format!("{self:?} is not aligned to {}", align_of::<T>()))),
        }
    }
}

pub(crate) fn size_in_bytes<T>(len: usize) -> Result<usize> {
    let bytes = len.checked_mul(size_of::<T>()).filter(|&bytes| bytes <= isize::MAX as usize);
    let name = type_name::<T>();
    bytes
        .ok_or_else(|| Error::invalid(format!("{len} elements of {name} exceed the address space")))
}
