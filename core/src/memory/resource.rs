//! What queued work may refer to, and how each kind is freed once that work is done.

use std::mem::ManuallyDrop;
use std::sync::{Arc, Mutex};

use super::retired::{HostBlock, IfBusy, Item, LARGE_BYTES, are_done};
use crate::order::{Access, Point, Queue, Uses};
use crate::sys::driver::{CUdeviceptr, CUmodule};
use crate::{Device, Result, lock};

/// An allocation or a module. Its owner and any graphs share it, and the last of them frees it.
pub(crate) struct Resource {
    pub(crate) device: Device,
    pub(crate) kind: Kind,
    pub(crate) uses: Uses,
}

pub(crate) enum Kind {
    /// Device memory of ours, which is null if it has no bytes. `origin` is the id of the queue that
    /// allocated it, and `is_reusable` says that it may become a spare of that queue.
    Device {
        address: CUdeviceptr,
        bytes: usize,
        origin: u64,
        is_reusable: bool,
    },
    /// Pinned host memory of ours, likewise.
    Host(HostBlock),
    /// Device memory of another library, which goes on using it on this queue after our uses.
    Borrowed(Arc<Queue>),
    /// Device memory that lives as long as this value of the user's.
    Owned(Mutex<Option<Box<dyn Send>>>),
    Module(CUmodule),
}

/// What one piece of work does with one resource.
#[derive(Clone, Copy)]
pub(crate) struct Use<'a> {
    pub(crate) resource: &'a Arc<Resource>,
    pub(crate) access: Access,
    /// Whether it goes through one of several disjoint mutable views.
    pub(crate) is_part: bool,
}

impl Resource {
    /// Takes over the handle in `kind`, which nothing else may free. `uses` must cover all work on it.
    pub(crate) unsafe fn new(device: &Device, kind: Kind, uses: Uses) -> Arc<Self> {
        Arc::new(Self { device: device.clone(), kind, uses })
    }

    /// The one device that can use it. Pinned memory serves them all.
    #[inline]
    pub(crate) fn home(&self) -> Option<&Device> {
        if matches!(self.kind, Kind::Host(_)) { None } else { Some(&self.device) }
    }

    fn last_uses(&self) -> Vec<Point> {
        self.uses.conflicts(Access::Write)
    }

    fn free_device_memory(
        &mut self,
        address: CUdeviceptr,
        bytes: usize,
        origin: u64,
    ) -> Result<()> {
        let device = self.device.clone();
        let _current = device.enter()?;
        let (retired, item) =
            (device.retired(), Item::Buffer { address, bytes, pool: device.pool() });
        let Some(pool) = device.pool() else {
            // SAFETY: the allocation is ours, and these are all its uses.
            unsafe { retired.add(item, self.last_uses()) };
            retired.buffers.free(IfBusy::Wait);
            return Ok(());
        };
        let free_on = |queue: &Arc<Queue>| {
            // The driver gives memory that one stream frees to another only much later. So as far as
            // the limit allows, a large buffer that changed streams is kept for `Retired::throttle`.
            let has_moved = queue.id != origin && bytes >= LARGE_BYTES;
            let is_kept = has_moved && retired.buffers.bytes() + bytes <= device.pool_idle_limit();
            if is_kept || queue.context != device.context() {
                return false;
            }
            // SAFETY: the allocation is ours, and each caller below has a queue that follows all its uses.
            let Ok(position) = (unsafe { pool.free_on(queue, address, bytes) }) else {
                return false;
            };
            if has_moved {
                queue.mark(position);
                let free = vec![Point { queue: queue.clone(), position }];
                // SAFETY: this item owns nothing.
                unsafe { retired.add(Item::PendingFree { bytes }, free) };
            }
            true
        };
        if self.uses.only_queue().is_some_and(free_on) {
            return Ok(());
        }
        // Adding a wait to any stream here would hold up the work and the frees behind it.
        let uses = self.last_uses();
        let is_last =
            |queue: &Queue| uses.iter().all(|last| queue.follows(&last.queue, last.position));
        if uses.iter().any(|last| is_last(&last.queue) && free_on(&last.queue)) {
            return Ok(());
        }
        if are_done(&uses, IfBusy::Keep).unwrap_or(false) {
            // SAFETY: the allocation is ours, and its work is done.
            return unsafe { pool.free_idle(address, bytes) };
        }
        for last in &uses {
            last.queue.mark(last.position);
        }
        // SAFETY: the allocation is ours, and these are all its uses.
        unsafe { retired.add(item, uses) };
        Ok(())
    }

    /// The owner may use the memory as soon as this returns, so nothing can be put off.
    fn give_back(&self, owner: &Queue) {
        for &Point { ref queue, position } in &self.last_uses() {
            if owner.is_closed() || owner.follow(queue, position).is_err() {
                // If this fails, the context is lost, and the work has stopped.
                let _ = queue.finish_surely(position);
            }
        }
    }
}

impl Drop for Resource {
    // What cannot be waited for is leaked. That happens when the context is lost anyway.
    fn drop(&mut self) {
        let retired = self.device.retired();
        match &self.kind {
            Kind::Device { bytes: 0, .. } | Kind::Host(HostBlock { bytes: 0, .. }) => {}
            &Kind::Device { address, bytes, origin, is_reusable } => {
                let keep =
                    |queue: &Arc<Queue>| queue.id == origin && queue.keep_spare(address, bytes);
                if !(is_reusable && self.uses.only_queue().is_some_and(keep)) {
                    let _ = self.free_device_memory(address, bytes, origin);
                }
            }
            &Kind::Host(block) => {
                if let Ok(_current) = self.device.enter() {
                    // SAFETY: the block is ours, and these are all its uses.
                    unsafe { retired.add(Item::Pinned(block), self.last_uses()) };
                    if retired.pinned.bytes() > self.device.pool_idle_limit() {
                        retired.pinned.free(IfBusy::Wait);
                    }
                }
            }
            // SAFETY: the module is ours, and each launch of its kernels is among its uses.
            &Kind::Module(module) => unsafe { retired.add(Item::Module(module), self.last_uses()) },
            Kind::Borrowed(owner) => self.give_back(owner),
            Kind::Owned(owner) => {
                let (owner, uses) = (lock(owner).take(), self.last_uses());
                if let (Err(_), Some(owner)) = (are_done(&uses, IfBusy::Wait), owner) {
                    // SAFETY: the owner is ours, and these are all the uses of its memory.
                    unsafe { retired.add(Item::Owner(ManuallyDrop::new(owner)), uses) };
                }
            }
        }
    }
}
