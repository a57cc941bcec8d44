//! Goes from source to result through the raw layer alone.

use std::ptr::null;

use super::cuda::nvrtc::*;
use super::prelude::*;
use crate::reference::{A, BLOCKS, N, THREADS};

#[test]
#[ignore = "needs a GPU"]
fn saxpy_equals_the_cpu_and_cudarc_bit_for_bit() -> Outcome {
    let _turn = take_turn();
    let (x, y) = (reference::x(), reference::y());
    let size = size_of_val(&x[..]);
    let mut result = vec![0u32; y.len()];
    let mut cubin = Vec::<u8>::new();

    unsafe {
        let (mut device, mut context, mut major, mut minor) = Default::default();
        cuInit(0).result()?;
        cuDeviceGet(&mut device, 0).result()?;
        cuDevicePrimaryCtxRetain(&mut context, device).result()?;
        cuCtxSetCurrent(context).result()?;
        for (value, attribute) in [
            (&mut major, CUdevice_attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
            (&mut minor, CUdevice_attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
        ] {
            cuDeviceGetAttribute(std::ptr::from_mut::<i32>(value), attribute, device).result()?;
        }

        let (source, option) = (c_string(KERNELS), c_string(format!("-arch=sm_{major}{minor}")));
        let (mut program, mut length) = Default::default();
        nvrtcCreateProgram(&mut program, source.as_ptr(), null(), 0, null(), null()).result()?;
        nvrtcCompileProgram(program, 1, &option.as_ptr()).result()?;
        nvrtcGetCUBINSize(program, &mut length).result()?;
        cubin.resize(length, 0);
        nvrtcGetCUBIN(program, cubin.as_mut_ptr().cast()).result()?;
        nvrtcDestroyProgram(&mut program).result()?;

        let (mut module, mut saxpy, mut gpu_x, mut gpu_y, stream) = Default::default();
        cuModuleLoadData(&mut module, cubin.as_ptr().cast()).result()?;
        cuModuleGetFunction(&mut saxpy, module, c"saxpy".as_ptr()).result()?;
        cuMemAlloc(&mut gpu_x, size).result()?;
        cuMemAlloc(&mut gpu_y, size).result()?;
        cuMemcpyHtoD(gpu_x, x.as_ptr().cast(), size).result()?;
        cuMemcpyHtoD(gpu_y, y.as_ptr().cast(), size).result()?;

        let mut arguments = [argument(&A), argument(&gpu_x), argument(&gpu_y), argument(&N)];
        let (arguments, extra) = (arguments.as_mut_ptr(), null_mut());
        cuLaunchKernel(saxpy, BLOCKS, 1, 1, THREADS, 1, 1, 0, stream, arguments, extra).result()?;
        cuMemcpyDtoH(result.as_mut_ptr().cast(), gpu_y, size).result()?;

        cuMemFree(gpu_x).result()?;
        cuMemFree(gpu_y).result()?;
        cuModuleUnload(module).result()?;
    }

    assert_same(&result, &reference::on_cpu(&y, 1));
    assert_same(&result, &reference::through_cudarc(&cubin)?);
    Ok(())
}
