//! This crate's own pool of device memory, and the limit on what it keeps idle.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use crate::order::{Point, Queue};
use crate::sys::driver::checked::*;
use crate::sys::driver::{
    CUdevice, CUdeviceptr, CUmemAccess_flags, CUmemAccessDesc, CUmemAllocationType,
    CUmemLocationType, CUmemPool_attribute as Attribute, CUmemPoolProps, CUmemoryPool,
};
use crate::{Result, lock};

/// How far the bytes in use may move before the driver's threshold follows them.
const SLACK: usize = 8 << 20;

/// A stream-ordered pool, which is never destroyed. Every method needs its context to be current.
///
/// The driver's release threshold counts memory that is in use too. With a fixed one, a program with
/// large weights would lose all its idle memory at each synchronisation, so ours follows the use.
pub(crate) struct Pool {
    raw: CUmemoryPool,
    /// For memory whose work is done. It never waits, so no free is held up behind another.
    freeing: Arc<Queue>,
    /// The bytes that were freed there since the host last waited for it.
    freed_idle: AtomicUsize,
    in_use: AtomicUsize,
    /// The bytes that were in use when the threshold was set.
    counted: AtomicUsize,
    limit: Mutex<usize>,
}

impl Pool {
    pub(crate) fn new(device: CUdevice, freeing: Arc<Queue>, limit: usize) -> Result<Self> {
        let mut properties = CUmemPoolProps::default();
        properties.location.type_ = CUmemLocationType::CU_MEM_LOCATION_TYPE_DEVICE;
        properties.allocType = CUmemAllocationType::CU_MEM_ALLOCATION_TYPE_PINNED;
        properties.location.id = device.0;
        // SAFETY: the properties hold no pointer.
        let raw = unsafe { cuMemPoolCreate(&properties) }?;
        let (freed_idle, in_use, counted) = Default::default();
        let pool = Self { raw, freeing, freed_idle, in_use, counted, limit: limit.into() };
        pool.set_threshold(limit)?;
        Ok(pool)
    }

    /// The memory exists from the position that this returns.
    pub(crate) fn allocate(&self, queue: &Queue, bytes: usize) -> Result<(CUdeviceptr, u64)> {
        // SAFETY: the pool is never destroyed, and `submit` vouches for the stream.
        let allocate = |stream| Ok(unsafe { cuMemAllocFromPoolAsync(bytes, self.raw, stream) }?);
        let allocation = queue.submit(allocate)?;
        self.follow_use(self.in_use.fetch_add(bytes, Relaxed) + bytes);
        Ok(allocation)
    }

    /// Frees an allocation of this pool on `queue`, whose later work must follow all its uses.
    /// Returns the position of the free.
    pub(crate) unsafe fn free_on(
        &self,
        queue: &Queue,
        address: CUdeviceptr,
        bytes: usize,
    ) -> Result<u64> {
        // SAFETY: the caller vouches for the allocation and the order, and `submit` for the stream.
        let (_, position) =
            queue.submit(|stream| Ok(unsafe { cuMemFreeAsync(address, stream) }?))?;
        queue.last_free.fetch_max(position, Relaxed);
        self.follow_use(self.in_use.fetch_sub(bytes, Relaxed) - bytes);
        Ok(position)
    }

    /// Frees an allocation of this pool, all of whose uses must be done.
    pub(crate) unsafe fn free_idle(&self, address: CUdeviceptr, bytes: usize) -> Result<()> {
        self.freed_idle.fetch_add(bytes, Relaxed);
        // SAFETY: there is no use left to follow.
        unsafe { self.free_on(&self.freeing, address, bytes) }.map(drop)
    }

    /// The driver applies the limit only to frees that the host has seen happen. This waits for those of
    /// idle memory, which takes no time, once they come to more than `bytes`.
    pub(crate) fn finish_idle_frees(&self, bytes: usize) -> Result<()> {
        if self.freed_idle.load(Relaxed) <= bytes {
            return Ok(());
        }
        self.freed_idle.store(0, Relaxed);
        self.freeing.finish(self.freeing.last_free.load(Relaxed))
    }

    /// Waits for the frees on these queues, and gives all idle memory back to the driver.
    pub(crate) fn trim(&self, ends: &[Point]) -> Result<()> {
        for Point { queue, .. } in ends {
            // What cannot be waited for now stays in the pool.
            let _ = queue.finish(queue.last_free.load(Relaxed));
        }
        // SAFETY: the pool is never destroyed, and this releases only what has been freed.
        Ok(unsafe { cuMemPoolTrimTo(self.raw, 0) }?)
    }

    #[inline]
    pub(crate) fn set_limit(&self, bytes: usize) -> Result<()> {
        let mut limit = lock(&self.limit);
        *limit = bytes;
        let threshold = self.set_threshold(bytes)?;
        // SAFETY: as in `trim`.
        Ok(unsafe { cuMemPoolTrimTo(self.raw, threshold) }?)
    }

    /// The bytes that the pool holds and no buffer uses.
    #[inline]
    pub(crate) fn idle_bytes(&self) -> Result<usize> {
        let get = |attribute| {
            let mut bytes = 0u64;
            // SAFETY: both attributes are 64-bit numbers.
            unsafe { cuMemPoolGetAttribute(self.raw, attribute, (&raw mut bytes).cast()) }
                .map(|()| bytes as usize)
        };
        let reserved = get(Attribute::CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT)?;
        Ok(reserved.saturating_sub(get(Attribute::CU_MEMPOOL_ATTR_USED_MEM_CURRENT)?))
    }

    #[inline]
    pub(crate) fn allow_access(&self, device: CUdevice) -> Result<()> {
        let mut access = CUmemAccessDesc::default();
        access.location.type_ = CUmemLocationType::CU_MEM_LOCATION_TYPE_DEVICE;
        access.location.id = device.0;
        access.flags = CUmemAccess_flags::CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
        // SAFETY: the pool is never destroyed, and this only adds a right to it.
        Ok(unsafe { cuMemPoolSetAccess(self.raw, &[access]) }?)
    }

    #[inline]
    fn follow_use(&self, in_use: usize) {
        if in_use.abs_diff(self.counted.load(Relaxed)) > SLACK {
            // A threshold that lags costs only time or idle memory.
            let _ = self.set_threshold(*lock(&self.limit));
        }
    }

    /// The caller holds the lock of the limit, so that the newest threshold is the one that stays.
    fn set_threshold(&self, limit: usize) -> Result<usize> {
        let in_use = self.in_use.load(Relaxed);
        self.counted.store(in_use, Relaxed);
        let mut bytes = in_use.saturating_add(limit) as u64;
        let attribute = Attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;
        // SAFETY: the attribute is a 64-bit number.
        unsafe { cuMemPoolSetAttribute(self.raw, attribute, (&raw mut bytes).cast()) }?;
        Ok(bytes as usize)
    }
}
