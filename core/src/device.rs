//! A GPU, and how its context becomes current for the length of a call.

use std::marker::PhantomData;
use std::sync::{Mutex, Once};
use std::{fmt, ptr};

use crate::sys::driver::checked::*;
use crate::sys::driver::{
    CUcontext, CUdevice, CUdevice_attribute, CUmemAccess_flags, CUmemAccessDesc, CUmemLocationType,
    CUresult, CUstream, CUstream_flags,
};
use crate::{Error, ErrorKind, Result, lock, log};

/// One GPU, on its primary context, which the CUDA runtime, the math libraries, PyTorch and cudarc
/// use too. It is `Send` and `Sync`, and cheap to clone.
///
/// As with the runtime, the context stays until the process ends. Every call works whichever context
/// its thread has, and leaves it so; only [`new`](Self::new) and
/// [`make_current`](Self::make_current) change it.
#[derive(Clone)]
pub struct Device(&'static Opened);

/// There is one for each GPU, so addresses tell devices apart.
struct Opened {
    ordinal: usize,
    raw: CUdevice,
    context: CUcontext,
    /// Where the device has stream-ordered allocation: a stream on which memory can wait to be
    /// freed without delaying any of the user's.
    freeing: Option<CUstream>,
}

impl Device {
    /// How many GPUs the driver offers. Without a driver, it is an error.
    pub fn count() -> Result<usize> {
        static LISTENING: Once = Once::new();
        LISTENING.call_once(log::listen);
        match cuInit(0).map_err(Error::from) {
            Ok(()) => Ok(cuDeviceGetCount()? as usize),
            Err(error) if error.status() == Some(CUresult::CUDA_ERROR_NO_DEVICE) => Ok(0),
            Err(error) => Err(error.with_message(ErrorKind::Unavailable, String::new())),
        }
    }

    /// Opens the GPU of this number, counted from 0. If the thread has no context, it gets this one.
    pub fn new(ordinal: usize) -> Result<Self> {
        static OPENED: Mutex<Vec<&'static Opened>> = Mutex::new(Vec::new());
        let count = Self::count()?;
        if ordinal >= count {
            let message = format!(
                "there is no GPU {ordinal}: the driver offers {count}. \
                 See `nvidia-smi`, and whether CUDA_VISIBLE_DEVICES hides any"
            );
            return Err(Error::new(ErrorKind::Unavailable, message));
        }
        let mut all = lock(&OPENED);
        let device = match all.iter().find(|opened| opened.ordinal == ordinal) {
            Some(opened) => Self(opened),
            None => {
                let opened = Box::leak(Box::new(Opened::new(ordinal)?));
                all.push(opened);
                Self(opened)
            }
        };
        if cuCtxGetCurrent()?.is_null() {
            device.make_current()?;
        }
        Ok(device)
    }

    /// Its number, as given to [`new`](Self::new).
    pub fn ordinal(&self) -> usize {
        self.0.ordinal
    }

    /// Its product name, such as `NVIDIA H100 80GB HBM3`.
    pub fn name(&self) -> Result<String> {
        Ok(cuDeviceGetName(self.0.raw)?)
    }

    /// Its compute capability, such as `(9, 0)`.
    pub fn capability(&self) -> Result<(u32, u32)> {
        let major = CUdevice_attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR;
        let minor = CUdevice_attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR;
        Ok((self.attribute(major)? as u32, self.attribute(minor)? as u32))
    }

    /// Any of the driver's facts about it.
    pub fn attribute(&self, attribute: CUdevice_attribute) -> Result<i32> {
        Ok(cuDeviceGetAttribute(attribute, self.0.raw)?)
    }

    /// Its memory, in bytes.
    pub fn total_memory(&self) -> Result<usize> {
        Ok(cuDeviceTotalMem(self.0.raw)?)
    }

    /// The bytes that no process holds. A dropped buffer counts after [`Self::synchronize`].
    pub fn free_memory(&self) -> Result<usize> {
        let _current = self.enter()?;
        Ok(cuMemGetInfo()?.0)
    }

    /// Waits for all work on the device. It makes a capture on any thread fail.
    pub fn synchronize(&self) -> Result<()> {
        let _current = self.enter()?;
        // SAFETY: this is sound only while no other thread captures.
        Ok(unsafe { cuCtxSynchronize() }?)
    }

    /// Lets this device reach `peer`'s buffers directly, so that copies between them do not pass
    /// through the host. Returns whether the hardware can; copies work either way.
    pub fn enable_peer_access(&self, peer: &Self) -> Result<bool> {
        if self == peer || cuDeviceCanAccessPeer(self.0.raw, peer.0.raw)? == 0 {
            return Ok(self == peer);
        }
        let _current = self.enter()?;
        // SAFETY: the context is never released.
        match unsafe { cuCtxEnablePeerAccess(peer.0.context, 0) } {
            Err(error) if error == CUresult::CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED => {}
            enabled => enabled?,
        }
        if peer.0.freeing.is_some() {
            let mut access = CUmemAccessDesc::default();
            access.location.type_ = CUmemLocationType::CU_MEM_LOCATION_TYPE_DEVICE;
            access.location.id = self.0.raw.0;
            access.flags = CUmemAccess_flags::CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
            // SAFETY: a device's current pool is alive, and this only adds a right to it.
            unsafe { cuMemPoolSetAccess(cuDeviceGetMemPool(peer.0.raw)?, &[access]) }?;
        }
        Ok(true)
    }

    /// Makes its context this thread's, as cuBLAS and the runtime expect. It also spares this
    /// crate's calls on the thread a switch of context.
    pub fn make_current(&self) -> Result<()> {
        // SAFETY: the context is never released.
        Ok(unsafe { cuCtxSetCurrent(self.0.context) }?)
    }

    /// The driver's handle.
    pub fn raw(&self) -> CUdevice {
        self.0.raw
    }

    /// The driver's handle of the primary context.
    pub fn raw_context(&self) -> CUcontext {
        self.0.context
    }

    pub(crate) fn freeing_stream(&self) -> Option<CUstream> {
        self.0.freeing
    }

    #[inline]
    pub(crate) fn enter(&self) -> Result<Current> {
        Current::new(self.0.context)
    }
}

impl Opened {
    fn new(ordinal: usize) -> Result<Self> {
        let raw = cuDeviceGet(ordinal as i32)?;
        let pools = CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED;
        let has_pools = cuDeviceGetAttribute(pools, raw)? != 0;
        // SAFETY: the device exists, and this reference is never given up.
        let context = unsafe { cuDevicePrimaryCtxRetain(raw) }?;
        let _current = Current::new(context)?;
        // SAFETY: it takes no handle.
        let create = || unsafe { cuStreamCreate(CUstream_flags::CU_STREAM_NON_BLOCKING) };
        Ok(Self { ordinal, raw, context, freeing: has_pools.then(create).transpose()? })
    }
}

impl PartialEq for Device {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self.0, other.0)
    }
}

impl Eq for Device {}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Device({})", self.0.ordinal)
    }
}

/// While it lives, a device's context is this thread's.
pub(crate) struct Current {
    pushed: bool,
    on_this_thread: PhantomData<*const ()>,
}

impl Current {
    #[inline]
    fn new(context: CUcontext) -> Result<Self> {
        // What was logged before is about other calls.
        log::take();
        let pushed = cuCtxGetCurrent()? != context;
        if pushed {
            // SAFETY: a primary context that we have retained, and never release.
            unsafe { cuCtxPushCurrent(context) }?;
        }
        Ok(Self { pushed, on_this_thread: PhantomData })
    }
}

impl Drop for Current {
    #[inline]
    fn drop(&mut self) {
        if self.pushed {
            // SAFETY: it undoes our own push, on the same thread.
            let _ = unsafe { cuCtxPopCurrent() };
        }
    }
}
