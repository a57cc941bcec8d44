//! Runs kernels of mistral.rs, which its sources launch only from host code, and compares with the CPU.

use ctk_core::{Device, LaunchConfig};
use half::f16;

use crate::{Outcome, mistral_core, mistral_host_core};

const COUNT: usize = 1001;

fn numbers(seed: u32) -> Vec<u32> {
    (0..COUNT as u32).map(|index| (index + seed).wrapping_mul(2_654_435_761)).collect()
}

/// Between -4 and 4.
fn reals(seed: u32) -> Vec<f32> {
    numbers(seed).into_iter().map(|it| (it >> 8) as f32 / (1 << 21) as f32 - 4.).collect()
}

fn assert_gated(found: impl IntoIterator<Item = f32>, gates: &[f32], values: &[f32], tolerance: f32) {
    for ((found, gate), value) in found.into_iter().zip(gates).zip(values) {
        let expected = gate / (1. + (-gate).exp()) * value;
        assert!((found - expected).abs() <= tolerance, "{found} is not {expected}");
    }
}

pub fn through_launchers() -> Outcome {
    let gpu = Device::new(0)?;
    let (kernels, stream) = (mistral_core::Kernels::load(&gpu)?, gpu.stream()?);
    let (config, count) = (LaunchConfig::for_elements(COUNT), COUNT as u32);

    let (a, b, mut out) = (numbers(1), numbers(2), stream.zeros(COUNT)?);
    let (on_a, on_b) = (stream.upload(&a)?, stream.upload(&b)?);
    unsafe { kernels.bitwise_xor__kernel(&stream, config, &on_a, &on_b, &mut out, count) }?;
    assert_eq!(stream.download(&out)?, Vec::from_iter(a.iter().zip(&b).map(|(a, b)| a ^ b)));

    let (wide, mut out) = (Vec::from_iter(a.iter().map(|it| i64::from(*it))), stream.zeros(COUNT)?);
    unsafe { kernels.leftshift_kernel(&stream, config, &stream.upload(&wide)?, &mut out, count, 20) }?;
    assert_eq!(stream.download(&out)?, Vec::from_iter(wide.iter().map(|it| it << 20)));

    let [gates, values] = [3, 4].map(|seed| Vec::from_iter(reals(seed).into_iter().map(f16::from_f32)));
    let (on_gates, on_values, mut out) = (stream.upload(&gates)?, stream.upload(&values)?, stream.zeros(COUNT)?);
    unsafe { kernels.fused_glu_kernel(&stream, config, &on_gates, &on_values, &mut out, count, 0) }?;
    let widened = |halves: Vec<f16>| Vec::from_iter(halves.into_iter().map(f16::to_f32));
    assert_gated(widened(stream.download(&out)?), &widened(gates), &widened(values), 0.02);
    Ok(())
}

pub fn through_host_functions() -> Outcome {
    let gpu = Device::new(0)?;
    let (stream, count) = (gpu.stream()?, COUNT as u32);
    let (gates, values, mut out) = (reals(5), reals(6), stream.zeros::<f32>(COUNT)?);
    let (on_gates, on_values) = (stream.upload(&gates)?, stream.upload(&values)?);
    stream.with_pointers((&on_gates, &on_values, &mut out), |(a, b, out)| unsafe {
        mistral_host_core::fused_glu_f32(a.as_ptr(), b.as_ptr(), out.as_mut_ptr(), count, 0, stream.raw());
        Ok(())
    })?;
    assert_gated(stream.download(&out)?, &gates, &values, 1e-4);

    // This one launches on the default stream.
    let stream = gpu.default_stream();
    let (a, b, mut out) = (numbers(7), numbers(8), stream.zeros::<u32>(COUNT)?);
    stream.with_pointers((&stream.upload(&a)?, &stream.upload(&b)?, &mut out), |(a, b, out)| unsafe {
        mistral_host_core::bitwise_and_u32(a.as_ptr(), b.as_ptr(), out.as_mut_ptr(), count);
        Ok(())
    })?;
    assert_eq!(stream.download(&out)?, Vec::from_iter(a.iter().zip(&b).map(|(a, b)| a & b)));
    Ok(())
}
