//! Checks that host callbacks and events keep the order that they promise.

use std::ffi::c_void;
use std::sync::mpsc;
use std::time::Duration;

use super::prelude::*;
use crate::reference::N;

unsafe fn on_host<F: FnOnce() + Send + 'static>(stream: CUstream, work: F) -> Outcome {
    unsafe extern "C" fn call<F: FnOnce()>(work: *mut c_void) {
        unsafe { Box::from_raw(work.cast::<F>())() }
    }
    let work = Box::into_raw(Box::new(work)).cast();
    Ok(unsafe { cu::cuLaunchHostFunc(stream, Some(call::<F>), work) }?)
}

#[test]
#[ignore = "needs a GPU"]
fn a_host_callback_sees_the_work_before_it() -> Outcome {
    let _gpu = Gpu::first()?;
    let saxpy = Saxpy::from_ptx()?;
    let (send, seen) = mpsc::channel();
    unsafe {
        let stream = cu::cuStreamCreate(CUstream_flags::CU_STREAM_NON_BLOCKING)?;
        let pinned = cu::cuMemAllocHost(Saxpy::BYTES)?;
        for _ in 0..2 {
            saxpy.launch(stream)?;
            cu::cuMemcpyDtoHAsync(pinned, saxpy.y.address, Saxpy::BYTES, stream)?;
            let (send, address) = (send.clone(), pinned as usize);
            on_host(stream, move || {
                let values = std::slice::from_raw_parts(address as *const u32, N as usize);
                let _ = send.send(values.to_vec());
            })?;
        }
        cu::cuStreamSynchronize(stream)?;
        cu::cuStreamDestroy(stream)?;
        cu::cuMemFreeHost(pinned)?;
    }
    for runs in [1, 2] {
        assert_same(&seen.try_recv()?, &reference::on_cpu(&reference::y(), runs));
    }
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn an_event_holds_back_another_stream() -> Outcome {
    let _gpu = Gpu::first()?;
    let saxpy = Saxpy::from_ptx()?;
    // A kernel's first launch may wait for the whole device, so it must come before the gate.
    saxpy.launch(CUstream::default())?;
    saxpy.check(1)?;
    let (open, gate) = mpsc::channel();
    unsafe {
        let first = cu::cuStreamCreate(CUstream_flags::CU_STREAM_NON_BLOCKING)?;
        let second = cu::cuStreamCreate(CUstream_flags::CU_STREAM_NON_BLOCKING)?;
        let start = cu::cuEventCreate(CUevent_flags::CU_EVENT_DEFAULT)?;
        let end = cu::cuEventCreate(CUevent_flags::CU_EVENT_DEFAULT)?;
        let untimed = cu::cuEventCreate(
            CUevent_flags::CU_EVENT_DISABLE_TIMING | CUevent_flags::CU_EVENT_BLOCKING_SYNC,
        )?;

        cu::cuEventRecord(start, first)?;
        // The timeout only turns a deadlock into a failure.
        on_host(first, move || gate.recv_timeout(Duration::from_secs(10)).unwrap_or(()))?;
        saxpy.launch(first)?;
        cu::cuEventRecord(untimed, first)?;
        cu::cuStreamWaitEvent(second, untimed, CUevent_wait_flags::CU_EVENT_WAIT_DEFAULT)?;
        saxpy.launch(second)?;
        cu::cuEventRecord(end, second)?;

        assert!(!cu::cuEventQuery(end)? && !cu::cuStreamQuery(second)?);
        assert_eq!(driver::cuEventQuery(end), CUresult::CUDA_ERROR_NOT_READY);
        open.send(())?;
        cu::cuEventSynchronize(end)?;
        assert!(cu::cuEventQuery(untimed)? && cu::cuStreamQuery(second)?);

        assert!(cu::cuEventElapsedTime(start, end)? > 0.0);
        let refusal = cu::cuEventElapsedTime(start, untimed).expect_err("it keeps no time");
        assert_eq!(refusal.name(), Some("CUDA_ERROR_INVALID_HANDLE"));

        [start, end, untimed].into_iter().try_for_each(|event| cu::cuEventDestroy(event))?;
        [first, second].into_iter().try_for_each(|stream| cu::cuStreamDestroy(stream))?;
    }
    saxpy.check(3)
}
