//! Compiles a kernel with NVRTC, and runs it on the first GPU.

use ctk_bindings::v13_3::driver::{CUdevice_attribute as Attr, CUstream, checked::*};
use ctk_bindings::v13_3::nvrtc::checked::*;
use std::{error::Error, ffi::CStr, ffi::CString, ptr::null_mut};

const SOURCE: &CStr = cr#"extern "C" __global__ void saxpy(float a, const float *x, float *y) {
    y[threadIdx.x] += a * x[threadIdx.x];
}"#;

fn main() -> Result<(), Box<dyn Error>> {
    cuInit(0)?;
    let gpu = cuDeviceGet(0)?;
    let major = cuDeviceGetAttribute(Attr::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, gpu)?;
    let minor = cuDeviceGetAttribute(Attr::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, gpu)?;
    let (mut a, x, mut y) = (2.0f32, [1.0f32, 2.0, 3.0, 4.0], [10.0f32, 20.0, 30.0, 40.0]);
    let size = size_of_val(&x);

    unsafe {
        let program = nvrtcCreateProgram(SOURCE, Some(c"saxpy.cu"), &[], &[])?;
        nvrtcCompileProgram(program, &[&CString::new(format!("-arch=sm_{major}{minor}"))?])?;
        let cubin = nvrtcGetCUBIN(program)?;

        cuCtxSetCurrent(cuDevicePrimaryCtxRetain(gpu)?)?;
        let saxpy = cuModuleGetFunction(cuModuleLoadData(cubin.as_ptr().cast())?, c"saxpy")?;
        let (mut gpu_x, mut gpu_y) = (cuMemAlloc(size)?, cuMemAlloc(size)?);
        cuMemcpyHtoD(gpu_x, x.as_ptr().cast(), size)?;
        cuMemcpyHtoD(gpu_y, y.as_ptr().cast(), size)?;

        let mut args = [(&raw mut a).cast(), (&raw mut gpu_x).cast(), (&raw mut gpu_y).cast()];
        let stream = CUstream::default();
        cuLaunchKernel(saxpy, 1, 1, 1, 4, 1, 1, 0, stream, args.as_mut_ptr(), null_mut())?;
        cuMemcpyDtoH(y.as_mut_ptr().cast(), gpu_y, size)?;
    }

    assert_eq!(y, [12.0, 24.0, 36.0, 48.0]);
    println!("{y:?} from {}", cuDeviceGetName(gpu)?);
    Ok(())
}
