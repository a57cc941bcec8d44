//! Each way to launch, global variables, and the compiler.

use ctk_core::bytemuck::{Pod, Zeroable};
use ctk_core::sys::driver::CUfunction_attribute;
use ctk_core::{
    ArgumentList, Compiler, DevicePtr, ErrorKind, LaunchConfig, Module, Result, TensorMapBuilder,
    Value,
};

use super::{Gpu, N};
use crate::common::{Outcome, SAXPY_PTX, require};

#[test]
#[ignore = "needs a GPU"]
fn a_template_takes_a_struct_with_a_pointer() -> Result<()> {
    #[derive(Clone, Copy)]
    #[repr(C)]
    struct Span(DevicePtr<f32>, u32, f32);
    unsafe impl Zeroable for Span {}
    unsafe impl Pod for Span {}

    let gpu = Gpu::open()?;
    let (stream, sum) = (gpu.device.stream()?, gpu.module.kernel("sum<100>")?);
    let (x, mut out) = (stream.upload(&[1.0f32, 2.0, 3.0])?, stream.zeros::<f32>(1)?);
    let span = Value(Span(x.ptr(&stream)?, 3, 2.0));
    unsafe { sum.launch(&stream, LaunchConfig::new(1, 1), (span, &mut out)) }?;
    assert_eq!(stream.download(&out)?, [112.0]);

    let error =
        unsafe { sum.launch(&stream, LaunchConfig::new(1, 1), (&x, &mut out)) }.unwrap_err();
    assert!(error.to_string().contains("[16, 8] bytes, and was given [8, 8]"), "{error}");
    assert_eq!(gpu.module.kernel("sum<1>").unwrap_err().kind(), ErrorKind::NotFound);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn shared_memory_goes_beyond_48_kb_and_occupancy_knows() -> Result<()> {
    let gpu = Gpu::open()?;
    let (stream, kernel) = (gpu.device.stream()?, gpu.module.kernel("far_shared")?);
    let (mut out, bytes) = (stream.zeros::<i32>(1)?, 64 << 10);
    let block = kernel.best_block_size(bytes)?;
    assert!((32..=kernel.max_block_size()?).contains(&block));
    assert!(kernel.resident_blocks(32, bytes)? < kernel.resident_blocks(32, 0)?);

    let (kernel, config) = (gpu.module.kernel("far_shared")?, LaunchConfig::new(1, block));
    unsafe { kernel.launch(&stream, config.shared_memory(bytes), (bytes / 4, &mut out)) }?;
    assert_eq!(stream.download(&out)?, [16 << 10]);
    let error = unsafe { kernel.launch(&stream, config.shared_memory(1 << 20), (1, &mut out)) };
    assert_eq!(error.unwrap_err().kind(), ErrorKind::InvalidArgument);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn for_elements_respects_bounds_and_clusters() -> Result<()> {
    let gpu = Gpu::open()?;
    let stream = gpu.device.stream()?;
    let mut x = stream.zeros::<i32>(N)?;
    gpu.run("bounded", &stream, &mut x)?;
    assert_eq!(stream.download(&x)?, [64; N]);

    let kernel = gpu.module.kernel("fixed_clusters")?;
    unsafe { kernel.launch(&stream, LaunchConfig::for_elements(0), (&mut x, N as i32)) }?;
    unsafe { kernel.launch(&stream, LaunchConfig::for_elements(300), (&mut x, 300)) }?;
    assert_eq!(stream.download(x.slice(299..301)?)?, [4, 64]);

    let config = LaunchConfig::new(6, 1).cluster(2);
    unsafe { gpu.module.kernel("cluster_size")?.launch(&stream, config, &mut x) }?;
    assert_eq!(stream.download(x.slice(..7)?)?, [2, 2, 2, 2, 2, 2, 4]);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn a_cooperative_grid_waits_for_itself() -> Result<()> {
    let gpu = Gpu::open()?;
    let (stream, kernel) = (gpu.device.stream()?, gpu.module.kernel("count_blocks")?);
    let blocks = kernel.resident_blocks(256, 0)?;
    let (mut count, mut seen) = (stream.zeros::<u32>(1)?, stream.zeros::<u32>(blocks as usize)?);
    let mut launch = |blocks: u32| unsafe {
        kernel.launch(
            &stream,
            LaunchConfig::new(blocks, 256).cooperative(),
            (&mut count, &mut seen),
        )
    };
    launch(blocks)?;
    assert!(launch(blocks + 1).is_err());
    assert_eq!(stream.download(&seen)?, vec![blocks; blocks as usize]);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn a_dependent_kernel_starts_early_only_on_request() -> Result<()> {
    let gpu = Gpu::open()?;
    require(gpu.device.capability()? >= (9, 0), "compute capability 9.0");
    let (first, second) = (gpu.module.kernel("early_trigger")?, gpu.module.kernel("dependent")?);
    let (stream, plain) = (gpu.device.stream()?, LaunchConfig::new(1, 1));
    for (config, expected) in [(plain, 10), (plain.programmatic_dependent(), 20)] {
        let (mut x, mut has_started) = (stream.zeros::<i32>(1)?, stream.zeros::<i32>(1)?);
        unsafe { first.launch(&stream, plain, (100, &mut x, &mut has_started)) }?;
        let mut arguments = ArgumentList::new();
        unsafe { second.launch(&stream, config, arguments.push(&mut x).push(&mut has_started)) }?;
        assert_eq!(stream.download(&x)?, [expected]);
    }

    // An update of a graph changes that too.
    let (mut graph, ()) = stream.capture(|| Result::<_>::Ok(()))?;
    for (config, expected) in [(plain, 10), (plain.programmatic_dependent(), 20), (plain, 10)] {
        let (mut x, mut has_started) = (stream.zeros::<i32>(1)?, stream.zeros::<i32>(1)?);
        graph.update(&stream, || unsafe {
            first.launch(&stream, plain, (100, &mut x, &mut has_started))?;
            second.launch(&stream, config, (&mut x, &mut has_started))
        })?;
        unsafe { graph.launch(&stream) }?;
        assert_eq!(stream.download(&x)?, [expected], "{config:?}");
    }
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn tensor_maps_load_and_store_a_tile() -> Result<()> {
    let gpu = Gpu::open()?;
    require(gpu.device.capability()? >= (9, 0), "compute capability 9.0");
    let (stream, kernel) = (gpu.device.stream()?, gpu.module.kernel("move_tile")?);
    let (x, mut y) = (stream.upload(&Vec::from_iter(0..36))?, stream.zeros::<i32>(8)?);
    let from = TensorMapBuilder::tiled([7, 3], [4, 2]).strides([1, 12]).build(x.view())?;
    let mut to = TensorMapBuilder::tiled([4, 2], [4, 2]).build_mut(y.view_mut())?;
    unsafe { kernel.launch(&stream, LaunchConfig::new(1, 1), (&from, &mut to)) }?;
    assert_eq!(stream.download(&y)?, [16, 17, 18, 0, 28, 29, 30, 0]);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn an_attribute_that_the_driver_refuses_is_an_error() -> Result<()> {
    let gpu = Gpu::open()?;
    let kernel = gpu.module.kernel("increment")?;
    for number in (32..100).chain([i32::MAX, -1]) {
        assert!(kernel.set_attribute(CUfunction_attribute(number as _), 0).is_err());
        assert!(kernel.attribute(CUfunction_attribute(number as _)).is_err());
    }
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn globals_are_written_and_read_after_the_kernels() -> Result<()> {
    let gpu = Gpu::open()?;
    let (first, second) = (gpu.device.stream()?, gpu.device.stream()?);
    let weights = gpu.module.global::<i32>("&tables::weights")?;
    let (total, weigh) = (gpu.module.global::<i32>("total")?, gpu.module.kernel("weigh")?);
    assert_eq!(weights.read(&first)?, [1, 2, 3]);
    unsafe { weights.write(&first, &[10, 20, 30]) }?;
    unsafe { weigh.launch(&second, LaunchConfig::new(1, 1), 100) }?;
    assert_eq!(total.read(&first)?, [60]);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn a_cached_image_runs_and_its_module_may_go_first() -> Outcome {
    let (gpu, cache) = (Gpu::open()?, tempfile::tempdir()?);
    let source = "extern \"C\" __global__ void k(int *x) { __nanosleep(1000000); *x += N; }";
    let compiler = Compiler::new("k.cu", source).option("-DN=3").cache(Some(cache.path()));
    let stream = gpu.device.stream()?;
    let mut x = stream.zeros::<i32>(1)?;
    for _ in 0..2 {
        let kernel = compiler.load(&gpu.device)?.kernel("k")?;
        unsafe { kernel.launch(&stream, LaunchConfig::new(1, 1), &mut x) }?;
    }
    assert_eq!((stream.download(&x)?, cache.path().read_dir()?.count()), (vec![6], 1));
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn ptx_loads_without_its_nul_and_a_mistake_in_it_is_logged() -> Result<()> {
    let gpu = Gpu::open()?;
    let ptx = SAXPY_PTX.trim_end_matches('\0');
    unsafe { Module::load(&gpu.device, ptx.as_bytes()) }?.kernel("saxpy")?;
    let error = unsafe { Module::load(&gpu.device, ptx.replace("ret;", "nonsense;").as_bytes()) };
    let error = error.unwrap_err();
    assert!(error.log().is_some_and(|log| log.contains("nonsense")), "{error:?}");
    Ok(())
}
