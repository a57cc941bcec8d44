//! Nothing waits for more than it must. Each case checks that a slow kernel is still running.

use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};
use std::thread::{self, Thread};

use ctk_core::{Buffer, Event, Module, Result, Stream};

use super::{Gpu, N};
use crate::common::SAXPY_PTX;

/// Starts a long kernel that reads `x`, and gives the event after it.
fn keep_busy(gpu: &Gpu, stream: &Stream, x: &Buffer<i32>) -> Result<Event> {
    gpu.run("slow_copy", stream, (500, x, &mut stream.zeros::<i32>(N)?))?;
    stream.record()
}

#[test]
#[ignore = "needs a GPU"]
fn reads_uploads_and_drops_do_not_wait_for_a_busy_stream() -> Result<()> {
    let gpu = Gpu::open()?;
    let (busy, other) = (gpu.device.stream()?, gpu.device.stream()?);
    let (weights, mut pinned) = (busy.upload(&[7; N])?, gpu.device.pinned::<i32>(N)?);
    let module = unsafe { Module::load(&gpu.device, SAXPY_PTX.as_bytes()) }?;
    busy.synchronize()?;
    let end = keep_busy(&gpu, &busy, &weights)?;

    assert_eq!(other.download(&weights)?, [7; N]);
    let slice = pinned.as_mut_slice()?;
    let upload = |value| {
        slice.fill(value);
        busy.upload(&*slice)
    };
    let uploads = (0..100).map(upload).collect::<Result<Vec<_>>>()?;
    drop((pinned, module));
    assert!(!end.is_done()?);
    for (value, upload) in (0..).zip(&uploads) {
        assert_eq!(other.download(upload)?, [value; N]);
    }
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn a_buffer_that_a_long_kernel_uses_holds_up_no_other_free() -> Result<()> {
    let gpu = Gpu::open()?;
    let (slow, first, second) = (gpu.device.stream()?, gpu.device.stream()?, gpu.device.stream()?);
    let small = first.zeros::<i32>(N)?;
    let end = keep_busy(&gpu, &slow, &small)?;
    second.upload(&small)?;
    drop(small);
    let before = gpu.device.free_memory()?;
    for _ in 0..20 {
        let large = first.zeros::<i32>(1 << 26)?;
        [&first, &second]
            .iter()
            .try_for_each(|reader| reader.upload(large.slice(..1)?).map(drop))?;
        drop(large);
        first.synchronize().and(second.synchronize())?;
    }
    let held = before.saturating_sub(gpu.device.free_memory()?) + gpu.device.pool_idle_bytes()?;
    assert!(held < 600 << 20 && !end.is_done()?, "{held} bytes");
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn an_allocation_that_the_driver_refuses_waits_for_pending_frees() -> Result<()> {
    let gpu = Gpu::open()?;
    let (first, second) = (gpu.device.stream()?, gpu.device.stream()?);
    let hundredth = gpu.device.free_memory()? / 100 / 4;
    for reader in [&first, &second] {
        keep_busy(&gpu, reader, &first.zeros(60 * hundredth)?)?;
        first.zeros::<i32>(75 * hundredth)?;
        first.synchronize()?;
        assert!(gpu.device.pool_idle_bytes()? <= gpu.device.pool_idle_limit());
    }
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn the_pool_keeps_idle_memory_beside_large_weights_until_it_is_trimmed() -> Result<()> {
    let gpu = Gpu::open()?;
    let stream = gpu.device.stream()?;
    let _weights = stream.zeros::<u8>(2 * gpu.device.pool_idle_limit())?;
    drop(stream.zeros::<u8>(128 << 20)?);
    stream.synchronize()?;
    assert!(gpu.device.pool_idle_bytes()? >= 128 << 20);
    gpu.device.trim_pool()?;
    assert!(gpu.device.pool_idle_bytes()? < 64 << 20);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn an_event_is_awaited() -> Result<()> {
    struct Unpark(Thread);
    impl Wake for Unpark {
        fn wake(self: Arc<Self>) {
            self.0.unpark();
        }
    }
    let gpu = Gpu::open()?;
    let (stream, waker) = (gpu.device.stream()?, Waker::from(Arc::new(Unpark(thread::current()))));
    let end = keep_busy(&gpu, &stream, &stream.zeros(N)?)?;
    let (mut awaited, mut sleeps) = (pin!(async { end.await }), 0);
    loop {
        match awaited.as_mut().poll(&mut Context::from_waker(&waker)) {
            Poll::Ready(outcome) => break outcome?,
            Poll::Pending => sleeps += 1,
        }
        thread::park();
    }
    assert!(stream.is_done()? && (1..=2).contains(&sleeps), "{sleeps}");
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn small_uploads_that_share_memory_each_reach_their_own_kernel() -> Result<()> {
    let gpu = Gpu::open()?;
    let (stream, kernel) = (gpu.device.stream()?, gpu.module.kernel("slow_copy")?);
    let mut out = stream.zeros::<i32>(20)?;
    for (index, element) in out.chunks_mut(1)?.enumerate() {
        let arguments = (1, &stream.upload(&[index as i32])?, element, 1);
        unsafe { kernel.launch(&stream, ctk_core::LaunchConfig::new(1, 1), arguments) }?;
    }
    assert_eq!(stream.download(&out)?, Vec::from_iter(0..20));
    Ok(())
}
