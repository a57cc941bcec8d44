//! Solves the saxpy problem on the CPU and with cudarc, for the cases to compare bits with.

use cudarc::driver::{CudaContext, LaunchConfig, PushKernelArg};
use cudarc::nvrtc::Ptx;

use crate::common::Outcome;

pub const A: f32 = 1.0 / 3.0;
/// Not a multiple of `THREADS`, so that the last block is partly idle.
pub const N: u32 = 10_007;
pub const THREADS: u32 = 256;
pub const BLOCKS: u32 = N.div_ceil(THREADS);

pub fn x() -> Vec<f32> {
    (0..N).map(|i| (i as f32 + 0.5).sqrt()).collect()
}

pub fn y() -> Vec<f32> {
    (0..N).map(|i| 40.0 - i as f32 / 97.0).collect()
}

/// What `y` becomes after the kernel has run so many times.
pub fn on_cpu(y: &[f32], times: usize) -> Vec<u32> {
    let repeat = |(x, &y)| (0..times).fold(y, |y, _| A.mul_add(x, y)).to_bits();
    x().into_iter().zip(y).map(repeat).collect()
}

pub fn through_cudarc(cubin: &[u8]) -> Outcome<Vec<u32>> {
    let context = CudaContext::new(0)?;
    let stream = context.default_stream();
    let saxpy = context.load_module(Ptx::from_binary(cubin.to_vec()))?.load_function("saxpy")?;
    let (x, mut y) = (stream.clone_htod(&x())?, stream.clone_htod(&y())?);
    let shape =
        LaunchConfig { grid_dim: (BLOCKS, 1, 1), block_dim: (THREADS, 1, 1), shared_mem_bytes: 0 };
    unsafe { stream.launch_builder(&saxpy).arg(&A).arg(&x).arg(&mut y).arg(&N).launch(shape) }?;
    let result = stream.clone_dtoh(&y)?;
    stream.synchronize()?;
    Ok(result.into_iter().map(f32::to_bits).collect())
}
