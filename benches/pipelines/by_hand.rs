//! The driver's own calls, which order nothing. Each benchmark adds the events that it needs.

use std::cell::OnceCell;
use std::ptr::null_mut;

use ctk_core::sys::driver::prelude::*;
use ctk_core::{Device, Image, Kernel};

use crate::Outcome;
use crate::owners::Owners;

pub struct ByHand {
    pub streams: [CUstream; 3],
    /// It keeps all its memory, as a program that is tuned by hand would have it.
    pub pool: CUmemoryPool,
    events: [OnceCell<CUevent>; 16],
    image: Image,
    spin: Kernel,
}

/// Calls a function of the driver when it is dropped.
pub struct Owned<T: Copy>(pub T, fn(T));

impl<T: Copy> Drop for Owned<T> {
    fn drop(&mut self) {
        self.1(self.0);
    }
}

impl ByHand {
    /// Streams differ in which of the device's channels they get, so it takes those of `ctk-core`.
    pub fn new(gpu: &Device, image: &Image, streams: [CUstream; 3]) -> Outcome<Self> {
        let (mut properties, mut keep) = (CUmemPoolProps::default(), u64::MAX);
        properties.location.type_ = CUmemLocationType::CU_MEM_LOCATION_TYPE_DEVICE;
        properties.allocType = CUmemAllocationType::CU_MEM_ALLOCATION_TYPE_PINNED;
        let pool = unsafe { cuMemPoolCreate(&properties) }?;
        let threshold = CUmemPool_attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;
        unsafe { cuMemPoolSetAttribute(pool, threshold, (&raw mut keep).cast()) }?;
        let spin = image.load(gpu)?.kernel("spin")?;
        Ok(Self { streams, pool, events: Default::default(), image: image.clone(), spin })
    }

    /// One of 16 events, which are made once.
    pub fn event(&self, index: usize) -> CUevent {
        let create = || unsafe { cuEventCreate(CUevent_flags::CU_EVENT_DISABLE_TIMING) }.unwrap();
        *self.events[index].get_or_init(create)
    }

    pub fn record(&self, stream: usize, event: usize) -> Outcome {
        Ok(unsafe { cuEventRecord(self.event(event), self.streams[stream]) }?)
    }

    pub fn wait(&self, stream: usize, event: usize) -> Outcome {
        let flags = CUevent_wait_flags::CU_EVENT_WAIT_DEFAULT;
        Ok(unsafe { cuStreamWaitEvent(self.streams[stream], self.event(event), flags) }?)
    }

    fn allocate(&self, stream: usize, bytes: usize) -> Outcome<<Self as Owners>::Buffer> {
        let stream = self.streams[stream];
        let address = unsafe { cuMemAllocFromPoolAsync(bytes, self.pool, stream) }?;
        let free = |(address, _, stream)| unsafe { cuMemFreeAsync(address, stream) }.unwrap();
        Ok(Owned((address, bytes, stream), free))
    }
}

impl Owners for ByHand {
    /// An address and a size, and the stream that frees it.
    type Buffer = Owned<(CUdeviceptr, usize, CUstream)>;
    type Pinned = Owned<*mut u8>;
    type Module = Owned<CUmodule>;

    fn zeros(&self, stream: usize, bytes: usize) -> Outcome<Self::Buffer> {
        let buffer = self.allocate(stream, bytes)?;
        unsafe { cuMemsetD8Async(buffer.0.0, 0, bytes, self.streams[stream]) }?;
        Ok(buffer)
    }

    fn upload(&self, stream: usize, bytes: &[u8]) -> Outcome<Self::Buffer> {
        let buffer = self.allocate(stream, bytes.len())?;
        unsafe {
            cuMemcpyHtoDAsync(buffer.0.0, bytes.as_ptr().cast(), bytes.len(), self.streams[stream])
        }?;
        Ok(buffer)
    }

    fn pinned(&self, bytes: usize) -> Outcome<Self::Pinned> {
        let memory = unsafe { cuMemHostAlloc(bytes, 0) }?.cast::<u8>();
        unsafe { memory.write_bytes(0, bytes) };
        Ok(Owned(memory, |memory| unsafe { cuMemFreeHost(memory.cast()) }.unwrap()))
    }

    fn module(&self) -> Outcome<Self::Module> {
        let module = unsafe { cuModuleLoadData(self.image.bytes().as_ptr().cast()) }?;
        Ok(Owned(module, |module| unsafe { cuModuleUnload(module) }.unwrap()))
    }

    fn write(&self, pinned: &mut Self::Pinned) -> Outcome {
        unsafe { pinned.0.write(1) };
        Ok(())
    }

    fn copy(&self, stream: usize, from: &Self::Pinned, to: &mut Self::Buffer) -> Outcome {
        let (address, bytes, _) = to.0;
        Ok(unsafe { cuMemcpyHtoDAsync(address, from.0.cast(), bytes, self.streams[stream]) }?)
    }

    fn spin(&self, stream: usize, buffer: &Self::Buffer, mut nanoseconds: i64) -> Outcome {
        let (mut address, kernel, stream) = (buffer.0.0, self.spin.raw(), self.streams[stream]);
        let mut arguments = [(&raw mut address).cast(), (&raw mut nanoseconds).cast()];
        Ok(unsafe {
            cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, stream, arguments.as_mut_ptr(), null_mut())
        }?)
    }

    fn lend(&self, _: usize, buffer: &Self::Buffer, call: &dyn Fn(CUdeviceptr)) -> Outcome {
        call(buffer.0.0);
        Ok(())
    }

    fn raw(&self, stream: usize) -> CUstream {
        self.streams[stream]
    }

    fn synchronize(&self, stream: usize) -> Outcome {
        Ok(unsafe { cuStreamSynchronize(self.streams[stream]) }?)
    }
}
