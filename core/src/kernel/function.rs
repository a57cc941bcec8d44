//! A kernel, and its attributes.

use std::ffi::c_void;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::{fmt, mem};

use crate::error::refuse;
use crate::sys::driver::checked::*;
use crate::sys::driver::{
    CUdevice_attribute, CUfunction, CUfunction_attribute as Attribute, CUresult, symbols,
};
use crate::{Module, Result};

/// A `__global__` function of a [`Module`], which it keeps loaded. It is `Send` and `Sync`, and cheap
/// to clone.
///
/// [`Module::kernel`] finds one. [`Arguments`](crate::Arguments) lists what a launch can pass.
///
/// ```no_run
/// # use ctk_core::*;
/// # fn run(module: &Module, stream: &Stream) -> Result<()> {
/// // extern "C" __global__ void square(const float *x, float *y, int n)
/// let square = module.kernel("square")?;
/// let (x, mut y) = (stream.upload(&[1.0f32, 2.0, 3.0])?, stream.zeros::<f32>(3)?);
/// // SAFETY: these are the kernel's parameters, and it touches only the first `n` elements.
/// unsafe { square.launch(stream, LaunchConfig::for_elements(3), (&x, &mut y, 3)) }?;
/// assert_eq!(stream.download(&y)?, [1.0, 4.0, 9.0]);
/// # Ok(()) }
/// ```
#[derive(Clone)]
#[doc(alias("CUfunction"))]
pub struct Kernel(pub(crate) Arc<Function>);

/// All that a launch needs to know is asked of the driver once.
pub(crate) struct Function {
    pub(crate) module: Module,
    name: String,
    raw: CUfunction,
    /// The size of each parameter. Drivers tell them from 12.4.
    pub(crate) parameters: Option<Vec<usize>>,
    /// The block and the cluster of `LaunchConfig::for_elements`.
    pub(crate) block: u32,
    pub(crate) cluster: AtomicU32,
    /// The dynamic shared memory that a launch may ask for as things stand.
    shared_limit: AtomicU32,
}

impl Module {
    /// The kernel of this symbol or [name expression](crate::Compiler::name_expression).
    #[doc(alias("cuModuleGetFunction", "cudaLibraryGetKernel"))]
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        // SAFETY: the module is alive.
        let search = |symbol: &_| unsafe { cuModuleGetFunction(self.raw(), symbol) };
        let raw = self.find("kernel", name, search)?;
        let _current = self.device().enter()?;
        // SAFETY: the function lives as long as the module.
        let attribute =
            |attribute| unsafe { cuFuncGetAttribute(attribute, raw) }.map(|it| it as u32);
        let most = attribute(Attribute::CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?;
        let shared_limit = attribute(Attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)?;
        let cluster = attribute(Attribute::CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH).unwrap_or(0);
        Ok(Kernel(Arc::new(Function {
            module: self.clone(),
            name: name.to_owned(),
            raw,
            // SAFETY: as above.
            parameters: unsafe { parameters(raw) }?,
            // A kernel that limits its blocks may also require that very size.
            block: if most < 1024 { most.max(1) } else { 256 },
            cluster: AtomicU32::new(cluster),
            shared_limit: AtomicU32::new(shared_limit),
        })))
    }
}

/// `function` must be alive, in the current context.
unsafe fn parameters(function: CUfunction) -> Result<Option<Vec<usize>>> {
    if !symbols::cuFuncGetParamInfo.is_available() {
        return Ok(None);
    }
    let mut sizes = Vec::new();
    // SAFETY: the caller vouches for the function.
    unsafe {
        // Before 13.2 only the error for an index beyond the last tells the count. The function that
        // came then is newer than `sys`, so it is called through its address.
        type GetCount = unsafe extern "C" fn(CUfunction, *mut usize) -> CUresult;
        let mut count = usize::MAX;
        if let Ok(address) = crate::sys::driver::LIBRARY.variable("cuFuncGetParamCount") {
            let get_count = mem::transmute::<*mut c_void, GetCount>(address.as_ptr());
            get_count(function, &mut count).result()?;
        }
        for index in 0..count {
            match cuFuncGetParamInfo(function, index) {
                Err(error) if error == CUresult::CUDA_ERROR_INVALID_VALUE => break,
                parameter => sizes.push(parameter?.1),
            }
        }
    }
    Ok(Some(sizes))
}

impl Kernel {
    /// Fails unless the kernel's parameters have these sizes. A driver before 12.4 cannot tell.
    #[inline]
    pub fn check_parameters(&self, sizes: &[usize]) -> Result<()> {
        match &self.0.parameters {
            Some(own) if own != sizes => self.mismatch(own, sizes),
            _ => Ok(()),
        }
    }

    /// The most threads that a block of it can have.
    #[inline]
    pub fn max_block_size(&self) -> Result<u32> {
        Ok(self.attribute(Attribute::CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)? as u32)
    }

    /// The block size that keeps most threads resident, given each block's dynamic shared memory.
    #[doc(alias("cuOccupancyMaxPotentialBlockSize", "cudaOccupancyMaxPotentialBlockSize"))]
    #[inline]
    pub fn best_block_size(&self, shared_memory: u32) -> Result<u32> {
        let _current = self.0.module.device().enter()?;
        self.allow_shared(shared_memory)?;
        // SAFETY: the function is alive, and there is no callback.
        let best =
            unsafe { cuOccupancyMaxPotentialBlockSize(self.raw(), None, shared_memory as _, 0) };
        Ok(best?.1 as u32)
    }

    /// How many such blocks the whole device can run at once.
    #[doc(alias("cuOccupancyMaxActiveBlocksPerMultiprocessor"))]
    #[doc(alias("cudaOccupancyMaxActiveBlocksPerMultiprocessor"))]
    #[inline]
    pub fn resident_blocks(&self, block_size: u32, shared_memory: u32) -> Result<u32> {
        let device = self.0.module.device();
        let _current = device.enter()?;
        self.allow_shared(shared_memory)?;
        let (threads, bytes) = (block_size.try_into().unwrap_or(i32::MAX), shared_memory as usize);
        // SAFETY: the function is alive.
        let each =
            unsafe { cuOccupancyMaxActiveBlocksPerMultiprocessor(self.raw(), threads, bytes) }?;
        let count =
            device.attribute(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?;
        Ok((each * count) as u32)
    }

    /// Any of the driver's facts about it, such as its number of registers.
    #[doc(alias("cuFuncGetAttribute", "cudaFuncGetAttributes"))]
    #[inline]
    pub fn attribute(&self, attribute: Attribute) -> Result<i32> {
        check_known(attribute)?;
        let _current = self.0.module.device().enter()?;
        // SAFETY: the function is alive.
        Ok(unsafe { cuFuncGetAttribute(attribute, self.raw()) }?)
    }

    /// Changes one of those that can be set, such as the preferred share of shared memory.
    #[doc(alias("cuFuncSetAttribute", "cudaFuncSetAttribute"))]
    #[inline]
    pub fn set_attribute(&self, attribute: Attribute, value: i32) -> Result<()> {
        check_known(attribute)?;
        let _current = self.0.module.device().enter()?;
        // SAFETY: the function is alive, the attribute is a known one, and the driver checks the value.
        unsafe { cuFuncSetAttribute(self.raw(), attribute, value) }?;
        if attribute == Attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES {
            self.0.shared_limit.store(value as u32, Ordering::Release);
        } else if attribute == Attribute::CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH {
            self.0.cluster.store(value as u32, Ordering::Relaxed);
        }
        Ok(())
    }

    /// The module that holds it, and its global variables.
    pub fn module(&self) -> &Module {
        &self.0.module
    }

    /// The driver's handle.
    pub fn raw(&self) -> CUfunction {
        self.0.raw
    }

    #[inline]
    pub(super) fn allow_shared(&self, bytes: u32) -> Result<()> {
        let is_allowed = bytes <= self.0.shared_limit.load(Ordering::Acquire);
        if is_allowed { Ok(()) } else { self.raise_shared(bytes) }
    }

    /// Goes straight to the device's limit, so that threads cannot lower it for each other.
    #[cold]
    fn raise_shared(&self, bytes: u32) -> Result<()> {
        let total = CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN;
        let fixed = self.attribute(Attribute::CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)?;
        let (name, most) = (&self.0.name, self.0.module.device().attribute(total)? - fixed);
        if i64::from(bytes) > i64::from(most) {
            refuse!(
                "`{name}` can have {most} bytes of dynamic shared memory on this GPU, not {bytes}"
            );
        }
        self.set_attribute(Attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, most)
    }

    #[cold]
    fn mismatch(&self, own: &[usize], given: &[usize]) -> Result<()> {
        refuse!("`{}` takes arguments of {own:?} bytes, and was given {given:?}", self.0.name)
    }
}

/// The driver does not check the number before it uses it, and crashes on a large one.
#[inline]
fn check_known(attribute: Attribute) -> Result<()> {
    // This leaves room for the attributes of later drivers. The driver refuses those that it lacks.
    match (0..64).contains(&attribute.0) {
        true => Ok(()),
        false => refuse!("{} is not an attribute of a kernel", attribute.0),
    }
}

impl fmt::Debug for Kernel {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Kernel({} on GPU {})", self.0.name, self.0.module.device().ordinal())
    }
}
