//! Allocates from a device's pool, and gives memory back to the driver.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::retired::{IfBusy, Item, LARGE_BYTES};
use crate::order::{Point, Queue, Spare};
use crate::sys::driver::CUdeviceptr;
use crate::sys::driver::checked::cuMemAlloc;
use crate::{Device, Error, ErrorKind, Result};

impl Device {
    /// Sets how many bytes of dropped buffers this crate may keep for new ones.
    ///
    /// Buffers come from a pool that no other library shares. At each synchronisation, idle memory
    /// beyond the limit goes back to the driver, where PyTorch and other processes can have it. The same
    /// number bounds the pinned host memory that is kept.
    ///
    /// ```no_run
    /// # let gpu = ctk_core::Device::new(0)?;
    /// gpu.set_pool_idle_limit(usize::MAX)?; // This program has the GPU to itself.
    /// gpu.trim_pool()?; // Another library is about to need the memory.
    /// # Ok::<(), ctk_core::Error>(())
    /// ```
    #[doc(alias("CU_MEMPOOL_ATTR_RELEASE_THRESHOLD"))]
    #[inline]
    pub fn set_pool_idle_limit(&self, bytes: usize) -> Result<()> {
        let _current = self.enter()?;
        self.0.pool_idle_limit.store(bytes, Relaxed);
        self.pool().map_or(Ok(()), |pool| pool.set_limit(bytes))
    }

    /// That limit. It starts as a sixteenth of the device's memory, and at most 2 GB.
    pub fn pool_idle_limit(&self) -> usize {
        self.0.pool_idle_limit.load(Relaxed)
    }

    /// The bytes of device memory that the pool holds and no buffer uses.
    #[inline]
    pub fn pool_idle_bytes(&self) -> Result<usize> {
        let _current = self.enter()?;
        self.free_retired_buffers();
        self.pool().map_or(Ok(0), |pool| pool.idle_bytes())
    }

    /// Waits for the work on all that has been dropped, and gives its memory back to the driver.
    ///
    /// The driver takes back only whole blocks, of 32 MB on an H200, so a live buffer keeps its block.
    #[doc(alias("cuMemPoolTrimTo", "empty_cache", "cudaMemPoolTrimTo"))]
    #[inline]
    pub fn trim_pool(&self) -> Result<()> {
        let _current = self.enter()?;
        self.free_retired(IfBusy::Wait)?;
        self.trim_device_memory()
    }

    /// The memory exists from the position that this returns. The context must be current.
    pub(super) fn allocate(&self, queue: &Queue, bytes: usize) -> Result<(CUdeviceptr, u64)> {
        self.retired().buffers.free(IfBusy::Keep);
        let Some(pool) = self.pool() else {
            // SAFETY: it takes no handle.
            return Ok((unsafe { cuMemAlloc(bytes) }?, 0));
        };
        if bytes >= LARGE_BYTES {
            self.retired().throttle(pool, queue, bytes, self.pool_idle_limit());
        }
        let could_fit = |error: &Error| {
            error.kind() == ErrorKind::OutOfMemory
                && self.total_memory().is_ok_and(|all| bytes < all)
        };
        match pool.allocate(queue, bytes) {
            // The driver fails even if enough memory is about to be freed.
            Err(error) if could_fit(&error) => {
                self.trim_device_memory()?;
                pool.allocate(queue, bytes)
            }
            allocation => allocation,
        }
    }

    /// Frees the memory that a stream has kept for its small uploads. The context must be current.
    pub(crate) fn free_spares(&self, queue: &Arc<Queue>) {
        let Some(pool) = self.pool() else { return };
        for &Spare { address, bytes, position } in &queue.take_all_spares() {
            // SAFETY: the queue owned the allocation, and all its uses are there, up to that position.
            unsafe {
                if pool.free_on(queue, address, bytes).is_err() {
                    let last = Point { queue: queue.clone(), position };
                    self.retired()
                        .add(Item::Buffer { address, bytes, pool: Some(pool) }, vec![last]);
                }
            }
        }
    }

    /// The same for every stream.
    pub(crate) fn free_all_spares(&self) {
        for end in &self.0.queues.ends() {
            self.free_spares(&end.queue);
        }
    }

    /// Frees the dropped buffers whose work is done. The context must be current.
    pub(crate) fn free_retired_buffers(&self) {
        self.retired().buffers.free(IfBusy::Keep);
        let _ = self.pool().map(|pool| pool.finish_idle_frees(self.pool_idle_limit() / 8));
    }

    /// Frees all that was dropped, which may wait for any running kernel. The context must be current.
    pub(crate) fn free_retired(&self, if_busy: IfBusy) -> Result<()> {
        let retired = self.retired();
        retired.pinned.free(if_busy);
        retired.modules.free(if_busy);
        retired.owners.free(if_busy);
        self.0.queues.prune();
        retired.buffers.free(if_busy);
        self.pool().map_or(Ok(()), |pool| pool.finish_idle_frees(0))
    }

    fn trim_device_memory(&self) -> Result<()> {
        let Some(pool) = self.pool() else { return Ok(()) };
        self.free_all_spares();
        self.retired().buffers.free(IfBusy::Wait);
        pool.trim(&self.0.queues.ends())
    }
}
