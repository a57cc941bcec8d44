//! Slow kernels, which give wrong results unless streams and the host wait for each other.

use std::thread;

use ctk_core::sys::driver::checked::cuCtxGetCurrent;
use ctk_core::{DevicePtr, Result};

use super::{Gpu, N};

#[test]
#[ignore = "needs a GPU"]
fn an_untracked_pointer_does_race() -> Result<()> {
    let gpu = Gpu::open()?;
    let (writer, reader) = (gpu.device.stream()?, gpu.device.stream()?);
    let (mut x, mut y) = (writer.upload(&[7; N])?, reader.zeros::<i32>(N)?);
    gpu.run("slow_copy", &reader, (200, DevicePtr::<i32>::from_raw(x.raw()), &mut y))?;
    writer.fill_zero(&mut x)?;
    assert_eq!(reader.download(&y)?, [0; N], "so the other cases here prove nothing");
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn a_write_and_a_drop_wait_for_every_stream_that_reads() -> Result<()> {
    let gpu = Gpu::open()?;
    let home = gpu.device.stream()?;
    for drops in [false, true] {
        let (mut x, mut copies) = (home.upload(&[7; N])?, Vec::new());
        for milliseconds in [100, 200, 10] {
            let stream = gpu.device.stream()?;
            let mut copy = stream.zeros::<i32>(N)?;
            gpu.run("slow_copy", &stream, (milliseconds, &x, &mut copy))?;
            copies.push(copy);
        }
        if drops {
            drop(x);
            x = home.zeros(N)?;
        }
        home.fill_zero(&mut x)?;
        for copy in &copies {
            assert_eq!(home.download(copy)?, [7; N]);
        }
    }
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn the_host_waits_before_it_reads_writes_or_frees_pinned_memory() -> Result<()> {
    let gpu = Gpu::open()?;
    let stream = gpu.device.stream()?;
    let (x, mut y) = (stream.upload(&[7; N])?, stream.zeros::<i32>(N)?);
    let mut pinned = gpu.device.pinned::<i32>(N)?;
    let delay = |y: &mut _| gpu.run("slow_copy", &stream, (100, &x, y));

    delay(&mut y)?;
    stream.copy(&y, &mut pinned)?;
    assert_eq!(pinned.as_slice()?, [7; N]);

    pinned.as_mut_slice()?.fill(8);
    delay(&mut y)?;
    stream.copy(&pinned, &mut y)?;
    pinned.as_mut_slice()?.fill(9);
    assert_eq!(stream.download(&y)?, [8; N]);

    gpu.run("slow_copy", &stream, (100, &pinned, &mut y))?;
    drop(pinned);
    let _in_its_place = gpu.device.pinned::<i32>(N)?;
    assert_eq!(stream.download(&y)?, [9; N]);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn a_copy_with_a_slice_of_pinned_memory_is_over_when_it_returns() -> Result<()> {
    let gpu = Gpu::open()?;
    let (stream, mut pinned) = (gpu.device.stream()?, gpu.device.pinned::<i32>(N)?);
    let (x, mut y, slice) = (stream.upload(&[7; N])?, stream.zeros(N)?, pinned.as_mut_slice()?);
    gpu.run("slow_copy", &stream, (100, &x, &mut y))?;
    stream.copy(&y, &mut *slice)?;
    assert_eq!(slice, [7; N]);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn threads_without_a_context_work_and_drop() -> Result<()> {
    let gpu = Gpu::open()?;
    let (device, add) = (gpu.device.clone(), gpu.module.kernel("add")?);
    let mut x = device.stream()?.zeros::<i32>(N)?;
    for _ in 0..20 {
        let step = || {
            let (stream, config) = (device.stream()?, ctk_core::LaunchConfig::for_elements(N));
            let mut y = stream.zeros(N)?;
            unsafe { add.launch(&stream, config, (1, &x, &mut y, N as i32)) }?;
            drop((x, stream));
            assert!(cuCtxGetCurrent()?.is_null());
            Result::<_>::Ok(y)
        };
        x = thread::scope(|scope| scope.spawn(step).join().unwrap())?;
    }
    assert_eq!(device.stream()?.download(&x)?, [20; N]);
    Ok(())
}
