//! Passes a context, a stream and an allocation from cudarc to these bindings, and back.
//!
//! Both crates call the same driver, so a handle crosses by wrapping or unwrapping its value.

use ctk_bindings::v13_3::driver::{
    CUcontext, CUctx_flags, CUdeviceptr, CUstream, CUstream_flags, checked::*,
};
use cudarc::driver::{CudaContext, DevicePtrMut};
use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    // First, because this returns an error where there is no driver, and cudarc panics.
    cuInit(0)?;
    println!("cudarc's memory, filled by ctk-bindings: {:?}", from_cudarc()?);
    println!("ctk-bindings' memory, filled by cudarc:  {:?}", to_cudarc()?);
    Ok(())
}

fn from_cudarc() -> Result<Vec<u32>, Box<dyn Error>> {
    let context = CudaContext::new(0)?;
    let stream = context.new_stream()?;
    let mut slice = stream.alloc_zeros::<u32>(4)?;
    {
        // Dropping the guard tells cudarc that the stream has written to the slice.
        let (address, _guard) = slice.device_ptr_mut(&stream);
        unsafe {
            cuCtxSetCurrent(CUcontext(context.cu_ctx().cast()))?;
            cuMemsetD32Async(CUdeviceptr(address), 7, 4, CUstream(stream.cu_stream().cast()))?;
        }
    }
    let values = stream.clone_dtoh(&slice)?;
    stream.synchronize()?;
    assert_eq!(values, [7; 4]);
    Ok(values)
}

fn to_cudarc() -> Result<[u32; 4], Box<dyn Error>> {
    let mut values = [0u32; 4];
    let device = cuDeviceGet(0)?;
    unsafe {
        let context = cuCtxCreate(None, CUctx_flags::CU_CTX_SCHED_AUTO, device)?;
        let stream = cuStreamCreate(CUstream_flags::CU_STREAM_NON_BLOCKING)?;
        let address = cuMemAlloc(size_of_val(&values))?;

        // cudarc takes over the context and the allocation, and only borrows the stream.
        let their_context = CudaContext::from_raw_context(0, device.0, context.0.cast())?;
        let their_stream = their_context.wrap_borrowed_stream(stream.0.cast());
        let mut slice = their_stream.upgrade_device_ptr::<u32>(address.0, values.len());
        their_stream.memcpy_htod(&[1, 2, 3, 4], &mut slice)?;

        cuStreamSynchronize(stream)?;
        cuMemcpyDtoH(values.as_mut_ptr().cast(), address, size_of_val(&values))?;
        drop((slice, their_stream));
        cuStreamDestroy(stream)?;
    }
    assert_eq!(values, [1, 2, 3, 4]);
    Ok(values)
}
