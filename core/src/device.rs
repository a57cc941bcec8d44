//! A GPU, and what this crate keeps for it.

use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Mutex, Once};
use std::{fmt, ptr};

use crate::context::{Context, Current};
use crate::memory::{IfBusy, Pool, Retired};
use crate::order::{Gate, Queue, Registry, Staging, StreamKind};
use crate::sys::driver::checked::*;
use crate::sys::driver::{
    CU_STREAM_LEGACY, CUcontext, CUdevice, CUdevice_attribute, CUresult, CUstream_flags,
};
use crate::{Error, ErrorKind, Result, lock, log};

/// One GPU, on its primary context, which the CUDA runtime, the math libraries, PyTorch and cudarc
/// use too. It is `Send` and `Sync`, and cheap to clone.
///
/// As with the runtime, the context stays until the process ends. Every call works whichever context
/// its thread has, and leaves it so; only [`new`](Self::new) and
/// [`make_current`](Self::make_current) change it.
///
/// ```no_run
/// let gpu = ctk_core::Device::new(0)?;
/// println!("{} has {} bytes free", gpu.name()?, gpu.free_memory()?);
/// # Ok::<(), ctk_core::Error>(())
/// ```
#[derive(Clone)]
pub struct Device(pub(crate) &'static Opened);

/// There is one for each GPU, so addresses tell devices apart.
pub(crate) struct Opened {
    ordinal: usize,
    raw: CUdevice,
    context: Context,
    /// The driver crashes if the whole device is synchronised while a capture begins or ends. So
    /// [`Device::synchronize`] passes this gate, and each capture closes it.
    pub(crate) synchronizing: Gate,
    pub(crate) queues: Registry,
    /// The default stream is never destroyed, so all that stands for it shares one queue.
    pub(crate) default_stream: (Arc<Queue>, Arc<Staging>),
    /// A stream for the allocations of captures.
    pub(crate) zeroing: Arc<Queue>,
    /// Only a device with stream-ordered allocation has one.
    pool: Option<Pool>,
    pub(crate) pool_idle_limit: AtomicUsize,
    retired: Retired,
}

impl Device {
    /// How many GPUs the driver offers. Without a driver, it is an error.
    #[doc(alias("cuDeviceGetCount", "cudaGetDeviceCount"))]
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
    #[doc(alias("cuInit", "cuDeviceGet", "cuDevicePrimaryCtxRetain", "cudaSetDevice"))]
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
    #[doc(alias("cuDeviceGetName"))]
    #[inline]
    pub fn name(&self) -> Result<String> {
        Ok(cuDeviceGetName(self.0.raw)?)
    }

    /// Its compute capability, such as `(9, 0)`.
    #[doc(alias("cuDeviceComputeCapability"))]
    pub fn capability(&self) -> Result<(u32, u32)> {
        let major = CUdevice_attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR;
        let minor = CUdevice_attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR;
        Ok((self.attribute(major)? as u32, self.attribute(minor)? as u32))
    }

    /// Any of the driver's facts about it.
    #[doc(alias("cuDeviceGetAttribute", "cudaDeviceGetAttribute", "cudaGetDeviceProperties"))]
    pub fn attribute(&self, attribute: CUdevice_attribute) -> Result<i32> {
        Ok(cuDeviceGetAttribute(attribute, self.0.raw)?)
    }

    /// Its memory, in bytes.
    #[doc(alias("cuDeviceTotalMem"))]
    pub fn total_memory(&self) -> Result<usize> {
        Ok(cuDeviceTotalMem(self.0.raw)?)
    }

    /// The bytes that new buffers can have: those that no process holds, and those that are idle in
    /// [the pool](Self::set_pool_idle_limit). A dropped buffer counts after [`Self::synchronize`].
    #[doc(alias("cuMemGetInfo", "cudaMemGetInfo"))]
    #[inline]
    pub fn free_memory(&self) -> Result<usize> {
        let _current = self.enter()?;
        Ok(self.pool_idle_bytes()? + cuMemGetInfo()?.0)
    }

    /// Waits for all work on the device, and frees the pinned memory and modules that were dropped.
    ///
    /// While this crate captures a graph on the device, it fails with [`ErrorKind::Capturing`] and leaves
    /// the capture intact. Do not call it while another library may be capturing: the driver then
    /// invalidates that capture, and can crash. [`Stream::synchronize`](crate::Stream::synchronize) has
    /// neither limit.
    #[doc(alias("cuCtxSynchronize", "cudaDeviceSynchronize"))]
    pub fn synchronize(&self) -> Result<()> {
        let _current = self.enter()?;
        let pass = self.0.synchronizing.enter().ok_or_else(|| {
            let message = "the whole device cannot be synchronised during a graph capture; \
                           synchronise a stream or an event instead";
            Error::new(ErrorKind::Capturing, message)
        })?;
        self.free_all_spares();
        let ends = self.0.queues.ends();
        // SAFETY: no capture of ours is under way, and the crate's assumptions rule out those of others.
        unsafe { cuCtxSynchronize() }?;
        drop(pass);
        for end in &ends {
            end.queue.note_done(end.position);
        }
        self.free_retired(IfBusy::Keep)
    }

    /// Lets this device reach `peer`'s buffers directly, so that copies between them do not pass
    /// through the host. Returns whether the hardware can; copies work either way.
    #[doc(alias("cuCtxEnablePeerAccess", "cudaDeviceEnablePeerAccess"))]
    #[inline]
    pub fn enable_peer_access(&self, peer: &Self) -> Result<bool> {
        if self == peer || cuDeviceCanAccessPeer(self.0.raw, peer.0.raw)? == 0 {
            return Ok(self == peer);
        }
        let _current = self.enter()?;
        // SAFETY: the context is never released.
        match unsafe { cuCtxEnablePeerAccess(peer.raw_context(), 0) } {
            Err(error) if error == CUresult::CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED => {}
            Err(error) if error == CUresult::CUDA_ERROR_TOO_MANY_PEERS => return Ok(false),
            enabled => enabled?,
        }
        if let Some(pool) = peer.pool() {
            pool.allow_access(self.0.raw)?;
        }
        Ok(true)
    }

    /// Makes its context this thread's, as cuBLAS and the runtime expect. It also spares this
    /// crate's calls on the thread a switch of context.
    #[doc(alias("cuCtxSetCurrent", "cudaSetDevice"))]
    pub fn make_current(&self) -> Result<()> {
        // SAFETY: the context is never released.
        Ok(unsafe { cuCtxSetCurrent(self.raw_context()) }?)
    }

    /// The driver's handle.
    pub fn raw(&self) -> CUdevice {
        self.0.raw
    }

    /// The driver's handle of the primary context.
    pub fn raw_context(&self) -> CUcontext {
        self.0.context.0
    }

    #[inline]
    pub(crate) fn context(&self) -> Context {
        self.0.context
    }

    pub(crate) fn pool(&self) -> Option<&'static Pool> {
        self.0.pool.as_ref()
    }

    pub(crate) fn retired(&self) -> &'static Retired {
        &self.0.retired
    }

    #[inline]
    pub(crate) fn enter(&self) -> Result<Current> {
        self.0.context.enter()
    }
}

impl Opened {
    fn new(ordinal: usize) -> Result<Self> {
        let raw = cuDeviceGet(ordinal as i32)?;
        // Every copy leaves it to the driver to tell from an address whose memory it is.
        let unified = CUdevice_attribute::CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING;
        if cuDeviceGetAttribute(unified, raw)? == 0 {
            let message = format!("GPU {ordinal} lacks unified addressing, which ctk-core needs");
            return Err(Error::new(ErrorKind::Unavailable, message));
        }
        let pools = CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED;
        let has_pools = cuDeviceGetAttribute(pools, raw)? != 0;
        let limit = (cuDeviceTotalMem(raw)? / 16).min(2 << 30);
        // SAFETY: the device exists, and this reference is never given up.
        let context = Context(unsafe { cuDevicePrimaryCtxRetain(raw) }?);
        let _current = context.enter()?;

        let queues = Registry::default();
        let register = |stream, kind| {
            // SAFETY: none of the streams below is ever destroyed.
            let queue = unsafe { Queue::new(context, stream, kind) };
            (queue.clone(), queues.add(&queue))
        };
        let helper = || {
            // SAFETY: it takes no handle.
            let stream = unsafe { cuStreamCreate(CUstream_flags::CU_STREAM_NON_BLOCKING) }?;
            Ok::<_, Error>(register(stream, StreamKind::Owned).0)
        };
        Ok(Self {
            ordinal,
            raw,
            context,
            synchronizing: Gate::default(),
            default_stream: register(CU_STREAM_LEGACY, StreamKind::Default),
            zeroing: helper()?,
            pool: has_pools.then(|| Pool::new(raw, helper()?, limit)).transpose()?,
            pool_idle_limit: limit.into(),
            retired: Retired::default(),
            queues,
        })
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
