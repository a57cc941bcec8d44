//! Holds what was dropped, but could not be freed at once without making somebody wait.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::pool::Pool;
use crate::order::{Point, Queue};
use crate::sys::driver::checked::*;
use crate::sys::driver::{CUdeviceptr, CUmodule};
use crate::{Result, lock};

/// Smaller buffers hold too little to be worth an event.
pub(super) const LARGE_BYTES: usize = 1 << 20;

/// One device's dropped resources. Every method needs that device's context to be current.
#[derive(Default)]
pub(crate) struct Retired {
    /// Buffers that no single stream could free. Allocations and synchronisations look at these.
    /// A null address stands for a free that is queued, but not on the stream that allocated.
    buffers: List<(CUdeviceptr, usize)>,
    /// The driver frees these two only after every running kernel has ended, and keeps other threads
    /// from launching meanwhile. So they wait for a call that has that cost anyway.
    pinned: List<HostBlock>,
    modules: List<CUmodule>,
    /// The owners of foreign buffers, whose work could not be waited for at their drop.
    owners: List<Box<dyn Send>>,
}

/// An allocation of pinned memory.
#[derive(Clone, Copy, Debug)]
pub(crate) struct HostBlock {
    pub(crate) address: CUdeviceptr,
    pub(crate) bytes: usize,
    pub(crate) flags: u32,
}

/// Items, each with the positions after its last uses.
struct List<T> {
    items: Mutex<Vec<(T, Vec<Point>)>>,
    has_items: AtomicBool,
}

/// What to do about an item whose work is not done.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum IfBusy {
    Keep,
    Wait,
}

impl Retired {
    /// Takes over an allocation, which is from the device's pool if it has one.
    pub(crate) unsafe fn add_buffer(&self, address: CUdeviceptr, bytes: usize, uses: Vec<Point>) {
        self.buffers.push((address, bytes), uses);
    }

    pub(crate) fn buffer_bytes(&self) -> usize {
        lock(&self.buffers.items).iter().map(|((_, bytes), _)| bytes).sum()
    }

    pub(crate) fn add_pending_free(&self, bytes: usize, free: Point) {
        free.queue.mark(free.position);
        self.buffers.push((CUdeviceptr(0), bytes), vec![free]);
    }

    /// A host that runs ahead of its streams would fill the device with buffers that are dropped but
    /// still busy. So beyond `limit`, an allocation's stream waits for the oldest one of about its size.
    pub(crate) fn throttle(&self, pool: &Pool, queue: &Queue, bytes: usize, limit: usize) {
        let all = self.buffer_bytes().saturating_add(bytes);
        let mut items = lock(&self.buffers.items);
        let is_alike = |size: usize| size.max(bytes) / size.min(bytes) == 1;
        let oldest = items.iter().position(|((_, size), _)| is_alike(*size));
        let Some(index) = oldest.filter(|_| all > limit) else { return };
        let ((address, size), uses) = &items[index];
        if uses.iter().all(|last| queue.follow(&last.queue, last.position).is_ok())
            // SAFETY: the list owns the allocation, and the queue now follows all its uses.
            && (address.is_null() || unsafe { pool.free_on(queue, *address, *size) }.is_ok())
        {
            items.remove(index);
        }
    }

    /// Takes over a block, and frees all the blocks if they exceed `limit`.
    pub(crate) unsafe fn add_pinned(&self, block: HostBlock, uses: Vec<Point>, limit: usize) {
        self.pinned.push(block, uses);
        let bytes: usize = lock(&self.pinned.items).iter().map(|(block, _)| block.bytes).sum();
        if bytes > limit {
            self.free_pinned(IfBusy::Wait);
        }
    }

    /// Takes over a module.
    pub(crate) unsafe fn add_module(&self, module: CUmodule, uses: Vec<Point>) {
        self.modules.push(module, uses);
    }

    pub(crate) fn add_owner(&self, owner: Box<dyn Send>, uses: Vec<Point>) {
        self.owners.push(owner, uses);
    }

    /// Gives out an idle block that has these flags, and at least these bytes but not twice as many.
    pub(crate) fn reuse_pinned(&self, bytes: usize, flags: u32) -> Option<HostBlock> {
        let fits = |block: &HostBlock| block.flags == flags && block.bytes / bytes == 1;
        let mut items = lock(&self.pinned.items);
        let is_idle = |uses| are_done(uses, IfBusy::Keep).unwrap_or(false);
        let index = items.iter().position(|(block, uses)| fits(block) && is_idle(uses))?;
        Some(items.swap_remove(index).0)
    }

    #[inline]
    pub(crate) fn free_buffers(&self, pool: Option<&Pool>, if_busy: IfBusy) {
        self.buffers.release(if_busy, |(address, bytes)| {
            // SAFETY: the list owned the allocation, and its work is done.
            let _ = unsafe {
                match pool {
                    _ if address.is_null() => Ok(()),
                    Some(pool) => pool.free_idle(address, bytes),
                    None => cuMemFree(address).map_err(Into::into),
                }
            };
        });
    }

    pub(crate) fn free_pinned(&self, if_busy: IfBusy) {
        // SAFETY: the list owned the block, and its work is done.
        let free = |block: HostBlock| _ = unsafe { cuMemFreeHost(block.address.as_mut_ptr()) };
        self.pinned.release(if_busy, free);
    }

    pub(crate) fn unload_modules(&self, if_busy: IfBusy) {
        // SAFETY: the list owned the module, and its kernels are done.
        self.modules.release(if_busy, |module| _ = unsafe { cuModuleUnload(module) });
    }

    pub(crate) fn drop_owners(&self, if_busy: IfBusy) {
        self.owners.release(if_busy, drop);
    }
}

impl<T> List<T> {
    fn push(&self, item: T, uses: Vec<Point>) {
        let mut items = lock(&self.items);
        items.push((item, uses));
        self.has_items.store(true, Relaxed);
    }

    /// Calls `free` for each item whose work is done. No lock is held meanwhile.
    #[inline]
    fn release(&self, if_busy: IfBusy, mut free: impl FnMut(T)) {
        if !self.has_items.load(Relaxed) {
            return;
        }
        let taken = {
            let mut items = lock(&self.items);
            self.has_items.store(false, Relaxed);
            std::mem::take(&mut *items)
        };
        // If `free` panics, the other items must not be dropped while the GPU uses them.
        let taken: Vec<_> = taken.into_iter().map(std::mem::ManuallyDrop::new).collect();
        for entry in taken {
            let (item, uses) = std::mem::ManuallyDrop::into_inner(entry);
            match are_done(&uses, if_busy) {
                Ok(true) => free(item),
                // The context is lost, so the item is leaked.
                Err(error) if !error.is_temporary() => std::mem::forget(item),
                _ => self.push(item, uses),
            }
        }
    }
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self { items: Mutex::default(), has_items: false.into() }
    }
}

pub(super) fn are_done(uses: &[Point], if_busy: IfBusy) -> Result<bool> {
    for Point { queue, position } in uses {
        match if_busy {
            IfBusy::Wait => queue.finish(*position)?,
            IfBusy::Keep if !queue.poll(*position)? => return Ok(false),
            IfBusy::Keep => {}
        }
    }
    Ok(true)
}
