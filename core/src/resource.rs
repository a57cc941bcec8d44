//! What queued work may refer to, and how each kind is freed once that work is done.

use std::sync::Arc;

use crate::queue::Queue;
use crate::sys::driver::checked::*;
use crate::sys::driver::{CUdeviceptr, CUmodule};
use crate::uses::{Access, Uses};
use crate::{Device, Result};

/// An allocation or a module. Its owner and any graphs share it, and the last of them frees it.
#[derive(Debug)]
pub(crate) struct Resource {
    pub(crate) device: Device,
    pub(crate) kind: Kind,
    pub(crate) uses: Uses,
}

#[derive(Debug)]
pub(crate) enum Kind {
    /// Device memory of ours, which is null if it has no bytes.
    Device(CUdeviceptr),
    /// Pinned host memory of ours, likewise.
    Host(CUdeviceptr),
    /// Device memory of another owner, who goes on using it on this queue, after our uses.
    Borrowed(Arc<Queue>),
    Module(CUmodule),
}

impl Resource {
    /// Takes over the handle in `kind`, which nothing else may free.
    pub(crate) unsafe fn new(device: &Device, kind: Kind) -> Arc<Self> {
        let uses = Uses::new(matches!(kind, Kind::Host(_)));
        Arc::new(Self { device: device.clone(), kind, uses })
    }

    /// The one device that can use it. Pinned memory serves them all.
    #[inline]
    pub(crate) fn home(&self) -> Option<&Device> {
        if matches!(self.kind, Kind::Host(_)) { None } else { Some(&self.device) }
    }

    fn free(&self) -> Result<()> {
        let Self { device, kind, uses } = self;
        let _current = device.enter()?;
        let finish = || uses.finish(Access::Write);
        // SAFETY: nobody can queue more work on it, and each arm frees it only after every use: on the
        // one stream that has any, on a stream that has waited for them, or once the host has.
        unsafe {
            match (kind, device.freeing_stream()) {
                (Kind::Device(address) | Kind::Host(address), _) if address.is_null() => {}
                (&Kind::Device(address), Some(freeing)) => {
                    let free = |stream| cuMemFreeAsync(address, stream);
                    match uses.only_queue().and_then(|queue| queue.if_open(device, free)) {
                        Some(freed) => freed?,
                        None => {
                            uses.precede(freeing, None).or_else(|_| finish())?;
                            free(freeing)?;
                        }
                    }
                }
                (&Kind::Device(address), None) => {
                    finish().and_then(|()| Ok(cuMemFree(address)?))?
                }
                (Kind::Host(address), _) => {
                    finish().and_then(|()| Ok(cuMemFreeHost(address.as_mut_ptr())?))?
                }
                (&Kind::Module(module), _) => {
                    finish().and_then(|()| Ok(cuModuleUnload(module)?))?
                }
                (Kind::Borrowed(owner), _) => {
                    let handed = owner.if_open(device, |stream| uses.precede(stream, Some(owner)));
                    handed.and_then(Result::ok).map_or_else(finish, Ok)?
                }
            }
        }
        Ok(())
    }
}

impl Drop for Resource {
    fn drop(&mut self) {
        // What cannot be waited for is leaked. That happens when the context is lost anyway.
        let _ = self.free();
    }
}
