//! Shares a stream and memory between cudarc and `ctk-core`, in both directions.
//!
//! Both use the device's primary context, so a handle crosses by wrapping or unwrapping its value.

use ctk_core::sys::driver::{CUdeviceptr, CUstream};
use ctk_core::{Buffer, Device, DevicePtr, Stream};
use cudarc::driver::{CudaContext, DevicePtrMut};
use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    // First, because this returns an error where there is no driver, and cudarc panics.
    let gpu = Device::new(0)?;
    let their_stream = CudaContext::new(0)?.new_stream()?;
    // SAFETY: cudarc's stream is dropped after ours.
    let stream = unsafe { Stream::borrow_raw(&gpu, CUstream(their_stream.cu_stream().cast())) }?;

    let mut theirs = their_stream.alloc_zeros::<u32>(4)?;
    {
        // Dropping the guard tells cudarc that the stream has written to the slice.
        let (address, _guard) = theirs.device_ptr_mut(&their_stream);
        let start = DevicePtr::from_raw(CUdeviceptr(address));
        // SAFETY: the slice has four elements, and is borrowed exclusively for this block.
        let mut borrowed = unsafe { Buffer::<u32>::borrow_raw(&stream, start, 4) }?;
        stream.copy(&[1, 2, 3, 4], &mut borrowed)?;
    }
    let values = their_stream.clone_dtoh(&theirs)?;
    assert_eq!(values, [1, 2, 3, 4]);
    println!("cudarc's memory, filled by ctk-core: {values:?}");

    let mut ours = stream.zeros::<u32>(4)?;
    // SAFETY: the buffer has four elements, and `leak` gives them back before it is next used.
    let mut lent = unsafe { their_stream.upgrade_device_ptr(ours.ptr_mut(&stream)?.raw().0, 4) };
    let copied = their_stream.memcpy_htod(&[5u32, 6, 7, 8], &mut lent);
    lent.leak();
    copied?;
    let values = stream.download(&ours)?;
    assert_eq!(values, [5, 6, 7, 8]);
    println!("ctk-core's memory, filled by cudarc: {values:?}");
    Ok(())
}
