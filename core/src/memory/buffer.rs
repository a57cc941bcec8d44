//! Typed memory on a device, and the ways to allocate it.

use std::any::type_name;
use std::sync::Arc;

use bytemuck::Pod;

use super::resource::{Kind, Resource};
use crate::error::refuse;
use crate::order::{MOST_SPARE_BYTES, Queue, Spare, Uses};
use crate::stream::{Capture, Work};
use crate::sys::driver::CUdeviceptr;
use crate::sys::driver::checked::cuMemsetD8Async;
use crate::{Device, DevicePtr, Error, Result, Stream};

/// Elements of `T` in a device's memory. It is `Send` and `Sync`.
///
/// [`Stream::zeros`], [`Stream::upload`] and [`Stream::uninit`] make one, and any stream of the device
/// may use it. An element is any [`Pod`] type. Dropping it returns the memory to the device's
/// [pool](Device::set_pool_idle_limit) after the work that uses it. The host waits for that only on a
/// device without stream-ordered allocation.
///
/// ```no_run
/// # let stream = ctk_core::Device::new(0)?.stream()?;
/// let mut x = stream.zeros::<f32>(4)?;
/// stream.copy(&[1.0, 2.0], x.slice_mut(2..)?)?;
/// assert_eq!(stream.download(&x)?, [0.0, 0.0, 1.0, 2.0]);
/// # Ok::<(), ctk_core::Error>(())
/// ```
#[doc(alias("cuMemFree", "cudaFree", "cudaFreeAsync"))]
pub struct Buffer<T> {
    pub(crate) resource: Arc<Resource>,
    pub(crate) start: DevicePtr<T>,
    pub(crate) len: usize,
}

impl Stream {
    /// A new buffer of `len` zeros.
    #[doc(alias("cuMemAllocAsync", "cudaMallocAsync", "cudaMalloc", "cuMemAlloc"))]
    pub fn zeros<T: Pod>(&self, len: usize) -> Result<Buffer<T>> {
        let work = self.work()?;
        let mut buffer = work.allocate(len, false)?;
        work.fill(&mut buffer, 0u8)?;
        Ok(buffer)
    }

    /// A new buffer of `len` elements that are not set. It saves the zeroing of a kernel's output.
    ///
    /// # Safety
    ///
    /// Each element must be written before it is read or copied. If this is called in a capture,
    /// every replay must do that writing.
    #[doc(alias("cuMemAlloc", "cudaMalloc"))]
    pub unsafe fn uninit<T: Pod>(&self, len: usize) -> Result<Buffer<T>> {
        self.work()?.allocate(len, false)
    }
}

impl Work<'_> {
    /// The caller fills the buffer or drops it.
    pub(crate) fn allocate<T: Pod>(&self, len: usize, is_upload: bool) -> Result<Buffer<T>> {
        let bytes = size_in_bytes::<T>(len)?;
        let is_reusable = is_upload && bytes <= MOST_SPARE_BYTES && self.device().pool().is_some();
        let resource = match self.capture() {
            Some(capture) if bytes > 0 => allocate_for_graph(capture, self.device(), bytes)?,
            _ => allocate(self.device(), self.queue(), bytes, is_reusable)?,
        };
        let Kind::Device { address, .. } = resource.kind else {
            unreachable!("it was just allocated")
        };
        // SAFETY: the allocation has that many bytes, and no other buffer has it.
        unsafe { Buffer::new(resource, address, len) }
    }
}

fn allocate(
    device: &Device,
    queue: &Arc<Queue>,
    bytes: usize,
    is_reusable: bool,
) -> Result<Arc<Resource>> {
    let (address, position) = match is_reusable.then(|| queue.take_spare(bytes)).flatten() {
        Some(Spare { address, position, .. }) => (address, position),
        None if bytes == 0 => (CUdeviceptr(0), 0),
        None => device.allocate(queue, bytes)?,
    };
    let kind = Kind::Device { address, bytes, origin: queue.id, is_reusable };
    // SAFETY: nothing else has the allocation, and it is free from that position.
    Ok(unsafe { Resource::new(device, kind, Uses::after(queue, position)) })
}

/// The graph fills the memory only when it runs, and the buffer may be read before that. So the memory
/// is allocated and zeroed outside the capture. A buffer that the capture dropped is used again.
fn allocate_for_graph(capture: &Capture, device: &Device, bytes: usize) -> Result<Arc<Resource>> {
    let queue = &device.0.zeroing;
    if let Some(resource) = capture.reuse(bytes, queue) {
        return Ok(resource);
    }
    // Rounding up by at most an eighth lets buffers of growing sizes share memory too.
    let bytes = bytes.next_multiple_of((bytes.next_power_of_two() / 16).max(1));
    let mut resource = allocate(device, queue, bytes, false)?;
    if let Some(Resource { kind: Kind::Device { address, .. }, uses, .. }) =
        Arc::get_mut(&mut resource)
    {
        // SAFETY: the allocation has these bytes, and exists on this queue.
        let zero = |stream| Ok(unsafe { cuMemsetD8Async(*address, 0, bytes, stream) }?);
        *uses = Uses::after(queue, queue.submit(zero)?.1);
    }
    capture.keep_for_reuse(&resource, bytes);
    Ok(resource)
}

impl<T: Pod> Buffer<T> {
    /// The device that holds it.
    pub fn device(&self) -> &Device {
        &self.resource.device
    }

    /// `resource` must have `len` elements at `address`, and no other buffer may reach them.
    pub(crate) unsafe fn new(
        resource: Arc<Resource>,
        address: CUdeviceptr,
        len: usize,
    ) -> Result<Self> {
        // The driver aligns to 256 bytes, and a type may ask for more.
        let (name, alignment) = (type_name::<T>(), align_of::<T>());
        if !address.0.is_multiple_of(alignment as u64) {
            refuse!("[{name}; {len}] at {:#x} is not aligned to {alignment}", address.0);
        }
        Ok(Self { resource, start: DevicePtr::from_raw(address), len })
    }
}

pub(super) fn size_in_bytes<T>(len: usize) -> Result<usize> {
    let bytes = len.checked_mul(size_of::<T>()).filter(|&bytes| bytes <= isize::MAX as usize);
    let name = type_name::<T>();
    bytes
        .ok_or_else(|| Error::invalid(format!("{len} elements of {name} exceed the address space")))
}
