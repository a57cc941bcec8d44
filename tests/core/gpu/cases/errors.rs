//! Checks the names that we give to errors of the real driver and runtime.

use std::fmt::Debug;

use ctk_bindings::{Error, ErrorKind};

use super::cuda::runtime::checked as rt;
use super::prelude::*;

#[track_caller]
fn assert_fails<T: Debug>(result: Result<T, Error>, function: &str, name: &str, code: i64) {
    let error = result.expect_err(name);
    let facts = (error.kind(), error.function(), error.name(), error.code());
    assert_eq!(facts, (ErrorKind::Status, Some(function), Some(name), Some(code)), "{error}");
    let explanation = error.explanation().expect("every code is explained");
    for part in [function, name, explanation] {
        assert!(error.to_string().contains(part), "{part} is not in: {error}");
    }
}

#[test]
#[ignore = "needs a GPU"]
fn a_bad_image() -> Outcome {
    let _gpu = Gpu::first()?;
    let load = |image: &str| unsafe { cu::cuModuleLoadData(image.as_ptr().cast()) };
    let (junk, bad_ptx) = ("neither code nor PTX\0", SAXPY_PTX.replace("fma.rn", "frobnicate"));
    assert_fails(load(junk), "cuModuleLoadData", "CUDA_ERROR_INVALID_IMAGE", 200);
    assert_fails(load(&bad_ptx), "cuModuleLoadData", "CUDA_ERROR_INVALID_PTX", 218);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn an_allocation_that_is_too_large() -> Outcome {
    let gpu = Gpu::first()?;
    // Cut to 32 bits, as the driver's oldest symbol takes it, this size would be granted.
    let size = (2 * cu::cuDeviceTotalMem(gpu.device)?).next_multiple_of(1 << 32) + 4096;
    unsafe {
        assert_fails(cu::cuMemAlloc(size), "cuMemAlloc", "CUDA_ERROR_OUT_OF_MEMORY", 2);
        assert_fails(rt::cudaMalloc(size), "cudaMalloc", "cudaErrorMemoryAllocation", 2);
    }
    gpu.check_saxpy(SAXPY_PTX.as_bytes())
}

/// The fault spoils CUDA for the whole process, so the case runs itself again in a child.
#[test]
#[ignore = "needs a GPU"]
fn an_illegal_address() -> Outcome {
    const IN_CHILD: &str = "CTK_GPU_TEST_CHILD";
    let gpu = Gpu::first()?;
    if std::env::var_os(IN_CHILD).is_none() {
        let module = module_path!().trim_start_matches("gpu::");
        let (passed, printed) =
            output(child(&format!("{module}::an_illegal_address")).env(IN_CHILD, "1"))?;
        assert!(passed && printed.contains(" 1 passed"), "{printed}");
        return gpu.check_saxpy(SAXPY_PTX.as_bytes());
    }

    unsafe { rt::cudaDeviceSynchronize() }?;
    let saxpy = Saxpy::from_ptx()?;
    saxpy.launch_into(CUdeviceptr(0), CUstream::default())?;
    let (name, code) = ("CUDA_ERROR_ILLEGAL_ADDRESS", 700);
    assert_fails(unsafe { cu::cuCtxSynchronize() }, "cuCtxSynchronize", name, code);
    assert_fails(unsafe { cu::cuMemAlloc(4) }, "cuMemAlloc", name, code);
    let name = "cudaErrorIllegalAddress";
    assert_fails(unsafe { rt::cudaDeviceSynchronize() }, "cudaDeviceSynchronize", name, code);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn names_agree_with_the_driver() -> Outcome {
    let _gpu = Gpu::first()?;
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for status in (0..10_000).map(CUresult) {
        match (status.name(), cu::cuGetErrorName(status)) {
            (Some(our), Ok(their)) => {
                ours.push((status.0, our.to_owned()));
                theirs.push((status.0, their));
            }
            (_, Err(error)) => assert_eq!(error.name(), Some("CUDA_ERROR_INVALID_VALUE")),
            (None, Ok(_)) => {}
        }
    }
    assert_same(&ours, &theirs);
    assert!(ours.len() >= 90, "only {} codes are known to both", ours.len());
    println!("{} codes agree", ours.len());
    Ok(())
}
