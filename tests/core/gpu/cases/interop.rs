//! Passes a context, a stream and an allocation between these bindings and cudarc.

use cudarc::driver::{CudaContext, DevicePtrMut};

use super::major::create_context;
use super::prelude::*;

fn bits(values: Vec<f32>) -> Vec<u32> {
    values.into_iter().map(f32::to_bits).collect()
}

#[test]
#[ignore = "needs a GPU"]
fn from_cudarc() -> Outcome {
    let gpu = Gpu::first()?;
    // Not the primary context, which both would share without passing anything.
    let context = CudaContext::new_non_primary(0, 0)?;
    let stream = context.new_stream()?;
    let mut y = stream.clone_htod(&reference::y())?;

    let (ours, our_stream) =
        (CUcontext(context.cu_ctx().cast()), CUstream(stream.cu_stream().cast()));
    assert_ne!(ours, gpu.context);
    unsafe {
        cu::cuCtxSetCurrent(ours)?;
        assert_eq!(cu::cuStreamGetCtx(our_stream)?, ours);
    }
    let saxpy = Saxpy::from_ptx()?;
    let (address, guard) = y.device_ptr_mut(&stream);
    saxpy.launch_into(CUdeviceptr(address), our_stream)?;
    drop(guard);

    let result = stream.clone_dtoh(&y)?;
    stream.synchronize()?;
    assert_same(&bits(result), &reference::on_cpu(&reference::y(), 1));
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn to_cudarc() -> Outcome {
    let gpu = Gpu::first()?;
    unsafe {
        let context = create_context(gpu.device)?;
        let theirs = CudaContext::from_raw_context(0, gpu.device.0, context.0.cast())?;
        let stream = cu::cuStreamCreate(CUstream_flags::CU_STREAM_NON_BLOCKING)?;
        let their_stream = theirs.wrap_borrowed_stream(stream.0.cast());
        let saxpy = Saxpy::from_ptx()?;
        let address = cu::cuMemAlloc(Saxpy::BYTES)?;
        let mut y = their_stream.upgrade_device_ptr::<f32>(address.0, reference::N as usize);

        their_stream.memcpy_htod(&reference::y(), &mut y)?;
        saxpy.launch_into(address, stream)?;
        let result = their_stream.clone_dtoh(&y)?;
        their_stream.synchronize()?;
        assert_same(&bits(result), &reference::on_cpu(&reference::y(), 1));
        assert_eq!(cu::cuCtxGetCurrent()?, context);

        cu::cuMemFree(CUdeviceptr(y.leak()))?;
        Ok(cu::cuStreamDestroy(stream)?)
    }
}
