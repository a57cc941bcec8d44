//! One interface for the two crates that order work themselves, so that both run the same programs.

use std::sync::Arc;

use ctk_core::sys::driver::{CUdeviceptr, CUstream};
use ctk_core::{Buffer, Device, Image, Kernel, LaunchConfig, Module, Pinned, Stream};
use cudarc::driver::{
    CudaContext, CudaFunction, CudaModule, CudaSlice, CudaStream, DevicePtr, PinnedHostSlice,
    PushKernelArg,
};

use crate::Outcome;

/// Each method works on one of three streams, by its number.
pub trait Owners {
    type Buffer;
    type Pinned;
    type Module;

    fn zeros(&self, stream: usize, bytes: usize) -> Outcome<Self::Buffer>;
    fn upload(&self, stream: usize, bytes: &[u8]) -> Outcome<Self::Buffer>;
    fn pinned(&self, bytes: usize) -> Outcome<Self::Pinned>;
    fn module(&self) -> Outcome<Self::Module>;
    fn write(&self, pinned: &mut Self::Pinned) -> Outcome;
    fn copy(&self, stream: usize, from: &Self::Pinned, to: &mut Self::Buffer) -> Outcome;
    /// Launches a kernel that reads the buffer for this long.
    fn spin(&self, stream: usize, buffer: &Self::Buffer, nanoseconds: i64) -> Outcome;
    fn lend(&self, stream: usize, buffer: &Self::Buffer, call: &dyn Fn(CUdeviceptr)) -> Outcome;
    fn raw(&self, stream: usize) -> CUstream;
    fn synchronize(&self, stream: usize) -> Outcome;

    fn synchronize_all(&self) -> Outcome {
        (0..3).try_for_each(|stream| self.synchronize(stream))
    }
}

#[derive(Clone)]
pub struct Core {
    pub gpu: Device,
    pub streams: [Stream; 3],
    /// Whether it lends with `ptr`, and not with `with_pointers`.
    pub lends_without_end: bool,
    image: Image,
    spin: Kernel,
}

impl Core {
    pub fn new(gpu: &Device, image: &Image) -> Outcome<Self> {
        let (streams, spin) =
            ([gpu.stream()?, gpu.stream()?, gpu.stream()?], image.load(gpu)?.kernel("spin")?);
        Ok(Self { gpu: gpu.clone(), streams, lends_without_end: false, image: image.clone(), spin })
    }

    pub fn lending_without_end(&self) -> Self {
        Self { lends_without_end: true, ..self.clone() }
    }
}

impl Owners for Core {
    type Buffer = Buffer<u8>;
    type Pinned = Pinned<u8>;
    type Module = Module;

    fn zeros(&self, stream: usize, bytes: usize) -> Outcome<Buffer<u8>> {
        Ok(self.streams[stream].zeros(bytes)?)
    }

    fn upload(&self, stream: usize, bytes: &[u8]) -> Outcome<Buffer<u8>> {
        Ok(self.streams[stream].upload(bytes)?)
    }

    fn pinned(&self, bytes: usize) -> Outcome<Pinned<u8>> {
        Ok(self.gpu.pinned(bytes)?)
    }

    fn module(&self) -> Outcome<Module> {
        Ok(self.image.load(&self.gpu)?)
    }

    fn write(&self, pinned: &mut Pinned<u8>) -> Outcome {
        pinned.as_mut_slice()?[0] = 1;
        Ok(())
    }

    fn copy(&self, stream: usize, from: &Pinned<u8>, to: &mut Buffer<u8>) -> Outcome {
        Ok(self.streams[stream].copy(from, to)?)
    }

    fn spin(&self, stream: usize, buffer: &Buffer<u8>, nanoseconds: i64) -> Outcome {
        let (stream, config) = (&self.streams[stream], LaunchConfig::new(1, 1));
        Ok(unsafe { self.spin.launch(stream, config, (buffer, nanoseconds)) }?)
    }

    fn lend(&self, stream: usize, buffer: &Buffer<u8>, call: &dyn Fn(CUdeviceptr)) -> Outcome {
        let call = |pointer: ctk_core::DevicePtr<u8>| {
            call(pointer.raw());
            Ok(())
        };
        match self.lends_without_end {
            true => Ok(call(buffer.ptr(&self.streams[stream])?)?),
            false => Ok(self.streams[stream].with_pointers(buffer, call)?),
        }
    }

    fn raw(&self, stream: usize) -> CUstream {
        self.streams[stream].raw()
    }

    fn synchronize(&self, stream: usize) -> Outcome {
        Ok(self.streams[stream].synchronize()?)
    }
}

pub struct Cudarc {
    pub context: Arc<CudaContext>,
    pub streams: [Arc<CudaStream>; 3],
    image: Vec<u8>,
    spin: CudaFunction,
}

impl Cudarc {
    pub fn new(image: &Image) -> Outcome<Self> {
        let (context, image) = (CudaContext::new(0)?, image.bytes().to_vec());
        let streams = [context.new_stream()?, context.new_stream()?, context.new_stream()?];
        let module = context.load_module(cudarc::nvrtc::Ptx::from_binary(image.clone()))?;
        Ok(Self { spin: module.load_function("spin")?, context, streams, image })
    }
}

impl Owners for Cudarc {
    type Buffer = CudaSlice<u8>;
    type Pinned = PinnedHostSlice<u8>;
    type Module = Arc<CudaModule>;

    fn zeros(&self, stream: usize, bytes: usize) -> Outcome<CudaSlice<u8>> {
        Ok(self.streams[stream].alloc_zeros(bytes)?)
    }

    fn upload(&self, stream: usize, bytes: &[u8]) -> Outcome<CudaSlice<u8>> {
        Ok(self.streams[stream].clone_htod(bytes)?)
    }

    fn pinned(&self, bytes: usize) -> Outcome<Self::Pinned> {
        let mut pinned = unsafe { self.context.alloc_pinned_with_flags(bytes, 0) }?;
        pinned.as_mut_slice()?.fill(0);
        Ok(pinned)
    }

    fn module(&self) -> Outcome<Self::Module> {
        Ok(self.context.load_module(cudarc::nvrtc::Ptx::from_binary(self.image.clone()))?)
    }

    fn write(&self, pinned: &mut Self::Pinned) -> Outcome {
        pinned.as_mut_slice()?[0] = 1;
        Ok(())
    }

    fn copy(&self, stream: usize, from: &Self::Pinned, to: &mut CudaSlice<u8>) -> Outcome {
        Ok(self.streams[stream].memcpy_htod(from, to)?)
    }

    fn spin(&self, stream: usize, buffer: &CudaSlice<u8>, nanoseconds: i64) -> Outcome {
        let (grid_dim, block_dim) = ((1, 1, 1), (1, 1, 1));
        let config = cudarc::driver::LaunchConfig { grid_dim, block_dim, shared_mem_bytes: 0 };
        let mut launch = self.streams[stream].launch_builder(&self.spin);
        unsafe { launch.arg(buffer).arg(&nanoseconds).launch(config) }?;
        Ok(())
    }

    fn lend(&self, stream: usize, buffer: &CudaSlice<u8>, call: &dyn Fn(CUdeviceptr)) -> Outcome {
        let (address, _record_on_drop) = buffer.device_ptr(&self.streams[stream]);
        call(CUdeviceptr(address));
        Ok(())
    }

    fn raw(&self, stream: usize) -> CUstream {
        CUstream(self.streams[stream].cu_stream().cast())
    }

    fn synchronize(&self, stream: usize) -> Outcome {
        Ok(self.streams[stream].synchronize()?)
    }
}
