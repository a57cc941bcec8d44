//! Gives the cases a device with its context, memory on it, and the kernel that most of them run.

use std::ffi::{CStr, CString, c_void};
use std::marker::PhantomData;
use std::sync::MutexGuard;

use super::cuda::nvrtc::{checked as nvrtc, nvrtcProgram};
use super::prelude::*;
use crate::reference::{A, BLOCKS, N, THREADS};

/// The first device, with its primary context current.
pub struct Gpu {
    pub device: CUdevice,
    pub context: CUcontext,
    /// The major release that the toolkit's libraries must be of.
    pub major: i32,
    _turn: MutexGuard<'static, ()>,
}

impl Gpu {
    pub fn first() -> Outcome<Self> {
        let _turn = take_turn();
        let major = toolkit_major(CUDA_VERSION);
        cu::cuInit(0)?;
        let device = cu::cuDeviceGet(0)?;
        Ok(Self { device, context: enter(device)?, major, _turn })
    }

    pub fn all(&self) -> Outcome<Vec<CUdevice>> {
        Ok((0..cu::cuDeviceGetCount()?).map(cu::cuDeviceGet).collect::<Result<_, _>>()?)
    }

    pub fn require(&self, feature: CUdevice_attribute) -> Outcome {
        require(cu::cuDeviceGetAttribute(feature, self.device)? != 0, format!("{feature:?}"));
        Ok(())
    }

    /// The compute capability as compilers write it, such as 90.
    pub fn architecture(&self) -> Outcome<i32> {
        let get = |attribute| cu::cuDeviceGetAttribute(attribute, self.device);
        let major = get(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?;
        Ok(major * 10 + get(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?)
    }

    pub fn arch_option(&self) -> Outcome<CString> {
        Ok(c_string(format!("-arch=sm_{}", self.architecture()?)))
    }

    /// A cubin, since a driver refuses the PTX of a newer NVRTC.
    pub fn compile(&self, source: &str) -> Outcome<Vec<u8>> {
        compile(source, &[&self.arch_option()?], nvrtc::nvrtcGetCUBIN)
    }

    pub fn kernel(&self, name: &CStr) -> Outcome<CUfunction> {
        load(&self.compile(KERNELS)?, name)
    }

    /// Runs the image's `saxpy` in the current context, and compares with the CPU.
    pub fn check_saxpy(&self, image: &[u8]) -> Outcome {
        let saxpy = Saxpy::new(image)?;
        saxpy.launch(CUstream::default())?;
        saxpy.check(1)
    }
}

/// Makes the device's primary context current. It is never released, so that it is made only once.
pub fn enter(device: CUdevice) -> Outcome<CUcontext> {
    let context = unsafe { cu::cuDevicePrimaryCtxRetain(device) }?;
    unsafe { cu::cuCtxSetCurrent(context) }?;
    Ok(context)
}

pub fn compile<T>(
    source: &str,
    options: &[&CStr],
    get: unsafe fn(nvrtcProgram) -> Result<T, ctk_bindings::Error>,
) -> Outcome<T> {
    unsafe {
        let mut program = nvrtc::nvrtcCreateProgram(&c_string(source), None, &[], &[])?;
        if let Err(error) = nvrtc::nvrtcCompileProgram(program, options) {
            panic!("{error}\n{}", nvrtc::nvrtcGetProgramLog(program)?);
        }
        let result = get(program)?;
        nvrtc::nvrtcDestroyProgram(&mut program)?;
        Ok(result)
    }
}

fn load(image: &[u8], name: &CStr) -> Outcome<CUfunction> {
    Ok(unsafe { cu::cuModuleGetFunction(cu::cuModuleLoadData(image.as_ptr().cast())?, name) }?)
}

/// A launch in one dimension.
pub unsafe fn launch(
    kernel: CUfunction,
    (blocks, threads): (u32, u32),
    stream: CUstream,
    arguments: &mut [*mut c_void],
) -> Outcome {
    let (arguments, extra) = (arguments.as_mut_ptr(), null_mut());
    unsafe {
        cu::cuLaunchKernel(kernel, blocks, 1, 1, threads, 1, 1, 0, stream, arguments, extra)
    }?;
    Ok(())
}

pub fn read<T: Clone + Default>(address: CUdeviceptr, length: usize) -> Outcome<Vec<T>> {
    let mut values = vec![T::default(); length];
    unsafe { cu::cuMemcpyDtoH(values.as_mut_ptr().cast(), address, size_of_val(&values[..])) }?;
    Ok(values)
}

/// Device memory that holds plain numbers.
pub struct Buffer<T> {
    pub address: CUdeviceptr,
    length: usize,
    element: PhantomData<T>,
}

impl<T: Clone + Default> Buffer<T> {
    pub fn new(values: &[T]) -> Outcome<Self> {
        let address = unsafe { cu::cuMemAlloc(size_of_val(values)) }?;
        unsafe { cu::cuMemcpyHtoD(address, values.as_ptr().cast(), size_of_val(values)) }?;
        // The copy may still be under way, and non-blocking streams would not wait for it.
        unsafe { cu::cuCtxSynchronize() }?;
        Ok(Self { address, length: values.len(), element: PhantomData })
    }

    pub fn zeroed(length: usize) -> Outcome<Self> {
        Self::new(&vec![T::default(); length])
    }

    pub fn read(&self) -> Outcome<Vec<T>> {
        read(self.address, self.length)
    }
}

impl<T> Drop for Buffer<T> {
    fn drop(&mut self) {
        // Freeing fails only after something else has, and that is the error to report.
        let _ = unsafe { cu::cuMemFree(self.address) };
    }
}

/// The problem in `reference`, ready to launch.
pub struct Saxpy {
    pub kernel: CUfunction,
    pub x: Buffer<f32>,
    pub y: Buffer<f32>,
}

impl Saxpy {
    pub const BYTES: usize = N as usize * size_of::<f32>();

    pub fn new(image: &[u8]) -> Outcome<Self> {
        let kernel = load(image, c"saxpy")?;
        Ok(Self { kernel, x: Buffer::new(&reference::x())?, y: Buffer::new(&reference::y())? })
    }

    pub fn from_ptx() -> Outcome<Self> {
        Self::new(SAXPY_PTX.as_bytes())
    }

    pub fn arguments(&self, y: &CUdeviceptr) -> [*mut c_void; 4] {
        [argument(&A), argument(&self.x.address), argument(y), argument(&N)]
    }

    pub fn launch(&self, stream: CUstream) -> Outcome {
        self.launch_into(self.y.address, stream)
    }

    /// `y` must have room for `BYTES`.
    pub fn launch_into(&self, y: CUdeviceptr, stream: CUstream) -> Outcome {
        unsafe { launch(self.kernel, (BLOCKS, THREADS), stream, &mut self.arguments(&y)) }
    }

    /// Compares with the CPU's result after so many runs, bit for bit.
    #[track_caller]
    pub fn check(&self, runs: usize) -> Outcome {
        assert_same(&read(self.y.address, N as usize)?, &reference::on_cpu(&reference::y(), runs));
        Ok(())
    }
}
