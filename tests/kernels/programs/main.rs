//! Runs generated launchers on the first GPU. `--bench` times them too. gpu.rs writes the modules.

mod bench;
mod candle;
mod mistral;
mod own_builds;
mod project;

include!("modules.rs");

use std::process::{Command, ExitCode};
use std::{env, fs, panic};

use ctk_core::{Device, ErrorKind, LaunchConfig};
use cudarc::driver::CudaContext;
use cudarc::nvrtc::Ptx;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// The golden cases over one generated module, with the few calls in which the flavours differ.
macro_rules! cases {
    ($name:ident, $launchers:ident, core) => {
        cases!($name, $launchers, {
            use ctk_core::{Buffer, DevicePtr, LaunchConfig, Stream, bytemuck::Pod};
            fn up<T: Pod>(stream: &Stream, values: &[T]) -> Buffer<T> {
                stream.upload(values).unwrap()
            }
            fn down<T: Pod>(stream: &Stream, buffer: &Buffer<T>) -> Vec<T> {
                stream.download(buffer).unwrap()
            }
            fn address<T: Pod>(stream: &Stream, buffer: &Buffer<T>) -> DevicePtr<T> {
                buffer.ptr(stream).unwrap()
            }
            fn tail<T: Pod>(buffer: &mut Buffer<T>) -> ctk_core::ViewMut<'_, T> {
                buffer.slice_mut(1..).unwrap()
            }
            fn threads(count: u32) -> LaunchConfig {
                LaunchConfig::new(1, count)
            }
            fn largest_block(entry: &Entry) -> i32 {
                entry.get().unwrap().max_block_size().unwrap() as i32
            }
        });
    };
    ($name:ident, $launchers:ident, cudarc) => {
        cases!($name, $launchers, {
            use cudarc::driver::{self, CudaSlice, DeviceRepr, LaunchConfig};
            type Stream = std::sync::Arc<driver::CudaStream>;
            fn up<T: DeviceRepr>(stream: &Stream, values: &[T]) -> CudaSlice<T> {
                stream.clone_htod(values).unwrap()
            }
            fn down<T: DeviceRepr>(stream: &Stream, buffer: &CudaSlice<T>) -> Vec<T> {
                stream.clone_dtoh(buffer).unwrap()
            }
            fn address<T>(stream: &Stream, buffer: &CudaSlice<T>) -> DevicePtr<T> {
                DevicePtr::from_raw(driver::DevicePtr::device_ptr(buffer, stream).0)
            }
            fn tail<T>(buffer: &mut CudaSlice<T>) -> driver::CudaViewMut<'_, T> {
                buffer.slice_mut(1..)
            }
            fn threads(count: u32) -> LaunchConfig {
                LaunchConfig { grid_dim: (1, 1, 1), block_dim: (count, 1, 1), shared_mem_bytes: 0 }
            }
            fn largest_block(entry: &Entry) -> i32 {
                entry.get().unwrap().max_threads_per_block().unwrap()
            }
        });
    };
    ($name:ident, $launchers:ident, { $($helpers:item)* }) => {
        mod $name {
            use crate::$launchers::*;
            $($helpers)*
            include!("cases.rs");
        }
    };
}

cases!(on_core, golden_core, core);
cases!(on_cudarc, golden_cudarc, cudarc);
cases!(on_embedded_core, embedded_core, core);
cases!(on_embedded_cudarc, embedded_cudarc, cudarc);

fn main() -> ExitCode {
    if env::args().any(|it| it == "--without-nvrtc") {
        without_nvrtc().unwrap();
        return ExitCode::SUCCESS;
    }
    let mut cases: Vec<(&str, Case)> = vec![
        ("compiled on first use", compiled_on_first_use),
        ("embedded, with no NVRTC to be found", embedded),
        ("built by nvcc", own_builds::golden),
        ("built by nvcc, with symbols of its own", own_builds::other_symbols),
        ("every small case loads", every_case_loads),
        ("two sources, compiled on first use", project::compiled_at_load),
        ("two sources, embedded by nvcc", project::embedded_by_nvcc),
        ("two sources on cudarc", project::on_cudarc),
        ("three of mistral.rs's through launchers", mistral::through_launchers),
        ("two of mistral.rs's through host functions", mistral::through_host_functions),
        ("edited sources", edited_sources),
        ("a module with other parameters", other_parameters),
        ("two streams of cudarc", two_streams),
        ("three of candle's on ctk-core", candle::on_core),
        ("two of candle's on cudarc", candle::on_cudarc),
    ];
    if env::args().any(|it| it == "--bench") {
        cases.push(("typed against written by hand", bench::run));
    }
    let mut status = ExitCode::SUCCESS;
    for (name, case) in cases {
        match panic::catch_unwind(|| case().map_err(|it| it.to_string())) {
            Ok(Ok(())) => println!("ok       kernels: {name}"),
            Ok(Err(need)) if need == NO_NVCC => println!("not run  kernels: {name}: {need}"),
            failure => {
                println!("FAILED   kernels: {name}: {failure:?}");
                status = ExitCode::FAILURE;
            }
        }
    }
    status
}

type Case = fn() -> Outcome;

fn compiled_on_first_use() -> Outcome {
    let gpu = Device::new(0)?;
    let (kernels, stream) = (golden_core::Kernels::load(&gpu)?, gpu.stream()?);
    on_core::all(&kernels, &stream)?;
    on_core::instantiated(&kernels, &stream)
}

fn embedded() -> Outcome {
    let mut again = Command::new(env::current_exe()?);
    assert!(again.arg("--without-nvrtc").env("CTK_NVRTC_PATH", "/nowhere").status()?.success());
    Ok(())
}

fn without_nvrtc() -> Outcome {
    let (gpu, context) = (Device::new(0)?, CudaContext::new(0)?);
    assert!(golden_core::Kernels::load(&gpu).is_err());
    let (kernels, stream) = (embedded_core::Kernels::load(&gpu)?, gpu.stream()?);
    on_embedded_core::all(&kernels, &stream)?;
    on_embedded_core::instantiated(&kernels, &stream)?;
    let (kernels, stream) = (embedded_cudarc::Kernels::load(&context)?, context.new_stream()?);
    on_embedded_cudarc::all(&kernels, &stream)?;
    on_embedded_cudarc::instantiated(&kernels, &stream)?;
    assert!(!fs::read_to_string("/proc/self/maps")?.contains("libnvrtc"));
    Ok(())
}

const NO_NVCC: &str = "needs nvcc";

fn edited_sources() -> Outcome {
    let gpu = Device::new(0)?;
    let stream = gpu.stream()?;
    let mut x = stream.zeros(1)?;
    unsafe { body_core::Kernels::load(&gpu)?.set(&stream, LaunchConfig::new(1, 1), &mut x, 4) }?;
    assert_eq!(stream.download(&x)?, [5]);

    let error = signature_core::Kernels::load(&gpu).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Stale);
    assert!(error.to_string().contains("run `codegen kernels --out signature_core.rs`"), "{error}");
    // The header that it has gained is not among those that the launchers include.
    assert_eq!(header_core::Kernels::load(&gpu).unwrap_err().kind(), ErrorKind::Stale);
    assert_eq!(broken_core::Kernels::load(&gpu).unwrap_err().kind(), ErrorKind::Compile);
    Ok(())
}

fn other_parameters() -> Outcome {
    let gpu = Device::new(0)?;
    let image = ctk_core::Compiler::new("k.cu", include_str!("signature.cu")).compile(&gpu)?;
    let error = signature_core::Kernels::from_module(&image.load(&gpu)?).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Stale);
    let module = CudaContext::new(0)?.load_module(Ptx::from_binary(image.bytes().to_vec()))?;
    let error = signature_cudarc::Kernels::from_module(&module).unwrap_err();
    assert!(error.to_string().contains("`set` takes [8, 8] bytes, not [8, 4]"), "{error}");
    Ok(())
}

/// A launcher must tell cudarc of each use, or these launches would overlap and lose updates.
fn two_streams() -> Outcome {
    let context = CudaContext::new(0)?;
    let kernels = embedded_cudarc::Kernels::load(&context)?;
    let streams = [context.new_stream()?, context.new_stream()?];
    let count = 1 << 24;
    let mut x = streams[0].clone_htod(&vec![1; count])?;
    let config = cudarc::driver::LaunchConfig::for_num_elems(count as u32);
    for (stream, by) in streams.iter().cycle().zip([3; 16]) {
        unsafe { kernels.scale_i32(stream, config, &mut x, by) }?;
    }
    assert!(streams[0].clone_dtoh(&x)?.iter().all(|it| *it == 3i32.pow(16)));
    Ok(())
}
