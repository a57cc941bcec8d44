//! Holds what was dropped, but could not be freed at once without making somebody wait.

use std::mem::{self, ManuallyDrop};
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
    pub(crate) buffers: List,
    /// The driver frees these two only after every running kernel has ended, and keeps other threads
    /// from launching meanwhile. So they wait for a call that has that cost anyway.
    pub(crate) pinned: List,
    pub(crate) modules: List,
    /// The owners of foreign buffers, whose work could not be waited for at their drop.
    pub(crate) owners: List,
}

/// What a [`List`] owns. Only [`Item::free`] frees it, so neither a panic nor a lost context can do
/// that while the GPU uses it.
pub(super) enum Item {
    /// An allocation, which is from the device's pool if it has one.
    Buffer {
        address: CUdeviceptr,
        bytes: usize,
        pool: Option<&'static Pool>,
    },
    /// A free that is queued, but not on the stream that allocated.
    PendingFree {
        bytes: usize,
    },
    Pinned(HostBlock),
    Module(CUmodule),
    Owner(ManuallyDrop<Box<dyn Send>>),
}

/// An allocation of pinned memory.
#[derive(Clone, Copy)]
pub(crate) struct HostBlock {
    pub(crate) address: CUdeviceptr,
    pub(crate) bytes: usize,
    pub(crate) flags: u32,
}

/// Items, each with the positions after its last uses.
#[derive(Default)]
pub(crate) struct List {
    items: Mutex<Vec<(Item, Vec<Point>)>>,
    has_items: AtomicBool,
}

/// What to do about an item whose work is not done.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum IfBusy {
    Keep,
    Wait,
}

impl Retired {
    /// Takes over an item, which nothing else may free. `uses` must cover all work on it.
    pub(super) unsafe fn add(&self, item: Item, uses: Vec<Point>) {
        let list = match item {
            Item::Buffer { .. } | Item::PendingFree { .. } => &self.buffers,
            Item::Pinned(_) => &self.pinned,
            Item::Module(_) => &self.modules,
            Item::Owner(_) => &self.owners,
        };
        list.push(item, uses);
    }

    /// A host that runs ahead of its streams would fill the device with buffers that are dropped but
    /// still busy. So beyond `limit`, an allocation's stream waits for the oldest one of about its size.
    pub(crate) fn throttle(&self, pool: &Pool, queue: &Queue, bytes: usize, limit: usize) {
        if self.buffers.bytes().saturating_add(bytes) <= limit {
            return;
        }
        let mut items = lock(&self.buffers.items);
        let is_alike = |size: usize| size.max(bytes) / size.min(bytes) == 1;
        let Some(oldest) = items.iter().position(|(item, _)| is_alike(item.bytes())) else {
            return;
        };
        let (item, uses) = &items[oldest];
        if !uses.iter().all(|last| queue.follow(&last.queue, last.position).is_ok()) {
            return;
        }
        if let Item::Buffer { address, bytes, .. } = *item
            // SAFETY: the list owns the allocation, and the queue now follows all its uses.
            && unsafe { pool.free_on(queue, address, bytes) }.is_err()
        {
            return;
        }
        items.remove(oldest);
    }

    /// Gives out an idle block that has these flags, and at least these bytes but not twice as many.
    #[inline]
    pub(crate) fn reuse_pinned(&self, bytes: usize, flags: u32) -> Option<HostBlock> {
        let mut items = lock(&self.pinned.items);
        for (index, (item, uses)) in items.iter().enumerate() {
            if let Item::Pinned(block) = *item
                && block.flags == flags
                && block.bytes / bytes == 1
                && are_done(uses, IfBusy::Keep).unwrap_or(false)
            {
                items.swap_remove(index);
                return Some(block);
            }
        }
        None
    }
}

impl List {
    pub(super) fn bytes(&self) -> usize {
        lock(&self.items).iter().map(|(item, _)| item.bytes()).sum()
    }

    fn push(&self, item: Item, uses: Vec<Point>) {
        let mut items = lock(&self.items);
        items.push((item, uses));
        self.has_items.store(true, Relaxed);
    }

    /// Frees each item whose work is done. No lock is held meanwhile.
    #[inline]
    pub(crate) fn free(&self, if_busy: IfBusy) {
        if self.has_items.load(Relaxed) {
            self.free_items(if_busy);
        }
    }

    fn free_items(&self, if_busy: IfBusy) {
        let taken = {
            let mut items = lock(&self.items);
            self.has_items.store(false, Relaxed);
            mem::take(&mut *items)
        };
        for (item, uses) in taken {
            match are_done(&uses, if_busy) {
                // SAFETY: the list owned the item, and its work is done.
                Ok(true) => unsafe { item.free() },
                // The context is lost, so the item is leaked.
                Err(error) if !error.is_temporary() => {}
                _ => self.push(item, uses),
            }
        }
    }
}

impl Item {
    fn bytes(&self) -> usize {
        match *self {
            Self::Buffer { bytes, .. } | Self::PendingFree { bytes } => bytes,
            Self::Pinned(block) => block.bytes,
            Self::Module(_) | Self::Owner(_) => 0,
        }
    }

    /// All work on it must be done.
    unsafe fn free(self) {
        // SAFETY: the item owns its handle, and the caller vouches that nothing uses it.
        unsafe {
            match self {
                Self::Buffer { address, bytes, pool: Some(pool) } => {
                    _ = pool.free_idle(address, bytes)
                }
                Self::Buffer { address, pool: None, .. } => _ = cuMemFree(address),
                Self::PendingFree { .. } => {}
                Self::Pinned(block) => _ = cuMemFreeHost(block.address.as_mut_ptr()),
                Self::Module(module) => _ = cuModuleUnload(module),
                Self::Owner(owner) => drop(ManuallyDrop::into_inner(owner)),
            }
        }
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
