//! Uses the launchers of `fixtures/launchers-2`, which have several sources, generic methods,
//! variables and host functions. It is compiled and never run.

#![allow(unused)]

mod core_arch;
mod core_source;
mod cudarc_module;
mod host_functions;

fn main() {}

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// What is the same in both flavours.
macro_rules! generic {
    () => {
        fn layer<T: Element>(
            kernels: &Kernels,
            stream: &Stream,
            config: LaunchConfig,
            (x, a): (&mut Buffer<T>, T),
        ) -> crate::Result {
            let _: [&Entry; 2] = [<T as ScaleElement>::kernel(kernels), <T as ShiftElement>::kernel(kernels)];
            unsafe { kernels.scale(stream, config, &mut *x, a) }?;
            Ok(unsafe { kernels.shift(stream, config, x, 1f32) }?)
        }

        fn layers(
            kernels: &Kernels,
            stream: &Stream,
            config: LaunchConfig,
            (mut floats, mut halves): (Buffer<f32>, Buffer<half::f16>),
        ) -> crate::Result {
            layer(kernels, stream, config, (&mut floats, 2.0))?;
            layer(kernels, stream, config, (&mut halves, half::f16::ONE))?;
            unsafe { kernels.scale_float(stream, config, &mut floats, 2.0) }?;
            Ok(unsafe { kernels.shift_f16(stream, config, &mut halves, 2.0) }?)
        }
    };
}

macro_rules! on_core {
    ($name:ident, $launchers:ident) => {
        mod $name {
            use crate::$launchers::*;
            use ctk_core::{Buffer, Device, Global, LaunchConfig, Module, Stream};

            generic!();

            fn loading(gpu: &Device) -> ctk_core::Result<()> {
                let kernels = Kernels::load(gpu)?;
                let [first, second]: &[Module; 2] = kernels.modules();
                let _: [Kernels; 2] = [Kernels::from_modules([first, second])?, Kernels::from_module(first)?];
                let _: (Global<f32>, Global<i32>) = (kernels.cfg_gain()?, kernels.counts()?);
                Ok(())
            }
        }
    };
}

on_core!(compiled_at_load, core_source);
on_core!(embedded, core_arch);

mod on_cudarc {
    use crate::cudarc_module::*;
    use cudarc::driver::{CudaModule, CudaSlice as Buffer, LaunchConfig};
    use std::sync::Arc;
    type Stream = Arc<cudarc::driver::CudaStream>;

    generic!();

    fn loading(module: &Arc<CudaModule>, stream: &Stream) -> crate::Result {
        let kernels = Kernels::from_modules([module, module])?;
        let _: &[Arc<CudaModule>; 2] = kernels.modules();
        let counts: Global<i32> = kernels.counts(stream)?;
        let values: Vec<i32> = counts.read(stream)?;
        Ok(unsafe { counts.write(stream, &values) }?)
    }
}

fn call_the_host_function(x: *mut f32, stream: &ctk_core::Stream) -> i32 {
    let shape = host_functions::Shape { rows: 1i32, columns: 2i32 };
    unsafe { host_functions::double_all(x, shape, stream.raw()) }
}
