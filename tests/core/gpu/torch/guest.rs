//! What `host.py` has `ctk-core` do inside a process that runs PyTorch. Each function returns whether
//! it succeeded.

use std::sync::Mutex;

use ctk_core::sys::driver::CUdeviceptr;
use ctk_core::{Buffer, Device, DevicePtr, LaunchConfig, Module, Result};

const SAXPY: &[u8] = include_bytes!("../saxpy.ptx");

static KEPT: Mutex<Vec<Box<dyn Send>>> = Mutex::new(Vec::new());

fn succeeds(step: impl FnOnce(Device) -> Result<bool>) -> bool {
    Device::new(0).and_then(step).inspect_err(|error| eprintln!("{error:?}")).unwrap_or(false)
}

/// Makes one of each owner, for [`work_and_drop`] to drop.
#[unsafe(no_mangle)]
extern "C" fn prepare() -> bool {
    succeeds(|gpu| {
        let stream = gpu.stream()?;
        let (buffer, module) =
            (stream.zeros::<u8>(1 << 28)?, unsafe { Module::load(&gpu, SAXPY) }?);
        let owners = (buffer, module, gpu.pinned::<u8>(64)?, stream.record()?, stream);
        KEPT.lock().unwrap().push(Box::new(owners));
        Ok(true)
    })
}

#[unsafe(no_mangle)]
extern "C" fn work_and_drop() -> bool {
    succeeds(|gpu| {
        KEPT.lock().unwrap().clear();
        let (first, second) = (gpu.stream()?, gpu.stream()?);
        let saxpy = unsafe { Module::load(&gpu, SAXPY) }?.kernel("saxpy")?;
        let (x, mut y) = (first.upload(&[1.0f32; 4])?, first.zeros::<f32>(4)?);
        let (start, mut pinned) = (first.record()?, gpu.pinned::<f32>(4)?);
        let (mut graph, ()) = second.capture(|| {
            unsafe { saxpy.launch(&second, LaunchConfig::new(1, 4), (2.0f32, &x, &mut y, 4)) }?;
            second.copy(&y, &mut pinned)
        })?;
        unsafe { graph.launch(&second) }?;
        second.is_done()?;
        start.is_done()?;
        second.record()?.duration_since(&start)?;
        let is_right = pinned.as_slice()? == [2.0; 4] && first.download(&y)? == [2.0; 4];
        drop((x, y, pinned, graph, saxpy));
        gpu.trim_pool()?;
        Ok(is_right && gpu.pool_idle_bytes()? == 0)
    })
}

/// Uses and drops this many bytes, and waits only for its own stream.
#[unsafe(no_mangle)]
extern "C" fn use_and_drop(bytes: usize) -> bool {
    succeeds(|gpu| {
        let stream = gpu.stream()?;
        drop(stream.zeros::<u8>(bytes)?);
        stream.synchronize()?;
        Ok(gpu.pool_idle_bytes()? <= gpu.pool_idle_limit())
    })
}

/// Fills a tensor that PyTorch works on with its default stream.
#[unsafe(no_mangle)]
extern "C" fn fill_tensor(address: u64, len: usize, value: f32) -> bool {
    succeeds(|gpu| {
        let start = DevicePtr::from_raw(CUdeviceptr(address));
        let mut tensor = unsafe { Buffer::borrow_raw(&gpu.default_stream(), start, len) }?;
        gpu.stream()?.fill(&mut tensor, value).and(Ok(true))
    })
}
