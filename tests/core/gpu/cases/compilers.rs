//! Runs a kernel from each compiler library of the toolkit.

use super::cuda::nvfatbin::checked as fatbin;
use super::cuda::nvjitlink::{checked as link, nvJitLinkHandle, nvJitLinkInputType};
use super::cuda::nvrtc::checked as nvrtc;
use super::cuda::nvvm::checked as nvvm;
use super::gpu::compile;
use super::prelude::*;

const CALLER: &str = r#"
    __device__ float step(float a, float x, float y);
    extern "C" __global__ void saxpy(float a, const float *x, float *y, unsigned n) {
        unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
        if (i < n) y[i] = step(a, x[i], y[i]);
    }"#;
const CALLEE: &str = "__device__ float step(float a, float x, float y) { return fmaf(a, x, y); }";

#[test]
#[ignore = "needs a GPU"]
fn nvrtc() -> Outcome {
    let gpu = Gpu::first()?;
    assert_eq!(nvrtc::nvrtcVersion()?.0, gpu.major);
    gpu.check_saxpy(&gpu.compile(KERNELS)?)
}

#[test]
#[ignore = "needs a GPU"]
fn nvjitlink_with_lto() -> Outcome {
    let gpu = Gpu::first()?;
    assert_eq!(link::nvJitLinkVersion()?.0 as i32, gpu.major);
    let arch = gpu.arch_option()?;
    let mut linker = nvJitLinkHandle::default();
    unsafe {
        link::nvJitLinkCreate(&mut linker, &[c"-lto", &arch])?;
        for (source, name) in [(CALLER, c"caller"), (CALLEE, c"callee")] {
            let unit = compile(source, &[c"-dlto", c"-rdc=true", &arch], nvrtc::nvrtcGetLTOIR)?;
            let kind = nvJitLinkInputType::NVJITLINK_INPUT_LTOIR;
            link::nvJitLinkAddData(linker, kind, &unit, name)?;
        }
        if let Err(error) = link::nvJitLinkComplete(linker) {
            panic!("{error}\n{}", link::nvJitLinkGetErrorLog(linker)?);
        }
        let cubin = link::nvJitLinkGetLinkedCubin(linker)?;
        link::nvJitLinkDestroy(&mut linker)?;
        gpu.check_saxpy(&cubin)
    }
}

#[test]
#[ignore = "needs a GPU"]
fn nvfatbin() -> Outcome {
    let gpu = Gpu::first()?;
    assert_eq!(fatbin::nvFatbinVersion()?.0 as i32, gpu.major);
    let own = gpu.architecture()?;
    let foreign = if own < 90 { 90 } else { 75 };
    unsafe {
        let mut bundle = fatbin::nvFatbinCreate(&[c"-compress=true"])?;
        // The driver has to pass over the first.
        for architecture in [foreign, own] {
            let option = c_string(format!("-arch=sm_{architecture}"));
            let cubin = compile(KERNELS, &[&option], nvrtc::nvrtcGetCUBIN)?;
            let architecture = c_string(architecture.to_string());
            fatbin::nvFatbinAddCubin(bundle, &cubin, &architecture, c"kernels")?;
        }
        let image = fatbin::nvFatbinGet(bundle)?;
        fatbin::nvFatbinDestroy(&mut bundle)?;
        gpu.check_saxpy(&image)
    }
}

#[test]
#[ignore = "needs a GPU"]
fn nvvm() -> Outcome {
    let gpu = Gpu::first()?;
    unsafe {
        let mut program = nvvm::nvvmCreateProgram()?;
        nvvm::nvvmAddModuleToProgram(program, include_bytes!("../saxpy.ll"), Some(c"saxpy.ll"))?;
        if let Err(error) = nvvm::nvvmCompileProgram(program, &[c"-arch=compute_75"]) {
            panic!("{error}\n{}", nvvm::nvvmGetProgramLog(program)?);
        }
        let ptx = nvvm::nvvmGetCompiledResult(program)?;
        nvvm::nvvmDestroyProgram(&mut program)?;
        // NVVM's file name is the same in both majors, so only its output tells which was loaded.
        let release = format!("release {}.", gpu.major);
        assert!(String::from_utf8_lossy(&ptx).contains(&release), "the PTX is not of {release}x");
        assert_eq!(ptx.last(), Some(&0));
        gpu.check_saxpy(&ptx)
    }
}
