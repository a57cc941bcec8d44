//! Host memory that copies can use while the host goes on.

use std::ptr::NonNull;
use std::slice;

use bytemuck::Pod;

use crate::buffer::size_in_bytes;
use crate::resource::{Kind, Resource};
use crate::sys::driver::checked::cuMemHostAlloc;
use crate::sys::driver::{CU_MEMHOSTALLOC_DEVICEMAP, CU_MEMHOSTALLOC_PORTABLE, CUdeviceptr};
use crate::uses::Access;
use crate::{Buffer, Device, Result};

/// Elements of `T` in page-locked host memory, which every device can reach. It is `Send` and `Sync`.
///
/// A [`copy`](crate::Stream::copy) to or from it returns at once and overlaps other work. Each access
/// by the host, and the drop, waits for the work that it would disturb.
pub struct Pinned<T>(pub(crate) Buffer<T>);

impl Device {
    /// `len` zeros in pinned host memory. Pinning is slow, so keep the result and use it again.
    pub fn pinned<T: Pod>(&self, len: usize) -> Result<Pinned<T>> {
        let bytes = size_in_bytes::<T>(len)?;
        let _current = self.enter()?;
        let mut address = CUdeviceptr(0);
        // SAFETY: the new resource alone frees the allocation, of which all bytes are then set.
        let buffer = unsafe {
            if bytes > 0 {
                let flags = CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP;
                let memory = cuMemHostAlloc(bytes, flags)?.cast::<u8>();
                memory.write_bytes(0, bytes);
                // With unified addressing, which every 64-bit platform has, devices use this address.
                address = CUdeviceptr(memory.expose_provenance() as u64);
            }
            Buffer::new(Resource::new(self, Kind::Host(address)), address, len)
        };
        buffer.aligned().map(Pinned)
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
