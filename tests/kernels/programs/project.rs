//! Runs the launchers of `project/`: two sources, generic methods and variables.

use ctk_core::{Device, LaunchConfig, Stream};
use cudarc::driver::{self, CudaContext};
use half::f16;

use crate::{Outcome, project_core, project_cudarc, project_nvcc_core};

macro_rules! on_core {
    ($name:ident, $launchers:ident) => {
        pub fn $name() -> Outcome {
            use $launchers::*;

            /// One body for every type, with one bound.
            fn twice_plus_one<T: Element>(kernels: &Kernels, stream: &Stream, [two, value]: [T; 2]) -> Outcome<T> {
                let (mut x, mut y, config) = (stream.zeros(4)?, stream.zeros(4)?, LaunchConfig::new(1, 4));
                unsafe {
                    kernels.fill(stream, config, &mut x, value)?;
                    kernels.scale(stream, config, &mut x, two)?;
                    kernels.shift(stream, config, &x, &mut y, 1.0)?;
                }
                Ok(stream.download(&y)?[3])
            }

            let gpu = Device::new(0)?;
            let (kernels, stream, one) = (Kernels::load(&gpu)?, gpu.stream()?, LaunchConfig::new(1, 1));
            assert_eq!(twice_plus_one(&kernels, &stream, [2f32, 3.])?, 7.);
            unsafe { kernels.cfg_gain()?.write(&stream, &[10.]) }?;
            assert_eq!(twice_plus_one(&kernels, &stream, [2., 3.].map(f16::from_f32))?.to_f32(), 61.);
            assert_eq!(kernels.calls()?.read(&stream)?, [0, 2]);

            let (mut x, line) = (stream.zeros(1)?, Line { slope: 3., offset: 1., ..Default::default() });
            unsafe { kernels.slope(&stream, one, &stream.upload(&[line])?, &mut x) }?;
            unsafe { kernels.apply(&stream, one, line, &mut x) }?;
            assert_eq!(stream.download(&x)?, [10.]);
            let mut marks = [stream.zeros(1)?, stream.zeros(1)?];
            unsafe { kernels.scale_mark(&stream, one, scale_Local { count: 5 }, &mut marks[0]) }?;
            unsafe { kernels.shift_mark(&stream, one, shift_Local { low: 1, high: 6 }, &mut marks[1]) }?;
            assert_eq!([stream.download(&marks[0])?, stream.download(&marks[1])?], [[5], [6]]);
            Ok(())
        }
    };
}

on_core!(compiled_at_load, project_core);
on_core!(embedded_by_nvcc, project_nvcc_core);

pub fn on_cudarc() -> Outcome {
    let context = CudaContext::new(0)?;
    let (kernels, stream) = (project_cudarc::Kernels::load(&context)?, context.new_stream()?);
    let four = driver::LaunchConfig { grid_dim: (1, 1, 1), block_dim: (4, 1, 1), shared_mem_bytes: 0 };
    let (mut x, mut y) = (stream.alloc_zeros::<f16>(4)?, stream.alloc_zeros(4)?);
    unsafe {
        assert!(kernels.cfg_gain(&stream)?.write(&stream, &[1., 2.]).is_err());
        kernels.cfg_gain(&stream)?.write(&stream, &[10.])?;
        kernels.fill(&stream, four, &mut x, f16::from_f32(3.))?;
        kernels.scale(&stream, four, &mut x, f16::from_f32(2.))?;
        kernels.shift(&stream, four, &x, &mut y, 1.0)?;
    }
    assert_eq!(stream.clone_dtoh(&y)?, [f16::from_f32(61.); 4]);
    assert_eq!(kernels.calls(&stream)?.read(&stream)?, [0, 1]);
    Ok(())
}
