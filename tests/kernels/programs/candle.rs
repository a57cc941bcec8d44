//! Runs five of candle's kernels.

use ctk_core::{Device, DevicePtr, LaunchConfig};
use cudarc::driver::{self, CudaContext};
use half::bf16;

use crate::{Outcome, affine_core, fill_core, reduce_core, sort_cudarc, ternary_cudarc};

pub fn on_core() -> Outcome {
    let gpu = Device::new(0)?;
    let (stream, four) = (gpu.stream()?, LaunchConfig::for_elements(4));

    // As candle does: no strides, and one buffer as both input and output.
    let mut x = stream.upload(&[1f32, 2., 3., 4.])?;
    let (both, affine) = (x.ptr_mut(&stream)?, affine_core::Kernels::load(&gpu)?);
    unsafe { affine.affine_f32(&stream, four, 4, 1, DevicePtr::null(), both, both, 0.5, -1.) }?;
    let shifted = [-0.5, 0., 0.5, 1.];
    assert_eq!(stream.download(&x)?, shifted);

    let (mut y, row) = (stream.zeros(4)?, LaunchConfig::new(1, (1, 32)));
    unsafe { reduce_core::Kernels::load(&gpu)?.softmax_f32(&stream, row, &x, &mut y, 4) }?;
    let total: f32 = shifted.map(f32::exp).iter().sum();
    for (found, x) in stream.download(&y)?.into_iter().zip(shifted) {
        assert!((found - x.exp() / total).abs() < 1e-6, "{found}");
    }

    let mut z = stream.zeros(4)?;
    unsafe { fill_core::Kernels::load(&gpu)?.fill_bf16(&stream, four, &mut z, bf16::PI, 3) }?;
    assert_eq!(stream.download(&z)?, [bf16::PI, bf16::PI, bf16::PI, bf16::ZERO]);
    Ok(())
}

pub fn on_cudarc() -> Outcome {
    let context = CudaContext::new(0)?;
    let stream = context.default_stream();
    let four =
        driver::LaunchConfig { grid_dim: (1, 1, 1), block_dim: (4, 1, 1), shared_mem_bytes: 16 };

    let (x, mut order) = (stream.clone_htod(&[3f32, 1., 4., 2.])?, stream.alloc_zeros(4)?);
    unsafe {
        sort_cudarc::Kernels::load(&context)?.asort_asc_f32(&stream, four, &x, &mut order, 4, 4)
    }?;
    assert_eq!(stream.clone_dtoh(&order)?, [1, 3, 0, 2]);

    // The length, and then the stride of each of the three inputs.
    let (shape, zeros) = (stream.clone_htod(&[4usize, 1, 1, 1])?, stream.alloc_zeros::<f32>(4)?);
    let (ternary, mut out) = (ternary_cudarc::Kernels::load(&context)?, stream.alloc_zeros(4)?);
    unsafe {
        ternary.where_u32_f32(&stream, four, 4, 1, &shape, &order, x.slice(..), &zeros, &mut out)
    }?;
    assert_eq!(stream.clone_dtoh(&out)?, [3., 1., 0., 2.]);
    Ok(())
}
