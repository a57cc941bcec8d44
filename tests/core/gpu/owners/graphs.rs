//! Capturing and replaying.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use ctk_core::sys::driver::CUstreamCaptureMode;
use ctk_core::sys::driver::checked::*;
use ctk_core::{ErrorKind, LaunchConfig, Result};

use super::{Gpu, N};

#[test]
#[ignore = "needs a GPU"]
fn a_graph_runs_after_all_that_it_uses_was_dropped() -> Result<()> {
    let gpu = Gpu::open()?;
    let (first, second) = (gpu.device.stream()?, gpu.device.stream()?);
    let (mut x, mut out) = (first.upload(&[7; N])?, gpu.device.pinned::<i32>(N)?);
    let mut graph = gpu.device.capture(|stream| {
        let mut temporary = stream.zeros::<i32>(N)?;
        gpu.run("increment", stream, &mut x)?;
        gpu.run("slow_copy", stream, (20, &x, &mut temporary))?;
        stream.copy(&temporary, &mut out)
    })?;
    let Gpu { module, _turn, .. } = gpu;
    drop((x, module));
    let _in_its_place = first.upload(&[-1; N])?;
    for stream in [&first, &second, &first] {
        unsafe { graph.launch(stream) }?;
    }
    drop(graph);
    assert_eq!(out.as_slice()?, [10; N]);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn a_capture_may_fail_or_panic_half_way() -> Result<()> {
    let gpu = Gpu::open()?;
    let (stream, kernel) = (gpu.device.stream()?, gpu.module.kernel("increment")?);
    let mut x = stream.upload(&[7; N])?;
    for way in 0..4 {
        let capture = || {
            gpu.device.capture(|stream| {
                gpu.run("increment", stream, &mut x)?;
                match way {
                    0 => stream.download(&x).map(drop),
                    1 => unsafe { kernel.launch(stream, LaunchConfig::new(1, 4096), (&mut x, 1)) },
                    2 => unsafe { cuStreamSynchronize(stream.raw()) }.or(Ok(())),
                    _ => resume_unwind(Box::new(())),
                }
            })
        };
        assert!(!matches!(catch_unwind(AssertUnwindSafe(capture)), Ok(Ok(_))), "way {way}");
        gpu.device.synchronize()?;
        assert_eq!(stream.download(&x)?, [7; N]);
    }
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn other_work_and_drops_do_not_disturb_a_capture() -> Result<()> {
    let gpu = Gpu::open()?;
    let live = gpu.device.stream()?;
    let mut x = live.zeros::<i32>(N)?;
    let mut graph = gpu.device.capture(|stream| {
        gpu.run("increment", stream, &mut x)?;
        assert_eq!(gpu.device.synchronize().unwrap_err().kind(), ErrorKind::Capturing);
        let mut pinned = gpu.device.pinned(N)?;
        live.copy(&live.upload(&[1; N])?, &mut pinned)?;
        drop((pinned, unsafe {
            ctk_core::Module::load(&gpu.device, crate::common::SAXPY_PTX.as_bytes())
        }?));
        gpu.run("increment", stream, &mut x)
    })?;
    unsafe { graph.launch(&live) }?;
    assert_eq!(live.download(&x)?, [2; N]);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn a_copy_with_a_slice_waits_during_a_foreign_capture() -> Result<()> {
    let gpu = Gpu::open()?;
    let (theirs, ours) = (gpu.device.stream()?, gpu.device.stream()?);
    let (x, mut pinned) = (ours.upload(&[7; N])?, gpu.device.pinned::<i32>(N)?);
    let slice = pinned.as_mut_slice()?;
    gpu.device.make_current()?;
    unsafe {
        cuStreamBeginCapture(theirs.raw(), CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_GLOBAL)
    }?;
    let copied = ours.copy(&x, &mut *slice);
    unsafe { cuGraphDestroy(cuStreamEndCapture(theirs.raw())?) }?;
    copied?;
    assert_eq!(slice, [7; N]);
    Ok(())
}
