//! Capturing and replaying.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr::null_mut;

use ctk_core::sys::driver::prelude::*;
use ctk_core::{Copy2d, DevicePtr, ErrorKind, LaunchConfig, Result};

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

#[test]
#[ignore = "needs a GPU"]
fn an_update_applies_each_change_of_a_launch() -> Result<()> {
    let gpu = Gpu::open()?;
    let stream = gpu.device.stream()?;
    let mut x = stream.zeros::<i32>(N)?;
    let (mut graph, ()) = stream.capture(|| stream.fill_zero(&mut x))?;
    let plain = LaunchConfig::new(8, 1);
    // Each has the kernel, the launch, and what the first element then holds.
    for (name, config, expected) in [
        ("cluster_size", plain.cluster(2), 2),
        ("cluster_size", plain.cluster(4), 4),
        ("cluster_size", plain, 1),
        ("cluster_size", plain.cluster(8), 8),
        ("cluster_size", plain, 1),
        ("fixed_clusters", plain, 4),
        ("cluster_size", plain, 1),
        ("bounded", LaunchConfig::new(1, 32), 32),
        ("bounded", LaunchConfig::new(2, 64), 64),
        ("far_shared", plain.shared_memory(1 << 10), 1 << 8),
        ("far_shared", plain.shared_memory(1 << 17), 1 << 15),
    ] {
        let kernel = gpu.module.kernel(name)?;
        graph.update(&stream, || match name {
            "cluster_size" => unsafe { kernel.launch(&stream, config, &mut x) },
            "far_shared" => unsafe { kernel.launch(&stream, config, (expected, &mut x)) },
            _ => unsafe { kernel.launch(&stream, config, (&mut x, 1)) },
        })?;
        unsafe { graph.launch(&stream) }?;
        assert_eq!(stream.download(x.slice(..1)?)?, [expected], "{name} with {config:?}");
    }

    // Another library's launch is captured without this crate seeing it.
    let kernel = gpu.module.kernel("cluster_size")?;
    for size in [2, 4, 8] {
        let (mut config, mut cluster) = (CUlaunchConfig::default(), CUlaunchAttribute::default());
        cluster.id = CUlaunchAttributeID::CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
        cluster.value.clusterDim = CUlaunchAttributeValue_clusterDim { x: size, y: 1, z: 1 };
        (config.gridDimX, config.gridDimY, config.gridDimZ) = (8, 1, 1);
        (config.blockDimX, config.blockDimY, config.blockDimZ) = (1, 1, 1);
        (config.hStream, config.attrs, config.numAttrs) = (stream.raw(), &raw mut cluster, 1);
        let launch = |mut address: DevicePtr<i32>| {
            let arguments = &mut [(&raw mut address).cast()];
            Ok(unsafe {
                cuLaunchKernelEx(&config, kernel.raw(), arguments.as_mut_ptr(), null_mut())
            }?)
        };
        graph.update(&stream, || stream.with_pointers(&mut x, launch))?;
        unsafe { graph.launch(&stream) }?;
        assert_eq!(stream.download(x.slice(..1)?)?, [size as i32]);
    }
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn a_moved_copy_of_rows_is_updated_in_place_unless_the_driver_refuses_its_gaps() -> Result<()> {
    let gpu = Gpu::open()?;
    let stream = gpu.device.stream()?;
    let x = stream.upload(&[1, 2, 3, 4])?;
    for (stride, expected) in [(2, [0, 1, 2, 3, 4, 0]), (3, [0, 1, 2, 0, 3, 4])] {
        let mut y = stream.zeros::<i32>(6)?;
        let rows = Copy2d { width: 2, height: 2, source_stride: 2, destination_stride: stride };
        let (mut graph, ()) = stream.capture(|| stream.copy_2d(&x, &mut y, rows))?;
        let handle = graph.raw();
        graph.update(&stream, || stream.copy_2d(&x, y.slice_mut(1..)?, rows))?;
        unsafe { graph.launch(&stream) }?;
        assert_eq!(stream.download(&y)?, expected);
        assert_eq!(graph.raw() == handle, stride == 2, "at a stride of {stride}");
    }
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn an_update_applies_a_cluster_size_that_was_set_on_the_kernel() -> Result<()> {
    let gpu = Gpu::open()?;
    let (stream, kernel) = (gpu.device.stream()?, gpu.module.kernel("cluster_size")?);
    let mut x = stream.zeros::<i32>(N)?;
    let (mut graph, ()) = stream.capture(|| stream.fill_zero(&mut x))?;
    kernel.set_attribute(CUfunction_attribute::CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT, 1)?;
    kernel.set_attribute(CUfunction_attribute::CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH, 1)?;
    for size in [2, 4, 8] {
        kernel
            .set_attribute(CUfunction_attribute::CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH, size)?;
        let config = LaunchConfig::for_elements(1);
        graph.update(&stream, || unsafe { kernel.launch(&stream, config, &mut x) })?;
        unsafe { graph.launch(&stream) }?;
        assert_eq!(stream.download(x.slice(..1)?)?, [size]);
    }
    Ok(())
}
