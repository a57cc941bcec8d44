//! Gives launchers the images that this machine's nvcc builds, as a user's own build would.

use std::process::Command;
use std::{env, fs};

use ctk_core::{Device, ErrorKind, LaunchConfig, Module};
use cudarc::driver::CudaContext;
use cudarc::nvrtc::Ptx;

use crate::{
    NO_NVCC, Outcome, golden_core, golden_cudarc, int64_instance_core, int64_instance_nvcc_core, on_core,
    on_cudarc, static_function_argument_nvcc_core, unnamed_namespace_nvcc_core,
};

/// The first of the files is the source.
fn cubin(files: &[(&str, &str)]) -> Outcome<Vec<u8>> {
    let folder = env::temp_dir().join(format!("ctk-kernels-{}", std::process::id()));
    fs::create_dir(&folder)?;
    files.iter().try_for_each(|(name, text)| fs::write(folder.join(name), text))?;
    let nvcc = env::var("CUDA_HOME").map_or("nvcc".into(), |home| format!("{home}/bin/nvcc"));
    let built = Command::new(nvcc).args(["-cubin", "-arch=native", "-o", "out", files[0].0]).current_dir(&folder).status();
    let cubin = fs::read(folder.join("out"));
    fs::remove_dir_all(&folder)?;
    assert!(built.map_err(|_| NO_NVCC)?.success());
    Ok(cubin?)
}

fn module(gpu: &Device, cubin: &[u8]) -> Outcome<Module> {
    // SAFETY: nvcc wrote it.
    Ok(unsafe { Module::load(gpu, cubin) }?)
}

pub fn golden() -> Outcome {
    let cubin = cubin(&[("golden.cu", include_str!("golden.cu")), ("shapes.cuh", include_str!("shapes.cuh"))])?;
    let gpu = Device::new(0)?;
    let kernels = golden_core::Kernels::from_module(&module(&gpu, &cubin)?)?;
    on_core::all(&kernels, &gpu.stream()?)?;
    // The source has no such instance of its own.
    assert_eq!(kernels.sum_f32.get().unwrap_err().kind(), ErrorKind::NotFound);

    let context = CudaContext::new(0)?;
    let kernels = golden_cudarc::Kernels::from_module(&context.load_module(Ptx::from_binary(cubin))?)?;
    on_cudarc::all(&kernels, &context.default_stream())?;
    assert!(on_cudarc::instantiated(&kernels, &context.default_stream()).is_err());
    Ok(())
}

pub fn other_symbols() -> Outcome {
    let gpu = Device::new(0)?;
    let (stream, one) = (gpu.stream()?, LaunchConfig::new(1, 1));
    let built = module(&gpu, &cubin(&[("a.cu", include_str!("cases/int64_instance.cu"))])?)?;
    let mut x = stream.upload(&[1i64])?;
    unsafe { int64_instance_core::Kernels::from_module(&built)?.add_long_long(&stream, one, &mut x, 10) }?;
    unsafe { int64_instance_nvcc_core::Kernels::from_module(&built)?.add_long(&stream, one, &mut x, 100) }?;
    assert_eq!(stream.download(&x)?, [111]);

    let built = module(&gpu, &cubin(&[("b.cu", include_str!("cases/unnamed_namespace.cu"))])?)?;
    let mut x = stream.zeros(1)?;
    unsafe { unnamed_namespace_nvcc_core::Kernels::from_module(&built)?.k(&stream, one, &mut x) }?;
    let built = module(&gpu, &cubin(&[("c.cu", include_str!("cases/static_function_argument.cu"))])?)?;
    unsafe { static_function_argument_nvcc_core::Kernels::from_module(&built)?.v1_map_twice(&stream, one, &mut x) }?;
    assert_eq!(stream.download(&x)?, [2.]);
    Ok(())
}
