//! Uses every device of the machine. `fake_driver` runs these cases too.

use super::gpu::enter;
use super::prelude::*;

#[test]
#[ignore = "needs a GPU"]
fn each_runs_a_kernel() -> Outcome {
    let gpu = Gpu::first()?;
    for device in gpu.all()? {
        enter(device)?;
        gpu.check_saxpy(SAXPY_PTX.as_bytes())?;
    }
    Ok(())
}

/// Each device starts a computation, and the next one finishes it.
#[test]
#[ignore = "needs a GPU"]
fn peer_copy() -> Outcome {
    let gpu = Gpu::first()?;
    let devices = gpu.all()?;
    require(devices.len() >= 2, "two devices");
    for (&from, &to) in devices.iter().zip(devices.iter().cycle().skip(1)) {
        let source = enter(from)?;
        let begun = Saxpy::from_ptx()?;
        begun.launch(CUstream::default())?;
        begun.check(1)?;

        let target = enter(to)?;
        let continued = Saxpy::from_ptx()?;
        // Without access the driver copies by way of the host.
        let direct = cu::cuDeviceCanAccessPeer(to, from)? != 0;
        unsafe {
            if direct {
                cu::cuCtxEnablePeerAccess(source, 0)?;
            }
            cu::cuMemcpyPeer(continued.y.address, target, begun.y.address, source, Saxpy::BYTES)?;
            cu::cuCtxSynchronize()?;
            if direct {
                cu::cuCtxDisablePeerAccess(source)?;
            }
        }
        continued.launch(CUstream::default())?;
        continued.check(2)?;
    }
    Ok(())
}
