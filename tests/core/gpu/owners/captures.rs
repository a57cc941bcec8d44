//! Captures of a program's own streams, beside other threads and other libraries' captures.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

use ctk_core::sys::driver::checked::*;
use ctk_core::sys::driver::{CUstream, CUstream_flags, CUstreamCaptureMode};
use ctk_core::{ErrorKind, Module, Result, Stream};

use super::{Gpu, N};
use crate::common::SAXPY_PTX;

/// Repeats each step on a thread of its own. A step may be kept out by a capture, but must pass once.
fn race(steps: &[&(dyn Fn() -> Result<()> + Sync)]) {
    let stop = AtomicBool::new(false);
    let repeat = |step: &dyn Fn() -> Result<()>| {
        let mut has_passed = false;
        while !(stop.load(Relaxed) && has_passed) {
            match step() {
                Ok(()) => has_passed = true,
                Err(error) => assert_eq!(error.kind(), ErrorKind::Capturing, "{error:?}"),
            }
        }
    };
    thread::scope(|scope| {
        steps.iter().for_each(|step| _ = scope.spawn(|| repeat(*step)));
        thread::sleep(Duration::from_millis(800));
        stop.store(true, Relaxed);
    });
}

#[test]
#[ignore = "needs a GPU"]
fn threads_work_and_synchronise_while_captures_begin_and_end() -> Result<()> {
    let gpu = Gpu::open()?;
    let (device, shared) = (&gpu.device, gpu.device.stream()?);
    let round_trip = |stream: &Stream| {
        assert_eq!(stream.download(&stream.upload(&[7; 4])?)?, [7; 4]);
        Ok(())
    };
    let capture = |stream: &Stream| stream.capture(|| stream.zeros::<u8>(4)).map(drop);
    race(&[&|| device.capture(|_| Ok(())).map(drop), &|| device.synchronize()]);
    race(&[&|| capture(&shared), &|| round_trip(&shared), &|| device.synchronize()]);
    race(&[&|| capture(&*device.per_thread_stream()?), &|| round_trip(&device.default_stream())]);
    // The driver waits for the whole device within each of these.
    let load_and_free = || {
        drop((unsafe { Module::load(device, SAXPY_PTX.as_bytes()) }?, device.pinned::<u8>(1)?));
        device.trim_pool()
    };
    race(&[&|| capture(&*device.per_thread_stream()?), &|| capture(&shared), &load_and_free]);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn a_capture_forks_joins_and_is_updated() -> Result<()> {
    let gpu = Gpu::open()?;
    let (main, side) = (gpu.device.per_thread_stream()?, gpu.device.stream()?);
    let x = main.upload(&[7; N])?;
    let step = |amount: i32| {
        let (mut slow, mut sum) = (main.zeros::<i32>(N)?, unsafe { main.uninit::<i32>(N) }?);
        side.wait(&main.record()?)?;
        gpu.run("slow_copy", &side, (20, &x, &mut slow))?;
        main.with_pointers((&slow, &mut sum), |pointers| {
            gpu.run("add", &main, (amount, pointers))
        })?;
        gpu.run("increment", &side, &mut sum)?;
        Result::<_>::Ok(sum)
    };
    let (mut graph, first) = main.capture(|| step(10))?;
    assert_eq!(side.download(&first)?, [0; N]);
    unsafe { graph.launch(&side) }?;
    let handle = graph.raw();
    let second = graph.update(&main, || step(20))?;
    assert_eq!(graph.raw(), handle, "it was not updated in place");
    unsafe { graph.launch(&main) }?;
    assert_eq!((side.download(&first)?, side.download(&second)?), (vec![18; N], vec![28; N]));
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn an_update_that_the_driver_refuses_instantiates_again() -> Result<()> {
    let gpu = Gpu::open()?;
    let stream = gpu.device.stream()?;
    let mut x = stream.zeros::<i32>(N)?;
    let (mut graph, ()) = stream.capture(|| gpu.run("increment", &stream, &mut x))?;
    graph.update(&stream, || (0..3).try_for_each(|_| gpu.run("increment", &stream, &mut x)))?;
    unsafe { graph.launch(&stream) }?;
    assert_eq!(stream.download(&x)?, [3; N]);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn the_temporaries_of_a_capture_share_memory() -> Result<()> {
    let gpu = Gpu::open()?;
    let stream = gpu.device.stream()?;
    let before = gpu.device.free_memory()?;
    let (mut graph, last) = stream.capture(|| {
        (0..64).try_fold(stream.zeros::<i32>(1 << 24)?, |x, _| {
            let mut next = stream.zeros::<i32>(1 << 24)?;
            gpu.run("add", &stream, (1, &x, &mut next)).and(Ok(next))
        })
    })?;
    unsafe { graph.launch(&stream) }?;
    assert_eq!(stream.download(last.slice(N - 1..=N)?)?, [64, 0]);
    assert!(before - gpu.device.free_memory()? < 300 << 20);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn a_wait_that_the_driver_refuses_is_not_taken_for_finished_work() -> Result<()> {
    let gpu = Gpu::open()?;
    let (ours, mut pinned) = (gpu.device.stream()?, gpu.device.pinned::<i32>(N)?);
    let default = unsafe { Stream::borrow_raw(&gpu.device, CUstream::default()) }?;
    let (x, mut y) = (default.upload(&[7; N])?, default.zeros::<i32>(N)?);
    gpu.run("slow_copy", &default, (100, &x, &mut pinned))?;
    gpu.run("slow_copy", &default, (100, &x, &mut y))?;
    gpu.device.make_current()?;
    unsafe {
        let theirs = cuStreamCreate(CUstream_flags::CU_STREAM_DEFAULT)?;
        cuStreamBeginCapture(theirs, CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_GLOBAL)?;
        drop((default, x));
        assert_eq!(pinned.as_slice()?, [7; N]);
        assert_eq!(ours.download(&y).unwrap_err().kind(), ErrorKind::Capturing);
        cuGraphDestroy(cuStreamEndCapture(theirs)?)?;
        cuStreamDestroy(theirs)?;
    }
    assert_eq!(ours.download(&y)?, [7; N]);
    Ok(())
}
