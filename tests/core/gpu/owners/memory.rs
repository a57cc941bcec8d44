//! Devices, buffers, copies and errors.

use std::time::Duration;

use ctk_core::half::f16;
use ctk_core::sys::driver::CUresult;
use ctk_core::{Buffer, Device, DevicePtr, ErrorKind, LaunchConfig, Result, Stream};
use cudarc::driver::{CudaContext, DevicePtrMut};

use super::{Gpu, N};
use crate::common::{Outcome, child, output, require};

#[test]
#[ignore = "needs a GPU"]
fn a_device_is_what_cudarc_sees() -> Outcome {
    let (gpu, theirs) = (Gpu::open()?, CudaContext::new(0)?);
    assert_eq!(Device::count()?, CudaContext::device_count()? as usize);
    assert_eq!(gpu.device.name()?, theirs.name()?);
    let (major, minor) = theirs.compute_capability()?;
    assert_eq!(gpu.device.capability()?, (major as u32, minor as u32));
    assert_eq!(gpu.device.raw_context().0, theirs.cu_ctx().cast());
    assert!((1..gpu.device.total_memory()?).contains(&gpu.device.free_memory()?));
    assert_eq!(Device::new(Device::count()?).unwrap_err().kind(), ErrorKind::Unavailable);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn every_kind_of_copy_moves_the_elements() -> Result<()> {
    let gpu = Gpu::open()?;
    let stream = gpu.device.stream_with_priority(-100)?;
    let (x, mut y) = (stream.upload(&[1u16, 2, 3, 4])?, stream.zeros(4)?);
    let (mut first, mut second) = (gpu.device.pinned(4)?, gpu.device.pinned(4)?);
    stream.copy(x.slice(2..)?, y.slice_mut(..2)?)?;
    stream.copy(&[9], y.slice_mut(3..)?)?;
    stream.copy(&y, &mut first)?;
    stream.copy(&first, &mut second)?;
    assert_eq!(second.as_slice()?, [3, 4, 0, 9]);
    stream.fill_zero(second.slice_mut(..1)?)?;
    stream.copy(second.as_slice()?, &mut y)?;
    stream.fill_zero(y.slice_mut(1..2)?)?;
    assert_eq!(stream.download(y.view().cast::<u32>()?)?, [0, 9 << 16]);
    assert_eq!(stream.download(&second)?, [0, 4, 0, 9]);
    assert_eq!(stream.download(&stream.zeros::<u8>(0)?)?, [0u8; 0]);
    Ok(())
}

#[test]
#[ignore = "needs two GPUs"]
fn a_buffer_crosses_to_a_peer() -> Result<()> {
    let gpu = Gpu::open()?;
    require(Device::count()? > 1, "two devices");
    let peer = Device::new(1)?;
    let (here, there) = (gpu.device.stream()?, peer.stream()?);
    for _ in 0..2 {
        let mut x = here.zeros::<i32>(N)?;
        gpu.run("slow_copy", &here, (50, &here.upload(&[7; N])?, &mut x))?;
        assert_eq!(there.download(&there.upload(&x)?)?, [7; N]);
        peer.enable_peer_access(&gpu.device)?;
    }
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn reused_memory_is_zeroed_and_halves_work() -> Result<()> {
    let gpu = Gpu::open()?;
    let stream = gpu.device.stream()?;
    let dirty = stream.upload(&[f16::from_f32(9.0); N])?.raw();
    let mut x = stream.zeros::<f16>(N)?;
    assert_eq!((x.raw(), stream.download(&x)?), (dirty, vec![f16::ZERO; N]));
    stream.copy(&[f16::from_f32(9.0); N], &mut x)?;
    gpu.run("root", &stream, &mut x)?;
    assert_eq!(stream.download(&x)?, [f16::from_f32(3.0); N]);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn events_time_the_work_between_them() -> Result<()> {
    let gpu = Gpu::open()?;
    let (stream, other) = (gpu.device.stream()?, gpu.device.stream()?);
    let (x, mut y) = (stream.zeros::<i32>(N)?, stream.zeros::<i32>(N)?);
    let start = stream.record()?;
    gpu.run("slow_copy", &stream, (100, &x, &mut y))?;
    let end = stream.record()?;
    other.wait(&end)?;
    other.synchronize()?;
    assert!(end.is_done()? && stream.is_done()?);
    assert!(end.duration_since(&start)? > Duration::from_millis(20));
    assert_eq!(start.duration_since(&end)?, Duration::ZERO);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn memory_is_back_after_ten_thousand_rounds() -> Result<()> {
    let gpu = Gpu::open()?;
    let round = |index: usize| {
        let (first, second) = (gpu.device.stream()?, gpu.device.stream()?);
        let (x, mut y) = (first.zeros::<i32>(1 << 18)?, second.zeros::<i32>(1 << 18)?);
        gpu.run("add", &second, (1, &x, &mut y))?;
        first.record()?;
        if index.is_multiple_of(10) {
            let mut out = gpu.device.pinned::<i32>(1 << 18)?;
            unsafe { gpu.device.capture(|stream| stream.copy(&y, &mut out))?.launch(&first) }?;
            assert_eq!(out.as_slice()?[N - 1..=N], [1, 0]);
        }
        Ok(())
    };
    let free = || gpu.device.synchronize().and_then(|()| gpu.device.free_memory());
    // The driver keeps some memory of its own after a first use.
    (0..200).try_for_each::<_, Result<()>>(round)?;
    let before = free()?;
    (0..10_000).try_for_each(round)?;
    assert_eq!(free()?, before);

    let held = gpu.device.stream()?.zeros::<u8>(64 << 20)?;
    assert!(free()? < before, "the figure does not show {held:?}");
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn an_error_has_the_status_the_hint_and_the_drivers_line() -> Result<()> {
    let gpu = Gpu::open()?;
    let stream = gpu.device.stream()?;
    let error = stream.zeros::<u8>(1 << 50).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::OutOfMemory, "{error:?}");
    assert!(error.hint().is_some());

    let (kernel, mut x) = (gpu.module.kernel("increment")?, stream.zeros::<i32>(1)?);
    let error = unsafe { kernel.launch(&stream, LaunchConfig::new(1, 4096), (&mut x, 1)) };
    let error = error.unwrap_err();
    println!("{error:?}");
    assert_eq!(error.status(), Some(CUresult::CUDA_ERROR_INVALID_VALUE));
    assert!(error.log().is_some_and(|log| log.contains("4096")), "{error:?}");
    assert_eq!(stream.download(&x)?, [0]);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn after_a_fault_calls_fail_and_drops_are_quiet() -> Outcome {
    // A fault ends the context, so it happens in a process of its own.
    if std::env::var_os("MAY_FAULT").is_none() {
        let mut child = child("owners::memory::after_a_fault");
        let (passed, printed) = output(child.arg("--nocapture").env("MAY_FAULT", "1"))?;
        assert!(passed && printed.contains("1 passed") && !printed.contains("rror"), "{printed}");
        return Ok(());
    }
    let gpu = Gpu::open()?;
    let (device, kernel) = (&gpu.device, gpu.module.kernel("fault")?);
    let (first, second) = (device.stream()?, device.stream()?);
    let (mut x, mut pinned) = (first.zeros::<i32>(N)?, device.pinned(N)?);
    let (mut graph, event) = (device.capture(|stream| stream.fill_zero(&mut x))?, first.record()?);
    unsafe { kernel.launch(&first, LaunchConfig::new(1, 1), DevicePtr::<i32>::null()) }?;
    let _ = first.copy(&x, &mut pinned);

    let results = [
        first.synchronize(),
        device.synchronize(),
        event.synchronize(),
        second.wait(&event),
        second.is_done().map(drop),
        unsafe { kernel.launch(&first, LaunchConfig::new(1, 1), &mut x) },
        unsafe { graph.launch(&first) },
        first.fill_zero(&mut x),
        second.download(&x).map(drop),
        first.zeros::<u8>(1).map(drop),
        pinned.as_slice().map(drop),
        device.pinned::<u8>(1).map(drop),
        device.stream().map(drop),
        device.free_memory().map(drop),
        device.capture(|_| Ok(())).map(drop),
    ];
    let statuses = results.map(|result| result.err().and_then(|error| error.status()));
    assert_eq!(statuses, [Some(CUresult::CUDA_ERROR_ILLEGAL_ADDRESS); 15]);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn a_stream_and_memory_of_cudarc_are_borrowed_and_go_back_in_order() -> Outcome {
    let (gpu, context) = (Gpu::open()?, CudaContext::new(0)?);
    let ours = gpu.device.stream()?;
    for theirs in [context.new_stream()?, context.default_stream()] {
        let mut slice = theirs.alloc_zeros::<i32>(N)?;
        {
            let (address, _guard) = slice.device_ptr_mut(&theirs);
            let raw = ctk_core::sys::driver::CUstream(theirs.cu_stream().cast());
            let stream = unsafe { Stream::borrow_raw(&gpu.device, raw) }?;
            let start = DevicePtr::from_raw(ctk_core::sys::driver::CUdeviceptr(address));
            let mut buffer = unsafe { Buffer::<i32>::borrow_raw(&stream, start, N) }?;
            gpu.run("slow_copy", &ours, (50, &ours.upload(&[7; N])?, &mut buffer))?;
        }
        assert_eq!(theirs.clone_dtoh(&slice)?, [7; N]);
    }
    Ok(())
}
