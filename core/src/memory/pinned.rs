//! Host memory that copies can use while the host goes on.

use std::ptr::NonNull;
use std::slice;

use bytemuck::Pod;

use super::buffer::size_in_bytes;
use super::resource::{Kind, Resource};
use super::retired::{HostBlock, IfBusy};
use crate::order::{Access, Uses};
use crate::sys::driver::checked::{cuMemHostAlloc, cuMemHostGetDevicePointer};
use crate::sys::driver::{
    CU_MEMHOSTALLOC_DEVICEMAP, CU_MEMHOSTALLOC_PORTABLE, CU_MEMHOSTALLOC_WRITECOMBINED, CUdeviceptr,
};
use crate::{Buffer, Device, Error, ErrorKind, Result};

/// Elements of `T` in page-locked host memory, which every device can reach. It is `Send` and `Sync`.
///
/// A [`copy`](crate::Stream::copy) to or from it returns at once and overlaps other work. Each access
/// by the host waits for the work that it would disturb.
///
/// The driver cannot free pinned memory while any kernel runs. So a dropped `Pinned` is kept for the
/// next one of about its size, until [`Device::synchronize`] or [`Device::trim_pool`]. A drop waits
/// only if the kept memory would exceed the [pool's limit](Device::set_pool_idle_limit).
///
/// ```no_run
/// # let gpu = ctk_core::Device::new(0)?;
/// # let stream = gpu.stream()?;
/// let mut host = gpu.pinned::<f32>(1024)?;
/// host.as_mut_slice()?.fill(1.0);
/// let x = stream.upload(&host)?;
/// # Ok::<(), ctk_core::Error>(())
/// ```
#[doc(alias("cuMemFreeHost", "cudaFreeHost"))]
pub struct Pinned<T>(pub(crate) Buffer<T>);

impl Device {
    /// `len` zeros in pinned host memory. Pinning is slow, so keep the result and use it again.
    #[doc(alias("cuMemHostAlloc", "cudaHostAlloc", "cudaMallocHost", "cuMemAllocHost"))]
    pub fn pinned<T: Pod>(&self, len: usize) -> Result<Pinned<T>> {
        self.pinned_with(len, 0)
    }

    /// The same, in write-combined memory. On some systems a device reads it faster, but the host
    /// reads it very slowly, so it suits only uploads.
    pub fn pinned_write_combined<T: Pod>(&self, len: usize) -> Result<Pinned<T>> {
        self.pinned_with(len, CU_MEMHOSTALLOC_WRITECOMBINED)
    }

    fn pinned_with<T: Pod>(&self, len: usize, flags: u32) -> Result<Pinned<T>> {
        let bytes = size_in_bytes::<T>(len)?;
        let _current = self.enter()?;
        let block = self.host_block(bytes, flags)?;
        // SAFETY: the block is idle, and the new resource alone frees it.
        let resource = unsafe { Resource::new(self, Kind::Host(block), Uses::shared_with_host()) };
        if bytes > 0 {
            let memory = block.address.as_mut_ptr::<u8>();
            // SAFETY: the block is pinned and mapped.
            let on_device = || unsafe { cuMemHostGetDevicePointer(memory.cast(), 0) };
            // Devices reach pinned memory at the host's address, but that is not promised for this flag.
            if flags != 0 && on_device()? != block.address {
                let message =
                    "this device has its own addresses for write-combined memory; use `pinned`";
                return Err(Error::new(ErrorKind::Unavailable, message));
            }
            // SAFETY: the block has at least these bytes, and no work uses it.
            unsafe { memory.write_bytes(0, bytes) };
        }
        // SAFETY: the block is ours alone, and has `len` elements.
        unsafe { Buffer::new(resource, block.address, len) }.map(Pinned)
    }

    #[inline]
    fn host_block(&self, bytes: usize, flags: u32) -> Result<HostBlock> {
        if bytes == 0 {
            return Ok(HostBlock { address: CUdeviceptr(0), bytes, flags });
        }
        if let Some(block) = self.retired().reuse_pinned(bytes, flags) {
            return Ok(block);
        }
        let all_flags = flags | CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP;
        // SAFETY: it takes no handle.
        let allocate = || unsafe { cuMemHostAlloc(bytes, all_flags) }.map_err(Error::from);
        let memory = match allocate() {
            Err(error) if error.kind() == ErrorKind::OutOfMemory => {
                self.retired().pinned.free(IfBusy::Wait);
                allocate()
            }
            memory => memory,
        }?;
        Ok(HostBlock { address: CUdeviceptr(memory.expose_provenance() as u64), bytes, flags })
    }
}

impl<T: Pod> Pinned<T> {
    /// Waits for the work that writes it, and gives its elements.
    pub fn as_slice(&self) -> Result<&[T]> {
        self.0.resource.uses.finish(Access::Read)?;
        // SAFETY: no write is under way, and queueing one needs `&mut self`. Any bits are a `T`.
        Ok(unsafe { slice::from_raw_parts(self.elements(), self.len()) })
    }

    /// Waits for all work that uses it, and gives its elements to change.
    pub fn as_mut_slice(&mut self) -> Result<&mut [T]> {
        self.0.resource.uses.finish(Access::Write)?;
        // SAFETY: no use is under way, and queueing one needs a borrow of `self`.
        Ok(unsafe { slice::from_raw_parts_mut(self.elements(), self.len()) })
    }

    /// Aligned and not null, even without any bytes.
    fn elements(&self) -> *mut T {
        NonNull::new(self.0.start.as_mut_ptr()).unwrap_or(NonNull::dangling()).as_ptr()
    }
}
