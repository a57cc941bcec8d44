//! Uses the launchers of `fixtures/launchers` as docs/reference/launchers.md shows. It is compiled and never run.

#![allow(unused)]

mod core_arch;
mod core_host_code;
mod core_source;
mod cudarc_arch;
mod cudarc_module;

fn main() {}

/// What is the same in both flavours.
macro_rules! launches {
    () => {
        fn launches(
            kernels: &Kernels,
            stream: &Stream,
            config: LaunchConfig,
            (x, mut y): (Buffer<f32>, Buffer<f32>),
            (whole, mut total): (Buffer<i32>, Buffer<i32>),
            (mut all, rows): (Buffer<Particle>, Buffer<DevicePtr<f32>>),
        ) -> Result<(), Box<dyn std::error::Error>> {
            let _: (i32, f32, [Mode; 3]) = (TILE, DAMPING, [Mode::Add, Mode::Multiply, Mode(7)]);
            let mut word = Word::default();
            word.set_real(word.whole() as f32);
            let velocity = float4 { x: 1.0, y: 2.0, z: 3.0, w: 4.0 };
            let (weights, mode) = (DevicePtr::<f32>::null(), Mode::Add);
            let push = Particle { alive: 1u8, mass: 1f64, velocity, weights, mode, word, ..Default::default() };
            let _: (Kernels, bool) = (kernels.clone(), push == push);
            let (half, brain, byte) = (half::f16::ONE, half::bf16::ONE, __nv_fp8_e4m3(0x40u8));
            unsafe {
                let () = kernels.saxpy(stream, config, 2f32, &x, &mut y, 4i32)?;
                kernels.saxpy(stream, config, 2.0, DevicePtr::null(), DevicePtr::null(), 4)?;
                kernels.numbers(stream, config, true, 1i8, 1i64, 1usize, half, brain, byte)?;
                kernels.bytes(stream, config, &x, &mut total, &rows)?;
                kernels.physics_step(stream, config, push, &mut all, mode)?;
                kernels.sum_f32(stream, config, &x, &mut y)?;
                kernels.sum_int_2(stream, config, &whole, &mut total)?;
            }
            Ok(())
        }
    };
}

macro_rules! on_core {
    ($name:ident, $launchers:ident) => {
        mod $name {
            use crate::$launchers::*;
            use ctk_core::{Buffer, Device, DevicePtr, Kernel, LaunchConfig, Module, Stream};

            launches!();

            fn loading(gpu: &Device, stream: &Stream, mut y: Buffer<f32>) -> ctk_core::Result<()> {
                let kernels: Kernels = Kernels::load(gpu)?;
                let module: &Module = kernels.module();
                let _: (Kernels, &Entry) = (Kernels::from_module(module)?, &kernels.saxpy);
                let _: &Kernel = kernels.saxpy.get()?;
                let (config, x) = (LaunchConfig::for_elements(4), y.ptr_mut(stream)?);
                unsafe { kernels.saxpy(stream, config, 2.0, x, y.slice_mut(1..)?, 3) }
            }
        }
    };
}

macro_rules! on_cudarc {
    ($name:ident, $launchers:ident) => {
        mod $name {
            use crate::$launchers::*;
            use cudarc::driver::{CudaFunction, CudaModule, CudaSlice as Buffer, DevicePtrMut, LaunchConfig};
            use std::sync::Arc;
            type Stream = Arc<cudarc::driver::CudaStream>;

            launches!();

            fn loading(module: &Arc<CudaModule>, stream: &Stream, mut y: Buffer<f32>) -> Result<(), LoadError> {
                let kernels: Kernels = Kernels::from_module(module)?;
                let _: (&Arc<CudaModule>, &CudaFunction) = (kernels.module(), kernels.saxpy.get()?);
                let x: DevicePtr<f32> = DevicePtr::from_raw(y.device_ptr_mut(stream).0);
                let config = LaunchConfig::for_num_elems(4);
                Ok(unsafe { kernels.saxpy(stream, config, 2.0, x, &mut y.slice_mut(1..), 3) }?)
            }
        }
    };
}

on_core!(compiled_at_load, core_source);
on_core!(embedded, core_arch);
on_cudarc!(from_a_module, cudarc_module);
on_cudarc!(embedded_for_cudarc, cudarc_arch);

fn load_for_cudarc(context: &std::sync::Arc<cudarc::driver::CudaContext>) -> Result<(), Box<dyn std::error::Error>> {
    let _: cudarc_arch::Kernels = cudarc_arch::Kernels::load(context)?;
    Ok(())
}

fn load_with_host_code(gpu: &ctk_core::Device) -> ctk_core::Result<core_host_code::Kernels> {
    core_host_code::Kernels::load(gpu)
}
